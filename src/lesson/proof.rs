//! Checking that a lesson tells the truth, by playing it.

use super::{Condition, Lesson, Move, Rehearsal, Step, judge, with_value};
use crate::scenario::Problem;

/// Longer than any learner waits, and shorter than the consumer timeout, which requeues whatever is held.
const PATIENCE_MS: u64 = 10 * 60_000;

/// Everything wrong with a lesson that only playing it shows: a goal that is met from the start, a solution
/// that misses it or uses what the learner lacks, and an answer whose mark disagrees with its claim.
pub fn prove(lesson: &Lesson) -> Vec<Problem> {
    let mut problems = Vec::new();
    for index in 0..lesson.steps.len() {
        match prove_step(lesson, index) {
            Ok(found) => problems.extend(found.into_iter().map(|one| one.within(&format!("steps[{index}]")))),
            // Later steps start from this one's board, and would only repeat the problem.
            Err(problem) => {
                problems.push(problem);
                break;
            }
        }
    }
    problems
}

fn prove_step(lesson: &Lesson, index: usize) -> Result<Vec<Problem>, Problem> {
    let step = &lesson.steps[index];
    let mut problems = Vec::new();
    let mut start = Rehearsal::at_start_of(lesson, index)?;
    problems.extend(unknown_cards(step, &start));
    problems.extend(unusable_settings(step, &start));
    problems.extend(forbidden_moves(step));

    let mut end = Rehearsal::at_start_of(lesson, index)?;
    end.solve(step).map_err(|problem| problem.within(&format!("steps[{index}]")))?;
    if let Some(goal) = &step.goal {
        let (met_at_start, miss) = if step.is_fix() {
            let verdict = judge(lesson, index, &end.board.document())?;
            let unchanged = judge(lesson, index, &start.board.document())?;
            (unchanged.passed, (!verdict.passed).then_some(verdict.reason))
        } else {
            // Where there is something to do, merely waiting must not be enough.
            let met = match step.solution.iter().all(|next| matches!(next, Move::WaitMs(_))) {
                true => Condition::all_hold(&goal.when, start.board.timeline()),
                false => {
                    let patience = start.board.timeline().now().after(PATIENCE_MS);
                    start.run_until(&goal.when) && start.board.timeline().now() <= patience
                }
            };
            (met, first_miss(&goal.when, &end))
        };
        problems.extend(met_at_start.then(|| Problem::new("goal", "it is met without the solution")));
        problems.extend(miss.map(|miss| Problem::new("solution", format!("it misses the goal: {miss}"))));
    }

    let answers = step.question.iter().flat_map(|question| &question.answers);
    for (at, answer) in answers.enumerate().filter(|(_, answer)| !answer.claim.is_empty()) {
        let cause = match (answer.right, first_miss(&answer.claim, &end)) {
            (true, Some(miss)) => format!("it is marked right, but {miss}"),
            (false, None) => "it is marked wrong, but its claim holds".into(),
            _ => continue,
        };
        problems.push(Problem::new(format!("question.answers[{at}]"), cause));
    }
    Ok(problems)
}

fn first_miss(conditions: &[Condition], rehearsal: &Rehearsal) -> Option<String> {
    let run = rehearsal.board.timeline();
    let miss = conditions.iter().find(|condition| !condition.holds(run))?;
    Some(format!("\"{miss}\" does not hold, as {} is {}", miss.subject(), miss.reading(run)))
}

/// A misspelt name would read as 0 for ever. Where the learner edits the board, the card may come later.
fn unknown_cards(step: &Step, start: &Rehearsal) -> Vec<Problem> {
    let board = start.board.document();
    let goal = step.goal.iter().flat_map(|goal| &goal.when);
    let claims = step.question.iter().flat_map(|question| &question.answers).flat_map(|answer| &answer.claim);
    let cards = goal.chain(claims).filter_map(|condition| Some((condition, condition.card()?)));
    cards
        .filter(|(_, card)| !step.edit && !board.contains(card))
        .map(|(condition, card)| Problem::new("", format!("\"{condition}\" needs a {card} on the board")))
        .collect()
}

fn unusable_settings(step: &Step, start: &Rehearsal) -> Vec<Problem> {
    let board = start.board.document();
    let mut problems = Vec::new();
    for (index, setting) in step.settings.iter().enumerate() {
        let refusal = setting.values.iter().find_map(|value| with_value(&board, &setting.path, value).err());
        let cause = match refusal {
            Some(problem) => problem.to_string(),
            None if setting.chosen(&board).is_none() => "the board starts with none of its values".into(),
            None => continue,
        };
        problems.push(Problem::new(format!("settings[{index}]"), cause));
    }
    problems
}

fn forbidden_moves(step: &Step) -> Vec<Problem> {
    let controls = step.controls();
    let is_offered = |next: &Move| match next {
        Move::Do(action) => controls.contains(&action.action),
        Move::Set { path, to } => {
            step.edit
                || step.settings.iter().any(|setting| setting.path == *path && setting.values.contains(to))
        }
        Move::Edit(_) => step.edit,
        Move::WaitMs(_) => true,
    };
    let forbidden = step.solution.iter().enumerate().filter(|(_, next)| !is_offered(next));
    forbidden
        .map(|(index, _)| Problem::new(format!("solution[{index}]"), "the step has no control for this move"))
        .collect()
}
