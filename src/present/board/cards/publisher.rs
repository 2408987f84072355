//! A publisher's card: what became of its latest messages, and its database.

use super::client::Outage;
use crate::broker::Millis;
use crate::present::narration::Tone;
use crate::present::words::{counted, grouped};
use crate::scenario::Publisher;
use crate::sim::{Health, PublisherView, SendState};

/// `Some` while it can publish nothing until it is restarted.
pub fn outage(publisher: &Publisher, view: &PublisherView, now: Millis) -> Option<Outage> {
    let story =
        if publisher.outbox { "It forgot all but its outbox." } else { "It forgot what it had not sent." };
    matches!(view.client.health, Health::Crashed | Health::Closed)
        .then(|| Outage::new(&view.client, story, now))
}

pub fn send_words(state: SendState) -> (Tone, &'static str) {
    match state {
        SendState::Unsent => (Tone::Plain, "not sent yet"),
        SendState::Sent => (Tone::Plain, "sent"),
        SendState::AwaitingConfirm => (Tone::Plain, "awaiting confirm"),
        SendState::Confirmed => (Tone::Good, "✓ confirmed"),
        SendState::Nacked => (Tone::Bad, "✕ nacked"),
        SendState::ChannelClosed => (Tone::Bad, "✕ channel closed"),
        SendState::Returned => (Tone::Warn, "↩ returned"),
        SendState::WillRetry => (Tone::Warn, "↻ will retry"),
        SendState::Unknown => (Tone::Bad, "? no answer"),
    }
}

/// Whether the publisher still keeps its own copy of the message.
pub fn is_kept(state: SendState) -> bool {
    matches!(state, SendState::Unsent | SendState::AwaitingConfirm | SendState::WillRetry)
}

/// The line for its database and what that line means, once there is something in it.
pub fn database(publisher: &Publisher, view: &PublisherView) -> Option<(String, &'static str)> {
    let (mut text, meaning) = match publisher.outbox {
        true => (
            format!("outbox: {}", counted(view.outbox_rows, "row")),
            "A row stays until it is confirmed, and is sent again after a crash.",
        ),
        false if view.committed == 0 => return None,
        false => (
            format!("{} committed", grouped(view.committed)),
            "With no outbox, nothing in its database says which were sent.",
        ),
    };
    if view.replies > 0 {
        text += &format!(" · {} answered", grouped(view.replies));
    }
    Some((text, meaning))
}
