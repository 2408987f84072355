//! Generated client code. The tests in `oracle` need a real broker, and run in `./dev oracle`.

mod fleets;
mod folder;
mod hostile;
mod oracle;
mod projects;
mod short;

use serde_json::Value;
use warren::scenario::Scenario;

fn scenario(value: &Value) -> Scenario {
    Scenario::read(&value.to_string()).unwrap_or_else(|problem| panic!("{problem}"))
}

fn fixture(name: &str) -> Scenario {
    let text = std::fs::read_to_string(format!("tests/code/scenarios/{name}.json")).unwrap();
    Scenario::read(&text).unwrap_or_else(|problem| panic!("{problem}"))
}
