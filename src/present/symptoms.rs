//! The classic signs of a design fault, each with its usual cure.

use super::sentence::{Sentence, say};
use super::words::{counted, grouped};
use crate::broker::Name;
use crate::scenario::{NodeId, NodeKind};
use crate::sim::Symptom;

pub struct Diagnosis {
    pub name: &'static str,
    pub evidence: Sentence,
    pub cure: &'static str,
    /// The card whose settings hold the cure.
    pub node: NodeId,
}

pub fn diagnose(symptom: &Symptom) -> Diagnosis {
    match symptom {
        Symptom::RequeueLoop { queue, job, deliveries } => Diagnosis {
            name: "Hot requeue loop",
            evidence: say(
                "Message {} keeps coming back: {name} has delivered it {}.",
                &[&job.0.to_string(), queue, &counted((*deliveries).into(), "time")],
            ),
            cure: "reject it without requeue, or use a quorum queue’s delivery limit (which on RabbitMQ 4.3 \
                   counts a reject and not a nack), \
                   and keep it with a dead-letter exchange.",
            node: NodeId::new(NodeKind::Queue, queue.clone()),
        },
        Symptom::UnackedPilingUp { consumer, unacked } => Diagnosis {
            name: "Unacked piling up",
            evidence: say(
                "{name} holds {} that it has not acked.",
                &[consumer, &counted(*unacked, "message")],
            ),
            cure: "settle every delivery, on the failure path too, and set a prefetch to cap what it can hold.",
            node: NodeId::new(NodeKind::Consumer, consumer.clone()),
        },
        Symptom::UnroutableDropped { sender, count, confirmed } => Diagnosis {
            name: if *confirmed > 0 { "Unroutable, yet confirmed" } else { "Unroutable and dropped" },
            evidence: say(
                "The broker dropped {} from {name} for matching no queue",
                &[&counted(*count, "message"), &sender.name],
            )
            .and(
                match *confirmed {
                    0 => ".",
                    _ if confirmed == count => ", and confirmed all the same.",
                    _ => ", and confirmed {} of them all the same.",
                },
                &[&grouped(*confirmed)],
            ),
            cure: "fix the key or the binding. To be told next time, publish as mandatory or add an alternate exchange.",
            node: sender.clone(),
        },
        Symptom::RepliesDropped { consumer, count, reply_to } => {
            dropped_replies(consumer, *count, reply_to.as_ref())
        }
        Symptom::Overtaken { queue, reader, count } => Diagnosis {
            name: "Retention overtakes a reader",
            evidence: say(
                "{name} deleted {} before {name} got that far.",
                &[queue, &counted(*count, "message"), &reader.to_string()],
            ),
            cure: "keep more in the stream, or make the reader faster. Nothing tells a reader what it has missed.",
            node: NodeKind::Queue.named(queue),
        },
        Symptom::Hoarding { consumer, queue, held, idle } => Diagnosis {
            name: "One consumer hoards the backlog",
            evidence: say(
                "{name} holds {} from {name} while {name} has nothing to do.",
                &[consumer, &counted(*held, "message"), queue, idle],
            ),
            cure: "set a small prefetch with manual acks, so that the backlog waits in the queue for whoever is free.",
            node: NodeId::new(NodeKind::Consumer, consumer.clone()),
        },
    }
}

fn dropped_replies(consumer: &Name, count: u64, reply_to: Option<&Name>) -> Diagnosis {
    let dropped =
        say("The broker dropped {} that {name} sent in reply", &[&counted(count, "message"), consumer]);
    let (evidence, cure) = match reply_to {
        Some(queue) => (
            dropped.and(": there was no queue {name}.", &[queue]),
            "declare the queue that reply_to names before asking, and keep it until the reply has come.",
        ),
        None => (
            dropped.and(": the channel that had asked was gone.", &[]),
            "a direct reply-to address dies with its channel, so let the requester time out and ask again, \
             or give it a durable reply queue.",
        ),
    };
    Diagnosis { name: "Replies reach nobody", evidence, cure, node: NodeKind::Consumer.named(consumer) }
}
