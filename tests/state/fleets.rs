//! The slider of a fleet, its forms and its results.

use serde_json::json;
use warren::calls::{Request, TryRange};
use warren::present::board::cards::fleet::{Grid, State, status, stops};
use warren::present::charts::{Results, results_csv};
use warren::present::forms::{Subject, labels};
use warren::present::narration::headline;
use warren::scenario::{Axis, Knob};
use warren::sim::Verb;
use warren::state::board::CardMsg;
use warren::state::{AppState, EditMsg, Outcome};

use crate::panel_steps::{enter, go_to, line, notices, press};

fn fleet(instances: u32, jobs: u32) -> AppState {
    let ann = json!({"instances": instances, "ack": "after-work", "prefetch": 1, "work_ms": 1000});
    line(json!({"count": jobs, "burst": jobs}), ann)
}

fn resize(state: &mut AppState, instances: u32, is_nudge: bool) -> Outcome {
    state.apply(CardMsg::Resize { card: "ann".into(), instances, is_nudge })
}

fn size(state: &AppState) -> u32 {
    state.scenario().consumers[0].instances
}

#[test]
fn each_drag_is_one_undo_and_so_is_a_row_of_key_presses() {
    let mut state = fleet(2, 100);
    go_to(&mut state, 500);
    for (instances, is_nudge) in [(10, false), (5, false), (6, true), (7, true), (8, true)] {
        assert!(resize(&mut state, instances, is_nudge).is_done());
    }
    let undone = [(); 3].map(|()| (state.apply(EditMsg::Undo), size(&state)).1);
    assert_eq!((undone, state.can_undo()), ([5, 10, 2], false));
}

#[test]
fn a_fleet_keeps_the_instance_that_a_fault_is_scheduled_for() {
    let mut state = fleet(5, 1);
    enter(&mut state, &Subject::Scenario, labels::ADD_FAULT, "");
    let place = enter(&mut state, &Subject::Scenario, labels::FAULT_INSTANCE, "6");
    let refusal = state.typing.at(&place).unwrap().refusal.clone().unwrap();
    assert_eq!(refusal.reason, "Give a number from 1 to 5, or leave it empty for all.");
    enter(&mut state, &Subject::Scenario, labels::FAULT_INSTANCE, "4");
    enter(&mut state, &Subject::Scenario, labels::FAULT_KIND, "consumer-hang");
    assert_eq!(&*state.scenario().faults[0].target, "ann#4");

    assert_eq!((resize(&mut state, 3, false), size(&state)), (Outcome::Refused, 5));
    assert!(notices(&state)[0].contains("a scheduled fault is aimed at instance 4"), "{:?}", notices(&state));
    enter(&mut state, &Subject::Scenario, labels::FAULT_INSTANCE, "");
    assert_eq!(&*state.scenario().faults[0].target, "ann");
}

#[test]
fn the_card_and_the_narration_count_the_instances() {
    let mut state = fleet(30, 3);
    go_to(&mut state, 500);
    let told = |state: &AppState| headline(state.timeline()).unwrap().sentence.text();
    press(&mut state, Verb::Crash, "ann#30");
    assert_eq!(told(&state), "ann#30 crashed.");

    let (view, settings) = (state.world().consumer("ann", 0).unwrap(), state.scenario().consumers[0].clone());
    assert_eq!(status(&settings, &view), "1 down · 3 working");
    let grid = Grid::new(&settings, &view.instances);
    assert_eq!((grid.columns, grid.rows), (10, 3));
    assert_eq!(grid.strokes(Some(State::Down)), "M95 29v-8");
    let corners = [[0.0, 0.0], [1.0, 0.0], [0.05, 0.5], [1.0, 1.0]];
    assert_eq!(corners.map(|point| Grid::number_at(10, 30, point)), [1, 10, 11, 30]);

    press(&mut state, Verb::Crash, "ann");
    assert!(told(&state).starts_with("29 instances of ann crashed"), "{}", told(&state));
}

#[test]
fn the_slider_can_stand_at_any_size() {
    for size in [1, 20, 37, 1000] {
        let stops = stops(size);
        assert!(stops.contains(&size) && stops.is_sorted_by(|one, next| one < next));
        assert_eq!((stops[0], stops[stops.len() - 1]), (1, 1000));
    }
}

#[test]
fn the_results_have_a_line_for_the_card_and_the_file_has_each_instance() {
    let mut state = fleet(3, 4);
    go_to(&mut state, 5000);
    let [ann] = &Results::of(state.timeline()).consumers[..] else { panic!("one line for the card") };
    assert!(ann.meaning.ends_with("its 3 instances, which did from 1 to 2 each."), "{}", ann.meaning);
    assert!(ann.behind[0].words.text().ends_with("by ann#1"));
    assert!(results_csv(state.world()).contains("\"instance\",\"ann#3\",\"done\",1\r\n"));
}

#[test]
fn a_range_of_instances_says_how_many_workers_are_enough() {
    let mut scenario = fleet(1, 100).draft();
    scenario.latency_ms = 0;
    let axes = vec![Axis { knob: Knob::Instances, card: None, values: vec![1, 10, 30, 100, 1000] }];
    let mut drains = Vec::new();
    TryRange { scenario: scenario.into(), axes }
        .run(&mut |it| drains.extend(it.figures.stats.drain_ms))
        .unwrap();
    assert_eq!(drains, [100_000, 10_000, 4000, 1000, 1000]);
}
