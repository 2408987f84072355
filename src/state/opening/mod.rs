//! Opening something in place of what is open, by any route, and keeping the address bar true to it.
//!
//! A route names what is [`Wanted`]. The page saves, fetches whatever that needs, and offers it as [`Incoming`].
//! If work is still unsaved then, the user is asked first.

mod reading;

use std::rc::Rc;

pub use reading::{
    Content, DefinitionsFile, Reading, fragment_of_example, fragment_of_lesson, is_meant_to_open,
};

use super::keeping::{Document, Key, Origin};
use super::panels::ReplayEnd;
use super::{AppState, Dialog, Effect, LessonSource, Msg, Notice, Outcome, PageOption, Tone};
use crate::scenario::{Link, Problem, Scenario, read_json};
use crate::sim::Playground;

/// Browsers refuse much longer addresses.
const LONGEST_FRAGMENT: usize = 500_000;

#[derive(Clone, Debug, PartialEq)]
pub enum Wanted {
    Blank,
    Example,
    /// The example with a program in place of its consumers.
    OwnCode,
    /// The playground that was opened last, or else the example.
    Latest,
    Saved(Key),
    /// A built-in lesson, by its id.
    Lesson(String),
    /// A board of the gallery, by its id.
    Gallery(String),
    /// A new draft, from the text of a lesson.
    Draft(String),
    /// What a file or the clipboard holds, and how to name that in an error.
    Text {
        name: String,
        text: String,
    },
    /// A board made from definitions, and the sentence that sums up the import.
    Imported(Rc<Scenario>, Tone, String),
}

pub struct Incoming {
    pub content: Content,
    pub origin: Origin,
    /// The address's fragment, if that is what names it.
    pub fragment: Option<String>,
    /// In a frame they stay in force. In a tab they last only until something else is opened.
    pub options: Vec<PageOption>,
    /// To show once it is open.
    pub notice: Option<Notice>,
}

impl From<Content> for Incoming {
    fn from(content: Content) -> Self {
        Self { content, origin: Origin::Fresh, fragment: None, options: Vec::new(), notice: None }
    }
}

pub enum OpenMsg {
    /// Something is being fetched, which overtakes whatever was being fetched before.
    Begin,
    /// Opens it, unless that would lose work. One that cannot be opened gives [`Outcome::Invalid`].
    Offer(Box<Incoming>),
    /// Opens it without a question, as a host page may.
    Force(Box<Incoming>),
    /// The yes to [`Dialog::Unsaved`]. Closing the dialog is the no.
    Discard,
}

impl From<OpenMsg> for Msg {
    fn from(msg: OpenMsg) -> Self {
        Self::Opening(msg)
    }
}

#[derive(Default)]
pub struct Opening {
    /// Goes up with each [`OpenMsg::Begin`].
    pub begun: u32,
    /// What [`Dialog::Unsaved`] asks about.
    waiting: Option<Box<Incoming>>,
    /// The fragment that names what is open, or nothing.
    fragment: String,
    /// The values that the address's options have displaced.
    pub(super) displaced: Vec<PageOption>,
    /// Whether the run that came with what is open could be read, if one came.
    run: Option<Result<(), String>>,
}

impl Opening {
    pub fn fragment(&self) -> &str {
        &self.fragment
    }
}

impl AppState {
    pub(super) fn apply_opening(&mut self, msg: OpenMsg) -> Outcome {
        match msg {
            OpenMsg::Begin => self.opening.begun += 1,
            OpenMsg::Offer(incoming) if self.would_lose_work(&incoming) => {
                self.opening.waiting = Some(incoming);
                self.show_dialog(Dialog::Unsaved);
                return Outcome::Refused;
            }
            OpenMsg::Offer(incoming) | OpenMsg::Force(incoming) => {
                return self.admit(*incoming).map_or_else(Outcome::Invalid, |()| Outcome::Done);
            }
            OpenMsg::Discard => {
                self.dialog.take_if(|dialog| *dialog == Dialog::Unsaved);
                if let Some(Err(problem)) = self.opening.waiting.take().map(|incoming| self.admit(*incoming))
                {
                    return self.refuse(problem.to_string());
                }
            }
        }
        Outcome::Done
    }

    fn would_lose_work(&self, incoming: &Incoming) -> bool {
        self.keeping.unsaved().next().is_some() && !matches!(incoming.content, Content::Definitions(_))
    }

    fn admit(
        &mut self,
        Incoming { content, origin, fragment, options, notice }: Incoming,
    ) -> Result<(), Problem> {
        let board = |scenario: &Scenario| Playground::new(scenario.clone());
        match &content {
            Content::Definitions(file) => {
                self.take_options(options);
                self.show_dialog(Dialog::Import(file.clone()));
                return Ok(());
            }
            Content::Document(Document::Playground(scenario)) | Content::Moment(scenario, _) => {
                self.open_board(board(scenario)?, options);
            }
            Content::BrokenLink(_) => self.open_board(board(&super::blank())?, options),
            Content::Document(Document::Draft(lesson)) => {
                self.open_draft(&lesson.to_json())?;
                self.take_options(options);
            }
            Content::Lesson { text, prose, progress } => {
                self.open_lesson(text, prose.as_deref(), progress.as_deref())?;
                self.take_options(options);
            }
        }
        (self.dialog, self.opening.waiting, self.opening.run) = (None, None, None);
        match content {
            Content::Moment(_, run) => self.replay_json(&run),
            // A dialog would cover a host's frame with an offer that makes no sense there.
            Content::BrokenLink(cause) if self.options.framed => _ = self.refuse(cause),
            Content::BrokenLink(cause) => self.show_dialog(Dialog::BrokenLink(cause)),
            _ => {}
        }
        match fragment {
            // An example gets an entry of its own in the browser's history, so that Back leaves it.
            Some(fragment) if fragment.starts_with(&fragment_of_example("")) && !self.options.framed => {
                self.opening.fragment = fragment;
                self.show_address(true);
            }
            Some(fragment) => self.opening.fragment = fragment,
            None => self.leave_address(),
        }
        self.begin_document(origin);
        notice.map(|notice| self.notices.show(notice));
        Ok(())
    }

    fn open_board(&mut self, board: Playground, options: Vec<PageOption>) {
        self.close_lesson();
        self.take_options(options);
        self.open(board);
    }

    fn take_options(&mut self, options: Vec<PageOption>) {
        for own in std::mem::take(&mut self.opening.displaced) {
            self.set_option(own);
        }
        // A talk goes on from one board or lesson to the next.
        let ends = |option: &PageOption| !matches!(option, PageOption::Presenter(_));
        let displaced = options.into_iter().map(|option| self.set_option(option)).filter(ends).collect();
        if !self.options.framed {
            self.opening.displaced = displaced;
        }
    }

    fn replay_json(&mut self, run: &str) {
        self.opening.run = Some(match read_json(run) {
            Ok(run) => {
                self.begin_replay(&run);
                Ok(())
            }
            Err(problem) => {
                let cause = format!("The board is open, but its recorded run cannot be read: {problem}");
                self.set_playing(false);
                self.notices.show(Notice::new(Tone::Warn, &cause));
                Err(cause)
            }
        });
    }

    /// Why the run that was opened last is not on the board whole, once its replay has ended.
    pub fn run_shortfall(&self) -> Option<String> {
        match (self.opening.run.as_ref()?, &self.panels.replay_end) {
            (Err(cause), _) | (_, Some(ReplayEnd::Mismatch(cause))) => Some(cause.clone()),
            (_, Some(ReplayEnd::Cancelled)) => {
                Some("The board is open, but the replay of its run was cancelled.".into())
            }
            (_, Some(ReplayEnd::Matched) | None) => None,
        }
    }

    /// The address must not go on naming what is no longer open, or a reload would bring that back.
    /// A lesson gets an entry of its own in the browser's history, so that Back leaves it.
    pub(super) fn leave_address(&mut self) {
        if self.options.framed {
            return;
        }
        let lesson = match &self.lesson {
            Some(LessonSource::BuiltIn(id)) => Some(fragment_of_lesson(id)),
            Some(LessonSource::Text(text)) => Link::Lesson(text.to_string()).encode().ok(),
            Some(LessonSource::Draft) | None => None,
        };
        let fragment = lesson.filter(|fragment| fragment.len() <= LONGEST_FRAGMENT).unwrap_or_default();
        let is_new_entry = !fragment.is_empty() && fragment != self.opening.fragment;
        self.opening.fragment = fragment;
        self.show_address(is_new_entry);
    }

    fn show_address(&mut self, is_new_entry: bool) {
        let (fragment, keeps_options) = (self.opening.fragment.clone(), !self.opening.displaced.is_empty());
        self.perform(Effect::ShowAddress { fragment, keeps_options, is_new_entry });
    }

    /// Notices that the question was closed, and puts back an address that was not followed.
    pub(super) fn follow_question(&mut self) {
        let refused = self.opening.waiting.take_if(|_| self.dialog != Some(Dialog::Unsaved));
        if refused.is_some_and(|incoming| incoming.fragment.is_some()) && !self.options.framed {
            self.show_address(false);
        }
    }
}
