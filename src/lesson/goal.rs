//! Finding a goal for a recorded solution: false before it, true after it, and asking for each of its moves.

use super::design::{changed_fields, changed_parts};
use super::measure::Measure;
use super::validate::MAX_CHOICES;
use super::{Comparison, Condition, Lesson, Move, MoveList, Rehearsal, Step};
use crate::scenario::Problem;

/// A rise in one of these is what a step is usually for, so each goes into the goal.
const RESULTS: [&str; 8] =
    ["confirmed", "done", "refused", "discarded", "lost", "duplicated", "ready", "acked"];
const MOST_RESULTS: usize = 6;

/// With no results, the goal waits for the first of these, so that the learner sees what a press led to.
const TRACES: [&str; 14] = [
    "down",
    "replicas",
    "channel_errors",
    "redelivered",
    "requeued",
    "worked",
    "failed",
    "skipped",
    "nacked",
    "returned",
    "replies",
    "published",
    "held",
    "ready",
];

/// Everything that differs once the solution has been played, as conditions that then hold.
pub(super) fn effects(lesson: &Lesson, index: usize) -> Result<Vec<Condition>, Problem> {
    let (start, mut end) = (Rehearsal::at_start_of(lesson, index)?, Rehearsal::at_start_of(lesson, index)?);
    let step = &lesson.steps[index];
    end.play(step, MoveList::Solution);
    if let Some(problem) = end.problem {
        return Err(problem);
    }
    let (given, reached) = (start.board.document(), end.board.document());
    let mut measures = Measure::all_on(&reached);
    for press in step.solution.iter().filter_map(presses_of) {
        if !measures.contains(&press) {
            measures.push(press);
        }
    }
    let changed = measures.into_iter().filter_map(|measure| {
        let (was, number) = (measure.read(start.timeline()), measure.read(end.timeline()));
        let comparison = if number > was { Comparison::AtLeast } else { Comparison::AtMost };
        (number != was).then_some(Condition::Compare { measure, comparison, number })
    });
    let fields = changed_fields(&given, &reached).into_iter();
    let fields = fields.map(|change| Condition::Field { path: change.path, value: change.to });
    Ok(changed.chain(changed_parts(&given, &reached)).chain(fields).collect())
}

fn presses_of(next: &Move) -> Option<Measure> {
    match next {
        Move::Do(action) => Some(Measure::presses(action.action, &action.target)),
        _ => None,
    }
}

fn measured<'a>(effects: &'a [Condition], word: &'a str) -> impl Iterator<Item = &'a Condition> {
    effects
        .iter()
        .filter(move |it| matches!(it, Condition::Compare { measure, .. } if measure.word() == word))
}

/// The board after the step's solution, with the moves that are `left_out` not made.
fn played_without(
    lesson: &Lesson,
    index: usize,
    left_out: impl Fn(&Move) -> bool,
) -> Result<Rehearsal, Problem> {
    let mut step: Step = lesson.steps[index].clone();
    step.solution.retain(|next| !left_out(next));
    let mut rehearsal = Rehearsal::at_start_of(lesson, index)?;
    rehearsal.play(&step, MoveList::Solution);
    Ok(rehearsal)
}

/// Whether the conditions are false before the step's solution, and come to hold through it.
pub(super) fn goal_fits(lesson: &Lesson, index: usize, goal: &[Condition]) -> Result<bool, Problem> {
    let mut start = Rehearsal::at_start_of(lesson, index)?;
    let is_free = match lesson.steps[index].solution.iter().all(Move::is_wait) {
        true => Condition::all_hold(goal, start.timeline()),
        false => start.meets_by_waiting(goal),
    };
    Ok(!is_free && played_without(lesson, index, |_| false)?.meets_by_waiting(goal))
}

/// What the solution achieved, then every press and every change of design in it.
pub(super) fn goal_for(lesson: &Lesson, index: usize) -> Result<Vec<Condition>, Problem> {
    let effects = effects(lesson, index)?;
    let rises = |it: &&Condition| matches!(it, Condition::Compare { comparison: Comparison::AtLeast, .. });
    let asked: Vec<_> = measured(&effects, "pressed")
        .filter(rises)
        .chain(design_changes(&effects))
        .take(MAX_CHOICES)
        .collect();

    // What would have happened anyway depends on the author's timing, which a learner will not match.
    let idle = played_without(lesson, index, |next| !next.is_wait())?;
    let is_earned = |it: &&Condition| asked.is_empty() || !it.holds(idle.timeline());
    let results = RESULTS.iter().flat_map(|word| measured(&effects, word)).filter(rises);
    let mut shown: Vec<_> = results.filter(is_earned).take(MOST_RESULTS).collect();
    if shown.is_empty() {
        let trace = TRACES.iter().flat_map(|word| measured(&effects, word)).find(is_earned);
        shown.extend(trace.or(effects.first().filter(|_| asked.is_empty())));
    }
    shown.truncate(MAX_CHOICES - asked.len());
    let goal: Vec<_> = shown.into_iter().chain(asked.iter().copied()).cloned().collect();
    if !goal_fits(lesson, index, &goal)? {
        let cause = "nothing has changed since the start of the step, so there is nothing to ask for";
        return Err(Problem::new("", cause));
    }
    Ok(goal)
}

/// A list that gained or lost a part is asked for by that part, and not whole with its order and positions.
fn design_changes(effects: &[Condition]) -> impl Iterator<Item = &Condition> {
    let has_parts = effects.iter().any(|it| matches!(it, Condition::Has { .. }));
    effects.iter().filter(move |it| match it {
        Condition::Field { path, .. } => path.contains('/') || !has_parts,
        other => other.is_about_the_design(),
    })
}
