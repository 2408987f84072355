//! A stream: the end of its log, and under it a track for each reader.

use super::Card;
use super::queue::shelf;
use crate::present::board::cards::stream::{MOST_READERS, Position, extent, log};
use crate::present::words::grouped;
use crate::sim::StreamView;
use crate::ui::widgets::{El, div, span};

pub fn shelves(card: &Card, StreamView { status, readers }: &StreamView) -> [El; 2] {
    let track = |Position { name, percent, brief, in_full, tone }| {
        div("reader")
            .attr("role", "img")
            .label(&in_full)
            .attr("title", &in_full)
            .child(span("clip", &name))
            .child(div("progress").child(div("").attr("style", &format!("width:{percent}%"))))
            .child(span("offset", &brief).class(tone.class_or_dim()))
    };
    let more = readers.len().saturating_sub(MOST_READERS) as u64;
    let readers = div("slot readers")
        .children(readers.iter().take(MOST_READERS).map(|reader| track(Position::new(reader, status))))
        .maybe(readers.is_empty().then(|| span("dim idle", "No reader yet")))
        .maybe((more > 0).then(|| span("dim idle", &format!("and {} more", grouped(more)))));
    [shelf(card, log(status, card.node().rect.width)).class("log").attr("title", &extent(status)), readers]
}
