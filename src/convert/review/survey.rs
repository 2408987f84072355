//! A scenario, indexed for the questions that a review asks.

use std::collections::{BTreeMap, BTreeSet};

use super::finding::Found;
use super::key_tree::Keys;
use super::routes::Routes;
use crate::broker::{BUILT_IN_EXCHANGES, Broker, EffectiveSettings, ExchangeKind, Name, Table};
use crate::convert::definitions::{did_you_mean, slip_for};
use crate::scenario::{
    Binding, EdgeKind, Exchange, NodeId, NodeKind, Policy, Problem, Queue, Scenario, built_in_type,
};

/// For how many undeclared names a similar one is sought. Each search reads every name.
const MOST_SUGGESTIONS: usize = 50;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Presence {
    Missing,
    Simulated,
    /// It exists, but the simulation cannot say what it does with a message.
    NotSimulated,
}

pub struct Survey<'a> {
    pub scenario: &'a Scenario,
    pub broker: Broker,
    pub exchanges: BTreeMap<Name, &'a Exchange>,
    pub queues: BTreeMap<Name, &'a Queue>,
    /// The ordinary policies.
    pub policies: BTreeMap<Name, &'a Policy>,
    /// Where bindings, dead letters and alternate exchanges lead from each node.
    pub leaving: BTreeMap<NodeId, Vec<NodeId>>,
    pub entering: BTreeMap<NodeId, Vec<&'a Binding>>,
    /// The queues that something on the board sends to through the default exchange.
    addressed: BTreeSet<Name>,
    /// For an undeclared node, the declared one whose name is nearly the same.
    lookalikes: BTreeMap<NodeId, Option<Name>>,
    pub routes: Routes<'a>,
}

/// The address of a message.
#[derive(Clone, Default)]
pub struct Letter {
    pub exchange: Name,
    pub key: Name,
    pub headers: Table,
}

impl Letter {
    pub fn straight_to(queue: &Name) -> Self {
        Self { key: queue.clone(), ..Self::default() }
    }
}

/// One way by which messages get into a queue.
pub struct WayIn<'a> {
    /// The routing keys that those messages can have.
    pub keys: Keys,
    pub example: Letter,
    /// The arguments of a headers binding, which those messages satisfy.
    pub conditions: Option<&'a Table>,
}

impl WayIn<'_> {
    pub fn straight_to(queue: &Name) -> Self {
        Self { keys: Keys::Exactly(queue.clone()), example: Letter::straight_to(queue), conditions: None }
    }
}

impl<'a> Survey<'a> {
    pub fn of(scenario: &'a Scenario) -> Result<Self, Problem> {
        let ordinary = scenario.policies.iter().filter(|it| !it.operator);
        let mut survey = Self {
            scenario,
            broker: scenario.declared()?,
            exchanges: scenario.exchanges.iter().map(|it| (it.name.clone(), it)).collect(),
            queues: scenario.queues.iter().map(|it| (it.name.clone(), it)).collect(),
            policies: ordinary.map(|it| (it.name.clone(), it)).collect(),
            leaving: BTreeMap::new(),
            entering: BTreeMap::new(),
            addressed: BTreeSet::new(),
            lookalikes: BTreeMap::new(),
            routes: Routes::default(),
        };
        for edge in scenario.routes() {
            survey.seek_lookalike(&edge.from);
            survey.seek_lookalike(&edge.to);
            if let EdgeKind::Binding(index) = edge.kind {
                survey.entering.entry(edge.to.clone()).or_default().push(&scenario.bindings[index]);
            } else if edge.to.kind == NodeKind::Queue {
                survey.addressed.insert(edge.to.name.clone());
            }
            if [&edge.from, &edge.to]
                .iter()
                .all(|end| matches!(end.kind, NodeKind::Exchange | NodeKind::Queue))
            {
                survey.leaving.entry(edge.from).or_default().push(edge.to);
            }
        }
        survey.routes = Routes::of(&survey);
        Ok(survey)
    }

    fn seek_lookalike(&mut self, node: &NodeId) {
        let is_wanted = matches!(node.kind, NodeKind::Exchange | NodeKind::Queue)
            && self.lookalikes.len() < MOST_SUGGESTIONS
            && !self.exists(node)
            && !self.lookalikes.contains_key(node);
        if is_wanted {
            let declared: Vec<&Name> = match node.kind {
                NodeKind::Queue => self.queues.values().filter(|it| !it.missing).map(|it| &it.name).collect(),
                _ => self.exchanges.values().filter(|it| !it.missing).map(|it| &it.name).collect(),
            };
            self.lookalikes.insert(node.clone(), slip_for(&node.name, declared).cloned());
        }
    }

    pub fn findings(&self) -> Vec<Found> {
        let mut findings = self.dangling_findings();
        findings.extend(self.declaration_findings());
        findings.extend(self.dead_letter_findings());
        findings.extend(self.cycle_findings());
        findings.extend(self.retry_findings());
        findings.extend(self.exchange_findings());
        findings.extend(self.plugin_findings());
        findings.extend(self.setting_findings());
        findings.extend(self.stream_findings());
        findings.extend(self.policy_findings());
        findings.sort_by_key(|found| (found.finding.severity, found.finding.flaw));
        findings
    }

    pub fn presence(&self, node: &NodeId) -> Presence {
        let flags = match node.kind {
            NodeKind::Queue => self.queues.get(&node.name).map(|it| (it.missing, it.is_simulated())),
            _ if node.name.is_empty() || built_in_type(&node.name).is_some() => Some((false, true)),
            _ => self.exchanges.get(&node.name).map(|it| (it.missing, it.is_simulated())),
        };
        match flags {
            None | Some((true, _)) => Presence::Missing,
            Some((false, true)) => Presence::Simulated,
            Some((false, false)) => Presence::NotSimulated,
        }
    }

    pub fn exists(&self, node: &NodeId) -> bool {
        self.presence(node) != Presence::Missing
    }

    /// ` Did you mean "a"?` for an undeclared node, or nothing.
    pub fn suggestion(&self, node: &NodeId) -> String {
        did_you_mean(self.lookalikes.get(node).and_then(Option::as_ref))
    }

    /// Every exchange, also the built-in ones that have no card.
    pub fn exchange_nodes(&self) -> impl Iterator<Item = NodeId> {
        let built_in = BUILT_IN_EXCHANGES.iter().map(|(name, _)| Name::from(*name));
        self.exchanges.keys().cloned().chain(built_in).map(|name| NodeKind::Exchange.named(&name))
    }

    /// How an exchange matches its bindings, if that is known. A delayed exchange does so as the type it names.
    pub fn exchange_kind(&self, name: &str) -> Option<ExchangeKind> {
        match self.exchanges.get(name).filter(|it| !it.missing) {
            _ if name.is_empty() => Some(ExchangeKind::Direct),
            Some(exchange) => exchange.matches_as().filter(|_| exchange.is_simulated()),
            None => ExchangeKind::parse(built_in_type(name)?),
        }
    }

    pub fn alternate(&self, exchange: &str) -> Option<NodeId> {
        let name = self.broker.query_alternate_exchange(exchange)?.value.as_text()?;
        (!name.is_empty()).then(|| NodeKind::Exchange.named(name))
    }

    /// The queues that are simulated, each with what its arguments and policies come to.
    pub fn simulated_queues(&self) -> impl Iterator<Item = (NodeId, &EffectiveSettings)> {
        let names = self.scenario.queues.iter().filter(|it| it.is_simulated()).map(|queue| &queue.name);
        names.filter_map(|name| Some((NodeKind::Queue.named(name), self.broker.query_settings(name)?)))
    }

    pub fn dead_letters_expired(&self, queue: &str) -> bool {
        let settings = self.broker.query_settings(queue).filter(|_| self.queues[queue].is_simulated());
        settings.is_some_and(|it| it.message_ttl_ms.is_some() && it.dead_letter_exchange.is_some())
    }

    /// The policies that match a node, the one in force first.
    pub fn policies_matching(&self, node: &NodeId) -> Vec<&'a Policy> {
        let names = match node.kind {
            NodeKind::Queue => self.broker.query_queue_policies(&node.name),
            _ => self.broker.query_exchange_policies(&node.name),
        };
        names.iter().filter_map(|name| self.policies.get(name).copied()).collect()
    }

    pub fn ways_in(&self, queue: &NodeId) -> Vec<WayIn<'a>> {
        let bindings = self.entering.get(queue).into_iter().flatten();
        let mut ways: Vec<_> = bindings.map(|binding| self.way_through(binding)).collect();
        if ways.is_empty() || self.addressed.contains(&queue.name) {
            ways.push(WayIn::straight_to(&queue.name));
        }
        ways
    }

    pub fn way_through(&self, binding: &'a Binding) -> WayIn<'a> {
        let kind = self.exchange_kind(&binding.source);
        let (key, headers) = binding.example(kind.unwrap_or_default().as_str());
        let (keys, key) = match kind {
            Some(ExchangeKind::Direct) => (Keys::Exactly(key.clone()), key),
            Some(ExchangeKind::Topic) => (Keys::of_topic(&binding.routing_key), key),
            // The binding's key says nothing about the messages' keys.
            _ => (Keys::any(), "any".into()),
        };
        let conditions = (kind == Some(ExchangeKind::Headers)).then_some(&binding.arguments);
        WayIn { keys, example: Letter { exchange: binding.source.clone(), key, headers }, conditions }
    }

    /// Why a real broker might keep what goes from `node` to `target`, although the board loses it.
    pub fn doubt(&self, node: &NodeId, target: &NodeId) -> Option<&'static str> {
        let reroutes = |policy: &&Policy| {
            policy
                .definition
                .keys()
                .any(|key| key.starts_with("dead-letter-") || &**key == "alternate-exchange")
        };
        let is_tied = |node| {
            let matching = self.policies_matching(node);
            let tied: Vec<_> =
                matching.iter().copied().filter(|it| it.priority == matching[0].priority).collect();
            tied.len() > 1 && tied.iter().any(reroutes)
        };
        let unread: Vec<_> = self.policies.values().copied().filter(|it| !it.simulated).collect();
        let is_bound = (!self.exists(target) && self.entering.contains_key(target))
            || (target.kind == NodeKind::Exchange && self.routes.partly_declared.contains(&target.name));
        if is_bound {
            Some("the broker has the undeclared queues and exchanges that bindings name")
        } else if self.scenario.incomplete && !self.exists(target) {
            Some("it is one of the internal exchanges or exclusive queues that rabbitmqctl leaves out")
        } else if is_tied(node) || is_tied(target) {
            Some("RabbitMQ picks another of the policies that have the same priority")
        } else if unread.iter().any(reroutes)
            || (!unread.is_empty() && self.policies_matching(node).first().is_some_and(reroutes))
        {
            Some("a policy that is not simulated changes that")
        } else {
            None
        }
    }
}
