//! Every setting of a scenario: forms that list them, `labels.txt` for their words, and one renderer.

mod body;
mod clients;
mod differences;
mod form;
mod scenario;
mod sheet;
mod topology;
mod value;

use std::rc::Rc;

pub use differences::differences;
pub use form::{Control, Form, Row};
pub use scenario::fault_kinds;
pub use sheet::{Refusal, Sheet, forget_refusals};
pub use topology::Names;
pub use value::typed;

use crate::broker::Name;
use crate::scenario::{Binding, NodeId, NodeKind, Scenario};
use crate::sim::{Edit, EditError};
use crate::ui::narration::counted;
use crate::ui::store::{self, Selection};

/// What a change does besides altering the scenario.
#[derive(Default)]
struct Effects {
    renamed: Option<(NodeId, Name)>,
    /// What stands for the subject afterwards, if not the subject itself.
    successor: Option<Selection>,
}

/// The rows for a node, a binding or, with nothing selected, the scenario, and the sheet that draws them.
/// Visiting needs a scenario it may write to, so `scratch` is a copy.
pub fn sheet_for(
    subject: &Selection,
    scratch: &mut Scenario,
    names: &Names,
    disabled: bool,
) -> (Sheet, Vec<Row>) {
    let mut form = Form::default();
    visit(&mut form, scratch, subject, names);
    let id = match subject {
        Selection::Node(node) => format!("{} {}", node.kind.word(), index_of(scratch, node).unwrap_or(0)),
        Selection::Binding(binding) => format!("binding {}", binding_index(scratch, binding).unwrap_or(0)),
        _ => "scenario".into(),
    };
    let subject = subject.clone();
    let apply = Rc::new(move |key: &str, text: &str, recreate| change(&subject, key, text, recreate));
    (Sheet { id: id.into(), apply, disabled }, form.rows)
}

fn change(subject: &Selection, key: &str, text: &str, recreate: bool) -> Result<(), Refusal> {
    let mut scenario = store::draft();
    let mut form = Form::applying(key, text);
    let names = Names::of(&scenario);
    let effects = visit(&mut form, &mut scenario, subject, &names);
    if let Some(reason) = form.error {
        return Err(reason.into());
    }
    if store::read(|state| *state.scenario() == scenario) {
        return Ok(());
    }
    scenario.place_missing();
    let edit = Edit { renamed: effects.renamed, recreate, ..scenario.into() };
    store::with_playground(|playground| playground.edit(edit)).map_err(refusal)?;
    if let Some(successor) = effects.successor.filter(|_| store::read(|state| state.selection == *subject)) {
        store::select(successor);
    }
    Ok(())
}

fn refusal(error: EditError) -> Refusal {
    match error {
        EditError::Invalid(problem) => format!("Not applied: {}", problem.cause).into(),
        EditError::NeedsRecreate { node, reply_text, messages } => {
            let cost = match messages {
                0 => String::new(),
                _ => format!(", which drops its {}", counted(messages, "message")),
            };
            let reason = format!(
                "To change this, {node} must be deleted and declared again{cost}. RabbitMQ says: {reply_text}"
            );
            Refusal { reason, can_recreate: true }
        }
    }
}

fn visit(form: &mut Form, scenario: &mut Scenario, subject: &Selection, names: &Names) -> Effects {
    match subject {
        Selection::Node(node) => visit_node(form, scenario, node, names),
        Selection::Binding(binding) => visit_binding(form, scenario, binding, names),
        _ => {
            scenario::scenario(form, scenario, names);
            Effects::default()
        }
    }
}

fn index_of(scenario: &Scenario, node: &NodeId) -> Option<usize> {
    match node.kind {
        NodeKind::Publisher => scenario.publishers.iter().position(|other| other.name == node.name),
        NodeKind::Exchange => scenario.exchanges.iter().position(|other| other.name == node.name),
        NodeKind::Queue => scenario.queues.iter().position(|other| other.name == node.name),
        NodeKind::Consumer => scenario.consumers.iter().position(|other| other.name == node.name),
    }
}

fn binding_index(scenario: &Scenario, binding: &Binding) -> Option<usize> {
    scenario.bindings.iter().position(|other| other == binding)
}

fn visit_node(form: &mut Form, scenario: &mut Scenario, node: &NodeId, names: &Names) -> Effects {
    let mut effects = Effects::default();
    let Some(index) = index_of(scenario, node) else { return effects };
    let (duplicate, delete) = (form.pressed("duplicate"), form.pressed("delete"));
    let mut name = node.name.clone();
    form.field("name", &mut name);
    match node.kind {
        NodeKind::Publisher => clients::publisher(form, &mut scenario.publishers[index], names),
        NodeKind::Consumer => clients::consumer(form, &mut scenario.consumers[index], names),
        NodeKind::Queue => topology::queue(form, &mut scenario.queues[index], names),
        NodeKind::Exchange => {
            if let Some(destination) = topology::exchange(form, &mut scenario.exchanges[index], names) {
                form.check(scenario.connect(node, &destination));
            }
        }
    }
    let [mut left, mut top] = scenario.position(node).unwrap_or_default();
    form.section("place", false);
    if form.field("left", &mut left) | form.field("top", &mut top) {
        scenario.set_position(node, [left, top]);
    }

    let name = Name::from(name.trim());
    if duplicate {
        effects.successor = Some(Selection::Node(scenario.duplicate(node)));
    } else if delete {
        scenario.delete(node);
        effects.successor = Some(Selection::None);
    } else if *name != *node.name.trim() && form.check(scenario.check_name(node, &name)) {
        scenario.rename(node, &name);
        effects.successor = Some(Selection::Node(NodeId { kind: node.kind, name: name.clone() }));
        effects.renamed = Some((node.clone(), name));
    }
    effects
}

fn visit_binding(form: &mut Form, scenario: &mut Scenario, binding: &Binding, names: &Names) -> Effects {
    let Some(index) = binding_index(scenario, binding) else { return Effects::default() };
    let delete = form.pressed("delete");
    let by_headers = scenario.exchange(&binding.source).is_some_and(|exchange| &*exchange.kind == "headers");
    let mut changed = binding.clone();
    topology::binding(form, &mut changed, by_headers, names);
    if delete {
        scenario.bindings.remove(index);
        return Effects { successor: Some(Selection::None), renamed: None };
    }
    if changed != *binding && scenario.bindings.contains(&changed) {
        form.error = Some("There is already a binding just like that.".into());
    }
    scenario.bindings[index] = changed.clone();
    Effects { successor: Some(Selection::Binding(changed)), renamed: None }
}
