//! The classic signs of a design fault, each with its usual cure.

use super::sentence::{Sentence, say};
use super::words::counted;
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
            cure: "reject it without requeue, or use a quorum queue’s delivery limit, \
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
        Symptom::UnroutableDropped { publisher, count, confirmed } => Diagnosis {
            name: if *confirmed { "Unroutable, yet confirmed" } else { "Unroutable and dropped" },
            evidence: say(
                "The broker dropped {} from {name} for matching no queue",
                &[&counted(*count, "message"), publisher],
            )
            .and(if *confirmed { ", and confirmed all the same." } else { "." }, &[]),
            cure: "fix the key or the binding. To be told next time, publish as mandatory or add an alternate exchange.",
            node: NodeId::new(NodeKind::Publisher, publisher.clone()),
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
