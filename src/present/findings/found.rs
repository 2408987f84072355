//! One run that the search found, ready to be shown.

use std::rc::Rc;

use super::programs;
use super::story::{advice, story};
use crate::check::{Attempts, Cure, Finding, Trail};
use crate::present::narration::Line;
use crate::scenario::{Link, LinkError, Scenario};
use crate::sim::{JobState, Run, Timeline};

pub struct Found {
    pub finding: Finding,
    pub run: Run,
    pub story: Vec<Line>,
    /// A job that is lost or circles is left undone too. Its run is then told under that other finding.
    pub same_as: Option<Finding>,
    /// Those found so far.
    pub cures: Vec<Cure>,
    pub(super) has_tried_cures: bool,
    /// Every remedy was tried, and every search of one finished.
    tried_all_cures: bool,
    /// The run up to the moment that shows the finding, with the rest as its future.
    moment: Run,
    advice: &'static str,
    /// No setting is tried then, as the cure is in the code.
    pub has_programs: bool,
}

impl Found {
    /// A run is shown only if it plays here as it did in the search.
    pub(super) fn new(scenario: &Rc<Scenario>, finding: Finding, run: &Run) -> Result<Self, String> {
        let mut timeline = Timeline::new(scenario.clone()).map_err(|problem| problem.to_string())?;
        timeline.replay(run).map_err(|divergence| divergence.cause)?;
        let trail = Trail::of(&timeline, finding).ok_or("none of its messages shows the finding")?;
        let same_as = match (finding, trail.state) {
            (Finding::Unfinished, JobState::Lost) => Some(Finding::Loss),
            (Finding::Unfinished, JobState::Waiting) if timeline.next_due().is_some() => {
                Some(Finding::Livelock)
            }
            _ => None,
        };
        timeline.seek_step(trail.climax(finding).unwrap_or(0));
        let has_programs = !scenario.programs.is_empty();
        Ok(Self {
            finding,
            run: run.clone(),
            story: story(&trail, finding, has_programs),
            same_as,
            cures: Vec::new(),
            has_tried_cures: has_programs,
            tried_all_cures: false,
            moment: Run {
                later: timeline.later_moves().to_vec(),
                turns: run.turns.clone(),
                ..timeline.run()
            },
            advice: has_programs
                .then(|| programs::advice(&trail, finding))
                .flatten()
                .unwrap_or_else(|| advice(&trail, finding)),
            has_programs,
        })
    }

    pub fn take_attempts(&mut self, attempts: Attempts) {
        (self.cures, self.has_tried_cures, self.tried_all_cures) = (attempts.cures, true, attempts.complete);
    }

    /// The fragment of a link that opens where the run goes wrong, or for a livelock where it starts.
    pub fn link(&self, scenario: &Scenario) -> Result<String, LinkError> {
        Link::Scenario { scenario: scenario.to_json(), run: serde_json::to_string(&self.moment).ok() }
            .encode()
    }

    /// What to say in place of the story of a run that is told elsewhere.
    pub fn see_instead(&self) -> Option<&'static str> {
        self.same_as.map(|other| match other {
            Finding::Livelock => "The message that circles is never done. Deal with the livelock first.",
            _ => "A lost message is never done. Deal with the loss first.",
        })
    }

    /// What to say besides the cures, if anything.
    pub fn cures_note(&self, is_running: bool) -> Option<String> {
        Some(match (self.has_tried_cures, self.cures.is_empty()) {
            _ if self.has_programs => self.advice.into(),
            (false, _) if is_running => "Trying settings, and searching again with each…".into(),
            (false, true) => "Not looked for yet.".into(),
            (true, true) if self.tried_all_cures => {
                format!("None of the settings tried removes it. {}", self.advice)
            }
            (true, true) => {
                "Could not tell: not every setting could be tried. Search fewer messages or faults.".into()
            }
            (_, false) => return None,
        })
    }
}
