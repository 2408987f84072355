//! The form of one card or several, of one binding or of the scenario as a whole.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::{Form, Names, Row, clients, labels, retries, scenario, several, topology};
use crate::broker::Name;
use crate::scenario::{Binding, Consumer, NodeId, NodeKind, Scenario};
use crate::sim::Edit;

/// What a form is about.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Subject {
    Scenario,
    Node(NodeId),
    /// Sorted.
    Several(Rc<[NodeId]>),
    Binding(Binding),
}

impl Subject {
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Scenario => "scenario",
            Self::Node(node) => node.kind.word(),
            Self::Several(_) => "cards",
            Self::Binding(_) => "binding",
        }
    }

    /// Such as "queue emails" or "binding orders to emails".
    pub fn name(&self) -> String {
        match self {
            Self::Scenario => "the scenario".into(),
            Self::Node(node) => node.to_string(),
            Self::Several(nodes) => several::several_words(nodes),
            Self::Binding(binding) => format!("binding {} to {}", binding.source, binding.destination),
        }
    }

    /// What stands for it after an edit, under whatever name. `None` if it was deleted.
    pub fn after_edit(&self, before: &Scenario, after: &Scenario) -> Option<Self> {
        if self.index_in(after).is_some() {
            return Some(self.clone());
        }
        let index = self.index_in(before)?;
        match self {
            Self::Scenario | Self::Several(_) => None,
            Self::Binding(_) => {
                let changed =
                    after.bindings.get(index).filter(|_| after.bindings.len() == before.bindings.len());
                changed.cloned().map(Self::Binding)
            }
            Self::Node(node) => {
                let of_its_kind =
                    after.nodes().into_iter().filter(|other| other.kind == node.kind).enumerate();
                let new: Vec<_> = of_its_kind.filter(|(_, other)| !before.contains(other)).collect();
                let place = before.position(node);
                let in_its_place =
                    new.iter().find(|(_, other)| place.is_some() && after.position(other) == place);
                let (_, renamed) = in_its_place.or_else(|| new.iter().find(|(at, _)| *at == index))?;
                Some(Self::Node(renamed.clone()))
            }
        }
    }

    /// Its place among those of its kind, which a rename does not change.
    pub fn index_in(&self, scenario: &Scenario) -> Option<usize> {
        match self {
            Self::Scenario | Self::Several(_) => Some(0),
            Self::Binding(binding) => scenario.bindings.iter().position(|other| other == binding),
            Self::Node(NodeId { kind, name }) => match kind {
                NodeKind::Publisher => scenario.publishers.iter().position(|other| other.name == *name),
                NodeKind::Exchange => scenario.exchanges.iter().position(|other| other.name == *name),
                NodeKind::Queue => scenario.queues.iter().position(|other| other.name == *name),
                NodeKind::Consumer => scenario.consumers.iter().position(|other| other.name == *name),
                NodeKind::Program => scenario.programs.iter().position(|other| other.name == *name),
            },
        }
    }
}

/// What entering a value, or pressing a button, asks for.
pub struct Entered {
    pub edit: Edit,
    /// What to select afterwards: the subject under its new name, its copy, or the scenario once it is deleted.
    pub successor: Subject,
}

/// What a change does besides altering the scenario.
#[derive(Default)]
struct Effects {
    renamed: Option<(NodeId, Name)>,
    successor: Option<Subject>,
    is_deletion: bool,
}

impl Effects {
    fn deletion() -> Self {
        Self { renamed: None, successor: Some(Subject::Scenario), is_deletion: true }
    }
}

/// A visit needs a scenario that it may write to, so `scratch` is a copy.
pub fn rows(scratch: &mut Scenario, subject: &Subject, names: &Names) -> Vec<Row> {
    let mut form = Form::default();
    visit(&mut form, scratch, subject, names);
    form.rows
}

/// Enters text in the row with this key. The error is a sentence for the person who typed.
pub fn enter(mut scenario: Scenario, subject: &Subject, key: &str, text: &str) -> Result<Entered, String> {
    let (mut form, names) = (Form::applying(key, text), Names::of(&scenario));
    let effects = visit(&mut form, &mut scenario, subject, &names);
    form.error.map_or(Ok(()), Err)?;
    // Someone who presses Delete has asked for the messages to go too.
    let edit = Edit { renamed: effects.renamed, recreate: effects.is_deletion, ..scenario.into() };
    Ok(Entered { edit, successor: effects.successor.unwrap_or_else(|| subject.clone()) })
}

fn visit(form: &mut Form, scenario: &mut Scenario, subject: &Subject, names: &Names) -> Effects {
    form.version = scenario.rabbitmq;
    match (subject, subject.index_in(scenario)) {
        (_, None) => Effects::default(),
        (Subject::Node(node), Some(index)) => visit_node(form, scenario, node, index, names),
        (Subject::Binding(_), Some(index)) => visit_binding(form, scenario, index, names),
        (Subject::Several(nodes), _) => {
            let editable = if several::why_no_form(nodes).is_none() { &nodes[..] } else { &[] };
            several::visit_each(form, editable, |form, node| {
                visit(form, scenario, &Subject::Node(node.clone()), names);
            });
            Effects::default()
        }
        (Subject::Scenario, _) => {
            scenario::scenario(form, scenario, names);
            Effects::default()
        }
    }
}

fn visit_node(
    form: &mut Form,
    scenario: &mut Scenario,
    node: &NodeId,
    index: usize,
    names: &Names,
) -> Effects {
    let (duplicate, delete) = (form.pressed(labels::DUPLICATE), form.pressed(labels::DELETE));
    let mut name = node.name.clone();
    form.field(labels::NAME, &mut name);
    match node.kind {
        NodeKind::Publisher => clients::publisher(form, &mut scenario.publishers[index], names),
        NodeKind::Consumer => {
            if let Some(delays) = clients::consumer(form, &mut scenario.consumers[index], names) {
                form.check(retries::build(scenario, &node.name, delays).map(drop));
            }
        }
        NodeKind::Program => clients::program(form, &mut scenario.programs[index]),
        NodeKind::Queue => {
            let was_stream = scenario.queues[index].is_stream();
            topology::queue(form, &mut scenario.queues[index], names);
            if !was_stream && scenario.queues[index].is_stream() {
                let readers = scenario.consumers.iter_mut().filter(|it| it.queues.contains(&node.name));
                readers.for_each(Consumer::suit_to_streams);
            }
        }
        NodeKind::Exchange => {
            let matched_as = scenario.exchanges[index].matches_as();
            if let Some(destination) = topology::exchange(form, &mut scenario.exchanges[index], names) {
                form.check(scenario.connect(node, &destination));
            }
            if scenario.exchanges[index].matches_as() != matched_as {
                scenario.give_weights(&node.name);
            }
        }
    }
    let [mut left, mut top] = scenario.position(node).unwrap_or_default();
    form.section(labels::PLACE, false);
    if form.field(labels::LEFT, &mut left) | form.field(labels::TOP, &mut top) {
        scenario.set_position(node, [left, top]);
    }

    let (name, mut effects) = (Name::from(name.trim()), Effects::default());
    if duplicate {
        effects.successor = Some(Subject::Node(scenario.duplicate(node)));
    } else if delete {
        scenario.delete(node);
        return Effects::deletion();
    } else if *name != *node.name.trim() && form.check(scenario.check_name(node, &name)) {
        scenario.rename(node, &name);
        effects.successor = Some(Subject::Node(node.kind.named(&name)));
        effects.renamed = Some((node.clone(), name));
    }
    effects
}

fn visit_binding(form: &mut Form, scenario: &mut Scenario, index: usize, names: &Names) -> Effects {
    let mut changed = scenario.bindings[index].clone();
    let delete = form.pressed(labels::DELETE);
    let kind = scenario.exchange(&changed.source).and_then(|exchange| exchange.matches_as());
    topology::binding(form, &mut changed, kind, names);
    if delete {
        scenario.bindings.remove(index);
        return Effects::deletion();
    }
    if changed.source != scenario.bindings[index].source {
        scenario.give_weight(&mut changed);
    } else if changed.routing_key != scenario.bindings[index].routing_key {
        form.check(scenario.check_binding_key(&changed.source, &changed.routing_key));
    }
    if changed != scenario.bindings[index] && scenario.bindings.contains(&changed) {
        form.error = Some("There is already a binding just like that.".into());
    }
    scenario.bindings[index] = changed.clone();
    Effects { successor: Some(Subject::Binding(changed)), ..Effects::default() }
}
