//! A hash of all that decides a world's future, and of nothing else.
//!
//! It leaves out time, history and delivery tags (each connection is first in, first out, so order stands
//! for them). Consumers with the same settings are interchangeable.

use std::hash::{Hash, Hasher};

use xxhash_rust::xxh3::xxh3_64;

use super::clients::client::{Client, Role};
use super::clients::consumer::Held;
use super::fifo::Fifo;
use super::ledger::jobs::Job;
use super::net::line::{Down, Line, Up, slot_of};
use super::{Independence, Slot, World};
use crate::scenario::{Confirms, Consumer};

/// Gathers bytes to hash in one go, which for a few hundred is much faster than streaming.
#[derive(Debug, Default)]
struct Bytes(Vec<u8>);

impl Hasher for Bytes {
    fn write(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    fn write_usize(&mut self, value: usize) {
        self.write_u32(value as u32);
    }

    fn finish(&self) -> u64 {
        xxh3_64(&self.0)
    }
}

impl Bytes {
    fn each<T: Clone>(&mut self, items: &Fifo<T>, write: impl Fn(&T, &mut Self)) {
        self.write_usize(items.len());
        items.iter().for_each(|item| write(item, self));
    }
}

#[derive(Debug)]
pub struct Fingerprinter {
    /// For each client, the first slot that it could swap places with.
    classes: Vec<Slot>,
    /// Class, own hash and slot, sorted: the order that does not depend on who is who.
    order: Vec<(Slot, u64, Slot)>,
    ranks: Vec<u64>,
    /// Whether two jobs with one number can differ in content or origin.
    jobs_vary: bool,
    counts_returns: bool,
    bytes: Bytes,
}

impl Fingerprinter {
    /// Without `facts` it tells consumers apart and counts every return.
    pub fn new(world: &World, facts: Option<&Independence>) -> Self {
        let scenario = &world.scenario;
        let symmetric = facts.is_some() && !scenario.queues.iter().any(|queue| queue.exclusive);
        let nameless = |slot: Slot| {
            let consumer = world.clients[slot].as_consumer().filter(|_| symmetric)?;
            Some(Consumer { name: "".into(), ..(*consumer.settings).clone() })
        };
        let settings: Vec<_> = (0..world.clients.len()).map(nameless).collect();
        let class_of = |slot: Slot| {
            (0..slot).find(|other| settings[slot].is_some() && settings[*other] == settings[slot])
        };
        let mut publishers = world.clients.iter().filter_map(|client| client.as_publisher());
        Self {
            classes: (0..settings.len()).map(|slot| class_of(slot).unwrap_or(slot)).collect(),
            order: Vec::new(),
            ranks: vec![0; settings.len()],
            jobs_vary: scenario.publishers.len() > 1
                || publishers.any(|publisher| publisher.recipe.variants(true) > 1)
                || scenario
                    .consumers
                    .iter()
                    .any(|consumer| consumer.forward.is_some() || consumer.reply.is_some()),
            counts_returns: facts.is_none_or(|facts| !facts.returns_are_few),
            bytes: Bytes::default(),
        }
    }

    pub fn of(&mut self, world: &World) -> u64 {
        let out = &mut self.bytes;
        self.order.clear();
        for (slot, client) in world.clients.iter().enumerate() {
            out.0.clear();
            write_client(client, out);
            self.order.push((self.classes[slot], out.finish(), slot));
        }
        self.order.sort_unstable();
        out.0.clear();
        for (rank, (_, hash, slot)) in (0..).zip(&self.order) {
            self.ranks[*slot] = rank;
            out.write_u64(*hash);
        }
        for disk in &world.disks {
            (disk.stores.len(), disk.replicas_down.len()).hash(out);
        }
        (world.broker_back.is_some(), world.needs_declaring, world.jobs.live.len()).hash(out);
        world.jobs.live.values().for_each(|job| write_job(job, self.jobs_vary, out));
        world.jobs.recorded_ids.len().hash(out);
        if !world.jobs.recorded_ids.is_empty() {
            world.jobs.recorded_ids.iter().for_each(|key| key.hash(out));
        }
        let conn_key = |conn: &str| {
            let Some(slot) = slot_of(conn) else { return u64::MAX };
            let dead = world.clients[slot].line.dead.iter().position(|dead| *dead.conn == *conn);
            self.ranks[slot] << 8 | dead.map_or(0, |index| index as u64 + 1)
        };
        world.broker.query_fingerprint_with(out, &conn_key, self.counts_returns);
        out.finish()
    }
}

fn write_job(job: &Job, with_content: bool, out: &mut Bytes) {
    (job.no(), job.refusals, job.given_up).hash(out);
    job.forwards.iter().for_each(|forward| forward.hash(out));
    if with_content {
        let message = &job.message;
        (&job.id, &message.exchange, &message.routing_key, &message.body, &message.properties.message_id)
            .hash(out);
    }
    // Nothing more can happen to the others.
    for leg in job.legs.iter().filter(|leg| leg.copies > 0 || job.upstream > 0) {
        (&leg.queue, leg.work_runs > 0, leg.attempts, leg.recorded, leg.discarded).hash(out);
    }
}

fn write_client(client: &Client, out: &mut Bytes) {
    write_line(&client.line, out);
    match &client.role {
        Role::Publisher(publisher) => {
            let in_batch =
                if publisher.settings().confirms == Confirms::Batch { publisher.in_batch } else { 0 };
            (publisher.unprompted, in_batch).hash(out);
            out.each(&publisher.unsent, |(job, _), out| job.hash(out));
            out.each(&publisher.retries, |(job, _), out| job.hash(out));
            out.each(&publisher.unconfirmed, |waiting, out| (waiting.job, waiting.returned).hash(out));
        }
        Role::Consumer(consumer) => {
            let write_held = |held: &Held, out: &mut Bytes| {
                (&held.delivery.copy, &held.delivery.queue, held.needs_ack, held.worked).hash(out);
            };
            (consumer.task.map(|task| task.stage), consumer.failing.next).hash(out);
            out.each(&consumer.kept, write_held);
            out.each(&consumer.inbox, write_held);
            if consumer.settings.confirms_forwards() {
                out.each(&consumer.forwards.unanswered, |forward, out| forward.hash(out));
                out.each(&consumer.forwards.withheld, |it, out| (it.job, &it.queue, it.how).hash(out));
                out.each(&consumer.forwards.refused, |job, out| job.hash(out));
            }
        }
    }
}

fn write_line(line: &Line, out: &mut Bytes) {
    (line.health, line.back.is_some(), line.dead.len()).hash(out);
    line.dead.iter().for_each(|dead| dead.silent.hash(out));
    line.connection.as_ref().map(|connection| connection.channel_open).hash(out);
    if let Some(connection) = &line.connection {
        out.each(&connection.unanswered, |(_, job), out| job.hash(out));
    }
    out.each(&line.up, |packet, out| match &packet.frame {
        Up::Publish { message, .. } => (0u8, message.label).hash(out),
        Up::Settle(settle) => (1u8, settle.job, &settle.queue, settle.how).hash(out),
    });
    out.each(&line.down, |packet, out| match &packet.frame {
        Down::Deliver { delivery, .. } => (0u8, &delivery.copy, &delivery.queue).hash(out),
        Down::Confirm { job, accepted } => (1u8, job, accepted).hash(out),
        Down::Return { job, .. } => (2u8, job).hash(out),
        Down::Close { offender, .. } => (3u8, offender).hash(out),
    });
}
