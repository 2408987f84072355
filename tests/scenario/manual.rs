//! `docs/scenario.md` stays true.

use serde_json::Value;
use warren::scenario::{Link, Scenario};

use crate::EVERY_FIELD;

const MANUAL: &str = include_str!("../../docs/scenario.md");

fn blocks(language: &str) -> Vec<&'static str> {
    let found: Vec<_> =
        MANUAL.split("```").filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n')).collect();
    assert!(!found.is_empty());
    found
}

#[test]
fn its_examples_are_valid() {
    for example in blocks("json") {
        Scenario::read(example).unwrap();
    }
}

#[test]
fn its_link_and_its_error_are_those_of_its_first_example() {
    let (example, texts) = (blocks("json")[0], blocks("text"));
    assert_eq!(
        Scenario::read(&example.replace("prefetch", "prefech")).unwrap_err().to_string(),
        texts[0].trim()
    );
    let Ok(Link::Scenario { scenario, .. }) = Link::decode(texts[1]) else { panic!("not a scenario's link") };
    assert_eq!(Scenario::read(&scenario), Scenario::read(example));
}

#[test]
fn it_names_every_field() {
    let mut pending = vec![EVERY_FIELD.parse::<Value>().unwrap()];
    while let Some(value) = pending.pop() {
        pending.extend(value.as_array().cloned().unwrap_or_default());
        for (field, inner) in value.as_object().into_iter().flatten() {
            assert!(MANUAL.contains(&format!("`{field}`")), "{field}");
            if !["arguments", "definition", "headers", "body"].contains(&field.as_str()) {
                pending.push(inner.clone());
            }
        }
    }
}
