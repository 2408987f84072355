//! A job in a stream counts once for each reader, and is lost to one only when that can no longer be sent it.

use serde_json::{Value, json};
use warren::scenario::Scenario;
use warren::sim::{Edit, EventKind, Rules, Run, Symptom};

use crate::designs::{merged, stream_board};
use crate::lab::Lab;

fn lab(changes: Value) -> Lab {
    Lab::of(stream_board(changes))
}

fn resuming(more: Value) -> Value {
    merged(json!({"stream_offset": "first", "keep_offset": "after-work"}), Some(more))
}

fn edit(lab: &mut Lab, changes: Value) {
    lab.0.edit(Edit { recreate: true, ..stream_board(changes).into() }).unwrap();
    lab.run(2000);
}

#[test]
fn every_reader_does_every_job_and_the_log_keeps_them() {
    let mut lab = lab(json!({"shop": {"count": 3}, "bob": {}}));
    lab.finish();
    assert_eq!((lab.fates(), lab.ledger().published, lab.depth("emails")), ("6 done".into(), 3, (3, 0)));
    let readers = lab.world().stream("emails", 0).unwrap().readers;
    assert_eq!(readers.iter().map(|it| (it.position, it.behind)).collect::<Vec<_>>(), [(3, 0); 2]);
}

#[test]
fn with_no_reader_a_job_waits_once_and_a_new_reader_takes_its_place() {
    let mut lab = lab(json!({"shop": {"count": 2}, "consumers": []}));
    assert_eq!(lab.run(5000).fates(), "2 waiting");
    edit(&mut lab, json!({"shop": {"count": 2}}));
    assert_eq!(lab.fates(), "2 waiting", "a reader that starts at next has no business with them");
    edit(&mut lab, json!({"shop": {"count": 2}, "bob": resuming(json!({}))}));
    assert_eq!(lab.fates(), "2 done");
}

#[test]
fn what_a_crash_does_depends_on_when_the_offset_is_kept() {
    for (settings, in_work, after_work) in [
        (json!({}), "1 lost", "1 done"),
        (json!({"stream_offset": "first"}), "1 done", "1 done, 1 duplicated"),
        (resuming(json!({"keep_offset": "before-work"})), "1 lost", "1 done"),
        (resuming(json!({})), "1 done", "1 done"),
    ] {
        for (crash_ms, fates) in [(10, in_work), (500, after_work)] {
            let mut lab = lab(json!({"ann": settings}));
            lab.press("publish", "shop").run(crash_ms).press("crash", "ann").press("restart", "ann");
            assert_eq!(lab.run(1000).fates(), fates, "{settings} {crash_ms}");
        }
    }
}

#[test]
fn what_is_written_while_a_reader_is_away_waits_only_if_it_will_ask_for_it() {
    for (settings, away, back) in [
        (json!({}), "2 lost", "2 lost"),
        (json!({"stream_offset": "last"}), "1 waiting, 1 lost", "1 done, 1 lost"),
        (json!({"stream_offset": "1h"}), "2 waiting", "2 done"),
        (resuming(json!({})), "2 waiting", "2 done"),
    ] {
        let mut lab = lab(json!({"ann": settings}));
        lab.press("crash", "ann").press("publish", "shop").press("publish", "shop");
        assert_eq!(lab.fates(), away, "{settings}");
        assert_eq!(lab.press("restart", "ann").run(1000).fates(), back, "{settings}");
    }
}

#[test]
fn failed_work_comes_again_only_to_a_reader_that_goes_back_for_it() {
    for (on_failure, fates) in
        [("requeue", "1 done, 1 lost"), ("reject", "1 done, 1 discarded"), ("crash", "2 done")]
    {
        let ann = resuming(json!({"on_failure": on_failure, "restart_after_ms": 100}));
        let mut lab = lab(json!({"ann": ann}));
        lab.press("work-fails", "ann").press("publish", "shop").press("publish", "shop");
        assert_eq!(lab.run(2000).fates(), fates, "{on_failure}");
    }
}

#[test]
fn retention_that_overtakes_one_reader_is_counted_and_named() {
    let mut lab = lab(json!({
        "shop": {"count": 30, "every_ms": 20},
        "emails": {"x-max-length-bytes": 600, "x-stream-max-segment-size-bytes": 200},
        "ann": resuming(json!({"work_ms": 300})),
        "bob": {"work_ms": 1},
    }));
    lab.finish();
    let (ledger, events) = (lab.ledger(), lab.0.timeline().events());
    let overtaken = events.iter().filter(|it| matches!(it.kind, EventKind::Overtaken { .. })).count() as u64;
    assert!(overtaken > 10);
    assert_eq!((ledger.done, ledger.discarded, ledger.total), (60 - overtaken, overtaken, 60));
    let symptoms = lab.world().symptoms();
    assert!(
        matches!(&symptoms[..], [Symptom::Overtaken { reader, count, .. }] if &*reader.client == "ann" && *count == overtaken)
    );
}

#[test]
fn a_stream_keeps_transient_messages_through_a_restart_but_not_new_ones_through_a_power_cut() {
    for (fault, fates) in
        [("broker-restart", "1 waiting"), ("broker-crash", "1 waiting"), ("power-cut", "1 lost")]
    {
        let mut lab = lab(json!({"shop": {"properties": {}}, "consumers": []}));
        assert_eq!(lab.press("publish", "shop").press(fault, "").run(5000).fates(), fates, "{fault}");
    }
}

#[test]
fn an_edit_neither_repeats_nor_loses_a_job_unless_it_moves_the_start() {
    let (shop, mut lab) = (json!({"count": 4, "burst": 4}), lab(json!({"shop": {"count": 4, "burst": 4}})));
    lab.run(150);
    edit(&mut lab, json!({"shop": shop, "ann": {"prefetch": 3}}));
    assert_eq!(lab.fates(), "4 done");
    edit(&mut lab, json!({"shop": shop, "ann": {"prefetch": 3, "stream_offset": 2}}));
    assert_eq!(lab.fates(), "4 done, 2 duplicated");
}

#[test]
fn a_reader_that_is_deleted_is_no_longer_waited_for() {
    let mut lab = lab(json!({"shop": {"count": 2}, "bob": {"work_ms": 100_000}}));
    assert_eq!(lab.run(5000).fates(), "2 done, 2 waiting");
    edit(&mut lab, json!({"shop": {"count": 2}}));
    assert_eq!(lab.fates(), "2 done");
}

#[test]
fn a_consumer_that_a_stream_refuses_is_told_why_and_nothing_is_lost() {
    for (settings, words) in
        [(json!({"prefetch": 0}), "prefetch count is not set"), (json!({"ack": "auto"}), "automatic ack")]
    {
        let mut lab = lab(json!({"ann": settings}));
        assert_eq!(lab.press("publish", "shop").fates(), "1 waiting");
        let error = lab.world().consumer("ann", 0).unwrap().client.error;
        assert!(format!("{error:?}").contains(words), "{error:?}");
    }
}

#[test]
fn with_retention_a_long_run_holds_no_more_than_a_short_one() {
    let held = |count: u64| {
        let emails = json!({"x-max-length-bytes": 4000, "x-stream-max-segment-size-bytes": 1000});
        let mut lab =
            lab(json!({"shop": {"count": count, "every_ms": 20}, "emails": emails, "ann": {"work_ms": 1}}));
        lab.finish();
        assert_eq!(lab.fates(), format!("{count} done"));
        lab.world().live_jobs().count()
    };
    assert!(held(3000) <= held(200) + 10);
}

#[test]
fn a_run_from_before_streams_were_simulated_replays_as_it_was() {
    let mut old = stream_board(json!({"shop": {"count": 2}}));
    old.queues[0].simulated = false;
    let mut recorded = Lab::of(old);
    recorded.finish();
    let mut lab = lab(json!({"shop": {"count": 2}}));
    assert_eq!(lab.0.replay(&Run { rules: Rules::Second, ..recorded.timeline().run() }), Ok(()));
    assert_eq!(lab.fates(), "2 not simulated");
}

#[test]
fn a_stored_stream_that_rabbitmq_would_refuse_still_opens() {
    let queue = json!({"name": "log", "arguments": {"x-queue-type": "stream", "x-message-ttl": 5}});
    let policy = json!({"name": "old", "pattern": "log", "definition": {"max-age": "a week"}});
    let scenario =
        Scenario::read(&json!({"warren": 1, "queues": [queue], "policies": [policy]}).to_string()).unwrap();
    assert!(!scenario.queues[0].is_simulated() && !scenario.policies[0].simulated);
}
