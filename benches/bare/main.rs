//! The least that a Yew page can be: what Warren's first usable frame is compared with.

use yew::prelude::*;

#[component]
fn Bare() -> Html {
    let presses = use_state(|| 0);
    let shown = *presses;
    html! { <button onclick={move |_| presses.set(shown + 1)}>{ "Publish" }</button> }
}

fn main() {
    yew::Renderer::<Bare>::new().render();
}
