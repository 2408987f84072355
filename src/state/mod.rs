//! The page's one [`AppState`], which changes only by [`AppState::apply`]. It holds no closures or browser handles.
//!
//! Each area of the page has a file here with its part of the state and its messages.
//!
//! A message that needs the browser (a download, a worker call, opening a link) leaves an [`Effect`] behind. The
//! page performs it once the state is free again, and whatever comes of it returns as another message. A view
//! reaches code that it may not import in the same way: it sends the effect itself.

pub mod board;
pub mod check;
pub mod code;
mod editing;
mod effect;
pub mod host;
pub mod import;
pub mod keeping;
pub mod lesson;
pub mod live;
mod notice;
pub mod opening;
mod options;
mod page_option;
pub mod panels;
mod playback;
pub mod programs;
pub mod range;
mod sharing;
mod source;
mod typing;
mod version;
pub mod welcome;

use std::rc::Rc;

pub use crate::present::board::pace::TOP_SPEED;
pub use editing::EditMsg;
pub use effect::Effect;
pub use lesson::LessonSource;
pub use notice::{Notice, NoticeId, Notices, Tone};
pub use options::{Mode, Options, Panels, Theme};
pub use page_option::PageOption;
pub use playback::PlaybackMsg;
pub use source::SourceMsg;
pub use typing::{Pending, Place, Typing, TypingMsg};
pub use version::ways_to_open;

use crate::broker::{Message, Name, Version};
use crate::scenario::{Binding, NodeId, Problem, Scenario};
use crate::sim::{Command, Count, JobNo, Playground, Timeline, World};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Selection {
    #[default]
    None,
    Node(NodeId),
    /// Two cards or more, sorted.
    Several(Rc<[NodeId]>),
    Binding(Binding),
    /// With the queue whose copy was pointed at.
    Message(JobNo, Option<Name>),
    Count(Count),
    Results,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Dialog {
    Share,
    Check,
    Lessons,
    LessonCode,
    Examples,
    Import(opening::DefinitionsFile),
    Review,
    /// The review, at what changes on 4.3.
    Upgrade,
    Range,
    Shortcuts,
    Find,
    Library,
    Source,
    /// With the reason why it did not open.
    BrokenLink(String),
    /// Asks whether to open something in place of work that is not saved.
    Unsaved,
}

impl From<Dialog> for Msg {
    fn from(dialog: Dialog) -> Self {
        Self::ShowDialog(dialog)
    }
}

pub struct AppState {
    pub playground: Playground,
    /// Goes up when a different document is opened.
    pub opened: u32,
    /// Goes up whenever the world changes other than by playing on: open, act, edit, undo, seek, reset.
    pub revision: u32,
    pub playing: bool,
    /// 100 is 1×.
    pub speed_percent: u32,
    pub selection: Selection,
    /// Goes up whenever something is selected, even if it already was.
    pub selections: u32,
    /// A message being typed: the bindings it would match light up.
    pub probe: Option<Rc<Message>>,
    pub dialog: Option<Dialog>,
    pub notices: Notices,
    pub options: Options,
    /// The table view stands in for the board.
    pub table_view: bool,
    /// Whether the side panel is pulled out, where it is not always there.
    pub drawer_open: bool,
    /// The client code is docked over the board.
    pub code_open: bool,
    pub lesson: Option<LessonSource>,

    pub board: board::BoardState,
    pub check: check::CheckState,
    pub code: code::CodeState,
    host: host::HostState,
    pub import: import::ImportState,
    pub keeping: keeping::Keeping,
    pub lessons: lesson::LessonState,
    /// `Some` on the board of `warren serve`.
    pub live: Option<live::LiveState>,
    pub opening: opening::Opening,
    pub panels: panels::PanelsState,
    pub programs: programs::ProgramsState,
    pub range: range::RangeState,
    source: source::SourceState,
    pub typing: Typing,
    welcome: welcome::WelcomeState,

    effects: Vec<Effect>,
}

pub enum Msg {
    /// Opens a different document, playing if `autoplay` is on. It leaves the lesson alone.
    Open(Box<Playground>),
    Select(Selection),
    /// Selects, and pulls out the side panel.
    Inspect(Selection),
    SetProbe(Option<Message>),
    ShowDialog(Dialog),
    CloseDialog,
    ShowTable(bool),
    ShowDrawer(bool),
    ShowCode(bool),
    SetOption(PageOption),
    SetFramed(bool),
    SetCompact(bool),
    SetZoom(u32),
    SetSuspended(bool),
    Notify(Notice),
    Dismiss(NoticeId),
    /// Dismisses the notice and applies the message of one of its buttons, counting from 0.
    PressNotice(NoticeId, usize),
    Perform(Effect),

    Edit(EditMsg),
    Playback(PlaybackMsg),
    Board(board::BoardMsg),
    Check(check::CheckMsg),
    Code(code::CodeMsg),
    Host(host::HostMsg),
    Import(import::ImportMsg),
    Keeping(keeping::KeepingMsg),
    Lesson(lesson::LessonMsg),
    Draft(lesson::DraftMsg),
    Live(live::LiveMsg),
    Opening(opening::OpenMsg),
    Panels(panels::PanelsMsg),
    Program(programs::ProgramMsg),
    Range(range::RangeMsg),
    Source(SourceMsg),
    Typing(TypingMsg),
    Welcome(welcome::WelcomeMsg),
}

/// What came of a message, for a sender that goes on differently if it was turned down.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    Done,
    /// Nothing changed, and a notice says why or asks what to do.
    Refused,
    /// Nothing changed, and it is for the sender to show why.
    Invalid(Problem),
}

impl Outcome {
    pub fn is_done(&self) -> bool {
        *self == Self::Done
    }
}

/// A new board.
pub fn blank() -> Scenario {
    Scenario::on(Version::NEWEST)
}

/// The scene of a first visit.
pub fn first_visit() -> Scenario {
    Scenario::read(include_str!("first_visit.json")).expect("the first scene is valid")
}

impl Default for AppState {
    fn default() -> Self {
        Self {
            playground: Playground::new(blank()).expect("a blank board is valid"),
            opened: 0,
            revision: 0,
            playing: false,
            speed_percent: 100,
            selection: Selection::None,
            selections: 0,
            probe: None,
            dialog: None,
            notices: Notices::default(),
            options: Options::default(),
            table_view: false,
            drawer_open: false,
            code_open: false,
            lesson: None,
            board: Default::default(),
            check: Default::default(),
            code: Default::default(),
            host: Default::default(),
            import: Default::default(),
            keeping: Default::default(),
            lessons: Default::default(),
            live: None,
            opening: Default::default(),
            panels: Default::default(),
            programs: Default::default(),
            range: Default::default(),
            source: Default::default(),
            typing: Typing::default(),
            welcome: Default::default(),
            effects: Vec::new(),
        }
    }
}

impl AppState {
    pub fn apply(&mut self, msg: impl Into<Msg>) -> Outcome {
        let outcome = self.dispatch(msg.into());
        self.follow_live();
        self.follow_programs();
        self.follow_board_in_lesson();
        // A mirror of a server is nobody's document.
        if self.live.is_none() {
            self.follow_document();
        }
        self.follow_source();
        self.follow_question();
        self.settle_panels();
        self.follow_board();
        self.follow_welcome();
        self.schedule_save();
        outcome
    }

    fn dispatch(&mut self, msg: Msg) -> Outcome {
        match msg {
            Msg::Open(playground) => _ = self.open(*playground),
            Msg::Select(Selection::Node(_)) if self.welcome.is_on_term => {}
            Msg::Select(selection) => self.select(selection),
            Msg::Inspect(selection) => {
                self.welcome.keeps_side |= selection == Selection::None;
                self.select(selection);
                self.drawer_open = true;
            }
            Msg::SetProbe(message) => self.probe = message.map(Rc::new),
            Msg::ShowDialog(dialog) => self.show_dialog(dialog),
            Msg::CloseDialog => self.dialog = None,
            Msg::ShowTable(shown) => self.table_view = shown,
            Msg::ShowDrawer(shown) => (self.drawer_open, self.welcome.keeps_side) = (shown, shown),
            Msg::ShowCode(shown) => self.code_open = shown,
            Msg::SetOption(option) => self.choose_option(option),
            Msg::SetFramed(framed) => self.options.framed = framed,
            Msg::SetCompact(compact) => self.options.compact = compact,
            Msg::SetZoom(percent) => self.options.zoom_percent = percent,
            Msg::SetSuspended(suspended) => self.options.suspended = suspended,
            Msg::Notify(notice) => _ = self.notices.show(notice),
            Msg::Dismiss(id) => _ = self.notices.remove(id),
            Msg::PressNotice(id, button) => return self.press_notice(id, button),
            Msg::Perform(effect) => self.perform(effect),
            Msg::Edit(msg) => return self.apply_edit(msg),
            Msg::Playback(PlaybackMsg::Act(action)) if self.live.is_some() => {
                self.apply_live(live::LiveMsg::Send(Command::Act(action)))
            }
            Msg::Playback(msg) => return self.apply_playback(msg),
            Msg::Board(msg) => return self.apply_board(msg),
            Msg::Check(msg) => self.apply_check(msg),
            Msg::Code(msg) => self.apply_code(msg),
            Msg::Host(msg) => return self.apply_host(msg),
            Msg::Import(msg) => self.apply_import(msg),
            Msg::Keeping(msg) => self.apply_keeping(msg),
            Msg::Lesson(msg) => return self.apply_lesson(msg),
            Msg::Draft(msg) => return self.apply_draft(msg),
            Msg::Live(msg) => self.apply_live(msg),
            Msg::Opening(msg) => return self.apply_opening(msg),
            Msg::Panels(msg) => self.apply_panels(msg),
            Msg::Program(msg) => return self.apply_program(msg),
            Msg::Range(msg) => return self.apply_range(msg),
            Msg::Source(msg) => return self.apply_source(msg),
            Msg::Typing(msg) => self.apply_typing(msg),
            Msg::Welcome(msg) => self.apply_welcome(msg),
        }
        Outcome::Done
    }

    /// Returns the playground that was open before.
    fn open(&mut self, playground: Playground) -> Playground {
        self.opened += 1;
        self.leave_panels();
        self.import = import::ImportState::default();
        // Faults that were ruled out for one design would silently narrow the answer about the next.
        self.check.bounds = Default::default();
        self.playing = self.options.autoplay;
        self.selection = Selection::None;
        self.probe = None;
        self.drawer_open = false;
        self.notices.drop_passing();
        std::mem::replace(self.playground_mut(), playground)
    }

    /// Also tells views that the world is no longer what they drew.
    fn playground_mut(&mut self) -> &mut Playground {
        self.revision += 1;
        &mut self.playground
    }

    fn select(&mut self, selection: Selection) {
        self.code.follow(&selection);
        self.programs.follow(&selection);
        self.selection = selection;
        self.selections += 1;
    }

    fn show_dialog(&mut self, dialog: Dialog) {
        self.notices.drop_passing();
        self.dialog = Some(dialog);
    }

    pub fn timeline(&self) -> &Timeline {
        self.playground.timeline()
    }

    pub fn world(&self) -> &World {
        self.timeline().world()
    }

    /// The board, wherever the playhead is.
    pub fn scenario(&self) -> Rc<Scenario> {
        self.playground.document()
    }

    /// While this stays the same, so do the scenario and every view of the world.
    pub fn stamp(&self) -> (u32, u64) {
        (self.revision, self.timeline().step_count())
    }

    pub fn selected_node(&self) -> Option<&NodeId> {
        match &self.selection {
            Selection::Node(node) => Some(node),
            _ => None,
        }
    }
}
