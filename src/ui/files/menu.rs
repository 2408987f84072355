//! The File menu.

use yew::prelude::*;

use super::{incoming, picture, save_file, storage};
use crate::scenario::Scenario;
use crate::ui::embed::theme_named;
use crate::ui::startup::open_fresh;
use crate::ui::store::{self, Dialog};
use crate::ui::widgets::{Menu, MenuItem, item};

const THEME_KEY: &str = "warren.theme";

#[component]
pub fn FileMenu() -> Html {
    Menu::new("File", items).into()
}

fn items() -> Vec<MenuItem> {
    let options = store::read(|state| state.options.clone());
    let opens = |label, dialog: Dialog| item(label, move || store::show_dialog(dialog.clone()));
    let mut items = Vec::new();
    if incoming::is_welcome() {
        items.push(item("New blank board", || open_fresh(Scenario::default())));
        items.push(item("New from the example", || open_fresh(store::first_visit())));
        if !options.framed {
            items.push(opens("Your playgrounds…", Dialog::Library));
        }
        items.push(
            item("Open a file…", incoming::pick)
                .hint("A scenario, a lesson or RabbitMQ definitions. You can also drop or paste one."),
        );
    }
    items.push(item("Save as a file", save_file).divided());
    items.push(opens(if options.can_edit() { "Edit source…" } else { "View source…" }, Dialog::Source));
    items.push(opens("Review and export definitions…", Dialog::Review));
    items.push(item("Export as SVG", picture::save_svg));
    items.push(item("Export as PNG", picture::save_png));
    for (name, label) in [("auto", "System theme"), ("light", "Light theme"), ("dark", "Dark theme")] {
        let choose = move || {
            set_theme(name);
            storage::set(THEME_KEY, name);
        };
        let choice = item(label, choose).checked(theme_named(name) == Some(options.theme));
        items.push(if name == "auto" { choice.divided() } else { choice });
    }
    items
}

fn set_theme(name: &str) {
    store::update(|state| state.options.theme = theme_named(name).unwrap_or_default());
}

/// A frame follows its host instead.
pub fn restore_theme() {
    if !store::read(|state| state.options.framed) {
        set_theme(&storage::get(THEME_KEY).unwrap_or_default());
    }
}
