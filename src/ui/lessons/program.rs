//! The learner's editor for a step's program, with its choice of language.

use std::rc::Rc;

use yew::Callback;

use crate::present::programs::language_name;
use crate::scenario::Language;
use crate::state::AppState;
use crate::state::lesson::{CodingMsg, Phase, Session};
use crate::ui::store::{self, sends};
use crate::ui::widgets::{CodeEditor, El, button, div, el, span, tabs};

pub fn language_tabs(offered: Vec<Language>, chosen: Language, choose: impl Fn(Language) + 'static) -> El {
    let names: Vec<_> = offered.iter().map(|language| language_name(*language)).collect();
    let index = offered.iter().position(|language| *language == chosen).unwrap_or(0);
    tabs("Language", &names, index, Rc::new(move |index| choose(offered[index])))
}

pub fn view(state: &AppState, session: &Session) -> Option<El> {
    let (exercise, sheet) = (session.step()?.program.as_ref()?, session.sheet()?);
    let is_asking = session.attempt.phase == Phase::Asking;
    let offered = exercise.languages.keys().copied().collect();
    let tabs =
        language_tabs(offered, sheet.language, |language| _ = store::send(CodingMsg::Choose(language)));
    let bring_back = (sheet.set_aside.is_some() && !is_asking)
        .then(|| button("Bring back my code", sends(CodingMsg::BringBack)).class("quiet"));
    let reset = button("Reset", sends(CodingMsg::Reset))
        .class("quiet")
        .label("Reset the code")
        .state("aria-disabled", is_asking || exercise.languages[&sheet.language].starter == sheet.source);
    let editor = CodeEditor {
        label: format!("Code of {}", exercise.name).into(),
        language: sheet.language.word(),
        text: sheet.source,
        marks: state.program_marks(&exercise.name),
        sought: state.sought_line(&exercise.name),
        read_only: is_asking,
        on_change: Callback::from(|text: String| _ = store::send(CodingMsg::Type(text.into()))),
        on_run: Callback::from(|()| _ = store::send(CodingMsg::Run)),
    };
    let key = format!("{} {} {}", session.lesson.id, session.index, sheet.language.word());
    let panel = div("lesson-source")
        .attr("role", "tabpanel")
        .label(language_name(sheet.language))
        .child(editor.keyed(&key));
    let tools = div("row push").maybe(bring_back.map(|it| it.key("back"))).child(reset.key("reset"));
    let unsaved = (session.workbook.is_unsaved)
        .then(|| el("p", "warn help").text("This browser cannot keep your code, so a reload would lose it."));
    Some(div("lesson-program").child(div("row wrap").child(tabs).child(tools).maybe(unsaved)).child(panel))
}

/// How far the runtime that a test waits for has come.
pub fn download(state: &AppState, session: &Session) -> Option<El> {
    let (language, percent) = state.loading_runtime().filter(|_| session.testing.is_some())?;
    let name = language_name(language);
    let words =
        if percent < 100 { format!("Loading {name}, {percent}%") } else { format!("Starting {name}…") };
    let bar = el("progress", "").attr("max", "100").attr("value", &percent.to_string());
    Some(div("lesson-download row").child(span("", &words)).child(bar.label(&format!("Loading {name}"))))
}
