//! Draws the rows of a form.

use std::rc::Rc;

use yew::prelude::*;

use super::retries::RetryQueues;
use crate::present::forms::{BodyAdvice, Control, Row, Subject, labels};
use crate::scenario::{Scenario, indented};
use crate::state::{AppState, Place, TypingMsg};
use crate::ui::store;
use crate::ui::widgets::{El, Field, Icon, button, div, el, icon_button, list, refusal_at, span};

/// Takes a row's key and what was entered there. The error is a sentence for the person who typed.
type Apply = Rc<dyn Fn(&str, &str) -> Result<(), String>>;

#[derive(Clone)]
enum Target {
    Board(Subject),
    Other(Apply),
}

#[derive(Clone)]
pub struct Sheet {
    /// Tells it from other sheets, and stays the same through a rename so that the focus does too.
    pub id: Rc<str>,
    target: Target,
    disabled: bool,
}

impl Sheet {
    /// For the settings of a card, a binding or the scenario.
    pub fn of(subject: &Subject, scenario: &Scenario, state: &AppState) -> Self {
        let id = format!("{} {}", subject.kind(), subject.index_in(scenario).unwrap_or(0));
        Self { id: id.into(), target: Target::Board(subject.clone()), disabled: !state.options.can_edit() }
    }

    /// For a form that is no part of the board. `apply` takes a row's key and what was entered there.
    pub fn new(id: &str, apply: impl Fn(&str, &str) -> Result<(), String> + 'static) -> Self {
        Self { id: id.into(), target: Target::Other(Rc::new(apply)), disabled: false }
    }

    /// Rows in order, with their sections and items folded.
    pub fn rows(&self, rows: &[Row]) -> Html {
        let mut nodes = Vec::new();
        let mut rest = rows;
        while let Some((row, after)) = rest.split_first() {
            let closer = if row.control == Control::Item { Control::EndItem } else { Control::Section };
            let (inside, beyond) = match row.control {
                Control::Section | Control::Item => {
                    after.split_at(after.iter().position(|row| row.control == closer).unwrap_or(after.len()))
                }
                _ => (&[][..], after),
            };
            rest = beyond;
            let node = match row.control {
                Control::Section => self.fold(row, inside),
                // The newest item is the one being filled in.
                Control::Item => {
                    self.fold(row, inside).flag("open", beyond.iter().all(|row| row.control != Control::Item))
                }
                Control::EndItem => continue,
                Control::Button if row.of == labels::BUILD_RETRY_QUEUES => self.retry_queues(row),
                Control::Button => self.pressable(row),
                _ => self.setting(row, self.field(row)),
            };
            nodes.push(node.key(&[&self.id, &*row.key].concat()).into());
        }
        list(nodes)
    }

    fn fold(&self, row: &Row, inside: &[Row]) -> El {
        let summary = el("summary", "").child(span("", &row.label)).child(span("dim", &row.value));
        el("details", "fold").child(summary).child(div("settings").child(self.rows(inside)))
    }

    fn place(&self, row: &Row) -> Option<Place> {
        match &self.target {
            Target::Board(subject) => Some(Place::Setting(subject.clone(), row.key.clone())),
            Target::Other(_) => None,
        }
    }

    fn enter(&self, row: &Row) -> impl Fn(String) -> Result<(), String> + use<> {
        let (target, row) = (self.target.clone(), row.clone());
        move |text| match &target {
            Target::Board(subject) => {
                store::send(TypingMsg::Enter { subject: subject.clone(), row: row.clone(), text });
                Ok(())
            }
            Target::Other(apply) => apply(&row.key, &text),
        }
    }

    pub(super) fn setting(&self, row: &Row, field: Field) -> El {
        let hint = self.place(row).filter(|_| row.control == Control::Body).map(|place| {
            let enter = self.enter(row);
            let on_format = Callback::from(move |text| _ = enter(text));
            html! { <BodyHint {place} body={row.value.clone()} disabled={self.disabled} {on_format} /> }
        });
        cell(row).child(field).maybe(hint)
    }

    pub(super) fn field(&self, row: &Row) -> Field {
        let (value, enter) = (&row.value, self.enter(row));
        let label = &match &*row.owner {
            "" => row.label.clone(),
            owner => format!("{} of {owner}", row.label),
        };
        let field = match row.control {
            Control::Flag => Field::checkbox(label, value == "true", move |on| enter(on.to_string())),
            Control::Choice => {
                let choices: Vec<_> = row.choices.iter().map(|(value, label)| (&**value, &**label)).collect();
                Field::select(label, value, &choices, enter)
            }
            Control::Body => Field::area(label, value, enter),
            Control::Add => Field::text(label, value, enter).placeholder("Type a name, then press Enter"),
            _ => Field::text(label, value, enter),
        };
        let field = if row.is_mixed { field.placeholder("(mixed)") } else { field };
        let code = if row.name.eq_ignore_ascii_case(&row.label) { "" } else { &row.name };
        field.code(code).help(row.help).disabled(self.disabled).at(self.place(row))
    }

    fn retry_queues(&self, row: &Row) -> El {
        let (Target::Board(Subject::Node(node)), Some(place), false) =
            (&self.target, self.place(row), self.disabled)
        else {
            return cell(row).flag("hidden", true);
        };
        let enter = self.enter(row);
        let on_build = Callback::from(move |delays| _ = enter(delays));
        cell(row)
            .child(html! { <RetryQueues consumer={node.name.clone()} {on_build} /> })
            .child(refusal_at(place))
    }

    fn pressable(&self, row: &Row) -> El {
        let enter = self.enter(row);
        let press = move || _ = enter(String::new());
        let name = [&row.label, " ", &row.owner].concat();
        let control = if row.of == labels::REMOVE_ENTRY {
            icon_button(Icon::TRASH, &name, press)
        } else if row.of == labels::DROP_QUEUE {
            let cross = span("dim", "✕").state("aria-hidden", true);
            button(&row.owner, press).label(&name).attr("title", &name).child(cross)
        } else {
            button(&row.label, press).label(name.trim())
        };
        cell(row)
            .child(control.flag("disabled", self.disabled))
            .maybe((!row.help.is_empty()).then(|| el("p", "help").text(row.help)))
            .maybe(self.place(row).map(refusal_at))
    }
}

fn cell(row: &Row) -> El {
    div("setting").attr("data-setting", row.of.id)
}

#[derive(PartialEq, Properties)]
struct Body {
    place: Place,
    body: String,
    disabled: bool,
    on_format: Callback<String>,
}

#[component]
fn BodyHint(Body { place, body, disabled, on_format }: &Body) -> Html {
    let place = place.clone();
    let typed = store::use_view(move |state| state.typing.at(&place).map(|pending| pending.text.clone()));
    let (text, on_format) = (typed.as_deref().unwrap_or(body).to_owned(), on_format.clone());
    let advice = BodyAdvice::on(&text);
    let format = button("Format JSON", move || on_format.emit(indented(&text).trim_end().into()))
        .class("push")
        .flag("disabled", *disabled || !advice.can_format);
    div("row body-hint")
        .child(span(if advice.is_warning { "warn" } else { "dim" }, &advice.text))
        .child(format)
        .into()
}
