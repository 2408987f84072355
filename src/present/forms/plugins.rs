//! The settings of hash and delayed exchanges.

use super::form::{Control, Form};
use super::labels;
use crate::broker::{
    DELAY_HEADER, DELAYED_TYPE, ExchangeKind, FieldValue, HASH_HEADER, HASH_PROPERTY, LONGEST_DELAY_MS, Name,
    Table,
};
use crate::present::forms::value::Value;
use crate::present::words::grouped;
use crate::scenario::Exchange;

const FIRST_HASHED_HEADER: &str = "hash-on";

/// The type, and the arguments that go with it. Gives those that have a row.
pub fn exchange_type(form: &mut Form, exchange: &mut Exchange) -> Vec<&'static str> {
    let (before, mut rows) = (exchange.matches_as(), Vec::new());
    let mut has_changed = form.field(labels::EXCHANGE_TYPE, &mut exchange.kind);
    if has_changed {
        exchange.arguments.remove(DELAYED_TYPE);
        if exchange.delays() {
            let working = before.filter(|kind| *kind != ExchangeKind::Topic);
            exchange.arguments.insert(DELAYED_TYPE.into(), working.unwrap_or_default().into());
        }
    }
    let mut matches_as = exchange.kind.clone();
    if exchange.delays() {
        matches_as = text(&exchange.arguments, DELAYED_TYPE).unwrap_or_default();
        if form.field(labels::DELAYED_TYPE, &mut matches_as) {
            exchange.arguments.insert(DELAYED_TYPE.into(), FieldValue::Text(matches_as.clone()));
            has_changed = true;
        }
        rows.push(DELAYED_TYPE);
    }
    if ExchangeKind::parse(&matches_as) == Some(ExchangeKind::ConsistentHash) {
        hash_by(form, &mut exchange.arguments);
        rows.extend([HASH_HEADER, HASH_PROPERTY]);
    } else if has_changed {
        forget_hashed(&mut exchange.arguments);
    }
    rows
}

fn text(arguments: &Table, key: &str) -> Option<Name> {
    arguments.get(key).map(|value| value.show().into())
}

fn forget_hashed(arguments: &mut Table) {
    arguments.retain(|key, _| ![HASH_HEADER, HASH_PROPERTY].contains(&&**key));
}

fn hash_by(form: &mut Form, arguments: &mut Table) {
    let header = text(arguments, HASH_HEADER);
    let mut by = match header {
        Some(_) => "header".into(),
        None => text(arguments, HASH_PROPERTY).unwrap_or("routing_key".into()),
    };
    if form.field(labels::HASH_BY, &mut by) {
        forget_hashed(arguments);
        arguments.extend(match &*by {
            "routing_key" => None,
            "header" => Some((HASH_HEADER.into(), header.as_deref().unwrap_or(FIRST_HASHED_HEADER).into())),
            property => Some((HASH_PROPERTY.into(), property.into())),
        });
    }
    if let Some(mut header) = text(arguments, HASH_HEADER)
        && form.field(labels::HASH_HEADER, &mut header)
    {
        arguments.insert(HASH_HEADER.into(), FieldValue::Text(header));
    }
}

/// For a publisher whose exchange delays.
pub fn delay(form: &mut Form, headers: &mut Table) {
    let shown = headers.get(DELAY_HEADER).map(Value::show).unwrap_or_default();
    let Some(entered) = form.row(labels::DELAY, Control::Text, shown) else { return };
    let mut delay_ms = None::<u64>;
    if !form.check(delay_ms.set(entered.trim())) {
        return;
    }
    match delay_ms {
        None => _ = headers.remove(DELAY_HEADER),
        Some(ms @ ..=LONGEST_DELAY_MS) => _ = headers.insert(DELAY_HEADER.into(), ms.cast_signed().into()),
        Some(_) => {
            let most = grouped(LONGEST_DELAY_MS);
            form.error = Some(format!("Enter {most} or less. The plugin does not delay at all for more."));
        }
    }
}
