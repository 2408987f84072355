//! Everything that a cure changes, as before and after, including what follows from policies and defaults.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::broker::{Argument, Name, QueueType, Table};
use crate::scenario::queue_settings::{policy_of, settings_for};
use crate::scenario::{Consumer, NodeId, NodeKind, Publisher, Queue, Scenario};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(tag = "change", rename_all = "kebab-case")]
pub enum Difference {
    /// `setting` is a field or an argument, as a scenario file spells it. `null` means that it is not set.
    Setting {
        node: NodeId,
        setting: Name,
        before: Value,
        after: Value,
    },
    NewNode {
        node: NodeId,
    },
    NewBinding {
        exchange: Name,
        queue: Name,
        routing_key: Name,
    },
    /// A binding of `exchange` that led to `queue` leads to the exchange `to`.
    MovedBinding {
        exchange: Name,
        routing_key: Name,
        queue: Name,
        to: Name,
    },
}

type Settings = Vec<(Name, Value)>;

/// `touched` names the nodes that safeguards were set on: a new policy changes a queue that looks the same.
pub fn differences(old: &Scenario, new: &Scenario, touched: &[&Name]) -> Vec<Difference> {
    let mut all = Vec::new();
    // A cure only ever adds to the ends of the lists.
    for (old, new) in old.publishers.iter().zip(&new.publishers).filter(|(old, new)| old != new) {
        all.extend(compare(NodeKind::Publisher.named(&old.name), of_publisher(old), of_publisher(new)));
    }
    for (old, new) in old.exchanges.iter().zip(&new.exchanges).filter(|(old, new)| old != new) {
        all.extend(compare(
            NodeKind::Exchange.named(&old.name),
            of_table(&old.arguments),
            of_table(&new.arguments),
        ));
    }
    for (before, after) in old.queues.iter().zip(&new.queues).filter(|(old, _)| touched.contains(&&old.name))
    {
        all.extend(compare(NodeKind::Queue.named(&before.name), of_queue(old, before), of_queue(new, after)));
    }
    for (old, new) in old.consumers.iter().zip(&new.consumers).filter(|(old, new)| old != new) {
        all.extend(compare(NodeKind::Consumer.named(&old.name), of_consumer(old), of_consumer(new)));
    }
    let exchanges = new.exchanges[old.exchanges.len()..].iter().map(|it| NodeKind::Exchange.named(&it.name));
    let queues = new.queues[old.queues.len()..].iter().map(|it| NodeKind::Queue.named(&it.name));
    let consumers = new.consumers[old.consumers.len()..].iter().map(|it| NodeKind::Consumer.named(&it.name));
    all.extend(exchanges.chain(queues).chain(consumers).map(|node| Difference::NewNode { node }));
    let moved = old.bindings.iter().zip(&new.bindings).filter(|(old, new)| old != new);
    all.extend(moved.map(|(old, new)| Difference::MovedBinding {
        exchange: old.source.clone(),
        routing_key: old.routing_key.clone(),
        queue: old.destination.clone(),
        to: new.destination.clone(),
    }));
    all.extend(new.bindings[old.bindings.len()..].iter().map(|binding| Difference::NewBinding {
        exchange: binding.source.clone(),
        queue: binding.destination.clone(),
        routing_key: binding.routing_key.clone(),
    }));
    // What policies make of a new queue.
    for queue in &new.queues[old.queues.len()..] {
        let alone = of_queue(&Scenario::on(new.rabbitmq), queue);
        all.extend(compare(NodeKind::Queue.named(&queue.name), alone, of_queue(new, queue)));
    }
    all
}

fn compare(node: NodeId, before: Settings, after: Settings) -> Vec<Difference> {
    let value = |settings: &Settings, key: &Name| {
        settings.iter().find(|(other, _)| other == key).map_or(Value::Null, |(_, value)| value.clone())
    };
    let added = after.iter().filter(|(key, _)| before.iter().all(|(other, _)| other != key));
    let changes = before.iter().chain(added).filter_map(|(setting, _)| {
        let (before, after) = (value(&before, setting), value(&after, setting));
        (before != after).then(|| Difference::Setting {
            node: node.clone(),
            setting: setting.clone(),
            before,
            after,
        })
    });
    changes.collect()
}

fn fields(object: Value) -> Settings {
    object
        .as_object()
        .into_iter()
        .flatten()
        .map(|(key, value)| (key.as_str().into(), value.clone()))
        .collect()
}

fn of_table(arguments: &Table) -> Settings {
    fields(json!(arguments))
}

fn of_publisher(publisher: &Publisher) -> Settings {
    let Publisher { confirms, retry, mandatory, outbox, properties, .. } = publisher;
    fields(json!({
        "confirms": confirms, "retry": retry, "mandatory": mandatory, "outbox": outbox,
        "delivery_mode": properties.delivery_mode, "expiration": properties.expiration,
    }))
}

fn of_consumer(consumer: &Consumer) -> Settings {
    let Consumer { ack, on_failure, idempotent, forward, .. } = consumer;
    let stops: Vec<_> = consumer.routes_in_use().iter().map(|route| route.first_stop().name).collect();
    fields(json!({
        "ack": ack, "on_failure": on_failure, "idempotent": idempotent,
        "retry_routes": consumer.retries().then(|| stops.join(", ")),
        "forward.confirms": forward.as_ref().map(|forward| forward.confirms),
        "prefetch": consumer.prefetch, "priority": consumer.priority, "restart_after_ms": consumer.restart_after_ms,
        "queues": consumer.queues.join(", "), "instances": consumer.instances,
        "stream_offset": consumer.stream_offset, "keep_offset": consumer.keep_offset,
    }))
}

/// Its arguments as they take effect, whether the queue or a policy sets them.
fn of_queue(scenario: &Scenario, queue: &Queue) -> Settings {
    let mut arguments = queue.arguments.clone();
    let mut set = |argument: Argument, value| arguments.insert(argument.name().into(), value);
    if let Some(settings) = settings_for(scenario, queue) {
        set(Argument::QueueType, settings.queue_type.into());
        for setting in &settings.written {
            set(setting.argument, setting.value.clone());
        }
        if let Some(limit) = settings.delivery_limit.filter(|_| settings.queue_type == QueueType::Quorum) {
            set(Argument::DeliveryLimit, i64::try_from(limit).unwrap_or(i64::MAX).into());
        }
        if settings.has_length_limit() {
            set(Argument::Overflow, settings.overflow.into());
        }
    }
    let Queue { durable, exclusive, server_named, auto_delete, .. } = queue;
    let policy = policy_of(scenario, &queue.name).map(|policy| &policy.name);
    let own = fields(json!({"durable": durable, "exclusive": exclusive, "server_named": server_named,
            "auto_delete": auto_delete, "policy": policy}));
    [of_table(&arguments), own].concat()
}
