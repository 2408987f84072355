//! An exchange's card.

use crate::broker::ExchangeKind;
use crate::scenario::Exchange;

/// How many of a delayed exchange's messages are shown.
pub const MOST_CHIPS: usize = 3;

/// The line under its name. The plugins' own names for their types do not fit.
pub fn kind(exchange: &Exchange) -> String {
    match exchange.known_kind() {
        _ if exchange.missing => "exchange".into(),
        Some(ExchangeKind::ConsistentHash) => "hash exchange".into(),
        Some(ExchangeKind::Delayed) => "delay exchange".into(),
        _ => format!("{} exchange", exchange.kind),
    }
}
