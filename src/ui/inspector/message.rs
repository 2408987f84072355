//! The Inspect tab for one message, and for the messages behind a ledger count.

use std::cell::RefCell;

use super::{cause_link, hops};
use crate::broker::{Message, Name};
use crate::present::inspect::{self, BodyText, FateWords, Journey, JourneyStep, Listed, latest_form, listed};
use crate::present::ledger::{count_words, unseen_work};
use crate::present::narration::Tone;
use crate::present::words::{grouped, instant};
use crate::sim::{Count, JobNo};
use crate::state::board::BoardMsg;
use crate::state::{AppState, PlaybackMsg};
use crate::ui::store::sends;
use crate::ui::widgets::{El, bare_button, button, chip, div, el, span};

const MOST_LISTED: usize = 100;

/// The journey last read, with the edition of the run that it is true for.
pub type KeptJourney = RefCell<Option<((u32, u32), Journey)>>;

pub fn message(state: &AppState, job: JobNo, queue: Option<&Name>, kept: &KeptJourney) -> El {
    let (timeline, mut kept) = (state.timeline(), kept.borrow_mut());
    // Missing steps are fetched at the next pause, when no frame can suffer.
    kept.take_if(|(edition, journey)| {
        *edition != state.edition() || journey.job != job || (journey.has_gap() && !state.is_moving())
    });
    let (_, journey) = kept.get_or_insert_with(|| (state.edition(), Journey::read(timeline, job)));
    journey.follow(timeline);

    let (past, view) = (journey.events_up_to(timeline.step_count()), state.world().job(job));
    let fates = view.iter().flat_map(|view| &view.fates).take(MOST_LISTED);
    let fates: Vec<_> = fates.map(|fate| FateWords::of(fate, past)).collect();
    let head = div("row panel-head")
        .child(span("chip", &job.0.to_string()).state("aria-hidden", true))
        .child(el("h2", "").text(&format!("Message {}", job.0)))
        .maybe(fates.first().filter(|_| fates.len() == 1).map(fate_tag));
    let panel = div("stack").child(head);
    let form = latest_form(state.world().broker(), past, queue);
    let shown_copy = form.as_ref().and_then(|form| form.queue.clone()).filter(|_| fates.len() > 1);
    let Some(message) = form.map(|form| form.message).or(view.map(|view| view.message)) else {
        return panel.child(el("p", "dim").text("There is no record of it at this moment of the run."));
    };
    let copy = |fate: &FateWords| {
        el("li", "row").child(span("clip", &fate.queue)).child(fate_tag(fate).class("push"))
    };
    let steps = journey.steps(timeline);
    let follow = button("Follow", sends(BoardMsg::FollowMessage(job)))
        .class("push")
        .attr("title", "Show only the cards that it touches");
    panel
        .maybe((fates.len() > 1).then(|| el("ul", "listing").children(fates.iter().map(copy))))
        .child(el("h3", "").text("Body"))
        .child(body(&message))
        .child(el("h3", "").text("Properties"))
        .maybe(shown_copy.map(|queue| el("p", "help").text(&format!("Of the copy in {queue}."))))
        .child(properties(&message))
        .child(div("row").child(el("h3", "").text("What happened to it")).child(follow))
        .child(el("ol", "journey").children(steps.iter().flat_map(|step| journey_step(state, step))))
        .maybe(journey.caveat().map(|caveat| el("p", "help").text(caveat)))
}

fn journey_step(state: &AppState, step: &JourneyStep) -> impl Iterator<Item = El> + use<> {
    let jump = bare_button("step")
        .attr("title", "Go to this moment")
        .flag("disabled", !state.can_seek_to(step.step))
        .child(span("", "").child(step.line.sentence.html()))
        .child(el("time", "").text(&instant(step.at)))
        .on_click(sends(PlaybackMsg::SeekStep(step.step)));
    let item = el("li", step.line.tone.class())
        .class_if(step.step > state.timeline().step_count(), "ahead")
        .child(jump)
        .maybe(step.cause.as_ref().map(|cause| cause_link(cause, step.at)))
        .maybe((!step.attempts.is_empty()).then(|| hops(&step.attempts)));
    step.follows_gap.then(|| el("li", "dim").text("… and more steps, until:")).into_iter().chain([item])
}

fn fate_tag(fate: &FateWords) -> El {
    span("tag", &fate.state).class(if fate.tone > Tone::Plain { fate.tone.class() } else { "dim" })
}

fn body(message: &Message) -> El {
    let BodyText { text, note } = BodyText::of(&message.body.text());
    el("pre", "body").text(&text).maybe(note.map(|note| span("dim", &note)))
}

fn properties(message: &Message) -> El {
    let pair = |(name, value): (String, String)| {
        let class = if name == "x-death" { "whole-row" } else { "" };
        [el("dt", class).text(&name), el("dd", class).text(&value)]
    };
    el("dl", "pairs").children(inspect::properties(message).into_iter().flat_map(pair))
}

pub fn count(state: &AppState, count: Count) -> El {
    let (word, meaning) = count_words(count);
    let jobs = state.world().jobs(count, MOST_LISTED);
    let lines: Vec<_> = jobs.iter().flat_map(|job| listed(job, count)).take(MOST_LISTED).collect();
    let line = |Listed { job, copy, place, fate }: &Listed| {
        el("li", "row")
            .key(&format!("{} {}", job.job.0, copy.map_or("", |queue| queue)))
            .child(chip(job.job, *copy))
            .child(span("clip mono", &job.job_id))
            .child(span("clip dim push", place).attr("title", place))
            .maybe(fate.as_ref().map(fate_tag))
    };
    let note = match lines.len() {
        0 => "None at this moment.",
        MOST_LISTED => "These are the latest. Each number opens its journey.",
        _ => "Each number opens its journey.",
    };
    let head = div("row panel-head")
        .child(el("h2", "").text(&format!("Messages {word}")))
        .child(span("tag dim", &grouped(state.world().ledger().get(count))));
    div("stack")
        .child(head)
        .child(el("p", "").text(meaning))
        .maybe(unseen_work(state.world(), count).map(|caveat| el("p", "warn").text(&caveat)))
        .child(el("p", "help").text(note))
        .child(el("ul", "listing").children(lines.iter().map(line)))
}
