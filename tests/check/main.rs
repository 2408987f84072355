#[expect(dead_code, reason = "its fault schedules serve the simulation's tests")]
#[path = "../sim/designs.rs"]
mod designs;
#[path = "../sim/plugin_boards.rs"]
mod plugin_boards;

mod cures;
mod findings;
mod fleets;
mod order;
mod plugins;
mod properties;
mod sizes;
mod streams;
mod timing;
mod wild;
