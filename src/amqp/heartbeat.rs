//! Heartbeats, timed as RabbitMQ times them.

use crate::broker::Millis;

/// How many checks in a row may find that nothing came, before the next such check ends the connection.
const MISSES_ALLOWED: u8 = 1;

#[derive(Clone, Debug)]
pub struct Heartbeat {
    interval_ms: u64,
    /// Ticks come twice an interval. Each may send a heartbeat, and every second one checks on the client.
    pub next_tick: Millis,
    checks_next: bool,
    misses: u8,
    pub has_sent: bool,
    pub has_heard: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tick {
    Quiet,
    Send,
    /// The client has been silent for two to three intervals.
    ClientIsGone,
}

impl Heartbeat {
    /// `None` if the client chose to have none.
    pub fn new(interval_s: u16, now: Millis) -> Option<Self> {
        let interval_ms = u64::from(interval_s) * 1000;
        (interval_ms > 0).then(|| Self {
            interval_ms,
            next_tick: now.after(interval_ms / 2),
            checks_next: false,
            misses: 0,
            has_sent: true,
            has_heard: true,
        })
    }

    /// The most time that passes before a silent client is given up.
    pub fn longest_silence_ms(&self) -> u64 {
        (u64::from(MISSES_ALLOWED) + 2) * self.interval_ms
    }

    /// Counted from `now`, so that a server that was itself asleep blames no client for it.
    pub fn tick(&mut self, now: Millis) -> Tick {
        self.next_tick = now.after(self.interval_ms / 2);
        if self.checks_next {
            self.misses = if std::mem::take(&mut self.has_heard) { 0 } else { self.misses + 1 };
        }
        self.checks_next = !self.checks_next;
        if self.misses > MISSES_ALLOWED {
            Tick::ClientIsGone
        } else if std::mem::take(&mut self.has_sent) {
            Tick::Quiet
        } else {
            Tick::Send
        }
    }
}
