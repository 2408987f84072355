//! Programs in a world.

pub mod process;
