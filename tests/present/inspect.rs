use std::rc::Rc;

use serde_json::{Value, json};
use warren::broker::Millis;
use warren::present::charts::charts;
use warren::present::inspect::{Destination, EventFilter, Journey, Level, trial_message};
use warren::scenario::Scenario;
use warren::sim::{Action, JobNo, Timeline, Verb};

fn start(exchange: &str, bindings: Value, count: u64) -> Timeline {
    let scenario = json!({
        "warren": 1,
        "exchanges": [{"name": "orders", "type": exchange}],
        "queues": [{"name": "emails"}, {"name": "audit"}],
        "bindings": bindings,
        "publishers": [{"name": "shop", "exchange": "orders", "routing_key": "order.placed", "count": count}],
        "consumers": [{"name": "ann", "queues": ["emails"], "prefetch": 1}],
    });
    Timeline::new(Rc::new(Scenario::read(&scenario.to_string()).unwrap())).unwrap()
}

fn topic(count: u64) -> Timeline {
    let binding = |to, key| json!({"source": "orders", "destination": to, "routing_key": key});
    start("topic", json!([binding("audit", "refund.*"), binding("emails", "order.#")]), count)
}

fn press(timeline: &mut Timeline, verb: Verb) {
    timeline.seek(timeline.now().after(50));
    timeline.act(Action::new(verb, "ann")).unwrap();
    timeline.seek(timeline.now().after(50));
}

fn explained(timeline: &Timeline, key: &str, headers: &str) -> Vec<String> {
    let (world, (message, _)) = (timeline.world(), trial_message(&"orders".into(), key, headers));
    let found = Destination::of(&message, world.scenario(), world.broker());
    [found.verdict.text()]
        .into_iter()
        .chain(found.attempts.iter().map(|attempt| attempt.why.text()))
        .collect()
}

fn search(timeline: &Timeline, text: &str) -> Vec<String> {
    let filter = EventFilter { text: text.into(), level: Level::Main };
    filter.apply(timeline, false).lines.iter().map(|(_, line)| line.sentence.text()).collect()
}

#[test]
fn a_route_lists_its_matches_first_and_says_why_the_others_missed() {
    assert_eq!(
        explained(&topic(0), "order.placed", ""),
        [
            "order.placed reaches emails.",
            "emails: matched order.#.",
            "audit: no match, as refund.* wants refund where the key has order."
        ]
    );
    let by_headers = json!([{"source": "orders", "destination": "emails", "arguments": {"pages": 1}}]);
    assert_eq!(
        explained(&start("headers", by_headers, 0), "", r#"{"pages": "1"}"#)[1],
        r#"emails: no match, as it wants all of pages=1 and of those the message has pages="1"."#
    );
}

#[test]
fn a_journey_follows_the_run_and_keeps_the_steps_ahead_after_a_rewind() {
    let mut timeline = topic(1);
    timeline.seek(Millis(20));
    let mut journey = Journey::read(&timeline, JobNo(1));
    press(&mut timeline, Verb::Ack);
    journey.follow(&timeline);
    timeline.seek(Millis(1));
    journey.follow(&timeline);
    let steps = journey.steps(&timeline);
    assert_eq!((steps[0].line.tag, steps.last().unwrap().line.tag), ("published", "acked"));
    assert_eq!(steps.iter().map(|step| step.attempts.len()).sum::<usize>(), 2);
}

#[test]
fn events_are_found_by_rabbitmq_s_words_in_any_order() {
    let mut timeline = topic(1);
    press(&mut timeline, Verb::Nack);
    for text in ["redelivered", "Redelivery", "ann redelivered", "basic.deliver  redelivered"] {
        assert!(
            search(&timeline, text).iter().any(|line| line.starts_with("emails gave message 1")),
            "{text}"
        );
    }
    assert_eq!(search(&timeline, "redelivered shop"), Vec::<String>::new());
}

#[test]
fn a_search_for_one_message_does_not_find_longer_numbers() {
    let mut timeline = topic(25);
    timeline.seek(Millis(3000));
    assert_eq!(search(&timeline, "message 2 published"), ["shop published message 2."]);
}

#[test]
fn one_ack_is_one_a_second_at_most() {
    let mut timeline = topic(1);
    timeline.seek(Millis(20));
    timeline.act(Action::new(Verb::Ack, "ann")).unwrap();
    while timeline.step() {}
    let rates = &charts(&[("", &timeline.series("emails"))])[1][0];
    let legend: Vec<_> = rates.lines.iter().map(|line| &*line.legend).collect();
    assert_eq!((legend, &*rates.top), (vec!["publishes: 1/s", "acks: 1/s", "redeliveries: 0/s"], "1"));
}

#[test]
fn a_steady_flow_shows_its_rate() {
    let mut timeline = topic(1000);
    timeline.seek(Millis(60_000));
    let legend = &charts(&[("", &timeline.series("emails"))])[1][0].lines[0].legend;
    assert_eq!(legend, "publishes: 10/s");
}

#[test]
fn a_queue_that_is_not_simulated_is_reached_and_said_to_be_so() {
    let mut scenario = Scenario::clone(topic(0).base());
    scenario.queues[1].simulated = false;
    let lines = explained(&Timeline::new(Rc::new(scenario)).unwrap(), "refund.made", "");
    assert_eq!(lines[..2], ["refund.made reaches audit.", "audit: matched refund.*."]);
    assert_eq!(lines[3..], ["audit is not simulated, so Warren follows it no further."]);
}
