//! The messages that a publisher's templates can give, and which of them fare alike.

use std::collections::{BTreeMap, BTreeSet};

use super::HashedIds;
use super::reach::{Board, Reach};
use crate::broker::{Message, Name};
use crate::scenario::{Piece, Publisher, Template};

/// At most this many texts of one template are looked at.
const MOST_TEXTS: u32 = 1024;
/// At most this many messages that fare differently are tried for one job.
pub const MOST_VARIANTS: usize = 64;

/// The texts that a template gives for one job, in the order in which a variant numbers them.
pub fn texts(template: &Name, job: u32) -> impl Iterator<Item = Name> + use<> {
    let template = Template::parse(template);
    (0..template.variants().min(MOST_TEXTS)).map(move |mut variant| {
        template.render(job.into(), &mut |options| {
            let chosen = variant % options;
            variant /= options;
            chosen
        })
    })
}

pub fn counts_jobs(template: &Name) -> bool {
    Template::parse(template).0.contains(&Piece::Counter)
}

/// How many texts the routing key, the message id and the body each have. A variant numbers them in that order,
/// and the correlation id after them.
pub fn sizes(publisher: &Publisher) -> [u32; 3] {
    let size = |template: &Name| Template::parse(template).variants();
    [
        size(&publisher.routing_key),
        publisher.properties.message_id.as_ref().map_or(1, size),
        size(&publisher.body.0),
    ]
}

pub fn has_unread_texts(template: &Name) -> bool {
    Template::parse(template).variants() > MOST_TEXTS
}

/// Where one routing key leads, with whichever ids are hashed.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Routing {
    /// What follows from each queue that it is routed to. If there is none, the one key is `None`.
    pub targets: BTreeMap<Option<Name>, Reach>,
    pub uncertain: BTreeSet<Name>,
    /// Which of its message ids it has, if those are hashed. An idempotent consumer tells them apart too.
    pub id: u32,
}

impl Routing {
    fn new(board: &Board, message: &Message, id: u32) -> Self {
        let mut on_the_way = Reach::default();
        let queues = board.route(message, false, &mut on_the_way);
        let follow = |queue: &Name| {
            let mut reach = on_the_way.clone();
            board.follow(message, queue, &mut reach);
            (Some(queue.clone()), reach)
        };
        let mut targets: BTreeMap<_, _> = queues.keys().map(follow).collect();
        if targets.is_empty() {
            targets.insert(None, on_the_way);
        }
        Self {
            targets,
            id,
            uncertain: queues.into_iter().filter(|(_, is_certain)| !is_certain).map(|it| it.0).collect(),
        }
    }
}

/// Whether a job's number can change where it goes.
pub fn routes_by_number(hashed: HashedIds, publisher: &Publisher) -> bool {
    counts_jobs(&publisher.routing_key) || hashed.count_jobs(publisher)
}

/// How many routing keys, message ids and correlation ids of one job routing may tell apart.
pub fn addresses(hashed: HashedIds, publisher: &Publisher) -> [u32; 3] {
    let ([keys, ids, _], correlation_id) = (sizes(publisher), publisher.properties.correlation_id.as_ref());
    let correlations =
        correlation_id.filter(|_| hashed.correlation_id).map(|it| Template::parse(it).variants());
    [keys, if hashed.message_id { ids } else { 1 }, correlations.unwrap_or(1)]
}

pub fn has_unread_addresses(hashed: HashedIds, publisher: &Publisher) -> bool {
    addresses(hashed, publisher).into_iter().fold(1, u32::saturating_mul) > MOST_TEXTS
}

/// Each routing that a job can have, with the first variant that has it.
pub fn routings(board: &Board, publisher: &Publisher, job: u32) -> BTreeMap<Routing, u32> {
    let mut routings = BTreeMap::new();
    let ([keys, ids, correlations], [_, all_ids, bodies]) =
        (addresses(board.hashed_ids, publisher), sizes(publisher));
    for address in 0..keys.saturating_mul(ids).saturating_mul(correlations).min(MOST_TEXTS) {
        let (key, id, correlation) = (address % keys, address / keys % ids, address / keys / ids);
        let number = |bodies: u32| {
            correlation
                .saturating_mul(bodies)
                .saturating_mul(all_ids)
                .saturating_add(id)
                .saturating_mul(keys)
                .saturating_add(key)
        };
        let message = publisher.message(job.into(), number(1));
        routings.entry(Routing::new(board, &message, id)).or_insert(number(bodies));
    }
    routings
}

/// What a design reads of a body.
#[derive(Clone, Debug, Default)]
pub struct BodyRules {
    pub poisons: BTreeSet<Name>,
    pub reads_length: bool,
    pub reads_dots: bool,
}

impl BodyRules {
    pub fn reads_anything(&self) -> bool {
        self.reads_length || self.reads_dots || !self.poisons.is_empty()
    }

    /// Bodies with equal traits fare alike.
    pub fn traits(&self, body: &str) -> (Vec<bool>, Option<usize>, Option<usize>) {
        (
            self.poisons.iter().map(|poison| body.contains(&**poison)).collect(),
            self.reads_length.then_some(body.len()),
            self.reads_dots.then(|| body.matches('.').count()),
        )
    }

    /// The first body of each kind that a job can have.
    pub fn distinct_bodies(&self, publisher: &Publisher, job: u32) -> Vec<u32> {
        let mut seen = BTreeSet::new();
        let bodies = texts(&publisher.body.0, job).take(if self.reads_anything() { usize::MAX } else { 1 });
        (0..).zip(bodies).filter(|(_, body)| seen.insert(self.traits(body))).map(|it| it.0).collect()
    }
}

/// The first of the variants that `keys`, `ids` and `bodies` make together, and whether those are all.
pub fn combine(publisher: &Publisher, keys: &[u32], ids: u32, bodies: &[u32]) -> (Vec<u32>, bool) {
    let [key_count, id_count, _] = sizes(publisher);
    let all = bodies.iter().flat_map(|body| {
        (0..ids).flat_map(move |id| {
            keys.iter().map(move |key| {
                body.checked_mul(id_count)?.checked_add(id)?.checked_mul(key_count)?.checked_add(*key)
            })
        })
    });
    let variants: Vec<_> = all.take(MOST_VARIANTS).flatten().collect();
    let is_all = variants.len() as u64 == keys.len() as u64 * u64::from(ids) * bodies.len() as u64;
    (variants, is_all)
}
