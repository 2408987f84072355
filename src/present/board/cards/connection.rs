//! A real program's connection, which may both publish and consume.

use crate::broker::Close;
use crate::present::narration::{Tone, explain_error};
use crate::present::words::{counted, grouped};
use crate::sim::{ConnectionView, Ending};

pub const MOST_HELD: usize = 12;

/// One or two words for a connection that is not open and flowing.
pub fn ailment(view: &ConnectionView) -> Option<&'static str> {
    match &view.ending {
        None => view.is_blocked.then_some("blocked"),
        Some(Ending::Closed) => None,
        Some(Ending::Cut) => Some("cut"),
        Some(Ending::Refused(_)) => Some("closed by the broker"),
        Some(Ending::Dropped(_) | Ending::BrokerStopped) => Some("disconnected"),
    }
}

/// The line under its name.
pub fn condition(view: &ConnectionView) -> String {
    let state = ailment(view).or(view.ending.as_ref().map(|_| "closed"));
    state.or(view.product.as_deref()).unwrap_or("connection").into()
}

/// What its card says while it holds no message.
pub fn story(view: &ConnectionView) -> (Tone, String) {
    let error = |close: &Close| {
        format!("{} {}. {}", close.reply_code, close.reply_text, explain_error(&close.reply_text))
    };
    let (tone, text) = match (&view.ending, &view.error) {
        (Some(Ending::Refused(close)), _) => return (Tone::Bad, error(close)),
        (None | Some(Ending::Closed), Some(close)) => {
            return (Tone::Bad, format!("Last error: {}", error(close)));
        }
        (Some(Ending::Dropped(Some(cause))), _) => {
            return (Tone::Bad, format!("The broker hung up because {cause}."));
        }
        (Some(Ending::Dropped(None)), _) => (Tone::Warn, "It went away without closing its connection."),
        (Some(Ending::Cut), _) => (Tone::Warn, "Its connection was cut."),
        (Some(Ending::BrokerStopped), _) => (Tone::Warn, "The broker stopped."),
        (Some(Ending::Closed), _) => (Tone::Plain, "It closed its connection."),
        (None, _) if view.is_blocked => {
            (Tone::Warn, "The broker is low on memory, and has stopped reading its publishes.")
        }
        (None, _) if view.unconfirmed > 0 => {
            return (Tone::Plain, format!("Awaiting {}", counted(view.unconfirmed, "confirm")));
        }
        (None, _) if !view.status.consuming.is_empty() => (Tone::Plain, "Waiting for a message"),
        (None, _) => (Tone::Plain, "Connected"),
    };
    (tone, text.into())
}

/// "3 published · 1 unacked · 2 done", without the counts that are 0.
pub fn counts(view: &ConnectionView) -> String {
    let counts = [(view.published, "published"), (view.status.unacked, "unacked"), (view.acked, "done")];
    let parts = counts
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, word)| format!("{} {word}", grouped(*count)));
    parts.collect::<Vec<_>>().join(" · ")
}

/// Names and values for the side panel.
pub fn facts(view: &ConnectionView) -> Vec<(&'static str, String)> {
    let mut facts: Vec<_> = view.product.iter().map(|product| ("Client", product.to_string())).collect();
    let counts = [
        ("Channels", view.status.channels),
        ("Published", view.published),
        ("Awaiting a confirm", view.unconfirmed),
        ("Received", view.received),
        ("Unacked", view.status.unacked),
        ("Done", view.acked),
    ];
    facts.extend(counts.map(|(name, count)| (name, grouped(count))));
    facts.extend(view.status.consuming.iter().take(MOST_HELD).map(|it| {
        let how = match (it.no_ack, it.prefetch) {
            (true, _) => "automatic acks".into(),
            (false, 0) => "no prefetch limit".into(),
            (false, prefetch) => format!("prefetch {prefetch}"),
        };
        ("Consumes", format!("{} ({how})", it.queue))
    }));
    facts
}
