//! Everything that more than one component needs.

use std::rc::Rc;

use super::Options;
use crate::broker::{Message, Name};
use crate::scenario::{Binding, NodeId, Scenario};
use crate::sim::{Count, JobNo, Playground, Timeline, World};

/// The `speed_percent` that plays as fast as the machine can.
pub const TOP_SPEED: u32 = u32::MAX;

#[derive(Clone, Default, PartialEq, Eq)]
pub enum Selection {
    #[default]
    None,
    Node(NodeId),
    Binding(Binding),
    Message(JobNo),
    Count(Count),
}

#[derive(Clone, PartialEq, Eq)]
pub enum Dialog {
    Share,
    Check,
    Lessons,
    /// With the text of a definitions file.
    Import(Name),
    Review,
    Shortcuts,
    /// Drawn by whichever mounted component knows the name.
    Named(&'static str),
}

#[derive(Clone, PartialEq, Eq)]
pub enum LessonSource {
    /// By id.
    BuiltIn(Name),
    /// The text of a lesson file.
    Text(Name),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tone {
    Plain,
    Ok,
    Warn,
    Bad,
}

impl Tone {
    pub fn class(self) -> &'static str {
        ["dim", "ok", "warn", "bad"][self as usize]
    }
}

pub type NoticeButton = (&'static str, Box<dyn Fn()>);

/// A line over the board, shown with [`Notice::show`].
pub struct Notice {
    pub text: String,
    pub tone: Tone,
    pub button: Option<NoticeButton>,
    /// It stays until dismissed. Otherwise the next notice or edit replaces it.
    pub sticky: bool,
}

pub struct State {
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
    pub notices: Vec<Rc<Notice>>,
    pub options: Options,
    /// The table view stands in for the board.
    pub table_view: bool,
    /// In the compact layout, whether the side panel is pulled out.
    pub drawer_open: bool,
    /// The client code is docked over the board.
    pub code_open: bool,
    pub lesson: Option<LessonSource>,
}

impl Default for State {
    fn default() -> Self {
        Self {
            playground: Playground::new(Scenario::default()).expect("a blank board is valid"),
            opened: 0,
            revision: 0,
            playing: false,
            speed_percent: 100,
            selection: Selection::None,
            selections: 0,
            probe: None,
            dialog: None,
            notices: Vec::new(),
            options: Options::default(),
            table_view: false,
            drawer_open: false,
            code_open: false,
            lesson: None,
        }
    }
}

impl State {
    pub fn timeline(&self) -> &Timeline {
        self.playground.timeline()
    }

    pub fn world(&self) -> &World {
        self.timeline().world()
    }

    /// The board at the playhead.
    pub fn scenario(&self) -> Rc<Scenario> {
        self.playground.scenario()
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
