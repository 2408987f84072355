//! The topology as tables.

use yew::prelude::*;

#[component]
pub fn TableView() -> Html {
    Html::default()
}
