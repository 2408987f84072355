//! What the server does over time, under load and under faults, and how the ledger counts real clients.

use serde_json::{Value, json};
use warren::amqp::WireMethod;
use warren::sim::{Action, Verb};

use crate::lab::{Lab, MEMORY_USED, split_frames};

const HEARTBEAT: (u8, u8) = (0, 0);
const DELIVER: (u8, u8) = (60, 60);

fn with_queue(arguments: Value) -> Lab {
    Lab::new(json!({"scenario": {"warren": 1, "queues": [{"name": "q", "arguments": arguments}]}}))
}

fn ack(delivery_tag: u64) -> WireMethod {
    WireMethod::BasicAck { delivery_tag, multiple: false }
}

#[test]
fn a_silent_client_is_dropped_after_two_to_three_heartbeat_intervals() {
    let mut lab = with_queue(json!({}));
    let (silent, other) = (lab.connect("silent", 60), lab.connect("other", 0));
    lab.consume(silent, "q", false);
    lab.publish(other, "q", None, 1);
    lab.consume(other, "q", false);
    lab.wait(179_999);
    assert!(lab.heard(silent).starts_with(&[DELIVER, HEARTBEAT, HEARTBEAT]));
    assert_eq!((lab.peer(silent).is_closed, lab.heard(other)), (false, vec![]));
    lab.wait(1);
    assert_eq!((lab.peer(silent).is_closed, lab.heard(other)), (true, vec![DELIVER]));
    assert_eq!(lab.peers.reports, ["Connection #1 was closed because it missed its heartbeats."]);
}

#[test]
fn a_client_that_never_finishes_the_handshake_is_dropped() {
    let mut lab = Lab::new(json!({}));
    let id = lab.server.accept(lab.now).unwrap();
    lab.wait(9999);
    assert!(!lab.peer(id).is_closed);
    lab.wait(1);
    assert!(lab.peer(id).is_closed);
}

#[test]
fn advancing_the_clock_times_a_consumer_out_and_costs_it_no_heartbeat() {
    let mut lab = with_queue(json!({}));
    let worker = lab.connect("worker", 5);
    lab.consume(worker, "q", false);
    lab.publish(worker, "q", None, 1);
    lab.server.advance(32 * 60_000, lab.now);
    lab.wait(0);
    assert_eq!((lab.heard(worker), lab.peer(worker).is_closed), (vec![DELIVER, (20, 40)], false));
}

#[test]
fn a_stalled_consumer_leaves_the_messages_to_the_others() {
    for (queue_type, most_taken) in [("classic", 200), ("quorum", 2300)] {
        let mut lab = with_queue(json!({"x-queue-type": queue_type}));
        let [stalled, healthy, publisher] =
            ["stalled", "healthy", "publisher"].map(|name| lab.connect(name, 0));
        lab.peer(stalled).is_stalled = true;
        lab.consume(stalled, "q", true);
        lab.consume(healthy, "q", true);
        (0..6000).for_each(|_| lab.publish(publisher, "q", None, 10_000));
        let taken = 6000 - lab.heard(healthy).len();
        assert!((1..most_taken).contains(&taken), "{queue_type}: {taken}");

        lab.peer(stalled).is_stalled = false;
        lab.server.drained(stalled);
        lab.wait(0);
        (0..2).for_each(|_| lab.publish(publisher, "q", None, 1));
        assert_eq!(lab.heard(stalled).len(), taken + 1, "{queue_type}");
    }
}

#[test]
fn a_backlog_reaches_a_consumer_with_no_prefetch_whole() {
    let mut lab = with_queue(json!({}));
    let client = lab.connect("client", 0);
    (0..500).for_each(|_| lab.publish(client, "q", None, 20_000));
    lab.consume(client, "q", true);
    assert_eq!(lab.heard(client), [DELIVER; 500]);
}

#[test]
fn a_memory_alarm_blocks_publishers_and_lets_consumers_make_room() {
    let mut lab = with_queue(json!({}));
    let (publisher, worker) = (lab.connect("publisher", 1), lab.connect("worker", 0));
    MEMORY_USED.set(513 << 20);
    lab.wait(0);
    lab.publish(publisher, "q", None, 0);
    lab.publish(publisher, "q", None, 0);
    assert_eq!((lab.heard(publisher), lab.peer(publisher).is_paused), (vec![(10, 60)], true));
    lab.consume(worker, "q", false);
    lab.send(worker, 1, ack(1));
    lab.wait(60_000);
    assert_eq!((lab.heard(worker), lab.ledger().done), (vec![DELIVER], 1));

    MEMORY_USED.set(0);
    lab.wait(100);
    assert!(lab.heard(publisher).contains(&(10, 61)));
    assert_eq!((lab.heard(worker), lab.peer(publisher).is_paused), (vec![DELIVER], false));
}

#[test]
fn a_client_that_reads_none_of_its_answers_is_not_read_either() {
    let mut lab = Lab::new(json!({}));
    let client = lab.connect("client", 0);
    lab.peer(client).is_stalled = true;
    (0..20).for_each(|_| lab.publish(client, "nowhere", None, 1 << 20));
    assert!(lab.peer(client).is_paused && lab.ledger().published < 12);
    lab.peer(client).is_stalled = false;
    lab.server.drained(client);
    lab.wait(0);
    assert_eq!((lab.heard(client).len(), lab.peer(client).is_paused), (20, false));
}

#[test]
fn a_body_past_the_limit_closes_its_channel_alone() {
    let mut lab = with_queue(json!({}));
    let client = lab.connect("client", 0);
    lab.publish(client, "q", None, (16 << 20) + 1);
    let text = "message size 16777217 is larger than configured max size 16777216";
    assert!(String::from_utf8_lossy(&lab.peer(client).received).contains(text));
    assert_eq!((lab.heard(client), lab.peer(client).is_closed), (vec![(20, 40)], false));
}

#[test]
fn a_message_id_that_is_published_again_is_the_same_job() {
    let mut lab = with_queue(json!({}));
    let client = lab.connect("client", 0);
    lab.send(client, 1, WireMethod::ConfirmSelect { nowait: false });
    let counts = |lab: &mut Lab| {
        let ledger = lab.ledger();
        [ledger.published, ledger.confirmed, ledger.waiting, ledger.refused, ledger.done, ledger.duplicated]
    };
    lab.publish(client, "misspelt", Some("order-1"), 1);
    assert_eq!(counts(&mut lab), [1, 1, 0, 1, 0, 0]);
    lab.publish(client, "q", Some("order-1"), 1);
    lab.consume(client, "q", false);
    assert_eq!(counts(&mut lab), [1, 1, 1, 0, 0, 0]);
    lab.send(client, 1, ack(1));
    assert_eq!(counts(&mut lab), [1, 1, 0, 0, 1, 0]);
    lab.publish(client, "q", Some("order-1"), 1);
    lab.publish(client, "q", None, 1);
    lab.send(client, 1, ack(2));
    assert_eq!(counts(&mut lab), [2, 2, 1, 0, 1, 1]);
}

#[test]
fn a_cut_connection_gives_back_what_it_held() {
    let mut lab = with_queue(json!({}));
    let (first, second) = (lab.connect("worker", 0), lab.connect("standby", 0));
    lab.consume(first, "q", false);
    lab.publish(second, "q", None, 1);
    lab.consume(second, "q", false);
    lab.server.act(&Action::new(Verb::Crash, "worker"), None, lab.now).unwrap();
    lab.wait(0);
    assert_eq!((lab.peer(first).is_closed, lab.heard(second)), (true, vec![DELIVER]));
}

#[test]
fn a_restart_says_goodbye_and_a_crash_does_not() {
    for (verb, last_words) in [(Verb::BrokerRestart, vec![(10, 50)]), (Verb::BrokerCrash, vec![])] {
        let mut lab = with_queue(json!({}));
        let client = lab.connect("client", 0);
        lab.publish(client, "q", None, 1);
        lab.server.act(&Action::new(verb, ""), None, lab.now).unwrap();
        lab.wait(999);
        assert_eq!((lab.heard(client), lab.peer(client).is_closed, lab.ledger().lost), (last_words, true, 1));
        assert_eq!(lab.server.accept(lab.now), None);
        lab.wait(1);
        lab.connect("again", 0);
    }
}

#[test]
fn simulated_clients_run_beside_real_ones() {
    let publisher = json!({"name": "shop", "routing_key": "q", "count": 3, "every_ms": 100});
    let mut lab =
        Lab::new(json!({"scenario": {"warren": 1, "queues": [{"name": "q"}], "publishers": [publisher]}}));
    let worker = lab.connect("worker", 0);
    lab.consume(worker, "q", true);
    lab.wait(150);
    assert_eq!(lab.heard(worker).len(), 2);
    lab.wait(1000);
    assert_eq!((lab.heard(worker).len(), lab.ledger().done), (1, 3));
}

/// The confirms, as tags and whether each has `multiple`, for publishes that are all read before any is answered.
fn confirms_for(queues: &[&str]) -> Vec<(u8, bool)> {
    let mut lab = Lab::new(json!({"scenario": {
        "warren": 1,
        "queues": [{"name": "quick"}, {"name": "slow", "arguments": {"x-queue-type": "quorum"}}],
        "publishers": [{"name": "idle", "routing_key": "slow"}],
    }}));
    let publisher = lab.connect("publisher", 0);
    lab.peer(publisher).is_stalled = true;
    lab.send(publisher, 1, WireMethod::ConfirmSelect { nowait: false });
    queues.iter().for_each(|queue| lab.publish(publisher, queue, None, 1));
    lab.wait(100);
    lab.peer(publisher).is_stalled = false;
    lab.server.drained(publisher);
    lab.wait(0);
    let frames = split_frames(&lab.peer(publisher).received);
    frames
        .iter()
        .filter(|frame| frame[7..].starts_with(&[0, 60, 0, 80]))
        .map(|frame| (frame[18], frame[19] == 1))
        .collect()
}

#[test]
fn confirms_in_a_row_are_sent_as_one_but_never_cover_an_unanswered_publish() {
    assert_eq!(confirms_for(&["quick", "quick", "quick"]), [(3, true)]);
    assert_eq!(
        confirms_for(&["quick", "slow", "quick", "quick"]),
        [(1, false), (3, false), (4, false), (2, false)]
    );
}

#[test]
fn the_handshake_names_the_version_asked_for_or_else_the_file_s_or_else_the_newest() {
    for (options, release) in [
        (json!({}), "4.3.5"),
        (json!({"rabbitmq": "4.2"}), "4.2.5"),
        (json!({"scenario": {"warren": 1}}), "4.2.5"),
        (json!({"scenario": {"warren": 1}, "rabbitmq": "4.3"}), "4.3.5"),
        (json!({"text": r#"{"rabbit_version": "4.3.1", "queues": []}"#}), "4.3.5"),
    ] {
        let mut lab = Lab::new(options.clone());
        let id = lab.server.accept(lab.now).unwrap();
        lab.send_bytes(id, warren::amqp::PROTOCOL_HEADER);
        assert!(lab.peer(id).received.escape_ascii().to_string().contains(release), "{options}");
    }
}
