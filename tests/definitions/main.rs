//! Importing, reviewing and exporting RabbitMQ's definitions.

mod certainty;
mod demonstration;
mod export;
mod import;
mod plugins;
mod review;
mod secrets;
mod slips;
mod upgrade;
mod wording;

use serde_json::Value;
use warren::convert::definitions::{Import, import};
use warren::scenario::Scenario;

/// Three virtual hosts, with most of what real exports have that Warren does not simulate.
const ESTATE: &str = include_str!("fixtures/estate.json");
/// A single virtual host with one of each flaw.
const FLAWED: &str = include_str!("fixtures/flawed.json");

/// What `rabbitmqctl export_definitions` wrote for a healthy broker with internal exchanges and exclusive queues.
const RABBITMQCTL: &str = include_str!("fixtures/rabbitmqctl.json");

/// Fills in the fields of bindings that RabbitMQ requires and that most tests do not care about.
fn imported_whole(mut file: Value) -> Import {
    for binding in file["bindings"].as_array_mut().into_iter().flatten().filter_map(Value::as_object_mut) {
        binding.entry("destination_type").or_insert("queue".into());
        binding.entry("routing_key").or_insert("".into());
    }
    imported(file)
}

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
