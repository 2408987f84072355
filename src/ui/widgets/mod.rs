//! The parts that every panel is made of.
//!
//! Markup is built with [`el`] rather than `html!`: a call costs the first visit a few bytes, where each
//! element of a macro is expanded in place.

mod controls;
mod element;
mod field;
mod icon;
mod menu;
mod modal;

pub use controls::*;
pub use element::*;
pub use field::*;
pub use icon::*;
pub use menu::*;
pub use modal::*;
