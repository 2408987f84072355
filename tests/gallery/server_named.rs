//! Server-named queues, on the boards that have them.

use serde_json::json;
use warren::check::{Bounds, Finding, check, cures};
use warren::convert::code::{Client, Project};
use warren::convert::definitions::{Export, ExportOptions, export};
use warren::scenario::{EdgeKind, FaultKind, NodeId, NodeKind, Scenario};
use warren::sim::{Edit, EditError};

use crate::lab::Lab;
use crate::{board, open, open_changed};

fn node(kind: NodeKind, name: &str) -> NodeId {
    kind.named(&name.into())
}

fn edit_of(lab: &Lab, change: impl FnOnce(&mut Scenario)) -> Edit {
    let mut scenario = Scenario::clone(&lab.0.document());
    change(&mut scenario);
    scenario.into()
}

fn recreate(lab: &mut Lab, change: impl FnOnce(&mut Scenario)) {
    lab.0.edit(Edit { recreate: true, ..edit_of(lab, change) }).unwrap();
}

#[test]
fn a_silently_lost_connection_does_not_lock_its_client_out() {
    let fault =
        json!({"at_ms": 100, "kind": "consumer-disconnect", "target": "file", "recover_after_ms": 1000});
    let mut lab =
        open_changed("publish-subscribe", |it| it.faults.push(serde_json::from_value(fault).unwrap()));
    let first = lab.server_name("file-queue");
    let second = lab.run(200).publish("emitter", 1).run(2000).publish("emitter", 1).server_name("file-queue");
    assert!(second.is_some() && second != first);
    // The end of the old connection does not take the new queue along.
    lab.finish();
    assert_eq!(lab.publish("emitter", 1).bodies("file"), ["Log line 2", "Log line 3"]);
    assert_eq!((lab.server_name("file-queue"), lab.ledger().lost), (second, 1));
}

#[test]
fn the_default_exchange_and_policies_know_only_the_servers_name() {
    let policy = |pattern| json!({"name": "cap", "pattern": pattern, "definition": {"max-length": 7}});
    for (pattern, limit) in [(r"^amq\.gen-", Some(7)), ("^file-queue$", None)] {
        let lab = open_changed("publish-subscribe", |it| {
            it.policies.push(serde_json::from_value(policy(pattern)).unwrap())
        });
        assert_eq!(lab.world().broker().query_settings("file-queue").unwrap().max_length, limit);
    }
    let mut lab = open_changed("publish-subscribe", |it| {
        (it.publishers[0].exchange, it.publishers[0].routing_key) =
            ("".into(), "{{file|screen}}-queue".into());
    });
    assert_eq!(lab.publish("emitter", 1).fates(), "1 lost");
}

#[test]
fn a_board_that_shares_one_or_sends_to_it_by_name_is_refused() {
    let refusal = |change: fn(&mut Scenario)| {
        let mut board = board("rpc");
        change(&mut board);
        board.validate().unwrap_err().to_string()
    };
    let start = "queues[1].server_named: the server names the queue replies,";
    assert_eq!(
        refusal(|it| it.consumers[0].queues.push("replies".into())),
        format!("{start} so the publisher client and the consumer server cannot share it; give each its own")
    );
    assert_eq!(
        refusal(|it| it.publishers[0].routing_key = "replies".into()),
        format!("{start} so the publisher client cannot send to it by name; bind it to an exchange")
    );
    assert_eq!(
        refusal(|it| it.queues[1].exclusive = false),
        format!("{start} and on a board such a queue must be exclusive too")
    );
    let mut fleet = board("routing");
    fleet.consumers[0].instances = 2;
    assert!(fleet.validate().unwrap_err().to_string().contains("the instances of file cannot share it"));
}

#[test]
fn the_copy_of_a_client_has_a_queue_of_its_own() {
    let mut lab = open("publish-subscribe");
    lab.0.edit(edit_of(&lab, |it| _ = it.duplicate(&node(NodeKind::Consumer, "file")))).unwrap();
    assert_eq!(lab.publish("emitter", 1).run(200).fates(), "3 done");

    let mut lab = open("rpc");
    lab.0.edit(edit_of(&lab, |it| _ = it.duplicate(&node(NodeKind::Publisher, "client")))).unwrap();
    lab.publish("client", 1).publish("client-2", 2).finish();
    assert_eq!(["client", "client-2"].map(|name| lab.received(name).len()), [1, 2]);
}

#[test]
fn a_reply_queue_is_unwired_and_wired_again_while_the_board_runs() {
    let mut lab = open("rpc");
    recreate(&mut lab, |it| {
        let wire =
            it.edges().into_iter().find(|it| it.kind == EdgeKind::Reply && it.to.kind == NodeKind::Publisher);
        it.disconnect(&wire.unwrap()).unwrap();
    });
    assert!(lab.world().queue("replies", 0).is_none());
    recreate(&mut lab, |it| {
        it.connect(&node(NodeKind::Queue, "replies"), &node(NodeKind::Publisher, "client")).unwrap()
    });
    assert_eq!(lab.publish("client", 1).run(5000).bodies("client"), ["832040"]);
}

#[test]
fn changing_who_names_a_queue_asks_to_declare_it_again() {
    let mut lab = open("publish-subscribe");
    lab.publish("emitter", 1);
    for server_named in [false, true] {
        let change = edit_of(&lab, |it| it.queues[0].server_named = server_named);
        assert!(matches!(lab.0.edit(change.clone()), Err(EditError::NeedsRecreate { .. })));
        lab.0.edit(Edit { recreate: true, ..change }).unwrap();
        assert_eq!(lab.publish("emitter", 1).server_name("file-queue").is_some(), server_named);
    }
    assert_eq!(lab.bodies("file"), ["Log line 1", "Log line 2", "Log line 3"]);
}

#[test]
fn a_requester_listens_again_after_a_rename_and_after_any_fault() {
    let mut lab = open("rpc");
    let queue = node(NodeKind::Queue, "replies");
    let edit = edit_of(lab.publish("client", 1), |it| it.rename(&queue, &"answers".into()));
    lab.0.edit(Edit { renamed: Some((queue, "answers".into())), ..edit }).unwrap();
    assert_eq!(lab.run(5000).bodies("client").len(), 1);
    for seed in 0..20 {
        let mut lab = open_changed("rpc", |it| {
            (it.seed, it.publishers[0].count, it.consumers[0].work_ms) = (seed, Some(30), 50);
            it.chaos = serde_json::from_value(json!({"every_ms": 300, "count": 8})).unwrap();
        });
        lab.finish();
        let answered = lab.received("client").len();
        lab.publish("client", 1).finish();
        assert_eq!((lab.received("client").len(), lab.ledger().waiting), (answered + 1, 0), "seed {seed}");
    }
}

#[test]
fn the_checker_finds_that_a_queue_goes_with_its_client() {
    let found = |board: &Scenario, faults: &[FaultKind]| {
        let bounds = Bounds { faults: faults.to_vec(), ..Bounds::default() };
        let report = check(board, &bounds, &mut |_| {}).unwrap();
        assert!(report.complete);
        Vec::from_iter(Finding::ALL.into_iter().filter(|finding| report.run(*finding).is_some()))
    };
    let subscribers = board("publish-subscribe");
    assert_eq!(found(&subscribers, &[]), []);
    let mut named = subscribers.clone();
    named.queues.iter_mut().for_each(|queue| queue.server_named = false);
    let [own, named] = [subscribers, named].map(|board| found(&board, &[FaultKind::ConsumerCrash]));
    assert!(own.contains(&Finding::Loss) && own == named, "{own:?} {named:?}");
    // Every request is safe, so what is lost is a reply.
    let mut rpc = board("rpc");
    (rpc.publishers[0].confirms, rpc.publishers[0].outbox) = (warren::scenario::Confirms::Each, true);
    assert_eq!(found(&rpc, &[]), []);
    assert!(found(&rpc, &[FaultKind::PublisherCrash]).contains(&Finding::Loss));
}

#[test]
fn the_cure_for_a_subscribers_loss_is_a_queue_with_a_name() {
    let mut board = board("publish-subscribe");
    board.delete(&node(NodeKind::Consumer, "screen"));
    board.delete(&node(NodeKind::Queue, "screen-queue"));
    let bounds = Bounds { faults: vec![FaultKind::ConsumerCrash], ..Bounds::default() };
    let cures = cures(&board, &bounds, Finding::Loss, &mut |_| {}).unwrap();
    assert!(!cures.is_empty() && cures.iter().all(|cure| !cure.scenario.has_server_named()));
}

#[test]
fn an_export_says_that_it_leaves_one_out() {
    let Export { text, left_out, .. } = export(&board("rpc"), &ExportOptions::default());
    assert!(text.contains("rpc_queue") && !text.contains("replies"));
    assert!(left_out.iter().any(|line| line.starts_with("The queue replies")), "{left_out:?}");
}

/// tests/sdk/short-code.test.js runs such programs.
#[test]
fn generated_code_never_uses_the_cards_label_as_a_name() {
    for client in Client::ALL {
        for (id, label) in [("routing", "-queue"), ("rpc", "replies")] {
            let board = board(id);
            let project = Project::new(&board, client);
            for file in project.files().into_iter().chain(project.short_files()) {
                assert!(
                    !file.text.contains(&format!("{label}'")) && !file.text.contains(&format!("{label}\"")),
                    "{}",
                    file.text
                );
            }
        }
        let rpc = board("rpc");
        let full = Project::new(&rpc, client).program(&node(NodeKind::Publisher, "client")).unwrap().text;
        assert!(full.contains("Unlike the board, it uses direct reply-to"), "{full}");
    }
}
