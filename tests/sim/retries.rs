use std::collections::BTreeSet;

use serde_json::{Value, json};
use warren::broker::{self, Message};
use warren::sim::{Count, EventKind, JobNo, Moved};

use crate::designs::merged;
use crate::lab::Lab;

fn delay(name: &str, ttl_ms: u64) -> Value {
    json!({"name": name, "arguments": {"x-message-ttl": ttl_ms, "x-dead-letter-exchange": "", "x-dead-letter-routing-key": "emails"}})
}

/// One message, which `ann` retries through the named queues. `audit` subscribes to it too.
fn ladder(routes: &[&str], ann: Value, shop: Value) -> Lab {
    let routes: Vec<_> = routes.iter().map(|queue| json!({"routing_key": queue})).collect();
    let full = json!({"name": "full", "arguments": {"x-max-length": 0, "x-overflow": "reject-publish"}});
    Lab::new(json!({
        "shop": merged(json!({"count": 1}), Some(shop)),
        "queues": [{"name": "emails"}, delay("soon", 1000), delay("later", 10_000), {"name": "parked"}, full, {"name": "audit"}],
        "ann": merged(json!({"on_failure": "retry", "retry_routes": routes, "restart_after_ms": 100}), Some(ann)),
    }))
}

fn deliveries(lab: &mut Lab) -> Vec<(u64, Message)> {
    let received = lab.timeline().journey(JobNo(1)).into_iter().filter_map(|event| match event.kind {
        EventKind::Received { message, .. } => Some((event.at.0, Message::clone(&message))),
        _ => None,
    });
    received.collect()
}

#[test]
fn each_failure_takes_the_next_route_and_it_stays_one_job() {
    let mut lab = ladder(&["soon", "later"], json!({"fail_first_attempts": 2}), json!({}));
    lab.run(500);
    assert_eq!((lab.fates(), lab.depth("soon"), lab.depth("emails")), ("1 waiting".into(), (1, 0), (0, 0)));
    lab.finish();
    let seen: Vec<_> = deliveries(&mut lab).iter().map(|(at, it)| (at / 1000, it.retry_count())).collect();
    assert_eq!(seen, [(0, 0), (1, 1), (11, 2)]);
    let ledger = lab.ledger();
    assert_eq!((lab.fates(), ledger.published, ledger.total, ledger.confirmed), ("1 done".into(), 1, 1, 0));
    assert_eq!(lab.world().stats().latency_ms.max.map(|ms| ms / 1000), Some(11));
}

#[test]
fn the_end_of_a_message_that_always_fails_is_told_truthfully() {
    for (routes, ack, fates) in [
        (&["soon"][..], "after-work", "1 discarded"),
        (&[], "after-work", "1 discarded"),
        (&["soon", "parked"], "after-work", "1 waiting"),
        (&["soon", "parked"], "auto", "1 waiting"),
        (&["soon", "parked"], "before-work", "1 waiting"),
        (&["soon"], "auto", "1 lost"),
        (&["soon"], "before-work", "1 lost"),
        (&["full"], "auto", "1 lost"),
        (&["nowhere"], "before-work", "1 lost"),
    ] {
        let mut lab = ladder(routes, json!({"fail_percent": 100, "ack": ack}), json!({}));
        lab.finish();
        assert_eq!(lab.fates(), fates, "{routes:?} {ack}");
    }
}

#[test]
fn a_parked_message_is_listed_where_it_waits() {
    let mut lab = ladder(&["soon", "parked"], json!({"fail_percent": 100}), json!({}));
    lab.finish();
    let fate = &lab.world().jobs(Count::Waiting, 1)[0].fates[0];
    assert_eq!((fate.queue.as_deref(), &fate.moved), (Some("emails"), &Some(Moved::To("parked".into()))));
}

#[test]
fn a_retry_that_is_nacked_or_returned_gives_the_original_back() {
    for route in ["full", "nowhere"] {
        let mut lab = ladder(&[route], json!({"fail_first_attempts": 2}), json!({}));
        lab.finish();
        let counts: Vec<_> = deliveries(&mut lab).iter().map(|(_, it)| it.retry_count()).collect();
        assert_eq!((lab.fates(), counts), ("1 done".into(), vec![0, 0, 0]), "{route}");
    }
}

#[test]
fn a_full_retry_queue_does_not_turn_a_later_loss_into_a_discard() {
    let mut lab = ladder(&["full"], json!({"fail_percent": 100}), json!({"properties": {}}));
    lab.run(300).press("broker-restart", "").finish();
    assert_eq!(lab.fates(), "1 lost");
}

#[test]
fn a_retry_to_a_missing_exchange_closes_the_channel_and_loses_nothing() {
    let mut lab = Lab::new(json!({
        "shop": {"count": 1},
        "exchanges": [{"name": "orders", "type": "topic"}, {"name": "gone", "missing": true}],
        "ann": {"on_failure": "retry", "retry_routes": [{"exchange": "gone"}], "fail_first_attempts": 1},
    }));
    lab.finish();
    assert_eq!(lab.fates(), "1 done");
    assert!(
        lab.timeline().events().iter().any(|event| matches!(event.kind, EventKind::ChannelClosed { .. }))
    );
}

#[test]
fn a_crash_between_the_republish_and_the_ack_makes_a_duplicate_and_never_a_loss() {
    let outcomes = |ann: Value| {
        let crashed_at = |at_ms| {
            let mut lab =
                ladder(&["soon"], merged(json!({"fail_first_attempts": 1}), Some(ann.clone())), json!({}));
            lab.run(at_ms).press("crash", "ann").finish();
            lab.fates()
        };
        Vec::from_iter((100..150).map(crashed_at).collect::<BTreeSet<_>>())
    };
    assert_eq!(outcomes(json!({})), ["1 done", "1 done, 1 duplicated"]);
    assert_eq!(outcomes(json!({"idempotent": true})), ["1 done"]);
    assert_eq!(outcomes(json!({"ack": "auto"})), ["1 done", "1 lost"]);
}

#[test]
fn the_ack_waits_for_the_confirm() {
    let mut lab = ladder(&["soon"], json!({"fail_first_attempts": 1}), json!({}));
    lab.finish();
    let steps = lab.timeline().journey(JobNo(1)).into_iter().filter_map(|event| match event.kind {
        EventKind::Retry { .. } => Some("republish"),
        EventKind::Broker(broker::Event::Stored { queue, .. }) if &*queue == "soon" => Some("store"),
        EventKind::Confirmed { .. } => Some("confirm"),
        EventKind::Settling { .. } => Some("ack"),
        EventKind::Worked { .. } => Some("work"),
        _ => None,
    });
    assert_eq!(steps.collect::<Vec<_>>(), ["republish", "store", "confirm", "ack", "work", "ack"]);
}

#[test]
fn a_retry_keeps_the_applications_headers_but_not_cc_or_an_expiration() {
    let properties =
        json!({"expiration": "200", "headers": {"CC": ["audit"], "x-trace": "t", "x-retry-count": "many"}});
    let mut lab = ladder(&["soon"], json!({"fail_first_attempts": 1}), json!({"properties": properties}));
    lab.finish();
    let (at_ms, retried) = deliveries(&mut lab).pop().unwrap();
    let headers = retried.properties.headers.unwrap();
    assert!(at_ms > 1000 && headers.contains_key("x-trace") && !headers.contains_key("CC"));
    assert_eq!((lab.fates(), lab.depth("audit")), ("1 done".into(), (0, 0)));
}
