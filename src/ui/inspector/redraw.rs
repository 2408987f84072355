//! When a panel draws itself again: at once for what a person did, and at its own pace for traffic.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use gloo::timers::callback::Timeout;
use yew::prelude::*;

use crate::scenario::Scenario;
use crate::ui::store::{self, Options, Selection, State};

thread_local!(static LOCAL_CHANGES: Cell<u32> = const { Cell::new(0) });

/// Call it after changing state that a panel keeps for itself.
pub fn redraw() {
    LOCAL_CHANGES.set(LOCAL_CHANGES.get().wrapping_add(1));
    store::changed();
}

/// While this holds, slow work would cost frames.
pub fn is_moving(state: &State) -> bool {
    state.playing && state.timeline().next_due().is_some()
}

#[derive(PartialEq)]
struct Urgent {
    counters: [u32; 3],
    scenario: *const Scenario,
    playing: bool,
    selection: Selection,
    options: Options,
}

impl Urgent {
    fn of(state: &State) -> Self {
        Self {
            counters: [state.revision, state.selections, LOCAL_CHANGES.get()],
            scenario: Rc::as_ptr(&state.scenario()),
            playing: state.playing,
            selection: state.selection.clone(),
            options: state.options.clone(),
        }
    }
}

/// Follows the run no more often than `pace_ms`, or not at all. The last step of a burst is never missed.
#[hook]
pub fn use_redraws(pace_ms: Option<u32>) {
    let draw = use_force_update();
    let timer: Rc<RefCell<Option<Timeout>>> = use_mut_ref(|| None);
    timer.take();
    let (urgent, step) = store::read(|state| (Urgent::of(state), state.stamp().1));
    let drawn_at = js_sys::Date::now();
    store::use_changes(Rc::new(move || {
        let (is_stale, has_moved) =
            store::read(|state| (Urgent::of(state) != urgent, state.stamp().1 != step));
        if is_stale {
            draw.force_update();
        } else if let Some(pace_ms) = pace_ms.filter(|_| has_moved && timer.borrow().is_none()) {
            let draw = draw.clone();
            match pace_ms.saturating_sub((js_sys::Date::now() - drawn_at) as u32) {
                0 => draw.force_update(),
                wait_ms => *timer.borrow_mut() = Some(Timeout::new(wait_ms, move || draw.force_update())),
            }
        }
    }));
}
