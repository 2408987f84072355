//! Trying one or two settings over a range of values.

use super::{AppState, Msg, Notice, Outcome, PlaybackMsg};
use crate::calls::Trial;
use crate::present::charts::{AxisForm, Metric, Range, range_obstacle, read_axes};
use crate::scenario::Knob;
use crate::sim::same_design;

pub struct RangeState {
    /// One or two.
    pub axes: Vec<AxisForm>,
    pub plotted: Metric,
    /// Why the last press of Run began nothing.
    pub refusal: Option<String>,
    pub tried: Option<Range>,
    /// Goes up with every message, for views to follow.
    pub changes: u32,
    /// The count of changes at which the range was begun, so that late news of an earlier one is ignored.
    pub begun: u32,
}

impl Default for RangeState {
    fn default() -> Self {
        let axes = vec![AxisForm::new(Knob::Prefetch)];
        Self { axes, plotted: Metric::default(), refusal: None, tried: None, changes: 0, begun: 0 }
    }
}

#[derive(Clone)]
pub enum RangeMsg {
    /// Changes or adds an axis, or takes the second away.
    SetAxis(usize, Option<AxisForm>),
    Plot(Metric),
    Run,
    Hear {
        begun: u32,
        news: Result<Box<Trial>, String>,
    },
    Cancel,
    /// Gives the board the values of this point.
    Adopt(usize),
}

impl From<RangeMsg> for Msg {
    fn from(msg: RangeMsg) -> Self {
        Self::Range(msg)
    }
}

impl AppState {
    /// Whether the range that was tried is about the board as it is now.
    pub fn range_fits_board(&self) -> bool {
        self.range.tried.as_ref().is_some_and(|range| same_design(&range.scenario, &self.scenario()))
    }

    pub(super) fn apply_range(&mut self, msg: RangeMsg) -> Outcome {
        let board = self.scenario();
        let state = &mut self.range;
        state.changes += 1;
        let running = state.tried.as_mut().filter(|range| range.is_running());
        match (msg, running) {
            (RangeMsg::SetAxis(index, form), _) => {
                let count = state.axes.len();
                state.axes.splice(index.min(count)..count.min(index + 1), form);
                state.refusal = None;
            }
            (RangeMsg::Plot(metric), _) => state.plotted = metric,
            (RangeMsg::Run, None) if range_obstacle(&board).is_none() => match read_axes(&state.axes, &board)
            {
                Ok(axes) => {
                    (state.tried, state.refusal) = (Some(Range::new(board, axes)), None);
                    state.begun = state.changes;
                }
                Err(refusal) => state.refusal = Some(refusal),
            },
            (RangeMsg::Hear { begun, news }, Some(range)) if begun == state.begun => match news {
                Ok(trial) => range.trials.push(*trial),
                Err(cause) => range.halted = Some(format!("The next could not be run: {cause}")),
            },
            (RangeMsg::Cancel, Some(range)) => range.halted = Some("Cancelled.".into()),
            (RangeMsg::Adopt(point), _) => return self.adopt_point(point),
            (RangeMsg::Run | RangeMsg::Hear { .. } | RangeMsg::Cancel, _) => {}
        }
        Outcome::Done
    }

    fn adopt_point(&mut self, point: usize) -> Outcome {
        let range = self.range.tried.as_ref().filter(|_| self.range_fits_board());
        let design = range.and_then(|range| self.scenario().at_point(&range.axes, range.points.get(point)?));
        let Some(design) = design else { return Outcome::Done };
        self.dialog = None;
        let outcome = self.edit_recreating(design.into());
        if outcome.is_done() && self.world().ledger().published > 0 {
            let notice =
                Notice::plain("The board has those values now. The run so far had the earlier ones.");
            self.notices.show(notice.button("Reset", PlaybackMsg::Reset));
        }
        outcome
    }
}
