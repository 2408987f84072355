//! The short form: one file for one client, in the manner of a tutorial. Its opening comment lists what it leaves out.
//!
//! The three languages have the same shape at this size, so each statement is written once, with a spelling for each.

mod consumer;
mod publisher;

use std::collections::BTreeSet;

pub use self::consumer::{WORK_MARKER, consumer};
pub use self::publisher::publisher;
use super::Client;
use super::declarations::Statements;
use super::syntax::{indented, percent_encoded, seconds};
use super::topology::Share;
use crate::scenario::Scenario;

/// With more nodes and wires than this around it, a short program declares only what it names.
pub const MOST_DECLARED: usize = 8;

/// Something that a statement needs the top of the file to bring in.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Import {
    Hash,
    Files,
    Random,
    Patterns,
    Arguments,
    Time,
    Uuid,
    Sleep,
    Promisify,
    Timeout,
    Message,
    Table,
}

impl Import {
    fn line(self, client: Client) -> &'static str {
        match self {
            Self::Hash => client.pick("import hashlib", "", "import { createHash } from 'node:crypto';"),
            Self::Files => client.pick("import os", "", "import fs from 'node:fs';"),
            Self::Random => client.pick("import random", "", ""),
            Self::Patterns => client.pick("import re", "", ""),
            Self::Arguments => client.pick("import sys", "", ""),
            Self::Time => client.pick("import time", "", ""),
            Self::Uuid => client.pick("import uuid", "", "import { randomUUID } from 'node:crypto';"),
            Self::Sleep => client.pick("", "", "import { setTimeout as sleep } from 'node:timers/promises';"),
            Self::Promisify => client.pick("", "", "import { promisify } from 'node:util';"),
            Self::Timeout => client.pick("", r"use PhpAmqpLib\Exception\AMQPTimeoutException;", ""),
            Self::Message => client.pick("", r"use PhpAmqpLib\Message\AMQPMessage;", ""),
            Self::Table => client.pick("", r"use PhpAmqpLib\Wire\AMQPTable;", ""),
        }
    }
}

/// A program being written.
pub struct Script {
    client: Client,
    vhost: Option<String>,
    declarations: Vec<String>,
    imports: BTreeSet<Import>,
    left_out: Vec<String>,
}

impl Script {
    pub fn new(client: Client, scenario: &Scenario, share: &Share) -> Self {
        let Statements { lines: declarations, has_tables, .. } = Statements::new(client, scenario, share);
        let vhost = (&*scenario.vhost != "/").then(|| scenario.vhost.to_string());
        let mut script = Self { client, vhost, declarations, imports: BTreeSet::new(), left_out: Vec::new() };
        script.imports.extend(has_tables.then_some(Import::Table));
        script.leave_out(true, "reconnecting: it ends when it loses its connection");
        script.leave_out(share.partial, "the rest of the topology, which must exist already");
        script.leave_out(!scenario.policies.is_empty(), "policies, which AMQP cannot set");
        script
    }

    fn leave_out(&mut self, applies: bool, what: &str) {
        self.left_out.extend(applies.then(|| format!("- {what}")));
    }

    fn pick(&self, python: impl Into<String>, php: impl Into<String>, node: impl Into<String>) -> String {
        self.client.pick(python.into(), php.into(), node.into())
    }

    fn variable(&self, name: &str) -> String {
        self.pick(name, format!("${name}"), name)
    }

    fn statement(&self, expression: &str) -> String {
        format!("{expression}{}", self.client.pick("", ";", ";"))
    }

    fn define(&self, name: &str, value: &str) -> String {
        self.statement(&format!("{}{name} = {value}", self.client.pick("", "$", "const ")))
    }

    fn remarked(&self, statement: &str, remark: &str) -> String {
        format!("{statement}{}{}", self.client.pick("  ", " ", " "), self.client.comment(remark))
    }

    /// An expression that prints fixed words, and then perhaps a value.
    fn print(&self, words: &str, value: Option<&str>) -> String {
        let (more, inside) =
            value.map_or_else(Default::default, |it| (format!(", {it}"), format!(" {{{it}}}")));
        self.pick(
            format!("print(\" {words}\"{more})"),
            format!("print \" {words}{inside}\\n\""),
            format!("console.log(' {words}'{more})"),
        )
    }

    fn say(&self, words: &str, value: Option<&str>) -> String {
        self.statement(&self.print(words, value)).replacen(
            "print ",
            "echo ",
            usize::from(self.client == Client::PhpAmqplib),
        )
    }

    /// `head` has no colon or brace. An empty statement in `body` is a blank line.
    fn block(&self, head: &str, body: &[String]) -> String {
        let body = indented(&body.join("\n"), self.client.indent());
        self.pick(
            format!("{head}:\n{body}"),
            format!("{head} {{\n{body}\n}}"),
            format!("{head} {{\n{body}\n}}"),
        )
    }

    fn when(&self, condition: &str, body: &[String]) -> String {
        let head = format!("if ({condition})");
        self.block(&self.pick(format!("if {condition}"), &head, &head), body)
    }

    /// Adds a clause, such as `else`, to a block.
    fn then(&self, block: &str, head: &str, body: &[String]) -> String {
        format!("{block}{}{}", self.client.pick("\n", " ", " "), self.block(head, body))
    }

    fn count_to(&self, name: &str, last: u64, body: &[String]) -> String {
        let head = self.pick(
            format!("for {name} in range(1, {})", u128::from(last) + 1),
            format!("for (${name} = 1; ${name} <= {last}; ${name}++)"),
            format!("for (let {name} = 1; {name} <= {last}; {name}++)"),
        );
        self.block(&head, body)
    }

    /// Sleeps for an expression in the language's unit: see `duration`. In pika, only the connection's own sleep
    /// keeps heartbeats going.
    fn sleep(&mut self, duration: &str, keeps_heartbeats: bool) -> String {
        self.imports.insert(Import::Sleep);
        self.imports.extend((!keeps_heartbeats).then_some(Import::Time));
        let python = if keeps_heartbeats { "connection.sleep" } else { "time.sleep" };
        self.statement(&format!("{}({duration})", self.client.pick(python, "usleep", "await sleep")))
    }

    fn duration(&self, ms: u64) -> String {
        self.pick(seconds(ms), if ms == 0 { "0".to_owned() } else { format!("{ms}_000") }, ms.to_string())
    }

    fn fresh_id(&mut self) -> String {
        self.imports.insert(Import::Uuid);
        self.pick("str(uuid.uuid4())", "bin2hex(random_bytes(16))", "randomUUID()")
    }

    /// The statement that sets `name` to what `publish` takes. Each of `properties` is from `Client::property`.
    fn compose(&mut self, name: &str, body: &str, properties: &[String]) -> String {
        self.imports.insert(Import::Message);
        let open = self.pick(
            format!("{name} = pika.BasicProperties("),
            format!("${name} = new AMQPMessage({body}, ["),
            format!("const {name} = {{"),
        );
        self.client.list(&open, properties, self.client.pick(")", "]);", "};"))
    }

    /// The arguments of the library's call that publishes what `compose` made.
    fn publishing(&self, exchange: &str, key: &str, body: &str, composed: &str) -> String {
        self.pick(
            format!("{exchange}, {key}, {body}, {composed}"),
            format!("${composed}, {exchange}, {key}"),
            format!("{exchange}, {key}, {body}, {composed}"),
        )
    }

    fn publish(&self, arguments: &str) -> String {
        let call = self.client.pick("channel.basic_publish", "$channel->basic_publish", "channel.publish");
        self.statement(&format!("{call}({arguments})"))
    }

    fn connect(&self, confirms: bool) -> Vec<String> {
        let (client, vhost) = (self.client, self.vhost.as_deref());
        let argument =
            |name| vhost.map_or(String::new(), |it| format!(", {}", client.named(name, &client.string(it))));
        let path = vhost.map_or(String::new(), |it| format!("/{}", percent_encoded(it)));
        let connection = self.pick(
            format!(
                "pika.BlockingConnection(pika.ConnectionParameters(\"localhost\"{}))",
                argument("virtual_host")
            ),
            format!("new AMQPStreamConnection('localhost', 5672, 'guest', 'guest'{})", argument("vhost")),
            format!("await amqp.connect('amqp://localhost{path}')"),
        );
        let node = if confirms {
            "await connection.createConfirmChannel()"
        } else {
            "await connection.createChannel()"
        };
        let channel = client.pick("connection.channel()", "$connection->channel()", node);
        let mut lines = vec![self.define("connection", &connection), self.define("channel", channel)];
        lines.extend(self.declarations.iter().cloned());
        if confirms && client != Client::Amqplib {
            lines.push(self.pick("channel.confirm_delivery()", "$channel->confirm_select();", ""));
        }
        lines
    }

    /// The whole file. Blank lines part the paragraphs.
    fn finish(self, summary: &str, paragraphs: &[Vec<String>]) -> String {
        let client = self.client;
        let mut notes = vec!["This short form leaves out:".to_owned()];
        notes.extend(self.left_out);
        let header = client.header(summary, &notes);
        let imports: String = self
            .imports
            .iter()
            .map(|it| it.line(client))
            .filter(|it| !it.is_empty())
            .map(|it| format!("{it}\n"))
            .collect();
        let top = match client {
            Client::Pika if imports.is_empty() => format!("\"\"\"{header}\"\"\"\n\nimport pika\n"),
            Client::Pika => format!("\"\"\"{header}\"\"\"\n\n{imports}\nimport pika\n"),
            Client::PhpAmqplib => format!(
                "<?php\n{header}\n\nrequire_once __DIR__ . '/vendor/autoload.php';\n\n\
                 use PhpAmqpLib\\Connection\\AMQPStreamConnection;\n{imports}"
            ),
            Client::Amqplib => format!("{header}\n\n{imports}import amqp from 'amqplib';\n"),
        };
        let paragraphs = paragraphs.iter().filter(|it| !it.is_empty()).map(|it| it.join("\n"));
        let text = format!("{top}\n{}", paragraphs.collect::<Vec<_>>().join("\n\n"));
        text.lines().map(str::trim_end).collect::<Vec<_>>().join("\n")
    }
}
