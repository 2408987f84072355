//! Client code that follows a scenario's settings, for pika, php-amqplib and amqplib.
//!
//! A scenario's text reaches generated code only through [`syntax`], as literals. Comments, file names and
//! shell commands are made of fixed words, numbers and file stems.

mod consumer;
mod declarations;
mod highlight;
mod project;
mod publisher;
mod retry;
mod short;
mod streams;
mod syntax;
mod topology;

use serde::{Deserialize, Serialize};

use crate::scenario::Language;

pub use highlight::{MOST_LINES, Token, highlight};
pub use project::{File, Project};
pub use short::WORK_MARKER;

/// How much a client's program holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Form {
    /// As a tutorial would write it.
    #[default]
    Short,
    /// With reconnection, logging and databases, as part of a project.
    Full,
}

/// The library that the code is written for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Client {
    Pika,
    PhpAmqplib,
    Amqplib,
}

impl Client {
    pub const ALL: [Self; 3] = [Self::Pika, Self::PhpAmqplib, Self::Amqplib];

    pub fn name(self) -> &'static str {
        self.pick("pika", "php-amqplib", "amqplib")
    }

    pub fn language(self) -> &'static str {
        self.pick("Python", "PHP", "Node")
    }

    /// What runs its code in the page.
    pub fn runtime(self) -> Language {
        self.pick(Language::Python, Language::Php, Language::Javascript)
    }

    pub fn interpreter(self) -> &'static str {
        self.pick("python3", "php", "node")
    }

    fn pick<T>(self, python: T, php: T, node: T) -> T {
        match self {
            Self::Pika => python,
            Self::PhpAmqplib => php,
            Self::Amqplib => node,
        }
    }
}
