//! Everything that an author can do to a draft.

use std::rc::Rc;

use super::{Activity, Draft, Findings, LessonEffect, LessonSource, Phase, Session, progress_key};
use crate::lesson::{Given, Lesson, MAX_STEPS, Move, MoveList, Progress, Recording, Rehearsal, Step};
use crate::present::lessons::{move_sentence, problem_sentence};
use crate::scenario::{Language, Problem, Scenario};
use crate::sim::{Playground, same_design};
use crate::state::{AppState, Effect, Mode, Msg, Notice, Outcome};

const MOST_MOVES_LISTED: usize = 50;

#[derive(Clone)]
pub enum DraftMsg {
    /// Opens a different draft, from its JSON.
    Open(String),
    /// The lesson as it should now be, and the field that was typed into, if any.
    Revise(Box<Lesson>, Option<String>),
    Undo,
    Redo,
    /// Also ends a recording without keeping it.
    ShowStep(usize),
    AddStep,
    DeleteStep,
    /// Puts a deleted step back.
    RestoreStep(usize, Box<Step>),
    /// Swaps the step being written with this one.
    MoveStep(usize),
    /// Gives the step a board of its own, at time 0.
    StartFromBoard,
    StartRecording(MoveList),
    StopRecording,
    Recorded(Rc<Lesson>, Result<Box<Recording>, String>),
    /// Shows the design of an `edit` move, to be edited on the board.
    Design(MoveList, usize),
    /// Gives the step a program to fix.
    AddProgram,
    ShowLanguage(Language),
    /// Previews this step, and runs that code.
    TryProgram(Given),
    Check,
    Proved(Rc<Lesson>, Result<Vec<Problem>, String>),
    Preview,
    EndPreview,
}

impl From<DraftMsg> for Msg {
    fn from(msg: DraftMsg) -> Self {
        Self::Draft(msg)
    }
}

impl AppState {
    /// The draft, while Undo and Redo are about it and not about the board.
    pub(in crate::state) fn draft_to_undo(&self) -> Option<&Draft> {
        let is_writing =
            |draft: &&Draft| matches!(draft.activity, Activity::Writing | Activity::Designing(..));
        self.lessons.draft().filter(|_| self.lessons.session.is_none()).filter(is_writing)
    }

    /// A sentence for each of the latest moves of a recording that is under way.
    pub fn recorded_so_far(&self) -> Vec<String> {
        let is_recording = |draft: &&Draft| {
            matches!(draft.activity, Activity::Recording(_) | Activity::FinishingRecording(_))
        };
        let Some(draft) = self.lessons.draft().filter(is_recording) else { return Vec::new() };
        let (run, edit) = (self.timeline(), || String::from("Edit the board"));
        let made = &run.moves_made()[run.moves_below_floor()..];
        let mut sentences: Vec<_> = (made[made.len().saturating_sub(MOST_MOVES_LISTED)..].iter())
            .map(|made| {
                made.action().map_or_else(edit, |it| move_sentence(draft.step(), &Move::Do(it.clone())))
            })
            .collect();
        // An edit at time 0 leaves no move, but changes how the run begins.
        if draft.first_design.as_ref().is_some_and(|base| !Rc::ptr_eq(base, run.base())) {
            sentences.insert(0, edit());
        }
        sentences
    }

    /// Opens a lesson in the editor. It need not be valid.
    pub(in crate::state) fn open_draft(&mut self, text: &str) -> Result<(), Problem> {
        let mut draft = Draft::new(Lesson::read_draft(text)?);
        self.close_lesson();
        self.show_step(&mut draft);
        self.lessons.drafts_opened += 1;
        let key = progress_key(&draft.lesson.id, &LessonSource::Draft);
        self.perform(Effect::Lesson(LessonEffect::LoadPlace { key }));
        (self.lessons.draft, self.lesson, self.dialog) = (Some(draft), Some(LessonSource::Draft), None);
        Ok(())
    }

    pub(in crate::state) fn apply_draft(&mut self, msg: DraftMsg) -> Outcome {
        self.lessons.revision += 1;
        if let DraftMsg::Open(text) = msg {
            return self
                .open_draft(&text)
                .err()
                .map_or(Outcome::Done, |problem| self.refuse(problem.to_string()));
        }
        let Some(mut draft) = self.lessons.draft.take() else { return Outcome::Done };
        let (before, index) = (draft.lesson.clone(), draft.index);
        let written = self.write(&mut draft, msg);
        let is_stale = match draft.activity {
            Activity::Writing => draft.index != index || !start_is_alike(&before, &draft.lesson, index),
            Activity::Designing(..) => !Rc::ptr_eq(&before, &draft.lesson),
            Activity::Recording(_) | Activity::FinishingRecording(_) => false,
        };
        if is_stale && self.lessons.session.is_none() {
            self.show_step(&mut draft);
        }
        self.lessons.draft = Some(draft);
        match written {
            Ok(notice) => _ = notice.map(|notice| self.notices.show(notice)),
            Err(cause) => return self.refuse(cause),
        }
        Outcome::Done
    }

    /// Gives a notice to show once the board is up to date.
    fn write(&mut self, draft: &mut Draft, msg: DraftMsg) -> Result<Option<Notice>, String> {
        match msg {
            DraftMsg::Open(_) => {}
            DraftMsg::Revise(lesson, field) => draft.revise(*lesson, field),
            DraftMsg::Undo => {
                draft.undo();
                self.notices.drop_passing();
            }
            DraftMsg::Redo => draft.redo(),
            DraftMsg::ShowStep(index) => {
                draft.index = index.min(draft.lesson.steps.len() - 1);
                self.show_step(draft);
            }
            DraftMsg::AddStep => return insert_step(draft, MAX_STEPS, Step::default()),
            DraftMsg::RestoreStep(index, step) => return insert_step(draft, index, *step),
            DraftMsg::DeleteStep => return Ok(delete_step(draft)),
            DraftMsg::MoveStep(to) if to < draft.lesson.steps.len() => {
                change(draft, |lesson, index| lesson.steps.swap(index, to));
                draft.index = to;
            }
            DraftMsg::MoveStep(_) => {}
            DraftMsg::StartFromBoard => {
                let board = Scenario::clone(&self.playground.document());
                change(draft, |lesson, index| lesson.start_step_from(index, board));
                return Ok(Some(Notice::plain("The step now starts from this board.")));
            }
            DraftMsg::StartRecording(list) => {
                self.show_step(draft);
                if let Some(problem) = &draft.misfit {
                    return Err(format!("Mend this first. {}", problem_sentence(problem)));
                }
                draft.activity = Activity::Recording(list);
            }
            DraftMsg::StopRecording => self.stop_recording(draft),
            DraftMsg::Recorded(lesson, recording) => return self.keep_recording(draft, &lesson, recording),
            DraftMsg::Design(list, at) => self.show_design(draft, list, at)?,
            DraftMsg::AddProgram => {
                let board = self.playground.document();
                change(draft, |lesson, index| lesson.add_program(index, &board));
                let offered = draft.step().program.as_ref().and_then(|exercise| exercise.variant(None));
                draft.language = offered.map_or(draft.language, |(language, _)| language);
            }
            DraftMsg::ShowLanguage(language) => draft.language = language,
            DraftMsg::TryProgram(given) => {
                self.try_program(draft, given).map_err(|problem| problem_sentence(&problem))?
            }
            DraftMsg::Check => {
                draft.findings = Findings::Checking;
                self.perform(Effect::Lesson(LessonEffect::Prove(draft.lesson.clone())));
            }
            DraftMsg::Proved(lesson, found) if Rc::ptr_eq(&lesson, &draft.lesson) => {
                let failure = |cause| vec![Problem::new("", format!("the check could not run: {cause}"))];
                draft.findings = Findings::Found(found.unwrap_or_else(failure));
            }
            DraftMsg::Proved(..) => {}
            DraftMsg::Preview => {
                self.lessons.session =
                    Some(self.preview(draft, 0).map_err(|problem| problem_sentence(&problem))?);
            }
            DraftMsg::EndPreview => {
                self.lessons.session = None;
                self.show_step(draft);
            }
        }
        Ok(None)
    }

    /// Puts the board as a learner will find it at this step.
    pub(super) fn show_step(&mut self, draft: &mut Draft) {
        let (board, misfit) = match Rehearsal::of_draft(&draft.lesson, draft.index) {
            Ok(rehearsal) => (rehearsal.board, rehearsal.problem),
            Err(problem) => {
                (Playground::new(Scenario::default()).expect("a blank board is valid"), Some(problem))
            }
        };
        (draft.activity, draft.misfit) = (Activity::Writing, misfit);
        draft.effects.clear();
        draft.first_design = Some(board.timeline().base().clone());
        self.show_to_author(draft, board);
    }

    fn show_design(&mut self, draft: &mut Draft, list: MoveList, at: usize) -> Result<(), String> {
        if let Some(Move::Edit(design)) = draft.step().moves(list).get(at) {
            let board = Rehearsal::new(design).map_err(|problem| problem.to_string())?.board;
            self.show_to_author(draft, board);
            draft.activity = Activity::Designing(list, at);
        }
        Ok(())
    }

    fn show_to_author(&mut self, draft: &mut Draft, board: Playground) {
        self.open_step_board(board);
        self.offer(Mode::Edit, None, false);
        draft.shown = Some((self.opened, self.playground.document()));
    }

    fn stop_recording(&mut self, draft: &mut Draft) {
        let Activity::Recording(list) = draft.activity else { return };
        let (first, run) = self.playground.moment();
        (draft.activity, self.playing) = (Activity::FinishingRecording(list), false);
        let (lesson, step, first) = (draft.lesson.clone(), draft.index, Box::new(first));
        self.perform(Effect::Lesson(LessonEffect::Record { lesson, step, list, first, run }));
    }

    /// A recording that is refused goes on, so that the author can add to it or rewind it.
    fn keep_recording(
        &mut self,
        draft: &mut Draft,
        recorded_in: &Rc<Lesson>,
        recording: Result<Box<Recording>, String>,
    ) -> Result<Option<Notice>, String> {
        let Activity::FinishingRecording(list) = draft.activity else { return Ok(None) };
        draft.activity = Activity::Recording(list);
        let Recording { step, effects } =
            *recording.map_err(|cause| format!("This cannot be recorded: {cause}."))?;
        if !Rc::ptr_eq(recorded_in, &draft.lesson) {
            return Err("The lesson changed meanwhile. Stop the recording again.".into());
        }
        let replaces_goal = draft.step().goal.is_some() && draft.step().goal != step.goal;
        change(draft, |lesson, index| lesson.steps[index] = step);
        self.show_step(draft);
        draft.effects = effects;
        Ok(replaces_goal.then(|| Notice::plain("The step has a new goal, to suit the new solution.")))
    }

    fn preview(&mut self, draft: &Draft, index: usize) -> Result<Session, Problem> {
        draft.invalid.clone().map_or(Ok(()), Err)?;
        let mut session = Session::new(draft.lesson.clone(), None, Progress::default(), None);
        session.workbook.language = Some(draft.language);
        self.go_to(&mut session, index)?;
        Ok(session)
    }

    fn try_program(&mut self, draft: &Draft, given: Given) -> Result<(), Problem> {
        let mut session = self.preview(draft, draft.index)?;
        session.attempt.phase = Phase::Doing;
        self.offer_step(&session);
        self.give_code(&mut session, given)?;
        self.run_code(&mut session)?;
        self.lessons.session = Some(session);
        Ok(())
    }

    /// Writes an edit of the board into the lesson.
    pub(super) fn follow_author(&mut self) {
        let (opened, board) = (self.opened, self.playground.document());
        let Some(mut draft) = self.lessons.draft.take() else { return };
        match draft.shown.clone() {
            Some((_, seen)) if seen == board => draft.shown = Some((opened, board)),
            // Another board has been put in its place for a while, as for a demonstration.
            Some((shown, _)) if shown != opened => {}
            seen => {
                match (draft.activity, seen) {
                    (Activity::Writing, Some((_, seen))) => {
                        change(&mut draft, |lesson, index| lesson.keep_board_edit(index, &seen, &board));
                    }
                    (Activity::Designing(list, at), _) => change(&mut draft, |lesson, index| {
                        lesson.steps[index].moves_mut(list)[at] =
                            Move::Edit(Box::new(Scenario::clone(&board)));
                    }),
                    // As it will for the learner, a step that restarts does so at each change of design.
                    (Activity::Recording(_), Some((_, seen)))
                        if draft.step().restart && !same_design(&seen, &board) =>
                    {
                        _ = draft.step().redesign(self.playground_mut(), Scenario::clone(&board));
                    }
                    _ => {}
                }
                draft.shown = Some((opened, board));
                self.lessons.revision += 1;
            }
        }
        self.lessons.draft = Some(draft);
    }
}

/// Makes one undoable edit. `edit` is given the index of the step being written.
fn change(draft: &mut Draft, edit: impl FnOnce(&mut Lesson, usize)) {
    let mut lesson = Lesson::clone(&draft.lesson);
    edit(&mut lesson, draft.index);
    draft.revise(lesson, None);
}

fn insert_step(draft: &mut Draft, index: usize, step: Step) -> Result<Option<Notice>, String> {
    if draft.lesson.steps.len() >= MAX_STEPS {
        return Err(format!("A lesson can have at most {MAX_STEPS} steps."));
    }
    let index = index.min(draft.lesson.steps.len());
    change(draft, |lesson, _| lesson.restore_step(index, step));
    draft.index = index;
    Ok(None)
}

fn delete_step(draft: &mut Draft) -> Option<Notice> {
    let (index, step) = (draft.index, Box::new(draft.step().clone()));
    (draft.lesson.steps.len() > 1).then(|| {
        change(draft, |lesson, index| lesson.remove_step(index));
        Notice::plain(format!("Step {} deleted.", index + 1))
            .button("Undo", DraftMsg::RestoreStep(index, step))
    })
}

/// Whether a step starts from the same board in both lessons. Texts and questions play no part.
fn start_is_alike(one: &Lesson, other: &Lesson, index: usize) -> bool {
    let is_alike = |at: usize| {
        let (Some(one), Some(other)) = (one.steps.get(at), other.steps.get(at)) else { return false };
        (&one.scenario, one.restart, &one.setup) == (&other.scenario, other.restart, &other.setup)
            && one.program.is_some() == other.program.is_some()
            && (at == index || (&one.solution, &one.goal) == (&other.solution, &other.goal))
    };
    one.scenario == other.scenario && (0..=index).all(is_alike)
}
