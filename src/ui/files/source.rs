//! The scenario as text.

use std::cell::RefCell;

use gloo::timers::callback::Timeout;
use web_sys::{Element, HtmlTextAreaElement};
use yew::prelude::*;

use crate::scenario::{Problem, Scenario};
use crate::ui::store;
use crate::ui::widgets::{El, On, button, dialog, div, el, input_of, span};

const CHECK_AFTER_MS: u32 = 250;

thread_local! {
    /// The board's text, and what was typed over it: closing the dialog by accident loses nothing.
    static UNAPPLIED: RefCell<(String, String)> = RefCell::default();
}

pub enum Input {
    Typed(String),
    Check,
    Apply,
    Revert,
    GoToProblem,
}

pub struct SourceDialog {
    original: String,
    text: String,
    problem: Option<Problem>,
    editor: NodeRef,
    gutter: NodeRef,
    _check: Option<Timeout>,
}

impl Component for SourceDialog {
    type Message = Input;
    type Properties = ();

    fn create(context: &Context<Self>) -> Self {
        let original = store::read(|state| state.scenario().write());
        let (over, typed) = UNAPPLIED.take();
        let text = if over == original { typed } else { original.clone() };
        if text != original {
            context.link().send_message(Input::Check);
        }
        let (editor, gutter) = Default::default();
        Self { original, text, problem: None, editor, gutter, _check: None }
    }

    fn update(&mut self, context: &Context<Self>, input: Input) -> bool {
        match input {
            Input::Typed(text) => {
                self.text = text;
                let link = context.link().clone();
                self._check = Some(Timeout::new(CHECK_AFTER_MS, move || link.send_message(Input::Check)));
            }
            Input::Check => self.problem = Scenario::read(&self.text).err(),
            Input::Apply => match Scenario::read(&self.text).and_then(|new| store::try_apply(new.into())) {
                Ok(true) => store::close_dialog(),
                Ok(false) => {}
                Err(problem) => {
                    self.problem = Some(problem);
                    self.go_to_problem();
                }
            },
            Input::Revert => {
                self.text.clone_from(&self.original);
                self.problem = None;
            }
            Input::GoToProblem => _ = self.go_to_problem(),
        }
        true
    }

    fn view(&self, context: &Context<Self>) -> Html {
        let sends = |label, input: fn() -> Input| {
            let link = context.link().clone();
            button(label, move || link.send_message(input()))
        };
        let can_edit = store::read(|state| state.options.can_edit());
        let verdict = match &self.problem {
            Some(problem) => span("bad cause", &problem.to_string()).attr("role", "alert").key("problem"),
            None => span(
                "dim",
                "Only \"warren\" and names are required. Messages on the board stay where they are.",
            ),
        };
        let placed = self.problem.as_ref().is_some_and(|problem| problem.place.is_some());
        let buttons = div("row")
            .maybe(placed.then(|| sends("Go to the error", || Input::GoToProblem)))
            .child(
                sends("Revert", || Input::Revert).class("push").flag("disabled", self.text == self.original),
            )
            .child(sends("Apply", || Input::Apply).class("main"));
        let body = div("stack")
            .child(self.editor(context, can_edit))
            .maybe(can_edit.then(|| div("verdict").attr("id", "source-verdict").child(verdict)))
            .maybe(can_edit.then_some(buttons));
        dialog("Source", "wide", body)
    }

    fn destroy(&mut self, _: &Context<Self>) {
        UNAPPLIED.set((std::mem::take(&mut self.original), std::mem::take(&mut self.text)));
    }
}

impl SourceDialog {
    fn editor(&self, context: &Context<Self>, can_edit: bool) -> El {
        let wrong_line = self.problem.as_ref().and_then(|problem| problem.place).map(|(line, _)| line);
        let mut numbers = String::new();
        for line in 1..=self.text.split('\n').count() {
            numbers += &format!("{}{line}\n", if wrong_line == Some(line) { "▸" } else { "" });
        }
        let (link, gutter) = (context.link().clone(), self.gutter.clone());
        let follow = move |event: Event| {
            if let Some(gutter) = gutter.cast::<Element>() {
                gutter.set_scroll_top(input_of(&event).scroll_top());
            }
        };
        let text = el("textarea", "")
            .node_ref(&self.editor)
            .label("Scenario JSON")
            .value(&self.text)
            .attr("wrap", "off")
            .attr("autocapitalize", "off")
            .attr("aria-describedby", "source-verdict")
            .state("spellcheck", false)
            .state("aria-invalid", self.problem.is_some())
            .flag("readonly", !can_edit)
            .on(On::oninput, move |event: Event| link.send_message(Input::Typed(input_of(&event).value())))
            .on(On::onscroll, follow);
        div("source")
            .child(el("pre", "").node_ref(&self.gutter).state("aria-hidden", true).text(&numbers))
            .child(text)
    }

    fn go_to_problem(&self) -> Option<()> {
        let (line, column) = self.problem.as_ref()?.place?;
        let editor = self.editor.cast::<HtmlTextAreaElement>()?;
        let mut lines = self.text.split_inclusive('\n');
        // A text box counts UTF-16 units.
        let above: usize = lines.by_ref().take(line - 1).map(|line| line.encode_utf16().count()).sum();
        let before: usize =
            lines.next().unwrap_or_default().chars().take(column - 1).map(char::len_utf16).sum();
        let at = (above + before) as u32;
        _ = editor.focus();
        _ = editor.set_selection_range(at, at + 1);
        let share = line as f64 / self.text.split('\n').count() as f64;
        editor
            .set_scroll_top((f64::from(editor.scroll_height()) * share) as i32 - editor.client_height() / 2);
        Some(())
    }
}
