//! Judging a "fix it" goal: the same workload, then the checker, then a run of the design.

use serde::{Deserialize, Serialize};

use super::{Lesson, Rehearsal, Step, with_value};
use crate::check::{Finding, check};
use crate::scenario::{Consumer, Problem, Publisher, Scenario};
use crate::sim::Run;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Verdict {
    pub passed: bool,
    /// A sentence for the learner.
    pub reason: String,
    /// A run of the design that shows the failure.
    pub run: Option<Run>,
    /// What goes wrong in that run.
    pub finding: Option<Finding>,
}

const FINDINGS: [(Finding, &str); 4] = [
    (Finding::Loss, "The checker found a run that loses a job."),
    (Finding::Livelock, "The checker found a run in which a message circles for ever."),
    (Finding::Unfinished, "The checker found a run in which a job that could succeed never gets done."),
    (Finding::Duplicate, "The checker found a run in which a job is done twice."),
];

fn fail(reason: impl Into<String>, found: Option<(&Run, Finding)>) -> Result<Verdict, Problem> {
    let (run, finding) = found.unzip();
    Ok(Verdict { passed: false, reason: reason.into(), run: run.cloned(), finding })
}

/// Judges the learner's design for one step.
pub fn judge(lesson: &Lesson, index: usize, design: &Scenario) -> Result<Verdict, Problem> {
    let not_a_fix = || Problem::new(format!("steps[{index}]"), "there is no goal here for the checker");
    let step = lesson.steps.get(index).ok_or_else(not_a_fix)?;
    let goal = step.goal.as_ref().ok_or_else(not_a_fix)?;
    let bounds = goal.check.as_ref().ok_or_else(not_a_fix)?;

    let given = Rehearsal::at_start_of(lesson, index)?.board.document();
    if let Some(changed) = changed_workload(&with_choices(&given, step, design)?, design) {
        return fail(format!("The workload and faults must stay as they were, but {changed} changed."), None);
    }
    let report = check(design, bounds, &mut |_| {})?;
    for (finding, reason) in FINDINGS {
        if let Some(run) = report.run(finding).filter(|_| goal.once || finding != Finding::Duplicate) {
            return fail(reason, Some((run, finding)));
        }
    }
    if !report.complete {
        return fail(format!("The search stopped after {} states without finishing.", report.states), None);
    }
    if !Rehearsal::new(design)?.run_until(&goal.when) {
        return fail("Nothing is lost, but the run does not end as the task asks. Run it and see.", None);
    }
    let bad = if goal.once { "lost, stuck or done twice" } else { "lost or stuck" };
    let reason = format!(
        "The checker tried every order of up to {} and {}, and found no job {bad}.",
        counted(bounds.jobs, "job"),
        if bounds.faults.is_empty() { "no faults".into() } else { counted(bounds.max_faults, "fault") },
    );
    Ok(Verdict { passed: true, reason, run: None, finding: None })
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
        restart_after_ms: theirs.restart_after_ms,
        idempotent: theirs.idempotent,
        position: theirs.position,
        ..given.clone()
    };
    allowed == *theirs
}
