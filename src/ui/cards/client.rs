//! What publishers and consumers have in common: going down and coming back.

use super::{Card, Live};
use crate::broker::Millis;
use crate::sim::{ClientView, Health, Verb};
use crate::ui::narration::explain_error;
use crate::ui::widgets::{El, div, duration, el};

pub fn ailment(client: &ClientView) -> Option<&'static str> {
    Some(match client.health {
        Health::Running => return None,
        Health::Crashed => "crashed",
        Health::Hung => "hung",
        Health::CutOff => "cut off",
        Health::Reconnecting => "reconnecting",
        Health::Closed => "closed",
    })
}

pub(super) fn trouble(live: &Live) -> Option<&'static str> {
    match live {
        Live::Publisher(view) => ailment(&view.client),
        Live::Consumer(view) => ailment(&view.client),
        _ => None,
    }
}

pub fn restart_button(card: &Card, client: &ClientView) -> Option<El> {
    card.button("Restart", card.action(Verb::Restart)).filter(|_| client.health != Health::Running)
}

/// The broker's own words and what they mean, or else `story`; then when it will be back.
pub fn explanation(client: &ClientView, story: &str, now: Millis) -> El {
    let line = |class, text: &str| el("p", class).text(text);
    let error = client.error.as_ref().filter(|_| client.health != Health::Crashed);
    div("slot why")
        .attr("tabindex", if error.is_some() { "0" } else { "-1" })
        .maybe(
            error.map(|close| el("code", "bad").text(&format!("{} {}", close.reply_code, close.reply_text))),
        )
        .child(line("", error.map_or(story, |close| explain_error(&close.reply_text))))
        .maybe(client.back_at.map(|at| line("dim", &format!("Returns in {}.", duration(at.since(now))))))
}
