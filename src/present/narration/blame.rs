//! Names the fault that made something vanish.

use std::collections::VecDeque;

use super::wording::{Line, describe, fault_clause};
use crate::scenario::FaultKind;
use crate::sim::{Casualty, Event, EventKind};

pub const UNNOTICED: &str =
    " The broker will notice only at the 60 s heartbeat timeout, and unacked messages wait until then.";

/// [`describe`], led by the fault behind the event if `log` still holds it.
pub fn describe_with_fault(log: &VecDeque<Event>, event: &Event, it: &str) -> Line {
    let line = describe(event, it);
    let Some((kind, target)) = fault_behind(log, event) else { return line };
    let moral = if kind == FaultKind::ConsumerDisconnect { UNNOTICED } else { "" };
    Line { sentence: fault_clause(kind, target).and(". ", &[]).then(line.sentence).and(moral, &[]), ..line }
}

/// The fault of the same step, or an earlier silent cut, which goes on swallowing frames.
pub fn fault_behind<'a>(log: &'a VecDeque<Event>, event: &Event) -> Option<(FaultKind, &'a str)> {
    let EventKind::Vanished { client, what } = &event.kind else { return None };
    log.back().filter(|last| last.step >= event.step)?;
    // The broker delivers into a cut connection even after its client has made a new one.
    let is_delivery = *what == Casualty::DeliveryOnWire;
    for earlier in log.range(..log.partition_point(|logged| logged.step <= event.step)).rev() {
        let same_step = earlier.step == event.step;
        match &earlier.kind {
            EventKind::Fault { kind, target }
                if same_step || (*kind == FaultKind::ConsumerDisconnect && target == client) =>
            {
                return Some((*kind, target));
            }
            EventKind::Fault { kind: FaultKind::BrokerRestart | FaultKind::BrokerCrash, .. } => break,
            EventKind::Edited | EventKind::ChannelClosed { .. } if same_step => break,
            EventKind::Noticed { client: who, by_heartbeat: true } if who == client => break,
            EventKind::Resumed { client: who } if who == client && !same_step && !is_delivery => break,
            _ => {}
        }
    }
    None
}
