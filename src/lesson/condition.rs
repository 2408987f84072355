//! Statements about a board, written as `ready emails >= 2`: a measure, its card, a comparison, a number.

use std::cmp::Ordering;
use std::fmt;

use serde::Deserialize;

use crate::broker;
use crate::scenario::{NodeId, NodeKind, Scenario, suggestion};
use crate::sim::{ConsumerView, EventKind, Health, PublisherView, QueueView, Timeline};

/// Where a measure comes from.
#[derive(Clone, Copy)]
enum Source {
    Board(fn(&Timeline) -> u64),
    Queue(fn(&QueueView) -> u64),
    Consumer(fn(&ConsumerView) -> u64),
    Publisher(fn(&PublisherView) -> u64),
    /// Counts the events that name a card of this kind.
    Events(NodeKind, fn(&EventKind) -> Option<&str>),
    /// When the latest such event happened.
    Latest(NodeKind, fn(&EventKind) -> Option<&str>),
}

macro_rules! named {
    ($event:pat => $name:ident) => {
        |event| if let $event = event { Some(&**$name) } else { None }
    };
}

const MEASURES: [(&str, Source); 31] = {
    use EventKind::{
        Broker, ChannelClosed, Confirmed, Nacked, Received, Returned, Sent, Skipped, WorkFailed,
    };
    use NodeKind as Kind;
    use Source::{Board, Consumer, Events, Latest, Publisher, Queue};
    use broker::Event::Requeued;
    [
        ("published", Board(|run| run.world().ledger().published)),
        ("confirmed", Board(|run| run.world().ledger().confirmed)),
        ("done", Board(|run| run.world().ledger().done)),
        ("waiting", Board(|run| run.world().ledger().waiting)),
        ("refused", Board(|run| run.world().ledger().refused)),
        ("discarded", Board(|run| run.world().ledger().discarded)),
        ("lost", Board(|run| run.world().ledger().lost)),
        ("duplicated", Board(|run| run.world().ledger().duplicated)),
        ("time_ms", Board(|run| run.now().0)),
        ("in_flight", Board(|run| run.world().in_flight())),
        ("ready", Queue(|queue| queue.status.ready)),
        ("unacked", Queue(|queue| queue.status.unacked)),
        ("acked", Queue(|queue| queue.status.acked_total)),
        ("next", Queue(|queue| queue.ready.first().map_or(0, |message| message.job.0))),
        ("replicas", Queue(|queue| queue.status.replicas_up.unwrap_or(0).into())),
        ("requeued", Events(Kind::Queue, named!(Broker(Requeued { queue, .. }) => queue))),
        ("held", Consumer(|consumer| consumer.held_count)),
        ("worked", Consumer(|consumer| consumer.worked_total)),
        ("down", Consumer(|consumer| (consumer.client.health != Health::Running).into())),
        ("received", Events(Kind::Consumer, named!(Received { client, .. } => client))),
        ("redelivered", Events(Kind::Consumer, named!(Received { client, redelivered: true, .. } => client))),
        ("failed", Events(Kind::Consumer, named!(WorkFailed { client, .. } => client))),
        ("skipped", Events(Kind::Consumer, named!(Skipped { client } => client))),
        ("channel_errors", Events(Kind::Consumer, named!(ChannelClosed { client, .. } => client))),
        ("unconfirmed", Publisher(|publisher| publisher.unconfirmed)),
        ("outbox", Publisher(|publisher| publisher.outbox_rows)),
        ("replies", Publisher(|publisher| publisher.replies)),
        ("sent", Events(Kind::Publisher, named!(Sent { client, .. } => client))),
        ("nacked", Events(Kind::Publisher, named!(Nacked { client } => client))),
        ("returned", Events(Kind::Publisher, named!(Returned { client, .. } => client))),
        ("last_confirm_ms", Latest(Kind::Publisher, named!(Confirmed { client } => client))),
    ]
};

type Comparison = (&'static str, fn(Ordering) -> bool);

const COMPARISONS: [Comparison; 5] = [
    (">=", Ordering::is_ge),
    ("<=", Ordering::is_le),
    ("=", Ordering::is_eq),
    (">", Ordering::is_gt),
    ("<", Ordering::is_lt),
];

impl Source {
    fn card(self) -> Option<NodeKind> {
        match self {
            Self::Board(_) => None,
            Self::Queue(_) => Some(NodeKind::Queue),
            Self::Consumer(_) => Some(NodeKind::Consumer),
            Self::Publisher(_) => Some(NodeKind::Publisher),
            Self::Events(kind, _) | Self::Latest(kind, _) => Some(kind),
        }
    }

    /// A card that is not there, such as a queue that a restart took, reads as 0.
    fn read(self, run: &Timeline, name: &str) -> u64 {
        let mut events = run.events().iter();
        let reading = match self {
            Self::Board(read) => Some(read(run)),
            Self::Queue(read) => run.world().queue(name, 1).as_ref().map(read),
            Self::Consumer(read) => run.world().consumer(name, 0).as_ref().map(read),
            Self::Publisher(read) => run.world().publisher(name).as_ref().map(read),
            Self::Events(_, of) => Some(events.filter(|event| of(&event.kind) == Some(name)).count() as u64),
            Self::Latest(_, of) => {
                events.rfind(|event| of(&event.kind) == Some(name)).map(|event| event.at.0)
            }
        };
        reading.unwrap_or(0)
    }
}

/// Such as `done >= 3` or `ready emails = 0`.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(with = "String"))]
#[serde(try_from = "String")]
pub struct Condition {
    measure: usize,
    name: String,
    comparison: usize,
    number: u64,
}

impl TryFrom<String> for Condition {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let shape = || String::from("this is not a condition such as \"ready emails >= 2\"");
        let before_number = text.trim().trim_end_matches(|letter: char| letter.is_ascii_digit());
        let number = text.trim()[before_number.len()..].parse().map_err(|_| shape())?;
        let before_number = before_number.trim_end();
        let comparison =
            COMPARISONS.iter().position(|(sign, _)| before_number.ends_with(sign)).ok_or_else(shape)?;
        let subject = before_number[..before_number.len() - COMPARISONS[comparison].0.len()].trim_end();
        if subject.ends_with(['=', '!']) {
            return Err(shape());
        }
        let (word, name) = subject.split_once(' ').unwrap_or((subject, ""));
        let Some(measure) = MEASURES.iter().position(|(known, _)| *known == word) else {
            let known = MEASURES.map(|(known, _)| known);
            return Err(match suggestion(word, known) {
                Some(near) => format!("\"{word}\" is not a measure; did you mean \"{near}\"?"),
                None => format!("\"{word}\" is not a measure, such as done, lost, ready or held"),
            });
        };
        match (MEASURES[measure].1.card(), name.trim()) {
            (Some(kind), "") => Err(format!("\"{word}\" needs the name of a {} after it", kind.word())),
            (None, name) if !name.is_empty() => Err(format!("\"{word}\" takes no name, but has \"{name}\"")),
            (_, name) => Ok(Self { measure, name: name.into(), comparison, number }),
        }
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} {} {}", self.subject(), COMPARISONS[self.comparison].0, self.number)
    }
}

impl Condition {
    /// What it measures, such as `ready emails`.
    pub fn subject(&self) -> String {
        subject(MEASURES[self.measure].0, &self.name)
    }

    /// The card it is about.
    pub fn card(&self) -> Option<NodeId> {
        MEASURES[self.measure].1.card().map(|kind| NodeId::new(kind, self.name.as_str()))
    }

    pub fn reading(&self, run: &Timeline) -> u64 {
        MEASURES[self.measure].1.read(run, &self.name)
    }

    pub fn holds(&self, run: &Timeline) -> bool {
        COMPARISONS[self.comparison].1(self.reading(run).cmp(&self.number))
    }

    pub fn all_hold(conditions: &[Self], run: &Timeline) -> bool {
        conditions.iter().all(|condition| condition.holds(run))
    }
}

fn subject(measure: &str, name: &str) -> String {
    if name.is_empty() { measure.into() } else { format!("{measure} {name}") }
}

/// Everything that can be measured on a board, such as `("ready emails", 2)`.
pub fn readings(scenario: &Scenario, run: &Timeline) -> Vec<(String, u64)> {
    let mut found = Vec::new();
    let nodes = scenario.nodes();
    for (measure, source) in MEASURES {
        if source.card().is_none() {
            found.push((subject(measure, ""), source.read(run, "")));
        }
        for node in nodes.iter().filter(|node| Some(node.kind) == source.card()) {
            found.push((subject(measure, &node.name), source.read(run, &node.name)));
        }
    }
    found
}
