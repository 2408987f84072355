//! The broker's side of the wires: frames go in, and its frames and events go where they belong.

use super::line::{Down, Packet, Up, slot_of};
use crate::broker::{Close, CopyId, DeadLetter, Event, Frame, Method, Name, Operation, Removal, Reply};
use crate::sim::turn::Effects;
use crate::sim::world::touch;
use crate::sim::{Actor, EventKind, JobNo, Settlement, Slot, World};

/// The connection that declares the topology and serves the buttons on queues.
const ADMIN: &str = "admin";
/// After this many returns to its queue a job counts as looping.
const LOOP_REQUEUES: u32 = 10;

impl World {
    pub(in crate::sim) fn ask(&mut self, operation: Operation, effects: &mut Effects) {
        self.ask_about(operation, None, effects);
    }

    /// `published` is the job that the operation publishes.
    fn ask_about(&mut self, operation: Operation, published: Option<JobNo>, effects: &mut Effects) {
        if self.keeps_time && self.broker.query_now() < self.clock.now {
            self.advance_broker_clock(effects);
        }
        self.apply(operation, published, effects);
    }

    pub(in crate::sim) fn advance_broker_clock(&mut self, effects: &mut Effects) {
        let ms = self.clock.now.since(self.broker.query_now());
        self.apply(Operation::ClockAdvance { ms }, None, effects);
    }

    fn apply(&mut self, operation: Operation, published: Option<JobNo>, effects: &mut Effects) {
        touch(Actor::World, effects);
        // Refused only for a channel or connection that the broker has just closed, and then it does nothing.
        _ = self.broker.apply(operation, &mut effects.outbox.0);
        if effects.outbox.0.events.is_empty() && effects.outbox.0.frames.is_empty() {
            return;
        }
        let mut outbox = std::mem::take(&mut effects.outbox.0);
        outbox.events.iter().for_each(|event| self.account(event, effects));
        for event in outbox.events.drain(..) {
            if let Event::Removed { queue, .. } = &event {
                self.drop_needless_stores(queue, effects);
            }
            if effects.records_events {
                effects.emit(job_of(&event), || EventKind::Broker(self.with_client_names(event)));
            }
        }
        outbox.frames.drain(..).for_each(|frame| self.carry(frame, published, effects));
        effects.outbox.0 = outbox;
    }

    pub(in crate::sim) fn send_method(&mut self, conn: &Name, method: Method, effects: &mut Effects) {
        self.ask(Operation::Channel { conn: conn.clone(), ch: 1, method }, effects);
    }

    pub(in crate::sim) fn open_admin(&mut self, effects: &mut Effects) {
        self.ask(Operation::ConnectionOpen { conn: ADMIN.into() }, effects);
        self.send_method(&ADMIN.into(), Method::ChannelOpen, effects);
    }

    /// Sends a method that takes no time, and gives the reply. A refusal leaves the channel usable.
    pub(in crate::sim) fn administer(
        &mut self,
        method: Method,
        effects: &mut Effects,
    ) -> Result<Option<Reply>, Close> {
        effects.admin_reply = None;
        self.send_method(&ADMIN.into(), method, effects);
        match effects.admin_reply.take() {
            Some(Reply::ChannelClose(close)) => {
                self.send_method(&ADMIN.into(), Method::ChannelOpen, effects);
                Err(close)
            }
            Some(Reply::ConnectionClose(close)) => {
                self.open_admin(effects);
                Err(close)
            }
            reply => Ok(reply),
        }
    }

    /// The oldest frame from a client reaches the broker.
    pub(in crate::sim) fn arrive(&mut self, slot: Slot, effects: &mut Effects) {
        let (client, mut turn) = self.turn(slot, effects);
        let Some(Packet { frame, .. }) = client.line.up.pop() else { return };
        let Some(connection) = client.line.connection.as_mut().filter(|connection| connection.channel_open)
        else {
            return client.line.lose_up(&frame, &mut turn);
        };
        let conn = connection.conn.clone();
        match frame {
            Up::Publish { message, mandatory } => {
                let job = message.label.into();
                if let Some(publishes) = &mut connection.publishes {
                    *publishes += 1;
                    connection.unanswered.push((*publishes, job));
                }
                let client = &client.line.name;
                turn.effects.emit(Some(job), || EventKind::Arrived {
                    client: client.clone(),
                    message: message.clone(),
                });
                let method = Method::BasicPublish { message, mandatory };
                self.ask_about(Operation::Channel { conn, ch: 1, method }, Some(job), effects);
                self.jobs.release(job, effects);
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
                    self.ask(
                        Operation::Channel { conn: conn.clone(), ch, method: Method::ChannelOpen },
                        effects,
                    );
                }
                self.ask(Operation::Channel { conn, ch, method }, effects);
            }
        }
    }

    pub(in crate::sim) fn notice(&mut self, slot: Slot, pick: usize, effects: &mut Effects) {
        let (client, turn) = self.turn(slot, effects);
        let dead = client.line.dead.remove(pick);
        turn.effects.emit(None, || EventKind::Noticed {
            client: client.line.name.clone(),
            by_heartbeat: dead.silent,
        });
        self.ask(Operation::ConnectionDrop { conn: dead.conn }, effects);
    }

    /// Keeps the ledger and the disks in step with the broker.
    fn account(&mut self, event: &Event, effects: &mut Effects) {
        match event {
            Event::Enqueued { copy, .. } => self.jobs.change_leg(copy, 1, effects).discarded = false,
            Event::Refused { copy, .. } => self.jobs.change_leg(copy, 0, effects).discarded = true,
            Event::Removed { copy, cause, .. } => {
                self.jobs.change_leg(copy, -1, effects).discarded |= is_as_configured(*cause);
            }
            Event::StoreWanted { queue, .. } => {
                if let Some(&slot) = self.slots.queues.get(queue) {
                    let due = self.clock.after(self.scenario.store_ms);
                    self.disk_mut(slot, effects).stores.push(due);
                }
            }
            Event::Requeued { copy, queue, .. } => {
                let leg = self.jobs.change_leg(copy, 0, effects);
                leg.requeues += 1;
                if leg.requeues >= LOOP_REQUEUES {
                    self.looping = Some((copy.label.into(), queue.clone(), leg.requeues + 1));
                }
            }
            Event::QueueDeleted { queue, .. } => {
                self.needs_declaring = true;
                if let Some(&slot) = self.slots.queues.get(queue) {
                    self.disk_mut(slot, effects).replicas_down.clear();
                }
            }
            Event::Unroutable { label, returned: false, .. } => {
                let source = self.jobs.get((*label).into()).id.rsplit_once('-').map(|(client, _)| client);
                if let Some(&slot) = source.and_then(|client| self.slots.clients.get(client)) {
                    self.turn(slot, effects).0.line.unroutable += 1;
                }
            }
            _ => {}
        }
    }

    /// A message that leaves before it is stored needs no store.
    fn drop_needless_stores(&mut self, queue: &Name, effects: &mut Effects) {
        let Some(&slot) = self.slots.queues.get(queue).filter(|slot| !self.disks[**slot].stores.is_empty())
        else {
            return;
        };
        let unstored = self.broker.query_queue(queue).map_or(0, |status| status.unstored);
        for _ in unstored..self.disks[slot].stores.len() as u64 {
            self.disk_mut(slot, effects).stores.pop();
        }
    }

    pub(in crate::sim) fn client_name(&self, conn: &str) -> Name {
        slot_of(conn).map(|slot| self.clients[slot].line.name.clone()).unwrap_or_default()
    }

    fn with_client_names(&self, mut event: Event) -> Event {
        if let Event::Delivered { conn, .. } | Event::Requeued { conn, .. } = &mut event {
            *conn = self.client_name(conn);
        }
        event
    }

    /// Puts a frame on its client's wire, or into the void if that connection is dead.
    fn carry(&mut self, frame: Frame, published: Option<JobNo>, effects: &mut Effects) {
        let Some(slot) = slot_of(&frame.conn) else {
            return effects.admin_reply = Some(frame.reply);
        };
        let (client, mut turn) = self.turn(slot, effects);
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
                    let due = turn.clock.after(turn.latency_ms);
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
            _ => return,
        };
        if alive {
            let due = turn.clock.after(turn.latency_ms);
            line.down.push(Packet { sent: turn.clock.now, due, frame: down });
        } else {
            line.lose_down(&down, &mut turn);
        }
    }
}

/// Whether someone chose that a message should end this way.
fn is_as_configured(removal: Removal) -> bool {
    matches!(
        removal,
        Removal::Died { dead_letter: DeadLetter::NotConfigured, .. }
            | Removal::Purged
            | Removal::QueueDeleted { automatic: false }
    )
}

fn job_of(event: &Event) -> Option<JobNo> {
    let copy: &CopyId = match event {
        Event::Unroutable { label, .. } | Event::ReplyDropped { label } => return Some((*label).into()),
        Event::Refused { copy, .. }
        | Event::NotSimulated { copy, .. }
        | Event::Enqueued { copy, .. }
        | Event::StoreWanted { copy, .. }
        | Event::Stored { copy, .. }
        | Event::Delivered { copy, .. }
        | Event::Requeued { copy, .. }
        | Event::Removed { copy, .. } => copy,
        Event::QueueDeleted { .. } => return None,
    };
    Some(copy.label.into())
}
