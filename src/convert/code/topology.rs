//! Which part of the topology each program declares.

use std::collections::{BTreeMap, BTreeSet};

use crate::broker::{Name, Table};
use crate::scenario::{Consumer, EdgeKind, NodeId, NodeKind, Publisher, Scenario, Template, first_stop};

/// With more nodes and wires than this around it, a program leaves them to the topology program.
pub const MOST_IN_A_PROGRAM: usize = 40;
/// Arguments longer than this, as JSON, are not repeated in every program either.
const MOST_ARGUMENT_BYTES: usize = 2000;

/// Places in the scenario's lists.
#[derive(Default)]
pub struct Share {
    pub exchanges: BTreeSet<usize>,
    pub queues: BTreeSet<usize>,
    pub bindings: BTreeSet<usize>,
    /// Messages pass through more than it holds.
    pub partial: bool,
}

impl Share {
    pub fn len(&self) -> usize {
        self.exchanges.len() + self.queues.len() + self.bindings.len()
    }
}

/// The node at the other end of a wire, and the binding that the wire is, if it is one.
type Step = (NodeId, Option<usize>);

pub struct Topology {
    /// The board as it may be written to a broker.
    pub scenario: Scenario,
    places: BTreeMap<NodeId, usize>,
    onward: BTreeMap<NodeId, Vec<Step>>,
    bound_from: BTreeMap<NodeId, Vec<Step>>,
    first_consumers: BTreeMap<Name, Name>,
    bulky: Share,
}

impl Topology {
    pub fn new(scenario: Scenario) -> Self {
        let exchanges = scenario.exchanges.iter().map(|it| NodeKind::Exchange.named(&it.name)).zip(0..);
        let queues = scenario.queues.iter().map(|it| NodeKind::Queue.named(&it.name)).zip(0..);
        let mut topology = Self {
            places: exchanges.chain(queues).collect(),
            onward: BTreeMap::new(),
            bound_from: BTreeMap::new(),
            first_consumers: BTreeMap::new(),
            bulky: Share {
                exchanges: bulky(scenario.exchanges.iter().map(|it| &it.arguments)),
                queues: bulky(scenario.queues.iter().map(|it| &it.arguments)),
                bindings: bulky(scenario.bindings.iter().map(|it| &it.arguments)),
                partial: false,
            },
            scenario,
        };
        for edge in topology.scenario.routes() {
            let binding = match edge.kind {
                EdgeKind::Binding(index) => Some(index),
                EdgeKind::DeadLetter { .. } | EdgeKind::Alternate { .. } => None,
                _ => continue,
            };
            if binding.is_some() {
                topology.bound_from.entry(edge.to.clone()).or_default().push((edge.from.clone(), binding));
            }
            topology.onward.entry(edge.from).or_default().push((edge.to, binding));
        }
        for consumer in &topology.scenario.consumers {
            for queue in &consumer.queues {
                topology.first_consumers.entry(queue.clone()).or_insert(consumer.name.clone());
            }
        }
        topology
    }

    /// All that belongs to no connection.
    pub fn whole(&self) -> Share {
        self.share(self.places.keys(), 0..self.scenario.bindings.len(), None)
    }

    pub fn of_publisher(&self, publisher: &Publisher, most: usize) -> Share {
        let key = Template::parse(&publisher.routing_key);
        let mut starts: Vec<_> = (0..key.variants().min(MOST_IN_A_PROGRAM as u32))
            .map(|mut variant| {
                let key = key.render(1, &mut |options| {
                    let chosen = variant % options;
                    variant /= options;
                    chosen
                });
                first_stop(&publisher.exchange, &key)
            })
            .collect();
        starts.extend(publisher.properties.reply_to.iter().map(|queue| NodeKind::Queue.named(queue)));
        let named = || Share { partial: true, ..self.share(&starts, [], None) };
        let own =
            Vec::from_iter(self.scenario.reply_queue_of(publisher).map(|it| NodeKind::Queue.named(&it.name)));
        self.without_bulk(self.around(&starts, &own, None, most).unwrap_or_else(named), None)
    }

    pub fn of_consumer(&self, consumer: &Consumer, most: usize) -> Share {
        let name = Some(&consumer.name);
        let queues: Vec<_> = consumer.queues.iter().map(|queue| NodeKind::Queue.named(queue)).collect();
        let mut starts = queues.clone();
        starts.extend(consumer.forward.iter().map(|it| first_stop(&it.exchange, &it.routing_key)));
        starts.extend(consumer.routes_in_use().iter().map(|route| route.first_stop()));
        let share = self.around(&starts, &queues, name, most).unwrap_or_else(|| {
            // A queue that goes with its consumer needs its bindings again on each connection.
            let fleeting = queues.iter().filter(|queue| {
                let settings = self.places.get(queue).map(|&place| &self.scenario.queues[place]);
                settings.is_some_and(|it| it.exclusive || it.auto_delete) && self.owner(&queue.name) == name
            });
            let steps: Vec<_> = fleeting.flat_map(|queue| steps_at(&self.bound_from, queue)).collect();
            let nodes = starts.iter().chain(steps.iter().map(|step| &step.0));
            Share { partial: true, ..self.share(nodes, steps.iter().filter_map(|step| step.1), name) }
        });
        self.without_bulk(share, name)
    }

    /// A queue's first consumer keeps that queue and its bindings, which may be gone when it connects.
    fn without_bulk(&self, mut share: Share, consumer: Option<&Name>) -> Share {
        let Scenario { queues, bindings, .. } = &self.scenario;
        let owns = |queue: &Name| consumer.is_some() && self.owner(queue) == consumer;
        let before = share.len();
        share.exchanges.retain(|place| !self.bulky.exchanges.contains(place));
        share.queues.retain(|place| !self.bulky.queues.contains(place) || owns(&queues[*place].name));
        share
            .bindings
            .retain(|place| !self.bulky.bindings.contains(place) || owns(&bindings[*place].destination));
        share.partial |= share.len() < before;
        share
    }

    /// Everything downstream of `starts` and the bindings into `queues`, unless that is more than `most`.
    fn around(
        &self,
        starts: &[NodeId],
        queues: &[NodeId],
        consumer: Option<&Name>,
        most: usize,
    ) -> Option<Share> {
        let mut nodes = BTreeSet::new();
        let mut steps: Vec<&Step> = Vec::new();
        let mut unvisited: Vec<_> = starts.iter().collect();
        let fits = |count: usize| (count <= most).then_some(());
        while let Some(node) = unvisited.pop() {
            if nodes.insert(node) {
                let onward = steps_at(&self.onward, node);
                let inward = if queues.contains(node) { steps_at(&self.bound_from, node) } else { &[] };
                fits(nodes.len() + steps.len() + onward.len() + inward.len())?;
                steps.extend(onward.iter().chain(inward));
                unvisited.extend(onward.iter().map(|step| &step.0));
                // Whoever starts first must make all of a hash exchange's bindings, as their order matters.
                unvisited.extend(inward.iter().map(|step| &step.0).filter(|source| self.hashes(source)));
            }
        }
        nodes.extend(steps.iter().map(|step| &step.0));
        Some(self.share(nodes, steps.iter().filter_map(|step| step.1), consumer))
    }

    fn hashes(&self, exchange: &NodeId) -> bool {
        self.places.get(exchange).is_some_and(|&place| self.scenario.exchanges[place].hashed().is_some())
    }

    fn owner(&self, queue: &Name) -> Option<&Name> {
        self.first_consumers.get(queue)
    }

    /// Leaves out what is missing, another's or server-named, and the `amq.` names that only the broker may declare.
    fn share<'n>(
        &self,
        nodes: impl IntoIterator<Item = &'n NodeId>,
        bindings: impl IntoIterator<Item = usize>,
        consumer: Option<&Name>,
    ) -> Share {
        let within_reach = |node: &NodeId| match (node.kind, self.places.get(node)) {
            (NodeKind::Queue, Some(&place)) => {
                let queue = &self.scenario.queues[place];
                let ours = !queue.exclusive || (consumer.is_some() && self.owner(&queue.name) == consumer);
                ours && !queue.server_named && !queue.missing && !queue.name.starts_with("amq.")
            }
            (_, Some(&place)) => !self.scenario.exchanges[place].missing,
            (_, None) => node.kind == NodeKind::Exchange,
        };
        let mut share = Share::default();
        for node in nodes.into_iter().filter(|node| within_reach(node) && !node.name.starts_with("amq.")) {
            let list = if node.kind == NodeKind::Queue { &mut share.queues } else { &mut share.exchanges };
            list.extend(self.places.get(node));
        }
        let bindable = |place: &usize| self.scenario.bindings[*place].ends().iter().all(within_reach);
        share.bindings = bindings.into_iter().filter(bindable).collect();
        share
    }
}

fn bulky<'t>(arguments: impl Iterator<Item = &'t Table>) -> BTreeSet<usize> {
    let is_bulky = |table| serde_json::to_string(table).is_ok_and(|json| json.len() > MOST_ARGUMENT_BYTES);
    arguments.enumerate().filter_map(|(place, table)| is_bulky(table).then_some(place)).collect()
}

fn steps_at<'s>(steps: &'s BTreeMap<NodeId, Vec<Step>>, node: &NodeId) -> &'s [Step] {
    steps.get(node).map_or(&[], Vec::as_slice)
}
