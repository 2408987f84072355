//! The panel in which a lesson is played: its heading, its menu, the current step and the summary.

use std::rc::Rc;

use gloo::events::EventListener;
use gloo::utils::window;
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::spawn_local;
use web_sys::{Element, History, HtmlElement};
use yew::prelude::*;

use super::step::{self, marked, part};
use super::{catalogue, code, path, program, prose, scorm};
use crate::calls::{JudgeFix, RenderProse};
use crate::lesson::{CLIENTS, Lesson};
use crate::present::course::Listing;
use crate::state::lesson::{DraftMsg, LessonMsg, Session};
use crate::state::opening::Wanted;
use crate::state::{AppState, Dialog, Effect, LessonSource, Msg};
use crate::ui::store::{self, sends};
use crate::ui::widgets::{
    El, Icon, Menu, MenuItem, On, button, closest, dialog, div, el, focus, item, span, tabs,
};
use crate::ui::{files, programs, worker};

fn read<T>(look: impl FnOnce(&AppState, &Session) -> T) -> Option<T> {
    store::read(|state| Some(look(state, state.lessons.session()?)))
}

fn show(dialog: Dialog) -> impl Fn() {
    move || _ = store::send(Msg::ShowDialog(dialog.clone()))
}

#[component]
pub fn Player() -> Html {
    store::use_view(|state| {
        let marks = state.lessons.program().map(|name| (state.program_marks(name), state.sought_line(name)));
        (state.lessons.revision, state.dialog == Some(Dialog::LessonCode), marks, state.loading_runtime())
    });
    let (client, body, pressed) = (use_state(|| 0), use_node_ref(), use_mut_ref(|| false));
    let course = use_course();
    let next_lesson = course.as_ref().and_then(|(listings, index)| listings.get(index + 1));
    use_worker();
    use_back_to_editor();
    use_scroll_to_newest(&body);
    // A button that was pressed may have left the page with the focus on it.
    let (text, was_pressed) = (body.clone(), pressed.clone());
    use_effect(move || {
        let is_lost =
            gloo::utils::document().active_element().is_none_or(|active| active.tag_name() == "BODY");
        text.cast::<Element>().filter(|_| was_pressed.take() && is_lost).inspect(focus);
    });

    let view = |state: &AppState, session: &Session| {
        let (parts, actions) = match (session.step(), &session.prose) {
            (_, None) => (vec![part("wait").child(el("p", "dim").text("Opening the lesson…"))], Vec::new()),
            (Some(step), _) => (step::parts(session, step), step::actions(session, step)),
            (None, _) => (summary(session, &client, next_lesson), summary_actions(state, next_lesson)),
        };
        let body = div("lesson-body").node_ref(&body).attr("tabindex", "0").attr("role", "group");
        let code = client_code(&session.lesson, &client).filter(|_| state.dialog == Some(Dialog::LessonCode));
        let back = button("Back to editing", end_preview).class("push");
        el("section", "lesson")
            .label("Lesson")
            .attr("data-subject", &format!("{} {}", session.lesson.id, session.index))
            .on(On::onclick, move |event: Event| *pressed.borrow_mut() = closest(&event, "button").is_some())
            .child(heading(
                session,
                course.as_ref().map(|(listings, index)| path::whereabouts(listings, *index)),
            ))
            .child(body.label("Lesson text").attr("aria-live", "polite").children(parts))
            .child(
                div("lesson-work")
                    .maybe(program::view(state, session))
                    .maybe(program::download(state, session)),
            )
            .child(div("lesson-actions row wrap").children(actions))
            .maybe(code.map(|code| dialog("Client code", "wide", code)))
            .maybe(
                session
                    .is_preview()
                    .then(|| div("lesson-actions row").child(span("dim", "Preview")).child(back)),
            )
    };
    read(view).map(Html::from).unwrap_or_default()
}

/// Marks the entry that a preview adds to the browser's history.
const PREVIEW_ENTRY: &str = "preview";

fn history_at_preview() -> Option<History> {
    window().history().ok().filter(|history| history.state().is_ok_and(|state| state == PREVIEW_ENTRY))
}

fn end_preview() {
    store::send(DraftMsg::EndPreview);
    history_at_preview().map(|history| history.back());
}

/// The browser's Back button ends a preview, and does not leave the page.
#[hook]
fn use_back_to_editor() {
    use_effect_with(read(|state, session| session.is_preview() && !state.options.framed), |is_preview| {
        let listener = (*is_preview == Some(true)).then(|| {
            if history_at_preview().is_none() {
                _ = window().history().and_then(|history| history.push_state(&PREVIEW_ENTRY.into(), ""));
            }
            EventListener::new(&window(), "popstate", |_| _ = store::send(DraftMsg::EndPreview))
        });
        move || drop(listener)
    });
}

/// Has the worker render the Markdown and judge a fix, whenever the session waits for either.
#[hook]
fn use_worker() {
    let unrendered = read(|_, session| session.prose.is_none().then(|| session.lesson.clone())).flatten();
    use_effect_with(unrendered.as_ref().map(Rc::as_ptr), |_| {
        let Some(lesson) = unrendered else { return };
        spawn_local(async move {
            // Without the worker the lesson is still readable, as plain text.
            let prose = worker::run(RenderProse(lesson.clone())).await.unwrap_or_default();
            store::send(LessonMsg::ProseRendered(lesson, Rc::new(prose)));
        });
    });
    let request = |_: &AppState, session: &Session| {
        Some(JudgeFix {
            lesson: session.lesson.clone(),
            step: session.index,
            design: session.testing.clone()?,
        })
    };
    use_effect_with(read(request).flatten(), |request| {
        let call = request.clone().map(|request| {
            // The test would fetch the runtime too, but unseen.
            if let Some(sheet) = read(|_, session| session.sheet()).flatten() {
                spawn_local(async move { _ = programs::load_runtime(sheet.language).await });
            }
            let design = request.design.clone();
            let hear = move |verdict: Result<_, _>| {
                store::send(LessonMsg::Judged(design.clone(), verdict.map(Box::new)));
            };
            worker::start(request, |()| (), hear)
        });
        move || drop(call)
    });
}

/// The built-in lessons and the open one's place among them, once that is known.
#[hook]
fn use_course() -> Option<(Rc<[Listing]>, usize)> {
    let listings = use_state(|| Rc::<[Listing]>::from([]));
    let (loaded, id) = (listings.setter(), read(|state, _| course_id(state)).flatten());
    use_effect_with(id.is_some(), |is_in_course| {
        if *is_in_course {
            spawn_local(async move { loaded.set(path::listings().await.unwrap_or_default().into()) });
        }
    });
    let index = listings.iter().position(|listing| Some(&listing.id) == id.as_ref());
    index.map(|index| ((*listings).clone(), index))
}

/// The open lesson's id, if the rest of the course is within reach.
fn course_id(state: &AppState) -> Option<String> {
    match &state.lesson {
        Some(LessonSource::BuiltIn(id)) if !state.options.framed => Some(id.to_string()),
        _ => None,
    }
}

#[hook]
fn use_scroll_to_newest(body: &NodeRef) {
    let (body, last_step) = (body.clone(), use_mut_ref(|| None));
    let place = read(|_, it| ((it.lesson.id.clone(), it.index), it.attempt, it.verdict.is_some()));
    use_effect_with(place, move |place| {
        let step = place.as_ref().map(|(step, ..)| step.clone());
        let is_same_step = last_step.replace(step.clone()) == step;
        if let Some(body) = body.cast::<Element>() {
            let newest = body.last_element_child().filter(|_| is_same_step);
            body.set_scroll_top(newest.map_or(0, |part| part.unchecked_ref::<HtmlElement>().offset_top()));
        }
    });
}

fn heading(session: &Session, whereabouts: Option<String>) -> El {
    let steps = session.lesson.steps.len();
    let place = match session.step() {
        Some(_) => format!("Step {} of {steps}", session.index + 1),
        None => format!("{steps} of {steps}"),
    };
    let bar = |index| el("i", "").class_if(index <= session.index, "reached");
    let menu = Menu::new("Lesson menu", || read(menu_items).unwrap_or_default());
    div("lesson-head")
        .maybe(whereabouts.map(|words| el("p", "help whereabouts").text(&words)))
        .child(prose::authored(session, el("h2", "")).text(&session.lesson.title))
        .child(menu.icon(Icon::MORE).class("quiet"))
        .child(div("lesson-steps row").children((0..steps).map(bar)).child(span("help", &place)))
}

fn menu_items(state: &AppState, session: &Session) -> Vec<MenuItem> {
    let mut items = Vec::new();
    if session.step().is_some() {
        items.push(item("Start this step again", sends(LessonMsg::Retry)));
    }
    if session.index > 0 {
        items.push(item("Previous step", sends(LessonMsg::Previous)));
    }
    if session.may_go_on() || (session.is_preview() && session.step().is_some()) {
        items.push(item("Next step", sends(LessonMsg::Next)));
    }
    if session.progress.finished_steps() > 0 {
        items.push(item("Start over", sends(LessonMsg::StartOver)));
    }
    if !session.lesson.code.is_empty() {
        items.push(item("Show the client code", show(Dialog::LessonCode)));
    }
    items.push(files::presenter_item());
    if !state.options.framed && !session.is_preview() {
        let copied = session.lesson.clone();
        items.push(item("All lessons", show(Dialog::Lessons)).divided());
        items.push(item("Share or embed", show(Dialog::Share)));
        items.push(
            item("Edit a copy", move || catalogue::start_draft(&copied)).hint("Make this lesson your own."),
        );
        items.extend(scorm::menu_items(&session.lesson));
        items.push(item("Close the lesson", sends(LessonMsg::Close)).hint("The board stays, free to edit."));
    }
    items
}

fn summary(session: &Session, client: &UseStateHandle<usize>, next_lesson: Option<&Listing>) -> Vec<El> {
    let lesson = &session.lesson;
    let score = format!("Finished. Score: {}%", session.progress.score(lesson));
    let has_prediction = lesson.steps.iter().any(|step| step.goal.is_some() && step.question.is_some());
    let note =
        has_prediction.then(|| el("p", "help").text("Tasks and quizzes count. Predictions are not scored."));
    let summary = marked("summary", true, &score).maybe(note).child(prose::view(session, &lesson.summary));
    [summary]
        .into_iter()
        .chain(next_lesson.map(|next| path::coming_up(part("next"), next)))
        .chain(client_code(lesson, client).map(|code| part("code").class("closing-code").child(code)))
        .collect()
}

fn client_code(lesson: &Lesson, chosen: &UseStateHandle<usize>) -> Option<El> {
    let clients: Vec<&str> = CLIENTS.into_iter().filter(|client| lesson.code.contains_key(*client)).collect();
    let (index, choose) = ((**chosen).min(clients.len().checked_sub(1)?), chosen.setter());
    let listing = code::block(clients[index], &lesson.code[clients[index]]);
    let tabs = tabs("Client library", &clients, index, Rc::new(move |index| choose.set(index)));
    Some(div("lesson-code").child(tabs).child(listing.attr("role", "tabpanel").label(clients[index])))
}

fn summary_actions(state: &AppState, next_lesson: Option<&Listing>) -> Vec<El> {
    let onward = course_id(state).map(|_| match next_lesson {
        Some(next) => button("Next lesson", sends(Effect::Open(Wanted::Lesson(next.id.clone())))),
        None => button("All lessons", show(Dialog::Lessons)),
    });
    let over = button("Start over", sends(LessonMsg::StartOver)).key("over");
    [over].into_iter().chain(onward.map(|onward| onward.class("main push").key("on"))).collect()
}
