//! When a panel draws itself again: at once for what a person did, and at its own pace for traffic.

use std::cell::RefCell;
use std::rc::Rc;

use gloo::timers::callback::Timeout;
use yew::prelude::*;

use super::{read, use_changes, use_view};

/// Follows the run no more often than `pace_ms`, or not at all. The last step of a burst is never missed.
///
/// It draws at once when the board, the selection or the options change, and on any seek, action or pause.
#[hook]
pub fn use_redraws(pace_ms: Option<u32>) {
    use_view(|state| {
        let selection = (state.selections, state.selection.clone());
        (state.revision, state.playing, selection, state.options.clone())
    });
    let draw = use_force_update();
    let timer: Rc<RefCell<Option<Timeout>>> = use_mut_ref(|| None);
    timer.take();
    let (step, drawn_at) = (read(|state| state.stamp().1), js_sys::Date::now());
    use_changes(Rc::new(move || {
        let has_moved = read(|state| state.stamp().1 != step);
        if let Some(pace_ms) = pace_ms.filter(|_| has_moved && timer.borrow().is_none()) {
            let draw = draw.clone();
            match pace_ms.saturating_sub((js_sys::Date::now() - drawn_at) as u32) {
                0 => draw.force_update(),
                wait_ms => *timer.borrow_mut() = Some(Timeout::new(wait_ms, move || draw.force_update())),
            }
        }
    }));
}
