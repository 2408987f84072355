//! The version of RabbitMQ that the board follows, and the buttons that change it.

use yew::prelude::*;

use crate::broker::Version;
use crate::state::EditMsg;
use crate::ui::store::{sends, use_view};
use crate::ui::widgets::{Menu, button, div, item, span};

#[component]
pub fn VersionSwitch() -> Html {
    let (current, can_change, is_unfolded) =
        *use_view(|state| (state.version(), state.can_change_version(), state.options.all_controls));
    let holder = div("version row")
        .attr("role", "group")
        .label("RabbitMQ version")
        .child(span("dim product", "RabbitMQ "));
    if !can_change {
        return holder.child(span("dim", current.as_str())).into();
    }
    if !is_unfolded {
        let choice = move |version: Version| {
            item(&format!("RabbitMQ {version}"), sends(EditMsg::SetVersion(version)))
                .checked(version == current)
        };
        let menu = Menu::new(&format!("Version {current}"), move || Version::ALL.map(choice).into());
        return holder.child(menu.text(current.as_str()).class("quiet")).into();
    }
    let choice = |version: Version| {
        button(version.as_str(), sends(EditMsg::SetVersion(version)))
            .label(&format!("RabbitMQ {version}"))
            .state("aria-pressed", version == current)
    };
    holder.children(Version::ALL.map(choice)).into()
}
