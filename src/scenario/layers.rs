//! Which column each card belongs in: messages flow left to right, and loops are cut where they turn back.

use super::edges::{Graph, Wire, reach};
use super::{EdgeKind, NodeKind};

/// How many cards may hang one below the other.
const MOST_STACKED: usize = 3;

pub(super) struct Layers {
    pub column: Vec<usize>,
    /// What hangs directly below a card, in its column: its dead-letter target, or a detour to the next card.
    pub below: Vec<Option<usize>>,
    /// Depth first, so that what belongs together starts out together.
    pub order: Vec<usize>,
}

fn is_dead_letter(wire: &Wire) -> bool {
    matches!(wire.edge.kind, EdgeKind::DeadLetter { .. })
}

/// How many times a message must die to reach each node. A wire to a lower depth leads back from a retry.
fn depths(graph: &Graph) -> Vec<usize> {
    let count = graph.nodes.len();
    let living = graph.neighbours(|wire| {
        (!is_dead_letter(wire) && wire.edge.kind != EdgeKind::Reply).then_some((wire.from, wire.to))
    });
    let dying = graph.neighbours(|wire| is_dead_letter(wire).then_some((wire.from, wire.to)));
    // The best starts come first: publishers, what nothing feeds, then what only a delay feeds.
    let mut fed = vec![1; count];
    for wire in &graph.wires {
        let delayed = matches!(wire.edge.kind, EdgeKind::DeadLetter { after_ttl: true, .. });
        fed[wire.to] = fed[wire.to].max(if delayed { 2 } else { 3 });
    }
    (0..count).filter(|&node| graph.nodes[node].kind == NodeKind::Publisher).for_each(|node| fed[node] = 0);
    let (mut depth, mut seen) = (vec![0; count], vec![false; count]);
    let with = |levels: &[u8]| (0..count).filter(|&node| levels.contains(&fed[node])).collect::<Vec<_>>();
    let leftovers = (0..count).map(|node| vec![node]);
    let first = if fed.contains(&0) { with(&[0]) } else { Vec::new() };
    for mut starts in [first, with(&[1, 2])].into_iter().chain(leftovers) {
        let mut level = 0;
        while !starts.is_empty() {
            let found = reach(&living, &starts, &mut seen);
            starts.clear();
            for node in found {
                depth[node] = level;
                starts.extend(&dying[node]);
            }
            level += 1;
        }
    }
    depth
}

/// The nodes in the order that a depth-first walk enters them, and in the order that it leaves them.
fn walk(next: &[Vec<usize>]) -> (Vec<usize>, Vec<usize>) {
    let mut is_fed = vec![false; next.len()];
    next.iter().flatten().for_each(|&node| is_fed[node] = true);
    let (mut entered, mut left, mut seen) = (Vec::new(), Vec::new(), vec![false; next.len()]);
    for root in (0..next.len()).filter(|&node| !is_fed[node]).chain(0..next.len()) {
        let mut stack = vec![(root, 0)];
        while let Some((node, child)) = stack.pop() {
            if child == 0 {
                if std::mem::replace(&mut seen[node], true) {
                    continue;
                }
                entered.push(node);
            }
            match next[node].get(child) {
                Some(&target) => stack.extend([(node, child + 1), (target, 0)]),
                None => left.push(node),
            }
        }
    }
    (entered, left)
}

impl Layers {
    pub fn new(graph: &Graph) -> Self {
        let count = graph.nodes.len();
        let depth = depths(graph);
        let flows =
            |wire: &Wire| wire.edge.to.kind != NodeKind::Publisher && depth[wire.to] >= depth[wire.from];
        let mut next = graph.neighbours(|wire| flows(wire).then_some((wire.from, wire.to)));
        let (order, finished) = walk(&next);
        let mut finish = vec![0; count];
        finished.iter().enumerate().for_each(|(time, &node)| finish[node] = time);
        let mut feeds = vec![0; count];
        for (node, targets) in next.iter_mut().enumerate() {
            targets.retain(|&target| finish[target] < finish[node]);
            targets.iter().for_each(|&target| feeds[target] += 1);
        }
        let mut below = vec![None; count];
        for wire in graph.wires.iter().filter(|wire| is_dead_letter(wire)) {
            if feeds[wire.to] == 1 && next[wire.from].contains(&wire.to) {
                below[wire.from] = Some(wire.to);
            }
        }
        for (node, targets) in next.iter().enumerate() {
            if let [one, other] = targets[..] {
                let is_detour = |&(via, end): &(usize, usize)| feeds[via] == 1 && next[via] == [end];
                let detour = [(one, other), (other, one)].into_iter().find(is_detour);
                below[node] = below[node].or(detour.map(|(via, _)| via));
            }
        }
        let (mut column, mut stacked) = (vec![0; count], vec![1; count]);
        for &node in finished.iter().rev() {
            below[node].take_if(|_| stacked[node] == MOST_STACKED);
            below[node].inspect(|&hanging| stacked[hanging] = stacked[node] + 1);
            for &target in &next[node] {
                column[target] = column[target].max(column[node] + usize::from(below[node] != Some(target)));
            }
        }
        // Whatever nothing feeds moves up to what it feeds, so that its wires stay short.
        for node in (0..count).filter(|&node| feeds[node] == 0 && below[node].is_none()) {
            column[node] = next[node].iter().map(|&target| column[target] - 1).min().unwrap_or(0);
        }
        Self { column, below, order }
    }
}
