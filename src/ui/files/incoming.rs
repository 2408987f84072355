//! Files that are picked, dropped or pasted.

use wasm_bindgen::JsCast;
use web_sys::{ClipboardEvent, DataTransfer, FileList, HtmlElement};
use yew::prelude::*;

use crate::convert::definitions::DEFINITIONS_BYTES;
use crate::state::opening::{Wanted, is_meant_to_open};
use crate::state::{Effect, Notice};
use crate::ui::browser::{chosen_text, listen};
use crate::ui::store::{read, send};
use crate::ui::widgets::{El, On, closest, el, input_of};

/// A host that limits the mode, or shows a lesson, has chosen what its frame holds.
pub fn is_welcome() -> bool {
    read(|state| !state.options.framed || (state.options.can_edit() && state.lesson.is_none()))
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
    if !is_welcome() || closest(event, "input, textarea, .code-editor").is_some() {
        return;
    }
    // Office programs put a picture beside the text that they copy.
    let first_file = clipboard.files().and_then(|files| files.get(0));
    if first_file.is_some_and(|file| !file.type_().starts_with("image/")) {
        open_files(clipboard.files());
    } else if let Some(text) = clipboard.get_data("text/plain").ok().filter(|text| is_meant_to_open(text)) {
        open("What you pasted".into(), Ok(text));
    }
}

fn open_files(files: Option<FileList>) {
    let Some((file, count)) = files.and_then(|files| Some((files.get(0)?, files.length()))) else { return };
    if count > 1 {
        send(Notice::error("Open one file at a time."));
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
    match text {
        Ok(text) => send(Effect::Open(Wanted::Text { name, text })),
        Err(cause) => send(Notice::error(format!("{name} cannot be opened: {cause}"))),
    };
}
