use std::rc::Rc;

use proptest::prelude::*;
use serde_json::json;
use warren::broker::Millis;
use warren::scenario::{NodeKind, Scenario};
use warren::sim::process::Why;
use warren::sim::{Edit, Ledger, Processes, ProgramState, Run, Timeline, block_on};

use super::{Bench, board};

fn edit(bench: &mut Bench, renamed: Option<(&str, &str)>, change: impl FnOnce(&mut Scenario)) {
    let mut scenario = Scenario::clone(&bench.lab.0.document());
    let renamed = renamed.map(|(name, to)| (NodeKind::Program.named(&name.into()), to.into()));
    renamed.as_ref().inspect(|(node, to)| scenario.rename(node, to));
    change(&mut scenario);
    bench.lab.0.edit(Edit { renamed, recreate: true, ..scenario.into() }).unwrap();
    assert_eq!(bench.lab.0.finish(), None);
}

#[test]
fn no_time_passes_while_a_turn_is_awaited() {
    let mut bench = Bench::of(board(&[("ann", "worker", &[])], json!({})));
    bench.press("run", "ann").lab.timeline().advance(Millis(500), 1000);
    assert_eq!(bench.lab.world().now(), Millis(0));
    assert_eq!(&**bench.lab.timeline().awaited().unwrap().program(), "ann");
    assert!(bench.press("crash", "ann").lab.timeline().awaited().is_none());
}

#[test]
fn rewinding_and_replaying_need_no_process() {
    let mut bench = Bench::tutorial("worker", "sender", &["a", "b"]);
    bench.press("run", "shop").run(1500).press("crash", "ann").press("run", "ann").run(3000);
    let (digest, card, effort) = (bench.lab.timeline().digest(), bench.card("ann"), bench.processes.effort());
    bench.lab.timeline().seek(Millis(700));
    assert_eq!(bench.fates(), "2 waiting");
    bench.run(3900);
    assert_eq!((bench.lab.timeline().digest(), bench.processes.effort()), (digest, effort));

    let (scenario, run) = bench.lab.0.moment();
    let run: Run = warren::scenario::read_json(&serde_json::to_string(&run).unwrap()).unwrap();
    let mut opened = Timeline::new(Rc::new(scenario)).unwrap();
    opened.replay(&run).unwrap();
    assert_eq!((opened.digest(), opened.world().program("ann")), (digest, Some(card)));

    let cause = opened.replay(&Run { turns: Default::default(), ..run }).unwrap_err().cause;
    assert_eq!(cause, "the program ann would have to run, which only the page can do");
}

#[test]
fn a_process_that_answers_differently_when_it_is_run_again_is_stopped() {
    let mut bench = Bench::tutorial("worker noisy", "sender", &["a"]);
    bench.press("run", "shop").run(2000).lab.timeline().seek(Millis(100));
    bench.press("publisher-disconnect", "ann").run(100);
    assert_eq!(
        bench.card("ann").state,
        ProgramState::Stopped { why: Why::Diverged, detail: None, line: None }
    );
}

#[test]
fn where_nothing_can_run_a_program_stops_as_unavailable() {
    let mut bench =
        Bench { processes: Processes::none(), ..Bench::of(board(&[("ann", "worker", &[])], json!({}))) };
    assert!(matches!(
        bench.press("run", "ann").run(9).card("ann").state,
        ProgramState::Stopped { why: Why::Unavailable, .. }
    ));
    // A download that failed is tried again, even from the very same moment.
    bench.processes = Processes::new(super::Scripted::default());
    bench.lab.timeline().seek_step(0);
    assert!(bench.press("run", "ann").run(9).card("ann").state.is_alive());
}

#[test]
fn new_code_waits_for_the_next_run_and_a_link_keeps_the_old() {
    let mut bench = Bench::tutorial("worker auto", "sender", &["a"]);
    bench.press("run", "shop").run(500);
    let digest = bench.lab.timeline().digest();
    edit(&mut bench, None, |scenario| scenario.programs[0].source = "worker".into());
    assert_eq!(
        (bench.lab.timeline().digest(), &*bench.card("ann").code.unwrap().source),
        (digest, "worker auto")
    );
    bench.press("run", "ann").run(100).press("run", "shop").run(500).press("crash", "ann").run(100);
    assert_eq!(bench.fates(), "1 waiting, 1 lost");
    let (scenario, run) = bench.lab.0.moment();
    assert_eq!(Timeline::new(Rc::new(scenario)).unwrap().replay(&run), Ok(()));
}

#[test]
fn a_running_program_can_be_renamed_and_deleted_and_brought_back() {
    let mut bench = Bench::tutorial("worker", "sender", &["a"]);
    bench.press("run", "shop").run(500);
    edit(&mut bench, Some(("ann", "amy")), |_| {});
    assert_eq!(bench.card("amy").held_count, 1);
    edit(&mut bench, None, |scenario| scenario.delete(&NodeKind::Program.named(&"amy".into())));
    assert_eq!(bench.lab.world().queue("tasks", 0).unwrap().status.ready, 1);
    bench.lab.0.undo().unwrap();
    bench.lab.0.finish();
    assert_eq!(bench.run(1000).fates(), "1 done");
}

const WORKERS: [&str; 6] = [
    "worker",
    "worker auto",
    "worker early quick",
    "worker unmarked prefetch",
    "worker forget",
    "worker dedupe",
];
const SENDERS: [&str; 4] =
    ["sender", "sender confirm ids", "sender confirm ids outbox quorum", "sender endless"];
const VERBS: [&str; 8] = [
    "run",
    "run",
    "run",
    "crash",
    "consumer-disconnect",
    "publisher-disconnect",
    "broker-restart",
    "broker-crash",
];
const NAMES: [&str; 3] = ["ann", "bob", "shop"];

proptest! {
    #![proptest_config(ProptestConfig { cases: 60, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn a_run_with_rewinds_and_branches_equals_a_fresh_one_and_its_ledger_sums(
        scripts in (0..6usize, 0..6usize, 0..4usize),
        has_chaos: bool,
        moves in prop::collection::vec((0..8usize, 0..3usize, 0..90u64, 0..5u64), 1..30),
    ) {
        let programs = [("ann", WORKERS[scripts.0], &[][..]), ("bob", WORKERS[scripts.1], &[]), ("shop", SENDERS[scripts.2], &["a", "b", "c"])];
        let scenario = board(&programs, if has_chaos { json!({"chaos": {"every_ms": 700}}) } else { json!({}) });
        let mut bench = Bench::of(scenario.clone());
        NAMES.iter().for_each(|name| _ = bench.press("run", name));
        for (verb, target, steps, rewind) in moves {
            (0..steps).for_each(|_| _ = block_on(bench.processes.step(bench.lab.timeline())));
            let here = bench.lab.timeline().step_count();
            bench.lab.timeline().seek_step(if rewind == 0 { here * 2 / 3 } else { here });
            let target = if VERBS[verb].starts_with("broker") { "" } else { NAMES[target] };
            _ = bench.lab.0.act(serde_json::from_value(json!({"action": VERBS[verb], "target": target})).unwrap());
            let Ledger { done, waiting, refused, discarded, lost, total, .. } = bench.lab.ledger();
            prop_assert_eq!(done + waiting + refused + discarded + lost, total);
        }
        let run = bench.lab.timeline().run();
        let mut fresh = Bench::of(scenario);
        fresh.lab.0.begin_replay(&Run { turns: Default::default(), ..run }).unwrap();
        while fresh.lab.0.progress().is_some() {
            fresh.lab.timeline().awaited().into_iter().for_each(|awaited| block_on(fresh.processes.supply(awaited)));
            prop_assert_eq!(fresh.lab.0.finish(), None);
        }
        prop_assert_eq!(fresh.lab.timeline().digest(), bench.lab.timeline().digest());
        prop_assert_eq!(NAMES.map(|name| fresh.card(name)), NAMES.map(|name| bench.card(name)));

        // With the programs gone, every job that waits is in the queue.
        edit(&mut bench, None, |scenario| *scenario = Scenario::default());
        let queued = bench.run(2000).lab.world().queue("tasks", 0).map_or(0, |queue| queue.status.ready);
        prop_assert!(bench.lab.world().live_jobs().count() as u64 <= queued);
    }
}
