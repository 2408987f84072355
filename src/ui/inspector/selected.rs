//! The Inspect tab for a card, a binding or the scenario: its settings, and what follows from them.

use std::rc::Rc;

use yew::prelude::*;

use super::spread::spread;
use super::{Sheet, hops};
use crate::broker::{Message, Name};
use crate::present::forms::{self, Control, Names, Row, Subject, labels};
use crate::present::inspect::{Destination, Facts, example_key, trial_message};
use crate::scenario::{Binding, NodeId, NodeKind, Program, Publisher, Scenario};
use crate::state::programs::ProgramMsg;
use crate::state::{AppState, Msg, Selection};
use crate::ui::cards::received::ReceivedSection;
use crate::ui::widgets::{El, Field, button, div, el, list};
use crate::ui::{code, store};

/// A card with more lists this many of its bindings; the table view has them all.
const MOST_BINDINGS: usize = 20;

/// What is being tried on an exchange.
#[derive(Clone, Default, PartialEq)]
pub struct Trial {
    key: String,
    headers: String,
}

/// With a key that stays the same through a rename.
pub fn settings(state: &AppState, trial: &UseStateHandle<Trial>) -> (Rc<str>, El) {
    let (scenario, subject) = (state.scenario(), state.subject());
    let sheet = Sheet::of(&subject, &scenario, state);
    let rows = forms::rows(&mut Scenario::clone(&scenario), &subject, &Names::of(&scenario));
    let (buttons, rows) = rows.split_at(rows.iter().take_while(|row| row.control == Control::Button).count());
    let (common, folded) =
        rows.split_at(rows.iter().take_while(|row| row.control != Control::Section).count());
    let (common, facts) = match &subject {
        Subject::Node(node) => {
            match scenario.publisher(&node.name).filter(|_| node.kind == NodeKind::Publisher) {
                Some(publisher) => (publishing(state, publisher, &sheet, common), None),
                None => (sheet.rows(common), facts(state, node, trial)),
            }
        }
        Subject::Binding(_) | Subject::Several(_) => (sheet.rows(common), None),
        Subject::Scenario => {
            (list(vec![welcome(&scenario, state.options.can_edit()).into(), sheet.rows(common)]), None)
        }
    };
    let head = div("row panel-head")
        .child(el("h2", "kind").text(subject.kind()))
        .maybe(state.options.can_edit().then(|| sheet.rows(buttons)));
    let folds = div("folds").child(sheet.rows(folded));
    let is_simulated_client = |node: &&NodeId| matches!(node.kind, NodeKind::Publisher | NodeKind::Consumer);
    let client = state.selected_node().filter(is_simulated_client).filter(|_| state.options.can_edit());
    let turn = client.map(|node| div("slot").child(code::turn_menu(node.clone())));
    (sheet.id, div("settings").child(head).child(common).maybe(facts).child(folds).maybe(turn))
}

fn welcome(scenario: &Scenario, can_edit: bool) -> El {
    el("p", "slot welcome").text(if !can_edit {
        "Select a card or a binding to see its settings, or a numbered message to see what happened to it."
    } else if scenario.nodes().is_empty() {
        "The board is empty. Add a publisher, a queue and a consumer: each new card connects to the selected one."
    } else {
        "Select a card or a binding to change its settings, or a numbered message to see what happened to it."
    })
}

/// A publisher's common settings, with where its key leads shown under the key.
fn publishing(state: &AppState, publisher: &Publisher, sheet: &Sheet, rows: &[Row]) -> Html {
    let Some(at) = rows.iter().position(|row| row.of == labels::PUBLISHER_ROUTING_KEY) else {
        return Html::default();
    };
    let saved = Message {
        exchange: publisher.exchange.clone(),
        routing_key: publisher.routing_key.clone(),
        properties: publisher.properties.clone(),
        ..Message::default()
    };
    let typed = state.probe.as_deref().unwrap_or(&saved);
    let first = Message { routing_key: example_key(&typed.routing_key), ..publisher.message(1, 0) };
    let leads_to = destination(state, &first);
    let on_draft = move |key: Option<String>| {
        probe(key.map(|key| Message { routing_key: key.into(), ..saved.clone() }));
    };
    let key = sheet.setting(&rows[at], sheet.field(&rows[at]).on_draft(on_draft)).child(leads_to);
    list(vec![sheet.rows(&rows[..at]), key.into(), sheet.rows(&rows[at + 1..])])
}

/// Lights up the bindings that a message would match.
fn probe(message: Option<Message>) {
    store::send(Msg::SetProbe(message));
}

fn destination(state: &AppState, message: &Message) -> El {
    let found = Destination::of(message, &state.scenario(), state.world().broker());
    let verdict = el("p", if found.reaches_a_queue { "" } else { "warn" }).child(found.verdict.html());
    div("slot outcome").child(verdict).child(hops(&found.attempts))
}

fn facts(state: &AppState, node: &NodeId, tried: &UseStateHandle<Trial>) -> Option<Html> {
    let scenario = state.scenario();
    if let Some(program) = scenario.program(&node.name).filter(|_| node.kind == NodeKind::Program) {
        return Some(program_buttons(program, state.options.can_edit()).into());
    }
    if node.kind == NodeKind::Consumer {
        return Some(html! { <ReceivedSection consumer={node.name.clone()} /> });
    }
    let facts = Facts::of(node, &scenario, state.world().broker())?;
    let absent =
        "The simulated broker does not have this: it is not declared, or is of a type that is not simulated.";
    let in_force = if facts.is_simulated {
        group("In force", facts.in_force.iter().map(|line| el("li", "").child(line.html())).collect())
    } else {
        el("p", "slot warn").text(absent).into()
    };
    let trial =
        (node.kind == NodeKind::Exchange && facts.is_simulated).then(|| trial(state, &node.name, tried));
    let caveats = group("Good to know", facts.caveats.iter().map(|line| el("li", "").text(line)).collect());
    let spread = facts.spread.as_ref().map(|it| spread(it).into()).unwrap_or_default();
    Some(list(vec![
        in_force,
        caveats,
        spread,
        bindings(&facts.bindings),
        trial.map(Html::from).unwrap_or_default(),
    ]))
}

fn program_buttons(program: &Program, can_edit: bool) -> El {
    let suggestion = program.suggested_marker().filter(|_| can_edit && program.work_marker.is_empty());
    let take = |marker: Name| {
        let set = ProgramMsg::Set(program.name.clone(), labels::PROGRAM_WORK_MARKER, marker.to_string());
        button(&format!("Use “{marker}” as the marker"), store::sends(set))
    };
    div("row wrap")
        .maybe(suggestion.map(take))
        .child(button("Show the code", store::sends(ProgramMsg::Open(program.name.clone()))))
}

fn bindings(bindings: &[&Binding]) -> Html {
    let line = |&binding: &&Binding| {
        let selection = Selection::Binding(binding.clone());
        let open = move || _ = store::send(Msg::Select(selection.clone()));
        let ends = button(&format!("{} → {}", binding.source, binding.destination), open).class("link");
        el("li", "row wrap").child(ends).child(el("code", "dim").text(&binding.routing_key))
    };
    let rest =
        (bindings.len() > MOST_BINDINGS).then(|| el("li", "dim").text("The table view lists the rest."));
    group("Bindings", bindings.iter().take(MOST_BINDINGS).map(line).chain(rest).collect())
}

fn group(title: &str, items: Vec<El>) -> Html {
    if items.is_empty() {
        return Html::default();
    }
    div("facts").child(el("h3", "").text(title)).child(el("ul", "").children(items)).into()
}

/// "Where does this key go?"
fn trial(state: &AppState, exchange: &Name, tried: &UseStateHandle<Trial>) -> El {
    let field = |label, value: &str, part: fn(&mut Trial) -> &mut String| {
        let (exchange, before, tried) = (exchange.clone(), Trial::clone(tried), tried.clone());
        let with = move |text| {
            let mut trial = before.clone();
            *part(&mut trial) = text;
            trial
        };
        let drafted = with.clone();
        let on_draft = move |text: Option<String>| {
            probe(text.map(&drafted).map(|trial| trial_message(&exchange, &trial.key, &trial.headers).0));
        };
        Field::text(label, value, move |text| tried.set(with(text))).live().on_draft(on_draft)
    };
    let (message, error) = trial_message(exchange, &tried.key, &tried.headers);
    let key = field("Where does this key go?", &tried.key, |trial| &mut trial.key);
    let uses_headers = !tried.headers.is_empty()
        || state.scenario().exchanges.iter().any(|exchange| exchange.reads_headers());
    let headers = uses_headers.then(|| {
        field("With these headers", &tried.headers, |trial| &mut trial.headers)
            .placeholder(r#"{"format": "pdf"}"#)
            .error(&error.unwrap_or_default())
    });
    let is_tried = state.probe.is_some() || **tried != Trial::default();
    div("facts")
        .child(key.placeholder("Try a routing key").help("Nothing is sent."))
        .maybe(headers)
        .maybe(is_tried.then(|| destination(state, &message).attr("role", "status")))
}
