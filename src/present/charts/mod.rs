//! The results of a run, each queue over time, a pinned run to compare with, and a range of runs.

mod comparison;
mod csv;
mod metrics;
mod pinned;
mod plot;
mod range;
mod range_form;
mod rerun;
mod results;

pub use comparison::{Comparison, ResultRow};
pub use metrics::Metric;
pub use pinned::Pinned;
pub use plot::{Chart, HEIGHT, PlotLine, WIDTH, charts};
pub use range::Range;
pub use range_form::{AxisForm, knob_label, knobs_for, range_obstacle, read_axes};
pub use rerun::Rerun;
pub use results::{Behind, ResultLine, Results, results_csv};
