//! The lesson format, its goals, and the truth of every built-in lesson.

mod course;
mod format;
mod goals;
mod programs;
mod prose;
mod recording;
mod revising;
mod rules;
mod scorm;

use serde_json::{Value, json};
use warren::lesson::Lesson;

/// One publisher, one queue and one consumer that acks as `ack` says.
fn work_queue(ack: &str) -> Value {
    json!({
        "warren": 1,
        "publishers": [{ "name": "shop", "routing_key": "emails" }],
        "queues": [{ "name": "emails" }],
        "consumers": [{ "name": "worker", "queues": ["emails"], "ack": ack }],
    })
}

fn file(scenario: Value, steps: Value) -> String {
    json!({ "warren_lesson": 1, "id": "sample", "title": "Sample", "scenario": scenario, "steps": steps })
        .to_string()
}

fn lesson(scenario: Value, steps: Value) -> Lesson {
    Lesson::read(&file(scenario, steps)).unwrap()
}

fn publish() -> Value {
    json!({ "do": { "action": "publish", "target": "shop" } })
}
