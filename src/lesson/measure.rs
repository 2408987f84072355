//! The numbers that a condition can compare, such as `done`, `ready emails` or `pressed crash worker`.

use std::fmt;

use super::controls::{button_for, target_kinds, verb_named, verb_word};
use crate::broker::{self, Name};
use crate::scenario::{NodeId, NodeKind, Scenario, suggestion};
use crate::sim::{
    Action, ClientView, ConsumerView, EventKind, Health, PublisherView, QueueView, Timeline, Verb,
};

/// Where a measure comes from.
#[derive(Clone, Copy)]
enum Source {
    Board(fn(&Timeline) -> u64),
    Queue(fn(&QueueView) -> u64),
    Consumer(fn(&ConsumerView) -> u64),
    Publisher(fn(&PublisherView) -> u64),
    /// Counts the lines of a program's output.
    Output,
    /// A publisher or a consumer.
    Client(fn(&ClientView) -> u64),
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

const MEASURES: &[(&str, Source)] = {
    use EventKind::{
        Broker, ChannelClosed, Confirmed, Nacked, Received, Returned, Sent, Skipped, WorkFailed,
    };
    use NodeKind as Kind;
    use Source::{Board, Client, Consumer, Events, Latest, Output, Publisher, Queue};
    use broker::Event::Requeued;
    &[
        ("published", Board(|run| run.world().ledger().published)),
        ("confirmed", Board(|run| run.world().ledger().confirmed)),
        ("done", Board(|run| run.world().ledger().done)),
        ("waiting", Board(|run| run.world().ledger().waiting)),
        ("refused", Board(|run| run.world().ledger().refused)),
        ("discarded", Board(|run| run.world().ledger().discarded)),
        ("lost", Board(|run| run.world().ledger().lost)),
        ("duplicated", Board(|run| run.world().ledger().duplicated)),
        ("not_simulated", Board(|run| run.world().ledger().not_simulated)),
        ("time_ms", Board(|run| run.now().0)),
        ("in_flight", Board(|run| run.world().in_flight())),
        ("publishers", Board(|run| run.world().scenario().publishers.len() as u64)),
        ("exchanges", Board(|run| run.world().scenario().exchanges.len() as u64)),
        ("queues", Board(|run| run.world().scenario().queues.len() as u64)),
        ("consumers", Board(|run| run.world().scenario().consumers.len() as u64)),
        ("bindings", Board(|run| run.world().scenario().bindings.len() as u64)),
        ("ready", Queue(|queue| queue.status.ready)),
        ("unacked", Queue(|queue| queue.status.unacked)),
        ("acked", Queue(|queue| queue.status.acked_total)),
        ("next", Queue(|queue| queue.ready.first().map_or(0, |message| message.job.0))),
        ("replicas", Queue(|queue| queue.status.replicas_up.unwrap_or(0).into())),
        ("requeued", Events(Kind::Queue, named!(Broker(Requeued { queue, .. }) => queue))),
        ("held", Consumer(|consumer| consumer.held_count)),
        ("worked", Consumer(|consumer| consumer.worked_total)),
        ("down", Client(|client| (client.health != Health::Running).into())),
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
        ("printed", Output),
    ]
};

/// The measures whose card may be followed by a text in double quotes.
const TAKE_TEXT: [&str; 3] = ["printed", "received", "redelivered"];

impl Source {
    /// The kinds of card that it can be about.
    fn kinds(self) -> Vec<NodeKind> {
        match self {
            Self::Board(_) => vec![],
            Self::Queue(_) => vec![NodeKind::Queue],
            Self::Consumer(_) => vec![NodeKind::Consumer],
            Self::Publisher(_) => vec![NodeKind::Publisher],
            Self::Client(_) => vec![NodeKind::Consumer, NodeKind::Publisher],
            Self::Output => vec![NodeKind::Program],
            Self::Events(kind, _) if kind.is_client() => vec![kind, NodeKind::Program],
            Self::Events(kind, _) | Self::Latest(kind, _) => vec![kind],
        }
    }

    /// A card that is not there, such as a queue that a restart took, reads as 0.
    fn read(self, run: &Timeline, name: &str, text: &str) -> u64 {
        let (world, mut events) = (run.world(), run.events().iter());
        let has_text = |event: &EventKind| match event {
            EventKind::Received { message, .. } if !text.is_empty() => message.body.text().contains(text),
            _ => true,
        };
        let is_about = |client: Option<&str>| {
            let is_client = matches!(self, Self::Events(kind, _) if kind.is_client());
            client.is_some_and(|it| it == name || (is_client && world.scenario().card_of(it) == name))
        };
        let reading = match self {
            Self::Board(read) => Some(read(run)),
            Self::Queue(read) => world.queue(name, 1).as_ref().map(read),
            Self::Consumer(read) => world.consumer(name, 0).as_ref().map(read),
            Self::Publisher(read) => world.publisher(name).as_ref().map(read),
            Self::Client(read) => (world.consumer(name, 0).map(|consumer| read(&consumer.client)))
                .or_else(|| world.publisher(name).map(|publisher| read(&publisher.client))),
            Self::Output => (world.program(name))
                .map(|program| program.output.iter().filter(|line| line.text.contains(text)).count() as u64),
            Self::Events(_, of) => {
                Some(events.filter(|it| is_about(of(&it.kind)) && has_text(&it.kind)).count() as u64)
            }
            Self::Latest(_, of) => {
                events.rfind(|event| of(&event.kind) == Some(name)).map(|event| event.at.0)
            }
        };
        reading.unwrap_or(0)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Quantity {
    /// An index into [`MEASURES`].
    Listed(usize),
    /// How often a button has been pressed in this run.
    Presses(Verb),
}

/// A quantity, and the name of the card that it is about. The name is empty for the board as a whole.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Measure {
    quantity: Quantity,
    name: Name,
    /// Only the lines or bodies that contain this are counted.
    text: Name,
}

impl Measure {
    pub(super) fn parse(text: &str) -> Result<Self, String> {
        let (word, rest) = first_word(text);
        let (quantity, name) = if word == "pressed" {
            let (button, name) = first_word(rest);
            let verb = verb_named(button)
                .ok_or_else(|| format!("\"{button}\" is not a button, such as publish, ack or crash"))?;
            (Quantity::Presses(button_for(verb)), name)
        } else {
            let index = MEASURES.iter().position(|(known, _)| *known == word);
            (Quantity::Listed(index.ok_or_else(|| not_a_measure(word))?), rest)
        };
        let (name, wanted) = with_text(name).filter(|_| TAKE_TEXT.contains(&word)).unwrap_or((name, ""));
        let measure = Self { quantity, name: name.into(), text: wanted.into() };
        match (measure.kinds().first(), name) {
            (Some(kind), "") => Err(format!("\"{text}\" needs the name of a {} after it", kind.word())),
            (None, name) if !name.is_empty() => Err(format!("\"{word}\" takes no name, but has \"{name}\"")),
            _ => Ok(measure),
        }
    }

    pub(super) fn presses(verb: Verb, target: &Name) -> Self {
        Self { quantity: Quantity::Presses(button_for(verb)), name: target.clone(), text: Name::default() }
    }

    /// Everything but presses that can be measured on a board.
    pub(super) fn all_on(board: &Scenario) -> Vec<Self> {
        let nodes = board.nodes();
        let mut measures = Vec::new();
        for (index, (_, source)) in MEASURES.iter().enumerate() {
            let kinds = source.kinds();
            let cards = nodes.iter().filter(|node| kinds.contains(&node.kind)).map(|node| node.name.clone());
            let names = cards.chain(kinds.is_empty().then(Name::default));
            measures.extend(names.map(|name| Self {
                quantity: Quantity::Listed(index),
                name,
                text: Name::default(),
            }));
        }
        measures
    }

    /// Its first word, such as `ready`.
    pub(super) fn word(&self) -> &'static str {
        match self.quantity {
            Quantity::Listed(index) => MEASURES[index].0,
            Quantity::Presses(_) => "pressed",
        }
    }

    fn kinds(&self) -> Vec<NodeKind> {
        match self.quantity {
            Quantity::Listed(index) => MEASURES[index].1.kinds(),
            Quantity::Presses(verb) => target_kinds(verb),
        }
    }

    /// The card that it is about, if the board has no such card.
    pub(super) fn missing_card(&self, board: &Scenario) -> Option<NodeId> {
        let name = board.card_of(&self.name);
        let cards: Vec<_> = self.kinds().into_iter().map(|kind| NodeId::new(kind, name)).collect();
        cards.first().filter(|_| !cards.iter().any(|card| board.contains(card))).cloned()
    }

    pub(super) fn rename(&mut self, node: &NodeId, to: &Name) {
        if let Some(name) = node.renames(&self.name, to).filter(|_| self.kinds().contains(&node.kind)) {
            self.name = name;
        }
    }

    /// Such as `the number of ready messages in emails`.
    pub(super) fn in_words(&self) -> String {
        let (word, name) = (self.word(), &self.name);
        let with = if self.text.is_empty() { String::new() } else { format!(" with \"{}\"", self.text) };
        match word {
            "printed" => format!("the number of lines{with} that {name} printed"),
            "received" => format!("the number of messages{with} that {name} received"),
            "worked" => format!("the number of messages that {name} worked on"),
            "skipped" => format!("the number of repeats that {name} skipped"),
            "ready" | "unacked" | "acked" | "requeued" => format!("the number of {word} messages in {name}"),
            "done" | "lost" | "duplicated" | "discarded" | "refused" | "confirmed" | "published" => {
                format!("the number of {word} messages")
            }
            _ => self.to_string(),
        }
    }

    /// Whether the run has forgotten some of what it counts.
    pub(super) fn is_cut_short(&self, run: &Timeline) -> bool {
        let Quantity::Listed(index) = self.quantity else { return false };
        match MEASURES[index].1 {
            Source::Output => {
                run.world().program(&self.name).is_some_and(|it| it.lines_printed > it.output.len() as u64)
            }
            // The log of a program's run begins at time 0, with its start.
            Source::Events(..) => run.events().front().is_some_and(|first| first.at.0 > 0),
            _ => false,
        }
    }

    pub(super) fn read(&self, run: &Timeline) -> u64 {
        match self.quantity {
            Quantity::Listed(index) => MEASURES[index].1.read(run, &self.name, &self.text),
            Quantity::Presses(_) => {
                // A press on an instance is a press on its card too.
                let is_press = |action: &&Action| {
                    let names = [&*action.target, run.world().scenario().card_of(&action.target)];
                    names.into_iter().any(|name| Self::presses(action.action, &name.into()) == *self)
                };
                run.moves_made().iter().filter_map(|made| made.action()).filter(is_press).count() as u64
            }
        }
    }
}

impl fmt::Display for Measure {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.word())?;
        if let Quantity::Presses(verb) = self.quantity {
            write!(out, " {}", verb_word(verb))?;
        }
        if !self.name.is_empty() {
            write!(out, " {}", self.name)?;
        }
        if self.text.is_empty() { Ok(()) } else { write!(out, " \"{}\"", self.text) }
    }
}

/// Splits `worker "order 2"`.
fn with_text(words: &str) -> Option<(&str, &str)> {
    words.strip_suffix('"')?.split_once(" \"").map(|(name, text)| (name.trim_end(), text))
}

pub(super) fn first_word(text: &str) -> (&str, &str) {
    text.split_once(' ').map_or((text, ""), |(word, rest)| (word, rest.trim_start()))
}

fn not_a_measure(word: &str) -> String {
    match suggestion(word, MEASURES.iter().map(|(known, _)| *known).chain(["pressed"])) {
        Some(near) => format!("\"{word}\" is not a measure; did you mean \"{near}\"?"),
        None => format!("\"{word}\" is not a measure, such as done, lost, ready or held"),
    }
}
