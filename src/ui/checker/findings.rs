//! What the search found: each run in words, with ways to watch it, share it and cure it.

use crate::check::{Cure, Finding};
use crate::present::findings::{Found, Inquiry, cure_proof, cure_words, finding_words};
use crate::state::check::CheckMsg;
use crate::state::{AppState, EditMsg, Tone};
use crate::ui::browser::page_address;
use crate::ui::store::sends;
use crate::ui::widgets::{El, Field, button, copy_button, div, el, span, tag};

pub fn findings(state: &AppState, inquiry: &Inquiry) -> El {
    let answer = |finding: Finding| {
        let ((title, meaning), found) = (finding_words(finding), inquiry.found(finding));
        let verdict = match found {
            Some(_) => tag(if finding == Finding::Unfinished { Tone::Warn } else { Tone::Bad }, "found"),
            None if finding == Finding::Unfinished => return None,
            None => span("dim", "None found within these bounds"),
        };
        let head = div("row wrap")
            .child(el("h3", "").text(title))
            .child(span("dim", meaning))
            .child(verdict.class("push"));
        let section = el("section", "finding").label(title).class_if(found.is_some(), "found").child(head);
        Some(section.maybe(found.map(|found| details(state, inquiry, found))))
    };
    div("stack").children(Finding::ALL.into_iter().filter_map(answer))
}

fn details(state: &AppState, inquiry: &Inquiry, found: &Found) -> El {
    let story = found.story.iter().map(|line| el("li", line.tone.class()).child(line.sentence.html()));
    let link = state.check.link(found.finding).map(|fragment| page_address() + fragment);
    let watch = button("Watch it happen", sends(CheckMsg::Watch(found.run.clone(), found.finding)));
    let actions = div("row wrap").child(watch.class("main")).child(match &link {
        Some(link) => copy_button("Copy link", link.as_str().into()),
        None => button("Share this run", sends(CheckMsg::Share(found.finding))),
    });
    let run = div("stack")
        .child(el("ol", "journey").children(story))
        .child(actions)
        .maybe(link.map(|link| Field::text("Link to this run", &link, drop)));
    div("finding-body").child(run).child(cures(state, inquiry, found))
}

fn cures(state: &AppState, inquiry: &Inquiry, found: &Found) -> El {
    let cure = |(index, cure): (usize, &Cure)| {
        let words = cure_words(cure);
        let text =
            div("").child(el("p", "").child(words.html())).child(el("p", "help").text(&cure_proof(cure)));
        let apply = button("Apply", sends(CheckMsg::Apply(found.finding, index)));
        let apply = apply.label(&format!("Apply: {}", words.text())).class("push");
        el("li", "slot row").child(text).maybe(state.options.can_edit().then_some(apply))
    };
    let body = match found.cures.as_deref() {
        None if inquiry.task().is_some() => {
            el("p", "dim").text("Trying settings, and searching again with each…")
        }
        None => el("p", "dim").text("Not looked for yet."),
        Some([]) => el("p", "dim").text(
            "None of the settings tried removes it. Look at the keys, the bindings and why the work fails.",
        ),
        Some(cures) => el("ul", "listing").children(cures.iter().enumerate().map(cure)),
    };
    div("facts").child(el("h4", "").text("What removes it")).child(body)
}

pub fn applied(state: &AppState) -> Option<El> {
    let words = span("", "").child(state.applied_cure()?.html());
    Some(
        div("slot row applied")
            .child(tag(Tone::Ok, "applied"))
            .child(words)
            .child(button("Undo", sends(EditMsg::Undo)).class("push")),
    )
}
