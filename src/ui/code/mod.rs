//! Client code for the selected publisher or consumer, docked beside its settings. The worker writes it.

mod listing;

use std::cell::RefCell;
use std::rc::Rc;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use super::store::{self, Selection};
use super::widgets::{El, Field, Icon, On, button, div, el, focus, icon_button, span, tabs};
use super::{browser, worker};
use crate::convert::code::Client;
use crate::scenario::{NodeId, NodeKind, Scenario};
use listing::Listing;

const CLIENT_KEY: &str = "code-client";
const TOPOLOGY: &str = "Topology and policies";

/// It outlives the component, so that the panel opens as it was left.
#[derive(Default)]
struct Panel {
    /// Its place in [`Client::ALL`].
    client: Option<usize>,
    /// The last client selected. Selecting a queue to edit it keeps that client's code in view.
    subject: Option<NodeId>,
    wants_topology: bool,
    last_request: String,
    asking: bool,
    answers: u32,
    listings: Option<Result<Vec<Listing>, String>>,
}

thread_local! {
    static PANEL: RefCell<Panel> = RefCell::default();
}

fn change(apply: &dyn Fn(&mut Panel)) {
    PANEL.with_borrow_mut(apply);
    store::changed();
}

#[component]
pub fn CodeDialog() -> Html {
    store::use_view(|state| {
        let panel = PANEL.with_borrow(|panel| (panel.client, panel.wants_topology, panel.answers));
        (state.revision, Rc::as_ptr(&state.scenario()), state.selected_node().cloned(), panel)
    });
    let root = use_node_ref();
    let (scenario, selected) = store::read(|state| (state.scenario(), state.selected_node().cloned()));
    let (view, answers) = PANEL.with_borrow_mut(|panel| (panel.view(&scenario, selected), panel.answers));
    let opened = root.clone();
    use_effect_with((), move |()| {
        let opener = gloo::utils::document().active_element();
        opened.cast().iter().for_each(focus);
        move || {
            // Closing from inside would otherwise drop the focus to the top of the page.
            if gloo::utils::document()
                .active_element()
                .is_none_or(|it| it.matches("body, .code-panel, .code-panel *") == Ok(true))
            {
                opener.iter().for_each(focus);
            }
        }
    });
    let updated = root.clone();
    use_effect_with(answers, move |_| updated.cast().iter().for_each(listing::reveal_change));
    view.node_ref(&root).into()
}

impl Panel {
    fn view(&mut self, scenario: &Rc<Scenario>, selected: Option<NodeId>) -> El {
        let mut clients = scenario.nodes();
        clients.retain(|node| matches!(node.kind, NodeKind::Publisher | NodeKind::Consumer));
        if selected.as_ref().is_some_and(|node| clients.contains(node)) {
            (self.subject, self.wants_topology) = (selected, false);
        }
        let subject = clients.iter().find(|node| Some(*node) == self.subject.as_ref()).or(clients.first());
        let subject = subject.filter(|_| !self.wants_topology).cloned();
        let current = *self.client.get_or_insert_with(|| {
            let saved = browser::storage::get(CLIENT_KEY);
            Client::ALL.iter().position(|client| Some(client.name()) == saved.as_deref()).unwrap_or(0)
        });
        let client = Client::ALL[current];
        self.ask(request(scenario, client, subject.as_ref()));

        let close = || store::update(|state| state.code_open = false);
        let scenario = scenario.clone();
        let head = div("row wrap")
            .child(el("h2", "").text("Code"))
            .child(chooser(clients, subject.as_ref()))
            .maybe(
                subject.map(|node| button("Settings", move || store::inspect(Selection::Node(node.clone())))),
            )
            .child(button("Download project", move || download(&scenario, client)))
            .child(icon_button(Icon::CLOSE, "Close code", close).class("quiet"));
        el("section", "code-panel")
            .label("Code")
            .attr("tabindex", "-1")
            .on(On::onkeydown, move |event: KeyboardEvent| {
                if event.key() == "Escape" {
                    close();
                }
            })
            .child(head)
            .child(client_tabs(current))
            .child(self.body().attr("role", "tabpanel").label(client.name()))
    }

    fn body(&self) -> El {
        let body = div("code-files").state("aria-busy", self.asking);
        match &self.listings {
            None => body.child(span("dim", "Writing the code…")),
            Some(Err(cause)) => body.child(span("bad", cause).attr("role", "alert")),
            Some(Ok(files)) if files.is_empty() => {
                body.child(span("dim", "Nothing to declare yet. Add a queue, a publisher or a consumer."))
            }
            Some(Ok(files)) => body.children(files.iter().map(Listing::view)),
        }
    }

    /// One request at a time. Its answer draws the panel again, which asks for whatever changed meanwhile.
    fn ask(&mut self, request: String) {
        if self.asking || request == self.last_request {
            return;
        }
        self.asking = true;
        self.last_request = request.clone();
        spawn_local(async move {
            let answer = worker::ask("code_listing", &request).await;
            change(&|panel| {
                let previous = panel.listings.take().and_then(Result::ok).unwrap_or_default();
                panel.listings = Some(answer.clone().map(|json| Listing::read_all(&json, &previous)));
                panel.asking = false;
                panel.answers += 1;
            });
        });
    }
}

fn request(scenario: &Scenario, client: Client, node: Option<&NodeId>) -> String {
    let node = node.map_or("null".to_owned(), |node| {
        format!(r#"{{"kind":"{}","name":{}}}"#, node.kind.word(), Value::from(&*node.name))
    });
    format!(r#"{{"scenario":{},"client":"{}","node":{node}}}"#, scenario.to_json(), client.name())
}

/// Choosing a client selects it, so that its settings show beside its code.
fn chooser(clients: Vec<NodeId>, subject: Option<&NodeId>) -> Field {
    let names: Vec<_> = clients.iter().map(NodeId::to_string).collect();
    let options: Vec<_> =
        names.iter().map(String::as_str).chain([TOPOLOGY]).map(|name| (name, name)).collect();
    let chosen = subject.map_or(TOPOLOGY.to_owned(), |node| node.to_string());
    let choose = move |name: String| {
        let node = clients.iter().find(|node| node.to_string() == name);
        change(&|panel| panel.wants_topology = node.is_none());
        store::select(node.cloned().map_or(Selection::None, Selection::Node));
    };
    Field::select("Code for", &chosen, &options, choose).class("unlabelled")
}

fn client_tabs(current: usize) -> El {
    let names = Client::ALL.map(|client| format!("{} ({})", client.language(), client.name()));
    let pick = |index: usize| {
        browser::storage::set(CLIENT_KEY, Client::ALL[index].name());
        change(&|panel| panel.client = Some(index));
    };
    tabs("Client library", &names.each_ref().map(String::as_str), current, Rc::new(pick))
}

fn download(scenario: &Scenario, client: Client) {
    let name = format!("{}-{}.zip", crate::present::files::file_stem(&scenario.title), client.name());
    let request = request(scenario, client, None);
    spawn_local(async move {
        match worker::ask("code_archive", &request).await {
            Ok(zip) => {
                browser::download(&name, "application/zip", &BASE64_STANDARD.decode(zip).unwrap_or_default())
            }
            Err(cause) => store::fail(cause),
        }
    });
}
