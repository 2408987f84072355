//! New queues that hold messages for later, under names that nothing on the board uses or has a policy for.

use std::collections::BTreeSet;

use super::queue_settings::{free_name, set_argument, settings_for};
use super::{Queue, Scenario};
use crate::broker::{Argument, FieldValue, Name, QueueType};

/// What would drop a message that waits.
pub const LIMITS: [Argument; 4] =
    [Argument::MessageTtl, Argument::Expires, Argument::MaxLength, Argument::MaxLengthBytes];

pub(super) fn quorum_queue() -> Queue {
    let arguments = [(Argument::QueueType.name().into(), QueueType::Quorum.into())].into_iter().collect();
    Queue { arguments, ..Queue::default() }
}

impl Scenario {
    /// A queue for what `source` cannot get done. It is not on the board yet. It holds the only copy of each message,
    /// so it is a quorum queue, and no delivery limit drops a message that people keep looking at.
    pub fn parking_queue(&self, source: &Name) -> Queue {
        let names = [format!("{source}.parked"), format!("parked-from-{source}"), "parked".into()];
        let mut queue = quorum_queue();
        queue.arguments.insert(Argument::DeliveryLimit.name().into(), FieldValue::Int(-1));
        self.named_freely(&queue, &names)
    }

    /// The queue under the first of the names that no policy applies to, or else the first. A number makes it free.
    pub(super) fn named_freely(&self, queue: &Queue, names: &[String]) -> Queue {
        let taken = self.queue_names_in_use();
        let allowed = names.iter().filter(|name| !name.starts_with("amq."));
        let named =
            allowed.map(|name| Queue { name: free_name(name, |it| !taken.contains(it)), ..queue.clone() });
        let has_policy = |queue: &Queue| {
            settings_for(self, queue).is_none_or(|it| it.written.iter().any(|it| it.policy.is_some()))
        };
        named.min_by_key(has_policy).expect("some name is allowed")
    }

    /// A key on the default exchange names a queue, and a new queue of that name would start to get its messages.
    fn queue_names_in_use(&self) -> BTreeSet<&str> {
        let published = self.publishers.iter().map(|it| (&it.exchange, &it.routing_key));
        let forwarded =
            self.consumers.iter().flat_map(|it| &it.forward).map(|it| (&it.exchange, &it.routing_key));
        let retried =
            self.consumers.iter().flat_map(|it| &it.retry_routes).map(|it| (&it.exchange, &it.routing_key));
        let direct = published.chain(forwarded).chain(retried).filter(|(exchange, _)| exchange.is_empty());
        let key = Argument::DeadLetterRoutingKey;
        let of_queues = self.queues.iter().filter_map(|it| key.text_in(&it.arguments));
        let of_policies =
            self.policies.iter().filter_map(|it| it.definition.get(key.policy_key())?.as_text());
        let names = self.queues.iter().map(|it| &it.name).chain(direct.map(|(_, key)| key));
        names.chain(of_queues).chain(of_policies).map(|name| &**name).collect()
    }

    /// Adds the queue, free of every limit that it does not set itself. A policy that matches every name would drop
    /// what it holds, so it may get a policy of its own. An operator's cannot be escaped.
    pub fn add_holding_queue(&mut self, queue: Queue) {
        let unwanted = LIMITS.into_iter().filter(|limit| !queue.arguments.contains_key(limit.name()));
        let (name, unwanted): (_, Vec<_>) = (queue.name.clone(), unwanted.collect());
        // Only this queue and the policies decide its settings, and a whole board is costly to copy.
        let mut alone =
            Self { policies: self.policies.clone(), queues: vec![queue], ..Self::on(self.rabbitmq) };
        for limit in unwanted {
            let mut freed = alone.clone();
            if set_argument(&mut freed, &name, limit, None).is_some() {
                alone = freed;
            }
        }
        self.policies = alone.policies;
        self.queues.append(&mut alone.queues);
    }
}
