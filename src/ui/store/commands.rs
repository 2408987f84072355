//! What buttons do. Each command shows its own errors, and says whether it worked.

use std::rc::Rc;

use super::{Dialog, Notice, Selection, State, Tone, read, update};
use crate::broker::Name;
use crate::scenario::{NodeId, Problem, Scenario};
use crate::sim::{Action, Edit, EditError, Playground, Verb};

/// The scene of a first visit.
pub fn first_visit() -> Scenario {
    Scenario::read(include_str!("first_visit.json")).expect("the first scene is valid")
}

/// Opens a different document, playing if `autoplay` is on. It leaves the lesson slot alone.
pub fn open(scenario: Scenario) -> bool {
    Playground::new(scenario).map(open_playground).map_err(|problem| fail(problem.to_string())).is_ok()
}

pub fn open_playground(playground: Playground) {
    update(|state| {
        state.playground = playground;
        state.opened += 1;
        state.revision += 1;
        state.playing = state.options.autoplay;
        state.selection = Selection::None;
        state.probe = None;
        state.drawer_open = false;
        drop_passing_notices(state);
    });
}

/// For seeking, replaying and whatever else has no command of its own.
pub fn with_playground<T>(change: impl FnOnce(&mut Playground) -> T) -> T {
    update(|state| {
        state.revision += 1;
        change(&mut state.playground)
    })
}

pub fn act(action: Action) -> bool {
    let stays_paused = update(|state| {
        drop_passing_notices(state);
        state.playing |= state.options.play_on_act;
        !state.playing
    });
    if stays_paused && action.action == Verb::Publish {
        say("Time stands still. Play, or step forward, to send it.".into());
    }
    with_playground(|playground| playground.act(action)).map_err(|problem| fail(problem.cause)).is_ok()
}

/// A copy of the board at the playhead, to change and pass to [`edit`].
pub fn draft() -> Scenario {
    let mut scenario = read(|state| Scenario::clone(&state.scenario()));
    scenario.place_missing();
    scenario
}

/// Where RabbitMQ would refuse the change, it says so and offers to recreate the node.
pub fn edit(scenario: Scenario) -> bool {
    apply(scenario.into())
}

/// [`edit`] with a rename or a merge key.
pub fn apply(edit: Edit) -> bool {
    try_apply(edit).map_err(|problem| fail(problem.to_string())).unwrap_or(false)
}

/// [`apply`] for a form, which shows an invalid value beside its field. `Ok(false)`: it offered to recreate.
pub fn try_apply(mut edit: Edit) -> Result<bool, Problem> {
    edit.scenario.place_missing();
    match with_playground(|playground| playground.edit(edit.clone())) {
        Ok(()) => {
            update(drop_passing_notices);
            return Ok(true);
        }
        Err(EditError::Invalid(problem)) => return Err(problem),
        Err(EditError::NeedsRecreate { node, reply_text, messages }) => {
            let cost = match messages {
                0 => String::new(),
                1 => " Its message will be dropped.".into(),
                _ => format!(" Its {messages} messages will be dropped."),
            };
            let text = format!(
                "RabbitMQ cannot change this in place. Delete the {node} and declare it again?{cost} It says: {reply_text}"
            );
            let recreate = move || _ = apply(Edit { recreate: true, ..edit.clone() });
            Notice::new(Tone::Warn, text).button("Recreate", recreate).show();
        }
    }
    Ok(false)
}

/// The node keeps its messages, its wires and the selection.
pub fn rename(node: &NodeId, to: Name) -> bool {
    let mut scenario = draft();
    scenario.rename(node, &to);
    let renamed = apply(Edit { renamed: Some((node.clone(), to.clone())), ..scenario.into() });
    if renamed && read(|state| state.selected_node() == Some(node)) {
        select(Selection::Node(NodeId { kind: node.kind, name: to }));
    }
    renamed
}

pub fn undo() {
    with_playground(Playground::undo);
    update(drop_passing_notices);
}

pub fn redo() {
    with_playground(Playground::redo);
}

pub fn reset() {
    with_playground(Playground::reset);
}

pub fn set_playing(playing: bool) {
    update(|state| state.playing = playing);
}

/// Pauses just after a step, such as the one of an event.
pub fn seek_step(step: u64) {
    set_playing(false);
    with_playground(|playground| playground.timeline_mut().seek_step(step));
}

/// Pauses and takes the next step, however far off it is.
pub fn step() {
    set_playing(false);
    with_playground(|playground| playground.timeline_mut().step());
}

pub fn select(selection: Selection) {
    update(|state| (state.selection, state.selections) = (selection, state.selections + 1));
}

/// Selects, and pulls out the side panel where it is a drawer.
pub fn inspect(selection: Selection) {
    select(selection);
    update(|state| state.drawer_open = true);
}

pub fn show_dialog(dialog: Dialog) {
    update(drop_passing_notices);
    update(|state| state.dialog = Some(dialog));
}

pub fn close_dialog() {
    update(|state| state.dialog = None);
}

pub fn say(text: String) {
    Notice::new(Tone::Plain, text).show();
}

pub fn fail(text: String) {
    Notice::new(Tone::Bad, text).show();
}

fn drop_passing_notices(state: &mut State) {
    state.notices.retain(|notice| notice.sticky);
}

impl Notice {
    pub fn new(tone: Tone, text: String) -> Self {
        Self { text, tone, button: None, sticky: false }
    }

    /// Pressing it also dismisses the notice.
    pub fn button(self, label: &'static str, on_press: impl Fn() + 'static) -> Self {
        Self { button: Some((label, Box::new(on_press))), ..self }
    }

    pub fn sticky(self) -> Self {
        Self { sticky: true, ..self }
    }

    pub fn show(self) {
        update(|state| {
            state.notices.retain(|shown| shown.sticky && shown.text != self.text);
            state.notices.push(Rc::new(self));
        });
    }

    pub fn dismiss(self: &Rc<Self>) {
        update(|state| state.notices.retain(|shown| !Rc::ptr_eq(shown, self)));
    }
}
