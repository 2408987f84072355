//! A part of the board that is shown by itself.

use std::collections::BTreeSet;

use super::graph::Graph;
use crate::broker::{self, Message, Name};
use crate::scenario::{NodeId, NodeKind};
use crate::sim::{Event, EventKind, JobNo, World};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Part {
    /// A card, what feeds it and what it feeds.
    Around(NodeId),
    /// What a message with this key can touch, once it is published to the exchange.
    Key { exchange: Name, key: Name },
    /// The cards that a message has touched.
    Message(JobNo, BTreeSet<NodeId>),
    /// The cards on which a replay happens.
    Replay(BTreeSet<NodeId>),
}

impl Part {
    /// For each card, whether it belongs. `None` if the board no longer has the part.
    pub fn cards(&self, graph: &Graph) -> Option<Vec<bool>> {
        match self {
            Self::Around(node) => Some(graph.around(graph.number(node)?)),
            Self::Key { exchange, key } => {
                Some(graph.on_the_way(graph.number(&NodeKind::Exchange.named(exchange))?, key))
            }
            Self::Message(_, cards) | Self::Replay(cards) => {
                let shown: Vec<_> = graph.cards.iter().map(|card| cards.contains(&card.id)).collect();
                shown.contains(&true).then_some(shown)
            }
        }
    }

    pub fn words(&self) -> String {
        match self {
            Self::Around(card) => format!("Showing what leads to and from {}.", card.name),
            Self::Key { exchange, key } => format!("Showing where the key {key} can go from {exchange}."),
            Self::Message(job, _) => format!("Showing the cards that message {} has touched.", job.0),
            Self::Replay(_) => "Showing the cards on which this happens.".into(),
        }
    }
}

/// Adds the cards on which an event happened.
pub fn add_touched(cards: &mut BTreeSet<NodeId>, event: &Event, world: &World) {
    use broker::Event::{Delayed, Delivered, Enqueued, NotSimulated, Unroutable};
    let exchanges = |message: &Message| {
        let hops = world.broker().query_route(message, false).hops.into_iter();
        let further = hops.filter(|hop| hop.matched && hop.to_exchange).map(|hop| hop.destination);
        further.chain([message.exchange.clone()]).map(|name| NodeKind::Exchange.named(&name))
    };
    cards.extend(event.queue().map(|queue| NodeKind::Queue.named(queue)));
    match &event.kind {
        EventKind::Committed { client, message, .. } | EventKind::Arrived { client, message } => {
            cards.extend(exchanges(message).chain(client_cards(client, world)));
        }
        EventKind::Received { client, .. }
        | EventKind::Vanished { client, .. }
        | EventKind::Broker(Delivered { conn: client, .. }) => cards.extend(client_cards(client, world)),
        EventKind::Fault { target, .. } => cards.extend(client_cards(target, world)),
        EventKind::Broker(Enqueued { message, .. }) => cards.extend(exchanges(message)),
        EventKind::Broker(Unroutable { exchange, .. } | Delayed { exchange, .. }) => {
            cards.insert(NodeKind::Exchange.named(exchange));
        }
        EventKind::Broker(NotSimulated { name, what, .. }) => {
            let kind = if *what == broker::Unsimulated::Queue { NodeKind::Queue } else { NodeKind::Exchange };
            cards.insert(kind.named(name));
        }
        _ => {}
    }
}

/// Clients share one set of names, so the board has one of these at most.
fn client_cards(client: &Name, world: &World) -> [NodeId; 3] {
    let card: Name = world.scenario().card_of(client).into();
    [NodeKind::Publisher, NodeKind::Consumer, NodeKind::Program].map(|kind| kind.named(&card))
}
