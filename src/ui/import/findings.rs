//! A review's findings, by cause.

use std::rc::Rc;

use wasm_bindgen_futures::spawn_local;

use super::long_list::long_list;
use super::review::Reviewed;
use crate::calls::Demonstrate;
use crate::convert::review::{FindingGroup, Flaw, Severity, Shown};
use crate::present::review::{groups_matching, no_findings, severity_label};
use crate::present::words::grouped;
use crate::scenario::NodeId;
use crate::state::board::BoardMsg;
use crate::state::import::ImportMsg;
use crate::state::{Dialog, EditMsg, Msg, Notice, Tone};
use crate::ui::widgets::{El, Field, button, div, el, span, tag};
use crate::ui::{store, worker};

/// How many of a group's findings are shown unasked, so that a common cause does not bury a rare one.
pub const FIRST_ROWS: usize = 3;
/// Past this many findings there is a filter.
const FEW: usize = 12;

pub fn findings(reviewed: &Rc<Reviewed>, filter: &str, on_filter: impl Fn(String) + 'static) -> El {
    let review = &reviewed.review;
    if review.findings.is_empty() {
        return el("p", "").text(&no_findings(review));
    }
    let has_filter = review.findings.len() > FEW;
    let groups = groups_matching(review, if has_filter { filter } else { "" });
    let none = el("p", "dim").attr("role", "status").text("No finding has that in it.");
    div("stack")
        .maybe(has_filter.then(|| Field::text("Find a name", filter, on_filter).live()))
        .maybe(groups.is_empty().then_some(none))
        .children(groups.into_iter().map(|(it, indices)| group(reviewed.clone(), it, indices)))
}

fn group(reviewed: Rc<Reviewed>, group: &FindingGroup, indices: Vec<usize>) -> El {
    let tone = match group.severity {
        Severity::Refusal | Severity::Loss => Tone::Bad,
        Severity::Risk => Tone::Warn,
        Severity::Notice => Tone::Plain,
    };
    let count = indices.len();
    let head = div("row wrap")
        .child(el("h3", "").text(&group.title))
        .maybe((count > 1).then(|| span("dim", &format!("× {}", grouped(count as u64)))))
        .child(tag(tone, severity_label(group.severity)));
    el("section", "finding-group")
        .key(&format!("{:?} {:?}", group.severity, group.flaw))
        .child(head)
        .child(el("p", "dim").text(&group.advice))
        .child(long_list("findings", count, FIRST_ROWS, move |row| finding(&reviewed, indices[row])))
}

fn finding(reviewed: &Rc<Reviewed>, index: usize) -> El {
    let (finding, shared) = (&reviewed.review.findings[index], reviewed.clone());
    let other = move |row: usize| el("li", "").child(link_to(&shared.review.findings[index].others[row]));
    let scenario = reviewed.scenario.clone();
    let show = button("Show me", move || {
        demonstrate(Demonstrate { scenario: scenario.clone(), shown: Shown::Finding(index) })
    });
    let has_ways_out = finding.flaw == Flaw::DeclarationRefused
        && reviewed.scenario.refused_transient_queues().any(|queue| queue.name == finding.node.name)
        && store::read(|state| state.can_change_version());
    let ways_out =
        || div("").child(button("Ways out", store::sends(EditMsg::OfferWaysOut)).class("link more"));
    el("li", "")
        .child(link_to(&finding.node))
        .child(el("p", "").text(&finding.text))
        .maybe(
            store::read(|state| state.owns_board())
                .then(|| show.attr("aria-description", &finding.node.to_string())),
        )
        .maybe(has_ways_out.then(ways_out))
        .maybe(
            (!finding.others.is_empty())
                .then(|| long_list("others", finding.others.len(), FIRST_ROWS, other)),
        )
}

pub fn link_to(node: &NodeId) -> El {
    let target = node.clone();
    let select = move || {
        store::send(Msg::CloseDialog);
        store::send(BoardMsg::GoTo(target.clone()));
    };
    button(&node.to_string(), select).class("link")
}

pub fn demonstrate(request: Demonstrate) {
    spawn_local(async move {
        let is_of_change = matches!(request.shown, Shown::Change { .. });
        let answer = worker::run(request).await;
        // A second click, or one on Close, may have come first.
        if store::read(|state| matches!(state.dialog, Some(Dialog::Review | Dialog::Upgrade))) {
            match answer {
                Ok(demonstration) if is_of_change => {
                    store::send(ImportMsg::DemonstrateChange(demonstration.into()))
                }
                Ok(demonstration) => store::send(ImportMsg::Demonstrate(demonstration.into())),
                Err(cause) => store::send(Notice::error(cause)),
            };
        }
    });
}
