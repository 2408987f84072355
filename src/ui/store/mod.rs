//! Holds the page's one [`AppState`].
//!
//! Read it with [`read`], or with [`use_view`] in a component, and change it with [`send`]. Watchers hear of
//! changes once, after the current task. Never send from inside a `read` or `use_view` closure.

mod pace;

use std::cell::{Cell, OnceCell, RefCell};
use std::future::poll_fn;
use std::rc::{Rc, Weak};
use std::task::{Poll, Waker};

use yew::prelude::*;

pub use pace::use_redraws;

use crate::state::keeping::Document;
use crate::state::{AppState, Effect, Msg, Outcome};

type Watcher = RefCell<Rc<dyn Fn()>>;

#[derive(Default)]
struct Store {
    state: RefCell<AppState>,
    watchers: RefCell<Vec<Weak<Watcher>>>,
    announcing: Cell<bool>,
    /// The one task that hears even of quiet messages.
    listener: Cell<Option<Waker>>,
    last_document: Cell<Option<Document>>,
    performer: OnceCell<fn(Effect)>,
}

thread_local!(static STORE: Store = Store::default());

/// Names the function that performs every [`Effect`]. The page does this once, before it sends anything.
pub fn perform_with(performer: fn(Effect)) {
    STORE.with(|store| _ = store.performer.set(performer));
}

pub fn read<T>(look: impl FnOnce(&AppState) -> T) -> T {
    STORE.with(|store| look(&store.state.borrow()))
}

/// Applies the message, and then performs its effects, which may send in their turn.
pub fn send(msg: impl Into<Msg>) -> Outcome {
    changed();
    send_quietly(msg)
}

/// [`send`] for the frame driver, which decides by itself how often watchers hear, and then calls [`changed`].
pub fn send_quietly(msg: impl Into<Msg>) -> Outcome {
    let msg = msg.into();
    STORE.with(|store| {
        let outcome = store.state.borrow_mut().apply(msg);
        let effects = store.state.borrow_mut().take_effects();
        effects.into_iter().for_each(store.performer.get().expect("the page names its performer first"));
        store.listener.take().into_iter().for_each(Waker::wake);
        outcome
    })
}

/// A handler that sends a copy of the message each time: `button("Undo", sends(EditMsg::Undo))`.
pub fn sends(msg: impl Into<Msg> + Clone + 'static) -> impl Fn() + 'static {
    move || _ = send(msg.clone())
}

/// Has every watcher look again.
pub fn changed() {
    if !STORE.with(|store| store.announcing.replace(true)) {
        wasm_bindgen_futures::spawn_local(async { STORE.with(announce) });
    }
}

fn announce(store: &Store) {
    store.announcing.set(false);
    store.last_document.set(Some(store.state.borrow().document()));
    store.watchers.borrow_mut().retain(|watcher| watcher.strong_count() > 0);
    let watchers: Vec<_> = store.watchers.borrow().iter().filter_map(Weak::upgrade).collect();
    for watcher in watchers {
        let call = watcher.borrow().clone();
        call();
    }
}

/// The document as it last stood between changes. A panic hook can take it while the state is borrowed.
pub fn rescue_document() -> Option<Document> {
    STORE.with(|store| store.last_document.take())
}

/// Ends when dropped.
pub struct Subscription(Rc<Watcher>);

/// Calls back after every change, up to once a frame while playing. The callback may read and send.
pub fn subscribe(on_change: Rc<dyn Fn()>) -> Subscription {
    let watcher = Rc::new(RefCell::new(on_change));
    STORE.with(|store| store.watchers.borrow_mut().push(Rc::downgrade(&watcher)));
    Subscription(watcher)
}

/// [`subscribe`] for as long as the page lives.
pub fn watch(on_change: impl Fn() + 'static) {
    std::mem::forget(subscribe(Rc::new(on_change)));
}

/// Ends as soon as the condition holds.
pub async fn until(condition: fn(&AppState) -> bool) {
    while !read(condition) {
        let mut subscription = None;
        let change = js_sys::Promise::new(&mut |resolve, _| {
            subscription = Some(subscribe(Rc::new(move || _ = resolve.call0(&resolve))));
        });
        _ = wasm_bindgen_futures::JsFuture::from(change).await;
    }
}

/// [`until`] for the task that gives programs their turns, which cannot wait for watchers to be told.
pub async fn as_soon_as(condition: impl Fn(&AppState) -> bool) {
    poll_fn(|context| {
        if read(&condition) {
            return Poll::Ready(());
        }
        STORE.with(|store| store.listener.set(Some(context.waker().clone())));
        Poll::Pending
    })
    .await
}

/// [`subscribe`] for as long as the component lives, with the callback of its latest render.
#[hook]
pub fn use_changes(on_change: Rc<dyn Fn()>) {
    let subscription = use_memo((), |()| subscribe(Rc::new(|| ())));
    subscription.0.replace(on_change);
}

/// A view model; the component renders again only when it differs. `select` runs after every change, so keep it
/// cheap: return a stamp such as [`AppState::stamp`], and [`read`] the rest while rendering.
#[hook]
pub fn use_view<T, F>(select: F) -> Rc<T>
where
    T: PartialEq + 'static,
    F: Fn(&AppState) -> T + 'static,
{
    let view = Rc::new(read(&select));
    let (shown, redraw) = (view.clone(), use_force_update());
    use_changes(Rc::new(move || {
        if read(&select) != *shown {
            redraw.force_update();
        }
    }));
    view
}
