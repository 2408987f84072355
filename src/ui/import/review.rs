//! What is probably wrong with the board, what is not simulated, and the way out to a real broker.

use std::rc::Rc;

use serde_json::Value;
use yew::prelude::*;

use super::demonstration::demonstrate;
use super::{Answer, ask, counted, items, text};
use crate::present::files::file_stem;
use crate::scenario::{NodeId, NodeKind};
use crate::state::board::BoardMsg;
use crate::ui::browser::download;
use crate::ui::store;
use crate::ui::widgets::{El, Field, button, dialog, div, el, tabs};
use crate::ui::worker;

const ROWS: usize = 300;

pub enum Change {
    Answered(Answer),
    Tab(usize),
    VirtualHost(String),
}

pub struct ReviewDialog {
    answer: Option<Answer>,
    tab: usize,
    vhost: String,
}

/// A request about the board, with further fields.
fn request(more: &str) -> String {
    ["{\"scenario\":", &store::read(|state| state.playground.document()).to_json(), more, "}"].concat()
}

impl Component for ReviewDialog {
    type Message = Change;
    type Properties = ();

    fn create(context: &Context<Self>) -> Self {
        let link = context.link().clone();
        ask(
            "review_scenario",
            request(""),
            Box::new(move |answer| link.send_message(Change::Answered(answer))),
        );
        Self { answer: None, tab: 0, vhost: "/".into() }
    }

    fn update(&mut self, _: &Context<Self>, change: Change) -> bool {
        match change {
            Change::Answered(answer) => self.answer = Some(answer),
            Change::Tab(tab) => self.tab = tab,
            Change::VirtualHost(vhost) => self.vhost = vhost,
        }
        true
    }

    fn view(&self, context: &Context<Self>) -> Html {
        let body = match &self.answer {
            None => el("p", "dim").attr("role", "status").text("Reviewing the board…"),
            Some(Err(error)) => el("p", "bad").attr("role", "alert").text(error),
            Some(Ok(review)) => {
                let (found, noted) = (items(&review["findings"]), items(&review["notes"]));
                let names = [&*counted(found.len(), "finding"), &counted(noted.len(), "note"), "Export"];
                let link = context.link().clone();
                let panel = match self.tab {
                    0 => findings(found),
                    1 if noted.is_empty() => el("p", "").text("Everything on this board is simulated."),
                    1 => sentences("What the simulation leaves out or does not act on", noted),
                    _ => self.export(context, review),
                };
                div("stack review")
                    .child(tabs(
                        "Review",
                        &names,
                        self.tab,
                        Rc::new(move |tab| link.send_message(Change::Tab(tab))),
                    ))
                    .child(panel.attr("role", "tabpanel").attr("tabindex", "0").label(names[self.tab]))
            }
        };
        dialog("Review and export", "review-dialog", body)
    }
}

impl ReviewDialog {
    fn export(&self, context: &Context<Self>, review: &Value) -> El {
        let (refused, left_out) = (items(&review["refused"]), items(&review["left_out"]));
        let link = context.link().clone();
        let vhost =
            Field::text("Virtual host", &self.vhost, move |it| link.send_message(Change::VirtualHost(it)));
        let save = |label: &str, stock: bool| {
            let vhost = Value::from(if self.vhost.is_empty() { "/" } else { &self.vhost });
            button(label, move || save(&format!(r#","options":{{"vhost":{vhost},"stock":{stock}}}"#), stock))
        };
        let about = "The exchanges, queues, bindings and policies of this board, as a file for \
                     rabbitmqctl import_definitions or the management page.";
        div("stack")
            .child(el("p", "").text(about))
            .child(vhost.live().class("mono"))
            .maybe((!left_out.is_empty()).then(|| sentences("A definitions file cannot hold", left_out)))
            .maybe(
                (!refused.is_empty())
                    .then(|| sentences("RabbitMQ 4.2.5 with no plugins would refuse", refused)),
            )
            .child(
                div("row wrap")
                    .child(save("Download definitions", false).class("main"))
                    .maybe((!refused.is_empty()).then(|| save("Download a copy without these", true))),
            )
    }
}

fn save(options: &str, stock: bool) {
    let request = request(options);
    let stem = file_stem(&store::read(|state| state.playground.document()).title);
    let name = [&*stem, if stock { ".stock" } else { "" }, ".definitions.json"].concat();
    wasm_bindgen_futures::spawn_local(async move {
        match worker::ask("export_definitions", &request).await {
            Ok(text) => download(&name, "application/json", text.as_bytes()),
            Err(error) => store::fail(error),
        }
    });
}

fn rows(class: &'static str, all: &[Value], row: &dyn Fn(usize, &Value) -> El) -> El {
    let more = all.len().saturating_sub(ROWS);
    el("ul", class)
        .children(all.iter().take(ROWS).enumerate().map(|(index, item)| row(index, item)))
        .maybe((more > 0).then(|| el("li", "dim").text(&format!("and {more} more"))))
}

fn sentences(heading: &str, all: &[Value]) -> El {
    div("")
        .child(el("h3", "").text(heading))
        .child(rows("sentences", all, &|_, it| el("li", "").text(text(it))))
}

fn findings(all: &[Value]) -> El {
    if all.is_empty() {
        return el("p", "").text(
            "Nothing looks wrong. The review checks bindings to undeclared ends, dead-letter and alternate \
             exchanges, exchanges with no bindings, expiry cycles, delivery limits and hidden policies.",
        );
    }
    let may_leave = store::read(|state| state.options.can_edit() && state.lesson.is_none());
    div("").child(rows("findings", all, &|index, finding| {
        let kind =
            if text(&finding["node"]["kind"]) == "queue" { NodeKind::Queue } else { NodeKind::Exchange };
        let node = NodeId::new(kind, text(&finding["node"]["name"]));
        let name = node.to_string();
        let select = move || {
            store::close_dialog();
            store::send(BoardMsg::GoTo(node.clone()));
        };
        let show = move || {
            ask("demonstrate_finding", request(&format!(",\"index\":{index}")), Box::new(demonstrate))
        };
        el("li", "")
            .child(button(&name, select).class("link"))
            .child(el("p", "").text(text(&finding["text"])))
            .maybe(may_leave.then(|| button("Show me", show).attr("aria-description", &name)))
    }))
}
