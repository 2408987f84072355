//! The classic signs of a design fault.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use crate::broker::{Name, Reader};
use crate::scenario::{AckMode, NodeId};
use crate::sim::clients::Clients;
use crate::sim::ledger::dropped::{Purpose, Tally};
use crate::sim::ledger::jobs::Jobs;
use crate::sim::{Health, JobNo};

/// Forgotten deliveries count as a pile from this many, or from the prefetch if that is less.
const PILE_OF_FORGOTTEN: usize = 5;
/// With no prefetch limit, so does a buffer this long.
const PILE_IN_BUFFER: usize = 100;
const HOARD: usize = 5;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Symptom {
    RequeueLoop {
        queue: Name,
        job: JobNo,
        deliveries: u32,
    },
    UnackedPilingUp {
        consumer: Name,
        unacked: u64,
    },
    /// `sender` is a publisher or a consumer that forwards. For `confirmed` of them it was told that all was well.
    UnroutableDropped {
        sender: NodeId,
        count: u64,
        confirmed: u64,
    },
    /// Replies found no queue named `reply_to`, or with none, no requester behind a direct reply-to address.
    RepliesDropped {
        consumer: Name,
        count: u64,
        reply_to: Option<Name>,
    },
    /// A stream's retention deleted this many messages before the reader got to them.
    Overtaken {
        queue: Name,
        reader: Rc<Reader>,
        count: u64,
    },
    Hoarding {
        consumer: Name,
        queue: Name,
        held: u64,
        idle: Name,
    },
}

pub fn of(clients: &Clients, jobs: &Jobs) -> Vec<Symptom> {
    let mut symptoms = Vec::new();
    if let Some((job, queue, deliveries)) =
        jobs.looping.clone().filter(|(job, ..)| jobs.live.get(job.0).is_some())
    {
        symptoms.push(Symptom::RequeueLoop { queue, job, deliveries });
    }
    let mut idle_on = BTreeMap::new();
    for client in clients.iter() {
        let is_free = client.line.health == Health::Running && client.line.down.is_empty();
        if let Some(consumer) = client.as_consumer().filter(|it| is_free && it.held().next().is_none()) {
            consumer.settings.queues.iter().for_each(|queue| _ = idle_on.insert(queue, &client.line.name));
        }
    }
    // One instance speaks for its fleet.
    let mut piled_up = BTreeSet::new();
    for client in clients.present() {
        let (name, card) = (client.line.name.clone(), &client.line.origin.card);
        let senders = if client.line.origin.instance == 1 { clients.members_ever(card) } else { &[] };
        for (purpose, Tally { count, confirmed, latest }) in jobs.dropped.of(senders) {
            let replies = |reply_to| Symptom::RepliesDropped { consumer: card.clone(), count, reply_to };
            symptoms.push(match purpose {
                Purpose::Publish => Symptom::UnroutableDropped { sender: client.node(), count, confirmed },
                Purpose::Reply => replies(Some(latest.routing_key.clone())),
                Purpose::DirectReply => replies(None),
            });
        }
        let Some(consumer) = client.as_consumer().filter(|_| !piled_up.contains(card)) else { continue };
        let (kept, waiting, prefetch) =
            (consumer.kept.len(), consumer.inbox.len(), consumer.settings.prefetch.into());
        // The readers of a stream take nothing from each other.
        let shared = consumer.inbox.front().filter(|held| held.delivery.copy.reader.is_none());
        let queue = shared.map(|held| &held.delivery.queue).filter(|_| waiting >= HOARD);
        if let Some((&queue, &idle)) = queue.and_then(|queue| idle_on.get_key_value(queue)) {
            piled_up.insert(card);
            symptoms.push(Symptom::Hoarding {
                consumer: name,
                queue: queue.clone(),
                held: waiting as u64,
                idle: idle.clone(),
            });
        } else if kept >= PILE_OF_FORGOTTEN
            || (1..=kept).contains(&prefetch)
            || (prefetch == 0 && waiting >= PILE_IN_BUFFER && consumer.settings.ack != AckMode::Auto)
        {
            piled_up.insert(card);
            let unacked = (kept + waiting) as u64;
            symptoms.push(Symptom::UnackedPilingUp { consumer: name, unacked });
        }
    }
    symptoms
}
