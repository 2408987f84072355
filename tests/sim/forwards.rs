use serde_json::{Value, json};

use crate::lab::Lab;

/// `ann` takes from `emails` and forwards to `next`, from which `bob` takes.
fn pipeline(ann: Value, next: Value) -> Lab {
    Lab::new(json!({
        "shop": {"count": 1},
        "queues": [{"name": "emails"}, {"name": "next", "arguments": next}],
        "ann": ann,
        "bob": {"queues": ["next"], "forward": null, "idempotent": true, "ack": "after-work"},
    }))
}

fn forwarder(confirms: bool) -> Value {
    json!({"forward": {"routing_key": "next", "confirms": confirms}, "idempotent": true, "restart_after_ms": 100})
}

#[test]
fn a_crash_at_any_moment_loses_a_forward_only_without_confirms() {
    let outcomes = |confirms| {
        let crashed_at = |at_ms| {
            let mut lab = pipeline(forwarder(confirms), json!({}));
            lab.run(at_ms).press("crash", "ann").finish();
            lab.fates()
        };
        (100..140).map(crashed_at).collect::<std::collections::BTreeSet<_>>()
    };
    assert_eq!(outcomes(false), ["1 done, 1 lost".into(), "2 done".into()].into());
    assert_eq!(outcomes(true), ["2 done".into()].into());
}

#[test]
fn the_ack_waits_for_the_confirm_of_the_forward() {
    let mut lab = pipeline(forwarder(true), json!({}));
    lab.run(130);
    assert_eq!(lab.depth("emails"), (0, 1));
    lab.run(10);
    assert_eq!((lab.depth("emails"), lab.ledger().confirmed), ((0, 0), 1));
}

#[test]
fn a_nacked_forward_sends_its_source_back_to_the_queue() {
    let mut lab = pipeline(forwarder(true), json!({"x-max-length": 0, "x-overflow": "reject-publish"}));
    lab.press("crash", "bob").run(200);
    let (ready, unacked) = lab.depth("emails");
    assert_eq!((ready + unacked, lab.fates()), (1, "1 done, 1 waiting".into()));
    assert!(lab.world().queue("emails", 0).unwrap().status.redelivered_total > 0);
}

#[test]
fn a_confirm_is_no_help_once_the_source_is_acked() {
    let mut ann = forwarder(true);
    ann["ack"] = "auto".into();
    let mut lab = pipeline(ann, json!({}));
    lab.run(112).press("crash", "ann").finish();
    assert_eq!(lab.fates(), "1 done, 1 lost");
}
