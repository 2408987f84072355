//! The dialog of example boards, and the caption that says what to try on one.

use gloo::events::EventListener;
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use super::files::fetching::{example_text, examples};
use super::store::{self, send, sends};
use super::widgets::{El, bare_button, dialog, div, el, palette, span};
use crate::present::gallery::Example;
use crate::present::picture::{Palette, sketch};
use crate::scenario::Scenario;
use crate::state::opening::Wanted;
use crate::state::{Effect, Notice};

#[component]
pub fn ExamplesDialog() -> Html {
    let (listed, boards) = (use_state(Vec::new), use_state(Vec::new));
    let (show_list, show_boards) = (listed.setter(), boards.setter());
    use_effect_with((), |()| {
        spawn_local(async move {
            match examples().await {
                Ok(examples) => {
                    show_list.set(examples.clone());
                    show_boards.set(boards_of(&examples).await);
                }
                Err(cause) => _ = send(Notice::error(cause)),
            }
        });
    });
    let redraw = use_force_update();
    use_effect_with((), |()| {
        let dark = gloo::utils::window().match_media("(prefers-color-scheme: dark)").ok().flatten();
        let listener = dark.map(|dark| EventListener::new(&dark, "change", move |_| redraw.force_update()));
        move || drop(listener)
    });
    let palette = store::read(palette);
    let mut boards = boards.iter().map(Option::as_ref);
    let sections = listed.chunk_by(|one, other| one.section == other.section).map(|section| {
        let tiles = section.iter().map(|example| tile(example, boards.next().flatten(), palette));
        el("section", "").child(el("h3", "").text(&section[0].section)).child(el("ul", "").children(tiles))
    });
    dialog("Examples", "gallery", div("stack").children(sections))
}

/// One that cannot be fetched goes without its picture. Opening it says why.
async fn boards_of(examples: &[Example]) -> Vec<Option<Scenario>> {
    let downloads: Vec<_> = examples.iter().map(|example| example_text(&example.id)).collect();
    let mut boards = Vec::new();
    for download in downloads {
        boards.push(download.await.ok().and_then(|text| Scenario::read(&text).ok()));
    }
    boards
}

fn tile(example: &Example, board: Option<&Scenario>, palette: &Palette) -> El {
    let picture = board.map(|board| {
        let svg = js_sys::encode_uri_component(&sketch(board, palette));
        el("img", "").attr("alt", "").attr("src", &format!("data:image/svg+xml,{}", String::from(svg)))
    });
    let summary_id = format!("example-{}", example.id);
    let open = bare_button("example")
        .label(&example.title)
        .attr("aria-describedby", &summary_id)
        .child(el("span", "sketch").maybe(picture))
        .child(el("strong", "").text(&example.title))
        .child(span("dim", &example.summary).attr("id", &summary_id))
        .on_click(sends(Effect::Open(Wanted::Gallery(example.id.clone()))));
    el("li", "").child(open)
}

#[component]
pub fn Caption() -> Html {
    let caption = store::use_view(|state| {
        let has_other_text = state.lesson.is_some() || state.is_demonstrating();
        Some(state.scenario().caption.clone()).filter(|it| !it.trim().is_empty() && !has_other_text)
    });
    let Some(caption) = &*caption else { return Html::default() };
    // A long one scrolls, so the keyboard must reach it.
    el("section", "board-caption").label("Caption").attr("tabindex", "0").text(caption).into()
}
