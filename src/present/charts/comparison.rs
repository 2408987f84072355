//! Sets a pinned result beside the present one, and lists everything in which the two runs differ.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use super::results::found_run_note;
use super::{Metric, Pinned, Rerun};
use crate::calls::Figures;
use crate::present::forms::differences;
use crate::present::ledger::COUNTS;
use crate::present::sentence::{Sentence, say};
use crate::present::transport::action_words;
use crate::present::words::{counted, duration, grouped};
use crate::scenario::Scenario;
use crate::sim::{Action, Ledger, Move, MoveKind, Sample, Timeline};

const MOST_CHANGES: usize = 30;
const MOST_ACTIONS: usize = 5;

/// A pin as seen from one board.
pub struct Comparison {
    /// With the names of the board.
    pinned: Pinned,
    /// How the board differs from the pinned design.
    pub changes: Vec<Sentence>,
    board: Rc<Scenario>,
    rerun: OnceCell<Rerun>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct ResultRow {
    pub name: &'static str,
    pub pinned: String,
    pub now: String,
}

impl Comparison {
    pub fn new(pinned: &Pinned, board: &Rc<Scenario>) -> Self {
        let mut pinned = pinned.clone();
        let renames = pinned.take_names_from(board);
        let renames = renames.iter().map(|(node, to)| say("{name} is now called {name}.", &[&node.name, to]));
        let changes = renames.chain(differences(pinned.design(), board, MOST_CHANGES)).collect();
        Self { pinned, changes, board: board.clone(), rerun: OnceCell::new() }
    }

    pub fn rerun(&self) -> &Rerun {
        self.rerun.get_or_init(|| Rerun::of(&self.pinned, &self.board))
    }

    /// How far a second run must get. After one that drained, that is not as far as its parked jobs.
    pub fn pinned_ledger(&self) -> Ledger {
        let has_drained = self.pinned.stats.as_ref().is_some_and(|stats| stats.drain_ms.is_some());
        Ledger { waiting: if has_drained { 0 } else { self.pinned.ledger.waiting }, ..self.pinned.ledger }
    }

    pub fn pinned_series(&self, queue: &str) -> Vec<Sample> {
        self.pinned.series(queue)
    }

    /// Those that differ come first.
    pub fn rows(&self, timeline: &Timeline) -> Vec<ResultRow> {
        let time =
            ResultRow { name: "time", pinned: duration(self.pinned.at().0), now: duration(timeline.now().0) };
        let counts = COUNTS.iter().filter_map(|&(count, name, _)| {
            let (pinned, now) = (self.pinned.ledger.get(count), timeline.world().ledger().get(count));
            (pinned + now > 0).then(|| ResultRow { name, pinned: grouped(pinned), now: grouped(now) })
        });
        let then = self.pinned.stats.clone().map(|stats| Figures { ledger: self.pinned.ledger, stats });
        let now = Figures::of(timeline);
        let measured = Metric::MEASURED.into_iter().filter_map(|metric| {
            let (pinned, now) = (metric.of(then.as_ref()?), metric.of(&now));
            let row = ResultRow { name: metric.name(), pinned: metric.words(pinned), now: metric.words(now) };
            (pinned > Some(0.0) || now > Some(0.0)).then_some(row)
        });
        let mut rows: Vec<_> = counts.chain(measured).chain([time]).collect();
        rows.sort_by_key(|row| row.pinned == row.now);
        rows
    }

    /// What was done by hand in this run and not in the pinned one, which running again therefore leaves out.
    pub fn left_out(&self, timeline: &Timeline) -> Option<String> {
        listed(&missing_from(&self.pinned.run.moves, &since_floor(timeline)), timeline)
    }

    /// How the two runs differ apart from the design.
    pub fn notes(&self, timeline: &Timeline) -> Vec<String> {
        let mut notes = Vec::new();
        let edits = counted(self.pinned.run.designs().count() as u64, "edit");
        if self.rerun.get().is_some_and(|rerun| rerun.skips_edits) {
            notes.push(format!(
                "Your changes do not fit the board as it was before the {edits} made during the pinned run. \
                 Run again therefore uses the present board from the start."
            ));
        } else if self.pinned.run.last_design().is_some() {
            notes.push(format!(
                "Run again repeats the {edits} made during the pinned run. Changes made since apply from the start."
            ));
        }
        let pinned_edits = edits_in(&self.pinned.start, &self.pinned.run.moves);
        let (below, made) = timeline.moves_made().split_at(timeline.moves_below_floor());
        let own_edits = edits_in(designs(below).next_back().map_or(timeline.base(), |it| it.1), made);
        if pinned_edits != own_edits {
            notes.extend(
                pinned_edits.map(|edits| format!("The pinned run began on an earlier board. {edits}")),
            );
            notes.extend(own_edits.map(|edits| format!("This run began on an earlier board. {edits}")));
        }
        let skipped = listed(&missing_from(&since_floor(timeline), &self.pinned.run.moves), timeline);
        notes.extend(skipped.map(|actions| format!("Only in the pinned run: {actions}.")));
        let extra = self.left_out(timeline);
        notes.extend(extra.map(|actions| format!("Only in this run, and left out by Run again: {actions}.")));
        let steps =
            timeline.passed_over().iter().filter(|(made, _)| matches!(made.kind, MoveKind::Step(_))).count();
        if steps > 0 {
            let steps = counted(steps as u64, "step");
            notes.push(format!(
                "The checker chose the pinned run, and {steps} of it did not fit this design."
            ));
        }
        notes.extend(found_run_note(timeline.world()));
        let waiting = timeline.world().ledger().waiting;
        if waiting > self.pinned.ledger.waiting && timeline.now() >= self.pinned.at() {
            let outlook = match timeline.next_due() {
                Some(_) => "Play on to see what becomes of them",
                None => "Nothing will take them unless you act",
            };
            notes.push(format!("This run still has {} waiting. {outlook}.", counted(waiting, "message")));
        } else if timeline.now() > self.pinned.at() {
            notes.push(format!(
                "This run has gone on {} longer.",
                duration(timeline.now().since(self.pinned.at()))
            ));
        }
        notes
    }
}

fn designs(moves: &[Move]) -> impl DoubleEndedIterator<Item = (u64, &Rc<Scenario>)> {
    moves.iter().filter_map(|made| match &made.kind {
        MoveKind::Edit(design) => Some((made.at_ms, design)),
        _ => None,
    })
}

/// What was changed after a run had begun.
fn edits_in(start: &Rc<Scenario>, moves: &[Move]) -> Option<String> {
    let start = designs(moves).rfind(|(at_ms, _)| *at_ms == 0).map_or(start, |it| it.1);
    let (at_ms, last) = designs(moves).next_back()?;
    let lines: Vec<_> = differences(start, last, MOST_ACTIONS).iter().map(Sentence::text).collect();
    (!lines.is_empty()).then(|| format!("By {} it was edited. {}", duration(at_ms), lines.join(" ")))
}

fn since_floor(timeline: &Timeline) -> Vec<Move> {
    [&timeline.moves_made()[timeline.moves_below_floor()..], timeline.later_moves()].concat()
}

/// The actions among `moves` that `others` does not have at the same time.
fn missing_from(others: &[Move], moves: &[Move]) -> Vec<Move> {
    let mut by_time: BTreeMap<u64, Vec<Action>> = BTreeMap::new();
    // A change to a program is listed with the changes to the design.
    let press = |made: &Move| made.action().map(|action| Action { code: None, ..action.clone() });
    for other in others {
        by_time.entry(other.at_ms).or_default().extend(press(other));
    }
    let is_missing = |made: &&Move| {
        let same_time = by_time.entry(made.at_ms).or_default();
        press(made).is_some_and(|action| same_time.extract_if(.., |other| *other == action).next().is_none())
    };
    moves.iter().filter(is_missing).cloned().collect()
}

/// Such as "crash on ann at 3.0 s (ann is not running)".
fn listed(moves: &[Move], timeline: &Timeline) -> Option<String> {
    let words = |made: &Move| {
        let passed_over =
            timeline.passed_over().iter().find(|(it, _)| it.at_ms == made.at_ms && it.kind == made.kind);
        let why = passed_over.map(|(_, cause)| format!(" ({cause})")).unwrap_or_default();
        action_words(made).unwrap_or_default() + &why
    };
    let mut parts: Vec<_> = moves.iter().take(MOST_ACTIONS).map(words).collect();
    if moves.len() > MOST_ACTIONS {
        parts.push(format!("and {}", counted((moves.len() - MOST_ACTIONS) as u64, "more action")));
    }
    (!parts.is_empty()).then(|| parts.join("; "))
}
