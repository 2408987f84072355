//! A hash by which the search knows a state again. Consumers with the same settings are interchangeable.

use std::hash::Hasher;

use xxhash_rust::xxh3::xxh3_64;

use super::independence::Independence;
use crate::scenario::Consumer;
use crate::sim::{ClientProbe, World};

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

#[derive(Debug)]
pub struct Fingerprinter {
    /// For each client, the first slot that it could swap places with.
    classes: Vec<usize>,
    /// Class, own hash and slot, sorted: the order that does not depend on who is who.
    order: Vec<(usize, u64, usize)>,
    ranks: Vec<u64>,
    /// Whether two jobs with one number can differ in content or origin.
    jobs_vary: bool,
    counts_returns: bool,
    bytes: Bytes,
}

impl Fingerprinter {
    /// Without `facts` it tells consumers apart and counts every return.
    pub fn new(world: &World, facts: Option<&Independence>) -> Self {
        let scenario = world.scenario();
        let symmetric = facts.is_some() && !scenario.queues.iter().any(|queue| queue.exclusive);
        let nameless = |client: ClientProbe| {
            let consumer = client.consumer().filter(|_| symmetric)?;
            Some(Consumer { name: "".into(), ..consumer.clone() })
        };
        let settings: Vec<_> = world.probes().map(nameless).collect();
        let class_of = |slot: usize| {
            (0..slot).find(|other| settings[slot].is_some() && settings[*other] == settings[slot])
        };

        Self {
            classes: (0..settings.len()).map(|slot| class_of(slot).unwrap_or(slot)).collect(),
            order: Vec::new(),
            ranks: vec![0; settings.len()],
            jobs_vary: scenario.publishers.len() > 1
                || world.probes().any(|client| client.variants(true) > 1)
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
        for (slot, client) in world.probes().enumerate() {
            out.0.clear();
            client.write_state(out);
            self.order.push((self.classes[slot], out.finish(), slot));
        }
        self.order.sort_unstable();
        out.0.clear();
        for (rank, (_, hash, slot)) in (0..).zip(&self.order) {
            self.ranks[*slot] = rank;
            out.write_u64(*hash);
        }
        world.write_shared_state(self.jobs_vary, out);
        let conn_key = |conn: &str| match world.connection_owner(conn) {
            Some((id, dead)) => self.ranks[id.index()] << 8 | dead.map_or(0, |nth| nth as u64 + 1),
            None => u64::MAX,
        };
        world.broker().query_fingerprint_with(out, &conn_key, &|label| label.0, self.counts_returns);
        out.finish()
    }
}
