//! Playing, rewinding and acting on the run.

use super::{AppState, Msg, Notice, Outcome};
use crate::sim::{Action, Verb};

#[derive(Clone)]
pub enum PlaybackMsg {
    /// A card's button, or a fault.
    Act(Action),
    SetPlaying(bool),
    /// In percent.
    SetSpeed(u32),
    /// Pauses and takes the next step, however far off it is.
    Step,
    StepBack,
    /// Skips the wait for the next step, and goes on playing if it was.
    Jump,
    /// Pauses just after a step, such as the one of an event.
    SeekStep(u64),
    Reset,
}

impl From<PlaybackMsg> for Msg {
    fn from(msg: PlaybackMsg) -> Self {
        Self::Playback(msg)
    }
}

impl AppState {
    pub(super) fn apply_playback(&mut self, msg: PlaybackMsg) -> Outcome {
        match msg {
            PlaybackMsg::Act(action) => return self.act(action),
            PlaybackMsg::SetPlaying(playing) => self.playing = playing,
            PlaybackMsg::SetSpeed(percent) => self.speed_percent = percent,
            PlaybackMsg::Step => {
                self.playing = false;
                self.playground_mut().timeline_mut().step();
            }
            PlaybackMsg::StepBack => {
                self.playing = false;
                self.playground_mut().timeline_mut().step_back();
            }
            PlaybackMsg::Jump => _ = self.playground_mut().timeline_mut().step(),
            PlaybackMsg::SeekStep(step) => {
                self.playing = false;
                self.playground_mut().timeline_mut().seek_step(step);
            }
            PlaybackMsg::Reset => self.playground_mut().reset(),
        }
        Outcome::Done
    }

    fn act(&mut self, action: Action) -> Outcome {
        self.notices.drop_passing();
        self.playing |= self.options.play_on_act;
        if !self.playing && action.action == Verb::Publish {
            self.notices.show(Notice::plain("Time stands still. Play, or step forward, to send it."));
        }
        match self.playground_mut().act(action) {
            Ok(()) => Outcome::Done,
            Err(problem) => self.refuse(problem.cause),
        }
    }
}
