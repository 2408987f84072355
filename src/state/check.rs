//! The search for ways to lose a message, and watching or curing what it finds.

use super::{AppState, Dialog, Msg, PlaybackMsg, Selection};
use crate::calls::Progress;
use crate::check::{Attempts, Bounds, Cure, Finding, Report, Trail};
use crate::present::findings::{Inquiry, cure_words};
use crate::present::sentence::Sentence;
use crate::scenario::Scenario;
use crate::sim::Run;

/// While a run is watched, a longer wait than this is skipped.
const LONGEST_WATCHED_WAIT_MS: u64 = 3000;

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
    /// The last cure that was chosen since the dialog opened, with the board that it makes.
    applied: Option<(Scenario, Sentence)>,
    watching: Option<Watching>,
}

struct Watching {
    /// Any other revision means that someone has taken over.
    revision: u32,
    pause_at: Option<u64>,
}

#[derive(Clone)]
pub enum CheckMsg {
    SetBounds(Bounds),
    /// Opens the dialog, with order among its questions.
    AskAboutOrder,
    /// The dialog has opened.
    Begin,
    /// Begins an inquiry into the board, or takes up the present one again.
    Ask,
    /// The same, with a yes to running the board's programs.
    RunPrograms,
    Cancel,
    Hear {
        asked: u32,
        news: Box<News>,
    },
    Share(Finding),
    /// Applies one of a finding's cures.
    Apply(Finding, usize),
    Watch(Run, Finding),
    PauseAtFinding,
    SkipWait,
}

/// What the workers say.
#[derive(Clone)]
pub enum News {
    Searching(Progress<Report>),
    Searched(Report),
    Curing(Finding, Progress<Vec<Cure>>),
    Cured(Finding, Attempts),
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
}

fn hear(inquiry: &mut Inquiry, news: News) {
    match news {
        News::Searching(Progress { states, so_far }) => {
            inquiry.progress = states;
            so_far.into_iter().for_each(|report| inquiry.take_report(report, false));
        }
        News::Searched(report) => {
            inquiry.progress = 0;
            inquiry.take_report(report, true);
        }
        News::Curing(finding, Progress { states, so_far }) => {
            if inquiry.has_searched {
                inquiry.progress = states;
            }
            if let Some((found, cures)) = inquiry.found_mut(finding).zip(so_far) {
                found.cures = cures;
            }
        }
        News::Cured(finding, attempts) => {
            if let Some(found) = inquiry.found_mut(finding) {
                found.take_attempts(attempts);
            }
        }
        News::Failure(error) => inquiry.halted = Some(format!("The search failed: {error}")),
    }
}

impl AppState {
    /// The inquiry into the board and bounds as they are now. An answer about anything else is never given.
    pub fn inquiry(&self) -> Option<&Inquiry> {
        let inquiry = self.check.inquiry.as_ref()?;
        (inquiry.scenario == self.playground.document() && inquiry.bounds == self.check.bounds)
            .then_some(inquiry)
    }

    /// While there is one, undo takes back just that cure.
    pub fn applied_cure(&self) -> Option<&Sentence> {
        let (scenario, words) = self.check.applied.as_ref()?;
        (*scenario == *self.playground.document()).then_some(words)
    }

    fn watching(&self) -> Option<&Watching> {
        self.check.watching.as_ref().filter(|watching| watching.revision == self.revision)
    }

    pub fn has_reached_finding(&self) -> bool {
        self.watching().and_then(|it| it.pause_at).is_some_and(|step| self.timeline().step_count() >= step)
    }

    /// The step after which a watched run has come to a long wait, such as for a consumer timeout.
    pub fn watched_wait(&self) -> Option<u64> {
        self.watching().filter(|_| self.playing)?;
        let timeline = self.timeline();
        (timeline.next_due()?.since(timeline.now()) > LONGEST_WATCHED_WAIT_MS).then(|| timeline.step_count())
    }

    pub(super) fn apply_check(&mut self, msg: CheckMsg) {
        self.check.changes += 1;
        match msg {
            CheckMsg::SetBounds(bounds) => self.check.bounds = bounds,
            CheckMsg::AskAboutOrder => {
                self.check.bounds.order = true;
                self.apply(Dialog::Check);
            }
            CheckMsg::Begin => {
                self.check.applied = None;
                self.ask_checker();
            }
            CheckMsg::Ask => self.ask_checker(),
            CheckMsg::RunPrograms => {
                self.allow_programs();
                self.ask_checker();
            }
            CheckMsg::Cancel => {
                self.check.inquiry.iter_mut().for_each(|it| it.halted = Some("Cancelled.".into()))
            }
            CheckMsg::Hear { asked, news } => {
                if let Some(inquiry) = self.check.inquiry.as_mut().filter(|_| asked == self.check.asked) {
                    hear(inquiry, *news);
                }
            }
            CheckMsg::Share(finding) => self.share_finding(finding),
            CheckMsg::Apply(finding, index) => self.apply_cure(finding, index),
            CheckMsg::Watch(run, finding) => self.watch(&run, finding),
            CheckMsg::PauseAtFinding => {
                if let Some(step) = self.check.watching.take().and_then(|watching| watching.pause_at) {
                    self.apply(PlaybackMsg::SeekStep(step));
                }
            }
            CheckMsg::SkipWait if self.watched_wait().is_some() => {
                self.apply(PlaybackMsg::Jump);
                self.check.watching.iter_mut().for_each(|watching| watching.revision = self.revision);
            }
            CheckMsg::SkipWait => {}
        }
    }

    fn ask_checker(&mut self) {
        if self.inquiry().is_none() {
            self.check.inquiry = Some(Inquiry::new(self.playground.document(), self.check.bounds.clone()));
            self.check.asked += 1;
            self.check.links.clear();
        }
        let may_run = self.has_allowed_a_program();
        if let Some(inquiry) = &mut self.check.inquiry {
            (inquiry.halted, inquiry.needs_consent) = (None, inquiry.has_programs() && !may_run);
        }
    }

    fn share_finding(&mut self, finding: Finding) {
        match self.inquiry().and_then(|inquiry| Some(inquiry.found(finding)?.link(&inquiry.scenario))) {
            Some(Ok(fragment)) => self.check.links.push((finding, fragment)),
            Some(Err(error)) => _ = self.refuse(error.to_string()),
            None => {}
        }
    }

    fn apply_cure(&mut self, finding: Finding, index: usize) {
        let cure = self.inquiry().and_then(|inquiry| inquiry.found(finding)?.cures.get(index));
        let Some((words, mut scenario)) = cure.map(|cure| (cure_words(cure), cure.scenario.clone())) else {
            return;
        };
        scenario.place_missing();
        // Noted first, as the edit may wait for a yes.
        self.check.applied = Some((scenario.clone(), words));
        if self.edit_recreating(scenario.into()).is_done() {
            // Watching a run leaves the board paused, where the cure could not be tried out.
            self.playing = true;
        }
    }

    /// Plays a run from its start, skips its long waits, and pauses where it goes wrong. A livelock plays on.
    pub(super) fn watch(&mut self, run: &Run, finding: Finding) {
        let playground = self.playground_mut();
        let replayed = playground.replay(run).map(|()| Trail::of(playground.timeline(), finding));
        // At the end of the run, the broker has all that the run declares.
        let cards = self.touched_by(replayed.iter().flatten().flat_map(|trail| &trail.events));
        self.playground.timeline_mut().seek_step(0);
        match replayed {
            Ok(trail) => {
                (self.dialog, self.selection) = (None, Selection::None);
                (self.playing, self.speed_percent) = (true, 100);
                (self.table_view, self.drawer_open) = (false, false);
                let pause_at = trail.and_then(|trail| trail.climax(finding));
                self.check.watching = Some(Watching { revision: self.revision, pause_at });
                self.follow_board();
                self.board.viewport.show_replay(cards);
            }
            Err(divergence) => _ = self.refuse(format!("The run did not replay: {}", divergence.cause)),
        }
    }
}
