//! Opens a definitions file, asking which virtual host if it has several.

use std::cell::Cell;
use std::rc::Rc;

use serde_json::Value;
use yew::prelude::*;

use super::{Answer, ask, counted, items, scenario_in, text};
use crate::broker::Name;
use crate::state::Effect;
use crate::state::opening::Wanted;
use crate::ui::store::{self, Dialog};
use crate::ui::widgets::{El, bare_button, button, dialog, div, el, span};

pub enum Step {
    /// `None` lets the importer choose.
    Read(Option<Name>),
    IgnoreTrailingCommas,
    Answered(Name, Answer),
}

#[derive(Default)]
pub struct ImportDialog {
    file: Name,
    trailing_commas: bool,
    chosen: bool,
    answer: Option<Answer>,
    _watching: Option<store::Subscription>,
}

fn offered_file() -> Option<Name> {
    store::read(|state| match &state.dialog {
        Some(Dialog::Import(file)) => Some(file.clone()),
        _ => None,
    })
}

impl Component for ImportDialog {
    type Message = Step;
    type Properties = ();

    fn create(context: &Context<Self>) -> Self {
        // Another file may be dropped while this one's error is showing.
        let (link, last) = (context.link().clone(), Cell::new(None));
        let look = move || {
            let file = offered_file();
            if file.is_some() && last.replace(file.clone()) != file {
                link.send_message(Step::Read(None));
            }
        };
        look();
        Self { _watching: Some(store::subscribe(Rc::new(look))), ..Self::default() }
    }

    fn update(&mut self, context: &Context<Self>, step: Step) -> bool {
        match step {
            Step::Read(vhost) => {
                self.trailing_commas &= vhost.is_some();
                self.read(context, vhost);
            }
            Step::IgnoreTrailingCommas => {
                self.trailing_commas = true;
                self.read(context, None);
            }
            Step::Answered(file, _) if Some(&file) != offered_file().as_ref() => return false,
            Step::Answered(_, Ok(import)) if self.chosen || items(&import["vhosts"]).len() == 1 => {
                self.answer = open(&import).err().map(Err);
            }
            Step::Answered(_, answer) => self.answer = Some(answer),
        }
        true
    }

    fn view(&self, context: &Context<Self>) -> Html {
        let body = match &self.answer {
            None => el("p", "dim").attr("role", "status").text("Reading the file…"),
            Some(Err(error)) => {
                let link = context.link().clone();
                let repair = move || link.send_message(Step::IgnoreTrailingCommas);
                let repair = button("Import it without trailing commas", repair).class("main");
                div("stack")
                    .child(el("p", "").text("This file could not be imported. Your board is as it was."))
                    .child(el("pre", "slot bad").attr("role", "alert").text(error))
                    .maybe(error.contains("trailing comma").then(|| div("row").child(repair)))
            }
            Some(Ok(import)) => div("stack")
                .child(el("p", "").text("This file has several virtual hosts, and a board shows one. Which?"))
                .child(div("hosts").children(items(&import["vhosts"]).iter().map(|it| host(context, it)))),
        };
        dialog("Import definitions", "", body)
    }
}

impl ImportDialog {
    fn read(&mut self, context: &Context<Self>, vhost: Option<Name>) {
        self.file = offered_file().unwrap_or_default();
        (self.chosen, self.answer) = (vhost.is_some(), None);
        let (quoted, vhost) = (Value::from(&*self.file), Value::from(vhost.as_deref()));
        let request =
            format!(r#"{{"text":{quoted},"vhost":{vhost},"trailing_commas":{}}}"#, self.trailing_commas);
        let (link, file) = (context.link().clone(), self.file.clone());
        ask(
            "import_definitions",
            request,
            Box::new(move |answer| link.send_message(Step::Answered(file, answer))),
        );
    }
}

fn host(context: &Context<ImportDialog>, host: &Value) -> El {
    let (link, name) = (context.link().clone(), Name::from(text(&host["name"])));
    let count = |field: &str| host[field].as_u64().unwrap_or(0) as usize;
    let size = [counted(count("queues"), "queue"), counted(count("exchanges"), "exchange")].join(", ");
    bare_button("")
        .child(span("mono clip", &name))
        .child(span("dim push", &size))
        .on_click(move || link.send_message(Step::Read(Some(name.clone()))))
}

fn open(import: &Value) -> Result<(), String> {
    let scenario = scenario_in(import)?;
    let queues = counted(scenario.queues.iter().filter(|it| !it.missing).count(), "queue");
    let exchanges = counted(scenario.exchanges.iter().filter(|it| !it.missing).count(), "exchange");
    let notes =
        match items(&import["notes"]).len().saturating_sub(usize::from(items(&import["vhosts"]).len() > 1)) {
            0 => String::new(),
            count => format!(", with {}", counted(count, "note")),
        };
    let summary = format!("Imported {queues} and {exchanges}{notes}.");
    store::send(Effect::Open(Wanted::Imported(scenario.into(), summary)));
    Ok(())
}
