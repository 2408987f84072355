//! The calls that declare exchanges, queues and bindings.

use super::Client;
use super::syntax::indented;
use super::topology::Share;
use crate::broker::{ExchangeKind, Table};
use crate::scenario::{Binding, DestinationType, Exchange, Queue, Scenario};

/// What a program declares, and where.
pub struct Declarations {
    /// The broker's address when `AMQP_URL` is not set. It needs no escaping in any string literal.
    pub url: String,
    /// The body of the `declare` function.
    pub code: String,
    pub has_tables: bool,
}

impl Declarations {
    pub fn new(client: Client, url: &str, scenario: &Scenario, share: &Share) -> Self {
        let Statements { lines, has_tables, .. } = Statements::new(client, scenario, share);
        let lines: Vec<_> = lines.iter().map(|it| indented(it, client.indent())).collect();
        Self { url: url.into(), code: lines.join("\n"), has_tables }
    }
}

/// A server-named queue. It is declared where it is used, since its name is in a variable.
pub struct OwnQueue {
    pub variable: String,
    pub statements: Statements,
}

impl OwnQueue {
    /// `earlier` counts those that the program has declared already.
    pub fn new(client: Client, scenario: &Scenario, queue: &Queue, earlier: usize) -> Self {
        let number = if earlier == 0 { String::new() } else { (earlier + 1).to_string() };
        let variable = client.pick("own_queue", "$ownQueue", "ownQueue").to_owned() + &number;
        let lines = vec![client.comment("The server names this queue, and deletes it with the connection.")];
        let mut statements = Statements { client, lines, has_tables: false };
        let call = statements.queue_call(queue, "");
        statements.lines.push(client.pick(
            format!("{variable} = {call}.method.queue"),
            format!("[{variable}] = {call}"),
            format!("const {{ queue: {variable} }} = {call}"),
        ));
        let is_bound = |it: &&Binding| {
            (it.destination_type, &it.destination) == (DestinationType::Queue, &queue.name)
                && scenario.exchange(&it.source).is_none_or(|source| !source.missing)
        };
        scenario.bindings.iter().filter(is_bound).for_each(|it| statements.binding(it, variable.clone()));
        Self { variable, statements }
    }
}

pub struct Statements {
    client: Client,
    pub lines: Vec<String>,
    pub has_tables: bool,
}

impl Statements {
    pub fn new(client: Client, scenario: &Scenario, share: &Share) -> Self {
        let mut written = Self { client, lines: Vec::new(), has_tables: false };
        share.exchanges.iter().for_each(|&place| written.exchange(&scenario.exchanges[place]));
        share.queues.iter().for_each(|&place| written.queue(&scenario.queues[place]));
        for binding in share.bindings.iter().map(|&place| &scenario.bindings[place]) {
            written.binding(binding, client.string(&binding.destination));
        }
        written
    }

    fn exchange(&mut self, exchange: &Exchange) {
        let client = self.client;
        let remarks: &[&str] = match exchange.known_kind() {
            Some(ExchangeKind::ConsistentHash) => &[
                "Needs: rabbitmq-plugins enable rabbitmq_consistent_hash_exchange",
                "Its binding keys are weights, and their order decides which queue gets a key.",
            ],
            Some(ExchangeKind::Delayed) => &[
                "Needs the plugin rabbitmq_delayed_message_exchange, archived as of RabbitMQ 4.3.",
                "It returns a mandatory message that it delays, and delivers it later as well.",
            ],
            None if exchange.kind.starts_with("x-") && &*exchange.kind != "x-local-random" => {
                &["This type needs its plugin."]
            }
            _ => &[],
        };
        self.lines.extend(remarks.iter().map(|line| client.comment(line)));
        let mut options = self.lifetime(exchange.durable, exchange.auto_delete);
        options.extend(exchange.internal.then(|| client.named("internal", &client.boolean(true))));
        options.extend(self.arguments(&exchange.arguments));
        let method = client.pick("exchange_declare", "exchange_declare", "assertExchange");
        let names = [client.string(&exchange.name), client.string(&exchange.kind)];
        self.lines.push(client.call(method, &names, &options));
    }

    fn queue(&mut self, queue: &Queue) {
        let call = self.queue_call(queue, &queue.name);
        self.lines.push(call);
    }

    fn queue_call(&mut self, queue: &Queue, name: &str) -> String {
        let client = self.client;
        let mut options = self.lifetime(queue.durable, queue.auto_delete);
        options.extend(queue.exclusive.then(|| client.named("exclusive", &client.boolean(true))));
        options.extend(self.arguments(&queue.arguments));
        let method = client.pick("queue_declare", "queue_declare", "assertQueue");
        client.call(method, &[client.string(name)], &options)
    }

    /// `destination` is an expression.
    fn binding(&mut self, binding: &Binding, destination: String) {
        let client = self.client;
        let method = match binding.destination_type {
            DestinationType::Queue => client.pick("queue_bind", "queue_bind", "bindQueue"),
            DestinationType::Exchange => client.pick("exchange_bind", "exchange_bind", "bindExchange"),
        };
        // An empty key is given too: left out, pika would use the queue's name.
        let mut arguments =
            vec![destination, client.string(&binding.source), client.string(&binding.routing_key)];
        if client == Client::Amqplib && !binding.arguments.is_empty() {
            arguments.push(client.table(&binding.arguments));
        } else {
            arguments.extend(self.arguments(&binding.arguments));
        }
        self.lines.push(client.call(method, &arguments, &[]));
    }

    fn lifetime(&self, durable: bool, auto_delete: bool) -> Vec<String> {
        let client = self.client;
        let mut options = vec![client.named("durable", &client.boolean(durable))];
        // php-amqplib alone turns it on unless told otherwise.
        if auto_delete || client == Client::PhpAmqplib {
            options.push(client.named("auto_delete", &client.boolean(auto_delete)));
        }
        options
    }

    fn arguments(&mut self, arguments: &Table) -> Option<String> {
        self.has_tables |= !arguments.is_empty();
        (!arguments.is_empty()).then(|| self.client.named("arguments", &self.client.table(arguments)))
    }
}
