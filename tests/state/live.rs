//! The live board against a real server, with the page's requests carried by hand.

use std::rc::Rc;

use warren::broker::{Consume, Message, Method, Millis, QueueDeclare};
use warren::present::board::cards::NodeView;
use warren::present::board::viewport::Detail;
use warren::present::narration::{describe_in, headline, subject};
use warren::scenario::{AckMode, Confirms, NodeId, NodeKind, Scenario};
use warren::serve::{Options, Server};
use warren::sim::{Action, OutsideId, OutsideStep, Verb};
use warren::state::board::BoardMsg;
use warren::state::live::{LiveMsg, Request};
use warren::state::{AppState, Effect, PlaybackMsg};

struct Desk {
    server: Server,
    state: AppState,
    now: Millis,
    downloads: Vec<String>,
}

impl Desk {
    fn new() -> Self {
        let server = Server::new(Options::read("{}").unwrap(), || 0).unwrap();
        let mut desk = Self { server, state: AppState::default(), now: Millis(0), downloads: Vec::new() };
        desk.state.apply(BoardMsg::Resize([1040.0, 640.0]));
        desk.state.take_effects();
        desk.state.apply(LiveMsg::Start("token".into()));
        desk.poll();
        desk
    }

    /// Answers what the page has asked, a minute later.
    fn poll(&mut self) {
        self.now = self.now.after(60_000);
        let mut feed = None;
        for effect in self.state.take_effects() {
            match effect {
                Effect::AskServer(Request { body, feed: Some((session, _)), .. }) => {
                    feed = Some((session, body))
                }
                Effect::AskServer(Request { body, .. }) => self.server.command(&body, self.now).unwrap(),
                Effect::Download { text, .. } => self.downloads.push(text),
                other => panic!("a live board saves nothing and keeps its address, but did {other:?}"),
            }
        }
        let (session, body) = feed.expect("it never stops asking");
        let answer = self.server.feed(&body, 5672, self.now).map_err(|problem| problem.cause);
        self.state.apply(LiveMsg::Fed(session, answer));
    }

    fn step(&mut self, id: u32, step: OutsideStep) {
        self.server.host(None, self.now).unwrap().take(OutsideId(id), step);
    }

    fn send(&mut self, id: u32, method: Method) {
        self.step(id, OutsideStep::Method { ch: 1, method });
    }

    fn connect(&mut self, id: u32, name: &str) {
        self.step(id, OutsideStep::Connect { name: Some(name.into()), product: None });
        self.send(id, Method::ChannelOpen);
    }

    fn declare(&mut self, queue: &str) {
        self.send(
            1,
            Method::QueueDeclare(QueueDeclare { queue: queue.into(), durable: true, ..Default::default() }),
        );
    }

    fn publish(&mut self, queue: &str, bytes: usize) {
        let message =
            Message { routing_key: queue.into(), body: "x".repeat(bytes).into(), ..Message::default() };
        self.send(1, Method::BasicPublish { message: Rc::new(message), mandatory: false });
    }

    fn consume(&mut self, id: u32, queue: &str, no_ack: bool) {
        let consume =
            Consume { queue: queue.into(), consumer_tag: queue.into(), no_ack, ..Default::default() };
        self.send(id, Method::BasicConsume(consume));
    }

    fn wires(&self) -> Vec<String> {
        let edges = self.state.board.viewport.layout.wires.iter().map(|wire| &wire.edges[0]);
        edges.map(|edge| format!("{} → {}", edge.from.name, edge.to.name)).collect()
    }

    fn ready(&self, queue: &str) -> u64 {
        match self.state.card(&NodeId::new(NodeKind::Queue, queue), Detail::Full).view {
            Some(NodeView::Queue(view)) => view.status.ready,
            other => panic!("{other:?}"),
        }
    }
}

fn with_jobs() -> Desk {
    let mut desk = Desk::new();
    desk.connect(1, "app");
    desk.declare("jobs");
    desk
}

#[test]
fn cards_appear_without_moving_or_covering_the_others() {
    let mut desk = with_jobs();
    for queue in ["zebra", "apple", "", "mango"] {
        desk.poll();
        let before = desk.state.live.as_ref().unwrap().drawing.scenario.cards();
        desk.declare(queue);
        desk.poll();
        let after = desk.state.live.as_ref().unwrap().drawing.scenario.cards();
        assert!(after.len() == before.len() + 1 && before.iter().all(|card| after.contains(card)));
    }
    let nodes = &desk.state.board.viewport.layout.nodes;
    assert!(nodes.iter().all(|node| nodes.iter().filter(|other| other.rect.touches(node.rect)).count() == 1));
}

#[test]
fn one_card_both_publishes_and_consumes() {
    let mut desk = with_jobs();
    for queue in ["replies", "audit"] {
        desk.declare(queue);
        desk.publish(queue, 1);
    }
    desk.consume(1, "jobs", false);
    desk.poll();
    assert_eq!(desk.wires(), ["jobs → app#1", "app#1 → replies", "app#1 → audit"]);
}

#[test]
fn nothing_is_said_of_work_that_cannot_be_seen() {
    let mut desk = with_jobs();
    desk.connect(2, "worker");
    desk.consume(2, "jobs", true);
    desk.publish("jobs", 1);
    desk.poll();
    let timeline = desk.state.timeline();
    let told = headline(timeline).unwrap().sentence.text();
    assert_eq!(told, "worker#2 took message 1 with automatic acks, so it counts as done.");
    for event in timeline.events() {
        let text = describe_in(timeline, event, &subject(event)).sentence.text();
        assert!(!text.contains("the work") && !text.contains("committed"), "{text}");
    }
}

#[test]
fn a_rewound_board_stays_put_until_a_button_acts_on_the_real_broker() {
    let mut desk = with_jobs();
    (0..2).for_each(|_| desk.publish("jobs", 1));
    desk.poll();
    desk.state.apply(PlaybackMsg::StepBack);
    desk.publish("jobs", 1);
    desk.poll();
    assert!(desk.ready("jobs") < 3 && !desk.state.live.as_ref().unwrap().is_following);

    desk.state.apply(PlaybackMsg::Act(Action::new(Verb::Purge, "jobs")));
    desk.poll();
    assert_eq!((desk.ready("jobs"), desk.state.ledger().discarded), (0, 3));
}

#[test]
fn a_flood_is_shown_as_counts_and_then_followed_again() {
    let mut desk = with_jobs();
    (0..300).for_each(|_| desk.publish("jobs", 100_000));
    desk.poll();
    assert!(desk.state.picture().is_some());
    assert_eq!((desk.ready("jobs"), desk.state.ledger().waiting), (300, 300));
    assert_eq!(desk.wires(), ["app#1 → jobs"]);

    desk.server.reset(desk.now).unwrap();
    (0..3).for_each(|_| desk.poll());
    assert!(desk.state.picture().is_none() && desk.wires().is_empty());
}

#[test]
fn a_server_that_has_gone_is_said_to_be_gone_until_it_answers() {
    let mut desk = with_jobs();
    desk.state.take_effects();
    desk.state.apply(LiveMsg::Fed(desk.state.opened, Err("The server does not answer.".into())));
    assert!(desk.state.live.as_ref().unwrap().trouble.is_some());
    desk.poll();
    assert_eq!((desk.state.live.as_ref().unwrap().trouble.clone(), desk.ready("jobs")), (None, 0));
}

#[test]
fn the_broker_is_saved_as_a_valid_playground() {
    let mut desk = with_jobs();
    desk.send(1, Method::QueueDeclare(QueueDeclare { exclusive: true, ..Default::default() }));
    desk.publish("jobs", 1);
    desk.publish("nowhere", 1);
    desk.consume(1, "jobs", true);
    desk.poll();
    desk.state.apply(LiveMsg::SaveAsPlayground);
    desk.poll();
    let saved = Scenario::read(&desk.downloads[0]).unwrap();
    let mut names: Vec<_> = saved.nodes().iter().map(ToString::to_string).collect();
    names.sort();
    assert_eq!(names, ["consumer app", "publisher app-2", "queue jobs", "queue temporary"]);
    assert_eq!(saved.consumers[0].ack, AckMode::Auto);
}

#[test]
fn a_client_that_has_gone_is_saved_with_the_settings_that_it_used() {
    let mut desk = with_jobs();
    desk.send(1, Method::ConfirmSelect);
    desk.publish("jobs", 1);
    desk.send(1, Method::BasicQos { prefetch_count: 2, global_qos: false });
    desk.consume(1, "jobs", true);
    desk.step(1, OutsideStep::Close);
    desk.poll();
    desk.state.apply(LiveMsg::SaveAsPlayground);
    desk.poll();
    let saved = Scenario::read(&desk.downloads[0]).unwrap();
    assert_eq!(saved.publishers[0].confirms, Confirms::Async);
    assert_eq!((saved.consumers[0].prefetch, saved.consumers[0].ack), (2, AckMode::Auto));
}
