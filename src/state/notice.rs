//! Lines over the board that say what happened, some with a button.

use std::fmt;

use super::{AppState, Msg, Outcome};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tone {
    Plain,
    Ok,
    Warn,
    Bad,
}

impl Tone {
    pub fn class(self) -> &'static str {
        match self {
            Self::Plain => "dim",
            Self::Ok => "ok",
            Self::Warn => "warn",
            Self::Bad => "bad",
        }
    }
}

pub struct Notice {
    pub text: String,
    pub tone: Tone,
    /// The label of each, and what pressing it does.
    pub buttons: Vec<(&'static str, Msg)>,
    /// It stays until dismissed. Otherwise the next notice or edit replaces it.
    pub sticky: bool,
}

impl Notice {
    pub fn new(tone: Tone, text: impl Into<String>) -> Self {
        Self { text: text.into(), tone, buttons: Vec::new(), sticky: false }
    }

    pub fn plain(text: impl Into<String>) -> Self {
        Self::new(Tone::Plain, text)
    }

    pub fn error(text: impl Into<String>) -> Self {
        Self::new(Tone::Bad, text)
    }

    /// Pressing it also dismisses the notice.
    pub fn button(mut self, label: &'static str, on_press: impl Into<Msg>) -> Self {
        self.buttons.push((label, on_press.into()));
        self
    }

    pub fn sticky(self) -> Self {
        Self { sticky: true, ..self }
    }
}

impl From<Notice> for Msg {
    fn from(notice: Notice) -> Self {
        Self::Notify(notice)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct NoticeId(u32);

impl fmt::Display for NoticeId {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(out)
    }
}

#[derive(Default)]
pub struct Notices {
    shown: Vec<(NoticeId, Notice)>,
    latest: NoticeId,
}

impl Notices {
    /// Oldest first.
    pub fn iter(&self) -> impl Iterator<Item = (NoticeId, &Notice)> {
        self.shown.iter().map(|(id, notice)| (*id, notice))
    }

    pub(super) fn show(&mut self, notice: Notice) -> NoticeId {
        self.shown.retain(|(_, shown)| shown.sticky && shown.text != notice.text);
        self.latest.0 += 1;
        self.shown.push((self.latest, notice));
        self.latest
    }

    pub(super) fn remove(&mut self, id: NoticeId) -> Option<Notice> {
        let index = self.shown.iter().position(|(shown, _)| *shown == id)?;
        Some(self.shown.remove(index).1)
    }

    pub(super) fn drop_passing(&mut self) {
        self.shown.retain(|(_, notice)| notice.sticky);
    }
}

impl AppState {
    /// Shows why something was not done.
    pub(super) fn refuse(&mut self, cause: impl Into<String>) -> Outcome {
        self.notices.show(Notice::error(cause));
        Outcome::Refused
    }

    pub(super) fn press_notice(&mut self, id: NoticeId, button: usize) -> Outcome {
        match self.notices.remove(id).and_then(|notice| notice.buttons.into_iter().nth(button)) {
            Some((_, msg)) => self.apply(msg),
            None => Outcome::Done,
        }
    }
}
