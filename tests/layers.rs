//! Each folder of `src` imports only from those above it, and only the last two know the browser.

use std::fs;
use std::path::{Path, PathBuf};

const LAYERS: [&str; 8] = ["broker", "scenario", "sim", "check", "lesson", "convert", "ui", "sdk"];

fn sources(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let files = paths.flat_map(|path| if path.is_dir() { sources(&path) } else { vec![path] });
    files.filter(|path| path.extension().is_some_and(|extension| extension == "rs")).collect()
}

fn mentions(layer: &str, words: &[String]) -> Vec<String> {
    let files = sources(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(layer));
    assert!(!files.is_empty(), "src/{layer} has no sources");
    let in_file = |file: &PathBuf| {
        let text = fs::read_to_string(file).unwrap();
        let found = words.iter().filter(|word| text.contains(*word));
        found.map(|word| format!("{}: {word}", file.display())).collect::<Vec<_>>()
    };
    files.iter().flat_map(in_file).collect()
}

#[test]
fn no_folder_imports_from_one_below_it() {
    for (index, layer) in LAYERS.iter().enumerate() {
        let mut below: Vec<_> = LAYERS[index + 1..].iter().map(|other| format!("crate::{other}")).collect();
        // A grouped import would hide the names from this test.
        below.push("use crate::{".into());
        assert_eq!(mentions(layer, &below), Vec::<String>::new());
    }
}

#[test]
fn only_ui_and_sdk_know_the_browser() {
    let browser = ["wasm_bindgen", "web_sys", "js_sys", "yew::", "gloo::"].map(String::from);
    for layer in &LAYERS[..6] {
        assert_eq!(mentions(layer, &browser), Vec::<String>::new());
    }
}

#[test]
fn the_core_has_no_clock_and_no_hash_that_differs_between_machines() {
    let unsteady = ["SystemTime", "Instant::", "DefaultHasher", "RandomState"].map(String::from);
    for layer in &LAYERS[..4] {
        assert_eq!(mentions(layer, &unsteady), Vec::<String>::new());
    }
}
