//! The list of built-in lessons, with the learner's progress.

use serde_json::Value;
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use super::{draft, scorm, session};
use crate::scenario::read_json;
use crate::ui::files::{site_file, storage};
use crate::ui::startup::open_lesson;
use crate::ui::store::{self, Tone};
use crate::ui::widgets::{El, bare_button, button, dialog, div, el, span, tag};

/// Each entry has an `id`, a `title` and a `chapter`. A failure is shown, and gives none.
async fn entries() -> Vec<Value> {
    let index = site_file("lessons/index.json").await;
    match index.and_then(|text| read_json::<Value>(&text).map_err(|problem| problem.to_string())) {
        Ok(Value::Array(entries)) => return entries,
        Ok(_) => store::fail("The list of lessons is damaged.".into()),
        Err(cause) => store::fail(cause),
    }
    Vec::new()
}

fn field<'a>(entry: &'a Value, name: &str) -> &'a str {
    entry[name].as_str().unwrap_or_default()
}

/// The id of the next lesson of the course. The last has none.
pub async fn lesson_after(id: &str) -> Option<String> {
    entries()
        .await
        .iter()
        .skip_while(|entry| field(entry, "id") != id)
        .nth(1)
        .map(|next| field(next, "id").into())
}

#[component]
pub fn LessonsDialog() -> Html {
    let lessons = use_state(Vec::new);
    let loaded = lessons.setter();
    use_effect_with((), |()| spawn_local(async move { loaded.set(entries().await) }));

    let finished = lessons.iter().filter(|entry| best_score(entry).is_some()).count();
    let standing = match finished {
        0 => "One idea each, in under three minutes. Predict, try it, break it, fix it.".into(),
        _ => format!("You have finished {finished} of {}.", lessons.len()),
    };
    let chapters = lessons.chunk_by(|one, other| one["chapter"] == other["chapter"]).map(|chapter| {
        el("section", "")
            .child(el("h3", "").text(field(&chapter[0], "chapter")))
            .child(el("ul", "").children(chapter.iter().map(row)))
    });
    let body = div("stack")
        .child(el("p", "dim").text(&standing))
        .maybe(
            storage::is_blocked().then(|| el("p", "warn").text("Progress cannot be saved in this browser.")),
        )
        .child(div("lesson-list").children(chapters))
        .child(for_authors(&lessons));
    dialog("Lessons", "wide", body)
}

fn best_score(entry: &Value) -> Option<String> {
    storage::get(&session::score_key(&session::progress_key(field(entry, "id"))))
}

fn row(entry: &Value) -> El {
    let id = field(entry, "id").to_string();
    let started = storage::get(&session::progress_key(&id)).is_some_and(|marks| !marks.is_empty());
    let standing = match best_score(entry) {
        Some(score) => Some(tag(Tone::Ok, &format!("✓ {score}%"))),
        None => started.then(|| tag(Tone::Warn, "started")),
    };
    let open = move || {
        store::close_dialog();
        open_lesson(&id);
    };
    el("li", "")
        .child(bare_button("quiet").child(span("", field(entry, "title"))).maybe(standing).on_click(open))
}

fn for_authors(lessons: &[Value]) -> El {
    let course = lessons.to_vec();
    let export =
        button("Export the course for SCORM", move || scorm::export("RabbitMQ with Warren", course.clone()));
    // The one-file build has no site around it.
    let has_site = gloo::utils::document()
        .url()
        .is_ok_and(|url| url.starts_with("http") && !url.contains("warren.html"));
    let example = el("a", "button").attr("href", "course/index.html").attr("target", "_blank");
    div("lesson-authors row wrap")
        .child(el("h3", "").text("For teachers"))
        .child(button("Make a lesson from this board", draft::start))
        .maybe(draft::saved().map(|text| button("Continue your draft", move || draft::open(&text))))
        .child(export.flag("disabled", lessons.is_empty()))
        .maybe(has_site.then(|| example.text("Example course page")))
}
