//! Exchanges that drop what is published to them.

use super::demonstration::Recipe;
use super::finding::{Flaw, Found, Severity};
use super::survey::Survey;
use crate::scenario::{NodeId, NodeKind};

impl Survey<'_> {
    pub fn exchange_findings(&self) -> Vec<Found> {
        let simulated = self.scenario.exchanges.iter().filter(|it| it.is_simulated());
        let finding = |exchange: NodeId| match self.alternate(&exchange.name) {
            Some(alternate) => self.useless_alternate(&exchange, &alternate),
            None => self.unbound(&exchange),
        };
        simulated.map(|it| NodeKind::Exchange.named(&it.name)).filter_map(finding).collect()
    }

    fn useless_alternate(&self, exchange: &NodeId, alternate: &NodeId) -> Option<Found> {
        let (flaw, cause) = if !self.exists(alternate) {
            (Flaw::AlternateMissing, "does not exist")
        } else if self.is_dead_end(alternate) {
            (Flaw::AlternateUnrouted, "routes nowhere")
        } else {
            return None;
        };
        let (severity, effect) = match self.doubt(exchange, alternate) {
            _ if self.routes.catching_all.contains(&exchange.name) => {
                (Severity::Notice, "That does no harm while a binding matches every message".into())
            }
            Some(doubt) => {
                (Severity::Risk, format!("Messages that match no binding have nowhere to go, unless {doubt}"))
            }
            None => (Severity::Loss, "Messages that match no binding are dropped".into()),
        };
        let text = format!("Its alternate {alternate} {cause}. {effect}.{}", self.suggestion(alternate));
        Some(Found::new(flaw, severity, exchange, text, Recipe::Unroutable))
    }

    fn unbound(&self, exchange: &NodeId) -> Option<Found> {
        let text = match self.leaving.get(exchange) {
            None if !exchange.name.starts_with("amq.") => {
                "It has no bindings. Until a client adds one, it drops everything published to it."
            }
            Some(_) if self.is_dead_end(exchange) => {
                "It has no bindings that lead to a declared queue. Until it has, it drops everything published to it."
            }
            _ => return None,
        };
        Some(Found::new(Flaw::NoBindings, Severity::Notice, exchange, text.into(), Recipe::Unroutable))
    }
}
