use warren::sim::{Action, Verb};
use warren::state::opening::Content;
use warren::state::{Dialog, EditMsg, Outcome, SourceMsg, first_visit};

use super::browser::{Memory, Tab};

fn typing(from: &str, to: &str) -> Tab {
    let mut tab = Tab::new(&Memory::default());
    tab.offer(Content::board(first_visit()).into());
    tab.send(Dialog::Source);
    tab.send(SourceMsg::Type(tab.state.scenario().write().replace(from, to)));
    assert!(tab.state.typed_source().is_some());
    tab
}

#[test]
fn applied_text_does_not_come_back_after_undo() {
    let mut tab = typing("Welcome", "Farewell");
    assert_eq!(tab.send(SourceMsg::Apply), Outcome::Done);
    tab.send(EditMsg::Undo);
    assert_eq!((tab.state.typed_source(), &tab.state.dialog), (None, &None));
}

#[test]
fn typed_text_outlives_a_reload_and_an_edit_and_says_when_it_is_overtaken() {
    let mut tab = typing("\"title\"", "oops");
    tab.reload();
    assert!(!tab.state.source_is_overtaken(&tab.state.scenario().write()));
    tab.add_queue("later");
    assert!(tab.state.typed_source().unwrap().contains("oops"));
    assert!(tab.state.source_is_overtaken(&tab.state.scenario().write()));
}

#[test]
fn a_yes_to_recreating_finishes_the_apply() {
    let mut tab = typing("\"topic\"", "\"fanout\"");
    tab.send(warren::state::PlaybackMsg::Act(Action::new(Verb::Publish, "shop")));
    assert_eq!(tab.send(SourceMsg::Apply), Outcome::Refused);
    tab.press_last_notice();
    assert_eq!((tab.state.typed_source(), &tab.state.dialog), (None, &None));
}
