//! Finding a goal for a recorded solution: false before it, true after it, and not met by doing only part of it.

use super::design::{changed_fields, changed_parts};
use super::measure::Measure;
use super::validate::MAX_CHOICES;
use super::{Comparison, Condition, Lesson, Move, MoveList, Rehearsal, Step};
use crate::scenario::Problem;

/// A rise in one of these is what a step is usually for, so each goes into the goal.
const RESULTS: [&str; 8] =
    ["confirmed", "done", "refused", "discarded", "lost", "duplicated", "ready", "acked"];
const MOST_RESULTS: usize = 6;

/// Where the results do not show that a button was pressed, the first of these that does is added.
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

/// Whether two moves press the same button on the same card, set the same field, or both edit the board.
fn is_alike(one: &Move, other: &Move) -> bool {
    match (one, other) {
        (Move::Do(_), Move::Do(_)) => presses_of(one) == presses_of(other),
        (Move::Set { path, .. }, Move::Set { path: other, .. }) => path == other,
        (Move::Edit(_), Move::Edit(_)) => true,
        _ => false,
    }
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

pub(super) fn goal_for(lesson: &Lesson, index: usize) -> Result<Vec<Condition>, Problem> {
    let effects = effects(lesson, index)?;
    let rises = |it: &&Condition| matches!(it, Condition::Compare { comparison: Comparison::AtLeast, .. });
    let results = RESULTS.iter().flat_map(|word| measured(&effects, word)).filter(rises);
    let traces = || TRACES.iter().flat_map(|word| measured(&effects, word));
    let mut kinds: Vec<&Move> = Vec::new();
    for next in lesson.steps[index].solution.iter().rev().filter(|next| !next.is_wait()) {
        if kinds.len() < MAX_CHOICES && !kinds.iter().any(|known| is_alike(known, next)) {
            kinds.push(next);
        }
    }

    let idle = played_without(lesson, index, |next| !next.is_wait())?;
    let is_earned = |it: &&Condition| kinds.is_empty() || !it.holds(idle.timeline());
    let mut goal: Vec<_> = results.filter(is_earned).take(MOST_RESULTS).cloned().collect();
    if kinds.is_empty() && goal.is_empty() {
        goal.extend(traces().chain(&effects).next().cloned());
    }
    // Each kind of move is left out in turn, and last all of them. If the goal is still met, it must ask for more.
    for kind in kinds.iter().copied().map(Some).chain(kinds.first().map(|_| None)) {
        let is_left_out = |next: &Move| kind.map_or(!next.is_wait(), |kind| is_alike(kind, next));
        while goal.len() < MAX_CHOICES {
            let mut partial = played_without(lesson, index, is_left_out)?;
            if !partial.meets_by_waiting(&goal) {
                break;
            }
            let is_missing = |it: &&Condition| !it.holds(partial.timeline());
            let mut missing: Vec<_> = match kind {
                Some(Move::Edit(_)) => effects
                    .iter()
                    .filter(|it| matches!(it, Condition::Has { .. }))
                    .filter(is_missing)
                    .collect(),
                Some(Move::Do(_)) => traces().filter(is_earned).find(is_missing).into_iter().collect(),
                _ => Vec::new(),
            };
            if missing.is_empty() {
                let direct = effects.iter().filter(|it| it.is_about_the_design());
                missing.extend(direct.chain(measured(&effects, "pressed")).find(is_missing));
            }
            if missing.is_empty() {
                break;
            }
            goal.extend(missing.into_iter().take(MAX_CHOICES - goal.len()).cloned());
        }
    }
    match goal_fits(lesson, index, &goal)? {
        true => Ok(goal),
        false => Err(Problem::new(
            "",
            "nothing has changed since the start of the step, so there is nothing to ask for",
        )),
    }
}
