//! Gives dead letters that reach no queue a place to go, and leaves every route that works as it is.

use crate::broker::{Argument, ExchangeKind, FieldValue, Message, Name};
use crate::scenario::queue_settings::{free_name, set_argument, settings_of};
use crate::scenario::{Binding, Exchange, Scenario, built_in_type};

/// `None`, with nothing changed, if the queue's dead letters cannot be caught.
pub fn park_dead_letters(scenario: &mut Scenario, queue: &Name) -> Option<()> {
    let mut changed = scenario.clone();
    let settings = settings_of(scenario, queue)?;
    let (exchange, key) = (settings.dead_letter_exchange?, settings.dead_letter_routing_key);
    let parked = scenario.parking_queue(queue);
    let bind = |source: &Name, routing_key: Name| Binding {
        source: source.clone(),
        destination: parked.name.clone(),
        routing_key,
        ..Binding::default()
    };
    let declared =
        scenario.exchange(&exchange).filter(|it| it.is_simulated() && built_in_type(&it.name).is_none());
    // Its alternate exchange would get a copy of every message that it delays.
    if declared.is_some_and(Exchange::delays) {
        return None;
    }
    let (kind, broker) = (declared.and_then(Exchange::known_kind), scenario.declared().ok()?);
    if key.is_some() || kind == Some(ExchangeKind::Fanout) {
        let letter = Message {
            exchange: exchange.clone(),
            routing_key: key.clone().unwrap_or_default(),
            ..Message::default()
        };
        // The route works for as long as its queue exists, so it is that queue that needs a cure.
        broker.query_route(&letter, false).queues.is_empty().then_some(())?;
    }
    match (kind, key) {
        (Some(ExchangeKind::Fanout), _) => changed.bindings.push(bind(&exchange, Name::default())),
        (Some(ExchangeKind::Direct | ExchangeKind::Topic), Some(key)) => {
            changed.bindings.push(bind(&exchange, key))
        }
        // The keys vary, and only an alternate exchange takes just those that match nothing.
        (Some(_), _) if broker.query_alternate_exchange(&exchange).is_none() => {
            let name = free_name(&format!("{exchange}.unrouted"), |name| scenario.exchange(name).is_none());
            let arguments = &mut changed.exchange_mut(&exchange)?.arguments;
            arguments.insert(Argument::AlternateExchange.name().into(), FieldValue::Text(name.clone()));
            changed.bindings.push(bind(&name, Name::default()));
            changed.exchanges.push(Exchange {
                name,
                kind: ExchangeKind::Fanout.as_str().into(),
                ..Exchange::default()
            });
        }
        _ => {
            let to_parked = FieldValue::Text(parked.name.clone());
            set_argument(&mut changed, queue, Argument::DeadLetterExchange, Some("".into()))?;
            // RabbitMQ refuses the key as an argument unless the exchange is one too.
            changed.queue_mut(queue)?.arguments.insert(Argument::DeadLetterExchange.name().into(), "".into());
            set_argument(&mut changed, queue, Argument::DeadLetterRoutingKey, Some(to_parked))?;
        }
    }
    changed.add_holding_queue(parked);
    *scenario = changed;
    Some(())
}
