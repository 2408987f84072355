//! Opens a definitions file, asking which virtual host if it has several.

use yew::prelude::*;

use crate::broker::Name;
use crate::calls::ImportDefinitions;
use crate::convert::definitions::{Import, VirtualHost};
use crate::present::review::{host_size, import_summary, import_title};
use crate::state::opening::{DefinitionsFile, Wanted};
use crate::state::{Dialog, Effect, Tone};
use crate::ui::widgets::{El, bare_button, button, dialog, div, el, span};
use crate::ui::{store, worker};

#[component]
pub fn ImportDialog() -> Html {
    let file = store::use_view(|state| match &state.dialog {
        Some(Dialog::Import(file)) => Some(file.clone()),
        _ => None,
    });
    let chosen = use_state(|| None::<ImportDefinitions>);
    let answer = use_state(|| None::<Result<Vec<VirtualHost>, String>>);
    // Another file may be dropped while this one's error is showing.
    let request = Option::clone(&file).map(|DefinitionsFile { text, .. }| match &*chosen {
        Some(request) if request.text == text => request.clone(),
        _ => ImportDefinitions { text, vhost: None, trailing_commas: false },
    });
    let show = answer.setter();
    let title = Option::clone(&file).and_then(|file| file.title);
    use_effect_with((request.clone(), title), move |(request, title)| {
        show.set(None);
        let call = request.clone().map(|request| read(request, title.clone(), show));
        || drop(call)
    });
    let Some(request) = request else { return Html::default() };
    let retry = |request: ImportDefinitions| {
        let choose = chosen.setter();
        move || choose.set(Some(request.clone()))
    };
    let body = match &*answer {
        None => el("p", "dim").attr("role", "status").text("Reading the file…"),
        Some(Err(error)) => {
            let repair = retry(ImportDefinitions { trailing_commas: true, ..request });
            let repair = button("Import it without trailing commas", repair).class("main");
            div("stack")
                .child(el("p", "").text("This file could not be imported. Your board is as it was."))
                .child(el("pre", "slot bad").attr("role", "alert").text(error))
                .maybe(error.contains("trailing comma").then(|| div("row").child(repair)))
        }
        Some(Ok(hosts)) => {
            let of = |name: &Name| ImportDefinitions { vhost: Some(name.clone()), ..request.clone() };
            div("stack")
                .child(el("p", "").text("This file has several virtual hosts, and a board shows one. Which?"))
                .child(div("hosts").children(hosts.iter().map(|it| host(it).on_click(retry(of(&it.name))))))
        }
    };
    dialog("Import definitions", "", body)
}

fn host(host: &VirtualHost) -> El {
    bare_button("").child(span("mono clip", &host.name)).child(span("dim push", &host_size(host)))
}

/// Opens the file, or else shows the hosts to choose from or the error.
fn read(
    request: ImportDefinitions,
    title: Option<String>,
    show: UseStateSetter<Option<Result<Vec<VirtualHost>, String>>>,
) -> worker::Call {
    let is_chosen = request.vhost.is_some();
    let on_done = move |answer: Result<Import, String>| match answer {
        Ok(import) if is_chosen || import.vhosts.len() == 1 => open(import, title.as_deref()),
        answer => show.set(Some(answer.map(|import| import.vhosts))),
    };
    worker::start(request, |()| {}, on_done)
}

fn open(mut import: Import, title: Option<&str>) {
    if let Some(title) = title {
        import.scenario.title = import_title(title, &import);
    }
    let tone = if import.warnings.is_empty() { Tone::Ok } else { Tone::Warn };
    let summary = import_summary(&import);
    store::send(Effect::Open(Wanted::Imported(import.scenario.into(), tone, summary)));
}
