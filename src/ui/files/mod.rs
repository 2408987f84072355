//! Saved playgrounds and files.

pub mod storage;
mod transfer;

use yew::prelude::*;

pub use transfer::*;

#[component]
pub fn FileMenu() -> Html {
    Html::default()
}

#[component]
pub fn SaveStatus() -> Html {
    Html::default()
}
