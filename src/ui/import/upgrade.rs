//! What changes for the board on RabbitMQ 4.3, with a run of each difference on either version.

use std::rc::Rc;

use super::findings::{FIRST_ROWS, demonstrate, link_to};
use super::long_list::{long_list, sentences};
use super::review::Reviewed;
use crate::broker::Version;
use crate::calls::Demonstrate;
use crate::convert::review::{Change, Shown};
use crate::present::review::upgrade_summary;
use crate::present::words::grouped;
use crate::state::{EditMsg, Msg, Tone};
use crate::ui::store;
use crate::ui::widgets::{El, button, div, el, span, tag};

pub fn upgrade(reviewed: &Rc<Reviewed>) -> El {
    let (upgrade, version) = (&reviewed.review.upgrade, reviewed.scenario.rabbitmq);
    let switch = || {
        store::send(Msg::CloseDialog);
        store::send(EditMsg::SetVersion(Version::V4_3));
    };
    let can_switch = version == Version::V4_2 && store::read(|state| state.can_change_version());
    let summary = div("row wrap")
        .child(el("p", "").text(&upgrade_summary(upgrade, version)))
        .maybe(can_switch.then(|| button("Move this board to 4.3", switch).class("push")));
    div("stack")
        .child(summary)
        .children(upgrade.changes.iter().enumerate().map(|(index, it)| change(reviewed.clone(), index, it)))
        .child(sentences("Also on 4.3", &upgrade.remarks))
}

fn change(reviewed: Rc<Reviewed>, index: usize, change: &Change) -> El {
    let count = change.cases.len();
    let head = div("row wrap")
        .child(el("h3", "").text(&change.title))
        .maybe((count > 1).then(|| span("dim", &format!("× {}", grouped(count as u64)))))
        .maybe(change.kind.is_refusal().then(|| tag(Tone::Bad, "4.3 refuses it")));
    el("section", "finding-group")
        .key(&change.title)
        .child(head)
        .child(el("p", "dim").text(&change.text))
        .child(long_list("cases", count, FIRST_ROWS, move |row| case(&reviewed, index, row)))
}

fn case(reviewed: &Reviewed, change: usize, row: usize) -> El {
    let (kind, case) =
        (reviewed.review.upgrade.changes[change].kind, &reviewed.review.upgrade.changes[change].cases[row]);
    let node = case.node.as_ref();
    let runs = node.filter(|_| store::read(|state| state.owns_board())).into_iter().flat_map(|node| {
        Version::ALL.map(|rabbitmq| {
            let scenario = reviewed.scenario.clone();
            let shown = Shown::Change { kind, case: row, rabbitmq };
            button(&format!("Run on {rabbitmq}"), move || {
                demonstrate(Demonstrate { scenario: scenario.clone(), shown })
            })
            .attr("aria-description", &node.to_string())
        })
    });
    el("li", "row wrap")
        .maybe(node.map(link_to))
        .child(el("p", "").text(&case.detail))
        .child(div("row push").children(runs))
}
