//! The address bar: it says what to open, and never goes on naming something that is no longer open.

use std::cell::RefCell;

use wasm_bindgen::JsValue;
use yew::Html;

use super::{Done, Opened, open_fresh, open_link, report};
use crate::scenario::Scenario;
use crate::state::Effect;
use crate::ui::browser::{fragment, listen, page_address};
use crate::ui::files::autosave;
use crate::ui::store::{self, Dialog, LessonSource, Notice};
use crate::ui::widgets::{button, dialog, div, el};

/// Opens nothing: a host page will say what to load.
const AWAIT_HOST: &str = "#embed";
/// The scene of a first visit, whatever has been saved since.
const EXAMPLE: &str = "#example";

/// What is open. A lesson stays the same thing while its steps open one board after another.
#[derive(PartialEq)]
enum Showing {
    Board(u32),
    Lesson(LessonSource),
}

thread_local! {
    /// What the address stands for; `None` while that is still loading.
    static NAMED: RefCell<Option<Showing>> = const { RefCell::new(None) };
}

fn showing() -> Showing {
    store::read(|state| state.lesson.clone().map_or(Showing::Board(state.opened), Showing::Lesson))
}

/// The address's fragment, if it names something to open.
pub fn addressed_link() -> String {
    Some(fragment()).filter(|link| link != AWAIT_HOST).unwrap_or_default()
}

pub fn fragment_of_lesson(id: &str) -> String {
    ["#lesson=", id].concat()
}

/// Opens what the address names, now and whenever it changes.
pub fn follow(then: Box<dyn FnOnce()>) {
    listen(&gloo::utils::window(), "hashchange", |_| open(Box::new(|| ())));
    store::watch(keep_true);
    if !autosave::resume_tab() {
        return open(then);
    }
    NAMED.set(Some(showing()));
    if !fragment().is_empty() {
        store::send(
            Notice::plain("This is your edited copy of the link.")
                .button("Open the original", Effect::OpenAddress),
        );
    }
    then();
}

pub fn open_address() {
    open(Box::new(|| ()));
}

fn open(then: Box<dyn FnOnce()>) {
    NAMED.set(None);
    store::close_dialog();
    let done: Done = Box::new(|opened: Opened| {
        opened.unwrap_or_else(show_broken);
        NAMED.set(Some(showing()));
        then();
    });
    let link = fragment();
    // WordPress appends `#?secret=…` to whatever it frames.
    match link.split("#?").next().unwrap_or_default() {
        AWAIT_HOST => {}
        "" if autosave::resume_latest() => {}
        "" | EXAMPLE => open_fresh(store::first_visit()),
        _ => return open_link(&link, done),
    }
    done(Ok(()));
}

/// Otherwise a reload would bring back the old link. Edits open nothing, so they never get this far.
fn keep_true() {
    let now = showing();
    if store::read(|state| state.options.framed)
        || NAMED.with_borrow(|named| named.as_ref().is_none_or(|it| *it == now))
    {
        return;
    }
    let wanted = match &now {
        Showing::Lesson(LessonSource::BuiltIn(id)) => fragment_of_lesson(id),
        _ => String::new(),
    };
    NAMED.set(Some(now));
    let window = gloo::utils::window();
    if let (true, Ok(history), Ok(query)) =
        (wanted != fragment(), window.history(), window.location().search())
    {
        _ = history.replace_state_with_url(
            &JsValue::NULL,
            "",
            Some(&[page_address(), query, wanted].concat()),
        );
        autosave::remember_in_tab();
    }
}

/// Says why a link did not open, over a blank board so that no other scene is taken for it.
fn show_broken(cause: String) {
    open_fresh(Scenario::default());
    // A dialog takes the focus, which would scroll a host page.
    if store::read(|state| state.options.framed) {
        return report(&cause);
    }
    store::show_dialog(Dialog::BrokenLink(cause));
}

pub fn broken_link(cause: &str) -> Html {
    let go_on = || {
        store::close_dialog();
        if !autosave::resume_latest() {
            open_fresh(store::first_visit());
        }
    };
    let body = div("stack")
        .child(el("p", "cause").attr("role", "alert").text(cause))
        .child(el("p", "dim").text("Your own playgrounds are untouched."))
        .child(div("row").child(button("Go to the playground", go_on).class("main")));
    dialog("This link cannot be opened", "", body)
}
