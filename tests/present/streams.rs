//! A stream's card, its settings, and what is said of it.

use serde_json::json;
use warren::present::board::cards::queue::foot;
use warren::present::board::cards::stream::{Position, log};
use warren::present::forms::{self, Subject};
use warren::present::narration::headline;
use warren::scenario::{KeepOffset, NodeKind, Scenario, StreamOffset};

use crate::designs::{design, stream_board};
use crate::lab::Lab;
use crate::narration::words;

fn told(lab: &mut Lab, action: &str, target: &str) -> String {
    words(&headline(lab.press(action, target).0.timeline()).unwrap())
}

fn enter(scenario: &Scenario, kind: NodeKind, name: &str, key: &str, text: &str) -> Result<Scenario, String> {
    let entered = forms::enter(scenario.clone(), &Subject::Node(kind.named(&name.into())), key, text)?;
    Ok(entered.edit.scenario)
}

#[test]
fn the_card_shows_the_newest_messages_each_position_and_the_retention() {
    let emails = json!({"x-max-age": "7D", "x-max-length-bytes": 2_500_000_000_u64});
    let bob = json!({"ack": "by-hand", "keep_offset": "before-work"});
    let mut lab =
        Lab::of(stream_board(json!({"shop": {"count": 4, "burst": 4}, "emails": emails, "bob": bob})));
    let view = lab.run(2000).world().queue("emails", 3).unwrap();
    assert_eq!(foot(&view.status, lab.world().broker().query_settings("emails")).1, "keeps 2.5 GB or 7 days");
    let stream = view.stream.unwrap();
    let shelf = log(&stream.status, 200);
    assert_eq!((&*shelf.count, shelf.chips[0].job.0, &*shelf.chips[0].notes[0].0), ("4 in log", 4, "@3"));
    let [ann, bob] = [0, 1].map(|at| Position::new(&stream.readers[at], &stream.status));
    assert_eq!((ann.percent, &*ann.brief, bob.percent), (100, "@4", 25));
    assert_eq!(bob.in_full, "bob is sent offset 1 next, with 3 messages to read. It has kept offset 0.");
}

#[test]
fn no_settlement_is_said_to_take_a_message_out() {
    for (action, phrase) in
        [("ack", "It stays in emails"), ("reject", "no dead letters"), ("nack", "never requeues")]
    {
        let mut lab = Lab::of(stream_board(json!({"ann": {"ack": "by-hand", "stream_offset": "first"}})));
        let line = told(lab.press("publish", "shop"), action, "ann");
        assert!(line.contains(phrase), "{line}");
    }
}

#[test]
fn a_loss_names_its_reader_and_says_that_the_stream_has_the_message() {
    let mut lab = Lab::of(stream_board(json!({"ann": {"ack": "by-hand"}})));
    let ending = "emails still has it, but ann will start after it, so to this reader it is lost.";
    lab.press("publish", "shop").0.act(warren::sim::Action::new(warren::sim::Verb::Crash, "ann")).unwrap();
    lab.run(50);
    assert_eq!(told(&mut lab, "publish", "shop"), format!("lost: ann was never sent message 2. {ending}"));
}

#[test]
fn a_queue_that_becomes_a_stream_has_consumers_that_it_accepts() {
    let queue = design(json!({"ann": {"prefetch": 0, "ack": "auto"}}));
    let stream = enter(&queue, NodeKind::Queue, "emails", "/argument.queue-type", "stream").unwrap();
    let ann = &stream.consumers[0];
    assert_eq!((&ann.stream_offset, ann.keep_offset), (&StreamOffset::first(), KeepOffset::AfterWork));
    assert_eq!(Lab::of(stream).press("publish", "shop").run(500).fates(), "1 done");
}

#[test]
fn an_offset_is_read_as_people_type_it() {
    let start = |text| {
        let board =
            enter(&stream_board(json!({})), NodeKind::Consumer, "ann", "/consumer.x-stream-offset", text);
        board.map(|board| json!(board.consumers[0].stream_offset))
    };
    for (text, value) in
        [(" First", json!("first")), ("1,000", json!(1000)), ("5m", json!("5m")), ("", json!("next"))]
    {
        assert_eq!(start(text), Ok(value));
    }
    for text in ["-1", "5 minutes", "0s", "earliest"] {
        assert!(start(text).unwrap_err().starts_with("Enter first, last, next"), "{text}");
    }
}
