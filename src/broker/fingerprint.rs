//! A hash of the state that matters, so that a search knows where it has been.

use std::hash::{Hash, Hasher};

use super::channel::{Channel, ChannelId, Unacked};
use super::delayed::Kept;
use super::queue::{Consumer, Entry, Queue};
use super::{Broker, Delay, Label, Millis, Name, Ordered, QueueType};

/// A quick hash of short input that is the same on every platform.
#[derive(Default)]
struct Mixer(u64);

impl Hasher for Mixer {
    fn finish(&self) -> u64 {
        self.0
    }

    fn write(&mut self, bytes: &[u8]) {
        for chunk in bytes.chunks(8) {
            self.write_u64(chunk.iter().fold(0, |word, byte| word << 8 | u64::from(*byte)));
        }
    }

    /// SplitMix64's step.
    fn write_u64(&mut self, word: u64) {
        let mut mixed = (self.0 ^ word).wrapping_add(0x9e37_79b9_7f4a_7c15);
        mixed = (mixed ^ mixed >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        self.0 = mixed ^ mixed >> 31;
    }

    fn write_u32(&mut self, word: u32) {
        self.write_u64(word.into());
    }

    fn write_usize(&mut self, word: usize) {
        self.write_u64(word as u64);
    }
}

pub fn digest(value: &impl Hash) -> u64 {
    let mut mixer = Mixer::default();
    value.hash(&mut mixer);
    mixer.finish()
}

/// For parts whose order is an accident of history.
fn sum(digests: impl Iterator<Item = u64>) -> u64 {
    digests.fold(0, u64::wrapping_add)
}

struct Fingerprinter<'a> {
    broker: &'a Broker,
    conn_key: &'a dyn Fn(&str) -> u64,
    label_key: &'a dyn Fn(Label) -> u64,
    counts_returns: bool,
    /// Failures beyond this many are past every delivery limit, and so are all alike.
    most_failures: u32,
}

impl Fingerprinter<'_> {
    fn channel_key(&self, id: ChannelId) -> u64 {
        let channel = &self.broker.context.channels[id];
        digest(&((self.conn_key)(&channel.conn), u64::from(channel.number)))
    }

    fn entry(&self, queue: &Queue, entry: &Entry) -> u64 {
        let has_limit = queue.settings.delivery_limit.is_some();
        let returns = match self.broker.context.version.counts_only_failures() {
            _ if !self.counts_returns => 0,
            // A dead letter takes its failures along to the next queue's limit.
            true if has_limit || queue.settings.dead_letter_exchange.is_some() => {
                entry.failures().min(self.most_failures)
            }
            false if has_limit => entry.returns,
            _ => 0,
        };
        let expires = u64::from(entry.expires_at != Millis::NEVER)
            + u64::from(entry.expires_at <= self.broker.context.now);
        let mut mixer = Mixer(digest(&(self.label_key)(entry.message.label)));
        mixer.write_u64(u64::from(returns) << 16 | u64::from(entry.band()) << 8 | expires);
        // A message that has been through a delayed exchange is not delayed again.
        if let Delay::For(_) = Delay::of(&entry.message) {
            mixer.write_u64(1);
        }
        if let Some(trail) = entry.trail.as_ref().filter(|trail| trail.first_queue.is_some()) {
            mixer.write_u32(entry.message.retry_count());
            (&trail.first_queue, &trail.reached, &entry.message.routing_key).hash(&mut mixer);
            trail.deaths.iter().for_each(|death| (&death.queue, death.reason).hash(&mut mixer));
        }
        if let Some(unstored) = queue.unstored.get(entry.serial()) {
            let publisher =
                unstored.channel.filter(|id| self.broker.context.awaits_answer(*id, entry.serial()));
            (queue.unstored.rank(entry.serial()), publisher.map(|id| self.channel_key(id))).hash(&mut mixer);
        }
        mixer.finish()
    }

    fn delayed(&self, exchange: &Name, batch: &Ordered<Kept>) -> u64 {
        let mut mixer = Mixer(digest(exchange));
        for Kept { entry, delay_ms, terms, .. } in batch.values() {
            let is_synced = entry.place <= self.broker.delayed.synced_through;
            ((self.label_key)(entry.message.label), delay_ms, terms, is_synced).hash(&mut mixer);
            (entry.trail.as_ref().map(|trail| &trail.first_queue), &entry.message.routing_key)
                .hash(&mut mixer);
            entry.deaths().iter().for_each(|death| (&death.queue, death.reason).hash(&mut mixer));
        }
        mixer.finish()
    }

    fn consumer(&self, consumer: &Consumer) -> u64 {
        let terms =
            u64::from(consumer.prefetch) << 32 | u64::from(consumer.credit) << 8 | u64::from(consumer.no_ack);
        digest(&(self.channel_key(consumer.channel), terms, consumer.priority as u64, consumer.standing))
    }

    fn queue(&self, queue: &Queue) -> u64 {
        let mut mixer = Mixer(queue.declared_digest);
        let of_quorum = queue.quorum().map(|quorum| [&quorum.outbound.letters, &queue.unstored]);
        for part in [queue.ready.by_place()].into_iter().chain(of_quorum.into_iter().flatten()) {
            part.values().for_each(|entry| mixer.write_u64(self.entry(queue, entry)));
            mixer.write_u64(part.len());
        }
        for (_, entry) in queue.quorum().into_iter().flat_map(|quorum| quorum.delayed.iter()) {
            mixer.write_u64(self.entry(queue, entry));
        }
        let consumers = &queue.consumers;
        if let Some(stream) = queue.stream() {
            let consumer_key = |serial| consumers.get(serial).map_or(0, |it| self.channel_key(it.channel));
            stream.fingerprint(queue, |entry| self.entry(queue, entry), consumer_key, &mut mixer);
        }
        for consumer in consumers.line.iter().filter_map(|(_, serial)| consumers.get(*serial)) {
            mixer.write_u64(self.channel_key(consumer.channel));
        }
        let all = consumers.all.iter().map(|consumer| self.consumer(consumer));
        if queue.settings.single_active_consumer {
            all.for_each(|consumer| mixer.write_u64(consumer));
        } else {
            mixer.write_u64(sum(all));
        }
        let owner = queue.declared.owner.map(|owner| (self.conn_key)(&self.broker.connections[owner].name));
        mixer.write_u64(owner.unwrap_or(0));
        mixer.write_u64(consumers.active().map_or(0, |active| self.channel_key(active.channel)));
        let [replicas, refusing, tried] = queue.quorum().map_or([0; 3], |quorum| {
            [quorum.replicas_up, quorum.refusing_through.is_some().into(), quorum.outbound.tried as u8]
        });
        let will_auto_delete = queue.had_consumers && queue.declared.auto_delete;
        mixer.write(&[queue.ready.turn.unwrap_or(0), replicas, refusing, will_auto_delete.into(), tried]);
        mixer.finish()
    }

    fn unacked(&self, unacked: &Unacked) -> u64 {
        let held = self
            .broker
            .queues
            .get(unacked.queue)
            .and_then(|queue| Some((queue, queue.held.get(unacked.serial)?)));
        let Some((queue, entry)) = held else { return 0 };
        let consumer = unacked.consumer.as_ref().map(|(serial, _)| queue.consumers.get(*serial).is_some());
        // A classic queue would put it back among the others where it was.
        let position = (queue.settings.queue_type == QueueType::Classic).then(|| {
            let held_before = queue.held.values().filter(|other| other.place < entry.place).count() as u64;
            held_before + queue.ready.by_place().rank(entry.place)
        });
        digest(&(queue.declared_digest, self.entry(queue, entry), consumer, position))
    }

    fn channel(&self, id: ChannelId, channel: &Channel) -> u64 {
        let mut mixer = Mixer(self.channel_key(id));
        let modes = u64::from(channel.confirms) | u64::from(channel.reply_consumer.is_some()) << 1;
        mixer.write_u64(
            u64::from(channel.prefetch_count) << 32 | u64::from(channel.limiter.limit) << 16 | modes,
        );
        if channel.limiter.limit > 0 {
            mixer.write_u64(channel.limiter.volume as u64);
        }
        channel.unacked.values().for_each(|unacked| mixer.write_u64(self.unacked(unacked)));
        if let Some(transaction) = &channel.transaction {
            (transaction.committing, transaction.failed).hash(&mut mixer);
            transaction
                .publishes
                .iter()
                .for_each(|publish| (self.label_key)(publish.entry.message.label).hash(&mut mixer));
            for (verdict, settled) in &transaction.settlements {
                (verdict, sum(settled.iter().map(|unacked| self.unacked(unacked)))).hash(&mut mixer);
            }
        }
        for (_, queue) in self.broker.queues.iter() {
            if let Some(through) = queue.quorum().and_then(|quorum| quorum.refusing_through) {
                channel
                    .enqueuing
                    .iter()
                    .any(|(serial, since)| *serial == queue.serial && *since <= through)
                    .hash(&mut mixer);
            }
        }
        mixer.finish()
    }
}

impl Broker {
    /// Hashes all that decides where messages go from here, and nothing else: no time, tag, sequence
    /// number, total, `redelivered` flag or `x-death` count. Messages are told apart by `label_key` and
    /// their first queue, and connections (with their channels and consumers) by `conn_key` alone, so that a
    /// search can treat interchangeable jobs and clients as one. It is meant for a broker that holds little.
    ///
    /// Without `counts_returns` it leaves out how often quorum queues have had each message back.
    pub fn query_fingerprint_with<H: Hasher>(
        &self,
        hasher: &mut H,
        conn_key: &impl Fn(&str) -> u64,
        label_key: &impl Fn(Label) -> u64,
        counts_returns: bool,
    ) {
        let limits = self.queues.iter().filter_map(|(_, queue)| queue.settings.delivery_limit);
        let most_failures =
            limits.max().map_or(0, |limit| u32::try_from(limit.saturating_add(1)).unwrap_or(u32::MAX));
        let parts = Fingerprinter { broker: self, conn_key, label_key, counts_returns, most_failures };
        hasher.write_u64(self.exchanges.digest.wrapping_add(self.policies.digest()));
        hasher.write_u64(sum(self
            .connections
            .iter()
            .map(|(_, connection)| digest(&conn_key(&connection.name)))));
        self.delayed
            .batches()
            .for_each(|(exchange, _, batch)| hasher.write_u64(parts.delayed(exchange, batch)));
        hasher.write_u64(sum(self.queues.iter().map(|(_, queue)| parts.queue(queue))));
        hasher.write_u64(sum(self.context.channels.iter().map(|(id, channel)| parts.channel(id, channel))));
    }
}
