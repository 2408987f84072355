//! The line that says what Warren is, and the prompt beside the next button to press.

use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement, ScrollIntoViewOptions, ScrollLogicalPosition};
use yew::prelude::*;

use super::bubble::{Follower, all, put_beside, rect_of};
use crate::lesson::FIRST_LESSON;
use crate::present::callout::tip;
use crate::present::geometry::Rect;
use crate::present::tour::{MORAL, Prompt, Stage, Tour, WHAT_THIS_IS};
use crate::state::opening::Wanted;
use crate::state::welcome::WelcomeMsg;
use crate::state::{Dialog, Effect, Msg};
use crate::ui::browser::storage;
use crate::ui::store::{self, read, send, sends};
use crate::ui::widgets::{El, Icon, button, div, el, icon_button, span};

const TOUR_KEY: &str = "warren.tour";
const ONWARD: &str = "onward";
const KEPT_IN_VIEW: &str = "button:not(.port, .handle), input, textarea, .name, .card .tag, .intro, .told";

/// What is left of the welcome. A browser that remembers nothing gets none, as it would come back on every visit.
pub fn tour_left() -> Option<Tour> {
    match storage::get(TOUR_KEY) {
        Some(stage) => (stage == ONWARD).then_some(Tour::FINISHED),
        None => (!storage::is_blocked() && storage::library().last_opened().is_none()).then(Tour::default),
    }
}

/// The prompts count as seen as soon as the visitor acts. The ways on stay until the welcome is closed or left.
pub fn begin_tour(tour: Tour) {
    send(WelcomeMsg::BeginTour(tour));
    if read(|state| state.tour().is_some()) {
        wasm_bindgen_futures::spawn_local(async {
            store::until(|state| state.tour().is_none_or(|tour| tour.has_acted)).await;
            storage::set(TOUR_KEY, ONWARD);
            store::until(|state| state.tour().is_none()).await;
            storage::set(TOUR_KEY, "seen");
        });
    }
}

#[component]
pub fn Intro() -> Html {
    let stage = store::use_view(|state| state.tour_stage());
    let Some(stage) = &*stage else { return Html::default() };
    let (is_over, end) = (*stage == Stage::Onward, sends(WelcomeMsg::EndTour));
    let prompt = match stage {
        Stage::Prompt(prompt) => Some(html! { <Pointer prompt={prompt.clone()} /> }),
        Stage::Watch | Stage::Onward => None,
    };
    let words = div("words")
        .attr("aria-live", "polite")
        .child(el("p", "").words(if is_over { MORAL } else { WHAT_THIS_IS }))
        .maybe(prompt);
    el("section", "intro")
        .label("Welcome")
        .class_if(is_over, "onward")
        .child(words)
        .maybe(is_over.then(ways_on))
        .child(icon_button(Icon::CLOSE, "Close the welcome", end).class("quiet"))
        .into()
}

fn ways_on() -> El {
    let way = |name, msg: fn() -> Msg| {
        button(name, move || {
            send(WelcomeMsg::EndTour);
            send(msg());
        })
    };
    div("ways row wrap")
        .child(
            way("Start the course", || Effect::Open(Wanted::Lesson(FIRST_LESSON.into())).into())
                .class("main"),
        )
        .child(way("Examples", || Dialog::Examples.into()))
        .child(way("Run your own code", || Effect::Open(Wanted::OwnCode).into()))
}

#[derive(PartialEq, Properties)]
struct Pointed {
    prompt: Prompt,
}

/// It takes no presses, so whatever it covers can still be used.
#[component]
fn Pointer(Pointed { prompt }: &Pointed) -> Html {
    let root = use_node_ref();
    let holder = root.clone();
    use_effect_with(prompt.clone(), move |prompt| {
        button_of(prompt).inspect(scroll_to);
        let prompt = prompt.clone();
        let follow = move || _ = holder.cast().map(|holder| aim(&holder, &prompt));
        follow();
        let follower = Follower::new(follow);
        store::changed();
        move || drop(follower)
    });
    let bubble =
        el("p", "bubble").child(span("count", &format!("{} of 3 ", prompt.number))).text(&prompt.text);
    div("pointer").node_ref(&root).child(el("i", "tip")).child(bubble).child(el("i", "ring")).into()
}

/// The prompt waits out of sight while its button is covered or off the screen.
fn aim(holder: &Element, prompt: &Prompt) {
    let target = button_of(prompt).filter(is_in_sight).map(|button| rect_of(&button));
    _ = holder.toggle_attribute_with_force("data-placed", target.is_some());
    let parts: Vec<HtmlElement> = all(holder, ":scope > *").into_iter().map(JsCast::unchecked_into).collect();
    let (Some(target), [point, bubble, ring]) = (target, &parts[..]) else { return };
    let page = gloo::utils::document_element();
    let spot = put_beside(bubble, target, &all(&page, KEPT_IN_VIEW), &all(&page, ".card"));
    let (Rect { left, top, width, height }, [x, y]) = (target.grown(3), tip(spot, target));
    ring.style().set_css_text(&format!("left:{left}px;top:{top}px;width:{width}px;height:{height}px"));
    point.style().set_css_text(&format!("left:{x}px;top:{y}px"));
}

fn button_of(prompt: &Prompt) -> Option<Element> {
    let is_named = |element: &Element, name: &str| {
        element.get_attribute("aria-label").or_else(|| element.text_content()).is_some_and(|it| it == name)
    };
    let group = prompt.card.as_ref().map_or("transport".into(), ToString::to_string);
    let groups = all(&gloo::utils::document_element(), ".card, .transport");
    all(groups.iter().find(|it| is_named(it, &group))?, "button")
        .into_iter()
        .find(|it| is_named(it, prompt.button))
}

/// The board of a short phone scrolls.
fn scroll_to(button: &Element) {
    if let Ok(Some(card)) = button.closest(".scrolls .card") {
        let options = ScrollIntoViewOptions::new();
        options.set_block(ScrollLogicalPosition::Nearest);
        card.scroll_into_view_with_scroll_into_view_options(&options);
    }
}

fn is_in_sight(button: &Element) -> bool {
    let rect = button.get_bounding_client_rect();
    let (x, y) = (rect.left() + rect.width() / 2.0, rect.top() + rect.height() / 2.0);
    let on_top = gloo::utils::document().element_from_point(x as f32, y as f32);
    on_top.is_some_and(|on_top| button.contains(Some(&on_top)))
}
