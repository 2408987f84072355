//! A learner's work on a step's program. The workbook holds the code, and the board's program follows it.

use super::{LessonEffect, LessonMsg, Phase, Session, Sheet};
use crate::broker::Name;
use crate::lesson::{Given, Variant, start_programs};
use crate::scenario::{Language, Problem};
use crate::state::{AppState, Effect, Msg};

#[derive(Clone)]
pub enum CodingMsg {
    /// What this browser remembers under a progress key.
    Loaded {
        key: String,
        language: Option<Language>,
        sheets: Vec<Sheet>,
    },
    /// Whether the browser kept the latest sheet.
    Saved(bool),
    Choose(Language),
    Type(Name),
    /// Puts the starter back.
    Reset,
    /// Takes back Reset or Show me.
    BringBack,
    /// Plays the board from time 0, with its programs running.
    Run,
}

impl From<CodingMsg> for Msg {
    fn from(msg: CodingMsg) -> Self {
        LessonMsg::Coding(msg).into()
    }
}

impl AppState {
    pub(super) fn work_on_code(&mut self, session: &mut Session, msg: CodingMsg) -> Result<(), Problem> {
        match msg {
            CodingMsg::Loaded { key, language, sheets } if session.key.as_ref() == Some(&key) => {
                session.workbook.take_in(language, sheets);
            }
            CodingMsg::Loaded { .. } => {}
            CodingMsg::Saved(is_saved) => session.workbook.is_unsaved = !is_saved,
            CodingMsg::Choose(language) => {
                let before = session.sheet();
                session.workbook.language = Some(language);
                self.perform(Effect::Lesson(LessonEffect::SaveLanguage(language)));
                if session.sheet() != before {
                    self.clear_run(session)?;
                }
            }
            _ if session.attempt.phase == Phase::Asking => {}
            CodingMsg::Type(source) => {
                // Code that the board would refuse could be neither run nor judged.
                session
                    .board_with(&self.playground.document(), &source)
                    .map_or(Ok(()), |it| it.validate())?;
                self.change_sheet(session, |sheet, _| sheet.source = source);
            }
            CodingMsg::Reset => self.give_code(session, Given::Starter)?,
            CodingMsg::BringBack => {
                self.change_sheet(session, |sheet, variant| {
                    sheet.set_aside.clone().inspect(|own| sheet.replace(own, variant));
                });
                self.clear_run(session)?;
            }
            CodingMsg::Run => self.run_code(session)?,
        }
        Ok(())
    }

    pub(super) fn load_sheets(&mut self, session: &Session) {
        let steps = &session.lesson.steps;
        if let Some(key) = session.key.clone().filter(|_| steps.iter().any(|step| step.program.is_some())) {
            self.perform(Effect::Lesson(LessonEffect::LoadSheets { key, steps: steps.len() }));
        }
    }

    /// Puts the author's code in the editor. It does not run it.
    pub(super) fn give_code(&mut self, session: &mut Session, given: Given) -> Result<(), Problem> {
        self.change_sheet(session, |sheet, variant| sheet.replace(variant.source(given), variant));
        self.clear_run(session)
    }

    pub(super) fn run_code(&mut self, session: &mut Session) -> Result<(), Problem> {
        self.clear_run(session)?;
        self.allow_programs();
        start_programs(self.playground_mut())?;
        self.playing = true;
        Ok(())
    }

    /// For Start over. What the learner wrote can still be brought back.
    pub(super) fn reset_all_code(&mut self, session: &mut Session) {
        for mut sheet in Vec::from_iter(session.workbook.sheets().cloned()) {
            let exercise = session.lesson.steps.get(sheet.step).and_then(|step| step.program.as_ref());
            if let Some(variant) = exercise.and_then(|exercise| exercise.languages.get(&sheet.language)) {
                sheet.replace(&variant.starter, variant);
                self.keep_sheet(session, sheet);
            }
        }
    }

    fn change_sheet(&mut self, session: &mut Session, change: impl FnOnce(&mut Sheet, &Variant)) {
        if let Some((mut sheet, variant)) = session.workbook.open_at(&session.lesson, session.index) {
            change(&mut sheet, variant);
            self.keep_sheet(session, sheet);
        }
    }

    fn keep_sheet(&mut self, session: &mut Session, sheet: Sheet) {
        if let Some(key) = session.key.clone() {
            self.perform(Effect::Lesson(LessonEffect::SaveSheet { key, sheet: sheet.clone() }));
        }
        session.workbook.keep(sheet);
    }

    /// Goes back to time 0, so that the output of other code is not taken for that of the code now shown.
    fn clear_run(&mut self, session: &mut Session) -> Result<(), Problem> {
        self.open_step_board(session.board_at(session.index)?);
        session.floor = self.floor();
        Ok(())
    }

    /// Gives the board's program the learner's code, whatever else may have changed it, such as an undo.
    pub(super) fn follow_code(&mut self, session: &Session) {
        let (Some(sheet), board) = (session.sheet(), self.playground.document()) else { return };
        if let Some(wanted) = session.board_with(&board, &sheet.source).filter(|wanted| *wanted != *board) {
            _ = self.make_edit(wanted.into());
        }
    }
}
