//! A publisher: when it commits and sends, and what it does with the broker's answers.

use std::rc::Rc;

use crate::broker::pack::{Pack, Unpack};
use crate::broker::{Message, Millis, Name};
use crate::scenario::{Confirms, Publisher, Template};
use crate::sim::fifo::Fifo;
use crate::sim::net::line::Line;
use crate::sim::turn::{Clock, Due, Turn};
use crate::sim::{Casualty, EventKind, Health, JobNo, PublisherStep, SendState};

const RECENT_JOBS: usize = 4;

/// The settings, with their templates parsed.
#[derive(Clone, Debug, Pack, Unpack)]
pub struct Recipe {
    pub settings: Publisher,
    routing_key: Template,
    body: Template,
    message_id: Option<Template>,
    correlation_id: Option<Template>,
}

impl Recipe {
    pub fn new(settings: Publisher) -> Self {
        Self {
            routing_key: Template::parse(&settings.routing_key),
            body: Template::parse(&settings.body.0),
            message_id: settings.properties.message_id.as_ref().map(Template::parse),
            correlation_id: settings.properties.correlation_id.as_ref().map(Template::parse),
            settings,
        }
    }

    fn message(&self, buffer: &mut String, counter: u64, mut choose: impl FnMut(u32) -> u32) -> Message {
        // Stored runs number the variants of a message in this order.
        let mut render = |template: &Template| template.render_in(buffer, counter, &mut choose);
        let routing_key = render(&self.routing_key);
        let mut properties = self.settings.properties.clone();
        properties.message_id = self.message_id.as_ref().map(&mut render);
        let body = render(&self.body).into();
        properties.correlation_id = self.correlation_id.as_ref().map(&mut render);
        Message {
            exchange: self.settings.exchange.clone(),
            routing_key,
            properties,
            body,
            label: Default::default(),
        }
    }
}

#[derive(Clone, Debug, Pack, Unpack)]
pub struct Unconfirmed {
    pub job: JobNo,
    /// A return came, so the confirm that follows is no good news.
    pub returned: bool,
}

#[derive(Clone, Debug, Pack, Unpack)]
pub struct PublisherState {
    pub recipe: Rc<Recipe>,
    pub unprompted: u64,
    next_commit: Due,
    burst_began: Millis,
    in_burst: u32,
    pub unsent: Fifo<(JobNo, Due)>,
    pub retries: Fifo<(JobNo, Due)>,
    pub unconfirmed: Fifo<Unconfirmed>,
    pub in_batch: u32,
    /// Oldest first.
    pub recent: Vec<(JobNo, SendState)>,
    pub replies: u64,
}

impl PublisherState {
    pub fn new(settings: Publisher, clock: &mut Clock) -> Self {
        Self {
            next_commit: clock.after(Millis(settings.start_ms).since(clock.now)),
            recipe: Rc::new(Recipe::new(settings)),
            unprompted: 0,
            burst_began: clock.now,
            in_burst: 0,
            unsent: Fifo::default(),
            retries: Fifo::default(),
            unconfirmed: Fifo::default(),
            in_batch: 0,
            recent: Vec::new(),
            replies: 0,
        }
    }

    pub fn settings(&self) -> &Publisher {
        &self.recipe.settings
    }

    pub fn change(&mut self, settings: Publisher, clock: &mut Clock) {
        let next = match (self.unprompted, self.in_burst) {
            (0, _) => Millis(settings.start_ms),
            (_, 0) => self.burst_began.after(settings.every_ms),
            _ => clock.now,
        };
        self.next_commit = clock.after(next.since(clock.now));
        self.in_batch = self.unconfirmed.len() as u32;
        self.recipe = Rc::new(Recipe::new(settings));
    }

    fn has_room(&self) -> bool {
        let settings = self.settings();
        match settings.confirms {
            Confirms::Off => true,
            Confirms::Each => self.unconfirmed.is_empty(),
            Confirms::Batch => self.in_batch < settings.batch_size,
            Confirms::Async => self.unconfirmed.len() < settings.window as usize,
        }
    }

    pub fn offer(&self, line: &Line, offer: &mut impl FnMut(Due, PublisherStep)) {
        let settings = self.settings();
        let connected = line.connection.is_some();
        let can_send = connected && self.has_room();
        if can_send {
            if let Some((_, due)) = self.retries.front() {
                offer(*due, PublisherStep::Resend);
            }
            if let Some((_, due)) = self.unsent.front() {
                offer(*due, PublisherStep::Send);
            }
        }
        // A program that publishes directly blocks while it cannot send. One with an outbox need not.
        let blocked_by_retry = settings.confirms == Confirms::Each && !self.retries.is_empty();
        let free =
            if connected { can_send && self.unsent.is_empty() && !blocked_by_retry } else { settings.outbox };
        if free && line.health != Health::Crashed && self.unprompted < settings.count.unwrap_or(0) {
            offer(self.next_commit, PublisherStep::Commit { variant: 0 });
        }
    }

    pub fn commit_unprompted(&mut self, line: &mut Line, variant: u32, turn: &mut Turn) {
        self.commit(line, variant, turn);
        self.unprompted += 1;
        if self.in_burst == 0 {
            self.burst_began = turn.clock.now;
        }
        self.in_burst = (self.in_burst + 1) % self.settings().burst.max(1);
        let gap_ms = if self.in_burst == 0 { self.settings().every_ms } else { 0 };
        self.next_commit = turn.clock.after(self.burst_began.after(gap_ms).since(turn.clock.now));
    }

    pub fn commit(&mut self, line: &mut Line, mut variant: u32, turn: &mut Turn) {
        let by_chance = turn.leaves_to_chance();
        let message = self.recipe.message(&mut turn.effects.text, line.commits + 1, |options| {
            if by_chance {
                return line.rng.below(options.into()) as u32;
            }
            let chosen = variant % options;
            variant /= options;
            chosen
        });
        turn.effects.work += self.recipe.body.0.len() as u64 / 8;
        let job = line.commit(message, self.settings().outbox, turn);
        self.unsent.push((job, turn.clock.after(0)));
        if self.recent.len() == RECENT_JOBS {
            self.recent.remove(0);
        }
        self.recent.push((job, SendState::Unsent));
    }

    pub fn send(&mut self, line: &mut Line, again: bool, turn: &mut Turn) {
        let Some((job, _)) = (if again { self.retries.pop() } else { self.unsent.pop() }) else { return };
        let confirming = self.settings().confirms != Confirms::Off;
        line.publish(job, self.settings().mandatory, confirming, 0, turn);
        if confirming {
            self.unconfirmed.push(Unconfirmed { job, returned: false });
            self.in_batch += 1;
        }
        self.show(job, if confirming { SendState::AwaitingConfirm } else { SendState::Sent });
    }

    pub fn on_confirm(&mut self, client: &Name, job: JobNo, accepted: bool, turn: &mut Turn) {
        let Some(Unconfirmed { returned, .. }) = self.unconfirmed.remove(|waiting| waiting.job == job) else {
            return;
        };
        if self.unconfirmed.is_empty() && self.in_batch >= self.settings().batch_size {
            self.in_batch = 0;
        }
        turn.effects.emit(Some(job), || match accepted {
            true => EventKind::Confirmed { client: client.clone() },
            false => EventKind::Nacked { client: client.clone() },
        });
        if accepted {
            turn.jobs.confirm(job);
        }
        if returned {
            self.refused(client, job, SendState::Returned, turn);
        } else if accepted {
            self.show(job, SendState::Confirmed);
            turn.jobs.release(job, turn.effects);
        } else {
            self.refused(client, job, SendState::Nacked, turn);
        }
    }

    pub fn on_return(&mut self, client: &Name, job: JobNo, reply_text: Name, turn: &mut Turn) {
        turn.effects.emit(Some(job), || EventKind::Returned { client: client.clone(), reply_text });
        match self.unconfirmed.find_mut(|waiting| waiting.job == job) {
            Some(waiting) => {
                waiting.returned = true;
                self.show(job, SendState::Returned);
                turn.jobs.release(job, turn.effects);
            }
            None => self.refused(client, job, SendState::Returned, turn),
        }
    }

    /// The broker closed the channel over this job, which is as much a refusal as a nack.
    pub fn on_offence(&mut self, client: &Name, job: JobNo, turn: &mut Turn) {
        if self.unconfirmed.remove(|waiting| waiting.job == job).is_some() {
            turn.jobs.release(job, turn.effects);
        }
        self.refused(client, job, SendState::ChannelClosed, turn);
    }

    fn refused(&mut self, client: &Name, job: JobNo, shown: SendState, turn: &mut Turn) {
        let record = turn.jobs.get_mut(job);
        record.refusals += 1;
        let attempts = record.refusals;
        if self.settings().retry && attempts < self.settings().max_attempts {
            self.retries.push((job, turn.clock.after_backoff(attempts - 1)));
            return self.show(job, SendState::WillRetry);
        }
        record.given_up = true;
        self.show(job, shown);
        turn.effects.emit(Some(job), || EventKind::GaveUp { client: client.clone(), attempts });
        turn.jobs.release(job, turn.effects);
    }

    pub fn on_disconnect(&mut self, client: &Name, turn: &mut Turn) {
        self.in_batch = 0;
        while let Some(Unconfirmed { job, returned }) = self.unconfirmed.pop() {
            if returned {
                self.refused(client, job, SendState::Returned, turn);
            } else if self.settings().retry || self.settings().outbox {
                self.retries.push((job, turn.clock.after(0)));
                self.show(job, SendState::WillRetry);
            } else {
                self.forget(client, job, turn);
            }
        }
    }

    pub fn forget_all(&mut self, client: &Name, turn: &mut Turn) {
        while let Some((job, _)) = self.retries.pop().or_else(|| self.unsent.pop()) {
            self.forget(client, job, turn);
        }
    }

    fn forget(&mut self, client: &Name, job: JobNo, turn: &mut Turn) {
        self.show(job, SendState::Unknown);
        turn.effects.vanished(job, client, Casualty::Unconfirmed);
        turn.jobs.release(job, turn.effects);
    }

    fn show(&mut self, job: JobNo, state: SendState) {
        if let Some(entry) = self.recent.iter_mut().find(|(recent, _)| *recent == job) {
            entry.1 = state;
        }
    }
}
