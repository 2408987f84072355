//! What a learner has typed, for each step and language. Nothing but typing replaces it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::broker::Name;
use crate::lesson::{Given, Lesson, Variant};
use crate::scenario::Language;

/// The code of one step in one language. It is a stored format.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sheet {
    pub step: usize,
    pub language: Language,
    pub source: Name,
    /// The learner's own code, while Reset or Show me has put other code in its place.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub set_aside: Option<Name>,
}

impl Sheet {
    /// Puts `source` in the editor, and sets aside what was there if the learner wrote it.
    pub(super) fn replace(&mut self, source: &Name, variant: &Variant) {
        let before = std::mem::replace(&mut self.source, source.clone());
        if [Given::Starter, Given::Solution].iter().all(|given| *variant.source(*given) != before) {
            self.set_aside = Some(before);
        }
        self.set_aside.take_if(|aside| aside == source);
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Workbook {
    /// The one that the learner last chose, which a step may not offer.
    pub language: Option<Language>,
    /// The browser would not keep the last change.
    pub is_unsaved: bool,
    sheets: BTreeMap<(usize, Language), Sheet>,
}

impl Workbook {
    /// The sheet in front of the learner at a step, if that has a program.
    pub fn open_at<'a>(&self, lesson: &'a Lesson, step: usize) -> Option<(Sheet, &'a Variant)> {
        let (language, variant) = lesson.steps.get(step)?.program.as_ref()?.variant(self.language)?;
        let fresh = || Sheet { step, language, source: variant.starter.clone(), set_aside: None };
        Some((self.sheets.get(&(step, language)).cloned().unwrap_or_else(fresh), variant))
    }

    pub fn sheets(&self) -> impl Iterator<Item = &Sheet> {
        self.sheets.values()
    }

    pub(super) fn take_in(&mut self, language: Option<Language>, sheets: impl IntoIterator<Item = Sheet>) {
        self.language = language.or(self.language);
        sheets.into_iter().for_each(|sheet| self.keep(sheet));
    }

    pub(super) fn keep(&mut self, sheet: Sheet) {
        self.sheets.insert((sheet.step, sheet.language), sheet);
    }
}
