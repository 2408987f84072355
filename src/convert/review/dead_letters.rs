//! Queues whose dead letters are dropped.

use std::collections::{BTreeSet, VecDeque};

use super::{Flaw, Found, Letter, Recipe, Survey, found};
use crate::broker::{DEFAULT_DELIVERY_LIMIT, FieldValue, Name};
use crate::convert::definitions::listed;
use crate::scenario::{NodeId, NodeKind, Queue, first_stop};

/// How many of a queue's bindings are tried as ways in.
const WAYS_IN: usize = 16;
/// How many expiries are followed from one queue in search of a cycle.
const EXPIRIES: usize = 64;

impl Survey<'_> {
    pub(super) fn dead_letter_findings(&self) -> Vec<Found> {
        let mut findings = Vec::new();
        let mut in_cycles = BTreeSet::new();
        for queue in self.scenario.queues.iter().filter(|it| it.is_simulated()) {
            let node = NodeKind::Queue.named(&queue.name);
            if self.dead_letter(&queue.name, &Letter::default()).is_none() {
                findings.extend(self.delivery_limit_drops(queue, &node));
                continue;
            }
            findings.extend(self.dead_letters_lost(&node));
            if !in_cycles.contains(&queue.name) {
                findings.extend(self.expiry_cycle(&node, &mut in_cycles));
            }
        }
        findings
    }

    /// Where the queue sends a message that dies in it.
    fn dead_letter(&self, queue: &str, letter: &Letter) -> Option<Letter> {
        let FieldValue::Text(exchange) = self.setting(queue, "dead-letter-exchange")? else { return None };
        let key = match self.setting(queue, "dead-letter-routing-key") {
            Some(FieldValue::Text(key)) => key,
            _ => letter.key.clone(),
        };
        Some(Letter { exchange, key, headers: letter.headers.clone() })
    }

    /// Messages that reach the queue, each with whether its key is one that real messages must have.
    fn ways_in(&self, queue: &NodeId) -> Vec<(Letter, bool)> {
        let bindings = self.entering.get(queue).into_iter().flatten();
        let usable = bindings.filter(|it| self.exchanges.get(&it.source).is_none_or(|it| it.is_simulated()));
        let mut ways: Vec<_> = (usable.take(WAYS_IN))
            .map(|binding| {
                let kind = self.exchange_type(&binding.source);
                let (key, headers) = binding.example(kind);
                let is_certain = matches!(kind, "direct" | "topic") && key == binding.routing_key;
                (Letter { exchange: binding.source.clone(), key, headers }, is_certain)
            })
            .collect();
        if ways.is_empty() {
            ways.push((Letter::straight_to(&queue.name), true));
        }
        ways
    }

    fn dead_letters_lost(&self, queue: &NodeId) -> Option<Found> {
        let has_own_key = self.setting(&queue.name, "dead-letter-routing-key").is_some();
        let straight = has_own_key.then(|| (Letter::straight_to(&queue.name), true));
        straight.map_or_else(|| self.ways_in(queue), |way| vec![way]).into_iter().find_map(
            |(letter, is_certain)| {
                let dead = self.dead_letter(&queue.name, &letter)?;
                let target = first_stop(&dead.exchange, &dead.key);
                let (flaw, cause) = if target.kind == NodeKind::Queue {
                    let cause = format!("to the {target}, which does not exist");
                    (is_certain && !self.exists(&target)).then_some((Flaw::DeadLetterUnrouted, cause))?
                } else if !self.exists(&target) {
                    (Flaw::DeadLetterMissing, format!("to the {target}, which does not exist"))
                } else if self.is_dead_end(&target) {
                    (Flaw::DeadLetterUnrouted, format!("to the {target}, which routes nowhere"))
                } else {
                    let cause =
                        format!("to the {target} with the key \"{}\", which routes nowhere", dead.key);
                    (is_certain && self.surely_unrouted(&dead))
                        .then_some((Flaw::DeadLetterUnrouted, cause))?
                };
                let text = format!(
                    "It dead-letters {cause}. Rejected and expired messages {}.",
                    self.fate(&queue.name)
                );
                Some(found(flaw, queue, text, Recipe::Reject(letter)))
            },
        )
    }

    /// What becomes of dead letters that no queue takes.
    pub(super) fn fate(&self, queue: &str) -> &'static str {
        let is = |key, value: &str| self.setting(queue, key) == Some(value.into());
        if is("dead-letter-strategy", "at-least-once") && is("overflow", "reject-publish") {
            "pile up in the queue, which keeps trying"
        } else {
            "are lost"
        }
    }

    /// It reaches no queue, and neither headers nor an unsimulated part could change that.
    fn surely_unrouted(&self, letter: &Letter) -> bool {
        let route = self.route(letter);
        let is_unclear = |exchange: &Name| self.unclear.contains(exchange);
        route.queues.is_empty()
            && !is_unclear(&letter.exchange)
            && !route.hops.iter().any(|hop| is_unclear(&hop.destination))
    }

    fn delivery_limit_drops(&self, queue: &Queue, node: &NodeId) -> Option<Found> {
        let (limit, origin) = match self.setting(&queue.name, "delivery-limit") {
            Some(FieldValue::Int(limit)) => (limit, ""),
            _ => (DEFAULT_DELIVERY_LIMIT.into(), " (the default)"),
        };
        let text = format!(
            "This quorum queue has a delivery limit of {limit}{origin} and no dead-letter exchange. A message that \
             keeps coming back is dropped."
        );
        (queue.kind() == "quorum" && limit >= 0)
            .then(|| found(Flaw::DeliveryLimitDrops, node, text, Recipe::Requeue { limit }))
    }

    /// Follows a message from expiry to expiry, until it would come back to the queue it started in.
    fn expiry_cycle(&self, start: &NodeId, in_cycles: &mut BTreeSet<Name>) -> Option<Found> {
        let expires = |queue: &str| self.setting(queue, "message-ttl").is_some();
        if !expires(&start.name) {
            return None;
        }
        let ways = self.ways_in(start).into_iter();
        let mut pending: VecDeque<_> = ways.map(|(way, _)| (way.clone(), way, vec![start.clone()])).collect();
        for _ in 0..EXPIRIES {
            let (first, letter, path) = pending.pop_front()?;
            let Some(dead) = self.dead_letter(&path[path.len() - 1].name, &letter) else { continue };
            let route = self.route(&dead);
            let mut passed = path;
            passed.push(NodeKind::Exchange.named(&dead.exchange));
            let exchanges = route.hops.iter().filter(|hop| hop.to_exchange).take(WAYS_IN);
            passed.extend(exchanges.map(|hop| NodeKind::Exchange.named(&hop.destination)));
            if route.queues.contains(&start.name) {
                let queues = || passed.iter().filter(|it| it.kind == NodeKind::Queue).map(|it| &it.name);
                in_cycles.extend(queues().cloned());
                let others =
                    if route.queues.len() > 1 { " Other queues still get their copies." } else { "" };
                let text = format!(
                    "Messages that expire in {} are dead-lettered back to {}. RabbitMQ drops a message that goes \
                     round a cycle with no rejection in it.{others}",
                    listed(queues().map(|name| &**name)),
                    start.name
                );
                return Some(found(
                    Flaw::ExpiryCycle,
                    start,
                    text,
                    Recipe::Expire { letter: first, cycle: passed },
                ));
            }
            for queue in route.queues.iter().filter(|queue| expires(queue)).take(EXPIRIES) {
                let next = NodeKind::Queue.named(queue);
                if !passed.contains(&next) && pending.len() < EXPIRIES {
                    pending.push_back((first.clone(), dead.clone(), [&passed[..], &[next]].concat()));
                }
            }
        }
        None
    }
}
