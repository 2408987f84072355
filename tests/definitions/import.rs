use serde_json::json;
use warren::broker::{Argument, FieldValue};
use warren::convert::definitions::{import, looks_like_definitions};
use warren::scenario::{Scenario, without_trailing_commas};

use crate::{ESTATE, FLAWED, assert_sentences, board, imported, imported_whole};

fn error(text: &str) -> String {
    import(text, None).unwrap_err().to_string()
}

#[test]
fn the_largest_virtual_host_is_taken_unless_one_is_named() {
    let shop = import(ESTATE, None).unwrap();
    let sizes: Vec<_> = shop.vhosts.iter().map(|it| (&*it.name, it.exchanges, it.queues)).collect();
    assert_eq!((&*shop.vhost, sizes), ("shop", vec![("billing", 0, 1), ("empty", 0, 0), ("shop", 4, 6)]));
    let billing = import(ESTATE, Some("billing")).unwrap().scenario;
    assert_eq!((billing.queues.len(), billing.queues[0].kind()), (1, "quorum"));
    assert_eq!(
        import(ESTATE, Some("/")).unwrap_err().to_string(),
        r#"vhost: the file has no virtual host "/"; it has billing, empty and shop"#
    );
}

#[test]
fn a_single_hosts_export_goes_under_any_name() {
    assert_eq!(&*import(FLAWED, None).unwrap().vhost, "flawed");
    assert_eq!(import(FLAWED, Some("/")).unwrap().scenario.queues, board(FLAWED).queues);
}

#[test]
fn an_old_single_hosts_export_names_its_host_only_in_its_policies() {
    let policy = json!({"vhost": "shop", "name": "p", "pattern": "", "definition": {"max-length": 1}});
    let import = imported(json!({"queues": [{"name": "q"}], "policies": [policy]}));
    assert_eq!(
        (&*import.scenario.vhost, import.scenario.queues.len(), import.scenario.policies.len()),
        ("shop", 1, 1)
    );
    assert_eq!(import.notes, []);
}

#[test]
fn whatever_is_not_simulated_is_listed() {
    assert_sentences(
        &import(ESTATE, None).unwrap().notes,
        &[
            "exchange amq.rabbitmq.log is fed by the broker",
            "exchange unrouted is referred to but not declared",
            "exchange dead is referred to but not declared",
            "exchange by-policy is referred to but not declared",
            "queue amq.gen-Jz4kTb was named by the broker",
            "queue typo is not simulated, because RabbitMQ 4.2.5 would not declare it: PRECONDITION_FAILED",
            "queue undeclared is referred to but not declared",
            "delayed by later. The delayed-message plugin is archived as of RabbitMQ 4.3",
            "from shards depends on the order in which the bindings were made",
            "policy mirror sets ha-mode and ha-sync-mode",
            "policy audit sets federation-upstream-set",
            "policy mirror matches emails and history but does not apply there",
            "x-queue-type of the exchange a --> b is meant for queues",
            "origin of the queue tab\there",
            "x-queue-mode of the queue tab\there",
            "queue emails has a \"type\", which the board follows but RabbitMQ ignores",
            "credential was removed from origin of the queue tab\there",
            "shovel archive, from queue audit to exchange cold",
            "federation-upstream parameter west",
            "The file also has billing and empty",
        ],
    );
}

#[test]
fn whatever_is_not_simulated_stays_on_the_board() {
    let shop = board(ESTATE);
    let idle: Vec<_> = shop.queues.iter().filter(|it| !it.is_simulated()).map(|it| &*it.name).collect();
    assert_eq!(idle, ["amq.gen-Jz4kTb", "typo", "undeclared"]);
    assert_eq!(shop.queue("emails").unwrap().kind(), "quorum");
    assert_eq!((shop.bindings.len(), shop.edges().len()), (9, 12));
    assert!(shop.cards().iter().all(|(_, position)| position.is_some()));
    assert_eq!(Scenario::read(&shop.write()), Ok(shop));
}

#[test]
fn policies_and_operator_policies_apply_as_in_the_broker() {
    let broker = board(ESTATE).declared().unwrap();
    let setting = |argument| {
        let setting = broker.query_settings("audit").unwrap().setting(argument).unwrap().clone();
        (setting.value, setting.policy.unwrap())
    };
    assert_eq!(setting(Argument::DeadLetterExchange), (FieldValue::Text("by-policy".into()), "audit".into()));
    assert_eq!(setting(Argument::MaxLength), (FieldValue::Int(500), "cap (operator)".into()));
    assert_eq!(broker.query_queue_policies("tab\there"), ["mirror".into()]);
}

#[test]
fn an_operator_policy_in_an_odd_shape_does_not_refuse_the_file() {
    let policy = |name: &str, definition| json!({"component": "operator_policy", "name": name, "value": {"pattern": "", "definition": definition}});
    let import = imported(
        json!({"queues": [{"name": "q"}], "parameters": [policy("pairs", json!([["max-length", 5]])), policy("odd", json!(5))]}),
    );
    assert_eq!(import.scenario.policies[0].definition["max-length"], FieldValue::Int(5));
    assert_sentences(&import.notes, &["operator policy odd is left out"]);
}

#[test]
fn no_user_hash_or_uri_comes_through() {
    let named = json!({"queues": [{"name": "federation: x -> AMQPS://u:secret@host/v"}, {"name": "https://example.org/orders"}],
        "parameters": [{"component": "shovel", "name": "to amqp://secret", "value": {"src-queue": "http://u:secret@h"}}]});
    let named = imported(named);
    assert!(named.scenario.queue("https://example.org/orders").is_some());
    for import in [named, import(ESTATE, None).unwrap(), import(ESTATE, Some("billing")).unwrap()] {
        let everything = serde_json::to_string(&import).unwrap().to_lowercase();
        assert!(
            !["secret", "c2vjcmv0", "amqp:", "amqps:"].iter().any(|it| everything.contains(it)),
            "{everything}"
        );
    }
}

#[test]
fn any_list_may_be_missing() {
    for file in [json!({}), json!({"users": []}), json!({"queues": null, "vhosts": [{"name": "/"}]})] {
        assert_sentences(&imported(file).notes, &["has no queues or exchanges"]);
    }
    assert_eq!(
        imported(json!({"bindings": [{"source": "a", "destination": "b"}]})).scenario.edges().len(),
        1
    );
}

#[test]
fn hand_written_slips_are_noted_and_do_not_refuse_the_file() {
    let import = imported_whole(json!({
        "exchanges": [{"name": "", "type": "direct"}, {"name": "x", "type": "Topic"}, {"name": "amq.fanout", "type": "fanout"}],
        "queues": [{"name": "q", "durable": "false", "arguments": {"x-message-ttl": 1000.0, "x-queue-type": "undefined"}}, {"name": "q"}],
        "bindings": [{"source": "", "destination": "q", "routing_key": "q"},
            {"source": "amq.match", "destination": "q", "arguments": {"x-match": "most"}},
            {"source": "amq.fanout", "destination": "q", "arguments": {"weight": 0.5}}],
        "policies": [{"name": "p", "pattern": "(", "priority": "3", "definition": {"max-length": 1}}],
    }));
    assert_sentences(
        &import.notes,
        &[
            "exchange x is not simulated",
            "policy p is kept but not simulated",
            "more than once",
            "amq.match to q is left out",
        ],
    );
    assert!(import.scenario.queues[0].is_simulated() && !import.scenario.queues[0].durable);
}

#[test]
fn a_file_saved_on_windows_imports_the_same() {
    assert_eq!(import(&format!("\u{feff}{}", ESTATE.replace('\n', "\r\n")), None), import(ESTATE, None));
}

#[test]
fn errors_give_line_and_column() {
    let trailing = "{\"queues\": [\n  {\"name\": \"a,]\"},\n]}";
    assert!(
        error(trailing).ends_with("trailing comma; JSON allows none after the last item (line 2, column 18)")
    );
    assert_eq!(&*board(&without_trailing_commas(trailing)).queues[0].name, "a,]");
    assert_eq!(
        error("{\"queues\": [\n{\"durable\": true}]}"),
        "queues[0].name: this field is required (line 2, column 1)"
    );
    assert!(error(r#"{"name": "a package"}"#).contains("not a RabbitMQ definitions file"));
    assert!(error(r#"[{"name": "q"}]"#).contains("not a RabbitMQ definitions file"));
    assert!(error(r#"{"warren": 1, "queues": []}"#).contains("a Warren scenario"));
}

#[test]
fn definitions_are_told_from_warrens_own_files() {
    for text in [ESTATE, FLAWED, &ESTATE[..300], "\u{feff}{\"queues\": [],}"] {
        assert!(looks_like_definitions(text), "{text}");
    }
    for text in [
        r#"{"queues": [], "warren": 1}"#,
        r#"{"queues": [], "consumers": []}"#,
        r#"{"scenario": {"queues": []}}"#,
        "hello",
    ] {
        assert!(!looks_like_definitions(text), "{text}");
    }
}
