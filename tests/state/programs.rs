//! Programs in the page's state, with a process that prints the time once a second.

use std::future::ready;
use std::rc::Rc;

use warren::present::programs::{Holdup, Role, Status, starter};
use warren::scenario::{Language, Program, Scenario, limits};
use warren::sim::process::{Act, Start, Stream, Then, Turn, Wake};
use warren::sim::{Action, Pending, Playground, Processes, Sandbox, Verb, block_on};
use warren::state::board::BoardMsg;
use warren::state::host::HostMsg;
use warren::state::panels::PanelsMsg;
use warren::state::programs::ProgramMsg;
use warren::state::{AppState, EditMsg, Msg, Outcome, PlaybackMsg};

const SOURCE: &str = "print(now)\nsleep(1)\n";

struct Ticker;

fn tick(now_ms: u64) -> Turn {
    let print = Act::Print { stream: Stream::Out, text: format!("{now_ms}\n").into(), line: Some(1) };
    Turn { acts: vec![print], then: Then::Wait { until_ms: Some(now_ms + 1000), line: Some(2) } }
}

impl Sandbox for Ticker {
    fn replay(&mut self, start: &Start, wakes: &[Rc<Wake>]) -> Pending<(u32, Vec<Turn>)> {
        Box::pin(ready((
            1,
            [start.now_ms].into_iter().chain(wakes.iter().map(|it| it.now_ms)).map(tick).collect(),
        )))
    }

    fn wake(&mut self, _: u32, wake: &Wake) -> Pending<Turn> {
        Box::pin(ready(tick(wake.now_ms)))
    }

    fn kill(&mut self, _: u32) {}
}

fn open(state: &mut AppState) {
    let programs = vec![Program { name: "clock".into(), source: SOURCE.into(), ..Program::default() }];
    state.apply(Msg::Open(Playground::new(Scenario { programs, ..Scenario::default() }).unwrap().into()));
}

fn opened() -> AppState {
    let mut state = AppState::default();
    state.apply(BoardMsg::Resize([1040.0, 640.0]));
    open(&mut state);
    state
}

fn run() -> Action {
    Action::new(Verb::Run, "clock")
}

/// Says whether a turn was wanted.
fn supply(state: &mut AppState) -> bool {
    let Some(awaited) = state.wanted_turn() else { return false };
    block_on(Processes::new(Ticker).supply(awaited));
    state.apply(ProgramMsg::Supplied);
    true
}

/// One frame, as the page's two loops play it.
fn play(state: &mut AppState, real_ms: f64) {
    state.apply(BoardMsg::BeginFrame(real_ms));
    while !state.board.pace.has_played_frame() && (supply(state) || !state.awaits_program()) {
        state.apply(BoardMsg::Play(100));
    }
}

fn printed(state: &AppState) -> Vec<String> {
    state.world().program("clock").unwrap().output.iter().map(|line| line.text.to_string()).collect()
}

fn status(state: &AppState) -> String {
    let view = state.world().program("clock").unwrap();
    Status::of(&state.scenario().programs[0], &view, state.holdup("clock"), state.timeline().now()).words
}

#[test]
fn one_frame_holds_as_many_turns_as_its_time_does() {
    let mut state = opened();
    state.apply(PlaybackMsg::Act(run()));
    play(&mut state, 2500.0);
    assert_eq!(printed(&state), ["0", "1000", "2000"]);
    assert_eq!((state.timeline().now().0, &*status(&state)), (2500, "waiting at line 2"));
}

#[test]
fn code_gets_no_turn_until_the_reader_asks_and_that_holds_for_one_document() {
    let mut state = opened();
    for _ in 0..2 {
        state.apply(HostMsg::Act(run()));
        play(&mut state, 2500.0);
        assert_eq!(
            (state.holdup("clock"), printed(&state).len(), state.timeline().now().0),
            (Some(Holdup::Unasked), 0, 0)
        );
        state.apply(ProgramMsg::Allow);
        play(&mut state, 500.0);
        assert_eq!(printed(&state), ["0"]);
        open(&mut state);
    }
}

#[test]
fn pressing_run_allows_only_the_code_on_the_card() {
    let mut state = opened();
    state.apply(PlaybackMsg::Act(run()));
    let other = Program { source: "other".into(), ..Program::default() }.code();
    state.apply(HostMsg::Act(Action { code: Some(other.into()), ..run() }));
    assert_eq!(state.unasked_program().as_deref(), Some("clock"));
}

#[test]
fn steps_that_are_pressed_while_a_turn_is_awaited_are_taken_when_it_comes() {
    let mut state = opened();
    state.apply(PlaybackMsg::Act(run()));
    let before = state.timeline().step_count();
    for _ in 0..4 {
        state.apply(PlaybackMsg::Step);
    }
    while supply(&mut state) {}
    assert_eq!(state.timeline().step_count(), before + 4);
    assert_eq!(printed(&state), ["0", "1000"]);
}

#[test]
fn typing_in_the_past_keeps_the_future_and_is_undone_as_one() {
    let mut state = opened();
    state.apply(PlaybackMsg::Act(run()));
    play(&mut state, 2500.0);
    state.apply(PlaybackMsg::Seek(warren::broker::Millis(500)));
    for typed in ["#\n", "# a\n"] {
        state.apply(ProgramMsg::Type("clock".into(), [typed, SOURCE].concat()));
    }
    assert_eq!((state.timeline().end().0, &*status(&state)), (2500, "waiting at line 3"));
    state.apply(EditMsg::Undo);
    assert_eq!((&*state.scenario().programs[0].source, state.can_undo()), (SOURCE, false));
}

#[test]
fn text_over_the_limit_is_kept_and_stops_run() {
    let (mut state, long) = (opened(), "#".repeat(limits::SOURCE_BYTES + 1));
    state.apply(ProgramMsg::Type("clock".into(), long.clone()));
    assert_eq!(state.unapplied_source("clock").map(|it| it.text.len()), Some(long.len()));
    assert_eq!(state.apply(PlaybackMsg::Act(run())), Outcome::Refused);
    state.apply(ProgramMsg::Type("clock".into(), SOURCE.into()));
    assert_eq!(state.apply(PlaybackMsg::Act(run())), Outcome::Done);
}

#[test]
fn the_panel_follows_its_program_through_a_rename_and_closes_when_it_goes() {
    let mut state = opened();
    state.apply(ProgramMsg::AddStarter(Language::Php, Role::Worker));
    state.apply(EditMsg::Rename(state.selected_node().unwrap().clone(), "mailer".into()));
    assert_eq!(state.programs.open.as_deref(), Some("mailer"));
    state.apply(EditMsg::Undo);
    state.apply(EditMsg::Undo);
    assert_eq!(state.programs.open, None);
}

#[test]
fn a_program_pasted_over_a_starter_brings_its_own_language_and_marker() {
    let mut state = opened();
    state.apply(ProgramMsg::AddStarter(Language::Python, Role::Worker));
    let php = starter(Language::Php, Role::Worker, None).source;
    let mut paste = |text: String| {
        state.apply(ProgramMsg::Type("worker".into(), text));
        let program = state.scenario().programs[1].clone();
        (program.language, program.work_marker.to_string())
    };
    assert_eq!(paste(php.replace("Done", "Bye")), (Language::Php, String::new()));
    assert_eq!(paste(php.replace("Done", "Finished")), (Language::Php, "Finished".into()));
}

#[test]
fn running_a_pinned_run_again_uses_the_changed_code_and_says_so() {
    let mut state = opened();
    state.apply(PlaybackMsg::Act(run()));
    play(&mut state, 1500.0);
    state.apply(PanelsMsg::Pin);
    state.apply(ProgramMsg::Type("clock".into(), "changed".into()));
    state.apply(PanelsMsg::RunAgain);
    while state.is_replaying() && (supply(&mut state) || !state.awaits_program()) {
        state.apply(PanelsMsg::Work);
    }
    let comparison = state.comparison().unwrap();
    assert_eq!(Vec::from_iter(comparison.changes.iter().map(|it| it.text())), ["The code of clock changed."]);
    assert_eq!(comparison.notes(state.timeline()), [""; 0]);
    assert_eq!(&*state.world().program("clock").unwrap().code.unwrap().source, "changed");
    assert_eq!(printed(&state), ["0", "1000"]);
}
