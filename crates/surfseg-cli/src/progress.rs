//! The progress bar, on standard error if that is a terminal.

use std::io::{IsTerminal, stderr};
use std::ops::ControlFlow;
use std::path::Path;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use surfseg::{Part, Step};

/// Counts inputs if there are several, and otherwise follows the steps of the one.
pub struct Progress {
    bar: ProgressBar,
    single: bool,
}

impl Progress {
    pub fn new(inputs: usize) -> Self {
        let single = inputs == 1;
        if !stderr().is_terminal() {
            let bar = ProgressBar::hidden();
            return Self { bar, single };
        }
        let (length, template) = match single {
            true => (100, "{bar:30} {elapsed} {wide_msg}"),
            false => (inputs as u64, "{bar:30} {elapsed} {pos}/{len} {wide_msg}"),
        };
        let bar = ProgressBar::new(length)
            .with_style(ProgressStyle::with_template(template).expect("the template is valid"))
            .with_finish(ProgressFinish::AndClear);
        bar.enable_steady_tick(Duration::from_millis(200));
        Self { bar, single }
    }

    /// Shows that `input` is being read, and returns what shows its later steps.
    pub fn observer(&self, input: &Path) -> impl Fn(Step) -> ControlFlow<()> + use<> {
        let (bar, single) = (self.bar.clone(), self.single);
        let name = crate::print::printable(&input.to_string_lossy());
        let show = move |step| {
            let (percent, activity) = describe(step);
            bar.set_message(format!("{name}: {activity}"));
            if single {
                bar.set_position(percent);
            }
            ControlFlow::Continue(())
        };
        let _ = show(Step::Part(Part::Scan));
        show
    }

    /// Counts one input as done.
    pub fn advance(&self) {
        self.bar.inc(1);
    }

    /// Hides the bar while `print` writes.
    pub fn suspend(&self, print: impl FnOnce()) {
        self.bar.suspend(print);
    }
}

/// About how much of a run lies before a step, in percent, and what the step does.
fn describe(step: Step) -> (u64, &'static str) {
    match step {
        Step::Part(Part::Scan) => (0, "reading"),
        Step::Part(Part::Sites) => (10, "finding neighbours"),
        Step::Part(Part::Planes | Part::Normals) => (30, "fitting normals"),
        Step::Part(Part::Hessians) => (35, "fitting curvatures"),
        Step::Part(Part::Partition) | Step::Geodesic => (40, "marching"),
        Step::Part(Part::Segmentation) => (50, "searching for segments"),
        Step::Part(Part::Curvature) => (70, "relaxing classes"),
        Step::Report => (85, "measuring"),
        Step::Write => (90, "writing"),
    }
}
