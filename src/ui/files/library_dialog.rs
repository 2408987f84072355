//! The list of the user's playgrounds.

use wasm_bindgen::JsCast;
use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::{autosave, library, storage};
use crate::scenario::{Scenario, read_json};
use crate::state::Effect;
use crate::ui::store::{self, Notice, Tone};
use crate::ui::widgets::{El, Field, On, button, dialog, div, el, focus, span, tag};

#[component]
pub fn LibraryDialog() -> Html {
    let renaming = use_state_eq(|| None::<usize>);
    let keys = store::use_view(|_| library::keys());
    use_effect_with(*renaming, |&renaming| {
        autosave::flush();
        if let Some(input) = find(".saved input") {
            focus(&input);
            input.unchecked_ref::<HtmlInputElement>().select();
        }
        move || _ = renaming.inspect(|&row| refocus(row))
    });
    let open = autosave::key();
    // The open one comes first, so that its saves do not move the rows about.
    let (first, rest): (Vec<_>, Vec<_>) = keys.iter().partition(|key| Some(*key) == open.as_ref());
    let rows = first.iter().chain(&rest).enumerate().map(|(index, key)| row(key, index, &renaming));
    let note = match () {
        () if storage::is_blocked() => {
            "This browser blocks storage, so nothing is saved. Keep your work as a file or a link."
        }
        () if keys.is_empty() => "Nothing yet. A playground is saved here as soon as you edit it.",
        () => "These are kept in this browser only. For a lasting copy, save a file or a link.",
    };
    let body = div("stack").child(el("ul", "saved").children(rows)).child(el("p", "dim").text(note));
    dialog("Your playgrounds", "", body)
}

fn find(selector: &str) -> Option<web_sys::Element> {
    gloo::utils::document().query_selector(selector).ok().flatten()
}

/// When the element that had the focus has gone, gives it to a button of this row or else of the dialog.
fn refocus(row: usize) {
    if gloo::utils::document().active_element().is_none_or(|active| active.tag_name() == "BODY") {
        find(&format!(".saved li:nth-child({}) button", row + 1))
            .or_else(|| find("dialog button"))
            .inspect(focus);
    }
}

fn read(key: &str) -> Option<Scenario> {
    read_json(&storage::get(key)?).ok()
}

fn title_of(scenario: Option<&Scenario>) -> &str {
    match scenario {
        Some(scenario) if scenario.title.is_empty() => "Untitled",
        Some(scenario) => &scenario.title,
        None => "Unreadable by this version",
    }
}

fn row(key: &str, index: usize, renaming: &UseStateHandle<Option<usize>>) -> El {
    let scenario = read(key);
    let title = title_of(scenario.as_ref());
    let name: Html = if **renaming == Some(index) {
        name_field(key.to_owned(), title, renaming.clone()).into()
    } else {
        el("b", "clip").text(title).into()
    };
    let cards = scenario.as_ref().map_or(0, |scenario| scenario.cards().len());
    let when = js_sys::Date::new(&(library::saved_at_ms(key) as f64).into());
    let when = String::from(when.to_locale_string("default", &wasm_bindgen::JsValue::UNDEFINED));
    let about = format!("{cards} card{} · {when}", if cards == 1 { "" } else { "s" });
    let does = |label, action: fn(&str)| {
        let key = key.to_owned();
        button(label, move || action(&key))
    };
    let renaming = renaming.clone();
    let buttons = div("row")
        .child(does("Open", open))
        .child(button("Rename", move || renaming.set(Some(index))).flag("disabled", scenario.is_none()))
        .child(does("Duplicate", duplicate).flag("disabled", scenario.is_none()))
        .child(does("Delete", delete).class("bad"));
    let current = (autosave::key().as_deref() == Some(key)).then(|| tag(Tone::Plain, "on the board"));
    el("li", "")
        .label(title)
        .child(div("").child(div("row").child(name).maybe(current)).child(span("help", &about)))
        .child(buttons)
}

fn name_field(key: String, title: &str, renaming: UseStateHandle<Option<usize>>) -> El {
    let left = renaming.clone();
    let field = Field::text("New name", title, move |title| rename(&key, title))
        .class("unlabelled")
        .on_draft(move |draft| _ = draft.is_none().then(|| left.set(None)));
    // Otherwise Enter would press the button that gets the focus, and Escape would close the dialog.
    div("").child(field).on(On::onkeydown, move |event: KeyboardEvent| {
        if matches!(event.key().as_str(), "Enter" | "Escape") {
            event.prevent_default();
            renaming.set(None);
        }
    })
}

fn open(key: &str) {
    if autosave::resume(key) {
        store::close_dialog();
    }
}

fn save(scenario: &Scenario, at_ms: u64, replacing: Option<&str>) {
    match scenario.validate() {
        Err(problem) => store::fail(problem.to_string()),
        Ok(()) if library::save(&scenario.to_json(), at_ms, replacing).is_some() => store::changed(),
        Ok(()) => store::fail(format!("{}, so that was not saved.", library::obstacle())),
    }
}

fn rename(key: &str, title: String) {
    if autosave::key().as_deref() == Some(key) {
        store::edit(Scenario { title, ..store::draft() });
        autosave::notice_changes();
        autosave::flush();
    } else if let Some(scenario) = read(key) {
        save(&Scenario { title, ..scenario }, library::saved_at_ms(key), Some(key));
    }
}

fn duplicate(key: &str) {
    if let Some(scenario) = read(key) {
        let title = [title_of(Some(&scenario)), " (copy)"].concat();
        save(&Scenario { title, ..scenario }, library::now_ms(), None);
    }
}

fn delete(key: &str) {
    let Some(json) = storage::get(key) else { return };
    let text = format!("Deleted {}.", title_of(read(key).as_ref()));
    let open_as = (autosave::key().as_deref() == Some(key)).then(|| store::read(|state| state.opened));
    storage::remove(key);
    if open_as.is_some() {
        autosave::set_key(None);
    }
    store::send(Notice::plain(text).button("Undo", Effect::Undelete { key: key.into(), json, open_as }));
    // After the row has left the page.
    gloo::timers::callback::Timeout::new(0, || refocus(0)).forget();
}

pub fn undelete(key: String, json: &str, open_as: Option<u32>) {
    if !storage::set(&key, json) {
        store::fail(format!("{}, so it cannot be put back.", library::obstacle()));
    } else if autosave::key().is_none() && open_as == Some(store::read(|state| state.opened)) {
        autosave::set_key(Some(key));
    }
}
