use std::rc::Rc;

use serde_json::json;
use warren::check::{Answer, Bounds, Doubt, Finding, Report, check, check_with};
use warren::present::findings::Inquiry;
use warren::scenario::{FaultKind, Scenario};
use warren::sim::{Action, Live, Playground, Processes, Verb, block_on};
use warren::state::check::CheckMsg;
use warren::state::{AppState, Msg};

use super::board;
use super::scripted::Scripted;

fn tutorial(worker: &str, sender: &str) -> Scenario {
    board(&[("shop", sender, &["a", "b"]), ("ann", worker, &[])], json!({}))
}

fn one_of(faults: &[FaultKind]) -> Bounds {
    Bounds { faults: faults.to_vec(), max_faults: 1, ..Bounds::default() }
}

/// With how many processes it started.
fn search(scenario: &Scenario, bounds: &Bounds) -> (Report, u64) {
    let processes = &mut Processes::new(Scripted::default());
    (block_on(check_with(scenario, bounds, processes, &mut |_| {})).unwrap(), processes.effort().0)
}

fn found(scenario: &Scenario, bounds: &Bounds) -> Vec<Finding> {
    let (report, _) = search(scenario, bounds);
    assert!(report.complete, "{:?}", report.answers);
    Finding::ALL.into_iter().filter(|finding| report.run(*finding).is_some()).collect()
}

fn story(scenario: Scenario, bounds: Bounds, finding: Finding) -> String {
    let (report, _) = search(&scenario, &bounds);
    let mut inquiry = Inquiry::new(Rc::new(scenario), bounds);
    inquiry.take_report(report, true);
    let found = inquiry.found(finding).unwrap();
    let lines = found.story.iter().map(|line| line.sentence.text());
    lines.chain(found.cures_note(false)).chain([inquiry.extent()]).collect::<Vec<_>>().join("\n")
}

#[test]
fn where_a_worker_acks_decides_what_its_crash_does() {
    use Finding::{Duplicate, Loss, Unfinished};
    let crash = one_of(&[FaultKind::ConsumerCrash]);
    for (worker, findings) in [
        ("worker auto", &[Loss, Unfinished][..]),
        ("worker auto unmarked", &[Loss, Unfinished]),
        ("worker early prefetch", &[Loss, Unfinished]),
        ("worker early quick", &[Loss, Unfinished]),
        ("worker", &[Duplicate]),
        ("worker prefetch unmarked", &[Duplicate]),
    ] {
        assert_eq!(found(&tutorial(worker, "sender"), &crash), findings, "{worker}");
    }
}

#[test]
fn a_publish_is_safe_only_with_confirms_and_an_outbox() {
    use Finding::{Loss, Unfinished};
    let (cut, crash) = (FaultKind::PublisherDisconnect, FaultKind::PublisherCrash);
    assert_eq!(found(&tutorial("worker", "sender"), &one_of(&[cut])), [Loss, Unfinished]);
    assert_eq!(found(&tutorial("worker", "sender confirm"), &one_of(&[cut])), [Unfinished]);
    assert_eq!(found(&tutorial("worker dedupe", "sender confirm ids outbox"), &one_of(&[cut, crash])), []);
}

#[test]
fn its_stories_say_at_which_line_the_program_died() {
    let crash = || one_of(&[FaultKind::ConsumerCrash]);
    insta::assert_snapshot!(
        [
            story(tutorial("worker auto", "sender"), crash(), Finding::Loss),
            story(tutorial("worker", "sender"), crash(), Finding::Duplicate),
            story(tutorial("worker unmarked", "sender"), one_of(&FaultKind::usual()), Finding::Loss),
            story(tutorial("worker requeue", "sender"), crash(), Finding::Livelock),
        ]
        .join("\n\n")
    );
}

#[test]
fn a_job_that_keeps_coming_back_is_a_livelock() {
    for worker in ["worker requeue", "worker die", "worker forget unmarked"] {
        let (report, _) = search(&tutorial(worker, "sender"), &one_of(&[]));
        assert_eq!(*report.answer(Finding::Livelock), Answer::Found, "{worker}");
    }
    let limited = tutorial("worker requeue quorum", "sender quorum");
    assert_eq!(found(&limited, &one_of(&[])), [Finding::Unfinished]);
}

#[test]
fn the_usual_bounds_are_searched_to_their_end_with_few_executions() {
    let (report, starts) = search(
        &tutorial("worker prefetch", "sender confirm ids outbox"),
        &Bounds { jobs: 1, ..Bounds::default() },
    );
    assert_eq!((report.answer(Finding::Loss), report.complete), (&Answer::None, true));
    assert!(starts < 300, "{starts}");
}

#[test]
fn a_sender_that_never_ends_and_a_simulated_one_are_both_bounded() {
    let crash = one_of(&[FaultKind::ConsumerCrash]);
    assert_eq!(found(&tutorial("worker", "sender endless"), &crash), [Finding::Duplicate]);
    let rest = json!({"queues": [{"name": "tasks"}], "publishers": [{"name": "shop", "routing_key": "tasks", "body": "a"}]});
    assert_eq!(found(&board(&[("ann", "worker", &[])], rest), &crash), [Finding::Duplicate]);
}

#[test]
fn it_never_says_none_of_what_it_could_not_try() {
    let doubt = |report: Report| match report.answer(Finding::Loss) {
        Answer::CouldNotTell { doubt, .. } => doubt.clone(),
        other => panic!("{other:?}"),
    };
    let bounds = one_of(&[FaultKind::PublisherDisconnect, FaultKind::BrokerCrash]);
    assert_eq!(
        doubt(check(&tutorial("worker", "sender"), &bounds, &mut drop).unwrap()),
        Doubt::ProgramsNotRun
    );
    assert_eq!(doubt(search(&board(&[("ann", "worker", &[])], json!({})), &bounds).0), Doubt::NoJobs);
    for (worker, sender) in [("worker noisy", "sender confirm ids"), ("worker", "sender quorum")] {
        assert!(
            matches!(doubt(search(&tutorial(worker, sender), &bounds).0), Doubt::ProgramFailed { .. }),
            "{worker}"
        );
    }
    let few = Bounds { max_states: 300, ..bounds };
    assert_eq!(doubt(search(&tutorial("worker", "sender confirm ids"), &few).0), Doubt::StateLimit);
}

#[test]
fn the_dialog_runs_no_code_until_it_is_told_to() {
    let mut state = AppState::default();
    state.apply(Msg::Open(Box::new(Playground::new(tutorial("worker", "sender")).unwrap())));
    state.apply(CheckMsg::Begin);
    assert!(!state.inquiry().unwrap().is_searching());
    state.apply(CheckMsg::RunPrograms);
    assert!(state.inquiry().unwrap().is_searching());
}

#[test]
fn a_server_leaves_programs_out() {
    let scenario = Rc::new(board(
        &[("ann", "worker", &[])],
        json!({"faults": [{"kind": "consumer-crash", "target": "ann"}]}),
    ));
    let mut live = Live::new(scenario, Default::default(), 0).unwrap();
    assert!(live.act(&Action::new(Verb::Run, "ann")).is_err());
}
