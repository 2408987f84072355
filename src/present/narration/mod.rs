//! Puts events into words: each on its own, the latest with its cause, or a whole run in a few sentences.

mod blame;
mod errors;
mod losses;
mod narrator;
mod publishing;
mod retell;
mod story;
mod trail;
mod wording;

pub use blame::describe_with_fault;
pub use errors::explain_error;
pub use narrator::{Narration, Narrator, headline, invitation};
pub use retell::{retell, without_implied};
pub use wording::{Line, Tone, classify, describe, drop_reason, fault_clause, fault_label, subject};
