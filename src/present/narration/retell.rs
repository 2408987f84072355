//! A run that the checker found, in a few sentences.

use super::wording::{Line, Tone, describe, subject};
use crate::broker::{self, Removal};
use crate::check::Finding;
use crate::present::sentence::say;
use crate::sim::{Casualty, Count, Event, EventKind, JobNo, Timeline};

/// A livelock repeats itself; this much shows the loop.
const MOST_LINES: usize = 12;

/// Tells what happened to the one job that shows the finding, on a timeline that has replayed its run.
pub fn retell(timeline: &Timeline, finding: Finding) -> Vec<Line> {
    let job = culprit(timeline, finding);
    let concerns_it = |event: &&Event| (event.job.is_none() || event.job == job) && is_telling(&event.kind);
    let mut lines = Vec::new();
    let mut named = false;
    for event in without_implied(timeline.events().iter().filter(concerns_it).collect()) {
        let it = if named { "it".into() } else { subject(event) };
        // After a sentence about something else, "it" would be unclear.
        named = event.job.is_some();
        lines.push(describe(event, &it));
        if is_outcome(&event.kind, finding) {
            break;
        }
    }
    if finding == Finding::Livelock {
        lines.truncate(MOST_LINES);
        let sentence = say("And so on for ever: nothing limits how often it comes back.", &[]);
        lines.push(Line { tone: Tone::Bad, tag: "livelock", sentence });
    }
    lines
}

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

fn culprit(timeline: &Timeline, finding: Finding) -> Option<JobNo> {
    let mut events = timeline.events().iter();
    let latest = |count| timeline.world().jobs(count, 1).first().map(|view| view.job);
    match finding {
        Finding::Loss | Finding::Duplicate => events.find(|event| is_outcome(&event.kind, finding))?.job,
        Finding::Livelock => {
            events
                .rfind(|event| {
                    matches!(
                        event.kind,
                        EventKind::Broker(broker::Event::Requeued { .. } | broker::Event::Enqueued { .. })
                    )
                })?
                .job
        }
        Finding::Unfinished => {
            [Count::Lost, Count::Discarded, Count::Refused, Count::Waiting].into_iter().find_map(latest)
        }
    }
}

fn is_outcome(kind: &EventKind, finding: Finding) -> bool {
    matches!(
        (finding, kind),
        (Finding::Loss, EventKind::Lost { .. }) | (Finding::Duplicate, EventKind::Worked { times: 2.., .. })
    )
}

fn is_telling(kind: &EventKind) -> bool {
    use broker::Event::*;
    !matches!(
        kind,
        EventKind::Arrived { .. }
            | EventKind::Broker(Stored { .. } | Removed { cause: Removal::Acked, .. })
            | EventKind::Vanished { what: Casualty::Held { worked: true }, .. }
            | EventKind::Noticed { by_heartbeat: false, .. }
            | EventKind::Resumed { .. }
            | EventKind::BrokerUp
            | EventKind::Edited
    )
}
