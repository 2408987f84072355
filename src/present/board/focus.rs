//! Brings one card's upstream and downstream together, so that they can be read at full size.

use super::layout::{Flow, Layout};
use crate::scenario::{Edge, NodeId, NodeKind, Position, Scenario};

const OUT_OF_THE_WAY: Position = [-1_000_000, -1_000_000];

/// The same scenario, with the related cards laid out as if they were alone.
pub fn gathered(scenario: &Scenario, more_edges: &[Edge], node: &NodeId) -> Option<Scenario> {
    let layout = Layout::with_edges(scenario, more_edges, Flow::AsDrawn);
    let related = layout.related(layout.number(node)?);
    let kept = |node: &NodeId| layout.number(node).is_some_and(|number| related[number]);
    let (mut whole, mut part) = (layout.scenario.clone(), layout.scenario.clone());
    part.publishers.retain(|it| kept(&NodeKind::Publisher.named(&it.name)));
    part.exchanges.retain(|it| kept(&NodeKind::Exchange.named(&it.name)));
    part.queues.retain(|it| kept(&NodeKind::Queue.named(&it.name)));
    part.consumers.retain(|it| kept(&NodeKind::Consumer.named(&it.name)));
    part.programs.retain(|it| kept(&NodeKind::Program.named(&it.name)));
    part.bindings.retain(|it| it.ends().iter().all(kept));
    part.lay_out();
    for card in &layout.nodes {
        whole.set_position(&card.id, part.position(&card.id).unwrap_or(OUT_OF_THE_WAY));
    }
    Some(whole)
}
