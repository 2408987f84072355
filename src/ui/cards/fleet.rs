//! A consumer with several instances: all of them at a glance, one of them opened, and the slider.

use yew::prelude::*;

use super::{Card, consumer, offer};
use crate::broker::{Millis, Name};
use crate::present::board::cards::consumer::{Inside, can_hold, condition};
use crate::present::board::cards::fleet::{
    Grid, State, census, first_in, in_trouble, size_words, status, stops,
};
use crate::present::words::grouped;
use crate::scenario::{Consumer, instance_name};
use crate::sim::{Action, ConsumerView, Health, Verb};
use crate::state::board::CardMsg;
use crate::state::{AppState, Tone};
use crate::ui::browser::page_rect;
use crate::ui::store::{self, send};
use crate::ui::widgets::{
    El, Icon, Menu, MenuItem, On, bare_button, button, closest, div, el, focus, input_of, span,
};

/// The number of the instance that the card shows in place of them all.
pub type Opened = UseStateHandle<Option<u32>>;

/// Its name, unless the run has no such instance at this moment.
pub fn opened_name(state: &AppState, card: &Name, number: Option<u32>) -> Option<Name> {
    let name = instance_name(card, number?);
    let is_of_a_fleet = state.scenario().consumer(card).is_some_and(Consumer::is_fleet);
    (is_of_a_fleet && state.world().consumer(&name, 0).is_some()).then_some(name)
}

/// The control that was pressed goes with the view that it was in, so the card keeps the keyboard's place.
fn open(opened: &Opened, number: Option<u32>, event: &Event) {
    closest(event, ".card").inspect(focus);
    opened.set(number);
}

pub fn body(card: &Card, view: &ConsumerView, opened: &Opened, now: Millis) -> El {
    let settings = &card.scenario().consumers[card.node().index];
    let button = match view.client.health {
        Health::Running => card.button("Crash all", card.action(Verb::Crash)).map(|it| it.class("bad")),
        _ => card.button("Restart all", card.action(Verb::Restart)),
    };
    let is_by_hand = matches!(Inside::new(settings, view, now), Inside::ByHand(_));
    let down = in_trouble(view);
    let restart = (down > 0 && view.client.health == Health::Running)
        .then(|| card.button(&format!("Restart {}", grouped(down)), card.action(Verb::Restart)));
    let status = status(settings, view);
    let foot = div("foot row")
        .child(el("span", "dim clip").label_words(&status).attr("title", &status))
        .maybe(view.work_fails.then(|| super::defined_tag(Tone::Warn, "work fails")))
        .maybe(restart.flatten().map(|it| it.class("quiet")));
    div("body fleet")
        .class_if(is_by_hand, "by-hand")
        .child(card.head(condition(settings, view)).maybe(button).child(card.menu()))
        .child(grid(settings, view, opened))
        .maybe(is_by_hand.then(|| consumer::inside(card, view, now)))
        .maybe((!is_by_hand).then_some(foot))
}

fn grid(settings: &Consumer, view: &ConsumerView, opened: &Opened) -> El {
    let grid = Grid::new(settings, &view.instances);
    let cells = if grid.is_numbered() {
        let cells = (1u32..).zip(&view.instances).map(|(number, instance)| {
            let state = State::of(instance).word();
            span(state, &number.to_string())
                .attr("title", &format!("#{number}: {state}, {} held", instance.held))
                .attr("style", &format!("--load:{}%", grid.load_percent(instance)))
        });
        el("span", "cells").attr("style", &format!("--columns:{}", grid.columns)).children(cells)
    } else {
        let path = |class, state| el("path", class).attr("d", &grid.strokes(state));
        let busy = State::ALL.into_iter().filter(|state| *state != State::Idle);
        el("svg", "cells")
            .attr("viewBox", &grid.view_box())
            .attr("preserveAspectRatio", "none")
            .child(path("idle", None))
            .children(busy.map(|state| path(state.word(), Some(state))))
    };
    let (opened, columns, count) = (opened.clone(), grid.columns, view.instances.len());
    let most_telling = first_in(view, State::is_trouble).unwrap_or(1);
    let pick = move |event: MouseEvent| {
        let area = closest(&event, ".instances").as_ref().map(page_rect);
        let zoom = store::read(|state| state.options.zoom());
        // The keyboard presses it at no place in particular.
        let number =
            area.filter(|_| event.detail() > 0).map_or(most_telling, |[left, top, right, bottom]| {
                let across = (f64::from(event.client_x()) / zoom - left) / (right - left);
                let down = (f64::from(event.client_y()) / zoom - top) / (bottom - top);
                Grid::number_at(columns, count, [across, down])
            });
        open(&opened, Some(number), &event);
    };
    bare_button("instances")
        .label(&format!("Open an instance: {}", census(view, |_| true)))
        .attr("title", "Each cell is an instance, filled as far as it is loaded. Click one to open it.")
        .on(On::onclick, pick)
        .child(cells.state("aria-hidden", true))
}

/// One instance, with the buttons that a consumer of its own would have.
pub fn instance(card: &Card, name: &Name, view: &ConsumerView, opened: &Opened, now: Millis) -> El {
    let settings = &card.scenario().consumers[card.node().index];
    let action = |verb| Action::new(verb, name.clone());
    let fault = match view.client.health {
        Health::Running => card.button("Crash", action(Verb::Crash)).map(|it| it.class("bad")),
        _ => card.button("Restart", action(Verb::Restart)),
    };
    let target = name.clone();
    let faults = move || {
        let mut items = Vec::new();
        consumer::offer_faults(&mut items, &target);
        items
    };
    let has_faults = can_hold(view) && card.options.verbs.is_none() && !card.options.locked;
    let title = div("title")
        .child(el("b", "instance-name clip").attr("title", name).text(name))
        .child(el("span", "kind clip").label_words(condition(settings, view)));
    let head = div("head row")
        .child(title)
        .maybe(fault)
        .maybe(has_faults.then(|| Menu::new("More", faults).icon(Icon::MORE).class("quiet more")));
    div("body fleet opened")
        .child(head)
        .child(consumer::inside(card, view, now))
        .maybe(can_hold(view).then(|| consumer::foot(card, name, view)))
        .child(neighbours(&settings.name, opened))
}

fn neighbours(card: &Name, opened: &Opened) -> El {
    let count = store::read(|state| state.world().consumer(card, 0)).map_or(0, |it| it.instances.len());
    let (number, count) = (opened.unwrap_or(1), count.max(1) as u32);
    let step = |text, label, to: u32| {
        let opened = opened.clone();
        button(text, move || opened.set(Some(to % count + 1))).label(label).class("quiet")
    };
    let closing = opened.clone();
    let back = bare_button("link").label("All instances").text("All").child(span("", " instances"));
    div("row neighbours")
        .child(back.on(On::onclick, move |event| open(&closing, None, &event)))
        .child(step("‹", "Previous instance", number + count - 2).class("push"))
        .child(span("dim", &format!("{number} of {}", grouped(count.into()))))
        .child(step("›", "Next instance", number))
}

/// Says whether the card is a fleet, and so has had its faults offered.
pub fn offer_faults(items: &mut Vec<MenuItem>, name: &Name) -> bool {
    let view = store::read(|state| state.world().consumer(name, 0));
    let Some(view) = view.filter(|view| !view.instances.is_empty()) else { return false };
    let busiest = first_in(&view, |state| matches!(state, State::Working | State::Holding));
    let on_all = |verb| Action::new(verb, name.clone());
    if let Some(number) = busiest.or_else(|| first_in(&view, |state| state == State::Idle)) {
        let one = Action::new(Verb::Crash, instance_name(name, number));
        offer(items, "Crash one", "One that holds a message, if any does. Click a cell to choose.", one);
        offer(items, "Hang all", "They stay connected, and keep what they hold.", on_all(Verb::ConsumerHang));
        let hint = "The broker notices at the heartbeat timeout.";
        offer(items, "Cut the network of all", hint, on_all(Verb::ConsumerDisconnect));
        offer(items, "Fail the next work of each", "", on_all(Verb::WorkFails));
    } else if can_hold(&view) {
        offer(items, "Crash all", "", on_all(Verb::Crash));
    }
    if in_trouble(&view) > 0 {
        offer(items, "Restart those that are down or stuck", "", on_all(Verb::Restart));
    }
    true
}

#[derive(PartialEq, Properties)]
pub struct Size {
    pub card: Name,
    pub instances: u32,
    pub is_editable: bool,
}

/// A drag changes the design once, as it ends, so the numbers that it passes stop no instance.
#[component]
pub fn SizeSlider(Size { card, instances, is_editable }: &Size) -> Html {
    let (dragged_to, has_focus) = (use_state(|| None), use_state(|| false));
    let is_keyed = use_mut_ref(|| false);
    // At one instance the card is a plain consumer again, but the slider stays until it is left.
    if *instances == 1 && !*has_focus {
        return Html::default();
    }
    let (stops, shown) = (stops(*instances), dragged_to.unwrap_or(*instances));
    let (place, last) = (stops.binary_search(&shown).unwrap_or(0), stops.len() - 1);
    let chosen = move |event: &Event| stops.get(input_of(event).value_as_number() as usize).copied();
    let preview = {
        let (dragged_to, chosen) = (dragged_to.clone(), chosen.clone());
        move |event: Event| dragged_to.set(chosen(&event))
    };
    let commit = {
        let (card, is_keyed) = (card.clone(), is_keyed.clone());
        move |event: Event| {
            let is_nudge = *is_keyed.borrow();
            chosen(&event).map(|instances| send(CardMsg::Resize { card: card.clone(), instances, is_nudge }));
            dragged_to.set(None);
        }
    };
    let note_keys = |keyed: bool| {
        let is_keyed = is_keyed.clone();
        move |_: Event| _ = is_keyed.replace(keyed)
    };
    let note_focus = |focused: bool| {
        let has_focus = has_focus.clone();
        move |_: Event| has_focus.set(focused)
    };
    let slider = el("input", "")
        .attr("type", "range")
        .label("Instances")
        .attr("min", "0")
        .attr("max", &last.to_string())
        .attr("aria-valuetext", &size_words(shown))
        .value(&place.to_string())
        .on(On::oninput, preview)
        .on(On::onchange, commit)
        .on(On::onkeydown, note_keys(true))
        .on(On::onpointerdown, note_keys(false))
        .on(On::onfocusin, note_focus(true))
        .on(On::onfocusout, note_focus(false));
    div("fleet-size row")
        .child(el("span", "").words(&size_words(shown)))
        .maybe(is_editable.then_some(slider))
        .into()
}
