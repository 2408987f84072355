//! The address bar: it says what to open, and with which options.

use gloo::utils::window;
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::spawn_local;
use web_sys::{Url, UrlSearchParams};
use yew::Html;

use super::new_release::take_handover;
use crate::state::live::LiveMsg;
use crate::state::opening::{Content, Incoming, OpenMsg, Reading, Wanted};
use crate::state::{Effect, Msg, Notice, PageOption, first_visit};
use crate::ui::browser::storage::{library, tab_memory};
use crate::ui::browser::{AWAIT_HOST, fragment, listen};
use crate::ui::files::fetching;
use crate::ui::store::{read, send, sends};
use crate::ui::widgets::{button, dialog, div, el};
use crate::ui::{embed, welcome};

/// The scene of a first visit, whatever has been saved since.
const EXAMPLE: &str = "#example";
/// The board of `warren serve`. Its token follows.
const LIVE: &str = "#live=";

fn is_framed() -> bool {
    read(|state| state.options.framed)
}

/// Opens what the address names, now and whenever it changes. It ends when the first is open, and says whether
/// that was handed over by the page before a reload.
pub async fn follow() -> bool {
    listen(&window(), "hashchange", |_| spawn_local(open(true)));
    let (options, refused) = address_options();
    if let Some(mut load) = take_handover() {
        load.fragment = Some(fragment());
        load.options.splice(..0, options.clone());
        if embed::load(load).await.is_ok() {
            return true;
        }
    }
    if is_framed() {
        options.into_iter().for_each(|option| _ = send(Msg::SetOption(option)));
        open(false).await;
    } else if !resume_unsaved(options) {
        let tour = welcome::tour_left().filter(|_| fragment().is_empty());
        open(true).await;
        if let Some(tour) = tour.filter(|_| fragment().is_empty()) {
            welcome::begin_tour(tour);
        }
    }
    if let Some(cause) = refused {
        embed::emit_error(&cause);
        send(Notice::error(cause));
    }
    false
}

/// Takes up what this tab could not save before it was reloaded. Says whether the address asks for no more.
fn resume_unsaved(options: Vec<PageOption>) -> bool {
    let Some((document, origin, named_by)) = tab_memory().unsaved() else { return false };
    let is_addressed = named_by == fragment();
    let incoming =
        Incoming { origin, options, fragment: Some(named_by), ..Content::Document(document).into() };
    send(OpenMsg::Force(Box::new(incoming))).is_done() && is_addressed
}

/// The valid options in the query, and what is wrong with the first of the others.
/// Parameters with other names belong to whoever passed the link on.
fn address_options() -> (Vec<PageOption>, Option<String>) {
    let query = UrlSearchParams::new_with_str(&window().location().search().unwrap_or_default()).ok();
    let given = |name| Some(PageOption::parse(name, &query.as_ref()?.get(name)?));
    let parsed: Vec<_> = PageOption::NAMES.into_iter().filter_map(given).collect();
    (parsed.iter().flatten().copied().collect(), parsed.into_iter().find_map(Result::err))
}

/// Opens what the link itself holds, in place of the user's edited copy.
pub fn open_original() {
    spawn_local(open(false));
}

/// With `resumes`, the tab goes on with the document that it last had open at this address.
async fn open(resumes: bool) {
    let link = fragment();
    // WordPress appends `#?secret=…` to whatever it frames.
    let name = link.split("#?").next().unwrap_or_default();
    if name == AWAIT_HOST {
        return;
    }
    if let Some(token) = name.strip_prefix(LIVE) {
        send(OpenMsg::Begin);
        send(LiveMsg::Start(token.into()));
        return;
    }
    let options = if is_framed() { Vec::new() } else { address_options().0 };
    let addressed =
        |incoming: Incoming| Incoming { fragment: Some(link.clone()), options: options.clone(), ..incoming };
    let fetching = async {
        let own = if resumes && !is_framed() { own_copy(&link) } else { None };
        Ok(addressed(match (own, name) {
            (Some(own), _) => own,
            (None, "") => fetching::latest(),
            (None, EXAMPLE) => Content::board(first_visit()).into(),
            (None, _) => fetching::content_of(Reading::of_link(&link)?, None).await?.into(),
        }))
    };
    if let Err(cause) = fetching::offer(fetching).await {
        embed::emit_error(&cause);
        send(OpenMsg::Offer(Box::new(addressed(Content::BrokenLink(cause).into()))));
    }
}

fn own_copy(link: &str) -> Option<Incoming> {
    let own = fetching::saved(&library().find(&tab_memory().open_at(link)?)?).ok()?;
    let notice = Notice::plain("This is your edited copy of the link.")
        .button("Open the original", Effect::OpenOriginal);
    Some(Incoming { notice: (!link.is_empty()).then_some(notice), ..own })
}

pub fn show_address(fragment: &str, keeps_options: bool, is_new_entry: bool) -> Result<(), JsValue> {
    let (history, now) = (window().history()?, window().location().href()?);
    let url = Url::new(&now)?;
    url.set_hash(fragment);
    let query = url.search_params();
    let is_kept = |name| keeps_options || (name == "presenter" && read(|state| state.options.presenter));
    for name in PageOption::NAMES.into_iter().filter(|name| !is_kept(*name) && query.has(name)) {
        query.delete(name);
    }
    match url.href() {
        same if same == now => Ok(()),
        next if is_new_entry => history.push_state_with_url(&JsValue::NULL, "", Some(&next)),
        next => history.replace_state_with_url(&JsValue::NULL, "", Some(&next)),
    }
}

pub fn broken_link(cause: &str) -> Html {
    let body = div("stack")
        .child(el("p", "cause").attr("role", "alert").text(cause))
        .child(el("p", "dim").text("Your own playgrounds are untouched."))
        .child(
            div("row")
                .child(button("Go to the playground", sends(Effect::Open(Wanted::Latest))).class("main")),
        );
    dialog("This link cannot be opened", "", body)
}
