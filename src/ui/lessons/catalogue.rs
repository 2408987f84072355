//! The Lessons dialog: the course, and what teachers need.

use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use super::{path, scorm};
use crate::convert::scorm::{Edition, Entry};
use crate::lesson::Lesson;
use crate::present::course::Listing;
use crate::scenario::Scenario;
use crate::state::keeping::{Key, Kind};
use crate::state::opening::Wanted;
use crate::state::{Effect, Notice};
use crate::ui::browser::{is_one_file, storage};
use crate::ui::store;
use crate::ui::widgets::{El, button, dialog, div, el};

const MOST_DRAFTS: usize = 12;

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
            match path::listings().await {
                Ok(listings) => loaded.set(listings),
                Err(cause) => _ = store::send(Notice::error(cause)),
            }
        });
    });

    let body = div("stack")
        .maybe(
            storage::is_blocked().then(|| el("p", "warn").text("Progress cannot be saved in this browser.")),
        )
        .maybe((!lessons.is_empty()).then(|| path::view(&lessons)))
        .child(for_authors(&lessons));
    dialog("Lessons", "wide", body)
}

fn for_authors(lessons: &[Listing]) -> El {
    // The one-file build has no runtimes to pack.
    let course: Vec<_> =
        lessons.iter().filter(|it| it.languages.is_empty() || !is_one_file()).cloned().collect();
    let left_out = (course.len() < lessons.len()).then(|| {
        el("p", "help").text("This one-file build exports the course without the lessons that run code.")
    });
    let export = |label, edition| {
        let course = course.clone();
        button(label, move || export_course(edition, &course)).flag("disabled", lessons.is_empty())
    };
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
        .child(export("Export the course for SCORM", Edition::Scorm12))
        .child(export("Export it as SCORM 2004", Edition::Scorm2004))
        .maybe(has_site.then(|| example.text("Example course page")))
        .maybe(left_out)
        .maybe(listed)
}

fn export_course(edition: Edition, course: &[Listing]) {
    let entry = |Listing { id, title, since, .. }| Entry::BuiltIn { id, title, since };
    let languages = course.iter().flat_map(|listing| &listing.languages).copied().collect();
    let entries = course.iter().cloned().map(entry).collect();
    scorm::export(edition, "RabbitMQ with Warren".into(), entries, languages);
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
