//! The search against two oracles: the timed simulation, and a search that takes no short cuts.
//!
//! The ignored tests are the long run: `WARREN_CASES=2000 cargo test --release --test check soak -- --ignored
//! --nocapture`.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use proptest::prelude::*;
use proptest::sample::{Index, select, subsequence};
use proptest::strategy::ValueTree;
use proptest::test_runner::{TestCaseResult, TestRunner};
use warren::broker::FieldValue;
use warren::check::{Answer, Bounds, Doubt, Finding, Report, Trail, check, check_unreduced, search};
use warren::scenario::{Fault, FaultKind, Scenario};
use warren::sim::{Count, Event, EventKind, JobState, Timeline, is_poison};

use crate::designs::{on_4_3, plain_design, random_design, seeded};
use crate::wild::{as_fleets, plugin_design, retry_design, stream_design, wild_design};

/// A timed run that still delivers after this many steps never rests.
const LONGEST_RUN: usize = 12_000;

/// How often each thing was seen, to show that a property was put to the test.
#[derive(Default)]
struct Tally(RefCell<BTreeMap<String, u32>>);

impl Tally {
    fn add(&self, what: impl Into<String>) {
        *self.0.borrow_mut().entry(what.into()).or_default() += 1;
    }

    fn count(&self, prefix: &str) -> u32 {
        self.0.borrow().iter().filter(|(what, _)| what.starts_with(prefix)).map(|(_, count)| count).sum()
    }
}

/// Tries every case, so that a long run shows all that fail.
fn run<S: Strategy>(cases: u32, strategy: S, test: impl Fn(S::Value, &Tally) -> TestCaseResult) -> Tally {
    let (tally, config) = (Tally::default(), seeded(cases));
    let mut runner = TestRunner::new(config.clone());
    for _ in 0..config.cases {
        if let Err(failure) = test(strategy.new_tree(&mut runner).unwrap().current(), &tally) {
            println!("{failure}");
            tally.add("failures");
        }
    }
    println!("{:#?}", tally.0.borrow());
    assert_eq!(tally.count("failures"), 0);
    tally
}

fn any_design() -> impl Strategy<Value = Scenario> {
    prop_oneof![1 => random_design(2), 1 => plain_design(), 5 => wild_design()]
}

/// Few kinds leave more findings absent, which is where a wrong answer can hide.
fn any_kinds() -> impl Strategy<Value = Vec<FaultKind>> {
    prop_oneof![5 => subsequence(FaultKind::ALL.to_vec(), 0..=3), 1 => Just(FaultKind::usual())]
}

fn case(scenario: &Scenario, bounds: &Bounds) -> String {
    serde_json::json!({"scenario": scenario, "bounds": bounds}).to_string()
}

fn searched(scenario: &Scenario, bounds: &Bounds) -> Result<Report, TestCaseError> {
    let report = check(scenario, bounds, &mut |_| {}).unwrap();
    for finding in Finding::ALL {
        let is_unconfirmed =
            matches!(report.answer(finding), Answer::CouldNotTell { doubt: Doubt::Unconfirmed, .. });
        prop_assert!(!is_unconfirmed, "{finding:?} did not play on the design: {}", case(scenario, bounds));
        if let Some(run) = report.run(finding) {
            prop_assert_eq!(Timeline::new(Rc::new(scenario.clone())).unwrap().replay(run), Ok(()));
        }
    }
    Ok(report)
}

/// When, which kind, which target, and for how long.
type Strike = (u64, Index, Index, u64);

fn strikes() -> impl Strategy<Value = Vec<Strike>> {
    let at_ms = prop_oneof![0..40u64, 0..250u64, 0..1500u64];
    let lasting_ms = prop_oneof![3 => 1..1500u64, 1 => Just(4000), 1 => Just(2_000_000)];
    prop::collection::vec((at_ms, any::<Index>(), any::<Index>(), lasting_ms), 0..=2)
}

fn with_strikes(scenario: &Scenario, bounds: &Bounds, strikes: &[Strike], seed: u64) -> Scenario {
    let mut scenario = Scenario { seed, ..scenario.clone() };
    for (at_ms, kind, target, lasting_ms) in
        strikes.iter().take(bounds.max_faults as usize).filter(|_| !bounds.faults.is_empty())
    {
        let kind = *kind.get(&bounds.faults);
        // A fault on a whole fleet would be one for each instance.
        let nodes = scenario.with_a_card_for_each_instance().nodes();
        let nodes = nodes.into_iter().filter(|node| Some(node.kind) == kind.target_kind());
        let can_be_struck = |name: &str| scenario.queue(name).is_none_or(|queue| queue.kind() == "quorum");
        let mut targets: Vec<_> = nodes.map(|node| node.name).filter(|name| can_be_struck(name)).collect();
        targets.extend(kind.target_kind().is_none().then(Default::default));
        // Only a hang lasts long enough for the consumer timeout.
        let lasting_ms = if kind == FaultKind::ConsumerHang { *lasting_ms } else { (*lasting_ms).min(4000) };
        if !targets.is_empty() {
            let target = target.get(&targets).clone();
            scenario.faults.push(Fault { at_ms: *at_ms, kind, target, recover_after_ms: Some(lasting_ms) });
        }
    }
    scenario
}

/// What goes wrong when the scenario is played in time.
fn timed_findings(scenario: Scenario, most_steps: usize) -> Vec<Finding> {
    let scenario = Rc::new(scenario);
    let mut timeline = Timeline::new(scenario.clone()).unwrap();
    let rests = (0..most_steps).any(|_| !timeline.step());
    let world = timeline.world();
    let recent = timeline.events().iter().filter(|event| event.step + 1000 > timeline.step_count());
    let circles =
        !rests && recent.filter(|event| matches!(event.kind, EventKind::Received { .. })).count() > 10;
    let is_undone = |state| {
        matches!(state, JobState::Lost | JobState::Refused | JobState::Discarded)
            || (rests && state == JobState::Waiting)
    };
    let mut jobs = [Count::Lost, Count::Refused, Count::Discarded, Count::Waiting]
        .into_iter()
        .flat_map(|count| world.jobs(count, 50));
    let unfinished = jobs.any(|job| {
        job.fates.iter().any(|fate| is_undone(fate.state))
            && !scenario.consumers.iter().any(|it| is_poison(it, &job.message))
    });
    let shown = [world.ledger().lost > 0, world.ledger().duplicated > 0, circles, unfinished];
    Finding::ALL.into_iter().zip(shown).filter(|(_, shown)| *shown).map(|(finding, _)| finding).collect()
}

fn against_the_timed_simulation(
    designs: impl Strategy<Value = Scenario>,
    cases: u32,
    schedules: usize,
    max_states: u32,
) -> Tally {
    let strategy =
        (designs, any_kinds(), select(vec![0, 1, 2, 2]), prop::collection::vec(strikes(), schedules));
    run(cases, strategy, |(scenario, faults, max_faults, schedules), tally| {
        let bounds = Bounds { faults, max_faults, max_states, ..Bounds::default() };
        let report = searched(&scenario, &bounds)?;
        tally.add(if report.complete {
            "designs, every answer certain"
        } else {
            "designs, some answer in doubt"
        });
        let ruled_out: Vec<_> =
            Finding::ALL.into_iter().filter(|it| *report.answer(*it) == Answer::None).collect();
        ruled_out.iter().for_each(|finding| tally.add(format!("ruled out: {finding:?}")));
        for (seed, strikes) in (0..).zip(&schedules).filter(|_| !ruled_out.is_empty()) {
            let timed = with_strikes(&scenario, &bounds, strikes, seed);
            tally.add("timed runs");
            let mut findings = timed_findings(timed.clone(), LONGEST_RUN);
            // One job may circle for as long as the work on another takes, which can be an hour.
            if findings.contains(&Finding::Livelock) && ruled_out.contains(&Finding::Livelock) {
                findings = timed_findings(timed.clone(), 100 * LONGEST_RUN);
            }
            for finding in findings {
                prop_assert!(!ruled_out.contains(&finding), "missed {finding:?}: {}", case(&timed, &bounds));
                tally.add(format!("seen in time: {finding:?}"));
                // A run that circles takes long, and more of them show nothing new.
                if finding == Finding::Livelock && seed > 3 {
                    return Ok(());
                }
            }
        }
        Ok(())
    })
}

/// At the default two jobs and two faults. Each answer that both searches are sure of must be the same.
fn against_the_unreduced_search(
    designs: impl Strategy<Value = Scenario>,
    cases: u32,
    max_states: u32,
) -> Tally {
    run(cases, (designs, any_kinds()), |(scenario, faults), tally| {
        let bounds = Bounds { faults, max_states, ..Bounds::default() };
        let (reduced, unreduced) =
            (searched(&scenario, &bounds)?, check_unreduced(&scenario, &bounds).unwrap());
        tally.add("designs");
        for finding in Finding::ALL {
            match (reduced.answer(finding), unreduced.answer(finding)) {
                (Answer::CouldNotTell { .. }, _) => tally.add("reduced search in doubt"),
                (_, Answer::CouldNotTell { .. }) => tally.add("unreduced search in doubt"),
                // The bounds include fewer jobs, which the unreduced search has to be asked about apart.
                (Answer::Found, Answer::None) => {
                    let one_job = check_unreduced(&scenario, &Bounds { jobs: 1, ..bounds.clone() }).unwrap();
                    prop_assert!(one_job.run(finding).is_some(), "{finding:?}: {}", case(&scenario, &bounds));
                    tally.add("found with one job only");
                }
                (ours, theirs) => {
                    prop_assert_eq!(ours, theirs, "{:?}: {}", finding, case(&scenario, &bounds));
                    tally.add(format!("agreed: {ours:?}"));
                }
            }
        }
        Ok(())
    })
}

#[test]
fn whatever_the_timed_simulation_does_within_the_bounds_the_search_finds() {
    let tally = against_the_timed_simulation(any_design(), 40, 8, 5000);
    assert!(tally.count("ruled out") >= 40 && tally.count("seen in time") >= 40);
}

#[test]
fn the_reduced_search_agrees_with_the_unreduced_at_the_default_bounds() {
    let tally = against_the_unreduced_search(any_design(), 24, 5000);
    assert!(tally.count("agreed: None") >= 10 && tally.count("agreed: Found") >= 10);
}

#[test]
fn with_streams_the_search_finds_whatever_the_timed_simulation_does() {
    let tally = against_the_timed_simulation(stream_design(), 20, 8, 5000);
    assert!(tally.count("ruled out") >= 15 && tally.count("seen in time") >= 15);
}

#[test]
fn with_streams_the_reduced_search_agrees_with_the_unreduced() {
    let tally = against_the_unreduced_search(stream_design(), 16, 5000);
    assert!(tally.count("agreed: None") >= 5 && tally.count("agreed: Found") >= 5);
}

#[test]
fn both_hold_for_the_exchanges_of_plugins() {
    let tally = against_the_timed_simulation(plugin_design(), 16, 8, 5000);
    assert!(tally.count("ruled out") >= 20 && tally.count("seen in time") >= 20);
    let tally = against_the_unreduced_search(plugin_design(), 10, 5000);
    assert!(tally.count("agreed: None") >= 5 && tally.count("agreed: Found") >= 5);
}

#[test]
fn both_hold_for_consumers_that_retry() {
    let designs = || prop_oneof![3 => retry_design(), 1 => on_4_3(retry_design())];
    let tally = against_the_timed_simulation(designs(), 30, 8, 5000);
    assert!(tally.count("ruled out") >= 20 && tally.count("seen in time") >= 20);
    let tally = against_the_unreduced_search(designs(), 20, 5000);
    assert!(tally.count("agreed: None") >= 5 && tally.count("agreed: Found") >= 5);
}

fn design_of_any_kind() -> impl Strategy<Value = Scenario> {
    prop_oneof![
        4 => any_design(), 2 => on_4_3(any_design()), 2 => retry_design(), 1 => stream_design(), 1 => plugin_design(),
    ]
}

#[test]
fn both_hold_for_fleets_and_priorities() {
    let tally = against_the_timed_simulation(as_fleets(design_of_any_kind()), 12, 4, 2000);
    assert!(tally.count("ruled out") >= 5 && tally.count("seen in time") >= 5);
    let tally = against_the_unreduced_search(as_fleets(design_of_any_kind()), 8, 2000);
    assert!(tally.count("agreed: None") >= 2 && tally.count("agreed: Found") >= 2);
}

#[test]
#[ignore = "the long run"]
fn soak_for_fleets() {
    against_the_timed_simulation(as_fleets(design_of_any_kind()), 500, 40, 30_000);
    against_the_unreduced_search(as_fleets(design_of_any_kind()), 500, 30_000);
    order_against_both_oracles(as_fleets(design_of_any_kind()), 1000, 40, 30_000);
}

/// Two jobs of each publisher. Many have one consumer at a time and a prefetch of 1, where order may well hold.
fn ordered(designs: impl Strategy<Value = Scenario>) -> impl Strategy<Value = Scenario> {
    (designs, 0..3u8, 0..2u8).prop_map(|(mut design, single, prefetch)| {
        for queue in design.queues.iter_mut().filter(|it| single > 0 && !it.is_stream()) {
            queue.arguments.insert("x-single-active-consumer".into(), FieldValue::Bool(true));
        }
        design.consumers.iter_mut().filter(|_| prefetch > 0).for_each(|it| it.prefetch = 1);
        // Jobs that are under way together and take uneven times let a timed run overtake too.
        design.publishers.iter_mut().for_each(|it| it.every_ms = 0);
        for consumer in design.consumers.iter_mut().filter(|it| it.work_ms <= 100) {
            (consumer.work_ms, consumer.work_max_ms) = (1, Some(150));
        }
        design
    })
}

/// Stops at the answer about order, so that the other questions cost little.
fn order_in(scenario: &Scenario, bounds: &Bounds) -> Result<Answer, TestCaseError> {
    let report = search(scenario, bounds, Some(Finding::OutOfOrder), &mut |_| {}).unwrap();
    let answer = report.answer(Finding::OutOfOrder).clone();
    let is_unconfirmed = matches!(answer, Answer::CouldNotTell { doubt: Doubt::Unconfirmed, .. });
    prop_assert!(!is_unconfirmed, "it did not play on the design: {}", case(scenario, bounds));
    if let Some(run) = &report.out_of_order {
        let mut timeline = Timeline::new(Rc::new(scenario.clone())).unwrap();
        prop_assert_eq!(timeline.replay(run), Ok(()));
        prop_assert!(timeline.world().stats().out_of_order > 0);
        let trail = Trail::of(&timeline, Finding::OutOfOrder);
        let ends_in_work =
            |events: &[Event]| events.last().is_some_and(|it| matches!(it.kind, EventKind::Worked { .. }));
        prop_assert!(
            trail.is_some_and(|it| ends_in_work(&it.events) && ends_in_work(&it.rival)),
            "{}",
            case(scenario, bounds)
        );
    }
    Ok(answer)
}

fn order_against_both_oracles(
    designs: impl Strategy<Value = Scenario>,
    cases: u32,
    schedules: usize,
    max_states: u32,
) -> Tally {
    let strategy = (
        ordered(designs),
        any_kinds(),
        select(vec![0, 1, 1, 2]),
        prop::collection::vec(strikes(), schedules),
    );
    run(cases, strategy, |(scenario, faults, max_faults, schedules), tally| {
        let bounds = Bounds { faults, max_faults, max_states, order: true, ..Bounds::default() };
        let answer = order_in(&scenario, &bounds)?;
        let breaks_in_time = (0..).zip(&schedules).any(|(seed, strikes)| {
            let mut timeline =
                Timeline::new(Rc::new(with_strikes(&scenario, &bounds, strikes, seed))).unwrap();
            _ = (0..400).all(|_| timeline.step());
            timeline.world().stats().out_of_order > 0
        });
        match answer {
            Answer::None => {
                prop_assert!(!breaks_in_time, "missed in time: {}", case(&scenario, &bounds));
                let unreduced = check_unreduced(&scenario, &bounds).unwrap();
                prop_assert!(unreduced.out_of_order.is_none(), "missed: {}", case(&scenario, &bounds));
                let is_sure = *unreduced.answer(Finding::OutOfOrder) == Answer::None;
                tally.add(if is_sure { "none, and unreduced too" } else { "none, unreduced in doubt" });
            }
            Answer::Found => tally.add(if breaks_in_time { "found, and seen in time" } else { "found only" }),
            Answer::CouldNotTell { doubt, .. } => tally.add(format!("in doubt: {doubt:?}")),
        }
        Ok(())
    })
}

#[test]
fn order_is_never_ruled_out_where_the_timed_simulation_or_the_unreduced_search_breaks_it() {
    let tally = order_against_both_oracles(design_of_any_kind(), 60, 20, 6000);
    assert!(tally.count("none, and") >= 15 && tally.count("found, and") >= 3);
}

#[test]
fn nor_is_order_wrongly_ruled_out_for_fleets_and_priorities() {
    let tally = order_against_both_oracles(as_fleets(design_of_any_kind()), 40, 10, 2000);
    assert!(tally.count("none") >= 8 && tally.count("found, and") >= 2);
}

#[test]
#[ignore = "the long run"]
fn soak_for_order() {
    order_against_both_oracles(design_of_any_kind(), 2000, 40, 60_000);
}

#[test]
fn on_4_3_too_the_search_finds_whatever_the_timed_simulation_does() {
    let tally = against_the_timed_simulation(on_4_3(any_design()), 40, 8, 5000);
    assert!(tally.count("ruled out") >= 30 && tally.count("seen in time") >= 30);
}

#[test]
fn on_4_3_too_the_reduced_search_agrees_with_the_unreduced() {
    let tally = against_the_unreduced_search(on_4_3(any_design()), 24, 5000);
    assert!(tally.count("agreed: None") >= 5 && tally.count("agreed: Found") >= 10);
}

#[test]
#[ignore = "the long run"]
fn soak_on_4_3() {
    against_the_timed_simulation(on_4_3(any_design()), 1000, 40, 30_000);
    against_the_unreduced_search(on_4_3(any_design()), 1000, 30_000);
}

#[test]
#[ignore = "the long run"]
fn soak_against_the_timed_simulation() {
    against_the_timed_simulation(any_design(), 1000, 40, 30_000);
    against_the_timed_simulation(stream_design(), 300, 40, 30_000);
    against_the_timed_simulation(plugin_design(), 300, 40, 30_000);
    against_the_timed_simulation(retry_design(), 300, 40, 30_000);
}

#[test]
#[ignore = "the long run"]
fn soak_against_the_unreduced_search() {
    against_the_unreduced_search(any_design(), 1000, 30_000);
    against_the_unreduced_search(stream_design(), 300, 30_000);
    against_the_unreduced_search(plugin_design(), 300, 30_000);
    against_the_unreduced_search(retry_design(), 300, 30_000);
}
