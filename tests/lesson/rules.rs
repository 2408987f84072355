//! A lesson keeps the heartbeat timeout that it was recorded with.

use serde_json::json;
use warren::lesson::{Lesson, Rehearsal, prove};

#[test]
fn a_lesson_of_the_first_release_still_sees_a_silent_cut_noticed_after_a_minute() {
    let mut file = json!({
        "warren_lesson": 1, "id": "cut", "title": "A cut cable",
        "scenario": {"warren": 1, "queues": [{"name": "q"}],
            "publishers": [{"name": "app", "routing_key": "q"}],
            "consumers": [{"name": "ann", "queues": ["q"], "prefetch": 1}, {"name": "bob", "queues": ["q"], "ack": "after-work"}]},
        "steps": [
            {"text": "Cut the cable and wait a minute.", "setup": [
                {"do": {"action": "publish", "target": "app"}},
                {"do": {"action": "consumer-disconnect", "target": "ann", "recover_after_ms": 900_000}},
                {"wait_ms": 61_000}]},
        ],
    });
    let done =
        |lesson: &Lesson| Rehearsal::at_start_of(lesson, 0).unwrap().board.timeline().world().ledger().done;
    let old = Lesson::read(&file.to_string()).unwrap();
    assert_eq!((done(&old), prove(&old)), (1, vec![]));
    assert_eq!(Lesson::read(&old.write()), Ok(old));

    file["rules"] = 2.into();
    assert_eq!(done(&Lesson::read(&file.to_string()).unwrap()), 0);
}
