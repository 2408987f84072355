//! Importing, reviewing and exporting RabbitMQ's definitions.

mod export;
mod import;
mod review;

use serde_json::Value;
use warren::convert::definitions::{Import, import};
use warren::scenario::Scenario;

/// Three virtual hosts, with most of what real exports have that Warren does not simulate.
const ESTATE: &str = include_str!("fixtures/estate.json");
/// A single virtual host with one of each flaw.
const FLAWED: &str = include_str!("fixtures/flawed.json");

fn imported(file: Value) -> Import {
    import(&file.to_string(), None).unwrap()
}

fn board(text: &str) -> Scenario {
    import(text, None).unwrap().scenario
}

/// Each expected fragment is in its own sentence, in order, and there are no other sentences.
#[track_caller]
fn assert_sentences(sentences: &[impl AsRef<str>], expected: &[&str]) {
    let sentences: Vec<&str> = sentences.iter().map(AsRef::as_ref).collect();
    let matches = sentences.iter().zip(expected).all(|(sentence, fragment)| sentence.contains(fragment));
    assert!(matches && sentences.len() == expected.len(), "{sentences:#?}");
}
