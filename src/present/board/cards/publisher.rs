//! A publisher's card: what became of its latest messages, and its database.

use super::client::Outage;
use crate::broker::Millis;
use crate::present::forms::{Form, Row, labels};
use crate::present::narration::Tone;
use crate::present::words::{counted, glimpse, grouped};
use crate::scenario::Publisher;
use crate::sim::{Health, PublisherView, SendState};

const LONGEST_BODY: usize = 4000;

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

/// The setting of its body, unless that is too long to edit on a card.
pub fn body_row(publisher: &Publisher) -> Option<Row> {
    let mut form = Form::default();
    if publisher.body.0.len() <= LONGEST_BODY {
        form.field(labels::PUBLISHER_BODY, &mut publisher.body.clone());
    }
    form.rows.pop()
}

/// The start of its body, in pieces between which a line may break.
pub fn body_pieces(publisher: &Publisher) -> Vec<String> {
    glimpse(publisher.body.0.as_bytes())
        .split_inclusive([',', ':', ';', '&', '_'])
        .map(String::from)
        .collect()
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
            "A table in the publisher’s database, where a message stays until it is confirmed and from which it is sent again after a crash.",
        ),
        false if view.committed == 0 => return None,
        false => (
            format!("{} committed", grouped(view.committed)),
            "Messages that the publisher’s own database says have to be sent, though with no outbox it does not say which were.",
        ),
    };
    if view.replies > 0 {
        text += &format!(" · {} answered", grouped(view.replies));
    }
    Some((text, meaning))
}
