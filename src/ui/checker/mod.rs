//! "Can it lose a message?": searches as soon as it opens, and again whenever the question changes.

mod findings;
mod search;
mod watch;

use std::cell::RefCell;
use std::rc::Rc;

use yew::prelude::*;

pub use watch::watch;

use super::inspector::settings::{Control, Form, Sheet, fault_kinds};
use super::inspector::{redraw, use_redraws};
use super::narration::counted;
use super::store;
use super::widgets::{El, button, dialog, div, el, span};
use crate::check::{Bounds, Report};
use search::{Search, with_search};

thread_local!(static BOUNDS: RefCell<Bounds> = RefCell::default());

#[component]
pub fn CheckDialog() -> Html {
    use_redraws(None);
    use_effect_with((), |()| || with_search(|search| search.halt(None)));
    let body = store::read(|state| {
        with_search(|search| {
            search.ask(state.playground.document(), BOUNDS.with_borrow(Clone::clone));
            let intro = "Warren tries every order of events, with these faults striking at every point, \
                         and shows the shortest run that goes wrong. By-hand consumers ack after their work.";
            div("stack checker")
                .child(el("p", "").text(intro))
                .child(question(search.bounds.clone()))
                .maybe(findings::applied(state))
                .child(status(search))
                .maybe(search.report.is_some().then(|| findings::findings(state, search)))
        })
    });
    dialog("Can it lose a message?", "wide", body)
}

fn visit(form: &mut Form, bounds: &mut Bounds) {
    fault_kinds(form, &mut bounds.faults);
    form.section("bounds", false);
    form.field("bounds.jobs", &mut bounds.jobs);
    form.field("bounds.max_faults", &mut bounds.max_faults);
    form.field("bounds.max_states", &mut bounds.max_states);
}

fn question(mut bounds: Bounds) -> El {
    let mut form = Form::default();
    visit(&mut form, &mut bounds);
    let apply = |key: &str, text: &str, _| {
        let (mut form, mut bounds) = (Form::applying(key, text), BOUNDS.with_borrow(Clone::clone));
        visit(&mut form, &mut bounds);
        form.check(bounds.validate().map_err(|problem| format!("This {}.", problem.cause)));
        form.error.map(|reason| Err(reason.into())).unwrap_or_else(|| {
            BOUNDS.set(bounds);
            Ok(())
        })
    };
    let sheet = Sheet { id: "bounds".into(), apply: Rc::new(apply), disabled: false };
    let (faults, limits) =
        form.rows.split_at(form.rows.iter().take_while(|row| row.control == Control::Flag).count());
    let faults =
        el("fieldset", "faults").child(el("legend", "").text("What may go wrong")).child(sheet.rows(faults));
    div("").child(faults).child(sheet.rows(limits))
}

fn status(search: &Search) -> El {
    let halt = |reason| {
        move || {
            with_search(|search| search.halt(reason));
            redraw();
        }
    };
    let text = match (&search.halted, &search.report) {
        _ if search.scenario.publishers.is_empty() => {
            "Nothing sends messages yet. Add a publisher first.".into()
        }
        (Some(reason), None) => reason.clone(),
        (Some(reason), Some(report)) => [&extent(&search.bounds, report), " ", reason].concat(),
        (None, Some(report)) if search.is_running() => {
            extent(&search.bounds, report) + " Now looking for cures…"
        }
        (None, Some(report)) => extent(&search.bounds, report),
        (None, None) => "Searching…".into(),
    };
    let control = match search.is_running() {
        true => Some(button("Cancel", halt(Some("Cancelled.")))),
        false => search.halted.is_some().then(|| button("Search again", halt(None))),
    };
    let progress = || {
        div("row")
            .child(el("progress", "").label("Searching"))
            .child(span("dim", &counted(search.progress, "state")))
    };
    div("row wrap search-status")
        .child(span("", &text).attr("role", "status"))
        .maybe(search.is_running().then(progress))
        .maybe(control)
}

/// What "none found" covers.
fn extent(bounds: &Bounds, report: &Report) -> String {
    let jobs = counted(bounds.jobs.into(), "job");
    let faults = if bounds.faults.is_empty() {
        "no faults".into()
    } else {
        format!("up to {}", counted(bounds.max_faults.into(), "fault"))
    };
    let states = counted(report.states, "state");
    let reach = match (report.complete, report.faults_reached) {
        (true, _) => format!("The search finished, after {states}."),
        (false, 0) => format!(
            "The search did not finish: it stopped after {states}, before it had tried every run without faults."
        ),
        (false, reached) => {
            let reached = counted(reached.into(), "fault");
            format!(
                "The search did not finish: it stopped after {states}, having tried every run with fewer than {reached}."
            )
        }
    };
    format!("Bounds: {jobs} per publisher, {faults}. {reach}")
}
