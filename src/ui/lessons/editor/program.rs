//! The fields of a step's program: its card, and its starter, solution and hint in each language.

use std::rc::Rc;

use yew::Callback;

use super::part::Part;
use crate::lesson::{Exercise, Given, Step, Variant};
use crate::present::programs::language_name;
use crate::scenario::Language;
use crate::state::lesson::{Draft, DraftMsg};
use crate::ui::lessons::program::language_tabs;
use crate::ui::store::{self, sends};
use crate::ui::widgets::{CodeEditor, El, button, div, el};

pub fn view(draft: &Draft, step: &Part<Step>) -> El {
    let Some(exercise) = &draft.step().program else {
        return div("row").child(button("Add a program to fix", sends(DraftMsg::AddProgram)));
    };
    let part = step.inner("program", |step| step.program.as_mut());
    let cards = store::read(|state| {
        state.scenario().programs.iter().map(|it| (it.name.clone(), it.name.to_string())).collect()
    });
    let chosen = (exercise.name.clone(), format!("{} (not on the board)", exercise.name));
    let card = part.select("Card", chosen, cards, |exercise, name| exercise.name = name);
    let length = part.number("Length of the run, in ms", Some(exercise.run_ms), |exercise, run_ms| {
        exercise.run_ms = run_ms.unwrap_or(Exercise::default().run_ms);
    });
    let choose = |language| _ = store::send(DraftMsg::ShowLanguage(language));
    let shown = div("fields").attr("role", "tabpanel").label(language_name(draft.language));
    div("fields")
        .child(card.help("It runs the learner's code. Set its arguments and work marker on the board."))
        .child(language_tabs(Language::ALL.to_vec(), draft.language, choose))
        .child(variant(draft, exercise, &part, shown))
        .child(length.help("The goal's conditions must hold at its end."))
        .child(div("row").child(step.button("Remove the program", |step| step.program = None)))
}

fn variant(draft: &Draft, exercise: &Exercise, whole: &Part<Exercise>, panel: El) -> El {
    let (language, title) = (draft.language, language_name(draft.language));
    let panel = panel.attr("data-subject", language.word());
    let Some(variant) = exercise.languages.get(&language) else {
        let offer = whole.button(&format!("Offer it in {title}"), move |exercise| {
            exercise.languages.entry(language).or_default();
        });
        return panel.child(div("row").child(offer));
    };
    let part = whole.inner(language.word(), move |exercise| exercise.languages.get_mut(&language));
    let hint = part.prose(&format!("Hint for {title}"), &variant.hint, |variant, hint| variant.hint = hint);
    let remove = whole.button(&format!("Remove {title}"), move |it| _ = it.languages.remove(&language));
    panel
        .child(source(draft, variant, Given::Starter, &part))
        .child(source(draft, variant, Given::Solution, &part))
        .child(hint.help("Optional. It follows the step's own hints."))
        .maybe((exercise.languages.len() > 1).then(|| div("row").child(remove.class("link"))))
}

fn source(draft: &Draft, variant: &Variant, given: Given, part: &Part<Variant>) -> El {
    let (label, try_it) = match given {
        Given::Starter => ("Starter", "Try the starter"),
        Given::Solution => ("Solution", "Try the solution"),
    };
    let typed = Rc::new(part.types(label, move |it, text: String| *it.source_mut(given) = text.into()));
    let editor = CodeEditor {
        label: label.into(),
        language: draft.language.word(),
        text: variant.source(given).clone(),
        on_change: Callback::from(move |text| typed(text)),
        on_run: Callback::from(move |()| _ = store::send(DraftMsg::TryProgram(given))),
        ..CodeEditor::default()
    };
    let copy = (given == Given::Solution && variant.solution.trim().is_empty())
        .then(|| part.button("Copy the starter", |it| it.solution = it.starter.clone()).class("quiet"));
    let head = div("row")
        .child(el("h3", "").text(label))
        .child(button(try_it, sends(DraftMsg::TryProgram(given))).class("quiet push"))
        .maybe(copy);
    let key = format!("{} {} {label}", draft.index, draft.language.word());
    div("author-source").child(head).child(div("lesson-source").child(editor.keyed(&key)))
}
