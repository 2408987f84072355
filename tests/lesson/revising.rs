use serde_json::{Value, json};
use warren::lesson::{Lesson, Rehearsal, parse_value, prove, value_text, with_value};
use warren::scenario::{NodeId, NodeKind, Scenario};

use crate::{lesson, publish, work_queue};

const EVERY_FIELD: &str = include_str!("fixtures/version-1.json");

fn start_of(lesson: &Lesson, index: usize) -> Scenario {
    (*Rehearsal::at_start_of(lesson, index).unwrap().board.document()).clone()
}

/// Edits the board of a step, which must then start from just that.
fn edit(lesson: &mut Lesson, index: usize, change: impl FnOnce(&mut Scenario)) {
    let from = start_of(lesson, index);
    let mut to = from.clone();
    change(&mut to);
    lesson.keep_board_edit(index, &from, &to);
    assert_eq!(start_of(lesson, index), to);
}

fn add_queue(board: &mut Scenario) {
    board.add_node(NodeKind::Queue, None);
}

#[test]
fn a_lesson_is_written_as_it_was_read() {
    let lesson = Lesson::read(EVERY_FIELD).unwrap();
    assert_eq!(Lesson::read(&lesson.write()), Ok(lesson));
}

#[test]
fn a_released_draft_opens_whole_however_far_from_valid() {
    let lesson = Lesson::read_draft(include_str!("fixtures/draft-1.json")).unwrap();
    let step = json!(lesson.steps[0]);
    assert_eq!(step["goal"]["when"], json!(["redy emails = 1", "done >= 1"]));
    assert_eq!(step["settings"][0]["values"], json!(["auto"]));
    assert_eq!(step["question"]["answers"], json!([{ "right": true }, {}]));
    assert_eq!(lesson.validate().unwrap_err().path, "id");
    assert_eq!(Lesson::read_draft(&lesson.to_json()), Ok(lesson));
}

#[test]
fn an_edit_of_any_steps_board_is_kept_and_leaves_earlier_steps_alone() {
    for index in 0..3 {
        let mut lesson = Lesson::read(EVERY_FIELD).unwrap();
        edit(&mut lesson, index, add_queue);
        edit(&mut lesson, index, |board| board.publishers[0].mandatory = true);
        let has_queue = [0, 1, 2].map(|at| start_of(&lesson, at).queue("queue-1").is_some());
        assert_eq!(has_queue, [[true, true, false], [false, true, false], [false, false, true]][index]);
        assert_eq!(prove(&lesson), []);
    }
}

#[test]
fn a_later_edit_move_does_not_take_a_new_card_away_again() {
    let mut lesson = Lesson::read(EVERY_FIELD).unwrap();
    edit(&mut lesson, 2, add_queue);
    let end = Rehearsal::at_end_of(&lesson, 2).unwrap().board.document();
    assert!(end.queue("queue-1").is_some() && end.queue("audit").is_some());
}

#[test]
fn a_field_changed_twice_is_one_setup_move_and_a_moved_card_is_none() {
    let mut lesson = lesson(work_queue("by-hand"), json!([{}, { "restart": true, "setup": [publish()] }]));
    for prefetch in [2, 3] {
        edit(&mut lesson, 1, |board| {
            *board = with_value(board, "consumers/worker/prefetch", &prefetch.into()).unwrap()
        });
    }
    edit(&mut lesson, 1, |board| board.set_position(&NodeId::new(NodeKind::Queue, "emails"), [7, 7]));
    let set = json!({ "set": { "path": "consumers/worker/prefetch", "to": 3 } });
    assert_eq!(json!(lesson.steps[1].setup), json!([set, publish()]));
}

#[test]
fn moves_goals_and_claims_follow_a_renamed_card() {
    let mut lesson = Lesson::read(EVERY_FIELD).unwrap();
    for (kind, name, to) in [(NodeKind::Consumer, "worker", "mailer"), (NodeKind::Queue, "emails", "mail")] {
        edit(&mut lesson, 1, |board| board.rename(&NodeId::new(kind, name), &to.into()));
    }
    assert_eq!(json!(lesson.steps[0].goal), json!({ "when": ["ready mail >= 1"] }));
    assert_eq!(prove(&lesson), []);
}

#[test]
fn a_removed_choice_takes_its_label_with_it() {
    let mut lesson = Lesson::read(EVERY_FIELD).unwrap();
    let setting = &mut lesson.steps[1].settings[0];
    setting.add_choice("never".into());
    setting.remove_choice(0);
    assert_eq!([0, 1].map(|index| setting.label_of(index)), ["late", "never"]);
    assert_eq!(lesson.validate(), Ok(()));
}

#[test]
fn a_value_reads_back_from_the_text_that_shows_it() {
    for value in
        [json!("auto"), json!("3000"), json!(3000), json!(""), json!(" a"), Value::Null, json!({ "a": [1] })]
    {
        assert_eq!(parse_value(&value_text(&value)), value);
    }
}
