//! How large the page is drawn in a window.

/// With less room than this, the side panel becomes a drawer.
const ROOMY: [i32; 2] = [1000, 560];
/// A larger window shows this much room enlarged, and no more.
const DESK: [i32; 2] = [1500, 750];
/// The same for a presenter. It is about the least that the page is laid out for.
const LECTERN: [i32; 2] = [800, 540];
const MOST_PERCENT: i32 = 500;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sizing {
    pub zoom_percent: u32,
    pub compact: bool,
}

/// `window` is in CSS pixels.
pub fn sizing(window: [i32; 2], presenter: bool) -> Sizing {
    let wanted = if presenter { LECTERN } else { DESK };
    let fits = (100 * window[0] / wanted[0]).min(100 * window[1] / wanted[1]);
    // In steps, so that dragging a window's edge does not make the text shimmer.
    let percent = (fits - fits % 5).clamp(100, MOST_PERCENT);
    let is_cramped = [0, 1].into_iter().any(|axis| 100 * window[axis] / percent < ROOMY[axis]);
    Sizing { zoom_percent: percent as u32, compact: presenter || is_cramped }
}
