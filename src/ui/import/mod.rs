//! A real broker's definitions, in and out.

use yew::prelude::*;

#[component]
pub fn ImportDialog() -> Html {
    Html::default()
}

#[component]
pub fn ReviewDialog() -> Html {
    Html::default()
}
