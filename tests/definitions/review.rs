use serde_json::{Value, json};
use warren::broker::{Millis, Name};
use warren::convert::definitions::{ExportOptions, export, import};
use warren::convert::review::{Flaw, Severity, demonstrate, review};
use warren::scenario::Scenario;
use warren::sim::{Ledger, Timeline};

use crate::{ESTATE, FLAWED, RABBITMQCTL, assert_sentences, board, imported_whole as imported};

fn flaws(scenario: &Scenario) -> Vec<(Flaw, String)> {
    review(scenario).unwrap().findings.into_iter().map(|it| (it.flaw, it.node.name.to_string())).collect()
}

pub fn played(scenario: &Scenario, finding: usize) -> Ledger {
    let mut timeline = Timeline::new(demonstrate(scenario, finding).unwrap().scenario.into()).unwrap();
    assert!(timeline.advance(Millis(10_000), 10_000));
    timeline.world().ledger()
}

#[test]
fn each_flaw_is_found_once_and_the_worst_come_first() {
    let expected = [
        (Flaw::DeadLetterMissing, "emails"),
        (Flaw::DeadLetterUnrouted, "invoices"),
        (Flaw::ExpiryCycle, "ping"),
        (Flaw::AlternateMissing, "orders"),
        (Flaw::AlternateUnrouted, "events"),
        (Flaw::PolicyHidden, "reports"),
        (Flaw::DeliveryLimitDrops, "payments"),
        (Flaw::NoBindings, "forgotten"),
    ];
    assert_eq!(flaws(&board(FLAWED)), expected.map(|(flaw, name)| (flaw, name.to_owned())));
}

#[test]
fn each_demonstration_shows_its_message_going() {
    for scenario in [board(FLAWED), board(ESTATE)] {
        for (index, (flaw, name)) in flaws(&scenario).into_iter().enumerate() {
            if matches!(flaw, Flaw::SegmentOutgrowsLimit | Flaw::NoRetention) {
                let ledger = played(&scenario, index);
                assert_eq!((ledger.done, ledger.total), (4, 4), "{name}: {ledger:?}");
            } else if !matches!(flaw, Flaw::PolicyHidden | Flaw::KeyIgnored) {
                let ledger = played(&scenario, index);
                assert_eq!((ledger.confirmed, ledger.lost + ledger.discarded), (1, 1), "{name}: {ledger:?}");
                assert!(
                    ledger.lost == 1 || matches!(flaw, Flaw::DeliveryLimitDrops | Flaw::ExpiryCycle),
                    "{name}"
                );
            }
        }
    }
}

#[test]
fn bindings_with_an_undeclared_end_come_first_and_are_shown() {
    let scenario = imported(json!({
        "exchanges": [{"name": "idle", "type": "direct"}],
        "queues": [{"name": "kept"}],
        "bindings": [
            {"source": "amq.topic", "destination": "gone", "routing_key": "a.*"},
            {"source": "amq.topic", "destination": "gone", "routing_key": "b.*"},
            {"source": "amq.topic", "destination": "kept", "routing_key": "#"},
            {"source": "absent", "destination": "kept"},
        ],
    }))
    .scenario;
    let expected =
        [(Flaw::BindingDangling, "absent"), (Flaw::BindingDangling, "gone"), (Flaw::NoBindings, "idle")];
    assert_eq!(flaws(&scenario), expected.map(|(flaw, name)| (flaw, name.to_owned())));
    assert!(review(&scenario).unwrap().findings[1].text.contains("2 bindings name it"));
    assert_eq!((played(&scenario, 0).refused, played(&scenario, 1).lost), (1, 1));
}

#[test]
fn a_cycle_that_also_feeds_another_queue_says_so_and_still_shows_the_drop() {
    let scenario = imported(json!({
        "queues": [{"name": "loop", "arguments": {"x-message-ttl": 50, "x-dead-letter-exchange": "amq.fanout"}}, {"name": "audit"}],
        "bindings": [{"source": "amq.fanout", "destination": "loop"}, {"source": "amq.fanout", "destination": "audit"}],
    }))
    .scenario;
    assert!(review(&scenario).unwrap().findings[0].text.ends_with("Other queues still get their copies."));
    let ledger = played(&scenario, 0);
    assert_eq!((ledger.total, ledger.lost + ledger.discarded), (1, 1));
}

#[test]
fn a_hidden_policy_is_shown_at_work_on_a_twin() {
    assert_eq!(&*demonstrate(&board(FLAWED), 5).unwrap().scenario.vhost, "demonstration");
    let ledger = played(&board(FLAWED), 5);
    assert_eq!((ledger.published, ledger.waiting, ledger.discarded), (8, 6, 2));
}

#[test]
fn sound_designs_have_no_findings() {
    let sound = imported(json!({
        "exchanges": [
            {"name": "events", "type": "topic", "arguments": {"alternate-exchange": "amq.fanout"}},
            {"name": "retry", "type": "headers"},
            {"name": "later", "type": "x-random"},
            {"name": "archive", "type": "direct"},
        ],
        "queues": [
            {"name": "work", "arguments": {"x-queue-type": "quorum", "x-dead-letter-exchange": "retry", "x-dead-letter-routing-key": "work"}},
            {"name": "wait", "arguments": {"x-message-ttl": 5000, "x-dead-letter-exchange": ""}},
            {"name": "patient", "arguments": {"x-queue-type": "quorum", "x-delivery-limit": -1}},
            {"name": "by-policy", "arguments": {"x-queue-type": "quorum"}},
            {"name": "old", "arguments": {"x-dead-letter-exchange": "archive", "x-dead-letter-routing-key": "all"}},
            {"name": "log", "arguments": {"x-queue-type": "stream", "x-max-length-bytes": 2_000_000_000}},
        ],
        "bindings": [
            {"source": "events", "destination": "work", "routing_key": "order.*"},
            {"source": "amq.fanout", "destination": "patient"},
            {"source": "retry", "destination": "wait"},
            {"source": "archive", "destination": "log", "routing_key": "all"},
        ],
        "policies": [
            {"name": "default", "pattern": "", "apply-to": "queues", "definition": {"max-length": 10, "overflow": "reject-publish"}},
            {"name": "special", "pattern": "^by-", "priority": 1, "definition": {"max-length": 99, "overflow": "drop-head", "dead-letter-exchange": "later"}},
        ],
    }));
    assert_eq!(flaws(&sound.scenario), []);
}

#[test]
fn a_policy_that_is_in_force_nowhere_or_ties_is_hidden() {
    for priority in [0, 1] {
        let policy = |name: &str, priority| json!({"name": name, "pattern": "q", "priority": priority, "definition": {"message-ttl": 5}});
        let file = json!({"queues": [{"name": "q"}], "policies": [policy("a", 0), policy("b", priority)]});
        assert_eq!(flaws(&imported(file).scenario), [(Flaw::PolicyHidden, "q".to_owned())]);
    }
}

fn texts(scenario: &Scenario) -> Vec<Name> {
    review(scenario).unwrap().findings.into_iter().map(|it| it.text).collect()
}

/// A queue `q` beside `parked`, with the settings as its arguments and then as a policy.
fn set_both_ways(kind: &str, settings: Value) -> [Scenario; 2] {
    let mut arguments = json!({"x-queue-type": kind});
    let policy = json!({"name": "p", "pattern": "^q$", "definition": settings});
    let by_policy =
        json!({"queues": [{"name": "q", "arguments": arguments}, {"name": "parked"}], "policies": [policy]});
    for (key, value) in settings.as_object().unwrap() {
        arguments[format!("x-{key}")] = value.clone();
    }
    [json!({"queues": [{"name": "q", "arguments": arguments}, {"name": "parked"}]}), by_policy]
        .map(|it| imported(it).scenario)
}

fn parking(mut settings: Value) -> Value {
    settings["dead-letter-exchange"] = "".into();
    settings["dead-letter-routing-key"] = "parked".into();
    settings
}

#[test]
fn each_trap_is_found_and_shown_whether_an_argument_or_a_policy_sets_it() {
    let at_least_once = "at-least-once";
    // The last two are how many confirmed messages its demonstration ends without, and how many were refused.
    for (kind, settings, flaw, gone, refused) in [
        ("classic", parking(json!({"message-ttl": 60_000, "expires": 30_000})), Flaw::ExpiresBeforeTtl, 1, 0),
        ("quorum", parking(json!({"message-ttl": 5000, "expires": 5000})), Flaw::ExpiresBeforeTtl, 1, 0),
        ("classic", json!({"max-length": 1000}), Flaw::LengthLimitDrops, 2, 0),
        (
            "classic",
            json!({"max-length-bytes": 1_000_000, "overflow": "drop-head"}),
            Flaw::LengthLimitDrops,
            2,
            0,
        ),
        ("quorum", parking(json!({"dead-letter-strategy": at_least_once})), Flaw::AtLeastOnceIgnored, 1, 0),
        (
            "quorum",
            parking(json!({"max-length": 10, "overflow": "reject-publish-dlx"})),
            Flaw::OverflowIgnored,
            0,
            0,
        ),
        ("classic", json!({"max-length": 10, "overflow": "reject-publish-dlx"}), Flaw::OverflowIgnored, 0, 2),
        ("classic", json!({"max-length": 9, "dead-letter-exchange": ""}), Flaw::ExpiryCycle, 2, 0),
    ] {
        for scenario in set_both_ways(kind, settings.clone()) {
            assert_eq!(flaws(&scenario), [(flaw, "q".to_owned())], "{settings}");
            let ledger = played(&scenario, 0);
            assert_eq!(
                (ledger.lost + ledger.discarded, ledger.refused),
                (gone, refused),
                "{settings}: {ledger:?}"
            );
        }
    }
}

#[test]
fn the_same_settings_done_right_are_no_finding() {
    for (kind, settings) in [
        ("classic", parking(json!({"message-ttl": 30_000, "expires": 60_000}))),
        ("classic", json!({"max-length": 1000, "overflow": "reject-publish"})),
        ("classic", parking(json!({"max-length": 1000, "overflow": "reject-publish-dlx"}))),
        ("quorum", parking(json!({"dead-letter-strategy": "at-least-once", "overflow": "reject-publish"}))),
    ] {
        for scenario in set_both_ways(kind, settings.clone()) {
            assert_eq!(flaws(&scenario), [], "{settings}");
        }
    }
}

/// `jobs` is bound to the exchange `in`, and dead-letters to `dead`, to which `parked` is bound.
fn dead_lettering(source: Value, key_in: &str, dead_type: &str, key_out: &str) -> Scenario {
    imported(json!({
        "exchanges": [source, {"name": "dead", "type": dead_type}],
        "queues": [{"name": "jobs", "arguments": {"x-dead-letter-exchange": "dead"}}, {"name": "parked"}],
        "bindings": [
            {"source": "in", "destination": "jobs", "routing_key": key_in},
            {"source": "dead", "destination": "parked", "routing_key": key_out},
        ],
    }))
    .scenario
}

#[test]
fn dead_letters_are_lost_only_if_no_key_that_can_come_in_is_routed() {
    let topic = json!({"name": "in", "type": "topic"});
    let delayed =
        json!({"name": "in", "type": "x-delayed-message", "arguments": {"x-delayed-type": "topic"}});
    let hashed = json!({"name": "in", "type": "x-consistent-hash"});
    for (source, key_in, dead_type, key_out, is_lost) in [
        (&topic, "job.*", "direct", "failed", true),
        (&topic, "job.*", "direct", "job.failed", false),
        (&topic, "job.#", "topic", "mail.#", true),
        (&topic, "*.created", "topic", "order.#", false),
        (&topic, "a.*", "topic", "*.*.*", true),
        (&topic, "#", "direct", "failed", false),
        (&delayed, "mail.reminder", "topic", "mail.#", false),
        (&delayed, "sms.reminder", "topic", "mail.#", true),
        (&hashed, "1", "direct", "failed", false),
    ] {
        let scenario = dead_lettering(source.clone(), key_in, dead_type, key_out);
        let expected = is_lost.then(|| (Flaw::DeadLetterUnrouted, "jobs".to_owned()));
        assert_eq!(flaws(&scenario), Vec::from_iter(expected), "{key_in} to {key_out}");
        assert!(!is_lost || played(&scenario, 0).lost == 1, "{key_in} to {key_out}");
    }
    assert_sentences(
        &texts(&dead_lettering(topic, "job.*", "direct", "failed")),
        &["any key that matches \"job.*\""],
    );
}

#[test]
fn what_the_board_cannot_tell_is_a_risk_and_not_a_loss() {
    let queue = json!({"name": "q", "arguments": {"x-dead-letter-exchange": "dead"}});
    let policy = |name: &str, pattern: &str, to: &str| json!({"name": name, "pattern": pattern, "apply-to": "queues", "definition": {"dead-letter-exchange": to}});
    for (file, doubt) in [
        (
            json!({"queues": [queue, {"name": "r"}], "bindings": [{"source": "dead", "destination": "r"}]}),
            "undeclared",
        ),
        (
            json!({"queues": [{"name": "q"}], "policies": [policy("a", "q", "dead"), policy("b", "q", "amq.fanout")]}),
            "same priority",
        ),
        (
            json!({"queues": [{"name": "q"}], "policies": [policy("a", "q", "dead"), policy("b", "(", "x")]}),
            "not simulated",
        ),
        (
            json!({"rabbit_version": "4.2.5", "queues": [{"name": "q", "type": "classic", "arguments": queue["arguments"]}]}),
            "rabbitmqctl",
        ),
    ] {
        let findings = review(&imported(file).scenario).unwrap().findings;
        let finding = findings.iter().find(|it| it.flaw == Flaw::DeadLetterMissing).unwrap();
        assert!(finding.severity == Severity::Risk && finding.text.contains(doubt), "{finding:?}");
    }
}

#[test]
fn a_shovel_that_reads_a_dead_letter_exchange_keeps_it_from_being_a_dead_end() {
    let scenario = imported(json!({
        "exchanges": [{"name": "dead", "type": "topic"}],
        "queues": [{"name": "q", "arguments": {"x-dead-letter-exchange": "dead"}}],
        "parameters": [{"component": "shovel", "name": "away", "value": {"src-exchange": "dead", "src-exchange-key": "#"}}],
    }))
    .scenario;
    assert_eq!(flaws(&scenario), []);
    assert!(!export(&scenario, &ExportOptions::default()).text.contains("away"));
}

#[test]
fn rabbitmqctls_export_of_a_healthy_broker_has_no_findings() {
    let import = import(RABBITMQCTL, Some("shop")).unwrap();
    assert_eq!(flaws(&import.scenario), []);
    assert_sentences(&import.warnings, &["use Export definitions on the management page"]);
    let file: Value = export(&import.scenario, &ExportOptions::default()).text.parse().unwrap();
    let names =
        |list: &str| file[list].as_array().unwrap().iter().map(|it| it["name"].clone()).collect::<Vec<_>>();
    assert_eq!(names("exchanges"), ["in", "live"]);
    assert_eq!(names("queues"), ["tmp", "parked", "work"]);
    assert!(!board(ESTATE).incomplete && !board(FLAWED).incomplete);
}

#[test]
fn a_common_cause_does_not_bury_a_rare_one() {
    let queues: Value =
        (0..400).map(|n| json!({"name": format!("q{n}"), "arguments": {"x-queue-type": "quorum"}})).collect();
    let exchanges = json!([{"name": "idle", "type": "direct"}, {"name": "z", "type": "direct", "arguments": {"alternate-exchange": "gone"}}]);
    let review = review(&imported(json!({"queues": queues, "exchanges": exchanges})).scenario).unwrap();
    let groups: Vec<_> = review.groups.iter().map(|it| (it.flaw, it.severity, it.first, it.count)).collect();
    let expected = [
        (Flaw::AlternateMissing, Severity::Loss, 0, 1),
        (Flaw::DeliveryLimitDrops, Severity::Risk, 1, 400),
        (Flaw::NoBindings, Severity::Notice, 401, 1),
    ];
    assert_eq!((groups, review.findings.len()), (expected.into(), 402));
}

#[test]
fn a_hidden_policy_names_every_queue_that_it_misses() {
    let policy = |name: &str, pattern: &str, priority, key: &str| json!({"name": name, "pattern": pattern, "priority": priority, "definition": {key: 5}});
    let queues: Value = (0..40).map(|n| json!({"name": format!("q{n}")})).collect();
    let policies = [
        policy("all", "", 0, "message-ttl"),
        policy("odd", "[13579]$", 1, "expires"),
        policy("even", "[02468]$", 1, "expires"),
    ];
    let findings =
        review(&imported(json!({"queues": queues, "policies": policies})).scenario).unwrap().findings;
    assert_eq!(findings.iter().map(|it| 1 + it.others.len()).collect::<Vec<_>>(), [20, 20]);
}

#[test]
fn every_cycle_through_one_large_fanout_is_found() {
    let each = |make: fn(String) -> Value| (0..1500).map(|n| make(format!("q{n}"))).collect::<Value>();
    let scenario = imported(json!({
        "queues": each(|name| json!({"name": name, "arguments": {"x-message-ttl": 1, "x-dead-letter-exchange": "amq.fanout"}})),
        "bindings": each(|name| json!({"source": "amq.fanout", "destination": name})),
    }));
    assert_eq!(flaws(&scenario.scenario).iter().filter(|(flaw, _)| *flaw == Flaw::ExpiryCycle).count(), 1500);
}

#[test]
fn an_undeclared_name_is_compared_with_the_declared_ones() {
    let to =
        |name: &str, exchange: &str| json!({"name": name, "arguments": {"x-dead-letter-exchange": exchange}});
    let exchanges =
        json!([{"name": "orders.dlx", "type": "x-random"}, {"name": "dlx-1", "type": "x-random"}]);
    let scenario =
        imported(json!({"exchanges": exchanges, "queues": [to("a", "orders-dlx"), to("b", "dlx-2")]}))
            .scenario;
    let texts = texts(&scenario);
    assert!(
        texts[0].ends_with("Did you mean \"orders.dlx\"?") && texts[1].ends_with("are lost."),
        "{texts:?}"
    );
}

#[test]
fn a_declaration_that_rabbitmq_refuses_is_among_the_worst() {
    let scenario = imported(json!({
        "exchanges": [{"name": "x", "type": "Topic"}, {"name": "later", "type": "x-random"}],
        "queues": [{"name": "q", "arguments": {"x-message-ttl": "60000"}}, {"name": "amq.gen-1"}],
    }))
    .scenario;
    assert_eq!(flaws(&scenario), ["x", "q"].map(|name| (Flaw::DeclarationRefused, name.to_owned())));
    assert_eq!((played(&scenario, 0).refused, played(&scenario, 1).lost), (1, 1));
}
