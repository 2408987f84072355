//! The classic signs of a design fault, each with its usual cure.

use crate::scenario::{NodeId, NodeKind};
use crate::sim::Symptom;
use crate::ui::narration::{Sentence, counted, say};
use crate::ui::store::{self, Selection, State};
use crate::ui::widgets::{El, Icon, button, div, el, icon};

/// More would hide the board.
const MOST_SHOWN: usize = 2;

/// Each folds to its name, and starts folded where room is short.
pub fn symptoms(state: &State) -> El {
    let mut found: Vec<Diagnosis> = state.world().symptoms().iter().map(diagnose).collect();
    found.dedup_by_key(|diagnosis| diagnosis.name);
    let card = |Diagnosis { name, evidence, cure, node }| {
        let label = format!("Open {node}");
        let open = button(&label, move || store::inspect(Selection::Node(node.clone()))).class("link");
        let advice = el("p", "").child(evidence.and(" The usual cure: {}", &[cure]).html());
        el("details", "symptom")
            .flag("open", !state.options.compact)
            .child(el("summary", "warn").child(icon(Icon::WARNING)).text(name))
            .child(advice.maybe(state.options.panels.inspector.then_some(open)))
    };
    div("symptoms").children(found.into_iter().take(MOST_SHOWN).map(card))
}

struct Diagnosis {
    name: &'static str,
    evidence: Sentence,
    cure: &'static str,
    /// The card whose settings hold the cure.
    node: NodeId,
}

fn diagnose(symptom: &Symptom) -> Diagnosis {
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
