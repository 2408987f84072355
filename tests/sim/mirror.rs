//! A live board's mirror equals its server, whenever it joins and whatever its reader does.

use std::rc::Rc;

use proptest::prelude::*;
use serde_json::{Value, json};
use warren::broker::{
    Bind, Consume, FieldValue, Message, Method, Millis, Payload, Properties, QueueDeclare, Table,
};
use warren::serve::{Mirror, Options, Server};
use warren::sim::{Action, Count, JobNo, Live, OutsideId, OutsideStep, Playground, Verb, World};

use crate::designs::{design, random_design, seeded};

struct Pair {
    server: Server,
    now: Millis,
    mirror: Mirror,
    board: Playground,
    snapshots: u32,
}

const ANN: OutsideId = OutsideId(1);

impl Pair {
    fn new(options: Value) -> Self {
        let server = Server::new(Options::read(&options.to_string()).unwrap(), || 0).unwrap();
        let board = Playground::new(Default::default()).unwrap();
        Self { server, now: Millis(0), mirror: Mirror::new(None), board, snapshots: 0 }
    }

    /// With a client that has declared `jobs`.
    fn with_queue() -> Self {
        let mut pair = Self::new(json!({}));
        pair.connect(ANN);
        pair.send(
            ANN,
            Method::QueueDeclare(QueueDeclare { queue: "jobs".into(), durable: true, ..Default::default() }),
        );
        pair
    }

    fn live(&mut self) -> &mut Live {
        self.server.host(None, self.now).unwrap()
    }

    fn connect(&mut self, id: OutsideId) {
        if self
            .live()
            .world()
            .connections(0)
            .all(|it| it.ending.is_some() || *it.name != format!("client{id}"))
        {
            self.live().take(id, OutsideStep::Connect { name: None, product: None });
        }
        self.send(id, Method::ChannelOpen);
    }

    fn send(&mut self, id: OutsideId, method: Method) {
        self.live().take(id, OutsideStep::Method { ch: 1, method });
    }

    fn publish(&mut self, count: u64, bytes: usize) {
        (0..count).for_each(|_| self.send(ANN, publish("", "jobs", bytes, Properties::default())));
    }

    fn poll(&mut self) {
        let feed = self.server.feed(&self.mirror.request(&self.board), 5672, self.now).unwrap();
        if let Some(fresh) = self.mirror.take(&feed, &mut self.board).unwrap() {
            (self.board, self.snapshots) = (fresh, self.snapshots + 1);
        }
    }

    fn assert_equal(&mut self) {
        self.poll();
        self.board.go_live();
        self.board.finish();
        assert!(self.mirror.picture.is_none() && self.board.timeline().is_live());
        assert!(!self.board.timeline().has_strayed());
        assert_eq!(views(self.board.timeline().world()), views(self.live().world()));
    }

    fn command(&mut self, command: Value) -> Result<(), String> {
        self.server.command(&json!({"command": command}).to_string(), self.now).map_err(|it| it.to_string())
    }
}

fn publish(exchange: &str, key: &str, bytes: usize, properties: Properties) -> Method {
    let (exchange, routing_key, body) =
        (exchange.into(), key.into(), Payload::Bytes(vec![0xff; bytes].into()));
    let message = Rc::new(Message { exchange, routing_key, body, properties, ..Message::default() });
    Method::BasicPublish { message, mandatory: false }
}

fn views(world: &World) -> String {
    let board = world.board();
    let queues: Vec<_> = board.queues.iter().map(|it| world.broker().query_ready(&it.name, 5)).collect();
    let (connections, waiting) = (Vec::from_iter(world.connections(5)), world.jobs(Count::Waiting, 5));
    format!("{:?}", (world.now(), world.step_count(), world.ledger(), board, queues, connections, waiting))
}

fn random_method(kind: u8, number: u64) -> Method {
    let queue = ["emails", "audit", "own", ""][number as usize % 4];
    let (name, tag) = (queue.into(), 1 + number % 3);
    match kind {
        0 => {
            let choices = [
                ("x-message-ttl", FieldValue::Int(30)),
                ("x-queue-type", "quorum".into()),
                ("x-max-length", FieldValue::Int(2)),
            ];
            let (key, value) = choices[number as usize % 3].clone();
            let arguments = Table::from([(key.into(), value)]);
            Method::QueueDeclare(QueueDeclare { queue: name, durable: true, arguments, ..Default::default() })
        }
        1 => Method::QueueBind(Bind {
            source: "orders".into(),
            destination: name,
            routing_key: "#".into(),
            arguments: Table::new(),
        }),
        2 => Method::BasicConsume(Consume {
            queue: name,
            no_ack: number.is_multiple_of(5),
            ..Default::default()
        }),
        3 => Method::BasicAck { delivery_tag: tag, multiple: true },
        4 => Method::BasicReject { delivery_tag: tag, requeue: number.is_multiple_of(2) },
        5 => [Method::ConfirmSelect, Method::TxSelect, Method::TxCommit][number as usize % 3].clone(),
        6 => publish("orders", "order.placed", 3, Properties::default()),
        _ => publish(
            "",
            queue,
            9,
            Properties { message_id: Some(format!("id-{}", number % 7).into()), ..Default::default() },
        ),
    }
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn a_mirror_that_joins_at_any_time_equals_the_server(
        scenario in prop_oneof![random_design(40), Just(design(json!({"publishers": [], "consumers": []})))],
        turns in prop::collection::vec((0..20u8, 0..10u8, 0..1000u64), 80),
    ) {
        let mut pair = Pair::new(json!({"scenario": scenario}));
        for (turn, kind, number) in turns {
            let id = OutsideId(1 + number as u32 % 2);
            match turn {
                0..2 => pair.connect(id),
                2..12 => pair.send(id, random_method(kind, number / 2)),
                12..14 => pair.now = pair.now.after(number / 4),
                14 => {
                    let action = [(Verb::Crash, "client"), (Verb::BrokerCrash, ""), (Verb::Purge, "emails"), (Verb::Get, "audit")];
                    let (verb, target) = action[kind as usize % 4];
                    _ = pair.server.act(&Action::new(verb, target), None, pair.now);
                }
                15 => _ = pair.command(json!({"take": {"queue": "emails"}})),
                // A message too large to record ends the transcript, so that the next snapshot is of this moment.
                16 => {
                    pair.send(id, publish("amq.direct", "", 5 << 20, Properties::default()));
                    pair.poll();
                    pair.snapshots = 0;
                }
                17 => pair.board.seek_step(pair.board.timeline().step_count() * number / 1000),
                18 => pair.poll(),
                _ => pair.assert_equal(),
            }
            prop_assert!(pair.snapshots <= 1, "the mirror strayed, and began again");
        }
        pair.assert_equal();
    }
}

#[test]
fn a_board_that_opens_late_has_the_journeys_of_what_went_before() {
    let mut pair = Pair::with_queue();
    pair.publish(2, 10);
    pair.assert_equal();
    assert!(pair.board.timeline().journey(JobNo(1)).len() > 2);
    assert_eq!((&*pair.mirror.address, pair.mirror.hosts.len()), ("amqp://guest:guest@127.0.0.1:5672", 1));
}

#[test]
fn a_mirror_never_plays_past_its_server_and_is_extended_while_it_is_rewound() {
    let mut pair = Pair::new(json!({"scenario": design(json!({"shop": {"count": 50}}))}));
    pair.now = Millis(250);
    pair.poll();
    pair.board.timeline_mut().advance(Millis(9000), u64::MAX);
    assert_eq!((pair.board.timeline().now(), pair.board.timeline().next_due()), (Millis(250), None));
    pair.board.seek(Millis(20));
    pair.now = Millis(700);
    pair.poll();
    assert_eq!((pair.board.timeline().now(), pair.board.timeline().end()), (Millis(20), Millis(700)));
    pair.assert_equal();
    assert_eq!(pair.snapshots, 1);
}

#[test]
fn a_flood_and_its_backlog_are_counts_only_until_they_are_over() {
    let mut pair = Pair::with_queue();
    pair.assert_equal();
    pair.publish(200, 100_000);
    for _ in 0..2 {
        pair.poll();
        let picture = pair.mirror.picture.as_ref().unwrap();
        assert_eq!(
            (picture.ledger.waiting, picture.queues[0].1.ready, picture.connections.len()),
            (200, 200, 1)
        );
        assert_eq!(pair.mirror.poll_after_ms(), 1000);
    }
    pair.send(ANN, Method::QueuePurge { queue: "jobs".into() });
    pair.assert_equal();
}

#[test]
fn a_mirror_that_keeps_up_follows_a_backlog_of_any_size() {
    let mut pair = Pair::with_queue();
    for _ in 0..30 {
        pair.assert_equal();
        pair.publish(5, 100_000);
        pair.now = pair.now.after(500);
    }
    assert_eq!(pair.snapshots, 1);
}

#[test]
fn after_a_reset_the_mirror_starts_again() {
    let mut pair = Pair::with_queue();
    pair.assert_equal();
    pair.server.reset(pair.now).unwrap();
    pair.connect(ANN);
    pair.publish(40, 10);
    pair.assert_equal();
    assert_eq!((pair.snapshots, pair.board.timeline().world().board().queues.len()), (2, 0));
}

#[test]
fn a_person_publishes_takes_and_settles_by_hand() {
    let mut pair = Pair::with_queue();
    let to = |exchange| json!({"publish": {"exchange": exchange, "routing_key": "jobs", "body": "hello"}});
    let (take, ack) =
        (json!({"take": {"queue": "jobs"}}), json!({"settle": {"delivery_tag": 1, "how": "ack"}}));
    assert_eq!(pair.command(take.clone()).unwrap_err(), "jobs has no ready message");
    pair.command(to("")).unwrap();
    pair.command(take).unwrap();
    assert!(pair.command(to("nowhere")).unwrap_err().starts_with("NOT_FOUND - no exchange 'nowhere'"));
    pair.command(ack.clone()).unwrap();
    assert_eq!(pair.command(ack).unwrap_err(), "that message is no longer held");
    pair.command(to("")).unwrap();
    pair.assert_equal();
    let ledger = pair.live().world().ledger();
    assert_eq!((ledger.confirmed, ledger.done, ledger.refused, ledger.waiting), (2, 1, 1, 1));
}

#[test]
fn a_request_or_a_feed_that_cannot_be_read_is_an_error() {
    let mut pair = Pair::new(json!({}));
    assert!(
        pair.server
            .feed(r#"{"vhost": "other"}"#, 1, pair.now)
            .unwrap_err()
            .to_string()
            .starts_with("vhost: ")
    );
    assert!(pair.command(json!({"explode": {}})).is_err());
    assert!(pair.mirror.take(b"<html>", &mut pair.board).unwrap_err().contains("reload"));
}
