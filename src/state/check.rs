//! The search for ways to lose a message, and watching or curing what it finds.

use super::{AppState, Msg, Selection};
use crate::check::{Bounds, Cure, Finding, Report};
use crate::present::findings::{Inquiry, cure_words};
use crate::present::sentence::Sentence;
use crate::sim::{MarkKind, Run, Timeline};

#[derive(Default)]
pub struct CheckState {
    pub bounds: Bounds,
    /// Goes up with each new inquiry, so that late news of an earlier one is ignored.
    pub asked: u32,
    /// Goes up with every message, for views to follow.
    pub changes: u32,
    /// Read it through [`AppState::inquiry`], which knows whether it is still about the board.
    inquiry: Option<Inquiry>,
    /// The fragments of the links that were asked for.
    links: Vec<(Finding, String)>,
    /// The last cure, with the revision it made: until the board changes again, undo takes back just that.
    applied: Option<(u32, Sentence)>,
    /// The revision at which a run began to be watched, and the step at which to pause it.
    pause_at: Option<(u32, u64)>,
}

#[derive(Clone)]
pub enum CheckMsg {
    SetBounds(Bounds),
    /// Begins an inquiry into the board, or takes up the present one again.
    Ask,
    Cancel,
    Hear {
        asked: u32,
        news: Box<News>,
    },
    Share(Finding),
    /// Applies one of a finding's cures.
    Apply(Finding, usize),
    /// Plays a run from its start, and pauses where the job is lost or done again.
    Watch(Run, Finding),
    PauseAtFinding,
}

/// What the worker says.
#[derive(Clone)]
pub enum News {
    Progress(u64),
    Report(Report),
    Cures(Finding, Vec<Cure>),
    Failure(String),
}

impl From<CheckMsg> for Msg {
    fn from(msg: CheckMsg) -> Self {
        Self::Check(msg)
    }
}

impl CheckState {
    pub fn link(&self, finding: Finding) -> Option<&str> {
        self.links.iter().find(|(shared, _)| *shared == finding).map(|(_, fragment)| &**fragment)
    }

    fn hear(&mut self, news: News) {
        let Some(inquiry) = &mut self.inquiry else { return };
        inquiry.progress = 0;
        match news {
            News::Progress(states) => inquiry.progress = states,
            News::Report(report) => inquiry.halted = inquiry.take_report(report).err(),
            News::Cures(finding, cures) => {
                if let Some(found) = inquiry.found.iter_mut().find(|found| found.finding == finding) {
                    found.cures = Some(cures);
                }
            }
            News::Failure(error) => inquiry.halted = Some(format!("The search failed: {error}")),
        }
    }
}

impl AppState {
    /// The inquiry into the board and bounds as they are now. An answer about anything else is never given.
    pub fn inquiry(&self) -> Option<&Inquiry> {
        let inquiry = self.check.inquiry.as_ref()?;
        (inquiry.scenario == self.playground.document() && inquiry.bounds == self.check.bounds)
            .then_some(inquiry)
    }

    pub fn applied_cure(&self) -> Option<&Sentence> {
        self.check.applied.as_ref().filter(|(revision, _)| *revision == self.revision).map(|(_, words)| words)
    }

    /// False too once someone has taken over from the run that was being watched.
    pub fn has_reached_finding(&self) -> bool {
        let (revision, step) = self.stamp();
        self.check.pause_at.is_some_and(|(watched, pause)| watched == revision && step >= pause)
    }

    pub(super) fn apply_check(&mut self, msg: CheckMsg) {
        self.check.changes += 1;
        match msg {
            CheckMsg::SetBounds(bounds) => self.check.bounds = bounds,
            CheckMsg::Ask => self.ask_checker(),
            CheckMsg::Cancel => {
                self.check.inquiry.iter_mut().for_each(|it| it.halted = Some("Cancelled.".into()))
            }
            CheckMsg::Hear { asked, news } if asked == self.check.asked => self.check.hear(*news),
            CheckMsg::Hear { .. } => {}
            CheckMsg::Share(finding) => self.share_finding(finding),
            CheckMsg::Apply(finding, index) => self.apply_cure(finding, index),
            CheckMsg::Watch(run, finding) => self.watch(&run, finding),
            CheckMsg::PauseAtFinding => {
                if let Some((_, step)) = self.check.pause_at.take() {
                    self.apply(super::PlaybackMsg::SeekStep(step));
                }
            }
        }
    }

    fn ask_checker(&mut self) {
        if self.inquiry().is_none() {
            self.check.inquiry = Some(Inquiry::new(self.playground.document(), self.check.bounds.clone()));
            self.check.asked += 1;
            self.check.links.clear();
        }
        self.check.inquiry.iter_mut().for_each(|inquiry| inquiry.halted = None);
    }

    fn share_finding(&mut self, finding: Finding) {
        match self.inquiry().and_then(|inquiry| Some(inquiry.link(inquiry.found(finding)?))) {
            Some(Ok(fragment)) => self.check.links.push((finding, fragment)),
            Some(Err(error)) => _ = self.refuse(error.to_string()),
            None => {}
        }
    }

    fn apply_cure(&mut self, finding: Finding, index: usize) {
        let cure = self.inquiry().and_then(|inquiry| inquiry.found(finding)?.cures.as_ref()?.get(index));
        let Some((words, scenario)) = cure.map(|cure| (cure_words(cure), cure.scenario.clone())) else {
            return;
        };
        if self.edit_recreating(scenario.into()).is_done() {
            // Watching a run leaves the board paused, where the cure could not be tried out.
            self.playing = true;
            self.check.applied = Some((self.revision, words));
        }
    }

    pub(super) fn watch(&mut self, run: &Run, finding: Finding) {
        let playground = self.playground_mut();
        let replayed = playground.replay(run).map(|()| climax(playground.timeline(), finding));
        playground.timeline_mut().seek_step(0);
        match replayed {
            Ok(climax) => {
                (self.dialog, self.selection) = (None, Selection::None);
                (self.playing, self.speed_percent) = (true, 100);
                (self.table_view, self.drawer_open) = (false, false);
                self.check.pause_at = climax.map(|step| (self.revision, step));
            }
            Err(divergence) => _ = self.refuse(format!("The run did not replay: {}", divergence.cause)),
        }
    }
}

fn climax(timeline: &Timeline, finding: Finding) -> Option<u64> {
    let shows_it = |kind| {
        matches!((finding, kind), (Finding::Loss, MarkKind::Loss) | (Finding::Duplicate, MarkKind::Duplicate))
    };
    timeline.marks().iter().find(|mark| shows_it(mark.kind)).map(|mark| mark.step)
}
