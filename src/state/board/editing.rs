//! Changes to cards and wires, which a gesture, a menu and a key all lead to.

use super::{BoardMsg, Focus, Pending, WireKind};
use crate::broker::{FieldValue, Name};
use crate::present::board::cards::fleet::size_words;
use crate::present::words::counted;
use crate::scenario::{AckMode, Edge, EdgeKind, NodeId, NodeKind, Problem, Scenario};
use crate::sim::Edit;
use crate::state::{AppState, EditMsg, Msg, Notice, Outcome, Selection};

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
    /// Several nudges in a row are undone as one.
    Resize {
        card: Name,
        instances: u32,
        is_nudge: bool,
    },
}

impl From<CardMsg> for Msg {
    fn from(msg: CardMsg) -> Self {
        BoardMsg::Card(msg).into()
    }
}

impl AppState {
    /// Typed text that is refused comes back as [`Outcome::Invalid`], for its field to keep.
    pub(super) fn apply_card(&mut self, msg: CardMsg) -> Outcome {
        if let Some(outcome) = self.apply_to_declared(&msg) {
            return outcome;
        }
        let (mut draft, adopted) = (self.draft(), self.to_adopt(&msg));
        if let Err(cause) = adopted.iter().try_for_each(|node| self.take_over(&mut draft, node)) {
            return self.refuse(cause);
        }
        let outcome = self.change_card(draft, msg);
        adopted.last().filter(|_| outcome.is_done()).inspect(|node| self.tell_of_adoption(node));
        outcome
    }

    fn change_card(&mut self, mut draft: Scenario, msg: CardMsg) -> Outcome {
        if !msg.fits(&draft) {
            return self.refuse("Not done, as that card or wire is no longer on the board.");
        }
        match msg {
            CardMsg::Add(kind, beside) => {
                let node = draft.add_node(kind, beside.as_ref().or(self.selected_node()));
                self.welcome(draft, &node)
            }
            CardMsg::Duplicate(node) => {
                let copy = draft.duplicate(&node);
                self.welcome(draft, &copy)
            }
            CardMsg::Delete(node) => self.delete_card(draft, &node),
            CardMsg::Rename(node, name) => self.rename_card(&node, name.trim()),
            CardMsg::Move(node, by) => self.move_card(draft, &node, by, None),
            CardMsg::Nudge(node, by) => self.move_card(draft, &node, by, Some(node.to_string().into())),
            CardMsg::Tidy => {
                draft.lay_out();
                self.programs.drawing = Default::default();
                let outcome = self.edit(draft.into());
                self.follow_board();
                self.board.viewport.retidy();
                outcome
            }
            CardMsg::Connect(from, to) => self.connect_cards(draft, &from, &to),
            CardMsg::Disconnect(edge) => self.disconnect_cards(draft, &edge),
            CardMsg::SetEdgeKey(edge, key) => {
                if let EdgeKind::Binding(_) = edge.kind
                    && let Err(cause) = draft.check_binding_key(&edge.from.name, &key.as_str().into())
                {
                    return Outcome::Invalid(Problem::new("", cause));
                }
                draft.set_edge_key(&edge, &key);
                let outcome = self.try_edit(draft.into());
                if outcome.is_done() {
                    self.select_edge(&edge);
                    self.cancel_pending();
                    // The Delete key empties the field, where someone may have meant it to remove the wire.
                    if key.is_empty() && !edge.key.is_empty() {
                        let text =
                            format!("The wire is still there, with an empty key in place of {}.", edge.key);
                        self.notices.show(Notice::plain(text).button("Undo", EditMsg::Undo));
                    }
                }
                outcome
            }
            CardMsg::SetPublisherKey(name, key) => {
                draft.publisher_mut(&name).into_iter().for_each(|it| it.routing_key = key.as_str().into());
                self.try_edit(draft.into())
            }
            CardMsg::Resize { card, instances, is_nudge } => {
                draft.consumer_mut(&card).into_iter().for_each(|it| it.instances = instances);
                if let Err(problem) = draft.validate() {
                    return self.refuse(format!(
                        "{card} cannot have {}: {}.",
                        size_words(instances),
                        problem.cause
                    ));
                }
                let merge_key = is_nudge.then(|| format!("instances of {card}").into());
                self.edit(Edit { merge_key, ..draft.into() })
            }
            CardMsg::SetAckMode(name, mode) => {
                draft.consumer_mut(&name).into_iter().for_each(|it| it.ack = mode);
                self.edit(draft.into())
            }
        }
    }

    /// A small board stays whole on screen as it grows. On a big one the camera goes to the new card.
    pub(in crate::state) fn welcome(&mut self, draft: Scenario, node: &NodeId) -> Outcome {
        let outcome = self.edit(draft.into());
        if outcome.is_done()
            && (self.board.viewport.layout.is_arranged || self.board.viewport.has_many_cards())
        {
            self.go_to_card(node);
        } else if outcome.is_done() {
            self.select(Selection::Node(node.clone()));
            self.focus_card(node);
        }
        outcome
    }

    fn delete_card(&mut self, mut draft: Scenario, node: &NodeId) -> Outcome {
        let status = self.world().broker().query_queue(&node.name).filter(|_| node.kind == NodeKind::Queue);
        let text = match status.map_or(0, |status| status.ready + status.unacked + status.delayed) {
            0 => format!("Deleted the {node}. Undo brings it back."),
            held => {
                format!("Deleted the {node} and its {}. Undo brings them back.", counted(held, "message"))
            }
        };
        draft.delete(node);
        let outcome = self.edit(Edit { recreate: true, ..draft.into() });
        if outcome.is_done() {
            self.select(Selection::None);
            self.board.ask_for_focus(Focus::Board);
            self.notices.show(Notice::plain(text));
        }
        outcome
    }

    fn rename_card(&mut self, node: &NodeId, name: &str) -> Outcome {
        if let Err(reason) = self.scenario().check_name(node, name) {
            return Outcome::Invalid(Problem::new("name", reason));
        }
        let outcome = self.apply(EditMsg::Rename(node.clone(), name.into()));
        self.board.set_pending(Pending::None);
        self.focus_card(&if outcome.is_done() { NodeId::new(node.kind, name) } else { node.clone() });
        outcome
    }

    fn move_card(
        &mut self,
        mut draft: Scenario,
        node: &NodeId,
        by: [i32; 2],
        merge_key: Option<Name>,
    ) -> Outcome {
        let viewport = &mut self.board.viewport;
        let Some([x, y]) = draft.position(node).filter(|_| viewport.shows_positions()) else {
            return Outcome::Done;
        };
        let [across, down] = viewport.layout.flow.widen(by);
        draft.set_position(node, [x + across, y + down]);
        viewport.fitted = false;
        self.edit(Edit { merge_key, ..draft.into() })
    }

    fn connect_cards(&mut self, mut draft: Scenario, from: &NodeId, to: &NodeId) -> Outcome {
        let connected = match self.board.pending {
            Pending::Connect(_, WireKind::Alternate) => set_alternate(&mut draft, from, to),
            _ => draft.connect(from, to),
        };
        self.board.set_pending(Pending::None);
        let outcome = match connected {
            Ok(()) => self.edit(draft.into()),
            Err(reason) => self.refuse(reason),
        };
        self.focus_card(to);
        outcome
    }

    fn disconnect_cards(&mut self, mut draft: Scenario, edge: &Edge) -> Outcome {
        self.cancel_pending();
        let outcome = match draft.disconnect(edge) {
            Ok(()) => self.edit(draft.into()),
            Err(reason) => self.refuse(reason),
        };
        if outcome.is_done() {
            self.select(Selection::None);
        }
        outcome
    }
}

impl CardMsg {
    /// An open menu or field can outlive what it is about, and must not then change something else.
    fn fits(&self, scenario: &Scenario) -> bool {
        match self {
            Self::Add(..) | Self::Tidy => true,
            Self::Duplicate(node)
            | Self::Delete(node)
            | Self::Rename(node, _)
            | Self::Move(node, _)
            | Self::Nudge(node, _) => scenario.contains(node),
            Self::Connect(from, to) => scenario.contains(from) && scenario.contains(to),
            Self::Disconnect(edge) | Self::SetEdgeKey(edge, _) => scenario.edges().contains(edge),
            Self::SetPublisherKey(name, _) => scenario.publisher(name).is_some(),
            Self::SetAckMode(name, _) | Self::Resize { card: name, .. } => scenario.consumer(name).is_some(),
        }
    }
}

fn set_alternate(scenario: &mut Scenario, from: &NodeId, to: &NodeId) -> Result<(), String> {
    let exchange = scenario.exchange_mut(&from.name).filter(|_| to.kind == NodeKind::Exchange);
    let exchange = exchange.ok_or("Unroutable messages can only go to another exchange.")?;
    exchange.arguments.insert("alternate-exchange".into(), FieldValue::Text(to.name.clone()));
    Ok(())
}
