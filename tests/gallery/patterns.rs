use std::collections::BTreeSet;

use warren::scenario::NodeKind;

use crate::{open, open_changed};

#[test]
fn a_poison_message_comes_back_three_times_and_is_parked() {
    let mut lab = open("dead-letters");
    lab.publish_until("uploads", "corrupt").finish();
    assert_eq!(lab.bodies("resizer").iter().filter(|body| body.contains("corrupt")).count(), 4);
    assert_eq!((lab.depth("images"), lab.depth("parked")), ((0, 0), (1, 0)));
    let done = lab.worked("resizer");
    lab.publish("uploads", 6).finish();
    assert!(lab.worked("resizer") > done && lab.depth("images") == (0, 0));
}

#[test]
fn only_an_outbox_sends_again_what_a_crash_took() {
    let mut lab = open("outbox");
    lab.finish();
    assert_eq!(lab.bodies("warehouse"), ["no-outbox order 1", "with-outbox order 1", "with-outbox order 2"]);
    assert_eq!(lab.fates(), "3 done, 1 lost");
    let mut lab = open_changed("outbox", |it| it.publishers[0].outbox = true);
    lab.finish();
    assert_eq!(lab.fates(), "4 done");
}

#[test]
fn an_idempotent_consumer_skips_the_redelivery() {
    let mut lab = open("idempotent-consumer");
    lab.finish();
    assert_eq!(
        ["naive", "careful"].map(|name| (lab.received(name).len(), lab.worked(name))),
        [(2, 2), (2, 1)]
    );
}

#[test]
fn hashing_keeps_each_key_in_order_until_a_queue_has_two_workers() {
    let mut lab = open("ordering-by-hash");
    lab.finish();
    let [first, second] = ["worker-1", "worker-2"].map(|name| BTreeSet::from_iter(lab.keys(name)));
    assert!(!first.is_empty() && !second.is_empty() && first.is_disjoint(&second), "{first:?} {second:?}");
    assert_eq!((lab.fates(), lab.world().stats().out_of_order), ("60 done".into(), 0));
    for worker in ["worker-1", "worker-2"] {
        let mut lab = open_changed("ordering-by-hash", |it| {
            _ = it.duplicate(&NodeKind::Consumer.named(&worker.into()))
        });
        lab.finish();
        assert!(lab.world().stats().out_of_order > 0, "{worker}");
    }
}

#[test]
fn the_queue_grows_until_the_fleet_has_nine_workers() {
    let backlog = |instances| {
        let mut lab = open_changed("fleet", |it| it.consumers[0].instances = instances);
        [(); 2].map(|()| lab.run(30_000).depth("thumbnails").0)
    };
    assert!(open("fleet").run(30_000).depth("thumbnails").0 > 200);
    // Each ack's round trip is added to the work, so eight are just too few.
    let [sooner, later] = backlog(8);
    assert!(0 < sooner && sooner < later, "{sooner} {later}");
    assert_eq!(backlog(9), [0, 0]);
}

#[test]
fn a_retry_waits_longer_each_time_and_is_parked_after_the_last() {
    let mut lab = open("retry-backoff");
    lab.publish("shop", 1).finish();
    assert_eq!((lab.seconds_between("worker", "Payment"), lab.fates()), (vec![1, 4], "1 done".into()));
    let mut lab = open_changed("retry-backoff", |it| it.consumers[0].fail_first_attempts = 3);
    lab.publish("shop", 1).finish();
    assert_eq!((lab.worked("worker"), lab.depth("parked")), (0, (1, 0)));
}
