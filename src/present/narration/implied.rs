//! Shortens the story of one job.

use crate::broker;
use crate::sim::{Event, EventKind};

/// Leaves out the steps of one job's story that the steps next to them imply.
pub fn without_implied(events: Vec<&Event>) -> Vec<&Event> {
    use broker::Event::*;
    let is_implied = |index: usize, event: &Event| {
        let mut next = events[index + 1..].iter().take(4).map(|event| &event.kind);
        match &event.kind {
            EventKind::Broker(StoreWanted { .. }) => true,
            EventKind::Committed { outbox: false, .. } => matches!(next.next(), Some(EventKind::Sent { .. })),
            EventKind::Broker(Enqueued { dead_letter_from: None, .. }) => {
                next.any(|kind| matches!(kind, EventKind::Broker(Delivered { .. })))
            }
            EventKind::Broker(Delivered { conn, .. }) => {
                next.any(|kind| matches!(kind, EventKind::Received { client, .. } if client == conn))
            }
            _ => false,
        }
    };
    events
        .iter()
        .enumerate()
        .filter(|(index, event)| !is_implied(*index, event))
        .map(|(_, event)| *event)
        .collect()
}
