//! The ways in which a program gets a card.

use crate::present::programs::{Role, starter};
use crate::present::words::grouped;
use crate::scenario::{Language, NodeKind, Program, limits};
use crate::state::{AppState, Notice, Outcome, Tone};

impl AppState {
    /// It uses the selected queue, or else the board's first.
    pub(super) fn add_starter(&mut self, language: Language, role: Role) -> Outcome {
        let mut draft = self.draft();
        let selected =
            self.selected_node().filter(|node| node.kind == NodeKind::Queue).map(|node| &*node.name);
        let first = draft.queues.iter().find(|queue| queue.is_simulated()).map(|queue| &*queue.name);
        let node = draft.add_program(starter(language, role, selected.or(first)));
        let outcome = self.welcome(draft, &node);
        if outcome.is_done() && !self.options.compact {
            self.open_program(node.name);
        }
        outcome
    }

    /// They are one edit, and never take the place of a card that is there.
    pub(super) fn bring_programs(&mut self, programs: Vec<Program>, mut left_out: Vec<String>) -> Outcome {
        if !self.options.can_edit() || self.options.locked {
            return self.refuse("This board cannot be changed here, so no program can be added to it.");
        }
        let (mut draft, mut added, mut remarks) = (self.draft(), Vec::new(), Vec::new());
        for program in programs {
            let name = program.name.clone();
            if program.source.trim().is_empty() {
                left_out.push(format!("{name} is empty."));
            } else if program.source.contains('\0') {
                left_out.push(format!("{name} is not text. Save it as UTF-8."));
            } else if program.source.len() > limits::SOURCE_BYTES {
                left_out.push(format!(
                    "{name} is over the limit of {} bytes.",
                    grouped(limits::SOURCE_BYTES as u64)
                ));
            } else {
                if let Some(line) = program.source.lines().position(|line| line.contains('\u{fffd}')) {
                    remarks.push(format!("Line {} of {name} is not UTF-8, so it shows \u{fffd}.", line + 1));
                }
                let work_marker = program.suggested_marker().unwrap_or_default();
                added.push(draft.add_program(Program { work_marker, ..program }));
            }
        }
        let Some(last) = added.last() else {
            return self.refuse(format!("Nothing was added. {}", left_out.join(" ")));
        };
        let outcome = self.welcome(draft, last);
        if outcome.is_done() {
            let names = added.iter().map(|node| &*node.name).collect::<Vec<_>>().join(", ");
            remarks.extend(left_out);
            let tone = if remarks.is_empty() { Tone::Plain } else { Tone::Warn };
            let text = format!("Added {names}. Nothing runs until you press Run. {}", remarks.join(" "));
            self.notices.show(Notice::new(tone, text.trim_end()));
        }
        outcome
    }
}
