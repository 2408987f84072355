use warren::calls::{RecordMoves, Request};
use warren::lesson::{Lesson, Move, MoveList};
use warren::scenario::NodeKind;
use warren::sim::{Edit, Verb};
use warren::state::lesson::{Activity, Draft, DraftMsg, LessonEffect, LessonMsg};
use warren::state::{AppState, EditMsg, Effect, Msg, first_visit};

use crate::lesson::press;

fn writing() -> AppState {
    let mut state = AppState::default();
    assert!(state.apply(DraftMsg::Open(Lesson::on_board(first_visit()).to_json())).is_done());
    state
}

fn draft(state: &AppState) -> &Draft {
    state.lessons.draft().unwrap()
}

fn type_text(state: &mut AppState, text: &str) {
    let (mut lesson, index) = (Lesson::clone(&draft(state).lesson), draft(state).index);
    lesson.steps[index].text = text.into();
    state.apply(DraftMsg::Revise(Box::new(lesson), Some(format!("text {index}"))));
}

fn texts(state: &AppState) -> Vec<&str> {
    draft(state).lesson.steps.iter().map(|step| step.text.as_str()).collect()
}

pub fn add_queue(state: &mut AppState) {
    let mut board = state.draft();
    board.add_node(NodeKind::Queue, None);
    assert!(state.apply(Edit::from(board)).is_done());
}

fn has_queue(state: &AppState) -> bool {
    state.playground.document().queue("queue-1").is_some()
}

/// Does the worker's part.
fn stop_recording(state: &mut AppState) -> bool {
    state.apply(DraftMsg::StopRecording);
    let Some(Effect::Lesson(LessonEffect::Record { lesson, step, list, first, run })) = state
        .take_effects()
        .into_iter()
        .rfind(|it| matches!(it, Effect::Lesson(LessonEffect::Record { .. })))
    else {
        panic!("nothing was sent to be recorded");
    };
    let recording = RecordMoves { lesson: lesson.clone(), step, list, first, run }.run(&mut |()| ());
    state
        .apply(DraftMsg::Recorded(lesson, recording.map(Box::new).map_err(|error| error.to_string())))
        .is_done()
}

#[test]
fn an_edit_of_the_board_stays_through_recording_other_steps_and_a_preview() {
    let mut state = writing();
    add_queue(&mut state);
    for msg in [
        DraftMsg::StartRecording(MoveList::Solution),
        DraftMsg::ShowStep(0),
        DraftMsg::AddStep,
        DraftMsg::Preview,
    ] {
        state.apply(msg);
        assert!(has_queue(&state));
    }
    assert!(draft(&state).lesson.scenario.queue("queue-1").is_some());
}

#[test]
fn undo_takes_back_one_field_or_one_edit_of_the_board_at_a_time() {
    let mut state = writing();
    type_text(&mut state, "o");
    type_text(&mut state, "one");
    add_queue(&mut state);
    state.apply(DraftMsg::AddStep);
    type_text(&mut state, "two");
    for (expected, queue) in
        [(vec!["one", ""], true), (vec!["one"], true), (vec!["one"], false), (vec![""], false)]
    {
        assert!(state.can_undo());
        state.apply(EditMsg::Undo);
        assert_eq!((texts(&state), has_queue(&state)), (expected, queue));
    }
    for _ in 0..4 {
        state.apply(EditMsg::Redo);
    }
    assert_eq!((texts(&state), has_queue(&state)), (vec!["one", "two"], true));
}

#[test]
fn a_deleted_step_comes_back_without_reverting_later_edits() {
    let mut state = writing();
    type_text(&mut state, "one");
    state.apply(DraftMsg::AddStep);
    type_text(&mut state, "two");
    state.apply(DraftMsg::DeleteStep);
    type_text(&mut state, "one, revised");
    let (notice, _) = state.notices.iter().last().unwrap();
    state.apply(Msg::PressNotice(notice, 0));
    assert_eq!(texts(&state), ["one, revised", "two"]);
}

#[test]
fn a_refused_recording_goes_on_and_an_edit_in_it_belongs_to_the_solution() {
    let mut state = writing();
    state.apply(DraftMsg::StartRecording(MoveList::Solution));
    assert!(!stop_recording(&mut state));
    assert_eq!(draft(&state).activity, Activity::Recording(MoveList::Solution));
    add_queue(&mut state);
    assert!(stop_recording(&mut state));
    assert!(draft(&state).step().goal.is_some() && !has_queue(&state));

    state.apply(DraftMsg::Design(MoveList::Solution, 0));
    add_queue(&mut state);
    let Move::Edit(design) = &draft(&state).step().solution[0] else { panic!("the first move is no edit") };
    assert!(design.queue("queue-2").is_some());
}

#[test]
fn recorded_setup_is_played_before_the_learner_takes_over() {
    let mut state = writing();
    state.apply(DraftMsg::StartRecording(MoveList::Setup));
    press(&mut state, Verb::Publish, &first_visit().publishers[0].name);
    assert!(stop_recording(&mut state));
    state.apply(DraftMsg::Preview);
    assert_eq!((state.world().ledger().published, &draft(&state).step().goal), (1, &None));
}

#[test]
fn a_preview_saves_no_progress_and_changes_no_draft() {
    let mut state = writing();
    let lesson = draft(&state).lesson.clone();
    state.take_effects();
    state.apply(DraftMsg::Preview);
    add_queue(&mut state);
    state.apply(LessonMsg::Next);
    state.apply(DraftMsg::EndPreview);
    assert_eq!((state.take_effects(), &draft(&state).lesson), (vec![], &lesson));
}

#[test]
fn a_reload_goes_on_with_the_same_step_and_its_recording() {
    let mut state = writing();
    state.apply(DraftMsg::AddStep);
    state.apply(DraftMsg::StartRecording(MoveList::Solution));
    add_queue(&mut state);
    press(&mut state, Verb::Publish, "shop");
    assert_eq!(state.recorded_so_far(), ["Edit the board", "Press Publish on shop"]);
    state.apply(LessonMsg::Remember);
    let place = state.take_effects().into_iter().rev().find_map(|effect| match effect {
        Effect::Lesson(LessonEffect::SavePlace { place, .. }) => Some(place),
        _ => None,
    });
    let mut again = AppState::default();
    again.apply(DraftMsg::Open(draft(&state).lesson.to_json()));
    again.apply(LessonMsg::Return(place.unwrap()));
    assert_eq!(again.recorded_so_far(), state.recorded_so_far());
    assert!(stop_recording(&mut state) && stop_recording(&mut again));
    assert_eq!((draft(&again).index, &draft(&again).lesson), (1, &draft(&state).lesson));
}

#[test]
fn a_change_of_design_restarts_the_recording_of_a_step_that_restarts() {
    let mut lesson = Lesson::on_board(first_visit());
    lesson.steps[0].restart = true;
    let mut state = AppState::default();
    state.apply(DraftMsg::Open(lesson.to_json()));
    state.apply(DraftMsg::StartRecording(MoveList::Solution));
    press(&mut state, Verb::Publish, "shop");
    add_queue(&mut state);
    assert_eq!(state.world().ledger().published, 0);
    assert!(stop_recording(&mut state));
}
