//! What the page says and where it draws it, without a browser.

mod board;
mod callout;
mod cards;
mod findings;
mod forms;
mod glossary;
mod inspect;
mod labels;
mod legibility;
mod narration;
mod narration_truth;
mod picture;
mod plugins;
mod programs;
mod retries;
mod screen;
mod snippets;
mod streams;

#[allow(dead_code, reason = "shared with the simulation's tests")]
#[path = "../sim/designs.rs"]
mod designs;
#[allow(dead_code, reason = "shared with the simulation's tests")]
#[path = "../sim/lab.rs"]
mod lab;
#[path = "../sim/plugin_boards.rs"]
mod plugin_boards;
