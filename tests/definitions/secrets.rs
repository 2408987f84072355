//! Secrets stay out of a scenario, ordinary keys stay as they are, and no mark reaches a broker.

use serde_json::{Value, json};
use warren::convert::code::{Client, Project};
use warren::convert::definitions::{ExportOptions, export};

use crate::{assert_sentences, imported_whole};

#[test]
fn a_secret_in_any_table_is_removed_and_noted() {
    for (key, value) in [
        ("password", json!("hunter2")),
        ("x-db-Password", json!(20_242_024)),
        ("clientSecret", json!("hunter2")),
        ("API_KEY", json!("hunter2")),
        ("credentials", json!({"user": "u", "word": "hunter2"})),
        ("owner", json!([{"token": "hunter2"}])),
        ("header", json!("Bearer hunter2")),
        ("notify", json!("https://hooks.example.org/services/T0/B0/hunter2")),
        ("notify", json!("https://example.org/api/webhooks/1234/a1b2c3d4hunter2e5f6")),
        ("webhook", json!("https://example.org/hunter2")),
        ("report", json!("see https://example.org/r?id=1&access_token=hunter2")),
        ("store", json!("redis://:hun/ter 2hunter2@cache:6379")),
        ("store", json!("https://proxy.example.org/?to=postgres://u:hunter2@db")),
    ] {
        let table = json!({key: value});
        let import = imported_whole(json!({
            "exchanges": [{"name": "x", "type": "headers", "arguments": table}],
            "queues": [{"name": "q", "arguments": table}],
            "bindings": [{"source": "x", "destination": "q", "arguments": table}],
            "policies": [{"name": "p", "pattern": "", "definition": table}],
        }));
        let everything = serde_json::to_string(&import).unwrap();
        assert!(!everything.contains("hunter2") && !everything.contains("20242024"), "{everything}");
        assert_eq!(
            import.notes.iter().filter(|note| note.contains("credential was removed")).count(),
            4,
            "{table}"
        );
    }
}

#[test]
fn what_only_an_argument_could_hide_is_removed_from_arguments() {
    for value in
        ["Server=db;User Id=u;Password=hunter2", "https://example.org/ping/5bf66975-d4c7-4bf5-bcc8-hunter2"]
    {
        let import = imported_whole(json!({"queues": [{"name": "q", "arguments": {"about": value}}]}));
        assert!(!import.scenario.to_json().contains("hunter2"), "{value}");
    }
}

#[test]
fn ordinary_names_and_keys_go_in_and_out_untouched() {
    for text in [
        "https://example.org/@team",
        "https://example.org:8443/users/a@example.org?page=2",
        "https://example.org/orders/550e8400-e29b-41d4-a716-446655440000",
        "https://example.org/events/webhook.received",
        "http://[::1]/@a",
        "user.password.reset",
        "token",
        "alice@example.org",
        "https://example.org and alice@example.org",
    ] {
        let arguments = json!({"x-dead-letter-exchange": text, "x-dead-letter-routing-key": text, "x-queue-type": "classic"});
        let headers = json!({"type": text, "token-type": "refresh", "password": true, "bypass": "yes"});
        let import = imported_whole(json!({
            "exchanges": [{"name": text, "type": "direct"}],
            "queues": [{"name": text, "arguments": arguments}],
            "bindings": [{"source": text, "destination": text, "routing_key": text, "arguments": headers}],
        }));
        assert_eq!(import.notes, [], "{text}");
        let file: Value = export(&import.scenario, &ExportOptions::default()).text.parse().unwrap();
        let binding = &file["bindings"][0];
        assert_eq!((&binding["routing_key"], &binding["arguments"]), (&json!(text), &headers));
        assert_eq!((&file["queues"][0]["name"], &file["queues"][0]["arguments"]), (&json!(text), &arguments));
    }
}

#[test]
fn what_lost_a_secret_keeps_its_wiring_on_the_board_and_is_never_written() {
    let [first, second] = ["to https://u:one@a", "to https://u:two@a"];
    let scenario = imported_whole(json!({
        "queues": [{"name": first}, {"name": second}, {"name": "kept", "arguments": {"password": "p", "x-max-length": 1}},
            {"name": "feeder", "arguments": {"x-dead-letter-exchange": "", "x-dead-letter-routing-key": second}}],
        "bindings": [{"source": "amq.direct", "destination": second}, {"source": "amq.direct", "destination": "kept", "routing_key": first}],
        "policies": [{"name": "p", "pattern": "", "definition": {"max-length": 1, "token": "t"}}],
    }))
    .scenario;
    let names: Vec<_> = scenario.queues.iter().map(|it| &*it.name).collect();
    assert_eq!(names, ["to (removed)", "to (removed 2)", "kept", "feeder"]);
    assert_eq!(&*scenario.bindings[0].destination, names[1]);

    let exported = export(&scenario, &ExportOptions::default());
    assert_sentences(
        &exported.left_out,
        &[
            "queue to (removed) and its bindings",
            "queue to (removed 2) and its bindings",
            "argument password of the queue kept",
            "queue feeder and its bindings",
            "binding from the exchange amq.direct to the queue kept",
            "policy p",
        ],
    );
    let code = Client::ALL.into_iter().flat_map(|client| Project::new(&scenario, client).broker_files());
    for text in code.map(|file| file.text).chain([exported.text.to_string()]) {
        assert!(!text.contains("(removed") && text.contains("x-max-length"), "{text}");
    }
}
