//! What a host page is told: `{warren: 1, event, detail}`.

use serde::Serialize;
use serde_json::{Value, json};

use super::VERSION;
use crate::present::board::layout::{Flow, Layout};
use crate::present::geometry::Rect;
use crate::scenario::Scenario;
use crate::sim::Ledger;
use crate::state::AppState;
use crate::ui::browser::host;
use crate::ui::store::read;

/// The header, the narration and the transport of the compact layout.
const CHROME_HEIGHT: i32 = 210;
const LESSON_HEIGHT: i32 = 620;
/// At or below this width the cards stand in a column.
const STACKED_WIDTH: i32 = 640;
const HEIGHTS: (i32, i32) = (460, 720);

/// An answer's `id` goes back as it came, since reading it as JSON could round a number.
pub fn post(message: &Value, id: Option<&wasm_bindgen::JsValue>) {
    if let (Some(host), Ok(message)) = (host(), js_sys::JSON::parse(&message.to_string())) {
        if let Some(id) = id {
            _ = js_sys::Reflect::set(&message, &"id".into(), id);
        }
        // A sandboxed host has no origin to name.
        _ = host.post_message(&message, "*");
    }
}

fn emit(event: &str, detail: impl Serialize) {
    post(&json!({ "warren": VERSION, "event": event, "detail": detail }), None);
}

/// Tells the host page how a lesson stands.
pub fn emit_result(result: impl Serialize) {
    emit("result", result);
}

pub fn emit_error(message: &str) {
    emit("error", json!({ "message": message }));
}

/// Remembers what the host was last told, so that it hears only of changes.
pub struct Reporter {
    told: (u32, bool, Ledger),
    /// The count of opened boards when the height was last worked out.
    sized_for: u32,
    height: i32,
}

fn worth_telling(state: &AppState) -> (u32, bool, Ledger) {
    (state.revision, state.playing, state.world().ledger())
}

impl Reporter {
    pub fn ready(is_resumed: bool) -> Self {
        let mut detail = json!(read(AppState::status));
        if is_resumed {
            detail["resumed"] = true.into();
        }
        emit("ready", detail);
        let mut reporter = Self { told: read(worth_telling), sized_for: 0, height: 0 };
        reporter.tell_size();
        reporter
    }

    pub fn tell_changes(&mut self) {
        let now = read(worth_telling);
        if std::mem::replace(&mut self.told, now) != now {
            emit("change", read(AppState::status));
        }
        if self.sized_for != read(|state| state.opened) {
            self.tell_size();
        }
    }

    pub fn tell_size(&mut self) {
        let width = gloo::utils::document_element().client_width();
        let height = read(|state| wanted_height(&state.scenario(), state.lesson.is_some(), width));
        self.sized_for = read(|state| state.opened);
        if std::mem::replace(&mut self.height, height) != height {
            emit("resize", json!({ "height": height }));
            post(&json!({ "subject": "lti.frameResize", "height": height }), None);
        }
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
