//! One message's events, read from one of them.

use std::collections::VecDeque;

use crate::broker::{self, CopyId, Name, Removal};
use crate::sim::{Event, EventKind};

/// The log may have dropped the earliest events, so their absence proves nothing.
#[derive(Clone, Copy)]
pub struct Trail<'a> {
    events: &'a [&'a Event],
    at: usize,
}

/// The events of the message that `log[index]` is about, and the place of that event among them.
pub fn gather(log: &VecDeque<Event>, index: usize) -> (Vec<&Event>, usize) {
    let job = log[index].job;
    let is_its = |event: &&Event| job.is_some() && event.job == job;
    let mut events: Vec<_> = log.range(..index).filter(is_its).collect();
    let at = events.len();
    events.push(&log[index]);
    events.extend(log.range(index + 1..).filter(is_its));
    (events, at)
}

/// A queue handing a copy to a client.
pub struct Handover<'a> {
    pub trail: Trail<'a>,
    pub copy: &'a CopyId,
    pub queue: &'a Name,
}

impl<'a> Trail<'a> {
    pub fn new(events: &'a [&'a Event], at: usize) -> Self {
        Self { events, at }
    }

    pub fn event(self) -> &'a Event {
        self.events[self.at]
    }

    pub fn kind(self) -> &'a EventKind {
        &self.event().kind
    }

    /// This event and those before it, latest first.
    pub fn back(self) -> impl Iterator<Item = Self> {
        (0..=self.at).rev().map(move |at| Self { at, ..self })
    }

    /// This event if it fits, or else the latest before it that does.
    pub fn latest(self, fits: impl Fn(&EventKind) -> bool) -> Option<Self> {
        self.back().find(|trail| fits(trail.kind()))
    }

    /// What has happened to the message since, oldest first.
    pub fn later(self) -> impl Iterator<Item = &'a EventKind> + Clone {
        self.events[self.at + 1..].iter().map(|event| &event.kind)
    }

    /// What happened after `earlier`, up to and with this event.
    pub fn since(self, earlier: Self) -> impl DoubleEndedIterator<Item = &'a EventKind> + Clone {
        self.events[earlier.at + 1..=self.at].iter().map(|event| &event.kind)
    }

    /// The delivery that a client's event is about.
    pub fn handover_to(self, client: &str) -> Option<Handover<'a>> {
        let received = match self.kind() {
            EventKind::Received { queue, delivery_tag, .. } => Some((queue, delivery_tag)),
            _ => None,
        };
        self.back().find_map(|trail| match trail.kind() {
            EventKind::Broker(broker::Event::Delivered { copy, queue, conn, delivery_tag, .. })
                if **conn == *client && received.is_none_or(|received| received == (queue, delivery_tag)) =>
            {
                Some(Handover { trail, copy, queue })
            }
            _ => None,
        })
    }
}

impl Handover<'_> {
    /// How the queue has let go of this delivery since: by removing it, or with `Some(None)` by taking it back.
    fn ending(&self) -> Option<Option<Removal>> {
        self.trail.later().find_map(|kind| match kind {
            EventKind::Broker(broker::Event::Removed { copy, queue, cause }) if self.is(copy, queue) => {
                Some(Some(*cause))
            }
            EventKind::Broker(broker::Event::Requeued { copy, queue, .. }) if self.is(copy, queue) => {
                Some(None)
            }
            _ => None,
        })
    }

    fn is(&self, copy: &CopyId, queue: &Name) -> bool {
        copy == self.copy && queue == self.queue
    }

    pub fn is_unacked(&self) -> bool {
        self.ending().is_none()
    }

    pub fn was_removed_as(&self, cause: Removal) -> bool {
        self.ending() == Some(Some(cause))
    }
}
