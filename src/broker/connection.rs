//! Opening and closing connections and channels.

use std::rc::Rc;

use super::channel::{Channel, ChannelId, Unacked};
use super::collections::{Id, Ordered};
use super::limits::check_fits;
use super::queue::QueueId;
use super::refusal::{Refusal, in_vhost};
use super::{Broker, Close, Frame, Malformed, Method, Millis, Name, Removal, Reply, RequeueCause};
use crate::broker::pack::{Pack, Unpack};

pub const CHANNEL_MAX: u16 = 2047;

pub type ConnectionId = Id<Connection>;

#[derive(Clone, Debug, Pack, Unpack)]
pub struct Connection {
    pub name: Name,
    /// In order of number.
    channels: Vec<(u16, ChannelId)>,
    pub exclusive_queues: Vec<QueueId>,
    /// The window that a new channel starts with.
    pub window_bytes: u64,
}

impl Connection {
    fn find(&self, ch: u16) -> Result<usize, usize> {
        self.channels.binary_search_by_key(&ch, |(number, _)| *number)
    }

    pub fn channel_ids(&self) -> Vec<ChannelId> {
        self.channels.iter().map(|(_, channel)| *channel).collect()
    }

    fn channel(&self, ch: u16) -> Option<ChannelId> {
        self.find(ch).ok().map(|at| self.channels[at].1)
    }
}

impl Broker {
    pub(super) fn connection_id(&self, conn: &str) -> Result<ConnectionId, Malformed> {
        let closed = || Malformed { field: "conn", cause: format!("connection '{conn}' is not open") };
        self.connections.id(conn).ok_or_else(closed)
    }

    pub(super) fn channel_id(&self, conn: &str, ch: u16) -> Option<ChannelId> {
        self.connections.named(conn)?.channel(ch)
    }

    pub(super) fn connection_mut(&mut self, id: ConnectionId) -> &mut Connection {
        &mut Rc::make_mut(&mut self.connections)[id]
    }

    pub(super) fn open_connection(&mut self, conn: Name) -> Result<(), Malformed> {
        if self.connections.id(&conn).is_some() {
            return Err(Malformed { field: "conn", cause: format!("connection '{conn}' is already open") });
        }
        let connection = Connection {
            name: conn.clone(),
            channels: Vec::new(),
            exclusive_queues: Vec::new(),
            window_bytes: u64::MAX,
        };
        Rc::make_mut(&mut self.connections).add(conn.clone(), connection);
        self.context.outbox.frames.push(Frame { conn, ch: 0, reply: Reply::ConnectionOpenOk });
        Ok(())
    }

    pub(super) fn receive(&mut self, conn: &str, ch: u16, method: Method) -> Result<(), Malformed> {
        let connection = self.connection_id(conn)?;
        if ch == 0 {
            return Err(Malformed { field: "ch", cause: "channel numbers start at 1".into() });
        }
        check_fits(&method)?;
        let ids = method.ids();
        let Some(channel) = self.connections[connection].channel(ch) else {
            self.open_channel(connection, ch, &method);
            return Ok(());
        };
        match self.handle(channel, method) {
            Ok(()) => {}
            Err(Refusal::NotSimulated(malformed)) => return Err(malformed),
            Err(Refusal::Crash) => {
                self.close_connection(connection, Some(Reply::ConnectionClose(Close::internal_error())))
            }
            Err(Refusal::Protocol(code, explanation)) => match code
                .close(&in_vhost(&explanation, &self.context.site.vhost), ids)
            {
                close if close.ends_connection() => {
                    self.close_connection(connection, Some(Reply::ConnectionClose(close)))
                }
                close => self.close_channel(channel, Reply::ChannelClose(close), RequeueCause::ChannelError),
            },
        }
        Ok(())
    }

    fn open_channel(&mut self, id: ConnectionId, ch: u16, first: &Method) {
        let connection = &self.connections[id];
        let close = if connection.channels.len() >= CHANNEL_MAX.into() {
            Close::too_many_channels(CHANNEL_MAX)
        } else if !matches!(first, Method::ChannelOpen) {
            Close::channel_not_open(first.ids())
        } else {
            let (Ok(at) | Err(at)) = connection.find(ch);
            let mut channel = Channel::new(id, connection.name.clone(), ch, self.context.now);
            channel.window.bytes_left = connection.window_bytes;
            let channel = self.context.channels.insert(channel);
            self.connection_mut(id).channels.insert(at, (ch, channel));
            return self.context.send(channel, Reply::ChannelOpenOk);
        };
        self.close_connection(id, Some(Reply::ConnectionClose(close)));
    }

    pub(super) fn close_channel(&mut self, id: ChannelId, farewell: Reply, cause: RequeueCause) {
        self.context.send(id, farewell);
        let connection = self.context.channels[id].connection;
        self.connection_mut(connection).channels.retain(|(_, channel)| *channel != id);
        self.lose_channels(&[id], cause);
    }

    pub(super) fn close_connection(&mut self, id: ConnectionId, farewell: Option<Reply>) {
        let cause = match farewell {
            Some(Reply::ConnectionCloseOk) => RequeueCause::ChannelClosed,
            Some(_) => RequeueCause::ChannelError,
            None => RequeueCause::ConnectionLost,
        };
        let conn = self.connections[id].name.clone();
        let channels = self.connections[id].channel_ids();
        self.lose_channels(&channels, cause);
        while let Some(queue) = self.connections[id].exclusive_queues.last() {
            self.delete_queue(*queue, Removal::QueueDeleted { automatic: true });
        }
        Rc::make_mut(&mut self.connections).take(&conn);
        self.context.outbox.frames.extend(farewell.map(|reply| Frame { conn, ch: 0, reply }));
    }

    /// Every consumer of these channels leaves before any of their messages is dispatched again.
    pub(super) fn lose_channels(&mut self, channels: &[ChannelId], cause: RequeueCause) {
        let mut lost = Vec::new();
        for id in channels {
            let channel = &mut self.context.channels[*id];
            channel.roll_back();
            channel.unconfirmed = Ordered::default();
            let subscriptions = std::mem::take(&mut channel.subscriptions);
            for subscription in subscriptions.values() {
                self.queues[subscription.queue].consumers.retire(subscription.consumer);
                lost.push((subscription.queue, None));
            }
            let unacked = std::mem::take(&mut channel.unacked);
            let live = unacked.values().filter(|unacked| unacked.queue_in(&self.queues).is_some());
            lost.extend(live.map(|unacked| (unacked.queue, Some(unacked.clone()))));
        }
        lost.sort_by_key(|(queue, unacked)| (queue.index(), unacked.as_ref().map(|unacked| unacked.serial)));
        for share in lost.chunk_by(|a, b| a.0 == b.0) {
            let id = share[0].0;
            let mut unacked: Vec<Unacked> = share.iter().filter_map(|(_, unacked)| unacked.clone()).collect();
            if self.queues[id].should_auto_delete() {
                self.delete_queue(id, Removal::QueueDeleted { automatic: true });
            } else {
                self.queues[id].take_back(&mut unacked, cause, &mut self.context);
            }
        }
        for id in channels {
            self.release_window(*id);
            self.context.channels.remove(*id);
            self.context.set_channel_deadline(*id, Millis::NEVER);
        }
    }
}
