//! A result that is kept to compare others with. It is stored with its playground.

use std::collections::BTreeMap;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use crate::broker::{Millis, Name};
use crate::calls::Figures;
use crate::present::forms::Subject;
use crate::scenario::{NodeId, NodeKind, Scenario};
use crate::sim::{Ledger, Playground, Run, Sample, Stats};

/// On a big board the pinned charts are made coarser, so that a pin stays small enough to store.
const MOST_SAMPLES: usize = 4000;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Pinned {
    /// The design at the start, and all that was done from there, edits included.
    pub(super) start: Rc<Scenario>,
    pub(super) run: Run,
    /// The step that counts as the start: a lesson may have played some before it.
    floor: u64,
    pub(super) ledger: Ledger,
    /// A pin from before these were measured has none.
    #[serde(default)]
    pub(super) stats: Option<Stats>,
    /// By queue: a time and the five readings of a [`Sample`].
    series: BTreeMap<Name, Vec<[u64; 6]>>,
}

impl Pinned {
    pub fn of(playground: &Playground) -> Self {
        let (timeline, (start, run)) = (playground.timeline(), playground.run_since_floor());
        let queues = timeline.world().scenario().queues.iter();
        let mut series: BTreeMap<_, _> =
            queues.map(|queue| (queue.name.clone(), changes_in(&timeline.series(&queue.name)))).collect();
        let stride = series.values().map(Vec::len).sum::<usize>().div_ceil(MOST_SAMPLES).max(1);
        for rows in series.values_mut() {
            *rows = rows.iter().copied().rev().step_by(stride).rev().collect();
        }
        let Figures { ledger, stats } = Figures::of(timeline);
        Self { start, run, floor: floor_of(playground), ledger, stats: Some(stats), series }
    }

    /// Whether it can be run again on this playground.
    pub fn fits(&self, playground: &Playground) -> bool {
        self.floor == floor_of(playground)
    }

    /// For one that was read from storage.
    pub fn is_valid(&self) -> bool {
        self.start.validate().is_ok() && self.run.vet(&self.start).is_ok()
    }

    pub(super) fn at(&self) -> Millis {
        Millis(self.run.until_ms)
    }

    /// The design at the pinned moment.
    pub(super) fn design(&self) -> &Rc<Scenario> {
        self.run.last_design().unwrap_or(&self.start)
    }

    pub(super) fn series(&self, queue: &str) -> Vec<Sample> {
        let sample = |&[at, ready, unacked, published_total, acked_total, redelivered_total]: &[u64; 6]| {
            Sample { at: Millis(at), ready, unacked, published_total, acked_total, redelivered_total }
        };
        self.series.get(queue).into_iter().flatten().map(sample).collect()
    }

    /// Gives its cards the names that they have on the board, and says which those are.
    pub(super) fn take_names_from(&mut self, board: &Scenario) -> Vec<(NodeId, Name)> {
        let mut renames = Vec::new();
        for node in self.design().nodes().into_iter().filter(|node| !board.contains(node)) {
            if let Some(Subject::Node(NodeId { name, .. })) =
                Subject::Node(node.clone()).after_edit(self.design(), board)
                && self.design().check_name(&node, &name).is_ok()
            {
                Rc::make_mut(&mut self.start).rename(&node, &name);
                self.run.rename(&node, &name);
                if node.kind == NodeKind::Queue
                    && let Some(rows) = self.series.remove(&node.name)
                {
                    self.series.insert(name.clone(), rows);
                }
                renames.push((node, name));
            }
        }
        renames
    }
}

fn floor_of(playground: &Playground) -> u64 {
    playground.timeline().floor().unwrap_or_default().step
}

/// Leaves out each sample that reads the same as both its neighbours.
fn changes_in(samples: &[Sample]) -> Vec<[u64; 6]> {
    let row = |it: &Sample| {
        [it.at.0, it.ready, it.unacked, it.published_total, it.acked_total, it.redelivered_total]
    };
    let rows: Vec<_> = samples.iter().map(row).collect();
    let is_flat = |at: usize| {
        at > 0 && rows.get(at - 1..=at + 1).is_some_and(|near| near.iter().all(|it| it[1..] == rows[at][1..]))
    };
    (0..rows.len()).filter(|at| !is_flat(*at)).map(|at| rows[at]).collect()
}
