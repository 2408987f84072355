//! The containers behind cheap clones. None has an order that depends on a hash or on the platform.

mod deadlines;
mod ordered;
mod slots;

pub use deadlines::Deadlines;
pub use ordered::Ordered;
pub use slots::{Id, Named, Slots};
