//! What the Code panel shows. It outlives the panel, which opens as it was left.

use super::{AppState, Msg, Selection};
use crate::convert::code::Client;
use crate::scenario::{NodeId, NodeKind};

#[derive(Clone, Default, PartialEq)]
pub struct CodeState {
    /// `None` until one is picked on this visit.
    pub client: Option<Client>,
    /// The client that was selected last. Selecting a queue to edit it keeps that client's code in view.
    subject: Option<NodeId>,
    wants_topology: bool,
}

pub enum CodeMsg {
    PickClient(Client),
    /// Shows a client's code beside its settings, or with `None` the topology and the policies.
    Show(Option<NodeId>),
}

impl From<CodeMsg> for Msg {
    fn from(msg: CodeMsg) -> Self {
        Self::Code(msg)
    }
}

impl CodeState {
    pub(super) fn follow(&mut self, selection: &Selection) {
        if let Selection::Node(node @ NodeId { kind: NodeKind::Publisher | NodeKind::Consumer, .. }) =
            selection
        {
            (self.subject, self.wants_topology) = (Some(node.clone()), false);
        }
    }

    /// The one of the board's publishers and consumers whose code is shown, or `None` for the topology.
    pub fn subject<'a>(&self, clients: &'a [NodeId]) -> Option<&'a NodeId> {
        let remembered = clients.iter().find(|node| Some(*node) == self.subject.as_ref());
        remembered.or(clients.first()).filter(|_| !self.wants_topology)
    }
}

impl AppState {
    pub(super) fn apply_code(&mut self, msg: CodeMsg) {
        match msg {
            CodeMsg::PickClient(client) => self.code.client = Some(client),
            CodeMsg::Show(node) => {
                self.code.wants_topology = node.is_none();
                self.select(node.map_or(Selection::None, Selection::Node));
            }
        }
    }
}
