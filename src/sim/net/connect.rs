//! Connecting: a client declares the topology and subscribes, all in one step.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::Network;
use super::line::{Connection, Down};
use crate::broker::{Consume, DIRECT_REPLY_TO, FieldValue, Method, Name, Operation, STREAM_OFFSET, Table};
use crate::scenario::{AckMode, Binding, Confirms, Consumer, DestinationType, Queue, Scenario};
use crate::sim::clients::client::Role;
use crate::sim::fifo::Fifo;
use crate::sim::{ClientId, EventKind, Health, Rules};

/// For each exclusive queue that has consumers, the first of them, whose connection declares it. A server-named
/// queue may instead be that of a publisher, for its replies.
pub fn owners(scenario: &Scenario) -> BTreeMap<&Name, &Name> {
    let exclusive = scenario.queues.iter().filter(|queue| queue.exclusive && queue.is_simulated());
    let exclusive: BTreeSet<_> = exclusive.map(|queue| &queue.name).collect();
    let mut owners = BTreeMap::new();
    for consumer in &scenario.consumers {
        for queue in consumer.queues.iter().filter(|queue| exclusive.contains(queue)) {
            owners.entry(queue).or_insert(&consumer.name);
        }
    }
    for publisher in &scenario.publishers {
        let queue = publisher.properties.reply_to.as_ref().filter(|queue| exclusive.contains(queue));
        owners.extend(queue.filter(|it| scenario.server_named(it).is_some()).map(|it| (it, &publisher.name)));
    }
    owners
}

fn bound_queue(binding: &Binding) -> Option<&Name> {
    (binding.destination_type == DestinationType::Queue).then_some(&binding.destination)
}

fn declarations_by_owner(scenario: &Scenario) -> BTreeMap<Name, Vec<Method>> {
    let owners = owners(scenario);
    let absent = scenario.exchanges.iter().filter(|exchange| !exchange.is_simulated());
    let absent: BTreeSet<_> = absent.map(|exchange| &exchange.name).collect();
    let mut bindings: BTreeMap<&Name, Vec<Method>> = BTreeMap::new();
    for binding in scenario.bindings.iter().filter(|binding| !absent.contains(&binding.source)) {
        if let Some(queue) = bound_queue(binding).filter(|queue| owners.contains_key(queue)) {
            bindings.entry(queue).or_default().push(binding.declaration());
        }
    }
    let mut declarations: BTreeMap<Name, Vec<Method>> = BTreeMap::new();
    for queue in &scenario.queues {
        if let Some(&owner) = owners.get(&queue.name) {
            let methods = declarations.entry(owner.clone()).or_default();
            methods.push(queue.declaration());
            methods.extend(bindings.remove(&queue.name).unwrap_or_default());
        }
    }
    declarations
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

    /// Brings the broker in line with a scenario that has just come into force.
    pub fn declare_scenario(&mut self) {
        let scenario = self.turn.scenario;
        self.host.owned = Rc::new(declarations_by_owner(scenario));
        match self.turn.rules {
            Rules::First => self.keep_whole_topology(),
            Rules::Second | Rules::Third => self.ask(scenario.placeholders()),
        }
        self.declare_shared();
    }

    /// Declares whatever belongs to no connection.
    fn declare_shared(&mut self) {
        self.host.needs_declaring = false;
        let scenario = self.turn.scenario;
        let owners = owners(scenario);
        let exchanges = scenario.exchanges.iter().filter(|exchange| exchange.is_simulated());
        let queues = scenario
            .queues
            .iter()
            .filter(|it| it.is_simulated() && !it.server_named && !owners.contains_key(&it.name));
        let is_shared = |binding: &&Binding| bound_queue(binding).is_none_or(|it| !owners.contains_key(it));
        let methods = exchanges
            .map(|exchange| exchange.declaration())
            .chain(queues.map(|queue| queue.declaration()))
            .chain(scenario.bindings.iter().filter(is_shared).map(Binding::declaration));
        // The broker refuses a binding to what is missing, and that is the intended outcome.
        methods.for_each(|method| _ = self.administer(method));
    }

    /// Brings a channel in line with its client's settings. Deliveries already held stay held.
    pub fn set_up_channel(&mut self, id: ClientId) {
        let Some(conn) = self.clients[id].line.conn() else { return };
        let client = self.open(id).0;
        match (&client.role, &mut client.line.connection) {
            (Role::Consumer(consumer), Some(connection)) => {
                let settings = consumer.settings.clone();
                if settings.confirms_publishes() && connection.publishes.is_none() {
                    connection.publishes = Some(0);
                    self.send_method(&conn, Method::ConfirmSelect);
                }
                self.declare_owned(id);
                self.subscribe(id, &conn, &settings);
            }
            (Role::Publisher(publisher), Some(connection)) => {
                let recipe = publisher.recipe.clone();
                let settings = &recipe.settings;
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
                self.listen_for_replies(settings);
            }
            (_, None) => {}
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
            let (queue, consumer_tag, mut arguments) = ((*queue).clone(), tag.clone(), arguments.clone());
            arguments.extend(self.stream_offset(id, &queue, settings).map(|at| (STREAM_OFFSET.into(), at)));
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
