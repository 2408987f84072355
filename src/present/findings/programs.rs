//! What is said of findings on a board with programs, where the cure is a change to the code.

use crate::broker::{self, Removal};
use crate::check::{Finding, Trail};
use crate::present::narration::{Line, fault_clause};
use crate::scenario::{FaultKind, Scenario};
use crate::sim::{Casualty, Event, EventKind, JobState};

/// Says where in its code a fault found a program.
pub fn with_line(event: &Event, line: Line) -> Line {
    let (EventKind::Fault { kind, target }, Some(cause)) = (&event.kind, &event.cause) else { return line };
    Line { sentence: fault_clause(*kind, target).and(" at line {}.", &[&cause.line.to_string()]), ..line }
}

/// What a search of programs leaves out, to follow its bounds. Empty for a board with none.
pub fn cautions(scenario: &Scenario) -> String {
    let unmarked = scenario.programs.iter().find(|it| it.work_marker.is_empty() && it.seems_to_consume());
    let blind = unmarked.map(|program| {
        format!(" {} has no work marker, so a message counts as done when it is acked, and an early ack cannot be seen.", program.name)
    });
    let order = " Steps were taken in the order of time, and programs were not made to hang or to fail.";
    [if scenario.programs.is_empty() { "" } else { order }, &blind.unwrap_or_default()].concat()
}

pub fn advice(trail: &Trail, finding: Finding) -> Option<&'static str> {
    let has = |wanted: &dyn Fn(&EventKind) -> bool| trail.events.iter().any(|event| wanted(&event.kind));
    let lost =
        |wanted: Casualty| has(&|kind| matches!(kind, EventKind::Vanished { what, .. } if *what == wanted));
    let has_crashed = has(&|kind| matches!(kind, EventKind::Fault { kind: FaultKind::PublisherCrash, .. }));
    let last_removal = trail.events.iter().rev().find_map(|event| match &event.kind {
        EventKind::Broker(broker::Event::Removed { cause, .. }) => Some(*cause),
        _ => None,
    });
    let was_taken = has(&|kind| matches!(kind, EventKind::Broker(broker::Event::Delivered { .. })));
    Some(match (finding, trail.state) {
        (Finding::Duplicate, _) => {
            "No order of work and ack prevents this. Give each message a message_id, record it with the work, and skip one that has been seen."
        }
        (Finding::Livelock, _) => {
            "Settle every delivery, and put a limit on how often a failed one is tried again."
        }
        (_, JobState::Refused) => "Catch the error, and publish the message again with the same message_id.",
        (_, JobState::Waiting) if was_taken => {
            "Check that the program prints its work marker for each message, and then acks it."
        }
        (_, JobState::Lost)
            if was_taken
                && (lost(Casualty::Held { worked: false })
                    || lost(Casualty::DeliveryOnWire)
                    || last_removal == Some(Removal::Acked)) =>
        {
            "Turn automatic acks off, and ack each message after its work is done."
        }
        (_, JobState::Lost) if lost(Casualty::PublishOnWire) && has_crashed => {
            "Turn publisher confirms on, and keep each message in an outbox until it is confirmed. After a crash, publish what is left there with the same message_id."
        }
        (_, JobState::Lost) if lost(Casualty::PublishOnWire) => {
            "Turn publisher confirms on, and publish again, with the same message_id, whatever is not confirmed."
        }
        (_, JobState::Lost) if last_removal.is_some() => {
            "Declare the queue as durable, publish the message as persistent, and wait for its confirm."
        }
        _ => return None,
    })
}
