//! Names the fault that made something vanish.

use std::collections::VecDeque;

use super::outside::describe_in;
use super::wording::{Line, fault_clause};
use crate::present::sentence::{Sentence, say};
use crate::present::words::grouped;
use crate::scenario::{FaultKind, split_instance};
use crate::sim::{Casualty, Event, EventKind, Timeline};

pub const UNNOTICED: &str = " The broker will notice only at the heartbeat timeout, after two to three intervals, \
     and unacked messages wait until then.";

/// A fault as it struck.
#[derive(Clone, Copy)]
pub struct Blow<'a> {
    pub step: u64,
    kind: FaultKind,
    target: &'a str,
    /// More than one where it struck the instances of a fleet together.
    victims: u64,
}

impl Blow<'_> {
    pub fn clause(self) -> Sentence {
        let Some((card, _)) = split_instance(self.target).filter(|_| self.victims > 1) else {
            return fault_clause(self.kind, self.target);
        };
        let template = match self.kind {
            FaultKind::ConsumerHang => "{} instances of {name} hung, still connected",
            FaultKind::ConsumerDisconnect => "The networks of {} instances of {name} were cut silently",
            FaultKind::WorkFails => "The work of {} instances of {name} is set to fail",
            _ => "{} instances of {name} crashed",
        };
        say(template, &[&grouped(self.victims), card])
    }

    fn struck(self, client: &str) -> bool {
        let card = |name| split_instance(name).map(|(card, _)| card);
        client == self.target || (self.victims > 1 && card(client) == card(self.target))
    }

    /// Whether an event that took a message away is this fault's doing, given that a later one is.
    pub fn took(self, event: &Event) -> bool {
        let is_of_target = matches!(&event.kind, EventKind::Vanished { client, .. } if self.struck(client));
        event.step == self.step || (event.step > self.step && is_of_target)
    }
}

/// [`describe_in`], led by the fault behind the event if the log still holds it.
pub fn describe_with_fault(timeline: &Timeline, event: &Event, it: &str) -> Line {
    let (log, line) = (timeline.events(), describe_in(timeline, event, it));
    if let EventKind::Fault { .. } = event.kind
        && let Some(blow) = blow_behind(log, event).filter(|blow| blow.victims > 1)
    {
        return Line { sentence: blow.clause().and(".", &[]), ..line };
    }
    let vanished = Some(event).filter(|event| matches!(event.kind, EventKind::Vanished { .. }));
    let Some(blow) = vanished.and_then(|event| blow_behind(log, event)) else { return line };
    let moral = if blow.kind == FaultKind::ConsumerDisconnect { UNNOTICED } else { "" };
    Line { sentence: blow.clause().and(". ", &[]).then(line.sentence).and(moral, &[]), ..line }
}

/// The fault of the event's own step, or an earlier one whose dead connection goes on swallowing frames.
pub fn blow_behind<'a>(log: &'a VecDeque<Event>, event: &Event) -> Option<Blow<'a>> {
    log.back().filter(|last| last.step >= event.step)?;
    let (client, is_delivery) = match &event.kind {
        EventKind::Vanished { client, what } => (Some(client), *what == Casualty::DeliveryOnWire),
        _ => (None, false),
    };
    for earlier in log.range(..log.partition_point(|logged| logged.step <= event.step)).rev() {
        let same_step = earlier.step == event.step;
        match &earlier.kind {
            _ if !same_step && client.is_none() => break,
            EventKind::Fault { kind, target } => {
                let cuts = *kind == FaultKind::ConsumerDisconnect
                    || (*kind == FaultKind::ConsumerCrash && is_delivery);
                if same_step || (cuts && Some(target) == client) {
                    let in_step = log.range(log.partition_point(|logged| logged.step < earlier.step)..);
                    let in_step = in_step.take_while(|logged| logged.step == earlier.step);
                    let victims =
                        in_step.filter(|it| matches!(it.kind, EventKind::Fault { .. })).count() as u64;
                    return Some(Blow { step: earlier.step, kind: *kind, target, victims });
                } else if kind.target_kind().is_none() {
                    break;
                }
            }
            EventKind::Edited | EventKind::ChannelClosed { .. } | EventKind::Cancelled { .. }
                if same_step =>
            {
                break;
            }
            EventKind::ChannelClosed { client: who, .. }
            | EventKind::Cancelled { client: who, .. }
            | EventKind::Noticed { client: who, by_heartbeat: true }
                if Some(who) == client =>
            {
                break;
            }
            // The broker delivers into a cut connection even after its client has made a new one.
            EventKind::Resumed { client: who } if Some(who) == client && !same_step && !is_delivery => break,
            _ => {}
        }
    }
    None
}
