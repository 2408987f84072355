//! The line under a body editor. It only advises: a body is bytes, and any body publishes.

use std::cell::RefCell;
use std::rc::Rc;

use serde_json::Value;

use super::form::Row;
use super::sheet::OnDraft;
use crate::scenario::indented;
use crate::ui::inspector::redraw;
use crate::ui::narration::counted;
use crate::ui::widgets::{El, button, div, span};

/// Above this, checking at each keystroke would be felt.
const LARGEST_CHECKED: usize = 200_000;

thread_local!(static DRAFT: RefCell<Option<(&'static str, String)>> = const { RefCell::new(None) });

pub fn on_draft(row: &Row) -> OnDraft {
    let id = row.id;
    Rc::new(move |text| {
        DRAFT.set(text.map(|text| (id, text)));
        redraw();
    })
}

pub fn hint(row: &Row, saved: &str, enter: Rc<dyn Fn(String)>, disabled: bool) -> El {
    let draft = DRAFT.with_borrow(|draft| draft.clone().filter(|(id, _)| *id == row.id));
    let text = draft.map_or_else(|| saved.into(), |(_, text)| text);
    let size = counted(text.len() as u64, "byte");
    let is_checked = text.len() <= LARGEST_CHECKED && text.trim_start().starts_with(['{', '[']);
    let outcome = is_checked.then(|| serde_json::from_str::<Value>(&with_placeholders_filled(&text)));
    let advice = match &outcome {
        None => span("dim", &format!("Text, {size}")),
        Some(Ok(_)) => span("dim", &format!("Valid JSON, {size}")),
        Some(Err(error)) => span("warn", &format!("Not valid JSON: {error}. It will be sent as it is.")),
    };
    // A placeholder outside quotes would be taken apart.
    let can_format = is_checked && !disabled && serde_json::from_str::<Value>(&text).is_ok();
    let format = button("Format JSON", move || enter(indented(&text).trim_end().into()))
        .class("push")
        .flag("disabled", !can_format);
    div("row body-hint").child(advice).child(format)
}

/// Puts digits in place of each `{{…}}`, so that it passes as a number or as text and columns stay true.
fn with_placeholders_filled(text: &str) -> String {
    let mut filled = String::new();
    let mut rest = text;
    while let Some((before, from)) = rest.find("{{").map(|at| rest.split_at(at)) {
        let Some(length) = from.find("}}").map(|end| end + 2) else { break };
        filled += before;
        filled += &"1".repeat(length);
        rest = &from[length..];
    }
    filled + rest
}
