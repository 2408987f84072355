//! Keeps the ledger's readers in step with the broker's streams, and with what consumers remember.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::line::Down;
use super::{Host, Network};
use crate::broker::{CopyId, Event, FieldValue, Name, Outbox, Reader, Reply, Start, StreamEvent};
use crate::scenario::Consumer;
use crate::sim::clients::Clients;
use crate::sim::clients::client::{Client, Role};
use crate::sim::ledger::readers::Readers;
use crate::sim::{Actor, ClientId};

/// Each stream that has had a message or a reader.
pub type Streams = Rc<BTreeMap<Name, Rc<Readers>>>;

fn open<'a>(streams: &'a mut Streams, queue: &Name) -> &'a mut Readers {
    let new = || Rc::new(Readers::new(queue.clone()));
    Rc::make_mut(Rc::make_mut(streams).entry(queue.clone()).or_insert_with(new))
}

fn simulated_reader(client: &Client) -> Reader {
    Reader { client: client.line.origin.first_name.clone(), nth: 0 }
}

impl Host {
    /// The least offset that a reader may still be sent on the connection that it has now.
    pub fn reader_position(&self, queue: &str, reader: &Reader, clients: &Clients) -> Option<u64> {
        let subscription = self.streams.get(queue)?.all.get(reader)?.subscription.as_ref()?;
        let client = self.client_of(&subscription.client).map(|id| &clients[id]);
        let is_lost = client.is_some_and(|client| client.line.conn().as_ref() != Some(&subscription.client));
        self.broker.query_stream_position(queue, subscription).filter(|_| !is_lost)
    }

    /// Where a simulated consumer would start if it connected now.
    pub fn reader_restart(&self, queue: &str, client: &Client) -> Option<u64> {
        let consumer = client.as_consumer()?;
        self.broker.query_stream_start(queue, consumer.offsets.start(queue, &consumer.settings))
    }
}

impl Network<'_> {
    /// A simulated consumer or a program is the same reader on all its connections.
    fn reader_behind(&self, subscription: &Rc<Reader>) -> Rc<Reader> {
        match (self.host.client_of(&subscription.client), self.host.programs.owner_of(&subscription.client)) {
            (Some(id), _) => Rc::new(simulated_reader(&self.clients[id])),
            (_, Some(id)) => {
                Rc::new(Reader { client: self.host.programs[id].name.clone(), ..**subscription })
            }
            (None, None) => subscription.clone(),
        }
    }

    /// Has each delivery from a stream name its reader as the ledger does.
    pub(super) fn name_readers(&self, Outbox { events, frames, rewritten, .. }: &mut Outbox) {
        let of_events = events.iter_mut().filter_map(|event| match event {
            Event::Delivered { copy, .. } | Event::Removed { copy, .. } => Some(copy),
            _ => None,
        });
        let of_frames = frames.iter_mut().filter_map(|frame| match &mut frame.reply {
            Reply::BasicDeliver { delivery, .. } => Some(&mut delivery.copy),
            _ => None,
        });
        let copies = of_events.chain(of_frames).chain(rewritten.iter_mut().map(|(copy, _)| copy));
        for reader in copies.filter_map(|copy| copy.reader.as_mut()) {
            *reader = self.reader_behind(reader);
        }
    }

    pub(super) fn name_reader(&self, what: &mut StreamEvent) {
        if let StreamEvent::Subscribed { reader, .. } | StreamEvent::Unsubscribed { reader, .. } = what {
            *reader = self.reader_behind(reader);
        }
    }

    pub(super) fn account_stream(&mut self, queue: &Name, what: &StreamEvent) {
        match *what {
            StreamEvent::Appended { ref copy, offset } => {
                open(&mut self.host.streams, queue).append(offset, copy, self.turn.jobs, self.turn.effects);
                self.turn.effects.streams_grown.push(queue.clone());
            }
            StreamEvent::Trimmed { start, .. } => {
                open(&mut self.host.streams, queue).start = start;
                self.turn.effects.streams_grown.push(queue.clone());
            }
            StreamEvent::Gone { start, end, cause } => {
                open(&mut self.host.streams, queue).end(start..end, cause, self.turn.jobs, self.turn.effects);
                self.turn.effects.streams_grown.push(queue.clone());
            }
            // Where a program will start is known only once it does.
            StreamEvent::Subscribed { reader: ref subscription, offset, is_filtered } => {
                let reader = self.reader_behind(subscription);
                let readers = open(&mut self.host.streams, queue);
                let ahead = readers.subscribe(&reader, subscription).ahead;
                let is_simulated = self.clients.id(&reader.client).is_some();
                if !is_filtered {
                    readers.move_to(
                        &reader,
                        if is_simulated { offset.min(ahead) } else { offset },
                        self.turn.jobs,
                        self.turn.effects,
                    );
                }
            }
            // A client on a socket says nothing of whether it will be back.
            StreamEvent::Unsubscribed { ref reader, .. }
                if self.host.outside.id_of(&reader.client).is_some() =>
            {
                open(&mut self.host.streams, queue).remove(reader, self.turn.jobs, self.turn.effects);
            }
            StreamEvent::Unsubscribed { ref reader, offset } => {
                let reader = self.reader_behind(reader);
                open(&mut self.host.streams, queue).all.entry(reader).and_modify(|it| it.left_at = offset);
            }
        }
    }

    pub(super) fn account_reading(&mut self, queue: &Name, copy: &CopyId) {
        self.host.streams[queue].deliver(copy, self.turn.jobs, self.turn.effects);
    }

    /// At the end of a step, moves each simulated reader that it concerned past what that can no longer be sent.
    pub fn follow_readers(&mut self) {
        let mut grown = std::mem::take(&mut self.turn.effects.streams_grown);
        grown.dedup();
        for queue in grown.drain(..) {
            let readers = self.host.streams.get(&queue).into_iter().flat_map(|readers| readers.all.keys());
            for id in Vec::from_iter(readers.filter_map(|reader| self.clients.id(&reader.client))) {
                self.follow(id, &queue);
            }
        }
        self.turn.effects.streams_grown = grown;
        for at in 0..self.turn.effects.touched.len() {
            if let Actor::Client(id) = self.turn.effects.touched[at]
                && let Some(settings) = self.clients[id].as_consumer().map(|it| it.settings.clone())
            {
                settings.queues.iter().for_each(|queue| self.follow(id, queue));
            }
        }
    }

    fn follow(&mut self, id: ClientId, queue: &Name) {
        let (client, reader) = (&self.clients[id], simulated_reader(&self.clients[id]));
        let known = self.host.streams.get(queue).and_then(|readers| readers.all.get_key_value(&reader));
        let Some(((reader, progress), restart)) = known.zip(self.host.reader_restart(queue, client)) else {
            return;
        };
        let position = self.host.reader_position(queue, reader, self.clients);
        let ahead = position.map_or(restart, |position| position.min(restart));
        self.turn.effects.work += 1;
        if ahead != progress.ahead && self.clients.id(&client.line.name) == Some(id) {
            let reader = reader.clone();
            open(&mut self.host.streams, queue).move_to(&reader, ahead, self.turn.jobs, self.turn.effects);
        }
    }

    /// An edit has taken a consumer or a program off all streams but these.
    pub fn stop_reading(&mut self, client: &Name, remaining: &[Name]) {
        let streams = self.host.streams.iter().filter(|(queue, _)| !remaining.contains(queue));
        let readers = streams.flat_map(|(queue, readers)| {
            readers.all.keys().filter(|it| it.client == *client).map(move |it| (queue.clone(), it.clone()))
        });
        for (queue, reader) in Vec::from_iter(readers) {
            open(&mut self.host.streams, &queue).remove(&reader, self.turn.jobs, self.turn.effects);
        }
    }

    /// Has a consumer's next subscription to a stream start at its `stream_offset`, whatever it has read.
    pub fn start_afresh(&mut self, id: ClientId, queue: &Name) {
        let reader = simulated_reader(&self.clients[id]);
        if self.host.streams.contains_key(queue)
            && let Some(progress) = open(&mut self.host.streams, queue).all.get_mut(&reader)
        {
            progress.subscription = None;
        }
        let (Client { role: Role::Consumer(consumer), line }, _) = self.open(id) else { return };
        let on_the_wire = line.down.iter().filter_map(|packet| match &packet.frame {
            Down::Deliver { delivery, .. } => Some(delivery),
            _ => None,
        });
        let deliveries = consumer.held().map(|held| &held.delivery).chain(on_the_wire);
        let latest = deliveries.filter(|it| it.queue == *queue).map(|it| it.delivery_tag).max();
        consumer.offsets.outdated_through = consumer.offsets.outdated_through.max(latest.unwrap_or(0));
        consumer.offsets.forget(queue);
    }

    /// A consumer's `x-stream-offset`, if the queue is a stream. On the same connection it goes on where it was.
    pub(super) fn stream_offset(
        &self,
        id: ClientId,
        queue: &Name,
        settings: &Consumer,
    ) -> Option<FieldValue> {
        self.host.broker.query_stream_start(queue, Start::Next)?;
        let client = &self.clients[id];
        let position = self.host.reader_position(queue, &simulated_reader(client), self.clients);
        let after_kept = || Some(client.as_consumer()?.offsets.kept(queue, settings)? + 1);
        Some(position.or_else(after_kept).map_or(settings.stream_offset.0.clone(), |at| (at as i64).into()))
    }
}
