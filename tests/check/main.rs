#[expect(dead_code, reason = "its fault schedules serve the simulation's tests")]
#[path = "../sim/designs.rs"]
mod designs;

mod cures;
mod findings;
mod properties;
mod sizes;
mod streams;
mod timing;
mod wild;
