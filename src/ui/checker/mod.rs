//! "Can it lose a message?": searches as soon as it opens, and again whenever the question changes.

mod findings;
mod work;

use std::rc::Rc;

use gloo::timers::callback::Timeout;
use yew::prelude::*;

use super::inspector::Sheet;
use super::store::{self, sends};
use super::widgets::{El, button, dialog, div, el, span};
use crate::check::Bounds;
use crate::present::findings::Inquiry;
use crate::present::forms::{self, Form, labels};
use crate::present::words::counted;
use crate::state::check::CheckMsg;

/// Long enough to read why the run waits.
const WAIT_SHOWN_MS: u32 = 1500;
const INTRO: &str = "Warren tries every order of events, with these faults striking at every point, \
                     and shows the shortest run that goes wrong. By-hand consumers ack after their work.";

const INTRO_TO_PROGRAMS: &str = "Warren runs every program, and runs them again with these faults striking at each \
                                 point. A program that a fault brings down is started again.";

#[component]
pub fn CheckDialog() -> Html {
    store::use_redraws(None);
    store::use_view(|state| state.check.changes);
    work::use_workers();
    let body = store::read(|state| {
        let inquiry = state.inquiry();
        let answered = inquiry.filter(|inquiry| inquiry.has_jobs() && !inquiry.needs_consent);
        div("stack checker")
            .child(el("p", "").text(if state.playground.document().programs.is_empty() {
                INTRO
            } else {
                INTRO_TO_PROGRAMS
            }))
            .child(question(state.check.bounds.clone()))
            .maybe(findings::applied(state))
            .maybe(inquiry.map(status))
            .maybe(answered.map(|inquiry| findings::findings(state, inquiry)))
    });
    dialog("Can it lose a message?", "wide", body)
}

/// Takes a run that is being watched over its long waits, and pauses it at the moment that matters.
#[component]
pub fn Watcher() -> Html {
    let wait = store::use_view(|state| state.watched_wait());
    use_effect_with(*wait, |wait| {
        let timer = wait.map(|_| Timeout::new(WAIT_SHOWN_MS, sends(CheckMsg::SkipWait)));
        || drop(timer)
    });
    store::use_changes(Rc::new(|| {
        if store::read(|state| state.has_reached_finding()) {
            store::send(CheckMsg::PauseAtFinding);
        }
    }));
    Html::default()
}

fn question(mut bounds: Bounds) -> El {
    let mut form = Form::default();
    forms::bounds(&mut form, &mut bounds);
    let apply = |key: &str, text: &str| {
        let (mut form, mut bounds) =
            (Form::applying(key, text), store::read(|state| state.check.bounds.clone()));
        forms::bounds(&mut form, &mut bounds);
        form.check(bounds.validate().map_err(|problem| format!("This {}.", problem.cause)));
        form.error.map(Err).unwrap_or_else(|| {
            store::send(CheckMsg::SetBounds(bounds));
            Ok(())
        })
    };
    let sheet = Sheet::new("bounds", apply);
    let (faults, limits) =
        form.rows.split_at(form.rows.iter().take_while(|row| row.of == labels::ALLOWED_FAULT).count());
    let faults =
        el("fieldset", "faults").child(el("legend", "").text("What may go wrong")).child(sheet.rows(faults));
    div("").child(faults).child(sheet.rows(limits))
}

fn status(inquiry: &Inquiry) -> El {
    let is_running = inquiry.is_running();
    let control = match is_running {
        _ if inquiry.needs_consent => {
            Some(button("Run and search", sends(CheckMsg::RunPrograms)).class("main"))
        }
        true => Some(button("Cancel", sends(CheckMsg::Cancel))),
        false => inquiry.halted.is_some().then(|| button("Search again", sends(CheckMsg::Ask))),
    };
    let progress = || {
        div("row")
            .child(el("progress", "").label("Searching"))
            .child(span("dim", &counted(inquiry.progress, "state")))
    };
    div("row wrap search-status")
        .child(span("", &inquiry.status()).attr("role", "status"))
        .maybe(is_running.then(progress))
        .maybe(control)
}
