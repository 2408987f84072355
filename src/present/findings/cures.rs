//! The words for a fix: what it does, each setting before and after, what it costs and what proves it.

use std::collections::BTreeSet;

use serde_json::Value;

use super::{Inquiry, Verdict, finding_words};
use crate::broker::{Argument, Name};
use crate::check::{Cure, Difference, Finding, Proof, Safeguard, idle_shards};
use crate::present::narration::fault_label;
use crate::present::sentence::{Sentence, say};

pub struct CureView {
    pub words: Sentence,
    pub differences: Vec<DifferenceView>,
    /// What one gives up or must know before applying it.
    pub cautions: Vec<Sentence>,
    /// A finished search shows that it works.
    pub is_proven: bool,
    pub proof: Sentence,
}

pub struct DifferenceView {
    pub sentence: Sentence,
    /// It changes or removes an argument that the design sets.
    pub replaces: bool,
}

impl CureView {
    pub fn new(inquiry: &Inquiry, finding: Finding, cure: &Cure) -> Self {
        let mut said = BTreeSet::new();
        let costs = cure.changes.iter().filter_map(|(it, _)| cost(*it)).filter(|it| said.insert(*it));
        let mut cautions: Vec<_> = costs.map(|it| say(it, &[])).collect();
        let old = &inquiry.scenario;
        cautions.extend(cure.scenario.exchanges[old.exchanges.len()..].iter().filter_map(|new| {
            new.hashed()?;
            let (idle, all) = idle_shards(&cure.scenario, &new.name).filter(|(idle, _)| *idle > 0)?;
            Some(say(
                "With the keys that are published, {} of the {} consumers would get no messages.",
                &[&idle.to_string(), &all.to_string()],
            ))
        }));
        let queues = old.queues.iter().zip(&cure.scenario.queues).filter(|(old, new)| old != new);
        let exchanges = old.exchanges.iter().zip(&cure.scenario.exchanges).filter(|(old, new)| old != new);
        let recreated: Vec<_> =
            queues.map(|(it, _)| &it.name).chain(exchanges.map(|(it, _)| &it.name)).collect();
        if !recreated.is_empty() {
            cautions.push(
                say("On a real broker, ", &[])
                    .and_names(&recreated)
                    .and(" must be deleted and declared again.", &[]),
            );
        }
        cautions.extend(missing_dead_letter_exchanges(cure));
        Self {
            words: cure_words(cure),
            differences: differences(cure),
            cautions,
            is_proven: matches!(cure.proof, Proof::Everywhere | Proof::InFlow { .. }),
            proof: proof(inquiry, finding, cure),
        }
    }
}

/// A change can make a queue dead-letter in more ways, which the bounds may be too small to reach.
fn missing_dead_letter_exchanges(cure: &Cure) -> Vec<Sentence> {
    let Ok(broker) = cure.scenario.declared() else { return Vec::new() };
    let changed: BTreeSet<_> = cure.changes.iter().flat_map(|(_, nodes)| nodes).collect();
    let cautions = changed.into_iter().filter_map(|queue| {
        let exchange = broker.query_settings(queue)?.dead_letter_exchange.as_ref()?;
        let is_missing = !broker.query_has_exchange(exchange) && cure.scenario.exchange(exchange).is_none_or(|it| it.missing);
        is_missing.then(|| {
            say("The dead-letter exchange {name} of {name} does not exist, so its dead letters reach no queue.", &[exchange, queue])
        })
    });
    cautions.collect()
}

pub fn cure_words(cure: &Cure) -> Sentence {
    let mut sentence = Sentence::default();
    for (index, (safeguard, nodes)) in cure.changes.iter().enumerate() {
        let (before, after) = match safeguard {
            Safeguard::SingleActiveConsumer => ("give ", " a single active consumer"),
            Safeguard::HashByKey => ("split ", " by consistent hashing, into one queue for each consumer"),
            Safeguard::PrefetchOne => ("set the prefetch to 1 in ", ""),
            Safeguard::ConfirmEach => ("wait for each confirm in ", ""),
            Safeguard::AckAfterWork => ("ack after the work in ", ""),
            Safeguard::Idempotent => ("make ", " idempotent"),
            Safeguard::RejectFailures => ("reject failed work in ", ""),
            Safeguard::RequeueFailures => ("requeue failed work in ", ""),
            Safeguard::CountedRequeue => ("requeue with a reject in ", ", which the delivery limit counts"),
            Safeguard::ConfirmedForwards => ("confirm the forwards of ", " before acking"),
            Safeguard::Confirms => ("turn on confirms in ", ""),
            Safeguard::Retry => ("retry in ", ""),
            Safeguard::Mandatory => ("publish as mandatory in ", ""),
            Safeguard::NotMandatory => ("stop publishing as mandatory in ", ""),
            Safeguard::Outbox => ("give ", " an outbox"),
            Safeguard::Persistent => ("send persistent messages from ", ""),
            Safeguard::NoExpiration => ("send messages that never expire from ", ""),
            Safeguard::DurableQueue => ("make ", " durable"),
            Safeguard::LastingQueue => ("keep ", " from being deleted when unused"),
            Safeguard::QuorumQueue => ("make ", " a quorum queue"),
            Safeguard::DeadLetterQueue => ("give ", " a dead-letter queue"),
            Safeguard::AtLeastOnce => ("dead-letter at least once from ", ""),
            Safeguard::DeliveryLimit => ("give ", " a delivery limit"),
            Safeguard::NoDeliveryLimit => ("remove the delivery limit of ", ""),
            Safeguard::NoLengthLimit => ("remove the length limit of ", ""),
            Safeguard::NoRetention => ("keep every message in ", ""),
            Safeguard::SuitStream => ("give ", " the prefetch and the acks that a stream demands"),
            Safeguard::CrashOnFailure => ("restart ", " when its work fails"),
            Safeguard::ResumeFromOffset => ("keep the offset after the work in ", ", and go on from there"),
            Safeguard::NoTtl => ("remove the message TTL of ", ""),
        };
        sentence = sentence.and(if index > 0 { "; " } else { "" }, &[]).and(before, &[]);
        sentence = sentence.and_names(&nodes.iter().collect::<Vec<_>>()).and(after, &[]);
    }
    sentence.and(".", &[])
}

/// What a safeguard costs that a search of a few jobs would not show.
fn cost(safeguard: Safeguard) -> Option<&'static str> {
    Some(match safeguard {
        Safeguard::SingleActiveConsumer => {
            "One consumer then does all the work, and the others only stand by."
        }
        Safeguard::HashByKey => {
            "Each key then has one consumer, so a busy key cannot be shared, and its messages wait while that consumer is \
             down. It needs the rabbitmq_consistent_hash_exchange plugin."
        }
        Safeguard::PrefetchOne | Safeguard::ConfirmEach => {
            "Each message then waits for a round trip to the broker."
        }
        Safeguard::Mandatory => {
            "The publisher gets back what cannot be routed, and must decide what to do with it."
        }
        Safeguard::NotMandatory => "A message that matches no binding is then dropped, and nobody is told.",
        Safeguard::RejectFailures => {
            "A failed message is then dead-lettered, dropped or passed over, and not requeued."
        }
        Safeguard::RequeueFailures => "A message that can never succeed then comes back again and again.",
        Safeguard::NoDeliveryLimit => "A message that can never succeed then comes back for ever.",
        Safeguard::QuorumQueue | Safeguard::DeliveryLimit | Safeguard::CountedRequeue => {
            "A message that passes the delivery limit is dead-lettered or dropped."
        }
        Safeguard::AtLeastOnce => {
            "At a length limit, the queue then refuses new messages instead of dropping old ones."
        }
        Safeguard::DeadLetterQueue => {
            "Nothing reads the new queue: someone must look at what collects there."
        }
        Safeguard::LastingQueue => "The queue then stays, and fills, while nothing consumes from it.",
        Safeguard::NoLengthLimit => "The queue can then grow without bound.",
        Safeguard::NoRetention => "The stream then grows until the disk is full.",
        Safeguard::CrashOnFailure => "A message that can never succeed then holds up all that follow it.",
        Safeguard::ResumeFromOffset => {
            "The consumer needs a store for its offset, and on its first start it reads the whole stream."
        }
        Safeguard::NoTtl | Safeguard::NoExpiration => "A stale message is then done, however late.",
        _ => return None,
    })
}

/// Nodes that change in the same way share a line.
fn differences(cure: &Cure) -> Vec<DifferenceView> {
    let mut settings: Vec<(_, Vec<&Name>)> = Vec::new();
    for difference in &cure.differences {
        if let Difference::Setting { node, setting, before, after } = difference {
            match settings.iter_mut().find(|(change, _)| *change == (setting, before, after)) {
                Some((_, nodes)) => nodes.push(&node.name),
                None => settings.push(((setting, before, after), vec![&node.name])),
            }
        }
    }
    let additions = cure.differences.chunk_by(are_added_alike).filter_map(addition);
    let value = |sentence: Sentence, value: &Value| match value {
        Value::Null => sentence.and("not set", &[]),
        Value::String(text) => sentence.and("{code}", &[text]),
        other => sentence.and("{code}", &[&other.to_string()]),
    };
    let settings = settings.into_iter().map(|((setting, before, after), nodes)| {
        // Every node is named here, so that nothing changes unseen.
        let nodes = nodes.iter().map(|name| &***name).collect::<Vec<_>>().join(", ");
        let sentence = value(value(say("{name}: {} ", &[&nodes, setting]), before).and(" → ", &[]), after);
        let is_argument = Argument::parse(setting).is_some_and(|it| it != Argument::QueueType);
        DifferenceView { sentence, replaces: is_argument && !before.is_null() }
    });
    settings.chain(additions.map(|sentence| DifferenceView { sentence, replaces: false })).collect()
}

fn are_added_alike(one: &Difference, next: &Difference) -> bool {
    match (one, next) {
        (Difference::NewNode { node }, Difference::NewNode { node: other }) => node.kind == other.kind,
        (
            Difference::NewBinding { exchange, routing_key, .. },
            Difference::NewBinding { exchange: source, routing_key: key, .. },
        ) => (exchange, routing_key) == (source, key),
        _ => false,
    }
}

fn addition(alike: &[Difference]) -> Option<Sentence> {
    let names = alike.iter().filter_map(|difference| match difference {
        Difference::NewNode { node } => Some(&*node.name),
        Difference::NewBinding { queue, .. } => Some(&**queue),
        Difference::Setting { .. } | Difference::MovedBinding { .. } => None,
    });
    let (names, plural) = (Vec::from_iter(names).join(", "), if alike.len() > 1 { "s" } else { "" });
    Some(match alike.first()? {
        Difference::Setting { .. } => return None,
        Difference::NewNode { node } => say("New {}{} {name}", &[node.kind.word(), plural, &names]),
        Difference::NewBinding { exchange, routing_key, .. } => say(
            "New binding{} from {name} to {name} with key {code}",
            &[plural, exchange, &names, routing_key],
        ),
        Difference::MovedBinding { exchange, routing_key, queue, to } => say(
            "The binding from {name} with key {code} leads to {name}, in place of {name}",
            &[exchange, routing_key, to, queue],
        ),
    })
}

fn proof(inquiry: &Inquiry, finding: Finding, cure: &Cure) -> Sentence {
    let gone = match finding {
        Finding::Loss => "no loss",
        Finding::Duplicate => "no duplicate",
        Finding::Livelock => "no livelock",
        Finding::Unfinished => "no message left undone",
        Finding::OutOfOrder => "nothing out of order",
    };
    let mut sentence = match &cure.proof {
        Proof::Everywhere => say("Searched again: {} within these bounds.", &[gone]),
        Proof::InFlow { publishers } => {
            let opening = say("Searched again: {} among the messages of ", &[gone]);
            opening
                .and_names(&publishers.iter().collect::<Vec<_>>())
                .and(". The other publishers’ messages are not affected.", &[])
        }
        Proof::ThisRun { faults_left } => {
            let faults: Vec<_> = faults_left.iter().map(|kind| format!("“{}”", fault_label(*kind))).collect();
            let cause = if faults.is_empty() {
                "in another way".into()
            } else {
                format!("with {}", faults.join(" and "))
            };
            say(
                "Searched again: this run is gone, but order can still break {}. Try it to see how.",
                &[&cause],
            )
        }
        Proof::CouldNotTell { why, what_to_try } => {
            say("Could not tell whether this is enough. {} {}", &[why, what_to_try])
        }
    };
    let (new, old): (Vec<_>, Vec<_>) =
        cure.remaining.iter().partition(|other| matches!(inquiry.verdict(**other), Verdict::None));
    for (label, findings) in
        [("New with this change", &new), ("Still found", &old), ("Could not tell", &cure.unknown)]
    {
        let titles: Vec<_> =
            findings.iter().map(|finding| finding_words(*finding).0.to_lowercase()).collect();
        if !titles.is_empty() {
            sentence = sentence.and(" {}: {}.", &[label, &titles.join(", ")]);
        }
    }
    sentence
}
