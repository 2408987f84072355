//! The offsets that a consumer keeps in a store of its own, which outlasts a crash.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::consumer::Held;
use crate::broker::pack::{Pack, Unpack};
use crate::broker::{Delivery, Name, STREAM_OFFSET, Start};
use crate::scenario::{Consumer, KeepOffset};
use crate::sim::EventKind;
use crate::sim::turn::Turn;

#[derive(Clone, Debug, Default, Pack, Unpack)]
pub struct Offsets {
    /// By stream. A consumer that has never kept one, as most have not, pays nothing for a clone.
    kept: Option<Rc<BTreeMap<Name, u64>>>,
    /// The deliveries up to this tag came before it was told to start afresh, and their offsets are not kept.
    pub outdated_through: u64,
}

/// `None` unless it comes from a stream.
pub fn offset_of(delivery: &Delivery) -> Option<u64> {
    delivery.copy.reader.as_ref()?;
    delivery.message.properties.headers.as_ref()?.get(STREAM_OFFSET)?.as_int()?.try_into().ok()
}

impl Held {
    /// Whether its offset is to be kept at this point of its handling.
    pub fn is_kept(&self, when: KeepOffset, settings: &Consumer) -> bool {
        settings.keep_offset == when && self.delivery.copy.reader.is_some()
    }
}

impl Offsets {
    pub fn iter(&self) -> impl Iterator<Item = (&Name, &u64)> {
        self.kept.as_deref().into_iter().flatten()
    }

    pub fn kept(&self, stream: &str, settings: &Consumer) -> Option<u64> {
        self.kept.as_ref().filter(|_| settings.keep_offset != KeepOffset::Never)?.get(stream).copied()
    }

    /// Where a new connection starts.
    pub fn start(&self, stream: &str, settings: &Consumer) -> Start {
        self.kept(stream, settings).map_or(settings.stream_offset.start(), |kept| Start::Offset(kept + 1))
    }

    /// It keeps the highest that it has seen.
    pub fn keep(&mut self, Held { delivery, .. }: &Held, client: &Name, turn: &mut Turn) {
        let Some(offset) = offset_of(delivery).filter(|_| delivery.delivery_tag > self.outdated_through)
        else {
            return;
        };
        let (kept, queue) = (Rc::make_mut(self.kept.get_or_insert_default()), delivery.queue.clone());
        if kept.get(&queue) < Some(&offset) {
            kept.insert(queue.clone(), offset);
            let kept = || EventKind::KeptOffset { client: client.clone(), queue, offset };
            turn.effects.emit(Some(delivery.copy.label.into()), kept);
        }
    }

    pub fn forget(&mut self, stream: &str) {
        self.kept.as_mut().map(|kept| Rc::make_mut(kept).remove(stream));
    }
}
