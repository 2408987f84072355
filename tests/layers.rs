//! Each folder of `src`, and each folder of `src/ui`, imports only from those listed before it.

use std::fs;
use std::path::{Path, PathBuf};

const LAYERS: &str = "broker amqp scenario sim check lesson convert serve calls present state cli ui sdk";
const UI_LAYERS: &str = "browser worker store widgets welcome narration ledger cards transport charts board programs code inspector table \
    checker import share files gallery lessons embed startup app";

fn src() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("src")
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path())
}

fn sources(folder: &Path) -> Vec<PathBuf> {
    let files = entries(folder).flat_map(|path| if path.is_dir() { sources(&path) } else { vec![path] });
    files.filter(|path| path.extension().is_some_and(|extension| extension == "rs")).collect()
}

fn mentions(folder: &Path, words: &[impl AsRef<str>]) -> Vec<String> {
    let mut found = Vec::new();
    for file in sources(folder) {
        let text = fs::read_to_string(&file).unwrap();
        let used = words.iter().map(AsRef::as_ref).filter(|word| text.contains(word));
        found.extend(used.map(|word| format!("{}: {word}", file.display())));
    }
    found
}

fn layers_before(end: &str) -> impl Iterator<Item = PathBuf> {
    LAYERS.split(' ').take_while(move |layer| *layer != end).map(|layer| src().join(layer))
}

/// The modules of `parent` that a file names, such as `sim` in `crate::sim::World` or `crate::{sim, check}`.
fn imports(file: &Path, parent: &Path, prefix: &str) -> Vec<String> {
    let text = fs::read_to_string(file).unwrap();
    let depth =
        file.strip_prefix(parent).unwrap().components().count() - usize::from(file.ends_with("mod.rs"));
    let mut names = Vec::new();
    for prefix in [prefix.to_owned(), "super::".repeat(depth)] {
        for (at, _) in text.match_indices(&prefix) {
            let rest = &text[at + prefix.len()..];
            let paths = rest
                .strip_prefix('{')
                .map_or(vec![rest], |group| group.split(';').next().unwrap().split(',').collect());
            let first_word = |path: &str| {
                path.trim_start().chars().take_while(|it| it.is_alphanumeric() || *it == '_').collect()
            };
            names.extend(paths.into_iter().map(first_word));
        }
    }
    names
}

fn upward_imports(parent: &Path, prefix: &str, order: &str) -> Vec<String> {
    let order: Vec<_> = order.split(' ').collect();
    let mut found = Vec::new();
    for folder in entries(parent).filter(|path| path.is_dir() && !path.ends_with("bin")) {
        let rank = order.iter().position(|layer| folder.ends_with(layer));
        let later =
            &order[rank.unwrap_or_else(|| panic!("{} has no place in the order", folder.display())) + 1..];
        for file in sources(&folder) {
            let upward = imports(&file, parent, prefix).into_iter().filter(|name| later.contains(&&**name));
            found.extend(upward.map(|name| format!("{} imports {name}", file.display())));
        }
    }
    found
}

#[test]
fn no_folder_imports_a_later_one() {
    assert_eq!(upward_imports(&src(), "crate::", LAYERS), [""; 0]);
}

#[test]
fn no_folder_of_the_page_imports_a_later_one() {
    assert_eq!(upward_imports(&src().join("ui"), "crate::ui::", UI_LAYERS), [""; 0]);
}

#[test]
fn only_ui_and_sdk_know_the_browser() {
    for layer in layers_before("ui") {
        assert_eq!(mentions(&layer, &["wasm_bindgen", "web_sys", "js_sys", "yew::", "gloo::"]), [""; 0]);
    }
}

#[test]
fn the_page_has_one_state() {
    let store = src().join("ui/store/mod.rs");
    assert_eq!(mentions(&src(), &["thread_local!"]), [format!("{}: thread_local!", store.display())]);
}

#[test]
fn the_core_has_no_clock_and_no_hash_that_differs_between_machines() {
    for layer in layers_before("lesson") {
        assert_eq!(mentions(&layer, &["SystemTime", "Instant::", "DefaultHasher", "RandomState"]), [""; 0]);
    }
}
