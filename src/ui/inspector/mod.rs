//! The side panel.

use yew::prelude::*;

#[component]
pub fn SidePanel() -> Html {
    Html::default()
}
