//! The lines that stand out in a program's editor.

use crate::broker::{Millis, Name};
use crate::present::line_marks::{LineMark, MarkKind, line_after_edit};
use crate::present::programs::{code_at, state_mark};
use crate::present::words::instant;
use crate::sim::Cause;
use crate::state::{AppState, Notice};

/// The line that caused the event that was chosen last.
pub struct ShownCause {
    program: Name,
    mark: LineMark,
    /// It is shown until the run or the text next changes.
    revision: u32,
}

impl AppState {
    pub(super) fn show_cause(&mut self, Cause { program, line }: Cause, at: Millis) {
        let board = self.scenario();
        let Some(source) = board.program(&program).map(|it| &it.source) else {
            self.notices.show(Notice::plain(format!(
                "That was line {line} of {program}, which is no longer on the board."
            )));
            return;
        };
        let then =
            code_at(self.timeline(), &program, at).map_or_else(|| source.clone(), |code| code.source.clone());
        self.programs.cause = line_after_edit(&then, source, line).map(|line| {
            let mark = LineMark {
                line,
                kind: MarkKind::Cause,
                note: format!("caused the event at {}", instant(at)),
            };
            ShownCause { program: program.clone(), mark, revision: self.revision }
        });
        if self.programs.cause.is_none() {
            let text = then.lines().nth((line as usize).saturating_sub(1)).unwrap_or_default().trim();
            let text = &text[..text.floor_char_boundary(200)];
            self.notices.show(Notice::plain(format!(
                "That was line {line}, which has been changed since. It read: {text}"
            )));
        }
        self.programs.lines_sought += 1;
        if self.lessons.program() != Some(&program) {
            self.open_program(program);
        }
    }

    /// The line that caused the chosen event, if there is one, comes first.
    pub fn program_marks(&self, name: &str) -> Vec<LineMark> {
        let cause =
            self.programs.cause.as_ref().filter(|it| *it.program == *name && it.revision == self.revision);
        let cause = cause.map(|cause| cause.mark.clone());
        let (board, view) = (self.scenario(), self.world().program(name));
        let state = board.program(name).zip(view).and_then(|(program, view)| state_mark(program, &view));
        let state = state.filter(|it| {
            it.kind == MarkKind::Error || cause.as_ref().is_none_or(|cause| cause.line != it.line)
        });
        cause.into_iter().chain(state).collect()
    }

    /// The line that a program's editor should bring into view. It does not chase a program that is playing.
    pub fn sought_line(&self, name: &str) -> Option<(u32, u32)> {
        let mark = self
            .program_marks(name)
            .into_iter()
            .find(|mark| mark.kind != MarkKind::Waiting || !self.playing)?;
        Some((mark.line, self.programs.lines_sought))
    }
}
