//! How an address or a host page wants the playground shown. docs/embedding.md lists the options.

use std::mem::replace;

use serde_json::{Value, json};

use super::{AppState, Mode, Panels, TOP_SPEED, Theme};
use crate::scenario::excerpt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PageOption {
    Mode(Mode),
    Panels(Panels),
    AllControls(bool),
    Theme(Theme),
    Autoplay(bool),
    /// In percent.
    Speed(u32),
    /// Whether a frame offers Open in full.
    Full(bool),
    Presenter(bool),
}

impl PageOption {
    pub const NAMES: [&str; 8] =
        ["mode", "panels", "controls", "theme", "autoplay", "speed", "full", "presenter"];

    pub fn parse(name: &str, value: &str) -> Result<Self, String> {
        let word = value.trim();
        let (option, expected) = match name {
            "mode" => (mode_named(word).map(Self::Mode), "watch, interact or edit"),
            "panels" => (
                panels_named(word).map(Self::Panels),
                "all, none, or some of header, toolbar, inspector, narration, ledger, transport and timeline",
            ),
            "controls" => {
                (matches!(word, "few" | "all").then_some(Self::AllControls(word == "all")), "few or all")
            }
            "theme" => (Theme::named(word).map(Self::Theme), "auto, light or dark"),
            "autoplay" => (truth(word).map(Self::Autoplay), "true or false"),
            "speed" => (speed_percent(word).map(Self::Speed), "a number from 0.01 to 1000, or max"),
            "full" => (truth(word).map(Self::Full), "true or false"),
            "presenter" => (truth(word).map(Self::Presenter), "true or false"),
            _ => return Err(format!("There is no option \"{}\".", excerpt(name))),
        };
        option.ok_or_else(|| format!("The option {name} takes {expected}, not \"{}\".", excerpt(value)))
    }
}

const MODES: [(&str, Mode); 3] = [("watch", Mode::Watch), ("interact", Mode::Interact), ("edit", Mode::Edit)];

fn mode_named(word: &str) -> Option<Mode> {
    MODES.into_iter().find_map(|(name, mode)| (name == word).then_some(mode))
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

fn switches(panels: &mut Panels) -> [(&'static str, &mut bool); 7] {
    let Panels { header, toolbar, inspector, narration, ledger, transport, timeline } = panels;
    [
        ("header", header),
        ("toolbar", toolbar),
        ("inspector", inspector),
        ("narration", narration),
        ("ledger", ledger),
        ("transport", transport),
        ("timeline", timeline),
    ]
}

fn panels_named(names: &str) -> Option<Panels> {
    let mut panels = Panels::all(false);
    for name in names.split([',', ' ']) {
        match name {
            "" | "none" => {}
            "all" => panels = Panels::all(true),
            _ => *switches(&mut panels).into_iter().find(|(known, _)| *known == name)?.1 = true,
        }
    }
    Some(panels)
}

impl AppState {
    /// Those in force, as a host would write them.
    pub(super) fn page_options(&self) -> Value {
        let (mode, mut panels) = (self.lessons.mode_before.unwrap_or(self.options.mode), self.options.panels);
        let shown: Vec<_> =
            switches(&mut panels).into_iter().filter_map(|(name, on)| on.then_some(name)).collect();
        json!({
            "mode": MODES.into_iter().find_map(|(name, named)| (named == mode).then_some(name)),
            "panels": shown.join(","),
            "controls": if self.options.all_controls { "all" } else { "few" },
            "theme": self.options.theme.name(),
            "autoplay": self.options.autoplay,
            "speed": if self.speed_percent == TOP_SPEED { json!("max") } else { json!(f64::from(self.speed_percent) / 100.0) },
            "full": self.options.offers_full,
            "presenter": self.options.presenter,
        })
    }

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
            PageOption::AllControls(on) => PageOption::AllControls(replace(&mut options.all_controls, on)),
            PageOption::Theme(theme) => PageOption::Theme(replace(&mut options.theme, theme)),
            PageOption::Autoplay(on) => PageOption::Autoplay(replace(&mut options.autoplay, on)),
            PageOption::Speed(percent) => PageOption::Speed(replace(&mut self.speed_percent, percent)),
            PageOption::Full(on) => PageOption::Full(replace(&mut options.offers_full, on)),
            PageOption::Presenter(on) => PageOption::Presenter(replace(&mut options.presenter, on)),
        }
    }

    /// A choice that outlasts the address's own.
    pub(super) fn choose_option(&mut self, option: PageOption) {
        self.set_option(option);
        let is_alike = |other: &PageOption| std::mem::discriminant(other) == std::mem::discriminant(&option);
        self.opening.displaced.retain(|other| !is_alike(other));
    }
}
