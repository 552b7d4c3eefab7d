//! Every weight of the energy.

use serde::{Deserialize, Serialize};

/// The weights of the default method's energy. Costs are in nats.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Weights {
    /// Per cut edge, at six neighbours per node. Much less frays boundaries; much more rounds corners
    /// and loses faces a sample wide.
    pub boundary: f64,
    /// Per parameter of a shape: half the logarithm of some thousand nodes, as in the Bayesian
    /// information criterion, but the same for a scan of any size.
    pub parameter: f64,
    /// Added for a curved shape, which otherwise passes for the corner between narrow planes.
    pub curved_shape: f64,
    /// Parameters added for a sphere, because any narrow ring lies on some sphere.
    pub sphere: f64,
    /// The fraction of the boundary cost that a blend pays, since its radius fixes its boundaries. Below
    /// a half, a blend would cost less than the sharp crease that it replaces.
    pub blend_boundary: f64,
    /// The cost of an unassigned node beyond the logarithm of its spacing over its noise.
    pub unassigned: f64,
    /// The cost of an outlier beyond that of an unassigned node. At half the boundary around one node,
    /// a lone spike stays in its segment and a patch of them drops out.
    pub outlier: f64,
    /// The factor on the measured variance inflation, which lowers the weight of residuals. Ripples gain
    /// more than their variance suggests, because a patch is free to choose its outline.
    pub correlation: f64,
    /// The form error that a patch may have, as a fraction of its width or radius.
    pub form_error_per_width: f64,
    /// The form error that a planar patch may have, in effective deviations of the noise.
    pub form_error_per_sigma: f64,
    /// The same for a curved patch. It is less, or fillets would join the faces that they are tangent to.
    pub curved_form_error_per_sigma: f64,
    /// The factor on the form cost of a curved face, which could otherwise bend to take in its neighbours.
    pub curved_form_cost: f64,
    /// The least deviation, in spacings, that the form error of planes is measured in. Without it a
    /// precise scan would show every facet of a cushion or a sagging roof.
    pub min_form_sigma: f64,
    /// The highest step inside a face, in effective deviations. Patches that approximate a smooth surface
    /// within the noise meet in steps of up to about two.
    pub max_step: f64,
    /// The most that the angle between two patches of a face may lift the far side of the narrower, in
    /// the same deviations or in `min_form_sigma`.
    pub max_crease: f64,
    /// The same for an angle above 7°, in deviations alone. Patches of a smooth surface reach about this.
    pub max_steep_crease: f64,
    /// Per node and nat of entropy in the choice of its face. It lets two equal planes that meet smoothly
    /// at a few degrees be one face.
    pub face_entropy: f64,
    /// Per node and parameter of a face's nominal shape. It makes an arc of under 7° a plane.
    pub face_parameter: f64,
    /// Per node of a free-form area, as a fraction of what it saves if all its boundaries go.
    pub free_form: f64,
    /// The factor on that for a curved face, which is more likely than a plane to be an accident.
    pub curved_free_form: f64,
    /// Per free-form area, in faces that it must replace. Machined parts have up to about 25 tangent ones.
    pub free_form_area: f64,
}

impl Default for Weights {
    fn default() -> Self {
        Self {
            boundary: 0.5,
            parameter: 4.5,
            curved_shape: 4.0,
            sphere: 2.8,
            blend_boundary: 0.55,
            unassigned: 1.0,
            outlier: 1.5,
            correlation: 2.0,
            form_error_per_width: 0.028,
            form_error_per_sigma: 2.0,
            curved_form_error_per_sigma: 0.7,
            curved_form_cost: 3.0,
            min_form_sigma: 0.19,
            max_step: 2.4,
            max_crease: 50.0,
            max_steep_crease: 18.0,
            face_entropy: 0.4,
            face_parameter: 0.02,
            free_form: 0.33,
            curved_free_form: 0.4,
            free_form_area: 32.0,
        }
    }
}
