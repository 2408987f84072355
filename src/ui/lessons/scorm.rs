//! Saving lessons as a SCORM package, which the worker packs.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;

use crate::calls::ExportScorm;
use crate::convert::scorm::{Entry, Package};
use crate::lesson::Lesson;
use crate::present::files::file_stem;
use crate::state::Notice;
use crate::ui::browser::{download, site_file};
use crate::ui::{store, worker};

pub fn export_lesson(lesson: &Lesson) {
    export(lesson.title.clone(), vec![Entry::File(lesson.to_json())]);
}

pub fn export(title: String, lessons: Vec<Entry>) {
    let name = format!("{}-scorm.zip", file_stem(&title));
    store::send(Notice::plain("Packing the SCORM zip…"));
    wasm_bindgen_futures::spawn_local(async move {
        match pack(title, lessons).await {
            Ok(zip) => download(&name, "application/zip", &zip),
            Err(cause) => _ = store::send(Notice::error(format!("The package could not be made: {cause}"))),
        }
    });
}

async fn pack(title: String, lessons: Vec<Entry>) -> Result<Vec<u8>, String> {
    let zip =
        worker::run(ExportScorm(Package { title, lessons, app: site_file("warren.html").await? })).await?;
    URL_SAFE_NO_PAD.decode(zip).map_err(|_| "the worker's answer was damaged".into())
}
