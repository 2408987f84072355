//! The Inspect tab for a card, a binding or the scenario: its settings, and what follows from them.

use std::cell::RefCell;
use std::rc::Rc;

use yew::prelude::*;

use super::redraw;
use super::routing::routing;
use super::settings::{Control, Names, Row, Sheet, sheet_for, typed};
use crate::broker::{FieldValue, Message, Name, Properties, Setting};
use crate::scenario::{Binding, DestinationType, NodeId, NodeKind, Publisher, Scenario, Template};
use crate::ui::narration::{field_text, say};
use crate::ui::store::{self, Selection, State};
use crate::ui::widgets::{El, Field, button, div, el, list};

/// A card with more lists this many of its bindings; the table view has them all.
const MOST_BINDINGS: usize = 20;

thread_local! {
    /// The routing key and the headers being tried on an exchange.
    static TRIAL: RefCell<[String; 2]> = const { RefCell::new([String::new(), String::new()]) };
}

/// With a key that stays the same through a rename.
pub fn settings(state: &State) -> (Rc<str>, El) {
    let scenario = state.scenario();
    let subject = match &state.selection {
        Selection::Node(node) if scenario.contains(node) => &state.selection,
        Selection::Binding(binding) if scenario.bindings.contains(binding) => &state.selection,
        _ => &Selection::None,
    };
    let disabled = !state.options.can_edit();
    let (sheet, rows) = sheet_for(subject, &mut Scenario::clone(&scenario), &Names::of(&scenario), disabled);
    let (buttons, rows) = rows.split_at(rows.iter().take_while(|row| row.control == Control::Button).count());
    let (common, folded) =
        rows.split_at(rows.iter().take_while(|row| row.control != Control::Section).count());
    let (title, common, facts) = match subject {
        Selection::Node(node) => {
            let common = match scenario.publisher(&node.name).filter(|_| node.kind == NodeKind::Publisher) {
                Some(publisher) => publishing(state, publisher, &sheet, common),
                None => sheet.rows(common),
            };
            (node.kind.word(), common, facts(state, node))
        }
        Selection::Binding(_) => ("binding", sheet.rows(common), Html::default()),
        _ => ("scenario", list(vec![welcome(&scenario).into(), sheet.rows(common)]), Html::default()),
    };
    let head = div("row panel-head")
        .child(el("h2", "kind").text(title))
        .maybe((!disabled).then(|| sheet.rows(buttons)));
    let folds = div("folds").child(sheet.rows(folded));
    (sheet.id, div("settings").child(head).child(common).child(facts).child(folds))
}

fn welcome(scenario: &Scenario) -> El {
    el("p", "slot welcome").text(if scenario.nodes().is_empty() {
        "The board is empty. Add a publisher, a queue and a consumer: each new card connects to the selected one."
    } else {
        "Select a card or a binding to change its settings, or a numbered message to see what happened to it."
    })
}

/// A publisher's common settings, with where its key leads shown under the key.
fn publishing(state: &State, publisher: &Publisher, sheet: &Sheet, rows: &[Row]) -> Html {
    let Some(at) = rows.iter().position(|row| row.id == "publisher.routing_key") else {
        return Html::default();
    };
    let saved = Message {
        exchange: publisher.exchange.clone(),
        routing_key: example_key(&publisher.routing_key),
        properties: publisher.properties.clone(),
        ..Message::default()
    };
    let message = state.probe.as_deref().unwrap_or(&saved);
    let leads_to = outcome(state, message);
    let on_draft = move |key: Option<String>| {
        probe(key.map(|key| Message { routing_key: example_key(&key.into()), ..saved.clone() }))
    };
    let key = sheet.setting(&rows[at], Some(Rc::new(on_draft))).child(leads_to);
    list(vec![sheet.rows(&rows[..at]), key.into(), sheet.rows(&rows[at + 1..])])
}

/// The first key that a template could give.
fn example_key(key: &Name) -> Name {
    Template::parse(key).render(1, &mut |_| 0)
}

/// Lights up the bindings that a message would match.
fn probe(message: Option<Message>) {
    store::update(|state| state.probe = message.map(Rc::new));
    redraw();
}

fn outcome(state: &State, message: &Message) -> El {
    if !message.exchange.is_empty() && !state.world().broker().query_has_exchange(&message.exchange) {
        let verdict = say("The broker has no exchange {name}.", &[&message.exchange]);
        return div("slot outcome").child(el("p", "warn").child(verdict.html()));
    }
    let route = state.world().broker().query_route(message, true);
    let start = say("{code} reaches ", &[&message.routing_key]);
    let verdict = match &route.queues[..] {
        [queue] => start.and("{name}.", &[queue]),
        [] => start.and("no queue.", &[]),
        queues => start.and("{} queues.", &[&queues.len().to_string()]),
    };
    let verdict = el("p", if route.queues.is_empty() { "warn" } else { "" }).child(verdict.html());
    div("slot outcome").child(verdict).child(routing(&route, message, &state.scenario()))
}

fn facts(state: &State, node: &NodeId) -> Html {
    let (broker, scenario, name) = (state.world().broker(), state.scenario(), &node.name);
    let mut parts: Vec<Html> = Vec::new();
    let (settings, policies, is_simulated) = match node.kind {
        NodeKind::Queue => {
            let is_simulated = scenario.queue(name).is_some_and(|queue| queue.is_simulated());
            (broker.query_queue_settings(name), broker.query_queue_policies(name), is_simulated)
        }
        NodeKind::Exchange => {
            let is_simulated = scenario.exchange(name).is_some_and(|exchange| exchange.is_simulated());
            (broker.query_exchange_settings(name), broker.query_exchange_policies(name), is_simulated)
        }
        NodeKind::Publisher | NodeKind::Consumer => return Html::default(),
    };
    let note =
        "The simulated broker does not have this: it is not declared, or is of a type that is not simulated.";
    parts.push(if is_simulated {
        in_force(&settings, &policies)
    } else {
        el("p", "slot warn").text(note).into()
    });
    parts.push(bindings(&scenario, node));
    if node.kind == NodeKind::Exchange && is_simulated {
        parts.push(trial(state, name).into());
    }
    list(parts)
}

fn in_force(settings: &[Setting], policies: &[Name]) -> Html {
    let line = |setting: &Setting| {
        let start = say("{code} is {code}, from ", &[&setting.key, &field_text(&setting.value)]);
        match &setting.policy {
            Some(policy) => start.and("policy {name}.", &[policy]),
            None => start.and("its argument.", &[]),
        }
    };
    let mut lines: Vec<_> = settings.iter().map(line).collect();
    if let [winner, hidden @ ..] = policies {
        let template = "Policy {name} matches too, but only {name} applies: policies never merge.";
        lines.extend(hidden.iter().map(|policy| say(template, &[policy, winner])));
    }
    group("In force", lines.iter().map(|line| el("li", "").child(line.html())).collect())
}

fn bindings(scenario: &Scenario, node: &NodeId) -> Html {
    let is_exchange = node.kind == NodeKind::Exchange;
    let touches = |binding: &&Binding| {
        (is_exchange && binding.source == node.name)
            || (binding.destination == node.name
                && is_exchange == (binding.destination_type == DestinationType::Exchange))
    };
    let line = |binding: &Binding| {
        let selection = Selection::Binding(binding.clone());
        let open = move || store::select(selection.clone());
        let ends = button(&format!("{} → {}", binding.source, binding.destination), open).class("link");
        el("li", "row wrap").child(ends).child(el("code", "dim").text(&binding.routing_key))
    };
    let mut lines: Vec<_> =
        scenario.bindings.iter().filter(touches).take(MOST_BINDINGS + 1).map(line).collect();
    if let Some(last) = lines.get_mut(MOST_BINDINGS) {
        *last = el("li", "dim").text("The table view lists the rest.");
    }
    group("Bindings", lines)
}

fn group(title: &str, items: Vec<El>) -> Html {
    if items.is_empty() {
        return Html::default();
    }
    div("facts").child(el("h3", "").text(title)).child(el("ul", "").children(items)).into()
}

/// "Where does this key go?"
fn trial(state: &State, exchange: &Name) -> El {
    let texts = TRIAL.with_borrow(Clone::clone);
    let (message, error) = trial_message(exchange);
    let field = |index: usize, label| {
        let exchange = exchange.clone();
        let on_draft = move |text: Option<String>| probe(text.map(|_| trial_message(&exchange).0));
        let on_change = move |text| TRIAL.with_borrow_mut(|texts| texts[index] = text);
        Field::text(label, &texts[index], on_change).live().on_draft(on_draft)
    };
    let uses_headers = !texts[1].is_empty()
        || state.scenario().exchanges.iter().any(|exchange| &*exchange.kind == "headers");
    div("facts")
        .child(field(0, "Where does this key go?").placeholder("Try a routing key").help("Nothing is sent."))
        .maybe(
            uses_headers
                .then(|| field(1, "With these headers").placeholder(r#"{"format": "pdf"}"#).error(&error)),
        )
        .maybe(
            (state.probe.is_some() || texts.iter().any(|text| !text.is_empty()))
                .then(|| outcome(state, &message).attr("role", "status")),
        )
}

fn trial_message(exchange: &Name) -> (Message, String) {
    let [key, headers] = TRIAL.with_borrow(Clone::clone);
    let (headers, error) = match typed("table", &headers) {
        Ok(FieldValue::Table(table)) => (Some(Rc::new(table)), String::new()),
        other => (None, other.err().unwrap_or_default()),
    };
    let properties = Properties { headers, ..Properties::default() };
    (Message { exchange: exchange.clone(), routing_key: key.into(), properties, ..Message::default() }, error)
}
