//! What must hold after any operations at all, judged only from frames, events and reads.

use std::collections::{BTreeMap, BTreeSet};

use warren::broker::*;

use crate::arbitrary::{Arbitrary, QUEUES};

const STEPS: usize = 400;

/// `WARREN_SEEDS` asks for a longer run.
fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("WARREN_SEEDS").map_or(120, |seeds| seeds.parse().unwrap())
}

/// What a client knows of its channel.
#[derive(Default)]
struct Client {
    prefetch: u16,
    /// For each manual-ack consumer, the prefetch it started with.
    consumers: BTreeMap<Name, u16>,
    /// Delivery tags, with their consumers.
    held: BTreeMap<u64, Option<Name>>,
    /// Settled in a transaction that is still open.
    uncommitted: BTreeMap<u64, Option<Name>>,
    transactional: bool,
    has_global_prefetch: bool,
    /// The last publish number, in confirm mode.
    published: Option<u64>,
    unanswered: BTreeSet<u64>,
}

impl Client {
    fn sends(&mut self, method: &Method) {
        match *method {
            Method::BasicQos { prefetch_count, global_qos } if !(global_qos && self.has_global_prefetch) => {
                self.prefetch = prefetch_count
            }
            Method::BasicConsume(ref consume) if !consume.no_ack => {
                self.consumers.insert(consume.consumer_tag.clone(), self.prefetch);
            }
            Method::BasicAck { delivery_tag, multiple }
            | Method::BasicNack { delivery_tag, multiple, .. } => {
                let covered = |tag: &u64| {
                    *tag == delivery_tag || multiple && (*tag < delivery_tag || delivery_tag == 0)
                };
                let settled: Vec<_> = self.held.extract_if(.., |tag, _| covered(tag)).collect();
                self.uncommitted.extend(settled.into_iter().filter(|_| self.transactional));
            }
            Method::BasicRecover { .. } => self.held.clear(),
            Method::ConfirmSelect => self.published = self.published.or(Some(0)),
            Method::TxSelect => self.transactional = true,
            Method::TxCommit => self.uncommitted.clear(),
            Method::TxRollback => self.held.append(&mut self.uncommitted),
            Method::BasicPublish { .. } => {
                self.published = self.published.map(|last| last + 1);
                self.unanswered.extend(self.published);
            }
            _ => {}
        }
    }

    fn receives(&mut self, reply: &Reply, acks_gets: bool) {
        match reply {
            Reply::BasicDeliver { consumer_tag, delivery } => {
                let Some(&prefetch) = self.consumers.get(consumer_tag) else { return };
                self.held.insert(delivery.delivery_tag, Some(consumer_tag.clone()));
                let all = self.held.values().chain(self.uncommitted.values());
                let holds = all.filter(|tag| tag.as_ref() == Some(consumer_tag)).count();
                assert!(
                    prefetch == 0 || holds <= prefetch.into(),
                    "{consumer_tag} holds {holds} of {prefetch}"
                );
            }
            Reply::BasicGetOk { delivery, .. } if acks_gets => {
                self.held.insert(delivery.delivery_tag, None);
            }
            Reply::BasicAck { delivery_tag, multiple } | Reply::BasicNack { delivery_tag, multiple, .. } => {
                assert!(self.unanswered.remove(delivery_tag), "publish {delivery_tag} was answered twice");
                assert!(
                    !multiple || self.unanswered.range(..delivery_tag).next().is_none(),
                    "it covers others"
                );
            }
            _ => {}
        }
    }
}

struct Run {
    broker: Broker,
    clients: BTreeMap<(Name, u16), Client>,
    /// How many of each copy each queue has, by its events.
    copies: BTreeMap<(Name, CopyId), u64>,
    outbox: Outbox,
}

impl Run {
    fn new(storage: Storage) -> Self {
        Self {
            broker: Broker::new(storage),
            clients: BTreeMap::new(),
            copies: BTreeMap::new(),
            outbox: Outbox::default(),
        }
    }

    fn next(&self, arbitrary: &mut Arbitrary) -> Operation {
        arbitrary.operation(&self.broker, &|conn, ch| {
            self.clients[&(conn.clone(), ch)].held.keys().copied().collect()
        })
    }

    fn apply(&mut self, operation: Operation) {
        let mut acks_gets = false;
        if let Operation::Channel { conn, ch, method } = &operation {
            let client = self.clients.entry((conn.clone(), *ch)).or_default();
            client.has_global_prefetch = self.broker.query_version().has_global_prefetch();
            client.sends(method);
            acks_gets = matches!(method, Method::BasicGet { no_ack: false, .. });
        }
        self.outbox = Outbox::default();
        self.broker.apply(operation, &mut self.outbox).unwrap();
        for frame in self.outbox.frames.iter().filter(|frame| frame.ch > 0) {
            self.clients
                .get_mut(&(frame.conn.clone(), frame.ch))
                .expect("an open channel")
                .receives(&frame.reply, acks_gets);
        }
        self.clients.retain(|(conn, ch), _| self.broker.query_has_channel(conn, *ch));
        for event in &self.outbox.events {
            match event {
                Event::Enqueued { copy, queue, .. }
                | Event::Delivered { copy: copy @ CopyId { reader: Some(_), .. }, queue, .. } => {
                    *self.copies.entry((queue.clone(), copy.clone())).or_default() += 1
                }
                Event::Removed { copy, queue, .. } => {
                    let count = self.copies.entry((queue.clone(), copy.clone())).or_default();
                    *count = count.checked_sub(1).expect("only what was enqueued is removed");
                }
                _ => {}
            }
        }
        self.copies.retain(|_, count| *count > 0);
    }

    fn check_every_copy_is_accounted_for(&self) {
        for name in QUEUES {
            let status = self.broker.query_queue(name).unwrap_or_default();
            let stream = self.broker.query_stream(name, 0);
            let stores_first = status.replicas_up.is_some() || stream.is_some();
            let unseen = status.delayed
                + status.dead_letters_held
                + if stores_first { status.unstored } else { 0 }
                + stream.map_or(0, |it| it.still_open);
            let mut expected: BTreeMap<_, _> = self
                .copies
                .iter()
                .filter(|((queue, _), _)| **queue == *name)
                .map(|((_, copy), count)| (copy, *count))
                .collect();
            assert_eq!(expected.values().sum::<u64>(), status.ready + status.unacked + unseen, "in {name}");
            for queued in
                [self.broker.query_ready(name, usize::MAX), self.broker.query_unacked(name, usize::MAX)]
                    .concat()
            {
                let count = expected.get_mut(&queued.copy).expect("only what was enqueued is there");
                *count = count.checked_sub(1).unwrap();
            }
        }
    }

    fn check_next_deadline_is_the_first_timer(&self) {
        let has_other_deadline = |name: &&str| {
            self.broker.query_queue(name).is_some_and(|queue| queue.dead_letters_held > 0)
                || self.broker.query_settings(name).and_then(|it| it.retention?.max_age_ms).is_some()
        };
        let first =
            self.broker.query_timers().into_iter().map(|(_, at)| at.max(self.broker.query_now())).min();
        let next = self.broker.query_next_deadline();
        // A channel of 4.3 may wake with nothing overdue.
        let is_early = self.broker.query_version().times_out_by_cancel()
            && next.is_some_and(|next| first.is_none_or(|first| next < first));
        assert!(
            next == first || is_early || QUEUES.iter().any(has_other_deadline),
            "{next:?} against {:?}",
            self.broker.query_timers()
        );
    }

    fn store_everything(&mut self) {
        for name in QUEUES.repeat(3) {
            self.apply(Operation::ReplicaUp { queue: name.into() });
        }
        while let Some(name) =
            QUEUES.iter().find(|name| self.broker.query_queue(name).is_some_and(|queue| queue.unstored > 0))
        {
            self.apply(Operation::Store { queue: (*name).into() });
        }
    }
}

/// Prints the seed of a run that panics.
struct Seed(u64);

impl Drop for Seed {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("seed {}", self.0);
        }
    }
}

fn copies_prefetch_and_confirms_add_up(storage: Storage) {
    for seed in seeds().map(Seed) {
        let (mut run, mut arbitrary) = (Run::new(storage), Arbitrary::new(seed.0));
        for _ in 0..STEPS {
            run.apply(run.next(&mut arbitrary));
            run.check_every_copy_is_accounted_for();
            run.check_next_deadline_is_the_first_timer();
        }
        run.store_everything();
        assert!(run.clients.values().all(|client| client.unanswered.is_empty()), "a publish has no answer");
    }
}

#[test]
fn copies_prefetch_and_confirms_add_up_with_immediate_storage() {
    copies_prefetch_and_confirms_add_up(Storage::Immediate);
}

#[test]
fn copies_prefetch_and_confirms_add_up_with_deferred_storage() {
    copies_prefetch_and_confirms_add_up(Storage::Deferred);
}

#[test]
fn nothing_goes_missing_when_operations_pause_and_others_come_between() {
    for seed in seeds().map(Seed) {
        let (mut run, mut arbitrary) = (Run::new(Storage::Deferred), Arbitrary::new(seed.0));
        for step in 0..STEPS as u64 {
            run.broker.pause_after(Some(step % 5));
            run.apply(run.next(&mut arbitrary));
        }
        run.broker.pause_after(None);
        run.store_everything();
        run.check_every_copy_is_accounted_for();
    }
}

#[test]
fn a_clone_is_untouched_by_what_follows_and_repeats_it() {
    for seed in seeds().map(Seed) {
        let (mut run, mut arbitrary) = (Run::new(Storage::Deferred), Arbitrary::new(seed.0));
        (0..STEPS / 2).for_each(|_| run.apply(run.next(&mut arbitrary)));
        let mut clone = run.broker.clone();
        let step = |_| {
            let operation = run.next(&mut arbitrary);
            run.apply(operation.clone());
            (operation, run.outbox.clone())
        };
        for (operation, expected) in (0..STEPS / 4).map(step).collect::<Vec<_>>() {
            let mut outbox = Outbox::default();
            clone.apply(operation, &mut outbox).unwrap();
            assert_eq!((outbox.frames, outbox.events), (expected.frames, expected.events));
        }
    }
}
