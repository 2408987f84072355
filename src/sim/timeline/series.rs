//! Queue depths and totals over time, for charts.

use std::rc::Rc;

use serde::Serialize;

use crate::broker::Millis;
use crate::sim::World;

/// When there are this many rows, every other one goes.
const MOST_ROWS: usize = 400;

/// A queue at one moment. A rate is the difference between two totals.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Sample {
    pub at: Millis,
    pub ready: u64,
    pub unacked: u64,
    pub published_total: u64,
    pub acked_total: u64,
    pub redelivered_total: u64,
}

/// Row `n` holds every queue, by id, at the end of millisecond `n * interval_ms`.
#[derive(Clone, Debug)]
pub struct Series {
    interval_ms: u64,
    rows: Vec<Rc<[Sample]>>,
}

impl Default for Series {
    fn default() -> Self {
        Self { interval_ms: 5, rows: Vec::new() }
    }
}

fn sample(world: &World, queue: &str) -> Sample {
    let status = world.broker().query_queue(queue).unwrap_or_default();
    Sample {
        at: world.now(),
        ready: status.ready,
        unacked: status.unacked,
        published_total: status.enqueued_total,
        acked_total: status.acked_total,
        redelivered_total: status.redelivered_total,
    }
}

impl Series {
    fn next_row_at(&self) -> Millis {
        Millis(self.interval_ms.saturating_mul(self.rows.len() as u64))
    }

    /// The world will stay as it is until `time`.
    pub fn fill_before(&mut self, time: Millis, world: &World) {
        if self.next_row_at() >= time {
            return;
        }
        let row: Rc<[Sample]> = world.queue_names().map(|queue| sample(world, queue)).collect();
        while self.next_row_at() < time {
            self.rows.push(row.clone());
            if self.rows.len() == MOST_ROWS {
                self.rows = self.rows.iter().step_by(2).cloned().collect();
                self.interval_ms *= 2;
            }
        }
    }

    pub fn forget_from(&mut self, time: Millis) {
        self.rows.truncate(self.rows_before(time));
    }

    fn rows_before(&self, time: Millis) -> usize {
        time.0.div_ceil(self.interval_ms).min(self.rows.len() as u64) as usize
    }

    pub fn of(&self, queue: &str, world: &World) -> Vec<Sample> {
        let Some(id) = world.host().disks().id(queue) else { return Vec::new() };
        let past = (0..).zip(&self.rows[..self.rows_before(world.now())]).map(|(index, row)| Sample {
            at: Millis(index * self.interval_ms),
            ..row.get(id.index()).copied().unwrap_or_default()
        });
        past.chain([sample(world, queue)]).collect()
    }
}
