//! What publishers and consumers have in common: going down and coming back.

use crate::broker::Millis;
use crate::present::narration::explain_error;
use crate::present::words::duration;
use crate::sim::{ClientView, Health};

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

/// Why a client is down, and when it will be back.
#[derive(Debug, PartialEq)]
pub struct Outage {
    /// The broker's own code and words, if it closed the channel.
    pub error: Option<String>,
    pub explanation: String,
    pub returns: Option<String>,
}

impl Outage {
    /// `story` is the explanation unless the broker gave an error.
    pub fn new(client: &ClientView, story: &str, now: Millis) -> Self {
        let error = client.error.as_ref().filter(|_| client.health != Health::Crashed);
        Self {
            error: error.map(|close| format!("{} {}", close.reply_code, close.reply_text)),
            explanation: error.map_or(story, |close| explain_error(&close.reply_text)).into(),
            returns: client.back_at.map(|at| format!("Returns in {}.", duration(at.since(now)))),
        }
    }
}
