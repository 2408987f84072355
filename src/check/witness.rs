//! Turns a path of the search into a run that a timeline can play.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Finding;
use super::search::fingerprint::Fingerprinter;
use super::stepper::Stepper;
use crate::scenario::Scenario;
use crate::sim::{Choice, Effects, Run, Timeline, World};

/// A run that never rests is cut off when it comes to one state this many times.
const LAPS_SHOWN: u32 = 3;
/// Or after this many steps, if it keeps making new jobs.
const MOST_STEPS_TO_REST: usize = 5000;

pub fn witness(
    scenario: &Rc<Scenario>,
    jobs: u32,
    stepper: &mut Stepper,
    path: &[Choice],
    finding: Finding,
) -> Run {
    let mut world = World::new(scenario.clone(), Some(jobs));
    let mut run = Run { jobs: Some(jobs), after: Some(0), ..Run::default() };
    let record =
        &mut |world: &mut World, choice, effects: &mut Effects| world.step_into(choice, &mut run, effects);
    let mut faults_made = 0;
    stepper.advance(&mut world, None, faults_made, record);
    for choice in path {
        faults_made += u32::from(matches!(choice, Choice::Fault(..)));
        stepper.advance(&mut world, Some(*choice), faults_made, record);
    }

    let mut fingerprinter = Fingerprinter::new(&world, None);
    let (mut visits, mut choices) = (FxHashMap::default(), Vec::new());
    for _ in 0..MOST_STEPS_TO_REST {
        let here = fingerprinter.of(&world);
        let times = visits.entry(here).or_insert(0);
        *times += 1;
        super::search::choices::list(&world, &mut choices);
        // A reconnect that fails leads nowhere.
        choices.retain(|choice| {
            let mut next = world.clone();
            next.step(*choice, &mut stepper.effects);
            fingerprinter.of(&next) != here
        });
        let soonest = choices.iter().copied().min_by_key(|choice| world.natural_time(*choice));
        let Some(choice) = soonest.filter(|_| *times <= LAPS_SHOWN) else { break };
        record(&mut world, choice, &mut stepper.effects);
    }
    confirm(scenario, &run, finding);
    run
}

/// No finding is reported until a fresh timeline has shown it too.
fn confirm(scenario: &Rc<Scenario>, run: &Run, finding: Finding) {
    let mut timeline = Timeline::new(scenario.clone()).expect("the search validated it").quiet();
    let replayed = timeline.replay(run).is_ok();
    let ledger = timeline.world().ledger();
    let shown = match finding {
        Finding::Loss => ledger.lost > 0,
        Finding::Duplicate => ledger.duplicated > 0,
        Finding::Livelock => timeline.next_due().is_some(),
        Finding::Unfinished => ledger.done < ledger.total,
    };
    assert!(replayed && shown, "a run that the search found does not replay");
}
