//! Opens scenarios, lessons and links, wherever they came from. One that is refused changes nothing.

use std::cell::Cell;

use crate::convert::definitions::looks_like_definitions;
use crate::lesson::is_lesson;
use crate::scenario::{Link, LinkError, Scenario, excerpt, read_json, without_bom};
use crate::sim::{Playground, Run};
use crate::ui::files::{autosave, site_file};
use crate::ui::lessons;
use crate::ui::store::{self, Dialog, Notice, Tone};
use crate::ui::widgets::duration;

/// The error is a sentence for the user.
pub type Opened = Result<(), String>;

/// Hears how an opening ended, which for a built-in lesson is after a download.
pub type Done = Box<dyn FnOnce(Opened)>;

/// Opens a board that is known to be valid.
pub fn open_fresh(scenario: Scenario) {
    if let Ok(playground) = Playground::new(scenario) {
        show(playground);
    }
}

fn show(playground: Playground) {
    lessons::close();
    store::open_playground(playground);
    autosave::begin();
}

/// With a run, it opens paused at the run's end, or where the run stopped matching.
pub fn open_scenario(text: &str, run: Option<&str>) -> Opened {
    let mut playground = Scenario::read(text).and_then(Playground::new).map_err(|it| it.to_string())?;
    let mismatch = run.and_then(|run| replay(&mut playground, run).err());
    show(playground);
    if run.is_some() {
        store::set_playing(false);
    }
    if let Some(mismatch) = mismatch {
        crate::ui::embed::emit_error(&mismatch);
        store::send(Notice::new(Tone::Warn, mismatch));
    }
    Ok(())
}

fn replay(playground: &mut Playground, run: &str) -> Opened {
    let run: Run = read_json(run)
        .map_err(|problem| format!("The board is open, but its recorded run cannot be read: {problem}"))?;
    playground.replay(&run).map_err(|divergence| {
        let (at, moves) = (duration(divergence.at.0), divergence.moves_made);
        format!("The recorded run stopped matching at {at}, after {moves} of its moves: {}", divergence.cause)
    })
}

/// A lesson's id in `#lesson=ID`, whatever an app has encoded or appended.
fn lesson_id(link: &str) -> Option<String> {
    let link = js_sys::decode_uri_component(link).map_or_else(|_| link.into(), String::from);
    let (_, rest) = link.split_once("#lesson=")?;
    Some(rest.chars().take_while(|&letter| is_in_id(letter)).collect())
}

fn is_in_id(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '-' || letter == '_'
}

/// Opens a fragment, or a URL that has one.
pub fn open_link(link: &str, done: Done) {
    match (Link::decode(link), lesson_id(link)) {
        (Ok(Link::Scenario { scenario, run }), _) => done(open_scenario(&scenario, run.as_deref())),
        (Ok(Link::Lesson(text)), _) => done(open_lesson_text(&text, None)),
        (Err(LinkError::NotALink), Some(id)) => open_built_in(id, None, done),
        (Err(error), _) => done(Err(error.to_string())),
    }
}

pub fn open_lesson_text(text: &str, progress: Option<&str>) -> Opened {
    lessons::open(text, None, progress).map_err(|problem| problem.to_string())
}

pub fn open_built_in(id: String, progress: Option<String>, done: Done) {
    thread_local!(static ASKED: Cell<u32> = const { Cell::new(0) });
    let moment = || (ASKED.get(), store::read(|state| state.opened));
    ASKED.set(ASKED.get() + 1);
    let asked_at = moment();
    wasm_bindgen_futures::spawn_local(async move {
        let files = lesson_files(&id).await;
        // Something else was chosen while it loaded.
        if moment() != asked_at {
            return done(Ok(()));
        }
        done(files.and_then(|(text, prose)| {
            lessons::open(&text, Some(&prose), progress.as_deref()).map_err(|problem| problem.to_string())
        }));
    });
}

async fn lesson_files(id: &str) -> Result<(String, String), String> {
    let index: serde_json::Value =
        read_json(&site_file("lessons/index.json").await?).map_err(|problem| problem.to_string())?;
    if !index.as_array().is_some_and(|lessons| lessons.iter().any(|lesson| lesson["id"] == id)) {
        return Err(format!("There is no built-in lesson called \"{}\".", excerpt(id)));
    }
    let text = site_file(&format!("lessons/{id}.json"));
    let prose = site_file(&format!("lessons/{id}.prose.json"));
    Ok((text.await?, prose.await?))
}

/// Opens a built-in lesson, and shows its own errors.
pub fn open_lesson(id: &str) {
    open_built_in(id.into(), None, Box::new(|opened| opened.unwrap_or_else(store::fail)));
}

/// Opens whatever a file or the clipboard holds: a scenario, a lesson, RabbitMQ definitions or a link.
pub fn open_text(text: &str, done: Done) {
    let is_json = without_bom(text).trim_start().starts_with(['{', '[']);
    if !is_json && (text.contains("#lesson=") || Link::decode(text) != Err(LinkError::NotALink)) {
        open_link(text, done);
    } else if is_lesson(text) {
        done(open_lesson_text(text, None));
    } else if looks_like_definitions(text) {
        lessons::close();
        store::show_dialog(Dialog::Import(text.into()));
        done(Ok(()));
    } else {
        done(open_scenario(text, None).map(|()| autosave::keep()));
    }
}
