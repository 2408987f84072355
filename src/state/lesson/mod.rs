//! The lesson being played or written.

mod coding;
mod draft;
mod place;
mod playing;
mod session;
mod workbook;
mod writing;

use std::rc::Rc;

pub use coding::CodingMsg;
pub use draft::{Activity, Draft, Findings};
pub use place::{LessonResult, Place, progress_key};
pub use playing::LessonMsg;
pub use session::{Attempt, Pace, Phase, Session};
pub use workbook::{Sheet, Workbook};
pub use writing::DraftMsg;

use super::{AppState, Mode};
use crate::broker::Name;
use crate::lesson::{Lesson, Move, MoveList};
use crate::scenario::{Language, Scenario};
use crate::sim::{Moment, Playground, Run, Verb};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LessonSource {
    /// By id.
    BuiltIn(Name),
    /// The text of a lesson file.
    Text(Name),
    /// The one in the editor, whether it is being written or previewed.
    Draft,
}

#[derive(Default)]
pub struct LessonState {
    /// With a draft, this is its preview.
    session: Option<Session>,
    draft: Option<Draft>,
    /// Goes up whenever the panel has something else to show.
    pub revision: u32,
    /// The mode that comes back when the lesson is closed.
    pub(super) mode_before: Option<Mode>,
    /// Goes up when a different draft is opened.
    pub(super) drafts_opened: u32,
}

impl LessonState {
    pub fn session(&self) -> Option<&Session> {
        self.session.as_ref()
    }

    /// The program that the lesson's own panel has an editor for.
    pub fn program(&self) -> Option<&Name> {
        Some(&self.session()?.step()?.program.as_ref()?.name)
    }

    /// The card that the learner is to use first in this step.
    pub fn subject(&self) -> Option<&Name> {
        let pressed = self.session()?.step()?.solution.iter().find_map(|next| match next {
            Move::Do(action) => Some(&action.target),
            _ => None,
        });
        pressed.or(self.program())
    }

    pub fn draft(&self) -> Option<&Draft> {
        self.draft.as_ref()
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum LessonEffect {
    /// Answered by [`LessonMsg::Return`], if this browser remembers the lesson.
    LoadPlace { key: String },
    /// The same, for progress that a host vouches for. A place with other progress is out of date.
    LoadPlaceAt { key: String, marks: String },
    /// Stores where a learner is, under the lesson's progress key.
    SavePlace { key: String, place: Box<Place> },
    /// Stores a finished step. `score` is there once the lesson is complete.
    SaveProgress { key: String, marks: String, score: Option<usize> },
    /// Answered by [`CodingMsg::Loaded`].
    LoadSheets { key: String, steps: usize },
    /// Each is stored apart from the place and from the others, so that another tab cannot undo it.
    SaveSheet { key: String, sheet: Sheet },
    /// For every lesson.
    SaveLanguage(Language),
    /// Answered by [`DraftMsg::Proved`].
    Prove(Rc<Lesson>),
    /// Answered by [`DraftMsg::Recorded`].
    Record { lesson: Rc<Lesson>, step: usize, list: MoveList, first: Box<Scenario>, run: Run },
}

impl AppState {
    /// Notices a goal being met, and keeps an author's edit of the board. It runs after every message.
    pub(super) fn follow_board_in_lesson(&mut self) {
        match self.lessons.session {
            Some(_) => self.follow_learner(),
            None => self.follow_author(),
        }
    }

    /// Leaves the board as it is, free to edit.
    pub(super) fn close_lesson(&mut self) {
        self.lessons.revision += 1;
        self.remember_place();
        (self.lessons.session, self.lessons.draft, self.lesson) = (None, None, None);
        if let Some(mode) = self.lessons.mode_before.take() {
            let options = &mut self.options;
            (options.mode, options.verbs, options.locked, options.play_on_act) = (mode, None, false, false);
            self.playground_mut().set_floor_at(Moment::default());
        }
    }

    /// Opens a board at the start of a step, before which time does not go back.
    fn open_step_board(&mut self, mut board: Playground) {
        board.set_floor();
        self.open(board);
        self.playing = false;
    }

    /// Narrows the page to what a step offers, and pauses it.
    fn offer(&mut self, mode: Mode, verbs: Option<Vec<Verb>>, locked: bool) {
        let options = &mut self.options;
        self.lessons.mode_before.get_or_insert(options.mode);
        (options.mode, options.verbs, options.locked, options.play_on_act) = (mode, verbs, locked, true);
        self.playing = false;
    }
}
