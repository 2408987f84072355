//! What the search found: each run in words, with ways to watch it, share it and cure it.

use std::cell::RefCell;

use super::search::{Found, Search, with_search, word};
use crate::check::{Cure, Finding, Safeguard};
use crate::scenario::Link;
use crate::sim::Edit;
use crate::ui::inspector::redraw;
use crate::ui::narration::{Sentence, say};
use crate::ui::startup::page_address;
use crate::ui::store::{self, State, Tone};
use crate::ui::widgets::{El, Field, button, copy_button, div, el, span, tag};

/// The last cure, with the revision it made: until the board changes again, undo takes back just that.
type Applied = Option<(u32, Sentence)>;

thread_local!(static APPLIED: RefCell<Applied> = const { RefCell::new(None) });

const QUESTIONS: [(Finding, &str, &str); 4] = [
    (Finding::Loss, "Loss", "A job is gone, and nobody is told."),
    (Finding::Duplicate, "Duplicate", "A job is done twice."),
    (Finding::Livelock, "Livelock", "A job circles for ever."),
    (Finding::Unfinished, "Left undone", "A job is not lost, but its work is never done."),
];

pub fn findings(state: &State, search: &Search) -> El {
    let answer = |(finding, title, meaning): &(Finding, &str, &str)| {
        let found = search.found.iter().position(|found| found.finding == *finding);
        let verdict = match found {
            Some(_) => tag(if *finding == Finding::Unfinished { Tone::Warn } else { Tone::Bad }, "found"),
            None if *finding == Finding::Unfinished => return None,
            None => span("dim", "None found within these bounds"),
        };
        let head = div("row wrap")
            .child(el("h3", "").text(title))
            .child(span("dim", meaning))
            .child(verdict.class("push"));
        let section = el("section", "finding").label(title).class_if(found.is_some(), "found").child(head);
        Some(section.maybe(found.map(|index| details(state, search, index))))
    };
    div("stack").children(QUESTIONS.iter().filter_map(answer))
}

fn details(state: &State, search: &Search, index: usize) -> El {
    let found = &search.found[index];
    let story = found.story.iter().map(|line| el("li", line.tone.class()).child(line.sentence.html()));
    let actions = div("row wrap").child(button("Watch it happen", move || watch(index)).class("main")).child(
        match &found.link {
            Some(link) => copy_button("Copy link", link.as_str().into()),
            None => button("Share this run", move || share(index)),
        },
    );
    let run = div("stack")
        .child(el("ol", "journey").children(story))
        .child(actions)
        .maybe(found.link.as_ref().map(|link| Field::text("Link to this run", link, drop)));
    div("finding-body").child(run).child(cures(state, search, found))
}

fn cures(state: &State, search: &Search, found: &Found) -> El {
    let cure = |cure: &Cure| {
        let (words, scenario) = (cure_words(cure), cure.scenario.clone());
        let remaining: Vec<_> = cure
            .remaining
            .iter()
            .filter(|finding| **finding != Finding::Unfinished)
            .map(|finding| word(*finding))
            .collect();
        let note = match &remaining[..] {
            [] => "Searched again: no loss, duplicate or livelock found.".into(),
            _ => format!("Searched again. Still found: {}.", remaining.join(", ")),
        };
        let text = div("").child(el("p", "").child(words.html())).child(el("p", "help").text(&note));
        let label = format!("Apply: {}", words.text());
        let apply = move || apply(Edit { recreate: true, ..scenario.clone().into() }, &words);
        el("li", "slot row")
            .child(text)
            .maybe(state.options.can_edit().then(|| button("Apply", apply).label(&label).class("push")))
    };
    let body = match found.cures.as_deref() {
        None if search.is_running() => el("p", "dim").text("Trying settings, and searching again with each…"),
        None => el("p", "dim").text("Not looked for yet."),
        Some([]) => el("p", "dim").text(
            "None of the settings tried removes it. Look at the keys, the bindings and why the work fails.",
        ),
        Some(cures) => el("ul", "listing").children(cures.iter().map(cure)),
    };
    div("facts").child(el("h4", "").text("What removes it")).child(body)
}

fn cure_words(cure: &Cure) -> Sentence {
    let mut sentence = say("", &[]);
    for (index, (safeguard, nodes)) in cure.changes.iter().enumerate() {
        let template = match safeguard {
            Safeguard::AckAfterWork => "ack after the work in {name}",
            Safeguard::Idempotent => "make {name} idempotent",
            Safeguard::RejectFailures => "reject failed work in {name}",
            Safeguard::Confirms => "turn on confirms in {name}",
            Safeguard::Retry => "retry in {name}",
            Safeguard::Mandatory => "publish as mandatory in {name}",
            Safeguard::Outbox => "give {name} an outbox",
            Safeguard::Persistent => "send persistent messages from {name}",
            Safeguard::DurableQueue => "make {name} durable",
            Safeguard::QuorumQueue => "make {name} a quorum queue",
            Safeguard::DeadLetterQueue => "give {name} a dead-letter queue",
        };
        sentence = sentence.and(if index > 0 { "; " } else { "" }, &[]).and(template, &[&nodes.join(", ")]);
    }
    sentence.and(".", &[])
}

fn apply(edit: Edit, words: &Sentence) {
    if store::apply(edit) {
        // Watching a run leaves the board paused, where the cure could not be tried out.
        store::set_playing(true);
        APPLIED.set(Some((store::read(|state| state.revision), words.clone())));
    }
}

pub fn applied(state: &State) -> Option<El> {
    let (_, words) = APPLIED.with_borrow(Clone::clone).filter(|(revision, _)| *revision == state.revision)?;
    let words = span("", "").child(words.html());
    Some(
        div("slot row applied")
            .child(tag(Tone::Ok, "applied"))
            .child(words)
            .child(button("Undo", store::undo).class("push")),
    )
}

fn watch(index: usize) {
    let (run, finding) = with_search(|search| (search.found[index].run.clone(), search.found[index].finding));
    super::watch(&run, finding);
}

fn share(index: usize) {
    let link = with_search(|search| Link::Scenario {
        scenario: search.scenario.to_json(),
        run: serde_json::to_string(&search.found[index].run).ok(),
    });
    match link.encode() {
        Ok(fragment) => {
            with_search(|search| search.found[index].link = Some(page_address() + &fragment));
            redraw();
        }
        Err(error) => store::fail(error.to_string()),
    }
}
