//! Files that are picked, dropped or pasted.

use wasm_bindgen::JsCast;
use web_sys::{ClipboardEvent, DataTransfer, File, FileList, HtmlElement};
use yew::prelude::*;

use crate::convert::definitions::DEFINITIONS_BYTES;
use crate::present::programs::{program_in_file, program_in_paste};
use crate::scenario::limits;
use crate::state::opening::{Wanted, is_meant_to_open};
use crate::state::programs::ProgramMsg;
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
    el("input", "")
        .attr("id", "picker")
        .attr("type", "file")
        .flag("multiple", true)
        .flag("hidden", true)
        .on(On::onchange, picked)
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
    } else if let Ok(text) = clipboard.get_data("text/plain") {
        match program_in_paste(&text) {
            Some(program) => _ = send(ProgramMsg::Bring(vec![program], Vec::new())),
            None if is_meant_to_open(&text) => open("What you pasted".into(), Ok(text)),
            None => {}
        }
    }
}

/// Each program among them gets a card. Anything else opens in place of the board, and so must come alone.
fn open_files(files: Option<FileList>) {
    let files: Vec<File> =
        files.iter().flat_map(|files| (0..files.length()).filter_map(|at| files.get(at))).collect();
    if files.len() > limits::PROGRAMS {
        send(Notice::error(format!("That is more than the limit of {} files at once.", limits::PROGRAMS)));
        return;
    }
    wasm_bindgen_futures::spawn_local(async move {
        let (mut programs, mut others) = (Vec::new(), Vec::new());
        for file in files {
            let text = text_of(&file).await;
            match text.as_ref().ok().and_then(|text| program_in_file(&file.name(), text)) {
                Some(program) => programs.push(program),
                None => others.push((file.name(), text)),
            }
        }
        let left_out = |(name, text): &(String, Result<String, String>)| match text {
            Ok(_) => format!("{name} was left out, as it is not a .py, .php or .js file."),
            Err(cause) => format!("{name} was left out: {cause}."),
        };
        if !programs.is_empty() {
            send(ProgramMsg::Bring(programs, others.iter().map(left_out).collect()));
        } else if others.len() > 1 {
            send(Notice::error("Open one file at a time. Only programs can come several at once."));
        } else if let Some((name, text)) = others.pop() {
            open(name, text);
        }
    });
}

async fn text_of(file: &File) -> Result<String, String> {
    if file.size() > DEFINITIONS_BYTES as f64 {
        return Err(format!("it is larger than the limit of {} MB", DEFINITIONS_BYTES / 1_000_000));
    }
    chosen_text(file).await
}

fn open(name: String, text: Result<String, String>) {
    match text {
        Ok(text) => send(Effect::Open(Wanted::Text { name, text })),
        Err(cause) => send(Notice::error(format!("{name} cannot be opened: {cause}"))),
    };
}
