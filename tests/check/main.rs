#[path = "../sim/designs.rs"]
mod designs;

mod cures;
mod findings;
mod properties;
