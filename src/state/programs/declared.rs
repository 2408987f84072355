//! What programs have declared. It is drawn on the board, but belongs to the run and not to the document.

use std::rc::Rc;

use crate::present::board::live::Drawing;
use crate::present::forms::Subject;
use crate::scenario::{Edge, EdgeKind, NodeId, NodeKind, Scenario};
use crate::state::board::CardMsg;
use crate::state::{AppState, Notice, Outcome};

const NOT_THE_BOARDS: &str =
    "A program declared that, so change the program’s code. Reset removes what programs declared.";

impl AppState {
    /// A program that declares its queue before each publish must not have the board redrawn within a frame.
    pub(in crate::state) fn draw_programs(&mut self, is_between_frames: bool) {
        let (document, now) = (self.scenario(), (self.revision, self.world().board_version()));
        let is_due = |(revision, version)| revision != now.0 || (version != now.1 && is_between_frames);
        if document.programs.is_empty() && !self.world().has_run_programs() {
            if !Rc::ptr_eq(&self.programs.drawing.scenario, &document) {
                (self.programs.drawing, self.programs.drawn) = (Drawing::of(document), None);
            }
        } else if self.programs.drawn.is_none_or(is_due) {
            self.programs.drawn = Some(now);
            self.programs.drawing.redraw_programs(&document, self.playground.timeline().world());
        }
    }

    /// Whether a card is on the board only because a program declared it.
    pub fn is_declared(&self, node: &NodeId) -> bool {
        // A built-in exchange that the document uses has a card without being listed in it.
        let is_implied = || {
            node.name.starts_with("amq.") && node.kind == NodeKind::Exchange && self.draft().contains(node)
        };
        !self.scenario().contains(node) && self.programs.drawing.scenario.contains(node) && !is_implied()
    }

    /// Every card and binding that is on the board only because a program declared it.
    pub fn declared_subjects(&self) -> Vec<Subject> {
        if !self.world().has_run_programs() {
            return Vec::new();
        }
        let (drawn, document) = (&self.programs.drawing.scenario, self.scenario());
        let exchanges = drawn.exchanges.iter().skip(document.exchanges.len());
        let queues = drawn.queues.iter().skip(document.queues.len());
        let cards = exchanges
            .map(|it| NodeKind::Exchange.named(&it.name))
            .chain(queues.map(|it| NodeKind::Queue.named(&it.name)))
            .filter(|node| self.is_declared(node))
            .map(Subject::Node);
        let bindings = drawn.bindings.iter().skip(document.bindings.len());
        cards.chain(bindings.cloned().map(Subject::Binding)).collect()
    }

    /// Whether a wire is on the board only because of a program.
    pub fn is_programs_wire(&self, edge: &Edge) -> bool {
        match edge.kind {
            _ if !self.world().has_run_programs() => false,
            EdgeKind::Binding(index) => index >= self.scenario().bindings.len(),
            _ => [&edge.from, &edge.to]
                .iter()
                .any(|end| end.kind == NodeKind::Program || self.is_declared(end)),
        }
    }

    /// Carries out a change to a card that a program declared. `None` if the change is about no such card.
    pub(in crate::state) fn apply_to_declared(&mut self, msg: &CardMsg) -> Option<Outcome> {
        match msg {
            CardMsg::Move(node, by) | CardMsg::Nudge(node, by) if self.is_declared(node) => {
                let viewport = &mut self.board.viewport;
                if viewport.shows_positions() {
                    viewport.fitted = false;
                    self.programs.drawing.shift(node, viewport.layout.flow.widen(*by));
                }
                Some(Outcome::Done)
            }
            CardMsg::Duplicate(node) | CardMsg::Delete(node) | CardMsg::Rename(node, _) => {
                self.is_declared(node).then(|| self.refuse(NOT_THE_BOARDS))
            }
            CardMsg::Disconnect(edge) | CardMsg::SetEdgeKey(edge, _) => {
                self.is_programs_wire(edge).then(|| self.refuse(NOT_THE_BOARDS))
            }
            _ => None,
        }
    }

    /// The cards among those that a change would wire to which the document has yet to take over.
    pub(in crate::state) fn to_adopt(&self, msg: &CardMsg) -> Vec<NodeId> {
        let ends = match msg {
            CardMsg::Add(_, beside) => Vec::from_iter(beside.as_ref().or(self.selected_node())),
            CardMsg::Connect(from, to) => vec![from, to],
            _ => Vec::new(),
        };
        ends.into_iter().filter(|end| self.is_declared(end)).cloned().collect()
    }

    /// Copies a declared card into a draft. The error is a sentence.
    pub(in crate::state) fn take_over(&self, draft: &mut Scenario, node: &NodeId) -> Result<(), String> {
        let drawn = &self.programs.drawing.scenario;
        match drawn.queue(&node.name).filter(|_| node.kind == NodeKind::Queue) {
            Some(queue) if queue.exclusive || queue.name.starts_with("amq.") => {
                return Err(format!("The {node} is its program’s own, so nothing else can be wired to it."));
            }
            Some(queue) => draft.queues.push(queue.clone()),
            None => draft.exchanges.extend(drawn.exchange(&node.name).cloned()),
        }
        Ok(())
    }

    pub(in crate::state) fn tell_of_adoption(&mut self, node: &NodeId) {
        let text = format!("The {node} is now part of the board, so it exists before any program runs.");
        self.notices.show(Notice::plain(text));
    }

    pub(super) fn adopt(&mut self, node: &NodeId) -> Outcome {
        let mut draft = self.draft();
        let outcome = match self.take_over(&mut draft, node) {
            Ok(()) => self.edit(draft.into()),
            Err(cause) => self.refuse(cause),
        };
        if outcome.is_done() {
            self.tell_of_adoption(node);
        }
        outcome
    }
}
