//! How each wire is drawn, and which of them a message that is being typed would take.

use super::layout::{Layout, Wire};
use crate::broker::{Broker, Hop, Message, Via};
use crate::scenario::{Confirms, Edge, EdgeKind, NodeKind, Template};

/// Of a key with more ways to turn out than this, only the first are tried.
const MOST_VARIANTS: u32 = 64;

/// The message with each key that its own can turn out as, such as two for `order.{{eu|us}}`.
fn variants(message: &Message) -> impl Iterator<Item = Message> {
    let template = Template::parse(&message.routing_key);
    (0..template.variants().min(MOST_VARIANTS)).map(move |mut variant| {
        let routing_key = template.render(1, &mut |options| {
            let chosen = variant % options;
            variant /= options;
            chosen
        });
        Message { routing_key, ..message.clone() }
    })
}

/// For each wire, the hops tried along it for the message being typed.
pub struct Trial<'a> {
    layout: &'a Layout,
    tried: Vec<Vec<Hop>>,
}

impl<'a> Trial<'a> {
    pub fn new(layout: &'a Layout, broker: &Broker, message: Option<&Message>) -> Self {
        let mut tried = vec![Vec::new(); layout.wires.len()];
        let messages = message.into_iter().flat_map(variants);
        for hop in messages.flat_map(|message| broker.query_route(&message, true).hops) {
            let kind = if hop.to_exchange { NodeKind::Exchange } else { NodeKind::Queue };
            let ends = layout
                .number(&NodeKind::Exchange.named(&hop.source))
                .zip(layout.number(&kind.named(&hop.destination)));
            if let Some(wire) = ends.and_then(|(from, to)| layout.wire_between(from, to)) {
                tried[wire].push(hop);
            }
        }
        Self { layout, tried }
    }

    pub fn takes(&self, wire: usize) -> bool {
        self.tried[wire].iter().any(|hop| hop.matched)
    }

    /// Whether the message could take this edge. `None` if it would not come that far.
    pub fn verdict(&self, wire: usize, edge: &Edge) -> Option<bool> {
        let hops = self.tried[wire].iter().filter(|hop| match (&hop.via, &edge.kind) {
            (Via::Binding { routing_key, arguments }, &EdgeKind::Binding(index)) => {
                *routing_key == edge.key && *arguments == self.layout.scenario.bindings[index].arguments
            }
            (via, kind) => matches!((via, kind), (Via::AlternateExchange, EdgeKind::Alternate { .. })),
        });
        hops.map(|hop| hop.matched).max()
    }
}

/// How a wire's labels stand to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LabelPose {
    /// Over a wire that runs between the sides of two cards.
    Level {
        tight: bool,
    },
    Centred,
    LeansLeft,
    LeansRight,
    /// There is no room for the words, so a dot shows them on hover or focus.
    Tucked,
}

impl Wire {
    pub fn is_worded(&self) -> bool {
        !matches!(self.edges[0].kind, EdgeKind::Publish | EdgeKind::Consume)
    }

    /// Whether it lies off the main road of messages.
    pub fn is_aside(&self) -> bool {
        matches!(
            self.edges[0].kind,
            EdgeKind::DeadLetter { .. } | EdgeKind::Alternate { .. } | EdgeKind::Reply | EdgeKind::Retry(_)
        )
    }
}

impl Layout {
    pub fn carries_confirms(&self, wire: usize) -> bool {
        let from = &self.nodes[self.wires[wire].from];
        from.id.kind == NodeKind::Publisher && self.scenario.publishers[from.index].confirms != Confirms::Off
    }
}
