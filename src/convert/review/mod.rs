//! What is probably wrong with a topology, and a small scenario that shows each fault happening.

mod carry;
mod cycles;
mod dead_letters;
mod demonstration;
mod exchanges;
mod finding;
mod key_tree;
mod plugins;
mod policies;
mod refusals;
mod retries;
mod routes;
mod settings;
mod stage;
mod streams;
mod survey;
mod upgrade;
mod upgrade_runs;

use serde::{Deserialize, Serialize};

pub use self::carry::carry_over;
pub use self::demonstration::Demonstration;
pub use self::finding::{FindingGroup, Flaw, ReviewFinding, Severity};
use self::survey::Survey;
pub use self::upgrade::{Case, Change, ChangeKind, Upgrade};
use super::definitions::{Export, ExportOptions, export, notes};
use crate::broker::{Name, Version};
use crate::scenario::{Problem, Scenario};

/// All that is worth knowing about a topology before it goes to a real broker.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Review {
    /// The worst come first, and those with the same cause stand together.
    pub findings: Vec<ReviewFinding>,
    /// The findings' causes, in the same order.
    pub groups: Vec<FindingGroup>,
    /// What is not simulated, or does not exist.
    pub notes: Vec<Name>,
    /// What RabbitMQ with no plugins would refuse in an export.
    pub refused: Vec<Name>,
    /// What an export does not hold.
    pub left_out: Vec<Name>,
    /// What differs for the board between RabbitMQ 4.2 and 4.3, whichever it is on.
    pub upgrade: Upgrade,
}

/// What a demonstration shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Shown {
    /// By its place among the findings of the scenario's review.
    Finding(usize),
    /// One case of a change, as it goes on one version.
    Change { kind: ChangeKind, case: usize, rabbitmq: Version },
}

pub fn review(scenario: &Scenario) -> Result<Review, Problem> {
    let survey = Survey::of(scenario)?;
    let findings: Vec<_> = survey.findings().into_iter().map(|found| found.finding).collect();
    let Export { refused, left_out, .. } = export(scenario, &ExportOptions::default());
    Ok(Review {
        groups: FindingGroup::of(&findings),
        findings,
        notes: notes(scenario),
        refused,
        left_out,
        upgrade: survey.upgrade(),
    })
}

/// `index` counts among the findings that [`review`] gives for the same scenario.
pub fn demonstrate(scenario: &Scenario, index: usize) -> Result<Demonstration, Problem> {
    let survey = Survey::of(scenario)?;
    let found = (survey.findings().into_iter().nth(index))
        .ok_or_else(|| Problem::new("index", format!("the review has no finding {index}")))?;
    Ok(survey.stage(&found.finding.node, found.recipe))
}

pub fn show(scenario: &Scenario, shown: Shown) -> Result<Demonstration, Problem> {
    let (kind, case, rabbitmq) = match shown {
        Shown::Finding(index) => return demonstrate(scenario, index),
        Shown::Change { kind, case, rabbitmq } => (kind, case, rabbitmq),
    };
    let survey = Survey::of(scenario)?;
    let met = survey.changes().remove(&kind).and_then(|cases| cases.into_iter().nth(case));
    let (node, letter) = met.and_then(|met| Some((met.case.node?, met.letter))).ok_or_else(|| {
        Problem::new("case", format!("the review has no case {case} of that change to run"))
    })?;
    Ok(survey.stage_change(kind, &node, letter, rabbitmq))
}
