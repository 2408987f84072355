//! Saving lessons as a SCORM package, which the worker packs.

use std::collections::BTreeSet;
use std::rc::Rc;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use js_sys::{Array, Promise, Uint8Array};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

use crate::calls::ExportScorm;
use crate::convert::scorm::{Edition, Entry, Package};
use crate::lesson::Lesson;
use crate::present::files::file_stem;
use crate::scenario::Language;
use crate::sim::process::Bytes;
use crate::state::Notice;
use crate::ui::browser::{download, site_file};
use crate::ui::widgets::{MenuItem, item};
use crate::ui::{store, worker};

// www/programs/download.js
#[wasm_bindgen(js_namespace = ["warrenLoader", "programs"])]
extern "C" {
    #[wasm_bindgen(js_name = packageFiles)]
    fn package_files(languages: Array) -> Promise;
}

pub fn menu_items(lesson: &Rc<Lesson>) -> [MenuItem; 2] {
    let exports = |edition| {
        let lesson = lesson.clone();
        move || export(edition, lesson.title.clone(), vec![Entry::File(lesson.to_json())], lesson.languages())
    };
    [
        item("Export for SCORM", exports(Edition::Scorm12)).hint("Version 1.2, which most platforms take."),
        item("Export as SCORM 2004", exports(Edition::Scorm2004)).hint("Reports show the answers in words."),
    ]
}

pub fn export(edition: Edition, title: String, lessons: Vec<Entry>, languages: BTreeSet<Language>) {
    let year = if edition == Edition::Scorm2004 { "-2004" } else { "" };
    let name = format!("{}-scorm{year}.zip", file_stem(&title));
    store::send(Notice::plain("Packing the SCORM zip…"));
    wasm_bindgen_futures::spawn_local(async move {
        match pack(edition, title, lessons, languages).await {
            Ok(zip) => download(&name, "application/zip", &zip),
            Err(cause) => _ = store::send(Notice::error(format!("The package could not be made: {cause}"))),
        }
    });
}

async fn pack(
    edition: Edition,
    title: String,
    lessons: Vec<Entry>,
    languages: BTreeSet<Language>,
) -> Result<Vec<u8>, String> {
    let (runtimes, app) = (runtime_files(&languages).await?, site_file("warren.html").await?);
    let zip = worker::run(ExportScorm(Package { edition, title, lessons, app, languages, runtimes })).await?;
    URL_SAFE_NO_PAD.decode(zip).map_err(|_| "the worker's answer was damaged".into())
}

async fn runtime_files(languages: &BTreeSet<Language>) -> Result<Vec<(String, Bytes)>, String> {
    let words = languages.iter().map(|language| JsValue::from(language.word())).collect();
    let files = JsFuture::from(package_files(words)).await;
    let files = files.map_err(|error| String::from(error.unchecked_into::<js_sys::Error>().message()))?;
    let file = |pair: JsValue| {
        let pair: Array = pair.unchecked_into();
        let bytes = pair.get(1).unchecked_into::<Uint8Array>().to_vec();
        (pair.get(0).as_string().unwrap_or_default(), Bytes(bytes.into()))
    };
    Ok(files.unchecked_into::<Array>().iter().map(file).collect())
}
