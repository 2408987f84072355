use serde_json::json;
use warren::present::board::cards::consumer::{Inside, condition, status};
use warren::present::board::cards::queue::{Replicas, Shelf, foot};
use warren::present::board::cards::{Live, NodeView};
use warren::present::board::viewport::Detail;
use warren::scenario::NodeKind;

use crate::lab::Lab;

#[test]
fn a_queue_shows_its_limits_its_countdowns_and_as_many_messages_as_fit() {
    let arguments = json!({"x-queue-type": "quorum", "x-message-ttl": 5000, "x-max-length": 20});
    let mut lab = Lab::new(
        json!({"shop": {"count": 7, "burst": 7}, "emails": {"arguments": arguments}, "consumers": []}),
    );
    let world = lab.run(1000).world();
    let view = world.queue("emails", 3).unwrap();
    assert_eq!(foot(&view.status, world.broker().query_settings("emails")).1, "max 20 · TTL 5 s");

    let shelf = |width| Shelf::new(view.status.ready, "ready", &view.ready, width, world.now());
    assert_eq!(
        (&*shelf(200).count, shelf(200).chips.len(), shelf(200).rest.as_deref()),
        ("7 ready", 2, Some("+5"))
    );
    assert_eq!(shelf(10).chips.len(), 1);
    assert_eq!(
        shelf(200).chips[0].notes,
        [("4.1s".into(), "Time to live: how long this message may still wait before it expires.")]
    );
}

#[test]
fn a_quorum_queue_with_one_replica_says_that_it_has_stalled() {
    let mut lab = Lab::new(json!({"emails": {"arguments": {"x-queue-type": "quorum"}}}));
    let status = lab
        .press("replica-down", "emails")
        .press("replica-down", "emails")
        .world()
        .queue("emails", 0)
        .unwrap()
        .status;
    assert_eq!(foot(&status, None).1, "stalled: no majority");
    assert_eq!(Replicas::new(status.replicas_up.unwrap()).dots, "●○○");
}

#[test]
fn a_consumer_shows_its_work_and_then_what_it_died_with() {
    let mut lab = Lab::new(json!({"shop": {"count": 1}, "ann": {"work_ms": 1000}}));
    let ann = lab.0.document().consumers[0].clone();
    let view = lab.run(600).world().consumer("ann", 12).unwrap();
    assert!(matches!(
        Inside::new(&ann, &view, lab.world().now()),
        Inside::AtWork { percent: 50..60, more: 0, .. }
    ));
    assert_eq!(
        (condition(&ann, &view), &*status(&ann, &view, 150, false)),
        ("acks after work", "1 of prefetch 1 · 0 done")
    );

    let view = lab.press("crash", "ann").world().consumer("ann", 12).unwrap();
    let Inside::Down(outage) = Inside::new(&ann, &view, lab.world().now()) else { panic!("it is down") };
    assert_eq!(outage.explanation, "It died holding message 1, with the work not done.");
}

#[test]
fn a_card_that_is_added_later_is_drawn_idle() {
    let mut lab = Lab::new(json!({"shop": {"count": 1}}));
    let mut scenario = (*lab.run(500).0.document()).clone();
    let kinds = [NodeKind::Publisher, NodeKind::Exchange, NodeKind::Queue, NodeKind::Consumer];
    let added = kinds.map(|kind| scenario.add_node(kind, None));
    lab.0.edit(scenario.into()).unwrap();
    let cards = |lab: &Lab| added.each_ref().map(|node| Live::of(&lab.0, node, Detail::Full));
    assert!(cards(&lab).iter().all(|card| !card.comes_later));

    lab.timeline().seek_step(2);
    let cards = cards(&lab);
    assert!(cards.iter().all(|card| card.comes_later));
    assert_eq!(
        cards.each_ref().map(Live::brief),
        [Some("0 sent".into()), None, Some("0 ready".into()), Some("0 done".into())]
    );
    let shop = Live::of(&lab.0, &NodeKind::Publisher.named(&"shop".into()), Detail::Full);
    assert!(!shop.comes_later && matches!(shop.view, Some(NodeView::Publisher(view)) if view.committed == 1));
}
