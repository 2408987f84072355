//! A card that is seen from afar: its name and one count, in letters that can still be read.

use super::Card;
use crate::present::board::cards::{Live, NodeView};
use crate::present::board::names::fitted;
use crate::present::geometry::Rect;
use crate::present::words::grouped;
use crate::scenario::NodeKind;
use crate::sim::Verb;
use crate::ui::widgets::{El, div, span};

/// With letters no larger than this, the board is near enough for a card to hold a button of 24 px.
const MOST_LETTERING_WITH_BUTTON: i32 = 29;

pub fn brief(card: &Card, live: &Live) -> El {
    let node = card.node();
    if card.lettering == 0 {
        return div("body").text(&node.id.name);
    }
    let has_button = node.id.kind == NodeKind::Publisher && card.lettering <= MOST_LETTERING_WITH_BUTTON;
    let is_live = matches!(live.view, Some(NodeView::Publisher(_)));
    let publish = card
        .button("Publish", card.action(Verb::Publish))
        .filter(|_| has_button && is_live && live.ailment().is_none());
    let line = card.absence().map(String::from).or(live.brief());
    let unsettled = live.unsettled().filter(|_| node.id.kind == NodeKind::Queue);
    let unsettled: Vec<_> =
        unsettled.map(|(count, word)| span("dim", &format!("{} {word}", grouped(count)))).collect();
    let other_lines = i32::from(line.is_some()) + unsettled.len() as i32 + 2 * i32::from(publish.is_some());
    let tone = if live.trouble().is_some() {
        "bad"
    } else if card.absence().is_some() {
        "warn"
    } else {
        "dim"
    };
    lettered(&node.id.name, node.telling, node.rect, card.lettering, other_lines)
        .maybe(line.map(|line| span(tone, &line)))
        .children(unsettled)
        .maybe(publish.map(|button| button.class("main")))
}

/// The body of a brief card, with a name on as many lines as the others leave it.
pub fn lettered(name: &str, telling: usize, rect: Rect, lettering: i32, other_lines: i32) -> El {
    let lines = ((rect.height - 4) * 10 / (lettering * 11) - other_lines).max(1);
    let (height, name_lines) = fitted(name, telling, rect.width - 12, lines as usize, lettering);
    let style = format!("font-size:{height}px");
    div("body")
        .attr("style", &format!("font-size:{lettering}px"))
        .attr("title", name)
        .children(name_lines.iter().map(|line| span("", line).attr("style", &style)))
}
