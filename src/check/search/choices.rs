//! What can happen next in a search, before any reduction.

use crate::scenario::Consumer;
use crate::sim::{Choice, ClientProbe, ConnectionStep, Health, PublisherStep, World, dots_ms};

/// A search tries this many variants of one message at most.
const MOST_VARIANTS: u32 = 64;

fn variants(world: &World, client: ClientProbe) -> u32 {
    client.variants(world.scenario().consumers.iter().any(|consumer| consumer.fail_matching.is_some()))
}

pub fn has_unlisted_variants(world: &World) -> bool {
    world.probes().any(|client| variants(world, client) > MOST_VARIANTS)
}

/// Everything that can happen next without a fault, however long each part may take.
pub fn list(world: &World, choices: &mut Vec<Choice>) {
    choices.clear();
    world.enabled(choices);
    for index in 0..choices.len() {
        if let commit @ Choice::Publisher(id, PublisherStep::Commit { .. }) = choices[index] {
            let others = 1..variants(world, world.probe(id)).min(MOST_VARIANTS);
            choices.extend(others.map(|variant| commit.with_variant(variant)));
        }
    }
    choices.extend(world.timers().filter_map(|(timer, at)| match timer {
        Choice::Connection(id, ConnectionStep::ConsumerTimeout) => {
            stalls(world.probe(id), at.0).then_some(timer)
        }
        _ => Some(timer),
    }));
}

/// Whether a consumer can sit on a delivery for this long. One that is merely working cannot.
fn stalls(client: ClientProbe, timeout_ms: u64) -> bool {
    let is_slow = client.consumer().zip(client.unacked_in_hand()).is_some_and(|(settings, message)| {
        let longest_ms = settings.work_ms.max(settings.work_max_ms.unwrap_or(0));
        longest_ms.saturating_add(dots_ms(settings, message)) >= timeout_ms
    });
    client.health() == Health::Hung || client.has_forgotten() || is_slow
}

/// Whether a consumer's settings make its work fail by chance or for a while.
pub fn fails_now_and_then(consumer: &Consumer) -> bool {
    (1..100).contains(&consumer.fail_percent) || consumer.fail_during.is_some()
}
