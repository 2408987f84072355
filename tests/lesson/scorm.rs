use std::io::{Cursor, read_to_string};

use serde_json::json;
use warren::convert::scorm::{Entry, MAX_LESSONS, Package};
use zip::ZipArchive;

use crate::{file, work_queue};

fn package(title: &str, lessons: Vec<Entry>) -> Package {
    Package { title: title.into(), lessons, app: "<!doctype html>".into() }
}

fn built_in() -> Entry {
    Entry::BuiltIn { id: "ack".into(), title: "Ack".into() }
}

fn manifest_and_names(package: &Package) -> (String, Vec<String>) {
    let mut zip = ZipArchive::new(Cursor::new(package.zip().unwrap())).unwrap();
    let manifest = read_to_string(zip.by_name("imsmanifest.xml").unwrap()).unwrap();
    (manifest, zip.file_names().map(String::from).collect())
}

#[test]
fn the_manifest_is_at_the_root_and_lists_every_other_file() {
    let own = Entry::File(file(work_queue("by-hand"), json!([{}])));
    let (manifest, names) = manifest_and_names(&package("Course", vec![built_in(), own]));
    assert_eq!(names, ["imsmanifest.xml", "index.html", "launch.js", "course.js", "warren.html"]);
    assert!(names[1..].iter().all(|name| manifest.contains(&format!("<file href=\"{name}\"/>"))));
    assert!(manifest.contains("<schemaversion>1.2</schemaversion>"));
}

#[test]
fn a_title_stays_text_in_the_manifest() {
    let (manifest, _) = manifest_and_names(&package("</title><item>&\u{0}", vec![built_in()]));
    assert!(manifest.contains("<title>&#60;/title&#62;&#60;item&#62;&#38; </title>"), "{manifest}");
}

#[test]
fn a_broken_lesson_or_too_many_are_refused() {
    let broken = package("Course", vec![built_in(), Entry::File(file(work_queue("by-hand"), json!([])))]);
    assert_eq!(broken.zip().unwrap_err().path, "lessons[1].steps");
    let crowded = package("Course", (0..=MAX_LESSONS).map(|_| built_in()).collect());
    assert_eq!(crowded.zip().unwrap_err().path, "lessons");
}
