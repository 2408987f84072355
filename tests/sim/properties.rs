use proptest::prelude::*;
use proptest::sample::select;
use serde_json::json;
use warren::broker::{Millis, QueueStatus};
use warren::scenario::{OnFailure, RetryRoute, Scenario};
use warren::sim::{Action, Change, Count, Edit, JobState, Ledger, Run, Verb, World};

use crate::designs::{
    design, design_of_any_version, plain_design, random_faults, random_stream, seeded, stream_board,
    with_faults,
};
use crate::lab::Lab;

/// Compares the running counts with a count of the jobs themselves.
fn assert_adds_up(world: &World) {
    let ledger = world.ledger();
    let jobs = world.jobs(Count::Published, usize::MAX);
    let fates = || jobs.iter().flat_map(|job| &job.fates);
    let count = |state| fates().filter(|fate| fate.state == state).count() as u64;
    let counted = Ledger {
        published: jobs.len() as u64,
        confirmed: jobs.iter().filter(|job| job.confirmed).count() as u64,
        done: count(JobState::Done),
        waiting: count(JobState::Waiting),
        refused: count(JobState::Refused),
        discarded: count(JobState::Discarded),
        lost: count(JobState::Lost),
        duplicated: fates().filter(|fate| fate.work_runs > 1).count() as u64,
        not_simulated: count(JobState::NotSimulated),
        total: fates().count() as u64,
        ..ledger
    };
    assert_eq!(ledger, counted);
}

/// A random design whose consumers retry into either of its queues, into both, or into none.
fn retrying_design(jobs: u64) -> impl Strategy<Value = Scenario> {
    let addresses = vec![("", "emails"), ("", "audit"), ("", "nowhere"), ("orders", "order.again")];
    let route = select(addresses)
        .prop_map(|(exchange, key)| RetryRoute { exchange: exchange.into(), routing_key: key.into() });
    (design_of_any_version(jobs), prop::collection::vec(route, 0..3)).prop_map(|(mut design, routes)| {
        for consumer in &mut design.consumers {
            (consumer.on_failure, consumer.retry_routes) = (OnFailure::Retry, routes.clone());
            consumer.fail_percent = 50;
        }
        design
    })
}

fn action() -> impl Strategy<Value = Action> {
    use Verb::*;
    let on = |verbs: &[Verb], targets: &[&'static str]| (select(verbs.to_vec()), select(targets.to_vec()));
    let deed = prop_oneof![
        3 => on(&[Publish, Publish, Crash, Restart, PublisherDisconnect], &["shop"]),
        6 => on(&[Work, Ack, Nack, Reject, AckTwice, AckOnAnotherChannel, Crash, Restart, Restart, ConsumerHang, ConsumerDisconnect], &["ann", "bob"]),
        2 => on(&[Purge, Get, ReplicaDown, ReplicaUp], &["emails", "audit"]),
        1 => on(&[BrokerRestart, BrokerCrash, PowerCut], &[""]),
    ];
    (deed, any::<bool>(), any::<Option<bool>>()).prop_map(|((verb, target), multiple, requeue)| Action {
        multiple,
        requeue,
        ..Action::new(verb, target)
    })
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn the_ledger_adds_up_at_every_step_and_waiting_jobs_are_really_there(scenario in prop_oneof![design_of_any_version(6), plain_design(), retrying_design(4)], faults in random_faults(4)) {
        let mut lab = Lab::of(with_faults(scenario, &faults));
        for _ in 0..400 {
            assert_adds_up(lab.world());
            if !lab.timeline().step() {
                // Where there is no consumer timeout, what is never acked is held for ever.
                let may_be_held = |status: &QueueStatus| lab.world().scenario().rabbitmq.times_out_by_cancel() && status.replicas_up.is_none();
                let kept = |status: QueueStatus| status.ready + if may_be_held(&status) { status.unacked } else { 0 };
                let queued = ["emails", "audit"].map(|queue| lab.world().queue(queue, 0).map_or(0, |it| kept(it.status)));
                prop_assert!(lab.ledger().waiting <= queued.iter().sum());
                break;
            }
        }
    }

    #[test]
    fn a_job_that_is_lost_to_a_reader_is_never_sent_to_it_afterwards(scenario in random_stream(6), faults in random_faults(4)) {
        let mut lab = Lab::of(with_faults(scenario, &faults));
        for _ in 0..400 {
            let lost = lab.ledger().lost;
            lab.timeline().step();
            assert_adds_up(lab.world());
            prop_assert!(lab.ledger().lost >= lost);
        }
    }

    #[test]
    fn a_reader_that_keeps_its_offset_after_the_work_does_every_job(faults in random_faults(8), prefetch in 1..4u16) {
        let mut lab = Lab::of(with_faults(stream_board(json!({
            "shop": {"count": 20, "every_ms": 15, "confirms": "async", "retry": true, "outbox": true},
            "ann": {"work_ms": 20, "prefetch": prefetch, "idempotent": true, "stream_offset": "first", "keep_offset": "after-work",
                "on_failure": "crash", "restart_after_ms": 50},
            "bob": {},
        })), &faults));
        lab.finish();
        prop_assert_eq!(lab.fates(), "40 done");
    }

    #[test]
    fn seeking_equals_running_straight_there(
        scenario in prop_oneof![3 => design_of_any_version(150), 1 => random_stream(150)],
        faults in random_faults(4),
        stops in prop::collection::vec(0..3000u64, 4),
    ) {
        let scenario = with_faults(scenario, &faults);
        let mut seeking = Lab::of(scenario.clone());
        for stop in stops {
            seeking.timeline().seek(Millis(stop));
            let mut straight = Lab::of(scenario.clone());
            straight.run(stop);
            let moment = |lab: &mut Lab| (lab.timeline().digest(), lab.ledger(), lab.world().queue("emails", 5), lab.world().flights(5));
            prop_assert_eq!(moment(&mut seeking), moment(&mut straight));
        }
    }

    #[test]
    fn whatever_a_person_does_the_ledger_adds_up_and_the_run_replays(
        scenario in prop_oneof![design_of_any_version(4), random_stream(4), retrying_design(4)],
        turns in prop::collection::vec((0..12u8, action(), prop_oneof![design_of_any_version(8), random_stream(8), retrying_design(8)], 0..40u64), 25),
    ) {
        let mut lab = Lab::of(scenario);
        for (kind, action, mut other, ms) in turns {
            other.consumers[0].ack = Default::default();
            match kind {
                0 | 1 => lab.0.edit(Edit { recreate: true, merge_key: (kind == 0).then(|| "field".into()), ..other.into() }).unwrap(),
                2 => lab.0.insist(Change::Undo).unwrap(),
                3 => lab.0.insist(Change::Redo).unwrap(),
                4 => lab.timeline().seek(Millis(ms * 5)),
                5 => _ = lab.timeline().step(),
                _ => _ = lab.0.act(action),
            }
            lab.run(ms * u64::from(ms % 3 > 0));
            assert_adds_up(lab.world());
        }
        let (base, run) = lab.0.moment();
        let run: Run = serde_json::from_str(&serde_json::to_string(&run).unwrap()).unwrap();
        let mut reopened = Lab::of(base);
        prop_assert_eq!(reopened.0.replay(&run), Ok(()));
        prop_assert_eq!(reopened.timeline().digest(), lab.timeline().digest());
        prop_assert_eq!(reopened.0.document(), lab.0.document());
    }

    #[test]
    fn every_safeguard_together_loses_nothing_and_with_idempotence_does_nothing_twice(
        faults in random_faults(8),
        confirms in select(vec!["each", "batch", "async"]),
        kind in select(vec!["classic", "quorum"]),
        prefetch in 0..3u16,
        idempotent: bool,
        rabbitmq in select(vec!["4.2", "4.3"]),
    ) {
        let scenario = design(json!({
            "rabbitmq": rabbitmq,
            "shop": {"count": 20, "every_ms": 15, "confirms": confirms, "retry": true, "outbox": true, "mandatory": true},
            "emails": {"arguments": {"x-queue-type": kind}},
            "ann": {"work_ms": 20, "prefetch": prefetch, "idempotent": idempotent},
            "bob": {},
        }));
        let mut lab = Lab::of(with_faults(scenario, &faults));
        lab.finish();
        let ledger = lab.ledger();
        prop_assert_eq!((ledger.done, ledger.confirmed, ledger.total), (20, 20, 20));
        prop_assert!(!idempotent || ledger.duplicated == 0);
    }
}
