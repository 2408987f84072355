//! What the board stands in. On a phone it scrolls.

use web_sys::Element;
use yew::prelude::*;

use super::Board;
use crate::present::board::phone::{least_height, scroll_to};
use crate::scenario::NodeKind;
use crate::ui::store;
use crate::ui::widgets::{div, mount};

#[component]
pub fn BoardSlot() -> Html {
    let (layout, screen) =
        &*store::use_view(|state| (state.board.viewport.layout.clone(), state.board.viewport.screen));
    let height = least_height(layout, *screen);
    let slot = use_node_ref();
    use_subject(slot.clone(), height);
    div("board-slot")
        .node_ref(&slot)
        .class_if(screen.is_phone(), "phone")
        .class_if(height.is_some(), "scrolls")
        .attr("style", &format!("--least-height:{}px", height.unwrap_or(0)))
        .child(mount::<Board>())
        .into()
}

/// Each step of a lesson starts with the card that it is about in view, and a program's card is in view beside its code.
#[hook]
fn use_subject(slot: NodeRef, least_height: Option<i32>) {
    let step = store::use_view(|state| {
        let program =
            state.selected_node().filter(|card| card.kind == NodeKind::Program && state.lesson.is_none());
        (
            state.lessons.subject().cloned().or(program.map(|card| card.name.clone())),
            state.opened,
            state.options.locked,
            state.board.viewport.screen.size,
        )
    });
    use_effect_with((step, least_height), move |(step, _)| {
        if let Some((slot, name)) = slot.cast::<Element>().zip(step.0.as_ref()) {
            let top =
                store::read(|state| scroll_to(&state.board.viewport, name, slot.client_height().into()));
            slot.set_scroll_top(top.unwrap_or(0.0) as i32);
        }
    });
}
