//! Operations as JSON.

use serde_json::{Value, json};
use warren::broker::json::{Request, Session};

fn apply(session: &mut Session, operation: Value) -> Result<Value, String> {
    let request = Request::from_json(&operation.to_string())?;
    session.apply(request).map(|frames| json!(frames)).map_err(|malformed| malformed.to_string())
}

fn open() -> Session {
    let mut session = Session::default();
    apply(&mut session, json!({"op": "connection.open", "conn": "c"})).unwrap();
    apply(&mut session, json!({"ch": 1, "conn": "c", "op": "channel.open"})).unwrap();
    session
}

fn on_channel(op: &str, mut fields: Value) -> Value {
    (fields["op"], fields["conn"], fields["ch"]) = (op.into(), "c".into(), 1.into());
    fields
}

#[test]
fn a_malformed_operation_names_its_field_and_changes_nothing() {
    let mut session = open();
    for (operation, beginning) in [
        (json!("basic.get"), "operation: expected an object"),
        (json!({"conn": "c"}), "op: missing"),
        (json!({"op": "basic.post"}), "op: unknown variant `basic.post`"),
        (json!({"op": "basic.get", "conn": "c"}), "operation: missing field `ch`"),
        (json!({"op": "basic.get", "conn": "c", "ch": 0}), "ch: channel numbers start at 1"),
        (json!({"op": "basic.get", "conn": "d", "ch": 1}), "conn: connection 'd' is not open"),
        (json!({"op": "connection.open", "conn": "c"}), "conn: connection 'c' is already open"),
        (json!({"op": "clock.advance", "ms": -1}), "ms: invalid value"),
        (
            json!({"op": "policy.set", "name": "p", "definition": {"expires": 0}}),
            "definition: expires must be",
        ),
        (on_channel("basic.ack", json!({"deliveryTag": 1})), "deliveryTag: unknown field"),
        (
            on_channel("basic.publish", json!({"properties": {"priority": 256}})),
            "properties.priority: invalid value",
        ),
        (
            on_channel("basic.publish", json!({"routing_key": "é".repeat(128)})),
            "routing_key: it has 256 bytes",
        ),
        (on_channel("queue.declare", json!({"queue": "q".repeat(256)})), "queue: it has 256 bytes"),
    ] {
        let error = apply(&mut session, operation).unwrap_err();
        assert!(error.starts_with(beginning), "{error}");
    }
    assert_eq!(
        apply(&mut session, on_channel("tx.select", json!({}))),
        Ok(json!([{"frame": "tx.select-ok", "conn": "c", "ch": 1}]))
    );
}

#[test]
fn nowait_spares_the_reply_and_headers_keep_their_types() {
    let mut session = open();
    let headers = json!({"ratio": 1.5, "big": 1_i64 << 40, "nested": [null, {"ok": true}]});
    assert_eq!(
        apply(&mut session, on_channel("queue.declare", json!({"queue": "q", "nowait": true}))),
        Ok(json!([]))
    );
    apply(
        &mut session,
        on_channel("basic.publish", json!({"routing_key": "q", "properties": {"headers": headers}})),
    )
    .unwrap();
    let frames = apply(&mut session, on_channel("basic.get", json!({"queue": "q"}))).unwrap();
    assert_eq!(frames[0]["properties"]["headers"], headers);
}
