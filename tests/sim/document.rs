//! Time never changes the document, and no change drops a message unasked.

use proptest::prelude::*;
use serde_json::json;
use warren::broker::{FieldValue, Millis};
use warren::scenario::{AckMode, NodeKind, Scenario};
use warren::sim::{Action, Change, Edit, EditError, Playground, Run, Verb, same_design};

use crate::designs::seeded;
use crate::lab::Lab;

fn edit_of(lab: &Lab, change: impl FnOnce(&mut Scenario)) -> Edit {
    let mut scenario = (*lab.0.document()).clone();
    change(&mut scenario);
    scenario.into()
}

fn agree_to(lab: &mut Lab, change: impl FnOnce(&mut Scenario)) -> &mut Lab {
    lab.0.edit(Edit { recreate: true, ..edit_of(lab, change) }).unwrap();
    lab
}

fn add_queue(scenario: &mut Scenario) {
    scenario.add_node(NodeKind::Queue, None);
}

fn delete_emails(scenario: &mut Scenario) {
    scenario.delete(&NodeKind::Queue.named(&"emails".into()));
}

fn set_argument(name: &'static str, value: i64) -> impl FnOnce(&mut Scenario) {
    move |scenario| _ = scenario.queues[0].arguments.insert(name.into(), FieldValue::Int(value))
}

fn reopened(lab: &Lab) -> Lab {
    let (base, run) = lab.0.moment();
    let run: Run = serde_json::from_str(&serde_json::to_string(&run).unwrap()).unwrap();
    let mut reopened = Lab::of(base);
    reopened.0.replay(&run).unwrap();
    reopened
}

#[test]
fn acting_before_an_edit_keeps_the_design() {
    let mut lab = Lab::new(json!({"ann": {"ack": "by-hand"}}));
    lab.press("publish", "shop");
    let design = agree_to(&mut lab, add_queue).0.document();
    lab.0.seek(Millis(20));
    assert!(lab.0.is_before_an_edit() && lab.world().queue("queue-1", 0).is_none());
    lab.press("ack", "ann");
    assert_eq!((lab.0.document(), lab.fates()), (design, "1 done".into()));
    assert!(!lab.0.is_before_an_edit() && lab.world().queue("queue-1", 0).is_some());
}

#[test]
fn acting_before_a_deletion_asks_if_the_queue_still_had_messages_then() {
    let mut lab = Lab::new(json!({"consumers": []}));
    lab.press("publish", "shop").press("purge", "emails");
    agree_to(&mut lab, delete_emails).0.seek(Millis(40));
    let publish = Change::Act(Action::new(Verb::Publish, "shop"));
    let question = EditError::DropsMessages { messages: 1, queue: Some("emails".into()) };
    assert_eq!((lab.0.attempt(publish.clone()), lab.depth("emails")), (Err(question), (1, 0)));
    lab.0.insist(publish).unwrap();
    assert_eq!(lab.ledger().published, 2);
}

#[test]
fn acting_before_a_recreation_asks_even_for_messages_that_are_still_being_stored() {
    let mut lab = Lab::new(json!({
        "shop": {"count": 2, "every_ms": 0, "confirms": "async"},
        "emails": {"arguments": {"x-queue-type": "quorum"}},
    }));
    agree_to(lab.run(500), set_argument("x-max-length", 9)).0.seek(Millis(7));
    let question = EditError::DropsMessages { messages: 2, queue: Some("emails".into()) };
    assert_eq!(lab.0.attempt(Change::Act(Action::new(Verb::Publish, "shop"))), Err(question));
}

#[test]
fn a_link_to_a_moment_before_an_edit_opens_at_that_moment_with_the_design() {
    let mut lab = Lab::new(json!({"shop": {"count": 3}, "consumers": []}));
    agree_to(lab.run(500), delete_emails).0.seek(Millis(400));
    let mut reopened = reopened(&lab);
    assert_eq!((reopened.0.document(), reopened.fates()), (lab.0.document(), "3 waiting".into()));
    assert_eq!(reopened.run(200).fates(), "3 discarded");
}

#[test]
fn a_run_that_stops_matching_still_opens_with_its_last_design() {
    let mut lab = Lab::new(json!({"ann": {"ack": "by-hand"}}));
    lab.press("publish", "shop").press("ack", "ann");
    let (base, mut run) = agree_to(&mut lab, add_queue).0.moment();
    run.moves[1].ledger = Some(0);
    let mut reopened = Lab::of(base);
    assert_eq!(reopened.0.replay(&run).unwrap_err().moves_made, 1);
    assert_eq!(reopened.0.document(), lab.0.document());
    assert!(reopened.run(1).world().queue("queue-1", 0).is_some());
}

#[test]
fn nothing_passes_the_floor() {
    let mut lab = Lab::new(json!({"consumers": []}));
    agree_to(lab.press("publish", "shop"), add_queue).run(25).0.set_floor();
    let (floor, digest) = (lab.timeline().playhead(), lab.timeline().digest());
    let ways_back: [fn(&mut Playground); 5] = [
        |it| it.seek(Millis(0)),
        |it| it.seek_step(1),
        |it| (0..20).for_each(|_| it.timeline_mut().step_back()),
        Playground::reset,
        |it| (0..20).for_each(|_| it.insist(Change::Undo).unwrap()),
    ];
    for (index, go_back) in ways_back.into_iter().enumerate() {
        go_back(&mut lab.press("publish", "shop").0);
        let here = lab.timeline().playhead();
        if index < 4 {
            assert_eq!((here, lab.timeline().digest()), (floor, digest), "way {index}");
        }
        assert!(here.step >= floor.step && here.at >= floor.at && lab.0.document().queues.len() == 2);
    }
}

#[test]
fn reset_to_a_floor_keeps_later_edits() {
    let mut lab = Lab::new(json!({"consumers": []}));
    lab.press("publish", "shop").0.set_floor();
    agree_to(lab.press("publish", "shop"), add_queue).0.reset();
    assert_eq!((lab.world().now(), lab.depth("emails"), lab.depth("queue-1")), (Millis(50), (1, 0), (0, 0)));
}

#[test]
fn undoing_a_deletion_brings_the_messages_back_after_the_run_has_gone_on() {
    let mut lab = Lab::new(json!({"shop": {"count": 40}, "consumers": []}));
    assert_eq!(lab.run(2650).depth("emails"), (27, 0));
    agree_to(&mut lab, delete_emails).run(500).0.undo().unwrap();
    assert_eq!((lab.world().now(), lab.fates()), (Millis(3150), "32 waiting".into()));
    lab.run(100);
    assert_eq!(lab.0.redo(), Err(EditError::DropsMessages { messages: 33, queue: Some("emails".into()) }));
}

#[test]
fn undoing_a_recreation_keeps_the_old_messages_and_the_new() {
    let mut lab = Lab::new(json!({"consumers": []}));
    agree_to(lab.press("publish", "shop"), set_argument("x-max-length", 9));
    (0..3).for_each(|_| _ = lab.press("publish", "shop"));
    lab.0.undo().unwrap();
    assert_eq!((lab.fates(), lab.0.document().queues[0].arguments.len()), ("4 waiting".into(), 0));
}

#[test]
fn undo_asks_when_the_old_queue_has_no_room_for_the_new_messages() {
    let mut lab = Lab::new(json!({"emails": {"arguments": {"x-max-length": 1}}, "consumers": []}));
    agree_to(lab.press("publish", "shop"), set_argument("x-max-length", 9));
    (0..3).for_each(|_| _ = lab.press("publish", "shop"));
    assert_eq!(
        (lab.0.undo(), lab.depth("emails")),
        (Err(EditError::LeavesRun { for_time: Millis(50) }), (3, 0))
    );
    lab.0.insist(Change::Undo).unwrap();
    assert_eq!(lab.fates(), "1 waiting");
    lab.0.redo().unwrap();
    assert_eq!(lab.depth("emails"), (3, 0));
}

#[test]
fn an_edit_that_drops_messages_in_any_way_asks_first() {
    let mut lab =
        Lab::new(json!({"shop": {"count": 4, "every_ms": 0}, "ann": {"ack": "auto", "work_ms": 1000}}));
    let lost_with_consumer = edit_of(lab.run(100), |it| it.consumers.clear());
    assert_eq!(lab.0.edit(lost_with_consumer), Err(EditError::DropsMessages { messages: 4, queue: None }));

    let mut lab = Lab::new(json!({"shop": {"count": 4, "every_ms": 0}, "consumers": []}));
    let emails = NodeKind::Queue.named(&"emails".into());
    let renamed_in_source = edit_of(lab.run(100), |it| it.rename(&emails, &"mail".into()));
    let question = EditError::DropsMessages { messages: 4, queue: Some("emails".into()) };
    assert_eq!((lab.0.edit(renamed_in_source), lab.fates()), (Err(question), "4 waiting".into()));
}

#[test]
fn a_rename_that_would_change_the_run_asks_before_it_drops_the_messages() {
    let policies = json!([{"name": "cap", "pattern": "^emails$", "definition": {"max-length": 2}}]);
    let mut lab =
        Lab::new(json!({"shop": {"count": 4, "every_ms": 0}, "consumers": [], "policies": policies}));
    let emails = NodeKind::Queue.named(&"emails".into());
    let edit = edit_of(lab.run(100), |it| it.rename(&emails, &"mail".into()));
    let outcome = lab.0.edit(Edit { renamed: Some((emails, "mail".into())), ..edit });
    assert_eq!(outcome, Err(EditError::DropsMessages { messages: 2, queue: Some("emails".into()) }));
    assert_eq!((lab.depth("emails"), lab.0.can_undo()), ((2, 0), false));
}

fn random_edit(lab: &Lab, kind: u8, number: u64) -> Edit {
    let nodes = lab.0.document().nodes();
    let node = nodes.get(number as usize % nodes.len().max(1)).cloned();
    let name = format!("name-{number}");
    let renamed = node.clone().filter(|node| kind >= 7 && lab.0.document().check_name(node, &name).is_ok());
    let edit = edit_of(lab, |scenario| match (kind, &node) {
        (0, _) => scenario.title = name.clone(),
        (1, Some(node)) => scenario.delete(node),
        (2, _) if !scenario.queues.is_empty() => {
            set_argument("x-max-length", 1 + number as i64 % 5)(scenario)
        }
        (3, _) if !scenario.consumers.is_empty() => {
            scenario.consumers[0].ack =
                [AckMode::Auto, AckMode::ByHand, AckMode::AfterWork][number as usize % 3];
        }
        (7.., _) => renamed.iter().for_each(|node| scenario.rename(node, &name.as_str().into())),
        _ => {
            let kinds = [NodeKind::Queue, NodeKind::Consumer, NodeKind::Publisher];
            scenario.add_node(kinds[number as usize % 3], node.as_ref());
        }
    });
    // Kind 7 is a rename as Edit source makes it, with no word of what the old name was.
    Edit { renamed: renamed.filter(|_| kind > 7).map(|node| (node, name.into())), ..edit }
}

fn random_action(lab: &Lab, number: u64) -> Option<Action> {
    let nodes = lab.0.document().nodes();
    let node =
        nodes.iter().cycle().take(40).skip(number as usize % 8).find(|it| it.kind != NodeKind::Exchange)?;
    let verb = match node.kind {
        NodeKind::Consumer => [Verb::Ack, Verb::Nack, Verb::Crash, Verb::Restart][number as usize / 8 % 4],
        NodeKind::Queue => Verb::Get,
        _ => Verb::Publish,
    };
    Some(Action::new(verb, node.name.clone()))
}

/// What undo will bring back.
struct Earlier {
    document: Scenario,
    /// For an edit: how many messages it dropped, and the step from which on that is so.
    dropped: Option<(u64, u64)>,
}

struct Model {
    document: Scenario,
    undos: Vec<Earlier>,
    redos: Vec<Earlier>,
}

impl Model {
    fn changed(&mut self, document: Scenario, dropped: Option<(u64, u64)>) {
        self.undos.push(Earlier { document: std::mem::replace(&mut self.document, document), dropped });
        self.redos.clear();
    }

    /// Makes the change, with a yes to any question if `says_yes`.
    fn make(&mut self, lab: &mut Lab, change: Change, says_yes: bool) {
        let gone = |lab: &Lab| lab.ledger().discarded + lab.ledger().lost;
        let (was_gone, was_past) = (gone(lab), lab.timeline().is_in_the_past());
        let (digest, step) = (lab.timeline().digest(), lab.timeline().step_count());
        let answer = lab.0.attempt(change.clone());
        if answer.is_err() {
            assert_eq!((lab.timeline().digest(), &*lab.0.document()), (digest, &self.document));
            if !says_yes || lab.0.insist(change.clone()).is_err() {
                return;
            }
        }
        assert_eq!(lab.0.finish(), None);
        let dropped = gone(lab).saturating_sub(was_gone);
        let made = (dropped, lab.timeline().step_count());
        match change {
            Change::Act(_) if was_past => self.changed(self.document.clone(), None),
            Change::Edit(edit) if edit.scenario != self.document => {
                assert!(answer.is_err() || dropped == 0, "an edit dropped {dropped} unasked");
                self.changed(edit.scenario, Some(made));
            }
            Change::Act(_) | Change::Edit(_) => {}
            Change::Undo | Change::Redo => {
                let (from, to) = match change {
                    Change::Undo => (&mut self.undos, &mut self.redos),
                    _ => (&mut self.redos, &mut self.undos),
                };
                let Some(earlier) = from.pop() else { return };
                if let Some((by_edit, _)) = earlier.dropped.filter(|(_, since)| step >= *since)
                    && change == Change::Undo
                    && answer.is_ok()
                {
                    assert!(gone(lab) + by_edit <= was_gone, "undo did not bring back {by_edit} messages");
                }
                let document = std::mem::replace(&mut self.document, earlier.document);
                to.push(Earlier { document, dropped: earlier.dropped.map(|_| made) });
            }
        }
    }
}

proptest! {
    #![proptest_config(seeded(30))]

    #[test]
    fn whatever_is_done_the_document_is_the_edits_not_undone_and_no_message_goes_unasked(
        count in 0..30u64,
        turns in prop::collection::vec((0..16u8, 0..10u8, 0..1000u64, any::<bool>()), 40),
    ) {
        let mut lab = Lab::new(json!({"shop": {"count": count, "every_ms": 20}, "ann": {"ack": "by-hand"}}));
        let first = (*lab.0.document()).clone();
        let mut model = Model { document: first.clone(), undos: Vec::new(), redos: Vec::new() };
        for (turn, kind, number, says_yes) in turns {
            let change = match turn {
                0..4 => Some(Change::Edit(Box::new(random_edit(&lab, kind, number)))),
                4..7 => random_action(&lab, number).map(Change::Act),
                7..10 => Some(Change::Undo),
                10 => Some(Change::Redo),
                _ => None,
            };
            let (now, step) = (lab.world().now().0, lab.timeline().step_count());
            match (change, turn) {
                (Some(change), _) => model.make(&mut lab, change, says_yes),
                (_, 11) => lab.0.seek(Millis(now * number / 1000)),
                (_, 12) => lab.0.seek_step(step.saturating_sub(1)),
                (_, 13) if says_yes => {
                    if step > 0 || !lab.timeline().later_moves().is_empty() {
                        model.changed(model.document.clone(), None);
                    }
                    lab.0.reset();
                }
                _ => _ = lab.run(number / 5),
            }
            prop_assert_eq!(&*lab.0.document(), &model.document);
            prop_assert_eq!((lab.0.can_undo(), lab.0.can_redo()), (!model.undos.is_empty(), !model.redos.is_empty()));
            let mut reopened = reopened(&lab);
            prop_assert_eq!((&*reopened.0.document(), reopened.ledger()), (&model.document, lab.ledger()));
            reopened.finish();
            prop_assert!(same_design(reopened.world().scenario(), &model.document));
        }
        while lab.0.can_undo() {
            lab.0.insist(Change::Undo).unwrap();
        }
        prop_assert_eq!(&*lab.0.document(), &first);
    }
}
