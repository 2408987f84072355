//! What is probably wrong with a topology, and a small scenario that shows each fault happening.

mod dangling;
mod dead_letters;
mod demonstration;
mod policies;
mod routing;

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use self::demonstration::Recipe;
use super::definitions::{Export, ExportOptions, export, notes};
use crate::broker::{Broker, FieldValue, Message, Name, Properties, Route, Table};
use crate::scenario::{
    Binding, Edge, EdgeKind, Exchange, NodeId, NodeKind, Problem, Queue, Scenario, built_in_type,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Flaw {
    BindingDangling,
    DeadLetterMissing,
    DeadLetterUnrouted,
    ExpiryCycle,
    DeliveryLimitDrops,
    AlternateMissing,
    AlternateUnrouted,
    NoBindings,
    PolicyHidden,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ReviewFinding {
    pub flaw: Flaw,
    pub node: NodeId,
    pub text: Name,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Demonstration {
    /// The part of the board that matters, with clients that provoke the fault unprompted.
    pub scenario: Scenario,
    /// What to watch for, and whatever was changed to make it quick.
    pub caption: Name,
}

/// All that is worth knowing about a topology before it goes to a real broker.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Review {
    /// Dangling bindings come first, then those about dead letters.
    pub findings: Vec<ReviewFinding>,
    /// What is not simulated, or does not exist.
    pub notes: Vec<Name>,
    /// What RabbitMQ with no plugins would refuse in an export.
    pub refused: Vec<Name>,
    /// What an export cannot hold.
    pub left_out: Vec<Name>,
}

pub fn review(scenario: &Scenario) -> Result<Review, Problem> {
    let findings = Survey::of(scenario)?.findings().into_iter().map(|(finding, _)| finding).collect();
    let Export { refused, left_out, .. } = export(scenario, &ExportOptions::default());
    Ok(Review { findings, notes: notes(scenario), refused, left_out })
}

/// `index` counts among the findings that [`review`] gives for the same scenario.
pub fn demonstrate(scenario: &Scenario, index: usize) -> Result<Demonstration, Problem> {
    let survey = Survey::of(scenario)?;
    let (finding, recipe) = (survey.findings().into_iter().nth(index))
        .ok_or_else(|| Problem::new("index", format!("the review has no finding {index}")))?;
    Ok(survey.stage(&finding.node, recipe))
}

type Found = (ReviewFinding, Recipe);

fn found(flaw: Flaw, node: &NodeId, text: String, recipe: Recipe) -> Found {
    (ReviewFinding { flaw, node: node.clone(), text: text.into() }, recipe)
}

/// A scenario, indexed for the questions that a review asks.
struct Survey<'a> {
    scenario: &'a Scenario,
    broker: Broker,
    exchanges: BTreeMap<Name, &'a Exchange>,
    queues: BTreeMap<Name, &'a Queue>,
    /// Bindings, and dead-letter and alternate routes, by where they start.
    leaving: BTreeMap<NodeId, Vec<Edge>>,
    entering: BTreeMap<NodeId, Vec<&'a Binding>>,
    /// The exchanges from which some message can get to a queue, or to something that is not simulated.
    leading_somewhere: BTreeSet<Name>,
    /// The exchanges where a key alone does not tell whether a message is routed.
    unclear: BTreeSet<Name>,
}

impl<'a> Survey<'a> {
    fn of(scenario: &'a Scenario) -> Result<Self, Problem> {
        let mut survey = Self {
            scenario,
            broker: scenario.declared()?,
            exchanges: scenario.exchanges.iter().map(|it| (it.name.clone(), it)).collect(),
            queues: scenario.queues.iter().map(|it| (it.name.clone(), it)).collect(),
            leaving: BTreeMap::new(),
            entering: BTreeMap::new(),
            leading_somewhere: BTreeSet::new(),
            unclear: BTreeSet::new(),
        };
        for edge in scenario.routes() {
            if matches!(
                edge.kind,
                EdgeKind::Binding(_) | EdgeKind::DeadLetter { .. } | EdgeKind::Alternate { .. }
            ) {
                survey.leaving.entry(edge.from.clone()).or_default().push(edge);
            }
        }
        for binding in &scenario.bindings {
            let [_, destination] = binding.ends();
            survey.entering.entry(destination).or_default().push(binding);
        }
        survey.leading_somewhere = survey.find_leading_somewhere();
        survey.unclear = survey.find_unclear();
        Ok(survey)
    }

    fn findings(&self) -> Vec<Found> {
        let mut findings = self.dead_letter_findings();
        findings.extend(self.dangling_findings());
        findings.extend(self.routing_findings());
        findings.extend(self.policy_findings());
        findings.sort_by_key(|(finding, _)| finding.flaw);
        findings
    }

    fn leaving(&self, node: &NodeId) -> &[Edge] {
        self.leaving.get(node).map_or(&[], Vec::as_slice)
    }

    fn exists(&self, node: &NodeId) -> bool {
        match node.kind {
            NodeKind::Queue => self.queues.get(&node.name).is_some_and(|it| !it.missing),
            _ => {
                built_in_type(&node.name).is_some()
                    || self.exchanges.get(&node.name).is_some_and(|it| !it.missing)
            }
        }
    }

    /// It exists, but the simulation cannot say what it does with a message.
    fn is_opaque(&self, node: &NodeId) -> bool {
        self.exists(node)
            && match node.kind {
                NodeKind::Queue => self.queues.get(&node.name).is_some_and(|it| !it.is_simulated()),
                _ => self.exchanges.get(&node.name).is_some_and(|it| !it.is_simulated()),
            }
    }

    fn exchange_type(&self, name: &str) -> &str {
        self.exchanges.get(name).map(|it| &*it.kind).or(built_in_type(name)).unwrap_or("direct")
    }

    fn setting(&self, queue: &str, key: &str) -> Option<FieldValue> {
        self.broker.query_queue_settings(queue).into_iter().find(|it| *it.key == *key).map(|it| it.value)
    }

    fn route(&self, letter: &Letter) -> Route {
        let properties = Properties { headers: Some(letter.headers.clone().into()), ..Properties::default() };
        let (exchange, routing_key) = (letter.exchange.clone(), letter.key.clone());
        self.broker.query_route(&Message { exchange, routing_key, properties, ..Message::default() }, false)
    }
}

/// The address of a message.
#[derive(Clone, Default)]
struct Letter {
    exchange: Name,
    key: Name,
    headers: Table,
}

impl Letter {
    fn straight_to(queue: &Name) -> Self {
        Self { key: queue.clone(), ..Self::default() }
    }
}
