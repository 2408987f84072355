//! A labelled input with one line of help.

mod editor;
mod view;

use web_sys::HtmlInputElement;
use yew::prelude::*;
use yew::virtual_dom::VChild;

pub use view::refusal_at;

use crate::broker::Name;
use crate::state::Place;
use view::FieldView;

/// What a field's `on_change` returns: nothing, or a `Result` whose error says why the value is refused.
pub trait Answer {
    fn into_result(self) -> Result<(), String>;
}

impl Answer for () {
    fn into_result(self) -> Result<(), String> {
        Ok(())
    }
}

impl Answer for Result<(), String> {
    fn into_result(self) -> Self {
        self
    }
}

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
/// What is being typed is never overwritten by a render. It is handed over on Enter, on leaving the field or the
/// page, and when the field itself goes; Escape takes it back. If it is refused, it stays in the field with the
/// reason. Otherwise the field shows the value it is given again.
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
    place: Option<Place>,
    on_change: Callback<String, Result<(), String>>,
    on_draft: Option<Callback<Option<String>>>,
}

impl Field {
    fn new<A: Answer>(
        kind: Kind,
        label: &str,
        value: &str,
        on_change: impl Fn(String) -> A + 'static,
    ) -> Self {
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
            place: None,
            on_change: Callback::from(move |text| on_change(text).into_result()),
            on_draft: None,
        }
    }

    pub fn text<A: Answer>(label: &str, value: &str, on_change: impl Fn(String) -> A + 'static) -> Self {
        Self::new(Kind::Text, label, value, on_change)
    }

    pub fn area<A: Answer>(label: &str, value: &str, on_change: impl Fn(String) -> A + 'static) -> Self {
        Self::new(Kind::Area, label, value, on_change)
    }

    /// A whole number, or `None` when left empty. Anything else is refused beside the field.
    pub fn number<A: Answer>(
        label: &str,
        value: Option<i64>,
        on_change: impl Fn(Option<i64>) -> A + 'static,
    ) -> Self {
        let value = value.map(|number| number.to_string()).unwrap_or_default();
        Self::new(Kind::Number, label, &value, move |text| {
            let number = Some(text.trim()).filter(|text| !text.is_empty()).map(str::parse).transpose();
            on_change(number.or(Err("Type a whole number, in digits only."))?).into_result()
        })
    }

    pub fn checkbox<A: Answer>(label: &str, on: bool, on_change: impl Fn(bool) -> A + 'static) -> Self {
        Self::new(Kind::Checkbox, label, &on.to_string(), move |on| on_change(on == "true"))
    }

    /// Each option is a value and its label.
    pub fn select<A: Answer>(
        label: &str,
        value: &str,
        options: &[(&str, &str)],
        on_change: impl Fn(String) -> A + 'static,
    ) -> Self {
        let options = options.iter().map(|&(value, label)| (value.into(), label.into())).collect();
        Self::new(Kind::Select(options), label, value, on_change)
    }

    /// Refused text then waits under this key when the field is gone, and over a reload.
    pub fn kept(self, key: &str) -> Self {
        self.at(Some(Place::Named(key.into())))
    }

    /// Where its pending text is held. Without a place, that lasts only while the field is on screen.
    pub fn at(self, place: Option<Place>) -> Self {
        Self { place, ..self }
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

    /// Among keyed siblings, or so that a draft is handed over before the field comes to stand for something else.
    pub fn keyed(self, key: &str) -> Html {
        VChild::<FieldView>::new(self, Some(key.into())).into()
    }
}

impl From<Field> for Html {
    fn from(field: Field) -> Self {
        VChild::<FieldView>::new(field, None).into()
    }
}

/// The target of an event on an `input` or a `textarea`, whose `value` reads the same way.
pub fn input_of(event: &Event) -> HtmlInputElement {
    event.target_unchecked_into()
}
