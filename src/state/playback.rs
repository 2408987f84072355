//! Playing, rewinding and acting on the run.

use super::{AppState, Msg, Notice, Outcome};
use crate::broker::Millis;
use crate::present::board::pace::wait_ms;
use crate::sim::{Action, Change, Playground, Verb};

#[derive(Clone)]
pub enum PlaybackMsg {
    /// A card's button, or a fault.
    Act(Action),
    SetPlaying(bool),
    TogglePlaying,
    /// In percent.
    SetSpeed(u32),
    /// Pauses and takes the next step, however far off it is.
    Step,
    StepBack,
    /// Skips the wait for the next step, and goes on playing if it was.
    Jump,
    /// Pauses just after a step, such as the one of an event.
    SeekStep(u64),
    /// Pauses at a time.
    Seek(Millis),
    Reset,
}

impl From<PlaybackMsg> for Msg {
    fn from(msg: PlaybackMsg) -> Self {
        Self::Playback(msg)
    }
}

impl AppState {
    pub(super) fn apply_playback(&mut self, msg: PlaybackMsg) -> Outcome {
        let owed_steps = std::mem::take(&mut self.programs.running.owed_steps);
        match msg {
            PlaybackMsg::Act(action) if action.action == Verb::Run => return self.run_program(action),
            PlaybackMsg::Act(action) => return self.act(action),
            PlaybackMsg::SetPlaying(playing) => self.set_playing(playing),
            PlaybackMsg::TogglePlaying => self.set_playing(!(self.playing || self.panels.will_play)),
            PlaybackMsg::SetSpeed(percent) => self.speed_percent = percent,
            PlaybackMsg::Step | PlaybackMsg::Jump if self.is_replaying() => {}
            PlaybackMsg::Step | PlaybackMsg::Jump => {
                if matches!(msg, PlaybackMsg::Step) {
                    self.set_playing(false);
                }
                self.programs.running.owed_steps = owed_steps + 1;
                self.take_owed_steps();
            }
            PlaybackMsg::StepBack => self.paused().step_back(),
            PlaybackMsg::SeekStep(step) => self.paused().seek_step(step),
            PlaybackMsg::Seek(time) => self.paused().seek(time),
            PlaybackMsg::Reset => self.playground_mut().reset(),
        }
        Outcome::Done
    }

    pub(super) fn set_playing(&mut self, playing: bool) {
        (self.playing, self.panels.will_play) = (playing, false);
    }

    fn paused(&mut self) -> &mut Playground {
        self.set_playing(false);
        self.playground_mut()
    }

    fn act(&mut self, action: Action) -> Outcome {
        self.playing |= self.options.play_on_act;
        let outcome = self.change(Change::Act(action.clone()), false);
        if let Some((_, tour)) = self.welcome.tour.as_mut().filter(|_| outcome.is_done()) {
            tour.note(&action, self.playground.timeline().world());
        }
        let waits_for_time = !self.playing && wait_ms(self.timeline()).is_some();
        if waits_for_time && outcome.is_done() && self.tour().is_none() {
            let notice = self
                .notices
                .show(Notice::plain("Time stands still. Play, or step forward, to see what follows."));
            self.panels.standstill = Some((notice, self.timeline().step_count()));
        }
        outcome
    }

    /// While this holds, slow work would cost frames.
    pub fn is_moving(&self) -> bool {
        self.is_replaying() || (self.playing && self.timeline().next_due().is_some())
    }

    /// Whether the page offers to go to just after this step.
    pub fn can_seek_to(&self, step: u64) -> bool {
        self.options.panels.timeline && step >= self.timeline().floor().unwrap_or_default().step
    }

    /// While this stays the same, what has happened in the run stays true, wherever the playhead goes.
    pub fn edition(&self) -> (u32, u32) {
        (self.opened, self.playground.edition())
    }
}
