//! Draws the nodes that [`crate::lesson::render`] made of a lesson's Markdown.

use serde_json::Value;

use crate::lesson::{TAGS, is_safe_address};
use crate::state::lesson::Session;
use crate::ui::widgets::{El, div, el};

pub fn view(session: &Session, markdown: &str) -> El {
    match nodes_of(session, markdown) {
        Some(nodes) => fill(div("prose"), nodes, false),
        None => div("prose").text(markdown),
    }
}

/// For the inside of a button, which can hold neither blocks nor links.
pub fn inline(session: &Session, markdown: &str) -> El {
    match nodes_of(session, markdown) {
        Some(nodes) => fill(el("span", "prose"), nodes, true),
        None => el("span", "prose").text(markdown),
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
        [tag, children @ ..] => {
            let allowed = if inline { &["em", "strong", "code"][..] } else { &TAGS };
            fill(el(allowed.iter().find(|known| tag == *known).unwrap_or(&"span"), ""), children, inline)
        }
        [] => el("span", ""),
    }
}
