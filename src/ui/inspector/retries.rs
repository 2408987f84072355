//! Builds a consumer's delay queues and parking queue, and says beforehand what that changes.

use yew::prelude::*;

use crate::broker::Name;
use crate::present::forms::{USUAL_DELAYS, labels, preview_retry_queues};
use crate::present::sentence::Sentence;
use crate::ui::store;
use crate::ui::widgets::{Field, button, div, el};

#[derive(PartialEq, Properties)]
pub struct Props {
    pub consumer: Name,
    pub on_build: Callback<String>,
}

#[component]
pub fn RetryQueues(Props { consumer, on_build }: &Props) -> Html {
    let delays = use_state(|| USUAL_DELAYS.to_owned());
    let scenario = store::use_view(|state| state.scenario());
    let asked = (scenario, consumer.clone(), String::clone(&delays));
    let preview =
        use_memo(asked, |(scenario, consumer, delays)| preview_retry_queues(scenario, consumer, delays));
    let (lines, refusal) = match &*preview {
        Ok(lines) => (&lines[..], None),
        Err(refusal) => (&[][..], Some(refusal)),
    };
    let (typed, on_build) = (delays.clone(), on_build.clone());
    let field = Field::text("Retry delays", &delays, move |text| typed.set(text))
        .live()
        .placeholder(USUAL_DELAYS)
        .help("How long a message waits after its first failure, its second, and so on.");
    let outcome = match refusal {
        Some(refusal) => el("p", "warn").text(refusal),
        None if lines.is_empty() => {
            el("p", "help").text("The board has these retry queues, and they are in use.")
        }
        None => el("ul", "")
            .label("What this changes")
            .children(lines.iter().map(|line: &Sentence| el("li", "").child(line.html()))),
    };
    let build = button(labels::BUILD_RETRY_QUEUES.text, move || on_build.emit(String::clone(&delays)));
    div("retry-queues")
        .child(el("h3", "").text("Retry with delays"))
        .child(field)
        .child(div("").attr("aria-live", "polite").child(outcome))
        .child(build.flag("disabled", lines.is_empty()))
        .into()
}
