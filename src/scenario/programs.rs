//! Real code, which the page runs against the simulated broker.

use serde::{Deserialize, Serialize};

use super::{NodeKind, Position, Scenario};
use crate::broker::Name;
use crate::broker::pack::{Pack, Unpack};

/// Words with which programs report finished work, likeliest first.
const WORDS_FOR_DONE: [&str; 7] =
    ["done", "processed", "finished", "completed", "handled", "saved", "stored"];
const WAYS_TO_PRINT: [&str; 5] = ["print", "echo", "console.", "logging.", "logger."];

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, Pack, Unpack,
)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Language {
    /// With pika.
    #[default]
    Python,
    /// With php-amqplib.
    Php,
    /// With amqplib.
    Javascript,
}

impl Language {
    pub const ALL: [Self; 3] = [Self::Python, Self::Php, Self::Javascript];

    /// As a scenario spells it.
    pub fn word(self) -> &'static str {
        match self {
            Self::Python => "python",
            Self::Php => "php",
            Self::Javascript => "javascript",
        }
    }
}

/// It does nothing until someone runs it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Pack, Unpack)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Program {
    pub name: Name,
    pub language: Language,
    #[serde(default)]
    pub source: Name,
    /// Its command line, after its own name.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub args: Vec<Name>,
    /// A job is done when the program prints a line that contains this. Left out, a job is done when it is acked.
    #[serde(default, skip_serializing_if = "str::is_empty")]
    pub work_marker: Name,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub position: Option<Position>,
}

/// What one execution of a program depends on. An edit takes effect at the next one.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, Pack, Unpack)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "ProgramCode"))]
#[serde(deny_unknown_fields)]
pub struct Code {
    pub language: Language,
    pub source: Name,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub args: Vec<Name>,
    #[serde(default, skip_serializing_if = "str::is_empty")]
    pub work_marker: Name,
}

impl Scenario {
    /// For where no code can run. The faults that are aimed at programs go with them.
    pub fn without_programs(&self) -> Self {
        let mut rest = self.clone();
        self.programs.iter().for_each(|program| rest.delete(&NodeKind::Program.named(&program.name)));
        rest
    }
}

impl Program {
    pub fn code(&self) -> Code {
        let Self { language, source, args, work_marker, .. } = self.clone();
        Code { language, source, args, work_marker }
    }

    /// A guess from its text, which is good enough to choose its side of the board.
    pub fn seems_to_consume(&self) -> bool {
        ["consume", "basic_get", ".get("].iter().any(|call| self.source.contains(call))
    }

    /// A word that it seems to print when a job is done, as the tutorials' workers print `Done`.
    pub fn suggested_marker(&self) -> Option<Name> {
        let is_print = |line: &&str| {
            !line.starts_with(['#', '/', '*']) && WAYS_TO_PRINT.iter().any(|call| line.contains(call))
        };
        let prints = self.source.lines().map(str::trim_start).filter(is_print);
        let quoted = prints.flat_map(|line| line.split(['"', '\'', '`']).skip(1).step_by(2));
        let words: Vec<_> = quoted.flat_map(|text| text.split(|it: char| !it.is_alphabetic())).collect();
        let spelt = |wanted: &&str| words.iter().find(|word| word.eq_ignore_ascii_case(wanted));
        WORDS_FOR_DONE.iter().find_map(spelt).filter(|_| self.seems_to_consume()).map(|word| (*word).into())
    }
}
