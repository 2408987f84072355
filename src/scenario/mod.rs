//! The document that describes a playground: its types, reading, checking, editing, layout and links.

mod arrange;
mod clients;
mod cursor;
mod declare;
mod defaults;
mod document;
mod edges;
mod editing;
mod faults;
mod json;
mod keys;
mod layers;
mod layout;
pub mod limits;
mod link;
mod nodes;
mod problem;
mod reader;
mod template;
mod topology;
mod validate;
mod wiring;

pub use clients::*;
pub use declare::*;
pub(crate) use defaults::is_default;
pub use document::*;
pub use edges::*;
pub use faults::*;
pub use json::{indented, top_level_fields, without_trailing_commas};
pub use keys::*;
pub use link::*;
pub use nodes::*;
pub use problem::*;
pub use reader::*;
pub use template::*;
pub use topology::*;
