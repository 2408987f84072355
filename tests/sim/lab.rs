//! Drives a playground in virtual time.

use serde_json::{Value, json};
use warren::broker::Millis;
use warren::scenario::Scenario;
use warren::sim::{Health, Ledger, Playground, Timeline, World};

use crate::designs::design;

pub struct Lab(pub Playground);

impl Lab {
    pub fn new(changes: Value) -> Self {
        Self::of(design(changes))
    }

    pub fn of(scenario: Scenario) -> Self {
        Self(Playground::new(scenario).unwrap())
    }

    pub fn timeline(&mut self) -> &mut Timeline {
        self.0.timeline_mut()
    }

    pub fn world(&self) -> &World {
        self.0.timeline().world()
    }

    pub fn run(&mut self, ms: u64) -> &mut Self {
        let until = self.world().now().after(ms);
        assert!(self.timeline().advance(until, 1_000_000), "time stands still");
        self
    }

    /// Runs until nothing more happens, and gives the time of the last step.
    pub fn finish(&mut self) -> Millis {
        assert!((0..1_000_000).any(|_| !self.timeline().step()), "it never rests");
        self.world().now()
    }

    /// Acts, and lets the frames that follow arrive.
    pub fn act(&mut self, action: Value) -> &mut Self {
        self.0.act(serde_json::from_value(action).unwrap()).unwrap();
        self.run(50)
    }

    pub fn press(&mut self, action: &str, target: &str) -> &mut Self {
        self.act(json!({"action": action, "target": target}))
    }

    pub fn ledger(&self) -> Ledger {
        self.world().ledger()
    }

    /// The states that any job is in, such as "2 done, 1 lost".
    pub fn fates(&self) -> String {
        let Ledger { done, waiting, refused, discarded, lost, duplicated, not_simulated, .. } = self.ledger();
        let counts = [done, waiting, refused, discarded, lost, duplicated, not_simulated];
        let named = counts.into_iter().zip([
            "done",
            "waiting",
            "refused",
            "discarded",
            "lost",
            "duplicated",
            "not simulated",
        ]);
        named
            .filter(|(count, _)| *count > 0)
            .map(|(count, name)| format!("{count} {name}"))
            .collect::<Vec<_>>()
            .join(", ")
    }

    /// Such as `["shop-1 redelivered"]`.
    pub fn held_by(&self, consumer: &str) -> Vec<String> {
        let held = self.world().consumer(consumer, 100).unwrap().held;
        held.iter()
            .map(|held| format!("{}{}", held.job_id, if held.redelivered { " redelivered" } else { "" }))
            .collect()
    }

    pub fn health(&self, consumer: &str) -> Health {
        self.world().consumer(consumer, 0).unwrap().client.health
    }

    /// Ready and unacked.
    pub fn depth(&self, queue: &str) -> (u64, u64) {
        let status = self.world().queue(queue, 0).unwrap().status;
        (status.ready, status.unacked)
    }
}
