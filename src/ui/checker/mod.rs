//! "Can it lose a message?": searches as soon as it opens, and again whenever the question changes.

mod findings;
mod work;

use std::rc::Rc;

use yew::prelude::*;

use super::inspector::Sheet;
use super::store::{self, sends};
use super::widgets::{El, button, dialog, div, el, span};
use crate::check::Bounds;
use crate::present::findings::Inquiry;
use crate::present::forms::{self, Control, Form};
use crate::present::words::counted;
use crate::state::check::CheckMsg;

const INTRO: &str = "Warren tries every order of events, with these faults striking at every point, \
                     and shows the shortest run that goes wrong. By-hand consumers ack after their work.";

#[component]
pub fn CheckDialog() -> Html {
    store::use_redraws(None);
    store::use_view(|state| state.check.changes);
    work::use_worker();
    let body = store::read(|state| {
        let inquiry = state.inquiry();
        let answered = inquiry.filter(|inquiry| inquiry.report.is_some());
        div("stack checker")
            .child(el("p", "").text(INTRO))
            .child(question(state.check.bounds.clone()))
            .maybe(findings::applied(state))
            .maybe(inquiry.map(status))
            .maybe(answered.map(|inquiry| findings::findings(state, inquiry)))
    });
    dialog("Can it lose a message?", "wide", body)
}

/// Pauses a run that is being watched when it comes to the moment that matters.
#[hook]
pub fn use_pause_at_finding() {
    store::use_changes(Rc::new(|| {
        if store::read(|state| state.has_reached_finding()) {
            store::send(CheckMsg::PauseAtFinding);
        }
    }));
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
        form.rows.split_at(form.rows.iter().take_while(|row| row.control == Control::Flag).count());
    let faults =
        el("fieldset", "faults").child(el("legend", "").text("What may go wrong")).child(sheet.rows(faults));
    div("").child(faults).child(sheet.rows(limits))
}

fn status(inquiry: &Inquiry) -> El {
    let is_running = inquiry.task().is_some();
    let control = match is_running {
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
