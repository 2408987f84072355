//! Draws a [`Field`].

use std::rc::Rc;

use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlSelectElement, ScrollIntoViewOptions, ScrollLogicalPosition};
use yew::prelude::*;

use super::editor::Editor;
use super::{Field, Kind, input_of};
use crate::present::forms::Refusal;
use crate::state::{Place, TypingMsg};
use crate::ui::store::{self, sends};
use crate::ui::widgets::{El, On, button, div, el};

#[component]
pub fn FieldView(field: &Field) -> Html {
    let (editor, draw) = (use_memo((), |()| Editor::new(field.clone())), use_force_update());
    editor.follow(field);
    let place = editor.place();
    let refused = store::use_view(move |state| {
        state.typing.at(&place).and_then(|pending| Some((pending.text.clone(), pending.refusal.clone()?)))
    });
    let shown = editor.draft().or(refused.as_ref().clone().map(|(text, _)| text));
    let shown = shown.unwrap_or_else(|| field.value.to_string());
    let mounted = editor.clone();
    use_effect_with((), |()| move || mounted.removed());
    let (control, picked) = (editor.control.clone(), shown.clone());
    use_effect(move || {
        // Once someone has picked an option, a select no longer follows the `selected` attribute.
        if let Some(select) = control.get().and_then(|node| node.dyn_into::<HtmlSelectElement>().ok()) {
            select.set_value(&picked);
        }
    });

    let (id, refusal) = (editor.id(), refused.as_ref().as_ref().map(|(_, refusal)| refusal));
    let error = refusal.map_or(&*field.error, |refusal| &refusal.reason);
    let has_offer = refusal.is_some_and(|refusal| refusal.offer.is_some());
    let (holder, notes_id) = (use_reveal(refusal.cloned()), format!("{id}-notes"));
    let control = control_of(field, &shown, &editor, &draw)
        .node_ref(&editor.control)
        .attr("id", &id)
        .attr("aria-describedby", &notes_id)
        .state("aria-invalid", !error.is_empty())
        .flag("disabled", field.disabled);
    let mut label = el("label", "").attr("for", &id).text(&field.label);
    if !field.code.is_empty() {
        label = label.text(" ").child(el("code", "").text(&field.code));
    }
    let notes = div("notes")
        .attr("id", &notes_id)
        .maybe((!error.is_empty()).then(|| alert(error)))
        .maybe((!field.help.is_empty() && !has_offer).then(|| el("p", "help").text(&field.help)));
    div("field")
        .node_ref(&holder)
        .class(field.class)
        .class_if(field.kind == Kind::Checkbox, "check")
        .child(label)
        .child(control)
        .child(notes)
        .maybe(refusal.and_then(|refusal| offer(refusal, &editor.place())))
        .into()
}

fn control_of(field: &Field, shown: &str, editor: &Rc<Editor>, draw: &UseForceUpdateHandle) -> El {
    let on = |react: fn(&Rc<Editor>, &Event)| {
        let (editor, draw) = (editor.clone(), draw.clone());
        move |event: Event| {
            react(&editor, &event);
            draw.force_update();
        }
    };
    let text_box = match &field.kind {
        Kind::Checkbox => {
            let ticked = on(|editor, event| editor.hand_over(input_of(event).checked().to_string()));
            return el("input", "")
                .attr("type", "checkbox")
                .checked(shown == "true")
                .on(On::onchange, ticked);
        }
        Kind::Select(options) => {
            let picked = on(|editor, event| {
                editor.hand_over(event.target_unchecked_into::<HtmlSelectElement>().value());
            });
            let offered = options.iter().map(|(value, label)| (&**value, &**label));
            // An imported value that is not on offer still shows.
            let other = options.iter().all(|(value, _)| **value != *shown).then_some((shown, shown));
            let option = |(value, label)| el("option", "").attr("value", value).text(label);
            return el("select", "").children(offered.chain(other).map(option)).on(On::onchange, picked);
        }
        Kind::Area => el("textarea", ""),
        Kind::Number => el("input", "").attr("inputmode", "numeric"),
        Kind::Text => el("input", ""),
    };
    let pressed = on(|editor, event| match event.unchecked_ref::<KeyboardEvent>() {
        // An input method uses these keys to choose among its characters.
        key if key.is_composing() => {}
        key if key.key() == "Enter" && input_of(event).tag_name() == "INPUT" => editor.entered(),
        key if key.key() == "Escape" => editor.escaped(),
        _ => {}
    });
    text_box
        .value(shown)
        .attr("placeholder", &field.placeholder)
        .attr("autocomplete", "off")
        .attr("autocapitalize", "off")
        .state("spellcheck", false)
        .on(On::onfocus, on(|editor, _| editor.focused()))
        .on(On::oninput, on(|editor, event| editor.typed(input_of(event).value())))
        .on(On::onkeydown, pressed)
        .on(On::onblur, on(|editor, _| editor.left()))
}

fn alert(text: &str) -> El {
    el("p", "bad").attr("role", "alert").text(text)
}

fn offer(refusal: &Refusal, place: &Place) -> Option<El> {
    let agree = button(refusal.offer?.button(), sends(TypingMsg::Agree(place.clone()))).class("main");
    Some(
        div("row wrap offer")
            .child(agree)
            .child(button("Keep as it is", sends(TypingMsg::Discard(place.clone())))),
    )
}

/// Unfolds whatever hides a refusal, and scrolls the buttons of its offer into view.
#[hook]
fn use_reveal(refusal: Option<Refusal>) -> NodeRef {
    let holder = use_node_ref();
    let node = holder.clone();
    use_effect_with(refusal, move |refusal| {
        let (Some(refusal), Some(element)) = (refusal, node.cast::<Element>()) else { return };
        while let Ok(Some(fold)) = element.closest("details:not([open])") {
            _ = fold.set_attribute("open", "");
        }
        if refusal.offer.is_some() {
            let options = ScrollIntoViewOptions::new();
            options.set_block(ScrollLogicalPosition::Nearest);
            element.scroll_into_view_with_scroll_into_view_options(&options);
        }
    });
    holder
}

/// For a button that edits the board: why its last press was refused, if it was.
pub fn refusal_at(place: Place) -> Html {
    html! { <RefusalView {place} /> }
}

#[derive(PartialEq, Properties)]
struct At {
    place: Place,
}

#[component]
fn RefusalView(At { place }: &At) -> Html {
    let watched = place.clone();
    let refusal = store::use_view(move |state| state.typing.at(&watched)?.refusal.clone());
    let holder = use_reveal(Option::clone(&refusal));
    let view = |refusal: &Refusal| {
        div("refusal").node_ref(&holder).child(alert(&refusal.reason)).maybe(offer(refusal, place)).into()
    };
    refusal.as_ref().as_ref().map(view).unwrap_or_default()
}
