//! Buttons, tags, tabs and the numbered chip of a message.

use std::rc::Rc;

use wasm_bindgen::JsCast;
use wasm_bindgen_futures::JsFuture;
use web_sys::HtmlElement;
use yew::prelude::*;

use super::{El, Icon, On, closest, div, el, icon, rove, span};
use crate::broker::Name;
use crate::sim::JobNo;
use crate::state::{Msg, Notice, Selection, Tone};
use crate::ui::store::send;

/// Classes: `main`, `quiet`, `ok`, `bad`, `link`.
pub fn button(label: &str, on_press: impl Fn() + 'static) -> El {
    bare_button("").text(label).on_click(on_press)
}

pub fn icon_button(picture: Icon, label: &str, on_press: impl Fn() + 'static) -> El {
    bare_button("square").label(label).attr("title", label).child(icon(picture)).on_click(on_press)
}

pub fn bare_button(class: &'static str) -> El {
    el("button", class).attr("type", "button")
}

pub fn tag(tone: Tone, text: &str) -> El {
    span("tag", text).class(tone.class())
}

/// A message's number, which opens it in the inspector, as `queue` has it.
/// Add the class `held` for dashed, `selected` for a ring.
pub fn chip(job: JobNo, queue: Option<&Name>) -> El {
    let (number, selection) = (job.0.to_string(), Selection::Message(job, queue.cloned()));
    button(&number, move || _ = send(Msg::Inspect(selection.clone())))
        .class("chip")
        .label(&format!("message {number}"))
}

/// A row of tabs. The caller draws the panel, with the role `tabpanel`.
pub fn tabs(label: &str, names: &[&str], current: usize, on_pick: Rc<dyn Fn(usize)>) -> El {
    let tab = |(index, name): (usize, &&str)| {
        let on_pick = on_pick.clone();
        button(name, move || on_pick(index))
            .attr("role", "tab")
            .state("aria-selected", index == current)
            .attr("tabindex", if index == current { "0" } else { "-1" })
    };
    let on_key = |event: KeyboardEvent| {
        if let Some(tab) = closest(&event, ".tabs").and_then(|row| rove(&row, &event)) {
            tab.unchecked_ref::<HtmlElement>().click();
        }
    };
    div("tabs")
        .attr("role", "tablist")
        .label(label)
        .on(On::onkeydown, on_key)
        .children(names.iter().enumerate().map(tab))
}

pub fn copy_button(label: &str, text: Rc<str>) -> El {
    button(label, move || {
        let clipboard = gloo::utils::window().navigator().clipboard();
        let writing = (!clipboard.is_undefined()).then(|| JsFuture::from(clipboard.write_text(&text)));
        wasm_bindgen_futures::spawn_local(async {
            match writing {
                Some(writing) => report_copy(writing.await.is_ok()),
                None => report_copy(false),
            }
        });
    })
}

fn report_copy(copied: bool) {
    send(match copied {
        true => Notice::plain("Copied."),
        false => Notice::error("This page may not use the clipboard. Select the text and copy it."),
    });
}
