//! Lessons as data: steps, questions and goals, how they are played, and how they are proved.

mod condition;
mod document;
mod judge;
mod play;
mod progress;
mod proof;
mod prose;
mod record;
mod setting;
mod validate;

pub use condition::{Condition, readings};
pub use document::*;
pub use judge::{Verdict, judge};
pub use play::Rehearsal;
pub use progress::Progress;
pub use proof::prove;
pub use prose::{TAGS, is_safe_address, render, render_all};
pub use record::{Recording, record};
pub use setting::with_value;
