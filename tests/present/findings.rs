use serde_json::{Value, json};
use warren::check::Bounds;
use warren::cli::{self, CheckOptions, Command, Invocation};
use warren::scenario::FaultKind::{self, *};

fn one_job(faults: &[FaultKind]) -> Bounds {
    Bounds { faults: faults.to_vec(), jobs: 1, max_faults: 1, ..Bounds::default() }
}

/// All that the dialog says about each finding, as the command line prints it, without links or counts of states.
fn told(mut scenario: Value, bounds: Bounds) -> String {
    scenario["warren"] = 1.into();
    let command = Command::Check { bounds, options: CheckOptions { cures: true, allow: Vec::new() } };
    let invocation =
        Invocation { command, text: scenario.to_string(), vhost: None, site: String::new(), json: false };
    let text = cli::run(invocation).unwrap().text;
    let findings = text.split_inclusive('\n').take_while(|line| *line != "\n");
    findings.filter(|line| !line.starts_with("  Watch it")).collect()
}

fn line(queue: Value, mut consumer: Value) -> Value {
    (consumer["name"], consumer["queues"]) = ("ann".into(), json!(["jobs"]));
    json!({"queues": [{"name": "jobs", "arguments": queue}], "consumers": [consumer],
        "publishers": [{"name": "shop", "routing_key": "jobs", "confirms": "each"}]})
}

#[test]
fn a_loss_is_told_with_its_cure() {
    insta::assert_snapshot!(told(line(json!({}), json!({"ack": "auto"})), one_job(&[ConsumerCrash])));
}

#[test]
fn a_discarded_job_is_shown_though_nothing_is_lost() {
    let scenario = line(json!({}), json!({"ack": "after-work", "on_failure": "reject"}));
    insta::assert_snapshot!(told(scenario, one_job(&[WorkFails])));
}

#[test]
fn a_cure_says_what_it_replaces() {
    let scenario = line(json!({"x-max-priority": 5}), json!({"ack": "after-work", "fail_percent": 100}));
    insta::assert_snapshot!(told(scenario, one_job(&[])));
}

#[test]
fn a_cure_names_a_dead_letter_exchange_that_does_not_exist() {
    let consumer = json!({"ack": "after-work", "fail_percent": 100});
    let caution = "The dead-letter exchange nowhere of jobs does not exist";
    let says = |queue| told(line(queue, consumer.clone()), one_job(&[])).contains(caution);
    assert!(says(json!({"x-dead-letter-exchange": "nowhere"})));
    assert!(!says(json!({"x-dead-letter-exchange": "amq.fanout"})));
}

#[test]
fn a_search_that_stops_early_never_says_none() {
    // Its settings alone rule out no finding.
    let design = line(json!({}), json!({"ack": "after-work", "fail_matching": "poison"}));
    let text = told(design, Bounds { max_states: 1, ..Bounds::default() });
    assert!(text.starts_with("Loss: Could not tell\n") && !text.contains("None found"), "{text}");
}

#[test]
fn a_story_leaves_out_other_copies_and_other_flows() {
    let scenario = json!({
        "exchanges": [{"name": "all", "type": "fanout"}],
        "queues": [{"name": "jobs"}, {"name": "audit"}, {"name": "idle", "arguments": {"x-expires": 1}}],
        "bindings": [{"source": "all", "destination": "jobs"}, {"source": "all", "destination": "audit"}],
        "publishers": [{"name": "shop", "exchange": "all"}],
        "consumers": [{"name": "ann", "queues": ["jobs"], "ack": "auto"},
            {"name": "auditor", "queues": ["audit"], "ack": "after-work", "idempotent": true}],
    });
    let text = told(scenario, one_job(&[ConsumerCrash]));
    assert!(text.contains("ann crashed") && !text.contains("audit") && !text.contains("idle"), "{text}");
}

#[test]
fn many_equal_workers_share_one_line() {
    let mut scenario = line(json!({}), json!({}));
    let worker = |number| json!({"name": format!("w{number}"), "queues": ["jobs"], "ack": "auto"});
    scenario["consumers"] = (1..=5).map(worker).collect();
    let text = told(scenario, one_job(&[ConsumerCrash]));
    assert!(
        text.contains(
            "What removes it: Ack after the work in w1, w2 and 3 more.\n    * w1, w2, w3, w4, w5: ack auto → after-work\n"
        ),
        "{text}"
    );
}
