//! Each queue over time, and a pinned run to compare with.

mod comparison;
mod pinned;
mod plot;
mod rerun;

pub use comparison::{Comparison, ResultRow};
pub use pinned::Pinned;
pub use plot::{Chart, HEIGHT, PlotLine, WIDTH, charts};
pub use rerun::Rerun;
