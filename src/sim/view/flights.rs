//! What is on the wires, for drawing.

use crate::amqp::Request;
use crate::broker::{DIRECT_REPLY_TO, Hop, Message, Method, Millis, Name, Reply, Route};
use crate::scenario::{NodeId, NodeKind, first_stop};
use crate::sim::clients::client::Client;
use crate::sim::fifo::Fifo;
use crate::sim::net::Host;
use crate::sim::net::line::{Down, Line, Packet, Up};
use crate::sim::programs::{self, Runner, method_settles};
use crate::sim::{JobNo, Settlement};

/// A publish to more queues than this is drawn to the first of them.
const MOST_BRANCHES: usize = 12;
/// On a wire with more frames than this, all are counted as drawn.
const MOST_TOLD_APART: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cargo {
    Publish,
    Delivery {
        redelivered: bool,
    },
    Settlement(Settlement),
    Confirm,
    Nack,
    Return,
    /// A held message on its way back, because its consumer died or made a mistake.
    Requeue,
    /// Or the `basic.cancel` of a consumer timeout.
    ChannelClose,
}

/// A frame between a client and the broker. Its place follows from the time.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Flight {
    pub cargo: Cargo,
    pub job: Option<JobNo>,
    /// The cards it passes, sender first. The default exchange has no card. A publish that several queues
    /// will take is one flight for each; one that none will take ends at its exchange, or has one card only.
    pub path: Vec<NodeId>,
    pub sent: Millis,
    pub arrives: Millis,
    /// How many frames it stands for, where traffic is too dense to list.
    pub weight: u64,
}

/// Evenly spaced packets, each with how many it stands for. They are counted from the first ever sent, so
/// the same ones are picked from frame to frame.
fn sample<T: Clone>(wire: &Fifo<Packet<T>>, limit: usize) -> impl Iterator<Item = (&Packet<T>, u64)> {
    let stride = wire.len().div_ceil(limit.max(1)).next_power_of_two();
    let first = wire.removed().wrapping_neg() % stride;
    wire.iter().skip(first).step_by(stride).map(move |packet| (packet, stride as u64))
}

fn queue(name: &Name) -> NodeId {
    NodeKind::Queue.named(name)
}

pub fn count(line: &Line) -> u64 {
    (line.up.len() + line.down.len() + line.dead.iter().filter(|dead| !dead.silent).count()) as u64
}

/// Adds what is on one client's wires, at most `limit` frames in each direction.
pub fn list(host: &Host, client: &Client, limit: usize, flights: &mut Vec<Flight>) {
    flights_up(host, client, limit, flights);
    flights_down(host, client, limit, flights);
    let dropped = client.as_consumer().map_or(&[][..], |consumer| &consumer.dropped);
    for dead in client.line.dead.iter().filter(|dead| !dead.silent && client.line.error.is_none()) {
        flights.extend(dropped.iter().filter(|(.., from)| from.is_some()).map(|(job, _, from)| Flight {
            cargo: Cargo::Requeue,
            job: Some(*job),
            path: [client.node()].into_iter().chain(from.as_ref().map(queue)).collect(),
            sent: dead.since,
            arrives: dead.noticed.at,
            weight: 1,
        }));
    }
}

fn flights_up(host: &Host, client: &Client, limit: usize, flights: &mut Vec<Flight>) {
    for (packet, weight) in sample(&client.line.up, limit) {
        let mut fly = |cargo, job, path| {
            flights.push(Flight {
                cargo,
                job: Some(job),
                path,
                sent: packet.sent,
                arrives: packet.due.at,
                weight,
            });
        };
        match &packet.frame {
            Up::Publish { message, .. } | Up::Republish { message, .. } => {
                paths(host, &client.node(), message)
                    .into_iter()
                    .for_each(|path| fly(Cargo::Publish, message.label.into(), path));
            }
            Up::Settle(settle) => {
                fly(Cargo::Settlement(settle.how), settle.job, vec![client.node(), queue(&settle.queue)]);
                // The broker will close the channel over an ack it has already had.
                let held = client.as_consumer().into_iter().flat_map(|consumer| consumer.held());
                for held in held.take(if settle.repeated { limit } else { 0 }) {
                    fly(Cargo::Requeue, held.job(), vec![client.node(), queue(&held.delivery.queue)]);
                }
            }
        }
    }
}

fn flights_down(host: &Host, client: &Client, limit: usize, flights: &mut Vec<Flight>) {
    let neighbour = match (client.as_publisher().map(|it| it.settings()), client.as_consumer()) {
        (Some(publisher), _) if publisher.exchange.is_empty() => {
            host.disks().id(&publisher.routing_key).map(|_| queue(&publisher.routing_key))
        }
        (Some(publisher), _) => Some(NodeKind::Exchange.named(&publisher.exchange)),
        (_, consumer) => consumer.and_then(|consumer| consumer.settings.queues.first()).map(queue),
    };
    // The answer to a retry comes from where the retry went.
    let answerer = |job: JobNo| {
        let consumer = client.as_consumer().filter(|it| it.retrying.is_some_and(|it| it.job == job));
        let route = consumer.and_then(|it| {
            it.settings.retry_routes.get(it.inbox.front()?.delivery.message.retry_count() as usize)
        });
        route.map(|it| it.first_stop()).or_else(|| neighbour.clone())
    };
    for (packet, weight) in sample(&client.line.down, limit) {
        let (cargo, job, from) = match &packet.frame {
            Down::Deliver { delivery, .. } => {
                let from = if !delivery.queue.starts_with(DIRECT_REPLY_TO) {
                    Some(queue(&delivery.queue))
                } else {
                    neighbour.clone()
                };
                (
                    Cargo::Delivery { redelivered: delivery.redelivered },
                    Some(delivery.copy.label.into()),
                    from,
                )
            }
            Down::Confirm { job, accepted: true } => (Cargo::Confirm, Some(*job), answerer(*job)),
            Down::Confirm { job, .. } => (Cargo::Nack, Some(*job), answerer(*job)),
            Down::Return { job, .. } => (Cargo::Return, Some(*job), answerer(*job)),
            Down::Cancel { queue: from } => (Cargo::ChannelClose, None, Some(queue(from))),
            Down::Close { .. } => (Cargo::ChannelClose, None, neighbour.clone()),
        };
        let path = from.into_iter().chain([client.node()]).collect();
        flights.push(Flight { cargo, job, path, sent: packet.sent, arrives: packet.due.at, weight });
    }
}

/// A program's other methods, such as its declarations, take their time unseen.
pub fn count_of_program(runner: &Runner) -> u64 {
    fn count<T: Clone>(wire: &Fifo<Packet<T>>, is_drawn: impl Fn(&T) -> bool) -> usize {
        if wire.len() > MOST_TOLD_APART {
            wire.len()
        } else {
            wire.iter().filter(|it| is_drawn(&it.frame)).count()
        }
    }
    let of_link = |link: &programs::Link| {
        count(&link.up, programs::Up::is_about_a_job) + count(&link.down, |down| cargo_down(down).is_some())
    };
    runner.links.iter().map(of_link).sum::<usize>() as u64
}

fn cargo_down(down: &programs::Down) -> Option<(Cargo, u16, &Reply)> {
    let programs::Down::Frame { ch, reply, .. } = down else { return None };
    let cargo = match reply {
        Reply::BasicAck { .. } => Cargo::Confirm,
        Reply::BasicNack { .. } => Cargo::Nack,
        Reply::BasicReturn { .. } => Cargo::Return,
        Reply::ChannelClose(_) => Cargo::ChannelClose,
        _ => Cargo::Delivery { redelivered: reply.delivery()?.redelivered },
    };
    Some((cargo, *ch, reply))
}

pub fn list_of_program(host: &Host, runner: &Runner, limit: usize, flights: &mut Vec<Flight>) {
    let node = NodeKind::Program.named(&runner.name);
    let target = runner.wires.targets.last().map(|(exchange, key)| first_stop(exchange, key));
    let neighbour = target.or_else(|| runner.wires.sources.first().map(queue));
    for link in &runner.links {
        for (Packet { sent, due, frame }, weight) in sample(&link.up, limit) {
            let flight = |cargo, job, path| Flight {
                cargo,
                job: Some(job),
                path,
                sent: *sent,
                arrives: due.at,
                weight,
            };
            let Some(Request::Method { method, .. }) = &frame.request else { continue };
            if let Method::BasicPublish { message, .. } = method {
                let paths = paths(host, &node, message).into_iter();
                flights.extend(paths.map(|path| flight(Cargo::Publish, message.label.into(), path)));
            } else if let Some(((job, from), (.., how))) = frame.settles.as_ref().zip(method_settles(method))
            {
                flights.push(flight(Cargo::Settlement(how), *job, vec![node.clone(), queue(from)]));
            }
        }
        for (Packet { sent, due, frame }, weight) in sample(&link.down, limit) {
            let Some((cargo, ch, reply)) = cargo_down(frame) else { continue };
            let job = match reply {
                Reply::BasicAck { delivery_tag, .. } | Reply::BasicNack { delivery_tag, .. } => {
                    link.publishes.job(ch, *delivery_tag)
                }
                _ => reply.message().map(|message| message.label.into()),
            };
            let from = reply.delivery().map(|delivery| queue(&delivery.queue)).or_else(|| neighbour.clone());
            let path = from.into_iter().chain([node.clone()]).collect();
            flights.push(Flight { cargo, job, path, sent: *sent, arrives: due.at, weight });
        }
    }
}

/// The ways a publish would go if it arrived now, to a queue or to an exchange that keeps it.
fn paths(host: &Host, sender: &NodeId, message: &Message) -> Vec<Vec<NodeId>> {
    let Route { mut hops, hops_at_once, delays, .. } = host.broker().query_route(message, false);
    hops.truncate(hops_at_once);
    let exchange = |name: &Name| (!name.is_empty()).then(|| NodeKind::Exchange.named(name));
    let back_from = |last: usize| {
        let Hop { destination, to_exchange, .. } = &hops[last];
        let mut path =
            vec![if *to_exchange { NodeKind::Exchange.named(destination) } else { queue(destination) }];
        let mut at = Some(last);
        while let Some(index) = at {
            let source = &hops[index].source;
            path.extend(exchange(source));
            let leads_here = |hop: &Hop| hop.matched && hop.to_exchange && hop.destination == *source;
            at = hops[..index].iter().position(leads_here).filter(|_| *source != message.exchange);
        }
        path.push(sender.clone());
        path.reverse();
        path
    };
    let is_end =
        |hop: &Hop| !hop.to_exchange || delays.iter().any(|(exchange, _)| *exchange == hop.destination);
    let ends = (0..hops.len()).filter(|index| hops[*index].matched && is_end(&hops[*index]));
    let mut paths: Vec<_> = ends.take(MOST_BRANCHES).map(back_from).collect();
    if paths.is_empty() {
        paths.push([sender.clone()].into_iter().chain(exchange(&message.exchange)).collect());
    }
    paths
}
