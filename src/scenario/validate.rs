//! What a scenario must satisfy beyond its shape.

use std::collections::{BTreeMap, BTreeSet};

use super::reader::{unknown_word, version_fault};
use super::{
    Body, Consumer, FORMAT_VERSION, Fault, FaultKind, NodeId, NodeKind, OnFailure, Policy, Problem, Program,
    Publisher, Scenario, StreamOffset, Template, built_in_type, excerpt, first_expansion, limits,
    split_instance, suggestion,
};
use crate::broker::{APPLY_TO, ExchangeKind, FieldValue, Name, QueueType, Table, Version, pattern_size};

type Checked = Result<(), Problem>;

fn require(holds: bool, field: &str, cause: &str) -> Checked {
    if holds { Ok(()) } else { Err(Problem::new(field, cause)) }
}

fn between(field: &str, value: u64, least: u64, most: u64) -> Checked {
    match value {
        _ if value < least => Err(Problem::new(field, format!("must be at least {least}"))),
        _ if value > most => Err(Problem::new(field, format!("{value} is past the limit of {most}"))),
        _ => Ok(()),
    }
}

fn time(field: &str, ms: u64) -> Checked {
    between(field, ms, 0, limits::TIME_MS)
}

fn at_most(field: &str, size: usize, most: usize, unit: &str) -> Checked {
    if size <= most {
        Ok(())
    } else {
        Err(Problem::new(field, format!("{size} {unit} are past the limit of {most}")))
    }
}

fn short(field: &str, text: &str) -> Checked {
    at_most(field, text.len(), limits::NAME_BYTES, "bytes")
}

fn body(field: &str, body: Option<&Body>) -> Checked {
    at_most(field, body.map_or(0, |it| it.0.len()), limits::BODY_BYTES, "bytes")
}

fn table(field: &str, table: &Table) -> Checked {
    fn depth(value: &FieldValue) -> usize {
        match value {
            FieldValue::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
            FieldValue::Table(table) => 1 + table.values().map(depth).max().unwrap_or(0),
            _ => 0,
        }
    }
    table.iter().try_for_each(|(key, value)| {
        short(field, key)?;
        at_most(field, depth(value), limits::TABLE_NESTING, "levels of nesting")
    })
}

fn each<'a, T>(list: &str, items: &'a [T], mut check: impl FnMut(&'a T) -> Checked) -> Checked {
    items.iter().enumerate().try_for_each(|(index, item)| {
        check(item).map_err(|problem| problem.within(&format!("{list}[{index}]")))
    })
}

impl Scenario {
    /// Checks names, references and limits, and that RabbitMQ would accept every declaration.
    pub fn validate(&self) -> Checked {
        self.check_sizes()?;
        let names = Names::of(self)?;
        self.check_instance_names()?;
        each("exchanges", &self.exchanges, |exchange| {
            if exchange.is_simulated() && exchange.known_kind().is_none() {
                return Err(Problem::new(
                    "type",
                    unknown_word("exchange type", &exchange.kind, ExchangeKind::WORDS),
                ));
            }
            short("type", &exchange.kind)?;
            table("arguments", &exchange.arguments)
        })?;
        each("queues", &self.queues, |queue| table("arguments", &queue.arguments))?;
        each("bindings", &self.bindings, |binding| {
            let [source, destination] = binding.ends();
            names.refer("source", &source)?;
            names.refer("destination", &destination)?;
            short("routing_key", &binding.routing_key)?;
            table("arguments", &binding.arguments)
        })?;
        check_policies(&self.policies, self.rabbitmq)?;
        let instructions = self.policies.iter().filter(|it| it.simulated).map(|it| pattern_size(&it.pattern));
        let work = instructions.sum::<usize>().saturating_mul(self.exchanges.len() + self.queues.len());
        at_most("policies", work, limits::PATTERN_WORK, "pattern steps over all queues and exchanges")?;
        each("publishers", &self.publishers, |publisher| names.check_publisher(publisher))?;
        each("consumers", &self.consumers, |consumer| names.check_consumer(consumer))?;
        self.check_server_named()?;
        each("programs", &self.programs, check_program)?;
        each("faults", &self.faults, |fault| names.check_fault(fault))?;
        if let Some(chaos) = &self.chaos {
            between("chaos.every_ms", chaos.every_ms, 1, limits::TIME_MS)?;
            time("chaos.recover_after_ms", chaos.recover_after_ms)?;
            between("chaos.count", chaos.count.unwrap_or(0), 0, limits::COUNT)?;
            at_most("chaos.kinds", chaos.kinds.len(), limits::FAULTS, "kinds")?;
        }
        // Policies refuse no declaration, and matching them is the costly part.
        self.declare_under(&[]).map(drop)
    }

    /// The part of [`Scenario::validate`] that only counts.
    pub fn check_sizes(&self) -> Checked {
        if let Some(cause) = version_fault(self.warren.into(), FORMAT_VERSION) {
            return Err(Problem::new("warren", cause));
        }
        let nodes = self.publishers.len() + self.exchanges.len() + self.queues.len() + self.consumers.len();
        at_most("", nodes, limits::NODES, "nodes (publishers, exchanges, queues and consumers)")?;
        at_most("programs", self.programs.len(), limits::PROGRAMS, "programs")?;
        at_most("bindings", self.bindings.len(), limits::BINDINGS, "bindings")?;
        self.check_fleet_sizes()?;
        let subscriptions = self.consumers.iter().map(|it| it.queues.len() * it.instances as usize).sum();
        at_most("consumers", subscriptions, limits::SUBSCRIPTIONS, "subscriptions")?;
        at_most("policies", self.policies.len(), limits::POLICIES, "policies")?;
        let matches = self.policies.len() * (self.exchanges.len() + self.queues.len());
        at_most("policies", matches, limits::POLICY_MATCHES, "pairs of a policy and a queue or exchange")?;
        at_most("faults", self.faults.len(), limits::FAULTS, "faults")?;
        at_most("notes", self.notes.len(), limits::NOTES, "notes")?;
        at_most("title", self.title.len(), limits::TITLE_BYTES, "bytes")?;
        at_most("caption", self.caption.len(), limits::TITLE_BYTES, "bytes")?;
        between("seed", self.seed, 0, limits::SEED)?;
        time("latency_ms", self.latency_ms)?;
        between("heartbeat_ms", self.heartbeat_ms, 1, limits::TIME_MS)?;
        time("store_ms", self.store_ms)
    }
}

fn check_program(program: &Program) -> Checked {
    at_most("source", program.source.len(), limits::SOURCE_BYTES, "bytes")?;
    at_most("args", program.args.len(), limits::ARGS, "arguments")?;
    at_most("args", program.args.iter().map(|arg| arg.len()).sum(), limits::SOURCE_BYTES, "bytes")?;
    short("work_marker", &program.work_marker)?;
    require(!program.work_marker.contains('\n'), "work_marker", "must be part of one line")
}

fn check_policies(policies: &[Policy], version: Version) -> Checked {
    let mut names = BTreeSet::new();
    each("policies", policies, |policy| {
        require(!policy.name.is_empty(), "name", "a name is required")?;
        short("name", &policy.name)?;
        require(names.insert((&policy.name, policy.operator)), "name", "another policy has this name")?;
        if policy.simulated && !APPLY_TO.contains(&&*policy.apply_to) {
            return Err(Problem::new("apply-to", unknown_word("value", &policy.apply_to, APPLY_TO)));
        }
        table("definition", &policy.definition)?;
        policy
            .simulated
            .then(|| policy.refusal(version))
            .flatten()
            .map_or(Ok(()), |cause| Err(Problem::new("", cause)))
    })
}

/// The nodes that references may name, each with its index in its list.
struct Names<'a> {
    scenario: &'a Scenario,
    nodes: BTreeMap<NodeId, usize>,
}

impl<'a> Names<'a> {
    fn of(scenario: &'a Scenario) -> Result<Self, Problem> {
        let mut nodes = BTreeMap::new();
        let mut counts = [0; 5];
        for (node, position) in scenario.cards() {
            let index = counts[node.kind as usize];
            counts[node.kind as usize] += 1;
            let check = || {
                require(!node.name.is_empty(), "name", "a name is required")?;
                short("name", &node.name)?;
                let clients =
                    [NodeKind::Publisher, NodeKind::Consumer].into_iter().filter(|_| node.kind.is_client());
                for kind in clients.chain([node.kind]) {
                    if nodes.contains_key(&kind.named(&node.name)) {
                        let cause = format!("another {} is already named \"{}\"", kind.word(), node.name);
                        return Err(Problem::new("name", cause));
                    }
                }
                let [x, y] = position.unwrap_or_default().map(i32::unsigned_abs);
                between("position", x.max(y).into(), 0, limits::COORDINATE as u64)
            };
            check().map_err(|problem| problem.within(&format!("{}s[{index}]", node.kind.word())))?;
            nodes.insert(node, index);
        }
        Ok(Self { scenario, nodes })
    }

    fn refer(&self, field: &str, node: &NodeId) -> Checked {
        let is_exchange = node.kind == NodeKind::Exchange;
        if self.nodes.contains_key(node) || (is_exchange && built_in_type(&node.name).is_some()) {
            return Ok(());
        }
        let noun = node.kind.word();
        let peers = self.nodes.keys().filter(|it| it.kind == node.kind).map(|it| &*it.name);
        let cause = match suggestion(&node.name, peers) {
            _ if node.name.is_empty() && is_exchange => {
                "an exchange's name is required; the default exchange takes no bindings".into()
            }
            _ if node.name.is_empty() => format!("the name of a {noun} is required"),
            Some(meant) => {
                format!("there is no {noun} \"{}\"; did you mean \"{meant}\"?", excerpt(&node.name))
            }
            None => format!("there is no {noun} \"{}\"; add it to \"{noun}s\"", excerpt(&node.name)),
        };
        Err(Problem::new(field, cause))
    }

    fn check_address(&self, exchange: &Name, routing_key: &Name) -> Checked {
        if !exchange.is_empty() {
            self.refer("exchange", &NodeKind::Exchange.named(exchange))?;
        }
        at_most("routing_key", routing_key.len(), 16 * limits::NAME_BYTES, "bytes")?;
        short("routing_key", &first_expansion(routing_key))
    }

    fn check_publisher(&self, publisher: &Publisher) -> Checked {
        self.check_address(&publisher.exchange, &publisher.routing_key)?;
        body("body", Some(&publisher.body))?;
        let size = publisher.body.0.len();
        if size > limits::TEMPLATE_BYTES && Template::parse(&publisher.body.0).0.len() > 1 {
            at_most("body", size, limits::TEMPLATE_BYTES, "bytes with a {{placeholder}} among them")?;
        }
        let properties = &publisher.properties;
        properties.texts().try_for_each(|(field, text)| short(field, text))?;
        properties.headers.iter().try_for_each(|headers| table("properties.headers", headers))?;
        between("batch_size", publisher.batch_size.into(), 1, limits::BURST)?;
        between("window", publisher.window.into(), 1, limits::BURST)?;
        between("max_attempts", publisher.max_attempts.into(), 1, limits::BURST)?;
        between("burst", publisher.burst.into(), 1, limits::BURST)?;
        between("count", publisher.count.unwrap_or(0), 0, limits::COUNT)?;
        time("start_ms", publisher.start_ms)?;
        time("every_ms", publisher.every_ms)
    }

    fn check_consumer(&self, consumer: &Consumer) -> Checked {
        let mut listed = BTreeSet::new();
        each("queues", &consumer.queues, |queue| {
            self.refer("", &NodeKind::Queue.named(queue))?;
            require(listed.insert(queue), "", "this queue is listed twice")
        })?;
        if !consumer.stream_offset.is_valid() {
            return Err(Problem::new("stream_offset", format!("expected {}", StreamOffset::EXPECTED)));
        }
        time("work_ms", consumer.work_ms)?;
        if let Some(most) = consumer.work_max_ms {
            between("work_max_ms", most, consumer.work_ms, limits::TIME_MS)?;
        }
        time("work_per_dot_ms", consumer.work_per_dot_ms)?;
        between("fail_percent", consumer.fail_percent.into(), 0, 100)?;
        if let Some(outage) = &consumer.fail_during {
            time("fail_during.from_ms", outage.from_ms)?;
            between("fail_during.until_ms", outage.until_ms, outage.from_ms, limits::TIME_MS)?;
        }
        time("restart_after_ms", consumer.restart_after_ms.unwrap_or(0))?;
        if let Some(forward) = &consumer.forward {
            self.check_address(&forward.exchange, &forward.routing_key).map_err(|it| it.within("forward"))?;
            body("forward.body", forward.body.as_ref())?;
        }
        self.check_retries(consumer)?;
        body("reply", consumer.reply.as_ref())
    }

    fn check_retries(&self, consumer: &Consumer) -> Checked {
        at_most("retry_routes", consumer.retry_routes.len(), limits::RETRY_ROUTES, "retry routes")?;
        each("retry_routes", &consumer.retry_routes, |route| {
            short("routing_key", &route.routing_key)?;
            self.check_address(&route.exchange, &route.routing_key)
        })?;
        let is_stream =
            |queue: &&Name| self.scenario.queues[self.nodes[&NodeKind::Queue.named(queue)]].is_stream();
        let mut retried = consumer.queues.iter().filter(|_| consumer.on_failure == OnFailure::Retry);
        retried.find(is_stream).map_or(Ok(()), |stream| {
            let cause = format!(
                "{} cannot retry what it reads from the stream {}, as every reader would get the message again",
                excerpt(&consumer.name),
                excerpt(stream)
            );
            Err(Problem::new("on_failure", cause))
        })
    }

    fn check_fault(&self, fault: &Fault) -> Checked {
        time("at_ms", fault.at_ms)?;
        time("recover_after_ms", fault.recover_after_ms.unwrap_or(0))?;
        let Some(kind) = fault.kind.target_kind() else {
            return short("target", &fault.target);
        };
        if self.nodes.contains_key(&NodeKind::Program.named(&fault.target)) && kind.is_client() {
            return require(
                fault.kind.strikes_programs(),
                "kind",
                "a program can only be crashed or disconnected",
            );
        }
        let target = kind.named(&fault.target);
        if kind == NodeKind::Consumer
            && !self.nodes.contains_key(&target)
            && let Some((card, number)) = split_instance(&fault.target)
            && let Some(index) = self.nodes.get(&NodeId::new(kind, card))
        {
            let (card, most) = (excerpt(card), self.scenario.consumers[*index].instances);
            let cause = format!(
                "a scheduled fault is aimed at instance {number} of \"{card}\", which has only {most}"
            );
            return require(number <= most, "target", &cause);
        }
        self.refer("target", &target)?;
        let has_replicas = || self.scenario.queues[self.nodes[&target]].queue_type() == QueueType::Quorum;
        require(
            fault.kind != FaultKind::ReplicaDown || has_replicas(),
            "target",
            "only a quorum queue has replicas",
        )
    }
}
