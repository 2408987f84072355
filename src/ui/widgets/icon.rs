//! Line icons on a 16 px grid.

use super::{El, el};

/// The path of an icon.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Icon(pub &'static str);

impl Icon {
    pub const PLUS: Self = Self("M8 3v10M3 8h10");
    pub const MINUS: Self = Self("M3 8h10");
    pub const CLOSE: Self = Self("M4 4l8 8M12 4l-8 8");
    pub const CHECK: Self = Self("M3 8.5l3.5 3.5L13 4.5");
    pub const DOWN: Self = Self("M4.5 6.5L8 10l3.5-3.5");
    pub const RIGHT: Self = Self("M3 8h10M9 4l4 4-4 4");
    pub const MORE: Self = Self("M3 7.5v1M8 7.5v1M13 7.5v1");
    pub const PLAY: Self = Self("M5 3l8 5-8 5z");
    pub const PAUSE: Self = Self("M5.5 3.5v9M10.5 3.5v9");
    pub const STEP: Self = Self("M6 4l4 4-4 4");
    pub const STEP_BACK: Self = Self("M10 4L6 8l4 4");
    pub const JUMP: Self = Self("M3 4l6 4-6 4zM12.5 4v8");
    pub const RESET: Self = Self("M13 4L7 8l6 4zM3.5 4v8");
    pub const UNDO: Self = Self("M6 3L3 6l3 3M3 6h6.5a3.5 3.5 0 010 7H7");
    pub const REDO: Self = Self("M10 3l3 3-3 3M13 6H6.5a3.5 3.5 0 000 7H9");
    pub const SEARCH: Self = Self("M7 2.5a4.5 4.5 0 100 9 4.5 4.5 0 000-9M10.5 10.5l3 3");
    pub const PANEL: Self = Self("M2 3h12v10H2zM10 3v10");
    pub const TRASH: Self = Self("M3 4.5h10M6 4.5v-2h4v2M4.5 4.5l.5 9h6l.5-9");
    pub const WARNING: Self = Self("M8 2l6.5 11.5h-13zM8 6.5v3M8 11.4v.1");
    pub const FLAG: Self = Self("M4 14V2.5h8.5l-2 3 2 3H4");
    pub const BOLT: Self = Self("M9 1.5L3.5 9H8l-1 5.5L12.5 7H8z");
    pub const DATABASE: Self =
        Self("M3 4c0-2.7 10-2.7 10 0S3 6.7 3 4v8c0 2.7 10 2.7 10 0V4M3 8c0 2.7 10 2.7 10 0");
    pub const CODE: Self = Self("M5.5 4.5L2 8l3.5 3.5M10.5 4.5L14 8l-3.5 3.5");
    pub const OUTWARD: Self = Self("M9 3h4v4M13 3L7.5 8.5M11 10v3H3V5h3");
}

pub fn icon(icon: Icon) -> El {
    el("svg", "icon")
        .attr("viewBox", "0 0 16 16")
        .state("aria-hidden", true)
        .child(el("path", "").attr("d", icon.0))
}
