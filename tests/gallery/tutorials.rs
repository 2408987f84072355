use warren::scenario::Scenario;
use warren::sim::EventKind;

use crate::lab::Lab;
use crate::{board, open};

/// The consumers that receive a message with this key.
fn reached_by(mut board: Scenario, key: &str) -> String {
    board.publishers[0].routing_key = key.into();
    let mut lab = Lab::of(board.clone());
    lab.publish("emitter", 1);
    let names = board.consumers.iter().map(|consumer| &*consumer.name);
    names.filter(|name| !lab.received(name).is_empty()).collect::<Vec<_>>().join(" ")
}

#[test]
fn hello_world_keeps_a_message_until_the_receiver_is_back() {
    let mut lab = open("hello-world");
    assert_eq!(lab.publish("sender", 1).run(200).fates(), "1 done");
    assert_eq!(lab.press("crash", "receiver").publish("sender", 1).run(9000).depth("hello"), (1, 0));
    assert_eq!(lab.press("restart", "receiver").run(200).fates(), "2 done");
}

#[test]
fn work_queues_pass_a_crashed_workers_task_to_the_other() {
    let mut lab = open("work-queues");
    lab.publish("new-task", 3);
    assert_eq!([lab.held_by("worker-1"), lab.held_by("worker-2")], [["new-task-1"], ["new-task-2"]]);
    lab.press("crash", "worker-1").finish();
    assert_eq!((lab.fates(), lab.worked("worker-2")), ("3 done".into(), 3));
    let received = lab.received("worker-2");
    let dots = received[0].1.body.text().matches('.').count() as u64;
    assert_eq!((received[1].0 - received[0].0) / 1000, dots);
}

#[test]
fn a_subscriber_misses_what_is_published_while_it_is_down() {
    let mut lab = open("publish-subscribe");
    let first = lab.publish("emitter", 1).run(200).server_name("file-queue").unwrap();
    assert_eq!(lab.press("crash", "file").publish("emitter", 1).server_name("file-queue"), None);
    let second = lab.press("restart", "file").publish("emitter", 1).server_name("file-queue").unwrap();
    assert!(first != second && second.starts_with("amq.gen-"), "{first} {second}");
    assert_eq!(lab.bodies("file"), ["Log line 1", "Log line 3"]);
    assert_eq!(lab.bodies("screen"), ["Log line 1", "Log line 2", "Log line 3"]);
}

#[test]
fn routing_needs_the_exact_key() {
    let reached = |key| reached_by(board("routing"), key);
    assert_eq!([reached("error"), reached("info"), reached("debug")], ["file screen", "screen", ""]);
}

#[test]
fn a_star_stands_for_one_word_and_a_hash_for_any_number() {
    let keys = ["kern.critical", "kern.info", "auth.critical", "kern.disk.critical"];
    assert_eq!(keys.map(|key| reached_by(board("topics"), key)), ["kernel pager", "kernel", "pager", ""]);
    let mut wider = board("topics");
    wider.bindings[0].routing_key = "kern.#".into();
    assert_eq!(reached_by(wider, "kern.disk.critical"), "kernel");
}

#[test]
fn rpc_answers_the_client_unless_it_has_restarted() {
    let mut lab = open("rpc");
    let address = lab.publish("client", 1).run(5000).server_name("replies").unwrap();
    let (request, reply) = (&lab.received("server")[0].1, &lab.received("client")[0].1);
    assert_eq!((request.properties.reply_to.as_deref(), &*reply.routing_key), (Some(&*address), &*address));
    assert_eq!(reply.properties.correlation_id.as_deref(), Some("request-1"));
    assert_eq!(lab.fates(), "2 done");

    lab.publish("client", 1).press("crash", "client").press("restart", "client").run(5000);
    assert_eq!((lab.received("client").len(), lab.fates()), (1, "3 done, 1 lost".into()));
    assert_eq!(lab.publish("client", 1).run(5000).received("client").len(), 2);
}

#[test]
fn waiting_for_each_confirm_takes_ten_times_as_long_as_batches() {
    let mut lab = open("publisher-confirms");
    lab.finish();
    let [each, batches, window] = ["one-by-one", "batches", "async"].map(|name| {
        let is_confirm =
            |kind: &EventKind| matches!(kind, EventKind::Confirmed { client } if **client == *name);
        let confirms: Vec<_> = lab.0.timeline().events().iter().filter(|it| is_confirm(&it.kind)).collect();
        assert_eq!(confirms.len(), 100);
        confirms[99].at.0
    });
    assert!((9..=11).contains(&(each / batches)) && window < batches, "{each} {batches} {window}");
    assert_eq!(lab.fates(), "300 done");
}

#[test]
fn one_by_one_has_committed_about_ten_when_batches_reaches_a_hundred() {
    let mut lab = open("publisher-confirms");
    lab.finish();
    let bodies = lab.0.timeline().events().iter().filter_map(|event| match &event.kind {
        EventKind::Committed { message, .. } => Some(message.body.text().to_string()),
        _ => None,
    });
    let slow = bodies.take_while(|it| it != "batches 100").filter(|it| it.starts_with("one-by-one")).count();
    assert!((9..=11).contains(&slow), "{slow}");
}

#[test]
fn a_stream_is_read_again_from_the_start() {
    let mut lab = open("stream-hello-world");
    assert_eq!(lab.publish("sender", 3).run(2000).worked("receiver"), 3);
    assert_eq!(lab.press("crash", "receiver").press("restart", "receiver").run(2000).worked("receiver"), 6);
}

#[test]
fn only_the_reader_that_keeps_its_offset_goes_on_where_it_stopped() {
    let mut lab = open("stream-offsets");
    lab.run(2600);
    for reader in ["keeps-offset", "starts-over"] {
        lab.press("crash", reader).press("restart", reader);
    }
    lab.run(1100);
    assert_eq!(lab.bodies("keeps-offset"), ["Event 1", "Event 2", "Event 3", "Event 4"]);
    assert_eq!(lab.bodies("starts-over")[2..5], ["Event 3", "Event 1", "Event 2"]);
}
