//! A consumer's work on one delivery: how long it takes, whether it fails, and what it does.

use super::consumer::Held;
use super::forwards::{Forwards, Unanswered};
use crate::broker::pack::{Pack, Unpack};
use crate::broker::{Message, Millis, Name, Properties};
use crate::scenario::Consumer;
use crate::sim::net::line::Line;
use crate::sim::rng::Rng;
use crate::sim::turn::Turn;
use crate::sim::{EventKind, Failure};

/// What a `work-fails` fault has arranged.
#[derive(Clone, Copy, Debug, Default, Pack, Unpack)]
pub struct Failing {
    pub next: bool,
    pub until: Millis,
    /// No work has succeeded since the fault made some fail. In a search, the outage may then go on.
    pub is_ongoing: bool,
}

pub fn duration_ms(settings: &Consumer, held: &Held, rng: &mut Rng, turn: &Turn) -> u64 {
    if settings.idempotent && is_recorded(held, turn) {
        return 0;
    }
    let spread_ms = settings.work_max_ms.map_or(0, |max_ms| max_ms.saturating_sub(settings.work_ms));
    let drawn_ms = if spread_ms > 0 { rng.below(spread_ms + 1) } else { 0 };
    settings.work_ms + drawn_ms + dots_ms(settings, &held.delivery.message)
}

pub fn longest_ms(settings: &Consumer, message: &Message) -> u64 {
    settings.work_ms.max(settings.work_max_ms.unwrap_or(0)).saturating_add(dots_ms(settings, message))
}

pub fn dots_ms(settings: &Consumer, message: &Message) -> u64 {
    match settings.work_per_dot_ms {
        0 => 0,
        per_dot_ms => per_dot_ms
            .saturating_mul(message.body.as_bytes().iter().filter(|byte| **byte == b'.').count() as u64),
    }
}

pub fn is_poison(settings: &Consumer, message: &Message) -> bool {
    settings
        .fail_matching
        .as_deref()
        .is_some_and(|poison| !poison.is_empty() && message.body.text().contains(poison))
}

/// Makes one attempt, and says whether it failed.
pub fn fails(
    settings: &Consumer,
    failing: &mut Failing,
    held: &Held,
    line: &mut Line,
    turn: &mut Turn,
) -> bool {
    let now = turn.clock.now;
    if settings.fail_matching.is_some() || settings.work_per_dot_ms > 0 {
        turn.effects.note_reading(held.delivery.message.body.len());
    }
    let early = settings.fail_first_attempts > 0 && {
        let leg = turn.jobs.change_leg(&held.delivery.copy, 0, turn.effects);
        let early = leg.attempts < settings.fail_first_attempts;
        leg.attempts += u32::from(early);
        early
    };
    // A search tries passing failures as `work-fails` faults instead.
    let in_outage = settings
        .fail_during
        .as_ref()
        .is_some_and(|outage| (outage.from_ms..outage.until_ms).contains(&now.0));
    let unlucky = match settings.fail_percent {
        0 => false,
        100.. => true,
        percent => turn.leaves_to_chance() && line.rng.below(100) < percent.into(),
    };
    let rules = [
        (std::mem::take(&mut failing.next) || now < failing.until, Failure::Fault),
        (is_poison(settings, &held.delivery.message), Failure::Poison),
        (early, Failure::EarlyAttempt),
        (in_outage && turn.leaves_to_chance(), Failure::Outage),
        (unlucky, Failure::Share),
    ];
    let cause = rules.into_iter().find_map(|(applies, cause)| applies.then_some(cause));
    failing.is_ongoing = cause.is_some_and(|cause| cause == Failure::Fault || failing.is_ongoing);
    let Some(cause) = cause else { return false };
    turn.effects.emit(Some(held.job()), || EventKind::WorkFailed { client: line.name.clone(), cause });
    true
}

/// The key in the idempotence store, unless the `message_id` is the job's own, which its leg remembers.
fn shared_key(held: &Held, turn: &Turn) -> Option<(Name, Name)> {
    let id = held.delivery.message.properties.message_id.as_ref()?;
    // Each reader of a stream has a store of its own. No queue's name holds a line break.
    let store = || match &held.delivery.copy.reader {
        Some(reader) => format!("{}\n{reader}", held.delivery.queue).into(),
        None => held.delivery.queue.clone(),
    };
    (*id != turn.jobs.get(held.job()).id).then(|| (store(), id.clone()))
}

fn is_recorded(held: &Held, turn: &Turn) -> bool {
    match shared_key(held, turn) {
        Some(key) => turn.jobs.recorded_ids.contains(&key),
        None => turn.jobs.get(held.job()).leg(&held.delivery.copy).is_some_and(|leg| leg.recorded),
    }
}

/// Does the job unless it is known to be done, and says how many times that ran the work: 0 or 1.
pub fn finish(
    settings: &Consumer,
    forwards: &mut Forwards,
    held: &mut Held,
    line: &mut Line,
    turn: &mut Turn,
) -> u64 {
    if std::mem::replace(&mut held.worked, true) {
        return 0;
    }
    if settings.idempotent {
        if is_recorded(held, turn) {
            turn.effects.emit(Some(held.job()), || EventKind::Skipped { client: line.name.clone() });
            forward_with_confirm(settings, forwards, held, line, turn);
            return 0;
        }
        match shared_key(held, turn) {
            Some(key) => turn.jobs.record_id(key),
            None => turn.jobs.change_leg(&held.delivery.copy, 0, turn.effects).recorded = true,
        }
    }
    let times = turn.jobs.work(&held.delivery.copy, turn.effects);
    turn.effects.emit(Some(held.job()), || EventKind::Worked { client: line.name.clone(), times });
    let taken = &held.delivery.message;
    let is_confirmed = forward_with_confirm(settings, forwards, held, line, turn);
    for message in (!is_confirmed)
        .then(|| forwarded(settings, taken))
        .flatten()
        .into_iter()
        .chain(reply(settings, taken))
    {
        let job = line.commit(message, false, turn);
        turn.jobs.share_body(job, held.job());
        // It may come straight back, so it takes a millisecond even with no latency.
        line.publish(job, false, false, 1, turn);
    }
    1
}

/// Says whether the consumer confirms its forwards. However often its source comes, a forward is one job.
fn forward_with_confirm(
    settings: &Consumer,
    forwards: &mut Forwards,
    held: &Held,
    line: &mut Line,
    turn: &mut Turn,
) -> bool {
    let message = settings.confirms_forwards().then(|| forwarded(settings, &held.delivery.message));
    let Some(message) = message.flatten() else {
        return false;
    };
    let source = &held.delivery.copy;
    let forward = turn.jobs.forward_of(source, &message).unwrap_or_else(|| {
        let forward = line.commit(message, false, turn);
        turn.jobs.share_body(forward, held.job());
        turn.jobs.note_forward(source, forward);
        forward
    });
    line.publish(forward, false, true, 1, turn);
    if line.connection.as_ref().is_some_and(|connection| connection.publishes.is_some()) {
        turn.jobs.get_mut(forward).upstream += 1;
        forwards.unanswered.push(Unanswered { forward, source: held.needs_ack.then(|| held.job()) });
    }
    true
}

fn forwarded(settings: &Consumer, taken: &Message) -> Option<Message> {
    let forward = settings.forward.as_ref()?;
    let Properties { content_type, delivery_mode, priority, correlation_id, reply_to, .. } =
        taken.properties.clone();
    Some(Message {
        exchange: forward.exchange.clone(),
        routing_key: forward.routing_key.clone(),
        properties: Properties {
            content_type,
            delivery_mode,
            priority,
            correlation_id,
            reply_to,
            ..Default::default()
        },
        body: forward.body.as_ref().map_or_else(|| taken.body.clone(), |body| body.0.clone().into()),
        ..Default::default()
    })
}

fn reply(settings: &Consumer, taken: &Message) -> Option<Message> {
    Some(Message {
        body: settings.reply.as_ref()?.0.clone().into(),
        routing_key: taken.properties.reply_to.clone()?,
        properties: Properties {
            correlation_id: taken.properties.correlation_id.clone(),
            ..Default::default()
        },
        ..Default::default()
    })
}
