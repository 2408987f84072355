//! On a phone a small board keeps a size that a finger can use, and scrolls where the screen is too short for it.

use super::layout::{Flow, Layout, Node};
use super::screen::Screen;
use super::viewport::{MANY_CARDS, Viewport};
use crate::scenario::NodeKind;

const LEAST_SCALE: f64 = 0.9;
/// A card may grow a little past its place.
const CLEARANCE: f64 = 24.0;
/// A board that needs more than this is fitted to the screen, to be zoomed and panned.
const MOST_HEIGHT: f64 = 1500.0;

/// The height in which Fit draws the board large enough. It does not depend on the screen's own height.
pub fn least_height(layout: &Layout, screen: Screen) -> Option<i32> {
    if !screen.is_phone() || layout.is_arranged || layout.scenario.cards().len() > MANY_CARDS / 2 {
        return None;
    }
    let column = Layout::new(&layout.scenario, Flow::ShortColumn).bounds()?;
    let [_, top, bottom] = screen.margins();
    let height = f64::from(column.height) * LEAST_SCALE + top + bottom;
    (height <= MOST_HEIGHT).then_some(height.ceil() as i32)
}

/// How far to scroll so that the card of this name is whole in `height` pixels, with what feeds it if there is room.
pub fn scroll_to(view: &Viewport, name: &str, height: f64) -> Option<f64> {
    let cards = view.layout.nodes.iter().filter(|node| node.id.kind != NodeKind::Exchange);
    let &Node { rect, room, .. } = cards.rev().find(|node| &*node.id.name == name)?;
    let on_screen = |y: i32| view.camera.offset[1] + f64::from(y) * view.camera.scale;
    Some(
        (on_screen(rect.top + room) + CLEARANCE - height).min(on_screen(rect.top) - CLEARANCE / 2.0).max(0.0),
    )
}
