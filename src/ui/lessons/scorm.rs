//! Saving lessons as a SCORM package, which the worker packs.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde_json::{Value, json};

use crate::ui::files::{download, file_stem, site_file};
use crate::ui::{store, worker};

pub fn export_lesson(title: &str, text: &str) {
    export(title, vec![text.into()]);
}

/// Each lesson is the text of a file, or an entry of `lessons/index.json`.
pub fn export(title: &str, lessons: Vec<Value>) {
    let title = title.to_string();
    store::say("Packing the SCORM zip…".into());
    wasm_bindgen_futures::spawn_local(async move {
        match pack(&title, lessons).await {
            Ok(zip) => download(&format!("{}-scorm.zip", file_stem(&title)), "application/zip", &zip),
            Err(cause) => store::fail(format!("The package could not be made: {cause}")),
        }
    });
}

async fn pack(title: &str, lessons: Vec<Value>) -> Result<Vec<u8>, String> {
    let request = json!({ "title": title, "lessons": lessons, "app": site_file("warren.html").await? });
    let zip = worker::ask("export_scorm", &request.to_string()).await?;
    URL_SAFE_NO_PAD.decode(zip).map_err(|_| "the worker's answer was damaged".into())
}
