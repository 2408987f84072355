//! Client code for the selected publisher or consumer, docked beside its settings. The worker writes it.

mod listing;

use std::rc::Rc;

use base64::prelude::{BASE64_STANDARD, Engine};
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

pub use listing::token_class;

use self::listing::Listing;
use crate::calls::{ListCode, ZipCode};
use crate::convert::code::{Client, Form};
use crate::present::files::file_stem;
use crate::scenario::{NodeId, NodeKind, Scenario};
use crate::state::code::{CodeMsg, Written};
use crate::state::{Msg, Notice, Selection};
use crate::ui::browser::{download, storage};
use crate::ui::widgets::{
    El, Field, Icon, Menu, On, button, div, el, icon_button, item, span, tabs, use_focus_while_open,
};
use crate::ui::{store, worker};

const CLIENT_KEY: &str = "code-client";
const TURN: &str = "Turn into a program";
const TOPOLOGY: &str = "Topology and policies";

/// The worker's latest answer, and what it was asked.
struct Answered {
    request: ListCode,
    listings: Result<Vec<Listing>, String>,
}

#[component]
pub fn CodePanel() -> Html {
    let view = store::use_view(|state| (state.scenario(), state.code.clone(), state.options.can_edit()));
    let (scenario, code, can_edit) = &*view;
    let mut clients = scenario.nodes();
    clients.retain(|node| matches!(node.kind, NodeKind::Publisher | NodeKind::Consumer));
    let client = code.client.unwrap_or_else(stored_client);
    let request = ListCode {
        scenario: scenario.clone(),
        client,
        form: code.form,
        node: code.subject(&clients).cloned(),
    };
    let answered = use_listings(request.clone());

    let root = use_node_ref();
    use_focus_while_open(root.clone());
    let panel = root.clone();
    let shown = answered.as_ref().map(|it| it.request.clone());
    use_effect_with(shown.clone(), move |_| panel.cast().iter().for_each(listing::reveal_change));

    let files = files(answered.as_deref()).state("aria-busy", shown.as_ref() != Some(&request));
    el("section", "code-panel")
        .label("Code")
        .attr("tabindex", "-1")
        .node_ref(&root)
        .on(On::onkeydown, |event: KeyboardEvent| {
            if event.key() == "Escape" {
                close();
            }
        })
        .child(head(request.clone(), clients))
        .child(client_tabs(client))
        .maybe(request.node.map(|node| form_row(node, client, code.form, *can_edit)))
        .child(files.attr("role", "tabpanel").label(client.name()))
        .into()
}

/// Asks for one listing at a time. Each answer draws the panel again, which asks for whatever changed meanwhile.
#[hook]
fn use_listings(request: ListCode) -> Option<Rc<Answered>> {
    let answered = use_state(|| None::<Rc<Answered>>);
    let is_asking = use_mut_ref(|| false);
    let (latest, show) = (Option::clone(&answered), answered.setter());
    use_effect(move || {
        if latest.as_ref().is_some_and(|it| it.request == request) || is_asking.replace(true) {
            return;
        }
        spawn_local(async move {
            let files = worker::run(request.clone()).await;
            // The other form is another program, so nothing in it is marked as changed.
            let latest = latest.filter(|it| it.request.form == request.form);
            let previous = latest.as_ref().and_then(|it| it.listings.as_deref().ok()).unwrap_or_default();
            let listings =
                files.map(|files| files.into_iter().map(|file| Listing::of(file, previous)).collect());
            is_asking.replace(false);
            show.set(Some(Rc::new(Answered { request, listings })));
        });
    });
    Option::clone(&answered)
}

fn close() {
    store::send(Msg::ShowCode(false));
}

fn stored_client() -> Client {
    let saved = storage::get(CLIENT_KEY);
    Client::ALL.into_iter().find(|client| Some(client.name()) == saved.as_deref()).unwrap_or(Client::Pika)
}

fn head(ListCode { scenario, client, node, .. }: ListCode, clients: Vec<NodeId>) -> El {
    let settings = |node: NodeId| {
        button("Settings", move || _ = store::send(Msg::Inspect(Selection::Node(node.clone()))))
    };
    div("row wrap")
        .child(el("h2", "").text("Code"))
        .child(chooser(clients, node.as_ref()))
        .maybe(node.map(settings))
        .child(button("Download project", move || download_project(scenario.clone(), client)))
        .child(icon_button(Icon::CLOSE, "Close code", close).class("quiet"))
}

fn form_row(node: NodeId, client: Client, current: Form, can_edit: bool) -> El {
    let choice = |label, form| {
        button(label, move || _ = store::send(CodeMsg::PickForm(form))).state("aria-pressed", form == current)
    };
    let forms = div("row").attr("role", "group").label("Form of the code");
    div("row wrap code-form")
        .child(forms.child(choice("Short", Form::Short)).child(choice("Full", Form::Full)))
        .maybe(can_edit.then(|| button(TURN, move || turn_into_program(node.clone(), client)).class("push")))
}

/// For the settings of a publisher or a consumer.
pub fn turn_menu(node: NodeId) -> Menu {
    Menu::new(TURN, move || {
        let choice = |client: Client| {
            let node = node.clone();
            item(&library(client), move || turn_into_program(node.clone(), client))
        };
        Client::ALL.map(choice).into()
    })
}

fn turn_into_program(node: NodeId, client: Client) {
    let scenario = store::read(|state| state.scenario());
    let request =
        ListCode { scenario: scenario.clone(), client, form: Form::Short, node: Some(node.clone()) };
    spawn_local(async move {
        match worker::run(request).await {
            Ok(files) => {
                let source = files.first().map_or("", |file| &file.text).into();
                store::send(CodeMsg::TurnIntoProgram(Box::new(Written { scenario, node, client, source })))
            }
            Err(cause) => store::send(Notice::error(cause)),
        };
    });
}

fn library(client: Client) -> String {
    format!("{} ({})", client.language(), client.name())
}

fn files(answered: Option<&Answered>) -> El {
    let body = div("code-files");
    match answered.map(|it| &it.listings) {
        None => body.child(span("dim", "Writing the code…")),
        Some(Err(cause)) => body.child(span("bad", cause).attr("role", "alert")),
        Some(Ok(files)) if files.is_empty() => {
            body.child(span("dim", "Nothing to declare yet. Add a queue, a publisher or a consumer."))
        }
        Some(Ok(files)) => body.children(files.iter().map(Listing::view)),
    }
}

fn chooser(clients: Vec<NodeId>, subject: Option<&NodeId>) -> Field {
    let names: Vec<_> = clients.iter().map(NodeId::to_string).collect();
    let options: Vec<_> =
        names.iter().map(String::as_str).chain([TOPOLOGY]).map(|name| (name, name)).collect();
    let chosen = subject.map_or(TOPOLOGY.to_owned(), |node| node.to_string());
    let choose = move |name: String| {
        store::send(CodeMsg::Show(clients.iter().find(|node| node.to_string() == name).cloned()));
    };
    Field::select("Code for", &chosen, &options, choose).class("unlabelled")
}

fn client_tabs(current: Client) -> El {
    let names = Client::ALL.map(library);
    let pick = |index: usize| {
        storage::set(CLIENT_KEY, Client::ALL[index].name());
        store::send(CodeMsg::PickClient(Client::ALL[index]));
    };
    let current = Client::ALL.iter().position(|client| *client == current).unwrap_or_default();
    tabs("Client library", &names.each_ref().map(String::as_str), current, Rc::new(pick))
}

fn download_project(scenario: Rc<Scenario>, client: Client) {
    let name = format!("{}-{}.zip", file_stem(&scenario.title), client.name());
    spawn_local(async move {
        match worker::run(ZipCode { scenario, client }).await {
            Ok(zip) => download(&name, "application/zip", &BASE64_STANDARD.decode(zip).unwrap_or_default()),
            Err(cause) => _ = store::send(Notice::error(cause)),
        }
    });
}
