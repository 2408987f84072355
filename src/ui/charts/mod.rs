//! The Charts tab: each queue over time, and a pinned run to compare with.

mod compare;
mod plot;

use std::cell::RefCell;

use super::inspector::redraw;
use super::store::State;
use super::widgets::{El, Field, div, el};
use crate::broker::Name;
use compare::Pinned;

/// With more queues than this, one is chosen from a list.
const MOST_AT_ONCE: usize = 3;

thread_local!(static CHOSEN: RefCell<String> = const { RefCell::new(String::new()) });

pub fn charts(state: &State) -> El {
    let scenario = state.scenario();
    let pinned = compare::pinned(state);
    let mut names: Vec<&Name> = scenario.queues.iter().map(|queue| &queue.name).collect();
    let chooser = (names.len() > MOST_AT_ONCE).then(|| {
        let choices: Vec<_> = names.iter().map(|name| (&***name, &***name)).collect();
        let chosen =
            CHOSEN.with_borrow(|chosen| names.iter().position(|name| ***name == **chosen)).unwrap_or(0);
        names = vec![names[chosen]];
        Field::select("Queue", names[0], &choices, |name| {
            CHOSEN.set(name);
            redraw();
        })
    });
    div("stack")
        .child(compare::comparison(state, pinned.as_deref()))
        .maybe(chooser)
        .children(names.iter().map(|name| queue(state, name, pinned.as_deref())))
        .maybe(names.is_empty().then(|| el("p", "dim").text("Each queue on the board gets its charts here.")))
}

fn queue(state: &State, name: &str, pinned: Option<&Pinned>) -> El {
    let samples = state.timeline().series(name);
    let runs = match pinned {
        Some(pinned) => vec![(", pinned", pinned.series(name)), (", now", &samples[..])],
        None => vec![("", &samples[..])],
    };
    div("stack")
        .child(el("h2", "clip").text(name))
        .children(plot::MEASURES.iter().map(|measure| measure.html(&runs)))
}
