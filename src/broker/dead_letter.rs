//! Dead-lettering, at most once and at least once, and the `x-death` header.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::collections::Ordered;
use super::context::{Context, Work};
use super::queue::{Death, Entry, Queue, QueueId};
use super::routing::Routed;
use super::{
    BYTES_PER_EFFORT, Broker, DeadLetter, DeathReason, EffectiveSettings, Event, FieldValue, Millis, Name,
    Removal, Table, Typed, Unsimulated,
};
use crate::broker::pack::{Pack, Unpack};

/// How many at-least-once dead letters a queue has under way; the rest wait behind them.
const FORWARD_WINDOW: u64 = 32;
pub const RETRY_MS: u64 = 180_000;

/// Queues that all dead-letter to each other multiply a message factorially, in RabbitMQ too. The broker stops
/// following a message whose [spread](super::queue::Trail::spread) would pass this.
const MAX_SPREAD: u64 = 100_000;

/// A publish to this many queues or fewer is not counted in its spread, which spares it an allocation.
const NARROW_PUBLISH: usize = 8;

/// About what the trail takes in memory, and what each death and routing key adds to it.
const TRAIL_BYTES: u64 = 400;
const DEATH_BYTES: u64 = 300;
const KEY_BYTES: u64 = 16;

/// A message on its way to a dead-letter exchange.
#[derive(Clone, Debug, Pack, Unpack)]
pub struct Letter {
    pub entry: Entry,
    pub reason: DeathReason,
    pub queue: Name,
    pub settings: Rc<EffectiveSettings>,
    /// Not so for one that `reject-publish-dlx` refused.
    pub was_enqueued: bool,
}

/// At-least-once dead letters. They count towards the queue's length.
#[derive(Clone, Debug, Default, Pack, Unpack)]
pub struct Outbound {
    pub letters: Ordered<Entry>,
    pub bytes: u64,
    /// The first so many have been tried, and wait for `retry_at`.
    pub tried: u64,
    pub retry_at: Option<Millis>,
}

impl Queue {
    pub(super) fn hold_dead_letter(&mut self, mut entry: Entry, reason: DeathReason, context: &mut Context) {
        record_death(&mut entry, &self.name, reason, context);
        let outbound = &mut self.quorum_mut().outbound;
        outbound.bytes += entry.bytes();
        outbound.letters.insert(context.serial(), entry);
        context.work.push_back(Work::Forward(self.id));
    }
}

impl Broker {
    pub(super) fn dead_letter(&mut self, letter: Letter) {
        let Letter { mut entry, reason, queue, settings, was_enqueued } = letter;
        record_death(&mut entry, &queue, reason, &mut self.context);
        let (entry, routed, dead_letter) = self.route_dead_letter(entry, &settings);
        let dead_letter = if routed.delays.is_empty() { dead_letter } else { DeadLetter::Routed };
        if was_enqueued {
            let cause = Removal::Died { reason, dead_letter };
            self.context.emit(Event::Removed { copy: entry.copy_id(&queue), queue, cause });
        } else {
            self.context.outbox.bounced.push((entry.copy_id(&queue), -1));
        }
        self.keep_delayed(&entry, &routed, false);
        self.distribute(entry, &routed);
    }

    pub(super) fn note_spread_of_publish(&self, entry: &mut Entry, routed: &Routed) {
        if routed.queues.len() > NARROW_PUBLISH {
            entry.trail_mut().spread = self.branches(routed);
        }
    }

    /// How many of these queues could dead-letter their copy in turn.
    fn branches(&self, routed: &Routed) -> u64 {
        routed.queues.iter().filter(|id| self.queues[**id].settings.dead_letter_exchange.is_some()).count()
            as u64
    }

    /// Gives the message as its new queues receive it, and which they are.
    fn route_dead_letter(
        &mut self,
        dead: Entry,
        settings: &EffectiveSettings,
    ) -> (Entry, Routed, DeadLetter) {
        let mut entry = Entry { place: self.context.serial(), ..Entry::new(dead.message, dead.trail) };
        let exchange = settings.dead_letter_exchange.as_ref();
        let Some((exchange, origin)) = exchange.and_then(|name| Some((name, self.exchanges.origin(name)?)))
        else {
            let fate =
                if exchange.is_some() { DeadLetter::ExchangeMissing } else { DeadLetter::NotConfigured };
            return (entry, Routed::default(), fate);
        };
        Rc::make_mut(&mut entry.message).exchange = exchange.clone();
        entry.trail_mut().reached.clear();
        if let Some(key) = &settings.dead_letter_routing_key {
            Rc::make_mut(&mut entry.message).routing_key = key.clone();
            entry.trail_mut().extra_keys.clear();
        }
        let mut routed = self.route(origin, &entry);
        if self.context.quorum_queues_stopped {
            routed.queues.retain(|queue| !self.queues[*queue].is_quorum());
        }
        if routed.is_empty() {
            return (entry, routed, DeadLetter::NoRoute);
        }
        let since_rejection = entry.deaths().iter().take_while(|death| death.reason != DeathReason::Rejected);
        let mut visited: Vec<_> = since_rejection.filter_map(|death| self.queues.id(&death.queue)).collect();
        visited.sort_unstable();
        routed.queues.retain(|queue| visited.binary_search(queue).is_err());
        let trail = entry.trail_mut();
        trail.spread = trail.spread.max(1) * self.branches(&routed);
        if trail.spread > MAX_SPREAD {
            routed.queues.clear();
            let name = entry.deaths()[0].queue.clone();
            let (copy, what) = (entry.copy_id(&name), Unsimulated::TooManyCopies);
            self.context.emit(Event::NotSimulated { copy, name, what });
        }
        let fate = if routed.is_empty() { DeadLetter::Cycle } else { DeadLetter::Routed };
        (entry, routed, fate)
    }

    /// Offers a queue's at-least-once dead letters that have not been tried, or with `retry` all of them.
    pub(super) fn forward_dead_letters(&mut self, id: QueueId, retry: bool) {
        let quorum = self.queues.get(id).filter(|queue| !queue.is_stalled()).and_then(Queue::quorum);
        if quorum.is_none_or(|quorum| quorum.outbound.letters.is_empty()) {
            return;
        }
        if retry {
            let outbound = &mut self.queues[id].quorum_mut().outbound;
            (outbound.tried, outbound.retry_at) = (0, None);
        }
        loop {
            if self.context.must_pause() {
                self.context.work.push_back(Work::Forward(id));
                break;
            }
            let outbound = &self.queues[id].quorum_mut().outbound;
            let next = outbound.letters.iter().take(FORWARD_WINDOW as usize).nth(outbound.tried as usize);
            let Some((key, entry)) = next.cloned() else { break };
            self.forward(id, key, entry);
        }
        let queue = &mut self.queues[id];
        let outbound = &mut queue.quorum_mut().outbound;
        let retry_at = outbound.retry_at.unwrap_or(self.context.now.after(RETRY_MS));
        outbound.retry_at = (!outbound.letters.is_empty()).then_some(retry_at);
        queue.dispatch(&mut self.context);
    }

    fn forward(&mut self, id: QueueId, key: u64, mut dead: Entry) {
        self.context.effort += 1 + dead.message.rewritten_bytes() / BYTES_PER_EFFORT;
        let (queue, settings) = (self.queues[id].name.clone(), self.queues[id].settings.clone());
        let (entry, mut routed, dead_letter) = self.route_dead_letter(dead.clone(), &settings);
        let (copy, reason) = (dead.copy_id(&queue), dead.deaths()[0].reason);
        let reached = &mut dead.trail_mut().reached;
        let mut refused = false;
        routed.queues.retain(|target| {
            let target = &self.queues[*target];
            let (wanted, unable) = (!reached.contains(&target.name), target.cannot_take(&entry));
            refused |= wanted && unable;
            wanted && !unable
        });
        reached.extend(routed.queues.iter().map(|target| self.queues[*target].name.clone()));
        let outbound = &mut self.queues[id].quorum_mut().outbound;
        if !refused && (dead_letter == DeadLetter::Routed || !reached.is_empty()) {
            outbound.letters.remove(key);
            outbound.bytes -= dead.bytes();
            let cause = Removal::Died { reason, dead_letter: DeadLetter::Routed };
            self.context.emit(Event::Removed { copy, queue, cause });
        } else {
            outbound.tried += 1;
            outbound.letters.remove(key);
            outbound.letters.insert(key, dead);
        }
        // The source lets go only once the targets have it safe, so there is no gap for a crash to fall in.
        let serial = entry.serial();
        // A delayed exchange keeps a copy at each try, since it never says that it has taken one.
        self.keep_delayed(&entry, &routed, false);
        self.distribute(entry, &routed);
        for target in routed.queues {
            self.queues[target].store(serial, &mut self.context);
        }
    }
}

/// `x-death` has one entry for each queue and reason, latest first; a repeat raises its count.
fn record_death(entry: &mut Entry, queue: &Name, reason: DeathReason, context: &mut Context) {
    let mut routing_keys: Vec<Name> = entry.keys().cloned().collect();
    let message = Rc::make_mut(&mut entry.message);
    let trail = Rc::make_mut(entry.trail.get_or_insert_default());
    let mut hidden = BTreeMap::new();
    trail.hidden_keys.iter().for_each(|key| *hidden.entry(key).or_insert(0) += 1);
    routing_keys.retain(|key| hidden.get_mut(key).filter(|left| **left > 0).map(|left| *left -= 1).is_none());
    if reason == DeathReason::Rejected {
        trail.spread = 1;
    }
    let (exchange, original_expiration) = (message.exchange.clone(), message.properties.expiration.take());
    let headers = message.headers_mut();
    for which in &["first", "last"][usize::from(!trail.deaths.is_empty())..] {
        for (field, value) in [("exchange", &*exchange), ("queue", queue), ("reason", reason.as_str())] {
            headers.insert(["x-", which, "-death-", field].concat().into(), value.into());
        }
    }
    let mut death =
        match trail.deaths.iter().position(|death| death.queue == *queue && death.reason == reason) {
            Some(at) => trail.deaths.remove(at),
            None => Death {
                queue: queue.clone(),
                reason,
                count: 0,
                timestamp: context.timestamp(),
                exchange,
                routing_keys,
                original_expiration,
            },
        };
    death.count += 1;
    trail.deaths.insert(0, death);
    trail.first_queue.get_or_insert_with(|| queue.clone());
    headers.insert("x-death".into(), FieldValue::Array(trail.deaths.iter().map(death_table).collect()));
    let keys = trail.extra_keys.len() + trail.deaths.iter().map(|it| it.routing_keys.len()).sum::<usize>();
    let trail_bytes = TRAIL_BYTES + DEATH_BYTES * trail.deaths.len() as u64 + KEY_BYTES * keys as u64;
    let bytes = message.rewritten_bytes() + trail_bytes;
    context.note_rewrite(entry.copy_id(queue), bytes);
}

fn death_table(death: &Death) -> FieldValue {
    let text = |text: &Name| FieldValue::Text(text.clone());
    let mut table = Table::new();
    let mut put = |key: &str, value| table.insert(key.into(), value);
    put("count", FieldValue::long(death.count));
    put("reason", death.reason.as_str().into());
    put("queue", text(&death.queue));
    put("time", FieldValue::Typed(Typed::Timestamp(death.timestamp)));
    put("exchange", text(&death.exchange));
    put("routing-keys", FieldValue::Array(death.routing_keys.iter().map(text).collect()));
    if let Some(expiration) = &death.original_expiration {
        put("original-expiration", text(expiration));
    }
    FieldValue::Table(table)
}
