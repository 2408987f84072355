//! The page's one [`State`].
//!
//! Read it with [`read`], or with [`use_view`] in a component. Change it with [`update`] or a command such as
//! [`act`] or [`edit`]. Watchers hear of changes once, after the current task. Never call `update` or a command
//! from inside `read`, `update` or a `use_view` closure.

mod commands;
mod options;
mod state;

use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};

use yew::prelude::*;

pub use commands::*;
pub use options::*;
pub use state::*;

use crate::scenario::Scenario;

type Watcher = RefCell<Rc<dyn Fn()>>;

thread_local! {
    static STATE: Rc<RefCell<State>> = Rc::default();
    static WATCHERS: RefCell<Vec<Weak<Watcher>>> = const { RefCell::new(Vec::new()) };
    static ANNOUNCING: Cell<bool> = const { Cell::new(false) };
    static LAST_DOCUMENT: Cell<Option<Rc<Scenario>>> = const { Cell::new(None) };
}

#[inline(never)]
fn state() -> Rc<RefCell<State>> {
    STATE.with(Rc::clone)
}

pub fn read<T>(look: impl FnOnce(&State) -> T) -> T {
    look(&state().borrow())
}

pub fn update<T>(change: impl FnOnce(&mut State) -> T) -> T {
    changed();
    update_quietly(change)
}

/// For the frame driver, which decides by itself how often watchers hear.
pub fn update_quietly<T>(change: impl FnOnce(&mut State) -> T) -> T {
    change(&mut state().borrow_mut())
}

/// Has every watcher look again. Views may read state kept elsewhere, if its owner calls this.
pub fn changed() {
    if !ANNOUNCING.replace(true) {
        wasm_bindgen_futures::spawn_local(async { announce() });
    }
}

fn announce() {
    ANNOUNCING.set(false);
    LAST_DOCUMENT.set(Some(read(|state| state.playground.document())));
    let watchers: Vec<_> = WATCHERS.with_borrow_mut(|watchers| {
        watchers.retain(|watcher| watcher.strong_count() > 0);
        watchers.iter().filter_map(Weak::upgrade).collect()
    });
    for watcher in watchers {
        let call = watcher.borrow().clone();
        call();
    }
}

/// The document as it last stood between changes. A panic hook can take it while the state is borrowed.
pub fn rescue_document() -> Option<Rc<Scenario>> {
    LAST_DOCUMENT.take()
}

/// Ends when dropped.
pub struct Subscription(Rc<Watcher>);

/// Calls back after every change, up to once a frame while playing. The callback may read and update.
pub fn subscribe(on_change: Rc<dyn Fn()>) -> Subscription {
    let watcher = Rc::new(RefCell::new(on_change));
    WATCHERS.with_borrow_mut(|watchers| watchers.push(Rc::downgrade(&watcher)));
    Subscription(watcher)
}

/// [`subscribe`] for as long as the component lives, with the callback of its latest render.
#[hook]
pub fn use_changes(on_change: Rc<dyn Fn()>) {
    let subscription = use_memo((), |()| subscribe(Rc::new(|| ())));
    subscription.0.replace(on_change);
}

#[hook]
fn use_redraw_when(is_stale: Box<dyn Fn(&State) -> bool>) {
    let redraw = use_force_update();
    use_changes(Rc::new(move || {
        if read(&is_stale) {
            redraw.force_update();
        }
    }));
}

/// A view model; the component renders again only when it differs. `select` runs after every change, so keep it
/// cheap: return a stamp such as [`State::stamp`], and [`read`] the rest while rendering.
#[hook]
pub fn use_view<T, F>(select: F) -> Rc<T>
where
    T: PartialEq + 'static,
    F: Fn(&State) -> T + 'static,
{
    let view = Rc::new(read(&select));
    let shown = view.clone();
    use_redraw_when(Box::new(move |state| select(state) != *shown));
    view
}
