use std::rc::Rc;

use proptest::prelude::*;
use proptest::sample::subsequence;
use warren::check::{Bounds, Finding, Report, check, check_unreduced};
use warren::scenario::FaultKind;
use warren::sim::{EventKind, Failure, Timeline};

use crate::designs::{plain_design, random_design, random_faults, seeded, with_faults};

fn findings(report: &Report) -> [bool; 4] {
    Finding::ALL.map(|finding| report.run(finding).is_some())
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn the_reduced_search_agrees_with_the_unreduced(
        scenario in prop_oneof![random_design(2), plain_design()],
        faults in subsequence(FaultKind::ALL.to_vec(), 0..=2),
        (jobs, max_faults) in prop::sample::select(vec![(1, 2), (2, 1)]),
    ) {
        let bounds = Bounds { faults, jobs, max_faults, max_states: 15_000 };
        let unreduced = check_unreduced(&scenario, &bounds).unwrap();
        prop_assume!(unreduced.complete);
        let reduced = check(&scenario, &bounds, &mut |_| {}).unwrap();
        prop_assert!(reduced.complete && reduced.states <= unreduced.states);
        prop_assert_eq!(findings(&reduced), findings(&unreduced));
    }

    #[test]
    fn whatever_random_faults_find_the_search_finds(
        scenario in prop_oneof![random_design(2), plain_design()],
        schedules in prop::collection::vec(random_faults(1), 30),
    ) {
        let bounds = Bounds { max_faults: 1, max_states: 15_000, ..Bounds::default() };
        let report = check(&scenario, &bounds, &mut |_| {}).unwrap();
        prop_assume!(report.complete);
        for faults in schedules {
            let mut timeline = Timeline::new(Rc::new(with_faults(scenario.clone(), &faults))).unwrap();
            (0..600).take_while(|_| timeline.step()).for_each(drop);
            let is_unlucky = |kind: &EventKind| matches!(kind, EventKind::WorkFailed { cause: Failure::Share, .. });
            if faults.len() + timeline.events().iter().filter(|event| is_unlucky(&event.kind)).count() <= 1 {
                let ledger = timeline.world().ledger();
                prop_assert!(ledger.lost == 0 || report.loss.is_some(), "loss with {faults:?}");
                prop_assert!(ledger.duplicated == 0 || report.duplicate.is_some(), "duplicate with {faults:?}");
            }
        }
    }
}
