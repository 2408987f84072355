//! A board's cards and edges by number, worked out once for all the layouts that are tried.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::names::telling_starts;
use crate::scenario::{Edge, NodeId, NodeKind, Position, Scenario};

pub struct Card {
    pub id: NodeId,
    /// Its place in the scenario's list of its kind.
    pub index: usize,
    pub position: Position,
    /// Where the part of its name begins that tells it from the others.
    pub telling: usize,
    pub links_in: Vec<usize>,
    pub links_out: Vec<usize>,
}

pub struct Link {
    pub from: usize,
    pub to: usize,
    pub edge: Edge,
}

pub struct Graph {
    /// With a position for every card.
    pub scenario: Rc<Scenario>,
    pub cards: Vec<Card>,
    pub links: Vec<Link>,
    numbers: BTreeMap<NodeId, usize>,
}

impl Graph {
    /// `more_edges` are those that the scenario has no way to say.
    pub fn new(scenario: &Scenario, more_edges: &[Edge]) -> Self {
        let mut scenario = scenario.clone();
        scenario.place_missing();
        let (mut cards, mut numbers) = (Vec::<Card>::new(), BTreeMap::new());
        for (id, position) in scenario.cards() {
            let index = cards.last().filter(|last| last.id.kind == id.kind).map_or(0, |last| last.index + 1);
            numbers.insert(id.clone(), cards.len());
            let position = position.unwrap_or_default();
            cards.push(Card { id, index, position, telling: 0, links_in: Vec::new(), links_out: Vec::new() });
        }
        let sorted: Vec<&str> = numbers.keys().map(|id| &*id.name).collect();
        numbers.values().zip(telling_starts(&sorted)).for_each(|(&card, start)| cards[card].telling = start);
        let mut links = Vec::new();
        for edge in scenario.edges().into_iter().chain(more_edges.iter().cloned()) {
            if let (Some(&from), Some(&to)) = (numbers.get(&edge.from), numbers.get(&edge.to)) {
                cards[from].links_out.push(links.len());
                cards[to].links_in.push(links.len());
                links.push(Link { from, to, edge });
            }
        }
        Self { scenario: Rc::new(scenario), cards, links, numbers }
    }

    pub fn number(&self, node: &NodeId) -> Option<usize> {
        self.numbers.get(node).copied()
    }
}

/// Why the broker does not have this exchange or queue.
pub fn absence(scenario: &Scenario, kind: NodeKind, index: usize) -> Option<&'static str> {
    let (missing, simulated) = match kind {
        NodeKind::Exchange => (scenario.exchanges[index].missing, scenario.exchanges[index].is_simulated()),
        NodeKind::Queue => (scenario.queues[index].missing, scenario.queues[index].is_simulated()),
        _ => return None,
    };
    (!simulated).then_some(if missing { "missing" } else { "not simulated" })
}
