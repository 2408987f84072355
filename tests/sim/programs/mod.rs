//! Programs in a world, with scripted processes.

mod history;
mod ledger;
mod scripted;
mod searching;

use scripted::Scripted;
use serde_json::{Value, json};
use warren::scenario::Scenario;
use warren::sim::{Processes, ProgramView, block_on};

use crate::lab::Lab;

/// Each program is its name, its script and its arguments. A worker has a marker unless its script says `unmarked`.
fn board(programs: &[(&str, &str, &[&str])], rest: Value) -> Scenario {
    let program = |(name, source, args): &(&str, &str, &[&str])| {
        let work_marker = if source.contains("worker") && !source.contains("unmarked") { "Done" } else { "" };
        json!({"name": name, "language": "python", "source": source, "args": args, "work_marker": work_marker})
    };
    let mut scenario = json!({"warren": 1, "programs": Vec::from_iter(programs.iter().map(program))});
    scenario.as_object_mut().unwrap().extend(rest.as_object().cloned().unwrap_or_default());
    Scenario::read(&scenario.to_string()).unwrap()
}

struct Bench {
    lab: Lab,
    processes: Processes,
}

impl Bench {
    fn of(scenario: Scenario) -> Self {
        Self { lab: Lab::of(scenario), processes: Processes::new(Scripted::default()) }
    }

    /// The worker `ann` has subscribed, and the sender `shop` is yet to be run.
    fn tutorial(worker: &str, sender: &str, args: &[&str]) -> Self {
        let mut bench = Self::of(board(&[("ann", worker, &[]), ("shop", sender, args)], json!({})));
        bench.press("run", "ann").run(100);
        bench
    }

    fn run(&mut self, ms: u64) -> &mut Self {
        let until = self.lab.world().now().after(ms);
        block_on(self.processes.advance(self.lab.timeline(), until));
        self
    }

    fn step_until(&mut self, has_happened: impl Fn(&Self) -> bool) -> &mut Self {
        for _ in 0..10_000 {
            if has_happened(self) {
                return self;
            }
            block_on(self.processes.step(self.lab.timeline()));
        }
        panic!("it never happens");
    }

    fn act(&mut self, action: Value) -> &mut Self {
        self.lab.0.act(serde_json::from_value(action).unwrap()).unwrap();
        self
    }

    fn press(&mut self, action: &str, target: &str) -> &mut Self {
        self.act(json!({"action": action, "target": target}))
    }

    fn card(&self, name: &str) -> ProgramView {
        self.lab.world().program(name).unwrap()
    }

    fn fates(&self) -> String {
        self.lab.fates()
    }
}
