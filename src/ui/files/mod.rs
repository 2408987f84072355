//! Saved playgrounds and files.

use yew::prelude::*;

#[component]
pub fn FileMenu() -> Html {
    Html::default()
}

#[component]
pub fn SaveStatus() -> Html {
    Html::default()
}
