//! Checking that a lesson tells the truth, and that a learner can do each step, by playing it.

use super::program_proof::prove_program;
use super::{Condition, Goal, Grade, Lesson, Move, Rehearsal, Step, judge, with_value};
use crate::scenario::{Problem, Scenario};
use crate::sim::{Processes, Timeline, block_on};

/// [`prove_with`] where no program can be run. It lists each one as not checked.
pub fn prove(lesson: &Lesson) -> Vec<Problem> {
    block_on(prove_with(lesson, &mut Processes::none()))
}

/// Everything wrong with a lesson that still opens: a part that no learner would see, a goal that is met from
/// the start, a solution that misses it or uses what the learner lacks, and an answer whose mark disagrees with
/// its claim.
pub async fn prove_with(lesson: &Lesson, processes: &mut Processes) -> Vec<Problem> {
    let mut problems = Vec::new();
    let mut is_playable = true;
    for (index, step) in lesson.steps.iter().enumerate() {
        let within = |problem: Problem| problem.within(&format!("steps[{index}]"));
        problems.extend(unseen_parts(step).into_iter().map(within));
        // After a move that cannot be made, later steps on that board would only repeat the problem.
        is_playable |= step.scenario.is_some();
        if !is_playable {
            continue;
        }
        match play_step(lesson, index, processes).await {
            Ok(found) => problems.extend(found.into_iter().map(within)),
            Err(problem) => {
                problems.push(problem);
                is_playable = false;
            }
        }
    }
    problems
}

fn unseen_parts(step: &Step) -> Vec<Problem> {
    if step.goal.is_some() {
        return Vec::new();
    }
    let has = |text: &str| !text.trim().is_empty();
    let parts = [
        (has(&step.task), "task", "the step has no goal, so the learner never sees this task"),
        (!step.hints.is_empty(), "hints", "the step has no goal, so the learner never sees a hint"),
        (
            !step.solution.is_empty(),
            "solution",
            "the step has no goal, so the learner can go on without doing this",
        ),
        (
            has(&step.outcome) && step.question.is_none(),
            "outcome",
            "the step has no goal or question, so the learner never sees this outcome",
        ),
    ];
    let mut problems: Vec<_> = parts
        .into_iter()
        .filter(|(is_there, ..)| *is_there)
        .map(|(_, field, cause)| Problem::new(field, cause))
        .collect();
    if problems.is_empty() && !has(&step.text) && step.question.is_none() {
        problems.push(Problem::new("", "it is empty; give it a text, a question or a goal"));
    }
    problems
}

async fn play_step(
    lesson: &Lesson,
    index: usize,
    processes: &mut Processes,
) -> Result<Vec<Problem>, Problem> {
    let step = &lesson.steps[index];
    let start = Rehearsal::at_start_of(lesson, index)?;
    if step.program.is_some() {
        let found = prove_program(step, &start.board.document(), processes).await;
        return Ok(found.unwrap_or_else(|problem| vec![problem]));
    }
    let end = Rehearsal::at_end_of(lesson, index)?;
    let mut problems = unknown_cards(step, &start.board.document());
    problems.extend(unusable_settings(step, &start.board.document()));
    for (at, _) in step.solution.iter().enumerate().filter(|(_, next)| !step.offers(next)) {
        problems.push(Problem::new(format!("solution[{at}]"), "the step has no control for this move"));
    }
    match &step.goal {
        Some(_) if step.is_fix() => problems.extend(faults_of_fix(lesson, index, &start, &end)?),
        Some(goal) => problems.extend(faults_of_goal(lesson, index, goal, start, &end)),
        None => {}
    }
    problems.extend(mismarked_answers(step, end.timeline()));
    Ok(problems)
}

const MET_AT_START: &str = "it is met without the solution";

fn missed(cause: &str) -> Problem {
    Problem::new("solution", format!("it misses the goal: {cause}"))
}

fn faults_of_fix(
    lesson: &Lesson,
    index: usize,
    start: &Rehearsal,
    end: &Rehearsal,
) -> Result<Vec<Problem>, Problem> {
    let (given, solved) =
        (judge(lesson, index, &start.board.document())?, judge(lesson, index, &end.board.document())?);
    let at_start = match given.grade {
        Grade::Passed => Some(Problem::new("goal", MET_AT_START)),
        Grade::Unknown => {
            Some(Problem::new("goal", format!("it may be met without the solution. {}", given.reason)))
        }
        Grade::Failed => None,
    };
    let at_end = match solved.grade {
        Grade::Passed => None,
        Grade::Unknown => Some(Problem::new("solution", format!("it cannot pass. {}", solved.reason))),
        Grade::Failed => Some(missed(&solved.reason)),
    };
    Ok(at_start.into_iter().chain(at_end).collect())
}

fn faults_of_goal(
    lesson: &Lesson,
    index: usize,
    goal: &Goal,
    mut start: Rehearsal,
    end: &Rehearsal,
) -> Vec<Problem> {
    // Where there is something to do, merely waiting must not be enough.
    let is_free = match lesson.steps[index].solution.iter().all(Move::is_wait) {
        true => Condition::all_hold(&goal.when, start.timeline()),
        false => start.meets_by_waiting(&goal.when),
    };
    let beyond_learner = || {
        let cause = match Rehearsal::as_learner_ends(lesson, index) {
            Ok(end) => Condition::first_miss(&goal.when, end.timeline()).map(|miss| {
                format!(
                    "{miss}. No button sets recover_after_ms, and time passes only while something is due"
                )
            })?,
            Err(problem) => problem.cause,
        };
        Some(Problem::new("solution", format!("a learner cannot do this in the page: {cause}")))
    };
    let miss = Condition::first_miss(&goal.when, end.timeline()).map(|miss| missed(&miss));
    is_free
        .then(|| Problem::new("goal", MET_AT_START))
        .into_iter()
        .chain(miss.or_else(beyond_learner))
        .collect()
}

pub(super) fn mismarked_answers(step: &Step, end: &Timeline) -> Vec<Problem> {
    let answers = step.question.iter().flat_map(|question| &question.answers);
    let mut problems = Vec::new();
    for (at, answer) in answers.enumerate().filter(|(_, answer)| !answer.claim.is_empty()) {
        let cause = match (answer.right, Condition::first_miss(&answer.claim, end)) {
            (true, Some(miss)) => format!("it is marked right, but {miss}"),
            (false, None) => "it is marked wrong, but its claim holds".into(),
            _ => continue,
        };
        problems.push(Problem::new(format!("question.answers[{at}]"), cause));
    }
    problems
}

/// A misspelt name would read as 0 for ever. Where the learner edits the board, the card may come later.
pub(super) fn unknown_cards(step: &Step, board: &Scenario) -> Vec<Problem> {
    let unknown = |condition: &Condition| {
        let card = condition.missing_card(board).filter(|_| !step.edit)?;
        Some(Problem::new("", format!("\"{condition}\" needs a {card} on the board")))
    };
    step.conditions().filter_map(unknown).collect()
}

fn unusable_settings(step: &Step, board: &Scenario) -> Vec<Problem> {
    let mut problems = Vec::new();
    for (index, setting) in step.settings.iter().enumerate() {
        let refusal = setting.values.iter().find_map(|value| with_value(board, &setting.path, value).err());
        let cause = match refusal {
            Some(problem) => problem.to_string(),
            None if setting.chosen(board).is_none() => "the board starts with none of its values".into(),
            None => continue,
        };
        problems.push(Problem::new(format!("settings[{index}]"), cause));
    }
    problems
}
