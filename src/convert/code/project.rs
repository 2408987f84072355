//! A whole scenario as files: a program for each client, the topology, and what it takes to run them.

use std::collections::BTreeMap;
use std::io::{Cursor, Write};

use askama::Template;
use serde_json::json;
use zip::write::SimpleFileOptions;

use super::declarations::{Declarations, OwnQueue};
use super::short::{self, MOST_DECLARED, Script};
use super::streams::Reading;
use super::syntax::{markdown_code, percent_encoded, seconds};
use super::topology::{MOST_IN_A_PROGRAM, Share, Topology};
use super::{Client, consumer, publisher};
use crate::broker::{DIRECT_REPLY_TO, Name};
use crate::convert::definitions::{Export, ExportOptions, StockBroker, Writable, export};
use crate::scenario::{Consumer, NodeId, NodeKind, Publisher, Scenario};

const LONGEST_SLUG: usize = 40;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct File {
    pub name: String,
    pub text: String,
}

impl File {
    fn new(name: impl Into<String>, text: String) -> Self {
        Self { name: name.into(), text: text + "\n" }
    }
}

/// Writes a valid scenario's files on demand.
pub struct Project<'a> {
    client: Client,
    scenario: &'a Scenario,
    topology: Topology,
    /// Sentences for what no file declares or sets.
    left_out: Vec<Name>,
    /// The broker's address when `AMQP_URL` is not set.
    url: String,
    has_topology: bool,
    stems: BTreeMap<&'a Name, String>,
    most_dots: u64,
}

impl<'a> Project<'a> {
    pub fn new(scenario: &'a Scenario, client: Client) -> Self {
        let Writable { scenario: writable, left_out } = Writable::new(scenario);
        let topology = Topology::new(writable);
        let has_topology = topology.whole().len() > 0;
        let published = scenario.publishers.iter().map(|publisher| &publisher.body);
        let passed_on = scenario.consumers.iter().flat_map(|consumer| {
            consumer.reply.iter().chain(consumer.forward.iter().flat_map(|forward| &forward.body))
        });
        let dots = published.chain(passed_on).map(|body| body.0.matches('.').count() as u64);
        Self {
            client,
            scenario,
            topology,
            left_out,
            url: format!("amqp://guest:guest@localhost:5672/{}", percent_encoded(&scenario.vhost)),
            has_topology,
            stems: stems(scenario, client.pick("_", "-", "-")),
            most_dots: dots.max().unwrap_or(0),
        }
    }

    pub fn files(&self) -> Vec<File> {
        let mut files = vec![
            File::new("README.md", Readme { project: self }.to_string()),
            File::new("run.sh", RunScript { project: self }.to_string()),
            self.manifest(),
        ];
        files.extend(self.broker_files());
        files.extend(self.scenario.publishers.iter().map(|publisher| self.publisher(publisher)));
        files.extend(self.scenario.consumers.iter().map(|consumer| self.consumer(consumer)));
        files
    }

    /// `None` unless the node is one of the scenario's publishers or consumers.
    pub fn program(&self, node: &NodeId) -> Option<File> {
        match node.kind {
            NodeKind::Publisher => self.scenario.publisher(&node.name).map(|it| self.publisher(it)),
            NodeKind::Consumer => self.scenario.consumer(&node.name).map(|it| self.consumer(it)),
            NodeKind::Exchange | NodeKind::Queue | NodeKind::Program => None,
        }
    }

    /// The same program in short form.
    pub fn short_program(&self, node: &NodeId) -> Option<File> {
        let script = |share| Script::new(self.client, &self.topology.scenario, &share);
        let text = match node.kind {
            NodeKind::Publisher => {
                let publisher = self.scenario.publisher(&node.name)?;
                let written = &self.topology.scenario;
                let replies =
                    written.reply_queue_of(publisher).map(|it| OwnQueue::new(self.client, written, it, 0));
                short::publisher(
                    script(self.topology.of_publisher(publisher, MOST_DECLARED)),
                    publisher,
                    replies,
                )
            }
            NodeKind::Consumer => {
                let consumer = self.scenario.consumer(&node.name)?;
                short::consumer(
                    script(self.topology.of_consumer(consumer, MOST_DECLARED)),
                    consumer,
                    Reading::new(self.client, consumer, self.scenario),
                )
            }
            NodeKind::Exchange | NodeKind::Queue | NodeKind::Program => return None,
        };
        Some(File::new(self.program_name(&node.name), text))
    }

    /// Every client's program in short form.
    pub fn short_files(&self) -> Vec<File> {
        self.scenario.nodes().iter().filter_map(|node| self.short_program(node)).collect()
    }

    /// The topology program and the policies, where there are any.
    pub fn broker_files(&self) -> Vec<File> {
        let topology = self.has_topology.then(|| {
            let Declarations { code, has_tables, url } = self.declarations(&self.topology.whole());
            let program = TopologyProgram { client: self.client, url, declarations: code, has_tables };
            File::new(self.file_name("topology"), program.to_string())
        });
        let policies =
            self.has_policies().then(|| File::new("policies.json", self.policies().text.trim_end().into()));
        topology.into_iter().chain(policies).collect()
    }

    pub fn zip(&self) -> zip::result::ZipResult<Vec<u8>> {
        let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
        for file in self.files() {
            let mode = if file.name == "run.sh" { 0o755 } else { 0o644 };
            archive.start_file(file.name, SimpleFileOptions::default().unix_permissions(mode))?;
            archive.write_all(file.text.as_bytes())?;
        }
        Ok(archive.finish()?.into_inner())
    }

    fn publisher(&self, publisher: &Publisher) -> File {
        let (declarations, mut notes) =
            self.opening(&publisher.name, &self.topology.of_publisher(publisher, MOST_IN_A_PROGRAM));
        let mut written = publisher.clone();
        if self.scenario.reply_queue_of(publisher).is_some() {
            written.properties.reply_to = Some(DIRECT_REPLY_TO.into());
            notes.push("Unlike the board, it uses direct reply-to and declares no reply queue.".to_owned());
            notes.push("The short form of this program declares the server-named queue.".to_owned());
        }
        let text =
            publisher::program(self.client, &written, &self.stems[&publisher.name], declarations, notes);
        File::new(self.program_name(&publisher.name), text)
    }

    fn consumer(&self, consumer: &Consumer) -> File {
        let (declarations, notes) =
            self.opening(&consumer.name, &self.topology.of_consumer(consumer, MOST_IN_A_PROGRAM));
        let reading = Reading::new(self.client, consumer, self.scenario);
        let text = consumer::program(self.client, consumer, self.most_dots, reading, declarations, notes);
        File::new(self.program_name(&consumer.name), text)
    }

    /// What a program declares, and the notes at its top.
    fn opening(&self, name: &Name, share: &Share) -> (Declarations, Vec<String>) {
        let mut notes = vec![format!("Run: {}", self.command(name))];
        if share.partial {
            notes.push(format!(
                "Run {} first: it declares the rest of the topology.",
                self.file_name("topology")
            ));
        }
        if self.has_policies() {
            notes.push("AMQP cannot set policies: import policies.json with rabbitmqctl.".to_owned());
        }
        (self.declarations(share), notes)
    }

    fn declarations(&self, share: &Share) -> Declarations {
        Declarations::new(self.client, &self.url, &self.topology.scenario, share)
    }

    /// Sentences for what the programs declare and a broker with no plugins refuses.
    fn refused_declarations(&self) -> Vec<String> {
        let (Scenario { exchanges, queues, .. }, mut broker) =
            (&self.topology.scenario, StockBroker::new(self.scenario.rabbitmq));
        let mut refusals = Vec::new();
        for exchange in self.topology.whole().exchanges.iter().map(|&place| &exchanges[place]) {
            refusals.extend(
                broker.exchange_refusal(exchange).map(|it| format!("The exchange {}: {it}.", exchange.name)),
            );
        }
        for queue in queues.iter().filter(|queue| !queue.missing && !queue.name.starts_with("amq.")) {
            refusals.extend(broker.queue_refusal(queue).map(|it| format!("The queue {}: {it}.", queue.name)));
        }
        refusals
    }

    fn file_name(&self, stem: &str) -> String {
        format!("{stem}.{}", self.client.pick("py", "php", "js"))
    }

    fn program_name(&self, name: &Name) -> String {
        self.file_name(&self.stems[name])
    }

    fn command(&self, name: &Name) -> String {
        format!("{} {}", self.client.interpreter(), self.program_name(name))
    }

    fn has_policies(&self) -> bool {
        !self.topology.scenario.policies.is_empty()
    }

    fn has_undeclared(&self) -> bool {
        let Scenario { exchanges, queues, .. } = &self.topology.scenario;
        exchanges.iter().any(|it| it.missing) || queues.iter().any(|it| it.missing)
    }

    fn has_outage(&self) -> bool {
        self.scenario.consumers.iter().any(|consumer| consumer.fail_during.is_some())
    }

    fn has_supervisor(&self) -> bool {
        self.scenario.consumers.iter().any(|consumer| consumer.restart_after_ms.is_some())
    }

    fn keeps_offsets(&self) -> bool {
        self.scenario.consumers.iter().any(|it| Reading::new(self.client, it, self.scenario).keeps_offsets())
    }

    /// The instances of a fleet share their files, unless each is a reader of a stream.
    fn keeps_instances_apart(&self, consumer: &Consumer) -> bool {
        consumer.is_fleet() && self.scenario.reads_a_stream(consumer)
    }

    fn uses_sqlite(&self) -> bool {
        self.scenario.publishers.iter().any(|publisher| publisher.outbox)
            || self.scenario.consumers.iter().any(consumer::uses_database)
    }

    fn policies(&self) -> Export {
        let Scenario { policies, vhost, .. } = &self.topology.scenario;
        let part = Scenario {
            policies: policies.clone(),
            vhost: vhost.clone(),
            ..Scenario::on(self.scenario.rabbitmq)
        };
        export(&part, &ExportOptions::default())
    }

    fn manifest(&self) -> File {
        let (name, manifest) = match (self.client, self.uses_sqlite()) {
            (Client::Pika, _) => return File::new("requirements.txt", "pika>=1.5,<2".to_owned()),
            (Client::PhpAmqplib, sqlite) => {
                let mut manifest = json!({"require": {"php": ">=8.1", "php-amqplib/php-amqplib": "^3.5"}});
                if sqlite {
                    manifest["require"]["ext-pdo_sqlite"] = json!("*");
                }
                ("composer.json", manifest)
            }
            (Client::Amqplib, sqlite) => {
                let mut manifest =
                    json!({"private": true, "type": "module", "dependencies": {"amqplib": "^2.4.4"}});
                if sqlite {
                    // npm takes the newest that its Node can run. Version 13 holds its binaries but needs Node 22.
                    // Version 12 gets them by an install script, which npm 12 runs only for a version named exactly.
                    manifest["dependencies"]["better-sqlite3"] = json!("12.11.1 || ^13");
                    manifest["allowScripts"] = json!({"better-sqlite3@12.11.1": true});
                }
                ("package.json", manifest)
            }
        };
        File::new(name, format!("{manifest:#}"))
    }
}

/// A file stem for each client: lower-case letters and digits, distinct, and never the name of a module.
fn stems<'a>(scenario: &'a Scenario, separator: &str) -> BTreeMap<&'a Name, String> {
    let publishers = scenario.publishers.iter().map(|publisher| ("publisher", &publisher.name));
    let consumers = scenario.consumers.iter().map(|consumer| ("consumer", &consumer.name));
    let mut uses: BTreeMap<String, u32> = BTreeMap::new();
    let stem = |(kind, name): (&str, &'a Name)| {
        let slug: String = name.chars().take(LONGEST_SLUG).map(|it| it.to_ascii_lowercase()).collect();
        let words = slug.split(|it: char| !it.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        let stem = [kind].into_iter().chain(words).collect::<Vec<_>>().join(separator);
        // No slug has two separators in a row, so a numbered stem is free.
        match uses.entry(stem.clone()).and_modify(|count| *count += 1).or_insert(1) {
            1 => (name, stem),
            count => (name, format!("{stem}{separator}{separator}{count}")),
        }
    };
    publishers.chain(consumers).map(stem).collect()
}

#[derive(Template)]
#[template(
    source = r#"{% match client %}
        {%- when Client::Pika %}{% include "pika/topology.j2" %}
        {%- when Client::PhpAmqplib %}{% include "php-amqplib/topology.j2" %}
        {%- when Client::Amqplib %}{% include "amqplib/topology.j2" %}
        {%- endmatch %}"#,
    ext = "txt"
)]
struct TopologyProgram {
    client: Client,
    url: String,
    declarations: String,
    has_tables: bool,
}

#[derive(Template)]
#[template(path = "readme.j2", escape = "none")]
struct Readme<'a> {
    project: &'a Project<'a>,
}

#[derive(Template)]
#[template(path = "run.j2", escape = "none")]
struct RunScript<'a> {
    project: &'a Project<'a>,
}

/// What `run.sh` puts before the command of a consumer that is restarted after a crash.
fn supervision(consumer: &Consumer) -> String {
    consumer.restart_after_ms.map_or(String::new(), |delay_ms| format!("supervise {} ", seconds(delay_ms)))
}
