//! The messages that `x-delayed-message` exchanges keep until their time.
//!
//! Such an exchange keeps a message as it is routed, and reports that nothing matched. So the publish is returned if
//! it is mandatory, goes to the alternate exchange if there is one, and is kept even if its transaction is rolled
//! back. When the time comes, the message is routed once more, with no confirm and no return.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::collections::Ordered;
use super::pack::{Pack, Unpack};
use super::queue::{Entry, WRITEBACK_MS};
use super::restart::Stop;
use super::routing::{Routed, Terms, whole_number};
use super::{Broker, DelayEnd, Event, FieldValue, Label, Message, Millis, Name, Typed};

pub const DELAY_HEADER: &str = "x-delay";
pub const DELAYED_TYPE: &str = "x-delayed-type";

/// For wherever such an exchange is described.
pub const DELAY_PLUGIN_ARCHIVED: &str = "The delayed-message plugin is archived as of RabbitMQ 4.3. For retries, use a \
    quorum queue's delayed retry (x-delayed-retry-type). For other delays, use a queue with a TTL and a dead-letter \
    exchange.";

/// The plugin passes on at once what asks for longer.
pub const LONGEST_DELAY_MS: u64 = u32::MAX as u64;

/// Mnesia's log keeps a write in the process for up to this long.
const LOG_CACHE_MS: u64 = 2000;

/// What a message's `x-delay` header asks of a delayed exchange.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Delay {
    /// There is no such header, or the plugin ignores its type or its number.
    None,
    For(u64),
    /// It is void, a decimal, or text that is no whole number. The plugin crashes on it (`delay-unreadable-text-0`).
    Unreadable,
}

impl Delay {
    pub fn of(message: &Message) -> Self {
        let number = match message.header(DELAY_HEADER) {
            // The plugin's list of integer types lacks the signed byte.
            None | Some(FieldValue::Typed(Typed::I8(_) | Typed::Timestamp(_))) => 0,
            Some(FieldValue::Void | FieldValue::Typed(Typed::Decimal { .. })) => return Self::Unreadable,
            Some(value) => match &*value.plain() {
                FieldValue::Int(number) => *number,
                FieldValue::Float(number) => f64::from(*number) as i64,
                FieldValue::Text(text) => match whole_number(text) {
                    Some(number) => number,
                    None => return Self::Unreadable,
                },
                _ => 0,
            },
        };
        u64::try_from(number)
            .ok()
            .filter(|ms| (1..=LONGEST_DELAY_MS).contains(ms))
            .map_or(Self::None, Self::For)
    }
}

/// Makes the header negative, so that no exchange delays the message again.
pub(super) fn mark_as_delayed(entry: &mut Entry, delay_ms: u64) {
    let headers = Rc::make_mut(&mut entry.message).headers_mut();
    headers.insert(DELAY_HEADER.into(), FieldValue::long(-delay_ms.cast_signed()));
}

#[derive(Clone, Debug, Pack, Unpack)]
pub(super) struct Kept {
    pub entry: Entry,
    pub delay_ms: u64,
    pub since: Millis,
    /// As the exchange was then. They hold even if it is deleted (`delay-outlives-its-exchange`).
    pub terms: Terms,
}

impl Kept {
    fn first_queue(&self) -> Option<Name> {
        self.entry.trail.as_ref()?.first_queue.clone()
    }

    fn ending(&self, exchange: &Name, end: DelayEnd) -> Event {
        let (label, first_queue) = (self.entry.message.label, self.first_queue());
        Event::DelayEnded { label, first_queue, exchange: exchange.clone(), end }
    }
}

/// What one exchange keeps.
#[derive(Clone, Debug, Default, Pack, Unpack)]
struct Shelf {
    /// By when they are due, and then by serial.
    batches: Ordered<Ordered<Kept>>,
    len: u64,
}

impl Shelf {
    fn insert(&mut self, kept: Kept) {
        let due = kept.since.after(kept.delay_ms).0;
        if self.batches.get(due).is_none() {
            self.batches.insert(due, Ordered::default());
        }
        self.batches.get_mut(due).into_iter().for_each(|batch| batch.insert(kept.entry.place, kept.clone()));
        self.len += 1;
    }

    fn take(&mut self, due: Millis) -> Option<Kept> {
        let batch = self.batches.get_mut(due.0)?;
        let kept = batch.pop_first()?;
        if batch.is_empty() {
            self.batches.remove(due.0);
        }
        self.len -= 1;
        Some(kept)
    }

    fn iter(&self) -> impl Iterator<Item = &Kept> {
        self.batches.values().flat_map(Ordered::values)
    }
}

#[derive(Clone, Debug, Default, Pack, Unpack)]
pub(super) struct Delayed {
    /// By the exchange's name. None is empty.
    shelves: BTreeMap<Name, Rc<Shelf>>,
    next: Option<(Millis, Name)>,
    /// Whatever has a serial up to this one is on the disk.
    pub synced_through: u64,
}

impl Delayed {
    pub fn next_due(&self) -> Option<Millis> {
        self.next.as_ref().map(|(due, _)| *due)
    }

    /// The messages of each exchange that are due at each time, oldest first.
    pub fn batches(&self) -> impl Iterator<Item = (&Name, Millis, &Ordered<Kept>)> {
        self.shelves.iter().flat_map(|(exchange, shelf)| {
            shelf.batches.iter().map(move |(due, batch)| (exchange, Millis(*due), batch))
        })
    }

    fn find_next(&mut self) {
        self.shelves.retain(|_, shelf| shelf.len > 0);
        let firsts = self.shelves.iter().filter_map(|(name, shelf)| Some((shelf.batches.first_key()?, name)));
        self.next = firsts.min().map(|(due, name)| (Millis(due), name.clone()));
    }
}

/// What a delayed exchange keeps.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Waiting {
    pub count: u64,
    /// The first few, each with when it is due.
    pub next: Vec<(Label, Millis)>,
}

impl Broker {
    /// Lists up to `limit` of them. The exchange may have been deleted since.
    pub fn query_kept(&self, exchange: &str, limit: usize) -> Waiting {
        let Some(shelf) = self.delayed.shelves.get(exchange) else { return Waiting::default() };
        let next =
            shelf.iter().take(limit).map(|kept| (kept.entry.message.label, kept.since.after(kept.delay_ms)));
        Waiting { count: shelf.len, next: next.collect() }
    }

    /// Gives a copy to each delayed exchange that the message met. `returned` says that its publisher gets it back.
    pub(super) fn keep_delayed(&mut self, entry: &Entry, routed: &Routed, returned: bool) {
        for &(id, delay_ms) in &routed.delays {
            let (exchange, since) = (self.exchanges[id].declared.exchange.clone(), self.context.now);
            let place = self.context.serial();
            let entry = Entry { place, ..Entry::new(entry.message.clone(), entry.trail.clone()) };
            let kept = Kept { entry, delay_ms, since, terms: self.exchanges[id].terms() };
            let (label, first_queue) = (kept.entry.message.label, kept.first_queue());
            let delayed = Rc::make_mut(&mut self.delayed);
            Rc::make_mut(delayed.shelves.entry(exchange.clone()).or_default()).insert(kept);
            delayed.next =
                delayed.next.take().into_iter().chain([(since.after(delay_ms), exchange.clone())]).min();
            self.context.emit(Event::Delayed { label, first_queue, exchange, delay_ms, returned });
        }
    }

    pub(super) fn release_next(&mut self) {
        if let Some((due, exchange)) = self.delayed.next.clone() {
            self.release(&exchange, due);
        }
    }

    /// Routes the oldest of an exchange's messages that are due at this time.
    pub(super) fn release(&mut self, exchange: &Name, due: Millis) {
        let delayed = Rc::make_mut(&mut self.delayed);
        let Some(mut kept) =
            delayed.shelves.get_mut(exchange).and_then(|shelf| Rc::make_mut(shelf).take(due))
        else {
            return;
        };
        delayed.find_next();
        mark_as_delayed(&mut kept.entry, kept.delay_ms);
        kept.entry.place = self.context.serial();
        let routed = self.route_released(exchange, &kept.terms, &kept.entry);
        let end = if routed.is_empty() { DelayEnd::NoRoute } else { DelayEnd::Routed };
        self.context.emit(kept.ending(exchange, end));
        self.note_spread_of_publish(&mut kept.entry, &routed);
        self.distribute(kept.entry, &routed);
    }

    /// The plugin stores transient messages too, but confirms before its write has left the process.
    pub(super) fn lose_unwritten_delays(&mut self, stop: Stop) {
        let (now, delayed) = (self.context.now, Rc::make_mut(&mut self.delayed));
        let synced_through = std::mem::replace(&mut delayed.synced_through, self.context.last_serial);
        let is_safe = |kept: &Kept| {
            let written = kept.since.after(LOG_CACHE_MS);
            let safe =
                if stop == Stop::PowerCut { written.next_tick(Millis(0), WRITEBACK_MS) } else { written };
            stop == Stop::Clean || kept.entry.place <= synced_through || safe <= now
        };
        for (exchange, shelf) in delayed.shelves.iter_mut().filter(|(_, shelf)| !shelf.iter().all(is_safe)) {
            for kept in std::mem::take(shelf).iter() {
                match is_safe(kept) {
                    true => Rc::make_mut(shelf).insert(kept.clone()),
                    false => self.context.emit(kept.ending(exchange, DelayEnd::NotYetStored)),
                }
            }
        }
        delayed.find_next();
    }
}
