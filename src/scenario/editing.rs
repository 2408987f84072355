//! Adding, copying, renaming and deleting cards, with everything that refers to them.

use std::collections::BTreeSet;

use super::edges::{Graph, reach};
use super::{
    Body, Confirms, Consumer, Edge, EdgeKind, Exchange, Fault, NodeId, NodeKind, Program, Publisher, Queue,
    Scenario, built_in_type, instance_name, limits, split_instance,
};
use crate::broker::{Argument, FieldValue, Name, Properties, Table};

impl Scenario {
    /// Adds a card in a free place and wires it to the selected one, through a new queue if it takes one.
    pub fn add_node(&mut self, kind: NodeKind, selected: Option<&NodeId>) -> NodeId {
        let node = self.insert(kind);
        if let Some(selected) = selected.filter(|it| **it != node && self.contains(it)) {
            self.attach(&node, selected);
        }
        self.place_missing();
        node
    }

    /// Adds a program's card in a free place. If its name is taken or unfit, it gets one like it.
    pub fn add_program(&mut self, mut program: Program) -> NodeId {
        if self.check_name(&NodeKind::Program.named(&Name::default()), &program.name).is_err()
            || program.name.is_empty()
        {
            let stem = if program.name.is_empty() { NodeKind::Program.word() } else { &program.name };
            program.name = self.fresh_name(NodeKind::Program, stem, 2);
        }
        let node = NodeKind::Program.named(&program.name);
        self.programs.push(program);
        self.place_missing();
        node
    }

    /// Puts a program in the place of a publisher or a consumer, with its name and the faults that can strike it.
    pub fn turn_into_program(&mut self, client: &NodeId, program: Program) -> NodeId {
        let position = self.position(client);
        // A program is one process, so it takes the faults of the first instance and none of the others.
        self.aim_faults(client, |number| (number == 1).then(|| client.name.clone()));
        let mut queues = self.consumer(&client.name).map(|it| it.queues.clone()).unwrap_or_default();
        queues
            .extend(self.publisher(&client.name).and_then(|it| Some(self.reply_queue_of(it)?.name.clone())));
        self.publishers.retain(|it| it.name != client.name);
        self.consumers.retain(|it| it.name != client.name);
        // An exclusive queue belongs to the connection that declares it, which is now the program's.
        for name in queues {
            let is_shared = self.consumers.iter().any(|it| it.queues.contains(&name));
            if !is_shared && self.queue(&name).is_some_and(|it| it.exclusive && !it.missing) {
                self.queues.retain(|it| it.name != name);
                self.bindings.retain(|it| !it.ends().contains(&NodeKind::Queue.named(&name)));
            }
        }
        self.faults.retain(|it| {
            it.target != client.name || !it.kind.strikes(client.kind) || it.kind.strikes_programs()
        });
        self.add_program(Program { name: client.name.clone(), position, ..program })
    }

    /// Gives each fault that is aimed at one instance of the card another target, or removes it.
    fn aim_faults(&mut self, card: &NodeId, target: impl Fn(u32) -> Option<Name>) {
        let mut faults = std::mem::take(&mut self.faults);
        faults.retain_mut(|fault| match split_instance(&fault.target) {
            Some((name, number))
                if card.kind == NodeKind::Consumer
                    && fault.kind.strikes(card.kind)
                    && [name, self.card_of(&fault.target)] == [&*card.name; 2] =>
            {
                target(number).map(|target| fault.target = target).is_some()
            }
            _ => true,
        });
        self.faults = faults;
    }

    fn insert(&mut self, kind: NodeKind) -> NodeId {
        let name = self.fresh_name(kind, kind.word(), 1);
        let node = kind.named(&name);
        match kind {
            NodeKind::Publisher => self.publishers.push(Publisher {
                name,
                body: Body(r#"{"hello":"world"}"#.into()),
                properties: Properties {
                    content_type: Some("application/json".into()),
                    delivery_mode: Some(2),
                    ..Properties::default()
                },
                confirms: Confirms::Async,
                ..Publisher::default()
            }),
            NodeKind::Exchange => self.exchanges.push(Exchange { name, ..Exchange::default() }),
            NodeKind::Queue => self.queues.push(Queue { name, ..Queue::default() }),
            NodeKind::Consumer => self.consumers.push(Consumer { name, prefetch: 1, ..Consumer::default() }),
            NodeKind::Program => self.programs.push(Program { name, ..Program::default() }),
        }
        node
    }

    /// Wires a new card in without taking away any route that messages had.
    fn attach(&mut self, new: &NodeId, selected: &NodeId) {
        use NodeKind::{Consumer, Exchange, Publisher, Queue};
        let routes = self.routes();
        let usual = |edge: &&Edge| {
            !matches!(
                edge.kind,
                EdgeKind::DeadLetter { .. } | EdgeKind::Alternate { .. } | EdgeKind::Retry(_)
            )
        };
        let after = routes.iter().filter(usual).find(|it| it.from == *selected && self.contains(&it.to));
        let before = routes.iter().filter(usual).find(|it| it.to == *selected);
        let (after, before) = (after.map(|it| &it.to), before.map(|it| &it.from));
        match (selected.kind, new.kind, before, after) {
            (NodeKind::Program, ..) | (_, NodeKind::Program, ..) => {}
            (Publisher, Publisher, _, Some(target)) => self.chain(&[new, target]),
            (Publisher, Exchange, _, Some(queue)) if queue.kind == Queue => {
                self.chain(&[selected, new, queue])
            }
            (Publisher, Exchange | Queue, _, Some(exchange)) if exchange.kind == Exchange => {
                self.chain(&[exchange, new]);
            }
            (Publisher | Exchange, Consumer, _, _) => match self.first_queue_after(selected) {
                Some(queue) => self.chain(&[&queue, new]),
                None => {
                    let queue = self.insert(Queue);
                    self.chain(&[after.unwrap_or(selected), &queue, new]);
                }
            },
            (Consumer, Publisher | Exchange, None, _) => {
                let queue = self.insert(Queue);
                self.chain(&[new, &queue, selected]);
            }
            (Consumer, Publisher | Exchange, Some(queue), _) => self.chain(&[new, queue]),
            (Consumer, Consumer, Some(queue), _) => self.chain(&[queue, new]),
            (Queue, Queue, Some(exchange), _) if exchange.kind == Exchange => self.chain(&[exchange, new]),
            (Queue, Queue, _, _) => {}
            (_, Publisher, _, _) | (Queue, Exchange, _, _) | (Consumer, _, _, _) => {
                self.chain(&[new, selected])
            }
            _ => self.chain(&[selected, new]),
        }
    }

    fn chain(&mut self, nodes: &[&NodeId]) {
        for pair in nodes.windows(2) {
            // Where no wire is possible the new card simply stands alone.
            let _ = self.connect(pair[0], pair[1]);
        }
    }

    fn first_queue_after(&self, node: &NodeId) -> Option<NodeId> {
        let graph = Graph::new(self);
        let next = graph.neighbours(|wire| Some((wire.from, wire.to)));
        let downstream = reach(&next, &[*graph.numbers.get(node)?], &mut vec![false; next.len()]);
        downstream
            .into_iter()
            .map(|number| &graph.nodes[number])
            .find(|it| it.kind == NodeKind::Queue)
            .cloned()
    }

    fn is_taken(&self, kind: NodeKind, name: &str) -> bool {
        match kind {
            NodeKind::Exchange => self.exchange(name).is_some(),
            NodeKind::Queue => self.queue(name).is_some(),
            _ => {
                self.publisher(name).is_some()
                    || self.consumer_behind(name).is_some_and(|it| it.is_fleet() || *it.name == *name)
                    || self.program(name).is_some()
            }
        }
    }

    fn fresh_name(&self, kind: NodeKind, stem: &str, mut number: u32) -> Name {
        let stem = &stem[..stem.floor_char_boundary(limits::NAME_BYTES - 8)];
        loop {
            let name = format!("{stem}-{number}");
            if !self.is_taken(kind, &name) {
                return name.into();
            }
            number += 1;
        }
    }

    /// Copies a card with its wires. The copy of an exchange is bound like it, but nothing publishes to it.
    pub fn duplicate(&mut self, node: &NodeId) -> NodeId {
        let numbered = node.name.rsplit_once('-').filter(|(_, number)| number.parse::<u32>().is_ok());
        let stem = numbered.map_or(&*node.name, |(stem, _)| stem).trim_start_matches("amq.");
        let name = self.fresh_name(node.kind, stem, 2);
        let copy = node.kind.named(&name);
        let position = None;
        macro_rules! copy {
            ($list:ident, $find:ident, $item:ident) => {
                match self.$find(&node.name) {
                    Some(it) => self.$list.push($item { name, position, ..it.clone() }),
                    None => return node.clone(),
                }
            };
        }
        match node.kind {
            NodeKind::Publisher => copy!(publishers, publisher, Publisher),
            NodeKind::Exchange => copy!(exchanges, exchange, Exchange),
            NodeKind::Queue => copy!(queues, queue, Queue),
            NodeKind::Consumer => copy!(consumers, consumer, Consumer),
            NodeKind::Program => copy!(programs, program, Program),
        }
        for index in 0..self.bindings.len() {
            let [source, destination] = self.bindings[index].ends();
            let mut binding = self.bindings[index].clone();
            match (source == *node, destination == *node) {
                (true, _) => binding.source = copy.name.clone(),
                (_, true) => binding.destination = copy.name.clone(),
                _ => continue,
            }
            self.bindings.push(binding);
        }
        if let Some(position) = self.position(node) {
            self.place_near(&copy, position);
        }
        self.copy_own_queues(&copy);
        copy
    }

    /// Removes a card, its wires and the faults aimed at it. A queue or exchange that names it as its
    /// dead-letter or alternate exchange goes on doing so, as in RabbitMQ.
    pub fn delete(&mut self, node: &NodeId) {
        self.delete_all(std::slice::from_ref(node));
    }

    pub fn delete_all(&mut self, nodes: &[NodeId]) {
        let going = BTreeSet::from_iter(nodes);
        let goes = |kind: NodeKind, name: &str| going.contains(&NodeId::new(kind, name));
        let mut routes = self.routes();
        routes.retain(|edge| {
            going.contains(&edge.to) || (going.contains(&edge.from) && edge.kind == EdgeKind::Consume)
        });
        for edge in &routes {
            if !matches!(
                edge.kind,
                EdgeKind::Binding(_)
                    | EdgeKind::Retry(_)
                    | EdgeKind::DeadLetter { .. }
                    | EdgeKind::Alternate { .. }
            ) {
                let _ = self.disconnect(edge);
            }
        }
        self.bindings.retain(|binding| !binding.ends().iter().any(|end| going.contains(end)));
        for consumer in &mut self.consumers {
            consumer.retry_routes.retain(|route| !going.contains(&route.first_stop()));
        }
        let mut faults = std::mem::take(&mut self.faults);
        faults.retain(|Fault { kind, target, .. }| match kind.target_kind() {
            _ if kind.strikes_programs() && goes(NodeKind::Program, target) => false,
            Some(NodeKind::Consumer) => !goes(NodeKind::Consumer, self.card_of(target)),
            other => !other.is_some_and(|kind| goes(kind, target)),
        });
        self.faults = faults;
        self.publishers.retain(|it| !goes(NodeKind::Publisher, &it.name));
        self.exchanges.retain(|it| !goes(NodeKind::Exchange, &it.name));
        self.queues.retain(|it| !goes(NodeKind::Queue, &it.name));
        self.consumers.retain(|it| !goes(NodeKind::Consumer, &it.name));
        self.programs.retain(|it| !goes(NodeKind::Program, &it.name));
    }

    /// Whether the node may take this name, and if not, why.
    pub fn check_name(&self, node: &NodeId, name: &str) -> Result<(), String> {
        let in_broker = matches!(node.kind, NodeKind::Exchange | NodeKind::Queue);
        Err(if *node.name == *name {
            return Ok(());
        } else if name.is_empty() {
            "A name cannot be empty.".into()
        } else if name.len() > limits::NAME_BYTES {
            format!("A name can have at most {} bytes.", limits::NAME_BYTES)
        } else if self.is_taken(node.kind, name) {
            format!("The name {name} is taken.")
        } else if in_broker && name.starts_with("amq.") && built_in_type(name).is_none() {
            "RabbitMQ keeps names that start with amq. for itself.".into()
        } else {
            return Ok(());
        })
    }

    /// Renames a node and every reference to it. Policy patterns and the text of programs stay as they are.
    pub fn rename(&mut self, node: &NodeId, to: &Name) {
        self.aim_faults(node, |number| Some(instance_name(to, number)));
        let Some((name, _)) = self.card_mut(node) else { return };
        *name = to.clone();
        let update = |kind: NodeKind, name: &mut Name| {
            if kind == node.kind && *name == node.name {
                *name = to.clone();
            }
        };
        let update_address = |exchange: &mut Name, key: &mut Name| match exchange.is_empty() {
            true => update(NodeKind::Queue, key),
            false => update(NodeKind::Exchange, exchange),
        };
        for publisher in &mut self.publishers {
            update_address(&mut publisher.exchange, &mut publisher.routing_key);
            publisher.properties.reply_to.iter_mut().for_each(|queue| update(NodeKind::Queue, queue));
        }
        for consumer in &mut self.consumers {
            consumer.queues.iter_mut().for_each(|queue| update(NodeKind::Queue, queue));
            consumer.forward.iter_mut().for_each(|it| update_address(&mut it.exchange, &mut it.routing_key));
            consumer
                .retry_routes
                .iter_mut()
                .for_each(|it| update_address(&mut it.exchange, &mut it.routing_key));
        }
        for binding in &mut self.bindings {
            update(binding.ends()[1].kind, &mut binding.destination);
            update(NodeKind::Exchange, &mut binding.source);
        }
        for fault in self.faults.iter_mut().filter(|fault| fault.kind.strikes(node.kind)) {
            update(node.kind, &mut fault.target);
        }
        let tables = (self.queues.iter_mut().map(|it| &mut it.arguments))
            .chain(self.exchanges.iter_mut().map(|it| &mut it.arguments))
            .chain(self.policies.iter_mut().map(|it| &mut it.definition));
        tables.for_each(|table| update_settings(table, update));
    }
}

/// Visits the names in arguments, and in a policy, whose keys lack the `x-`.
fn update_settings(table: &mut Table, update: impl Fn(NodeKind, &mut Name)) {
    let argument_of =
        |key: &str| Argument::of_policies().find(|it| it.policy_key() == key.trim_start_matches("x-"));
    let through_default = table.iter().any(|(key, value)| {
        argument_of(key) == Some(Argument::DeadLetterExchange) && *value == FieldValue::from("")
    });
    for (key, value) in table {
        let FieldValue::Text(name) = value else { continue };
        match argument_of(key) {
            Some(Argument::DeadLetterExchange | Argument::AlternateExchange) => {
                update(NodeKind::Exchange, name)
            }
            Some(Argument::DeadLetterRoutingKey) if through_default => update(NodeKind::Queue, name),
            _ => {}
        }
    }
}
