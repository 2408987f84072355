//! Where a learner or an author is, for coming back after a reload and for a host's `getState`.

use serde::{Deserialize, Serialize};

use super::{Activity, Attempt, Draft, LessonEffect, LessonSource, Phase, Session, Sheet, Workbook};
use crate::lesson::{
    AnsweredQuestion, Answers, Lesson, MAX_SIMULATION_STEPS, MoveList, Progress, Rehearsal, Step,
};
use crate::scenario::{Language, Problem, Scenario, checksum};
use crate::sim::{Playground, Run, same_design};
use crate::state::keeping::Attachments;
use crate::state::{AppState, Effect};

/// A longer run is not kept, as replaying it would hold up the page. Its design is.
const MOST_STEPS_KEPT: u64 = 2 * MAX_SIMULATION_STEPS;

/// The checksums of built-in lessons before and after a change of words alone, which leaves a place in them good.
const REWORDED: [(u32, u32); 4] =
    [(1687843078, 4232791191), (764101765, 4076870733), (2953972021, 906996797), (1507749275, 598975747)];

/// It is a stored format: add to it, and never change what a field means.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Place {
    /// Of the lesson. A place in an earlier edition of it keeps only its progress.
    pub checksum: u32,
    pub progress: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub answers: String,
    /// From 0. One past the last step is the summary.
    pub step: usize,
    pub attempt: Attempt,
    /// Show me was used on the first unfinished step.
    pub forfeited: bool,
    /// The learner's design, if the run is too long to keep.
    pub design: Option<Scenario>,
    /// The design that the run began with, and the run.
    pub moment: Option<(Scenario, Run)>,
    /// What an author is recording in that run.
    pub recording: Option<MoveList>,
    /// The learner's pinned result, and text that is typed but not in force.
    pub attachments: Attachments,
    /// The learner's code, for a host. The browser stores each sheet by itself.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub sheets: Vec<Sheet>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub language: Option<Language>,
}

/// What a host page hears whenever a step is finished.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct LessonResult {
    pub lesson: String,
    pub title: String,
    pub step: usize,
    pub steps: usize,
    pub complete: bool,
    pub score: usize,
    pub progress: String,
    /// For `load`, beside `progress`.
    pub answers: String,
    pub questions: Vec<AnsweredQuestion>,
}

/// Where a lesson's progress is stored. A lesson from a file adds a checksum, as anyone may choose its id.
pub fn progress_key(id: &str, source: &LessonSource) -> String {
    match source {
        LessonSource::Text(text) => format!("warren-lesson:{id}:{}", checksum(text.as_bytes())),
        LessonSource::BuiltIn(_) => format!("warren-lesson:{id}"),
        LessonSource::Draft => format!("warren-lesson:{id}:draft"),
    }
}

fn checksum_of(lesson: &Lesson) -> u32 {
    checksum(lesson.to_json().as_bytes())
}

impl Place {
    fn is_in(&self, lesson: &Lesson) -> bool {
        let present = checksum_of(lesson);
        self.checksum == present || REWORDED.contains(&(self.checksum, present))
    }

    /// Whether a learner can have been here in this lesson.
    fn fits(&self, lesson: &Lesson, progress: &Progress) -> bool {
        let answers =
            lesson.steps.get(self.step).and_then(|step| step.question.as_ref()).map(|it| it.answers.len());
        let is_answered = match (answers, self.attempt.answer) {
            (Some(answers), Some(answer)) => answer < answers && self.attempt.phase != Phase::Asking,
            (Some(_), None) => self.attempt.phase == Phase::Asking,
            (None, answer) => answer.is_none() && self.attempt.phase != Phase::Asking,
        };
        let reached =
            self.step + usize::from(self.attempt.phase == Phase::Done && self.step < lesson.steps.len());
        self.is_in(lesson)
            && self.step <= progress.finished_steps()
            && reached <= progress.finished_steps()
            && is_answered
    }

    /// The board as it was left, with its floor at the start of the step.
    fn board(&self, lesson: &Lesson) -> Option<Playground> {
        let step = lesson.steps.get(self.step).filter(|step| step.program.is_none())?;
        let mut start = Rehearsal::at_start_of(lesson, self.step).ok()?.board;
        self.replayed(step, &start).or_else(|| {
            let recorded = self.moment.as_ref().map(|(first, run)| run.last_design().map_or(first, |it| it));
            let design = self.design.as_ref().or(recorded).filter(|design| **design != *start.document())?;
            start.set_floor();
            step.redesign(&mut start, design.clone()).ok().map(|()| start)
        })
    }

    fn replayed(&self, step: &Step, start: &Playground) -> Option<Playground> {
        let (first, run) = self.moment.as_ref().filter(|(_, run)| run.steps <= Some(MOST_STEPS_KEPT))?;
        let mut board = Playground::new(first.clone()).ok()?;
        board.replay(run).ok()?;
        // The run began again at time 0 if a setting restarted it, or if it shows the checker's verdict.
        let began_again = (step.restart || step.is_fix()) && !same_design(first, start.timeline().base());
        if !began_again && run.jobs.is_none() {
            board.set_floor_at(start.timeline().playhead());
        }
        Some(board)
    }
}

impl AppState {
    /// `None` unless a lesson is being played.
    pub fn lesson_place(&self) -> Option<Place> {
        let session = self.lessons.session()?;
        Some(Place {
            progress: session.progress.marks().into(),
            answers: session.answers.text(),
            attempt: session.attempt,
            forfeited: session.forfeited,
            attachments: self.keeping.attachments().clone(),
            sheets: session.workbook.sheets().cloned().collect(),
            language: session.workbook.language,
            // A program's run is not kept, as going on with it would run code that nobody has asked to run.
            ..self.place_at(
                &session.lesson,
                session.index,
                session.step().is_some_and(|it| it.program.is_none()),
            )
        })
    }

    fn place_at(&self, lesson: &Lesson, step: usize, keeps_board: bool) -> Place {
        let is_short = self.timeline().step_count() <= MOST_STEPS_KEPT;
        Place {
            checksum: checksum_of(lesson),
            step,
            design: (keeps_board && !is_short).then(|| Scenario::clone(&self.playground.document())),
            moment: (keeps_board && is_short).then(|| self.playground.moment()),
            ..Place::default()
        }
    }

    fn authors_place(&self, draft: &Draft) -> Place {
        let recording = match draft.activity {
            Activity::Recording(list) | Activity::FinishingRecording(list) => Some(list),
            Activity::Writing | Activity::Designing(..) => None,
        };
        Place { recording, ..self.place_at(&draft.lesson, draft.index, recording.is_some()) }
    }

    /// Goes back to the step that was being written, and on with a recording that was under way.
    pub(super) fn return_to_draft(&mut self, draft: &mut Draft, place: &Place) {
        if place.checksum != checksum_of(&draft.lesson) || place.step >= draft.lesson.steps.len() {
            return;
        }
        draft.index = place.step;
        self.show_step(draft);
        if let Some((list, board)) = place.recording.zip(place.board(&draft.lesson)) {
            if draft.first_design.as_ref().is_some_and(|first| same_design(first, board.timeline().base())) {
                draft.first_design = Some(board.timeline().base().clone());
            }
            self.open(board);
            (draft.activity, self.playing) = (Activity::Recording(list), false);
            draft.shown = Some((self.opened, self.playground.document()));
        }
    }

    /// Goes to a place in the open lesson. Of one that does not fit, the progress is kept.
    pub(super) fn return_to(&mut self, session: &mut Session, place: &Place) -> Result<(), Problem> {
        session.progress = Progress::resume(&place.progress, &session.lesson);
        session.workbook.take_in(place.language, place.sheets.iter().cloned());
        if place.is_in(&session.lesson) {
            session.answers.catch_up(Answers::resume(&place.answers, &session.lesson));
        }
        let fits = place.fits(&session.lesson, &session.progress);
        session.forfeited = fits && place.forfeited;
        self.go_to(session, if fits { place.step } else { session.progress.finished_steps() })?;
        if fits {
            place.board(&session.lesson).map(|board| self.open(board));
            (session.attempt, session.floor) = (place.attempt, self.floor());
            // A place may have been stored before answers were.
            if let Some(choice) = place.attempt.answer.filter(|_| session.answers.attempts(place.step) == 0) {
                session.answers.give(place.step, choice);
            }
            self.offer_step(session);
            self.restore_panels(&place.attachments);
        }
        Ok(())
    }

    /// Keeps the place apart from that of anyone else who uses this browser, and goes to the one kept before.
    pub(super) fn resume_learner(&mut self, session: &mut Session, learner: &str) {
        if let Some(key) = &mut session.key {
            *key = format!("{key}:learner:{}", checksum(learner.as_bytes()));
            let (key, marks) = (key.clone(), session.progress.marks().into());
            self.perform(Effect::Lesson(LessonEffect::LoadPlaceAt { key, marks }));
            session.workbook = Workbook::default();
            self.load_sheets(session);
        }
    }

    pub(super) fn remember_place(&mut self) {
        let stored = match (self.lessons.draft(), self.lessons.session()) {
            (Some(draft), _) => {
                Some((progress_key(&draft.lesson.id, &LessonSource::Draft), self.authors_place(draft)))
            }
            (None, Some(session)) => session.key.clone().zip(self.lesson_place()),
            (None, None) => None,
        };
        if let Some((key, place)) = stored {
            let place = Place { sheets: Vec::new(), language: None, ..place };
            self.perform(Effect::Lesson(LessonEffect::SavePlace { key, place: Box::new(place) }));
        }
    }

    /// Stores the progress and tells the host page, unless this is a preview.
    pub(super) fn report_progress(&mut self, session: &Session) {
        let Some(key) = session.key.clone() else { return };
        let (lesson, progress) = (&session.lesson, &session.progress);
        let (score, complete, marks) =
            (progress.score(lesson), progress.is_complete(lesson), progress.marks());
        let save = LessonEffect::SaveProgress { key, marks: marks.into(), score: complete.then_some(score) };
        self.perform(Effect::Lesson(save));
        self.perform(Effect::TellResult(LessonResult {
            lesson: lesson.id.clone(),
            title: lesson.title.clone(),
            step: progress.finished_steps(),
            steps: lesson.steps.len(),
            complete,
            score,
            progress: marks.into(),
            answers: session.answers.text(),
            questions: session.answers.questions(lesson),
        }));
    }
}
