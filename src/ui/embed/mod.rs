//! Messages to and from a host page.

use yew::prelude::*;

#[component]
pub fn Bridge() -> Html {
    Html::default()
}

/// Tells the host page how a lesson stands. `json` is the text of an object.
pub fn emit_result(_json: &str) {
    todo!()
}
