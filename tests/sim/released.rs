//! Links that the first release made, under its rules. They must replay for good, so never write them again.

use warren::scenario::{Link, Scenario, read_json};
use warren::sim::{Rules, Run};

use crate::lab::Lab;

fn opened(link: &str) -> (Lab, Run) {
    let Ok(Link::Scenario { scenario, run: Some(run) }) = Link::decode(link) else { panic!("{link}") };
    (Lab::of(Scenario::read(&scenario).unwrap()), read_json(&run).unwrap())
}

fn replayed(link: &str) -> Lab {
    let (mut lab, run) = opened(link);
    assert_eq!(lab.0.replay(&run), Ok(()));
    assert_eq!(lab.timeline().run(), run);
    lab
}

#[test]
fn a_run_in_which_a_silent_cut_was_noticed_after_a_minute_replays() {
    let link = include_str!("fixtures/silent-cut.link");
    let mut lab = replayed(link);
    assert_eq!((lab.fates(), lab.world().heartbeat_timeout_ms()), ("3 done, 1 duplicated".into(), 60_000));
    lab.0.reset();
    assert_eq!(lab.world().heartbeat_timeout_ms(), 180_000);

    let (mut lab, run) = opened(link);
    assert!(lab.0.replay(&Run { rules: Rules::Second, ..run }).is_err(), "the run depends on its rules");
}

#[test]
fn chaos_draws_the_faults_that_it_drew() {
    assert_eq!(replayed(include_str!("fixtures/chaos.link")).fates(), "2000 done, 5 duplicated");
}

#[test]
fn a_run_that_lost_messages_to_a_stream_replays_and_no_longer_says_so() {
    // It was recorded with 6 refused and 10 lost. One message really had no route.
    let lab = replayed(include_str!("fixtures/not-simulated.link"));
    assert_eq!(lab.fates(), "2 waiting, 1 lost, 15 not simulated");
    assert_eq!(lab.world().symptoms().len(), 1);
}

#[test]
fn a_new_run_names_its_rules_and_a_newer_one_is_told_apart() {
    let run = serde_json::to_value(Lab::new(serde_json::json!({})).timeline().run()).unwrap();
    assert_eq!(run["rules"], 3);
    assert!(read_json::<Run>(r#"{"rules": 4}"#).unwrap_err().cause.contains("newer version"));
}

/// The second rules made this one.
#[test]
fn a_run_on_plugin_exchanges_replays_with_placeholders_until_it_is_reset() {
    let mut lab = replayed(include_str!("fixtures/plugin-placeholders.link"));
    assert_eq!(lab.fates(), "7 not simulated");
    lab.0.reset();
    assert_eq!(lab.run(20_000).fates(), "5 done, 1 not simulated");
}
