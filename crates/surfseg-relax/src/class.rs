//! The eight classes, and which of them may touch.

/// The shape of a place. Its number is the one written to files.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Dome,
    Ridge,
    SaddleRidge,
    Plane,
    SaddlePoint,
    Cup,
    Valley,
    SaddleValley,
}

/// The label of a place with too little data.
pub const UNKNOWN: i32 = -1;

impl Class {
    /// In the order of their numbers.
    pub const ALL: [Self; 8] = [
        Self::Dome,
        Self::Ridge,
        Self::SaddleRidge,
        Self::Plane,
        Self::SaddlePoint,
        Self::Cup,
        Self::Valley,
        Self::SaddleValley,
    ];

    /// The order in which a smooth surface passes through the curved classes.
    pub(crate) const CHAIN: [Self; 7] = [
        Self::Dome,
        Self::Ridge,
        Self::SaddleRidge,
        Self::SaddlePoint,
        Self::SaddleValley,
        Self::Valley,
        Self::Cup,
    ];

    /// The class of a label, or none for [`UNKNOWN`].
    pub fn of_label(label: i32) -> Option<Self> {
        Self::ALL.get(usize::try_from(label).ok()?).copied()
    }

    /// In lower case, such as `saddle ridge`.
    pub fn name(self) -> &'static str {
        [
            "dome",
            "ridge",
            "saddle ridge",
            "plane",
            "saddle point",
            "cup",
            "valley",
            "saddle valley",
        ][self as usize]
    }

    /// Whether the two may be neighbours: if they are equal or consecutive, or one is a plane.
    pub fn may_touch(self, other: Self) -> bool {
        let place = |class| Self::CHAIN.iter().position(|&link| link == class);
        place(self)
            .zip(place(other))
            .is_none_or(|(a, b)| a.abs_diff(b) <= 1)
    }
}
