//! Queues that the server names. Each is one client's own, because nobody else learns its name.

use std::collections::BTreeMap;

use super::{Edge, EdgeKind, NodeId, NodeKind, Problem, Publisher, Queue, Scenario};
use crate::broker::Name;

impl Scenario {
    pub fn has_server_named(&self) -> bool {
        self.queues.iter().any(|queue| queue.server_named)
    }

    pub fn server_named(&self, name: &str) -> Option<&Queue> {
        self.queue(name).filter(|queue| queue.server_named)
    }

    /// The server-named queue in which a publisher listens for replies.
    pub fn reply_queue_of(&self, publisher: &Publisher) -> Option<&Queue> {
        self.server_named(publisher.properties.reply_to.as_ref()?)
    }

    /// Each server-named queue that is somebody's, with that client. Publishers come first.
    pub fn own_queues(&self) -> Vec<(&Name, NodeId)> {
        let places = self.server_named_places();
        let requesters = self.publishers.iter().filter_map(|publisher| {
            let queue = publisher.properties.reply_to.as_ref().filter(|it| places.contains_key(it))?;
            Some((queue, NodeKind::Publisher.named(&publisher.name)))
        });
        let subscribers = self.consumers.iter().flat_map(|consumer| {
            let queues = consumer.queues.iter().filter(|it| places.contains_key(it));
            queues.map(|queue| (queue, NodeKind::Consumer.named(&consumer.name)))
        });
        requesters.chain(subscribers).collect()
    }

    fn server_named_places(&self) -> BTreeMap<&Name, usize> {
        let queues = self.queues.iter().zip(0..).filter(|(queue, _)| queue.server_named);
        queues.map(|(queue, place)| (&queue.name, place)).collect()
    }

    /// The wires on which requesters take their replies.
    pub(super) fn reply_queue_edges(&self) -> impl Iterator<Item = Edge> {
        let requesters = self.own_queues().into_iter().filter(|(_, owner)| owner.kind == NodeKind::Publisher);
        requesters.map(|(queue, to)| Edge {
            from: NodeKind::Queue.named(queue),
            to,
            kind: EdgeKind::Reply,
            key: queue.clone(),
        })
    }

    /// Gives the copy of a client copies of the original's server-named queues.
    pub(super) fn copy_own_queues(&mut self, client: &NodeId) {
        let shared = self.own_queues().into_iter().filter(|(_, owner)| owner == client);
        for name in shared.map(|(queue, _)| queue.clone()).collect::<Vec<_>>() {
            let copy = self.duplicate(&NodeKind::Queue.named(&name)).name;
            if let Some(publisher) = self.publisher_mut(&client.name) {
                publisher.properties.reply_to = Some(copy);
            } else if let Some(consumer) = self.consumer_mut(&client.name) {
                consumer.queues.iter_mut().filter(|queue| **queue == name).for_each(|it| *it = copy.clone());
            }
        }
    }

    pub(super) fn check_server_named(&self) -> Result<(), Problem> {
        if !self.has_server_named() {
            return Ok(());
        }
        let places = self.server_named_places();
        let refuse = |queue: &Name, cause: String| {
            let cause = format!("the server names the queue {queue}, {cause}");
            Err(Problem::new(format!("queues[{}].server_named", places[queue]), cause))
        };
        if let Some(queue) = self.queues.iter().find(|queue| queue.server_named && !queue.exclusive) {
            return refuse(&queue.name, "and on a board such a queue must be exclusive too".into());
        }
        let mut owners = BTreeMap::new();
        for (queue, client) in self.own_queues() {
            if let Some(owner) = owners.insert(queue, client.clone()).filter(|owner| *owner != client) {
                let cause = format!("so the {owner} and the {client} cannot share it; give each its own");
                return refuse(queue, cause);
            }
        }
        for fleet in self.consumers.iter().filter(|consumer| consumer.instances > 1) {
            if let Some(queue) = fleet.queues.iter().find(|queue| places.contains_key(queue)) {
                let cause =
                    format!("so the instances of {} cannot share it; duplicate the card instead", fleet.name);
                return refuse(queue, cause);
            }
        }
        let is_by_name = |edge: &Edge| {
            edge.to.kind == NodeKind::Queue
                && !matches!(edge.kind, EdgeKind::Binding(_))
                && places.contains_key(&edge.to.name)
        };
        match self.routes().into_iter().find(is_by_name) {
            Some(Edge { from, to, .. }) => {
                refuse(&to.name, format!("so the {from} cannot send to it by name; bind it to an exchange"))
            }
            None => Ok(()),
        }
    }
}
