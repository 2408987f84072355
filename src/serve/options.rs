//! How a server is set up.

use std::rc::Rc;

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;
use serde_json::Value;

use super::Pace;
use crate::broker::{MAX_NAME_BYTES, Name, Version};
use crate::convert::definitions::{import, looks_like_definitions, mistaken_for_definitions};
use crate::scenario::{Problem, Scenario, read_json};

/// The smallest and the largest `memory_mb`. A world stops by itself at about 1 GB.
const MEMORY_MB: std::ops::RangeInclusive<u32> = 8..=768;

#[derive(Clone, Debug)]
pub struct Options {
    pub user: Name,
    pub password: Name,
    /// What each virtual host starts with. Clients are pointed to the first, and one of them is `/`. All
    /// have one version of RabbitMQ: the one asked for, or else the file's, or else the newest.
    pub hosts: Vec<Rc<Scenario>>,
    pub clock: Pace,
    /// Above this, publishers are blocked.
    pub memory_mb: u32,
    /// The date at which the server starts, in milliseconds since 1970.
    pub epoch_ms: u64,
}

/// The options of `serve()`.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Given {
    scenario: Option<Value>,
    text: Option<String>,
    vhosts: Vec<Name>,
    user: Option<Name>,
    password: Option<Name>,
    clock: Pace,
    memory_mb: Option<u32>,
    rabbitmq: Option<Version>,
}

impl Options {
    /// Reads the JSON of the options of `serve()`.
    pub fn read(json: &str) -> Result<Self, Problem> {
        let given: Given = read_json(json).map_err(Problem::unplaced)?;
        let memory_mb = given.memory_mb.unwrap_or(512);
        if !MEMORY_MB.contains(&memory_mb) {
            return Err(Problem::new(
                "memory_mb",
                format!("must be from {} to {}", MEMORY_MB.start(), MEMORY_MB.end()),
            ));
        }
        let mut hosts = match (given.scenario, given.text) {
            (Some(_), Some(_)) => return Err(Problem::new("text", "give either scenario or text, not both")),
            (Some(value), None) => {
                vec![Scenario::read(&value.to_string()).map_err(|it| it.unplaced().within("scenario"))?]
            }
            (None, Some(text)) => hosts_in(&text)?,
            (None, None) => Vec::new(),
        };
        let version = given.rabbitmq.or(hosts.first().map(|host| host.rabbitmq)).unwrap_or(Version::NEWEST);
        for host in hosts.iter_mut().filter(|host| host.rabbitmq != version) {
            *host = host.with_version(version);
            host.validate()?;
        }
        for vhost in std::iter::once(Name::from("/")).chain(given.vhosts) {
            if !(1..=MAX_NAME_BYTES).contains(&vhost.len()) {
                return Err(Problem::new(
                    "vhosts",
                    format!("a name must have from 1 to {MAX_NAME_BYTES} bytes"),
                ));
            }
            if hosts.iter().all(|host| host.vhost != vhost) {
                hosts.push(Scenario { vhost, ..Scenario::on(version) });
            }
        }
        Ok(Self {
            user: given.user.unwrap_or("guest".into()),
            password: given.password.unwrap_or("guest".into()),
            hosts: hosts.into_iter().map(Rc::new).collect(),
            clock: given.clock,
            memory_mb,
            epoch_ms: 0,
        })
    }

    /// The address of the first virtual host.
    pub fn url(&self, port: u16) -> String {
        self.url_of(&self.hosts[0].vhost, port)
    }

    pub(super) fn url_of(&self, host: &Name, port: u16) -> String {
        let [user, password, vhost] =
            [&self.user, &self.password, host].map(|text| utf8_percent_encode(text, NON_ALPHANUMERIC));
        let path = if &**host == "/" { String::new() } else { format!("/{vhost}") };
        format!("amqp://{user}:{password}@127.0.0.1:{port}{path}")
    }

    pub(super) fn memory_bytes(&self) -> u64 {
        u64::from(self.memory_mb) << 20
    }
}

/// A scenario file is one virtual host. Definitions give all of theirs, the fullest first.
fn hosts_in(text: &str) -> Result<Vec<Scenario>, Problem> {
    if let Some(cause) = mistaken_for_definitions(text) {
        return Err(Problem::new("", cause));
    }
    if !looks_like_definitions(text) {
        return Ok(vec![Scenario::read(text)?]);
    }
    let first = import(text, None)?;
    let others = first.vhosts.iter().filter(|host| host.name != first.vhost);
    let others = others.map(|host| Ok(import(text, Some(&host.name))?.scenario));
    std::iter::once(Ok(first.scenario.clone())).chain(others).collect()
}
