//! Turns what a server has into a scenario that runs by itself.

use super::{is_by_hand, sources};
use crate::broker::Name;
use crate::scenario::{AckMode, Confirms, Consumer, NodeKind, Problem, Publisher, Scenario, first_stop};
use crate::sim::{ConnectionView, Habits};

/// Each place that a connection published to gets a publisher, and each connection that consumed a consumer.
pub fn as_playground(mut board: Scenario, connections: &[ConnectionView]) -> Result<Scenario, Problem> {
    for connection in connections.iter().filter(|connection| !is_by_hand(connection)) {
        let given = connection.name.rsplit_once('#').map_or(&*connection.name, |(given, _)| given);
        let Habits { confirms, mandatory, persistent, prefetch, no_ack } = connection.habits;
        let mut queues = sources(connection);
        queues.retain(|queue| board.queue(queue).is_some());
        if !queues.is_empty() {
            let ack = if no_ack { AckMode::Auto } else { AckMode::AfterWork };
            let name = free_name(&board, NodeKind::Consumer, given);
            board.consumers.push(Consumer { name, queues, ack, prefetch, ..Consumer::default() });
        }
        for (exchange, routing_key) in connection.targets.iter().cloned() {
            if board.contains(&first_stop(&exchange, &routing_key)) {
                let name = free_name(&board, NodeKind::Publisher, given);
                let mut publisher =
                    Publisher { name, exchange, routing_key, mandatory, ..Publisher::default() };
                publisher.confirms = if confirms { Confirms::Async } else { Confirms::Off };
                publisher.properties.delivery_mode = persistent.then_some(2);
                board.publishers.push(publisher);
            }
        }
    }
    // Only the broker may give a queue a name that begins with `amq.`.
    for queue in
        board.nodes().into_iter().filter(|it| it.kind == NodeKind::Queue && it.name.starts_with("amq."))
    {
        board.rename(&queue, &free_name(&board, NodeKind::Queue, "temporary"));
    }
    for queue in &mut board.queues {
        queue.exclusive &= board.consumers.iter().any(|consumer| consumer.queues.contains(&queue.name));
        // 4.3 refuses a transient queue that has lost its owner.
        queue.durable |= !queue.exclusive && !board.rabbitmq.permits_transient_shared_queues();
    }
    board.lay_out();
    board.validate().map(|()| board)
}

fn free_name(board: &Scenario, kind: NodeKind, stem: &str) -> Name {
    let names = (1..).map(|number| if number == 1 { stem.into() } else { format!("{stem}-{number}") });
    let unnamed = kind.named(&Name::default());
    names
        .take(board.cards().len() + 2)
        .find(|name| board.check_name(&unnamed, name).is_ok())
        .unwrap_or_default()
        .into()
}
