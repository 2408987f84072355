//! Draws the rows of a form, and keeps whatever was typed but refused beside its error.

use std::cell::RefCell;
use std::rc::Rc;

use yew::prelude::*;

use super::body;
use super::form::{Control, Row};
use crate::ui::inspector::redraw;
use crate::ui::widgets::{El, Field, Icon, button, div, el, icon_button, list, span};

pub struct Refusal {
    pub reason: String,
    /// RabbitMQ would take the change on a queue or exchange declared afresh.
    pub can_recreate: bool,
}

impl From<String> for Refusal {
    fn from(reason: String) -> Self {
        Self { reason, can_recreate: false }
    }
}

/// Takes a row's key, what was entered, and whether to recreate.
pub type Apply = Rc<dyn Fn(&str, &str, bool) -> Result<(), Refusal>>;

/// Hears what is being typed in a row, and `None` when the focus leaves it.
pub type OnDraft = Rc<dyn Fn(Option<String>)>;

struct Refused {
    sheet: Rc<str>,
    row: Row,
    entered: String,
    refusal: Refusal,
}

thread_local!(static REFUSED: RefCell<Vec<Rc<Refused>>> = const { RefCell::new(Vec::new()) });

pub fn forget_refusals() {
    REFUSED.take();
}

#[derive(Clone)]
pub struct Sheet {
    /// Tells it from other sheets, and stays the same through a rename so that the focus does too.
    pub id: Rc<str>,
    pub apply: Apply,
    pub disabled: bool,
}

impl Sheet {
    /// The same settings drawn in another place, whose errors stay there.
    pub fn within(self, place: &str) -> Self {
        Self { id: [place, &self.id].concat().into(), ..self }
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
                _ => self.setting(row, None),
            };
            nodes.push(node.key(&[&self.id, &*row.key].concat()).into());
        }
        list(nodes)
    }

    fn fold(&self, row: &Row, inside: &[Row]) -> El {
        let summary = el("summary", "").child(span("", &row.label)).child(span("dim", &row.value));
        el("details", "fold").child(summary).child(div("settings").child(self.rows(inside)))
    }

    pub fn setting(&self, row: &Row, on_draft: Option<OnDraft>) -> El {
        let refused = REFUSED.with_borrow(|all| all.iter().find(|refused| refused.is_at(self, row)).cloned());
        let enter: Rc<dyn Fn(String)> = {
            let (sheet, row) = (self.clone(), row.clone());
            Rc::new(move |text| sheet.enter(&row, text, false))
        };
        let cell = div("setting").attr("data-setting", row.id);
        if row.control == Control::Button {
            let error =
                refused.map(|refused| el("p", "bad").attr("role", "alert").text(&refused.refusal.reason));
            return pressable(cell, row, enter, self.disabled).maybe(error);
        }
        let shown = refused
            .as_ref()
            .filter(|refused| refused.keeps_entry())
            .map_or(&row.value, |refused| &refused.entered);
        let mut field = field(row, shown, enter.clone()).help(row.help).disabled(self.disabled);
        if !row.name.eq_ignore_ascii_case(&row.label) {
            field = field.code(&row.name);
        }
        if let Some(refused) = &refused {
            field = field.error(&refused.refusal.reason).help(if refused.refusal.can_recreate {
                ""
            } else {
                row.help
            });
        }
        let is_body = row.control == Control::Body;
        if let Some(on_draft) = if is_body { Some(body::on_draft(row)) } else { on_draft } {
            field = field.on_draft(move |text| on_draft(text));
        }
        cell.child(field)
            .maybe(is_body.then(|| body::hint(row, shown, enter, self.disabled)))
            .maybe(refused.filter(|refused| refused.refusal.can_recreate).map(|refused| self.offer(refused)))
    }

    fn offer(&self, refused: Rc<Refused>) -> El {
        let (sheet, key) = (self.clone(), refused.row.key.clone());
        let cancel = move || {
            sheet.withdraw(&|row| row.key == key);
        };
        let sheet = self.clone();
        let recreate = move || sheet.enter(&refused.row, refused.entered.clone(), true);
        div("row").child(button("Recreate", recreate).class("main")).child(button("Keep as it is", cancel))
    }

    /// Takes back and returns this sheet's refusals at the rows that fit.
    fn withdraw(&self, fits: &dyn Fn(&Row) -> bool) -> Vec<Rc<Refused>> {
        redraw();
        REFUSED.with_borrow_mut(|all| {
            all.extract_if(.., |refused| refused.sheet == self.id && fits(&refused.row)).collect()
        })
    }

    fn enter(&self, row: &Row, entered: String, recreate: bool) {
        self.withdraw(&|other| other.key == row.key);
        if !self.attempt(row, entered, recreate) || row.control == Control::Button {
            return;
        }
        // What was refused may be fine now: a dead-letter key, once there is a dead-letter exchange.
        for refused in self.withdraw(&|_| true) {
            if refused.keeps_entry() && refused.row.control != Control::Add {
                self.attempt(&refused.row, refused.entered.clone(), recreate);
            }
        }
    }

    fn attempt(&self, row: &Row, entered: String, recreate: bool) -> bool {
        let Err(refusal) = (self.apply)(&row.key, &entered, recreate) else { return true };
        let refused = Refused { sheet: self.id.clone(), row: row.clone(), entered, refusal };
        REFUSED.with_borrow_mut(|all| all.push(Rc::new(refused)));
        false
    }
}

impl Refused {
    /// An undo, or a change made on the board, puts an end to it.
    fn is_at(&self, sheet: &Sheet, row: &Row) -> bool {
        self.sheet == sheet.id && self.row.key == row.key && self.row.value == row.value
    }

    /// A tick box or a list goes back to what is in force, unless the change only waits for a yes.
    fn keeps_entry(&self) -> bool {
        self.refusal.can_recreate
            || !matches!(self.row.control, Control::Flag | Control::Choice | Control::Button)
    }
}

fn field(row: &Row, shown: &str, enter: Rc<dyn Fn(String)>) -> Field {
    let label = &match &*row.owner {
        "" => row.label.clone(),
        owner => format!("{} of {owner}", row.label),
    };
    if row.control == Control::Flag {
        return Field::checkbox(label, shown == "true", move |on| enter(on.to_string()));
    }
    let enter = move |text| enter(text);
    match row.control {
        Control::Choice => {
            let mut choices: Vec<_> = row.choices.iter().map(|(value, label)| (&**value, &**label)).collect();
            // An imported value that is not on offer still shows.
            if choices.iter().all(|(value, _)| *value != shown) {
                choices.push((shown, shown));
            }
            Field::select(label, shown, &choices, enter)
        }
        Control::Body => Field::area(label, shown, enter),
        Control::Add => Field::text(label, shown, enter).placeholder("Type a name, then press Enter"),
        _ => Field::text(label, shown, enter),
    }
}

fn pressable(cell: El, row: &Row, enter: Rc<dyn Fn(String)>, disabled: bool) -> El {
    let press = move || enter(String::new());
    let name = [&row.label, " ", &row.owner].concat();
    let control = match row.id {
        "remove_entry" => icon_button(Icon::TRASH, &name, press),
        "drop_queue" => button(&row.owner, press)
            .label(&name)
            .attr("title", &name)
            .child(span("dim", "✕").state("aria-hidden", true)),
        _ => button(&row.label, press).label(name.trim()),
    };
    cell.child(control.flag("disabled", disabled))
        .maybe((!row.help.is_empty()).then(|| el("p", "help").text(row.help)))
}
