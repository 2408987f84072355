//! The card of a folded group. Anywhere on it, a click opens the group.

use std::rc::Rc;

use yew::prelude::*;
use yew::virtual_dom::VChild;

use super::brief::lettered;
use crate::present::board::cards::group::GroupView;
use crate::present::board::layout::{Layout, Node};
use crate::present::board::viewport::Detail;
use crate::present::geometry::Rect;
use crate::state::board::BoardMsg;
use crate::ui::store::{self, sends};
use crate::ui::widgets::{El, bare_button, div, el, span};

#[derive(PartialEq, Properties)]
pub struct Group {
    pub layout: Rc<Layout>,
    pub number: usize,
    pub detail: Detail,
    pub lettering: i32,
    /// One of its cards is, or all are.
    pub selected: bool,
}

impl From<Group> for Html {
    fn from(group: Group) -> Self {
        let key = format!("group of {}", group.layout.nodes[group.number].id);
        VChild::<GroupCard>::new(group, Some(key.into())).into()
    }
}

#[component]
fn GroupCard(group: &Group) -> Html {
    let (layout, number) = (group.layout.clone(), group.number);
    let view =
        store::use_view(move |state| GroupView::of(&layout, number, |card| state.card(card, Detail::Brief)));
    let Node { id, rect, members, .. } = &group.layout.nodes[number];
    let (name, Rect { left, top, width, height }) = (format!("{}: {}", view.count, view.title), *rect);
    let names: Vec<&str> = members.iter().take(30).map(|card| &*card.name).collect();
    let open = bare_button("opens")
        .label(&format!("Open {name}"))
        .attr("title", &format!("Open {}\n{}", view.count, names.join("\n")))
        .on_click(sends(BoardMsg::Unfold(id.clone())));
    let body = match group.detail {
        Detail::Full => body(&view),
        Detail::Distant => div("body").text(&name),
        Detail::Brief => {
            let news = view
                .trouble
                .as_ref()
                .map(|it| span("bad", it))
                .or(view.held.as_ref().map(|it| span("dim", it)));
            let other_lines = 1 + i32::from(view.total.is_some()) + i32::from(news.is_some());
            lettered(&view.title, 0, *rect, group.lettering, other_lines)
                .child(el("b", "").text(&view.count))
                .maybe(view.total.as_ref().map(|total| span("dim", total)))
                .maybe(news)
        }
    };
    div("card group")
        .class_if(view.trouble.is_some(), "troubled")
        .class_if(group.selected, "selected")
        .attr("data-kind", id.kind.word())
        .attr("role", "group")
        .label(&name)
        .attr("style", &format!("left:{left}px;top:{top}px;width:{width}px;--height:{height}px"))
        .child(body)
        .child(open)
        .into()
}

fn body(view: &GroupView) -> El {
    let kind = match &view.trouble {
        Some(trouble) => span("kind clip bad", &format!("{} · {trouble}", view.count)),
        None => span("kind clip", &view.count),
    };
    let title = div("title").child(el("b", "name clip").text(&view.title)).child(kind);
    let row =
        |(name, said): &(String, String)| div("row").child(span("clip", name)).child(span("push", said));
    let sums: Vec<&str> = view.total.iter().chain(&view.held).map(String::as_str).collect();
    div("body")
        .child(div("head row").child(title).child(span("tag", "Open").state("aria-hidden", true)))
        .child(div("slot members").children(view.rows.iter().map(row)))
        .child(span("sums clip", &sums.join(" · ")))
}
