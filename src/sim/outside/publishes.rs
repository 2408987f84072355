//! The ledger's side of what a real client publishes on one connection.
//!
//! A publish begins a job, unless its `message_id` has been seen before. The client counts as keeping a copy for as
//! long as it awaits a confirm, or the end of a transaction.

use std::collections::BTreeMap;
use std::rc::Rc;

use crate::broker::pack::{Pack, Unpack};
use crate::broker::{Label, Message, Method, Name, Reply};
use crate::sim::fifo::Fifo;
use crate::sim::turn::Turn;
use crate::sim::{EventKind, JobNo};

/// The publishes of one channel that wait for a confirm, or for their transaction to end.
#[derive(Clone, Debug, Default, Pack, Unpack)]
struct Awaiting {
    published: u64,
    jobs: Fifo<(u64, JobNo)>,
    is_transactional: bool,
}

impl Awaiting {
    /// No answer will come. A client knows that what it did not commit was not published.
    fn stop(&mut self, is_told: bool, turn: &mut Turn) {
        while let Some((_, job)) = self.jobs.pop() {
            turn.jobs.get_mut(job).given_up |= is_told || self.is_transactional;
            turn.jobs.release(job, turn.effects);
        }
    }
}

/// Only the channels that are in confirm mode or in a transaction.
#[derive(Clone, Debug, Default, Pack, Unpack)]
pub struct Publishes(BTreeMap<u16, Awaiting>);

impl Publishes {
    pub fn unconfirmed(&self) -> u64 {
        self.0.values().filter(|it| !it.is_transactional).map(|it| it.jobs.len() as u64).sum()
    }

    /// The job that a confirm with this tag is about.
    pub fn job(&self, ch: u16, delivery_tag: u64) -> Option<JobNo> {
        let jobs = &self.0.get(&ch)?.jobs;
        jobs.iter().take_while(|(number, _)| *number <= delivery_tag).last().map(|(_, job)| *job)
    }

    /// The client has sent this method. A publish is labelled with its job, which keeps a copy upstream until the
    /// caller releases it.
    pub fn note(
        &mut self,
        ch: u16,
        method: &mut Method,
        client: &Name,
        count: &mut u64,
        turn: &mut Turn,
    ) -> Option<JobNo> {
        match method {
            Method::ConfirmSelect => _ = self.0.entry(ch).or_default(),
            Method::TxSelect => {
                _ = self.0.entry(ch).or_insert(Awaiting { is_transactional: true, ..Awaiting::default() })
            }
            Method::BasicPublish { message, .. } => {
                *count += 1;
                let job = begin(message, client, *count, turn);
                if let Some(awaiting) = self.0.get_mut(&ch) {
                    awaiting.published += 1;
                    awaiting.jobs.push((awaiting.published, job));
                    turn.jobs.get_mut(job).upstream += 1;
                }
                return Some(job);
            }
            _ => {}
        }
        None
    }

    /// The client has been given this frame, which the publish of `offender` may have brought about. With
    /// `is_certain`, it is known to have seen it.
    pub fn hear(
        &mut self,
        ch: u16,
        reply: &Reply,
        offender: Option<JobNo>,
        is_certain: bool,
        client: &Name,
        turn: &mut Turn,
    ) {
        match reply {
            Reply::BasicAck { delivery_tag, multiple } => {
                self.answer(ch, (*delivery_tag, *multiple), true, client, turn)
            }
            Reply::BasicNack { delivery_tag, multiple, .. } => {
                self.answer(ch, (*delivery_tag, *multiple), false, client, turn)
            }
            Reply::TxCommitOk => self.answer(ch, (u64::MAX, true), true, client, turn),
            Reply::TxRollbackOk => self.0.get_mut(&ch).into_iter().for_each(|it| it.stop(true, turn)),
            Reply::BasicReturn { reply_text, message, .. } => {
                let (job, client, reply_text) = (message.label.into(), client.clone(), reply_text.clone());
                turn.jobs.get_mut(job).given_up = true;
                turn.effects.emit(Some(job), || EventKind::Returned { client, reply_text });
            }
            Reply::ChannelCloseOk => self.0.remove(&ch).iter_mut().for_each(|it| it.stop(false, turn)),
            Reply::ChannelClose(close) => {
                offender.inspect(|job| turn.jobs.get_mut(*job).given_up = true);
                turn.effects.emit(offender, || EventKind::ChannelClosed {
                    client: client.clone(),
                    close: close.clone(),
                });
                self.0.remove(&ch).iter_mut().for_each(|it| it.stop(is_certain, turn));
            }
            _ => {}
        }
    }

    /// The connection has ended. A client that `is_told` so knows that these were never confirmed.
    pub fn stop_awaiting(&mut self, is_told: bool, turn: &mut Turn) {
        self.0.values_mut().for_each(|awaiting| awaiting.stop(is_told, turn));
    }

    fn answer(
        &mut self,
        ch: u16,
        (last, multiple): (u64, bool),
        accepted: bool,
        client: &Name,
        turn: &mut Turn,
    ) {
        let (jobs, effects) = (&mut *turn.jobs, &mut *turn.effects);
        let Some(awaiting) = self.0.get_mut(&ch) else { return };
        while let Some((number, job)) =
            awaiting.jobs.remove(|(number, _)| *number == last || (multiple && *number < last))
        {
            let client = client.clone();
            if accepted {
                jobs.confirm(job);
                effects.emit(Some(job), || EventKind::Confirmed { client });
            } else {
                jobs.get_mut(job).given_up = true;
                effects.emit(Some(job), || EventKind::Nacked { client });
            }
            jobs.release(job, effects);
            if number == last {
                break;
            }
        }
    }
}

fn begin(message: &mut Rc<Message>, client: &Name, serial: u64, turn: &mut Turn) -> JobNo {
    let (jobs, effects) = (&mut *turn.jobs, &mut *turn.effects);
    let seen = message.properties.message_id.as_ref().and_then(|message_id| jobs.with_message_id(message_id));
    let job = seen.unwrap_or(jobs.next_no());
    Rc::make_mut(message).label = Label(job.0);
    if seen.is_some() {
        jobs.publish_again(message.clone());
    } else {
        jobs.commit_outside(|| format!("{client}-{serial}").into(), message.clone());
        jobs.start_clock(job, client, effects.at);
        effects.emit(Some(job), || EventKind::Committed {
            client: client.clone(),
            message: message.clone(),
            outbox: false,
        });
    }
    let record = jobs.get_mut(job);
    record.sends += 1;
    let attempt = record.sends;
    effects.emit(Some(job), || EventKind::Sent { client: client.clone(), attempt });
    job
}
