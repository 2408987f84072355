//! The lesson being written. It is kept as the JSON of its file, and saved in the browser at every change.

use std::cell::RefCell;

use serde_json::{Value, json};
use wasm_bindgen_futures::spawn_local;

use super::session::{self, Purpose, redraw, report};
use crate::lesson::{LESSON_VERSION, Lesson, Rehearsal, VERSION_FIELD};
use crate::scenario::{Problem, indented, read_json};
use crate::state::Effect;
use crate::state::lesson::LessonEffect;
use crate::ui::files::{file_stem, storage};
use crate::ui::store::{self, LessonSource, Mode, Notice};
use crate::ui::worker;

const STORAGE_KEY: &str = "warren-lesson-draft";

#[derive(Default)]
pub struct Draft {
    pub file: Value,
    pub index: usize,
    pub recording: bool,
    /// What the last recorded solution changed, to choose a goal from.
    pub conditions: Vec<String>,
    /// What the last check found.
    pub findings: Option<Vec<String>>,
    pub unsaved: bool,
}

thread_local! {
    static DRAFT: RefCell<Option<Draft>> = const { RefCell::new(None) };
}

pub fn read<T>(look: impl FnOnce(&Draft) -> T) -> Option<T> {
    DRAFT.with_borrow(|draft| draft.as_ref().map(look))
}

#[inline(never)]
pub fn update(change: &dyn Fn(&mut Draft)) {
    DRAFT.with_borrow_mut(|draft| {
        let Some(draft) = draft else { return };
        let before = draft.text();
        change(draft);
        let text = draft.text();
        if text != before {
            draft.findings = None;
        }
        draft.unsaved = !storage::set(STORAGE_KEY, &text);
        store::update(|state| state.lesson = Some(LessonSource::Text(text.into())));
    });
    redraw();
}

pub fn saved() -> Option<String> {
    storage::get(STORAGE_KEY)
}

pub fn put_away() {
    DRAFT.take();
}

fn board_json() -> Value {
    read_json(&store::read(|state| state.playground.document()).to_json()).unwrap_or_default()
}

/// Begins a lesson on the board as it is.
pub fn start() {
    let scenario = board_json();
    let title = scenario["title"].as_str().unwrap_or("My lesson");
    let id: String = file_stem(title).chars().filter(char::is_ascii).take(40).collect();
    let id = if id.is_empty() { "lesson" } else { &id };
    let file = json!({ VERSION_FIELD: LESSON_VERSION, "id": id, "title": title, "scenario": scenario, "steps": [{}] });
    open(&file.to_string());
}

pub fn open(text: &str) {
    let file: Value = read_json(text).unwrap_or_default();
    if !file["steps"][0].is_object() {
        return store::fail("This draft is damaged, and cannot be opened.".into());
    }
    let replaced = saved().filter(|earlier| earlier != text);
    store::close_dialog();
    DRAFT.set(Some(Draft { file, ..Draft::default() }));
    resume();
    if let Some(earlier) = replaced {
        let notice = Notice::plain("This replaces your earlier draft.");
        store::send(notice.button("Go back to it", Effect::Lesson(LessonEffect::OpenDraft(earlier))));
    }
}

/// Leaves any lesson being played, for the form.
pub fn resume() {
    session::end();
    update(&Draft::show_step);
}

pub fn preview() {
    let Some(text) = read(Draft::text) else { return };
    let source = LessonSource::Text(text.as_str().into());
    report(Lesson::read(&text).and_then(|lesson| session::begin(lesson, &text, source, Purpose::Preview)));
}

/// Plays every solution and claim in the worker.
pub fn check() {
    let Some(text) = read(Draft::text) else { return };
    spawn_local(async move {
        let findings = match worker::ask("prove_lesson", &text).await {
            Ok(answer) => texts(&read_json(&answer).unwrap_or_default()),
            Err(cause) => vec![cause],
        };
        update(&|draft| draft.findings = (draft.text() == text).then(|| findings.clone()));
    });
}

pub fn stop_recording() {
    let Some((text, index)) = read(|draft| (draft.text(), draft.index)) else { return };
    let (scenario, run) = store::read(|state| state.playground.moment());
    let run = serde_json::to_string(&run).unwrap_or_default();
    let request = json!({ "lesson": text, "step": index, "scenario": scenario.to_json(), "run": run });
    store::set_playing(false);
    spawn_local(async move {
        let answer = worker::ask("record_solution", &request.to_string()).await;
        let recorded = answer.map(|answer| read_json::<Value>(&answer).unwrap_or_default());
        update(&|draft| {
            draft.recording = false;
            match &recorded {
                Ok(recorded) if draft.text() == text => {
                    draft.file = recorded["lesson"].clone();
                    draft.conditions = texts(&recorded["conditions"]);
                }
                Ok(_) => {}
                Err(cause) => store::fail(format!("The solution was not recorded: {cause}")),
            }
        });
    });
}

/// The strings in a list.
pub fn texts(list: &Value) -> Vec<String> {
    list.as_array().into_iter().flatten().filter_map(Value::as_str).map(String::from).collect()
}

impl Draft {
    pub fn text(&self) -> String {
        indented(&self.file.to_string())
    }

    pub fn step_count(&self) -> usize {
        self.file["steps"].as_array().map_or(0, Vec::len)
    }

    /// A JSON Pointer to a field of the step being written.
    pub fn in_step(&self, field: &str) -> String {
        format!("/steps/{}{field}", self.index)
    }

    pub fn get(&self, pointer: &str) -> &Value {
        self.file.pointer(pointer).unwrap_or(&Value::Null)
    }

    /// `null` removes the field or item. Setting an item past the end of a list adds it.
    pub fn set(&mut self, pointer: &str, value: Value) {
        let Some((parent, key)) = pointer.rsplit_once('/') else { return };
        if self.file.pointer(parent).is_none() && !value.is_null() {
            self.set(parent, json!({}));
        }
        match (self.file.pointer_mut(parent), key.parse::<usize>()) {
            (Some(Value::Array(items)), Ok(at)) if at >= items.len() => items.push(value),
            (Some(Value::Array(items)), Ok(at)) if value.is_null() => _ = items.remove(at),
            (Some(Value::Array(items)), Ok(at)) => items[at] = value,
            (Some(Value::Object(fields)), _) if value.is_null() => {
                fields.shift_remove(key);
                if fields.is_empty() && parent.ends_with("/goal") {
                    self.set(parent, Value::Null);
                }
            }
            (Some(Value::Object(fields)), _) => _ = fields.insert(key.into(), value),
            _ => {}
        }
    }

    /// Puts the board as a learner will find it at this step.
    pub fn show_step(&mut self) {
        self.index = self.index.min(self.step_count() - 1);
        self.recording = false;
        self.conditions.clear();
        let board =
            read_json::<Lesson>(&self.text()).and_then(|lesson| Rehearsal::at_start_of(&lesson, self.index));
        report(board.map(|rehearsal| store::open_playground(rehearsal.board)).map_err(Problem::unplaced));
        session::offer(Mode::Edit, None, false);
    }

    pub fn start_recording(&mut self) {
        self.show_step();
        self.recording = true;
    }

    pub fn start_from_board(&mut self) {
        let pointer = if self.index == 0 { "/scenario".into() } else { self.in_step("/scenario") };
        self.set(&self.in_step("/scenario"), Value::Null);
        self.set(&pointer, board_json());
        self.show_step();
        store::say("The step now starts from this board.".into());
    }

    pub fn add_step(&mut self) {
        self.index = self.step_count();
        self.set(&self.in_step(""), json!({}));
        self.show_step();
    }

    pub fn delete_step(&mut self) {
        let before = self.file.clone();
        self.set(&self.in_step(""), Value::Null);
        self.show_step();
        let undo = Effect::Lesson(LessonEffect::RestoreDraft(before));
        store::send(Notice::plain("Step deleted.").button("Undo", undo));
    }
}
