//! Several cards that are selected together, and are moved and deleted as one.

use std::collections::BTreeSet;

use super::{BoardMsg, Focus};
use crate::present::forms::several_words;
use crate::present::geometry::Rect;
use crate::present::words::counted;
use crate::scenario::{NodeId, NodeKind};
use crate::sim::Edit;
use crate::state::{AppState, Msg, Notice, Outcome, Selection};

#[derive(Clone, Debug)]
pub enum SeveralMsg {
    /// Adds a card to the selection, or takes it out.
    Toggle(NodeId),
    /// Adds the cards that touch this part of the board.
    AddWithin(Rect),
    /// Selects every card that is shown.
    All,
    KeepOnly(NodeKind),
    /// In the layout's pixels.
    Move([i32; 2]),
    /// `Move`, where several in a row are undone as one.
    Nudge([i32; 2]),
    Delete,
}

impl From<SeveralMsg> for Msg {
    fn from(msg: SeveralMsg) -> Self {
        BoardMsg::Several(msg).into()
    }
}

impl AppState {
    /// Sorted.
    pub fn selected_cards(&self) -> &[NodeId] {
        match &self.selection {
            Selection::Node(node) => std::slice::from_ref(node),
            Selection::Several(nodes) => nodes,
            _ => &[],
        }
    }

    pub fn is_selected(&self, node: &NodeId) -> bool {
        self.selected_cards().binary_search(node).is_ok()
    }

    pub fn has_several_selected(&self) -> bool {
        matches!(self.selection, Selection::Several(_))
    }

    /// All that can be done with several cards is to change them.
    pub fn can_select_several(&self) -> bool {
        self.options.can_edit() && !self.options.locked && self.live.is_none()
    }

    pub(super) fn apply_several(&mut self, msg: SeveralMsg) -> Outcome {
        let mut cards = BTreeSet::from_iter(self.selected_cards().iter().cloned());
        match msg {
            SeveralMsg::Move(by) => return self.move_selected(by, false),
            SeveralMsg::Nudge(by) => return self.move_selected(by, true),
            SeveralMsg::Delete => return self.delete_selected(),
            SeveralMsg::Toggle(node) if self.is_declared(&node) => {
                return self
                    .refuse("A program declared that, so it cannot be changed together with other cards.");
            }
            SeveralMsg::Toggle(node) => _ = cards.remove(&node) || cards.insert(node),
            SeveralMsg::AddWithin(area) => cards.extend(self.cards_shown(|rect| rect.touches(area))),
            SeveralMsg::All => cards = self.cards_shown(|_| true).collect(),
            SeveralMsg::KeepOnly(kind) => cards.retain(|card| card.kind == kind),
        }
        self.select(self.selection_of(cards));
        Outcome::Done
    }

    fn cards_shown(&self, wanted: impl Fn(Rect) -> bool) -> impl Iterator<Item = NodeId> {
        let nodes = self.board.viewport.layout.nodes.iter().filter(move |node| wanted(node.rect));
        nodes.flat_map(|node| node.members.iter().chain([&node.id])).cloned()
    }

    /// Those of the cards that are the document's own.
    pub(in crate::state) fn selection_of(&self, cards: BTreeSet<NodeId>) -> Selection {
        let own = BTreeSet::from_iter(self.draft().nodes());
        match &Vec::from_iter(cards.intersection(&own).cloned())[..] {
            [] => Selection::None,
            [card] => Selection::Node(card.clone()),
            cards => Selection::Several(cards.into()),
        }
    }

    fn move_selected(&mut self, by: [i32; 2], is_nudge: bool) -> Outcome {
        if !self.board.viewport.shows_positions() {
            return Outcome::Done;
        }
        let mut draft = self.draft();
        draft.shift(|node| self.is_selected(node), self.board.viewport.layout.flow.widen(by));
        self.board.viewport.fitted = false;
        let merge_key = is_nudge.then(|| format!("selection {}", self.selections).into());
        self.edit(Edit { merge_key, ..draft.into() })
    }

    fn delete_selected(&mut self) -> Outcome {
        let (cards, mut draft) = (self.selected_cards(), self.draft());
        let queues = cards.iter().filter(|card| card.kind == NodeKind::Queue);
        let statuses = queues.filter_map(|queue| self.world().broker().query_queue(&queue.name));
        let held = match statuses.map(|status| status.ready + status.unacked + status.delayed).sum() {
            0 => String::new(),
            held => format!(" and their {}", counted(held, "message")),
        };
        let text = format!("Deleted {}{held}. Undo brings them back.", several_words(cards));
        draft.delete_all(cards);
        let outcome = self.edit(Edit { recreate: true, ..draft.into() });
        if outcome.is_done() {
            self.board.ask_for_focus(Focus::Board);
            self.notices.show(Notice::plain(text));
        }
        outcome
    }
}
