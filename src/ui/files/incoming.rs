//! Files that are picked, dropped or pasted.

use wasm_bindgen::prelude::*;
use web_sys::{ClipboardEvent, DataTransfer, FileList, HtmlElement};
use yew::prelude::*;

use crate::convert::definitions::DEFINITIONS_BYTES;
use crate::ui::browser::{chosen_text, listen};
use crate::ui::startup::open_text;
use crate::ui::store;
use crate::ui::widgets::{El, On, closest, el, input_of};

/// A host that limits the mode, or shows a lesson, has chosen what its frame holds.
pub fn is_welcome() -> bool {
    store::read(|state| !state.options.framed || (state.options.can_edit() && state.lesson.is_none()))
}

pub fn picker() -> El {
    let picked = |event: Event| {
        let input = input_of(&event);
        open_files(input.files());
        // So that the same file can be picked again.
        input.set_value("");
    };
    el("input", "").attr("id", "picker").attr("type", "file").flag("hidden", true).on(On::onchange, picked)
}

pub fn pick() {
    if let Some(picker) = gloo::utils::document().get_element_by_id("picker") {
        picker.unchecked_ref::<HtmlElement>().click();
    }
}

pub fn start() {
    let page = gloo::utils::document();
    listen(&page, "dragover", |event| show_drop_zone(dragged_files(event).is_some()));
    listen(&page, "dragleave", |_| show_drop_zone(false));
    listen(&page, "drop", |event| {
        show_drop_zone(false);
        open_files(dragged_files(event).and_then(|transfer| transfer.files()));
    });
    listen(&page, "paste", paste);
}

fn show_drop_zone(shown: bool) {
    _ = gloo::utils::body().class_list().toggle_with_force("dropping", shown);
}

/// It also keeps the browser from leaving the page to show the file.
fn dragged_files(event: &Event) -> Option<DataTransfer> {
    let transfer = event.unchecked_ref::<DragEvent>().data_transfer()?;
    transfer.types().includes(&"Files".into(), 0).then(|| event.prevent_default())?;
    is_welcome().then_some(transfer)
}

fn paste(event: &Event) {
    let Some(clipboard) = event.unchecked_ref::<ClipboardEvent>().clipboard_data() else { return };
    if !is_welcome() || closest(event, "input, textarea").is_some() {
        return;
    }
    match clipboard.get_data("text/plain") {
        _ if clipboard.files().is_some_and(|files| files.length() > 0) => open_files(clipboard.files()),
        Ok(text) if !text.trim().is_empty() => open("What you pasted".into(), Ok(text)),
        _ => {}
    }
}

fn open_files(files: Option<FileList>) {
    let Some((file, count)) = files.and_then(|files| Some((files.get(0)?, files.length()))) else { return };
    if count > 1 {
        store::fail("Open one file at a time.".into());
    } else if file.size() > DEFINITIONS_BYTES as f64 {
        open(
            file.name(),
            Err(format!("it is larger than the limit of {} MB", DEFINITIONS_BYTES / 1_000_000)),
        );
    } else {
        let reading = chosen_text(&file);
        wasm_bindgen_futures::spawn_local(async move { open(file.name(), reading.await) });
    }
}

fn open(name: String, text: Result<String, String>) {
    store::close_dialog();
    let refuse = move |cause| store::fail(format!("{name} cannot be opened: {cause}"));
    match text {
        Ok(text) => open_text(&text, Box::new(|opened| opened.unwrap_or_else(refuse))),
        Err(cause) => refuse(cause),
    }
}
