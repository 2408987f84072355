//! A stream's log, and how far each of its readers has got.

use std::collections::BTreeSet;
use std::rc::Rc;

use crate::broker::pack::{Pack, Unpack};
use crate::broker::{Reader, StreamStatus};
use crate::sim::{Symptom, World};

#[derive(Clone, Debug, Default, PartialEq, Eq, Pack, Unpack)]
pub struct StreamView {
    pub status: StreamStatus,
    /// In order of name.
    pub readers: Vec<ReaderView>,
}

#[derive(Clone, Debug, PartialEq, Eq, Pack, Unpack)]
pub struct ReaderView {
    pub reader: Rc<Reader>,
    pub is_subscribed: bool,
    pub is_simulated: bool,
    /// The offset from which it is sent more. For a simulated consumer that is away, that is where it would start again.
    pub position: u64,
    /// How many messages have been written from there on.
    pub behind: u64,
    /// The offset in a simulated consumer's own store.
    pub kept: Option<u64>,
    /// How many messages retention has deleted before it did their work.
    pub missed: u64,
}

impl World {
    /// `None` for another type of queue. It lists up to `limit` of the newest messages.
    pub fn stream(&self, name: &str, limit: usize) -> Option<StreamView> {
        let (host, status) = (self.host(), self.broker().query_stream(name, limit)?);
        let Some(all) = host.streams().get(name) else { return Some(StreamView { status, readers: vec![] }) };
        let readers = all.all.iter().map(|(reader, progress)| {
            let client = self.clients().named(&reader.client);
            let subscribed = host.reader_position(name, reader, self.clients());
            let position = subscribed.or_else(|| host.reader_restart(name, client?));
            let position = position.unwrap_or(progress.left_at);
            let consumer = client.and_then(|client| client.as_consumer());
            ReaderView {
                reader: reader.clone(),
                is_subscribed: subscribed.is_some(),
                is_simulated: client.is_some(),
                position,
                behind: all.count_from(position),
                kept: consumer.and_then(|it| it.offsets.kept(name, &it.settings)),
                missed: progress.missed,
            }
        });
        Some(StreamView { readers: readers.collect(), status })
    }

    pub(super) fn overtaken_readers(&self) -> impl Iterator<Item = Symptom> {
        let has_limit = |queue| self.broker().query_settings(queue)?.retention.filter(|it| it.has_limit());
        let streams = self.host().streams().iter().filter(move |(queue, _)| has_limit(queue).is_some());
        streams.flat_map(move |(queue, readers)| {
            // One instance speaks for its fleet.
            let mut cards = BTreeSet::new();
            let is_first = move |(reader, _): &(&Rc<Reader>, _)| {
                self.clients().named(&reader.client).is_none_or(|it| cards.insert(&it.line.origin.card))
            };
            readers.all.iter().filter(|(_, progress)| progress.missed > 0).filter(is_first).map(
                |(reader, progress)| Symptom::Overtaken {
                    queue: queue.clone(),
                    reader: reader.clone(),
                    count: progress.missed,
                },
            )
        })
    }
}
