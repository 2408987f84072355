//! Puts events into words: each on its own, or the latest with its cause.

mod blame;
mod delays;
mod errors;
mod implied;
mod losses;
mod narrator;
mod outside;
mod publishing;
mod retries;
mod story;
mod streams;
mod trail;
mod wording;

pub use blame::describe_with_fault;
pub use errors::explain_error;
pub use implied::without_implied;
pub use narrator::{Narration, Narrator, headline, invitation};
pub use outside::describe_in;
pub use wording::{Line, Tone, classify, describe, drop_reason, fault_clause, fault_label, subject};
