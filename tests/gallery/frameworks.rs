use warren::scenario::{AckMode, OnFailure};

use crate::lab::Lab;
use crate::{open, open_changed};

#[test]
fn celery_loses_a_running_task_unless_it_acks_late() {
    let crash_in_a_task = |mut lab: Lab| {
        lab.publish("app", 1).run(1000).press("crash", "worker").press("restart", "worker").finish();
        lab.fates()
    };
    assert_eq!(crash_in_a_task(open("celery")), "1 lost");
    assert_eq!(
        crash_in_a_task(open_changed("celery", |it| it.consumers[0].ack = AckMode::AfterWork)),
        "1 done"
    );
}

fn attempts_at_invalid(lab: &Lab, consumer: &str) -> Vec<u64> {
    let received = lab.received(consumer).into_iter();
    received.filter(|(_, message)| message.body.text().contains("invalid")).map(|(at, _)| at).collect()
}

#[test]
fn spring_requeues_a_failure_without_end_unless_it_rejects() {
    let mut lab = open("spring-amqp");
    lab.publish_until("template", "invalid").run(60_000);
    assert!(attempts_at_invalid(&lab, "listener").len() > 90 && lab.ledger().waiting == 1);
    let mut lab = open_changed("spring-amqp", |it| it.consumers[0].on_failure = OnFailure::Reject);
    lab.publish_until("template", "invalid").finish();
    assert_eq!((attempts_at_invalid(&lab, "listener").len(), lab.ledger().discarded), (1, 1));
}
