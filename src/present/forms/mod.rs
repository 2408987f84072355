//! Every setting of a scenario, as rows to draw and as edits to make.

mod body;
mod clients;
mod differences;
mod form;
pub mod labels;
mod plugins;
mod refusal;
mod retries;
mod scenario;
mod several;
mod subject;
mod topology;
mod value;

pub use body::BodyAdvice;
pub use differences::differences;
pub use form::{Control, Form, Row};
pub use refusal::{Offer, Refusal, question};
pub use retries::{USUAL_DELAYS, preview_retry_queues};
pub use scenario::{bounds, fault_kinds};
pub use several::{kinds_among, several_words, why_no_form};
pub use subject::{Entered, Subject, enter, rows};
pub use topology::Names;
pub use value::{Value, ValueType};
