//! One generated file: coloured, with the lines marked that the last edit brought.

use std::rc::Rc;

use web_sys::{Element, ScrollIntoViewOptions, ScrollLogicalPosition};
use yew::Html;

use crate::calls::ListedFile;
use crate::convert::code::{MOST_LINES, Token};
use crate::ui::widgets::{copy_button, div, el, span};

#[derive(Clone)]
pub struct Listing {
    name: String,
    text: Rc<str>,
    html: Html,
}

impl Listing {
    /// A file that has not changed keeps its marks.
    pub fn of(file: ListedFile, previous: &[Self]) -> Self {
        match previous.iter().find(|old| old.name == file.name) {
            Some(old) if old.text == file.text => old.clone(),
            old => Self { html: draw(&file, old.map(|old| &*old.text)), name: file.name, text: file.text },
        }
    }

    pub fn view(&self) -> Html {
        self.html.clone()
    }
}

pub fn token_class(token: Token) -> &'static str {
    match token {
        Token::Plain => "",
        Token::Comment => "comment",
        Token::String => "string",
        Token::Keyword => "keyword",
        Token::Number => "number",
    }
}

fn draw(ListedFile { name, text, runs }: &ListedFile, old_text: Option<&str>) -> Html {
    let old_lines: Option<Vec<_>> =
        old_text.map(|old| old.split('\n').take(MOST_LINES).map(str::trim).collect());
    let mut plain_lines = text.split('\n').map(str::trim);
    let (mut lines, mut line, mut changed) = (Vec::new(), Vec::new(), 0);
    let parts = runs.iter().flat_map(|(token, run)| run.split_inclusive('\n').map(|part| (*token, part)));
    for (token, part) in parts {
        line.push(span(token_class(token), part));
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
        .child(copy_button("Copy", text.clone()).label(&format!("Copy {name}")));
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
