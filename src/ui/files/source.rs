//! The scenario as text.

use gloo::timers::callback::Timeout;
use web_sys::{Element, HtmlTextAreaElement};
use yew::prelude::*;

use crate::scenario::{Problem, Scenario};
use crate::state::{Outcome, SourceMsg};
use crate::ui::store::{read, send, sends, use_view};
use crate::ui::widgets::{El, On, button, dialog, div, el, input_of, span};

const CHECK_AFTER_MS: u32 = 250;

#[component]
pub fn SourceDialog() -> Html {
    let view = use_view(|state| (state.revision, state.keeping.changes(), state.options.can_edit()));
    let (revision, changes, can_edit) = *view;
    let board_text = use_memo(revision, |_| read(|state| state.scenario().write()));
    let typed = read(|state| state.typed_source().filter(|_| can_edit).map(String::from));
    let (problem, editor, gutter) = (use_state_eq(|| None::<Problem>), use_node_ref(), use_node_ref());
    let found = problem.setter();
    use_effect_with(changes, |_| {
        let check = move || found.set(read(|state| Scenario::read(state.typed_source()?).err()));
        let timer = Timeout::new(CHECK_AFTER_MS, check);
        || drop(timer)
    });

    let shown = problem.as_ref().filter(|_| typed.is_some());
    let place = shown.and_then(|problem| problem.place);
    let verdict = match shown {
        Some(problem) => span("bad cause", &problem.to_string()).attr("role", "alert").key("problem"),
        None if read(|state| state.source_is_overtaken(&board_text)) => span(
            "warn",
            "The board has changed since you typed this. Apply would replace those changes, and Revert shows the board.",
        ),
        None => {
            span("dim", "Only \"warren\" and names are required. Apply asks before it drops any message.")
        }
    };
    let (text_box, refused) = (editor.clone(), problem.setter());
    let apply = move || {
        if let Outcome::Invalid(problem) = send(SourceMsg::Apply) {
            problem.place.and_then(|place| go_to(&text_box, place));
            refused.set(Some(problem));
        }
    };
    let text_box = editor.clone();
    let buttons = div("row")
        .maybe(place.map(|place| button("Go to the error", move || _ = go_to(&text_box, place))))
        .child(button("Revert", sends(SourceMsg::Revert)).class("push").flag("disabled", typed.is_none()))
        .child(button("Apply", apply).class("main"));
    let text = typed.as_deref().unwrap_or(&board_text);
    let text_box = text_area(text, &gutter).node_ref(&editor).state("aria-invalid", shown.is_some());
    let numbers = line_numbers(text, place.map(|(line, _)| line)).node_ref(&gutter);
    let body = div("stack")
        .child(div("source").child(numbers).child(text_box.flag("readonly", !can_edit)))
        .maybe(can_edit.then(|| div("verdict").attr("id", "source-verdict").child(verdict)))
        .maybe(can_edit.then_some(buttons));
    dialog("Source", "wide", body)
}

fn line_numbers(text: &str, wrong_line: Option<usize>) -> El {
    let number = |line| format!("{}{line}\n", if wrong_line == Some(line) { "▸" } else { "" });
    el("pre", "")
        .state("aria-hidden", true)
        .text(&(1..=text.split('\n').count()).map(number).collect::<String>())
}

fn text_area(text: &str, gutter: &NodeRef) -> El {
    let gutter = gutter.clone();
    let follow = move |event: Event| {
        if let Some(gutter) = gutter.cast::<Element>() {
            gutter.set_scroll_top(input_of(&event).scroll_top());
        }
    };
    el("textarea", "")
        .label("Scenario JSON")
        .value(text)
        .attr("wrap", "off")
        .attr("autocapitalize", "off")
        .attr("aria-describedby", "source-verdict")
        .state("spellcheck", false)
        .on(On::oninput, |event: Event| _ = send(SourceMsg::Type(input_of(&event).value())))
        .on(On::onscroll, follow)
}

fn go_to(editor: &NodeRef, (line, column): (usize, usize)) -> Option<()> {
    let editor = editor.cast::<HtmlTextAreaElement>()?;
    let text = editor.value();
    let mut lines = text.split_inclusive('\n');
    // A text box counts UTF-16 units.
    let above: usize = lines.by_ref().take(line - 1).map(|line| line.encode_utf16().count()).sum();
    let before: usize = lines.next().unwrap_or_default().chars().take(column - 1).map(char::len_utf16).sum();
    let at = (above + before) as u32;
    _ = editor.focus();
    _ = editor.set_selection_range(at, at + 1);
    let share = line as f64 / text.split('\n').count() as f64;
    editor.set_scroll_top((f64::from(editor.scroll_height()) * share) as i32 - editor.client_height() / 2);
    Some(())
}
