//! What follows from the settings of a queue or an exchange.

use std::rc::Rc;

use super::Spread;
use crate::broker::{Broker, DELAY_PLUGIN_ARCHIVED, FieldValue, Message, Name, Properties, Setting};
use crate::present::forms::ValueType;
use crate::present::sentence::{Sentence, say};
use crate::present::words::field_text;
use crate::scenario::{Binding, Exchange, NodeId, NodeKind, Scenario, Template};

const DELAY_CAVEATS: [&str; 2] = [
    "A message that it delays counts as unroutable at first. If it is mandatory it is returned, and if there is an \
     alternate exchange that gets a copy. It is delivered later all the same.",
    DELAY_PLUGIN_ARCHIVED,
];

pub struct Facts<'a> {
    pub is_simulated: bool,
    /// Each setting in force, with the argument or policy that it comes from.
    pub in_force: Vec<Sentence>,
    pub bindings: Vec<&'a Binding>,
    /// For a hash exchange.
    pub spread: Option<Spread>,
    /// What to know of a delayed exchange.
    pub caveats: Vec<&'static str>,
}

impl<'a> Facts<'a> {
    /// Publishers and consumers have none.
    pub fn of(node: &NodeId, scenario: &'a Scenario, broker: &Broker) -> Option<Self> {
        let name = &node.name;
        let (in_force, is_simulated) = match node.kind {
            NodeKind::Queue => (
                in_force(
                    broker.query_settings(name).iter().flat_map(|it| &it.written),
                    &broker.query_queue_policies(name),
                ),
                scenario.queue(name)?.is_simulated(),
            ),
            NodeKind::Exchange => (
                in_force(broker.query_alternate_exchange(name), &broker.query_exchange_policies(name)),
                scenario.exchange(name)?.is_simulated(),
            ),
            NodeKind::Publisher | NodeKind::Consumer | NodeKind::Program => return None,
        };
        let bindings = scenario.bindings.iter().filter(|binding| binding.ends().contains(node)).collect();
        let exchange = scenario.exchange(name).filter(|_| node.kind == NodeKind::Exchange);
        let spread = exchange.and_then(|_| Spread::of(name, scenario, broker));
        let mut caveats =
            if exchange.is_some_and(|it| it.delays()) { DELAY_CAVEATS.to_vec() } else { Vec::new() };
        if exchange.is_some_and(|it| it.is_delayed_topic()) {
            caveats.insert(0, Exchange::DELAYED_TOPIC_FAULT);
        }
        Some(Self { is_simulated, in_force, bindings, spread, caveats })
    }
}

fn in_force<'a>(settings: impl IntoIterator<Item = &'a Setting>, policies: &[Name]) -> Vec<Sentence> {
    let line = |setting: &Setting| {
        let start =
            say("{code} is {code}, from ", &[setting.argument.policy_key(), &field_text(&setting.value)]);
        match &setting.policy {
            Some(policy) => start.and("policy {name}.", &[policy]),
            None => start.and("its argument.", &[]),
        }
    };
    let mut lines: Vec<_> = settings.into_iter().map(line).collect();
    if let [winner, hidden @ ..] = policies {
        let template = "Policy {name} matches too, but only {name} applies: policies never merge.";
        lines.extend(hidden.iter().map(|policy| say(template, &[policy, winner])));
    }
    lines
}

/// The first key that a template could give.
pub fn example_key(key: &Name) -> Name {
    Template::parse(key).render(1, &mut |_| 0)
}

/// The message for "Where does this key go?", and what is wrong with the headers if they cannot be read.
pub fn trial_message(exchange: &Name, key: &str, headers: &str) -> (Message, Option<String>) {
    let (headers, error) = match ValueType::Table.read(headers) {
        Ok(FieldValue::Table(table)) => (Some(Rc::new(table)), None),
        other => (None, other.err()),
    };
    // For an exchange that hashes a property, the key stands for that too.
    let (message_id, correlation_id) = (Some(key.into()), Some(key.into()));
    let properties = Properties {
        headers,
        message_id,
        correlation_id,
        timestamp: key.parse().ok(),
        ..Properties::default()
    };
    (Message { exchange: exchange.clone(), routing_key: key.into(), properties, ..Message::default() }, error)
}
