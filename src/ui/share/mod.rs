//! Links and snippets.

use yew::prelude::*;

#[component]
pub fn ShareDialog() -> Html {
    Html::default()
}
