use std::rc::Rc;

use serde_json::{Value, json};
use warren::broker::Millis;
use warren::convert::review::{Flaw, demonstrate, review};
use warren::present::forms::{self, Subject, preview_retry_queues};
use warren::present::narration::headline;
use warren::scenario::{NodeKind, RetryRoute, Scenario};
use warren::sim::Timeline;

/// `shop` fans out to `emails`, which `ann` reads and always fails on, and to `audit`.
fn board(changes: Value) -> Scenario {
    let mut board = json!({
        "warren": 1,
        "exchanges": [{"name": "orders", "type": "fanout"}],
        "queues": [{"name": "emails"}, {"name": "audit"}],
        "bindings": [{"source": "orders", "destination": "emails"}, {"source": "orders", "destination": "audit"}],
        "publishers": [{"name": "shop", "exchange": "orders", "count": 1}],
        "consumers": [
            {"name": "ann", "queues": ["emails"], "ack": "after-work", "fail_percent": 100},
            {"name": "auditor", "queues": ["audit"], "ack": "after-work"},
        ],
    });
    for (key, value) in changes.as_object().unwrap().clone() {
        match &*key {
            "ann" => {
                board["consumers"][0].as_object_mut().unwrap().extend(value.as_object().unwrap().clone())
            }
            "emails" => board["queues"][0]["arguments"] = value,
            "queues" => board["queues"].as_array_mut().unwrap().extend(value.as_array().unwrap().clone()),
            _ => board[key] = value,
        }
    }
    Scenario::read(&board.to_string()).unwrap()
}

fn built(scenario: &Scenario, delays: &str) -> Result<Scenario, String> {
    let ann = Subject::Node(NodeKind::Consumer.named(&"ann".into()));
    let scenario = forms::enter(scenario.clone(), &ann, "/build_retry_queues", delays)?.edit.scenario;
    scenario.validate().unwrap();
    Ok(scenario)
}

fn routes(scenario: &Scenario) -> Vec<&str> {
    scenario.consumers[0].retry_routes.iter().map(|route| &*route.routing_key).collect()
}

fn preview(scenario: &Scenario, delays: &str) -> Vec<String> {
    preview_retry_queues(scenario, "ann", delays).unwrap().iter().map(|line| line.text()).collect()
}

fn played(scenario: Scenario) -> Timeline {
    let mut timeline = Timeline::new(Rc::new(scenario)).unwrap();
    timeline.advance(Millis(3_600_000), 2000);
    timeline
}

fn ready(timeline: &Timeline, queue: &str) -> u64 {
    timeline.world().queue(queue, 0).unwrap().status.ready
}

#[test]
fn the_built_queues_delay_each_retry_park_the_rest_and_spare_other_subscribers() {
    let before = board(json!({}));
    assert_eq!(
        preview(&before, "1 s, 10s,1 Minute"),
        [
            "A failed message waits in emails.retry.1s, emails.retry.10s, emails.retry.1min (new), one per failure, and returns to emails alone.",
            "If it fails again, it is parked in emails.parked (new).",
            "ann: On failure changes from “Nack and requeue” to “Republish for a retry”.",
        ]
    );
    let after = built(&before, "1 s, 10s,1 Minute").unwrap();
    assert_eq!((&after.queues[..2], review(&after).unwrap().findings.len()), (&before.queues[..], 0));
    assert_eq!(preview(&after, "1000 ms, 10 s, 60 s"), [""; 0]);
    let timeline = played(after);
    let parked_at = timeline.events().back().unwrap().at.0 / 1000;
    let ledger = timeline.world().ledger();
    assert_eq!((ready(&timeline, "emails.parked"), parked_at), (1, 71));
    assert_eq!((ledger.done, ledger.waiting, ledger.total, ledger.duplicated), (1, 1, 2, 0));
}

#[test]
fn building_again_uses_what_fits_and_says_what_it_replaces() {
    let first = built(&board(json!({})), "1 s, 10 s").unwrap();
    let replaced = "The retry routes to emails.retry.10s are replaced. Their queues stay on the board.";
    assert_eq!(preview(&first, "1 s, 1.5 s, 1 s").last().unwrap(), replaced);
    let second = built(&first, "1 s, 1.5 s, 1 s").unwrap();
    assert_eq!(
        routes(&second),
        ["emails.retry.1s", "emails.retry.1500ms", "emails.retry.1s", "emails.parked"]
    );
    assert_eq!(second.queues.len(), first.queues.len() + 1);
}

#[test]
fn a_dead_letter_queue_that_works_stays_the_last_stop() {
    let to = |queue| json!({"x-dead-letter-exchange": "", "x-dead-letter-routing-key": queue});
    let working = built(&board(json!({"emails": to("dead"), "queues": [{"name": "dead"}]})), "1 s").unwrap();
    assert_eq!(routes(&working), ["emails.retry.1s"]);
    assert_eq!(ready(&played(working), "dead"), 1);

    let mut back = to("emails");
    back["x-message-ttl"] = 5000.into();
    let queues = json!([{"name": "wait", "arguments": back}]);
    let looping = board(json!({"emails": to("wait"), "queues": queues, "ann": {"on_failure": "reject"}}));
    let told = "Failed messages no longer go to the dead-letter exchange of emails.";
    assert_eq!(preview(&looping, "1 s").last().unwrap(), told);
    assert_eq!(ready(&played(built(&looping, "1 s").unwrap()), "emails.parked"), 1);
}

#[test]
fn names_in_use_and_policies_are_avoided_or_overruled() {
    let policy = |pattern| json!({"name": "short", "pattern": pattern, "definition": {"message-ttl": 300, "max-length": 0}});
    let forward = json!({"forward": {"routing_key": "emails.parked"}});
    let taken = board(json!({"queues": [{"name": "emails.retry.1s"}], "ann": forward}));
    assert_eq!(routes(&built(&taken, "1 s").unwrap()), ["emails.retry.1s-2", "emails.parked-2"]);
    let matched = board(json!({"policies": [policy("^emails\\.")]}));
    assert_eq!(routes(&built(&matched, "1 s").unwrap()), ["retry-1s-of-emails", "parked-from-emails"]);

    let everywhere = board(json!({"policies": [policy("retry|parked")]}));
    assert_eq!(
        preview(&everywhere, "5 s").iter().filter(|line| line.starts_with("The new policy")).count(),
        2
    );
    let timeline = played(built(&everywhere, "5 s").unwrap());
    assert_eq!((ready(&timeline, "emails.parked"), timeline.events().back().unwrap().at.0 / 1000), (1, 5));

    let mut operator = policy("retry|parked");
    operator["operator"] = true.into();
    let refusal = built(&board(json!({"policies": [operator]})), "5 s").unwrap_err();
    assert_eq!(refusal, "An operator policy would overrule the message-ttl of emails.retry.5s.");
}

#[test]
fn what_cannot_be_built_is_refused_with_the_reason() {
    let plain = board(json!({}));
    for (delays, reason) in [
        ("", "Enter the delays"),
        ("10", "“10” is not a delay"),
        ("1 s 10 s", "“1 s 10 s” is not a delay"),
        ("-1 s", "“-1 s” is not a delay"),
        ("0 s", "A delay must be from 1 ms"),
        ("9999999999999999999999 days", "A delay must be from 1 ms"),
        (&"1 s,".repeat(20), "Enter at most 19"),
    ] {
        assert!(built(&plain, delays).unwrap_err().starts_with(reason), "{delays}");
    }
    let refusal = |changes| built(&board(changes), "1 s").unwrap_err();
    assert!(refusal(json!({"ann": {"queues": ["emails", "audit"]}})).contains("several queues"));
    assert!(refusal(json!({"emails": {"x-queue-type": "stream"}})).contains("is a stream"));
}

#[test]
fn routes_follow_a_rename_and_go_with_their_queue() {
    let mut scenario = built(&board(json!({})), "1 s, 2 s").unwrap();
    let queue = |name: &str| NodeKind::Queue.named(&name.into());
    scenario.rename(&queue("emails.retry.2s"), &"slow".into());
    scenario.delete(&queue("emails.retry.1s"));
    assert_eq!(routes(&scenario), ["slow", "emails.parked"]);
    let wire = scenario.edges().into_iter().find(|edge| edge.to == queue("slow")).unwrap();
    scenario.disconnect(&wire).unwrap();
    assert_eq!(routes(&scenario), ["emails.parked"]);
}

#[test]
fn a_route_to_no_exchange_and_the_retry_of_a_stream_are_invalid() {
    let mut scenario = built(&board(json!({})), "1 s").unwrap();
    scenario.queues[0].arguments.insert("x-queue-type".into(), "stream".into());
    assert!(
        scenario.validate().unwrap_err().to_string().starts_with("consumers[0].on_failure: ann cannot retry")
    );
    scenario.consumers[0].retry_routes[1] = RetryRoute { exchange: "order".into(), routing_key: "k".into() };
    assert!(
        scenario.validate().unwrap_err().to_string().starts_with("consumers[0].retry_routes[1].exchange: ")
    );
}

fn retrying(routes: Value, ack: &str) -> Scenario {
    let to_orders = json!({"x-message-ttl": 100, "x-dead-letter-exchange": "orders"});
    let dropping =
        json!({"x-message-ttl": 0, "x-dead-letter-exchange": "", "x-dead-letter-routing-key": "gone"});
    board(json!({
        "ann": {"on_failure": "retry", "retry_routes": routes, "ack": ack},
        "queues": [{"name": "wait", "arguments": to_orders}, {"name": "leaky", "arguments": dropping}],
    }))
}

#[test]
fn the_review_finds_bad_routes_and_shows_each_happening() {
    let shown = |routes, ack, flaw| {
        let scenario = retrying(routes, ack);
        let index = review(&scenario).unwrap().findings.iter().position(|it| it.flaw == flaw).unwrap();
        played(demonstrate(&scenario, index).unwrap().scenario)
    };
    let to = |queue| json!([{"routing_key": queue}]);
    assert_eq!(shown(to("nowhere"), "auto", Flaw::RetryUnrouted).world().ledger().lost, 1);
    assert_eq!(ready(&shown(to("wait"), "after-work", Flaw::RetryShared), "audit"), 1);
    assert_eq!(shown(to("emails"), "after-work", Flaw::RetriesRunOut).world().ledger().discarded, 1);
}

fn told(mut scenario: Scenario) -> Vec<String> {
    scenario.bindings.truncate(1);
    let mut timeline = Timeline::new(Rc::new(scenario)).unwrap();
    let lines = (0..40).map_while(|_| timeline.step().then(|| headline(&timeline)));
    let mut lines: Vec<_> = lines.flatten().map(|line| line.sentence.text()).collect();
    lines.dedup();
    lines
}

#[test]
fn the_narration_tells_a_retry_from_finished_work_and_names_the_cause_of_a_loss() {
    let has =
        |lines: &[String], wanted: &str| assert!(lines.iter().any(|it| it == wanted), "{wanted}\n{lines:#?}");
    let to = |queue| json!([{"routing_key": queue}]);
    let parked = told(retrying(to("audit"), "after-work"));
    has(&parked, "After failure 1, ann republished message 1 for audit.");
    let waiting = told(built(&board(json!({})), "1 h").unwrap());
    has(
        &waiting,
        "ann acked message 1, so emails forgot it. The work failed, and the republished copy took its place.",
    );
    let returned = told(retrying(to("nowhere"), "after-work"));
    has(&returned, "The broker did not take the retry of message 1, so ann gives the original back.");
    let leaked = told(retrying(to("leaky"), "after-work"));
    assert!(
        leaked.last().unwrap().starts_with("Message 1 outlived its TTL, so leaky dead-lettered it, but no"),
        "{leaked:#?}"
    );
}
