//! Confirmed forwards: a consumer settles nothing until the broker has answered for all that it forwarded.

use crate::broker::pack::{Pack, Unpack};
use crate::sim::fifo::Fifo;
use crate::sim::net::line::Settle;
use crate::sim::turn::Turn;
use crate::sim::{JobNo, Settlement};

#[derive(Clone, Copy, Debug, Hash, Pack, Unpack)]
pub struct Unanswered {
    pub forward: JobNo,
    /// The job that it was made from, unless the broker has already forgotten that one.
    pub source: Option<JobNo>,
}

#[derive(Clone, Debug, Default, Pack, Unpack)]
pub struct Forwards {
    /// Each keeps an upstream copy of its job.
    pub unanswered: Fifo<Unanswered>,
    pub withheld: Fifo<Settle>,
    /// Jobs whose forward the broker nacked. Each goes back to its queue instead of being acked.
    pub refused: Fifo<JobNo>,
}

impl Forwards {
    /// What to send now in place of a settlement, if anything.
    pub fn pass(&mut self, mut settle: Settle) -> Option<Settle> {
        if !self.unanswered.is_empty() {
            self.withheld.push(settle);
            return None;
        }
        while self.refused.remove(|job| *job == settle.job || settle.multiple).is_some() {
            if settle.how == Settlement::Ack {
                settle.how = Settlement::Nack { requeue: true };
            }
        }
        Some(settle)
    }

    pub fn forget(&mut self, turn: &mut Turn) {
        for Unanswered { forward, .. } in std::mem::take(self).unanswered.iter() {
            turn.jobs.release(*forward, turn.effects);
        }
    }
}
