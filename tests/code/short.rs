//! The short form of client code. tests/sdk/short-code.test.js runs it.

use serde_json::json;
use warren::convert::code::{Client, Form, Project};
use warren::scenario::NodeKind;

use crate::fixture;
use crate::projects::program;

#[test]
fn short_programs_match_their_snapshots() {
    for client in Client::ALL {
        let mut text = String::new();
        for name in ["plain", "safe"] {
            let mut scenario = fixture(name);
            scenario.consumers.truncate(1);
            for file in Project::new(&scenario, client).short_files() {
                text += &format!("==> {name}: {} <==\n{}\n", file.name, file.text);
            }
        }
        insta::assert_snapshot!(client.name(), text);
    }
}

#[test]
fn a_tutorials_clients_are_as_short_as_a_tutorials() {
    let publisher =
        json!({"name": "a", "routing_key": "q", "body": "hi", "properties": {"delivery_mode": 2}});
    let consumer = json!({"name": "a", "queues": ["q"], "prefetch": 1, "ack": "after-work"});
    for client in Client::ALL {
        for (kind, settings) in [(NodeKind::Publisher, &publisher), (NodeKind::Consumer, &consumer)] {
            let text = program(kind, settings, client, Form::Short);
            assert!(text.lines().count() <= 36, "{text}");
        }
    }
}
