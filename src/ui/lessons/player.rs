//! What a learner sees: the step's text, its question, its task and what came of it.

use std::cell::Cell;
use std::rc::Rc;

use wasm_bindgen::JsCast;
use web_sys::HtmlElement;
use yew::prelude::*;

use super::session::{self, Pace, Phase, Session};
use super::{draft, prose, scorm};
use crate::lesson::{CLIENTS, Question, Step};
use crate::ui::startup::open_lesson;
use crate::ui::store::{self, Dialog, LessonSource};
use crate::ui::widgets::{
    El, Field, Icon, Menu, MenuItem, bare_button, button, dialog, div, el, focus, icon, item, span, tabs,
};

thread_local! {
    /// A button in the panel was pressed, and may be about to leave the page with the focus on it.
    static PRESSED: Cell<bool> = const { Cell::new(false) };
    static FOLLOWED: Cell<(usize, Phase, usize, bool)> = const { Cell::new((0, Phase::Asking, 0, false)) };
}

const CODE_DIALOG: Dialog = Dialog::LessonCode;

pub fn shows_code() -> bool {
    store::read(|state| state.dialog == Some(CODE_DIALOG))
}

fn perform(command: &dyn Fn(&mut Session)) {
    PRESSED.set(true);
    session::update(command);
}

fn command(label: &str, action: fn(&mut Session)) -> El {
    button(label, move || perform(&action))
}

fn entry(label: &str, action: fn(&mut Session)) -> MenuItem {
    item(label, move || perform(&action))
}

/// After a render, brings the newest part into view. The focus moves only if the learner's press removed it.
pub fn follow() {
    let page = gloo::utils::document();
    let Ok(Some(newest)) = page.query_selector(".lesson-body > .part:last-child") else { return };
    let place = session::read(|session| {
        let attempt = &session.attempt;
        (session.index, attempt.phase, attempt.hints_shown, attempt.verdict.is_some())
    });
    if let (Some(place), Some(body)) = (place, newest.parent_element()) {
        let before = FOLLOWED.replace(place);
        if before != place {
            let top = newest.unchecked_ref::<HtmlElement>().offset_top();
            body.set_scroll_top(if before.0 == place.0 { top } else { 0 });
        }
        if PRESSED.take() && page.active_element().is_none_or(|active| active.tag_name() == "BODY") {
            focus(&body);
        }
    }
}

pub fn view(session: &Session) -> Html {
    let body = div("lesson-body").attr("tabindex", "0").attr("role", "group").label("Lesson text");
    let (parts, actions) = match (session.step(), &session.prose) {
        (_, None) => (vec![part("wait").child(el("p", "dim").text("Opening the lesson…"))], Vec::new()),
        (Some(step), _) => (step_parts(session, step), step_actions(session, step)),
        (None, _) => (summary_parts(session), summary_actions(session)),
    };
    el("section", "lesson")
        .label("Lesson")
        .child(heading(session))
        .child(body.attr("aria-live", "polite").children(parts))
        .child(div("lesson-actions row wrap").children(actions))
        .maybe(code(session).filter(|_| shows_code()).map(|code| dialog("Client code", "wide", code)))
        .maybe(session.storage_key.is_none().then(|| {
            let back = button("Back to editing", draft::resume).class("push");
            div("lesson-actions row").child(span("dim", "Preview")).child(back)
        }))
        .into()
}

/// A block of the body. Its key keeps a screen reader from hearing it twice.
fn part(key: &str) -> El {
    div("part").key(key)
}

fn heading(session: &Session) -> El {
    let steps = session.lesson.steps.len();
    let place = match session.step() {
        Some(_) => format!("Step {} of {steps}", session.index + 1),
        None => format!("{steps} of {steps}"),
    };
    let bar = |index| el("i", "").class_if(index <= session.index, "reached");
    let menu = Menu::new("Lesson menu", || session::read(menu_items).unwrap_or_default());
    div("lesson-head")
        .child(el("h2", "").text(&session.lesson.title))
        .child(menu.icon(Icon::MORE).class("quiet"))
        .child(div("lesson-steps row").children((0..steps).map(bar)).child(span("help", &place)))
}

fn menu_items(session: &Session) -> Vec<MenuItem> {
    let mut items = Vec::new();
    if session.step().is_some() {
        items.push(entry("Start this step again", Session::retry));
    }
    if session.index > 0 {
        items.push(entry("Previous step", |session| session.go_to(session.index - 1)));
        items.push(entry("Start over", Session::start_over));
    }
    if !session.lesson.code.is_empty() {
        items.push(item("Show the client code", || store::show_dialog(CODE_DIALOG)));
    }
    if store::read(|state| !state.options.framed) && session.storage_key.is_some() {
        let (title, text) = (session.lesson.title.clone(), session.text.clone());
        items.push(item("All lessons", || store::show_dialog(Dialog::Lessons)).divided());
        items.push(item("Share or embed", || store::show_dialog(Dialog::Share)));
        let original = text.clone();
        items.push(item("Edit a copy", move || draft::open(&original)).hint("Make this lesson your own."));
        items.push(item("Export for SCORM", move || scorm::export_lesson(&title, &text)));
        items.push(item("Close the lesson", super::close).hint("The board stays, free to edit."));
    }
    items
}

fn step_parts(session: &Session, step: &Step) -> Vec<El> {
    let attempt = &session.attempt;
    let say = |markdown: &str| prose::view(session, markdown);
    let mut parts = vec![part(&format!("text {}", session.index)).child(say(&step.text))];
    if let Some(question) = &step.question {
        parts.push(asked(session, step, question));
    }
    if attempt.phase == Phase::Doing && step.goal.is_some() {
        parts.push(part("task").class("task").child(say(&step.task)));
    }
    if attempt.phase != Phase::Asking && !step.settings.is_empty() {
        parts.push(part("settings").class("settings").children(settings(session, step)));
    }
    if attempt.phase == Phase::Doing {
        for (index, hint) in step.hints.iter().take(attempt.hints_shown).enumerate() {
            parts.push(part(&format!("hint {index}")).class("hint").child(say(hint)));
        }
        if let Some(verdict) = &attempt.verdict {
            let watch = command("Watch it", Session::watch_failure);
            parts.push(
                marked("failure", false, "Not yet").child(el("p", "").text(&verdict.reason)).child(watch),
            );
        } else if attempt.pace == Pace::Over
            && step.controls().is_empty()
            && !step.is_fix()
            && step.goal.is_some()
        {
            let advice = el("p", "").text("The run is over, and the goal is not met.");
            parts.push(marked("over", false, "Not yet").child(advice));
        }
    }
    if attempt.phase == Phase::Done {
        parts.push(result(session, step));
    }
    parts
}

fn asked(session: &Session, step: &Step, question: &Question) -> El {
    let kind = if step.goal.is_some() { "Predict" } else { "Quiz" };
    let block = part(&format!("question {}", session.index))
        .class("question")
        .attr("role", "group")
        .label(kind)
        .child(el("h3", "").text(kind))
        .child(prose::view(session, &question.text));
    if let Some(choice) = session.attempt.answer {
        let given = prose::inline(session, &question.answers[choice].text);
        return block.child(el("p", "given").child(span("dim", "You said: ")).child(given));
    }
    block.children(question.answers.iter().enumerate().map(|(choice, answer)| {
        let pick = move || perform(&|session| session.answer(choice));
        bare_button("answer").child(prose::inline(session, &answer.text)).on_click(pick)
    }))
}

fn settings(session: &Session, step: &Step) -> Vec<Field> {
    let mut fields = Vec::new();
    for (index, setting) in step.settings.iter().enumerate() {
        let choose = move |value: usize| session::update(&|session| session.choose(index, value));
        let chosen = session.attempt.chosen.get(index).copied().flatten();
        if setting.is_switch() {
            fields.push(Field::checkbox(&setting.label, chosen == Some(1), move |on| choose(on.into())));
            continue;
        }
        let choices: Vec<_> =
            (0..setting.values.len()).map(|at| (at.to_string(), setting.label_of(at))).collect();
        let options: Vec<_> = choices.iter().map(|(value, label)| (value.as_str(), label.as_str())).collect();
        let on_change = move |value: String| value.parse().into_iter().for_each(choose);
        fields.push(Field::select(
            &setting.label,
            chosen.map_or("", |at| options[at].0),
            &options,
            on_change,
        ));
    }
    // A finished step's verdict is about the choices as they were.
    fields.into_iter().map(|field| field.disabled(session.attempt.phase == Phase::Done)).collect()
}

fn marked(key: &str, good: bool, title: &str) -> El {
    let title = el("h3", "").child(icon(if good { Icon::CHECK } else { Icon::CLOSE })).text(title);
    part(key).class(if good { "result good" } else { "result poor" }).child(title)
}

fn result(session: &Session, step: &Step) -> El {
    let say = |markdown: &str| prose::view(session, markdown);
    let answers = step.question.as_ref().map_or(&[][..], |question| &question.answers);
    let block = match session.attempt.answer.map(|choice| &answers[choice]) {
        None => marked("result", true, if step.is_fix() { "Fixed" } else { "Done" }),
        Some(given) if given.right => marked("result", true, "Right").child(say(&given.why)),
        Some(given) => {
            let right = answers.iter().filter(|answer| answer.right).map(|answer| {
                let line = el("p", "given").child(span("dim", "The answer: "));
                div("").child(line.child(prose::inline(session, &answer.text))).child(say(&answer.why))
            });
            marked("result", false, "Not quite").child(say(&given.why)).children(right)
        }
    };
    let searched = session.attempt.verdict.as_ref().filter(|verdict| verdict.passed);
    block.child(say(&step.outcome)).maybe(searched.map(|verdict| el("p", "help").text(&verdict.reason)))
}

fn step_actions(session: &Session, step: &Step) -> Vec<El> {
    let attempt = &session.attempt;
    if attempt.phase == Phase::Asking {
        return Vec::new();
    }
    if attempt.phase == Phase::Done || step.goal.is_none() {
        let is_last = session.index + 1 == session.lesson.steps.len();
        return vec![
            command(if is_last { "Finish" } else { "Next" }, Session::next).class("main push").key("next"),
        ];
    }
    let mut actions = Vec::new();
    if attempt.hints_shown < step.hints.len() {
        actions.push(command("Hint", |session| session.attempt.hints_shown += 1).key("help"));
    } else if !step.solution.is_empty() {
        actions.push(command("Show me", Session::show_solution).key("help"));
    }
    let go = |label, action| command(label, action).class("main push").key("go");
    actions.push(match attempt.pace {
        _ if attempt.check.is_some() => go("Testing…", |_| ()).state("aria-disabled", true),
        _ if step.is_fix() => go("Test my fix", Session::test_fix),
        _ if !step.controls().is_empty() => {
            command("Start again", Session::retry).class("quiet push").key("again")
        }
        Pace::Paused => go("Run", |_| store::set_playing(true)),
        Pace::Running => go("Running…", |_| ()).state("aria-disabled", true),
        Pace::LongWait => go("Skip the wait", |_| {
            store::step();
            store::set_playing(true);
        }),
        Pace::Over => go("Start again", Session::retry),
    });
    actions
}

fn summary_parts(session: &Session) -> Vec<El> {
    let lesson = &session.lesson;
    let score = format!("Finished. Score: {}%", session.progress.score(lesson));
    let has_prediction = lesson.steps.iter().any(|step| step.goal.is_some() && step.question.is_some());
    let note =
        has_prediction.then(|| el("p", "help").text("Tasks and quizzes count. Predictions are not scored."));
    let summary = marked("summary", true, &score).maybe(note).child(prose::view(session, &lesson.summary));
    [summary]
        .into_iter()
        .chain(code(session).map(|code| part("code").class("closing-code").child(code)))
        .collect()
}

fn code(session: &Session) -> Option<El> {
    let code = &session.lesson.code;
    let clients: Vec<&str> = CLIENTS.into_iter().filter(|client| code.contains_key(*client)).collect();
    let client = clients.get(session.client)?;
    let on_pick = Rc::new(|client| session::update(&|session| session.client = client));
    let listing =
        el("pre", "").attr("role", "tabpanel").attr("tabindex", "0").label(client).text(&code[*client]);
    Some(div("lesson-code").child(tabs("Client library", &clients, session.client, on_pick)).child(listing))
}

fn summary_actions(session: &Session) -> Vec<El> {
    let mut actions = vec![command("Start over", Session::start_over).key("over")];
    if store::read(|state| !state.options.framed && matches!(state.lesson, Some(LessonSource::BuiltIn(_)))) {
        let onward = match session.next_lesson.clone() {
            Some(id) => button("Next lesson", move || open_lesson(&id)),
            None => button("All lessons", || store::show_dialog(Dialog::Lessons)),
        };
        actions.push(onward.class("main push").key("on"));
    }
    actions
}
