//! The way out to a real broker.

use wasm_bindgen_futures::spawn_local;

use super::long_list::sentences;
use super::review::Reviewed;
use crate::calls::ExportDefinitions;
use crate::convert::definitions::ExportOptions;
use crate::convert::review::Review;
use crate::present::files::file_stem;
use crate::present::review::export_effects;
use crate::state::import::ImportMsg;
use crate::state::{Effect, Notice};
use crate::ui::widgets::{El, Field, button, div, el};
use crate::ui::{store, worker};

const ABOUT: &str = "The exchanges, queues, bindings and policies of this board, as a file for rabbitmqctl \
                     import_definitions or the management page.";
const ABOUT_COPY: &str = "The copy is for a broker without them. On one that has them, it would take those keys out \
                          of the policies.";

pub fn export(reviewed: &Reviewed, vhost: &str) -> El {
    let Review { refused, left_out, .. } = &reviewed.review;
    let set_vhost = |name: String| _ = store::send(ImportMsg::SetVirtualHost(name.into()));
    let refusals = || {
        div("stack")
            .child(sentences(
                &format!("RabbitMQ {} with no plugins would refuse", reviewed.scenario.rabbitmq.release()),
                refused,
            ))
            .child(div("row").child(button("Download a copy without these", || save(true))))
            .child(el("p", "help").text(ABOUT_COPY))
    };
    div("stack")
        .child(el("p", "").text(ABOUT))
        .child(
            div("row wrap export")
                .child(Field::text("Virtual host", vhost, set_vhost).class("mono"))
                .child(button("Download definitions", || save(false)).class("main")),
        )
        .maybe(
            (!refused.is_empty())
                .then(|| el("p", "warn").text("A broker with no plugins would refuse it: see below.")),
        )
        .child(sentences("When you import it", &export_effects(&reviewed.scenario)))
        .maybe((!left_out.is_empty()).then(|| sentences("Left out of the file", left_out)))
        .maybe((!refused.is_empty()).then(refusals))
}

fn save(stock: bool) {
    let (scenario, vhost) = store::read(|state| (state.scenario(), Some(state.export_vhost())));
    let name =
        format!("{}{}.definitions.json", file_stem(&scenario.title), if stock { ".stock" } else { "" });
    spawn_local(async move {
        match worker::run(ExportDefinitions { scenario, options: ExportOptions { vhost, stock } }).await {
            Ok(text) => store::send(Effect::Download { name, text: text.to_string() }),
            Err(cause) => store::send(Notice::error(cause)),
        };
    });
}
