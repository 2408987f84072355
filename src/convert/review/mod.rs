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
mod routes;
mod settings;
mod stage;
mod survey;

use serde::{Deserialize, Serialize};

pub use self::carry::carry_over;
pub use self::demonstration::Demonstration;
pub use self::finding::{FindingGroup, Flaw, ReviewFinding, Severity};
use self::survey::Survey;
use super::definitions::{Export, ExportOptions, export, notes};
use crate::broker::Name;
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
}

pub fn review(scenario: &Scenario) -> Result<Review, Problem> {
    let findings: Vec<_> = Survey::of(scenario)?.findings().into_iter().map(|found| found.finding).collect();
    let Export { refused, left_out, .. } = export(scenario, &ExportOptions::default());
    Ok(Review { groups: FindingGroup::of(&findings), findings, notes: notes(scenario), refused, left_out })
}

/// `index` counts among the findings that [`review`] gives for the same scenario.
pub fn demonstrate(scenario: &Scenario, index: usize) -> Result<Demonstration, Problem> {
    let survey = Survey::of(scenario)?;
    let found = (survey.findings().into_iter().nth(index))
        .ok_or_else(|| Problem::new("index", format!("the review has no finding {index}")))?;
    Ok(survey.stage(&found.finding.node, found.recipe))
}
