//! Messages to and from a host page.

use yew::prelude::*;

#[component]
pub fn Bridge() -> Html {
    Html::default()
}
