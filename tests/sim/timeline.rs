use serde_json::json;
use warren::broker::{Millis, Via};
use warren::scenario::FaultKind;
use warren::sim::{Count, EventKind, JobNo, Ledger, MarkKind, Run};

use crate::lab::Lab;

#[test]
fn acting_in_the_past_starts_a_new_future_and_undo_brings_the_old_one_back() {
    let mut lab = Lab::new(json!({"ann": {"ack": "by-hand"}}));
    lab.press("publish", "shop").press("ack", "ann");
    lab.timeline().seek(Millis(30));
    assert_eq!(lab.press("reject", "ann").run(100).fates(), "1 discarded");
    lab.0.undo().unwrap();
    assert_eq!((lab.world().now(), lab.run(100).fates()), (Millis(30), "1 done".into()));
    lab.0.redo().unwrap();
    assert_eq!(lab.fates(), "1 discarded");
}

#[test]
fn stepping_back_retraces_the_steps_forward_with_their_events() {
    let mut lab = Lab::new(json!({"shop": {"count": 100, "confirms": "each"}}));
    let moment = |lab: &mut Lab| (lab.timeline().digest(), lab.timeline().events().back().cloned());
    let mut moments = vec![moment(&mut lab)];
    while lab.timeline().step() {
        moments.push(moment(&mut lab));
    }
    for step in [moments.len() - 1, 513, 512, 511, 2, 1, 600] {
        lab.timeline().seek_step(step as u64);
        lab.timeline().step_back();
        assert_eq!(moment(&mut lab), moments[step - 1]);
    }
}

#[test]
fn faults_and_losses_are_marked() {
    let faults = json!([{"at_ms": 50, "kind": "consumer-crash", "target": "ann"}]);
    let mut lab = Lab::new(json!({"shop": {"count": 1}, "ann": {"ack": "auto"}, "faults": faults}));
    lab.finish();
    let marks: Vec<_> = lab.timeline().marks().iter().map(|mark| (mark.at.0, mark.kind)).collect();
    assert_eq!(marks, [(50, MarkKind::Fault(FaultKind::ConsumerCrash)), (50, MarkKind::Loss)]);
}

#[test]
fn a_journey_older_than_the_log_is_replayed_whole() {
    let mut lab = Lab::new(json!({"shop": {"count": 3000, "confirms": "each"}, "ann": {"work_ms": 1}}));
    let fresh = lab.run(1000).timeline().journey(JobNo(2));
    lab.finish();
    assert!(lab.timeline().events().iter().all(|event| event.job != Some(JobNo(2))));
    assert_eq!(lab.timeline().journey(JobNo(2)), fresh);
    assert_eq!(
        lab.world().jobs(Count::Done, 2).iter().map(|job| job.job).collect::<Vec<_>>(),
        [JobNo(3000), JobNo(2999)]
    );
}

#[test]
fn a_route_is_explained_as_the_bindings_stood_then() {
    let mut lab = Lab::new(json!({}));
    lab.press("publish", "shop");
    let mut changed = (*lab.0.document()).clone();
    changed.bindings[0].routing_key = "other".into();
    lab.0.edit(changed.into()).unwrap();
    let journey = lab.timeline().journey(JobNo(1));
    let arrival = journey.iter().find(|event| matches!(event.kind, EventKind::Arrived { .. })).unwrap();
    let EventKind::Arrived { message, .. } = &arrival.kind else { unreachable!() };
    let then = lab.timeline().lookback().world_before(arrival.step).unwrap();
    let hops = then.broker().query_route(message, true).hops;
    let via = Via::Binding { routing_key: "order.#".into(), arguments: Default::default() };
    assert_eq!(hops.into_iter().map(|hop| (hop.via, hop.matched)).collect::<Vec<_>>(), [(via, true)]);
}

#[test]
fn series_follow_the_queue_and_stay_small() {
    let mut lab = Lab::new(json!({"shop": {"count": 50}, "consumers": []}));
    let series = lab.run(10_000).timeline().series("emails");
    assert!((100..=401).contains(&series.len()));
    assert!(series.iter().all(|sample| sample.ready == ((sample.at.0 + 95) / 100).min(50)));
}

#[test]
fn a_run_that_no_longer_fits_says_where_it_stopped() {
    let mut lab = Lab::new(json!({"ann": {"ack": "by-hand"}}));
    let run = lab.press("publish", "shop").press("ack", "ann").timeline().run();
    let mut other = Lab::new(json!({"ann": {"ack": "by-hand"}, "bindings": []}));
    let stop = other.0.replay(&run).unwrap_err();
    assert_eq!((stop.at, stop.moves_made, other.fates()), (Millis(50), 1, "1 lost".into()));
    let endless = Run { steps: Some(u64::MAX), ..run };
    assert_eq!(
        lab.0.replay(&endless).unwrap_err().cause,
        "the run is longer than the limit of 20000000 steps"
    );
}

#[test]
fn a_rehearsal_repeats_the_actions_that_still_fit() {
    let mut lab = Lab::new(json!({"ann": {"ack": "by-hand"}}));
    let run = lab.press("publish", "shop").press("reject", "ann").press("publish", "shop").timeline().run();
    let mut automatic = Lab::new(json!({"ann": {"work_ms": 0}}));
    automatic.0.begin_rerun(automatic.0.document(), &run, Ledger::default());
    assert_eq!(automatic.run(1000).fates(), "2 done");
}
