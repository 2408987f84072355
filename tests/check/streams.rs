//! Where a reader starts, and when it keeps its offset.

use serde_json::{Value, json};
use warren::check::Finding::{self, *};
use warren::check::Safeguard::{self, *};
use warren::check::{Bounds, Doubt, cures};
use warren::scenario::FaultKind::{self, *};
use warren::scenario::Scenario;

use crate::designs::{merged, stream_board};
use crate::findings::bounds;
use crate::timing::{certain, doubts, found, report};

fn reading(start: Value, keep: &str, more: Value) -> Value {
    merged(json!({"stream_offset": start, "keep_offset": keep}), Some(more))
}

fn safe(more: Value) -> Value {
    reading("first".into(), "after-work", merged(json!({"idempotent": true}), Some(more)))
}

fn offered(scenario: &Scenario, faults: &[FaultKind], finding: Finding) -> Vec<Vec<Safeguard>> {
    let cures = cures(scenario, &bounds(faults), finding, &mut |_| {}).unwrap();
    cures.iter().map(|cure| cure.changes.iter().map(|(safeguard, _)| *safeguard).collect()).collect()
}

#[test]
fn keeping_the_offset_early_loses_a_job_and_keeping_it_late_repeats_one() {
    let keeping = |keep| stream_board(json!({"ann": reading("first".into(), keep, json!({}))}));
    let (early, late) = (keeping("before-work"), keeping("after-work"));
    assert_eq!(certain(&early, &[ConsumerCrash]), [Loss, Unfinished]);
    assert_eq!(offered(&early, &[ConsumerCrash], Loss), [[ResumeFromOffset]]);
    assert_eq!(certain(&late, &[ConsumerCrash]), [Duplicate]);
    assert_eq!(offered(&late, &[ConsumerCrash], Duplicate), [[Idempotent]]);
    assert_eq!(certain(&keeping("never"), &[ConsumerCrash]), [Duplicate]);
}

#[test]
fn a_careful_design_whose_reader_names_no_offset_loses_jobs_and_has_a_cure() {
    let scenario = Scenario::read(include_str!("inputs/stream.json")).unwrap();
    assert_eq!(certain(&scenario, &[]), []);
    assert_eq!(found(&report(&scenario, &Bounds::default())), [Loss, Unfinished]);
    assert!(!cures(&scenario, &Bounds::default(), Loss, &mut |_| {}).unwrap().is_empty());
}

#[test]
fn one_careless_reader_is_found_among_many_and_only_it_is_changed() {
    let mut scenario = stream_board(json!({"ann": safe(json!({})), "bob": {"keep_offset": "before-work"}}));
    for work_ms in 1..8 {
        let name = format!("reader-{work_ms}").into();
        scenario.consumers.push(warren::scenario::Consumer {
            name,
            work_ms,
            ..scenario.consumers[0].clone()
        });
    }
    assert_eq!(certain(&scenario, &[ConsumerCrash]), [Loss, Unfinished]);
    let cure = cures(&scenario, &bounds(&[ConsumerCrash]), Loss, &mut |_| {}).unwrap().remove(0);
    assert_eq!(cure.changes, [(ResumeFromOffset, vec!["bob".into()])]);
}

#[test]
fn a_nack_brings_nothing_back_and_a_restart_does() {
    let nacking = stream_board(json!({"ann": safe(json!({}))}));
    assert_eq!(offered(&nacking, &[WorkFails], Loss), [[CrashOnFailure], [RejectFailures]]);
    let poisoned =
        stream_board(json!({"ann": safe(json!({"on_failure": "crash", "fail_matching": "job 1"}))}));
    assert_eq!(offered(&poisoned, &[], Livelock), [[RejectFailures]]);
}

#[test]
fn a_reader_that_the_stream_refuses_leaves_the_work_undone() {
    let scenario = stream_board(json!({"ann": safe(json!({"prefetch": 0}))}));
    assert_eq!(offered(&scenario, &[], Unfinished), [[SuitStream]]);
}

#[test]
fn retention_is_found_within_the_bounds_and_doubted_beyond_them() {
    let limited = |count: u64, emails| {
        stream_board(json!({"shop": {"count": count}, "emails": emails, "ann": safe(json!({}))}))
    };
    let tiny = limited(2, json!({"x-max-length-bytes": 1, "x-stream-max-segment-size-bytes": 1}));
    assert_eq!(offered(&tiny, &[ConsumerCrash], Unfinished), [[NoRetention]]);
    let small = json!({"x-max-length-bytes": 50_000, "x-stream-max-segment-size-bytes": 10_000});
    assert_eq!(
        doubts(&limited(1000, small.clone()), &[]),
        [(Unfinished, Doubt::Retention { queue: "emails".into() })]
    );
    assert_eq!(certain(&limited(5, small), &[]), []);
}

#[test]
fn a_start_some_time_ago_is_not_called_safe() {
    let scenario = stream_board(json!({"ann": safe(json!({"stream_offset": "5m"}))}));
    let doubt = Doubt::StreamStart { consumer: "ann".into() };
    assert_eq!(doubts(&scenario, &[ConsumerCrash]), [(Loss, doubt.clone()), (Unfinished, doubt)]);
}

#[test]
fn a_job_before_one_readers_offset_is_finished_by_the_other_reader() {
    let scenario = stream_board(json!({"ann": safe(json!({})), "bob": safe(json!({"stream_offset": 1}))}));
    assert_eq!(certain(&scenario, &[]), []);
}
