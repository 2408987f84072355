//! The Share dialog: a link, snippets for a course page, and a preview of what they show.

use std::rc::Rc;

use yew::prelude::*;

use super::browser::{is_one_file, page_address};
use super::store::{read, send};
use super::widgets::{El, Field, On, button, copy_button, dialog, div, el, input_of, tabs};
use crate::present::snippets::{Embedding, SnippetKind};
use crate::present::words::grouped;
use crate::state::{AppState, Effect, PlaybackMsg};

/// Chat and mail programs cut links longer than this.
const SAFE_LENGTH: usize = 2000;
/// A preview opens its own copy of the board and replays its run, which past these would hold up the dialog.
const PREVIEW_LENGTH: usize = 20_000;
const PREVIEW_STEPS: u64 = 50_000;

pub enum Choice {
    Moment(bool),
    Kind(SnippetKind),
    Mode(String),
    Theme(String),
    Autoplay(bool),
    Presenter(bool),
}

pub struct ShareDialog {
    at_this_moment: bool,
    fragment: Result<String, String>,
    kind: SnippetKind,
    embedding: Embedding,
    is_lesson: bool,
    /// The count of opened boards, if the board was playing.
    was_playing: Option<u32>,
}

impl Component for ShareDialog {
    type Message = Choice;
    type Properties = ();

    fn create(_: &Context<Self>) -> Self {
        let dialog = read(|state| Self {
            at_this_moment: false,
            fragment: state.link_fragment(false),
            kind: SnippetKind::default(),
            embedding: Embedding::new(page_address(), &state.shared_title()),
            is_lesson: state.lesson.is_some(),
            was_playing: state.playing.then_some(state.opened),
        });
        // The moment that is shared is the one that was on the screen.
        send(PlaybackMsg::SetPlaying(false));
        dialog
    }

    fn update(&mut self, _: &Context<Self>, choice: Choice) -> bool {
        match choice {
            Choice::Moment(on) => {
                (self.at_this_moment, self.fragment) = (on, read(|state| state.link_fragment(on)))
            }
            Choice::Kind(kind) => self.kind = kind,
            Choice::Mode(mode) => self.embedding.mode = mode,
            Choice::Theme(theme) => self.embedding.theme = theme,
            Choice::Autoplay(on) => self.embedding.autoplay = on,
            Choice::Presenter(on) => self.embedding.presenter = on,
        }
        true
    }

    fn view(&self, context: &Context<Self>) -> Html {
        let link = context.link().clone();
        let moment = Field::checkbox("Open at this very moment", self.at_this_moment, move |on| {
            link.send_message(Choice::Moment(on));
        });
        let moment = moment.disabled(self.is_lesson).help(match self.is_lesson {
            true => "A lesson opens where each reader left off, and each step says what readers can do.",
            false => "It carries the board and everything that has happened on it, and opens paused.",
        });
        let body = match &self.fragment {
            Ok(fragment) => {
                div("stack").child(self.link(fragment)).child(moment).child(self.embed(context, fragment))
            }
            Err(error) => div("stack").child(offer_file(error)).maybe((!self.is_lesson).then_some(moment)),
        };
        dialog("Share", "wide", body)
    }

    fn destroy(&mut self, _: &Context<Self>) {
        if self.was_playing == Some(read(|state| state.opened)) {
            send(PlaybackMsg::SetPlaying(true));
        }
    }
}

impl ShareDialog {
    fn link(&self, fragment: &str) -> El {
        let link = format!("{}{fragment}", self.embedding.address);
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

    fn settings(&self, context: &Context<Self>) -> El {
        let chooses = |choice: fn(String) -> Choice| {
            let link = context.link().clone();
            move |value| link.send_message(choice(value))
        };
        let (embedding, link) = (&self.embedding, context.link().clone());
        let modes: &[_] = match self.is_lesson {
            true => &[("edit", "Do the lesson")],
            false => &[("edit", "Edit"), ("interact", "Press buttons"), ("watch", "Only watch")],
        };
        let themes = [("auto", self.kind.automatic_theme()), ("light", "Light"), ("dark", "Dark")];
        let opens_paused = self.at_this_moment || self.is_lesson;
        let autoplay = Field::checkbox("Start playing", embedding.autoplay && !opens_paused, move |on| {
            link.send_message(Choice::Autoplay(on));
        });
        let link = context.link().clone();
        let presenter = Field::checkbox("Presenter mode", embedding.presenter, move |on| {
            link.send_message(Choice::Presenter(on));
        });
        div("share-settings")
            .child(
                Field::select("Readers can", &embedding.mode, modes, chooses(Choice::Mode))
                    .disabled(self.is_lesson),
            )
            .child(Field::select("Theme", &embedding.theme, &themes, chooses(Choice::Theme)))
            .child(autoplay.disabled(opens_paused))
            .child(presenter)
    }

    fn embed(&self, context: &Context<Self>, fragment: &str) -> El {
        let panel = div("stack").attr("role", "tabpanel").label(self.kind.name());
        let panel = match self.embedding.snippet(self.kind, fragment, is_one_file()) {
            Ok(snippet) => panel.child(copyable("textarea", "Snippet", &snippet)).child(
                div("row")
                    .child(el("p", "help").text(self.kind.help()))
                    .child(copy_button("Copy snippet", snippet.into()).class("push")),
            ),
            Err(why) => panel.child(el("p", "warn").text(why)),
        };
        let link = context.link().clone();
        let pick = Rc::new(move |index: usize| link.send_message(Choice::Kind(SnippetKind::ALL[index])));
        let current = SnippetKind::ALL.iter().position(|kind| *kind == self.kind).unwrap_or_default();
        let choices = div("stack")
            .child(el("h3", "").text("Put it in a course page"))
            .child(self.settings(context))
            .child(tabs("Snippet kind", &SnippetKind::ALL.map(SnippetKind::name), current, pick))
            .child(panel);
        div("share-embed").child(choices).maybe(self.preview(fragment))
    }

    fn preview(&self, fragment: &str) -> Option<El> {
        let (is_framed, steps) = read(|state| (state.options.framed, state.timeline().step_count()));
        let is_light = fragment.len() < PREVIEW_LENGTH && (!self.at_this_moment || steps < PREVIEW_STEPS);
        let address = (is_light && !is_framed).then(|| self.embedding.url(fragment))?;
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
    let save = || {
        let (name, text) = read(AppState::shared_file);
        send(Effect::Download { name, text });
    };
    div("row")
        .child(el("p", "warn").attr("role", "status").text(why))
        .child(button("Save as a file", save).class("push"))
}
