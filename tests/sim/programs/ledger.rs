use serde_json::json;
use warren::sim::{Cargo, Ending, EventKind, News, ProgramState};

use super::scripted::{ACK_LINE, CONSUME_LINE, PUBLISH_LINE, SLEEP_LINE};
use super::{Bench, board};

#[test]
fn a_sender_and_a_worker_do_their_jobs_on_a_queue_that_they_declare() {
    let mut bench = Bench::tutorial("worker", "sender confirm", &["a", "b"]);
    bench.press("run", "shop").run(5000);
    assert_eq!((bench.fates(), bench.lab.ledger().confirmed), ("2 done".into(), 2));
    assert_eq!(bench.card("shop").state, ProgramState::Exited { code: 0, error: None });
    let ann = bench.card("ann");
    assert_eq!(Vec::from_iter(ann.output.iter().map(|line| &*line.text)), [" [x] Done"; 2]);
    assert_eq!(
        (ann.state.line(), ann.held_count, ann.sources),
        (Some(CONSUME_LINE), 0, vec!["tasks".into()])
    );
    assert_eq!(&*bench.lab.world().board().queues[0].name, "tasks");
    assert_eq!(bench.lab.world().live_jobs().count(), 0);
}

#[test]
fn a_crash_in_the_work_loses_the_job_unless_the_ack_comes_after_it() {
    for (worker, fates) in [("worker auto", "1 lost"), ("worker early", "1 lost"), ("worker", "1 done")] {
        let mut bench = Bench::tutorial(worker, "sender", &["a"]);
        bench.press("run", "shop").run(500).press("crash", "ann");
        assert_eq!(bench.card("ann").state, ProgramState::Crashed { line: Some(SLEEP_LINE) });
        assert_eq!(bench.run(100).press("run", "ann").run(3000).fates(), fates, "{worker}");
    }
}

#[test]
fn a_crash_before_the_ack_arrives_duplicates_the_job_with_a_marker_or_without() {
    for worker in ["worker", "worker unmarked"] {
        let mut bench = Bench::tutorial(worker, "sender", &["a"]);
        bench.press("run", "shop").step_until(|it| it.lab.ledger().done == 1).press("crash", "ann");
        assert_eq!(bench.card("ann").state.line(), Some(ACK_LINE));
        assert_eq!(bench.run(100).press("run", "ann").run(3000).fates(), "1 done, 1 duplicated");
    }
}

#[test]
fn a_marker_goes_to_the_delivery_that_is_in_hand() {
    for worker in ["worker", "worker auto", "worker early", "worker forget"] {
        let mut bench = Bench::tutorial(worker, "sender ids", &["a", "b", "c"]);
        bench.press("run", "shop").run(2500);
        let worked =
            bench.lab.0.timeline().events().iter().filter(|it| matches!(it.kind, EventKind::Worked { .. }));
        assert_eq!(Vec::from_iter(worked.map(|event| event.job.unwrap().0)), [1, 2], "{worker}");
    }
}

#[test]
fn a_message_id_makes_one_job_of_a_resend_and_skipping_it_is_no_duplicate() {
    for (worker, fates) in [("worker", "2 done, 1 duplicated"), ("worker dedupe", "2 done")] {
        let mut bench = Bench::tutorial(worker, "sender ids", &["a", "a", "b"]);
        assert_eq!(bench.press("run", "shop").run(5000).fates(), fates);
        assert_eq!(bench.lab.world().live_jobs().count(), 0);
    }
}

#[test]
fn a_publish_on_a_broken_wire_is_lost_unless_its_sender_awaits_a_confirm() {
    for (sender, fates) in [("sender", "1 lost"), ("sender confirm", "1 refused")] {
        let mut bench = Bench::tutorial("worker", sender, &["a"]);
        bench.press("run", "shop").step_until(|it| it.lab.ledger().published == 1);
        assert_eq!(Vec::from_iter(bench.lab.world().flights(9).iter().map(|it| it.cargo)), [Cargo::Publish]);
        let commit = bench.lab.0.timeline().events().back().unwrap();
        assert_eq!(
            commit.cause.as_ref().map(|cause| (&*cause.program, cause.line)),
            Some(("shop", PUBLISH_LINE))
        );
        assert_eq!(bench.press("publisher-disconnect", "shop").run(100).fates(), fates);
        assert!(matches!(bench.card("shop").state, ProgramState::Exited { code: 1, .. }));
    }
}

#[test]
fn a_saved_file_outlasts_a_crash() {
    let mut bench = Bench::tutorial("worker quick", "sender confirm ids outbox", &["a", "b"]);
    bench
        .press("run", "shop")
        .step_until(|it| it.lab.ledger().published == 2)
        .press("crash", "shop")
        .run(100);
    assert_eq!(bench.fates(), "1 done, 1 lost");
    assert_eq!(bench.press("run", "shop").run(500).fates(), "2 done");
}

#[test]
fn heartbeats_keep_an_idle_program_connected_and_a_silent_one_is_dropped() {
    assert!(Bench::tutorial("worker", "sender", &[]).run(600_000).card("ann").state.is_alive());
    let mut deaf = Bench::tutorial("worker deaf", "sender", &[]);
    deaf.step_until(|it| !it.card("ann").state.is_alive());
    assert!((120_000..=181_000).contains(&deaf.lab.world().now().0));
    let dropped = News::Ended(Ending::Dropped(Some("it missed its heartbeats".into())));
    let events = deaf.lab.0.timeline().events();
    assert!(events.iter().any(|it| matches!(&it.kind, EventKind::Outside { news, .. } if *news == dropped)));
}

#[test]
fn a_silent_cut_holds_the_job_until_the_broker_notices() {
    let mut bench = Bench::tutorial("worker", "sender", &["a"]);
    bench.press("run", "shop").run(500).press("consumer-disconnect", "ann").run(170_000);
    let ready = |bench: &Bench| bench.lab.world().queue("tasks", 0).unwrap().status.ready;
    assert_eq!((ready(&bench), bench.card("ann").is_cut_off), (0, true));
    bench.run(11_000);
    assert_eq!((ready(&bench), bench.card("ann").state.is_alive()), (1, false));
}

#[test]
fn a_broker_that_stops_ends_its_programs_and_refuses_new_ones() {
    for fault in ["broker-restart", "broker-crash"] {
        let mut bench = Bench::tutorial("worker", "sender", &["a"]);
        bench.press(fault, "").press("run", "shop").run(100);
        for name in ["ann", "shop"] {
            assert!(matches!(bench.card(name).state, ProgramState::Exited { code: 1, .. }), "{fault} {name}");
        }
        assert_eq!(bench.run(1000).press("run", "ann").press("run", "shop").run(2000).fates(), "1 done");
    }
}

#[test]
fn programs_work_beside_simulated_clients_and_under_the_scenarios_faults() {
    let rest = json!({
        "queues": [{"name": "tasks"}],
        "publishers": [{"name": "shop", "routing_key": "tasks", "body": "a", "count": 4, "every_ms": 10, "start_ms": 100}],
        "consumers": [{"name": "bob", "queues": ["tasks"], "ack": "after-work", "prefetch": 1, "work_ms": 1500}],
        "faults": [{"at_ms": 500, "kind": "consumer-crash", "target": "ann", "recover_after_ms": 200}],
    });
    let mut bench = Bench::of(board(&[("ann", "worker prefetch", &[])], rest));
    assert_eq!(bench.press("run", "ann").run(9000).fates(), "4 done");
    assert_eq!((bench.card("ann").runs, bench.card("ann").done), (2, 2));
}
