//! Judging a "fix it" goal: the same workload, then the checker, then a run of the design.

use serde::{Deserialize, Serialize};

use super::trial::Trial;
use super::{Condition, Goal, Lesson, Rehearsal, Step, with_value};
use crate::check::{Answer, Bounds, Doubt, Finding, Report, check};
use crate::scenario::{Consumer, FaultKind, Problem, Publisher, Scenario};
use crate::sim::{Event, EventKind, Playground, Processes, Run, block_on};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Grade {
    Passed,
    Failed,
    /// The run or the checker could not tell, which is never a pass.
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Verdict {
    pub grade: Grade,
    /// Sentences for the learner.
    pub reason: String,
    /// A run of the design that shows the failure.
    pub run: Option<Run>,
    /// What goes wrong in that run.
    pub finding: Option<Finding>,
}

impl Verdict {
    pub(super) fn new(grade: Grade, reason: String) -> Self {
        Self { grade, reason, run: None, finding: None }
    }

    pub(super) fn unknown(cause: &str) -> Self {
        Self::new(Grade::Unknown, format!("{cause} So Warren could not tell, which is not a pass."))
    }

    pub fn passed(&self) -> bool {
        self.grade == Grade::Passed
    }
}

/// In the order in which a learner should mend them.
const FINDINGS: [Finding; 4] = [Finding::Loss, Finding::Livelock, Finding::Unfinished, Finding::Duplicate];

/// Judges the learner's design for one step, where no program can be run.
pub fn judge(lesson: &Lesson, index: usize, design: &Scenario) -> Result<Verdict, Problem> {
    block_on(judge_with(lesson, index, design, &mut Processes::none()))
}

/// In a step with a program, only that program's language and source are taken from `design`.
pub async fn judge_with(
    lesson: &Lesson,
    index: usize,
    design: &Scenario,
    processes: &mut Processes,
) -> Result<Verdict, Problem> {
    let within = |problem: Problem| problem.within(&format!("steps[{index}]"));
    let not_a_fix = || within(Problem::new("", "there is no goal here for the checker"));
    let step = lesson.steps.get(index).ok_or_else(not_a_fix)?;
    let goal = step.goal.as_ref().ok_or_else(not_a_fix)?;
    let given = Rehearsal::at_start_of(lesson, index)?.board.document();
    if let Some(exercise) = &step.program {
        let theirs = design.program(&exercise.name).ok_or_else(not_a_fix)?;
        let design = exercise.board_with(&given, theirs.language, &theirs.source).map_err(within)?;
        let trial = Trial::run(exercise, &design, processes).await?;
        return trial.verdict(goal, processes).await.map_err(within);
    }

    let bounds = goal.check.as_ref().ok_or_else(not_a_fix)?;
    if let Some(changed) = changed_workload(&with_choices(&given, step, design)?, design) {
        let reason = format!("The workload and faults must stay as they were, but {changed} changed.");
        return Ok(Verdict::new(Grade::Failed, reason));
    }
    let report = check(design, bounds, &mut |_| {}).map_err(|it| within(it.within("goal.check")))?;
    if let Some(failure) = failure_in(&report, goal, design) {
        return Ok(failure);
    }
    if let Some(miss) = missed_in_a_run(goal, design)? {
        let reason = format!("A run of this design does not end as the task asks: {miss}.");
        return Ok(Verdict::new(Grade::Failed, reason));
    }
    Ok(undecided(&report, goal, "design").unwrap_or_else(|| passed_search(bounds, goal, design)))
}

fn forbidden(goal: &Goal) -> impl Iterator<Item = Finding> {
    let order = goal.check.as_ref().is_some_and(|bounds| bounds.order).then_some(Finding::OutOfOrder);
    FINDINGS.into_iter().filter(|finding| goal.once || *finding != Finding::Duplicate).chain(order)
}

pub(super) fn failure_in(report: &Report, goal: &Goal, design: &Scenario) -> Option<Verdict> {
    let (finding, run) = forbidden(goal).find_map(|finding| Some((finding, report.run(finding)?)))?;
    let events = events_of(design, run).unwrap_or_default();
    let struck = events.iter().find_map(struck_line).unwrap_or_default();
    let reason = format!("The checker found a run {}.{struck}", what_goes_wrong(finding, &events));
    Some(Verdict { run: Some(run.clone()), finding: Some(finding), ..Verdict::new(Grade::Failed, reason) })
}

/// `subject` is what the learner changed: "design" or "program".
pub(super) fn undecided(report: &Report, goal: &Goal, subject: &str) -> Option<Verdict> {
    forbidden(goal).find_map(|finding| {
        let Answer::CouldNotTell { doubt, why, what_to_try } = report.answer(finding) else { return None };
        // A learner cannot change the bounds, or search a copy of the board.
        let advice = match doubt {
            Doubt::EndlessJobs => what_to_try.clone(),
            Doubt::LengthLimit { .. } => format!("Try a {subject} without that limit."),
            _ => format!("Try a simpler {subject}."),
        };
        let reason = format!(
            "The checker could not tell whether this {subject} is safe, which is not a pass. {why} {advice}"
        );
        Some(Verdict::new(Grade::Unknown, reason))
    })
}

pub(super) fn passed_search(bounds: &Bounds, goal: &Goal, design: &Scenario) -> Verdict {
    let jobs = counted(bounds.jobs, "message");
    let faults =
        if bounds.faults.is_empty() { "no faults".into() } else { counted(bounds.max_faults, "fault") };
    let tried = match design.programs.is_empty() {
        true => format!("tried every order of up to {jobs} and {faults}"),
        false => format!("ran your code again with {faults}, at each point of the first {jobs}"),
    };
    let reason = format!(
        "The checker {tried}. Each message that can succeed was done{}.",
        if goal.once { ", and none twice" } else { "" },
    );
    Verdict::new(Grade::Passed, reason)
}

fn missed_in_a_run(goal: &Goal, design: &Scenario) -> Result<Option<String>, Problem> {
    let mut rehearsal = Rehearsal::new(design)?;
    rehearsal.run_until(&goal.when);
    Ok(Condition::first_miss(&goal.when, rehearsal.timeline()))
}

fn what_goes_wrong(finding: Finding, events: &[Event]) -> String {
    match finding {
        Finding::Loss => "that loses a message".into(),
        Finding::Unfinished => "in which a message that could succeed never gets done".into(),
        Finding::Duplicate => "in which a message is done twice".into(),
        Finding::OutOfOrder => "in which a message is done after a later one with the same key".into(),
        Finding::Livelock => match consumer_that_never_settles(events) {
            Some(consumer) => format!(
                "in which {consumer} never settles a message. The queue keeps it, and delivers it again after \
                 each consumer timeout"
            ),
            None => "in which a message circles for ever".into(),
        },
    }
}

fn events_of(design: &Scenario, run: &Run) -> Option<Vec<Event>> {
    let mut board = Playground::new(design.clone()).ok()?;
    board.replay(run).ok()?;
    Some(board.timeline().events().iter().cloned().collect())
}

/// A sentence, after a space, for a fault that strikes a program.
fn struck_line(event: &Event) -> Option<String> {
    let (EventKind::Fault { kind, target }, Some(cause)) = (&event.kind, &event.cause) else { return None };
    let is_crash = matches!(kind, FaultKind::ConsumerCrash | FaultKind::PublisherCrash);
    let fate = if is_crash { "crashes" } else { "loses its connection" };
    Some(format!(" In it, {target} {fate} at line {}.", cause.line))
}

/// Such a loop takes half an hour for each round, so on the board it looks like a stall.
fn consumer_that_never_settles(events: &[Event]) -> Option<String> {
    events.iter().find_map(|event| match &event.kind {
        EventKind::LeftUnacked { client } => Some(client.to_string()),
        _ => None,
    })
}

fn counted(count: u32, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The given board with the learner's choice for each setting: what a step offers to change is not workload.
fn with_choices(given: &Scenario, step: &Step, design: &Scenario) -> Result<Scenario, Problem> {
    step.settings.iter().try_fold(given.clone(), |board, setting| match setting.chosen(design) {
        Some(index) => with_value(&board, &setting.path, &setting.values[index]),
        None => Ok(board),
    })
}

/// Names the first part of the workload or faults that differs. Safeguards and new topology are free.
fn changed_workload(given: &Scenario, design: &Scenario) -> Option<String> {
    let publisher = given
        .publishers
        .iter()
        .find(|given| design.publisher(&given.name).is_none_or(|theirs| !same_publishing(given, theirs)));
    let consumer = given
        .consumers
        .iter()
        .find(|given| design.consumer(&given.name).is_none_or(|theirs| !same_work(given, theirs)));
    let binding = given.bindings.iter().find(|binding| !design.bindings.contains(binding));
    let clients = |board: &Scenario| (board.publishers.len(), board.consumers.len());
    let timing = |board: &Scenario| (board.seed, board.latency_ms, board.store_ms);
    let changes = [
        publisher.map(|publisher| format!("what {} publishes", publisher.name)),
        consumer.map(|consumer| format!("the work that {} does", consumer.name)),
        binding.map(|binding| format!("the binding from {} to {}", binding.source, binding.destination)),
        (clients(given) != clients(design)).then(|| "the number of clients".into()),
        (given.faults != design.faults || given.chaos != design.chaos).then(|| "the faults".into()),
        (timing(given) != timing(design)).then(|| "the seed or the timing".into()),
    ];
    changes.into_iter().flatten().next()
}

/// Lists the safeguards, so that a field added later counts as workload until someone decides otherwise.
fn same_publishing(given: &Publisher, theirs: &Publisher) -> bool {
    let mut allowed = Publisher {
        confirms: theirs.confirms,
        batch_size: theirs.batch_size,
        window: theirs.window,
        mandatory: theirs.mandatory,
        retry: theirs.retry,
        max_attempts: theirs.max_attempts,
        outbox: theirs.outbox,
        position: theirs.position,
        ..given.clone()
    };
    allowed.properties.delivery_mode = theirs.properties.delivery_mode;
    allowed == *theirs
}

fn same_work(given: &Consumer, theirs: &Consumer) -> bool {
    let allowed = Consumer {
        prefetch: theirs.prefetch,
        ack: theirs.ack,
        on_failure: theirs.on_failure,
        retry_routes: theirs.retry_routes.clone(),
        restart_after_ms: theirs.restart_after_ms,
        idempotent: theirs.idempotent,
        position: theirs.position,
        ..given.clone()
    };
    allowed == *theirs
}
