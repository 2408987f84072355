//! Replays what a real RabbitMQ answered, and compares every frame.

use std::path::Path;

use serde_json::Value;
use warren::broker::json::{Request, Session};

/// Names that the broker makes up. Recordings have a `*` for the part that differs from run to run.
const GENERATED: [&str; 3] = ["amq.gen-", "amq.ctag-", "amq.rabbitmq.reply-to."];

/// The one case that asks for a plugin's exchange on a broker that had no plugins.
const WITHOUT_PLUGINS: &str = "odd-exchange-types";

fn read(path: &Path) -> String {
    let bytes = std::fs::read(path).unwrap();
    if path.extension().is_none_or(|extension| extension != "gz") {
        return String::from_utf8(bytes).unwrap();
    }
    // The header has ten bytes, and then perhaps the file's name.
    let has_name = bytes[3] & 8 != 0;
    let name_bytes = if has_name { bytes[10..].iter().position(|byte| *byte == 0).unwrap() + 1 } else { 0 };
    String::from_utf8(miniz_oxide::inflate::decompress_to_vec(&bytes[10 + name_bytes..]).unwrap()).unwrap()
}

#[derive(Default)]
struct Player {
    session: Session,
    /// The latest name of each generated kind, which an operation refers to by its `*` form.
    latest: [Option<String>; 3],
}

impl Player {
    fn play(&mut self, operation: &Value) -> Value {
        let mut text = operation.to_string();
        for (prefix, name) in GENERATED.iter().zip(&self.latest) {
            text = name.as_ref().map_or(text.clone(), |name| text.replace(&format!("{prefix}*"), name));
        }
        let frames = Request::from_json(&text).and_then(|request| match self.session.apply(request) {
            Ok(frames) => Ok(frames.to_vec()),
            Err(malformed) => Err(malformed.to_string()),
        });
        let mut frames = match frames {
            Ok(frames) => frames,
            Err(error) => return error.into(),
        };
        // Order between channels is not defined; order within one is.
        frames.sort_by_key(|frame| (frame.conn.clone(), frame.ch));
        let text = self.hide_generated(serde_json::to_string(&frames).unwrap());
        let mut frames: Vec<Value> = serde_json::from_str(&text).unwrap();
        for frame in &mut frames {
            let deaths = frame.pointer_mut("/properties/headers/x-death").and_then(Value::as_array_mut);
            for death in deaths.into_iter().flatten().filter_map(Value::as_object_mut) {
                death.remove("time");
            }
        }
        frames.into()
    }

    fn hide_generated(&mut self, mut text: String) -> String {
        for (prefix, latest) in GENERATED.iter().zip(&mut self.latest) {
            let mut parts = text.split(prefix);
            let mut hidden = parts.next().unwrap().to_owned();
            for part in parts {
                let rest = part.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || "-_.".contains(c));
                let generated = &part[..part.len() - rest.len()];
                if !generated.is_empty() {
                    *latest = Some(format!("{prefix}{generated}"));
                }
                hidden.extend([*prefix, if generated.is_empty() { "" } else { "*" }, rest]);
            }
            text = hidden;
        }
        text
    }
}

/// The number of cases in a file, and the first difference in each that has one.
fn replay(path: &Path) -> (usize, Vec<String>) {
    let (mut cases, mut differences) = (0, Vec::new());
    let (mut name, mut step, mut player) = (String::new(), 0, None);
    for line in read(path).lines() {
        let line: Value = serde_json::from_str(line).unwrap();
        step += 1;
        if let Some(case) = line["case"].as_str() {
            let version = line["rabbitmq"].as_str().map(|it| it.parse().unwrap()).unwrap_or_default();
            let session = Session::new(version).with_plugins(case != WITHOUT_PLUGINS);
            player = Some(Player { session, ..Player::default() });
            (cases, name, step) = (cases + 1, case.to_owned(), 0);
        } else if let Some(actual) = player.as_mut().map(|player| player.play(&line["do"]))
            && actual != line["expect"]
        {
            let (operation, expected) = (line["do"].to_string(), line["expect"].to_string());
            let actual = actual.to_string();
            differences.push(format!(
                "{name}: step {step} {operation:.2000}\n  expected {expected:.4000}\n  actual   {actual:.4000}"
            ));
            player = None;
        }
    }
    (cases, differences)
}

/// `WARREN_CASES` names another folder of recordings: the oracle's fresh ones.
#[test]
fn every_recorded_case_gives_the_recorded_frames() {
    let own = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/conformance/cases");
    let folder = std::env::var("WARREN_CASES").unwrap_or(own.into());
    let (mut cases, mut differences) = (0, Vec::new());
    for file in std::fs::read_dir(folder).unwrap() {
        let (count, found) = replay(&file.unwrap().path());
        cases += count;
        differences.extend(found);
    }
    differences.sort();
    differences.iter().for_each(|difference| println!("{difference}"));
    println!("{} passed, {} failed", cases - differences.len(), differences.len());
    assert!(cases > 0 && differences.is_empty());
}
