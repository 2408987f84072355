//! Programs in the page: adding and editing them, and the panel that shows one's code.
//!
//! Each keystroke in the editor is an edit of the document, so it is saved, shared and undone like any other. No run
//! depends on the text, as a process keeps the code that it was started with.

mod adding;
mod declared;
mod marks;
mod running;

use std::rc::Rc;

use super::{AppState, Msg, Outcome, Pending, Place, Selection, TypingMsg};
use crate::broker::{Millis, Name};
use crate::present::board::live::Drawing;
use crate::present::forms::labels::{self, Label};
use crate::present::forms::{self, Names, Refusal, Subject};
use crate::present::programs::{Role, program_in_paste};
use crate::scenario::{Language, NodeId, NodeKind, Program, Scenario};
use crate::sim::{Cause, Edit, EditError};

#[derive(Default)]
pub struct ProgramsState {
    /// The program whose code is docked beside the board.
    pub open: Option<Name>,
    /// The board with what its programs have declared.
    pub drawing: Drawing,
    /// The state's revision and the world's board version that were drawn.
    drawn: Option<(u32, u64)>,
    /// The state's `opened`, and the document, when this last followed them.
    followed: (u32, Rc<Scenario>),
    cause: Option<marks::ShownCause>,
    /// Goes up whenever a line is asked for.
    lines_sought: u32,
    pub(super) running: running::Running,
}

#[derive(Clone, Debug)]
pub enum ProgramMsg {
    AddStarter(Language, Role),
    /// With a sentence for each file that came along and gets no card.
    Bring(Vec<Program>, Vec<String>),
    Open(Name),
    Close,
    /// The whole text of a program.
    Type(Name, String),
    /// Enters text in a row of a program's settings.
    Set(Name, &'static Label, String),
    /// Makes a queue or an exchange that a program declared part of the document.
    Adopt(NodeId),
    /// Shows the line behind an event of this time.
    ShowCause(Cause, Millis),
    /// The reader agrees to run whatever code came with the open document.
    Allow,
    /// A runtime is this many percent of the way here, or with `None` no longer on its way.
    Loading(Option<(Language, u8)>),
    /// The turn that the run awaited is at hand.
    Supplied,
}

impl From<ProgramMsg> for Msg {
    fn from(msg: ProgramMsg) -> Self {
        Self::Program(msg)
    }
}

fn subject_of(name: &Name) -> Subject {
    Subject::Node(NodeKind::Program.named(name))
}

/// Where text waits that was typed into a setting of a program, wherever its field is.
pub fn setting_place(name: &Name, label: &Label) -> Place {
    Place::Setting(subject_of(name), format!("/{}", label.id))
}

fn source_place(name: &str) -> Place {
    Place::Named(format!("source of {name}"))
}

/// Someone may paste their own program over a starter. Its language and marker would then make the ledger lie, so
/// they follow the text, unless the marker was set to something other than Warren's suggestion.
fn rewrite(program: &mut Program, text: &str) {
    let has_suggested_marker = program.suggested_marker().unwrap_or_default() == program.work_marker;
    let language_in = |text: &str| program_in_paste(text).map(|pasted| pasted.language);
    program.language =
        language_in(text).filter(|it| Some(*it) != language_in(&program.source)).unwrap_or(program.language);
    program.source = text.into();
    if has_suggested_marker {
        program.work_marker = program.suggested_marker().unwrap_or_default();
    }
}

impl AppState {
    pub(super) fn apply_program(&mut self, msg: ProgramMsg) -> Outcome {
        match msg {
            ProgramMsg::AddStarter(language, role) => return self.add_starter(language, role),
            ProgramMsg::Bring(programs, left_out) => return self.bring_programs(programs, left_out),
            ProgramMsg::Open(name) => {
                self.select(Selection::Node(NodeKind::Program.named(&name)));
                self.open_program(name);
            }
            ProgramMsg::Close => self.programs.open = None,
            ProgramMsg::Type(name, text) => self.type_program(&name, text),
            ProgramMsg::Set(name, label, text) => {
                let subject = subject_of(&name);
                let rows = forms::rows(&mut self.draft(), &subject, &Names::default());
                if let Some(row) = rows.into_iter().find(|row| row.of == label) {
                    self.apply_typing(TypingMsg::Enter { subject, row, text });
                }
            }
            ProgramMsg::Adopt(node) => return self.adopt(&node),
            ProgramMsg::ShowCause(cause, at) => self.show_cause(cause, at),
            ProgramMsg::Allow => self.allow_programs(),
            ProgramMsg::Loading(loading) => self.programs.running.loading = loading,
            ProgramMsg::Supplied => self.take_owed_steps(),
        }
        Outcome::Done
    }

    fn open_program(&mut self, name: Name) {
        (self.programs.open, self.code_open, self.drawer_open) = (Some(name), false, false);
    }

    /// What was typed into a program's editor and is not in the document yet.
    pub fn unapplied_source(&self, name: &str) -> Option<&Pending> {
        self.typing.at(&source_place(name))
    }

    /// Whatever was typed for a program and refused, so that Run would start something other than what is shown.
    fn unapplied_for(&self, name: &Name) -> Option<&Pending> {
        let arguments = self.typing.at(&setting_place(name, labels::PROGRAM_ARGS));
        self.unapplied_source(name).or(arguments.filter(|typed| typed.refusal.is_some()))
    }

    fn type_program(&mut self, name: &Name, text: String) {
        let mut draft = self.draft();
        let Some(program) = draft.program_mut(name) else { return };
        let over = program.source.to_string();
        match self.lesson {
            // A lesson has chosen the language and the marker.
            Some(_) => program.source = text.as_str().into(),
            None => rewrite(program, &text),
        }
        let edit = Edit { merge_key: Some(format!("source of {name}").into()), ..draft.into() };
        let (place, label) = (source_place(name), format!("Code of {name}"));
        match self.make_edit(edit) {
            Ok(()) if self.typing.at(&place).is_none() => {}
            Ok(()) => self.apply_typing(TypingMsg::Discard(place)),
            Err(error) => {
                // It is entered by itself once the replay has ended.
                let refusal = (error != EditError::Busy).then(|| Refusal::of(&error));
                self.apply_typing(TypingMsg::Keep(Pending { place, label, text, over, refusal }));
            }
        }
    }

    /// Runs after every message.
    pub(super) fn follow_programs(&mut self) {
        self.enter_waiting_sources();
        let board = self.scenario();
        let (opened, before) = std::mem::replace(&mut self.programs.followed, (self.opened, board.clone()));
        if opened != self.opened {
            self.programs.drawing = Drawing::default();
            // A lesson opens a board for each step.
            self.programs.open.take_if(|name| self.lesson.is_none() || board.program(name).is_none());
        }
        self.programs.open = self.programs.open.take().filter(|_| !self.code_open).and_then(|name| {
            match subject_of(&name).after_edit(&before, &board)? {
                Subject::Node(node) => Some(node.name),
                Subject::Scenario | Subject::Several(_) | Subject::Binding(_) => None,
            }
        });
    }

    fn enter_waiting_sources(&mut self) {
        if self.is_replaying() || self.typing.status().is_none() {
            return;
        }
        for program in &self.scenario().programs {
            if let Some(Pending { text, refusal: None, .. }) = self.unapplied_source(&program.name) {
                self.type_program(&program.name, text.clone());
            }
        }
    }
}

impl ProgramsState {
    /// While the panel is open, it shows whichever program was selected last.
    pub(super) fn follow(&mut self, selection: &Selection) {
        if let (Some(open), Selection::Node(NodeId { kind: NodeKind::Program, name })) =
            (&mut self.open, selection)
        {
            *open = name.clone();
        }
    }
}
