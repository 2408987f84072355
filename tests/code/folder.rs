//! A generated project on disk.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use warren::convert::code::{Client, Project};
use warren::scenario::{NodeId, Scenario};

pub struct Folder {
    pub path: PathBuf,
    pub client: Client,
    pub scenario: Scenario,
}

impl Folder {
    pub fn new(name: &str, scenario: &Scenario, client: Client) -> Self {
        let path = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join(format!("code-{name}-{}", client.name()));
        _ = fs::remove_dir_all(&path);
        let folder = Self { path, client, scenario: scenario.clone() };
        for file in Project::new(scenario, client).files() {
            folder.write(&file.name, &file.text);
        }
        folder
    }

    pub fn write(&self, name: &str, text: &str) {
        let path = self.path.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    pub fn program(&self, node: &NodeId) -> Command {
        self.command(&Project::new(&self.scenario, self.client).program(node).unwrap().name)
    }

    pub fn topology(&self) -> Command {
        self.command(&Project::new(&self.scenario, self.client).broker_files()[0].name)
    }

    pub fn command(&self, argument: &str) -> Command {
        let mut command = Command::new(self.client.interpreter());
        command.arg(argument).current_dir(&self.path);
        command
    }
}

/// Runs a command that must succeed.
pub fn output_of(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let [stdout, stderr] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    assert!(output.status.success(), "{command:?}\n{stdout}\n{stderr}");
    stdout.into()
}
