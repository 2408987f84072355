//! The File menu.

use yew::prelude::*;

use super::{incoming, picture};
use crate::state::keeping::Storage;
use crate::state::opening::Wanted;
use crate::state::{Dialog, Effect, Msg, PageOption, Theme};
use crate::ui::browser::storage;
use crate::ui::store::{read, send, sends};
use crate::ui::widgets::{Menu, MenuItem, item};

const THEME_KEY: &str = "warren.theme";
const PRESENTER_KEY: &str = "warren.presenter";

#[component]
pub fn FileMenu() -> Html {
    Menu::new("File", items).into()
}

fn items() -> Vec<MenuItem> {
    let options = read(|state| state.options.clone());
    let mut items = Vec::new();
    if incoming::is_welcome() {
        items.push(item("New blank board", sends(Effect::Open(Wanted::Blank))));
        items.push(item("New from the example", sends(Effect::Open(Wanted::Example))));
        items.push(item("New with a program", sends(Effect::Open(Wanted::OwnCode))));
        items.push(item("Examples…", sends(Dialog::Examples)));
        if !options.framed {
            items.push(item("Your playgrounds…", sends(Dialog::Library)));
        }
        items.push(
            item("Open a file…", incoming::pick)
                .hint("A scenario, a lesson or RabbitMQ definitions. You can also drop or paste one."),
        );
    }
    items.extend([
        item("Save as a file", save_file).divided(),
        item(if options.can_edit() { "Edit source…" } else { "View source…" }, sends(Dialog::Source)),
        item("Review and export definitions…", sends(Dialog::Review)),
        item("Export as SVG", picture::save_svg),
        item("Export as PNG", picture::save_png),
    ]);
    let choice = |label, theme| item(label, move || choose_theme(theme)).checked(theme == options.theme);
    items.extend([
        choice("System theme", Theme::Auto).divided(),
        choice("Light theme", Theme::Light),
        choice("Dark theme", Theme::Dark),
        presenter_item(),
    ]);
    items
}

pub fn presenter_item() -> MenuItem {
    let is_on = read(|state| state.options.presenter);
    item("Presenter mode", move || choose_presenter(!is_on))
        .hint("Large text and cards, for the back of a room.")
        .checked(is_on)
        .divided()
}

fn save_file() {
    let (name, text) = read(|state| state.document().file());
    send(Effect::Download { name, text });
}

fn choose_theme(theme: Theme) {
    send(Msg::SetOption(PageOption::Theme(theme)));
    if !read(|state| state.options.framed) {
        storage::set(THEME_KEY, theme.name());
    }
}

/// Only this tab remembers it, as a talk ends when its tab is closed.
fn choose_presenter(is_on: bool) {
    send(Msg::SetOption(PageOption::Presenter(is_on)));
    if !read(|state| state.options.framed) {
        _ = storage::session().set(PRESENTER_KEY, if is_on { "on" } else { "off" });
    }
}

/// A frame follows its host instead.
pub fn restore_choices() {
    if read(|state| state.options.framed) {
        return;
    }
    if let Some(theme) = storage::get(THEME_KEY).as_deref().and_then(Theme::named) {
        send(Msg::SetOption(PageOption::Theme(theme)));
    }
    if storage::session().get(PRESENTER_KEY).as_deref() == Some("on") {
        send(Msg::SetOption(PageOption::Presenter(true)));
    }
}
