use serde_json::{Value, json};
use warren::calls::{Check, Cures, Request};
use warren::check::{Bounds, Finding};
use warren::present::findings::Verdict;
use warren::scenario::{FaultKind, Link, Scenario};
use warren::sim::{Action, Edit, Playground, Run, Verb};
use warren::state::check::{CheckMsg, News};
use warren::state::{AppState, EditMsg, Msg, PlaybackMsg};

fn asked(consumer: Value, fault: FaultKind) -> AppState {
    let scenario = json!({"warren": 1, "queues": [{"name": "jobs"}], "consumers": [consumer],
        "publishers": [{"name": "shop", "routing_key": "jobs"}]});
    let mut state = AppState::default();
    state
        .apply(Msg::Open(Box::new(Playground::new(Scenario::read(&scenario.to_string()).unwrap()).unwrap())));
    state.apply(CheckMsg::SetBounds(Bounds { faults: vec![fault], jobs: 1, ..Bounds::default() }));
    state.apply(CheckMsg::Begin);
    state
}

fn auto_ack() -> AppState {
    asked(json!({"name": "ann", "queues": ["jobs"], "ack": "auto"}), FaultKind::ConsumerCrash)
}

/// What the worker would say next.
pub fn next_news(state: &AppState) -> Option<CheckMsg> {
    let inquiry = state.inquiry()?;
    let (scenario, bounds) = (inquiry.scenario.clone(), inquiry.bounds.clone());
    let news = if inquiry.is_searching() {
        News::Searched(Check { scenario, bounds }.run(&mut drop).unwrap())
    } else {
        let (finding, run) = inquiry.curing().map(|found| (found.finding, found.run.clone()))?;
        News::Cured(finding, Cures { scenario, bounds, finding, run }.run(&mut drop).unwrap())
    };
    Some(CheckMsg::Hear { asked: state.check.asked, news: Box::new(news) })
}

fn answered(mut state: AppState) -> AppState {
    while let Some(news) = next_news(&state) {
        state.apply(news);
    }
    state
}

pub fn watch(state: &mut AppState, finding: Finding) {
    let run = state.inquiry().unwrap().found(finding).unwrap().run.clone();
    state.apply(CheckMsg::Watch(run, finding));
}

#[test]
fn an_answer_is_never_given_about_a_board_that_has_changed() {
    let mut state = auto_ack();
    let late = next_news(&state).unwrap();
    state.apply(late.clone());
    assert!(state.inquiry().unwrap().found(Finding::Loss).is_some());

    let mut scenario = state.draft();
    scenario.consumers[0].prefetch = 3;
    state.apply(Edit::from(scenario));
    assert!(state.inquiry().is_none());
    state.apply(CheckMsg::Ask);
    state.apply(late);
    assert!(matches!(state.inquiry().unwrap().verdict(Finding::Loss), Verdict::Searching));
}

#[test]
fn a_cancelled_search_could_not_tell() {
    let mut state = auto_ack();
    state.apply(CheckMsg::Cancel);
    let inquiry = state.inquiry().unwrap();
    assert!(Finding::ALL.iter().all(|it| matches!(inquiry.verdict(*it), Verdict::CouldNotTell { .. })));
    assert!(!inquiry.is_running());
}

#[test]
fn a_cure_counts_as_applied_until_it_is_undone() {
    let mut state = answered(auto_ack());
    state.apply(CheckMsg::Apply(Finding::Loss, 0));
    assert_eq!(state.applied_cure().unwrap().text(), "Ack after the work in ann.");
    state.apply(EditMsg::Undo);
    assert!(state.applied_cure().is_none());
}

#[test]
fn a_link_opens_at_the_loss_with_the_rest_of_the_run_to_come() {
    let mut state = answered(auto_ack());
    state.apply(CheckMsg::Share(Finding::Loss));
    let Ok(Link::Scenario { scenario, run: Some(run) }) =
        Link::decode(state.check.link(Finding::Loss).unwrap())
    else {
        panic!("the link holds no run");
    };
    let mut opened = Playground::new(Scenario::read(&scenario).unwrap()).unwrap();
    opened.replay(&serde_json::from_str::<Run>(&run).unwrap()).unwrap();
    assert_eq!(opened.timeline().world().ledger().lost, 1);
    assert!(!opened.timeline().later_moves().is_empty());
    opened.timeline_mut().step_back();
    assert_eq!(opened.timeline().world().ledger().lost, 0);
}

#[test]
fn a_watched_livelock_skips_its_waits_until_someone_takes_over() {
    let forgetful = json!({"name": "ann", "queues": ["jobs"], "ack": "never", "idempotent": true});
    let mut state = answered(asked(forgetful, FaultKind::WorkFails));
    watch(&mut state, Finding::Livelock);
    for _ in 0..100 {
        match state.watched_wait() {
            Some(_) => _ = state.apply(CheckMsg::SkipWait),
            None => _ = state.playground.timeline_mut().step(),
        }
    }
    assert!(state.playing && state.world().queue("jobs", 0).unwrap().status.redelivered_total > 3);
    while state.watched_wait().is_none() {
        state.playground.timeline_mut().step();
    }
    state.apply(PlaybackMsg::Jump);
    assert!((0..100).all(|_| state.playground.timeline_mut().step() && state.watched_wait().is_none()));
}

#[test]
fn a_by_hand_consumer_is_by_hand_again_after_a_watched_run() {
    let mut state = answered(asked(json!({"name": "ann", "queues": ["jobs"]}), FaultKind::ConsumerCrash));
    watch(&mut state, Finding::Duplicate);
    while state.playground.timeline_mut().step() {}
    state.apply(PlaybackMsg::Act(Action::new(Verb::Publish, "shop")));
    let until = state.timeline().now().after(60_000);
    state.playground.timeline_mut().advance(until, u64::MAX);
    let ledger = state.world().ledger();
    assert_eq!((ledger.done, ledger.waiting), (1, 1));

    let (scenario, run) = state.playground.moment();
    let mut shared = Playground::new(scenario).unwrap();
    shared.replay(&run).unwrap();
    assert_eq!(shared.timeline().world().ledger(), ledger);
}

#[test]
fn another_design_is_searched_with_every_usual_fault_again() {
    let mut state = auto_ack();
    state.apply(Msg::Open(Box::new(Playground::new(Scenario::default()).unwrap())));
    assert_eq!(state.check.bounds, Bounds::default());
}
