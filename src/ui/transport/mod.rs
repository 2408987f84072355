//! Play, pause, step and the timeline.

use yew::prelude::*;

#[component]
pub fn Transport() -> Html {
    Html::default()
}
