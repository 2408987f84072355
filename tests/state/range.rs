use serde_json::json;
use warren::calls::{Request, Trial, TryRange};
use warren::present::charts::{AxisForm, Metric, Range, Results, results_csv};
use warren::scenario::{Knob, Rung};
use warren::sim::{Edit, Timeline};
use warren::state::range::RangeMsg;
use warren::state::{AppState, EditMsg, Msg};

use crate::panel_steps::{go_to, line};

fn burst() -> AppState {
    line(json!({"count": 10, "burst": 10}), json!({"ack": "after-work", "work_ms": 10}))
}

fn choose(state: &mut AppState, index: usize, knob: Knob, values: &str) {
    state.apply(RangeMsg::SetAxis(index, Some(AxisForm { knob, card: None, values: values.into() })));
}

fn run(state: &mut AppState) -> &Range {
    state.apply(RangeMsg::Run);
    let (begun, range) = (state.range.begun, state.range.tried.as_ref().unwrap());
    let request = TryRange { scenario: range.scenario.clone(), axes: range.axes.clone() };
    request.run(&mut |trial| _ = state.apply(RangeMsg::Hear { begun, news: Ok(trial.into()) })).unwrap();
    state.range.tried.as_ref().unwrap()
}

#[test]
fn each_point_of_two_settings_is_a_run_of_its_own() {
    let mut state = burst();
    choose(&mut state, 0, Knob::WorkTime, "30 10; 20,");
    choose(&mut state, 1, Knob::Latency, "0 - 1");
    let range = run(&mut state);
    let drains: Vec<_> = range.trials.iter().map(|trial| trial.figures.stats.drain_ms.unwrap()).collect();
    let store_ms = drains[0] - 100;
    assert_eq!(drains, [100, 200, 300, 102, 202, 302].map(|ms| ms + store_ms));
    assert_eq!(range.plot(Metric::Drain).series[1].legend.as_deref(), Some("Network latency (ms): 1"));
    assert_eq!(range.csv().lines().count(), 7);
    assert!(range.csv().lines().nth(5).unwrap().starts_with("20,1,"));
}

#[test]
fn a_point_can_be_given_to_the_board_that_it_was_tried_on_and_taken_back() {
    let mut state = burst();
    run(&mut state);
    state.apply(RangeMsg::Adopt(2));
    state.apply(RangeMsg::Adopt(3));
    assert_eq!((state.scenario().consumers[0].prefetch, state.range_fits_board()), (5, false));
    state.apply(EditMsg::Undo);
    assert!(state.range_fits_board());
}

#[test]
fn values_that_cannot_be_tried_are_refused_with_the_cause() {
    for (values, cause) in [
        ("1,000", "“000” begins with a zero"),
        ("1.5", "“1.5” is not a whole number"),
        ("-3", "“-3” is not a whole number"),
        (" ", "give some values"),
        ("1-99999999999", "more than 200 values"),
        ("1, 70000", "Prefetch cannot be 70,000: it is too large."),
    ] {
        let mut state = burst();
        choose(&mut state, 0, Knob::Prefetch, values);
        state.apply(RangeMsg::Run);
        assert!(
            state.range.tried.is_none() && state.range.refusal.as_ref().unwrap().contains(cause),
            "{values}"
        );
    }
}

#[test]
fn a_refusal_reads_as_a_sentence_whatever_its_cause() {
    for (values, refusal) in [
        ("0-3", "Instances cannot be 0: it must be at least 1."),
        ("1, 2000", "Instances cannot be 2,000: 2000 is past the limit of 1000."),
    ] {
        let mut state = burst();
        choose(&mut state, 0, Knob::Instances, values);
        state.apply(RangeMsg::Run);
        assert_eq!(state.range.refusal.as_deref(), Some(refusal));
    }
}

#[test]
fn short_waits_that_come_of_dropping_messages_carry_a_caution() {
    let mut state =
        line(json!({"count": 10, "burst": 10}), json!({"ack": "after-work", "work_ms": 10, "prefetch": 1}));
    choose(&mut state, 0, Knob::MaxLength, "100");
    assert_eq!(run(&mut state).caution(), None);
    choose(&mut state, 0, Knob::MaxLength, "1, 5, 100");
    assert!(run(&mut state).caution().unwrap().starts_with("In 2 runs, up to 8 messages were never done."));
}

#[test]
fn a_run_goes_on_through_the_duplicates_that_follow_its_last_job() {
    let mut state = line(json!({"count": 2000, "burst": 2000}), json!({"ack": "after-work", "work_ms": 1}));
    let mut board = state.draft();
    // Its acks vanish from here on, while it works through all that it has prefetched.
    board.faults =
        serde_json::from_value(json!([{"at_ms": 500, "kind": "consumer-disconnect", "target": "ann"}]))
            .unwrap();
    let mut whole = Timeline::new(board.clone().into()).unwrap();
    while whole.step() {}
    state.apply(Edit::from(board));
    choose(&mut state, 0, Knob::Prefetch, "0");
    assert!(whole.world().ledger().duplicated > 1000);
    assert_eq!(run(&mut state).trials[0].figures.ledger, whole.world().ledger());
}

#[test]
fn a_run_with_endless_faults_ends_once_its_jobs_are_done_or_parked() {
    let mut state = line(json!({"count": 40}), json!({"ack": "after-work", "fail_percent": 50}));
    let mut board = state.draft();
    board.build_ladder("ann", &[Rung { delay_ms: 50, word: "50ms".into() }]).unwrap();
    board.chaos = serde_json::from_value(json!({"kinds": ["consumer-crash"]})).unwrap();
    state.apply(Edit::from(board));
    choose(&mut state, 0, Knob::Instances, "3");
    let Trial { figures, has_ended } = &run(&mut state).trials[0];
    assert!(*has_ended && figures.ledger.waiting > 0 && figures.stats.drain_ms.is_some());
}

#[test]
fn a_run_that_never_rests_is_left_out_of_the_plot() {
    let mut state = line(json!({"count": 1}), json!({"ack": "after-work", "work_ms": 0}));
    choose(&mut state, 0, Knob::FailingShare, "0, 100");
    let range = run(&mut state);
    let points = range.plot(Metric::OutOfOrder).series.remove(0).points;
    assert_eq!(points.iter().map(Option::is_some).collect::<Vec<_>>(), [true, false]);
    assert!(range.status().contains("leaves out 1 run cut short"));
}

#[test]
fn each_wait_leads_to_a_message_that_waited_that_long() {
    let mut state = burst();
    go_to(&mut state, 1000);
    let results = Results::of(state.timeline());
    let first_behind: Vec<_> = results.overall[..4].iter().map(|line| line.behind[0].job.0).collect();
    assert_eq!(first_behind, [5, 10, 10, 10]);
    assert_eq!(results.consumers[0].behind.len(), 10);
}

#[test]
fn a_name_stays_text_in_a_spreadsheet() {
    let state = line(json!({}), json!({"name": "=cmd(\"a\",1)"}));
    assert!(results_csv(state.world()).contains("\"consumer\",\"'=cmd(\"\"a\"\",1)\",\"done\",0\r\n"));
}

#[test]
fn results_say_when_they_are_of_the_values_before_a_point_was_used() {
    let mut state = burst();
    go_to(&mut state, 500);
    run(&mut state);
    assert_eq!(Results::of(state.timeline()).stale, None);
    state.apply(RangeMsg::Adopt(2));
    assert!(Results::of(state.timeline()).stale.unwrap().starts_with("The board was changed at 500 ms"));
    let (offer_to_reset, _) = state.notices.iter().next().unwrap();
    state.apply(Msg::PressNotice(offer_to_reset, 0));
    go_to(&mut state, 500);
    assert_eq!((Results::of(state.timeline()).stale, state.scenario().consumers[0].prefetch), (None, 5));
}

#[test]
fn a_plot_is_to_scale_or_says_that_it_is_not() {
    let mut state = burst();
    let mut across = |values| {
        choose(&mut state, 0, Knob::Prefetch, values);
        let plot = run(&mut state).plot(Metric::P95);
        let ticks = plot.across.iter().map(|(share, words)| format!("{words} at {:.0}", share * 100.0));
        format!("{}: {}", plot.across_name, ticks.collect::<Vec<_>>().join(", "))
    };
    assert_eq!(across("10, 20, 25, 30, 50"), "Prefetch: 10 at 10, 20 at 30, 25 at 40, 30 at 50, 50 at 90");
    assert_eq!(across("1, 2, 100"), "Prefetch, not to scale: 1 at 17, 2 at 50, 100 at 83");
    assert_eq!(across("0, 1"), "Prefetch, not to scale: no limit at 25, 1 at 75");
}
