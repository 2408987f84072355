use serde_json::json;
use warren::broker::Millis;

use crate::lab::Lab;

fn received(lab: &Lab, consumer: &str) -> Vec<String> {
    let receipts = lab.world().consumer(consumer, 0).unwrap().received;
    let words = receipts.iter().map(|it| {
        let body = it.body.as_ref().map_or_else(|size| format!("{size} bytes"), |body| body.text().into());
        format!("{}{}", body, if it.redelivered { " again" } else { "" })
    });
    words.collect()
}

#[test]
fn a_consumer_lists_its_latest_deliveries_and_rewinding_takes_them_back() {
    let mut lab = Lab::new(json!({"shop": {"count": 5, "every_ms": 1000}}));
    lab.run(10_000);
    assert_eq!(received(&lab, "ann"), ["job 5", "job 4", "job 3"]);
    lab.timeline().seek(Millis(1500));
    assert_eq!(received(&lab, "ann"), ["job 2", "job 1"]);
}

#[test]
fn the_list_outlasts_a_crash_and_marks_a_redelivery() {
    let mut lab = Lab::new(json!({"ann": {"ack": "by-hand"}}));
    lab.press("publish", "shop").press("crash", "ann").press("restart", "ann");
    assert_eq!(received(&lab, "ann"), ["job 1 again", "job 1"]);
}

#[test]
fn a_card_with_several_instances_lists_the_latest_of_them_all() {
    let mut lab = Lab::new(json!({"shop": {"count": 7, "every_ms": 1000}, "ann": {"instances": 4}}));
    lab.run(10_000);
    assert_eq!(received(&lab, "ann"), ["job 7", "job 6", "job 5"]);
}

#[test]
fn of_a_large_body_only_the_size_is_kept() {
    let mut lab = Lab::new(json!({"shop": {"count": 1, "body": "x".repeat(5000)}}));
    assert_eq!(received(lab.run(1000), "ann"), ["5000 bytes"]);
}
