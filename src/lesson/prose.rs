//! Untrusted Markdown as a tree of harmless nodes.
//!
//! A node is a string, or a list of a tag and its children; an `a` has its address before its children.
//! A `pre` holds its text, and then its language if the fence names one.

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};
use serde_json::Value;

use super::Lesson;

/// Every element that prose can hold.
pub const TAGS: [&str; 11] = ["p", "h3", "blockquote", "pre", "ul", "ol", "li", "em", "strong", "code", "br"];

/// Deeper quotes and lists keep their text and lose their nesting.
const MAX_DEPTH: usize = 12;

pub fn is_safe_address(address: &str) -> bool {
    ["https://", "http://", "mailto:"].iter().any(|scheme| address.starts_with(scheme))
}

/// The nodes of each text in a lesson, by that text.
pub fn render_all(lesson: &Lesson) -> Value {
    Value::Object(lesson.texts().into_iter().map(|text| (text.clone(), render(text))).collect())
}

/// A list of nodes. Raw HTML is dropped; of an image, and of a link elsewhere than the web, the text remains.
pub fn render(markdown: &str) -> Value {
    let mut nodes: Vec<Value> = Vec::new();
    // For each open tag, its siblings so far; `None` where the tag is dropped and its children stay.
    let mut open: Vec<Option<Vec<Value>>> = Vec::new();
    // The language and the text so far of the code block that is open.
    let mut block: Option<(String, String)> = None;
    for event in Parser::new(markdown) {
        match event {
            Event::Start(Tag::CodeBlock(kind)) => block = Some((language_of(&kind), String::new())),
            Event::Text(text) if block.is_some() => block.iter_mut().for_each(|(_, code)| *code += &text),
            Event::End(TagEnd::CodeBlock) => {
                let (language, code) = block.take().unwrap_or_default();
                let named = Some(&*language).filter(|language| !language.is_empty());
                nodes.push(["pre", code.trim_end()].into_iter().chain(named).collect());
            }
            Event::Start(tag) => {
                let head = element(&tag).filter(|_| open.len() < MAX_DEPTH);
                open.push(head.map(|head| std::mem::replace(&mut nodes, head)));
            }
            Event::End(_) => {
                if let Some(siblings) = open.pop().flatten() {
                    let element = std::mem::replace(&mut nodes, siblings);
                    nodes.push(element.into());
                }
            }
            Event::Text(text) => nodes.push((*text).into()),
            Event::Code(code) => nodes.push(vec!["code", &code].into()),
            Event::SoftBreak => nodes.push(" ".into()),
            Event::HardBreak => nodes.push(vec!["br"].into()),
            _ => {}
        }
    }
    nodes.into()
}

fn language_of(block: &CodeBlockKind) -> String {
    match block {
        CodeBlockKind::Fenced(info) => info.split_whitespace().next().unwrap_or("").to_ascii_lowercase(),
        CodeBlockKind::Indented => String::new(),
    }
}

fn element(tag: &Tag) -> Option<Vec<Value>> {
    let name = match tag {
        Tag::Link { dest_url, .. } if is_safe_address(dest_url) => {
            return Some(vec!["a".into(), (**dest_url).into()]);
        }
        Tag::Paragraph => "p",
        Tag::Heading { .. } => "h3",
        Tag::BlockQuote(_) => "blockquote",
        Tag::List(None) => "ul",
        Tag::List(Some(_)) => "ol",
        Tag::Item => "li",
        Tag::Emphasis => "em",
        Tag::Strong => "strong",
        _ => return None,
    };
    Some(vec![name.into()])
}
