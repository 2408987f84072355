//! The title, and the ways into each dialog.

use yew::prelude::*;

use super::version::VersionSwitch;
use crate::broker::Name;
use crate::state::live::LiveMsg;
use crate::state::{Dialog, Msg};
use crate::ui::files::{FileMenu, SaveStatusLabel};
use crate::ui::store::{read, send, sends, use_view};
use crate::ui::widgets::{El, Field, Menu, button, div, el, item, mount, span};

const TOOLS: [(&str, fn()); 4] = [
    ("Lessons", || _ = send(Dialog::Lessons)),
    ("Examples", || _ = send(Dialog::Examples)),
    ("Can it lose a message?", || _ = send(Dialog::Check)),
    ("Code", || _ = send(Msg::ShowCode(!read(|state| state.code_open)))),
];

#[component]
pub fn Header() -> Html {
    let (title, has_tools) = &*use_view(|state| {
        let title =
            state.lessons.draft().map_or(state.scenario().title.clone(), |draft| draft.lesson.title.clone());
        (title, state.options.can_edit() || !state.options.framed)
    });
    let hosts = use_view(|state| {
        state.live.as_ref().map(|live| (live.mirror.hosts.clone(), live.mirror.vhost.clone()))
    });
    if let Some((hosts, chosen)) = &*hosts {
        return live_header(hosts, chosen.as_deref().unwrap_or_default()).into();
    }
    let folded = Menu::new("Tools", || TOOLS.iter().map(|&(name, open)| item(name, open)).collect());
    let tools = div("tools row")
        .child(div("unfolded row").children(TOOLS.map(|(name, open)| button(name, open))))
        .child(div("folded").child(folded))
        .child(mount::<FileMenu>())
        .child(button("Share", sends(Dialog::Share)).class("main"));
    el("header", "row")
        .child(el("h1", "").text("Warren"))
        .child(span("title clip", title))
        .child(mount::<SaveStatusLabel>())
        .child(mount::<VersionSwitch>())
        .child(tools.flag("hidden", !has_tools))
        .into()
}

fn live_header(hosts: &[Name], chosen: &str) -> El {
    let choices: Vec<_> = hosts.iter().map(|host| (&**host, &**host)).collect();
    let choose = |host: String| _ = send(LiveMsg::ChooseHost(host.into()));
    let tools = div("tools row")
        .maybe(
            (hosts.len() > 1)
                .then(|| Field::select("Virtual host", chosen, &choices, choose).class("inline vhost")),
        )
        .child(button("Save as a playground", sends(LiveMsg::SaveAsPlayground)));
    el("header", "row")
        .child(el("h1", "").text("Warren"))
        .child(span("title clip", "Live broker"))
        .child(mount::<VersionSwitch>())
        .child(tools)
}
