//! Decides what opens.

use yew::prelude::*;

use super::store;

#[component]
pub fn Startup() -> Html {
    use_effect_with((), |()| {
        store::open(store::first_visit());
    });
    Html::default()
}
