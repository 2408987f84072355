//! Sentences as markup. Names and keys stay text, whatever they contain.

use yew::prelude::*;

use crate::present::glossary::{Piece, marked_sentence};
use crate::present::narration::Line;
use crate::present::sentence::{Sentence, Style};
use crate::ui::widgets::{El, el, list, piece, span};

impl Sentence {
    pub fn html(&self) -> Html {
        list(self.pieces().iter().map(|(style, text)| styled((*style, (text, None)))).collect())
    }

    /// With each of its terms defined.
    pub fn defined_html(&self) -> Html {
        list(marked_sentence(self).into_iter().map(styled).collect())
    }
}

fn styled((style, words): (Style, Piece)) -> Html {
    match style {
        Style::Plain => piece(words),
        Style::Name => el("b", "").text(words.0).into(),
        Style::Code => el("code", "").text(words.0).into(),
    }
}

impl Line {
    pub fn tag(&self) -> El {
        span("tag", self.tag).class(self.tone.class_or_dim())
    }
}
