//! Carries out what outside clients send, and keeps the ledger in step with what they are sent.
//!
//! Nothing inside a program can be seen. So a publish begins a job, unless its `message_id` has been seen before, and
//! a job is done when it is acked. With automatic acks, that is when it is delivered.

use std::rc::Rc;

use super::{Awaiting, Ending, News, Output, OutsideId, OutsideStep};
use crate::broker::{
    Bind, Close, Code, Consume, CopyId, Frame, Label, Message, Method, Name, Operation, Reply,
};
use crate::scenario::{NodeKind, Policy};
use crate::sim::net::Network;
use crate::sim::{EventKind, JobNo};

/// How many of a connection's exchanges and queues get a wire on the board.
const MOST_WIRES: usize = 24;

impl Network<'_> {
    pub fn step_outside(&mut self, id: OutsideId, step: OutsideStep) {
        match step {
            OutsideStep::SetPolicy(policy) => self.change_policy(policy.name.clone(), Some(*policy)),
            OutsideStep::ClearPolicy(name) => self.change_policy(name, None),
            OutsideStep::Connect { .. } if self.host.is_down() => {
                self.turn.effects.output.push((id, Output::Cut))
            }
            OutsideStep::Connect { name, product } => {
                let conn = self.host.outside.add(id, name, product);
                self.tell(id, News::Connected);
                self.ask(Operation::ConnectionOpen { conn });
            }
            _ if !self.host.outside.is_open(id) => {}
            OutsideStep::Method { ch, method } => self.take_method(id, ch, method),
            OutsideStep::Window { bytes } => self.ask(Operation::Window { conn: self.name_of(id), bytes }),
            OutsideStep::Blocked(is_blocked) => {
                self.host.outside.client(id).is_blocked = is_blocked;
                self.tell(id, News::Blocked(is_blocked));
            }
            OutsideStep::Close => self.ask(Operation::ConnectionClose { conn: self.name_of(id) }),
            OutsideStep::Drop { cause } => self.drop_outside(id, Ending::Dropped(cause)),
            OutsideStep::Refuse(close) => self.refuse(id, close),
        }
    }

    pub fn cut_outside(&mut self, id: OutsideId) {
        self.turn.effects.output.push((id, Output::Cut));
        self.drop_outside(id, Ending::Cut);
    }

    /// The broker has stopped. Those that it could not tell find their sockets broken.
    pub fn end_all_outside(&mut self) {
        for id in Vec::from_iter(self.host.outside.open()) {
            self.turn.effects.output.push((id, Output::Cut));
            self.end(id, Ending::BrokerStopped);
        }
        self.host.outside.board_version += 1;
    }

    fn name_of(&self, id: OutsideId) -> Name {
        self.host.outside.clients[&id].name.clone()
    }

    fn tell(&mut self, id: OutsideId, news: News) {
        let client = self.name_of(id);
        self.turn.effects.emit(None, || EventKind::Outside { client, news });
    }

    fn change_policy(&mut self, name: Name, new: Option<Policy>) {
        let policies = Rc::make_mut(&mut self.host.outside.policies);
        policies.retain(|policy| policy.operator || policy.name != name);
        let operation = new.as_ref().map_or(Operation::PolicyClear { name }, Policy::operation);
        policies.extend(new);
        self.host.outside.board_version += 1;
        self.ask(operation);
    }

    fn drop_outside(&mut self, id: OutsideId, ending: Ending) {
        let conn = self.name_of(id);
        self.tell(id, News::Ended(ending.clone()));
        self.ask(Operation::ConnectionDrop { conn });
        self.forget(id, ending);
    }

    fn refuse(&mut self, id: OutsideId, close: Close) {
        self.turn.effects.output.push((id, Output::Frame(0, Reply::ConnectionClose(close.clone()))));
        self.drop_outside(id, Ending::Refused(close));
    }

    fn end(&mut self, id: OutsideId, ending: Ending) {
        self.tell(id, News::Ended(ending.clone()));
        self.forget(id, ending);
    }

    fn forget(&mut self, id: OutsideId, ending: Ending) {
        for awaiting in std::mem::take(&mut self.host.outside.client(id).awaiting).values() {
            self.stop_awaiting(awaiting);
        }
        self.host.outside.end(id, ending);
    }

    fn take_method(&mut self, id: OutsideId, ch: u16, mut method: Method) {
        let (conn, ids) = (self.name_of(id), method.ids());
        self.host.outside.client(id).habits.note(&method);
        let mut published = None;
        let news = match &mut method {
            Method::BasicPublish { message, .. } => {
                published = Some(self.begin_publish(id, ch, message));
                None
            }
            Method::BasicAck { .. } | Method::BasicNack { .. } | Method::BasicReject { .. } => None,
            other => self.note_method(id, other),
        };
        self.turn.effects.outside_sender = Some(id);
        let outcome = self.try_ask(Operation::Channel { conn, ch, method }, published);
        self.turn.effects.outside_sender = None;
        published.inspect(|job| self.turn.jobs.release(*job, self.turn.effects));
        if let Err(malformed) = outcome {
            let explanation = format!("Warren cannot do this: {malformed}");
            self.refuse(id, Code::NotImplemented.close(&explanation, ids));
        } else if let Some(news) =
            news.filter(|_| self.host.broker().query_has_channel(&self.name_of(id), ch))
        {
            self.tell(id, news);
        }
    }

    /// Notes what the board will draw, and gives what to tell if the broker agrees.
    fn note_method(&mut self, id: OutsideId, method: &Method) -> Option<News> {
        if let Method::BasicConsume(Consume { queue, .. }) | Method::BasicGet { queue, .. } = method {
            let sources = &mut self.host.outside.client(id).sources;
            if sources.len() < MOST_WIRES && !sources.contains(queue) {
                sources.push(queue.clone());
            } else if matches!(method, Method::BasicGet { .. }) {
                return None;
            }
        }
        self.host.outside.board_version += 1;
        let broker = self.host.broker();
        let bound = |bind: &Bind, kind: NodeKind| News::Bound {
            source: bind.source.clone(),
            destination: kind.named(&bind.destination),
            routing_key: bind.routing_key.clone(),
        };
        match method {
            Method::ExchangeDeclare(declare) if !broker.query_has_exchange(&declare.exchange) => {
                Some(News::Declared(NodeKind::Exchange.named(&declare.exchange)))
            }
            // A queue that the broker names is told of when the name is known.
            Method::QueueDeclare(declare)
                if !declare.queue.is_empty() && broker.query_queue(&declare.queue).is_none() =>
            {
                Some(News::Declared(NodeKind::Queue.named(&declare.queue)))
            }
            Method::QueueBind(bind) => Some(bound(bind, NodeKind::Queue)),
            Method::ExchangeBind(bind) => Some(bound(bind, NodeKind::Exchange)),
            Method::BasicConsume(consume) => {
                Some(News::Subscribed { queue: consume.queue.clone(), no_ack: consume.no_ack })
            }
            _ => None,
        }
    }

    /// Labels the message with its job, which keeps a copy upstream until the caller releases it.
    fn begin_publish(&mut self, id: OutsideId, ch: u16, message: &mut Rc<Message>) -> JobNo {
        let (jobs, effects) = (&mut *self.turn.jobs, &mut *self.turn.effects);
        let seen =
            message.properties.message_id.as_ref().and_then(|message_id| jobs.with_message_id(message_id));
        let job = seen.unwrap_or(jobs.next_no());
        Rc::make_mut(message).label = Label(job.0);
        let client = self.host.outside.client(id);
        client.published += 1;
        let name = client.name.clone();
        if seen.is_some() {
            jobs.publish_again(message.clone());
        } else {
            jobs.commit_outside(|| format!("{name}-{}", client.published).into(), message.clone());
            jobs.start_clock(job, &name, effects.at);
            effects.emit(Some(job), || EventKind::Committed {
                client: name.clone(),
                message: message.clone(),
                outbox: false,
            });
        }
        let record = jobs.get_mut(job);
        record.sends += 1;
        if let Some(awaiting) = client.awaiting.get_mut(&ch) {
            awaiting.published += 1;
            awaiting.jobs.push((awaiting.published, job));
            record.upstream += 1;
        }
        let attempt = record.sends;
        effects.emit(Some(job), || EventKind::Sent { client: name.clone(), attempt });
        effects.emit(Some(job), || EventKind::Arrived { client: name, message: message.clone() });
        let is_drawn = |(exchange, key): &(Name, Name)| {
            *exchange == message.exchange && (!exchange.is_empty() || *key == message.routing_key)
        };
        if client.targets.len() < MOST_WIRES && !client.targets.iter().any(is_drawn) {
            client.targets.push((message.exchange.clone(), message.routing_key.clone()));
            self.host.outside.board_version += 1;
        }
        job
    }

    /// The outside client whose method is being carried out has acked this copy.
    pub fn note_outside_ack(&mut self, id: OutsideId, copy: &CopyId) {
        let times = self.turn.jobs.work(copy, self.turn.effects);
        let client = self.host.outside.client(id);
        client.done += 1;
        self.turn
            .effects
            .emit(Some(copy.label.into()), || EventKind::Worked { client: client.name.clone(), times });
    }

    /// `published` is the job whose publish the frame answers.
    pub fn carry_outside(
        &mut self,
        id: OutsideId,
        Frame { conn, ch, reply }: Frame,
        published: Option<JobNo>,
    ) {
        self.turn.effects.output.push((id, Output::Frame(ch, reply.clone())));
        let client = self.host.outside.client(id);
        match reply {
            Reply::BasicDeliver { delivery, .. } | Reply::BasicGetOk { delivery, .. } => {
                client.received += 1;
                self.turn.effects.emit(Some(delivery.copy.label.into()), || EventKind::Received {
                    client: conn,
                    queue: delivery.queue.clone(),
                    delivery_tag: delivery.delivery_tag,
                    redelivered: delivery.redelivered,
                    message: delivery.message.clone(),
                });
                if !delivery.needs_ack {
                    self.note_outside_ack(id, &delivery.copy);
                }
            }
            Reply::BasicAck { delivery_tag, multiple } => self.answer(id, ch, delivery_tag, multiple, true),
            Reply::BasicNack { delivery_tag, multiple, .. } => {
                self.answer(id, ch, delivery_tag, multiple, false)
            }
            Reply::TxCommitOk => self.answer(id, ch, u64::MAX, true, true),
            Reply::TxRollbackOk => {
                if let Some(open) =
                    client.awaiting.insert(ch, Awaiting { is_transactional: true, ..Awaiting::default() })
                {
                    self.stop_awaiting(&open);
                }
            }
            Reply::BasicReturn { reply_text, message, .. } => {
                self.turn.jobs.get_mut(message.label.into()).given_up = true;
                self.turn
                    .effects
                    .emit(Some(message.label.into()), || EventKind::Returned { client: conn, reply_text });
            }
            Reply::ConfirmSelectOk => _ = client.awaiting.entry(ch).or_default(),
            Reply::TxSelectOk => client.awaiting.entry(ch).or_default().is_transactional = true,
            Reply::QueueDeclareOk { queue, .. } if queue.starts_with("amq.gen-") => {
                self.tell(id, News::Declared(NodeKind::Queue.named(&queue)));
            }
            Reply::ChannelCloseOk => self.close_outside_channel(id, ch),
            Reply::ChannelClose(close) => {
                client.error = Some(close.clone());
                published.inspect(|job| self.turn.jobs.get_mut(*job).given_up = true);
                self.turn.effects.emit(published, || EventKind::ChannelClosed { client: conn, close });
                self.close_outside_channel(id, ch);
            }
            Reply::ConnectionCloseOk => self.end(id, Ending::Closed),
            Reply::ConnectionClose(close) if close.reply_code == Code::ConnectionForced.number() => {
                self.turn.effects.output.push((id, Output::End));
                self.end(id, Ending::BrokerStopped);
            }
            Reply::ConnectionClose(close) => self.end(id, Ending::Refused(close)),
            _ => {}
        }
    }

    fn close_outside_channel(&mut self, id: OutsideId, ch: u16) {
        self.host.outside.board_version += 1;
        if let Some(awaiting) = self.host.outside.client(id).awaiting.remove(&ch) {
            self.stop_awaiting(&awaiting);
        }
    }

    /// No answer will come. A program knows that what it did not commit was not published.
    fn stop_awaiting(&mut self, awaiting: &Awaiting) {
        for (_, job) in awaiting.jobs.iter() {
            self.turn.jobs.get_mut(*job).given_up |= awaiting.is_transactional;
            self.turn.jobs.release(*job, self.turn.effects);
        }
    }

    fn answer(&mut self, id: OutsideId, ch: u16, last: u64, multiple: bool, accepted: bool) {
        let (jobs, effects) = (&mut *self.turn.jobs, &mut *self.turn.effects);
        let client = self.host.outside.client(id);
        let Some(awaiting) = client.awaiting.get_mut(&ch) else { return };
        while let Some((number, job)) =
            awaiting.jobs.remove(|(number, _)| *number == last || (multiple && *number < last))
        {
            let client = client.name.clone();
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
