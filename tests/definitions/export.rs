use serde_json::{Value, json};
use warren::convert::definitions::{ExportOptions, export, import};
use warren::scenario::Scenario;

use crate::{ESTATE, FLAWED, assert_sentences, board};

#[test]
fn a_clean_file_comes_out_as_it_went_in() {
    let exported = export(&board(FLAWED), &ExportOptions { vhost: Some("copy".into()), stock: false });
    let (written, mut original) = (exported.text.parse::<Value>().unwrap(), FLAWED.parse::<Value>().unwrap());
    for list in ["exchanges", "queues", "bindings", "policies"] {
        original[list].as_array_mut().unwrap().iter_mut().for_each(|item| item["vhost"] = "copy".into());
        assert_eq!(written[list], original[list]);
    }
    assert_eq!((exported.refused, exported.left_out), (vec![], vec![]));
}

#[test]
fn what_was_not_simulated_comes_out_intact() {
    let mut shop = board(ESTATE);
    let again = board(&export(&shop, &ExportOptions::default()).text);
    shop.queue_mut("tab\there").unwrap().arguments.remove("origin").expect("it held a secret");
    for queue in &mut shop.queues.iter_mut().filter(|queue| !queue.missing) {
        queue.arguments.entry("x-queue-type".into()).or_insert("classic".into());
    }
    assert_eq!(Scenario { notes: shop.notes.clone(), ..again }, shop);
}

#[test]
fn an_export_is_for_the_imported_host_and_says_nothing_of_its_settings() {
    let file: Value = export(&board(ESTATE), &ExportOptions::default()).text.parse().unwrap();
    assert_eq!(file.get("vhosts"), None);
    for list in ["exchanges", "queues", "bindings", "policies", "parameters"] {
        assert!(file[list].as_array().unwrap().iter().all(|item| item["vhost"] == "shop"), "{list}");
    }
}

#[test]
fn every_queue_names_its_type_so_that_the_hosts_default_cannot_change_it() {
    let queues = json!([{"name": "a"}, {"name": "b", "arguments": {"x-queue-type": "undefined"}},
        {"name": "c", "arguments": {"x-queue-type": "quorum"}}]);
    let scenario = Scenario::read(&json!({"warren": 1, "queues": queues}).to_string()).unwrap();
    let file: Value = export(&scenario, &ExportOptions::default()).text.parse().unwrap();
    let types = [0, 1, 2].map(|index| file["queues"][index]["arguments"]["x-queue-type"].clone());
    assert_eq!(types, ["classic", "classic", "quorum"]);
}

#[test]
fn what_a_stock_broker_would_refuse_is_named_and_can_be_left_out() {
    let stock = export(&board(ESTATE), &ExportOptions { vhost: None, stock: true });
    assert_eq!(stock.refused, export(&board(ESTATE), &ExportOptions::default()).refused);
    assert_sentences(
        &stock.refused,
        &[
            "exchange later: its type, x-delayed-message, needs a plugin",
            "exchange shards",
            "queue amq.gen-Jz4kTb",
            "queue typo",
            "binding of the exchange amq.rabbitmq.log, which is not declared",
            "binding of the exchange later, which is refused",
            "binding of the exchange shards",
            "binding of the queue amq.gen-Jz4kTb",
            "binding of the queue undeclared",
            "ha-mode and ha-sync-mode in the policy mirror",
            "federation-upstream-set in the policy audit",
        ],
    );
    let copy = import(&stock.text, None).unwrap().scenario;
    assert_eq!(export(&copy, &ExportOptions::default()).refused, vec![]);
    assert_eq!((copy.queue("history").unwrap().kind(), copy.policies[0].definition.len()), ("stream", 2));
}

#[test]
fn an_exclusive_queue_is_left_out_and_named() {
    let scenario = json!({"warren": 1, "queues": [{"name": "mine", "exclusive": true}],
        "bindings": [{"source": "amq.fanout", "destination": "mine"}]});
    let exported = export(&Scenario::read(&scenario.to_string()).unwrap(), &ExportOptions::default());
    assert_sentences(&exported.left_out, &["queue mine and its bindings"]);
    assert!(!exported.text.contains("mine"));
}
