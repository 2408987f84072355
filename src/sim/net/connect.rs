//! Connecting: a client declares the topology and subscribes, all in one step.

use std::rc::Rc;

use super::Network;
use super::line::{Connection, Down};
use crate::broker::{Consume, DIRECT_REPLY_TO, FieldValue, Method, Name, Operation, Table};
use crate::scenario::{AckMode, Binding, Confirms, Consumer, DestinationType, Queue, Scenario};
use crate::sim::clients::client::Role;
use crate::sim::fifo::Fifo;
use crate::sim::{ClientId, EventKind, Health};

/// The consumer whose connection declares an exclusive queue.
pub fn owner_of<'a>(scenario: &'a Scenario, queue: &Queue) -> Option<&'a Name> {
    let consumers = if queue.exclusive { &scenario.consumers[..] } else { &[] };
    consumers.iter().find(|consumer| consumer.queues.contains(&queue.name)).map(|consumer| &consumer.name)
}

fn leads_to(binding: &Binding, queue: &Queue) -> bool {
    binding.destination_type == DestinationType::Queue && binding.destination == queue.name
}

impl Network<'_> {
    pub fn recover(&mut self, id: ClientId) {
        let broker_down = self.host.is_down();
        let (client, turn) = self.open(id);
        if client.line.health == Health::CutOff || broker_down {
            client.disconnect(None, turn);
        }
        if broker_down || (client.line.connection.is_none() && !self.connect(id)) {
            return;
        }
        let line = &mut self.open(id).0.line;
        (line.health, line.back, line.error, line.failed_reconnects) = (Health::Running, None, None, 0);
        let client = line.name.clone();
        self.turn.effects.emit(None, || EventKind::Resumed { client });
    }

    /// Says whether the broker accepted everything.
    fn connect(&mut self, id: ClientId) -> bool {
        // Declaring again changes nothing, so it is done only when something may be missing.
        if self.host.needs_declaring {
            self.declare_shared();
        }
        let line = &mut self.open(id).0.line;
        let conn = line.fresh_name(id.index());
        line.connection = Some(Connection {
            conn: conn.clone(),
            channel_open: true,
            no_ack: true,
            publishes: None,
            unanswered: Fifo::default(),
            consumer_tags: Rc::default(),
        });
        Rc::make_mut(&mut self.host.connections).insert(conn.clone(), id);
        self.ask(Operation::ConnectionOpen { conn: conn.clone() });
        self.send_method(&conn, Method::ChannelOpen);
        self.set_up_channel(id);

        let (client, turn) = self.open(id);
        let refusal = client.line.down.remove(|packet| matches!(packet.frame, Down::Close { .. }));
        let Some(Down::Close { close, .. }) = refusal.map(|packet| packet.frame) else { return true };
        client.on_close(close, None, turn);
        client.line.dead.pop();
        self.drop_connection(conn);
        false
    }

    /// Declares whatever belongs to no connection.
    pub fn declare_shared(&mut self) {
        self.host.needs_declaring = false;
        let scenario = self.turn.scenario;
        let simulated = scenario.queues.iter().filter(|queue| queue.is_simulated());
        let (owned, shared): (Vec<_>, Vec<_>) =
            simulated.partition(|queue| owner_of(scenario, queue).is_some());
        let exchanges = scenario.exchanges.iter().filter(|exchange| exchange.is_simulated());
        let bindings =
            scenario.bindings.iter().filter(|binding| !owned.iter().any(|queue| leads_to(binding, queue)));
        let methods = exchanges
            .map(|exchange| exchange.declaration())
            .chain(shared.iter().map(|queue| queue.declaration()))
            .chain(bindings.map(Binding::declaration));
        // The broker refuses a binding to what is not simulated, and that is the intended outcome.
        methods.for_each(|method| _ = self.administer(method));
    }

    /// Brings a channel in line with its client's settings. Deliveries already held stay held.
    pub fn set_up_channel(&mut self, id: ClientId) {
        let Some(conn) = self.clients[id].line.conn() else { return };
        let client = self.open(id).0;
        match (&client.role, &mut client.line.connection) {
            (Role::Consumer(consumer), Some(connection)) => {
                let settings = consumer.settings.clone();
                if settings.confirms_forwards() && connection.publishes.is_none() {
                    connection.publishes = Some(0);
                    self.send_method(&conn, Method::ConfirmSelect);
                }
                self.declare_owned(&conn, &settings.name);
                self.subscribe(id, &conn, &settings);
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
                methods.into_iter().for_each(|method| self.send_method(&conn, method));
            }
            (_, None) => {}
        }
    }

    pub fn declare_owned(&mut self, conn: &Name, owner: &Name) {
        let scenario = self.turn.scenario;
        let is_absent =
            |name: &Name| scenario.exchanges.iter().any(|it| it.name == *name && !it.is_simulated());
        for queue in &scenario.queues {
            if queue.is_simulated() && owner_of(scenario, queue) == Some(owner) {
                self.send_method(conn, queue.declaration());
                for binding in
                    scenario.bindings.iter().filter(|it| leads_to(it, queue) && !is_absent(&it.source))
                {
                    self.send_method(conn, binding.declaration());
                }
            }
        }
    }

    fn subscribe(&mut self, id: ClientId, conn: &Name, settings: &Consumer) {
        let queues: Vec<_> =
            settings.queues.iter().filter(|queue| self.host.disks.id(queue).is_some()).collect();
        let line = &mut self.open(id).0.line;
        // The queue comes first in a tag, since RabbitMQ orders some things by tag.
        let tags: Rc<[Name]> = queues.iter().map(|queue| line.fresh_name(short(queue))).collect();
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
        if !old_tags.is_empty() && !settings.exclusive && self.turn.scenario.queues.iter().any(auto_deletes) {
            methods[1..].rotate_left(old_tags.len());
        }
        methods.into_iter().for_each(|method| self.send_method(conn, method));
    }
}

/// Leaves room for a serial number within AMQP's 255 bytes.
fn short(name: &str) -> &str {
    &name[..name.floor_char_boundary(240)]
}
