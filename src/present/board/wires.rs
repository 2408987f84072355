//! How each wire is drawn, and which of them a message that is being typed would take.

use super::layout::{Layout, Wire};
use crate::broker::{Broker, Hop, Message, Via};
use crate::scenario::{Confirms, Edge, EdgeKind, NodeKind};

/// For each wire, the hops tried along it for the message being typed.
pub struct Trial<'a> {
    layout: &'a Layout,
    tried: Vec<Vec<Hop>>,
}

impl<'a> Trial<'a> {
    pub fn new(layout: &'a Layout, broker: &Broker, message: Option<&Message>) -> Self {
        let mut tried = vec![Vec::new(); layout.wires.len()];
        for hop in message.iter().flat_map(|message| broker.query_route(message, true).hops) {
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

    /// Whether the message would take this edge. `None` if it would not come that far.
    pub fn verdict(&self, wire: usize, edge: &Edge) -> Option<bool> {
        let hop = self.tried[wire].iter().find(|hop| match (&hop.via, &edge.kind) {
            (Via::Binding { routing_key, arguments }, &EdgeKind::Binding(index)) => {
                *routing_key == edge.key && *arguments == self.layout.scenario.bindings[index].arguments
            }
            (via, kind) => matches!((via, kind), (Via::AlternateExchange, EdgeKind::Alternate { .. })),
        });
        hop.map(|hop| hop.matched)
    }
}

/// How a wire's labels stand to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LabelPose {
    /// Over a wire that runs between the sides of two cards, with this much room.
    Level {
        width: i32,
        tight: bool,
    },
    Centred,
    LeansLeft,
    LeansRight,
}

impl Wire {
    /// Whether it lies off the main road of messages.
    pub fn is_aside(&self) -> bool {
        matches!(
            self.edges[0].kind,
            EdgeKind::DeadLetter { .. } | EdgeKind::Alternate { .. } | EdgeKind::Reply
        )
    }
}

impl Layout {
    pub fn carries_confirms(&self, wire: usize) -> bool {
        let from = &self.nodes[self.wires[wire].from];
        from.id.kind == NodeKind::Publisher && self.scenario.publishers[from.index].confirms != Confirms::Off
    }

    pub fn label_pose(&self, wire: usize) -> LabelPose {
        let Wire { curve, from, to, .. } = &self.wires[wire];
        let [[left, top], .., [right, bottom]] = curve.0;
        if curve.is_level() {
            LabelPose::Level { width: (right - left - 10).max(72), tight: right - left < 58 }
        } else if self.wire_between(*to, *from).is_some() {
            // Two wires side by side turn their labels away from each other.
            if top < bottom { LabelPose::LeansLeft } else { LabelPose::LeansRight }
        } else if left == right && (bottom - top).abs() < 50 {
            // A label would hide all of a short wire.
            LabelPose::LeansRight
        } else {
            LabelPose::Centred
        }
    }
}
