//! How a host wants the playground shown: in the frame's query string, or with the `load` command.

use web_sys::UrlSearchParams;

use crate::scenario::excerpt;
use crate::ui::store::{self, Mode, Panels, State, TOP_SPEED, Theme};

pub const NAMES: [&str; 5] = ["mode", "panels", "theme", "autoplay", "speed"];

/// Other parameters belong to whoever passed the link on, and are ignored.
pub fn apply_address_options() -> Result<(), String> {
    let query = gloo::utils::window().location().search().unwrap_or_default();
    let Ok(parameters) = UrlSearchParams::new_with_str(&query) else { return Ok(()) };
    let mut outcome = Ok(());
    for name in NAMES {
        if let Some(value) = parameters.get(name) {
            outcome = outcome.and(apply(name, &value));
        }
    }
    outcome
}

pub fn apply(name: &str, value: &str) -> Result<(), String> {
    if store::update(|state| set(state, name, value.trim())).is_some() {
        return Ok(());
    }
    let expected = match name {
        "mode" => "watch, interact or edit",
        "panels" => {
            "all, none, or some of header, toolbar, inspector, narration, ledger, transport and timeline"
        }
        "theme" => "auto, light or dark",
        "autoplay" => "true or false",
        "speed" => "a number from 0.01 to 1000, or max",
        _ => return Err(format!("There is no option \"{}\".", excerpt(name))),
    };
    Err(format!("The option {name} takes {expected}, not \"{}\".", excerpt(value)))
}

fn set(state: &mut State, name: &str, value: &str) -> Option<()> {
    let options = &mut state.options;
    match (name, value) {
        ("mode", "watch") => options.mode = Mode::Watch,
        ("mode", "interact") => options.mode = Mode::Interact,
        ("mode", "edit") => options.mode = Mode::Edit,
        ("panels", _) => options.panels = panels_named(value)?,
        ("theme", _) => options.theme = theme_named(value)?,
        ("autoplay", "" | "true" | "1") => options.autoplay = true,
        ("autoplay", "false" | "0") => options.autoplay = false,
        ("speed", "max") => state.speed_percent = TOP_SPEED,
        ("speed", _) => {
            let percent = wasm_bindgen::JsValue::from(value).unchecked_into_f64() * 100.0;
            state.speed_percent = (1.0..=100_000.0).contains(&percent).then_some((percent + 0.5) as u32)?;
        }
        _ => return None,
    }
    Some(())
}

pub fn theme_named(name: &str) -> Option<Theme> {
    match name {
        "auto" => Some(Theme::Auto),
        "light" => Some(Theme::Light),
        "dark" => Some(Theme::Dark),
        _ => None,
    }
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
