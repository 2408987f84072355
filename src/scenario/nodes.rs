//! The cards of a board, whatever their kind.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Consumer, Exchange, Program, Publisher, Queue, Scenario, limits};
use crate::broker::Name;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum NodeKind {
    Publisher,
    Exchange,
    Queue,
    Consumer,
    Program,
}

impl NodeKind {
    pub fn word(self) -> &'static str {
        match self {
            Self::Publisher => "publisher",
            Self::Exchange => "exchange",
            Self::Queue => "queue",
            Self::Consumer => "consumer",
            Self::Program => "program",
        }
    }

    pub fn named(self, name: &Name) -> NodeId {
        NodeId { kind: self, name: name.clone() }
    }

    /// Whether it connects to the broker. No two such cards share a name.
    pub fn is_client(self) -> bool {
        matches!(self, Self::Publisher | Self::Consumer | Self::Program)
    }
}

/// A card on the board. Names are unique within a kind; publishers, consumers and programs share one set of names.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct NodeId {
    pub kind: NodeKind,
    pub name: Name,
}

impl NodeId {
    pub fn new(kind: NodeKind, name: impl Into<Name>) -> Self {
        Self { kind, name: name.into() }
    }

    /// The width and height that layout keeps free for the card, in board pixels.
    pub fn card_size(&self) -> [i32; 2] {
        match self.kind {
            NodeKind::Publisher => [190, 180],
            NodeKind::Exchange => [(48 + 8 * self.name.chars().count().min(32) as i32).clamp(120, 260), 58],
            NodeKind::Queue => [212, 136],
            NodeKind::Consumer => [270, 170],
            NodeKind::Program => [300, 220],
        }
    }
}

impl fmt::Display for NodeId {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} {}", self.kind.word(), self.name)
    }
}

/// The left and top of a card, in board pixels.
pub type Position = [i32; 2];

pub(super) fn on_board(position: Position) -> Position {
    position.map(|along| along.clamp(-limits::COORDINATE, limits::COORDINATE))
}

macro_rules! find_by_name {
    ($list:ident, $item:ty, $find:ident, $find_mut:ident) => {
        pub fn $find(&self, name: &str) -> Option<&$item> {
            self.$list.iter().find(|item| *item.name == *name)
        }

        pub fn $find_mut(&mut self, name: &str) -> Option<&mut $item> {
            self.$list.iter_mut().find(|item| *item.name == *name)
        }
    };
}

impl Scenario {
    find_by_name!(publishers, Publisher, publisher, publisher_mut);
    find_by_name!(exchanges, Exchange, exchange, exchange_mut);
    find_by_name!(queues, Queue, queue, queue_mut);
    find_by_name!(consumers, Consumer, consumer, consumer_mut);
    find_by_name!(programs, Program, program, program_mut);

    /// Every node with its position: publishers, exchanges, queues, consumers, then programs.
    pub fn cards(&self) -> Vec<(NodeId, Option<Position>)> {
        let mut cards = Vec::new();
        cards.extend(self.publishers.iter().map(|it| (NodeKind::Publisher.named(&it.name), it.position)));
        cards.extend(self.exchanges.iter().map(|it| (NodeKind::Exchange.named(&it.name), it.position)));
        cards.extend(self.queues.iter().map(|it| (NodeKind::Queue.named(&it.name), it.position)));
        cards.extend(self.consumers.iter().map(|it| (NodeKind::Consumer.named(&it.name), it.position)));
        cards.extend(self.programs.iter().map(|it| (NodeKind::Program.named(&it.name), it.position)));
        cards
    }

    /// In the order of [`Scenario::cards`].
    pub fn nodes(&self) -> Vec<NodeId> {
        self.cards().into_iter().map(|(node, _)| node).collect()
    }

    pub fn contains(&self, node: &NodeId) -> bool {
        self.slot(node).is_some()
    }

    pub fn position(&self, node: &NodeId) -> Option<Position> {
        self.slot(node).flatten()
    }

    pub fn set_position(&mut self, node: &NodeId, position: Position) {
        if let Some((_, slot)) = self.card_mut(node) {
            *slot = Some(on_board(position));
        }
    }

    /// Moves the cards that are wanted and have a place.
    pub fn shift(&mut self, is_wanted: impl Fn(&NodeId) -> bool, [across, down]: Position) {
        for (node, position) in self.nodes().iter().zip(self.positions_mut()) {
            if let Some([x, y]) = position.filter(|_| is_wanted(node)) {
                *position = Some(on_board([x.saturating_add(across), y.saturating_add(down)]));
            }
        }
    }

    fn slot(&self, node: &NodeId) -> Option<Option<Position>> {
        match node.kind {
            NodeKind::Publisher => self.publisher(&node.name).map(|it| it.position),
            NodeKind::Exchange => self.exchange(&node.name).map(|it| it.position),
            NodeKind::Queue => self.queue(&node.name).map(|it| it.position),
            NodeKind::Consumer => self.consumer(&node.name).map(|it| it.position),
            NodeKind::Program => self.program(&node.name).map(|it| it.position),
        }
    }

    pub(super) fn card_mut(&mut self, node: &NodeId) -> Option<(&mut Name, &mut Option<Position>)> {
        match node.kind {
            NodeKind::Publisher => self.publisher_mut(&node.name).map(|it| (&mut it.name, &mut it.position)),
            NodeKind::Exchange => self.exchange_mut(&node.name).map(|it| (&mut it.name, &mut it.position)),
            NodeKind::Queue => self.queue_mut(&node.name).map(|it| (&mut it.name, &mut it.position)),
            NodeKind::Consumer => self.consumer_mut(&node.name).map(|it| (&mut it.name, &mut it.position)),
            NodeKind::Program => self.program_mut(&node.name).map(|it| (&mut it.name, &mut it.position)),
        }
    }

    /// In the order of [`Scenario::cards`].
    pub(super) fn positions_mut(&mut self) -> impl Iterator<Item = &mut Option<Position>> {
        (self.publishers.iter_mut().map(|it| &mut it.position))
            .chain(self.exchanges.iter_mut().map(|it| &mut it.position))
            .chain(self.queues.iter_mut().map(|it| &mut it.position))
            .chain(self.consumers.iter_mut().map(|it| &mut it.position))
            .chain(self.programs.iter_mut().map(|it| &mut it.position))
    }
}
