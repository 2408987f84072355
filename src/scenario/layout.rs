//! Positions for cards: all of them in layers, or new ones beside what they are wired to.

use super::arrange::{COLUMN_GAP, HANGING_GAP, ROW_GAP, arrange, gap_for};
use super::edges::Graph;
use super::nodes::on_board;
use super::packing::ISLAND_GAP;
use super::{EdgeKind, Exchange, NodeId, NodeKind, Position, Program, Scenario};
use crate::broker::{BUILT_IN_EXCHANGES, FieldValue, Name};

/// More cards than this without a position are laid out as a block of their own.
const FEW: usize = 24;
/// About as much of a board as a laptop shows.
const SCREEN: [i32; 2] = [1400, 640];
/// More cards than this cannot be read at once in any shape, so their wires had better not cross.
const MOST_FANNED: usize = 80;
/// A new card goes this far down its column before it starts another.
const LONGEST_DROP: i32 = 450;

impl Scenario {
    /// Gives every card a new position.
    pub fn lay_out(&mut self) {
        self.positions_mut().for_each(|position| *position = None);
        self.place_missing();
    }

    /// Whether no card stands where someone chose to put it. Clients that were added to a tidy topology do not count.
    pub fn is_tidy(&self) -> bool {
        let stays = |board: &Self| {
            let mut tidied = board.clone();
            tidied.lay_out();
            tidied.cards() == board.cards()
        };
        let mut board = self.clone();
        board.place_missing();
        stays(&board) || {
            (board.publishers, board.consumers, board.programs) = Default::default();
            board.cards().len() * 2 > self.cards().len() && stays(&board)
        }
    }

    /// Adds a card for each built-in exchange in use, and finds a place for each card that has none.
    pub fn place_missing(&mut self) {
        self.add_built_in_cards();
        let cards = self.cards();
        let unplaced = cards.iter().filter(|(_, position)| position.is_none()).count();
        if unplaced > 0 {
            self.place(cards, unplaced);
        }
    }

    fn place(&mut self, cards: Vec<(NodeId, Option<Position>)>, unplaced: usize) {
        let graph = Graph::new(self);
        if unplaced < cards.len() && unplaced <= FEW {
            return self.place_each(&graph, cards.into_iter().map(|(_, position)| position).collect());
        }
        let bottoms = cards.iter().filter_map(|(node, position)| Some((*position)?[1] + node.card_size()[1]));
        let top = bottoms.max().map_or(0, |bottom| bottom + ISLAND_GAP);
        // Programs have no wires until they run, so each goes beside the rest.
        let others = cards.len() - self.programs.len();
        let arranged =
            arrange(&graph, graph.nodes.iter().map(NodeId::card_size).collect(), SCREEN, MOST_FANNED);
        for (slot, [x, y]) in self.positions_mut().zip(arranged).take(others) {
            slot.get_or_insert(on_board([x, top + y]));
        }
        self.place_each(&graph, self.cards().into_iter().map(|(_, position)| position).collect());
    }

    fn add_built_in_cards(&mut self) {
        let mut used: Vec<Name> = self.publishers.iter().map(|it| it.exchange.clone()).collect();
        used.extend(self.consumers.iter().filter_map(|it| Some(it.forward.as_ref()?.exchange.clone())));
        used.extend(self.consumers.iter().flat_map(|it| it.routes_in_use()).map(|it| it.exchange.clone()));
        let ends = self.bindings.iter().flat_map(|binding| binding.ends());
        used.extend(ends.filter(|end| end.kind == NodeKind::Exchange).map(|end| end.name));
        let settings = (self.queues.iter().map(|it| &it.arguments))
            .chain(self.exchanges.iter().map(|it| &it.arguments))
            .chain(self.policies.iter().map(|it| &it.definition));
        for (key, value) in settings.flatten() {
            if let (true, FieldValue::Text(name)) = (key.ends_with("-exchange"), value) {
                used.push(name.clone());
            }
        }
        for (name, _) in BUILT_IN_EXCHANGES {
            let wanted = used.iter().find(|it| ***it == *name).filter(|_| self.exchange(name).is_none());
            self.exchanges.extend(wanted.and_then(Exchange::built_in));
        }
    }

    /// Places first the cards that have a placed neighbour, so that chains grow outwards.
    fn place_each(&mut self, graph: &Graph, mut positions: Vec<Option<Position>>) {
        while let Some(first) = positions.iter().position(Option::is_none) {
            let beside = graph.wires.iter().find_map(|wire| {
                let [[from_width, from_height], [to_width, to_height]] =
                    [wire.edge.from.card_size(), wire.edge.to.card_size()];
                let offset = match wire.edge.kind {
                    EdgeKind::DeadLetter { .. } => [(from_width - to_width) / 2, from_height + HANGING_GAP],
                    _ => {
                        [from_width + gap_for(&wire.edge.kind, &wire.edge.key), (from_height - to_height) / 2]
                    }
                };
                match (positions[wire.from], positions[wire.to]) {
                    (Some([x, y]), None) => Some((wire.to, [x + offset[0], y + offset[1]])),
                    (None, Some([x, y])) => Some((wire.from, [x - offset[0], y - offset[1]])),
                    _ => None,
                }
            });
            let (number, wanted) =
                beside.unwrap_or_else(|| (first, self.lone_place(graph, &positions, first)));
            positions[number] = Some(self.place_near(&graph.nodes[number], wanted));
        }
    }

    /// Puts a card at the wanted place, or else in a free one below it or, once that is far, in a column further out.
    pub(super) fn place_near(&mut self, node: &NodeId, [x, y]: Position) -> Position {
        let step = (node.card_size()[0] + COLUMN_GAP) * if node.kind == NodeKind::Publisher { -1 } else { 1 };
        let mut best = (i32::MAX, [x, y]);
        for column in 0..12 {
            let least = if column == 0 { 0 } else { LONGEST_DROP + 70 * column };
            if least < best.0 {
                let free = self.free_below(node, [x + step * column, y]);
                best = best.min(((free[1] - y).max(least), free));
            }
        }
        self.set_position(node, best.1);
        best.1
    }

    fn free_below(&self, node: &NodeId, [x, mut y]: Position) -> Position {
        let [width, height] = node.card_size();
        let mut in_the_way: Vec<(i32, i32)> = Vec::new();
        for (other, position) in self.cards() {
            let [other_width, other_height] = other.card_size();
            if let Some([left, top]) = position.filter(|_| other != *node)
                && left < x + width + ROW_GAP
                && x < left + other_width + ROW_GAP
            {
                in_the_way.push((top, other_height));
            }
        }
        in_the_way.sort_unstable();
        for (top, other_height) in in_the_way {
            if top < y + height + ROW_GAP {
                y = y.max(top + other_height + ROW_GAP);
            }
        }
        [x, y]
    }

    /// A card with no wire goes under the others of its kind, or else where its kind usually stands.
    fn lone_place(&self, graph: &Graph, positions: &[Option<Position>], number: usize) -> Position {
        let usual_x = |node: &NodeId| match node.kind {
            NodeKind::Publisher => 0,
            NodeKind::Exchange => 254,
            NodeKind::Queue => 500,
            NodeKind::Consumer => 776,
            NodeKind::Program if self.program(&node.name).is_some_and(Program::seems_to_consume) => 776,
            NodeKind::Program => -110,
        };
        let wanted = usual_x(&graph.nodes[number]);
        let mut placed =
            graph.nodes.iter().zip(positions).filter_map(|(node, at)| Some((usual_x(node), (*at)?)));
        let sibling = placed.clone().find(|(other, _)| *other == wanted);
        sibling.or(placed.next()).map_or([0, 0], |(other, [x, y])| [x + wanted - other, y])
    }
}
