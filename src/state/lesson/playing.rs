//! Everything that a learner can do in a lesson.

use std::rc::Rc;

use serde_json::Value;

use super::session::DesignFacts;
use super::{Attempt, CodingMsg, LessonEffect, LessonSource, Pace, Phase, Place, Session, progress_key};
use crate::lesson::{Answers, Given, Lesson, Progress, Rehearsal, Step, Verdict, with_value};
use crate::scenario::{Problem, Scenario, read_json};
use crate::sim::{Moment, Playground};
use crate::state::{AppState, Effect, Mode, Msg, Outcome, PlaybackMsg};

/// A longer gap than this is not worth sitting through.
const LONG_WAIT_MS: u64 = 10_000;

#[derive(Clone)]
pub enum LessonMsg {
    /// See [`AppState::open_lesson`]. One that is refused gives `Invalid`.
    Open {
        text: String,
        prose: Option<String>,
        progress: Option<String>,
    },
    /// Leaves the lesson or the editor. The board stays, free to edit.
    Close,
    /// Goes to a place in the open lesson or draft.
    Return(Box<Place>),
    /// A host says who the learner is.
    Identify(String),
    /// A host gives back the `answers` of an earlier result.
    Recall(String),
    /// Stores the learner's place, as when the page is about to go.
    Remember,
    ProseRendered(Rc<Lesson>, Rc<Value>),
    Answer(usize),
    Choose {
        setting: usize,
        value: usize,
    },
    Coding(CodingMsg),
    Hint,
    /// Plays the solution on the board, from the start of the step. A program's is put in the editor instead.
    ShowSolution,
    /// Asks for the checker's verdict, by setting [`Session::testing`].
    TestFix,
    Judged(Rc<Scenario>, Result<Box<Verdict>, String>),
    /// Plays the run that failed.
    WatchFailure,
    SkipWait,
    /// Puts the board back. The prediction and the hints stand.
    Retry,
    Next,
    Previous,
    StartOver,
}

impl From<LessonMsg> for Msg {
    fn from(msg: LessonMsg) -> Self {
        Self::Lesson(msg)
    }
}

impl AppState {
    pub(in crate::state) fn apply_lesson(&mut self, msg: LessonMsg) -> Outcome {
        self.lessons.revision += 1;
        match msg {
            LessonMsg::Open { text, prose, progress } => {
                let opened = self.open_lesson(&text, prose.as_deref(), progress.as_deref());
                return opened.map_or_else(Outcome::Invalid, |()| Outcome::Done);
            }
            LessonMsg::Close => self.close_lesson(),
            LessonMsg::Remember => self.remember_place(),
            LessonMsg::Return(place) if self.lessons.session.is_none() => {
                if let Some(mut draft) = self.lessons.draft.take() {
                    self.return_to_draft(&mut draft, &place);
                    self.lessons.draft = Some(draft);
                }
            }
            msg => {
                let Some(mut session) = self.lessons.session.take() else { return Outcome::Done };
                let is_learners = !session.is_preview()
                    && !matches!(
                        msg,
                        LessonMsg::ProseRendered(..)
                            | LessonMsg::Return(_)
                            | LessonMsg::Identify(_)
                            | LessonMsg::Recall(_)
                            | LessonMsg::Coding(
                                CodingMsg::Loaded { .. } | CodingMsg::Saved(_) | CodingMsg::Type(_)
                            )
                    );
                let floor = self.floor();
                let played = self.play_lesson(&mut session, msg);
                if self.floor() != floor {
                    session.floor = self.floor();
                }
                self.lessons.session = Some(session);
                if is_learners {
                    self.remember_place();
                }
                if let Err(problem) = played {
                    return self.refuse(problem.to_string());
                }
            }
        }
        Outcome::Done
    }

    /// Opens a lesson file. One that is refused changes nothing.
    ///
    /// A built-in lesson comes with its `prose` already rendered. `progress` is that of an earlier result; without
    /// it, the learner goes on from where they stopped in this browser.
    pub(in crate::state) fn open_lesson(
        &mut self,
        text: &str,
        prose: Option<&str>,
        progress: Option<&str>,
    ) -> Result<(), Problem> {
        let (lesson, prose) = (Rc::new(Lesson::read(text)?), prose.map(read_json).transpose()?);
        let source = match prose {
            Some(_) => LessonSource::BuiltIn(lesson.id.as_str().into()),
            None => LessonSource::Text(text.into()),
        };
        let (key, resumed) =
            (progress_key(&lesson.id, &source), Progress::resume(progress.unwrap_or(""), &lesson));
        let mut session = Session::new(lesson, prose, resumed, Some(key.clone()));
        let board = session.board_at(session.index)?;
        self.close_lesson();
        self.begin_step(&mut session, board);
        self.load_sheets(&session);
        (self.lessons.session, self.lesson) = (Some(session), Some(source));
        if progress.is_none() {
            self.perform(Effect::Lesson(LessonEffect::LoadPlace { key }));
        }
        Ok(())
    }

    fn play_lesson(&mut self, session: &mut Session, msg: LessonMsg) -> Result<(), Problem> {
        let (lesson, phase) = (session.lesson.clone(), session.attempt.phase);
        match (msg, lesson.steps.get(session.index)) {
            (LessonMsg::Return(place), _) => self.return_to(session, &place)?,
            (LessonMsg::Identify(learner), _) => self.resume_learner(session, &learner),
            (LessonMsg::Recall(answers), _) => {
                let own = std::mem::replace(&mut session.answers, Answers::resume(&answers, &lesson));
                session.answers.catch_up(own);
            }
            (LessonMsg::ProseRendered(of, prose), _) if Rc::ptr_eq(&of, &lesson) => {
                session.prose = Some(prose)
            }
            (LessonMsg::Answer(choice), Some(step)) if phase == Phase::Asking => {
                self.answer(session, step, choice)
            }
            (LessonMsg::Choose { setting, value }, Some(step)) if phase == Phase::Doing => {
                self.choose(step, setting, value)?;
            }
            (LessonMsg::Coding(msg), _) => self.work_on_code(session, msg)?,
            (LessonMsg::Hint, _) => {
                session.attempt.hints_shown =
                    session.hints().len().min(session.attempt.hints_shown.saturating_add(1));
            }
            (LessonMsg::ShowSolution, Some(step)) if phase == Phase::Doing => {
                self.show_solution(session, step)?
            }
            (LessonMsg::TestFix, Some(step)) if phase == Phase::Doing && step.is_fix() => {
                self.test_fix(session)
            }
            (LessonMsg::Judged(design, verdict), _) if session.testing.as_ref() == Some(&design) => {
                session.testing = None;
                let verdict = verdict
                    .map_err(|cause| Problem::new("", format!("The checker could not run: {cause}")))?;
                self.hear_verdict(session, *verdict)?;
            }
            (LessonMsg::WatchFailure, _) => {
                self.run_design_from_the_start()?;
                if let Some(Verdict { run: Some(run), finding: Some(finding), .. }) = &session.verdict {
                    self.watch(run, *finding);
                }
            }
            (LessonMsg::SkipWait, _) => {
                self.apply_playback(PlaybackMsg::Jump);
                self.playing = true;
            }
            (LessonMsg::Retry, Some(step)) => {
                let attempt = session.attempt;
                self.go_to(session, session.index)?;
                if phase != Phase::Asking && step.goal.is_some() {
                    session.attempt = Attempt { phase: Phase::Doing, ..attempt };
                    self.offer_step(session);
                }
            }
            (LessonMsg::Next, Some(_)) if session.may_go_on() || session.is_preview() => {
                if session.index == session.progress.finished_steps() {
                    self.finish_step(session, session.may_go_on());
                }
                self.go_to(session, session.index + 1)?;
            }
            (LessonMsg::Previous, _) => self.go_to(session, session.index.saturating_sub(1))?,
            (LessonMsg::StartOver, _) => {
                (session.progress, session.forfeited) = (Progress::default(), false);
                self.report_progress(session);
                self.reset_all_code(session);
                self.go_to(session, 0)?;
            }
            // A click or an answer that was meant for an earlier moment.
            _ => {}
        }
        Ok(())
    }

    pub(super) fn go_to(&mut self, session: &mut Session, index: usize) -> Result<(), Problem> {
        let board = session.board_at(index)?;
        session.index = index;
        self.begin_step(session, board);
        Ok(())
    }

    fn begin_step(&mut self, session: &mut Session, board: Playground) {
        self.open_step_board(board);
        session.floor = self.floor();
        session.attempt = Attempt::at_start_of(session.step());
        (session.testing, session.verdict) = (None, None);
        (session.facts, session.design_meets_goal) = (None, None);
        self.offer_step(session);
    }

    pub(super) fn offer_step(&mut self, session: &Session) {
        let is_asking = session.attempt.phase == Phase::Asking;
        let last = session.step().or(session.lesson.steps.last());
        let mode = if last.is_some_and(|step| step.edit) && !is_asking { Mode::Edit } else { Mode::Interact };
        self.offer(mode, last.map(Step::controls), is_asking);
    }

    fn answer(&mut self, session: &mut Session, step: &Step, choice: usize) {
        let Some(answer) = step.question.as_ref().and_then(|question| question.answers.get(choice)) else {
            return;
        };
        (session.attempt.answer, session.attempt.phase) = (Some(choice), Phase::Doing);
        session.answers.give(session.index, choice);
        self.offer_step(session);
        if step.goal.is_none() {
            self.finish_step(session, answer.right);
        }
    }

    fn choose(&mut self, step: &Step, setting: usize, value: usize) -> Result<(), Problem> {
        let Some((path, value)) =
            step.settings.get(setting).and_then(|it| Some((&it.path, it.values.get(value)?)))
        else {
            return Ok(());
        };
        let design = with_value(&self.playground.document(), path, value)?;
        self.playing = false;
        step.redesign(self.playground_mut(), design)
    }

    fn show_solution(&mut self, session: &mut Session, step: &Step) -> Result<(), Problem> {
        if step.program.is_some() {
            session.forfeited |= session.has_point_to_lose();
            return self.give_code(session, Given::Solution);
        }
        let start = match step.restart && step.redesigns() {
            true => Moment::default(),
            false => Rehearsal::at_start_of(&session.lesson, session.index)?.timeline().playhead(),
        };
        let mut board = Rehearsal::at_end_of(&session.lesson, session.index)?.board;
        board.set_floor_at(start);
        board.timeline_mut().seek_step(0);
        self.open_step_board(board);
        session.forfeited |= session.has_point_to_lose();
        match step.is_fix() {
            true => self.test_fix(session),
            false => self.playing = true,
        }
        Ok(())
    }

    fn test_fix(&mut self, session: &mut Session) {
        self.study_design(session);
        (session.testing, session.verdict) = (Some(self.playground.document()), None);
    }

    fn hear_verdict(&mut self, session: &mut Session, verdict: Verdict) -> Result<(), Problem> {
        let passed = verdict.passed();
        session.verdict = Some(verdict);
        if passed {
            self.finish_step(session, true);
            return match session.sheet() {
                Some(_) => self.run_code(session),
                None => self.run_design_from_the_start(),
            };
        }
        Ok(())
    }

    /// The checker judges a design from time 0, wherever the step began.
    fn run_design_from_the_start(&mut self) -> Result<(), Problem> {
        self.open(Playground::new(Scenario::clone(&self.playground.document()))?);
        self.playing = true;
        Ok(())
    }

    /// Only the first time through a step counts.
    fn finish_step(&mut self, session: &mut Session, is_right: bool) {
        session.attempt.phase = Phase::Done;
        if session.index == session.progress.finished_steps() {
            let forfeited = std::mem::take(&mut session.forfeited);
            session.progress.finish(session.index, is_right && !forfeited);
        }
        self.report_progress(session);
    }

    pub(super) fn follow_learner(&mut self) {
        let Some(mut session) = self.lessons.session.take() else { return };
        self.regain_floor(&mut session);
        self.follow_code(&session);
        let pace = self.pace();
        let has_news = (std::mem::replace(&mut session.pace, pace) != pace) | self.study_design(&mut session);
        let is_met = session.attempt.phase == Phase::Doing && self.goal_is_met(&mut session);
        if is_met {
            self.finish_step(&mut session, true);
        }
        self.lessons.session = Some(session);
        self.lessons.revision += u32::from(has_news || is_met);
        if is_met {
            self.remember_place();
        }
    }

    pub(super) fn floor(&self) -> Moment {
        self.timeline().floor().unwrap_or_default()
    }

    /// Watching a run that the checker found starts from time 0. Leaving that run leads back to the step's start.
    fn regain_floor(&mut self, session: &mut Session) {
        let is_watching = self.world().job_bound().is_some() || self.is_replaying();
        let Some(step) = session.step().filter(|_| self.floor() != session.floor && !is_watching) else {
            return;
        };
        let design = Scenario::clone(&self.playground.document());
        if let Ok(board) = session.board_at(session.index) {
            self.open_step_board(board);
            if design != *self.playground.document() {
                _ = step.redesign(self.playground_mut(), design);
            }
        }
        session.floor = self.floor();
    }

    /// Says whether the design has changed. A verdict was about the design as it was.
    fn study_design(&self, session: &mut Session) -> bool {
        let design = self.playground.document();
        if let Some(facts) = session.facts.as_mut().filter(|facts| facts.design == design) {
            facts.design = design;
            return false;
        }
        let settings = session.step().map_or(&[][..], |step| &step.settings);
        let chosen = settings.iter().map(|setting| setting.chosen(&design)).collect();
        session.facts = Some(DesignFacts { design, chosen });
        // A finished step's code can still be changed, and has then yet to pass.
        if session.attempt.phase == Phase::Done && session.sheet().is_some() {
            session.attempt.phase = Phase::Doing;
        }
        if session.attempt.phase != Phase::Done {
            (session.testing, session.verdict) = (None, None);
        }
        true
    }

    fn goal_is_met(&self, session: &mut Session) -> bool {
        let (lesson, run) = (session.lesson.clone(), self.timeline());
        let step = lesson.steps.get(session.index).filter(|step| !step.is_fix());
        let Some(goal) = step.and_then(|step| step.goal.as_ref()) else {
            return false;
        };
        let moment = Some((self.revision, run.step_count(), run.now().0));
        // A run that the checker found is not the learner's doing.
        if run.world().job_bound().is_some() || std::mem::replace(&mut session.looked_at, moment) == moment {
            return false;
        }
        let all_hold = |on_design: bool| {
            goal.when.iter().filter(|it| it.is_about_the_design() == on_design).all(|it| it.holds(run))
        };
        let design = run.world().scenario();
        session.design_meets_goal.take_if(|(known, _)| !Rc::ptr_eq(known, design));
        session.design_meets_goal.get_or_insert_with(|| (design.clone(), all_hold(true))).1 && all_hold(false)
    }

    fn pace(&self) -> Pace {
        match self.timeline().next_due().map(|due| due.since(self.timeline().now())) {
            None => Pace::Over,
            Some(LONG_WAIT_MS..) => Pace::LongWait,
            Some(_) if self.playing => Pace::Running,
            Some(_) => Pace::Paused,
        }
    }
}
