//! A hash by which the search knows a state again.
//!
//! Consumers with the same settings are interchangeable, and so are jobs with the same content.

use std::hash::{Hash, Hasher};

use xxhash_rust::xxh3::xxh3_64;

use super::rules::Rules;
use crate::check::flows::{BodyRules, HashedIds, are_equal};
use crate::sim::{ClientProbe, JobNo, World};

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

/// What a fingerprint may leave out.
#[derive(Clone, Copy)]
pub struct Likeness<'a> {
    pub bodies: &'a BodyRules,
    /// No message comes back often enough to reach a delivery limit.
    pub returns_are_few: bool,
    /// Order is in question, so it matters which of two equal consumers has made a job.
    pub senders_differ: bool,
}

pub struct Fingerprinter<'a> {
    /// Without it, every consumer and job is told apart, and every return is counted.
    likeness: Option<Likeness<'a>>,
    /// Some exchange routes by an id, so that jobs are told apart by those too.
    hashes_ids: bool,
    /// For each client, the first that it could swap places with.
    classes: Vec<usize>,
    /// Class, own hash and index, sorted: an order of the clients that does not depend on who is who.
    clients: Vec<(usize, u64, usize)>,
    ranks: Vec<u64>,
    /// The live jobs, sorted by the hash of their content.
    jobs: Vec<(u64, JobNo)>,
    bytes: Bytes,
}

impl<'a> Fingerprinter<'a> {
    pub fn new(world: &World, likeness: Option<Likeness<'a>>) -> Self {
        // An exclusive queue belongs to one consumer, however like the others it is. So does a place in a stream.
        let makes_jobs =
            world.scenario().consumers.iter().any(|it| it.forward.is_some() || it.reply.is_some());
        let symmetric = likeness.is_some_and(|it| !(it.senders_differ && makes_jobs))
            && !world.scenario().queues.iter().any(|queue| queue.exclusive || queue.is_stream());
        let class_of = |client: ClientProbe| {
            let is_twin = |other: &ClientProbe| {
                other.consumer().zip(client.consumer()).is_some_and(|(a, b)| are_equal(a, b))
            };
            world.probes().find(|other| symmetric && is_twin(other)).unwrap_or(client).id().index()
        };
        let classes: Vec<_> = world.probes().map(class_of).collect();
        Self {
            likeness,
            hashes_ids: HashedIds::of(world.scenario().exchanges.iter().filter_map(|it| it.hashed())).any(),
            ranks: vec![0; classes.len()],
            classes,
            clients: Vec::new(),
            jobs: Vec::new(),
            bytes: Bytes::default(),
        }
    }

    pub fn of(&mut self, world: &World, rules: &Rules) -> u64 {
        self.sort_jobs(world);
        let job_key = |job: JobNo| {
            self.jobs.iter().position(|(_, live)| *live == job).map_or(u32::MAX, |rank| rank as u32)
        };
        let out = &mut self.bytes;
        self.clients.clear();
        for (index, client) in world.probes().enumerate() {
            out.0.clear();
            client.write_state(&job_key, out);
            rules.may_fail_freely(client).hash(out);
            rules.lateness(client).for_each(|is_late| is_late.hash(out));
            self.clients.push((self.classes[index], out.finish(), index));
        }
        self.clients.sort_unstable();
        out.0.clear();
        let mut rank = 0;
        for (place, &(class, hash, index)) in self.clients.iter().enumerate() {
            // Twins in the same state share a rank, so that their order in a queue's line does not count. That
            // is safe only if the broker knows nothing else of them: no second line, and no dead connection.
            let is_repeat =
                place > 0 && (self.clients[place - 1].0, self.clients[place - 1].1) == (class, hash);
            let is_plain = |it: ClientProbe| {
                it.dead_connections().len() == 0 && it.consumer().is_some_and(|it| it.queues.len() == 1)
            };
            if !(is_repeat && world.probes().nth(index).is_some_and(is_plain)) {
                rank = place as u64;
            }
            self.ranks[index] = rank;
            out.write_u64(hash);
        }
        for (content, job) in &self.jobs {
            out.write_u64(*content);
            world.write_job_state(*job, &job_key, out);
        }
        world.write_host_state(out);
        let conn_key = |conn: &str| match world.connection_owner(conn) {
            Some((id, dead)) => self.ranks[id.index()] << 8 | dead.map_or(0, |nth| nth as u64 + 1),
            None => u64::MAX,
        };
        let counts_returns = self.likeness.is_none_or(|it| !it.returns_are_few);
        world.broker().query_fingerprint_with(
            out,
            &conn_key,
            &|label| job_key(label.into()).into(),
            counts_returns,
        );
        out.finish()
    }

    fn sort_jobs(&mut self, world: &World) {
        self.jobs.clear();
        for (job, message, id, origin) in world.live_jobs() {
            let (out, properties) = (&mut self.bytes, &message.properties);
            out.0.clear();
            (&message.exchange, &message.routing_key).hash(out);
            // A publisher gives all its jobs the same properties. A forward takes these from its source.
            match origin.and_then(|id| world.probe(id).publisher()) {
                Some(_) => origin.hash(out),
                None => (properties.delivery_mode, properties.priority, &properties.reply_to).hash(out),
            }
            properties.message_id.as_ref().filter(|set| *set != id).hash(out);
            if self.hashes_ids {
                (&properties.message_id, &properties.correlation_id).hash(out);
            }
            match self.likeness {
                Some(Likeness { bodies, .. }) if bodies.reads_anything() => {
                    bodies.traits(&message.body.text()).hash(out)
                }
                Some(_) => {}
                None => (job, message.body.as_bytes()).hash(out),
            }
            self.jobs.push((out.finish(), job));
        }
        self.jobs.sort_unstable();
    }
}
