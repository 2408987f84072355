use serde_json::{Value, json};
use warren::present::board::pace::{Pace, wait_ms};
use warren::present::ledger::summary;
use warren::present::narration::{Line, Narrator, describe, headline, subject};
use warren::sim::{Edit, Ledger, Timeline};

use crate::lab::Lab;

const FRAME_MS: f64 = 20.0;

pub fn words(line: &Line) -> String {
    format!("{}: {}", line.tag, line.sentence.text())
}

/// Plays at 1× as the page does, until the run and the narration rest, and hands over each new line with its time.
pub fn watch(timeline: &mut Timeline, most_frames: u32, mut on_line: impl FnMut(&Timeline, &Line, f64)) {
    let (mut pace, mut narrator, mut shown) = (Pace::default(), Narrator::default(), None);
    pace.start_over(timeline);
    for frame in 0..most_frames {
        let now_ms = f64::from(frame) * FRAME_MS;
        let wake = narrator.follow(timeline, 1, true, now_ms);
        if narrator.shown.line != shown {
            shown = narrator.shown.line.clone();
            on_line(timeline, shown.as_ref().unwrap(), now_ms);
        }
        if wake.is_none() && wait_ms(timeline).is_none() {
            return;
        }
        pace.begin_frame(timeline, FRAME_MS, 100);
        while !pace.has_played_frame() {
            pace.play(timeline, 100);
        }
    }
}

fn told(lab: &mut Lab) -> Vec<(f64, String)> {
    let mut lines = Vec::new();
    watch(lab.timeline(), 100_000, |_, line, at_ms| lines.push((at_ms, words(line))));
    lines
}

fn last_word(changes: Value) -> String {
    told(&mut Lab::new(changes)).pop().unwrap().1
}

fn after(lab: &mut Lab, action: &str, target: &str) -> String {
    lab.0.act(serde_json::from_value(json!({"action": action, "target": target})).unwrap()).unwrap();
    words(&headline(lab.0.timeline()).unwrap())
}

fn backlog(count: u64, changes: Value) -> Lab {
    let mut all = json!({"shop": {"count": count, "burst": count}, "consumers": []});
    all.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    let mut lab = Lab::new(all);
    lab.run(1000);
    lab
}

#[test]
fn whole_runs_read_as_before() {
    let runs = [
        ("one job", json!({"shop": {"count": 1, "confirms": "each"}})),
        ("200 jobs", json!({"shop": {"count": 200, "every_ms": 50}, "ann": {"work_ms": 10}})),
        (
            "a crash before the ack",
            json!({"shop": {"count": 1}, "bob": {}, "faults": [{"at_ms": 50, "kind": "consumer-crash", "target": "ann"}]}),
        ),
        (
            "a crash with auto-ack",
            json!({"shop": {"count": 200, "every_ms": 1}, "ann": {"ack": "auto", "work_ms": 2},
                "faults": [{"at_ms": 150, "kind": "consumer-crash", "target": "ann", "recover_after_ms": 10}]}),
        ),
        (
            "a nack and a retry",
            json!({"shop": {"count": 2, "every_ms": 0, "confirms": "async", "retry": true, "max_attempts": 2}, "consumers": [],
                "emails": {"arguments": {"x-max-length": 1, "x-overflow": "reject-publish"}}}),
        ),
    ];
    let mut text = String::new();
    for (title, changes) in runs {
        text += &format!("# {title}\n");
        for (at_ms, line) in told(&mut Lab::new(changes)) {
            text += &format!("{:4.1} s  {line}\n", at_ms / 1000.0);
        }
    }
    insta::assert_snapshot!(text);
}

#[test]
fn every_sentence_of_a_busy_run_stays_long_enough_to_read() {
    for every_ms in [0, 1, 10, 100, 300, 1000] {
        let lines =
            told(&mut Lab::new(json!({"shop": {"count": 200, "every_ms": every_ms}, "ann": {"work_ms": 5}})));
        assert!(lines.windows(2).all(|pair| pair[1].0 - pair[0].0 >= 1200.0), "{lines:?}");
        assert!(
            every_ms > 100 || lines.iter().any(|(_, line)| line.starts_with("busy: Too much")),
            "{lines:?}"
        );
    }
}

#[test]
fn it_rests_on_the_cause_of_a_nack() {
    let changes = json!({"shop": {"count": 2, "every_ms": 0, "confirms": "async"}, "consumers": [],
        "emails": {"arguments": {"x-max-length": 1, "x-overflow": "reject-publish"}}});
    assert_eq!(
        last_word(changes),
        "nacked: emails is full, so it refused message 2. shop got a nack. It will not be sent again."
    );
}

#[test]
fn it_rests_on_the_cause_of_a_return_and_says_that_it_was_confirmed() {
    let returned = |confirms| {
        last_word(
            json!({"shop": {"count": 1, "routing_key": "stray", "mandatory": true, "confirms": confirms}}),
        )
    };
    let cause = "returned: orders found no queue for message 1, so the broker returned it. \
                 It was mandatory, so shop got it back with NO_ROUTE.";
    assert_eq!(
        returned("each"),
        format!("{cause} The broker confirmed it all the same. It will not be sent again.")
    );
    assert_eq!(returned("off"), format!("{cause} It will not be sent again."));
}

#[test]
fn a_crash_counts_what_it_lost() {
    let mut lab =
        Lab::new(json!({"shop": {"count": 35, "burst": 35}, "ann": {"ack": "auto", "work_ms": 9000}}));
    assert_eq!(
        after(lab.run(1000), "crash", "ann"),
        "lost: ann crashed, and 35 messages are lost. They had been auto-acked before the work was done. Nobody was told."
    );
}

#[test]
fn a_crash_is_blamed_for_what_its_dead_connection_swallows_afterwards() {
    for (kind, clause) in
        [("consumer-crash", "ann crashed"), ("consumer-disconnect", "ann’s network was cut silently")]
    {
        let mut lab =
            Lab::new(json!({"shop": {"count": 200, "every_ms": 1}, "ann": {"ack": "auto", "work_ms": 2},
            "faults": [{"at_ms": 150, "kind": kind, "target": "ann", "recover_after_ms": 10}]}));
        let line = told(&mut lab).pop().unwrap().1;
        assert!(
            line.starts_with(&format!("lost: {clause}, and {} messages are lost.", lab.ledger().lost)),
            "{line}"
        );
    }
}

#[test]
fn a_loss_that_has_left_the_log_is_still_counted() {
    let mut lab =
        Lab::new(json!({"shop": {"count": 9000, "every_ms": 1}, "ann": {"ack": "auto", "work_ms": 0},
        "faults": [{"at_ms": 150, "kind": "consumer-crash", "target": "ann", "recover_after_ms": 10}]}));
    let mut narrator = Narrator::default();
    narrator.follow(lab.timeline(), 1, true, 0.0);
    lab.finish();
    narrator.follow(lab.timeline(), 1, true, 100.0);
    let line = words(&narrator.shown.line.unwrap());
    assert!(line.contains(&format!("The run lost {} messages.", lab.ledger().lost)), "{line}");
}

#[test]
fn a_restart_counts_what_it_lost_and_that_outlasts_the_recovery() {
    let mut lab =
        backlog(5, json!({"shop": {"count": 5, "confirms": "async", "every_ms": 1, "properties": {}}}));
    let lost = "lost: The broker restarted, and 5 messages are lost. They had not been published as persistent. \
                All had been confirmed to their publisher.";
    assert_eq!(after(&mut lab, "broker-restart", ""), lost);
    assert_eq!(told(&mut lab).pop().unwrap().1, lost);
}

#[test]
fn a_power_cut_says_that_it_lost_what_was_confirmed() {
    let mut lab = Lab::new(json!({"shop": {"count": 3, "burst": 3, "confirms": "async"}, "consumers": []}));
    while lab.ledger().confirmed < 3 {
        lab.timeline().step();
    }
    assert_eq!(
        after(&mut lab, "power-cut", ""),
        "lost: The broker lost power, and 3 messages are lost. They had been written, but had not reached the disk. \
         All had been confirmed to their publisher."
    );
}

#[test]
fn a_silent_cut_names_the_time_that_the_broker_takes_to_notice() {
    for (changes, wait) in [(json!({}), "3 min"), (json!({"heartbeat_ms": 10_000}), "30 s")] {
        let line = after(&mut Lab::new(changes), "consumer-disconnect", "ann");
        assert!(line.ends_with(&format!("Here that takes {wait}.")), "{line}");
    }
}

#[test]
fn what_is_not_simulated_is_never_called_lost_or_unroutable() {
    let shop = json!({"count": 1, "confirms": "each"});
    let marked = json!({"shop": shop, "emails": {"simulated": false}, "consumers": []});
    let plugin = json!({"shop": shop, "exchanges": [{"name": "orders", "type": "x-random"}], "bindings": []});
    for changes in [marked, plugin] {
        let lines = told(&mut Lab::new(changes));
        assert!(lines.last().unwrap().1.starts_with("not simulated: "), "{lines:?}");
        assert!(
            !lines.iter().any(|(_, line)| line.contains("lost") || line.contains("no queue")),
            "{lines:?}"
        );
    }
}

#[test]
fn a_purge_counts_what_it_dropped() {
    assert_eq!(
        after(&mut backlog(4, json!({})), "purge", "emails"),
        "dropped: emails was purged of 4 messages."
    );
}

#[test]
fn a_step_that_outgrows_the_log_claims_no_exact_count() {
    let mut lab = backlog(25_000, json!({"emails": {"durable": false}}));
    let line = after(&mut lab, "broker-restart", "");
    assert!(line.starts_with("lost: At least 20,000 messages are lost."), "{line}");
    assert!(told(&mut lab).pop().unwrap().1.ends_with("In all, 25,000 are lost."));
}

#[test]
fn the_log_has_the_words_that_people_search_for() {
    let mut lab = Lab::new(json!({"shop": {"count": 1}, "ann": {"ack": "by-hand"}}));
    lab.run(100).press("nack", "ann");
    let mut scenario = (*lab.0.document()).clone();
    scenario.queues[0].durable = false;
    lab.0.edit(Edit { recreate: true, ..scenario.into() }).unwrap();
    let log: Vec<_> = lab.0.timeline().events().iter().map(|it| words(&describe(it, &subject(it)))).collect();
    for wanted in [
        "redelivered: ann received message 1 from emails, flagged as redelivered.",
        "recreated: emails was deleted and declared again.",
    ] {
        assert!(log.iter().any(|line| line == wanted), "{log:#?}");
    }
}

#[test]
fn moving_a_card_leaves_the_sentence_and_a_rewind_replaces_it() {
    let mut lab = backlog(2, json!({"emails": {"durable": false}}));
    let (mut narrator, before) = (Narrator::default(), lab.timeline().step_count());
    let lost = after(&mut lab, "broker-restart", "");
    narrator.follow(lab.timeline(), 1, true, 0.0);
    lab.finish();
    for revision in [1, 1, 2] {
        narrator.follow(lab.timeline(), revision, true, 60_000.0);
        assert_eq!(words(narrator.shown.line.as_ref().unwrap()), lost);
    }
    lab.timeline().seek_step(before);
    narrator.follow(lab.timeline(), 3, true, 60_001.0);
    assert_eq!(narrator.shown.line.unwrap().tag, "routed");
}

#[test]
fn a_recreation_says_that_a_consumer_still_has_one_of_the_messages() {
    let mut lab = Lab::new(json!({"shop": {"count": 2, "every_ms": 0}, "ann": {"ack": "by-hand"}}));
    let mut scenario = (*lab.run(100).0.document()).clone();
    scenario.queues[0].durable = false;
    lab.0.edit(Edit { recreate: true, ..scenario.into() }).unwrap();
    let line = words(&headline(lab.timeline()).unwrap());
    assert!(
        line.ends_with("It held 2. A consumer still has 1 of them, which it can still work on."),
        "{line}"
    );
    assert_eq!(lab.fates(), "1 waiting, 1 discarded");
}

#[test]
fn a_message_that_comes_back_after_its_work_is_said_to_count_as_done() {
    let after_crash = |works: bool| {
        let mut lab = Lab::new(json!({"shop": {"count": 1}, "ann": {"ack": "by-hand"}}));
        lab.run(1000);
        if works {
            lab.press("work", "ann");
        }
        lab.press("crash", "ann").run(1000);
        (words(&headline(lab.0.timeline()).unwrap()).contains("counts as done, not as waiting"), lab.fates())
    };
    assert_eq!([false, true].map(after_crash), [(false, "1 waiting".into()), (true, "1 done".into())]);
}

#[test]
fn the_counts_add_up_with_the_copies() {
    let said = |total| summary(&Ledger { published: 2, done: total, total, ..Ledger::default() });
    assert_eq!(said(2), "So far: 2 published, 2 done.");
    assert_eq!(said(3), "So far: 2 published plus 1 copy, 3 done.");
    assert_eq!(said(4), "So far: 2 published plus 2 copies, 4 done.");
}
