//! The list of built-in lessons, with the learner's progress.

use serde::Deserialize;
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use super::{progress, scorm};
use crate::convert::scorm::Entry;
use crate::lesson::Lesson;
use crate::scenario::{Language, Scenario, read_json};
use crate::state::keeping::{Key, Kind};
use crate::state::lesson::progress_key;
use crate::state::opening::Wanted;
use crate::state::{Effect, LessonSource, Msg, Notice, Tone};
use crate::ui::browser::{is_one_file, site_file, storage};
use crate::ui::store;
use crate::ui::widgets::{El, bare_button, button, dialog, div, el, span, tag};

const MOST_DRAFTS: usize = 12;

/// An entry of `lessons/index.json`.
#[derive(Clone, Deserialize)]
struct Listing {
    id: String,
    title: String,
    chapter: String,
    /// Those of its programs.
    #[serde(default)]
    languages: Vec<Language>,
}

impl Listing {
    fn key(&self) -> String {
        progress_key(&self.id, &LessonSource::BuiltIn(self.id.as_str().into()))
    }
}

async fn listings() -> Result<Vec<Listing>, String> {
    read_json(&site_file("lessons/index.json").await?).map_err(|_| "The list of lessons is damaged.".into())
}

/// The id of the next lesson of the course. The last has none.
pub async fn lesson_after(id: &str) -> Option<String> {
    Some(listings().await.ok()?.into_iter().skip_while(|listing| listing.id != id).nth(1)?.id)
}

/// Opens a lesson in the editor, as a new draft.
pub fn start_draft(lesson: &Lesson) {
    store::send(Effect::Open(Wanted::Draft(lesson.to_json())));
}

#[component]
pub fn LessonsDialog() -> Html {
    let lessons = use_state(Vec::new);
    let loaded = lessons.setter();
    use_effect_with((), |()| {
        spawn_local(async move {
            match listings().await {
                Ok(listings) => loaded.set(listings),
                Err(cause) => _ = store::send(Notice::error(cause)),
            }
        });
    });

    let finished = lessons.iter().filter(|listing| progress::best_score(&listing.key()).is_some()).count();
    let standing = match finished {
        0 => "One idea each, in under three minutes. Predict, try it, break it, fix it.".into(),
        _ => format!("You have finished {finished} of {}.", lessons.len()),
    };
    let chapters = lessons.chunk_by(|one, other| one.chapter == other.chapter).map(|chapter| {
        el("section", "")
            .child(el("h3", "").text(&chapter[0].chapter))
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

fn row(listing: &Listing) -> El {
    let standing = match progress::best_score(&listing.key()) {
        Some(score) => Some(tag(Tone::Ok, &format!("✓ {score}%"))),
        None => progress::is_started(&listing.key()).then(|| tag(Tone::Warn, "started")),
    };
    let id = listing.id.clone();
    let open = move || {
        store::send(Msg::CloseDialog);
        store::send(Effect::Open(Wanted::Lesson(id.clone())));
    };
    el("li", "").child(bare_button("quiet").child(span("", &listing.title)).maybe(standing).on_click(open))
}

fn for_authors(lessons: &[Listing]) -> El {
    // The one-file build has no runtimes to pack.
    let course: Vec<_> =
        lessons.iter().filter(|it| it.languages.is_empty() || !is_one_file()).cloned().collect();
    let left_out = (course.len() < lessons.len()).then(|| {
        el("p", "help").text("This one-file build exports the course without the lessons that run code.")
    });
    let export = button("Export the course for SCORM", move || {
        let entries = course.iter().cloned().map(|Listing { id, title, .. }| Entry::BuiltIn { id, title });
        let languages = course.iter().flat_map(|listing| &listing.languages).copied();
        scorm::export("RabbitMQ with Warren".into(), entries.collect(), languages.collect());
    });
    let start =
        || start_draft(&Lesson::on_board(store::read(|state| Scenario::clone(&state.playground.document()))));
    let drafts = drafts();
    let open = |key: &Key| store::sends(Effect::Open(Wanted::Saved(key.clone())));
    let listed =
        drafts.iter().map(|(key, title)| el("li", "").child(button(title, open(key)).class("quiet")));
    let listed = (drafts.len() > 1).then(|| el("ul", "lesson-drafts").label("Your drafts").children(listed));
    // The one-file build has no site around it.
    let has_site = gloo::utils::document()
        .url()
        .is_ok_and(|url| url.starts_with("http") && !url.contains("warren.html"));
    let example = el("a", "button").attr("href", "course/index.html").attr("target", "_blank");
    div("lesson-authors row wrap")
        .child(el("h3", "").text("For teachers"))
        .child(button("Make a lesson from this board", start))
        .maybe(drafts.first().map(|(key, _)| button("Continue your draft", open(key))))
        .child(export.flag("disabled", lessons.is_empty()))
        .maybe(has_site.then(|| example.text("Example course page")))
        .maybe(left_out)
        .maybe(listed)
}

/// The latest few, with their titles. The rest, and the bin, are under Your playgrounds.
fn drafts() -> Vec<(Key, String)> {
    if store::read(|state| state.options.framed) {
        return Vec::new();
    }
    let library = storage::library();
    let titled = |key: Key| {
        let title = library.read(&key).ok()?.title().trim().to_string();
        Some((key, format!("Draft: {}", if title.is_empty() { "untitled" } else { &title })))
    };
    library
        .keys()
        .into_iter()
        .filter(|key| key.kind == Kind::Draft)
        .filter_map(titled)
        .take(MOST_DRAFTS)
        .collect()
}
