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

fn attempts_at_invalid(lab: &Lab, consumer: &str) -> usize {
    lab.bodies(consumer).iter().filter(|body| body.contains("invalid")).count()
}

#[test]
fn spring_requeues_a_failure_without_end_unless_it_rejects() {
    let mut lab = open("spring-amqp");
    lab.publish_until("template", "invalid").run(60_000);
    assert!(attempts_at_invalid(&lab, "listener") > 90 && lab.ledger().waiting == 1);
    let mut lab = open_changed("spring-amqp", |it| it.consumers[0].on_failure = OnFailure::Reject);
    lab.publish_until("template", "invalid").finish();
    assert_eq!((attempts_at_invalid(&lab, "listener"), lab.ledger().discarded), (1, 1));
}

#[test]
fn masstransit_moves_a_failure_to_the_error_queue_at_once() {
    let mut lab = open("masstransit");
    lab.publish_until("bus", "invalid").finish();
    assert_eq!(attempts_at_invalid(&lab, "consumer"), 1);
    assert_eq!((lab.depth("Billing"), lab.depth("Billing_error")), ((0, 0), (1, 0)));
}

#[test]
fn symfony_retries_after_one_two_and_four_seconds_and_then_discards() {
    let mut lab = open("symfony-messenger");
    lab.publish_until("bus", "invalid").finish();
    assert_eq!((lab.seconds_between("worker", "invalid"), lab.ledger().discarded), (vec![1, 2, 4], 1));
}
