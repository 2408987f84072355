//! The words for the ledger's counts.

use super::words::grouped;
use crate::sim::{Count, Ledger, World};

/// Each count with its word and its meaning.
pub const COUNTS: [(Count, &str, &str); 9] = [
    (
        Count::Published,
        "published",
        "Messages that a publisher set out to send, each counted once however often it is resent.",
    ),
    (Count::Confirmed, "confirmed", "Messages that the broker told their publisher it had dealt with."),
    (
        Count::Done,
        "done",
        "Messages whose work was done, acked or not, counted once for each queue that they reached and each reader of a stream.",
    ),
    (
        Count::Waiting,
        "waiting",
        "Messages not done yet, with a copy in a queue, on a wire, in a client or in an outbox.",
    ),
    (
        Count::Refused,
        "refused",
        "Messages that the broker nacked or returned, and that their publisher gave up on.",
    ),
    (
        Count::Discarded,
        "discarded",
        "Messages dropped as configured: rejected, expired, over a limit, purged or past a stream’s retention.",
    ),
    (Count::Duplicated, "duplicated", "Messages whose work was done more than once."),
    (Count::Lost, "lost", "Messages that are gone, and nobody was told."),
    (
        Count::NotSimulated,
        "not simulated",
        "Messages that went where Warren does not follow, such as into a plugin’s exchange.",
    ),
];

/// The counts worth showing: most boards have nothing that is not simulated.
pub fn shown_counts(ledger: &Ledger) -> impl Iterator<Item = (Count, &'static str, &'static str)> {
    COUNTS.into_iter().filter(|(count, ..)| *count != Count::NotSimulated || ledger.not_simulated > 0)
}

/// Whether a count is shown even at 0, while the page shows few controls.
pub fn is_basic(count: Count) -> bool {
    matches!(count, Count::Published | Count::Done | Count::Waiting | Count::Lost)
}

pub fn count_words(count: Count) -> (&'static str, &'static str) {
    COUNTS.iter().find(|(other, ..)| *other == count).map_or(("", ""), |(_, word, meaning)| (word, meaning))
}

pub const COPIES_MEANING: &str = "A message that reaches several queues, or several readers of a stream, is counted once \
                                  for each, so done, waiting and the rest add up to published plus these copies.";

/// By how much the fates outnumber what was published, if they do, and the word for that.
pub fn copies(ledger: &Ledger) -> Option<(u64, &'static str)> {
    match ledger.total.saturating_sub(ledger.published) {
        0 => None,
        1 => Some((1, "copy")),
        more => Some((more, "copies")),
    }
}

/// "So far: 40 published, 38 done, 2 lost."
pub fn summary(ledger: &Ledger) -> String {
    let counts = COUNTS.iter().filter(|(count, ..)| ledger.get(*count) > 0);
    let mut parts: Vec<_> =
        counts.map(|(count, word, _)| format!("{} {word}", grouped(ledger.get(*count)))).collect();
    if let Some((published, (more, word))) = parts.first_mut().zip(copies(ledger)) {
        *published += &format!(" plus {} {word}", grouped(more));
    }
    format!("So far: {}.", if parts.is_empty() { "no messages".into() } else { parts.join(", ") })
}

/// What a count cannot tell while a program consumes with no work marker.
pub fn unseen_work(world: &World, count: Count) -> Option<String> {
    let is_unseen = |name: &&str| {
        world
            .program(name)
            .is_some_and(|view| view.received > 0 && view.code.is_some_and(|it| it.work_marker.is_empty()))
    };
    let names: Vec<_> = world.scenario().programs.iter().map(|it| &*it.name).filter(is_unseen).collect();
    (matches!(count, Count::Done | Count::Duplicated | Count::Lost) && !names.is_empty()).then(|| {
        format!(
            "With no work marker, a message of {} counts as done when it is acked. An ack that comes before the work cannot be seen.",
            names.join(" or ")
        )
    })
}
