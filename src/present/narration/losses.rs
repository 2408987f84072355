//! What one step lost, how many, and why.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use super::blame::fault_behind;
use super::trail::Trail;
use super::wording::{Line, Tone, describe, drop_reason, fault_clause, subject};
use crate::broker::{self, Removal};
use crate::present::sentence::{Sentence, say};
use crate::present::words::{counted, grouped};
use crate::sim::{Casualty, Event, EventKind, JobNo};

/// Why the last copy of a message went, to follow "they had".
const AUTO_ACKED: &str = "been auto-acked before the work was done";
const ACKED_EARLY: &str = "been acked before the work was done";
const NO_OTHER_COPY: &str = "no other copy left in a queue";
const NOT_QUEUED: &str = "not reached a queue";

/// Tells all the losses of a step. `None` if it had none.
pub fn losses(log: &VecDeque<Event>, step: u64) -> Option<Line> {
    let (start, end) = (log.partition_point(|it| it.step < step), log.partition_point(|it| it.step <= step));
    let lost = log.range(start..end).filter(|event| is_loss(event)).filter_map(|event| event.job);
    let mut stories: BTreeMap<JobNo, Vec<&Event>> = lost.map(|job| (job, Vec::new())).collect();
    for event in log.range(..end) {
        if let Some(story) = event.job.and_then(|job| stories.get_mut(&job)) {
            story.push(event);
        }
    }
    let trails = stories.values().flat_map(|story| (0..story.len()).map(|at| Trail::new(story, at)));
    let trails: Vec<_> =
        trails.filter(|trail| trail.event().step == step && is_loss(trail.event())).collect();
    let sentence = match trails[..] {
        [] => return None,
        [only] if start > 0 => one(log, only),
        // A step with more events than the log keeps has pushed out its own beginning.
        _ => many(log, &trails, start == 0),
    };
    Some(Line { tone: Tone::Bad, tag: "lost", sentence })
}

fn is_loss(event: &Event) -> bool {
    matches!(event.kind, EventKind::Lost { .. })
}

/// The event that took the last copy.
fn cause(loss: Trail<'_>) -> Option<Trail<'_>> {
    let EventKind::Lost { queue: leg } = loss.kind() else { return None };
    let is_of_leg = |copy: &broker::CopyId| leg.as_ref() == Some(&copy.first_queue);
    loss.back()
        .find(|trail| match trail.kind() {
            EventKind::Broker(broker::Event::Removed { copy, .. } | broker::Event::Refused { copy, .. }) => {
                is_of_leg(copy) && drop_reason(trail.kind()).is_some()
            }
            EventKind::Broker(broker::Event::Unroutable { returned, .. }) => !returned && leg.is_none(),
            EventKind::Vanished { client, what: Casualty::Held { .. } | Casualty::DeliveryOnWire }
            | EventKind::WorkFailed { client, .. }
            | EventKind::Skipped { client } => trail.handover_to(client).is_none_or(|it| is_of_leg(it.copy)),
            // Of a message that reached a queue, the publisher's own copy is never the one that mattered.
            EventKind::Vanished { what: Casualty::PublishOnWire | Casualty::Unconfirmed, .. } => {
                leg.is_none()
            }
            _ => false,
        })
        .map(|cause| match cause.kind() {
            EventKind::Vanished { what: Casualty::Unconfirmed, .. } => {
                cause.latest(is_unroutable).unwrap_or(cause)
            }
            _ => cause,
        })
}

fn is_unroutable(kind: &EventKind) -> bool {
    matches!(kind, EventKind::Broker(broker::Event::Unroutable { returned: false, .. }))
}

fn why(cause: Trail<'_>) -> Option<&'static str> {
    Some(match cause.kind() {
        EventKind::Vanished { client, what: Casualty::Held { .. } | Casualty::DeliveryOnWire }
        | EventKind::WorkFailed { client, .. } => match cause.handover_to(client)? {
            handover if handover.was_removed_as(Removal::AutoAcked) => AUTO_ACKED,
            handover if handover.was_removed_as(Removal::Acked) => ACKED_EARLY,
            _ => NO_OTHER_COPY,
        },
        EventKind::Vanished { .. } => NOT_QUEUED,
        EventKind::Broker(broker::Event::Removed { cause, .. }) => match cause {
            Removal::NotPersistent => "not been published as persistent",
            Removal::QueueNotDurable => "been in a queue that is not durable",
            Removal::NotYetStored => "not been stored yet",
            Removal::NotSynced => "been written, but had not reached the disk",
            Removal::QueueDeleted { .. } => "been in a queue that was deleted",
            Removal::Died { .. } => "been dead-lettered, and reached no other queue",
            Removal::Acked | Removal::AutoAcked | Removal::Purged => return None,
        },
        _ => return None,
    })
}

fn confirmed_to(loss: Trail<'_>) -> Option<&str> {
    loss.back().find_map(|trail| match trail.kind() {
        EventKind::Confirmed { client } => Some(&**client),
        _ => None,
    })
}

fn one(log: &VecDeque<Event>, loss: Trail<'_>) -> Sentence {
    let it = subject(loss.event());
    let Some(cause) = cause(loss) else { return describe(loss.event(), &it).sentence };
    let sentence = match (fault_behind(log, cause.event()), why(cause)) {
        (Some((kind, target)), Some(why)) => fault_clause(kind, target).and(
            match why {
                AUTO_ACKED => {
                    " before the work for {} was done, and auto-ack had already removed it from the queue."
                }
                ACKED_EARLY => " after {} was acked but before its work was done.",
                NOT_QUEUED => " before {} reached a queue, and nothing will send it again.",
                _ => " before the work for {} was done, and the queue no longer had a copy.",
            },
            &[&it],
        ),
        (None, Some(AUTO_ACKED)) => {
            describe(cause.event(), &it).sentence.and(" Auto-ack had already removed it from the queue.", &[])
        }
        (None, Some(ACKED_EARLY)) => {
            describe(cause.event(), &it).sentence.and(" It had already been acked.", &[])
        }
        _ => describe(cause.event(), &it).sentence,
    };
    match confirmed_to(loss) {
        Some(publisher) => sentence.and(" It is lost, though {name} got a confirm.", &[publisher]),
        None => sentence.and(" It is lost, and nobody was told.", &[]),
    }
}

fn many(log: &VecDeque<Event>, losses: &[Trail<'_>], maybe_more: bool) -> Sentence {
    let step = losses[0].event().step;
    let jobs: BTreeSet<_> = losses.iter().map(|loss| loss.event().job).collect();
    // The ledger counts a message once for each queue that it reached.
    let what = match (losses.len(), jobs.len()) {
        (1, _) => "1 message is".into(),
        (copies, jobs) if copies == jobs => format!("{} are", counted(copies as u64, "message")),
        (copies, jobs) => {
            format!("{} copies of {} are", grouped(copies as u64), counted(jobs as u64, "message"))
        }
    };
    let at_least = if maybe_more { "at least " } else { "" };
    let fault = log
        .range(log.partition_point(|it| it.step < step)..)
        .take_while(|it| it.step == step)
        .find_map(|event| match &event.kind {
            EventKind::Fault { kind, target } => Some(fault_clause(*kind, target).and(", and ", &[])),
            _ => None,
        });
    let sentence = fault.unwrap_or_default().and("{}{} lost.", &[at_least, &what]).then(reasons(losses));
    match losses.iter().filter(|loss| confirmed_to(**loss).is_some()).count() {
        0 => sentence.and(" Nobody was told.", &[]),
        all if all == losses.len() => sentence.and(" All had been confirmed to their publisher.", &[]),
        some if has_whole_stories(losses) => {
            sentence.and(" {} of them had been confirmed.", &[&grouped(some as u64)])
        }
        _ => sentence.and(" Some of them had been confirmed.", &[]),
    }
}

fn has_whole_stories(losses: &[Trail<'_>]) -> bool {
    losses.iter().all(|loss| loss.latest(|kind| matches!(kind, EventKind::Committed { .. })).is_some())
}

/// " They had …", or " Of those, 3 had …; 2 had …".
fn reasons(losses: &[Trail<'_>]) -> Sentence {
    let mut counts: BTreeMap<&str, u64> = BTreeMap::new();
    losses.iter().filter_map(|loss| why(cause(*loss)?)).for_each(|why| *counts.entry(why).or_default() += 1);
    let mut counts: Vec<_> = counts.into_iter().collect();
    counts.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    let part = |(why, count): &(&str, u64)| format!("{} had {why}", grouped(*count));
    match counts[..] {
        [] => Sentence::default(),
        [(why, count)] if count == losses.len() as u64 && count > 1 => say(" They had {}.", &[why]),
        _ => say(" Of those, {}.", &[&counts.iter().map(part).collect::<Vec<_>>().join("; ")]),
    }
}
