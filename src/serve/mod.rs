//! `warren serve` with no I/O: many AMQP connections to the live worlds of one or more virtual hosts.
//!
//! Its owner reports what sockets do, and then calls [`Server::turn`], which writes to them and says when to call
//! it next.

mod board;
mod clock;
mod options;
mod socket;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

pub use board::{CommandRequest, Mirror};
use clock::Clock;
pub use clock::Pace;
pub use options::Options;
use socket::Socket;

use crate::amqp::{Access, Connection, Request};
use crate::broker::{Close, Code, Method, Millis, Name, Reply, Site, TRANSIENT_SHARED_QUEUES};
use crate::scenario::{Policy, Problem, Scenario};
use crate::sim::{Action, Live, Output, OutsideId, OutsideStep};

/// The work that one socket, or one host's own clients and timers, may do before the others have their turn.
const WORK_PER_TURN: u64 = 20_000;

/// What the server asks of the sockets that its owner holds.
pub trait Sockets {
    /// `false` means that the socket is full, until [`Server::drained`].
    fn write(&mut self, id: OutsideId, bytes: &[u8]) -> bool;
    fn set_reading(&mut self, id: OutsideId, is_reading: bool);
    /// Closes it after what has been written.
    fn end(&mut self, id: OutsideId);
    /// Closes it as a network failure would.
    fn cut(&mut self, id: OutsideId);
    /// A sentence for the person who started the server.
    fn report(&mut self, sentence: &str);
}

pub struct Server {
    options: Options,
    access: Rc<Access>,
    /// In the order of `access.vhosts`.
    hosts: Vec<Live>,
    sockets: BTreeMap<OutsideId, Socket>,
    resets: u64,
    last_id: OutsideId,
    /// The sockets that have something to read or to write.
    awake: BTreeSet<OutsideId>,
    /// No socket's timer is due before this.
    next_timeout: Option<Millis>,
    clock: Clock,
    memory_used: fn() -> u64,
    memory_alarm: bool,
    reports: Vec<String>,
    buffer: Vec<u8>,
}

impl Server {
    /// Every `now` is the real time since this moment. `memory_used` tells how many bytes the process has allocated.
    pub fn new(options: Options, memory_used: fn() -> u64) -> Result<Self, Problem> {
        let vhosts = options.hosts.iter().map(|host| host.vhost.clone()).collect();
        let mut server = Self {
            access: Rc::new(Access {
                user: options.user.clone(),
                password: options.password.clone(),
                vhosts,
                version: options.hosts[0].rabbitmq,
            }),
            hosts: Vec::new(),
            sockets: BTreeMap::new(),
            resets: 0,
            last_id: OutsideId::BY_HAND,
            awake: BTreeSet::new(),
            next_timeout: None,
            clock: Clock::new(options.clock),
            memory_used,
            memory_alarm: false,
            reports: Vec::new(),
            buffer: Vec::new(),
            options,
        };
        server.reset(Millis(0))?;
        let programs = server.options.hosts.iter().flat_map(|host| &host.programs);
        server.reports.extend(programs.map(|program| {
            format!("The program {} is left out, since only the page can run it. Run its file against this port instead.", program.name)
        }));
        Ok(server)
    }

    /// Cuts every connection, and starts each virtual host again as it first was.
    pub fn reset(&mut self, now: Millis) -> Result<(), Problem> {
        self.resets += 1;
        let Options { user, epoch_ms, hosts, .. } = &self.options;
        let start = |host: &Rc<Scenario>| {
            Live::new(
                host.clone(),
                Site { vhost: host.vhost.clone(), user: user.clone(), epoch_ms: epoch_ms + now.0 },
                (epoch_ms << 20).wrapping_add(self.resets),
            )
        };
        self.hosts = hosts.iter().map(start).collect::<Result<_, _>>()?;
        self.clock.restart(now);
        self.sockets.values_mut().for_each(Socket::cut);
        self.awake.extend(self.sockets.keys());
        Ok(())
    }

    pub fn options(&self) -> &Options {
        &self.options
    }

    /// A virtual host as it stands at `now`. With no name, the first.
    pub fn host(&mut self, vhost: Option<&str>, now: Millis) -> Result<&mut Live, Problem> {
        let found = vhost.map_or(Some(0), |vhost| self.host_index(vhost));
        let index = found
            .ok_or_else(|| Problem::new("vhost", format!("expected one of {:?}", self.access.vhosts)))?;
        self.advance_hosts(now, WORK_PER_TURN);
        Ok(&mut self.hosts[index])
    }

    fn host_index(&self, vhost: &str) -> Option<usize> {
        self.access.vhosts.iter().position(|name| **name == *vhost)
    }

    /// A fault of the broker strikes every virtual host.
    pub fn act(&mut self, action: &Action, vhost: Option<&str>, now: Millis) -> Result<(), Problem> {
        self.host(vhost, now)?.act(action)?;
        if action.action.fault().is_some_and(|kind| kind.target_kind().is_none()) {
            self.hosts.iter_mut().filter(|host| !host.is_down()).for_each(|host| _ = host.act(action));
        }
        self.advance_hosts(now, WORK_PER_TURN);
        Ok(())
    }

    pub fn set_policy(&mut self, policy: Policy, vhost: Option<&str>, now: Millis) -> Result<(), Problem> {
        Scenario { policies: vec![policy.clone()], ..Scenario::on(self.access.version) }.validate()?;
        self.host(vhost, now)?.take(OutsideId::BY_HAND, OutsideStep::SetPolicy(policy.into()));
        Ok(())
    }

    pub fn clear_policy(&mut self, name: Name, vhost: Option<&str>, now: Millis) -> Result<(), Problem> {
        self.host(vhost, now)?.take(OutsideId::BY_HAND, OutsideStep::ClearPolicy(name));
        Ok(())
    }

    /// Moves the brokers' clock on at once. Heartbeats keep to the real time, so no client misses one.
    pub fn advance(&mut self, ms: u64, now: Millis) {
        self.clock.skip(ms);
        self.advance_hosts(now, u64::MAX);
    }

    fn advance_hosts(&mut self, now: Millis, work: u64) {
        for index in 0..self.hosts.len() {
            self.hosts[index].advance(self.clock.broker_time(now), work);
            self.pass_on_output(index);
        }
    }

    /// `None` while the broker is down, or has no memory to spare: the socket is to be closed.
    pub fn accept(&mut self, now: Millis) -> Option<OutsideId> {
        self.advance_hosts(now, WORK_PER_TURN);
        if self.hosts[0].is_down() || self.is_out_of_memory() {
            return None;
        }
        self.last_id = self.last_id.next();
        self.sockets.insert(self.last_id, Socket::new(Connection::new(self.access.clone(), now)));
        self.awake.insert(self.last_id);
        Some(self.last_id)
    }

    /// `false` means that the socket must not be read until [`Sockets::set_reading`] says so.
    pub fn receive(&mut self, id: OutsideId, bytes: Vec<u8>, now: Millis) -> bool {
        let Some(socket) = self.sockets.get_mut(&id) else { return true };
        socket.connection.handle_bytes(bytes);
        self.awake.insert(id);
        self.advance_hosts(now, WORK_PER_TURN);
        self.serve_requests(id, now);
        self.sockets.get_mut(&id).is_none_or(Socket::keeps_reading)
    }

    pub fn drained(&mut self, id: OutsideId) {
        if let Some(socket) = self.sockets.get_mut(&id) {
            socket.is_full = false;
            self.awake.insert(id);
        }
    }

    /// The client has hung up. What it sent before that is still carried out.
    pub fn closed(&mut self, id: OutsideId) {
        if let Some(socket) = self.sockets.get_mut(&id) {
            socket.has_hung_up = true;
            self.awake.insert(id);
        }
    }

    /// Does what is due, and gives the time of the next turn, unless a socket's news comes first.
    pub fn turn(&mut self, now: Millis, sockets: &mut impl Sockets) -> Option<Millis> {
        self.advance_hosts(now, WORK_PER_TURN);
        self.watch_memory();
        if self.next_timeout.take_if(|due| *due <= now).is_some() {
            self.awake.extend(self.sockets.keys());
        }
        for id in self.awake.clone() {
            self.serve_requests(id, now);
        }
        for id in std::mem::take(&mut self.awake) {
            self.flush(id, sockets);
        }
        self.reports.drain(..).for_each(|sentence| sockets.report(&sentence));
        let due =
            self.hosts.iter().filter_map(Live::next_due).filter_map(|due| self.clock.real_time(due, now));
        // Memory can be freed with no news from any socket.
        let alarm_check = self.memory_alarm.then(|| now.after(100));
        due.chain(self.next_timeout).chain(alarm_check).chain((!self.awake.is_empty()).then_some(now)).min()
    }

    fn serve_requests(&mut self, id: OutsideId, now: Millis) {
        let work = |hosts: &[Live]| hosts.iter().map(Live::work).sum::<u64>();
        let limit = work(&self.hosts) + WORK_PER_TURN;
        while let Some(socket) = self.sockets.get_mut(&id) {
            socket.has_requests = work(&self.hosts) >= limit;
            let Some(request) = (!socket.has_requests).then(|| socket.connection.poll_request(now)).flatten()
            else {
                return;
            };
            let host = socket.host;
            self.serve(id, host, request);
            self.watch_memory();
        }
    }

    fn serve(&mut self, id: OutsideId, host: Option<usize>, request: Request) {
        let (host, step) = match (host, request) {
            (_, Request::Open { vhost, connection_name, product }) => {
                let host = self.host_index(&vhost);
                self.sockets.entry(id).and_modify(|socket| socket.host = host);
                (host, OutsideStep::Connect { name: connection_name, product })
            }
            (host, Request::Method { method, .. }) if takes_memory(&method) && self.is_out_of_memory() => {
                (host, OutsideStep::Refuse(Code::ResourceError.close("the broker is out of memory", (0, 0))))
            }
            (host, Request::Method { ch, method }) => (host, OutsideStep::Method { ch, method }),
            (host, Request::Close) => (host, OutsideStep::Close),
            (host, Request::Fail { cause }) => {
                self.reports.push(format!("Connection {id} was closed because {cause}."));
                (host, OutsideStep::Drop { cause: Some(cause.into()) })
            }
        };
        host.inspect(|host| self.take(*host, id, step));
    }

    fn take(&mut self, host: usize, id: OutsideId, step: OutsideStep) {
        self.hosts[host].take(id, step);
        self.pass_on_output(host);
    }

    fn pass_on_output(&mut self, host: usize) {
        let mut latest = None;
        for (id, output) in self.hosts[host].drain_output() {
            let Some(socket) = self.sockets.get_mut(&id) else { continue };
            if let Output::Frame(_, Reply::ChannelClose(close) | Reply::ConnectionClose(close)) = &output {
                self.reports.extend(report_close(id, close));
            }
            socket.take(output);
            if latest.replace(id) != Some(id) {
                self.awake.insert(id);
            }
        }
    }

    fn flush(&mut self, id: OutsideId, sockets: &mut impl Sockets) {
        let Some(socket) = self.sockets.get_mut(&id) else { return };
        let (host, steps) = (socket.host, socket.flush(id, &mut self.buffer, sockets));
        self.next_timeout = self.next_timeout.into_iter().chain(socket.connection.poll_timeout()).min();
        if socket.is_over {
            self.sockets.remove(&id);
        } else if socket.needs_another_turn() {
            self.awake.insert(id);
        }
        for step in steps.into_iter().flatten() {
            host.inspect(|host| self.take(*host, id, step));
        }
    }

    fn watch_memory(&mut self) {
        let limit = self.options.memory_bytes();
        // It clears a little below the limit, so that it does not flap at every message.
        let is_on = (self.memory_used)() > if self.memory_alarm { limit - limit / 16 } else { limit };
        if std::mem::replace(&mut self.memory_alarm, is_on) == is_on {
            return;
        }
        self.sockets.values_mut().for_each(|socket| socket.connection.set_memory_alarm(is_on));
        self.awake.extend(self.sockets.keys());
        self.reports.push(match is_on {
            true => format!(
                "The broker holds {} MB, so publishers are blocked until consumers make room.",
                limit >> 20
            ),
            false => "Publishers are no longer blocked.".into(),
        });
    }

    /// Blocking publishers has not been enough.
    fn is_out_of_memory(&self) -> bool {
        (self.memory_used)() > self.options.memory_bytes() * 3 / 2 + (64 << 20)
    }
}

/// Whether a flood of these would grow the broker for good, with no publish to block.
fn takes_memory(method: &Method) -> bool {
    match method {
        Method::QueueDeclare(declare) => !declare.passive,
        Method::ExchangeDeclare(declare) => !declare.passive,
        Method::QueueBind(_) | Method::ExchangeBind(_) | Method::BasicConsume(_) | Method::ChannelOpen => {
            true
        }
        _ => false,
    }
}

/// A client hears its own errors. The person at the terminal is told only of what Warren lacks, and of the
/// refusal whose text does not say what to do.
fn report_close(id: OutsideId, close: &Close) -> Option<String> {
    if close.reply_text.contains(TRANSIENT_SHARED_QUEUES) {
        return Some(format!(
            "Connection {id} was closed because RabbitMQ 4.3 refuses a queue that is neither durable nor exclusive. \
             Declare it durable or exclusive, or start the server with --rabbitmq 4.2."
        ));
    }
    close.reply_text.contains("Warren").then(|| format!("Connection {id} was refused: {}", close.reply_text))
}
