use serde_json::json;
use warren::broker::FieldValue;
use warren::scenario::{AckMode, NodeKind, Scenario};
use warren::sim::{Edit, EditError};

use crate::lab::Lab;

/// `ann` holds one message and two more are ready.
fn busy() -> Lab {
    let mut lab = Lab::new(json!({"shop": {"count": 3, "every_ms": 0}, "ann": {"ack": "by-hand"}}));
    lab.run(100);
    lab
}

fn draft(lab: &Lab, change: impl FnOnce(&mut Scenario)) -> Edit {
    let mut scenario = (*lab.0.document()).clone();
    change(&mut scenario);
    scenario.into()
}

fn edit(lab: &mut Lab, change: impl FnOnce(&mut Scenario)) -> &mut Lab {
    lab.0.edit(draft(lab, change)).unwrap();
    lab
}

#[test]
fn changing_a_consumer_keeps_what_it_holds() {
    let mut lab = busy();
    assert_eq!(
        edit(&mut lab, |it| it.consumers[0].prefetch = 5).run(50).held_by("ann"),
        ["shop-1", "shop-2", "shop-3"]
    );
    assert_eq!(
        edit(&mut lab, |it| it.consumers[0].ack = AckMode::AfterWork).run(150).fates(),
        "1 done, 2 waiting"
    );
    assert_eq!(
        edit(&mut lab, |it| it.consumers[0].ack = AckMode::ByHand).run(1000).held_by("ann"),
        ["shop-2", "shop-3"]
    );
}

#[test]
fn deleting_a_consumer_sends_its_messages_back() {
    assert_eq!(edit(&mut busy(), |it| it.consumers.clear()).depth("emails"), (3, 0));
}

#[test]
fn changed_queue_arguments_are_refused_in_rabbitmqs_words_until_recreated() {
    let mut lab = busy();
    let change =
        draft(&lab, |it| _ = it.queues[0].arguments.insert("x-max-length".into(), FieldValue::Int(5)));
    let Err(EditError::NeedsRecreate { node, reply_text, messages }) = lab.0.edit(change.clone()) else {
        panic!()
    };
    assert_eq!((node.to_string(), messages, lab.depth("emails")), ("queue emails".into(), 3, (2, 1)));
    assert!(
        reply_text.starts_with("PRECONDITION_FAILED - inequivalent arg 'x-max-length' for queue 'emails'")
    );
    lab.0.edit(Edit { recreate: true, ..change }).unwrap();
    lab.press("ack", "ann").press("publish", "shop");
    assert_eq!(
        (lab.held_by("ann"), lab.fates()),
        (vec!["shop-4".into()], "1 done, 1 waiting, 2 discarded".into())
    );
}

#[test]
fn a_renamed_node_keeps_its_messages() {
    let mut lab = busy();
    lab.act(json!({"action": "nack", "target": "ann", "job": "shop-1"}));
    for (kind, from, to) in [
        (NodeKind::Queue, "emails", "mail"),
        (NodeKind::Consumer, "ann", "amy"),
        (NodeKind::Publisher, "shop", "till"),
    ] {
        let node = kind.named(&from.into());
        let change = draft(&lab, |it| it.rename(&node, &to.into()));
        lab.0.edit(Edit { renamed: Some((node, to.into())), ..change }).unwrap();
    }
    assert_eq!((lab.held_by("amy"), lab.depth("mail")), (vec!["till-1 redelivered".into()], (2, 1)));
    lab.press("ack", "amy");
    (0..3).for_each(|_| lab.0.undo().unwrap());
    assert_eq!((lab.held_by("ann"), lab.depth("emails")), (vec!["shop-2".into()], (1, 1)));
}

#[test]
fn undoing_a_deletion_brings_the_messages_back() {
    let mut lab = busy();
    let deletion = draft(&lab, |it| it.delete(&NodeKind::Queue.named(&"emails".into())));
    lab.0.edit(Edit { recreate: true, ..deletion }).unwrap();
    assert_eq!(lab.fates(), "1 waiting, 2 discarded");
    lab.0.undo().unwrap();
    assert_eq!((lab.fates(), lab.depth("emails")), ("3 waiting".into(), (2, 1)));
    lab.0.redo().unwrap();
    assert_eq!(lab.0.document().queues, []);
}

#[test]
fn keystrokes_in_one_field_are_one_edit_in_the_run_and_one_undo() {
    let mut lab = busy();
    for key in ["o", "or", "ord"] {
        let change = draft(&lab, |it| it.publishers[0].routing_key = key.into());
        lab.0.edit(Edit { merge_key: Some("key".into()), ..change }).unwrap();
        lab.run(10);
    }
    assert_eq!((lab.timeline().run().moves.len(), &*lab.0.document().publishers[0].routing_key), (1, "ord"));
    lab.0.undo().unwrap();
    assert_eq!((&*lab.0.document().publishers[0].routing_key, lab.0.can_undo()), ("order.placed", false));
}

#[test]
fn rewinding_moves_the_run_and_leaves_the_board() {
    let mut lab = busy();
    edit(&mut lab, |it| it.consumers.clear());
    let digest = lab.timeline().digest();
    edit(&mut lab, |it| it.queues[0].position = Some([7, 7]));
    assert_eq!(lab.timeline().digest(), digest);
    lab.timeline().step_back();
    let board = lab.0.document();
    assert_eq!((board.consumers.len(), board.queues[0].position), (0, Some([7, 7])));
    assert_eq!((lab.held_by("ann"), lab.0.is_before_an_edit()), (vec!["shop-1".into()], true));
}
