use std::collections::BTreeMap;

use proptest::prelude::*;
use serde_json::{Value, json};
use warren::broker::{self, Millis};
use warren::scenario::Scenario;
use warren::sim::{EventKind, JobNo, Overtaken, Stats};

use crate::designs::{random_design, seeded};
use crate::lab::Lab;

/// With no time on the wire, a job waits only for the work ahead of it and for its own.
fn instant(mut changes: Value) -> Lab {
    (changes["latency_ms"], changes["store_ms"]) = (0.into(), 0.into());
    Lab::new(changes)
}

fn finished(changes: Value) -> Stats {
    let mut lab = instant(changes);
    lab.finish();
    lab.world().stats()
}

fn waits(stats: &Stats) -> [Option<u64>; 4] {
    let latency = stats.latency_ms;
    [latency.p50, latency.p95, latency.p99, latency.max]
}

#[test]
fn the_nth_job_of_a_burst_waits_for_n_pieces_of_work() {
    let stats = finished(json!({"shop": {"count": 100, "burst": 100}}));
    assert_eq!(waits(&stats), [5000, 9500, 9900, 10_000].map(Some));
    assert_eq!((stats.drain_ms, stats.throughput, stats.out_of_order), (Some(10_000), Some(10.0), 0));
    assert_eq!(stats.consumers["ann"].busy_percent, Some(100.0));
    assert_eq!(stats.queues["emails"].mean_latency_ms, Some(5050));
}

#[test]
fn a_worker_that_keeps_up_is_busy_for_its_share_of_the_time() {
    let stats = finished(json!({"shop": {"count": 10, "every_ms": 100}, "ann": {"work_ms": 25}}));
    assert_eq!((waits(&stats), stats.drain_ms), ([Some(25); 4], Some(925)));
    assert_eq!((stats.consumers["ann"].busy_ms, stats.consumers["ann"].done), (250, 10));
}

#[test]
fn nothing_is_claimed_before_a_job_is_done_or_while_one_waits() {
    let mut lab = instant(json!({"shop": {"count": 2, "burst": 2}}));
    assert_eq!((waits(&lab.run(50).world().stats()), lab.world().stats().drain_ms), ([None; 4], None));
    let stats = lab.run(100).world().stats();
    assert_eq!((waits(&stats), stats.drain_ms), ([Some(100); 4], None));
    assert_eq!(stats.consumers["ann"].busy_ms, 150);
}

#[test]
fn there_is_no_drain_time_between_two_messages_of_a_publisher() {
    let mut lab = instant(json!({"shop": {"count": 2, "every_ms": 1000}}));
    let stats = lab.run(500).world().stats();
    assert_eq!((stats.drain_ms, stats.throughput, stats.busy_percent), (None, Some(2.0), Some(20.0)));
    assert_eq!(lab.run(5000).world().stats().drain_ms, Some(1100));
}

/// The first of two jobs fails, waits 899 ms, fails again, and is parked.
fn with_a_ladder() -> Value {
    let back =
        json!({"x-message-ttl": 899, "x-dead-letter-exchange": "", "x-dead-letter-routing-key": "emails"});
    json!({
        "shop": {"count": 2, "burst": 2},
        "queues": [{"name": "emails"}, {"name": "wait", "arguments": back}, {"name": "parked"}],
        "ann": {"fail_matching": "job 1", "on_failure": "retry", "prefetch": 2,
            "retry_routes": [{"routing_key": "wait"}, {"routing_key": "parked"}]},
    })
}

#[test]
fn a_parked_job_does_not_hold_up_the_drain_time_but_one_in_a_delay_queue_does() {
    let mut lab = instant(with_a_ladder());
    for _ in 0..10 {
        assert_eq!(lab.run(105).world().stats().drain_ms, None);
    }
    let stats = lab.run(60_000).world().stats();
    assert_eq!((lab.fates(), stats.drain_ms), ("1 done, 1 waiting".into(), Some(201)));
    assert_eq!(stats.busy_percent, Some(300.0 * 100.0 / 1100.0));
}

#[test]
fn a_job_that_waits_for_a_crashed_consumer_is_not_parked() {
    let mut lab = instant(json!({"shop": {"count": 2, "burst": 2}}));
    lab.run(150).press("crash", "ann").finish();
    assert_eq!((lab.fates(), lab.world().stats().drain_ms), ("1 done, 1 waiting".into(), None));
}

#[test]
fn an_instance_is_busy_for_a_share_of_the_time_since_it_joined() {
    let mut lab = instant(json!({"shop": {"count": 1000, "burst": 1000}}));
    for instances in [10, 2, 10] {
        let mut scenario = Scenario::clone(&lab.run(2000).0.document());
        scenario.consumers[0].instances = instances;
        lab.0.edit(scenario.into()).unwrap();
    }
    assert_eq!(lab.run(1000).world().stats().busy_percent, Some(100.0));
}

/// Arrivals at fixed gaps, and work that takes a whole number of them: Little's law leaves no room for chance.
#[test]
fn as_many_instances_are_busy_as_jobs_arrive_during_one_piece_of_work() {
    let stats =
        finished(json!({"shop": {"count": 997, "every_ms": 100}, "ann": {"instances": 20, "work_ms": 400}}));
    assert_eq!((waits(&stats), stats.drain_ms), ([Some(400); 4], Some(100_000)));
    assert_eq!((stats.throughput, stats.consumers["ann"].busy_ms), (Some(9.97), 997 * 400));
    assert!((stats.busy_percent.unwrap() - 9.97 * 0.4 / 20.0 * 100.0).abs() < 1e-9);
}

#[test]
fn work_that_a_crash_interrupts_counts_as_far_as_it_got() {
    let mut lab = instant(json!({"shop": {"count": 1}}));
    lab.run(40).press("crash", "ann").run(20);
    assert_eq!(lab.world().stats().consumers["ann"].busy_ms, 40);
}

#[test]
fn a_job_is_out_of_order_only_behind_a_later_one_with_its_key() {
    let two_speeds =
        |key| json!({"shop": {"count": 2, "burst": 2, "routing_key": key}, "bob": {"work_ms": 10}});
    let mut lab = instant(two_speeds("order.placed"));
    lab.finish();
    let overtaken = Overtaken { job: JobNo(1), by: JobNo(2), queue: "emails".into() };
    assert_eq!(
        (lab.world().stats().out_of_order, Vec::from_iter(lab.world().overtaken())),
        (1, vec![&overtaken])
    );
    assert_eq!(finished(two_speeds("order.{{n}}")).out_of_order, 0);
}

#[test]
fn a_slow_reader_of_a_stream_is_not_overtaken_by_a_quick_one() {
    let stream = json!({"arguments": {"x-queue-type": "stream"}});
    let stats = finished(json!({"shop": {"count": 3, "burst": 3}, "emails": stream, "bob": {"work_ms": 1}}));
    assert_eq!((stats.queues["emails"].done, stats.out_of_order), (6, 0));
}

#[test]
fn a_long_run_rounds_its_percentiles_slightly_and_keeps_the_longest_wait_exact() {
    let shop = json!({"count": 12_000, "burst": 1000, "every_ms": 1, "routing_key": "order.{{n}}"});
    let mut lab = instant(json!({"shop": shop, "ann": {"work_ms": 7}}));
    lab.finish();
    let latency = lab.world().stats().latency_ms;
    let (median, longest) = (6000 * 7 - 5, 12_000 * 7 - 11);
    assert!(latency.rounded && (median * 998 / 1000..=median).contains(&latency.p50.unwrap()), "{latency:?}");
    assert_eq!(latency.max, Some(longest));
    assert_eq!(Vec::from_iter(lab.world().jobs_that_waited(longest)), [(JobNo(12_000), longest)]);
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn the_figures_are_those_of_the_log_and_rewind_with_it(scenario in random_design(6), until in 0..3000u64) {
        let mut lab = Lab::of(scenario);
        lab.timeline().advance(Millis(3000), 1500);
        let until = Millis(until).min(lab.world().now());
        lab.timeline().seek(until);
        let timeline = lab.timeline().with_log();
        let (mut commits, mut held) = (BTreeMap::new(), BTreeMap::new());
        let (mut waited, mut done, mut late) = (Vec::new(), Vec::new(), 0);
        for (event, job) in timeline.events().iter().filter_map(|event| Some((event, event.job?))) {
            match &event.kind {
                EventKind::Committed { client, message, .. } => {
                    commits.insert(job, (event.at, client, &message.routing_key));
                }
                EventKind::Broker(broker::Event::Delivered { conn, copy, .. }) => {
                    held.entry((job, conn)).or_insert_with(Vec::new).push((&copy.first_queue, &copy.reader));
                }
                EventKind::Worked { client, times: 1 } => {
                    let (at, publisher, key) = commits[&job];
                    // The log does not say which of two queues' copies was worked on.
                    let queues = &held[&(job, client)];
                    prop_assume!(queues.iter().all(|queue| *queue == queues[0]));
                    let lane = (publisher, key, queues[0]);
                    late += u64::from(done.iter().any(|(other, earlier)| *other == lane && *earlier > job));
                    done.push((lane, job));
                    waited.push(event.at.since(at));
                }
                _ => {}
            }
        }
        waited.sort();
        let rank = |percent: usize| waited.get((waited.len() * percent).div_ceil(100).saturating_sub(1)).copied();
        let stats = lab.world().stats();
        prop_assert_eq!((waits(&stats), stats.out_of_order), ([50, 95, 99, 100].map(rank), late));
        prop_assert!(stats.consumers.values().all(|it| it.busy_percent <= Some(100.0)));
    }
}
