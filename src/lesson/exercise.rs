//! A step's program to fix, in each language that it is offered in. It is part of the lesson file.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::Lesson;
use crate::broker::Name;
use crate::scenario::{Language, Problem, Scenario, is_default};

const DEFAULT_RUN_MS: u64 = 30_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Exercise {
    /// The program on the board whose language and source the learner's replace.
    pub name: Name,
    /// The goal's conditions must hold after a run of this length.
    #[serde(skip_serializing_if = "is_default_run")]
    pub run_ms: u64,
    pub languages: BTreeMap<Language, Variant>,
}

impl Default for Exercise {
    fn default() -> Self {
        Self { name: Name::default(), run_ms: DEFAULT_RUN_MS, languages: BTreeMap::new() }
    }
}

fn is_default_run(run_ms: &u64) -> bool {
    *run_ms == DEFAULT_RUN_MS
}

/// An exercise in one language.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Variant {
    /// What the learner is given. It must miss the goal.
    pub starter: Name,
    /// What Show me gives. The learner's code is never compared with it.
    pub solution: Name,
    /// Markdown. It follows the step's own hints.
    #[serde(skip_serializing_if = "is_default")]
    pub hint: String,
}

/// One of the two programs that an author writes for each language.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Given {
    #[default]
    Starter,
    Solution,
}

impl Variant {
    pub fn source(&self, given: Given) -> &Name {
        match given {
            Given::Starter => &self.starter,
            Given::Solution => &self.solution,
        }
    }

    pub fn source_mut(&mut self, given: Given) -> &mut Name {
        match given {
            Given::Starter => &mut self.starter,
            Given::Solution => &mut self.solution,
        }
    }
}

impl Exercise {
    /// The wanted language if it is on offer, and otherwise the first that is.
    pub fn variant(&self, wanted: Option<Language>) -> Option<(Language, &Variant)> {
        let found = wanted.and_then(|wanted| self.languages.get_key_value(&wanted));
        found.or(self.languages.first_key_value()).map(|(language, variant)| (*language, variant))
    }

    /// The board with this code in the exercise's program.
    pub fn board_with(
        &self,
        board: &Scenario,
        language: Language,
        source: &Name,
    ) -> Result<Scenario, Problem> {
        let mut board = board.clone();
        let missing = || Problem::new("program.name", format!("the board has no program \"{}\"", self.name));
        let program = board.program_mut(&self.name).ok_or_else(missing)?;
        (program.language, program.source) = (language, source.clone());
        Ok(board)
    }
}

impl Lesson {
    /// Every language that a learner may need to run.
    pub fn languages(&self) -> BTreeSet<Language> {
        let mut languages = BTreeSet::new();
        for (index, step) in self.steps.iter().enumerate() {
            let own = self.steps[self.steps_on_board_of(index).start].scenario.as_ref();
            let boards = step.edits().chain([own.unwrap_or(&self.scenario)]);
            let is_replaced = |name: &Name| step.program.as_ref().is_some_and(|it| it.name == *name);
            let programs = boards.flat_map(|board| &board.programs);
            let written = programs.filter(|it| !is_replaced(&it.name) && !it.source.trim().is_empty());
            languages.extend(written.map(|program| program.language));
            languages.extend(step.program.iter().flat_map(|exercise| exercise.languages.keys()));
        }
        languages
    }
}
