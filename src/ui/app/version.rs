//! The version of RabbitMQ that the board follows, and the buttons that change it.

use yew::prelude::*;

use crate::broker::Version;
use crate::state::EditMsg;
use crate::ui::store::{sends, use_view};
use crate::ui::widgets::{button, div, span};

#[component]
pub fn VersionSwitch() -> Html {
    let (current, can_change) = *use_view(|state| (state.version(), state.can_change_version()));
    let holder = div("version row")
        .attr("role", "group")
        .label("RabbitMQ version")
        .child(span("dim product", "RabbitMQ "));
    if !can_change {
        return holder.child(span("dim", current.as_str())).into();
    }
    let choice = |version: Version| {
        button(version.as_str(), sends(EditMsg::SetVersion(version)))
            .label(&format!("RabbitMQ {version}"))
            .state("aria-pressed", version == current)
    };
    holder.children(Version::ALL.map(choice)).into()
}
