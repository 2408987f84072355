//! Connecting: a client declares the topology and subscribes, all in one step.

use std::rc::Rc;

use super::line::{Connection, Down};
use crate::broker::{Consume, DIRECT_REPLY_TO, FieldValue, Method, Name, Operation, Table};
use crate::scenario::{AckMode, Binding, Confirms, Consumer, DestinationType, Queue, Scenario};
use crate::sim::clients::client::Role;
use crate::sim::fifo::Fifo;
use crate::sim::turn::Effects;
use crate::sim::{EventKind, Health, Slot, World};

/// The consumer whose connection declares an exclusive queue.
pub fn owner_of<'a>(scenario: &'a Scenario, queue: &Queue) -> Option<&'a Name> {
    let consumers = if queue.exclusive { &scenario.consumers[..] } else { &[] };
    consumers.iter().find(|consumer| consumer.queues.contains(&queue.name)).map(|consumer| &consumer.name)
}

fn leads_to(binding: &Binding, queue: &Queue) -> bool {
    binding.destination_type == DestinationType::Queue && binding.destination == queue.name
}

impl World {
    pub(in crate::sim) fn recover(&mut self, slot: Slot, effects: &mut Effects) {
        let broker_down = self.broker_back.is_some();
        let (client, mut turn) = self.turn(slot, effects);
        if client.line.health == Health::CutOff || broker_down {
            client.disconnect(None, &mut turn);
        }
        if broker_down || (client.line.connection.is_none() && !self.connect(slot, effects)) {
            return;
        }
        let line = &mut self.turn(slot, effects).0.line;
        (line.health, line.back, line.error, line.failed_reconnects) = (Health::Running, None, None, 0);
        let client = line.name.clone();
        effects.emit(None, || EventKind::Resumed { client });
    }

    /// Says whether the broker accepted everything.
    fn connect(&mut self, slot: Slot, effects: &mut Effects) -> bool {
        self.declare_shared(effects);
        let line = &mut self.turn(slot, effects).0.line;
        let conn = line.fresh_name(&slot);
        line.connection = Some(Connection {
            conn: conn.clone(),
            channel_open: true,
            no_ack: true,
            publishes: None,
            unanswered: Fifo::default(),
            consumer_tags: Rc::default(),
        });
        self.ask(Operation::ConnectionOpen { conn: conn.clone() }, effects);
        self.send_method(&conn, Method::ChannelOpen, effects);
        self.set_up_channel(slot, effects);

        let (client, mut turn) = self.turn(slot, effects);
        let refusal = client.line.down.remove(|packet| matches!(packet.frame, Down::Close { .. }));
        let Some(Down::Close { close, .. }) = refusal.map(|packet| packet.frame) else { return true };
        client.on_close(close, None, &mut turn);
        client.line.dead.pop();
        self.ask(Operation::ConnectionDrop { conn }, effects);
        false
    }

    /// Declares whatever belongs to no connection. Redeclaring changes nothing, so it is done only when
    /// something may be missing.
    pub(in crate::sim) fn declare_shared(&mut self, effects: &mut Effects) {
        if !std::mem::take(&mut self.needs_declaring) {
            return;
        }
        let scenario = self.scenario.clone();
        let simulated = scenario.queues.iter().filter(|queue| queue.is_simulated());
        let (owned, shared): (Vec<_>, Vec<_>) =
            simulated.partition(|queue| owner_of(&scenario, queue).is_some());
        let exchanges = scenario.exchanges.iter().filter(|exchange| exchange.is_simulated());
        let bindings =
            scenario.bindings.iter().filter(|binding| !owned.iter().any(|queue| leads_to(binding, queue)));
        let methods = exchanges
            .map(|exchange| exchange.declaration())
            .chain(shared.iter().map(|queue| queue.declaration()))
            .chain(bindings.map(Binding::declaration));
        // The broker refuses a binding to what is not simulated, and that is the intended outcome.
        methods.for_each(|method| _ = self.administer(method, effects));
    }

    /// Brings a channel in line with its client's settings. Deliveries already held stay held.
    pub(in crate::sim) fn set_up_channel(&mut self, slot: Slot, effects: &mut Effects) {
        let Some(conn) = self.conn_of(slot) else { return };
        let client = self.turn(slot, effects).0;
        match (&client.role, &mut client.line.connection) {
            (Role::Consumer(consumer), Some(connection)) => {
                let settings = consumer.settings.clone();
                if settings.confirms_forwards() && connection.publishes.is_none() {
                    connection.publishes = Some(0);
                    self.send_method(&conn, Method::ConfirmSelect, effects);
                }
                self.declare_owned(&conn, &settings.name, effects);
                self.subscribe(slot, &conn, &settings, effects);
            }
            (Role::Publisher(publisher), Some(connection)) => {
                let settings = publisher.settings();
                let mut methods = Vec::new();
                if settings.confirms != Confirms::Off && connection.publishes.is_none() {
                    connection.publishes = Some(0);
                    methods.push(Method::ConfirmSelect);
                }
                if settings.properties.reply_to.as_deref() == Some(DIRECT_REPLY_TO)
                    && connection.consumer_tags.is_empty()
                {
                    let queue = Name::from(DIRECT_REPLY_TO);
                    connection.consumer_tags = Rc::new([queue.clone()]);
                    let consumer_tag = "replies".into();
                    methods.push(Method::BasicConsume(Consume {
                        queue,
                        consumer_tag,
                        no_ack: true,
                        ..Default::default()
                    }));
                }
                methods.into_iter().for_each(|method| self.send_method(&conn, method, effects));
            }
            (_, None) => {}
        }
    }

    pub(in crate::sim) fn declare_owned(&mut self, conn: &Name, owner: &Name, effects: &mut Effects) {
        let scenario = self.scenario.clone();
        let is_absent =
            |name: &Name| scenario.exchanges.iter().any(|it| it.name == *name && !it.is_simulated());
        for queue in &scenario.queues {
            if queue.is_simulated() && owner_of(&scenario, queue) == Some(owner) {
                self.send_method(conn, queue.declaration(), effects);
                for binding in
                    scenario.bindings.iter().filter(|it| leads_to(it, queue) && !is_absent(&it.source))
                {
                    self.send_method(conn, binding.declaration(), effects);
                }
            }
        }
    }

    fn subscribe(&mut self, slot: Slot, conn: &Name, settings: &Consumer, effects: &mut Effects) {
        let queues: Vec<_> =
            settings.queues.iter().filter(|queue| self.slots.queues.contains_key(*queue)).collect();
        let line = &mut self.turn(slot, effects).0.line;
        // The queue comes first in a tag, since RabbitMQ orders some things by tag.
        let tags: Rc<[Name]> = queues.iter().map(|queue| line.fresh_name(&short(queue))).collect();
        let Some(connection) = &mut line.connection else { return };
        let no_ack = settings.ack == AckMode::Auto;
        connection.no_ack = no_ack;
        let old_tags = std::mem::replace(&mut connection.consumer_tags, tags.clone());

        let mut arguments = Table::new();
        if settings.priority != 0 {
            arguments.insert("x-priority".into(), FieldValue::Int(settings.priority.into()));
        }
        let mut methods = vec![Method::BasicQos { prefetch_count: settings.prefetch, global_qos: false }];
        methods.extend(old_tags.iter().map(|tag| Method::BasicCancel { consumer_tag: tag.clone() }));
        methods.extend(queues.iter().zip(tags.iter()).map(|(queue, tag)| {
            let (queue, consumer_tag, arguments) = ((*queue).clone(), tag.clone(), arguments.clone());
            Method::BasicConsume(Consume {
                queue,
                consumer_tag,
                no_ack,
                exclusive: settings.exclusive,
                arguments,
            })
        }));
        // An auto-delete queue would not outlive a gap between the old subscription and the new.
        let auto_deletes = |queue: &Queue| queue.auto_delete && queues.contains(&&queue.name);
        if !old_tags.is_empty() && !settings.exclusive && self.scenario.queues.iter().any(auto_deletes) {
            methods[1..].rotate_left(old_tags.len());
        }
        methods.into_iter().for_each(|method| self.send_method(conn, method, effects));
    }
}

/// Leaves room for a serial number within AMQP's 255 bytes.
fn short(name: &str) -> &str {
    &name[..name.floor_char_boundary(240)]
}
