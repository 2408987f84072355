//! A consumer's card: how it acks, what it holds, and what it lost when it went down.

use super::client::{Outage, ailment};
use crate::broker::Millis;
use crate::present::words::{bytes, glimpse, grouped};
use crate::scenario::{AckMode, Consumer};
use crate::sim::{ConsumerView, Health, HeldView, Receipt};

pub const MOST_DELIVERIES: usize = 12;
/// The height of a card around its list of deliveries.
const FRAME_HEIGHT: i32 = 72;
/// The height of each delivery in a list of several.
const ROW_HEIGHT: i32 = 58;
const RECEIVED_HEADING: i32 = 20;
const RECEIVED_ROW: i32 = 26;
const MOST_BUFFERED_CHIPS: usize = 4;

/// What is wrong with it, or else how it acks.
pub fn condition(consumer: &Consumer, view: &ConsumerView) -> &'static str {
    ailment(&view.client).unwrap_or(match consumer.ack {
        AckMode::ByHand => "by hand",
        AckMode::Auto => "auto-ack",
        AckMode::BeforeWork => "acks before work",
        AckMode::AfterWork => "acks after work",
        AckMode::Never => "never acks",
    })
}

/// Whether it believes that it has a channel, and so can hold deliveries.
pub fn can_hold(view: &ConsumerView) -> bool {
    matches!(view.client.health, Health::Running | Health::Hung | Health::CutOff)
}

/// The middle of the card.
#[derive(Debug, PartialEq)]
pub enum Inside<'a> {
    Down(Outage),
    Idle(&'static str),
    /// Each of these has its own buttons.
    ByHand(&'a [HeldView]),
    /// The delivery being worked on, the next few in the buffer, and how many more there are.
    AtWork {
        current: &'a HeldView,
        percent: u64,
        buffered: Vec<&'a HeldView>,
        more: u64,
    },
}

impl<'a> Inside<'a> {
    pub fn new(consumer: &Consumer, view: &'a ConsumerView, now: Millis) -> Self {
        let running = view.client.health == Health::Running;
        match &view.held[..] {
            held if !can_hold(view) || (!running && held.is_empty()) => {
                Self::Down(Outage::new(&view.client, &story(view), now))
            }
            [] if consumer.queues.is_empty() => Self::Idle("Not connected to a queue"),
            [] => Self::Idle("Waiting for a message"),
            held if running && consumer.ack == AckMode::ByHand => Self::ByHand(held),
            held => {
                let mut buffered: Vec<_> = held.iter().collect();
                let current = buffered.remove(held.iter().position(|it| it.working.is_some()).unwrap_or(0));
                buffered.truncate(MOST_BUFFERED_CHIPS);
                let percent = current
                    .working
                    .map_or(0, |(from, to)| (now.since(from) * 100 / to.since(from).max(1)).min(100));
                let more = view.held_count - 1 - buffered.len() as u64;
                Self::AtWork { current, percent, buffered, more }
            }
        }
    }
}

fn story(view: &ConsumerView) -> String {
    if matches!(view.client.health, Health::Closed | Health::Reconnecting)
        && view.client.cancelled_by.is_some()
    {
        return "Its queue cancelled it, as it held a message past the consumer timeout without an ack."
            .into();
    }
    match (view.client.health, &view.dropped[..]) {
        (Health::Hung, _) => "It is still connected, and does nothing.".into(),
        (Health::CutOff, _) => "The broker will notice at the heartbeat timeout.".into(),
        (Health::Crashed, []) => "It held nothing when it died.".into(),
        (Health::Crashed, [(job, true)]) => format!("It did the work for message {}, then died.", job.0),
        (Health::Crashed, [(job, false)]) => {
            format!("It died holding message {}, with the work not done.", job.0)
        }
        (Health::Crashed, _) => "It died with several messages in hand.".into(),
        _ => "It lost its connection, and what it held.".into(),
    }
}

/// What its list says of a message that it received.
pub fn received_body(receipt: &Receipt) -> String {
    receipt.body.as_ref().map_or_else(|size| format!("({})", bytes(*size)), |body| glimpse(body.as_bytes()))
}

/// How many of those fit on a card that is `height` tall.
pub fn received_rows(height: i32) -> usize {
    ((height - FRAME_HEIGHT - RECEIVED_HEADING) / RECEIVED_ROW).max(1) as usize
}

/// Whether it has a delivery tag that it could misuse.
pub fn can_err(consumer: &Consumer, view: &ConsumerView) -> bool {
    view.client.health == Health::Running
        && consumer.ack == AckMode::ByHand
        && (view.has_settled || view.held_count > 0)
}

/// The line at the foot of a card that is `height` tall. Where it is `crowded`, it says less.
pub fn status(consumer: &Consumer, view: &ConsumerView, height: i32, crowded: bool) -> String {
    let (held, done) = (grouped(view.held_count), grouped(view.worked_total));
    let holding = match consumer.prefetch {
        prefetch if prefetch > 0 && consumer.ack != AckMode::Auto => format!("{held} of prefetch {prefetch}"),
        _ => format!("{held} held"),
    };
    let rows = ((height - FRAME_HEIGHT) / ROW_HEIGHT).max(1) as u64;
    match view.held_count.saturating_sub(rows) {
        below @ 1.. if consumer.ack == AckMode::ByHand && crowded => format!("{held} held · ↓ {below} more"),
        below @ 1.. if consumer.ack == AckMode::ByHand => format!("{holding} · ↓ {below} more"),
        _ if crowded => holding,
        _ => format!("{holding} · {done} done"),
    }
}
