//! The words for a fix.

use super::finding_words;
use crate::check::{Cure, Finding, Safeguard};
use crate::present::sentence::{Sentence, say};

pub fn cure_words(cure: &Cure) -> Sentence {
    let mut sentence = say("", &[]);
    for (index, (safeguard, nodes)) in cure.changes.iter().enumerate() {
        let template = match safeguard {
            Safeguard::AckAfterWork => "ack after the work in {name}",
            Safeguard::Idempotent => "make {name} idempotent",
            Safeguard::RejectFailures => "reject failed work in {name}",
            Safeguard::Confirms => "turn on confirms in {name}",
            Safeguard::Retry => "retry in {name}",
            Safeguard::Mandatory => "publish as mandatory in {name}",
            Safeguard::Outbox => "give {name} an outbox",
            Safeguard::Persistent => "send persistent messages from {name}",
            Safeguard::DurableQueue => "make {name} durable",
            Safeguard::QuorumQueue => "make {name} a quorum queue",
            Safeguard::DeadLetterQueue => "give {name} a dead-letter queue",
        };
        sentence = sentence.and(if index > 0 { "; " } else { "" }, &[]).and(template, &[&nodes.join(", ")]);
    }
    sentence.and(".", &[])
}

/// What the search of the changed design found.
pub fn cure_proof(cure: &Cure) -> String {
    let remaining = cure.remaining.iter().filter(|finding| **finding != Finding::Unfinished);
    let remaining: Vec<_> = remaining.map(|finding| finding_words(*finding).0.to_lowercase()).collect();
    match &remaining[..] {
        [] => "Searched again: no loss, duplicate or livelock found.".into(),
        _ => format!("Searched again. Still found: {}.", remaining.join(", ")),
    }
}
