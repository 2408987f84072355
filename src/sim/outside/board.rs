//! The board of a world whose outside clients declare what they like.

use std::collections::{BTreeMap, BTreeSet};

use super::{Client, Ending, Wires};
use crate::broker::pack::{Pack, Unpack};
use crate::broker::{Bind, Close, ConnectionStatus, Name, Topology};
use crate::scenario::{Binding, DestinationType, Exchange, Queue, Scenario};
use crate::sim::World;

#[derive(Clone, Debug, PartialEq, Eq, Pack, Unpack)]
pub struct ConnectionView {
    pub name: Name,
    /// Its client library.
    pub product: Option<Name>,
    /// `None` while it is open.
    pub ending: Option<Ending>,
    pub is_blocked: bool,
    /// The latest reason for which the broker closed one of its channels.
    pub error: Option<Close>,
    pub published: u64,
    pub unconfirmed: u64,
    pub received: u64,
    pub acked: u64,
    /// The first few exchanges that it has published to, each with a routing key that it used.
    pub targets: Vec<(Name, Name)>,
    /// The first few queues that it has consumed from or got from.
    pub sources: Vec<Name>,
    pub habits: super::Habits,
    /// Empty once it has closed.
    pub status: ConnectionStatus,
}

impl World {
    /// The open connections of outside clients and the last few that closed, oldest first. Each lists up to `limit`
    /// of the deliveries that it holds.
    pub fn connections(&self, limit: usize) -> impl Iterator<Item = ConnectionView> {
        self.host().outside.clients.values().map(move |client| {
            let Client { name, product, ending, error, wires: Wires { targets, sources }, .. } =
                Client::clone(client);
            ConnectionView {
                status: self.broker().query_connection(&name, limit).unwrap_or_default(),
                is_blocked: client.is_blocked,
                published: client.published,
                unconfirmed: client.publishes.unconfirmed(),
                received: client.received,
                acked: client.done,
                habits: client.habits,
                name,
                product,
                ending,
                error,
                targets,
                sources,
            }
        })
    }

    /// While this stays the same, so do [`board`](Self::board) and the list of connections.
    pub fn board_version(&self) -> u64 {
        self.host().outside.board_version
    }

    /// The scenario, with what the broker really has in place of what the scenario declared. It may hold what a
    /// scenario file may not, such as a queue that the broker named.
    pub fn board(&self) -> Scenario {
        let Topology { exchanges, queues, queue_bindings, exchange_bindings } =
            self.broker().query_topology();
        let mut board = Scenario::clone(self.scenario());
        if !self.has_run_programs() {
            board.policies = self.host().outside.policies.to_vec();
        }
        let to_queues = queue_bindings.into_iter().map(|bind| binding(bind, DestinationType::Queue));
        board.bindings = to_queues
            .chain(exchange_bindings.into_iter().map(|bind| binding(bind, DestinationType::Exchange)))
            .collect();

        let of_clients = self.host().outside.clients.values().map(|client| &client.wires);
        let wires = of_clients.chain(self.host().programs.present().map(|runner| &runner.wires));
        let published_to = wires.flat_map(|wires| &wires.targets).map(|(name, _)| name);
        let bound = board.bindings.iter().flat_map(|binding| [&binding.source, &binding.destination]);
        let used: BTreeSet<_> = published_to.chain(bound).cloned().collect();
        let mut drawn: BTreeMap<_, _> = board.exchanges.drain(..).map(|it| (it.name.clone(), it)).collect();
        for declared in exchanges.into_iter().filter(|it| !it.exchange.is_empty()) {
            let (name, earlier) = (declared.exchange.clone(), drawn.remove(&declared.exchange));
            if earlier.is_some() || used.contains(&name) || Exchange::built_in(&name).is_none() {
                board
                    .exchanges
                    .push(Exchange { position: earlier.and_then(|it| it.position), ..declared.into() });
            }
        }
        board.exchanges.extend(
            drawn.into_values().map(|it| Exchange { missing: it.missing || it.is_simulated(), ..it }),
        );

        let mut drawn: BTreeMap<_, _> = board.queues.drain(..).map(|it| (it.name.clone(), it)).collect();
        for declared in queues {
            let position = drawn.remove(&declared.queue).and_then(|it| it.position);
            board.queues.push(Queue { position, ..declared.into() });
        }
        board
            .queues
            .extend(drawn.into_values().map(|it| Queue { missing: it.missing || it.is_simulated(), ..it }));
        board
    }
}

fn binding(
    Bind { source, destination, routing_key, arguments }: Bind,
    destination_type: DestinationType,
) -> Binding {
    Binding { source, destination, destination_type, routing_key, arguments }
}
