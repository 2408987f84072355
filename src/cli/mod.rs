//! `warren check` and `warren review`: the text of a file in, and what to print out. `tools/warren.js` does the I/O.

mod check;
mod review;

use std::rc::Rc;

use serde::{Deserialize, Serialize};

pub use check::CheckOptions;

use crate::check::Bounds;
use crate::convert::definitions::{Import, import};
use crate::convert::review::Severity;
use crate::scenario::{Problem, Scenario};
use crate::state::keeping::Document;
use crate::state::opening::{Content, DefinitionsFile, Reading};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Invocation {
    pub command: Command,
    pub text: String,
    /// Left out, every virtual host of a definitions file.
    pub vhost: Option<String>,
    /// The address of the playground that links point to.
    pub site: String,
    pub json: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Command {
    Check { bounds: Bounds, options: CheckOptions },
    Review { fail_on: Severity },
}

/// From best to worst, which is not the order of the exit codes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    Clean,
    CouldNotTell,
    Findings,
}

#[derive(Debug, Serialize)]
pub struct Output {
    pub text: String,
    pub exit_code: u8,
}

/// What a command has to say, for people and for programs.
struct Said {
    status: Status,
    lines: Vec<String>,
    json: serde_json::Value,
}

/// A scenario, or one virtual host of a definitions file.
enum Design {
    Board(Rc<Scenario>),
    Host(Box<Import>),
}

impl Design {
    fn scenario(&self) -> &Scenario {
        match self {
            Self::Board(scenario) => scenario,
            Self::Host(import) => &import.scenario,
        }
    }
}

/// An error is bad input.
pub fn run(Invocation { command, text, vhost, site, json }: Invocation) -> Result<Output, Problem> {
    let designs = read(&text, vhost.as_deref())?;
    let site = site.split('#').next().unwrap_or_default();
    let Said { status, lines, json: mut value } = match command {
        Command::Check { bounds, options } => check::check(&designs[0], bounds, &options, site)?,
        Command::Review { fail_on } => review::review(&designs, fail_on, site)?,
    };
    value["status"] = serde_json::json!(status);
    let text = if json {
        format!("{value:#}")
    } else {
        lines.iter().map(|it| printable(it)).collect::<Vec<_>>().join("\n")
    };
    let exit_code = match status {
        Status::Clean => 0,
        Status::Findings => 1,
        Status::CouldNotTell => 3,
    };
    Ok(Output { text, exit_code })
}

/// Never empty.
fn read(text: &str, vhost: Option<&str>) -> Result<Vec<Design>, Problem> {
    let refuse = |cause: &str| Err(Problem::new("", cause));
    match Reading::of_file(text).map_err(|cause| Problem::new("", cause))? {
        Reading::Ready(Content::Definitions(DefinitionsFile { text, .. })) => {
            let first = import(&text, vhost)?;
            let others = first.vhosts.iter().filter(|host| vhost.is_none() && host.name != first.vhost);
            let others = others.map(|host| import(&text, Some(&host.name))).collect::<Result<Vec<_>, _>>()?;
            Ok([first].into_iter().chain(others).map(|import| Design::Host(Box::new(import))).collect())
        }
        _ if vhost.is_some() => refuse("--vhost is for a definitions file, and this is not one."),
        Reading::Ready(Content::Document(Document::Playground(scenario))) => {
            Ok(vec![Design::Board(scenario)])
        }
        Reading::Ready(Content::Moment(scenario, run)) => {
            let run: crate::sim::Run = crate::scenario::read_json(&run)?;
            Ok(vec![Design::Board(run.last_design().cloned().unwrap_or(scenario))])
        }
        _ => refuse("This is a lesson. Give a scenario or RabbitMQ definitions."),
    }
}

/// Names come from the file, and must not be able to drive a terminal or forge a line.
pub fn printable(line: &str) -> String {
    let escaped =
        |letter: char| if letter.is_control() { letter.escape_default().to_string() } else { letter.into() };
    line.chars().map(escaped).collect()
}
