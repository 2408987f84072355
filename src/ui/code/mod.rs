//! Client code.

use yew::prelude::*;

#[component]
pub fn CodeDialog() -> Html {
    Html::default()
}
