//! The older spellings of messages, until their callers send the messages themselves.

use super::{read, send, update};
use crate::broker::Name;
use crate::scenario::{NodeId, Problem, Scenario};
use crate::sim::{Action, Edit, Playground};
use crate::state::{AppState, Dialog, EditMsg, Msg, Notice, Outcome, PlaybackMsg, Selection};

pub fn open(scenario: Scenario) -> bool {
    Playground::new(scenario).map(open_playground).map_err(|problem| fail(problem.to_string())).is_ok()
}

pub fn open_playground(playground: Playground) {
    send(Msg::Open(Box::new(playground)));
}

pub fn with_playground<T>(change: impl FnOnce(&mut Playground) -> T) -> T {
    update(|state| {
        state.revision += 1;
        change(&mut state.playground)
    })
}

pub fn act(action: Action) -> bool {
    send(PlaybackMsg::Act(action)).is_done()
}

pub fn draft() -> Scenario {
    read(AppState::draft)
}

pub fn edit(scenario: Scenario) -> bool {
    apply(scenario.into())
}

pub fn apply(edit: Edit) -> bool {
    send(edit).is_done()
}

pub fn try_apply(edit: Edit) -> Result<bool, Problem> {
    match send(EditMsg::Try(Box::new(edit))) {
        Outcome::Invalid(problem) => Err(problem),
        outcome => Ok(outcome.is_done()),
    }
}

pub fn rename(node: &NodeId, to: Name) -> bool {
    send(EditMsg::Rename(node.clone(), to)).is_done()
}

pub fn undo() {
    send(EditMsg::Undo);
}

pub fn redo() {
    send(EditMsg::Redo);
}

pub fn reset() {
    send(PlaybackMsg::Reset);
}

pub fn set_playing(playing: bool) {
    send(PlaybackMsg::SetPlaying(playing));
}

pub fn seek_step(step: u64) {
    send(PlaybackMsg::SeekStep(step));
}

pub fn step() {
    send(PlaybackMsg::Step);
}

pub fn select(selection: Selection) {
    send(Msg::Select(selection));
}

pub fn inspect(selection: Selection) {
    send(Msg::Inspect(selection));
}

pub fn show_dialog(dialog: Dialog) {
    send(Msg::ShowDialog(dialog));
}

pub fn close_dialog() {
    send(Msg::CloseDialog);
}

pub fn say(text: String) {
    send(Notice::plain(text));
}

pub fn fail(text: String) {
    send(Notice::error(text));
}
