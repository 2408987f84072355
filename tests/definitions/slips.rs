//! Files with mistakes in them, and files that are not definitions at all.

use serde_json::json;
use warren::convert::definitions::{import, mistaken_for_definitions};
use warren::convert::review::{Flaw, review};

use crate::review::played;
use crate::{ESTATE, FLAWED, RABBITMQCTL, assert_sentences, imported};

#[test]
fn an_item_without_a_virtual_host_refuses_the_file_and_invents_no_host() {
    let mut file = json!({
        "vhosts": [{"name": "shop"}],
        "queues": [{"name": "q", "vhost": "shop"}],
        "bindings": [{"source": "amq.fanout", "destination": "q", "destination_type": "queue"}],
    });
    let refusal = "binding from amq.fanout to q has no \"vhost\", so RabbitMQ refuses the whole file";
    let alone = imported(file.clone());
    assert_eq!((alone.vhosts.len(), &*alone.vhost, alone.scenario.bindings.len()), (1, "shop", 1));
    assert_sentences(&alone.warnings, &[refusal]);
    assert_eq!(review(&alone.scenario).unwrap().notes, alone.warnings);

    file["vhosts"] = json!([{"name": "shop"}, {"name": "other"}]);
    let several = imported(file);
    assert_eq!((several.vhosts.len(), several.scenario.bindings.len()), (2, 0));
    assert_sentences(&several.warnings, &[refusal]);
}

#[test]
fn a_misspelt_field_is_ignored_as_in_rabbitmq_and_named() {
    let import = imported(json!({
        "queues": [{"name": "a", "args": {"x-message-ttl": 1}, "comment": "fine"}, {"name": "b", "args": {}, "x-max-length": 1}],
        "bindings": [{"source": "amq.direct", "destination": "a", "destinationType": "queue", "routingKey": "k"}],
        "policies": [{"name": "p", "patern": "^a$", "apply_to": "queues", "definition": {"max-length": 1}}],
        "exchange": [],
    }));
    assert_sentences(
        &import.warnings,
        &[
            "has no \"destination_type\"",
            "policy p has no \"pattern\"",
            "\"apply_to\", which RabbitMQ ignores, and so does the board. Did you mean \"apply-to\"?",
            "queues a and b have a field \"args\", which RabbitMQ ignores, and so does the board. Did you mean \"arguments\"?",
            "Did you mean \"destination_type\"?",
            "Did you mean \"pattern\"?",
            "Did you mean \"routing_key\"?",
            "Did you mean to put it in \"arguments\"?",
            "has no \"routing_key\"",
            "Did you mean \"exchanges\"?",
        ],
    );
    assert_eq!(import.scenario.policies, [], "with no pattern it would apply to every queue");
    let error = |file: &str| warren::convert::definitions::import(file, None).unwrap_err().to_string();
    assert!(error(r#"{"Queues": []}"#).contains("did you mean \"queues\"?"));
    assert!(error(r#"{"queues": [{"Name": "q"}]}"#).contains("\"Name\""));
}

#[test]
fn a_misspelt_key_is_a_finding_and_a_note() {
    for (key, meant) in [
        ("dead-letter-exchange", "x-dead-letter-exchange"),
        ("x-dead-letter-exchnage", "x-dead-letter-exchange"),
        ("x_message_ttl", "x-message-ttl"),
        ("x-ttl", "x-message-ttl"),
        ("X-Max-Length", "x-max-length"),
        ("x-expire", "x-expires"),
        ("queue-type", "x-queue-type"),
    ] {
        let import = imported(json!({"queues": [{"name": "q", "arguments": {key: 1}}]}));
        let advice = format!("Did you mean \"{meant}\"?");
        assert_sentences(&import.notes, &[&advice]);
        let findings = review(&import.scenario).unwrap().findings;
        assert!(findings[0].flaw == Flaw::KeyIgnored && findings[0].text.ends_with(&advice));
        assert!(played(&import.scenario, 0).confirmed > 0);
    }
    let import = imported(json!({
        "exchanges": [{"name": "x", "type": "fanout", "arguments": {"x-alternate-exchange": "y"}}],
        "queues": [{"name": "q", "arguments": {"owner": "a", "type": "b", "x-ha-policy": "all"}}],
        "policies": [{"name": "p", "pattern": "", "definition": {"x-message-ttl": 5000}}],
    }));
    let review = review(&import.scenario).unwrap();
    let texts: Vec<_> = review.findings.iter().map(|it| &it.text).collect();
    assert_sentences(
        &texts,
        &["Did you mean \"message-ttl\"?", "Did you mean \"alternate-exchange\"?", "no bindings"],
    );
    assert_sentences(&review.refused, &["x-message-ttl in the policy p. Did you mean \"message-ttl\"?"]);
    let twins = played(&import.scenario, 0);
    assert_eq!((twins.waiting, twins.discarded), (4, 4));
}

#[test]
fn a_file_that_is_not_definitions_is_told_for_what_it_is() {
    for (text, what) in [
        ("# a queue\napiVersion: rabbitmq.com/v1beta1\nkind: Queue\n", "RabbitMQ's operators"),
        (
            "---\r\napiVersion: v1\r\nkind: ConfigMap\r\ndata:\r\n  a: |\r\n    {\"queues\": []}",
            "Kubernetes manifest",
        ),
        (r#"{"apiVersion": "rabbitmq.com/v1beta1", "kind": "Queue"}"#, "Kubernetes manifest"),
        (r#"[{"name": "mail", "durable": true, "messages": 3}]"#, "list of queues"),
        (r#"[{"name": "x", "durable": true, "internal": false}]"#, "list of exchanges"),
        (r#"[{"source": "", "destination": "q"}]"#, "list of bindings"),
        (r#"{"items": [], "page": 1, "page_count": 1}"#, "a page of a list"),
        (r#"{"name": "mail", "durable": true, "consumers": 1}"#, "one queue"),
        (r#"{"management_version": "4.2.5", "rabbitmq_version": "4.2.5"}"#, "overview"),
        (r#"{"error": "not_authorized", "reason": "Not_Authorized"}"#, "an error"),
        (
            "Timeout: 60.0 seconds ...\nListing queues for vhost / ...\nname\tmessages\n",
            "listing by rabbitmqctl",
        ),
        ("# settings\nloopback_users.guest = false\n", "rabbitmq.conf"),
        ("[\n  {rabbit, []}\n].", "Erlang"),
        ("queues:\n  - name: a\n", "YAML"),
        ("\u{feff}<!DOCTYPE html>", "web page"),
    ] {
        let error = import(text, None).unwrap_err().to_string();
        assert!(error.contains(what) && error.contains("Export definitions"), "{error}");
    }
    for text in [ESTATE, FLAWED, RABBITMQCTL, &ESTATE[..300], r#"{"warren": 1, "reason": 1}"#, "hello", ""] {
        assert_eq!(mistaken_for_definitions(text), None, "{text}");
    }
}
