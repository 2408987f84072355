//! How a hash exchange spreads its keys, and which of them move when a queue is added.

use std::collections::BTreeSet;

use crate::broker::{Broker, FieldValue, HashKey, Hashed, Name, Ring, Share, Version};
use crate::present::sentence::{Sentence, say};
use crate::present::words::{counted, field_text, grouped};
use crate::scenario::{Publisher, Scenario};

const MOST_KEYS: usize = 12;
const MOST_SHARES: usize = 20;

/// "the routing key", "the header tenant".
pub fn hashed_words(hashed: &Hashed) -> String {
    match hashed {
        Hashed::RoutingKey => "the routing key".into(),
        Hashed::Header(name) => format!("the header {name}"),
        Hashed::MessageId => "the message id".into(),
        Hashed::CorrelationId => "the correlation id".into(),
        Hashed::Timestamp => "the timestamp".into(),
    }
}

/// Where one key goes.
#[derive(Debug, PartialEq, Eq)]
pub struct Placement {
    pub key: String,
    pub destination: Name,
    /// Where it would go without the newest binding, if that is elsewhere.
    pub moved_from: Option<Name>,
    /// One more queue of weight 1 would take it.
    pub would_move: bool,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Spread {
    /// One for each destination.
    pub shares: Vec<Sentence>,
    /// What the keys are, and what adding a queue has done and would do.
    pub summary: Sentence,
    pub placements: Vec<Placement>,
}

impl Spread {
    /// `None` unless the broker has this as a hash exchange with a binding.
    pub fn of(exchange: &Name, scenario: &Scenario, broker: &Broker) -> Option<Self> {
        let (hashed, ring) = broker.query_ring(exchange)?;
        let newest = ring.shares().last()?;
        let mut keys = sent_keys(exchange, hashed, scenario, broker);
        let source = if keys.is_empty() { "Here are some examples" } else { "Here are some from the board" };
        if keys.is_empty() {
            keys = (1..=MOST_KEYS).map(|n| Some(format!("key-{n}").as_str().into())).collect();
        }
        let placements: Vec<_> =
            keys.iter().filter_map(|key| place(key.as_ref(), ring, broker.query_version())).collect();
        let count =
            |is: fn(&Placement) -> bool| grouped(placements.iter().filter(|it| is(it)).count() as u64);
        let mut summary = say("It hashes {}. {}.", &[&hashed_words(hashed), source]);
        if ring.shares().len() > 1 {
            summary = summary.and(
                " Binding {name} moved {} of them, and no key moved between the others.",
                &[newest.destination(), &count(|it| it.moved_from.is_some())],
            );
        }
        let summary =
            summary.and(" One more queue of weight 1 would take {}.", &[&count(|it| it.would_move)]);
        let share = |share: &Share| {
            let percent =
                (share.weight() as u128 * 100 + u128::from(ring.buckets() / 2)) / u128::from(ring.buckets());
            let line = say(
                "{name} has weight {}, so about {}% of all keys.",
                &[share.destination(), &grouped(share.weight()), &percent.to_string()],
            );
            let is_gone = share.is_of_a_queue()
                && scenario.queue(share.destination()).is_none_or(|it| it.is_simulated())
                && broker.query_queue(share.destination()).is_none();
            line.and(if is_gone { " The queue is gone, so those reach no queue." } else { "" }, &[])
        };
        let mut shares: Vec<_> = ring.shares().iter().take(MOST_SHARES).map(share).collect();
        let more = ring.shares().len() - shares.len();
        shares.extend((more > 0).then(|| say("And {}.", &[&counted(more as u64, "more binding")])));
        Some(Self { shares, summary, placements })
    }
}

fn place(key: Option<&FieldValue>, ring: &Ring, version: Version) -> Option<Placement> {
    let (hash, buckets) = (HashKey::of(key, version)?, ring.buckets());
    let (owner, earlier_buckets) = (ring.owner(hash.bucket(buckets))?, ring.shares().last()?.buckets.start);
    let has_moved = earlier_buckets > 0 && owner.buckets.start == earlier_buckets;
    Some(Placement {
        key: key.map_or("(none)".into(), field_text),
        destination: owner.destination().clone(),
        moved_from: ring
            .owner(hash.bucket(earlier_buckets))
            .filter(|_| has_moved)
            .map(|it| it.destination().clone()),
        would_move: hash.bucket(buckets + 1) == buckets,
    })
}

/// The first few values that the board's publishers give the exchange to hash.
fn sent_keys(
    exchange: &Name,
    hashed: &Hashed,
    scenario: &Scenario,
    broker: &Broker,
) -> Vec<Option<FieldValue>> {
    let mut publishers: Vec<&Publisher> =
        scenario.publishers.iter().filter(|it| !it.exchange.is_empty()).collect();
    publishers.sort_by_key(|it| it.exchange != *exchange);
    let messages = publishers
        .into_iter()
        .take(MOST_KEYS)
        .flat_map(|publisher| (1..=MOST_KEYS as u32).map(move |n| publisher.message(n.into(), n - 1)));
    let arrives =
        |message: &_| broker.query_route(message, false).hashings.iter().any(|it| it.exchange == *exchange);
    let mut seen = BTreeSet::new();
    let values = messages.filter(arrives).map(|message| hashed.value(&message));
    values.filter(|value| seen.insert(value.clone())).take(MOST_KEYS).collect()
}
