//! Settings that remove a finding. Each is only a guess until a search of the changed design agrees.

use super::search::Search;
use super::{Bounds, Cure, Finding, Safeguard};
use crate::broker::{FieldValue, Name};
use crate::scenario::{AckMode, Confirms, Consumer, OnFailure, Problem, Publisher, Queue, Scenario};

/// In the order they are given up when a combination is pared down: the most drastic first.
fn candidates(finding: Finding) -> &'static [Safeguard] {
    use Safeguard::*;
    match finding {
        Finding::Duplicate => &[AckAfterWork, Idempotent],
        Finding::Livelock => &[QuorumQueue, RejectFailures, AckAfterWork],
        Finding::Loss | Finding::Unfinished => &[
            QuorumQueue,
            DeadLetterQueue,
            Outbox,
            Mandatory,
            Retry,
            Confirms,
            Persistent,
            DurableQueue,
            AckAfterWork,
        ],
    }
}

/// The smallest changes of settings that remove a finding, each verified by searching again.
pub fn cures(
    scenario: &Scenario,
    bounds: &Bounds,
    finding: Finding,
    progress: &mut dyn FnMut(u64),
) -> Result<Vec<Cure>, Problem> {
    Search::new(scenario, bounds, true)?;
    let mut states_before = 0;
    let mut attempt = |safeguards: &[Safeguard]| {
        let mut changed = scenario.clone();
        let changes = safeguards.iter().map(|safeguard| (*safeguard, apply(*safeguard, &mut changed)));
        let changes: Vec<_> = changes.filter(|(_, nodes)| !nodes.is_empty()).collect();
        let search = Search::new(&changed, bounds, true).ok()?;
        let report = search.run(Some(finding), &mut |states| progress(states_before + states));
        states_before += report.states;
        let remaining: Vec<_> =
            Finding::ALL.into_iter().filter(|other| report.run(*other).is_some()).collect();
        (report.complete && !remaining.contains(&finding)).then_some(Cure {
            changes,
            scenario: changed,
            remaining,
        })
    };
    let changes_something = |safeguard: &Safeguard| !apply(*safeguard, &mut scenario.clone()).is_empty();
    let mut needed: Vec<_> = candidates(finding).iter().copied().filter(changes_something).collect();
    let alone: Vec<_> = needed.iter().rev().filter_map(|safeguard| attempt(&[*safeguard])).collect();
    if !alone.is_empty() || needed.len() < 2 {
        return Ok(alone);
    }
    let Some(mut best) = attempt(&needed) else { return Ok(Vec::new()) };
    for spare in needed.clone() {
        let others: Vec<_> = needed.iter().copied().filter(|safeguard| *safeguard != spare).collect();
        if let Some(cure) = attempt(&others) {
            (best, needed) = (cure, others);
        }
    }
    Ok(vec![best])
}

/// Sets a safeguard wherever it is missing, and names those places.
fn apply(safeguard: Safeguard, scenario: &mut Scenario) -> Vec<Name> {
    if safeguard == Safeguard::DeadLetterQueue {
        return park_stray_dead_letters(scenario);
    }
    let before = scenario.clone();
    scenario.publishers.iter_mut().for_each(|publisher| guard_publisher(safeguard, publisher));
    scenario.consumers.iter_mut().for_each(|consumer| guard_consumer(safeguard, consumer));
    scenario
        .queues
        .iter_mut()
        .filter(|queue| queue.is_simulated())
        .for_each(|queue| guard_queue(safeguard, queue));
    let publishers = scenario.publishers.iter().zip(&before.publishers).filter(|(new, old)| new != old);
    let consumers = scenario.consumers.iter().zip(&before.consumers).filter(|(new, old)| new != old);
    let queues = scenario.queues.iter().zip(&before.queues).filter(|(new, old)| new != old);
    let names = publishers.map(|(it, _)| &it.name).chain(consumers.map(|(it, _)| &it.name));
    names.chain(queues.map(|(it, _)| &it.name)).cloned().collect()
}

fn guard_publisher(safeguard: Safeguard, publisher: &mut Publisher) {
    match safeguard {
        Safeguard::Confirms if publisher.confirms == Confirms::Off => publisher.confirms = Confirms::Each,
        Safeguard::Retry => publisher.retry = true,
        Safeguard::Mandatory => publisher.mandatory = true,
        Safeguard::Outbox => publisher.outbox = true,
        Safeguard::Persistent => publisher.properties.delivery_mode = Some(2),
        _ => {}
    }
}

fn guard_consumer(safeguard: Safeguard, consumer: &mut Consumer) {
    match safeguard {
        Safeguard::AckAfterWork if consumer.ack != AckMode::ByHand => consumer.ack = AckMode::AfterWork,
        Safeguard::Idempotent => consumer.idempotent = true,
        Safeguard::RejectFailures if consumer.fail_percent > 0 || consumer.fail_matching.is_some() => {
            consumer.on_failure = OnFailure::Reject;
        }
        _ => {}
    }
}

fn guard_queue(safeguard: Safeguard, queue: &mut Queue) {
    if matches!(safeguard, Safeguard::DurableQueue | Safeguard::QuorumQueue) {
        (queue.durable, queue.exclusive, queue.auto_delete) = (true, false, false);
    }
    if safeguard == Safeguard::DurableQueue {
        queue.arguments.remove("x-expires");
    }
    if safeguard == Safeguard::QuorumQueue {
        queue.arguments.insert("x-queue-type".into(), FieldValue::Text("quorum".into()));
        queue.arguments.retain(|key, value| match &**key {
            "x-max-priority" => false,
            "x-delivery-limit" => *value != FieldValue::Int(-1),
            _ => true,
        });
    }
}

/// Points each queue whose dead-letter exchange leads nowhere at a new queue instead.
fn park_stray_dead_letters(scenario: &mut Scenario) -> Vec<Name> {
    let names = (1..)
        .map(|serial| Name::from(if serial == 1 { "parked".into() } else { format!("parked-{serial}") }));
    let parked = names.into_iter().find(|name| scenario.queue(name).is_none()).unwrap_or_default();
    let Ok(broker) = scenario.declared() else { return Vec::new() };
    let mut changed = Vec::new();
    for queue in &mut scenario.queues {
        let settings = broker.query_queue_settings(&queue.name);
        let text = |key: &str| match &settings.iter().find(|setting| *setting.key == *key)?.value {
            FieldValue::Text(text) => Some(text.clone()),
            _ => None,
        };
        let Some(exchange) = text("dead-letter-exchange") else { continue };
        let own_keys = scenario.publishers.iter().map(|publisher| publisher.routing_key.clone());
        let mut keys =
            text("dead-letter-routing-key").map_or_else(|| own_keys.collect(), |key| vec![key]).into_iter();
        let strays = keys.any(|routing_key| {
            let letter =
                crate::broker::Message { exchange: exchange.clone(), routing_key, ..Default::default() };
            broker.query_route(&letter, false).queues.iter().all(|target| *target == queue.name)
        });
        if strays {
            queue.arguments.insert("x-dead-letter-exchange".into(), FieldValue::Text("".into()));
            queue.arguments.insert("x-dead-letter-routing-key".into(), FieldValue::Text(parked.clone()));
            changed.push(queue.name.clone());
        }
    }
    if !changed.is_empty() {
        scenario.queues.push(Queue { name: parked, ..Queue::default() });
    }
    changed
}
