//! What was lost, how much of it, and why.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::rc::Rc;

use super::blame::{Blow, blow_behind};
use super::retries::is_ack_of_retry;
use super::trail::Trail;
use super::wording::{Line, Tone, describe, drop_reason, subject};
use crate::broker::{self, CopyId, DelayEnd, Name, Reader, Removal, RequeueCause};
use crate::present::sentence::{Sentence, say};
use crate::present::words::{counted, grouped};
use crate::sim::{Casualty, Event, EventKind, JobNo};

/// Why no copy of a message is left.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Why {
    AutoAcked,
    AckedEarly,
    NotQueued,
    /// A stream's reader let go of it, and will start after it.
    ReaderMovedOn,
    /// A stream's reader will start after it, and never had it.
    NeverSent,
    /// With words to follow "they had".
    Dropped(&'static str),
}

const SKIPPED: Why = Why::Dropped("been skipped for a message_id seen before");

struct Loss<'a> {
    trail: Trail<'a>,
    /// The event that took the last copy. `None` if the log no longer has it.
    cause: Option<(&'a Event, Why)>,
}

/// Tells the losses of a step, with all the others that the same fault has caused. Also returns how many those are.
pub fn losses(log: &VecDeque<Event>, step: u64) -> Option<(Line, u64)> {
    let of_step = stories(log, step, step);
    let latest = find_losses(&of_step, step).max_by_key(|loss| loss.cause.map(|(cause, _)| cause.step))?;
    let blow = latest.cause.and_then(|(cause, _)| blow_behind(log, cause));
    let since = blow.map_or(step, |blow| blow.step);
    let since_blow = (since < step).then(|| stories(log, since, step));
    let is_part = |loss: &Loss| {
        loss.trail.event().step == step
            || blow.zip(loss.cause).is_some_and(|(blow, (cause, _))| blow.took(cause))
    };
    let losses: Vec<_> =
        find_losses(since_blow.as_ref().unwrap_or(&of_step), since).filter(is_part).collect();
    // A step with more events than the log keeps has pushed out its own beginning.
    let maybe_more = log.front()?.step >= since;
    let sentence = match &losses[..] {
        [only] => one(only, blow),
        _ => many(&losses, blow, maybe_more),
    };
    Some((Line { tone: Tone::Bad, tag: "lost", sentence }, losses.len() as u64))
}

fn is_loss(event: &Event) -> bool {
    matches!(event.kind, EventKind::Lost { .. })
}

/// For each message that was lost in these steps, its events up to the last of them.
fn stories(log: &VecDeque<Event>, first_step: u64, last_step: u64) -> BTreeMap<JobNo, Vec<&Event>> {
    let start = log.partition_point(|event| event.step < first_step);
    let end = log.partition_point(|event| event.step <= last_step);
    let lost = log.range(start..end).filter(|event| is_loss(event)).filter_map(|event| event.job);
    let mut stories: BTreeMap<_, _> = lost.map(|job| (job, Vec::new())).collect();
    for event in log.range(..end) {
        if let Some(story) = event.job.and_then(|job| stories.get_mut(&job)) {
            story.push(event);
        }
    }
    stories
}

fn find_losses<'a>(
    stories: &'a BTreeMap<JobNo, Vec<&'a Event>>,
    since: u64,
) -> impl Iterator<Item = Loss<'a>> {
    let trails = stories.values().flat_map(|story| (0..story.len()).map(|at| Trail::new(story, at)));
    let losses = trails.filter(move |trail| trail.event().step >= since && is_loss(trail.event()));
    losses.map(|trail| Loss { trail, cause: cause(trail).map(|(cause, why)| (cause.event(), why)) })
}

fn cause(loss: Trail<'_>) -> Option<(Trail<'_>, Why)> {
    use broker::Event::{Delivered, Removed};
    let EventKind::Lost { queue: Some(leg), reader } = loss.kind() else {
        let dropped = loss.latest(|kind| drop_reason(kind).is_some());
        let vanished = loss.latest(|kind| matches!(kind, EventKind::Vanished { .. }));
        return Some((dropped.or(vanished)?, Why::NotQueued));
    };
    let delay_end = loss.back().take_while(|it| it.event().step == loss.event().step).find(|trail| {
        matches!(trail.kind(), EventKind::Broker(broker::Event::DelayEnded { first_queue, end, .. })
            if first_queue.as_ref() == Some(leg) && *end != DelayEnd::Routed)
    });
    if let Some(ending) = delay_end {
        return Some((ending, Why::NotQueued));
    }
    if let Some(reader) = reader && loss.latest(|kind| matches!(kind, EventKind::Broker(Removed { copy, .. }) if copy.first_queue == *leg && copy.reader.is_none())).is_none() {
return Some(cause_for_reader(loss, leg, reader)); }
    let (removed, removal) = loss.back().find_map(|trail| match trail.kind() {
        EventKind::Broker(Removed { copy, cause, .. })
            if copy.first_queue == *leg && copy.reader.is_none() && !is_ack_of_retry(trail) =>
        {
            Some((trail, *cause))
        }
        _ => None,
    })?;
    let why = why(removal);
    if matches!(why, Why::Dropped(_)) {
        return Some((removed, why));
    }
    let holder = loss.back().find_map(|trail| match trail.kind() {
        EventKind::Broker(Delivered { copy, conn, .. }) if copy.first_queue == *leg => Some(conn),
        _ => None,
    })?;
    let let_go = loss.latest(|kind| match kind {
        EventKind::Vanished { client, what: Casualty::Held { .. } | Casualty::DeliveryOnWire }
        | EventKind::WorkFailed { client, .. }
        | EventKind::Retry { client, .. }
        | EventKind::Skipped { client } => client == holder,
        _ => false,
    })?;
    let is_skipped = matches!(let_go.kind(), EventKind::Skipped { .. });
    Some((let_go, if is_skipped { SKIPPED } else { why }))
}

/// The stream still has the message, and the reader is past it.
fn cause_for_reader<'a>(loss: Trail<'a>, stream: &Name, reader: &Rc<Reader>) -> (Trail<'a>, Why) {
    let is_its = |copy: &CopyId| copy.first_queue == *stream && copy.reader.as_ref() == Some(reader);
    let cause = loss.back().find_map(|trail| match trail.kind() {
        EventKind::Broker(broker::Event::Removed {
            copy,
            cause:
                Removal::PassedOver(RequeueCause::Nacked | RequeueCause::Rejected | RequeueCause::Recovered),
            ..
        }) if is_its(copy) => {
            Some((trail, Why::Dropped("been given back to a stream, which never requeues")))
        }
        EventKind::Vanished { client, what: Casualty::Held { .. } | Casualty::DeliveryOnWire }
        | EventKind::WorkFailed { client, .. }
            if *client == reader.client =>
        {
            Some((trail, Why::ReaderMovedOn))
        }
        EventKind::Skipped { client } if *client == reader.client => Some((trail, SKIPPED)),
        _ => None,
    });
    cause.unwrap_or((loss, Why::NeverSent))
}

fn why(removal: Removal) -> Why {
    Why::Dropped(match removal {
        Removal::AutoAcked => return Why::AutoAcked,
        Removal::Acked => return Why::AckedEarly,
        Removal::NotPersistent => "not been published as persistent",
        Removal::QueueNotDurable => "been in a queue that is not durable",
        Removal::NotYetStored => "not been stored yet",
        Removal::QueueDeleted { .. } => "been in a queue that was deleted",
        Removal::Died { .. } => "been dead-lettered, and reached no other queue",
        Removal::NotSynced => "been written, but had not reached the disk",
        Removal::Purged => "been purged",
        Removal::Retention => "been passed over, and then deleted by retention",
        Removal::PassedOver(_) => return Why::ReaderMovedOn,
    })
}

impl Why {
    fn after_had(self) -> &'static str {
        match self {
            Self::AutoAcked => "been auto-acked before the work was done",
            Self::AckedEarly => "been acked before the work was done",
            Self::NotQueued => "not reached a queue",
            Self::ReaderMovedOn => "not been worked on by a reader that will start after them",
            Self::NeverSent => "not been sent to a reader that will start after them",
            Self::Dropped(words) => words,
        }
    }
}

impl Loss<'_> {
    fn confirmed_to(&self) -> Option<&str> {
        self.trail.back().find_map(|trail| match trail.kind() {
            EventKind::Confirmed { client } => Some(&**client),
            _ => None,
        })
    }

    fn is_wholly_logged(&self) -> bool {
        self.trail.latest(|kind| matches!(kind, EventKind::Committed { .. })).is_some()
    }
}

fn one(loss: &Loss, blow: Option<Blow>) -> Sentence {
    let it = subject(loss.trail.event());
    let Some((cause, why)) = loss.cause else { return describe(loss.trail.event(), &it).sentence };
    let alone = describe(cause, &it).sentence;
    if let (
        Why::ReaderMovedOn | Why::NeverSent,
        EventKind::Lost { queue: Some(stream), reader: Some(reader) },
    ) = (why, loss.trail.kind())
    {
        let reader = reader.to_string();
        let start = match blow.filter(|_| matches!(cause.kind, EventKind::Vanished { .. })) {
            _ if why == Why::NeverSent => say("{name} was never sent {}.", &[&reader, &it]),
            Some(blow) => blow.clause().and(" before the work for {} was done.", &[&it]),
            None => alone,
        };
        let confirm = loss.confirmed_to().map(|publisher| say(", though {name} got a confirm", &[publisher]));
        let template = " {name} still has it, but {name} will start after it, so to this reader it is lost";
        return start.and(template, &[stream, &reader]).then(confirm.unwrap_or_default()).and(".", &[]);
    }
    let sentence = match (blow.filter(|_| matches!(cause.kind, EventKind::Vanished { .. })), why) {
        (Some(blow), Why::AutoAcked) => (blow.clause()).and(
            " before the work for {} was done, and auto-ack had already removed it from the queue.",
            &[&it],
        ),
        (Some(blow), Why::AckedEarly) => {
            blow.clause().and(" after acking {} but before doing its work.", &[&it])
        }
        (Some(blow), Why::NotQueued) => {
            blow.clause().and(" before {} reached a queue, and nothing will send it again.", &[&it])
        }
        (None, Why::AutoAcked) => alone.and(" Auto-ack had already removed it from the queue.", &[]),
        (None, Why::AckedEarly) => alone.and(" It had already been acked.", &[]),
        _ => alone,
    };
    match loss.confirmed_to() {
        Some(publisher) => sentence.and(" It is lost, though {name} got a confirm.", &[publisher]),
        None => sentence.and(" It is lost, and nobody was told.", &[]),
    }
}

fn many(losses: &[Loss], blow: Option<Blow>, maybe_more: bool) -> Sentence {
    let jobs = losses.iter().map(|loss| loss.trail.event().job).collect::<BTreeSet<_>>().len();
    // The ledger counts a message once for each queue that it reached, and for each reader of a stream.
    let copies = if jobs < losses.len() {
        format!("{} copies of ", grouped(losses.len() as u64))
    } else {
        String::new()
    };
    let at_least = if maybe_more { "at least " } else { "" };
    let sentence = (blow.map(|blow| blow.clause().and(", and ", &[])).unwrap_or_default())
        .and("{}{}{} are lost.", &[at_least, &copies, &counted(jobs as u64, "message")])
        .then(reasons(losses));
    match losses.iter().filter(|loss| loss.confirmed_to().is_some()).count() {
        0 => sentence.and(" Nobody was told.", &[]),
        all if all == losses.len() => sentence.and(" All had been confirmed to their publisher.", &[]),
        some if losses.iter().all(Loss::is_wholly_logged) => {
            sentence.and(" {} of them had been confirmed.", &[&grouped(some as u64)])
        }
        _ => sentence.and(" Some of them had been confirmed.", &[]),
    }
}

/// " They had …", or " Of those, 3 had …; 2 had …".
fn reasons(losses: &[Loss]) -> Sentence {
    let mut counts: BTreeMap<Why, u64> = BTreeMap::new();
    losses.iter().filter_map(|loss| loss.cause).for_each(|(_, why)| *counts.entry(why).or_default() += 1);
    let mut counts: Vec<_> = counts.into_iter().collect();
    counts.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    let part = |(why, count): &(Why, u64)| format!("{} had {}", grouped(*count), why.after_had());
    match counts[..] {
        [] => Sentence::default(),
        [(why, count)] if count == losses.len() as u64 => say(" They had {}.", &[why.after_had()]),
        _ => say(" Of those, {}.", &[&counts.iter().map(part).collect::<Vec<_>>().join("; ")]),
    }
}
