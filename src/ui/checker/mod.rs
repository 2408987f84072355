//! Can it lose a message?

use yew::prelude::*;

#[component]
pub fn CheckDialog() -> Html {
    Html::default()
}
