//! How a project starts the instances of a fleet.

use serde_json::json;
use warren::convert::code::{Client, Project};
use warren::scenario::{NodeId, NodeKind};

use crate::scenario;

#[test]
fn run_sh_starts_each_instance_and_gives_the_readers_of_a_stream_a_folder_each() {
    let scenario = scenario(&json!({
        "warren": 1,
        "queues": [{"name": "q"}, {"name": "log", "arguments": {"x-queue-type": "stream"}}],
        "consumers": [
            {"name": "worker", "queues": ["q"], "instances": 3, "restart_after_ms": 2000},
            {"name": "reader", "queues": ["log"], "instances": 2, "prefetch": 1},
        ],
    }));
    let files = Project::new(&scenario, Client::Pika).files();
    let text = |name: &str| &files.iter().find(|file| file.name == name).unwrap().text;
    assert!(text("README.md").contains("`run.sh` starts it 3 times"));
    let short =
        Project::new(&scenario, Client::Pika).short_program(&NodeId::new(NodeKind::Consumer, "worker"));
    assert!(short.unwrap().text.contains("its other instances: start it 3 times"));
    let script = text("run.sh");
    let starts = Vec::from_iter(script.lines().skip_while(|line| !line.starts_with("for ")).take(6));
    assert_eq!(
        starts,
        [
            "for _ in $(seq 3); do start supervise 2 python3 consumer_worker.py; done",
            "for instance in $(seq 2); do # Each reads the whole stream, so each has a folder for its files.",
            "  mkdir -p \"consumer_reader.py.$instance\" && cd \"consumer_reader.py.$instance\"",
            "  start python3 ../consumer_reader.py",
            "  cd ..",
            "done",
        ]
    );
}
