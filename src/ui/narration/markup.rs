//! Sentences as markup. Names and keys stay text, whatever they contain.

use yew::prelude::*;

use crate::present::narration::Line;
use crate::present::sentence::{Sentence, Style};
use crate::ui::widgets::{El, el, list, span};

impl Sentence {
    pub fn html(&self) -> Html {
        let piece = |(style, text): &(Style, String)| match style {
            Style::Plain => Html::from(text.clone()),
            Style::Name => el("b", "").text(text).into(),
            Style::Code => el("code", "").text(text).into(),
        };
        list(self.pieces().iter().map(piece).collect())
    }
}

impl Line {
    pub fn tag(&self) -> El {
        span("tag", self.tag).class(self.tone.class_or_dim())
    }
}
