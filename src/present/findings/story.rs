//! The job that shows a finding, in a few sentences.

use super::programs;
use crate::broker::{self, DeadLetter, DeathReason, DelayEnd, Removal};
use crate::check::{Finding, Trail};
use crate::present::narration::{Line, Tone, describe, subject, without_implied};
use crate::present::sentence::say;
use crate::present::words::counted;
use crate::sim::{Casualty, EventKind, JobState};

/// A longer story repeats itself, so only its two ends are told.
const MOST_LINES: usize = 14;
const OPENING_LINES: usize = 7;
const CLOSING_LINES: usize = 4;

pub fn story(trail: &Trail, finding: Finding, has_programs: bool) -> Vec<Line> {
    let mut events = without_implied(trail.events.iter().filter(|event| is_telling(&event.kind)).collect());
    let shows_its_lead = |kind: &EventKind| {
        matches!(kind, EventKind::Sent { .. } | EventKind::Received { .. } | EventKind::Worked { .. })
    };
    events.extend(trail.rival.iter().filter(|event| shows_its_lead(&event.kind)));
    events.sort_by_key(|event| event.step);
    let (mut told, mut closing) = (&events[..], &events[..0]);
    if events.len() > MOST_LINES {
        told = &events[..OPENING_LINES];
        closing = &events[events.len() - CLOSING_LINES..];
    }
    let tell = |events: &[&crate::sim::Event]| {
        let mut named = None;
        let lines = events.iter().map(|event| {
            let it = if named.is_some() && named == event.job { "it".into() } else { subject(event) };
            // After a sentence about something else, "it" would be unclear.
            named = event.job;
            programs::with_line(event, describe(event, &it))
        });
        lines.collect::<Vec<_>>()
    };
    let line = |tone, tag, text: &str| Line { tone, tag, sentence: say("{}", &[text]) };
    if finding == Finding::Livelock {
        let mut lines = tell(&events[..events.len().min(MOST_LINES - 2)]);
        let ending = match has_programs {
            true => "And so on: it was still coming back when the search gave up following it.",
            false => "And so on for ever: nothing limits how often it comes back.",
        };
        lines.push(line(Tone::Bad, "livelock", ending));
        return lines;
    }
    let mut lines = tell(told);
    if !closing.is_empty() {
        let skipped = counted((events.len() - told.len() - closing.len()) as u64, "more step");
        lines.push(line(Tone::Detail, "later", &format!("{skipped} follow, and then:")));
        lines.extend(tell(closing));
    }
    if let Some(later) = trail.rival.iter().find_map(|event| event.job) {
        let (job, later) = (trail.job.0, later.0);
        let text =
            format!("Message {job} came before message {later}, with the same key, but is done after it.");
        lines.push(line(Tone::Bad, "out of order", &text));
    }
    let ending = match (finding, trail.state) {
        (Finding::Unfinished, JobState::Discarded) if trail.is_confirmed => {
            "It is discarded, as the design asks, though its publisher got a confirm."
        }
        (Finding::Unfinished, JobState::Discarded) => "It is discarded, as the design asks, and never done.",
        (Finding::Unfinished, JobState::Refused) => "Its publisher knows, but the message is never done.",
        (Finding::Unfinished, JobState::Waiting) => "There it stays: nothing will ever do its work.",
        _ => return lines,
    };
    lines.push(line(Tone::Warn, "left undone", ending));
    lines
}

/// What to look at when no setting helps.
pub fn advice(trail: &Trail, finding: Finding) -> &'static str {
    let has = |wanted: fn(&broker::Event) -> bool| {
        trail.events.iter().any(|event| matches!(&event.kind, EventKind::Broker(event) if wanted(event)))
    };
    let was_rejected = has(|event| {
        matches!(
            event,
            broker::Event::Removed { cause: Removal::Died { reason: DeathReason::Rejected, .. }, .. }
        )
    });
    match finding {
        Finding::OutOfOrder => {
            "Order holds only while one consumer at a time has a key, and nothing is sent or tried again behind a later \
             message. Otherwise, put a sequence number in each message, and have the consumer skip an older one."
        }
        Finding::Livelock if was_rejected => {
            "RabbitMQ never ends a retry loop by itself. The consumer must read the count in x-death and give up."
        }
        Finding::Livelock => "Look at why the message keeps coming back.",
        Finding::Duplicate if has(|event| matches!(event, broker::Event::Delayed { returned: true, .. })) => {
            "A delayed exchange returns a mandatory message and delivers it too. Do not publish to it as mandatory."
        }
        _ if has(|event| matches!(event, broker::Event::DelayEnded { end: DelayEnd::NoRoute, .. })) => {
            "The message matches no binding when its delay ends, and then nobody can be told. Look at its routing key."
        }
        Finding::Loss if has(|event| matches!(event, broker::Event::Delayed { .. })) => {
            "A delayed exchange confirms before it has written a message, and passes it on with no confirm. For a \
             delay that survives a crash, use a quorum queue with a TTL and at-least-once dead-lettering."
        }
        Finding::Duplicate => {
            "Look at the message ids, and at whether two consumers should get the same message."
        }
        _ if trail.events.iter().any(|event| matches!(event.kind, EventKind::Overtaken { .. })) => {
            "Retention deletes the message before it is read. Keep more, or read faster."
        }
        _ if has(|event| matches!(event, broker::Event::Stream { .. }))
            && has(|event| matches!(event, broker::Event::Removed { cause: Removal::NotSynced, .. })) =>
        {
            "A stream confirms before the disk has the message. Only a quorum queue waits for the disk."
        }
        Finding::Loss
            if has(|event| matches!(event, broker::Event::Removed { cause: Removal::PassedOver(_), .. })) =>
        {
            "A stream never sends a message again by itself. Its reader must come back to the offset of a message that it has not done."
        }
        _ if has(|event| matches!(event, broker::Event::Unroutable { .. })) => {
            "The message matches no binding. Look at its routing key."
        }
        _ if has(|event| {
            matches!(
                event,
                broker::Event::Removed {
                    cause: Removal::Died { dead_letter: DeadLetter::ExchangeMissing, .. },
                    ..
                }
            )
        }) =>
        {
            "The queue's dead-letter exchange does not exist. Declare it, and bind a queue to it."
        }
        Finding::Unfinished if trail.state == JobState::Waiting => {
            "Check that a consumer reads the queue where the message ends, and that any dead-letter exchange on its way \
             exists. A parking queue needs a person to read it."
        }
        _ => "Look at the keys, the bindings and why the work fails.",
    }
}

fn is_telling(kind: &EventKind) -> bool {
    use broker::Event::*;
    !matches!(
        kind,
        EventKind::Arrived { .. }
            | EventKind::Broker(Stored { .. } | Removed { cause: Removal::Acked | Removal::Retention, .. })
            | EventKind::Vanished { what: Casualty::Held { worked: true }, .. }
            | EventKind::Fault { kind: crate::scenario::FaultKind::WorkFails, .. }
            | EventKind::Noticed { by_heartbeat: false, .. }
            | EventKind::Resumed { .. }
            | EventKind::ReplicaUp { .. }
            | EventKind::BrokerUp
            | EventKind::Edited
    )
}
