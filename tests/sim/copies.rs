//! With a fanout and dead letters, what is shown of a job is the copy that was pointed at.

use serde_json::json;
use warren::present::inspect::{latest_form, listed};
use warren::sim::{Count, JobNo};

use crate::lab::Lab;

/// One job, which waits in `audit`, and has expired from `emails` into `dead`.
fn fanned_out() -> Lab {
    let arguments =
        json!({"x-message-ttl": 100, "x-dead-letter-exchange": "", "x-dead-letter-routing-key": "dead"});
    let bindings = ["emails", "audit"]
        .map(|queue| json!({"source": "orders", "destination": queue, "routing_key": "#"}));
    let queues = json!([{"name": "emails", "arguments": arguments}, {"name": "audit"}, {"name": "dead"}]);
    let mut lab =
        Lab::new(json!({"shop": {"count": 1}, "queues": queues, "bindings": bindings, "consumers": []}));
    lab.run(500);
    lab
}

/// Its routing key, and whether it has `x-death`.
fn shown(lab: &mut Lab, queue: &str) -> (String, bool) {
    let past = lab.timeline().journey(JobNo(1));
    let message = latest_form(lab.world().broker(), &past, Some(&queue.into())).unwrap().message;
    (
        message.routing_key.to_string(),
        message.properties.headers.as_ref().is_some_and(|it| it.contains_key("x-death")),
    )
}

#[test]
fn each_queue_shows_its_own_copy_before_and_after_a_get_or_a_purge() {
    for action in ["get", "purge"] {
        let mut lab = fanned_out();
        for _ in 0..2 {
            assert_eq!(shown(&mut lab, "audit"), ("order.placed".into(), false));
            assert_eq!(shown(&mut lab, "dead"), ("dead".into(), true));
            lab.press(action, "dead").press(action, "audit");
        }
    }
}

#[test]
fn the_list_behind_a_count_says_where_each_copy_is() {
    let lab = fanned_out();
    let places = |count| {
        let jobs = lab.world().jobs(count, 10);
        jobs.iter().flat_map(|job| listed(job, count)).map(|line| line.place).collect::<Vec<_>>()
    };
    assert_eq!(places(Count::Waiting), ["audit", "dead, from emails"]);
    assert_eq!(places(Count::Published), ["2 queues"]);
}
