//! What can be wrong with a request to march.

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum MarchError {
    #[error(
        "the metric uses colour, but the input has none; choose the metric normals or euclidean"
    )]
    NoColors,
    #[error(
        "{0:?} is not a metric; give euclidean, normals or color, or several with positive weights, as in normals,color=2"
    )]
    UnknownMetric(String),
    #[error("the start is not a point of the surface")]
    NoSuchSite,
    #[error("the normals or the partition belong to another surface")]
    OtherSurface,
}
