//! The brokers' time, which follows the real time and can be moved on.

use serde::Deserialize;

use crate::broker::Millis;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Pace {
    #[default]
    Real,
    /// Time passes only when it is moved on.
    Manual,
}

pub struct Clock {
    pace: Pace,
    started_at: Millis,
    skipped_ms: u64,
}

impl Clock {
    pub fn new(pace: Pace) -> Self {
        Self { pace, started_at: Millis(0), skipped_ms: 0 }
    }

    pub fn restart(&mut self, now: Millis) {
        (self.started_at, self.skipped_ms) = (now, 0);
    }

    pub fn skip(&mut self, ms: u64) {
        self.skipped_ms = self.skipped_ms.saturating_add(ms);
    }

    pub fn broker_time(&self, now: Millis) -> Millis {
        let passed_ms = if self.pace == Pace::Real { now.since(self.started_at) } else { 0 };
        Millis(self.skipped_ms).after(passed_ms)
    }

    /// When the brokers' time will be `due`, if it gets there by itself.
    pub fn real_time(&self, due: Millis, now: Millis) -> Option<Millis> {
        let wait_ms = due.since(self.broker_time(now));
        (wait_ms == 0 || self.pace == Pace::Real).then(|| now.after(wait_ms))
    }
}
