//! Changes to the board that a gesture, a menu and a key all lead to.

use super::view::{self, Pending};
use crate::broker::FieldValue;
use crate::scenario::{Edge, NodeId, NodeKind, Scenario};
use crate::ui::store::{self, Selection};

pub fn set_pending(pending: Pending) {
    view::with(|view| {
        view.wants_focus = match pending {
            Pending::Rename(_) | Pending::Edge(_) => Some(".editing :is(input, button)".into()),
            Pending::Connect(..) => Some(".target".into()),
            Pending::Move(_) | Pending::None => None,
        };
        (view.pending, view.loose_end) = (pending, None);
        view.render_again();
    });
}

/// Ends a command that was waiting, and gives the keyboard back to its card.
pub fn cancel() {
    let card = match view::with(|view| view.pending.clone()) {
        Pending::None => return,
        Pending::Connect(node, _) | Pending::Move(node) | Pending::Rename(node) => node,
        Pending::Edge(edge) => edge.from,
    };
    set_pending(Pending::None);
    focus_card(&card);
}

fn catch_up() {
    store::read(|state| view::with(|view| view.follow(state)));
}

fn focus_card(node: &NodeId) {
    catch_up();
    view::with(|view| {
        if let Some(number) = view.layout.number(node) {
            view.reveal(view.layout.nodes[number].rect);
            view.wants_focus = Some(format!("[data-card='{number}']"));
            view.render_again();
        }
    });
}

/// Selects a card and brings it into view at a readable size.
pub fn go_to(node: &NodeId) {
    store::select(Selection::Node(node.clone()));
    store::update(|state| state.table_view = false);
    catch_up();
    if view::with(|view| {
        view.in_focus().zip(view.layout.number(node)).is_some_and(|(shown, number)| !shown[number])
    }) {
        focus_on(None);
        catch_up();
    }
    view::with(|view| {
        let Some(number) = view.layout.number(node) else { return };
        if view.camera.scale < 0.6 {
            view.centre_on(view.layout.nodes[number].rect, 0.9);
        }
    });
    focus_card(node);
}

/// The new card is wired to `beside`, if that makes sense.
pub fn add(kind: NodeKind, beside: Option<&NodeId>) {
    let mut scenario = store::draft();
    let node = scenario.add_node(kind, beside);
    if store::edit(scenario) {
        welcome(&node);
    }
}

pub fn add_to_selected(kind: NodeKind) {
    add(kind, store::read(|state| state.selected_node().cloned()).as_ref());
}

pub fn duplicate(node: &NodeId) {
    let mut scenario = store::draft();
    let copy = scenario.duplicate(node);
    if store::edit(scenario) {
        welcome(&copy);
    }
}

/// A small board stays whole on screen as it grows; on a big one the camera goes to the new card.
fn welcome(node: &NodeId) {
    if view::with(|view| view.focused.is_some() || view.layout.nodes.len() > view::MANY_CARDS) {
        return go_to(node);
    }
    store::select(Selection::Node(node.clone()));
    focus_card(node);
}

pub fn delete(node: &NodeId) {
    let mut scenario = store::draft();
    scenario.delete(node);
    if store::edit(scenario) {
        store::select(Selection::None);
        view::with(|view| view.wants_focus = Some(".world".into()));
        store::say(format!("Deleted the {node}. Undo brings it back."));
    }
}

pub fn rename(node: &NodeId, name: &str) {
    let name = name.trim();
    match store::read(|state| state.scenario().check_name(node, name)) {
        Ok(()) if store::rename(node, name.into()) => {
            set_pending(Pending::None);
            focus_card(&NodeId::new(node.kind, name));
        }
        Ok(()) => cancel(),
        Err(reason) => store::fail(reason),
    }
}

pub fn connect(from: &NodeId, to: &NodeId) {
    let alternate = view::with(|view| matches!(view.pending, Pending::Connect(_, true)));
    set_pending(Pending::None);
    let mut scenario = store::draft();
    match if alternate { set_alternate(&mut scenario, from, to) } else { scenario.connect(from, to) } {
        Ok(()) => _ = store::edit(scenario),
        Err(reason) => store::fail(reason),
    }
    focus_card(to);
}

fn set_alternate(scenario: &mut Scenario, from: &NodeId, to: &NodeId) -> Result<(), String> {
    let exchange = scenario.exchange_mut(&from.name).filter(|_| to.kind == NodeKind::Exchange);
    let exchange = exchange.ok_or("Unroutable messages can only go to another exchange.")?;
    exchange.arguments.insert("alternate-exchange".into(), FieldValue::Text(to.name.clone()));
    Ok(())
}

pub fn disconnect(edge: &Edge) {
    cancel();
    let mut scenario = store::draft();
    match scenario.disconnect(edge) {
        Ok(()) if store::edit(scenario) => store::select(Selection::None),
        Ok(()) => {}
        Err(reason) => store::fail(reason),
    }
}

pub fn set_key(edge: &Edge, key: &str) {
    let mut scenario = store::draft();
    scenario.set_edge_key(edge, key);
    if store::edit(scenario) {
        super::wires::select(&Edge { key: key.into(), ..edge.clone() });
    }
}

/// `by` is in the layout's pixels. Moves with the same `merge_key` are undone as one.
pub fn move_card(node: &NodeId, by: [i32; 2], merge_key: Option<&str>) {
    let (mut scenario, flow) = (store::draft(), view::layout().flow);
    if let Some([x, y]) = scenario.position(node).filter(|_| view::with(|view| view.shows_positions())) {
        let [across, down] = flow.widen(by);
        scenario.set_position(node, [x + across, y + down]);
        view::with(|view| view.fitted = false);
        store::apply(crate::sim::Edit { merge_key: merge_key.map(Into::into), ..scenario.into() });
    }
}

pub fn tidy() {
    let mut scenario = store::draft();
    scenario.lay_out();
    fit();
    store::edit(scenario);
}

pub fn fit() {
    view::with(view::View::fit);
}

pub fn zoom(factor: f64) {
    view::with(|view| view.zoom(factor, view.size.map(|length| length / 2.0)));
}

pub fn focus_on(node: Option<NodeId>) {
    view::with(|view| view.focus_on(node));
}
