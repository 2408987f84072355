//! Reads the narration as a person would, and holds each claim against the ledger, the world and the log.

use proptest::prelude::*;
use warren::broker::{self, Removal};
use warren::present::narration::{Line, headline};
use warren::sim::{Action, Count, Event, EventKind, JobNo, JobState, Timeline, Verb};

use crate::designs::{
    on_4_3, plain_design, random_design, random_faults, random_stream, seeded, with_faults,
};
use crate::lab::Lab;
use crate::narration::{watch, words};

fn number(word: &str) -> Option<u64> {
    word.replace([',', '.', ':'], "").parse().ok()
}

fn number_before(text: &str, phrase: &str) -> Option<u64> {
    number(text.split_once(phrase)?.0.rsplit(' ').next()?)
}

fn word_after<'a>(text: &'a str, phrase: &str) -> Option<&'a str> {
    Some(text.split_once(phrase)?.1.split(' ').next()?.trim_end_matches(['.', ',']))
}

/// The events that fit, in a list for each step.
fn by_step(timeline: &Timeline, fits: impl Fn(&EventKind) -> bool) -> Vec<Vec<&Event>> {
    let events: Vec<_> = timeline.events().iter().filter(|event| fits(&event.kind)).collect();
    events.chunk_by(|a, b| a.step == b.step).map(<[_]>::to_vec).collect()
}

fn counted_losses(text: &str) -> Option<u64> {
    let one = text.to_lowercase().contains("it is lost").then_some(1);
    number_before(text, " copies of ").or(number_before(text, " messages are lost")).or(one)
}

fn check_counts(timeline: &Timeline, text: &str) {
    let ledger = timeline.world().ledger();
    if let Some(all) = word_after(text, "In all, ") {
        assert_eq!(number(all), Some(ledger.lost), "{text}");
    }
    if let Some(lost) = counted_losses(text) {
        let is_confirmed = |event: &&&Event| timeline.world().job(event.job.unwrap()).unwrap().confirmed;
        let confirmed = match text.contains("All had been confirmed") || text.contains("got a confirm") {
            true => lost,
            false => number_before(text, " of them had been confirmed").unwrap_or(0),
        };
        let steps = by_step(timeline, |kind| matches!(kind, EventKind::Lost { .. }));
        let tally =
            |losses: &[&Event]| (losses.len() as u64, losses.iter().filter(is_confirmed).count() as u64);
        // A fault's losses are told together, though a dead connection swallows them one step at a time.
        let fault = timeline.events().iter().find(|event| matches!(event.kind, EventKind::Fault { .. }));
        let since_fault: Vec<_> = steps
            .concat()
            .into_iter()
            .filter(|loss| fault.is_some_and(|fault| loss.step >= fault.step))
            .collect();
        let (all, all_confirmed) = tally(&since_fault);
        let is_of_fault =
            text.contains(", and ") && confirmed <= all_confirmed && lost - confirmed <= all - all_confirmed;
        assert!(is_of_fault || steps.iter().any(|step| tally(step) == (lost, confirmed)), "{text}");
        if let Some((_, reasons)) = text.split_once("Of those, ") {
            let parts = reasons.split('.').next().unwrap().split("; ");
            assert_eq!(parts.map(|part| number_before(part, " had ").unwrap()).sum::<u64>(), lost, "{text}");
        }
        assert!(lost == 1 || text.contains("They had") || text.contains("Of those"), "no cause: {text}");
    }
    assert!(!text.contains("no copy is left") && !text.contains("is lost to"), "no cause: {text}");
    let some_step_has = |count: u64, fits: fn(&broker::Event) -> bool| {
        let steps = by_step(timeline, |kind| matches!(kind, EventKind::Broker(event) if fits(event)));
        steps.iter().any(|step| step.len() as u64 >= count)
    };
    if let Some(more) = number_before(text, " more went back") {
        assert!(some_step_has(more + 1, |it| matches!(it, broker::Event::Requeued { .. })), "{text}");
    }
    if let Some(purged) = word_after(text, "purged of ").and_then(number) {
        let steps = by_step(timeline, |it| {
            matches!(it, EventKind::Broker(broker::Event::Removed { cause: Removal::Purged, .. }))
        });
        assert!(steps.iter().any(|step| step.len() as u64 == purged), "{text}");
    }
}

fn check_message(timeline: &Timeline, text: &str) {
    let Some(no) = word_after(&text.to_lowercase(), "message ").and_then(number).map(JobNo) else { return };
    let world = timeline.world();
    let job = world.job(no).unwrap_or_else(|| panic!("no such message: {text}"));
    let happened = |fits: &dyn Fn(&EventKind) -> bool| {
        timeline.events().iter().any(|it| it.job == Some(no) && fits(&it.kind))
    };
    let is_in = |queue: &str, ready: bool| {
        let view = world.queue(queue, 1000).unwrap();
        view.ready.iter().filter(|_| ready).chain(&view.unacked).any(|it| it.job == no)
    };
    let claims = [
        ("It is lost", job.fates.iter().any(|fate| fate.state == JobState::Lost)),
        ("got a confirm", job.confirmed),
        ("broker confirmed", job.confirmed),
        ("nobody was told", !job.confirmed),
        ("already done: doing it again", job.fates.iter().any(|fate| fate.work_runs > 0)),
        ("a second time", world.jobs(Count::Duplicated, 1000).iter().any(|it| it.job == no)),
        ("will not be sent again", happened(&|it| matches!(it, EventKind::GaveUp { .. }))),
        ("got a nack", happened(&|it| matches!(it, EventKind::Nacked { .. }))),
        ("got it back", happened(&|it| matches!(it, EventKind::Returned { .. }))),
    ];
    for (claim, holds) in claims {
        assert!(holds || !text.contains(claim), "{claim}: {text}");
    }
    if text.contains("redelivered") || text.starts_with("requeued") && text.contains(" gave it to ") {
        let is_repeat = |it: &EventKind| {
            matches!(it, EventKind::Broker(broker::Event::Delivered { redelivered: true, .. }))
        };
        assert!(happened(&is_repeat), "{text}");
    }
    if let Some(queue) = word_after(text, "It is now in ") {
        assert!(is_in(queue, true), "{text}");
    }
    if text.contains("keeps its own copy") {
        assert!(is_in(word_after(text, " from ").unwrap(), false), "{text}");
    }
    if let Some((before, _)) = text.split_once(" now holds it") {
        let held = world.consumer(before.rsplit(' ').next().unwrap(), 1000).unwrap().held;
        assert!(held.iter().any(|held| held.job == no), "{text}");
    }
}

fn check(timeline: &Timeline, line: &Line) {
    check_counts(timeline, &words(line));
    check_message(timeline, &words(line));
}

fn design() -> impl Strategy<Value = Lab> {
    let designs = prop_oneof![
        random_design(2),
        random_design(8),
        random_design(40),
        plain_design(),
        random_stream(8),
        on_4_3(random_design(8))
    ];
    (designs, random_faults(4)).prop_map(|(scenario, faults)| Lab::of(with_faults(scenario, &faults)))
}

impl std::fmt::Debug for Lab {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{}", serde_json::to_string(&*self.0.document()).unwrap())
    }
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn each_step_is_told_truly_and_with_all_its_losses(mut lab in design(), purge_at in 0..150u64) {
        for step in 0..300 {
            let lost = lab.ledger().lost;
            let purged = step == purge_at && lab.0.act(Action::new(Verb::Purge, "emails")).is_ok();
            if !purged && !lab.timeline().step() {
                break;
            }
            let Some(line) = headline(lab.0.timeline()) else { continue };
            check(lab.0.timeline(), &line);
            if lab.ledger().lost > lost {
                let (said, fresh) = (counted_losses(&words(&line)).unwrap(), lab.ledger().lost - lost);
                prop_assert!((fresh..=lab.ledger().lost).contains(&said), "{}", words(&line));
            }
        }
    }

    #[test]
    fn a_watched_run_is_told_truly_and_readably_and_ends_on_its_losses(mut lab in design()) {
        const FRAMES: u32 = 1500;
        let mut lines = Vec::new();
        watch(lab.timeline(), FRAMES, |timeline, line, at_ms| {
            check(timeline, line);
            lines.push((at_ms, words(line)));
        });
        prop_assert!(lines.windows(2).all(|pair| pair[1].0 - pair[0].0 >= 1200.0), "{:?}", lines);
        let (at_ms, last) = lines.last().unwrap();
        if lab.ledger().lost > 0 && lab.timeline().next_due().is_none() && *at_ms < 20_000.0 {
            let said = word_after(last, "In all, ").and_then(number).or(counted_losses(last));
            prop_assert_eq!(said, Some(lab.ledger().lost), "{:?}", lines);
        }
    }
}
