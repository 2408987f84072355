//! A labelled input with one line of help.

use std::cell::Cell;

use web_sys::{HtmlInputElement, HtmlSelectElement};
use yew::prelude::*;
use yew::virtual_dom::VChild;

use super::{El, On, div, el};
use crate::broker::Name;

#[derive(Clone, PartialEq)]
enum Kind {
    Text,
    Area,
    Number,
    Checkbox,
    /// Each option's value and label.
    Select(Vec<(Name, Name)>),
}

/// `Field::text("Name", &name, rename).help("…")`, then `.into()` or pass it as a child.
///
/// What is being typed is never overwritten by a render. It is handed over on Enter or on leaving the field, after
/// which the field shows the value it is given again; Escape takes it back.
#[derive(Clone, PartialEq, Properties)]
pub struct Field {
    kind: Kind,
    label: Name,
    code: Name,
    value: Name,
    help: Name,
    error: Name,
    placeholder: Name,
    class: &'static str,
    live: bool,
    disabled: bool,
    on_change: Callback<String>,
    on_draft: Option<Callback<Option<String>>>,
}

impl Field {
    #[inline(never)]
    fn new(kind: Kind, label: &str, value: &str, on_change: Callback<String>) -> Self {
        let none = Name::default;
        Self {
            kind,
            label: label.into(),
            value: value.into(),
            code: none(),
            help: none(),
            error: none(),
            placeholder: none(),
            class: "",
            live: false,
            disabled: false,
            on_change,
            on_draft: None,
        }
    }

    pub fn text(label: &str, value: &str, on_change: impl Fn(String) + 'static) -> Self {
        Self::new(Kind::Text, label, value, on_change.into())
    }

    pub fn area(label: &str, value: &str, on_change: impl Fn(String) + 'static) -> Self {
        Self::new(Kind::Area, label, value, on_change.into())
    }

    /// A whole number, or `None` when left empty. Anything else is refused beside the field.
    pub fn number(label: &str, value: Option<i64>, on_change: impl Fn(Option<i64>) + 'static) -> Self {
        let value = value.map(|number| number.to_string()).unwrap_or_default();
        Self::new(
            Kind::Number,
            label,
            &value,
            (move |text: String| on_change(text.trim().parse().ok())).into(),
        )
    }

    pub fn checkbox(label: &str, on: bool, on_change: impl Fn(bool) + 'static) -> Self {
        Self::new(
            Kind::Checkbox,
            label,
            if on { "on" } else { "" },
            (move |on: String| on_change(!on.is_empty())).into(),
        )
    }

    /// Each option is a value and its label.
    pub fn select(
        label: &str,
        value: &str,
        options: &[(&str, &str)],
        on_change: impl Fn(String) + 'static,
    ) -> Self {
        Self::new(Kind::select(options), label, value, on_change.into())
    }

    /// RabbitMQ's own name for the setting, shown after the label.
    pub fn code(self, code: &str) -> Self {
        Self { code: code.into(), ..self }
    }

    pub fn help(self, help: &str) -> Self {
        Self { help: help.into(), ..self }
    }

    pub fn error(self, error: &str) -> Self {
        Self { error: error.into(), ..self }
    }

    pub fn placeholder(self, placeholder: &str) -> Self {
        Self { placeholder: placeholder.into(), ..self }
    }

    /// `mono` for keys and code, `unlabelled` to keep the label for screen readers only, `inline` to put it beside,
    /// `first` to take the focus as its dialog opens.
    pub fn class(self, class: &'static str) -> Self {
        Self { class, ..self }
    }

    /// Hands over every keystroke.
    pub fn live(self) -> Self {
        Self { live: true, ..self }
    }

    pub fn disabled(self, disabled: bool) -> Self {
        Self { disabled, ..self }
    }

    /// Hears the text on focus and at each keystroke, and `None` on leaving.
    pub fn on_draft(self, on_draft: impl Fn(Option<String>) + 'static) -> Self {
        Self { on_draft: Some(on_draft.into()), ..self }
    }

    /// Among keyed siblings, or to drop a draft when the field comes to stand for something else.
    pub fn keyed(self, key: &str) -> Html {
        VChild::<FieldView>::new(self, Some(key.into())).into()
    }

    fn refuses(&self, text: &str) -> bool {
        self.kind == Kind::Number && !text.trim().is_empty() && text.trim().parse::<i64>().is_err()
    }
}

impl Kind {
    fn select(options: &[(&str, &str)]) -> Self {
        Self::Select(options.iter().map(|&(value, label)| (value.into(), label.into())).collect())
    }
}

impl From<Field> for Html {
    #[inline(never)]
    fn from(field: Field) -> Self {
        VChild::<FieldView>::new(field, None).into()
    }
}

enum Input {
    Focused,
    Typed(String),
    Entered,
    Escaped,
    Left,
    Picked(String),
}

struct FieldView {
    id: String,
    control: NodeRef,
    draft: Option<String>,
}

impl Component for FieldView {
    type Message = Input;
    type Properties = Field;

    fn create(_: &Context<Self>) -> Self {
        thread_local!(static MADE: Cell<u64> = const { Cell::new(0) });
        MADE.set(MADE.get() + 1);
        Self { id: format!("field-{}", MADE.get()), control: NodeRef::default(), draft: None }
    }

    fn update(&mut self, context: &Context<Self>, input: Input) -> bool {
        let field = context.props();
        let mut heard = Some(field.value.to_string());
        match input {
            Input::Focused => {}
            Input::Escaped => self.draft = None,
            Input::Picked(value) => field.on_change.emit(value),
            Input::Typed(text) => {
                if field.live && !field.refuses(&text) {
                    field.on_change.emit(text.clone());
                }
                self.draft = Some(text);
                heard.clone_from(&self.draft);
            }
            Input::Entered | Input::Left => {
                heard = self.draft.clone().or(heard).filter(|_| matches!(input, Input::Entered));
                let text = self.draft.take_if(|text| !field.refuses(text));
                if let Some(text) = text.filter(|text| !field.live && **text != *field.value) {
                    field.on_change.emit(text);
                }
            }
        }
        if let Some(on_draft) = &field.on_draft {
            on_draft.emit(heard);
        }
        true
    }

    fn view(&self, context: &Context<Self>) -> Html {
        let field = context.props();
        let refused = self.draft.as_ref().is_some_and(|text| field.refuses(text));
        let error = if refused { "Type a whole number, in digits only." } else { &field.error };
        let notes = format!("{}-notes", self.id);
        let control = self
            .control(context)
            .node_ref(&self.control)
            .attr("id", &self.id)
            .attr("aria-describedby", &notes)
            .state("aria-invalid", !error.is_empty())
            .flag("disabled", field.disabled);
        let label = el("label", "").attr("for", &self.id).text(&field.label);
        let label = if field.code.is_empty() {
            label
        } else {
            label.text(" ").child(el("code", "").text(&field.code))
        };
        div("field")
            .class(field.class)
            .class_if(field.kind == Kind::Checkbox, "check")
            .child(label)
            .child(control)
            .child(
                div("notes")
                    .attr("id", &notes)
                    .maybe((!error.is_empty()).then(|| el("p", "bad").attr("role", "alert").text(error)))
                    .maybe((!field.help.is_empty()).then(|| el("p", "help").text(&field.help))),
            )
            .into()
    }

    fn rendered(&mut self, context: &Context<Self>, _: bool) {
        // Once someone has picked an option, a select no longer follows the `selected` attribute.
        if let (Kind::Select(_), Some(select)) =
            (&context.props().kind, self.control.cast::<HtmlSelectElement>())
        {
            select.set_value(&context.props().value);
        }
    }
}

impl FieldView {
    fn control(&self, context: &Context<Self>) -> El {
        let field = context.props();
        let send = |read: fn(&Event) -> Option<Input>| {
            let link = context.link().clone();
            move |event: Event| read(&event).into_iter().for_each(|input| link.send_message(input))
        };
        let text_box = match &field.kind {
            Kind::Checkbox => {
                let ticked = |event: &Event| {
                    Some(Input::Picked(if input_of(event).checked() { "on" } else { "" }.into()))
                };
                let checkbox = el("input", "").attr("type", "checkbox").checked(!field.value.is_empty());
                return checkbox.on(On::onchange, send(ticked));
            }
            Kind::Select(options) => {
                let picked = |event: &Event| {
                    Some(Input::Picked(event.target_unchecked_into::<HtmlSelectElement>().value()))
                };
                let options =
                    options.iter().map(|(value, label)| el("option", "").attr("value", value).text(label));
                return el("select", "").children(options).on(On::onchange, send(picked));
            }
            Kind::Area => el("textarea", ""),
            Kind::Number => el("input", "").attr("inputmode", "numeric"),
            Kind::Text => el("input", ""),
        };
        let pressed = |event: &Event| match wasm_bindgen::JsCast::unchecked_ref::<KeyboardEvent>(event)
            .key()
            .as_str()
        {
            "Enter" if input_of(event).tag_name() == "INPUT" => Some(Input::Entered),
            "Escape" => Some(Input::Escaped),
            _ => None,
        };
        text_box
            .value(self.draft.as_deref().unwrap_or(&field.value))
            .attr("placeholder", &field.placeholder)
            .attr("autocomplete", "off")
            .attr("autocapitalize", "off")
            .state("spellcheck", false)
            .on(On::onfocus, send(|_| Some(Input::Focused)))
            .on(On::oninput, send(|event| Some(Input::Typed(input_of(event).value()))))
            .on(On::onkeydown, send(pressed))
            .on(On::onblur, send(|_| Some(Input::Left)))
    }
}

/// The target of an event on an `input` or a `textarea`, whose `value` reads the same way.
pub fn input_of(event: &Event) -> HtmlInputElement {
    event.target_unchecked_into()
}
