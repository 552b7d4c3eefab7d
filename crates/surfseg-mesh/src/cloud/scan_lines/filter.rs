//! Restricts a tree search to the sites that are laterally offset from a scan line.

use std::array::from_fn;
use std::hint::select_unpredictable;

use crate::Vector;
use crate::bounds::greater;
use crate::cloud::ties::include_ties;
use crate::cloud::tree::{LANES, Lanes, OffsetFilter, squared_norm};

/// Minimum sine of the angle between a strip's plane and the offset to the adjacent line: the beams
/// may strike the surface at up to 72° from its normal.
pub(super) const MIN_STRIP_SINE: f64 = 0.31;

/// Minimum sine of the angle between a line and the offset to the adjacent line: 45°.
const MIN_LINE_SINE: f64 = std::f64::consts::FRAC_1_SQRT_2;

/// A neighbour query that excludes the scan line of `site`.
#[derive(Clone, Copy)]
pub(super) struct DirectionalQuery {
    pub site: u32,
    /// The normal of a strip, or else the direction of a line.
    pub axis: Vector,
    pub is_strip: bool,
    /// Sites with a smaller lateral offset may be noise on the same line.
    pub min_lateral_offset: f64,
    pub search_radius: f64,
}

/// One query per lane. If `ONE_SIDED`, only offsets in the direction of `axes` are accepted.
pub(super) struct LateralFilter<const ONE_SIDED: bool> {
    axes: [Lanes; 3],
    is_strip: [bool; LANES],
    min_squared_offsets: Lanes,
    min_squared_sines: Lanes,
}

impl LateralFilter<false> {
    #[inline(always)]
    pub fn new(queries: &[DirectionalQuery; LANES]) -> Self {
        let is_strip = queries.map(|query| query.is_strip);
        let min_sines = is_strip.map(|is_strip| {
            if is_strip {
                MIN_STRIP_SINE
            } else {
                MIN_LINE_SINE
            }
        });
        Self {
            axes: from_fn(|axis| queries.map(|query| query.axis[axis])),
            is_strip,
            min_squared_offsets: queries
                .map(|query| include_ties(query.min_lateral_offset.powi(2))),
            min_squared_sines: min_sines.map(|sine| include_ties(sine * sine)),
        }
    }

    /// Returns a filter that measures the lateral offset along the unit `directions`.
    #[inline(always)]
    pub fn restrict_to_side(&self, directions: [Vector; LANES]) -> LateralFilter<true> {
        LateralFilter {
            axes: from_fn(|axis| directions.map(|direction| direction[axis])),
            is_strip: self.is_strip,
            min_squared_offsets: self.min_squared_offsets,
            min_squared_sines: self.min_squared_sines,
        }
    }
}

impl<const ONE_SIDED: bool> LateralFilter<ONE_SIDED> {
    #[inline(always)]
    fn project_on_axis(&self, lane: usize, [x, y, z]: [f64; 3]) -> f64 {
        self.axes[0][lane] * x + self.axes[1][lane] * y + self.axes[2][lane] * z
    }

    #[inline(always)]
    fn is_off_line(&self, lane: usize, squared_lateral: f64, squared_distance: f64) -> bool {
        (squared_lateral > self.min_squared_sines[lane] * squared_distance)
            & (squared_lateral > self.min_squared_offsets[lane])
    }
}

impl<const ONE_SIDED: bool> OffsetFilter for LateralFilter<ONE_SIDED> {
    #[inline(always)]
    fn accepts_offset(&self, lane: usize, offset: [f64; 3]) -> bool {
        let (axial, squared_distance) = (self.project_on_axis(lane, offset), squared_norm(offset));
        let squared_lateral = if ONE_SIDED {
            greater(axial, 0.0).powi(2)
        } else {
            let squared_axial = axial * axial;
            select_unpredictable(
                self.is_strip[lane],
                squared_axial,
                squared_distance - squared_axial,
            )
        };
        self.is_off_line(lane, squared_lateral, squared_distance)
    }

    #[inline(always)]
    fn intersects_box(
        &self,
        lane: usize,
        center: [f64; 3],
        half_size: [f64; 3],
        squared_gap: f64,
    ) -> bool {
        let axial = self.project_on_axis(lane, center);
        let [x, y, z] = from_fn(|axis| self.axes[axis][lane].abs() * half_size[axis]);
        let max_lateral = if ONE_SIDED {
            greater(axial + x + y + z, 0.0)
        } else {
            let radial = greater(squared_norm(center) - axial * axial, 0.0).sqrt();
            select_unpredictable(
                self.is_strip[lane],
                axial.abs() + x + y + z,
                radial + squared_norm(half_size).sqrt(),
            )
        };
        self.is_off_line(lane, max_lateral * max_lateral, squared_gap)
    }
}
