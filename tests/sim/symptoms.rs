//! What is said of messages that found no route, and for how long.

use serde_json::json;
use warren::scenario::{NodeId, NodeKind, Scenario};
use warren::sim::Symptom;

use crate::lab::Lab;

fn dropped(count: u64, confirmed: u64) -> Vec<Symptom> {
    vec![Symptom::UnroutableDropped { sender: NodeId::new(NodeKind::Publisher, "shop"), count, confirmed }]
}

fn edit(lab: &mut Lab, change: impl FnOnce(&mut Scenario)) -> Vec<Symptom> {
    let mut design = Scenario::clone(&lab.0.document());
    change(&mut design);
    lab.0.edit(design.into()).unwrap();
    lab.world().symptoms()
}

#[test]
fn only_a_confirm_that_arrived_makes_an_unroutable_message_confirmed() {
    let mut lab = Lab::new(json!({"shop": {"count": 1, "routing_key": "stray", "confirms": "each"}}));
    assert_eq!(lab.run(5).world().symptoms(), dropped(1, 0));
    assert_eq!(lab.run(5).world().symptoms(), dropped(1, 1));

    let mut lab = Lab::new(json!({"shop": {"count": 1, "routing_key": "stray"}}));
    let confirms = |design: &mut Scenario| design.publishers[0].confirms = warren::scenario::Confirms::Each;
    assert_eq!(edit(lab.run(50), confirms), dropped(1, 0));
}

#[test]
fn it_goes_with_a_fix_and_stays_through_other_edits() {
    let stray = || Lab::new(json!({"shop": {"count": 2, "routing_key": "stray"}}));
    assert_eq!(edit(stray().run(500), |design| design.consumers[0].prefetch = 7), dropped(2, 0));
    assert_eq!(edit(stray().run(500), |design| design.bindings[0].routing_key = "#".into()), []);
    assert_eq!(edit(stray().run(500), |design| design.publishers[0].routing_key = "order.a".into()), []);
    assert_eq!(edit(stray().run(500), |design| design.publishers[0].mandatory = true), []);
}

#[test]
fn a_reply_that_reaches_nobody_is_no_matter_of_bindings() {
    let symptoms = |reply_to: &str| {
        let shop = json!({"count": 1, "properties": {"reply_to": reply_to}});
        let faults = json!([{"at_ms": 50, "kind": "publisher-crash", "target": "shop"}]);
        Lab::new(json!({"shop": shop, "ann": {"reply": "ok"}, "faults": faults})).run(500).world().symptoms()
    };
    let replies = |reply_to| [Symptom::RepliesDropped { consumer: "ann".into(), count: 1, reply_to }];
    assert_eq!(symptoms("amq.rabbitmq.reply-to"), replies(None));
    assert_eq!(symptoms("answers"), replies(Some("answers".into())));
}
