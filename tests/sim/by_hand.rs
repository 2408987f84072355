use serde_json::json;
use warren::sim::{Action, Cargo, Health, SendState, Verb};

use crate::lab::Lab;

fn two_workers(prefetch: u16) -> Lab {
    Lab::new(
        json!({"shop": {"confirms": "each"}, "ann": {"ack": "by-hand", "prefetch": prefetch}, "bob": {}}),
    )
}

fn one_worker_holding(jobs: usize) -> Lab {
    let mut lab = Lab::new(json!({"ann": {"ack": "by-hand", "prefetch": 0}}));
    (0..jobs).for_each(|_| _ = lab.press("publish", "shop"));
    lab
}

#[test]
fn crash_before_ack_redelivers_to_the_other_worker() {
    let mut lab = two_workers(1);
    lab.press("publish", "shop");
    assert_eq!(lab.held_by("ann"), ["shop-1"]);
    lab.press("crash", "ann");
    assert_eq!((lab.health("ann"), lab.held_by("bob")), (Health::Crashed, vec!["shop-1 redelivered".into()]));
    lab.press("ack", "bob");
    assert_eq!((lab.fates(), lab.depth("emails")), ("1 done".into(), (0, 0)));
}

#[test]
fn work_then_crash_does_the_job_twice() {
    let mut lab = two_workers(1);
    lab.press("publish", "shop").press("work", "ann").press("crash", "ann").press("ack", "bob");
    assert_eq!(lab.fates(), "1 done, 1 duplicated");
}

#[test]
fn a_publish_and_its_confirm_travel_and_a_crashed_workers_message_travels_back() {
    let mut lab = two_workers(1);
    let flying = |lab: &Lab| {
        let flights = lab.world().flights(10).into_iter();
        flights
            .map(|it| (it.cargo, it.path.iter().map(|node| &*node.name).collect::<Vec<_>>().join(">")))
            .collect::<Vec<_>>()
    };
    let state = |lab: &Lab| lab.world().publisher("shop").unwrap().recent[0].1;
    lab.0.act(Action::new(Verb::Publish, "shop")).unwrap();
    lab.run(1);
    assert_eq!(
        (flying(&lab), state(&lab)),
        (vec![(Cargo::Publish, "shop>orders>emails".into())], SendState::AwaitingConfirm)
    );
    assert_eq!(flying(lab.run(15)), [(Cargo::Confirm, "orders>shop".into())]);
    assert_eq!(state(lab.run(5)), SendState::Confirmed);
    lab.0.act(Action::new(Verb::Crash, "ann")).unwrap();
    assert_eq!(flying(&lab), [(Cargo::Requeue, "ann>emails".into())]);
}

#[test]
fn ack_multiple_finishes_every_earlier_delivery() {
    let mut lab = one_worker_holding(3);
    lab.act(json!({"action": "ack", "target": "ann", "job": "shop-2", "multiple": true}));
    assert_eq!((lab.held_by("ann"), lab.fates()), (vec!["shop-3".into()], "2 done, 1 waiting".into()));
}

#[test]
fn nack_requeues_and_reject_discards_unless_told_otherwise() {
    let mut lab = one_worker_holding(2);
    lab.press("nack", "ann").press("reject", "ann");
    assert_eq!(
        (lab.held_by("ann"), lab.fates()),
        (vec!["shop-1 redelivered".into()], "1 waiting, 1 discarded".into())
    );
    lab.act(json!({"action": "reject", "target": "ann", "requeue": true}));
    lab.act(json!({"action": "nack", "target": "ann", "requeue": false}));
    assert_eq!(lab.fates(), "2 discarded");
}

#[test]
fn acking_twice_or_on_another_channel_brings_a_406_and_sends_the_rest_back() {
    for (mistake, ready) in [("ack-twice", 1), ("ack-on-another-channel", 2)] {
        let mut lab = one_worker_holding(2);
        lab.press(mistake, "ann").run(5000);
        let client = lab.world().consumer("ann", 0).unwrap().client;
        let error = client.error.unwrap();
        assert_eq!(
            (error.reply_code, &*error.reply_text),
            (406, "PRECONDITION_FAILED - unknown delivery tag 1")
        );
        assert_eq!((client.health, lab.depth("emails")), (Health::Closed, (ready, 0)));
        assert_eq!(lab.press("restart", "ann").held_by("ann").len() as u64, ready);
    }
}

#[test]
fn get_reads_one_message_and_purge_discards_the_rest() {
    let mut lab = Lab::new(json!({"shop": {"count": 3, "every_ms": 0}, "consumers": []}));
    lab.run(50).act(json!({"action": "get", "target": "emails", "requeue": true}));
    assert_eq!(lab.fates(), "3 waiting");
    assert_eq!(lab.press("get", "emails").press("purge", "emails").fates(), "1 done, 2 discarded");
}

#[test]
fn an_action_that_does_not_fit_names_its_field_and_changes_nothing() {
    let mut lab = one_worker_holding(1);
    let digest = lab.timeline().digest();
    let mut refusal = |action| lab.0.act(serde_json::from_value(action).unwrap()).unwrap_err().to_string();
    assert_eq!(
        refusal(json!({"action": "ack", "target": "ann", "job": "shop-9"})),
        "job: ann does not hold shop-9"
    );
    assert_eq!(
        refusal(json!({"action": "publish", "target": "ann"})),
        "target: there is no publisher named \"ann\""
    );
    assert_eq!(
        refusal(json!({"action": "replica-down", "target": "emails"})),
        "target: emails has no replicas: only a quorum queue does"
    );
    assert_eq!(lab.timeline().digest(), digest);
}
