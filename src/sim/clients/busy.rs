//! How much of its time a consumer has spent on work.

use crate::broker::Millis;
use crate::broker::pack::{Pack, Unpack};

#[derive(Clone, Copy, Debug, Default, Pack, Unpack)]
pub struct BusyTime {
    /// With that of the earlier processes that ran as this instance.
    pub total_ms: u64,
    /// When this process joined the run, and the total at that moment.
    joined: Millis,
    earlier_ms: u64,
    /// When it was last at work.
    pub until: Millis,
}

impl BusyTime {
    /// For a process that an edit starts now.
    pub fn joining(self, now: Millis) -> Self {
        Self { joined: now, earlier_ms: self.total_ms, ..self }
    }

    pub fn with_work(self, from: Millis, until: Millis) -> Self {
        match until.since(from) {
            0 => self,
            ms => Self { total_ms: self.total_ms + ms, until, ..self },
        }
    }

    /// Of as much of that time as it was there for. All its work must lie within it.
    pub fn percent(&self, from: Millis, until: Millis) -> Option<f64> {
        let there_ms = until.since(from.max(self.joined));
        (there_ms > 0).then(|| (self.total_ms - self.earlier_ms) as f64 * 100.0 / there_ms as f64)
    }
}
