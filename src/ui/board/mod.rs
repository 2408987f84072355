//! The board: cards, wires and moving messages.

use yew::prelude::*;

#[component]
pub fn Board() -> Html {
    Html::default()
}
