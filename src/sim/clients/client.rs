//! A publisher or consumer as a process: what reaches it, and how it goes down.

use super::consumer::{ConsumerState, Died, Held};
use super::publisher::PublisherState;
use crate::broker::pack::{Pack, Unpack};
use crate::broker::{Close, Delivery, Name};
use crate::scenario::{AckMode, FaultKind, NodeId, NodeKind};
use crate::sim::net::line::{Down, Line};
use crate::sim::turn::{Due, Turn};
use crate::sim::{Choice, ConnectionStep, ConsumerStep, EventKind, Health, JobNo, PublisherStep};

#[derive(Clone, Debug, Pack, Unpack)]
#[allow(
    clippy::large_enum_variant,
    reason = "each client is on the heap already, and a search copies it often"
)]
pub enum Role {
    Publisher(PublisherState),
    Consumer(ConsumerState),
}

#[derive(Clone, Debug, Pack, Unpack)]
pub struct Client {
    pub line: Line,
    pub role: Role,
}

impl Client {
    pub fn kind(&self) -> NodeKind {
        match self.role {
            Role::Publisher(_) => NodeKind::Publisher,
            Role::Consumer(_) => NodeKind::Consumer,
        }
    }

    /// Its card.
    pub fn node(&self) -> NodeId {
        self.kind().named(&self.line.origin.card)
    }

    pub fn as_publisher(&self) -> Option<&PublisherState> {
        match &self.role {
            Role::Publisher(publisher) => Some(publisher),
            Role::Consumer(_) => None,
        }
    }

    pub fn as_consumer(&self) -> Option<&ConsumerState> {
        match &self.role {
            Role::Consumer(consumer) => Some(consumer),
            Role::Publisher(_) => None,
        }
    }

    /// What it can do next, and when it would if time decided.
    pub fn offer(&self, offer: &mut impl FnMut(Due, Choice)) {
        let (line, id) = (&self.line, self.line.id);
        for (nth, dead) in (0..).zip(&line.dead) {
            offer(dead.noticed, Choice::Connection(id, ConnectionStep::Notice { nth }));
        }
        if let Some(packet) = line.up.front() {
            offer(packet.due, Choice::Connection(id, ConnectionStep::Arrive));
        }
        if let Some(packet) = line.down.front() {
            offer(packet.due, Choice::Connection(id, ConnectionStep::Receive));
        }
        // The reset of the old connection reaches the broker before a new one can.
        if let Some(back) = line.back.filter(|_| line.dead.iter().all(|dead| dead.silent)) {
            offer(back, Choice::Connection(id, ConnectionStep::Recover));
        }
        match &self.role {
            Role::Publisher(it) => it.offer(line, &mut |due, step| offer(due, Choice::Publisher(id, step))),
            Role::Consumer(it) => it.offer(line, &mut |due, step| offer(due, Choice::Consumer(id, step))),
        }
    }

    pub fn step_publisher(&mut self, step: PublisherStep, turn: &mut Turn) {
        let Self { line, role: Role::Publisher(publisher) } = self else {
            unreachable!("only a publisher offers this step")
        };
        match step {
            PublisherStep::Commit { variant } => publisher.commit_unprompted(line, variant, turn),
            PublisherStep::Send => publisher.send(line, false, turn),
            PublisherStep::Resend => publisher.send(line, true, turn),
        }
    }

    pub fn step_consumer(&mut self, step: ConsumerStep, turn: &mut Turn) {
        let Self { line, role: Role::Consumer(consumer) } = self else {
            unreachable!("only a consumer offers this step")
        };
        match step {
            ConsumerStep::Settle => consumer.settle(line, turn),
            ConsumerStep::Work => {
                if let Died(true) = consumer.end_work(line, turn) {
                    let kind = FaultKind::ConsumerCrash;
                    turn.effects.fault = Some(kind);
                    turn.effects.emit(None, || EventKind::Fault { kind, target: line.name.clone() });
                    self.crash(None, turn);
                }
            }
        }
    }

    /// The oldest frame from the broker reaches the client.
    pub fn receive(&mut self, turn: &mut Turn) {
        let Some(packet) = self.line.down.pop() else { return };
        let name = &self.line.name;
        match (packet.frame, &mut self.role) {
            (Down::Deliver { delivery, needs_ack }, _) => self.on_delivery(delivery, needs_ack, turn),
            (Down::Cancel { queue }, _) => self.on_cancel(queue, turn),
            (Down::Close { close, offender }, _) => self.on_close(close, offender, turn),
            (Down::Confirm { job, accepted }, Role::Publisher(publisher)) => {
                publisher.on_confirm(name, job, accepted, turn);
            }
            (Down::Confirm { job, accepted }, Role::Consumer(consumer)) => {
                consumer.on_confirm(job, accepted, &mut self.line, turn);
            }
            (Down::Return { job, reply_text }, Role::Publisher(publisher)) => {
                publisher.on_return(name, job, reply_text, turn);
            }
            (Down::Return { job, reply_text }, Role::Consumer(consumer)) => {
                consumer.on_return(job, reply_text, &self.line, turn);
            }
        }
    }

    fn on_delivery(&mut self, delivery: Delivery, needs_ack: bool, turn: &mut Turn) {
        let (job, client) = (delivery.copy.label.into(), &self.line.name);
        turn.effects.emit(Some(job), || EventKind::Received {
            client: client.clone(),
            queue: delivery.queue.clone(),
            delivery_tag: delivery.delivery_tag,
            redelivered: delivery.redelivered,
            message: delivery.message.clone(),
        });
        match &mut self.role {
            Role::Consumer(consumer) => {
                let record = turn.jobs.get_mut(job);
                record.deliveries += 1;
                let held =
                    Held { delivery, attempt: record.deliveries, needs_ack, worked: false, wait_ms: 0 };
                consumer.on_delivery(&mut self.line, held, turn);
            }
            // Reading a reply is all the work it asks for.
            Role::Publisher(publisher) => {
                publisher.replies += 1;
                let times = turn.jobs.work(&delivery.copy, turn.effects);
                turn.effects.emit(Some(job), || EventKind::Worked { client: client.clone(), times });
                turn.jobs.change_leg(&delivery.copy, -1, turn.effects);
            }
        }
    }

    /// Client libraries raise an error that takes the whole connection down.
    pub fn on_close(&mut self, close: Close, offender: Option<JobNo>, turn: &mut Turn) {
        let client = &self.line.name;
        if self.line.error.as_ref() != Some(&close) || offender.is_some() {
            turn.effects
                .emit(offender, || EventKind::ChannelClosed { client: client.clone(), close: close.clone() });
        }
        match (offender, &mut self.role) {
            (Some(job), Role::Publisher(publisher)) => publisher.on_offence(client, job, turn),
            (Some(job), Role::Consumer(_)) => {
                turn.jobs.get_mut(job).given_up = true;
                turn.effects.emit(offender, || EventKind::GaveUp { client: client.clone(), attempts: 1 });
                turn.jobs.release(job, turn.effects);
            }
            (None, _) => {}
        }
        self.disconnect(None, turn);
        self.line.error = Some(close);
        self.wait_if_by_hand();
    }

    /// A cancelled consumer is sent nothing more, so it starts again with a new connection, as the generated code does.
    fn on_cancel(&mut self, queue: Name, turn: &mut Turn) {
        turn.effects
            .emit(None, || EventKind::Cancelled { client: self.line.name.clone(), queue: queue.clone() });
        self.disconnect(None, turn);
        self.line.cancelled_by = Some(queue);
        self.wait_if_by_hand();
    }

    fn wait_if_by_hand(&mut self) {
        if self.as_consumer().is_some_and(|consumer| consumer.settings.ack == AckMode::ByHand) {
            (self.line.health, self.line.back) = (Health::Closed, None);
        }
    }

    /// The process lives on without its connection, and knows it.
    pub fn disconnect(&mut self, back_after_ms: Option<u64>, turn: &mut Turn) {
        let line = &mut self.line;
        line.cut(false, turn);
        match &mut self.role {
            Role::Publisher(publisher) => publisher.on_disconnect(&line.name, turn),
            Role::Consumer(consumer) => consumer.on_disconnect(line, true, turn),
        }
        line.health = Health::Reconnecting;
        line.back = Some(match back_after_ms {
            Some(delay_ms) => turn.clock.after(delay_ms),
            None => turn.clock.after_backoff(line.failed_reconnects),
        });
        line.failed_reconnects += 1;
    }

    pub fn crash(&mut self, mut back_after_ms: Option<u64>, turn: &mut Turn) {
        let line = &mut self.line;
        line.cut(false, turn);
        match &mut self.role {
            Role::Publisher(publisher) => {
                publisher.on_disconnect(&line.name, turn);
                if !publisher.settings().outbox {
                    publisher.forget_all(&line.name, turn);
                }
            }
            Role::Consumer(consumer) => {
                consumer.on_disconnect(line, false, turn);
                back_after_ms = back_after_ms.or(consumer.settings.restart_after_ms);
            }
        }
        (line.health, line.error) = (Health::Crashed, None);
        // A millisecond at least, so that time passes in a crash loop.
        line.back = back_after_ms.map(|delay_ms| turn.clock.after(delay_ms.max(1)));
    }
}
