//! Reads from the trail of an overtaken job what might have kept it in turn.

use super::Safeguard::{self, *};
use super::Step;
use super::suspects::Remedy;
use crate::broker::{self, DeathReason, Name, Removal};
use crate::check::Trail;
use crate::scenario::queue_settings::settings_of;
use crate::scenario::{Consumer, FaultKind, Scenario};
use crate::sim::{EventKind, Settlement};

/// Those that leave the most as it is come first.
pub fn remedies(scenario: &Scenario, trail: &Trail) -> Vec<Remedy> {
    let mut remedies = Vec::new();
    let mut add = |remedy: Remedy| {
        if !remedy.is_empty() && !remedies.contains(&remedy) {
            remedies.push(remedy);
        }
    };
    let on_node = |safeguard, node: &Name| vec![Step { safeguard, nodes: vec![node.clone()] }];
    let kinds = || trail.events.iter().map(|event| &event.kind);
    let receipts = || {
        kinds().chain(trail.rival.iter().map(|event| &event.kind)).filter_map(|kind| match kind {
            EventKind::Received { client, queue, .. } => Some((client, queue)),
            _ => None,
        })
    };
    // The broker goes on delivering to a connection that was cut, so one consumer can count as two.
    let was_cut =
        kinds().any(|kind| matches!(kind, EventKind::Fault { kind: FaultKind::ConsumerDisconnect, .. }));
    for (client, queue) in receipts() {
        let is_shared = was_cut || receipts().any(|(other, from)| from == queue && other != client);
        if is_shared && settings_of(scenario, queue).is_some_and(|it| !it.single_active_consumer) {
            add(on_node(SingleActiveConsumer, queue));
            add(on_node(HashByKey, queue));
        }
    }
    for kind in kinds() {
        match kind {
            EventKind::Sent { client, attempt: 2.. } => add(on_node(ConfirmEach, client)),
            EventKind::Retry { client, .. }
            | EventKind::Settling { client, how: Settlement::Reject { requeue: false }, .. }
            | EventKind::LeftUnacked { client } => {
                add(on_workers(scenario, client, &[RequeueFailures, AckAfterWork]))
            }
            EventKind::Broker(broker::Event::Requeued { queue, conn, at_back, .. }) => {
                add(on_workers(scenario, conn, &[PrefetchOne, AckAfterWork]));
                add(if *at_back { on_node(DeliveryLimit, queue) } else { Vec::new() });
            }
            EventKind::Broker(broker::Event::Removed {
                queue, cause: Removal::Died { reason, .. }, ..
            }) => {
                let is_read = scenario.consumers.iter().any(|it| it.queues.contains(queue));
                match reason {
                    DeathReason::Expired if is_read => add(on_node(NoTtl, queue)),
                    DeathReason::Maxlen => add(on_node(NoLengthLimit, queue)),
                    _ => {}
                }
            }
            EventKind::Received { client, .. } if was_cut => {
                add(on_workers(scenario, client, &[AckAfterWork]))
            }
            _ => {}
        }
    }
    remedies
}

/// Workers that differ only in name and queue, as those behind a hash exchange do, are changed together.
fn on_workers(scenario: &Scenario, client: &Name, safeguards: &[Safeguard]) -> Remedy {
    let plain = |it: &Consumer| Consumer {
        name: Name::default(),
        position: None,
        queues: Vec::new(),
        instances: 1,
        ..it.clone()
    };
    let Some(worker) = scenario.consumer_behind(client) else { return Vec::new() };
    let sources = |consumer: &Consumer| {
        let bindings = scenario.bindings.iter().filter(|it| consumer.queues.contains(&it.destination));
        let hashing =
            bindings.filter(|it| scenario.exchange(&it.source).is_some_and(|it| it.hashed().is_some()));
        hashing.map(|it| &it.source).collect::<Vec<_>>()
    };
    let shared = sources(worker);
    let is_beside =
        |it: &Consumer| it.queues == worker.queues || (!shared.is_empty() && sources(it) == shared);
    let alike = scenario.consumers.iter().filter(|it| plain(it) == plain(worker) && is_beside(it));
    let nodes: Vec<_> = alike.map(|it| it.name.clone()).collect();
    safeguards.iter().map(|&safeguard| Step { safeguard, nodes: nodes.clone() }).collect()
}
