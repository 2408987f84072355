//! The broker's side of the wires: frames go in, and its frames and events go where they belong.

use std::rc::Rc;

use super::Network;
use super::line::{Down, Packet, Up};
use crate::broker::{
    Close, CopyId, DeadLetter, DelayEnd, Event, Frame, Malformed, Method, Name, Operation, Outbox, Removal,
    Reply, StreamEvent, Timer, Unsimulated,
};
use crate::sim::clients::client::Role;
use crate::sim::ledger::dropped::Purpose;
use crate::sim::{Actor, ClientId, ConnectionStep, EventKind, JobNo, Settlement, Stop};

/// The connection that declares the topology and serves the buttons on queues.
const ADMIN: &str = "admin";

impl Network<'_> {
    pub fn ask(&mut self, operation: Operation) {
        self.ask_about(operation, None);
    }

    /// The broker refuses a simulated client only on a channel or connection that it has just closed, and then it
    /// does nothing.
    fn ask_about(&mut self, operation: Operation, published: Option<JobNo>) {
        _ = self.try_ask(operation, published);
    }

    /// `published` is the job that the operation publishes.
    pub fn try_ask(&mut self, operation: Operation, published: Option<JobNo>) -> Result<(), Malformed> {
        if self.turn.mode.keeps_time() && self.host.broker.query_now() < self.turn.clock.now {
            self.advance_broker_clock();
        }
        self.apply(operation, published)
    }

    pub fn advance_broker_clock(&mut self) {
        let ms = self.turn.clock.now.since(self.host.broker.query_now());
        _ = self.apply(Operation::ClockAdvance { ms }, None);
    }

    fn apply(&mut self, operation: Operation, published: Option<JobNo>) -> Result<(), Malformed> {
        self.turn.effects.touch(Actor::World);
        let outcome = self.host.broker.apply(operation, &mut self.turn.effects.outbox.0);
        let Outbox { events, frames, rewritten, .. } = &self.turn.effects.outbox.0;
        if events.is_empty() && frames.is_empty() && rewritten.is_empty() {
            return outcome;
        }
        let mut outbox = std::mem::take(&mut self.turn.effects.outbox.0);
        let truths = match self.host.whole_topology {
            Some(_) => self.reconsider(&mut outbox, published),
            None => Vec::new(),
        };
        if !self.host.streams.is_empty() || outbox.events.iter().any(|it| matches!(it, Event::Stream { .. }))
        {
            self.name_readers(&mut outbox);
        }
        outbox.events.iter().for_each(|event| self.account(event));
        for (copy, change) in outbox.bounced.drain(..) {
            self.turn.jobs.change_leg(&copy, change, self.turn.effects);
        }
        outbox.rewritten.drain(..).for_each(|(copy, bytes)| self.turn.jobs.note_rewrite(&copy, bytes));
        for event in outbox.events.drain(..).chain(truths) {
            if let Event::Removed { queue, .. } = &event {
                self.drop_needless_stores(queue);
            }
            if self.turn.effects.records_events {
                let event = self.with_client_names(event);
                self.turn.effects.emit(job_of(&event), || EventKind::Broker(event));
            }
        }
        outbox.frames.drain(..).for_each(|frame| self.carry(frame, published));
        self.turn.effects.outbox.0 = outbox;
        while let Some(queue) = self.turn.effects.stores_without_disk.pop() {
            self.apply(Operation::Store { queue }, None)?;
        }
        outcome
    }

    pub fn send_method(&mut self, conn: &Name, method: Method) {
        self.ask(Operation::Channel { conn: conn.clone(), ch: 1, method });
    }

    pub fn open_admin(&mut self) {
        self.ask(Operation::ConnectionOpen { conn: ADMIN.into() });
        self.send_method(&ADMIN.into(), Method::ChannelOpen);
    }

    /// Sends a method that takes no time, and gives the reply. A refusal leaves the channel usable.
    pub fn administer(&mut self, method: Method) -> Result<Option<Reply>, Close> {
        self.turn.effects.admin_reply = None;
        self.send_method(&ADMIN.into(), method);
        match self.turn.effects.admin_reply.take() {
            Some(Reply::ChannelClose(close)) => {
                self.send_method(&ADMIN.into(), Method::ChannelOpen);
                Err(close)
            }
            Some(Reply::ConnectionClose(close)) => {
                self.open_admin();
                Err(close)
            }
            reply => Ok(reply),
        }
    }

    pub fn step_connection(&mut self, id: ClientId, step: ConnectionStep) {
        match step {
            ConnectionStep::Arrive => self.arrive(id),
            ConnectionStep::Receive => {
                let (client, turn) = self.open(id);
                client.receive(turn);
            }
            ConnectionStep::Notice { nth } => self.notice(id, nth),
            ConnectionStep::Recover => self.recover(id),
            ConnectionStep::ConsumerTimeout => {
                if let Some(conn) = self.clients[id].line.conn() {
                    self.ask(Operation::Fire(Timer::ConsumerTimeout { conn, ch: 1 }));
                }
            }
        }
    }

    /// The oldest frame from a client reaches the broker.
    fn arrive(&mut self, id: ClientId) {
        let (client, turn) = self.open(id);
        let Some(Packet { frame, .. }) = client.line.up.pop() else { return };
        let Some(connection) = client.line.connection.as_mut().filter(|connection| connection.channel_open)
        else {
            return client.line.lose_up(&frame, turn);
        };
        let conn = connection.conn.clone();
        match frame {
            Up::Publish { message, mandatory } => {
                let job = message.label.into();
                // A confirm that nobody waits for must not be taken for that of a retry of the same job.
                let is_ignored = matches!(&client.role, Role::Consumer(it)
                    if it.settings.retries() && it.forwards.unanswered.iter().all(|it| it.forward != job));
                connection.count_publish(job, !is_ignored);
                let client = &client.line.name;
                turn.effects.emit(Some(job), || EventKind::Arrived {
                    client: client.clone(),
                    message: message.clone(),
                });
                let method = Method::BasicPublish { message, mandatory };
                self.ask_about(Operation::Channel { conn, ch: 1, method }, Some(job));
                self.turn.jobs.release(job, self.turn.effects);
            }
            Up::Republish { message, first_queue } => {
                connection.count_publish(message.label.into(), true);
                turn.effects.emit(Some(message.label.into()), || EventKind::Arrived {
                    client: client.line.name.clone(),
                    message: message.clone(),
                });
                self.republish(id, &conn, message, first_queue);
            }
            Up::Settle(settle) => {
                let (delivery_tag, multiple) = (settle.delivery_tag, settle.multiple);
                let method = match settle.how {
                    Settlement::Ack => Method::BasicAck { delivery_tag, multiple },
                    Settlement::Nack { requeue } => Method::BasicNack { delivery_tag, multiple, requeue },
                    Settlement::Reject { requeue } => Method::BasicReject { delivery_tag, requeue },
                };
                let ch = if settle.on_another_channel { 2 } else { 1 };
                if settle.on_another_channel {
                    self.ask(Operation::Channel { conn: conn.clone(), ch, method: Method::ChannelOpen });
                }
                self.ask(Operation::Channel { conn, ch, method });
            }
        }
    }

    fn notice(&mut self, id: ClientId, nth: u32) {
        let (client, turn) = self.open(id);
        let dead = client.line.dead.remove(nth as usize);
        turn.effects.emit(None, || EventKind::Noticed {
            client: client.line.name.clone(),
            by_heartbeat: dead.silent,
        });
        self.drop_connection(dead.conn);
    }

    pub fn drop_connection(&mut self, conn: Name) {
        self.ask(Operation::ConnectionDrop { conn: conn.clone() });
        Rc::make_mut(&mut self.host.connections).remove(&conn);
    }

    /// Takes the broker down by `operation`. Every client loses its connection and knows it.
    pub fn stop_broker(&mut self, operation: Operation, down_ms: u64) {
        for id in self.clients.ids() {
            let (client, turn) = self.open(id);
            if client.line.connection.is_some() {
                client.disconnect(None, turn);
            }
            client.line.dead.clear();
        }
        self.clear_program_wires();
        self.reset_disks();
        self.ask(operation);
        self.end_all_outside();
        self.end_program_links();
        self.host.connections = Rc::default();
        self.open_admin();
        self.host.back = Some(self.turn.clock.after(down_ms));
    }

    /// Fires the `nth` timer of the delayed exchanges.
    pub fn end_delay(&mut self, nth: u32) {
        if let Some(timer) = self.host.delay_timer(nth) {
            self.ask(Operation::Fire(timer));
        }
    }

    pub fn start_broker(&mut self) {
        self.host.back = None;
        self.turn.effects.emit(None, || EventKind::BrokerUp);
    }

    /// Keeps the ledger and the disks in step with the broker.
    fn account(&mut self, event: &Event) {
        match event {
            Event::Enqueued { copy, queue, dead_letter_from, .. } => {
                let has_moved = dead_letter_from.is_some() || *queue != copy.first_queue;
                self.turn.jobs.enqueue(copy, queue, has_moved, self.turn.effects)
            }
            Event::NotSimulated { copy, name, what } => {
                self.turn.jobs.change_leg(copy, 0, self.turn.effects).not_simulated = true;
                if *what == Unsimulated::TooManyCopies {
                    self.turn.effects.stop = Some(Stop::Multiplying { queue: name.clone() });
                }
            }
            Event::Refused { copy, .. } => {
                self.turn.jobs.change_leg(copy, 0, self.turn.effects).discarded = true
            }
            Event::Stream { queue, what } => self.account_stream(queue, what),
            Event::Delivered { copy, queue, .. } if copy.reader.is_some() => {
                self.account_reading(queue, copy)
            }
            Event::Removed { copy, cause: Removal::Died { .. }, .. } if copy.reader.is_some() => {
                self.turn.jobs.reject_as_reader(copy, self.turn.effects)
            }
            Event::Removed { copy, cause, .. } => {
                if let (Removal::Acked, Some(id)) = (cause, self.turn.effects.outside_sender) {
                    self.note_outside_ack(id, copy);
                }
                self.turn.jobs.change_leg(copy, -1, self.turn.effects).discarded |= is_as_configured(*cause);
            }
            Event::StoreWanted { queue, .. } => {
                if let Some(id) = self.host.disks.id(queue) {
                    let due = self.turn.clock.after(self.turn.scenario.store_ms);
                    self.open_disk(id).stores.push(due);
                } else {
                    self.turn.effects.stores_without_disk.push(queue.clone());
                }
            }
            Event::Requeued { copy, queue, .. } => {
                self.turn.jobs.note_requeue(copy, queue, self.turn.effects)
            }
            Event::QueueDeleted { queue, .. } => {
                self.host.needs_declaring = true;
                if self.host.streams.contains_key(queue) {
                    Rc::make_mut(&mut self.host.streams).remove(queue);
                }
                self.host.outside.board_version += 1;
                if let Some(id) = self.host.disks.id(queue) {
                    self.open_disk(id).replicas_down.clear();
                }
            }
            Event::Unroutable { label, returned: false, .. } => {
                self.turn.jobs.note_drop((*label).into(), self.purpose_of((*label).into()), false)
            }
            Event::ReplyDropped { label } => {
                self.turn.jobs.note_drop((*label).into(), Purpose::DirectReply, false)
            }
            Event::Delayed { label, first_queue, .. } => {
                self.turn.jobs.begin_delay(*label, first_queue.as_ref(), self.turn.effects)
            }
            Event::DelayEnded { label, first_queue, end, .. } => {
                if *end == DelayEnd::NoRoute && first_queue.is_none() {
                    self.turn.jobs.note_drop((*label).into(), Purpose::Publish, true);
                }
                self.turn.jobs.end_delay(*label, first_queue.as_ref(), self.turn.effects)
            }
            Event::Unroutable { returned: true, .. } | Event::Stored { .. } | Event::Delivered { .. } => {}
        }
    }

    /// A consumer sends nothing but forwards and replies that can be dropped.
    fn purpose_of(&self, job: JobNo) -> Purpose {
        let job = self.turn.jobs.get(job);
        let is_reply = job.origin.and_then(|id| self.clients[id].as_consumer()).is_some_and(|consumer| {
            let forward = consumer.settings.forward.as_ref();
            let address = (&job.message.exchange, &job.message.routing_key);
            consumer.settings.reply.is_some()
                && forward.is_none_or(|it| (&it.exchange, &it.routing_key) != address)
        });
        if is_reply { Purpose::Reply } else { Purpose::Publish }
    }

    fn with_client_names(&self, mut event: Event) -> Event {
        if let Event::Delivered { conn, .. } | Event::Requeued { conn, .. } = &mut event {
            *conn = self.host.client_name(conn, self.clients);
        } else if let Event::Stream { what, .. } = &mut event {
            self.name_reader(what);
        }
        event
    }

    /// Puts a frame on its client's wire, or into the void if that connection is dead.
    fn carry(&mut self, frame: Frame, published: Option<JobNo>) {
        let Some(id) = self.host.client_of(&frame.conn) else {
            return match (self.host.outside.id_of(&frame.conn), self.host.programs.owner_of(&frame.conn)) {
                (Some(id), _) => self.carry_outside(id, frame, published),
                (_, Some(id)) => self.carry_to_program(id, frame, published),
                (None, None) => self.turn.effects.admin_reply = Some(frame.reply),
            };
        };
        let timed_out_in = match &frame.reply {
            Reply::BasicCancel { consumer_tag } => {
                self.host.broker.query_subscription(&frame.conn, frame.ch, consumer_tag)
            }
            _ => None,
        };
        let (client, turn) = self.open(id);
        let line = &mut client.line;
        let mut connection = line.connection.as_mut().filter(|connection| connection.conn == frame.conn);
        let alive = connection.is_some();
        let accepted = matches!(frame.reply, Reply::BasicAck { .. });
        let down = match frame.reply {
            Reply::BasicDeliver { delivery, .. } => {
                turn.jobs.change_leg(&delivery.copy, 1, turn.effects);
                Down::Deliver { delivery, needs_ack: connection.is_some_and(|connection| !connection.no_ack) }
            }
            Reply::BasicAck { delivery_tag, multiple } | Reply::BasicNack { delivery_tag, multiple, .. } => {
                while let Some(unanswered) = connection.as_mut().map(|connection| &mut connection.unanswered)
                    && let Some((sequence, job)) = unanswered.remove(|(sequence, _)| {
                        *sequence == delivery_tag || (multiple && *sequence < delivery_tag)
                    })
                {
                    let due = turn.clock.after(turn.scenario.latency_ms);
                    line.down.push(Packet {
                        sent: turn.clock.now,
                        due,
                        frame: Down::Confirm { job, accepted },
                    });
                    if sequence == delivery_tag {
                        break;
                    }
                }
                return;
            }
            Reply::BasicReturn { reply_text, message, .. } => {
                turn.jobs.get_mut(message.label.into()).upstream += 1;
                Down::Return { job: message.label.into(), reply_text }
            }
            Reply::ChannelClose(close) | Reply::ConnectionClose(close) => {
                if let Some(connection) = connection.filter(|_| frame.ch < 2) {
                    connection.channel_open = false;
                }
                published.inspect(|job| turn.jobs.get_mut(*job).upstream += 1);
                Down::Close { close, offender: published }
            }
            _ => match timed_out_in {
                Some(queue) => Down::Cancel { queue },
                None => return,
            },
        };
        if alive {
            line.send_down(down, turn);
        } else {
            line.lose_down(&down, turn);
        }
    }
}

/// Whether someone chose that a message should end this way.
fn is_as_configured(removal: Removal) -> bool {
    matches!(
        removal,
        Removal::Died { dead_letter: DeadLetter::NotConfigured, .. }
            | Removal::Purged
            | Removal::Retention
            | Removal::QueueDeleted { automatic: false }
    )
}

fn job_of(event: &Event) -> Option<JobNo> {
    let copy: &CopyId = match event {
        Event::Unroutable { label, .. }
        | Event::ReplyDropped { label }
        | Event::Delayed { label, .. }
        | Event::DelayEnded { label, .. } => return Some((*label).into()),
        Event::Refused { copy, .. }
        | Event::NotSimulated { copy, .. }
        | Event::Enqueued { copy, .. }
        | Event::StoreWanted { copy, .. }
        | Event::Stored { copy, .. }
        | Event::Delivered { copy, .. }
        | Event::Requeued { copy, .. }
        | Event::Removed { copy, .. } => copy,
        Event::Stream { what: StreamEvent::Appended { copy, .. }, .. } => copy,
        Event::QueueDeleted { .. } | Event::Stream { .. } => return None,
    };
    Some(copy.label.into())
}
