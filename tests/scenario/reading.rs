use serde_json::{Value, json};
use warren::scenario::{Scenario, limits, read_json};

use crate::{EVERY_FIELD, WELCOME, scenario};

fn error(text: &str) -> String {
    Scenario::read(text).unwrap_err().to_string()
}

fn refusal(mut fields: Value) -> String {
    fields["warren"] = 1.into();
    Scenario::read(&fields.to_string()).unwrap_err().unplaced().to_string()
}

#[test]
fn only_the_version_and_names_are_required() {
    let read = scenario(
        json!({"queues": [{"name": "q"}], "publishers": [{"name": "p"}], "consumers": [{"name": "c"}]}),
    );
    assert!(read.queues[0].durable);
    assert_eq!(
        read.to_json(),
        r#"{"warren":1,"queues":[{"name":"q"}],"publishers":[{"name":"p"}],"consumers":[{"name":"c"}]}"#
    );
}

#[test]
fn writing_keeps_every_field() {
    let written = Scenario::read(EVERY_FIELD).unwrap().write();
    assert_eq!(written.parse::<Value>().unwrap(), EVERY_FIELD.parse::<Value>().unwrap());
    assert!(written.contains("\n      \"position\": [254, 60]\n"), "{written}");
}

#[test]
fn a_deeply_nested_body_can_be_read_again() {
    let body = "[".repeat(100) + &"]".repeat(100);
    let read = scenario(json!({"publishers": [{"name": "p", "body": body}]}));
    assert_eq!(Scenario::read(&read.write()), Ok(read));
}

#[test]
fn a_file_saved_on_windows_reads_the_same_and_has_the_same_errors() {
    let windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    assert_eq!(Scenario::read(&windows(WELCOME)), Scenario::read(WELCOME));
    for broken in [WELCOME.replace("prefetch", "prefech"), WELCOME.replace("\"warren\": 1", "\"warren\": 0")]
    {
        assert_eq!(error(&windows(&broken)), error(&broken));
    }
}

#[test]
fn mistakes_are_named_with_their_field_line_and_column() {
    for (from, to, expected) in [
        (
            "prefetch",
            "prefech",
            r#"consumers[0].prefech: unknown field "prefech"; did you mean "prefetch"? (line 10, column 60)"#,
        ),
        (
            "every_ms",
            "everyMs",
            r#"publishers[0].everyMs: unknown field "everyMs"; did you mean "every_ms"? (line 9, column 89)"#,
        ),
        (
            "after-work",
            "after_work",
            r#"consumers[0].ack: unknown value "after_work"; did you mean "after-work"? (line 11, column 12)"#,
        ),
        (
            "\"each\"",
            "\"yes\"",
            r#"publishers[0].confirms: unknown value "yes"; expected one of off, each, batch, async (line 9, column 17)"#,
        ),
        (
            "\"topic\"",
            "\"topik\"",
            r#"exchanges[0].type: unknown exchange type "topik"; did you mean "topic"? (line 3, column 36)"#,
        ),
        (
            "[\"emails\"]",
            "[\"email\"]",
            r#"consumers[0].queues[0]: there is no queue "email"; did you mean "emails"? (line 10, column 49)"#,
        ),
        (
            "[\"emails\"]",
            "\"emails\"",
            r#"consumers[0].queues: expected a list, but found "emails" (line 10, column 48)"#,
        ),
        (
            "\"policies\": []",
            "\"policies\": {}",
            "policies: expected a list, but found an object (line 6, column 15)",
        ),
        (
            "\"seed\": 1",
            "\"seed\":[1]",
            "seed: expected a whole number, 0 or more, but found a list (line 2, column 50)",
        ),
        (
            ": 300",
            ": -3",
            "consumers[0].work_ms: expected a whole number, 0 or more, but found -3 (line 11, column 37)",
        ),
        (
            "false}]",
            "false,}]",
            "not valid JSON: trailing comma; JSON allows none after the last item (line 11, column 61)",
        ),
        ("\"policies\"", "// none\n", "not valid JSON: JSON has no comments (line 6, column 3)"),
        ("Welcome emails\",", "Köln\" x", "not valid JSON: expected `,` or `}` (line 2, column 32)"),
    ] {
        assert_eq!(error(&WELCOME.replace(from, to)), expected);
    }
}

#[test]
fn values_of_the_wrong_shape_are_named() {
    for (fields, expected) in [
        (r#""seed": 1, "seed": 2"#, "seed: this field is given twice"),
        (r#""seed": 1.5"#, "seed: expected a whole number, 0 or more, but found 1.5"),
        (r#""title": "\ud800""#, "title: a \\u escape here is half of a character"),
        (r#""queues": [["q"]]"#, "queues[0]: expected an object, but found a list"),
        (
            r#""queues": [{"durable": "yes"}]"#,
            r#"queues[0].durable: expected true or false, but found "yes""#,
        ),
        (r#""queues": [{"position": [1, 2, 3]}]"#, "queues[0].position[2]: this is one item too many"),
        (
            r#""consumers": [{"prefetch": 65536}]"#,
            "consumers[0].prefetch: expected a whole number from 0 to 65535, but found 65536",
        ),
        (
            r#""consumers": [{"ack": {"auto": 1}}]"#,
            "consumers[0].ack.auto: expected this word alone, not an object",
        ),
        (
            r#""consumers": [{"ack": true}]"#,
            "consumers[0].ack: expected text in double quotes, but found true",
        ),
    ] {
        let problem = Scenario::read(&format!(r#"{{"warren": 1, {fields}}}"#)).unwrap_err();
        assert_eq!(problem.unplaced().to_string(), expected);
    }
}

#[test]
fn the_reader_agrees_with_serde_json() {
    let awkward = r#" [{"a\"\\": "\u00e9\ud83d\udc07\n,:]", "": {}}, [], null, true, -7, 1.0, 2.5e-3, 18446744073709551615] "#;
    for text in [awkward, EVERY_FIELD] {
        assert_eq!(read_json::<Value>(text).unwrap(), text.parse::<Value>().unwrap());
    }
    assert_eq!(Scenario::read(EVERY_FIELD).unwrap(), serde_json::from_str(EVERY_FIELD).unwrap());
    assert_eq!(Scenario::read(&WELCOME.replace(": 1,", ": 1.0,")), Scenario::read(WELCOME));
}

#[test]
fn a_newer_version_says_so_before_its_unknown_fields() {
    assert!(error(r#"{"mirrors": [], "warren": 2}"#).contains("newer version of Warren"));
    assert!(error(r#"{"queues": []}"#).starts_with("warren: this field is required"));
    assert!(error(r#"{"warren": "1"}"#).starts_with("warren: expected the version"));
    assert!(error("[1]").starts_with("warren: this field is required"));
    assert!(error(" ").starts_with("not valid JSON: it is empty"));
    assert!(error(&WELCOME[..200]).contains("cut short"));
}

#[test]
fn built_in_exchanges_exist_and_dead_letter_exchanges_may_dangle() {
    let mut read = scenario(json!({
        "queues": [{"name": "q", "arguments": {"x-dead-letter-exchange": "nowhere"}}],
        "exchanges": [{"name": "gone", "missing": true, "arguments": {"alternate-exchange": "nowhere"}}],
        "bindings": [{"source": "amq.topic", "destination": "q"}],
        "publishers": [{"name": "a", "exchange": "amq.topic"}, {"name": "b", "exchange": "gone"}, {"name": "c", "routing_key": "none"}],
    }));
    read.place_missing();
    assert_eq!(&*read.exchange("amq.topic").unwrap().kind, "topic");
    assert_eq!(read.validate(), Ok(()));
}

#[test]
fn names_and_references_are_checked() {
    for (fields, expected) in [
        (json!({"queues": [{}]}), "queues[0].name: a name is required"),
        (
            json!({"queues": [{"name": "q"}, {"name": "q"}]}),
            r#"queues[1].name: another queue is already named "q""#,
        ),
        (
            json!({"publishers": [{"name": "a"}], "consumers": [{"name": "a"}]}),
            r#"consumers[0].name: another publisher is already named "a""#,
        ),
        (
            json!({"publishers": [{"name": "p", "exchange": "x"}]}),
            r#"publishers[0].exchange: there is no exchange "x"; add it to "exchanges""#,
        ),
        (
            json!({"faults": [{"kind": "consumer-hang"}]}),
            "faults[0].target: the name of a consumer is required",
        ),
        (
            json!({"queues": [{"name": "q"}], "faults": [{"kind": "replica-down", "target": "q"}]}),
            "faults[0].target: only a quorum queue has replicas",
        ),
        (
            json!({"consumers": [{"name": "c", "fail_percent": 101}]}),
            "consumers[0].fail_percent: 101 is past the limit of 100",
        ),
        (json!({"publishers": [{"name": "p", "window": 0}]}), "publishers[0].window: must be at least 1"),
    ] {
        assert_eq!(refusal(fields), expected);
    }
}

#[test]
fn what_rabbitmq_would_refuse_is_refused_in_its_words() {
    let found = refusal(
        json!({"queues": [{"name": "q", "durable": false, "arguments": {"x-queue-type": "quorum"}}]}),
    );
    assert!(
        found.starts_with(
            "queues[0]: RabbitMQ refuses this: PRECONDITION_FAILED - invalid property 'non-durable'"
        ),
        "{found}"
    );
    assert!(refusal(json!({"exchanges": [{"name": "amq.mine"}]})).contains("ACCESS_REFUSED"));
    assert!(
        refusal(json!({"policies": [{"name": "p", "pattern": "(", "definition": {"max-length": 1}}]}))
            .starts_with("policies[0]")
    );
}

#[test]
fn limits_are_above_real_use_and_named_when_passed() {
    let queues = |count| (0..count).map(|n| json!({"name": format!("q{n}")})).collect::<Vec<_>>();
    scenario(
        json!({"queues": queues(5000), "publishers": [{"name": "p", "count": 1_000_000, "burst": 1_000_000}]}),
    );
    assert!(refusal(json!({"queues": queues(limits::NODES + 1)})).contains("past the limit of 10000"));
    assert!(error(&"[".repeat(1_000_000)).contains("limit of 64 levels"));
    assert!(error(&" ".repeat(limits::DOCUMENT_BYTES + 1)).contains("limit of 16 MB"));
    let large = "x".repeat(limits::TEMPLATE_BYTES + 1);
    scenario(json!({"publishers": [{"name": "p", "body": large}]}));
    assert!(
        refusal(json!({"publishers": [{"name": "p", "body": large + "{{n}}"}]})).contains("limit of 64000")
    );
    let body = "x".repeat(limits::BODY_BYTES + 1);
    assert!(refusal(json!({"publishers": [{"name": "p", "body": body}]})).starts_with("publishers[0].body"));
}
