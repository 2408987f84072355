//! Changes to cards and wires, which a gesture, a menu and a key all lead to.

use super::{BoardMsg, Focus, Pending, WireKind};
use crate::broker::{FieldValue, Name};
use crate::scenario::{AckMode, Edge, NodeId, NodeKind, Scenario};
use crate::sim::Edit;
use crate::state::{AppState, EditMsg, Msg, Notice, Selection};

#[derive(Clone, Debug)]
pub enum CardMsg {
    /// The new card is wired to this one, or else to the selected one, if that makes sense.
    Add(NodeKind, Option<NodeId>),
    Duplicate(NodeId),
    Delete(NodeId),
    Rename(NodeId, String),
    /// In the layout's pixels.
    Move(NodeId, [i32; 2]),
    /// `Move`, where several in a row are undone as one.
    Nudge(NodeId, [i32; 2]),
    Tidy,
    Connect(NodeId, NodeId),
    Disconnect(Edge),
    SetEdgeKey(Edge, String),
    SetPublisherKey(Name, String),
    SetAckMode(Name, AckMode),
}

impl From<CardMsg> for Msg {
    fn from(msg: CardMsg) -> Self {
        BoardMsg::Card(msg).into()
    }
}

impl AppState {
    pub(super) fn apply_card(&mut self, msg: CardMsg) {
        let mut draft = self.draft();
        match msg {
            CardMsg::Add(kind, beside) => {
                let node = draft.add_node(kind, beside.as_ref().or(self.selected_node()));
                self.welcome(draft, &node);
            }
            CardMsg::Duplicate(node) => {
                let copy = draft.duplicate(&node);
                self.welcome(draft, &copy);
            }
            CardMsg::Delete(node) => self.delete_card(draft, &node),
            CardMsg::Rename(node, name) => self.rename_card(&node, name.trim()),
            CardMsg::Move(node, by) => self.move_card(draft, &node, by, None),
            CardMsg::Nudge(node, by) => self.move_card(draft, &node, by, Some(node.to_string().into())),
            CardMsg::Tidy => {
                draft.lay_out();
                self.board.viewport.fit();
                self.edit(draft.into());
            }
            CardMsg::Connect(from, to) => self.connect_cards(draft, &from, &to),
            CardMsg::Disconnect(edge) => self.disconnect_cards(draft, &edge),
            CardMsg::SetEdgeKey(edge, key) => {
                draft.set_edge_key(&edge, &key);
                if self.edit(draft.into()).is_done() {
                    self.select_edge(&edge);
                }
            }
            CardMsg::SetPublisherKey(name, key) => {
                let Some(publisher) = draft.publisher_mut(&name) else { return };
                publisher.routing_key = key.into();
                self.edit(draft.into());
            }
            CardMsg::SetAckMode(name, mode) => {
                let Some(consumer) = draft.consumer_mut(&name) else { return };
                consumer.ack = mode;
                self.edit(draft.into());
            }
        }
    }

    /// A small board stays whole on screen as it grows. On a big one the camera goes to the new card.
    fn welcome(&mut self, draft: Scenario, node: &NodeId) {
        if !self.edit(draft.into()).is_done() {
            return;
        }
        if self.board.viewport.focused.is_some() || self.board.viewport.has_many_cards() {
            return self.go_to_card(node);
        }
        self.select(Selection::Node(node.clone()));
        self.focus_card(node);
    }

    fn delete_card(&mut self, mut draft: Scenario, node: &NodeId) {
        draft.delete(node);
        if self.edit(Edit { recreate: true, ..draft.into() }).is_done() {
            self.select(Selection::None);
            self.board.ask_for_focus(Focus::Board);
            self.notices.show(Notice::plain(format!("Deleted the {node}. Undo brings it back.")));
        }
    }

    fn rename_card(&mut self, node: &NodeId, name: &str) {
        match self.scenario().check_name(node, name) {
            Ok(()) if self.apply(EditMsg::Rename(node.clone(), name.into())).is_done() => {
                self.board.set_pending(Pending::None);
                self.focus_card(&NodeId::new(node.kind, name));
            }
            Ok(()) => self.cancel_pending(),
            Err(reason) => _ = self.refuse(reason),
        }
    }

    fn move_card(&mut self, mut draft: Scenario, node: &NodeId, by: [i32; 2], merge_key: Option<Name>) {
        let viewport = &mut self.board.viewport;
        if let Some([x, y]) = draft.position(node).filter(|_| viewport.shows_positions()) {
            let [across, down] = viewport.layout.flow.widen(by);
            draft.set_position(node, [x + across, y + down]);
            viewport.fitted = false;
            self.edit(Edit { merge_key, ..draft.into() });
        }
    }

    fn connect_cards(&mut self, mut draft: Scenario, from: &NodeId, to: &NodeId) {
        let connected = match self.board.pending {
            Pending::Connect(_, WireKind::Alternate) => set_alternate(&mut draft, from, to),
            _ => draft.connect(from, to),
        };
        self.board.set_pending(Pending::None);
        match connected {
            Ok(()) => self.edit(draft.into()),
            Err(reason) => self.refuse(reason),
        };
        self.focus_card(to);
    }

    fn disconnect_cards(&mut self, mut draft: Scenario, edge: &Edge) {
        self.cancel_pending();
        let outcome = match draft.disconnect(edge) {
            Ok(()) => self.edit(draft.into()),
            Err(reason) => self.refuse(reason),
        };
        if outcome.is_done() {
            self.select(Selection::None);
        }
    }
}

fn set_alternate(scenario: &mut Scenario, from: &NodeId, to: &NodeId) -> Result<(), String> {
    let exchange = scenario.exchange_mut(&from.name).filter(|_| to.kind == NodeKind::Exchange);
    let exchange = exchange.ok_or("Unroutable messages can only go to another exchange.")?;
    exchange.arguments.insert("alternate-exchange".into(), FieldValue::Text(to.name.clone()));
    Ok(())
}
