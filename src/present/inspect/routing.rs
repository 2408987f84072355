//! Says why each binding did or did not take a message. The broker decides; this only finds the words.

use super::hashing::hashed_words;
use crate::broker::{Broker, ExchangeKind, Hashing, Hop, Message, Name, Route, Table, Via};
use crate::present::sentence::{Sentence, say};
use crate::present::words::{counted, duration, field_json, field_text, grouped};
use crate::scenario::{Binding, DestinationType, Exchange, Queue, Scenario};

/// Matches are listed first; an exchange with a thousand bindings shows only this many.
const MOST_HOPS: usize = 12;

/// A binding that was tried.
#[derive(Clone)]
pub struct Attempt {
    pub matched: bool,
    pub why: Sentence,
}

/// Where a message would go if it were sent now.
pub struct Destination {
    pub reaches_a_queue: bool,
    pub verdict: Sentence,
    pub attempts: Vec<Attempt>,
}

impl Destination {
    pub fn of(message: &Message, scenario: &Scenario, broker: &Broker) -> Self {
        if !message.exchange.is_empty() && !broker.query_has_exchange(&message.exchange) {
            let verdict = say("The broker has no exchange {name}.", &[&message.exchange]);
            return Self { reaches_a_queue: false, verdict, attempts: Vec::new() };
        }
        let route = broker.query_route(message, true);
        let start = say("{code} reaches ", &[&message.routing_key]);
        let not_simulated = route.not_simulated.iter().map(|(name, _)| name);
        let verdict = match &route.queues.iter().chain(not_simulated).collect::<Vec<_>>()[..] {
            [queue] => start.and("{name}.", &[queue]),
            [] => start.and("no queue.", &[]),
            queues => start.and("{} queues.", &[&queues.len().to_string()]),
        };
        let verdict = match (route.crashes, route.delays.first()) {
            (true, _) => {
                say("RabbitMQ would crash on this message’s headers, and close the connection.", &[])
            }
            (_, Some((exchange, ms))) => {
                verdict.and(" First {name} keeps it for {}.", &[exchange, &duration(*ms)])
            }
            _ => verdict,
        };
        Self {
            reaches_a_queue: !route.queues.is_empty() || !route.not_simulated.is_empty(),
            verdict,
            attempts: attempts(&route, message, scenario),
        }
    }
}

pub fn attempts(route: &Route, message: &Message, scenario: &Scenario) -> Vec<Attempt> {
    let hops = |matched| route.hops.iter().filter(move |hop| hop.matched == matched);
    let word = |hop: &Hop| {
        let kind = match scenario.exchange(&hop.source) {
            Some(exchange) if exchange.is_delayed_topic() => &exchange.kind,
            exchange => exchange.and_then(Exchange::matches_as).map_or("", ExchangeKind::as_str),
        };
        let start =
            if hop.source == message.exchange { say("", &[]) } else { say("{name} → ", &[&hop.source]) };
        (hop.matched, reason(start.and("{name}: ", &[&hop.destination]), hop, kind, message))
    };
    let delay = |(exchange, ms): &(Name, u64)| {
        say("{name} keeps it for {}, and only then tries its bindings.", &[exchange, &duration(*ms)])
    };
    let first = route.delays.iter().map(delay).chain(route.hashings.iter().map(hashing));
    let mut lines: Vec<_> = first.take(MOST_HOPS).map(|line| (true, line)).collect();
    lines.extend(hops(true).chain(hops(false)).take(MOST_HOPS).map(word));
    if route.hops.len() > MOST_HOPS {
        let more = counted((route.hops.len() - MOST_HOPS) as u64, "more binding");
        let matches = hops(true).count().saturating_sub(MOST_HOPS);
        lines.push((matches > 0, say("{}, of which {} matched.", &[&more, &matches.to_string()])));
    }
    lines.extend(
        route.not_simulated.iter().take(MOST_HOPS).map(|(name, _)| {
            (true, say("{name} is not simulated, so Warren follows it no further.", &[name]))
        }),
    );
    let is_untried = |binding: &Binding| {
        !reaches_broker(binding, scenario)
            && route.hops.iter().all(|hop| hop.destination != binding.destination)
    };
    let is_followed = route.not_simulated.iter().all(|(name, _)| *name != message.exchange);
    let left_out =
        scenario.bindings.iter().filter(|it| is_followed && it.source == message.exchange && is_untried(it));
    lines.extend(left_out.take(MOST_HOPS).map(|binding| {
        (
            false,
            say("{name}: missing or not simulated, so its binding was not tried.", &[&binding.destination]),
        )
    }));
    if lines.is_empty() && !message.exchange.is_empty() {
        lines.push((false, say("{name} has no bindings.", &[&message.exchange])));
    }
    lines.into_iter().map(|(matched, why)| Attempt { matched, why }).collect()
}

fn hashing(it: &Hashing) -> Sentence {
    let start = match &it.value {
        Some(value) => {
            say("{name} hashes {} {code}", &[&it.exchange, &hashed_words(&it.hashed), &field_text(value)])
        }
        None => say("{name} hashes every message that lacks {}", &[&it.exchange, &hashed_words(&it.hashed)]),
    };
    start.and(
        " to bucket {} of {}, which belongs to {name}.",
        &[&grouped(it.bucket + 1), &grouped(it.buckets), &it.owner],
    )
}

fn reaches_broker(binding: &Binding, scenario: &Scenario) -> bool {
    match binding.destination_type {
        DestinationType::Queue => scenario.queue(&binding.destination).is_none_or(Queue::is_simulated),
        DestinationType::Exchange => {
            scenario.exchange(&binding.destination).is_none_or(Exchange::is_simulated)
        }
    }
}

fn reason(start: Sentence, hop: &Hop, exchange_kind: &str, message: &Message) -> Sentence {
    let key = &*message.routing_key;
    let (pattern, arguments) = match &hop.via {
        Via::Binding { routing_key, arguments } => (&**routing_key, arguments),
        Via::DefaultExchange if hop.matched => return start.and("the key is its name.", &[]),
        Via::DefaultExchange => return start.and("no queue has this name.", &[]),
        Via::AlternateExchange if hop.matched => {
            return start.and("the alternate exchange, as nothing matched.", &[]);
        }
        Via::AlternateExchange => return start.and("the alternate exchange did not take it.", &[]),
    };
    match (exchange_kind, hop.matched) {
        ("fanout", _) => start.and("a fanout exchange matches everything.", &[]),
        ("x-delayed-message", _) => start.and("no match. {}", &[Exchange::DELAYED_TOPIC_FAULT]),
        ("x-consistent-hash", true) => start.and("it has that bucket.", &[]),
        ("x-consistent-hash", false) => start.and("its binding does not have that bucket.", &[]),
        ("headers", matched) => headers(start, matched, arguments, message),
        (_, true) => start.and("matched {code}.", &[pattern]),
        ("topic", false) => topic_miss(start.and("no match, as {code} ", &[pattern]), pattern, key),
        (_, false) => start.and("no match, as {code} is not {code}.", &[pattern, key]),
    }
}

fn words(key: &str) -> Vec<&str> {
    if key.is_empty() { Vec::new() } else { key.split('.').collect() }
}

fn topic_miss(start: Sentence, pattern: &str, key: &str) -> Sentence {
    let (wanted, given) = (words(pattern), words(key));
    let mut before_any_hash = wanted.iter().take_while(|word| **word != "#").zip(&given);
    match before_any_hash.find(|(wanted, given)| **wanted != "*" && wanted != given) {
        Some((wanted, given)) => start.and("wants {code} where the key has {code}.", &[wanted, given]),
        None if wanted.contains(&"#") => start.and("does not fit {code}.", &[key]),
        None => start.and(
            "has {} and the key has {}.",
            &[&counted(wanted.len() as u64, "word"), &given.len().to_string()],
        ),
    }
}

fn headers(start: Sentence, matched: bool, arguments: &Table, message: &Message) -> Sentence {
    let mode = arguments.get("x-match").map_or_else(|| "all".into(), field_text);
    let wanted = || arguments.iter().filter(|(name, _)| &***name != "x-match");
    let listed =
        |entries: Vec<String>| if entries.is_empty() { "nothing".into() } else { entries.join(", ") };
    let asks = listed(wanted().map(|(name, value)| format!("{name}={}", field_json(value))).collect());
    if matched {
        return start.and("matched {} of {code}.", &[&mode, &asks]);
    }
    let sent =
        |name: &str| Some(format!("{name}={}", field_json(message.properties.headers.as_ref()?.get(name)?)));
    let has = listed(wanted().filter_map(|(name, _)| sent(name)).collect());
    start
        .and("no match, as it wants {} of {code} and of those the message has {code}.", &[&mode, &asks, &has])
}
