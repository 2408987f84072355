use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::sample::subsequence;
use serde_json::{Value, json};
use warren::check::Safeguard::{self, *};
use warren::check::{Answer, Bounds, Difference, Finding, Proof, check, cures, try_cures};
use warren::scenario::FaultKind::{self, BrokerCrash, ConsumerCrash, PublisherDisconnect, WorkFails};
use warren::scenario::{Consumer, Scenario};
use warren::sim::{Run, Timeline};

use crate::designs::{design, design_of_any_version, seeded};
use crate::findings::bounds;

fn offered(changes: Value, faults: &[FaultKind], finding: Finding) -> Vec<Vec<Safeguard>> {
    let cures = cures(&design(changes), &bounds(faults), finding, &mut |_| {}).unwrap();
    for cure in &cures {
        assert_eq!(check(&cure.scenario, &bounds(faults), &mut |_| {}).unwrap().run(finding), None);
    }
    cures.iter().map(|cure| cure.changes.iter().map(|(safeguard, _)| *safeguard).collect()).collect()
}

#[test]
fn one_setting_is_offered_where_one_will_do() {
    assert_eq!(
        offered(json!({"ann": {"ack": "auto"}}), &[FaultKind::ConsumerCrash], Finding::Loss),
        [[AckAfterWork]]
    );
    assert_eq!(offered(json!({}), &[FaultKind::ConsumerCrash], Finding::Duplicate), [[Idempotent]]);
    assert_eq!(offered(json!({"shop": {"routing_key": "stray"}}), &[], Finding::Loss), [[Mandatory]]);
    assert_eq!(
        offered(json!({"ann": {"fail_percent": 100}}), &[], Finding::Livelock),
        [[RejectFailures], [QuorumQueue]]
    );
}

#[test]
fn a_delivery_limit_cures_a_loop_on_4_3_only_with_a_requeue_that_it_counts() {
    let mut changes = json!({"rabbitmq": "4.3", "ann": {"fail_percent": 100}});
    let mut cures = offered(changes.clone(), &[], Finding::Livelock);
    assert!(cures[1].len() == 2 && [QuorumQueue, CountedRequeue].iter().all(|it| cures[1].contains(it)));
    changes["emails"] = json!({"arguments": {"x-queue-type": "quorum"}});
    cures = offered(changes, &[], Finding::Livelock);
    assert_eq!(cures, [[RejectFailures], [CountedRequeue]]);
}

#[test]
fn a_combination_holds_nothing_that_could_be_spared() {
    assert_eq!(offered(json!({}), &[FaultKind::PublisherDisconnect], Finding::Loss), [[Retry, Confirms]]);
    assert_eq!(offered(json!({}), &[FaultKind::PublisherCrash], Finding::Loss), [[Outbox, Confirms]]);
}

#[test]
fn dead_letters_that_go_nowhere_get_a_queue() {
    let changes = json!({"emails": {"arguments": {"x-dead-letter-exchange": "nowhere"}}, "ann": {"on_failure": "reject"}});
    assert_eq!(offered(changes, &[FaultKind::WorkFails], Finding::Loss), [[DeadLetterQueue]]);
}

/// A publisher that loses nothing by itself.
fn careful(name: &str, routing_key: &str) -> Value {
    json!({"name": name, "routing_key": routing_key, "confirms": "each", "retry": true, "outbox": true,
        "mandatory": true, "properties": {"delivery_mode": 2}})
}

fn worker(name: &str, queue: &str, changes: Value) -> Value {
    let mut worker =
        json!({"name": name, "queues": [queue], "ack": "after-work", "prefetch": 1, "idempotent": true});
    worker.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    worker
}

fn read(mut scenario: Value) -> Scenario {
    scenario["warren"] = 1.into();
    Scenario::read(&scenario.to_string()).unwrap()
}

fn small(faults: &[FaultKind]) -> Bounds {
    Bounds { jobs: 1, ..bounds(faults) }
}

/// The differences of each cure, such as `q x-expires: 30000 -> null`.
fn changed(scenario: &Scenario, bounds: &Bounds, finding: Finding) -> Vec<Vec<String>> {
    let line = |difference: &Difference| match difference {
        Difference::Setting { node, setting, before, after } => {
            format!("{} {setting}: {before} -> {after}", node.name).replace('"', "'")
        }
        Difference::NewNode { node } => format!("new {node}"),
        Difference::MovedBinding { exchange, to, .. } => format!("rebind {exchange} {to}"),
        Difference::NewBinding { exchange, queue, routing_key } => {
            format!("bind {exchange} {queue} '{routing_key}'")
        }
    };
    let cures = cures(scenario, bounds, finding, &mut |_| {}).unwrap();
    for cure in &cures {
        assert_eq!(*check(&cure.scenario, bounds, &mut |_| {}).unwrap().answer(finding), Answer::None);
    }
    cures.iter().map(|cure| cure.differences.iter().map(line).collect()).collect()
}

fn stray_dead_letters(exchange: Value, key: Option<&str>) -> Scenario {
    let mut queues = vec![json!({"name": "reports", "arguments": {"x-dead-letter-exchange": "dlx"}})];
    if let Some(key) = key {
        queues[0]["arguments"]["x-dead-letter-routing-key"] = key.into();
    }
    let mut bindings = Vec::new();
    for loop_no in 0..20 {
        let (work, retry) = (format!("work-{loop_no}"), format!("retry-{loop_no}"));
        queues.push(json!({"name": work, "arguments": {"x-dead-letter-exchange": "retries"}}));
        queues
            .push(json!({"name": retry, "arguments": {"x-message-ttl": 5000, "x-dead-letter-exchange": ""}}));
        bindings.push(json!({"source": "retries", "destination": retry, "routing_key": work}));
    }
    read(json!({
        "exchanges": [{"name": "retries"}, exchange], "queues": queues, "bindings": bindings,
        "publishers": [careful("app", "reports")],
        "consumers": [worker("ann", "reports", json!({"on_failure": "reject"}))],
    }))
}

#[test]
fn stray_dead_letters_are_caught_without_rewiring_what_works() {
    let cured =
        |exchange, key| changed(&stray_dead_letters(exchange, key), &small(&[WorkFails]), Finding::Loss);
    assert_eq!(
        cured(json!({"name": "dlx", "type": "fanout"}), None),
        [["new queue reports.parked", "bind dlx reports.parked ''"]]
    );
    assert_eq!(
        cured(json!({"name": "dlx"}), Some("failed")),
        [["new queue reports.parked", "bind dlx reports.parked 'failed'"]]
    );
    assert_eq!(
        cured(json!({"name": "dlx", "type": "topic"}), None),
        [[
            "dlx alternate-exchange: null -> 'dlx.unrouted'",
            "new exchange dlx.unrouted",
            "new queue reports.parked",
            "bind dlx.unrouted reports.parked ''"
        ]]
    );
    assert_eq!(
        cured(json!({"name": "dlx", "missing": true}), None),
        [[
            "reports x-dead-letter-exchange: 'dlx' -> ''",
            "reports x-dead-letter-routing-key: null -> 'reports.parked'",
            "new queue reports.parked"
        ]]
    );
}

#[test]
fn a_parking_queue_is_freed_from_a_policy_that_would_drop_what_it_holds() {
    let cured = |operator: bool| {
        let mut scenario = stray_dead_letters(json!({"name": "dlx", "type": "fanout"}), None);
        let policy = json!({"name": "all", "pattern": "parked", "definition": {"message-ttl": 60000}, "operator": operator});
        scenario.policies.push(serde_json::from_value(policy).unwrap());
        changed(&scenario, &small(&[WorkFails]), Finding::Loss).remove(0)
    };
    assert_eq!(
        cured(false)[2..],
        ["reports.parked policy: null -> 'reports.parked'", "reports.parked x-overflow: null -> 'drop-head'"]
    );
    assert!(cured(true).contains(&"reports.parked x-message-ttl: null -> 60000".into()));
}

#[test]
fn a_cure_for_one_flow_claims_nothing_about_another_that_fails_too() {
    let scenario = read(json!({
        "queues": [{"name": "a"}, {"name": "b"}], "publishers": [careful("one", "a"), careful("two", "b")],
        "consumers": [worker("ann", "a", json!({"ack": "auto"})), worker("bob", "b", json!({"ack": "auto"}))],
    }));
    let bounds = small(&[ConsumerCrash]);
    let attempts = try_cures(&scenario, &bounds, Finding::Loss, None, &mut |_, _| {}).unwrap();
    let [partial, whole] = &attempts.cures[..] else { panic!("{attempts:?}") };
    let Proof::InFlow { publishers } = &partial.proof else { panic!("{partial:?}") };
    let loses = |scenario: &Scenario| check(scenario, &bounds, &mut |_| {}).unwrap().loss.is_some();
    let mut its_flow = partial.scenario.clone();
    its_flow.publishers.retain(|it| publishers.contains(&it.name));
    assert_eq!([&its_flow, &partial.scenario, &whole.scenario].map(loses), [false, true, false]);
    assert_eq!((publishers.len(), &whole.proof), (1, &Proof::Everywhere));
}

#[test]
fn a_durable_queue_that_expires_is_not_told_to_become_durable() {
    let scenario = read(json!({
        "queues": [{"name": "work"}, {"name": "delay", "arguments": {"x-message-ttl": 60000, "x-expires": 30000,
            "x-dead-letter-exchange": "", "x-dead-letter-routing-key": "work"}}],
        "publishers": [careful("app", "delay")], "consumers": [worker("ann", "work", json!({}))],
    }));
    assert_eq!(changed(&scenario, &small(&[]), Finding::Loss), [["delay x-expires: 30000 -> null"]]);
}

#[test]
fn every_publisher_that_loses_jobs_is_changed_and_no_other() {
    let hasty = |name, key| json!({"name": name, "routing_key": key, "confirms": "async", "body": name});
    let scenario = read(json!({
        "queues": [{"name": "q"}], "consumers": [worker("ann", "q", json!({}))],
        "publishers": [hasty("one", "q"), careful("sound", "q"), hasty("two", "q")],
    }));
    assert_eq!(
        changed(&scenario, &Bounds { max_faults: 1, ..small(&[PublisherDisconnect]) }, Finding::Loss),
        [["one retry: false -> true", "two retry: false -> true"]]
    );
}

fn retry_loop(policies: Value) -> Scenario {
    read(json!({
        "queues": [
            {"name": "q", "arguments": {"x-queue-type": "quorum", "x-dead-letter-exchange": "", "x-dead-letter-routing-key": "wait"}},
            {"name": "wait", "arguments": {"x-message-ttl": 5000, "x-dead-letter-exchange": "", "x-dead-letter-routing-key": "q"}},
            {"name": "q-too", "arguments": {"x-queue-type": "quorum"}},
        ],
        "policies": policies,
        "publishers": [careful("app", "q")],
        "consumers": [worker("ann", "q", json!({"fail_percent": 20, "on_failure": "reject"}))],
    }))
}

#[test]
fn a_retry_loop_dead_letters_at_least_once_both_ways() {
    assert_eq!(
        changed(&retry_loop(json!([])), &small(&[BrokerCrash]), Finding::Loss),
        [[
            "q x-dead-letter-strategy: null -> 'at-least-once'",
            "q x-overflow: null -> 'reject-publish'",
            "wait x-queue-type: 'classic' -> 'quorum'",
            "wait x-dead-letter-strategy: null -> 'at-least-once'",
            "wait x-delivery-limit: null -> 20",
            "wait x-overflow: null -> 'reject-publish'",
        ]]
    );
}

#[test]
fn a_policy_that_overrules_an_argument_is_copied_for_that_queue_alone() {
    let scenario =
        retry_loop(json!([{"name": "all", "pattern": "^q", "definition": {"overflow": "drop-head"}}]));
    let differences = changed(&scenario, &small(&[BrokerCrash]), Finding::Loss).remove(0);
    for wanted in ["q x-overflow: 'drop-head' -> 'reject-publish'", "q policy: 'all' -> 'q'"] {
        assert!(differences.contains(&wanted.into()), "{differences:#?}");
    }
    let cured =
        cures(&scenario, &small(&[BrokerCrash]), Finding::Loss, &mut |_| {}).unwrap().remove(0).scenario;
    let neighbour = |scenario: &Scenario| scenario.declared().unwrap().query_settings("q-too").cloned();
    assert_eq!(neighbour(&cured), neighbour(&scenario));
}

#[test]
fn a_pipeline_confirms_its_forwards() {
    let scenario = read(json!({
        "queues": [{"name": "first"}, {"name": "second"}], "publishers": [careful("app", "first")],
        "consumers": [worker("ann", "first", json!({"forward": {"routing_key": "second"}})), worker("bob", "second", json!({}))],
    }));
    assert_eq!(
        changed(&scenario, &small(&[ConsumerCrash, BrokerCrash]), Finding::Loss),
        [["ann forward.confirms: false -> true"]]
    );
}

#[test]
fn a_search_that_cannot_tell_neither_proves_nor_refutes_a_cure() {
    let scenario = design(json!({"ann": {"ack": "auto"}}));
    let faults = bounds(&[ConsumerCrash]);
    let run = check(&scenario, &faults, &mut |_| {}).unwrap().loss;
    let cramped = Bounds { max_states: 3, ..faults };
    let attempts = try_cures(&scenario, &cramped, Finding::Loss, run, &mut |_, _| {}).unwrap();
    assert!(!attempts.complete);
    let [cure] = &attempts.cures[..] else { panic!("{attempts:?}") };
    assert_eq!(cure.changes, [(AckAfterWork, vec!["ann".into()])]);
    assert!(matches!(cure.proof, Proof::CouldNotTell { .. }));
    assert_eq!(cures(&scenario, &cramped, Finding::Loss, &mut |_| {}).unwrap(), []);
}

/// Every name in the events of a run.
fn touched_by(scenario: &Scenario, run: &Run) -> String {
    let mut timeline = Timeline::new(scenario.clone().into()).unwrap();
    timeline.replay(run).unwrap();
    format!("{:?}", timeline.events())
}

/// Adds a flow that works but lacks every safeguard, as nothing is ever sent to it.
fn with_bystanders(mut scenario: Scenario) -> Scenario {
    let idle = read(json!({
        "queues": [{"name": "idle", "durable": !scenario.rabbitmq.permits_transient_shared_queues(), "arguments": {"x-dead-letter-exchange": "nowhere", "x-expires": 5}}],
        "consumers": [{"name": "idler", "queues": ["idle"], "ack": "auto", "on_failure": "reject", "fail_percent": 100}],
    }));
    scenario.queues.extend(idle.queues);
    scenario.consumers.extend(idle.consumers);
    scenario
}

/// The names of the nodes that are in both designs and differ.
fn altered(old: &Scenario, new: &Scenario) -> BTreeSet<String> {
    let (old, new) = (json!(old), json!(new));
    let nodes = |scenario: &Value, list: &str| scenario[list].as_array().cloned().unwrap_or_default();
    let lists = ["publishers", "exchanges", "queues", "consumers"].into_iter();
    let pairs = lists.flat_map(|list| nodes(&old, list).into_iter().zip(nodes(&new, list)));
    pairs.filter(|(old, new)| old != new).map(|(old, _)| old["name"].as_str().unwrap().into()).collect()
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn a_cure_removes_its_finding_and_touches_only_what_a_failing_run_touched(
        scenario in design_of_any_version(1).prop_map(with_bystanders),
        faults in subsequence(FaultKind::ALL.to_vec(), 0..3),
    ) {
        let bounds = Bounds { max_faults: 1, ..small(&faults) };
        let report = |scenario: &Scenario| check(scenario, &bounds, &mut |_| {}).unwrap();
        let before = report(&scenario);
        for finding in Finding::ALL {
            let cures = cures(&scenario, &bounds, finding, &mut |_| {}).unwrap();
            prop_assert!(cures.is_empty() || before.run(finding).is_some());
            for cure in cures {
                let after = report(&cure.scenario);
                prop_assert_eq!(after.answer(finding), &Answer::None);
                let still_found: Vec<_> = Finding::ALL.into_iter().filter(|it| after.run(*it).is_some()).collect();
                prop_assert_eq!(&cure.remaining, &still_found);

                let shown = cure.differences.iter().filter_map(|difference| match difference {
                    Difference::Setting { node, .. } => Some(node.name.to_string()),
                    _ => None,
                });
                let altered = altered(&scenario, &cure.scenario);
                prop_assert_eq!(&shown.collect::<BTreeSet<_>>(), &altered);
                prop_assert!(!altered.is_empty() && altered.iter().all(|name| !name.starts_with("idle")));

                // With any one node as it was, the design fails again, in a run that passes through that node.
                for name in altered {
                    let mut undone = cure.scenario.clone();
                    undone.queue_mut(&name).into_iter().for_each(|it| *it = scenario.queue(&name).unwrap().clone());
                    undone.consumer_mut(&name).into_iter().for_each(|it| *it = scenario.consumer(&name).unwrap().clone());
                    undone.publisher_mut(&name).into_iter().for_each(|it| *it = scenario.publisher(&name).unwrap().clone());
                    let twins = scenario.consumers.iter().filter(|it| {
                        scenario.consumer(&name).is_some_and(|own| *own == Consumer { name: own.name.clone(), ..(*it).clone() })
                    });
                    let twins: Vec<_> = twins.collect();
                    twins.iter().for_each(|twin| *undone.consumer_mut(&twin.name).unwrap() = (*twin).clone());
                    let again = report(&undone);
                    prop_assert!(again.run(finding).is_some(), "{name} could be spared in {:?}", cure.changes);
                    let touched = touched_by(&undone, again.run(finding).unwrap());
                    let mut names = twins.iter().map(|twin| &*twin.name).chain([&*name]);
                    prop_assert!(names.any(|name| touched.contains(&format!("{name:?}"))), "{name} in {:?}", cure.changes);
                }
            }
        }
    }
}
