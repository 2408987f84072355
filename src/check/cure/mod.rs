//! Settings that remove a finding. Each is only a guess until a finished search of the changed design agrees.
//!
//! A failing run suggests a remedy, the changed design is searched, and any run that still fails suggests the
//! next. So every change is made at a place where some run went wrong. Then whatever can be spared is taken
//! away again.

mod differences;
mod order;
mod parking;
mod safeguard;
mod sharding;
mod suspects;
mod trial;

use serde::{Deserialize, Serialize};

pub use differences::Difference;
pub use safeguard::Safeguard;
pub use sharding::idle_shards;
use trial::{Trial, Trials};

use super::{Answer, Bounds, Finding, Report};
use crate::broker::Name;
use crate::scenario::{FaultKind, Problem, Scenario};
use crate::sim::{MoveKind, RecordedStep, Run, StepKind};

/// More than this are no help to someone who has to choose one.
const MOST_ALTERNATIVES: usize = 3;

/// A safeguard, with the nodes it is set on.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Step {
    safeguard: Safeguard,
    nodes: Vec<Name>,
}

/// What a search of the changed design says about the finding.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(tag = "removes", rename_all = "kebab-case")]
pub enum Proof {
    /// No run within the bounds shows it.
    Everywhere,
    /// The same, for the jobs of these publishers. Nothing is claimed about the others.
    InFlow { publishers: Vec<Name> },
    /// For order, where no setting is enough: the run that was found is gone, and one with these faults is left.
    ThisRun { faults_left: Vec<FaultKind> },
    /// The search found no run that shows it, but could not rule one out.
    CouldNotTell { why: String, what_to_try: String },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Cure {
    /// Each safeguard, with the nodes it is set on.
    pub changes: Vec<(Safeguard, Vec<Name>)>,
    /// Every setting that changes, as before and after.
    pub differences: Vec<Difference>,
    /// The design with the changes made.
    pub scenario: Scenario,
    pub proof: Proof,
    /// What a search of that design still finds.
    pub remaining: Vec<Finding>,
    /// The other findings about which that search could not tell.
    pub unknown: Vec<Finding>,
}

/// What came of trying settings against a finding.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Attempts {
    pub cures: Vec<Cure>,
    /// Every search finished and no remedy was left untried, so an empty list means that none of them helps.
    pub complete: bool,
    pub states: u64,
}

/// The cures that a finished search shows to remove a finding from the whole design.
pub fn cures(
    scenario: &Scenario,
    bounds: &Bounds,
    finding: Finding,
    progress: &mut dyn FnMut(u64),
) -> Result<Vec<Cure>, Problem> {
    let mut cures = try_cures(scenario, bounds, finding, None, &mut |states, _| progress(states))?.cures;
    cures.retain(|cure| cure.proof == Proof::Everywhere);
    Ok(cures)
}

/// Also gives changes that cure only one flow, or about which the search could not tell. `run` shows the
/// finding, if one is known already. `watch` hears the number of states, and the cures whenever they change.
pub fn try_cures(
    scenario: &Scenario,
    bounds: &Bounds,
    finding: Finding,
    run: Option<Run>,
    watch: &mut dyn FnMut(u64, Option<&[Cure]>),
) -> Result<Attempts, Problem> {
    scenario.validate()?;
    bounds.validate()?;
    let bounds = &Bounds { order: bounds.order || finding == Finding::OutOfOrder, ..bounds.clone() };
    let mut trials = Trials::new(scenario, bounds, finding, watch);
    let run = run.or_else(|| trials.search(scenario)?.run(finding).cloned());
    let mut cures = run.as_ref().map(|run| cures_of_run(&mut trials, run)).unwrap_or_default();
    if let Some(run) = run.filter(|_| finding == Finding::OutOfOrder && cures.is_empty()) {
        cures = cures_of_its_cause(&mut trials, bounds, &run);
    }
    Ok(Attempts { cures, complete: trials.complete, states: trials.states })
}

fn faults_in(run: &Run) -> Vec<FaultKind> {
    let strikes = |kind: &FaultKind| {
        let is_it = |step: &RecordedStep| step.what == StepKind::Fault(*kind);
        run.moves.iter().any(|it| matches!(&it.kind, MoveKind::Step(step) if is_it(step)))
    };
    FaultKind::ALL.into_iter().filter(strikes).collect()
}

/// Some faults break order whatever the settings. That must not hide the cure for a run that needs none of them.
fn cures_of_its_cause(trials: &mut Trials, bounds: &Bounds, run: &Run) -> Vec<Cure> {
    let (fewer, finding) = (Bounds { faults: faults_in(run), ..bounds.clone() }, trials.finding);
    let quiet = &mut |_, _: Option<&[Cure]>| {};
    let mut narrow = Trials::new(trials.original, &fewer, finding, quiet);
    let mut cures = if fewer == *bounds { Vec::new() } else { cures_of_run(&mut narrow, run) };
    trials.states += narrow.states;
    cures.retain(|cure| !matches!(cure.proof, Proof::CouldNotTell { .. }));
    cures.retain_mut(|cure| {
        let Some(report) = trials.search(&cure.scenario) else { return false };
        cure.proof = match (report.answer(finding).clone(), report.run(finding)) {
            (_, Some(left)) => Proof::ThisRun { faults_left: faults_in(left) },
            (Answer::CouldNotTell { why, what_to_try, .. }, _) => Proof::CouldNotTell { why, what_to_try },
            _ => Proof::Everywhere,
        };
        (cure.remaining, cure.unknown) = Default::default();
        if report.run(finding).is_none() {
            cure.note(&report, finding);
        }
        true
    });
    cures
}

fn cures_of_run(trials: &mut Trials, run: &Run) -> Vec<Cure> {
    let (scenario, finding) = (trials.original, trials.finding);
    let everyone: Vec<_> = scenario.publishers.iter().map(|publisher| publisher.name.clone()).collect();
    let mut cures = Vec::new();
    if let Some((flow, remedies)) = trials.diagnose(scenario, run) {
        let mut found: Vec<Trial> = Vec::new();
        for remedy in remedies {
            let Some(trial) = trials.cure(&[], remedy, &flow) else { continue };
            if found.iter().all(|earlier| !trial.includes(earlier)) {
                cures.push(describe(scenario, &trial, finding, flow.len() < everyone.len(), &flow));
                trials.tell(&cures);
                found.push(trial);
            }
            if found.len() == MOST_ALTERNATIVES {
                break;
            }
        }
        let others: Vec<_> = everyone.into_iter().filter(|publisher| !flow.contains(publisher)).collect();
        let proven = found.into_iter().find(|trial| trial.is_proven(finding));
        if let Some(first) = proven.filter(|_| !others.is_empty()) {
            extend(trials, &mut cures, first, others);
        }
    }
    cures
}

/// Looks at the other flows. If they are sound, the cures of the first hold for the whole design. If they
/// fail too, one more cure mends them all.
fn extend(trials: &mut Trials, cures: &mut Vec<Cure>, first: Trial, mut others: Vec<Name>) -> Option<()> {
    let (original, finding) = (trials.original, trials.finding);
    let mut reports = vec![first.report.clone()];
    let (own_steps, mut whole) = (first.steps.len(), first);
    while !others.is_empty() {
        let rest = trial::with_only(&whole.scenario, &others);
        let report = trials.search(&rest)?;
        let Some(run) = report.run(finding) else {
            (*report.answer(finding) == Answer::None).then_some(())?;
            reports.push(report);
            break;
        };
        let (flow, remedies) = trials.diagnose(&rest, run)?;
        let mut attempts = remedies.into_iter().filter_map(|remedy| trials.cure(&whole.steps, remedy, &flow));
        whole = attempts.find(|trial| trial.is_proven(finding))?;
        reports.push(whole.report.clone());
        others.retain(|publisher| !flow.contains(publisher));
    }
    if whole.steps.len() > own_steps {
        let mut cure = describe(original, &whole, finding, false, &[]);
        reports.iter().for_each(|report| cure.note(report, finding));
        cures.push(cure);
        return Some(());
    }
    for cure in cures.iter_mut().filter(|cure| matches!(cure.proof, Proof::InFlow { .. })) {
        cure.proof = Proof::Everywhere;
        reports[1..].iter().for_each(|report| cure.note(report, finding));
    }
    Some(())
}

fn describe(original: &Scenario, trial: &Trial, finding: Finding, is_partial: bool, flow: &[Name]) -> Cure {
    let mut steps = trial.steps.clone();
    steps.sort_by_key(|step| step.safeguard);
    let changes = steps.chunk_by(|one, other| one.safeguard == other.safeguard);
    let changes: Vec<(_, Vec<_>)> = changes
        .map(|alike| (alike[0].safeguard, alike.iter().flat_map(|step| step.nodes.clone()).collect()))
        .collect();
    let touched: Vec<_> = changes.iter().flat_map(|(_, nodes)| nodes).collect();
    let proof = match trial.report.answer(finding).clone() {
        Answer::CouldNotTell { why, what_to_try, .. } => Proof::CouldNotTell { why, what_to_try },
        _ if is_partial => Proof::InFlow { publishers: flow.to_vec() },
        _ => Proof::Everywhere,
    };
    let differences = differences::differences(original, &trial.scenario, &touched);
    let mut cure = Cure {
        changes,
        differences,
        scenario: trial.scenario.clone(),
        proof,
        remaining: Vec::new(),
        unknown: Vec::new(),
    };
    cure.note(&trial.report, finding);
    cure
}

impl Cure {
    /// Adds what the search of one part of the changed design says about the other findings.
    fn note(&mut self, report: &Report, cured: Finding) {
        let others = || report.findings().filter(|other| *other != cured);
        self.remaining =
            others().filter(|it| self.remaining.contains(it) || report.run(*it).is_some()).collect();
        let is_open = |it: &Finding| self.unknown.contains(it) || *report.answer(*it) != Answer::None;
        self.unknown = others().filter(|it| is_open(it) && !self.remaining.contains(it)).collect();
    }
}
