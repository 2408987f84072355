//! The parts that every panel is made of. Markup is built with [`el`].

mod code_editor;
mod controls;
mod element;
mod field;
mod icon;
mod menu;
mod modal;
mod saving;
mod second_press;
mod terms;

pub use code_editor::CodeEditor;
pub use controls::{bare_button, button, chip, copy_button, icon_button, tabs, tag};
pub use element::{El, On, closest, div, el, focus, list, mount, rove, span, use_focus_while_open};
pub use field::{Answer, Field, input_of, refusal_at};
pub use icon::{Icon, icon};
pub use menu::{Menu, MenuItem, item};
pub use modal::{dialog, notices};
pub use saving::{file_name, palette, save_png};
pub use second_press::guard_second_presses;
pub use terms::piece;
