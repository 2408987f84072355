//! What a timeline remembers of the future it has played. All of it is bounded.

use std::rc::Rc;

use super::player::Player;
use super::series::Series;
use crate::broker::Millis;
use crate::scenario::FaultKind;
use crate::sim::turn::Effects;
use crate::sim::{Ledger, Move, MoveKind};

/// When there are this many snapshots or marks, every other one goes.
const MOST_SNAPSHOTS: usize = 96;
const MOST_MARKS: usize = 1000;
/// Snapshots are thinned too when they alone keep this much alive.
const MOST_PINNED_BYTES: u64 = 150_000_000;
/// The last four make seeking bearable, so they may keep more.
const MOST_PINNED_BYTES_OF_FEW: u64 = 600_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MarkKind {
    Fault(FaultKind),
    Loss,
    Duplicate,
    Edit,
}

/// A moment worth a tick on the scrubber.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mark {
    pub at: Millis,
    pub step: u64,
    pub kind: MarkKind,
}

#[derive(Clone, Debug)]
pub struct History {
    /// Snapshot `n` is the run `n * interval` steps after the first.
    snapshots: Vec<Rc<Player>>,
    interval: u64,
    pub marks: Vec<Mark>,
    /// Once marks have been thinned, new ones of a kind keep this far apart.
    mark_gap_ms: u64,
    pub series: Series,
    pub end: Millis,
    end_step: u64,
}

impl History {
    pub fn new(start: &Player) -> Self {
        Self {
            snapshots: vec![Rc::new(start.clone())],
            interval: 512,
            marks: Vec::new(),
            mark_gap_ms: 0,
            series: Series::default(),
            end: start.world.now(),
            end_step: start.world.step_count(),
        }
    }

    /// The last snapshot that is `early_enough`, or else the start.
    pub fn snapshot(&self, early_enough: impl Fn(&Player) -> bool) -> &Player {
        &self.snapshots[self.snapshots.partition_point(|snapshot| early_enough(snapshot)).max(1) - 1]
    }

    pub fn pass_time(&mut self, until: Millis, player: &Player) {
        if until > self.end {
            self.end = until;
            self.series.fill_before(until, &player.world);
        }
    }

    pub fn note_step(&mut self, player: &Player, made: Option<&Move>, before: &Ledger, effects: &Effects) {
        let (step, ledger) = (player.world.step_count(), player.world.ledger());
        if step <= self.end_step {
            return;
        }
        self.end_step = step;
        let mut mark = |kind| self.mark(Mark { at: player.world.now(), step, kind });
        if let Some(kind) = effects.fault {
            mark(MarkKind::Fault(kind));
        }
        if ledger.lost > before.lost {
            mark(MarkKind::Loss);
        }
        if ledger.duplicated > before.duplicated {
            mark(MarkKind::Duplicate);
        }
        if made.is_some_and(|made| matches!(made.kind, MoveKind::Edit(_))) {
            mark(MarkKind::Edit);
        }
        if step - self.snapshots[0].world.step_count() == self.interval * self.snapshots.len() as u64 {
            self.snapshots.push(Rc::new(player.clone()));
            let allowed = if self.snapshots.len() > 4 { MOST_PINNED_BYTES } else { MOST_PINNED_BYTES_OF_FEW };
            if self.snapshots.len() == MOST_SNAPSHOTS || self.pinned_bytes() > allowed {
                self.snapshots = self.snapshots.iter().step_by(2).cloned().collect();
                self.interval *= 2;
            }
        }
    }

    /// An estimate of what each snapshot holds that the next one has let go.
    fn pinned_bytes(&self) -> u64 {
        let pinned = self.snapshots.windows(2).map(|pair| {
            let (earlier, later) = (pair[0].world.job_table(), pair[1].world.job_table());
            (earlier.bytes_held() + earlier.finished.bytes()).min(later.bytes_freed - earlier.bytes_freed)
        });
        pinned.sum()
    }

    fn mark(&mut self, mark: Mark) {
        let mut close_by =
            self.marks.iter().rev().take_while(|earlier| mark.at.since(earlier.at) <= self.mark_gap_ms);
        if close_by.any(|earlier| earlier.kind == mark.kind) {
            return;
        }
        self.marks.push(mark);
        if self.marks.len() == MOST_MARKS {
            self.mark_gap_ms = (2 * self.mark_gap_ms).max(mark.at.0 / 100);
            std::mem::take(&mut self.marks).into_iter().for_each(|mark| self.mark(mark));
        }
    }

    pub fn forget_after(&mut self, player: &Player) {
        let (step, now) = (player.world.step_count(), player.world.now());
        self.snapshots.retain(|snapshot| snapshot.world.step_count() <= step);
        self.marks.retain(|mark| mark.step <= step);
        self.series.forget_from(now);
        (self.end, self.end_step) = (now, step);
    }
}
