//! The board of a playground with programs: the document, and beside it what they have declared.

use std::collections::BTreeSet;

use super::{COLUMNS, Drawing, publish_edge};
use crate::scenario::{Edge, EdgeKind, NodeKind, Scenario};
use crate::sim::World;

impl Drawing {
    /// The document's cards and bindings come first, so that each keeps its index.
    pub fn redraw_programs(&mut self, document: &Scenario, world: &World) {
        let (mut board, real, designed) = (document.clone(), world.board(), world.scenario());
        board.place_missing();
        // A rewound run may have cards that the document has since lost, and no program declared those.
        let known: BTreeSet<_> = designed.nodes().into_iter().chain(board.nodes()).collect();
        let is_new = |kind: NodeKind, name| !known.contains(&kind.named(name));
        board
            .exchanges
            .extend(real.exchanges.iter().filter(|it| is_new(NodeKind::Exchange, &it.name)).cloned());
        board.queues.extend(real.queues.iter().filter(|it| is_new(NodeKind::Queue, &it.name)).cloned());
        let drawn = designed.bindings.iter().chain(&document.bindings);
        let drawn: BTreeSet<_> = drawn.map(|it| (it.ends(), &it.routing_key)).collect();
        board.bindings.extend(
            real.bindings.iter().filter(|it| !drawn.contains(&(it.ends(), &it.routing_key))).cloned(),
        );

        let mut more_edges = Vec::new();
        for program in &document.programs {
            let (node, Some(view)) = (NodeKind::Program.named(&program.name), world.program(&program.name))
            else {
                continue;
            };
            more_edges.extend(view.targets.iter().map(|target| publish_edge(&node, target)));
            more_edges.extend(view.sources.iter().map(|queue| Edge {
                from: NodeKind::Queue.named(queue),
                to: node.clone(),
                kind: EdgeKind::Consume,
                key: Default::default(),
            }));
        }
        let origin = board.programs.first().and_then(|program| {
            let ([left, top], [width, height]) =
                (program.position?, NodeKind::Program.named(&program.name).card_size());
            let column =
                if program.seems_to_consume() { COLUMNS.consumers } else { COLUMNS.publishers_end - width };
            Some([left - column, top + height / 2])
        });
        self.finish(board, more_edges, origin.unwrap_or_default());
    }
}
