//! The Inspect tab of a live board: how to connect, the facts of a card, and publishing by hand.

use yew::prelude::*;

use crate::broker::{Name, Properties, Table};
use crate::present::board::cards::connection;
use crate::present::inspect::trial_message;
use crate::present::words::field_json;
use crate::scenario::{NodeId, NodeKind};
use crate::sim::Command;
use crate::state::live::LiveMsg;
use crate::state::{AppState, Selection};
use crate::ui::store::send;
use crate::ui::widgets::{El, Field, button, copy_button, div, el};

const UNSEEN: &str = "Warren sees only what programs send. A message counts as done when it is acked, so neither the \
                      work itself nor an ack that comes before it can be seen. Nothing is kept on disk.";

pub fn panel(state: &AppState) -> El {
    let address = state.live.as_ref().map_or("", |live| &live.mirror.address);
    let Some((title, facts)) = facts(state) else {
        let connect = div("row")
            .child(el("code", "").text(address))
            .child(copy_button("Copy", address.into()).class("push"));
        return div("stack")
            .child(el("h2", "").text("Connect a program to"))
            .maybe((!address.is_empty()).then_some(connect))
            .child(el("p", "help").text(UNSEEN))
            .child(html! { <ByHand to={None::<NodeId>} /> });
    };
    let to = state.selected_node().filter(|node| matches!(node.kind, NodeKind::Exchange | NodeKind::Queue));
    div("stack")
        .child(el("h2", "").text(&title))
        .child(pairs(facts))
        .children(to.map(|to| html! { <ByHand key={to.to_string()} to={Some(to.clone())} /> }))
}

pub fn pairs(facts: Vec<(String, String)>) -> El {
    let pair = |(name, value): (String, String)| [el("dt", "").text(&name), el("dd", "").text(&value)];
    el("dl", "pairs").children(facts.into_iter().flat_map(pair))
}

/// A title and the facts of what is selected, while it is on the board.
pub fn facts(state: &AppState) -> Option<(String, Vec<(String, String)>)> {
    let board = &state.board.viewport.layout.scenario;
    let declared = |flags: &[(&str, bool)], arguments: &Table| {
        let flags = flags.iter().map(|(name, on)| (name.to_string(), on.to_string()));
        flags.chain(arguments.iter().map(|(name, value)| (name.to_string(), field_json(value)))).collect()
    };
    let node = match &state.selection {
        Selection::Binding(it) => {
            let title = format!("Binding from {} to {}", it.source, it.destination);
            let key = vec![("routing_key".into(), it.routing_key.to_string())];
            return Some((title, [key, declared(&[], &it.arguments)].concat()));
        }
        _ => state.selected_node()?,
    };
    if let Some(view) = state.connection(node) {
        let facts = connection::facts(&view).into_iter().map(|(name, value)| (name.into(), value));
        return Some((format!("Connection {}", node.name), facts.collect()));
    }
    let (noun, facts) = match node.kind {
        NodeKind::Queue => board.queue(&node.name).map(|it| {
            let flags =
                [("durable", it.durable), ("exclusive", it.exclusive), ("auto_delete", it.auto_delete)];
            ("Queue", declared(&flags, &it.arguments))
        })?,
        NodeKind::Exchange => board.exchange(&node.name).map(|it| {
            let flags = [("durable", it.durable), ("internal", it.internal), ("auto_delete", it.auto_delete)];
            ("Exchange", declared(&flags, &it.arguments))
        })?,
        NodeKind::Publisher | NodeKind::Consumer | NodeKind::Program => return None,
    };
    Some((format!("{noun} {}", node.name), facts))
}

#[derive(PartialEq, Properties)]
struct Target {
    /// With none, the exchange is typed too.
    to: Option<NodeId>,
}

#[component]
fn ByHand(Target { to }: &Target) -> Html {
    let named =
        |kind| to.as_ref().filter(|to| to.kind == kind).map(|to| to.name.to_string()).unwrap_or_default();
    let (exchange, key) = (use_state(|| named(NodeKind::Exchange)), use_state(|| named(NodeKind::Queue)));
    let (headers, body, persistent) =
        (use_state(String::new), use_state(|| "hello".to_string()), use_state(|| true));
    let text = |label, value: &UseStateHandle<String>| {
        let setter = value.setter();
        Field::text(label, value, move |text| setter.set(text)).live()
    };
    let (message, fault) = trial_message(&Name::from(&**exchange), &key, &headers);
    let (delivery_mode, table) = (Some(if *persistent { 2 } else { 1 }), message.properties.headers);
    let properties =
        Properties { delivery_mode, headers: table.filter(|it| !it.is_empty()), ..Properties::default() };
    let (exchange_name, routing_key) = (message.exchange, message.routing_key);
    let command = Command::Publish {
        exchange: exchange_name,
        routing_key,
        body: (*body).clone(),
        properties: properties.into(),
    };
    let (set_body, set_persistent) = (body.setter(), persistent.setter());
    let is_queue = to.as_ref().is_some_and(|to| to.kind == NodeKind::Queue);
    el("section", "stack")
        .label("Publish by hand")
        .child(el("h3", "").text("Publish by hand"))
        .maybe(
            to.is_none()
                .then(|| text("Exchange", &exchange).help("Left empty, the key is the name of a queue.")),
        )
        .maybe((!is_queue).then(|| text("Routing key", &key)))
        .child(
            text("Headers", &headers)
                .placeholder(r#"{"format": "pdf"}"#)
                .error(fault.as_deref().unwrap_or_default()),
        )
        .child(Field::area("Body", &body, move |text| set_body.set(text)).live())
        .child(Field::checkbox("Persistent", *persistent, move |on| set_persistent.set(on)))
        .child(
            div("row").child(
                button("Publish", move || _ = send(LiveMsg::Send(command.clone())))
                    .class("main")
                    .flag("disabled", fault.is_some()),
            ),
        )
        .into()
}
