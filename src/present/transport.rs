//! The words and marks of the transport.

use super::board::pace::FAR_OFF_MS;
use super::narration::fault_label;
use super::words::duration;
use crate::broker::{Millis, Timer};
use crate::sim::{Activity, Divergence, MarkKind, Move, Timeline};

/// A wait at least this long is worth offering to skip.
const WORTH_SKIPPING_MS: u64 = 2000;
/// This many presses of an arrow key cross a run of any length.
const NUDGES_PER_RUN: u64 = 20;

/// What the Jump button says: the wait that it would skip, if that is long.
pub fn jump_label(timeline: &Timeline) -> String {
    match wait_ms(timeline) {
        ..WORTH_SKIPPING_MS => "Jump".into(),
        wait @ ..120_000 => format!("Jump {} s", wait / 1000),
        wait @ ..7_200_000 => format!("Jump {} min", wait.div_ceil(60_000)),
        wait => format!("Jump {} h", wait / 3_600_000),
    }
}

/// What pressing it leads to, where that would be a surprise.
pub fn jump_meaning(timeline: &Timeline) -> &'static str {
    let is_next = |(timer, due): &(Timer, Millis)| {
        matches!(timer, Timer::ConsumerTimeout { .. }) && Some(*due) == timeline.next_due()
    };
    match wait_ms(timeline) >= FAR_OFF_MS && timeline.world().broker().query_timers().iter().any(is_next) {
        true => {
            "Jump to next event: the consumer timeout, when the broker stops waiting for an ack and takes the message back"
        }
        false => "Jump to next event",
    }
}

fn wait_ms(timeline: &Timeline) -> u64 {
    timeline.next_due().map_or(0, |due| due.since(timeline.now()))
}

/// Where an arrow key takes the playhead.
pub fn nudged(timeline: &Timeline, is_forward: bool) -> Millis {
    let (start, now, end) = (timeline.floor().unwrap_or_default().at, timeline.now(), timeline.end());
    let step = end.since(start).div_ceil(NUDGES_PER_RUN);
    if is_forward { now.after(step).min(end) } else { Millis(now.0.saturating_sub(step)).max(start) }
}

/// A mark's class and its words.
pub fn mark_words(kind: MarkKind) -> (&'static str, &'static str) {
    match kind {
        MarkKind::Fault(kind) => ("fault", fault_label(kind)),
        MarkKind::Loss => ("loss", "A message was lost"),
        MarkKind::Duplicate => ("duplicate", "A message was done twice"),
        MarkKind::Edit => ("edit", "The board was edited"),
    }
}

/// The slider over the run. Places on it are in percent.
pub struct Scrubber {
    pub played: u64,
    /// At most one of each class in each place.
    pub ticks: Vec<(u64, MarkKind)>,
}

impl Scrubber {
    pub fn of(timeline: &Timeline) -> Self {
        let floor = timeline.floor().unwrap_or_default();
        let percent =
            |at: u64| (at.saturating_sub(floor.at.0) * 100 / timeline.end().since(floor.at).max(1)).min(100);
        let mut taken = std::collections::BTreeSet::new();
        let ticks = timeline.marks().iter().map(|mark| (percent(mark.at.0), mark.kind));
        let ticks = ticks.filter(|(place, kind)| taken.insert((*place, mark_words(*kind).0))).collect();
        Self { played: percent(timeline.now().0), ticks }
    }
}

pub fn activity_words(activity: Activity) -> &'static str {
    match activity {
        Activity::Seek => "Going to that moment…",
        Activity::Replay => "Replaying the run…",
        Activity::Rerun => "Running again…",
        Activity::Rename => "Renaming it throughout the run…",
    }
}

pub fn mismatch(Divergence { at, moves_made, cause }: &Divergence) -> String {
    format!(
        "The recorded run stopped matching at {}, after {moves_made} of its moves: {cause}",
        duration(at.0)
    )
}

/// Such as "crash on ann at 3.0 s". `None` for a move that is not a button or a fault.
pub fn action_words(made: &Move) -> Option<String> {
    let action = made.action()?;
    let verb = serde_json::to_value(action.action).ok()?.as_str()?.replace('-', " ");
    let target = if action.target.is_empty() { String::new() } else { format!(" on {}", action.target) };
    Some(format!("{verb}{target} at {}", duration(made.at_ms)))
}
