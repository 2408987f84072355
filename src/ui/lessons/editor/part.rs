//! Fields and buttons that change one part of the draft.

use std::rc::Rc;

use crate::lesson::{Condition, Lesson};
use crate::state::lesson::DraftMsg;
use crate::ui::store;
use crate::ui::widgets::{El, Field, button, div, el};

type Reach<T> = Rc<dyn Fn(&mut Lesson) -> Option<&mut T>>;

/// The way to a part of the lesson, such as one answer. A part that has since been removed is left alone.
pub struct Part<T> {
    /// Tells its fields from those of other parts, so that undo takes back one field at a time.
    name: String,
    reach: Reach<T>,
}

impl<T> Clone for Part<T> {
    fn clone(&self) -> Self {
        Self { name: self.name.clone(), reach: self.reach.clone() }
    }
}

impl Part<Lesson> {
    pub fn whole() -> Self {
        Self { name: String::new(), reach: Rc::new(|lesson| Some(lesson)) }
    }
}

impl<T: 'static> Part<T> {
    pub fn inner<U>(&self, name: &str, reach: impl Fn(&mut T) -> Option<&mut U> + 'static) -> Part<U> {
        let outer = self.reach.clone();
        Part { name: format!("{}/{name}", self.name), reach: Rc::new(move |lesson| reach(outer(lesson)?)) }
    }

    fn send(&self, field: Option<String>, change: impl FnOnce(&mut T)) {
        let Some(mut lesson) = store::read(|state| Some(Lesson::clone(&state.lessons.draft()?.lesson)))
        else {
            return;
        };
        (self.reach)(&mut lesson).map(change);
        store::send(DraftMsg::Revise(Box::new(lesson), field));
    }

    /// A handler for which each call is an edit of its own.
    pub fn picks<V, F: Fn(&mut T, V) + 'static>(&self, set: F) -> impl Fn(V) + use<T, V, F> {
        let part = self.clone();
        move |value| part.send(None, |it| set(it, value))
    }

    /// A handler for the keystrokes in one field.
    pub fn types<V, F: Fn(&mut T, V) + 'static>(&self, label: &str, set: F) -> impl Fn(V) + use<T, V, F> {
        let (part, field) = (self.clone(), format!("{}/{label}", self.name));
        move |value| part.send(Some(field.clone()), |it| set(it, value))
    }

    pub fn button(&self, label: &str, change: impl Fn(&mut T) + 'static) -> El {
        let part = self.clone();
        button(label, move || part.send(None, &change))
    }

    pub fn line(&self, label: &str, text: &str, set: impl Fn(&mut T, String) + 'static) -> Field {
        Field::text(label, text, self.types(label, set)).live()
    }

    pub fn area(&self, label: &str, text: &str, set: impl Fn(&mut T, String) + 'static) -> Field {
        Field::area(label, text, self.types(label, set)).live()
    }

    pub fn prose(&self, label: &str, text: &str, set: impl Fn(&mut T, String) + 'static) -> Field {
        self.area(label, text, set).class("markdown")
    }

    pub fn flag(&self, label: &str, on: bool, set: impl Fn(&mut T, bool) + 'static) -> Field {
        Field::checkbox(label, on, self.picks(set))
    }

    /// An empty field, and a number that does not fit, give `None`.
    pub fn number<N>(
        &self,
        label: &str,
        number: Option<N>,
        set: impl Fn(&mut T, Option<N>) + 'static,
    ) -> Field
    where
        N: TryFrom<i64> + TryInto<i64> + 'static,
    {
        let set =
            move |part: &mut T, number: Option<i64>| set(part, number.and_then(|it| it.try_into().ok()));
        Field::number(label, number.and_then(|it| it.try_into().ok()), self.types(label, set)).live()
    }

    /// One condition to a line.
    pub fn conditions(
        &self,
        label: &str,
        list: &[Condition],
        set: impl Fn(&mut T, Vec<Condition>) + 'static,
    ) -> Field {
        let lines: Vec<_> = list.iter().map(ToString::to_string).collect();
        self.area(label, &lines.join("\n"), move |part, text| {
            let lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
            set(part, lines.map(|line| line.to_string().into()).collect());
        })
    }

    /// Each option is a value and its label. A `value` that is none of them is listed as `other`.
    pub fn select<V: Clone + PartialEq + 'static>(
        &self,
        label: &str,
        (value, other): (V, String),
        mut options: Vec<(V, String)>,
        set: impl Fn(&mut T, V) + 'static,
    ) -> Field {
        let chosen = options.iter().position(|(option, _)| *option == value).unwrap_or_else(|| {
            options.push((value, other));
            options.len() - 1
        });
        let (values, labels): (Vec<_>, Vec<_>) = options.into_iter().unzip();
        let numbers: Vec<_> = (0..labels.len()).map(|index| index.to_string()).collect();
        let listed: Vec<_> =
            numbers.iter().map(String::as_str).zip(labels.iter().map(String::as_str)).collect();
        let pick = self.picks(move |part, number: String| {
            if let Some(value) = number.parse().ok().and_then(|index: usize| values.get(index)) {
                set(part, value.clone());
            }
        });
        Field::select(label, &numbers[chosen], &listed, pick)
    }
}

impl<T: 'static> Part<Vec<T>> {
    pub fn item(&self, index: usize) -> Part<T> {
        self.inner(&index.to_string(), move |list| list.get_mut(index))
    }

    /// A box for one item, with a button that removes it.
    pub fn group(&self, noun: &str, index: usize, fields: El) -> El {
        let name = format!("{noun} {}", index + 1);
        let remove = self.button(&format!("Remove {name}"), move |list| {
            if index < list.len() {
                list.remove(index);
            }
        });
        div("slot").attr("role", "group").label(&name).child(fields).child(remove.class("link"))
    }
}

impl<T: Copy + PartialEq + 'static> Part<Vec<T>> {
    /// A checkbox for each choice and its label, ticked if the list has the choice.
    pub fn ticks(&self, list: &[T], choices: impl IntoIterator<Item = (T, String)>) -> El {
        div("ticks").children(choices.into_iter().map(|(choice, label)| {
            let others: Vec<T> = list.iter().copied().filter(|other| *other != choice).collect();
            self.flag(&label, list.contains(&choice), move |list, on| {
                *list = others.iter().copied().chain(on.then_some(choice)).collect();
            })
        }))
    }
}

pub fn section(title: &str, open: bool) -> El {
    el("details", "").flag("open", open).child(el("summary", "").text(title))
}
