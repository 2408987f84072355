//! Draws the nodes that [`crate::lesson::render`] made of a lesson's Markdown.

use serde_json::Value;

use super::code;
use crate::lesson::{TAGS, is_safe_address};
use crate::state::lesson::Session;
use crate::ui::widgets::{El, div, el};

/// Longer code in a sentence might not fit on one line.
const MOST_UNBROKEN_BYTES: usize = 28;

/// Marks an element as holding the author's words, which need not be in the page's language.
pub fn authored(session: &Session, element: El) -> El {
    match session.lesson.language.as_str() {
        "" => element,
        language => element.attr("lang", language).attr("dir", "auto"),
    }
}

pub fn view(session: &Session, markdown: &str) -> El {
    let prose = authored(session, div("prose"));
    match nodes_of(session, markdown) {
        Some(nodes) => fill(prose, nodes, false),
        None => prose.text(markdown),
    }
}

/// For the inside of a button, which can hold neither blocks nor links.
pub fn inline(session: &Session, markdown: &str) -> El {
    let prose = authored(session, el("span", "prose"));
    match nodes_of(session, markdown) {
        Some(nodes) => fill(prose, nodes, true),
        None => prose.text(markdown),
    }
}

fn nodes_of<'a>(session: &'a Session, markdown: &str) -> Option<&'a Vec<Value>> {
    session.prose.as_ref()?[markdown].as_array()
}

fn fill(parent: El, nodes: &[Value], inline: bool) -> El {
    nodes.iter().fold(parent, |parent, node| match node {
        Value::String(text) => parent.text(text),
        Value::Array(element) => parent.child(draw(element, inline)),
        _ => parent,
    })
}

fn draw(element: &[Value], inline: bool) -> El {
    match element {
        [tag, Value::String(address), children @ ..] if tag == "a" => {
            let link =
                el("a", "").attr("href", address).attr("target", "_blank").attr("rel", "noopener noreferrer");
            fill(if is_safe_address(address) && !inline { link } else { el("span", "") }, children, inline)
        }
        [tag, Value::String(text), language @ ..] if tag == "pre" && !inline => {
            code::block(language.first().and_then(Value::as_str).unwrap_or(""), text)
        }
        [tag, Value::String(text), ..] if tag == "code" || tag == "pre" => {
            el("code", "").class_if(text.len() <= MOST_UNBROKEN_BYTES, "whole").text(text)
        }
        [tag, children @ ..] => {
            let allowed = if inline { &["em", "strong"][..] } else { &TAGS };
            fill(el(allowed.iter().find(|known| tag == *known).unwrap_or(&"span"), ""), children, inline)
        }
        [] => el("span", ""),
    }
}
