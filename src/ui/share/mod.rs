//! The Share dialog: a link, snippets for a course page, and a preview of what they show.

mod snippets;

use std::rc::Rc;

use yew::prelude::*;

use self::snippets::{Embedding, KINDS};
use super::files::{download, save_file};
use super::narration::grouped;
use super::startup::{fragment_of_lesson, page_address};
use super::store::{self, LessonSource, State};
use super::widgets::{El, Field, On, button, copy_button, dialog, div, el, input_of, tabs};
use crate::scenario::{Link, LinkError};
use crate::sim::MAX_REPLAY_STEPS;

/// Chat and mail programs cut links longer than this.
const SAFE_LENGTH: usize = 2000;
/// A preview opens its own copy of the board, which past this would hold up the dialog.
const PREVIEW_LENGTH: usize = 20_000;

/// The open lesson, or the board, with the run so far if `at_this_moment`.
fn current_fragment(at_this_moment: bool) -> Result<String, String> {
    let draft = store::read(|state| state.lessons.draft().map(|draft| draft.shareable())).transpose()?;
    let link = store::read(|state| match &state.lesson {
        _ if at_this_moment => moment_link(state),
        Some(LessonSource::BuiltIn(id)) => Some(Ok(fragment_of_lesson(id))),
        Some(LessonSource::Text(text)) => Some(Link::Lesson(text.to_string()).encode()),
        Some(LessonSource::Draft) => draft.map(|text| Link::Lesson(text).encode()),
        None => Some(Link::Scenario { scenario: state.playground.document().to_json(), run: None }.encode()),
    });
    link.ok_or("This run is too long for a link. Rewind it, or share the board alone.")?
        .map_err(|error| error.to_string())
}

fn moment_link(state: &State) -> Option<Result<String, LinkError>> {
    (state.timeline().step_count() <= MAX_REPLAY_STEPS).then(|| {
        let (start, run) = state.playground.moment();
        Link::Scenario { scenario: start.to_json(), run: serde_json::to_string(&run).ok() }.encode()
    })
}

/// For carrying on elsewhere: this very moment if anything has happened, outside a lesson.
pub fn fragment_to_carry_on() -> String {
    let under_way = store::read(|state| state.lesson.is_none() && state.world().ledger().published > 0);
    current_fragment(under_way).or_else(|_| current_fragment(false)).unwrap_or_default()
}

pub enum Choice {
    Moment(bool),
    Kind(usize),
    Mode(String),
    Theme(String),
    Autoplay(bool),
}

pub struct ShareDialog {
    at_this_moment: bool,
    fragment: Result<String, String>,
    kind: usize,
    embedding: Embedding,
    was_playing: bool,
}

impl Component for ShareDialog {
    type Message = Choice;
    type Properties = ();

    fn create(_: &Context<Self>) -> Self {
        // The moment that is shared is the one that was on the screen.
        let was_playing = store::update(|state| std::mem::take(&mut state.playing));
        let title = store::read(|state| state.scenario().title.clone());
        let embedding = Embedding::new(page_address(), title);
        Self { at_this_moment: false, fragment: current_fragment(false), kind: 0, embedding, was_playing }
    }

    fn update(&mut self, _: &Context<Self>, choice: Choice) -> bool {
        match choice {
            Choice::Moment(on) => (self.at_this_moment, self.fragment) = (on, current_fragment(on)),
            Choice::Kind(kind) => self.kind = kind,
            Choice::Mode(mode) => self.embedding.mode = mode,
            Choice::Theme(theme) => self.embedding.theme = theme,
            Choice::Autoplay(on) => self.embedding.autoplay = on,
        }
        true
    }

    fn view(&self, context: &Context<Self>) -> Html {
        let link = context.link().clone();
        let moment = Field::checkbox("Open at this very moment", self.at_this_moment, move |on| {
            link.send_message(Choice::Moment(on));
        })
        .help("It carries the board and everything that has happened on it, and opens paused.");
        let body = match &self.fragment {
            Ok(fragment) => {
                div("stack").child(self.link(fragment)).child(moment).child(self.embed(context, fragment))
            }
            Err(error) => div("stack").child(offer_file(error)).child(moment),
        };
        dialog("Share", "wide", body)
    }

    fn destroy(&mut self, _: &Context<Self>) {
        if self.was_playing {
            store::set_playing(true);
        }
    }
}

impl ShareDialog {
    fn link(&self, fragment: &str) -> El {
        let link = [&self.embedding.address, fragment].concat();
        let length = grouped(link.len() as u64);
        let note = if link.len() > SAFE_LENGTH {
            offer_file(&format!(
                "This link has {length} characters. Chat and mail programs may cut one above 2,000, so a file is safer."
            ))
        } else if link.starts_with("file:") {
            el("p", "help").text("This copy of Warren is a file, so the link works only where that file is.")
        } else {
            el("p", "help").text(&format!(
                "{length} characters. The link itself holds what it opens: nothing is uploaded."
            ))
        };
        let copy = copy_button("Copy", link.as_str().into()).class("main");
        div("share-link").child(div("row").child(copyable("input", "Link", &link)).child(copy)).child(note)
    }

    fn embed(&self, context: &Context<Self>, fragment: &str) -> El {
        let chooses = |choice: fn(String) -> Choice| {
            let link = context.link().clone();
            move |value| link.send_message(choice(value))
        };
        let (embedding, link) = (&self.embedding, context.link().clone());
        let modes = [("edit", "Edit"), ("interact", "Press buttons"), ("watch", "Only watch")];
        let themes = [("auto", "As the page"), ("light", "Light"), ("dark", "Dark")];
        let opens_paused = self.at_this_moment || store::read(|state| state.lesson.is_some());
        let autoplay = Field::checkbox("Start playing", embedding.autoplay && !opens_paused, move |on| {
            link.send_message(Choice::Autoplay(on));
        });
        let settings = div("share-settings")
            .child(Field::select("Readers can", &embedding.mode, &modes, chooses(Choice::Mode)))
            .child(Field::select("Theme", &embedding.theme, &themes, chooses(Choice::Theme)))
            .child(autoplay.disabled(opens_paused));
        let (kind, link) = (&KINDS[self.kind], context.link().clone());
        let snippet = (kind.write)(embedding, fragment);
        let panel = div("stack")
            .attr("role", "tabpanel")
            .label(kind.name)
            .child(copyable("textarea", "Snippet", &snippet))
            .child(
                div("row")
                    .child(el("p", "help").text(kind.help))
                    .child(copy_button("Copy snippet", snippet.into()).class("push")),
            );
        let names = KINDS.each_ref().map(|kind| kind.name);
        let choices = div("stack")
            .child(el("h3", "").text("Put it in a course page"))
            .child(settings)
            .child(tabs(
                "Snippet kind",
                &names,
                self.kind,
                Rc::new(move |kind| link.send_message(Choice::Kind(kind))),
            ))
            .child(panel);
        div("share-embed").child(choices).maybe(self.preview(fragment))
    }

    fn preview(&self, fragment: &str) -> Option<El> {
        let wanted = fragment.len() < PREVIEW_LENGTH && !store::read(|state| state.options.framed);
        let address = wanted.then(|| self.embedding.url(fragment))?;
        // A new frame for each address, because navigating one would add to the browser's history.
        let frame =
            el("iframe", "").attr("src", &address).attr("title", "Preview").flag("inert", true).key(&address);
        Some(div("stack").child(el("h3", "").text("Preview")).child(div("share-preview").children([frame])))
    }
}

fn copyable(tag: &'static str, label: &str, text: &str) -> El {
    el(tag, "mono")
        .label(label)
        .flag("readonly", true)
        .value(text)
        .on(On::onfocus, |event: Event| input_of(&event).select())
}

fn offer_file(why: &str) -> El {
    let save = || match store::read(|state| {
        state.lessons.draft_text().map(LessonSource::Text).or(state.lesson.clone())
    }) {
        Some(LessonSource::Text(text)) => download("lesson.json", "application/json", text.as_bytes()),
        _ => save_file(),
    };
    div("row")
        .child(el("p", "warn").attr("role", "status").text(why))
        .child(button("Save as a file", save).class("push"))
}
