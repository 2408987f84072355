//! How the page presents a playground. A host page or a lesson may narrow it.

use crate::sim::Verb;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mode {
    /// Play, pause and inspect.
    Watch,
    /// Also the buttons on cards, and faults.
    Interact,
    /// Also changing the board.
    #[default]
    Edit,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Theme {
    #[default]
    Auto,
    Light,
    Dark,
}

impl Theme {
    pub fn name(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::Light => "light",
            Self::Dark => "dark",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        [Self::Auto, Self::Light, Self::Dark].into_iter().find(|theme| theme.name() == name)
    }
}

/// Which parts around the board are shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Panels {
    pub header: bool,
    /// The buttons that add cards and move the view.
    pub toolbar: bool,
    pub inspector: bool,
    pub narration: bool,
    pub ledger: bool,
    /// Play, pause, step and speed.
    pub transport: bool,
    /// The scrubber, reset and step back.
    pub timeline: bool,
}

impl Panels {
    pub const fn all(shown: bool) -> Self {
        Self {
            header: shown,
            toolbar: shown,
            inspector: shown,
            narration: shown,
            ledger: shown,
            transport: shown,
            timeline: shown,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Options {
    pub mode: Mode,
    pub theme: Theme,
    pub panels: Panels,
    /// Otherwise the controls that only an expert wants wait in menus, and the side panel until it has a subject.
    pub all_controls: bool,
    /// The only card buttons and faults on offer; `None` offers all. `crash` covers both kinds of client.
    pub verbs: Option<Vec<Verb>>,
    /// Card buttons and the transport are shown but disabled, as while a prediction is pending.
    pub locked: bool,
    /// A card button pressed while paused starts playing.
    pub play_on_act: bool,
    /// Whether an opened scenario starts playing.
    pub autoplay: bool,
    /// Inside another page, which keeps the wheel and touch scrolling.
    pub framed: bool,
    /// Whether a frame offers to carry on in a tab of its own.
    pub offers_full: bool,
    /// The window is small, so the side panel is a drawer. It follows the window.
    pub compact: bool,
    /// Large text and cards, for the back of a room.
    pub presenter: bool,
    /// How much the whole page is enlarged. It follows the window.
    pub zoom_percent: u32,
    /// Off screen: time stands still, though `playing` stays as it is.
    pub suspended: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            mode: Mode::Edit,
            theme: Theme::Auto,
            panels: Panels::all(true),
            all_controls: false,
            verbs: None,
            locked: false,
            play_on_act: false,
            autoplay: true,
            framed: false,
            offers_full: true,
            compact: false,
            presenter: false,
            zoom_percent: 100,
            suspended: false,
        }
    }
}

impl Options {
    pub fn zoom(&self) -> f64 {
        f64::from(self.zoom_percent) / 100.0
    }

    pub fn can_edit(&self) -> bool {
        self.mode == Mode::Edit
    }

    pub fn can_edit_code(&self) -> bool {
        self.can_edit() && !self.locked
    }

    /// A lesson that names its buttons has narrowed them already, and its text expects to find them in view.
    pub fn shows_every_control(&self) -> bool {
        self.all_controls || self.verbs.is_some()
    }

    pub fn allows(&self, verb: Verb) -> bool {
        self.mode >= Mode::Interact && self.verbs.as_ref().is_none_or(|verbs| verbs.contains(&verb))
    }
}
