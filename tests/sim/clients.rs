use serde_json::{Value, json};
use warren::broker::Millis;
use warren::scenario::{NodeId, NodeKind};
use warren::sim::{Count, EventKind, JobNo, Stop, Symptom};

use crate::lab::Lab;

#[test]
fn confirm_modes_differ_in_throughput_by_their_round_trips_alone() {
    let published = |confirms| {
        let shop = json!({"confirms": confirms, "count": 100_000, "every_ms": 0});
        Lab::new(json!({"shop": shop, "consumers": []})).run(199).ledger().published
    };
    // A round trip is 5 ms out, 10 ms to store and 5 ms back.
    assert_eq!(["each", "batch", "async"].map(published), [10, 100, 1000]);
}

#[test]
fn bursts_keep_their_gap_and_fill_in_counters_and_choices() {
    let shop = json!({"count": 40, "burst": 4, "start_ms": 50, "routing_key": "order.{{eu|us}}"});
    let mut lab = Lab::new(json!({"shop": shop}));
    assert_eq!([49, 1, 99, 1].map(|ms| lab.run(ms).ledger().published), [0, 4, 4, 8]);
    lab.finish();
    let jobs = lab.world().jobs(Count::Done, 100);
    assert_eq!(
        (&*jobs[0].message.body.text(), jobs[0].message.properties.message_id.as_deref()),
        ("job 40", Some("shop-40"))
    );
    let keys: std::collections::BTreeSet<_> = jobs.iter().map(|job| &*job.message.routing_key).collect();
    assert_eq!(Vec::from_iter(keys), ["order.eu", "order.us"]);
}

#[test]
fn retry_backs_off_keeps_the_message_id_and_gives_up() {
    let shop = json!({"count": 1, "routing_key": "stray", "confirms": "each", "mandatory": true, "retry": true, "max_attempts": 3});
    let mut lab = Lab::new(json!({"shop": shop}));
    lab.finish();
    let arrivals = lab.timeline().journey(JobNo(1)).into_iter().filter_map(|event| match event.kind {
        EventKind::Arrived { message, .. } => {
            Some((event.at.0, message.properties.message_id.clone().unwrap()))
        }
        _ => None,
    });
    assert_eq!(arrivals.collect::<Vec<_>>(), [5, 115, 325].map(|at| (at, "shop-1".into())));
    assert_eq!((lab.fates(), lab.ledger().confirmed), ("1 refused".into(), 1));
}

#[test]
fn publishing_to_a_missing_exchange_is_a_refusal() {
    let exchanges = json!([{"name": "orders", "missing": true}]);
    let mut lab =
        Lab::new(json!({"shop": {"count": 2, "confirms": "each", "retry": true}, "exchanges": exchanges}));
    lab.finish();
    assert_eq!(lab.fates(), "2 refused");
}

#[test]
fn work_time_can_be_read_from_the_body() {
    let mut lab = Lab::new(
        json!({"shop": {"count": 1, "body": "a..."}, "ann": {"work_ms": 0, "work_per_dot_ms": 1000}}),
    );
    assert_eq!(lab.finish(), Millis(5 + 5 + 3000 + 5));
}

fn outcome(ann: Value) -> String {
    Lab::new(json!({"shop": {"count": 3}, "ann": ann})).run(10_000).fates()
}

#[test]
fn each_failure_rule_meets_each_response() {
    assert_eq!(outcome(json!({"fail_first_attempts": 2})), "3 done");
    assert_eq!(outcome(json!({"fail_percent": 100, "on_failure": "reject"})), "3 discarded");
    assert_eq!(outcome(json!({"fail_matching": "job 2", "on_failure": "reject"})), "2 done, 1 discarded");
    assert_eq!(outcome(json!({"fail_matching": "job 2", "on_failure": "forget"})), "1 done, 2 waiting");
    assert_eq!(outcome(json!({"fail_matching": "job 2", "on_failure": "crash"})), "1 done, 2 waiting");
    assert_eq!(
        outcome(json!({"fail_during": {"from_ms": 0, "until_ms": 150}, "on_failure": "reject"})),
        "2 done, 1 discarded"
    );
    assert_eq!(outcome(json!({"fail_matching": "job 2", "ack": "before-work"})), "2 done, 1 lost");
    assert_eq!(outcome(json!({"ack": "never", "prefetch": 2})), "2 done, 1 waiting");
}

#[test]
fn an_idempotent_consumer_skips_jobs_that_share_a_message_id() {
    let shop = json!({"count": 3, "properties": {"message_id": "same"}});
    assert_eq!(
        Lab::new(json!({"shop": shop, "ann": {"idempotent": true}})).run(1000).fates(),
        "1 done, 2 lost"
    );
}

#[test]
fn a_job_counts_once_for_each_queue_and_a_dead_letter_is_still_waiting() {
    let bindings = ["emails", "audit"]
        .map(|queue| json!({"source": "orders", "destination": queue, "routing_key": "#"}));
    let emails = |key| json!({"name": "emails", "arguments": {"x-dead-letter-exchange": "", "x-dead-letter-routing-key": key}});
    let fates = |key| {
        let changes = json!({"shop": {"count": 1}, "ann": {"fail_percent": 100, "on_failure": "reject"},
            "queues": [emails(key), {"name": "audit"}], "bindings": bindings});
        Lab::new(changes).run(1000).fates()
    };
    assert_eq!(["audit", "nowhere"].map(fates), ["2 waiting", "1 waiting, 1 lost"]);
}

#[test]
fn consumers_forward_down_a_pipeline_and_answer_direct_replies() {
    let changes = json!({
        "shop": {"count": 2, "properties": {"reply_to": "amq.rabbitmq.reply-to", "correlation_id": "{{n}}"}},
        "queues": [{"name": "emails"}, {"name": "audit"}],
        "ann": {"forward": {"routing_key": "audit"}, "reply": "ok"},
    });
    let mut lab = Lab::new(changes);
    lab.finish();
    assert_eq!((lab.world().publisher("shop").unwrap().replies, lab.depth("audit")), (2, (2, 0)));
    assert_eq!(lab.fates(), "4 done, 2 waiting");
}

#[test]
fn time_passes_in_loops_that_have_no_delay() {
    let loops = [
        json!({"fail_percent": 100}),
        json!({"fail_percent": 100, "on_failure": "crash", "restart_after_ms": 0}),
        json!({"forward": {"routing_key": "emails"}}),
    ];
    for mut ann in loops {
        ann["work_ms"] = 0.into();
        let mut lab = Lab::new(json!({"latency_ms": 0, "store_ms": 0, "shop": {"count": 1}, "ann": ann}));
        assert_eq!(lab.run(200).world().now(), Millis(200));
    }
}

#[test]
fn a_run_stops_when_its_jobs_fill_the_memory_limit_and_goes_on_after_a_purge() {
    let shop = json!({"count": 1_000_000, "every_ms": 1, "body": "x".repeat(60_000) + "{{n}}"});
    let mut lab = Lab::new(json!({"shop": shop, "consumers": []}));
    let stopped_at = lab.run(100_000).world().now();
    assert!(lab.world().stop() == Some(&Stop::Memory) && (16_000..17_000).contains(&stopped_at.0));
    assert_eq!(lab.press("purge", "emails").world().now(), stopped_at.after(50));
}

#[test]
fn the_classic_symptoms_are_named_and_a_healthy_run_has_none() {
    let symptoms = |changes| Lab::new(changes).run(2000).world().symptoms();
    assert_eq!(symptoms(json!({"shop": {"count": 20}, "bob": {}})), []);
    let looping = symptoms(json!({"shop": {"count": 1}, "ann": {"fail_percent": 100}}));
    assert_eq!(looping, [Symptom::RequeueLoop { queue: "emails".into(), job: JobNo(1), deliveries: 19 }]);
    let piling = symptoms(json!({"shop": {"count": 6}, "ann": {"ack": "never", "prefetch": 0}}));
    assert_eq!(piling, [Symptom::UnackedPilingUp { consumer: "ann".into(), unacked: 6 }]);
    let stray = symptoms(json!({"shop": {"count": 2, "routing_key": "stray", "confirms": "each"}}));
    assert_eq!(
        stray,
        [Symptom::UnroutableDropped {
            sender: NodeId::new(NodeKind::Publisher, "shop"),
            count: 2,
            confirmed: 2
        }]
    );
    let hoard = symptoms(
        json!({"shop": {"count": 20, "every_ms": 0}, "ann": {"prefetch": 0, "work_ms": 5000}, "bob": {"work_ms": 1}}),
    );
    assert_eq!(
        hoard,
        [Symptom::Hoarding { consumer: "ann".into(), queue: "emails".into(), held: 10, idle: "bob".into() }]
    );
}
