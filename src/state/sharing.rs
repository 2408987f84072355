//! Links to what is open.

use super::opening::fragment_of_lesson;
use super::{AppState, LessonSource};
use crate::present::files::file_stem;
use crate::scenario::Link;

impl AppState {
    /// The fragment of a link to the open lesson or board, or a sentence that says why there can be none.
    /// A link to a board can carry the run so far.
    pub fn link_fragment(&self, at_this_moment: bool) -> Result<String, String> {
        let link = match (self.lessons.draft(), &self.lesson) {
            (Some(draft), _) => Link::Lesson(draft.shareable()?),
            (_, Some(LessonSource::BuiltIn(id))) => return Ok(fragment_of_lesson(id)),
            (_, Some(LessonSource::Text(text))) => Link::Lesson(text.to_string()),
            _ if at_this_moment => {
                let (start, run) = self.playground.moment();
                run.vet(&start).map_err(|cause| {
                    format!(
                        "This run is too long for a link, as {cause}. Rewind it, or share the board alone."
                    )
                })?;
                Link::Scenario { scenario: start.to_json(), run: serde_json::to_string(&run).ok() }
            }
            _ => Link::Scenario { scenario: self.scenario().to_json(), run: None },
        };
        link.encode().map_err(|error| error.to_string())
    }

    /// For carrying on in another tab: this very moment, if anything has happened.
    pub fn fragment_to_carry_on(&self) -> Result<String, String> {
        self.link_fragment(self.world().ledger().published > 0).or_else(|_| self.link_fragment(false))
    }

    /// The title of the open lesson or board.
    pub fn shared_title(&self) -> String {
        match (self.lessons.draft(), self.lessons.session()) {
            (Some(draft), _) => draft.lesson.title.clone(),
            (_, Some(session)) => session.lesson.title.clone(),
            _ => self.scenario().title.clone(),
        }
    }

    /// The name and the text of a file that holds what a link would.
    pub fn shared_file(&self) -> (String, String) {
        match &self.lesson {
            Some(LessonSource::Text(text)) => {
                (file_stem(&self.shared_title()) + ".lesson.json", text.to_string())
            }
            _ => self.document().file(),
        }
    }
}
