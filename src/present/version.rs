//! What is said about a board's version of RabbitMQ.

use crate::broker::Argument;
use crate::scenario::{Scenario, WayOut};

pub fn way_out_label(way: WayOut, is_for_several: bool) -> &'static str {
    match (way, is_for_several) {
        (WayOut::Durable, false) => "Make it durable",
        (WayOut::Durable, true) => "Make them durable",
        (WayOut::Exclusive, false) => "Make it exclusive",
        (WayOut::Exclusive, true) => "Make them exclusive",
        (WayOut::EarlierVersion, _) => "Use RabbitMQ 4.2",
    }
}

/// For a board that has just been given its version.
pub fn changed_to(board: &Scenario) -> String {
    let kind = Argument::DelayedRetryType;
    let asks_for_retry = board.queues.iter().any(|queue| kind.value_in(&queue.arguments).is_some())
        || board.policies.iter().any(|policy| policy.definition.contains_key(kind.policy_key()));
    let retry = match asks_for_retry && !board.rabbitmq.has_delayed_retry() {
        true => " Its settings for delayed retry are kept, but 4.2 does nothing with them.",
        false => "",
    };
    format!("The board now follows RabbitMQ {}.{retry}", board.rabbitmq)
}
