//! Server-named queues on a board, whose card outlives every name that the server gives it.
//!
//! Such a queue stays filed under its card's name, which methods and events go on using. The default exchange,
//! `reply_to` and policies know it by the server's name alone.

use super::collections::Named;
use super::fingerprint::digest;
use super::queue::{Queue, QueueId};
use super::{Broker, Name, Removal};

/// How the name of a server-named queue starts.
pub const SERVER_NAMED: &str = "amq.gen-";
/// A name is this many hex digits that differ for each connection, and then the queue's index.
const RANDOM_DIGITS: usize = 16;

/// The queue that the default exchange routes a key to.
pub(super) fn addressed(queues: &Named<Queue>, key: &str) -> Option<QueueId> {
    let id = queues.id(key).or_else(|| {
        let index = key.strip_prefix(SERVER_NAMED)?.get(RANDOM_DIGITS..)?;
        Some(QueueId::at(u32::from_str_radix(index, 16).ok()? as usize))
    })?;
    (**queues.get(id)?.declared.public_name() == *key).then_some(id)
}

impl Broker {
    pub(super) fn give_server_name(&mut self, name: &Name) {
        let Some(id) = self.queues.id(name) else { return };
        let declared = &self.queues[id].declared;
        let (Some(owner), None) = (declared.owner, &declared.server_name) else { return };
        let random = digest(&(&self.connections[owner].name, id.index() as u64));
        let server_name = Name::from(format!("{SERVER_NAMED}{random:016x}{:06x}", id.index()));
        let policy = self.policies.in_force(&server_name, declared.subject());
        let queue = &mut self.queues[id];
        std::rc::Rc::make_mut(&mut queue.declared).server_name = Some(server_name);
        queue.set_policy(policy, &mut self.context);
    }

    pub(super) fn abandon_queue(&mut self, name: &str) {
        if let Some(id) = self.queues.id(name) {
            self.delete_queue(id, Removal::QueueDeleted { automatic: true });
        }
    }

    /// The connection that an exclusive queue belongs to.
    pub fn query_queue_owner(&self, queue: &str) -> Option<&Name> {
        Some(&self.connections[self.queues.named(queue)?.declared.owner?].name)
    }
}
