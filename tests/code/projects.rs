//! What a project holds, and what each program in it declares.

use std::collections::BTreeSet;
use std::io::{Cursor, Read};

use serde_json::{Value, json};
use warren::convert::code::{Client, Form, Project, Token, highlight};
use warren::scenario::{NodeKind, Scenario};

use crate::{fixture, scenario};

#[test]
fn projects_match_their_snapshots() {
    for name in ["plain", "safe"] {
        let mut scenario = fixture(name);
        scenario.consumers.truncate(1);
        for client in Client::ALL {
            let files = Project::new(&scenario, client).files();
            let text: String =
                files.iter().map(|file| format!("==> {} <==\n{}\n", file.name, file.text)).collect();
            insta::assert_snapshot!(format!("{name}-{}", client.name()), text);
        }
    }
}

pub fn program(kind: NodeKind, settings: &Value, client: Client, form: Form) -> String {
    let mut document =
        json!({"warren": 1, "exchanges": [{"name": "x"}], "queues": [{"name": "q"}, {"name": "r"}]});
    document[format!("{}s", kind.word())] = json!([settings]);
    let scenario = scenario(&document);
    let (project, node) = (Project::new(&scenario, client), kind.named(&"a".into()));
    if form == Form::Short { project.short_program(&node) } else { project.program(&node) }.unwrap().text
}

/// Each change, made on top of those before it, gives a program not seen before. In short form, what changes may be
/// the list of what it leaves out.
fn assert_each_change_shows(kind: NodeKind, forms: &[Form], changes: Value) {
    for (client, &form) in
        Client::ALL.into_iter().flat_map(|client| forms.iter().map(move |form| (client, form)))
    {
        let mut settings = json!({"name": "a"});
        let mut seen = BTreeSet::from([program(kind, &settings, client, form)]);
        for change in changes.as_array().unwrap() {
            settings.as_object_mut().unwrap().extend(change.as_object().unwrap().clone());
            assert!(
                seen.insert(program(kind, &settings, client, form)),
                "{change} is ignored by {client:?} {form:?}"
            );
        }
    }
}

#[test]
fn every_publisher_setting_shows_in_its_program() {
    let changes = json!([
        {"exchange": "x"}, {"routing_key": "k"}, {"body": "b"}, {"count": 9}, {"every_ms": 7}, {"burst": 2},
        {"start_ms": 3}, {"mandatory": true}, {"retry": true}, {"max_attempts": 2}, {"outbox": true},
        {"confirms": "each"}, {"confirms": "batch"}, {"batch_size": 3}, {"confirms": "async"}, {"window": 4},
        {"properties": {"priority": 1}}, {"properties": {"message_id": "m"}},
    ]);
    assert_each_change_shows(NodeKind::Publisher, &[Form::Full], changes);
    let changes = json!([
        {"exchange": "x"}, {"routing_key": "k"}, {"body": "b"}, {"count": 9}, {"every_ms": 7}, {"burst": 2},
        {"start_ms": 3}, {"mandatory": true}, {"retry": true}, {"outbox": true}, {"confirms": "each"},
        {"max_attempts": 2}, {"confirms": "batch"}, {"properties": {"priority": 1}}, {"properties": {"message_id": "m"}},
    ]);
    assert_each_change_shows(NodeKind::Publisher, &[Form::Short], changes);
}

#[test]
fn every_consumer_setting_shows_in_its_program() {
    let changes = json!([
        {"queues": ["q"]}, {"queues": ["q", "r"]}, {"prefetch": 2}, {"priority": -1}, {"exclusive": true},
        {"work_ms": 7}, {"work_max_ms": 9}, {"work_per_dot_ms": 5}, {"fail_percent": 5},
        {"fail_first_attempts": 2}, {"fail_during": {"from_ms": 1, "until_ms": 2}}, {"fail_matching": "bad"},
        {"on_failure": "reject"}, {"on_failure": "forget"}, {"on_failure": "crash"}, {"restart_after_ms": 50},
        {"idempotent": true}, {"forward": {"exchange": "x"}}, {"reply": "ok"},
        {"forward": {"exchange": "x", "confirms": true}},
        {"on_failure": "retry", "retry_routes": [{"exchange": "x"}]},
        {"on_failure": "retry", "retry_routes": [{"exchange": "x"}, {"routing_key": "r"}]},
        {"ack": "auto"}, {"ack": "before-work"}, {"ack": "never"},
    ]);
    assert_each_change_shows(NodeKind::Consumer, &[Form::Short, Form::Full], changes);
}

/// The names in each of a pika program's declarations.
fn declared(scenario: &Scenario, kind: NodeKind, name: &str) -> Vec<String> {
    let text = Project::new(scenario, Client::Pika).program(&kind.named(&name.into())).unwrap().text;
    let calls =
        text.split("    channel.").filter(|call| call.starts_with("queue_") || call.starts_with("exchange_"));
    let describe = |call: &str| {
        let names = call.split('"').skip(1).step_by(2);
        names
            .take(if call.split('(').next().unwrap().ends_with("bind") { 2 } else { 1 })
            .collect::<Vec<_>>()
            .join(" < ")
    };
    calls.map(describe).collect()
}

#[test]
fn a_program_declares_where_its_messages_can_go() {
    let failures = fixture("failures");
    let expected = ["jobs", "dead", "limited", "parked", "limited < jobs", "parked < dead"];
    assert_eq!(
        declared(&failures, NodeKind::Consumer, "poisoned"),
        expected,
        "a policy's dead-letter exchange"
    );
    assert_eq!(declared(&fixture("pipeline"), NodeKind::Publisher, "by-queue"), ["requests", "answers"]);
}

#[test]
fn only_its_first_consumer_declares_an_exclusive_queue() {
    let pipeline = fixture("pipeline");
    assert!(declared(&pipeline, NodeKind::Consumer, "favourite").contains(&"live < next".to_owned()));
    assert!(!declared(&pipeline, NodeKind::Consumer, "server").join(" ").contains("live"));
    assert!(!Project::new(&pipeline, Client::Pika).broker_files()[0].text.contains("live"));
}

#[test]
fn a_large_topology_is_written_once() {
    let each = |make: fn(String) -> Value| (0..200).map(|index| make(format!("q{index}"))).collect::<Value>();
    let large = scenario(&json!({
        "warren": 1,
        "exchanges": [{"name": "x", "type": "fanout"}],
        "queues": each(|name| json!({"name": name})),
        "bindings": each(|name| json!({"source": "x", "destination": name})),
        "publishers": [{"name": "a", "exchange": "x"}],
    }));
    assert_eq!(declared(&large, NodeKind::Publisher, "a"), ["x"]);
    let files = Project::new(&large, Client::Pika).files();
    assert!(files.last().unwrap().text.contains("Run topology.py first"));
    assert_eq!(files.iter().map(|file| file.text.matches("queue_bind").count()).sum::<usize>(), 200);
}

#[test]
fn long_arguments_are_not_repeated_for_every_consumer() {
    let long = "a".repeat(5000);
    let consumers = ["a", "b", "c", "d"].map(|name| json!({"name": name, "queues": ["q"]}));
    let queues = json!([{"name": "q", "arguments": {"note": long}}]);
    let shared = scenario(&json!({"warren": 1, "queues": queues, "consumers": consumers}));
    let files = Project::new(&shared, Client::Pika).files();
    let holders: Vec<_> =
        files.iter().filter(|file| file.text.contains(&long)).map(|file| &file.name).collect();
    assert_eq!(holders, ["topology.py", "consumer_a.py"]);
    assert!(files.last().unwrap().text.contains("Run topology.py first"));
}

fn file(scenario: &Scenario, client: Client, name: &str) -> String {
    Project::new(scenario, client).files().into_iter().find(|file| file.name.starts_with(name)).unwrap().text
}

#[test]
fn a_project_is_for_the_scenarios_virtual_host() {
    let policies = json!([{"name": "p", "definition": {"max-length": 1}}]);
    let design =
        scenario(&json!({"warren": 1, "vhost": "a/b'\"é", "queues": [{"name": "q"}], "policies": policies}));
    for client in Client::ALL {
        assert!(file(&design, client, "topology").contains("localhost:5672/a%2Fb%27%22%C3%A9"));
        let policies: Value = file(&design, client, "policies").parse().unwrap();
        assert_eq!((policies.get("vhosts"), &policies["policies"][0]["vhost"]), (None, &json!("a/b'\"é")));
    }
}

#[test]
fn the_readme_warns_of_what_a_stock_broker_refuses() {
    let design = scenario(&json!({
        "warren": 1,
        "exchanges": [{"name": "later", "type": "x-delayed-message"}],
        "queues": [{"name": "typo", "arguments": {"x-message-ttl": "1"}, "simulated": false}],
        "policies": [{"name": "mirror", "definition": {"ha-mode": "all"}}],
    }));
    for client in Client::ALL {
        let readme = file(&design, client, "README");
        for warning in ["x-delayed-message, needs a plugin", "The queue typo", "ha-mode in the policy mirror"]
        {
            assert!(readme.contains(warning), "{readme}");
        }
        assert!(!file(&fixture("failures"), client, "README").contains("refuses"));
    }
}

#[test]
fn names_that_look_alike_get_files_of_their_own() {
    let consumers = ["a b", "A-B", "a-b-2", "../a/b", "名", "前"].map(|name| json!({"name": name}));
    let alike = scenario(&json!({"warren": 1, "consumers": consumers}));
    let names: Vec<_> =
        Project::new(&alike, Client::Amqplib).files().into_iter().map(|file| file.name).collect();
    let stems = ["-a-b", "-a-b--2", "-a-b-2", "-a-b--3", "", "--2"];
    assert_eq!(names[3..], stems.map(|stem| format!("consumer{stem}.js")));
}

#[test]
fn the_zip_holds_every_file() {
    let failures = fixture("failures");
    let project = Project::new(&failures, Client::PhpAmqplib);
    let mut archive = zip::ZipArchive::new(Cursor::new(project.zip().unwrap())).unwrap();
    assert_eq!(archive.len(), project.files().len());
    for file in project.files() {
        let mut text = String::new();
        archive.by_name(&file.name).unwrap().read_to_string(&mut text).unwrap();
        assert_eq!(text, file.text);
    }
}

#[test]
fn colours_tell_strings_from_comments() {
    let runs = highlight("a.py", "if 'it\\'s # 1':  # isn't\n");
    let expected = [
        (Token::Keyword, "if"),
        (Token::Plain, " "),
        (Token::String, "'it\\'s # 1'"),
        (Token::Plain, ":  "),
        (Token::Comment, "# isn't"),
        (Token::Plain, "\n"),
    ];
    assert_eq!(runs, expected);
}

#[test]
fn every_program_binds_a_whole_ring_in_order_and_a_short_delay_is_no_byte() {
    let design = scenario(&json!({
        "warren": 1,
        "exchanges": [{"name": "ring", "type": "x-consistent-hash"}],
        "queues": [{"name": "north"}, {"name": "south"}],
        "bindings": (["south", "north"].map(|queue| json!({"source": "ring", "destination": queue, "routing_key": "1"}))),
        "publishers": [{"name": "shop", "exchange": "ring", "properties": {"headers": {"x-delay": 100}}}],
        "consumers": [{"name": "ann", "queues": ["north"]}],
    }));
    for client in Client::ALL {
        let program = file(&design, client, "consume");
        let binds: Vec<_> =
            program.lines().filter(|it| it.contains("queue_bind") || it.contains("bindQueue")).collect();
        assert!(
            matches!(binds[..], [first, second] if first.contains("south") && second.contains("north")),
            "{program}"
        );
        assert!(program.contains("rabbitmq-plugins enable rabbitmq_consistent_hash_exchange"));
    }
    assert!(file(&design, Client::Amqplib, "publish").contains("'x-delay': { '!': 'int', value: 100 }"));
}
