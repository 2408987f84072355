//! How an address or a host page wants the playground shown. docs/embedding.md lists the options.

use std::mem::replace;

use super::{AppState, Mode, Panels, TOP_SPEED, Theme};
use crate::scenario::excerpt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PageOption {
    Mode(Mode),
    Panels(Panels),
    Theme(Theme),
    Autoplay(bool),
    /// In percent.
    Speed(u32),
    /// Whether a frame offers Open in full.
    Full(bool),
}

impl PageOption {
    pub const NAMES: [&str; 6] = ["mode", "panels", "theme", "autoplay", "speed", "full"];

    pub fn parse(name: &str, value: &str) -> Result<Self, String> {
        let word = value.trim();
        let (option, expected) = match name {
            "mode" => (mode_named(word).map(Self::Mode), "watch, interact or edit"),
            "panels" => (
                panels_named(word).map(Self::Panels),
                "all, none, or some of header, toolbar, inspector, narration, ledger, transport and timeline",
            ),
            "theme" => (Theme::named(word).map(Self::Theme), "auto, light or dark"),
            "autoplay" => (truth(word).map(Self::Autoplay), "true or false"),
            "speed" => (speed_percent(word).map(Self::Speed), "a number from 0.01 to 1000, or max"),
            "full" => (truth(word).map(Self::Full), "true or false"),
            _ => return Err(format!("There is no option \"{}\".", excerpt(name))),
        };
        option.ok_or_else(|| format!("The option {name} takes {expected}, not \"{}\".", excerpt(value)))
    }
}

fn mode_named(word: &str) -> Option<Mode> {
    match word {
        "watch" => Some(Mode::Watch),
        "interact" => Some(Mode::Interact),
        "edit" => Some(Mode::Edit),
        _ => None,
    }
}

/// An attribute with no value is true.
fn truth(word: &str) -> Option<bool> {
    match word {
        "" | "true" | "1" => Some(true),
        "false" | "0" => Some(false),
        _ => None,
    }
}

fn speed_percent(word: &str) -> Option<u32> {
    if word == "max" {
        return Some(TOP_SPEED);
    }
    let percent = word.parse::<f64>().ok()? * 100.0;
    (1.0..=100_000.0).contains(&percent).then_some(percent.round() as u32)
}

fn panels_named(names: &str) -> Option<Panels> {
    let mut panels = Panels::all(false);
    for name in names.split([',', ' ']) {
        match name {
            "" | "none" => {}
            "all" => panels = Panels::all(true),
            "header" => panels.header = true,
            "toolbar" => panels.toolbar = true,
            "inspector" => panels.inspector = true,
            "narration" => panels.narration = true,
            "ledger" => panels.ledger = true,
            "transport" => panels.transport = true,
            "timeline" => panels.timeline = true,
            _ => return None,
        }
    }
    Some(panels)
}

impl AppState {
    /// Returns the value that it had.
    pub(super) fn set_option(&mut self, option: PageOption) -> PageOption {
        let options = &mut self.options;
        match option {
            // A lesson sets its own mode, and this one comes into force when the lesson closes.
            PageOption::Mode(mode) => PageOption::Mode(replace(
                self.lessons.mode_before.as_mut().unwrap_or(&mut options.mode),
                mode,
            )),
            PageOption::Panels(panels) => PageOption::Panels(replace(&mut options.panels, panels)),
            PageOption::Theme(theme) => PageOption::Theme(replace(&mut options.theme, theme)),
            PageOption::Autoplay(on) => PageOption::Autoplay(replace(&mut options.autoplay, on)),
            PageOption::Speed(percent) => PageOption::Speed(replace(&mut self.speed_percent, percent)),
            PageOption::Full(on) => PageOption::Full(replace(&mut options.offers_full, on)),
        }
    }

    /// A choice that outlasts the address's own.
    pub(super) fn choose_option(&mut self, option: PageOption) {
        self.set_option(option);
        let is_alike = |other: &PageOption| std::mem::discriminant(other) == std::mem::discriminant(&option);
        self.opening.displaced.retain(|other| !is_alike(other));
    }
}
