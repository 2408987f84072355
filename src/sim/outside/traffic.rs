//! Carries out what outside clients send, and keeps the ledger in step with what they are sent.
//!
//! Nothing inside a process on a socket can be seen, so a job is done when it is acked. With automatic acks, that is
//! when it is delivered.

use std::rc::Rc;

use super::{Ending, News, Output, OutsideId, OutsideStep, may_change_the_board, news_of};
use crate::broker::{Close, Code, CopyId, Frame, Method, Name, Operation, Reply};
use crate::scenario::{NodeKind, Policy};
use crate::sim::net::Network;
use crate::sim::{EventKind, JobNo};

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
        self.host.outside.client(id).publishes.stop_awaiting(false, &mut self.turn);
        self.host.outside.end(id, ending);
    }

    fn take_method(&mut self, id: OutsideId, ch: u16, mut method: Method) {
        let (conn, ids) = (self.name_of(id), method.ids());
        let client = self.host.outside.client(id);
        client.habits.note(&method);
        let published = client.publishes.note(ch, &mut method, &conn, &mut client.published, &mut self.turn);
        if let Method::BasicPublish { message, .. } = &method {
            self.turn
                .effects
                .emit(published, || EventKind::Arrived { client: conn.clone(), message: message.clone() });
        }
        let has_new_wire = client.wires.note(&method);
        self.host.outside.board_version += u64::from(has_new_wire || may_change_the_board(&method));
        let news = news_of(&method, self.host.broker());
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
        client.publishes.hear(ch, &reply, published, false, &conn, &mut self.turn);
        match reply {
            Reply::BasicDeliver { delivery, .. } | Reply::BasicGetOk { delivery, .. } => {
                client.received += 1;
                self.turn
                    .effects
                    .emit(Some(delivery.copy.label.into()), || EventKind::received(&conn, &delivery));
                if !delivery.needs_ack {
                    self.note_outside_ack(id, &delivery.copy);
                }
            }
            Reply::QueueDeclareOk { queue, .. } if queue.starts_with("amq.gen-") => {
                self.tell(id, News::Declared(NodeKind::Queue.named(&queue)));
            }
            Reply::ChannelClose(close) => {
                client.error = Some(close);
                self.host.outside.board_version += 1;
            }
            Reply::ConnectionCloseOk => self.end(id, Ending::Closed),
            Reply::ConnectionClose(close) => {
                let ending = Ending::by(Some(&close));
                if ending == Ending::BrokerStopped {
                    self.turn.effects.output.push((id, Output::End));
                }
                self.end(id, ending);
            }
            _ => {}
        }
    }
}
