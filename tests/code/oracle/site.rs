//! A generated project with a virtual host of its own, and its running programs.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use serde_json::{Value, json};
use warren::convert::code::Client;
use warren::scenario::{NodeId, Scenario};

use crate::folder::{Folder, output_of};

/// Only a failing comparison waits this long.
pub const PATIENCE: Duration = Duration::from_secs(60);

pub fn broker_port() -> u16 {
    env::var("WARREN_AMQP_PORT").expect("run this with ./dev oracle").parse().unwrap()
}

/// A line that a program printed, or `None` when it has ended.
pub type Said = (String, Option<String>);

pub struct Site {
    pub folder: Folder,
    vhost: String,
    running: BTreeMap<String, Child>,
    speaker: Sender<Said>,
    listener: Receiver<Said>,
    pub transcript: String,
    /// What follows the virtual host in `AMQP_URL`.
    pub url_query: &'static str,
}

impl Site {
    pub fn new(name: &str, scenario: &Scenario, client: Client) -> Self {
        let folder = Folder::new(name, scenario, client);
        let modules = env::var("WARREN_NODE_MODULES").expect("run this with ./dev oracle");
        std::os::unix::fs::symlink(modules, folder.path.join("node_modules")).unwrap();
        let (speaker, listener) = channel();
        let vhost = format!("{name}-{}", client.name());
        let site = Self {
            folder,
            vhost,
            running: BTreeMap::new(),
            speaker,
            listener,
            transcript: String::new(),
            url_query: "",
        };
        site.probe("PUT", &[]);
        if let Ok(policies) = fs::read_to_string(site.folder.path.join("policies.json")) {
            let here = policies.replace(r#""vhost": "/""#, &format!(r#""vhost": "{}""#, site.vhost));
            site.folder.write("policies.json", &here);
            output_of(
                Command::new("rabbitmqctl")
                    .arg("import_definitions")
                    .arg(site.folder.path.join("policies.json")),
            );
            site.await_probe("policies", &[], &json!(scenario.policies.len()));
        }
        output_of(site.folder.topology().env("AMQP_URL", site.url(broker_port())));
        site
    }

    fn url(&self, port: u16) -> String {
        format!("amqp://guest:guest@127.0.0.1:{port}/{}{}", self.vhost, self.url_query)
    }

    pub fn probe(&self, command: &str, queues: &[&str]) -> Value {
        let arguments = ["tests/code/oracle/probe.py", command, &self.vhost, &json!(queues).to_string()];
        serde_json::from_str(&output_of(Command::new("python3").args(arguments))).unwrap()
    }

    /// The broker requeues and imports in the background, so this asks until it agrees.
    pub fn await_probe(&self, command: &str, queues: &[&str], expected: &Value) {
        let deadline = Instant::now() + PATIENCE / 4;
        let mut found = self.probe(command, queues);
        while found != *expected && Instant::now() < deadline {
            found = self.probe(command, queues);
        }
        assert_eq!(found, *expected, "{command} of {queues:?} in {}\n{}", self.vhost, self.transcript);
    }

    pub fn start(&mut self, node: &NodeId, port: u16) {
        self.spawn(&node.name, self.folder.program(node), port);
    }

    pub fn spawn(&mut self, name: &str, mut command: Command, port: u16) {
        let (reader, writer) = std::io::pipe().unwrap();
        command.env("AMQP_URL", self.url(port)).stdout(writer.try_clone().unwrap()).stderr(writer);
        self.running.insert(name.to_owned(), command.spawn().unwrap());
        let (name, speaker) = (name.to_owned(), self.speaker.clone());
        thread::spawn(move || {
            let lines = BufReader::new(reader).lines().map(Result::ok);
            lines.chain([None]).try_for_each(|line| speaker.send((name.clone(), line)))
        });
    }

    pub fn hear(&mut self, within: Duration) -> Option<Said> {
        let (name, line) = self.listener.recv_timeout(within).ok()?;
        self.transcript += &format!("{name}: {}\n", line.as_deref().unwrap_or("(ended)"));
        Some((name, line))
    }

    pub fn next(&mut self) -> Said {
        self.hear(PATIENCE).unwrap_or_else(|| panic!("{} fell silent\n{}", self.vhost, self.transcript))
    }

    /// Waits for a program to end, which it must do well.
    pub fn finish(&mut self, name: &str) {
        while self.next() != (name.to_owned(), None) {}
        self.assert_ended_well(name);
    }

    pub fn assert_ended_well(&mut self, name: &str) {
        if let Some(mut child) = self.running.remove(name) {
            assert!(child.wait().unwrap().success(), "{name} failed in {}\n{}", self.vhost, self.transcript);
        }
    }

    pub fn kill(&mut self, name: &str) {
        let mut child = self.running.remove(name).unwrap();
        child.kill().unwrap();
        child.wait().unwrap();
    }

    /// With SIGTERM, so that `run.sh` takes its programs along.
    pub fn stop_all(&mut self) {
        for mut child in std::mem::take(&mut self.running).into_values() {
            _ = Command::new("sh").args(["-c", &format!("kill {}", child.id())]).status();
            _ = child.wait();
        }
    }
}

impl Drop for Site {
    fn drop(&mut self) {
        self.stop_all();
        if !thread::panicking() {
            self.probe("DELETE", &[]);
        }
    }
}
