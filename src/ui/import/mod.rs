//! A real broker's definitions, in and out. The worker does the work; these dialogs show its answers.

mod choose;
mod demonstration;
mod export;
mod findings;
mod long_list;
mod review;
mod upgrade;

pub use choose::ImportDialog;
pub use demonstration::DemonstrationBar;
pub use review::ReviewDialog;
