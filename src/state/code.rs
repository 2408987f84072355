//! What the Code panel shows. It outlives the panel, which opens as it was left.

use std::rc::Rc;

use super::{AppState, EditMsg, Msg, Notice, Outcome, Selection};
use crate::broker::Name;
use crate::convert::code::{Client, Form, WORK_MARKER};
use crate::present::words::counted;
use crate::scenario::{NodeId, NodeKind, Program, Scenario};

#[derive(Clone, Default, PartialEq)]
pub struct CodeState {
    /// `None` until one is picked on this visit.
    pub client: Option<Client>,
    pub form: Form,
    /// The client that was selected last. Selecting a queue to edit it keeps that client's code in view.
    subject: Option<NodeId>,
    wants_topology: bool,
}

pub enum CodeMsg {
    PickClient(Client),
    /// Shows a client's code beside its settings, or with `None` the topology and the policies.
    Show(Option<NodeId>),
    PickForm(Form),
    TurnIntoProgram(Box<Written>),
}

/// A publisher's or consumer's code in short form.
pub struct Written {
    /// The board that it was written for.
    pub scenario: Rc<Scenario>,
    pub node: NodeId,
    pub client: Client,
    pub source: Name,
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
            CodeMsg::PickForm(form) => self.code.form = form,
            CodeMsg::TurnIntoProgram(written) => self.turn_into_program(*written),
            CodeMsg::Show(node) => {
                self.code.wants_topology = node.is_none();
                self.select(node.map_or(Selection::None, Selection::Node));
            }
        }
    }

    fn turn_into_program(&mut self, Written { scenario, node, client, source }: Written) {
        if scenario != self.scenario() {
            self.refuse("The board changed while the code was being written. Try again.");
            return;
        }
        let work_marker = if node.kind == NodeKind::Consumer { WORK_MARKER } else { "" }.into();
        let mut draft = self.draft();
        let program = Program { language: client.runtime(), source, work_marker, ..Program::default() };
        let made = draft.turn_into_program(&node, program);
        let dropped = (scenario.faults.len() - draft.faults.len()) as u64;
        if !matches!(self.edit(draft.into()), Outcome::Done) {
            return;
        }
        self.code_open = false;
        self.select(Selection::Node(made));
        let mut text = format!(
            "{} is now a program, and waits for Run. Its first lines say what it leaves out.",
            node.name
        );
        if dropped > 0 {
            text += &format!(" Removed {} that cannot strike a program.", counted(dropped, "fault"));
        }
        self.notices.show(Notice::plain(text).button("Undo", EditMsg::Undo));
    }
}
