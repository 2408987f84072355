//! For each safeguard, a design and a fault where adding it makes the difference.

use serde_json::{Value, json};

use crate::lab::Lab;

/// The ledger without the setting, and with it.
fn without_and_with(
    mut design: Value,
    fault: Option<(&str, u64, &str)>,
    node: &str,
    setting: Value,
) -> [String; 2] {
    design["shop"]["count"] = 1.into();
    if let Some((kind, at_ms, target)) = fault {
        design["faults"] = json!([{"at_ms": at_ms, "kind": kind, "target": target, "recover_after_ms": 500}]);
    }
    let mut guarded = design.clone();
    setting.as_object().unwrap().iter().for_each(|(key, value)| guarded[node][key] = value.clone());
    [design, guarded].map(|design| Lab::new(design).run(10_000).fates())
}

#[test]
fn acking_after_work_survives_a_consumer_crash() {
    let fault = Some(("consumer-crash", 50, "ann"));
    for early in ["auto", "before-work"] {
        let design = json!({"ann": {"ack": early}});
        assert_eq!(
            without_and_with(design, fault, "ann", json!({"ack": "after-work"})),
            ["1 lost", "1 done"]
        );
    }
}

#[test]
fn idempotence_absorbs_a_crash_between_work_and_ack() {
    let outcomes =
        without_and_with(json!({}), Some(("consumer-crash", 112, "ann")), "ann", json!({"idempotent": true}));
    assert_eq!(outcomes, ["1 done, 1 duplicated", "1 done"]);
}

#[test]
fn confirms_and_retry_each_need_the_other_to_survive_a_disconnect() {
    let (fault, confirms, retry) =
        (Some(("publisher-disconnect", 2, "shop")), json!({"confirms": "each"}), json!({"retry": true}));
    assert_eq!(
        without_and_with(json!({"shop": retry}), fault, "shop", confirms.clone()),
        ["1 lost", "1 done"]
    );
    assert_eq!(without_and_with(json!({"shop": confirms}), fault, "shop", retry), ["1 lost", "1 done"]);
}

#[test]
fn an_outbox_survives_a_publisher_crash() {
    let design = json!({"shop": {"confirms": "each", "retry": true}});
    let outcomes =
        without_and_with(design, Some(("publisher-crash", 2, "shop")), "shop", json!({"outbox": true}));
    assert_eq!(outcomes, ["1 lost", "1 done"]);
}

#[test]
fn mandatory_turns_a_silent_drop_into_a_refusal() {
    let design = json!({"shop": {"confirms": "each", "routing_key": "stray"}});
    assert_eq!(without_and_with(design, None, "shop", json!({"mandatory": true})), ["1 lost", "1 refused"]);
}

#[test]
fn retry_outlasts_a_full_queue() {
    let full = json!({"arguments": {"x-max-length": 1, "x-overflow": "reject-publish"}});
    let fates = |retry| {
        let shop = json!({"count": 3, "every_ms": 0, "confirms": "each", "retry": retry});
        Lab::new(json!({"shop": shop, "emails": full})).run(5000).fates()
    };
    assert_eq!([false, true].map(fates), ["2 done, 1 refused", "3 done"]);
}

#[test]
fn a_restart_spares_only_persistent_messages_in_durable_queues_or_any_in_a_quorum_queue() {
    let fault = Some(("broker-restart", 50, ""));
    let transient = json!({"shop": {"properties": {}}, "consumers": []});
    let persistent = json!({"properties": {"delivery_mode": 2}});
    let quorum = json!({"arguments": {"x-queue-type": "quorum"}});
    let passing_queue = json!({"emails": {"durable": false}, "consumers": []});
    assert_eq!(without_and_with(transient.clone(), fault, "shop", persistent), ["1 lost", "1 waiting"]);
    assert_eq!(without_and_with(transient, fault, "emails", quorum), ["1 lost", "1 waiting"]);
    assert_eq!(
        without_and_with(passing_queue, fault, "emails", json!({"durable": true})),
        ["1 lost", "1 waiting"]
    );
}
