//! One generated file: coloured, with the lines marked that the last edit brought.

use std::rc::Rc;

use serde_json::Value;
use web_sys::{Element, ScrollIntoViewOptions, ScrollLogicalPosition};
use yew::Html;

use crate::convert::code::MOST_LINES;
use crate::ui::widgets::{copy_button, div, el, span};

#[derive(Clone)]
pub struct Listing {
    name: String,
    text: Rc<str>,
    html: Html,
}

impl Listing {
    /// Reads the worker's answer. A file that has not changed keeps its marks.
    pub fn read_all(json: &str, previous: &[Self]) -> Vec<Self> {
        let files: Value = serde_json::from_str(json).unwrap_or_default();
        let read = |file: &Value| {
            let (name, text) = (text_of(&file["name"]), text_of(&file["text"]));
            match previous.iter().find(|old| old.name == name) {
                Some(old) if *old.text == *text => old.clone(),
                old => {
                    let html = draw(name, text, items_of(&file["runs"]), old.map(|old| &*old.text));
                    Self { name: name.into(), text: text.into(), html }
                }
            }
        };
        items_of(&files).iter().map(read).collect()
    }

    pub fn view(&self) -> Html {
        self.html.clone()
    }
}

fn text_of(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn items_of(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn draw(name: &str, text: &str, runs: &[Value], old_text: Option<&str>) -> Html {
    let old_lines: Option<Vec<_>> =
        old_text.map(|old| old.split('\n').take(MOST_LINES).map(str::trim).collect());
    let mut plain_lines = text.split('\n').map(str::trim);
    let (mut lines, mut line, mut changed) = (Vec::new(), Vec::new(), 0);
    let parts =
        runs.iter().flat_map(|run| text_of(&run[1]).split_inclusive('\n').map(|part| (&run[0], part)));
    for (class, part) in parts {
        line.push(span("", part).class(text_of(class)));
        if part.ends_with('\n') {
            let plain = plain_lines.next().unwrap_or_default();
            let is_new = old_lines.as_ref().is_some_and(|old| !old.contains(&plain));
            changed += usize::from(is_new);
            let opening =
                lines.len() < 4 || ["import ", "from ", "use "].iter().any(|it| plain.starts_with(it));
            lines.push(
                el(if is_new { "mark" } else { "span" }, "line")
                    .class_if(opening, "opening")
                    .children(std::mem::take(&mut line)),
            );
        }
    }
    let status = match changed {
        _ if lines.len() == MOST_LINES => format!("The first {MOST_LINES} lines"),
        0 => String::new(),
        1 => "1 line changed".to_owned(),
        _ => format!("{changed} lines changed"),
    };
    let head = div("row")
        .child(el("h3", "mono clip").text(name))
        .child(span("help push", &status).attr("role", "status"))
        .child(copy_button("Copy", text.into()).label(&format!("Copy {name}")));
    let code = el("pre", "").attr("role", "group").label(name).attr("tabindex", "0").children(lines);
    div("code-file").key(name).child(head).child(code).into()
}

/// Scrolls to the first changed line past the summary and the imports.
pub fn reveal_change(panel: &Element) {
    if let Ok(Some(line)) = panel.query_selector("mark:not(.opening)") {
        let options = ScrollIntoViewOptions::new();
        options.set_block(ScrollLogicalPosition::Nearest);
        line.scroll_into_view_with_scroll_into_view_options(&options);
    }
}
