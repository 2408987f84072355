//! A consumer that retries: it republishes a failed message, and settles its delivery once the broker has answered.
//!
//! The new message is one more copy in the leg of the one that failed, as a dead letter is, so it stays one job.

use std::rc::Rc;

use super::consumer::{ConsumerState, Held, Stage};
use crate::broker::pack::{Pack, Unpack};
use crate::broker::{Message, Name, RETRY_COUNT_HEADER};
use crate::scenario::{AckMode, RetryRoute};
use crate::sim::net::line::{Line, Up};
use crate::sim::turn::Turn;
use crate::sim::{Casualty, EventKind, JobNo, RetryNews, Settlement};

/// A republish that the broker has yet to answer.
#[derive(Clone, Copy, Debug, Pack, Unpack)]
pub struct Retrying {
    pub job: JobNo,
    /// Tells the delivery that failed from other copies of the job.
    attempt: u32,
    pub is_returned: bool,
}

impl Retrying {
    fn is_of(self, held: &Held) -> bool {
        (self.job, self.attempt) == (held.job(), held.attempt)
    }
}

/// What the broker wrote about an earlier life of the message, or would act on a second time.
fn is_spent(header: &str) -> bool {
    matches!(header, "CC" | "x-death" | "x-delay" | "x-delivery-count" | "x-acquired-count")
        || header.starts_with("x-first-death-")
        || header.starts_with("x-last-death-")
}

fn readdressed(failed: &Message, route: &RetryRoute) -> Message {
    let RetryRoute { exchange, routing_key } = route.clone();
    let mut message = Message { exchange, routing_key, ..failed.clone() };
    // It would cut a delay short, and empty a parking queue.
    message.properties.expiration = None;
    let headers = Rc::make_mut(message.properties.headers.get_or_insert_default());
    headers.retain(|name, _| !is_spent(name));
    headers.insert(RETRY_COUNT_HEADER.into(), (i64::from(failed.retry_count()) + 1).into());
    message
}

impl ConsumerState {
    /// The work on the front of the inbox has failed. Says whether a route was left for it.
    pub(super) fn republish(&mut self, line: &mut Line, turn: &mut Turn) -> bool {
        let Some(held) = self.inbox.front() else { return false };
        let (job, failed) = (held.job(), &held.delivery.message);
        let failure = failed.retry_count().saturating_add(1);
        // It may hold a stream's message from before an edit, and that is never republished.
        let route = self.settings.retry_routes.get(failure as usize - 1);
        let Some(route) = route.filter(|_| held.delivery.copy.reader.is_none()) else {
            tell(job, line, RetryNews::Spent { failure }, turn);
            return false;
        };
        tell(job, line, RetryNews::Republished { failure, route: route.clone() }, turn);
        let (message, copy) = (Rc::new(readdressed(failed, route)), held.delivery.copy.clone());
        turn.jobs.change_leg(&copy, 1, turn.effects);
        turn.jobs.note_rewrite(&copy, message.rewritten_bytes());
        let retrying = Retrying { job, attempt: held.attempt, is_returned: false };
        // It may come straight back, so it takes a millisecond even with no latency.
        line.send(Up::Republish { message, first_queue: copy.first_queue }, 1, turn);
        match line.connection {
            Some(_) => self.retrying = Some(retrying),
            None => self.move_on(line, turn),
        }
        true
    }

    /// A republish is mandatory, so one that reaches no queue comes back just before its confirm.
    pub fn on_return(&mut self, job: JobNo, reply_text: Name, line: &Line, turn: &mut Turn) {
        turn.effects.emit(Some(job), || EventKind::Returned { client: line.name.clone(), reply_text });
        self.retrying.iter_mut().for_each(|retrying| retrying.is_returned = true);
        turn.jobs.release(job, turn.effects);
    }

    /// Says whether the answer was for a republish.
    pub(super) fn on_retry_answer(
        &mut self,
        job: JobNo,
        accepted: bool,
        line: &mut Line,
        turn: &mut Turn,
    ) -> bool {
        let Some(retrying) = self.retrying.take_if(|it| it.job == job) else { return false };
        let client = || line.name.clone();
        turn.effects.emit(Some(job), || match accepted {
            true => EventKind::Confirmed { client: client() },
            false => EventKind::Nacked { client: client() },
        });
        // Someone may have settled the delivery by hand meanwhile.
        let Some(needs_ack) = self.inbox.front().filter(|held| retrying.is_of(held)).map(|it| it.needs_ack)
        else {
            self.begin_next(line, turn);
            return true;
        };
        let settlement = if accepted && !retrying.is_returned {
            (self.settings.ack != AckMode::Never).then_some(Settlement::Ack)
        } else {
            tell(job, line, RetryNews::Refused { can_requeue: needs_ack }, turn);
            Some(Settlement::Nack { requeue: true })
        };
        match settlement.filter(|_| needs_ack) {
            Some(how) => self.begin(Stage::Settle(how), line, turn),
            None => self.move_on(line, turn),
        }
        true
    }

    /// No answer will come. A delivery that the broker has forgotten is not worked on a second time.
    pub(super) fn abandon_retry(&mut self, line: &Line, turn: &mut Turn) {
        let Some(retrying) = self.retrying.take() else { return };
        if let Some(held) = self.inbox.remove(|held| retrying.is_of(held) && !held.needs_ack) {
            turn.effects.vanished(held.job(), &line.name, Casualty::Held { worked: false });
            turn.jobs.change_leg(&held.delivery.copy, -1, turn.effects);
        }
    }
}

fn tell(job: JobNo, line: &Line, news: RetryNews, turn: &mut Turn) {
    turn.effects.emit(Some(job), || EventKind::Retry { client: line.name.clone(), news });
}
