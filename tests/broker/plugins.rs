//! What the recordings of the two plugins cannot hold: values that JSON has no type for, and crashes.

use std::rc::Rc;

use serde_json::{Value, json};
use warren::broker::*;

use crate::lab::{Lab, table};

fn with_exchange(lab: &mut Lab, kind: &str, arguments: Value) {
    let (exchange, kind, arguments) = ("x".into(), kind.into(), table(arguments));
    let declare = ExchangeDeclare { exchange, kind, durable: true, arguments, ..Default::default() };
    assert_eq!(lab.send("admin", Method::ExchangeDeclare(declare)), ["admin exchange.declare-ok"]);
}

fn with_header(name: &str, value: FieldValue) -> Message {
    let properties =
        Properties { headers: Some(Rc::new([(name.into(), value)].into())), ..Default::default() };
    Message { exchange: "x".into(), properties, ..Default::default() }
}

fn delaying() -> Lab {
    let mut lab = Lab::with_queue(Storage::Immediate, json!({}));
    with_exchange(&mut lab, "x-delayed-message", json!({"x-delayed-type": "fanout"}));
    lab.bind("x", "q", "");
    lab
}

/// The numbers are the queues that RabbitMQ 4.2.5 chose, of forty.
#[test]
fn a_header_of_any_wire_type_hashes_as_in_rabbitmq() {
    let mut lab = Lab::new(Storage::Immediate);
    with_exchange(&mut lab, "x-consistent-hash", json!({"hash-header": "h"}));
    for queue in (0..40).map(|n| n.to_string()) {
        lab.queue(&queue, json!({}));
        lab.bind("x", &queue, "1");
    }
    let (typed, list) = (FieldValue::Typed, |item| FieldValue::Array(vec![FieldValue::Typed(item)]));
    let (decimal, time) = (Typed::Decimal { scale: 2, digits: 314 }, Typed::Timestamp(1_700_000_000));
    for (value, queue) in [
        (typed(Typed::I8(-7)), "17"),
        (typed(Typed::U8(200)), "37"),
        (typed(Typed::U32(4_000_000_000)), "32"),
        (typed(Typed::F32(1.5f32.to_bits())), "0"),
        (FieldValue::Float(2.25.into()), "18"),
        (typed(decimal.clone()), "27"),
        (typed(time.clone()), "23"),
        (typed(Typed::Binary(text_of_bytes(b"\xff\x00"))), "3"),
        (typed(Typed::Fields([("z".into(), 1.into()), ("a".into(), 2.into())].into())), "23"),
        (list(Typed::I16(-300)), "38"),
        (list(Typed::SmallI64(5)), "20"),
        (list(time), "3"),
        (list(decimal), "3"),
    ] {
        assert_eq!(
            lab.broker.query_route(&with_header("h", value.clone()), false).queues,
            [queue.into()],
            "{value:?}"
        );
    }
}

#[test]
fn rabbitmq_4_3_limits_a_weight_and_hashes_an_empty_list() {
    let weighs = |key: &str| Version::ALL.map(|version| is_weight(&key.into(), version));
    assert_eq!([weighs("10000"), weighs("10001")], [[true, true], [true, false]]);
    let empty = FieldValue::Array(Vec::new());
    assert_eq!(Version::ALL.map(|version| HashKey::of(Some(&empty), version).is_some()), [false, true]);
}

#[test]
fn a_growing_ring_moves_keys_only_to_its_new_bucket() {
    for key in
        (0..200).map(|n| HashKey::of(Some(&format!("key-{n}").as_str().into()), Version::V4_2).unwrap())
    {
        assert!((1..40).all(|buckets| [key.bucket(buckets), buckets].contains(&key.bucket(buckets + 1))));
        assert!(key.bucket(u64::MAX / 2) < u64::MAX / 2);
    }
}

/// As the plugin did on RabbitMQ 4.2.5.
#[test]
fn a_delay_is_read_from_most_wire_types() {
    let typed = FieldValue::Typed;
    for (value, delay) in [
        (typed(Typed::U8(100)), Delay::For(100)),
        (typed(Typed::I16(100)), Delay::For(100)),
        (typed(Typed::U32(100)), Delay::For(100)),
        (typed(Typed::F32(100.9f32.to_bits())), Delay::For(100)),
        (typed(Typed::Binary("100".into())), Delay::For(100)),
        (FieldValue::Float(0.5.into()), Delay::None),
        (typed(Typed::I8(100)), Delay::None),
        (typed(Typed::Timestamp(100)), Delay::None),
        (typed(Typed::Decimal { scale: 0, digits: 100 }), Delay::Unreadable),
    ] {
        assert_eq!(Delay::of(&with_header("x-delay", value.clone())), delay, "{value:?}");
    }
}

#[test]
fn messages_leave_by_when_they_are_due_and_then_in_order() {
    let mut lab = delaying();
    for delay in [300, 100, 300, 200] {
        lab.publish_to("x", "", json!({"headers": {"x-delay": delay}}));
    }
    assert_eq!(lab.broker.query_next_deadline(), Some(Millis(100)));
    assert_eq!(lab.broker.query_kept("x", 2).next, [(Label(2), Millis(100)), (Label(4), Millis(200))]);
    lab.apply(Operation::ClockAdvance { ms: 300 });
    assert_eq!(lab.ready("q"), ["m2", "m4", "m1", "m3"]);
}

#[test]
fn a_stop_takes_only_the_delayed_messages_that_were_not_yet_on_the_disk() {
    for (stop, after_ms, kept) in [
        (Operation::Restart, 0, 1),
        (Operation::Crash, 1999, 0),
        (Operation::Crash, 2000, 1),
        (Operation::PowerCut, 2000, 0),
        (Operation::PowerCut, 30_000, 1),
    ] {
        let mut lab = delaying();
        assert_eq!(lab.publish_to("x", "", json!({"headers": {"x-delay": 60_000}})), ["pub ack 1"]);
        lab.apply(Operation::ClockAdvance { ms: after_ms });
        lab.apply(stop.clone());
        lab.apply(Operation::PowerCut);
        lab.apply(Operation::ClockAdvance { ms: 60_000 });
        assert_eq!(lab.ready("q").len(), kept, "{stop:?} after {after_ms} ms");
    }
}
