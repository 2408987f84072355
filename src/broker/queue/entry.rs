//! One queue's copy of a message.

use std::rc::Rc;

use crate::broker::channel::ChannelId;
use crate::broker::pack::{Pack, Unpack};
use crate::broker::{CopyId, DeathReason, FieldValue, Message, Millis, Name, Reader};

const BAND_SHIFT: u32 = 56;

#[derive(Clone, Debug, Pack, Unpack)]
pub struct Entry {
    pub message: Rc<Message>,
    pub trail: Option<Rc<Trail>>,
    /// Where it stands among the ready: a band, in the top byte, then a serial.
    pub place: u64,
    pub expires_at: Millis,
    pub returns: u32,
    /// Its publisher while it is offered or waits for a store, and its holder while it is unacked.
    pub channel: Option<ChannelId>,
}

/// What the broker knows of a message beyond its content. Most messages have none.
#[derive(Clone, Debug, Default, Pack, Unpack)]
pub struct Trail {
    pub first_queue: Option<Name>,
    /// Whose copy it is, once a stream has delivered it.
    pub reader: Option<Rc<Reader>>,
    /// From `CC` and `BCC`.
    pub extra_keys: Vec<Name>,
    pub hidden_keys: Vec<Name>,
    /// Latest first. Kept apart from `x-death`, which a publisher can forge.
    pub deaths: Vec<Death>,
    /// Rejections and lost channels: in quorum queues, and from 4.3 in classic queues too. The next quorum queue
    /// counts them as deliveries (`dead-letter-arrives-redelivered`).
    pub failures: u32,
    /// In a queue with delayed retry, the serial that it had before it first came back.
    pub arrival: u64,
    /// The queues that have taken an at-least-once dead letter so far.
    pub reached: Vec<Name>,
    /// How many copies the message would have if each had branched as this one has since its last rejection.
    /// Only queues with a dead-letter exchange count as branches. 0 means 1.
    pub spread: u64,
}

#[derive(Clone, Debug, Pack, Unpack)]
pub struct Death {
    pub queue: Name,
    pub reason: DeathReason,
    pub count: i64,
    pub timestamp: u64,
    pub exchange: Name,
    pub routing_keys: Vec<Name>,
    pub original_expiration: Option<Name>,
}

impl Trail {
    /// Reads `CC` and `BCC`, and removes the latter.
    pub fn of_publish(message: &mut Rc<Message>) -> Option<Rc<Self>> {
        let keys = |header| match message.header(header) {
            Some(FieldValue::Array(items)) => {
                Some(items.iter().filter_map(FieldValue::as_text).cloned().collect())
            }
            _ => None,
        };
        let (shown, hidden): (Option<Vec<Name>>, _) = (keys("CC"), keys("BCC"));
        if hidden.is_some() {
            Rc::make_mut(message).headers_mut().remove("BCC");
        } else if shown.is_none() {
            return None;
        }
        let (mut extra_keys, hidden_keys) = (shown.unwrap_or_default(), hidden.unwrap_or_default());
        extra_keys.extend_from_slice(&hidden_keys);
        Some(Rc::new(Self { extra_keys, hidden_keys, ..Self::default() }))
    }
}

pub fn place(band: u8, serial: u64) -> u64 {
    u64::from(band) << BAND_SHIFT | serial
}

impl Entry {
    pub fn new(message: Rc<Message>, trail: Option<Rc<Trail>>) -> Self {
        Self { message, trail, place: 0, expires_at: Millis::NEVER, returns: 0, channel: None }
    }

    pub fn band(&self) -> u8 {
        (self.place >> BAND_SHIFT) as u8
    }

    pub fn serial(&self) -> u64 {
        self.place & ((1 << BAND_SHIFT) - 1)
    }

    pub fn bytes(&self) -> u64 {
        self.message.body.len() as u64
    }

    pub fn priority(&self) -> u8 {
        self.message.properties.priority.unwrap_or(0)
    }

    pub fn keys(&self) -> impl Iterator<Item = &Name> {
        let extra = self.trail.as_ref().map_or(&[][..], |trail| &trail.extra_keys);
        std::iter::once(&self.message.routing_key).chain(extra)
    }

    pub fn deaths(&self) -> &[Death] {
        self.trail.as_ref().map_or(&[], |trail| &trail.deaths)
    }

    pub fn failures(&self) -> u32 {
        self.trail.as_ref().map_or(0, |trail| trail.failures)
    }

    pub fn note_failure(&mut self) {
        self.trail_mut().failures = self.failures().saturating_add(1);
    }

    pub fn died_in(&self) -> Option<Name> {
        self.deaths().first().map(|death| death.queue.clone())
    }

    pub fn trail_mut(&mut self) -> &mut Trail {
        Rc::make_mut(self.trail.get_or_insert_default())
    }

    pub fn first_queue<'a>(&'a self, current: &'a Name) -> &'a Name {
        self.trail.as_ref().and_then(|trail| trail.first_queue.as_ref()).unwrap_or(current)
    }

    pub fn copy_id(&self, current: &Name) -> CopyId {
        let reader = self.trail.as_ref().and_then(|trail| trail.reader.clone());
        CopyId { label: self.message.label, first_queue: self.first_queue(current).clone(), reader }
    }
}
