//! What a host page is told: `{warren: 1, event, detail}`.

use std::cell::Cell;

use serde::Serialize;

use super::{VERSION, host};
use crate::present::board::layout::{Flow, Layout};
use crate::present::geometry::Rect;
use crate::scenario::Scenario;
use crate::sim::Ledger;
use crate::ui::store;

/// The header, the narration and the transport of the compact layout.
const CHROME_HEIGHT: i32 = 210;
const LESSON_HEIGHT: i32 = 620;
/// At or below this width the cards stand in a column.
const STACKED_WIDTH: i32 = 640;
const HEIGHTS: (i32, i32) = (460, 720);

thread_local! {
    static READY: Cell<bool> = const { Cell::new(false) };
    static TOLD: Cell<Option<(u32, bool, Ledger)>> = const { Cell::new(None) };
    static SIZED_FOR: Cell<u32> = const { Cell::new(0) };
    static HEIGHT: Cell<i32> = const { Cell::new(0) };
}

pub fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).unwrap_or_default()
}

fn send(json: &str) {
    if let (Some(host), Ok(message)) = (host(), js_sys::JSON::parse(json)) {
        // A sandboxed host has no origin to name.
        _ = host.post_message(&message, "*");
    }
}

/// `fields` is the inside of a JSON object.
pub fn post(fields: &str) {
    send(&format!(r#"{{"warren":{VERSION},{fields}}}"#));
}

fn emit(event: &str, detail: &str) {
    post(&format!(r#""event":"{event}","detail":{detail}"#));
}

/// The fields that `ready`, `change` and every answer carry.
pub fn status() -> String {
    store::read(|state| {
        let (ledger, now) = (json(&state.world().ledger()), state.timeline().now().0);
        format!(r#""ledger":{ledger},"now_ms":{now},"playing":{}"#, state.playing)
    })
}

pub fn emit_ready() {
    READY.set(true);
    emit("ready", &format!("{{{}}}", status()));
    emit_size();
}

/// Tells the host page how a lesson stands. `json` is the text of an object.
pub fn emit_result(json: &str) {
    emit("result", json);
}

pub fn emit_error(message: &str) {
    emit("error", &format!(r#"{{"message":{}}}"#, json(&message.to_owned())));
}

pub fn emit_changes() {
    let (opened, now) =
        store::read(|state| (state.opened, Some((state.revision, state.playing, state.world().ledger()))));
    if TOLD.replace(now) != now && READY.get() {
        emit("change", &format!("{{{}}}", status()));
    }
    if SIZED_FOR.replace(opened) != opened {
        emit_size();
    }
}

pub fn emit_size() {
    let width = gloo::utils::document_element().client_width();
    let height = store::read(|state| wanted_height(&state.scenario(), state.lesson.is_some(), width));
    if READY.get() && HEIGHT.replace(height) != height {
        emit("resize", &format!(r#"{{"height":{height}}}"#));
        send(&format!(r#"{{"subject":"lti.frameResize","height":{height}}}"#));
    }
}

/// It does not depend on the frame's height, so a host that obeys cannot start a loop. A lesson's is the same at
/// every step.
fn wanted_height(board: &Scenario, in_lesson: bool, width: i32) -> i32 {
    if width <= STACKED_WIDTH {
        return HEIGHTS.1;
    }
    if in_lesson {
        return LESSON_HEIGHT;
    }
    let cards = Layout::new(board, Flow::AsDrawn).nodes.iter().map(|node| node.rect).reduce(Rect::union);
    let cards = cards.unwrap_or_default();
    let scale = (f64::from(width) / f64::from(cards.width + 1)).min(1.0);
    (CHROME_HEIGHT + (f64::from(cards.height) * scale) as i32).clamp(HEIGHTS.0, HEIGHTS.1)
}
