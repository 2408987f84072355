use std::io::{Cursor, Read, read_to_string};

use serde_json::json;
use warren::convert::scorm::{Edition, Entry, MAX_LESSONS, Package};
use warren::scenario::Language;
use warren::sim::process::Bytes;
use zip::ZipArchive;

use crate::{file, work_queue};

fn package(title: &str, lessons: Vec<Entry>) -> Package {
    let app = "<!doctype html>".into();
    Package {
        edition: Edition::Scorm12,
        title: title.into(),
        lessons,
        app,
        languages: Default::default(),
        runtimes: Vec::new(),
    }
}

fn built_in() -> Entry {
    Entry::BuiltIn { id: "ack".into(), title: "Ack".into(), since: 0 }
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
fn a_2004_manifest_has_that_editions_names() {
    let package = Package { edition: Edition::Scorm2004, ..package("Course", vec![built_in()]) };
    let (manifest, _) = manifest_and_names(&package);
    for name in ["<schemaversion>2004 3rd Edition<", "adlcp_v1p3", "adlcp:scormType=\"sco\""] {
        assert!(manifest.contains(name), "{manifest}");
    }
    assert!(!manifest.contains("rootv1p"), "{manifest}");
}

#[test]
fn a_runtime_is_packed_byte_for_byte_and_named_to_the_launch_page() {
    let (path, bytes) = ("files/runtimes/php/php.bin", [0x1f, 0x8b, 0, 0xff]);
    let runtimes = vec![(path.into(), Bytes(bytes.into()))];
    let package =
        Package { languages: [Language::Php].into(), runtimes, ..package("Course", vec![built_in()]) };
    assert!(manifest_and_names(&package).0.contains(&format!("<file href=\"{path}\"/>")));
    let mut zip = ZipArchive::new(Cursor::new(package.zip().unwrap())).unwrap();
    let mut packed = Vec::new();
    zip.by_name(path).unwrap().read_to_end(&mut packed).unwrap();
    assert_eq!(packed, bytes);
    assert!(read_to_string(zip.by_name("course.js").unwrap()).unwrap().contains(r#"\"runtimes\":[\"php\"]"#));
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

#[test]
fn a_language_is_validated_and_named_in_the_manifest() {
    let in_language = |tag: &str| {
        let mut lesson: serde_json::Value =
            serde_json::from_str(&file(work_queue("auto"), json!([{}]))).unwrap();
        lesson["language"] = tag.into();
        package("Course", vec![Entry::File(lesson.to_string())])
    };
    for tag in ["de", "pt-BR", "zh-Hant-TW", "es-419"] {
        assert!(manifest_and_names(&in_language(tag)).0.contains(&format!("<language>{tag}</language>")));
    }
    for tag in ["German", "d", "pt_BR", "de-", "-de", " de", "de-\"x\"", &format!("de{}", "-abc".repeat(9))] {
        assert_eq!(in_language(tag).zip().unwrap_err().path, "lessons[0].language", "{tag}");
    }
}
