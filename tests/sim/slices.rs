//! A long replay is done a slice at a time, and can be cancelled.

use serde_json::json;
use warren::broker::Millis;
use warren::scenario::NodeKind;
use warren::sim::{Action, Activity, Change, Edit, EditError, Verb};

use crate::lab::Lab;

const SLICE: u64 = 1000;

fn long_run() -> Lab {
    let mut lab =
        Lab::new(json!({"shop": {"count": 3000, "every_ms": 1}, "ann": {"work_ms": 1, "prefetch": 5}}));
    lab.run(4000);
    lab
}

fn begin_rename(lab: &mut Lab) {
    let (emails, mut scenario) = (NodeKind::Queue.named(&"emails".into()), (*lab.0.document()).clone());
    scenario.rename(&emails, &"mail".into());
    lab.0.edit(Edit { renamed: Some((emails, "mail".into())), ..scenario.into() }).unwrap();
}

/// Checks that there is more than one slice, that none is long, and that progress never falls.
fn work_through(lab: &mut Lab, activity: Activity) {
    let mut percents = Vec::new();
    while let Some(progress) = lab.0.progress() {
        assert_eq!(progress.activity, activity);
        percents.push(progress.percent);
        let before = lab.timeline().work();
        assert_eq!(lab.0.work(SLICE), None);
        assert!(lab.timeline().work() - before < 2 * SLICE);
    }
    assert!(percents.len() > 1 && percents.is_sorted() && percents.last() > Some(&90), "{percents:?}");
}

#[test]
fn a_replay_in_slices_ends_where_the_run_did() {
    let mut lab = long_run();
    let (base, run) = lab.0.moment();
    let mut reopened = Lab::of(base);
    reopened.0.begin_replay(&run).unwrap();
    work_through(&mut reopened, Activity::Replay);
    assert_eq!(reopened.timeline().digest(), lab.timeline().digest());
}

#[test]
fn a_seek_in_slices_ends_where_playing_does() {
    let mut lab = long_run();
    let digest = lab.timeline().digest();
    lab.0.reset();
    lab.0.seek(Millis(4000));
    work_through(&mut lab, Activity::Seek);
    assert_eq!(lab.timeline().digest(), digest);
}

#[test]
fn a_rename_is_in_the_document_at_once_and_reaches_the_run_in_slices() {
    let mut lab = long_run();
    let (ledger, depth) = (lab.ledger(), lab.depth("emails"));
    begin_rename(&mut lab);
    assert_eq!(&*lab.0.document().queues[0].name, "mail");
    assert_eq!(lab.0.attempt(Change::Act(Action::new(Verb::Publish, "shop"))), Err(EditError::Busy));
    work_through(&mut lab, Activity::Rename);
    assert_eq!((lab.ledger(), lab.depth("mail")), (ledger, depth));

    let ledger = lab.run(500).ledger();
    lab.0.undo().unwrap();
    work_through(&mut lab, Activity::Rename);
    assert_eq!((lab.ledger(), &*lab.0.document().queues[0].name), (ledger, "emails"));
    assert_eq!((lab.0.can_undo(), lab.0.can_redo()), (false, true));
}

#[test]
fn a_cancelled_rename_leaves_everything_as_it_was() {
    let mut lab = long_run();
    let state = |lab: &mut Lab| (lab.0.document(), lab.timeline().digest(), lab.timeline().events().len());
    let before = state(&mut lab);
    begin_rename(&mut lab);
    lab.0.cancel();
    assert_eq!((state(&mut lab), lab.0.progress(), lab.0.can_undo()), (before, None, false));
}

#[test]
fn a_cancelled_replay_keeps_the_last_design_and_can_be_played_on() {
    let mut lab = long_run();
    let mut design = (*lab.0.document()).clone();
    design.consumers[0].work_ms = 7;
    lab.0.edit(design.into()).unwrap();
    let (base, run) = lab.run(100).0.moment();
    let mut reopened = Lab::of(base);
    reopened.0.begin_replay(&run).unwrap();
    reopened.0.cancel();
    assert!(reopened.0.is_before_an_edit() && reopened.0.document() == lab.0.document());
    reopened.timeline().seek(Millis(4100));
    assert_eq!(reopened.timeline().digest(), lab.timeline().digest());
}
