//! The deliveries that a process holds, and when their work counts as done.
//!
//! With no marker that is when the process writes the ack, or with automatic acks when it is given the delivery. With
//! one, it is when the marker is printed. A process may hold many deliveries then, so which one it means is inferred.

use crate::broker::{Delivery, Method, Name};
use crate::sim::fifo::Fifo;
use crate::sim::turn::Turn;
use crate::sim::{Casualty, EventKind, JobNo, Settlement};

/// A marker is taken to mean one of the oldest deliveries of each kind.
const MOST_CANDIDATES: usize = 64;
/// A body that is longer than this is not looked for in a printed line.
const LONGEST_QUOTED_BODY: usize = 500;

#[derive(Clone, Debug)]
struct Held {
    /// In the order of arrival.
    serial: u64,
    conn: Name,
    ch: u16,
    delivery: Delivery,
}

/// An ack, nack or reject.
pub struct Settle {
    conn: Name,
    ch: u16,
    delivery_tag: u64,
    multiple: bool,
    how: Settlement,
    line: Option<u32>,
}

#[derive(Clone, Debug, Default)]
pub struct Deliveries {
    /// Neither worked on nor settled.
    fresh: Fifo<Held>,
    /// Worked on, and not yet settled.
    worked: Fifo<Held>,
    /// Not yet worked on, and with no ack to send: that was automatic or early, or the channel has closed.
    loose: Fifo<Held>,
    serial: u64,
    pub done: u64,
}

impl Settle {
    pub fn of(conn: &Name, ch: u16, method: &Method, line: Option<u32>) -> Option<Self> {
        let (delivery_tag, multiple, how) = method_settles(method)?;
        Some(Self { conn: conn.clone(), ch, delivery_tag, multiple, how, line })
    }

    fn covers(&self, held: &Held) -> bool {
        let tag = held.delivery.delivery_tag;
        let is_earlier = self.multiple && (tag < self.delivery_tag || self.delivery_tag == 0);
        (tag == self.delivery_tag || is_earlier) && held.ch == self.ch && held.conn == self.conn
    }
}

/// The delivery tag, whether all earlier ones are meant too, and how they are settled.
pub fn method_settles(method: &Method) -> Option<(u64, bool, Settlement)> {
    match *method {
        Method::BasicAck { delivery_tag, multiple } => Some((delivery_tag, multiple, Settlement::Ack)),
        Method::BasicNack { delivery_tag, multiple, requeue } => {
            Some((delivery_tag, multiple, Settlement::Nack { requeue }))
        }
        Method::BasicReject { delivery_tag, requeue } => {
            Some((delivery_tag, false, Settlement::Reject { requeue }))
        }
        _ => None,
    }
}

impl Held {
    fn job(&self) -> JobNo {
        self.delivery.copy.label.into()
    }

    fn is_done(&self, turn: &Turn) -> bool {
        turn.jobs.get(self.job()).leg(&self.delivery.copy).is_some_and(|leg| leg.work_runs > 0)
    }

    /// The length of its `message_id` or body, if the line has that as a whole word.
    fn named_in(&self, line: &str) -> Option<usize> {
        let message = &self.delivery.message;
        let body = (message.body.len() <= LONGEST_QUOTED_BODY).then(|| message.body.text());
        let is_edge = |next: Option<char>| next.is_none_or(|it| !it.is_alphanumeric());
        let is_quoted = |name: &&str| {
            let is_whole = |at: usize| {
                is_edge(line[..at].chars().next_back()) && is_edge(line[at + name.len()..].chars().next())
            };
            !name.is_empty() && line.match_indices(name).any(|(at, _)| is_whole(at))
        };
        [message.properties.message_id.as_deref(), body.as_deref()]
            .into_iter()
            .flatten()
            .filter(is_quoted)
            .map(str::len)
            .max()
    }

    fn let_go(&self, turn: &mut Turn) {
        turn.jobs.change_leg(&self.delivery.copy, -1, turn.effects);
    }

    fn lose(&self, worked: bool, name: &Name, turn: &mut Turn) {
        turn.effects.vanished(self.job(), name, Casualty::Held { worked });
        self.let_go(turn);
    }
}

/// Takes out those that are wanted, in one pass.
fn take_all(line: &mut Fifo<Held>, is_wanted: impl Fn(&Held) -> bool) -> Vec<Held> {
    let (taken, kept): (Vec<_>, Vec<_>) = std::mem::take(line).iter().cloned().partition(is_wanted);
    kept.into_iter().for_each(|held| line.push(held));
    taken
}

impl Deliveries {
    pub fn len(&self) -> usize {
        self.fresh.len() + self.worked.len() + self.loose.len()
    }

    pub fn jobs(&self) -> impl Iterator<Item = JobNo> {
        self.worked.iter().chain(self.loose.iter()).chain(self.fresh.iter()).map(Held::job)
    }

    /// Whether a marker could mean more than one delivery.
    pub fn is_in_doubt(&self) -> bool {
        self.fresh.len() + self.loose.len() > 1
    }

    fn count_work(&mut self, held: &Held, name: &Name, turn: &mut Turn) {
        let times = turn.jobs.work(&held.delivery.copy, turn.effects);
        turn.effects.emit(Some(held.job()), || EventKind::Worked { client: name.clone(), times });
        self.done += 1;
    }

    pub fn receive(
        &mut self,
        conn: &Name,
        ch: u16,
        delivery: Delivery,
        name: &Name,
        has_marker: bool,
        turn: &mut Turn,
    ) {
        self.serial += 1;
        let held = Held { serial: self.serial, conn: conn.clone(), ch, delivery };
        turn.jobs.get_mut(held.job()).deliveries += 1;
        if held.delivery.needs_ack {
            self.fresh.push(held);
        } else if has_marker {
            self.loose.push(held);
        } else {
            self.count_work(&held, name, turn);
            held.let_go(turn);
        }
    }

    /// The marker has been printed, in this text and by this line of the program.
    pub fn note_work(
        &mut self,
        text: &str,
        line: Option<u32>,
        next_ack: Option<Settle>,
        name: &Name,
        turn: &mut Turn,
    ) {
        // An ack that stands above the marker in the program's text is the early ack of the next delivery.
        let is_its_ack = |ack: &Settle| !ack.multiple && (self.loose.is_empty() || ack.line >= line);
        let ack = next_ack.filter(is_its_ack);
        let acked = ack.as_ref().and_then(|ack| self.fresh.iter().find(|held| ack.covers(held)));
        let candidates =
            self.loose.iter().take(MOST_CANDIDATES).chain(self.fresh.iter().take(MOST_CANDIDATES));
        let is_acked = |held: &Held| acked.is_some_and(|acked| acked.serial == held.serial);
        // One whose job is done and that owes no ack may well have been skipped.
        let is_skipped = |held: &Held| !held.delivery.needs_ack && held.is_done(turn);
        let meant = candidates.chain(acked).max_by_key(|held| {
            (held.named_in(text), is_acked(held), !is_skipped(held), std::cmp::Reverse(held.serial))
        });
        let Some(serial) = meant.map(|held| held.serial) else { return };
        let is_loose = self.loose.iter().take(MOST_CANDIDATES).any(|held| held.serial == serial);
        let from = if is_loose { &mut self.loose } else { &mut self.fresh };
        let Some(held) = from.remove(|held| held.serial == serial) else { return };
        self.count_work(&held, name, turn);
        if is_loose { held.let_go(turn) } else { self.worked.push(held) }
    }

    /// Gives the last job that it settles with its queue, and whether it acks any ahead of its work.
    pub fn settle(
        &mut self,
        settle: &Settle,
        name: &Name,
        has_marker: bool,
        turn: &mut Turn,
    ) -> Option<((JobNo, Name), bool)> {
        let Settle { how, multiple, .. } = *settle;
        let (mut last, mut is_early) = (None, false);
        while last.is_none() || multiple {
            let worked = self.worked.remove(|held| settle.covers(held));
            let is_worked = worked.is_some();
            let Some(mut held) = worked.or_else(|| self.fresh.remove(|held| settle.covers(held))) else {
                break;
            };
            let is_unworked_ack = how == Settlement::Ack && !is_worked;
            if is_unworked_ack && !has_marker {
                self.count_work(&held, name, turn);
            }
            turn.effects.emit(Some(held.job()), || EventKind::Settling {
                client: name.clone(),
                how,
                multiple,
            });
            last = Some((held.job(), held.delivery.queue.clone()));
            if is_unworked_ack && has_marker {
                (held.delivery.needs_ack, is_early) = (false, true);
                self.loose.push(held);
                continue;
            }
            held.let_go(turn);
            if is_worked {
                self.pass_over_before(&held, name, turn);
            }
        }
        last.map(|last| (last, is_early))
    }

    /// It acks after its work, so what it acked earlier with no work will never get any.
    fn pass_over_before(&mut self, later: &Held, name: &Name, turn: &mut Turn) {
        let is_passed =
            |held: &Held| held.serial < later.serial && held.delivery.queue == later.delivery.queue;
        while self.loose.front().is_some_and(is_passed)
            && let Some(held) = self.loose.pop()
        {
            if held.is_done(turn) && held.conn == later.conn {
                turn.effects.emit(Some(held.job()), || EventKind::Skipped { client: name.clone() });
            }
            held.let_go(turn);
        }
    }

    /// No ack can be sent any more on this channel, or on any of the connection. The work may still be done.
    pub fn end_channels(
        &mut self,
        conn: &Name,
        ch: Option<u16>,
        name: &Name,
        has_marker: bool,
        turn: &mut Turn,
    ) {
        let is_on_it = |held: &Held| held.conn == *conn && ch.is_none_or(|ch| ch == held.ch);
        take_all(&mut self.worked, is_on_it).iter().for_each(|held| held.lose(true, name, turn));
        for mut held in take_all(&mut self.fresh, is_on_it) {
            held.delivery.needs_ack = false;
            if has_marker { self.loose.push(held) } else { held.lose(false, name, turn) }
        }
    }

    pub fn lose_all(&mut self, name: &Name, turn: &mut Turn) {
        for (line, worked) in [(&mut self.worked, true), (&mut self.loose, false), (&mut self.fresh, false)] {
            std::mem::take(line).iter().for_each(|held| held.lose(worked, name, turn));
        }
    }
}
