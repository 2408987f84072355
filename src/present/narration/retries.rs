//! The words for a consumer that republishes what failed.

use super::trail::Trail;
use super::wording::Tone;
use crate::broker::{self, Removal};
use crate::present::sentence::{Sentence, say};
use crate::sim::{EventKind, RetryNews};

pub fn classify(news: &RetryNews) -> (Tone, &'static str) {
    match news {
        RetryNews::Republished { .. } => (Tone::Warn, "republished"),
        RetryNews::Spent { .. } => (Tone::Warn, "no retry left"),
        RetryNews::Refused { .. } => (Tone::Warn, "retry refused"),
    }
}

pub fn sentence(client: &str, news: &RetryNews, it: &str) -> Sentence {
    match news {
        RetryNews::Republished { failure, route } => {
            let start = say("After failure {}, {name} republished {}", &[&failure.to_string(), client, it]);
            match &*route.exchange {
                "" => start.and(" for {name}.", &[&route.routing_key]),
                exchange => start.and(" to {name} with key {code}.", &[exchange, &route.routing_key]),
            }
        }
        RetryNews::Spent { failure } => say(
            "After failure {}, {name} has no retry route left for {}.",
            &[&failure.to_string(), client, it],
        ),
        RetryNews::Refused { can_requeue: true } => {
            say("The broker did not take the retry of {}, so {name} gives the original back.", &[it, client])
        }
        RetryNews::Refused { can_requeue: false } => say(
            "The broker did not take the retry of {}, and {name} can no longer give the original back.",
            &[it, client],
        ),
    }
}

/// Whether this is the ack of a delivery that failed and was republished, and so says nothing of its work.
pub fn is_ack_of_retry(trail: Trail) -> bool {
    let EventKind::Broker(broker::Event::Removed { cause: Removal::Acked, copy, queue }) = trail.kind()
    else {
        return false;
    };
    let is_from_there = |client: &str, before: Trail| {
        before.handover_to(client).is_some_and(|it| it.copy == copy && it.queue == queue)
    };
    let deed = trail.back().find_map(|before| match before.kind() {
        EventKind::Retry { client, news: RetryNews::Republished { .. } } if is_from_there(client, before) => {
            Some(true)
        }
        EventKind::Received { client, .. } | EventKind::Worked { client, .. }
            if is_from_there(client, before) =>
        {
            Some(false)
        }
        _ => None,
    });
    deed == Some(true)
}
