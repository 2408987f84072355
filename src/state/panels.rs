//! The pinned result, and the replay that the playground may be in the middle of.

use std::cell::RefCell;
use std::rc::Rc;

use super::keeping::Attachments;
use super::{AppState, Msg, Notice, NoticeId, Tone};
use crate::present::charts::{Comparison, Pinned};
use crate::present::transport::mismatch;
use crate::scenario::Scenario;
use crate::scenario::read_own_json;
use crate::sim::{Activity, Run, Setback};

/// Small enough for the page to look at its clock between slices.
const SLICE: u64 = 1000;
/// The names under which these are stored with the open document, as JSON.
const PINNED: &str = "pinned";
const PENDING: &str = "pending";

/// How the replay of a recorded run ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ReplayEnd {
    Matched,
    /// With a sentence that says where and why.
    Mismatch(String),
    Cancelled,
}

#[derive(Default)]
pub struct PanelsState {
    pinned: Option<Pinned>,
    /// Worked out when it is first looked at, and kept while the board stays the same.
    comparison: RefCell<Option<(Rc<Scenario>, Rc<Comparison>)>>,
    /// Goes up with each pin and unpin.
    pub pins: u32,
    /// The serial of the document that the pin and the pending text belong to.
    document: u32,
    stored_pins: u32,
    /// `None` while a recorded run is being replayed, and before the first.
    pub replay_end: Option<ReplayEnd>,
    is_replaying_run: bool,
    /// Playing goes on once the playground is no longer busy.
    pub(super) will_play: bool,
    /// The notice that time stands still, and the step at which that is true.
    pub(super) standstill: Option<(NoticeId, u64)>,
}

#[derive(Clone, Copy)]
pub enum PanelsMsg {
    Pin,
    Unpin,
    RunAgain,
    /// Does a slice of the replay that is under way.
    Work,
    CancelWork,
}

impl From<PanelsMsg> for Msg {
    fn from(msg: PanelsMsg) -> Self {
        Self::Panels(msg)
    }
}

impl AppState {
    pub(super) fn apply_panels(&mut self, msg: PanelsMsg) {
        match msg {
            PanelsMsg::Pin if self.is_replaying() => {}
            PanelsMsg::Pin => self.pin(Some(Pinned::of(&self.playground))),
            PanelsMsg::Unpin => self.pin(None),
            PanelsMsg::RunAgain => self.run_again(),
            PanelsMsg::Work => self.work(),
            PanelsMsg::CancelWork => {
                let before = self.scenario();
                self.playground_mut().cancel();
                self.keep_selection(&before);
            }
        }
    }

    fn pin(&mut self, pinned: Option<Pinned>) {
        self.panels.pinned = pinned;
        self.panels.comparison.take();
        self.panels.pins += 1;
    }

    pub fn comparison(&self) -> Option<Rc<Comparison>> {
        let pinned = self.panels.pinned.as_ref().filter(|pinned| pinned.fits(&self.playground))?;
        let (board, mut kept) = (self.scenario(), self.panels.comparison.borrow_mut());
        kept.take_if(|(seen_from, _)| !Rc::ptr_eq(seen_from, &board));
        Some(kept.get_or_insert_with(|| (board.clone(), Rc::new(Comparison::new(pinned, &board)))).1.clone())
    }

    fn run_again(&mut self) {
        self.playground_mut().cancel();
        let Some(comparison) = self.comparison() else { return };
        if let Some(actions) = comparison.left_out(self.timeline()) {
            let text = format!("Left out, as the pinned run lacks it: {actions}. Undo brings that run back.");
            self.notices.show(Notice::new(Tone::Warn, text));
        }
        self.set_playing(false);
        self.allow_programs();
        let rerun = comparison.rerun();
        self.playground_mut().begin_rerun(rerun.start.clone(), &rerun.run, comparison.pinned_ledger());
    }

    /// Whether the playground is in the middle of a seek, a rename or any other replay.
    pub fn is_replaying(&self) -> bool {
        self.playground.progress().is_some()
    }

    /// Replays a recorded run on the open playground, and pauses at its end. A long one goes on in slices, which
    /// the transport drives. [`PanelsState::replay_end`] then says how it ended, and a notice tells of a mismatch.
    pub(super) fn begin_replay(&mut self, run: &Run) {
        self.set_playing(false);
        (self.panels.is_replaying_run, self.panels.replay_end) = (true, None);
        let setback = self.playground_mut().begin_replay(run).err().map(Setback::Diverged);
        self.report_work(setback);
    }

    fn work(&mut self) {
        let activity = self.playground.progress().map(|progress| progress.activity);
        self.panels.is_replaying_run |= activity == Some(Activity::Replay);
        let setback = self.playground.work(SLICE);
        if activity.is_some() && !self.is_replaying() {
            self.revision += 1;
        }
        self.report_work(setback);
    }

    fn report_work(&mut self, setback: Option<Setback>) {
        let end = match setback {
            Some(Setback::Refused(change, error)) => {
                self.ask(change, error);
                return;
            }
            Some(Setback::Diverged(divergence)) => {
                self.notices.show(Notice::new(Tone::Warn, mismatch(&divergence)));
                ReplayEnd::Mismatch(mismatch(&divergence))
            }
            None if self.is_replaying() => return,
            None => ReplayEnd::Matched,
        };
        if std::mem::take(&mut self.panels.is_replaying_run) {
            self.panels.replay_end = Some(end);
        }
    }

    /// The pin and the pending settings belong to the board that is being closed.
    pub(super) fn leave_panels(&mut self) {
        self.pin(None);
        self.panels.will_play = false;
        self.typing.leave_board();
    }

    pub(super) fn restore_panels(&mut self, stored: &Attachments) {
        let pinned = stored.get(PINNED).and_then(|text| read_own_json(text).ok());
        let pending = stored.get(PENDING).and_then(|text| read_own_json(text).ok());
        self.pin(pinned.filter(Pinned::is_valid));
        self.panels.stored_pins = self.panels.pins;
        self.typing.restore(pending.unwrap_or_default());
        for name in [PINNED, PENDING] {
            self.keeping.attach(name, stored.get(name).map(|text| text.to_string()));
        }
    }

    /// Takes the pin and the pending text from a document that has just opened, or else stores what has changed.
    fn store_panels(&mut self) {
        if std::mem::replace(&mut self.panels.document, self.keeping.serial()) != self.keeping.serial() {
            self.restore_panels(&self.keeping.attachments().clone());
        }
        if std::mem::replace(&mut self.panels.stored_pins, self.panels.pins) != self.panels.pins {
            let pinned = self.panels.pinned.as_ref();
            self.keeping.attach(PINNED, pinned.and_then(|pinned| serde_json::to_string(pinned).ok()));
        }
        if let Some(pending) = self.typing.take_changes() {
            self.keeping
                .attach(PENDING, serde_json::to_string(&pending).ok().filter(|_| !pending.is_empty()));
        }
    }

    /// Follows every message, as a message of any area may edit the board or begin a replay.
    pub(super) fn settle_panels(&mut self) {
        self.typing.follow(self.scenario());
        self.store_panels();
        let activity = self.playground.progress().map(|progress| progress.activity);
        if activity != Some(Activity::Replay) && std::mem::take(&mut self.panels.is_replaying_run) {
            self.panels.replay_end = Some(ReplayEnd::Cancelled);
        }
        let (is_playing, now) = (self.playing, self.timeline().step_count());
        if let Some((notice, _)) = self.panels.standstill.take_if(|(_, step)| is_playing || *step != now) {
            self.notices.remove(notice);
        }
        // Playing would move the playhead from under the replay.
        let wants_to_play = self.playing || self.panels.will_play;
        self.playing = wants_to_play && activity.is_none();
        self.panels.will_play = wants_to_play && activity.is_some();
    }
}
