//! Buttons, tags, tabs and the numbered chip of a message.

use std::rc::Rc;

use wasm_bindgen::JsCast;
use wasm_bindgen_futures::JsFuture;
use web_sys::HtmlElement;
use yew::prelude::*;

use super::{El, Icon, On, closest, div, el, icon, rove, span};
use crate::sim::JobNo;
use crate::ui::store::{self, Selection, Tone};

/// Classes: `main`, `quiet`, `ok`, `bad`, `link`.
pub fn button(label: &str, on_press: impl Fn() + 'static) -> El {
    bare_button("").text(label).on_click(on_press)
}

pub fn icon_button(picture: Icon, label: &str, on_press: impl Fn() + 'static) -> El {
    pictured(picture, label).on_click(on_press)
}

#[inline(never)]
pub fn bare_button(class: &'static str) -> El {
    el("button", class).attr("type", "button")
}

fn pictured(picture: Icon, label: &str) -> El {
    bare_button("square").label(label).attr("title", label).child(icon(picture))
}

pub fn tag(tone: Tone, text: &str) -> El {
    span("tag", text).class(tone.class())
}

/// A message's number, which opens it in the inspector. Add the class `held` for dashed, `selected` for a ring.
pub fn chip(job: JobNo) -> El {
    let number = job.0.to_string();
    button(&number, move || store::inspect(Selection::Message(job)))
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
    if copied {
        store::say("Copied.".into());
    } else {
        store::fail("This page may not use the clipboard. Select the text and copy it.".into());
    }
}

/// `250 ms`, `12.4 s`, `30 min 5 s` or `2 h 10 min`.
pub fn duration(ms: u64) -> String {
    let (seconds, minutes) = (ms / 1000, ms / 60_000);
    match ms {
        0..1000 => format!("{ms} ms"),
        1000..120_000 => format!("{seconds}.{} s", ms % 1000 / 100),
        120_000..7_200_000 => format!("{minutes} min {} s", seconds % 60),
        _ => format!("{} h {} min", minutes / 60, minutes % 60),
    }
}
