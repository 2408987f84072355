//! A search has no clock, so delay queues that differ only in their TTL are one rung many times over.

use crate::broker::{Broker, EffectiveSettings, ExchangeKind};
use crate::scenario::{RetryRoute, Scenario};

/// Leaves out the retry routes that repeat the one before. A job then comes to the last stop sooner.
pub fn shorten_ladders(scenario: &mut Scenario, broker: &Broker) {
    let ladders = || scenario.consumers.iter().filter(|it| it.retries()).map(|it| &it.retry_routes);
    let Some(routes) = ladders().next() else { return };
    // The count in a message's header must mean the same to all who read it.
    let routes_by_headers =
        |kind| !matches!(kind, Some(ExchangeKind::Direct | ExchangeKind::Fanout | ExchangeKind::Topic));
    if ladders().any(|other| other != routes)
        || scenario.exchanges.iter().any(|it| routes_by_headers(it.known_kind()))
        || scenario.bindings.iter().any(|it| !it.arguments.is_empty())
        || scenario.publishers.iter().any(|it| it.message(1, 0).retry_count() > 0)
    {
        return;
    }
    // Attempts that are sure to fail use up rungs of their own.
    let early = scenario.consumers.iter().map(|it| it.fail_first_attempts as usize).max().unwrap_or(0);
    let rungs: Vec<_> = routes.iter().map(|route| rung(scenario, broker, route)).collect();
    let is_repeat = |nth: usize| nth > early && rungs[nth].is_some() && rungs[nth] == rungs[nth - 1];
    let kept: Vec<_> =
        (0..routes.len()).filter(|nth| !is_repeat(*nth)).map(|nth| routes[nth].clone()).collect();
    for consumer in scenario.consumers.iter_mut().filter(|it| it.retries()) {
        consumer.retry_routes.clone_from(&kept);
    }
}

/// The settings apart from the TTL, if the route leads to a lasting queue in which messages only wait.
fn rung(scenario: &Scenario, broker: &Broker, route: &RetryRoute) -> Option<EffectiveSettings> {
    let queue = scenario.queue(&route.routing_key).filter(|_| route.exchange.is_empty())?;
    let settings = broker.query_settings(&queue.name)?;
    let only_delays = queue.durable
        && !queue.exclusive
        && settings.message_ttl_ms.is_some_and(|ms| ms > 0)
        && settings.dead_letter_routing_key.is_some()
        && settings.expires_ms.is_none()
        && !settings.has_length_limit()
        && !scenario.consumers.iter().any(|it| it.queues.contains(&queue.name));
    only_delays.then(|| EffectiveSettings { message_ttl_ms: None, written: Vec::new(), ..settings.clone() })
}
