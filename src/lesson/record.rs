//! Turning what an author did on the board into a step's moves, with the settings and goal that go with them.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::controls::add_controls;
use super::design::{FieldChange, as_field_changes};
use super::goal::{effects, goal_fits, goal_for};
use super::play::RUN_IS_NO_MOVE;
use super::{Condition, Goal, Lesson, Move, MoveList, Rehearsal, Setting, Step};
use crate::scenario::{Problem, Scenario};
use crate::sim::{MoveKind, Run, Verb, same_design};

/// What a learner is offered when the author changed one of these fields. Each list begins with the default.
const CHOICES: [(&str, &[&str]); 4] = [
    ("ack", &["by-hand", "auto", "before-work", "after-work", "never"]),
    ("confirms", &["off", "each", "batch", "async"]),
    ("on_failure", &["requeue", "reject-requeue", "reject", "crash", "forget"]),
    ("type", &["direct", "fanout", "topic", "headers"]),
];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Recording {
    /// The step with its new solution and a goal that it meets, or with more setup.
    pub step: Step,
    /// Everything that a solution changed, for the author to choose from.
    pub effects: Vec<Condition>,
}

/// `first` and `run` are the author's board at the end of the recording, which began at the start of the step.
/// A solution replaces the step's own; setup is added to what it has.
pub fn record(
    lesson: &Lesson,
    index: usize,
    list: MoveList,
    first: &Scenario,
    run: &Run,
) -> Result<Recording, Problem> {
    let mut step =
        lesson.steps.get(index).ok_or_else(|| Problem::new("step", "the lesson has no such step"))?.clone();
    let start = Rehearsal::of_draft(lesson, index)?.board;
    // A step that restarts has begun again at time 0 if its design has changed.
    let began_again = step.restart && !same_design(first, start.timeline().base());
    let earlier = if began_again { Run::default() } else { start.timeline().run() };
    if run.moves.len() < earlier.moves.len() || run.until_ms < earlier.until_ms {
        return Err(Problem::new("", "the recording went back to before the start of the step"));
    }
    if list == MoveList::Solution {
        step.solution.clear();
    }
    let mut recorder =
        Recorder { step, list, design: Scenario::clone(&start.document()), now_ms: earlier.until_ms };
    let (below, recorded) = run.moves.split_at(earlier.moves.len());
    // An edit at time 0, and a rename at any time, changes how the run began.
    recorder.redesign(Run { moves: below.to_vec(), ..Run::default() }.last_design().map_or(first, |it| it));
    for made in recorded {
        recorder.wait_until(made.at_ms);
        match &made.kind {
            MoveKind::Act(action) if action.action == Verb::Run => {
                return Err(Problem::new("", RUN_IS_NO_MOVE));
            }
            MoveKind::Act(action) => recorder.step.moves_mut(list).push(Move::Do(action.clone())),
            MoveKind::Edit(edited) => recorder.redesign(edited),
            MoveKind::Step(_) | MoveKind::Outside(..) => {
                return Err(Problem::new("", "a run of the checker cannot be recorded"));
            }
        }
    }
    recorder.wait_until(run.until_ms);
    // The author may have rewound to before an edit, which is still on the board.
    run.last_design().inspect(|design| recorder.redesign(design));
    match list {
        MoveList::Setup => Ok(Recording { step: recorder.step, effects: Vec::new() }),
        MoveList::Solution => with_goal(lesson, index, recorder.step),
    }
}

/// A goal that the author wrote stays, as long as it is false before the new solution and true after it.
fn with_goal(lesson: &Lesson, index: usize, mut step: Step) -> Result<Recording, Problem> {
    if let Some(controls) = &mut step.controls {
        add_controls(controls, &step.solution);
    }
    let mut recorded = lesson.clone();
    recorded.steps[index] = Step { goal: None, ..step.clone() };
    let effects = effects(&recorded, index)?;
    let is_authors = |goal: &Goal| goal_for(lesson, index).ok().is_none_or(|found| found != goal.when);
    let keeps_goal = match &step.goal {
        Some(_) if step.is_fix() && !step.redesigns() => {
            return Err(Problem::new(
                "",
                "the checker judges this step's design, so change a setting or a card",
            ));
        }
        Some(goal) => step.is_fix() || (is_authors(goal) && goal_fits(&recorded, index, &goal.when)?),
        None => false,
    };
    if !keeps_goal {
        step.goal = Some(Goal { when: goal_for(&recorded, index)?, ..Goal::default() });
    }
    Ok(Recording { step, effects })
}

struct Recorder {
    step: Step,
    list: MoveList,
    design: Scenario,
    now_ms: u64,
}

impl Recorder {
    /// A press is always followed by a wait, even of 0, or playing it would let its frames arrive.
    fn wait_until(&mut self, at_ms: u64) {
        let wait_ms = at_ms.saturating_sub(std::mem::replace(&mut self.now_ms, at_ms));
        let moves = self.step.moves_mut(self.list);
        if wait_ms > 0 || matches!(moves.last(), Some(Move::Do(_))) {
            moves.push(Move::WaitMs(wait_ms));
        }
    }

    /// In a solution, changed fields become settings, and anything more needs a board that the learner can edit.
    fn redesign(&mut self, edited: &Scenario) {
        let is_solution = self.list == MoveList::Solution;
        let new_moves: Vec<_> = match as_field_changes(&self.design, edited) {
            Some(changes) => (changes.into_iter())
                .map(|change| {
                    let to = if is_solution { offer(&mut self.step, &change) } else { change.to };
                    Move::Set { path: change.path, to }
                })
                .collect(),
            None => {
                self.step.edit |= is_solution;
                vec![Move::Edit(Box::new(edited.clone()))]
            }
        };
        // A step that restarts forgets what was done before the change.
        if self.step.restart && !new_moves.is_empty() {
            self.step.moves_mut(self.list).retain(Move::redesigns);
        }
        self.step.moves_mut(self.list).extend(new_moves);
        self.design.clone_from(edited);
    }
}

/// Makes sure that the step has a setting for the change, and gives the new value as that setting lists it.
fn offer(step: &mut Step, change: &FieldChange) -> Value {
    let parts: Vec<_> = change.path.split('/').collect();
    let (card, field) = (parts[1], parts[parts.len() - 1]);
    // A file leaves defaults out.
    let (values, default) =
        match (CHOICES.iter().find(|(known, _)| *known == field), &change.from, &change.to) {
            (Some((_, choices)), ..) if parts.len() == 3 => {
                (choices.iter().map(|choice| json!(choice)).collect(), json!(choices[0]))
            }
            (_, Value::Bool(set), _) | (_, _, Value::Bool(set)) if parts.len() == 3 => {
                (vec![json!(false), json!(true)], json!(!set))
            }
            _ => (vec![change.from.clone()], Value::Null),
        };
    let to = if change.to.is_null() { default } else { change.to.clone() };

    let at = step.settings.iter().position(|setting| setting.path == change.path).unwrap_or_else(|| {
        let label = format!("{} {field}", if parts[0] == "bindings" { "binding" } else { card });
        step.settings.push(Setting { label, path: change.path.clone(), values, labels: Vec::new() });
        step.settings.len() - 1
    });
    if !step.settings[at].values.contains(&to) {
        step.settings[at].add_choice(to.clone());
    }
    to
}
