use serde_json::json;
use warren::present::forms::{Subject, labels};
use warren::scenario::{Consumer, Rung};
use warren::sim::{Edit, Ledger, Playground, Verb};
use warren::state::panels::PanelsMsg;
use warren::state::{AppState, Msg, PlaybackMsg};

use crate::panel_steps::{consumer, enter, finish_work, go_to, line, notices, press};

/// `ann` auto-acks a backlog, and crashes by hand at 150 ms.
fn after_a_crash() -> AppState {
    let mut state = line(json!({"count": 100, "every_ms": 1}), json!({"ack": "auto", "work_ms": 5}));
    go_to(&mut state, 150);
    press(&mut state, Verb::Crash, "ann");
    go_to(&mut state, 200);
    press(&mut state, Verb::Restart, "ann");
    go_to(&mut state, 300);
    state
}

fn pin(state: &mut AppState) -> Ledger {
    state.apply(PanelsMsg::Pin);
    state.world().ledger()
}

fn run_again(state: &mut AppState) -> Ledger {
    state.apply(PanelsMsg::RunAgain);
    finish_work(state);
    state.world().ledger()
}

fn changes(state: &AppState) -> Vec<String> {
    state.comparison().unwrap().changes.iter().map(|line| line.text()).collect()
}

fn notes(state: &AppState) -> Vec<String> {
    state.comparison().unwrap().notes(state.timeline())
}

#[test]
fn running_again_with_nothing_changed_gives_the_same_run_at_any_moment() {
    for pinned_at in [0, 30, 61, 155, 400] {
        let mut state = line(json!({"count": 100, "every_ms": 1}), json!({"ack": "auto", "work_ms": 5}));
        go_to(&mut state, 60);
        enter(&mut state, &consumer("ann"), labels::CONSUMER_WORK_MS, "1");
        go_to(&mut state, 100);
        press(&mut state, Verb::Crash, "ann");
        go_to(&mut state, pinned_at.max(61));
        (0..pinned_at % 7).for_each(|_| _ = state.apply(PlaybackMsg::Step));
        let (pinned, digest) = (pin(&mut state), state.timeline().digest());
        assert_eq!((run_again(&mut state), state.timeline().digest()), (pinned, digest));
        assert_eq!(changes(&state), Vec::<String>::new());
    }
}

#[test]
fn a_change_since_the_pin_holds_throughout_and_the_edits_within_the_run_are_repeated() {
    let mut state = line(json!({"count": 10}), json!({"ack": "after-work", "work_ms": 5}));
    go_to(&mut state, 450);
    enter(&mut state, &consumer("ann"), labels::CONSUMER_WORK_MS, "9");
    go_to(&mut state, 2000);
    pin(&mut state);
    enter(&mut state, &consumer("ann"), labels::CONSUMER_PREFETCH_COUNT, "3");
    let design = state.scenario();
    run_again(&mut state);
    let (first, last) = (&state.timeline().base().consumers[0], &state.world().scenario().consumers[0]);
    assert_eq!([(first.work_ms, first.prefetch), (last.work_ms, last.prefetch)], [(5, 3), (9, 3)]);
    assert_eq!(
        (state.scenario(), changes(&state)),
        (design, vec!["ann: Prefetch changed from 0 to 3.".into()])
    );
}

#[test]
fn equal_changes_share_a_line_and_the_figures_that_differ_come_first() {
    let mut state = line(json!({"count": 40, "burst": 40}), json!({"ack": "after-work", "work_ms": 100}));
    let mut board = state.draft();
    let quick =
        |number| Consumer { name: format!("w{number}").into(), work_ms: 1, ..board.consumers[0].clone() };
    let others: Vec<_> = (1..=19).map(quick).collect();
    board.consumers.extend(others);
    state.apply(Msg::Open(Box::new(Playground::new(board.clone()).unwrap())));
    go_to(&mut state, 1000);
    pin(&mut state);
    board.consumers.iter_mut().for_each(|consumer| consumer.prefetch = 1);
    state.apply(Edit::from(board));
    run_again(&mut state);
    assert_eq!(changes(&state), ["ann, w1 and 18 more: Prefetch changed from 0 to 1."]);
    let rows = state.comparison().unwrap().rows(state.timeline());
    let differing: Vec<_> = rows.iter().take_while(|row| row.pinned != row.now).map(|row| row.name).collect();
    assert!(differing.contains(&"drain time"), "{rows:?}");
    assert!(rows[differing.len()..].iter().all(|row| row.pinned == row.now));

    let mut fleet = state.draft();
    fleet.consumers.truncate(1);
    state.apply(Edit::from(fleet));
    assert_eq!(changes(&state)[1..], ["w1, w2 and 17 more are gone."]);
}

#[test]
fn a_rename_keeps_the_crash_and_the_charts() {
    let mut state = after_a_crash();
    let pinned = pin(&mut state);
    enter(&mut state, &consumer("ann"), labels::NAME, "amy");
    enter(&mut state, &crate::panel_steps::queue("jobs"), labels::NAME, "work");
    assert_eq!((run_again(&mut state), notes(&state)), (pinned, vec![]));
    assert_eq!(changes(&state), ["jobs is now called work.", "ann is now called amy."]);
    assert!(pinned.lost > 0 && !state.comparison().unwrap().pinned_series("work").is_empty());
}

#[test]
fn a_safer_design_runs_on_until_its_jobs_are_done() {
    let mut state = after_a_crash();
    assert_eq!(pin(&mut state).waiting, 0);
    enter(&mut state, &consumer("ann"), labels::CONSUMER_ACK, "after-work");
    let ledger = run_again(&mut state);
    assert_eq!((ledger.done, ledger.waiting, ledger.lost), (100, 0, 0));
    assert!(notes(&state)[0].starts_with("This run has gone on "));
}

#[test]
fn a_second_run_drains_too_however_many_jobs_the_first_one_parked() {
    let mut state = line(json!({"count": 20, "burst": 20}), json!({"ack": "after-work", "fail_percent": 70}));
    let mut board = state.draft();
    board.build_ladder("ann", &[Rung { delay_ms: 50, word: "50ms".into() }]).unwrap();
    state.apply(Edit::from(board));
    go_to(&mut state, 5000);
    assert!(pin(&mut state).waiting > 2);
    enter(&mut state, &consumer("ann"), labels::CONSUMER_FAIL_PERCENT, "0");
    enter(&mut state, &consumer("ann"), labels::CONSUMER_WORK_MS, "1000");
    assert_eq!(run_again(&mut state).done, 20);
}

#[test]
fn a_run_that_never_catches_up_stops_at_the_pinned_time_and_says_so() {
    let mut state = line(json!({"count": 1}), json!({"ack": "after-work", "work_ms": 1}));
    go_to(&mut state, 100);
    pin(&mut state);
    enter(&mut state, &consumer("ann"), labels::CONSUMER_FAIL_PERCENT, "100");
    run_again(&mut state);
    assert_eq!(state.timeline().now().0, 100);
    assert_eq!(notes(&state), ["This run still has 1 message waiting. Play on to see what becomes of them."]);
}

#[test]
fn an_action_that_is_not_repeated_is_named() {
    let mut state = after_a_crash();
    go_to(&mut state, 170);
    pin(&mut state);
    assert_eq!(notes(&state), ["Only in this run, and left out by Run again: restart on ann at 200 ms."]);
    enter(&mut state, &consumer("ann"), labels::DELETE, "");
    assert!(notices(&state)[0].contains("without what you did later (restart on ann at 200 ms)"));
    run_again(&mut state);
    assert!(
        notes(&state)[0].starts_with("Only in the pinned run: crash on ann at 150 ms ("),
        "{:?}",
        notes(&state)
    );
}

#[test]
fn a_removed_fault_is_listed() {
    let mut state = after_a_crash();
    enter(&mut state, &Subject::Scenario, labels::ADD_FAULT, "");
    pin(&mut state);
    enter(&mut state, &Subject::Scenario, labels::REMOVE, "");
    assert_eq!(changes(&state)[0], "Scenario: Fault of fault 1 changed from consumer-crash to not set.");
}

#[test]
fn a_setting_changed_during_one_run_alone_is_listed() {
    let mut state = line(json!({"count": 100, "every_ms": 1}), json!({"ack": "after-work", "work_ms": 5}));
    go_to(&mut state, 600);
    enter(&mut state, &consumer("ann"), labels::CONSUMER_WORK_MS, "1");
    pin(&mut state);
    assert!(!notes(&state).iter().any(|note| note.contains("earlier board")));
    state.apply(PlaybackMsg::Reset);
    go_to(&mut state, 600);
    let is_listed = |note: &String| {
        note.starts_with("The pinned run began on an earlier board. By 600 ms")
            && note.contains("from 5 to 1")
    };
    assert!(changes(&state).is_empty() && notes(&state).iter().any(is_listed), "{:?}", notes(&state));
}
