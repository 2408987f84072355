//! Boards on RabbitMQ 4.3, beside the same boards on 4.2.

use serde_json::{Value, json};
use warren::broker::Version;
use warren::sim::{Edit, EventKind};

use crate::designs::merged;
use crate::lab::Lab;

/// One message in a quorum queue.
fn on(rabbitmq: &str, arguments: Value, ann: Value) -> Lab {
    let emails = json!({"arguments": merged(json!({"x-queue-type": "quorum"}), Some(arguments))});
    Lab::new(
        json!({"rabbitmq": rabbitmq, "shop": {"count": 1, "every_ms": 10}, "emails": emails, "ann": ann}),
    )
}

fn times_received(lab: &mut Lab) -> Vec<u64> {
    let received = lab.timeline().events().iter().filter(|it| matches!(it.kind, EventKind::Received { .. }));
    received.map(|event| event.at.0).collect()
}

#[test]
fn only_a_reject_reaches_the_delivery_limit_of_4_3() {
    for (rabbitmq, on_failure, fates) in [
        ("4.2", "requeue", "1 discarded"),
        ("4.2", "reject-requeue", "1 discarded"),
        ("4.3", "requeue", "1 waiting"),
        ("4.3", "reject-requeue", "1 discarded"),
    ] {
        let ann = json!({"fail_percent": 100, "on_failure": on_failure});
        let mut lab = on(rabbitmq, json!({"x-delivery-limit": 2}), ann);
        assert_eq!(lab.run(10_000).fates(), fates, "{rabbitmq} {on_failure}");
    }
}

#[test]
fn a_retry_delay_grows_with_the_failures_and_the_job_waits_meanwhile() {
    let retry =
        json!({"x-delayed-retry-type": "all", "x-delayed-retry-min": 1000, "x-delayed-retry-max": 2500});
    let mut lab = on("4.3", retry, json!({"fail_first_attempts": 3, "on_failure": "reject-requeue"}));
    assert_eq!((lab.run(900).fates().as_str(), lab.depth("emails")), ("1 waiting", (0, 0)));
    lab.finish();
    let gaps: Vec<_> =
        times_received(&mut lab).windows(2).map(|pair| (pair[1] - pair[0]) / 500 * 500).collect();
    assert_eq!((gaps, lab.fates().as_str()), (vec![1000, 2000, 2500], "1 done"));
}

#[test]
fn a_cancelled_consumer_subscribes_again_and_a_classic_queue_cancels_nobody() {
    let mut lab = on(
        "4.3",
        json!({"x-consumer-timeout": 2000}),
        json!({"fail_first_attempts": 1, "on_failure": "forget"}),
    );
    lab.finish();
    assert!(lab.timeline().events().iter().any(|it| matches!(it.kind, EventKind::Cancelled { .. })));
    assert_eq!(lab.fates(), "1 done");

    let mut lab = on("4.3", json!({"x-queue-type": "classic"}), json!({"ack": "never"}));
    assert_eq!((lab.run(10_000_000).depth("emails"), times_received(&mut lab).len()), ((0, 1), 1));
}

#[test]
fn a_running_board_changes_its_version_and_keeps_its_messages() {
    let mut lab = on("4.3", json!({"x-delivery-limit": 2}), json!({"fail_percent": 100}));
    assert_eq!(lab.run(5000).fates(), "1 waiting");
    lab.0.edit(Edit::from(lab.0.document().with_version(Version::V4_2))).unwrap();
    assert_eq!(lab.fates(), "1 waiting");
    assert_eq!(lab.run(5000).fates(), "1 discarded");
}
