//! What the user makes and Warren keeps: a playground or a lesson draft.

use std::collections::BTreeMap;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use crate::broker::Name;
use crate::lesson::Lesson;
use crate::present::files::file_stem;
use crate::scenario::{Problem, Scenario};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    Playground,
    Draft,
}

impl Kind {
    pub fn noun(self) -> &'static str {
        match self {
            Self::Playground => "playground",
            Self::Draft => "lesson draft",
        }
    }
}

#[derive(Clone, Debug)]
pub enum Document {
    Playground(Rc<Scenario>),
    Draft(Rc<Lesson>),
}

/// Texts that are kept beside a document but are no part of its file, by name: a pinned result, say.
pub type Attachments = BTreeMap<String, Name>;

impl PartialEq for Document {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Playground(one), Self::Playground(other)) => Rc::ptr_eq(one, other) || one == other,
            (Self::Draft(one), Self::Draft(other)) => Rc::ptr_eq(one, other) || one == other,
            _ => false,
        }
    }
}

impl Document {
    pub fn read(kind: Kind, text: &str) -> Result<Self, Problem> {
        match kind {
            Kind::Playground => Scenario::read(text).map(Rc::new).map(Self::Playground),
            Kind::Draft => Lesson::read_draft(text).map(Rc::new).map(Self::Draft),
        }
    }

    pub fn kind(&self) -> Kind {
        match self {
            Self::Playground(_) => Kind::Playground,
            Self::Draft(_) => Kind::Draft,
        }
    }

    pub fn title(&self) -> &str {
        match self {
            Self::Playground(scenario) => &scenario.title,
            Self::Draft(lesson) => &lesson.title,
        }
    }

    /// The title, or a word in its place.
    pub fn name(&self) -> &str {
        if self.title().trim().is_empty() { "Untitled" } else { self.title() }
    }

    pub fn titled(&self, title: &str) -> Self {
        let title = title.into();
        match self {
            Self::Playground(scenario) => {
                Self::Playground(Rc::new(Scenario { title, ..Scenario::clone(scenario) }))
            }
            Self::Draft(lesson) => Self::Draft(Rc::new(Lesson { title, ..Lesson::clone(lesson) })),
        }
    }

    /// On one line, for storage.
    pub fn to_json(&self) -> String {
        match self {
            Self::Playground(scenario) => scenario.to_json(),
            Self::Draft(lesson) => lesson.to_json(),
        }
    }

    /// The name and the text of its file.
    pub fn file(&self) -> (String, String) {
        match self {
            Self::Playground(scenario) => (file_stem(&scenario.title) + ".warren.json", scenario.write()),
            Self::Draft(lesson) => (file_stem(&lesson.title) + ".lesson.json", lesson.write()),
        }
    }
}
