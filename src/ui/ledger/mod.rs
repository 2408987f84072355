//! The counts of jobs.

use yew::prelude::*;

#[component]
pub fn LedgerBar() -> Html {
    Html::default()
}
