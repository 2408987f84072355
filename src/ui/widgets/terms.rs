//! Words that carry their own definition, which `ui/welcome` shows.

use yew::prelude::*;

use super::{El, span};
use crate::present::glossary::{self, Piece};

impl El {
    pub fn defined(self, word: &str, meaning: &str) -> Self {
        self.attr("data-term", word).attr("data-meaning", meaning)
    }

    /// Defined by the glossary, if that has the word.
    pub fn defined_as(self, word: &str) -> Self {
        match glossary::term(word) {
            Some(term) => self.defined(term.word(), term.1),
            None => self,
        }
    }

    /// Warren's own words, with each term in them defined. A name that a user chose goes in [`El::text`].
    pub fn words(self, text: &str) -> Self {
        self.children(glossary::marked(text).into_iter().map(piece))
    }

    /// The same for a short line on a card, where such words as "limit" are terms too.
    pub fn label_words(self, text: &str) -> Self {
        self.children(glossary::marked_label(text).into_iter().map(piece))
    }
}

pub fn piece((text, term): Piece) -> Html {
    match term {
        Some(term) => span("term", text).defined(term.word(), term.1).into(),
        None => text.to_owned().into(),
    }
}
