//! What a newcomer is shown: the prompts of a first visit, and a side panel that opens only when it has a subject.

use super::board::Pending;
use super::{AppState, Msg, Selection, first_visit};
use crate::present::programs::{Role, starter};
use crate::present::tour::{OWN_CODE_CAPTION, Stage, Tour};
use crate::scenario::{Language, Program, Scenario};

#[derive(Default)]
pub struct WelcomeState {
    /// With the count of the document that it began on.
    pub(super) tour: Option<(u32, Tour)>,
    /// The side panel was asked for by itself, so it outlasts the selection.
    pub(super) keeps_side: bool,
    /// The latest press was on a card's term. It asks for the definition, and selects nothing.
    pub(super) is_on_term: bool,
}

#[derive(Clone, Copy)]
pub enum WelcomeMsg {
    /// Does nothing in a frame, a lesson or a page whose options are narrowed.
    BeginTour(Tour),
    EndTour,
    /// Opens the side panel if [`AppState::side_has_news`].
    RevealSelection,
    /// A pointer or a key has gone down.
    Press {
        is_on_term: bool,
    },
}

impl From<WelcomeMsg> for Msg {
    fn from(msg: WelcomeMsg) -> Self {
        Self::Welcome(msg)
    }
}

/// Where the prompts end for a programmer. No other consumer competes, so every message reaches the program.
pub fn own_code() -> Scenario {
    let mut scenario = first_visit();
    let position = std::mem::take(&mut scenario.consumers)[0].position;
    let worker = starter(Language::Python, Role::Worker, Some(&scenario.queues[0].name));
    scenario.programs.push(Program { position, ..worker });
    Scenario { title: "Your own code".into(), caption: OWN_CODE_CAPTION.into(), ..scenario }
}

impl AppState {
    pub(super) fn apply_welcome(&mut self, msg: WelcomeMsg) {
        match msg {
            WelcomeMsg::BeginTour(tour) => {
                let options = &self.options;
                let is_whole = options.can_edit() && options.panels == super::Panels::all(true);
                if is_whole && !options.framed && self.lesson.is_none() && self.live.is_none() {
                    self.welcome.tour = Some((self.opened, tour));
                }
            }
            WelcomeMsg::EndTour => self.welcome.tour = None,
            WelcomeMsg::RevealSelection => self.drawer_open |= self.side_has_news(),
            WelcomeMsg::Press { is_on_term } => self.welcome.is_on_term = is_on_term,
        }
    }

    pub(super) fn follow_welcome(&mut self) {
        // A lesson or a caption says by itself what to try.
        let is_guided = || self.lesson.is_some() || !self.playground.document().caption.is_empty();
        self.welcome.tour.take_if(|(opened, _)| *opened != self.opened || is_guided());
        self.welcome.keeps_side &= self.drawer_open && !self.is_side_fixed();
        if self.side_follows_selection() && !self.welcome.keeps_side && self.selection == Selection::None {
            self.drawer_open = false;
        }
    }

    pub fn tour(&self) -> Option<&Tour> {
        self.welcome.tour.as_ref().map(|(_, tour)| tour)
    }

    pub fn tour_stage(&self) -> Option<Stage> {
        Some(self.tour()?.stage(self.timeline(), self.playing))
    }

    /// Whether the side panel is always there. That of a live board tells how to connect, so it is never idle.
    pub fn is_side_fixed(&self) -> bool {
        !self.options.compact && (self.options.all_controls || self.live.is_some())
    }

    pub fn is_side_open(&self) -> bool {
        self.options.panels.inspector && (self.drawer_open || self.is_side_fixed())
    }

    /// Whether something is selected that the closed panel would show, without getting in the way of a task.
    pub fn side_has_news(&self) -> bool {
        let is_busy = self.table_view
            || self.code_open
            || self.programs.open.is_some()
            || !matches!(self.board.pending, Pending::None | Pending::Edge(_));
        self.selection != Selection::None
            && self.side_follows_selection()
            && !(is_busy || self.is_side_open())
    }

    /// A small window has no room to spare. A presenter's is laid out like one, but has.
    fn side_follows_selection(&self) -> bool {
        !self.options.compact || (self.options.presenter && !self.board.viewport.screen.is_phone())
    }
}
