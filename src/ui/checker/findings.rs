//! What the search found: each run in words, with ways to watch it, share it and cure it.

use crate::check::Finding;
use crate::present::findings::{CureView, DifferenceView, Found, Inquiry, Verdict, finding_words};
use crate::state::check::CheckMsg;
use crate::state::{AppState, EditMsg, Tone};
use crate::ui::browser::page_address;
use crate::ui::store::sends;
use crate::ui::widgets::{El, Field, button, copy_button, div, el, span, tag};

pub fn findings(state: &AppState, inquiry: &Inquiry) -> El {
    // Whoever asks about order wants that answer first.
    let order = inquiry.bounds.order.then_some(Finding::OutOfOrder);
    div("stack")
        .children(order.into_iter().chain(Finding::ALL).map(|finding| answer(state, inquiry, finding)))
}

fn answer(state: &AppState, inquiry: &Inquiry, finding: Finding) -> El {
    let ((title, meaning), verdict) = (finding_words(finding), inquiry.verdict(finding));
    let words = verdict.words();
    let (class, badge, body) = match verdict {
        Verdict::Searching => ("open", span("dim", words), None),
        Verdict::None => ("", span("dim", words), None),
        Verdict::CouldNotTell { why, what_to_try } => (
            "doubt",
            tag(Tone::Warn, words),
            Some(el("p", "").text(why).text(" ").child(span("dim", what_to_try))),
        ),
        Verdict::Found(found) => {
            let body = found
                .see_instead()
                .map_or_else(|| details(state, inquiry, found), |it| el("p", "dim").text(it));
            ("found", tag(Tone::Bad, words), Some(body))
        }
    };
    let head = div("row wrap")
        .child(el("h3", "").text(title))
        .child(span("dim", meaning))
        .child(badge.class("push"));
    el("section", "finding").label(title).class(class).child(head).maybe(body)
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
    let views = found.cures.iter().map(|cure| CureView::new(inquiry, found.finding, cure));
    let (proven, unproven): (Vec<_>, Vec<_>) = views.enumerate().partition(|(_, view)| view.is_proven);
    let listing = |cures: Vec<(usize, CureView)>| {
        let apply = |index| state.options.can_edit().then_some(CheckMsg::Apply(found.finding, index));
        el("ul", "listing").children(cures.iter().map(|(index, view)| cure(view, apply(*index))))
    };
    let heading = |text| el("h4", "").text(text);
    div("facts")
        .maybe(
            (!proven.is_empty() || unproven.is_empty())
                .then(|| heading(if found.has_programs { "What to change" } else { "What removes it" })),
        )
        .maybe((!proven.is_empty()).then(|| listing(proven)))
        .maybe((!unproven.is_empty()).then(|| heading("What might remove it")))
        .maybe((!unproven.is_empty()).then(|| listing(unproven)))
        .maybe(found.cures_note(inquiry.is_running()).map(|note| el("p", "dim").text(&note)))
}

fn cure(view: &CureView, apply: Option<CheckMsg>) -> El {
    let verb = if view.is_proven { "Apply" } else { "Try" };
    let apply = apply
        .map(|msg| button(verb, sends(msg)).label(&format!("{verb}: {}", view.words.text())).class("push"));
    let difference = |it: &DifferenceView| {
        el("li", "")
            .child(it.sentence.html())
            .text(" ")
            .maybe(it.replaces.then(|| tag(Tone::Warn, "replaced")))
    };
    let cautions = view.cautions.iter().map(|caution| span("", "").child(caution.html()).text(" "));
    el("li", "slot cure")
        .class_if(!view.is_proven, "doubt")
        .child(div("row").child(el("p", "").child(view.words.html())).maybe(apply))
        .child(
            el("ul", "differences")
                .label("Before and after")
                .children(view.differences.iter().map(difference)),
        )
        .maybe((!view.cautions.is_empty()).then(|| el("p", "help").children(cautions)))
        .child(el("p", "help proof").child(view.proof.html()))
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
