//! The shell: where each part of the page is mounted.

mod effects;
mod header;
mod version;
mod window;

use wasm_bindgen::JsCast;
use yew::prelude::*;

pub use effects::perform;

use super::browser::{host, listen};
use super::store::{self, send};
use super::widgets::{El, Icon, div, el, icon_button, mount, notices};
use super::{
    board, charts, checker, code, files, gallery, import, inspector, ledger, lessons, narration, programs,
    share, startup, table, transport, welcome,
};
use crate::state::{Dialog, Msg};

/// Keeps the options true to the window and listens for shortcuts, for as long as the page lives.
pub fn watch_window() {
    let window = gloo::utils::window();
    send(Msg::SetFramed(host().is_some()));
    window::follow_size();
    listen(&window, "keydown", |event| event.dyn_ref().into_iter().for_each(board::keys::on_key));
}

#[component]
pub fn App() -> Html {
    let view = store::use_view(|state| {
        let side = state.is_side_open().then(|| state.is_side_fixed());
        (state.options.clone(), state.dialog.clone(), state.table_view, side, state.code_open)
    });
    let (options, dialog, table_view, side_is_fixed, code_open) = &*view;
    window::use_presenter_size();
    let program_open = store::use_view(|state| state.programs.open.is_some());
    _ = gloo::utils::document_element().set_attribute("data-theme", options.theme.name());

    let panels = options.panels;
    let stage = el("main", "stage")
        .child(mount::<board::BoardSlot>())
        .maybe(table_view.then(|| div("table-view").child(mount::<table::TableView>())))
        .maybe(panels.narration.then(|| div("narration-slot").child(mount::<narration::Narration>())))
        .maybe(code_open.then(mount::<code::CodePanel>))
        .maybe(program_open.then(mount::<programs::ProgramPanel>))
        .child(mount::<transport::RunNotes>())
        .child(notices(false));
    let footer = el("footer", "")
        .child(mount::<transport::Transport>())
        .maybe(panels.ledger.then(|| div("ledger-slot").child(mount::<ledger::LedgerBar>())));
    div("app")
        .class_if(options.compact, "compact")
        .class_if(options.presenter, "presenter")
        .class_if(options.framed, "framed")
        .class_if(!options.all_controls, "few-controls")
        .maybe(panels.header.then(mount::<header::Header>))
        .child(mount::<welcome::Intro>())
        .child(mount::<import::DemonstrationBar>())
        .child(mount::<gallery::Caption>())
        .child(div("lesson-slot").child(mount::<lessons::LessonPanel>()))
        .child(stage)
        .maybe(side_is_fixed.map(side))
        .child(footer)
        .maybe(dialog.as_ref().map(open_dialog))
        .child(mount::<checker::Watcher>())
        .child(mount::<welcome::SideOpener>())
        .child(mount::<welcome::Definitions>())
        .child(files::picker())
        .into()
}

fn side(is_fixed: bool) -> El {
    let close = || icon_button(Icon::CLOSE, "Close panel", || _ = send(Msg::ShowDrawer(false)));
    el("aside", "side")
        .label("Details")
        .maybe((!is_fixed).then(|| close().class("quiet drawer-close")))
        .child(mount::<inspector::SidePanel>())
}

fn open_dialog(dialog: &Dialog) -> Html {
    match dialog {
        Dialog::Share => mount::<share::ShareDialog>(),
        Dialog::Check => mount::<checker::CheckDialog>(),
        Dialog::Lessons => mount::<lessons::LessonsDialog>(),
        Dialog::Examples => mount::<gallery::ExamplesDialog>(),
        Dialog::Import(_) => mount::<import::ImportDialog>(),
        Dialog::Review | Dialog::Upgrade => mount::<import::ReviewDialog>(),
        Dialog::Range => mount::<charts::RangeDialog>(),
        Dialog::Shortcuts => mount::<board::keys::ShortcutsDialog>(),
        Dialog::Find => mount::<board::FindDialog>(),
        Dialog::Library => mount::<files::LibraryDialog>(),
        Dialog::Source => mount::<files::SourceDialog>(),
        Dialog::Unsaved => mount::<files::UnsavedDialog>(),
        Dialog::BrokenLink(cause) => startup::broken_link(cause),
        // The lesson's panel draws it.
        Dialog::LessonCode => Html::default(),
    }
}
