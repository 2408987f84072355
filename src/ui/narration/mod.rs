//! One sentence on what just happened, and why.

use yew::prelude::*;

#[component]
pub fn Narration() -> Html {
    Html::default()
}
