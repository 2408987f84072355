//! The traps of hash and delayed exchanges.

use super::demonstration::Recipe;
use super::finding::{Flaw, Found, Severity};
use super::survey::{Letter, Survey};
use crate::broker::{ExchangeKind, is_weight};
use crate::convert::definitions::listed;
use crate::scenario::{Binding, Exchange, NodeKind, Publisher};

impl Survey<'_> {
    pub fn plugin_findings(&self) -> Vec<Found> {
        let weightless = self.scenario.bindings.iter().filter(|it| self.lacks_weight(it)).map(|binding| {
            let [source, destination] = binding.ends();
            let text = format!(
                "RabbitMQ refuses its binding to the {destination}, since the key \"{}\" is no weight.",
                binding.routing_key
            );
            Found::new(
                Flaw::DeclarationRefused,
                Severity::Refusal,
                &source,
                text,
                Recipe::Weightless(binding.clone()),
            )
        });
        let delayed = self
            .scenario
            .exchanges
            .iter()
            .filter(|it| it.is_simulated() && it.delays() && !it.is_delayed_topic());
        weightless.chain(delayed.flat_map(|exchange| self.false_alarms(exchange))).collect()
    }

    pub fn lacks_weight(&self, binding: &Binding) -> bool {
        self.exchange_kind(&binding.source) == Some(ExchangeKind::ConsistentHash)
            && !is_weight(&binding.routing_key, self.scenario.rabbitmq)
    }

    fn false_alarms(&self, exchange: &Exchange) -> Option<Found> {
        let node = NodeKind::Exchange.named(&exchange.name);
        let binding = self
            .scenario
            .bindings
            .iter()
            .find(|it| it.source == exchange.name && self.exists(&it.ends()[1]))?;
        let letter: Letter = self.way_through(binding).example;
        let is_returned = |publisher: &&Publisher| {
            let route = self.broker.query_route(&publisher.message(1, 0), false);
            !route.is_routed_at_once && route.delays.iter().any(|(name, _)| *name == exchange.name)
        };
        let text = match self.alternate(&exchange.name).filter(|it| self.exists(it) && !self.is_dead_end(it))
        {
            Some(alternate) => format!(
                "Every message that it delays goes to its alternate {alternate} at once, and is delivered later as well."
            ),
            None => {
                let mandatory = self.scenario.publishers.iter().filter(|it| it.mandatory).filter(is_returned);
                let names = Some(listed(mandatory.map(|it| &*it.name))).filter(|names| !names.is_empty())?;
                format!(
                    "It returns every mandatory message of {names} as unroutable, and delivers it later as well."
                )
            }
        };
        Some(Found::new(Flaw::DelayLooksUnroutable, Severity::Risk, &node, text, Recipe::Delay(letter)))
    }
}
