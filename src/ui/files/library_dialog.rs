//! The list of the user's playgrounds and lesson drafts, and the bin.

use wasm_bindgen::{JsCast, JsValue};
use web_sys::{Element, HtmlInputElement};
use yew::prelude::*;
use yew::virtual_dom::VChild;

use crate::present::words::counted;
use crate::state::keeping::{Document, Key, Kind, LibraryAction};
use crate::state::opening::Wanted;
use crate::state::{Effect, Tone};
use crate::ui::browser::storage::{self, library};
use crate::ui::store::{read, send, sends, use_view};
use crate::ui::widgets::{El, Field, On, button, dialog, div, el, focus, span, tag};

#[component]
pub fn LibraryDialog() -> Html {
    let revision = use_view(|state| state.keeping.library_revision);
    use_effect_with((), |()| super::save());
    use_effect_with(*revision, |_| refocus(find(".saved button").or_else(|| find("dialog button"))));
    let open = read(|state| state.keeping.key().cloned());
    let (mut keys, bin) = (library().keys(), library().bin());

    // Rows keep their places while the dialog is open, whatever this tab or another one saves.
    let order = use_mut_ref(|| Vec::from_iter(open.iter().map(|key| key.id.clone())));
    let mut order = order.borrow_mut();
    let newcomers: Vec<_> = keys.iter().map(|key| key.id.clone()).filter(|id| !order.contains(id)).collect();
    order.extend(newcomers);
    keys.sort_by_cached_key(|key| order.iter().position(|id| *id == key.id));

    let note = if storage::is_blocked() {
        "This browser blocks storage, so nothing is saved. Keep your work as a file or a link."
    } else if keys.is_empty() {
        "Nothing yet. A playground is saved here as soon as you edit it."
    } else {
        "These are kept in this browser only. For a lasting copy, save a file or a link."
    };
    let body = div("stack")
        .child(rows(&keys, open.as_ref(), false))
        .child(el("p", "dim").text(note))
        .maybe((!bin.is_empty()).then(|| bin_section(bin)));
    dialog("Your playgrounds", "steady", body)
}

fn does(label: &str, action: LibraryAction) -> El {
    button(label, sends(Effect::Library(action)))
}

fn bin_section(keys: Vec<Key>) -> El {
    let help = el("p", "help").text("These stay here, and take up room, until you delete them for good.");
    el("details", "bin")
        .child(el("summary", "").text(&format!("Bin ({})", keys.len())))
        .child(rows(&keys, None, true))
        .child(
            div("row")
                .child(help)
                .child(does("Empty the bin…", LibraryAction::AskToErase(keys)).class("bad push")),
        )
}

fn rows(keys: &[Key], open: Option<&Key>, is_binned: bool) -> El {
    let row = |(index, key): (usize, &Key)| {
        // Two tabs that saved in the same instant have left two versions under one id.
        let is_twin = keys[..index].iter().any(|earlier| earlier.id == key.id);
        let entry = Entry { stored: key.clone(), is_open: open == Some(key), is_binned };
        VChild::<Row>::new(entry, Some(if is_twin { key.as_str() } else { &key.id }.into()))
    };
    // With the count as its subject, the second half of a double click makes no second copy.
    el("ul", "saved").attr("data-subject", &keys.len().to_string()).children(keys.iter().enumerate().map(row))
}

#[derive(PartialEq, Properties)]
struct Entry {
    stored: Key,
    is_open: bool,
    is_binned: bool,
}

#[component]
fn Row(Entry { stored: key, is_open, is_binned }: &Entry) -> Html {
    let document = use_memo(key.clone(), |key| library().read(key).ok());
    let (renaming, node) = (use_state_eq(|| false), use_node_ref());
    let row = node.clone();
    use_effect_with(*renaming, move |&renaming| {
        let within = move |selector| row.cast::<Element>()?.query_selector(selector).ok()?;
        if let Some(input) = within("input") {
            focus(&input);
            input.unchecked_ref::<HtmlInputElement>().select();
        }
        move || _ = renaming.then(|| refocus(within("button")))
    });

    let title = document.as_ref().as_ref().map_or("Unreadable by this version", Document::name);
    let name: Html = match *renaming {
        true => name_field(key.clone(), title, renaming.clone()).into(),
        false => el("b", "clip").text(title).into(),
    };
    let heading = div("row")
        .child(name)
        .maybe((key.kind == Kind::Draft).then(|| tag(Tone::Plain, key.kind.noun())))
        .maybe(is_open.then(|| tag(Tone::Plain, "on the board")));
    let buttons = if *is_binned {
        div("row")
            .child(does("Restore", LibraryAction::Restore(key.clone())))
            .child(does("Delete for good…", LibraryAction::AskToErase(vec![key.clone()])).class("bad"))
    } else {
        // The editor has a field for the title of the draft that is open in it.
        let is_fixed = document.is_none() || (*is_open && key.kind == Kind::Draft);
        div("row")
            .child(button("Open", sends(Effect::Open(Wanted::Saved(key.clone())))))
            .child(button("Rename", move || renaming.set(true)).flag("disabled", is_fixed))
            .child(
                does("Duplicate", LibraryAction::Duplicate(key.clone())).flag("disabled", document.is_none()),
            )
            .child(does("Delete", LibraryAction::Delete(key.clone())).class("bad"))
    };
    let about = span("help", &about(key, document.as_ref().as_ref()));
    el("li", "").node_ref(&node).label(title).child(div("").child(heading).child(about)).child(buttons).into()
}

fn about(key: &Key, document: Option<&Document>) -> String {
    let size = document.map(|document| match document {
        Document::Playground(scenario) => counted(scenario.cards().len() as u64, "card"),
        Document::Draft(lesson) => counted(lesson.steps.len() as u64, "step"),
    });
    let date = js_sys::Date::new(&(key.saved_at_ms as f64).into());
    let when = (key.saved_at_ms > 0).then(|| date.to_locale_string("default", &JsValue::UNDEFINED).into());
    size.into_iter().chain(when).collect::<Vec<String>>().join(" · ")
}

fn name_field(key: Key, title: &str, renaming: UseStateHandle<bool>) -> El {
    let left = renaming.clone();
    let rename = move |title| _ = send(Effect::Library(LibraryAction::Rename(key.clone(), title)));
    let field = Field::text("New name", title, rename)
        .class("unlabelled")
        .on_draft(move |draft| _ = draft.is_none().then(|| left.set(false)));
    // Otherwise Enter would press the button that gets the focus, and Escape would close the dialog.
    div("").child(field).on(On::onkeydown, move |event: KeyboardEvent| {
        if matches!(event.key().as_str(), "Enter" | "Escape") {
            event.prevent_default();
            renaming.set(false);
        }
    })
}

fn find(selector: &str) -> Option<Element> {
    gloo::utils::document().query_selector(selector).ok().flatten()
}

/// Gives the focus to this element, if the one that had it has left the page.
fn refocus(element: Option<Element>) {
    if gloo::utils::document().active_element().is_none_or(|active| active.tag_name() == "BODY") {
        element.inspect(focus);
    }
}
