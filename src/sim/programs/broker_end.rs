//! The broker's end of a program's wires.

use std::rc::Rc;

use super::link::{Condition, Down, Link, Up};
use crate::amqp::Request;
use crate::broker::{Close, Code, Frame, Method, Name, Operation, Reply};
use crate::scenario::NodeKind;
use crate::sim::net::Network;
use crate::sim::outside::{may_change_the_board, news_of};
use crate::sim::{Ending, EventKind, JobNo, News, ProgramId};

/// Queues that programs declare get a simulated disk until a world has this many. Further ones store at once.
const MOST_DISKS: usize = 1000;

impl Network<'_> {
    pub(super) fn tell_of_program(&mut self, id: ProgramId, news: News) {
        let client = &self.host.programs[id].name;
        self.turn.effects.emit(None, || EventKind::Outside { client: client.clone(), news });
    }

    pub(super) fn arrive_from_program(&mut self, id: ProgramId, nth: usize) {
        let is_down = self.host.is_down();
        let (runner, turn) = self.open_program(id);
        let Some(up) = runner.links[nth].up.pop().map(|packet| packet.frame) else { return };
        turn.effects.cause = runner.cause(up.line);
        let (name, link) = (&runner.name, &mut runner.links[nth]);
        let conn = link.conn.clone();
        match &up.request {
            Some(Request::Open { .. }) if is_down => link.hang_up(Down::Closed, name, turn),
            Some(Request::Open { .. }) => {
                link.is_known = true;
                Rc::make_mut(&mut self.host.programs.connections).insert(conn.clone(), id);
                self.tell_of_program(id, News::Connected);
                self.ask(Operation::ConnectionOpen { conn });
            }
            _ if !link.is_known => up.lose(name, turn),
            Some(Request::Method { ch, method })
                if link.closed_channels.contains(ch) && *method != Method::ChannelOpen =>
            {
                if *method == Method::ChannelClose {
                    link.send_down(
                        Down::Frame { ch: *ch, reply: Reply::ChannelCloseOk, upstream: None },
                        name,
                        turn,
                    );
                }
                up.lose(name, turn);
            }
            Some(Request::Method { .. }) => self.take_program_method(id, nth, up),
            Some(Request::Close) => self.ask(Operation::ConnectionClose { conn }),
            Some(Request::Fail { cause }) => {
                self.drop_link(id, nth, Some(Ending::Dropped(Some(cause.as_str().into()))))
            }
            None => self.drop_link(id, nth, Some(Ending::Dropped(None))),
        }
    }

    fn take_program_method(&mut self, id: ProgramId, nth: usize, up: Up) {
        let published = up.published();
        let Some(Request::Method { ch, method }) = up.request else { return };
        let (runner, turn) = self.open_program(id);
        let link = &mut runner.links[nth];
        link.closed_channels.retain(|closed| *closed != ch);
        link.waiving = up.is_waived.then_some(ch);
        let (conn, ids) = (link.conn.clone(), method.ids());
        if let Method::BasicPublish { message, .. } = &method {
            turn.effects.emit(published, || EventKind::Arrived {
                client: runner.name.clone(),
                message: message.clone(),
            });
        }
        self.host.outside.board_version += u64::from(may_change_the_board(&method));
        let news = news_of(&method, self.host.broker());
        let outcome = self.try_ask(Operation::Channel { conn: conn.clone(), ch, method }, published);
        published.inspect(|job| self.turn.jobs.release(*job, self.turn.effects));
        self.open_program(id).0.links[nth].waiving = None;
        if let Err(malformed) = outcome {
            let close = Code::NotImplemented.close(&format!("Warren cannot do this: {malformed}"), ids);
            self.carry_to_program(
                id,
                Frame { conn: conn.clone(), ch: 0, reply: Reply::ConnectionClose(close) },
                None,
            );
            self.ask(Operation::ConnectionDrop { conn });
        } else if let Some(news) = news.filter(|_| self.host.broker().query_has_channel(&conn, ch)) {
            self.tell_of_program(id, news);
        }
    }

    pub(super) fn notice_program(&mut self, id: ProgramId, nth: usize) {
        let (runner, turn) = self.open_program(id);
        let by_heartbeat = runner.links[nth].noticed.is_some_and(|(_, by_heartbeat)| by_heartbeat);
        turn.effects.emit(None, || EventKind::Noticed { client: runner.name.clone(), by_heartbeat });
        self.drop_link(id, nth, None);
    }

    pub(super) fn drop_link(&mut self, id: ProgramId, nth: usize, ending: Option<Ending>) {
        ending.into_iter().for_each(|ending| self.tell_of_program(id, News::Ended(ending)));
        self.ask(Operation::ConnectionDrop { conn: self.host.programs[id].links[nth].conn.clone() });
        self.forget_link(id, nth);
    }

    fn forget_link(&mut self, id: ProgramId, nth: usize) {
        let link = &mut self.open_program(id).0.links[nth];
        (link.is_known, link.noticed) = (false, None);
        let conn = link.conn.clone();
        Rc::make_mut(&mut self.host.programs.connections).remove(&conn);
        self.host.outside.board_version += 1;
    }

    /// Puts a frame on a program's wire. `published` is the job whose publish it answers.
    pub fn carry_to_program(
        &mut self,
        id: ProgramId,
        Frame { conn, ch, reply }: Frame,
        published: Option<JobNo>,
    ) {
        let Some(nth) = self.host.programs[id].links.iter().position(|link| link.conn == conn) else {
            return;
        };
        let upstream = match &reply {
            Reply::BasicReturn { message, .. } => Some(message.label.into()),
            Reply::ChannelClose(_) | Reply::ConnectionClose(_) => published,
            _ => None,
        };
        upstream.inspect(|job| self.turn.jobs.get_mut(*job).upstream += 1);
        if let Some(delivery) = reply.delivery() {
            self.turn.jobs.change_leg(&delivery.copy, 1, self.turn.effects);
        }
        match &reply {
            Reply::QueueDeclareOk { queue, .. } => self.note_declared_queue(id, queue),
            Reply::ChannelClose(_) => self.open_program(id).0.links[nth].closed_channels.push(ch),
            Reply::ConnectionCloseOk => self.end_link(id, nth, None),
            Reply::ConnectionClose(close) => self.end_link(id, nth, Some(close)),
            _ => {}
        }
        let (runner, turn) = self.open_program(id);
        let link = &mut runner.links[nth];
        if !reply.can_be_waived() || link.waiving.take_if(|waiving| *waiving == ch).is_none() {
            link.send_down(Down::Frame { ch, reply, upstream }, &runner.name, turn);
        }
    }

    fn end_link(&mut self, id: ProgramId, nth: usize, close: Option<&Close>) {
        self.tell_of_program(id, News::Ended(Ending::by(close)));
        self.forget_link(id, nth);
    }

    fn note_declared_queue(&mut self, id: ProgramId, queue: &Name) {
        if queue.starts_with("amq.gen-") {
            return self.tell_of_program(id, News::Declared(NodeKind::Queue.named(queue)));
        }
        let status =
            self.host.broker().query_queue(queue).filter(|_| self.host.disks().ids().len() < MOST_DISKS);
        status.inspect(|status| self.give_disk(queue, status.replicas_up.is_some()));
    }

    fn for_each_link(&mut self, mut change: impl FnMut(&mut Link, &Name, &mut crate::sim::turn::Turn)) {
        for id in self.host.programs.ids() {
            if !self.host.programs[id].links.is_empty() {
                let (runner, turn) = self.open_program(id);
                runner.links.iter_mut().for_each(|link| change(link, &runner.name, turn));
            }
        }
    }

    /// The broker is about to stop, and what is on the wires goes with it.
    pub fn clear_program_wires(&mut self) {
        self.for_each_link(|link, name, turn| {
            link.lose_up(name, turn);
            if link.condition == Condition::Sound {
                link.lose_down(name, turn);
            }
        });
    }

    /// The broker has stopped, after whatever it had to say.
    pub fn end_program_links(&mut self) {
        self.for_each_link(|link, name, turn| {
            (link.is_known, link.noticed) = (false, None);
            link.hang_up(Down::Closed, name, turn);
        });
        self.host.programs.connections = Rc::default();
    }
}
