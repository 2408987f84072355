//! One client's connection, and how its socket is read, written and held back.

use super::Sockets;
use crate::amqp::Connection;
use crate::broker::{Reply, window_cost};
use crate::sim::{Output, OutsideId, OutsideStep};

/// How much of its deliveries a channel may have waiting for the socket.
const WINDOW_BYTES: u64 = 1 << 20;
/// About how much is written to one socket in one turn.
const WRITE_BYTES: usize = 256 << 10;

pub struct Socket {
    pub connection: Connection,
    /// Its virtual host, once it is open.
    pub host: Option<usize>,
    /// Its turn ended before its requests did.
    pub has_requests: bool,
    pub is_full: bool,
    pub has_hung_up: bool,
    /// The socket has been closed, and the server can forget it.
    pub is_over: bool,
    is_cut: bool,
    is_reading: bool,
    is_known_blocked: bool,
    /// What has been delivered since the window was last opened. It starts high, so that the first flush opens it.
    window_spent: u64,
}

impl Socket {
    pub fn new(connection: Connection) -> Self {
        Self {
            connection,
            host: None,
            has_requests: false,
            is_full: false,
            has_hung_up: false,
            is_over: false,
            is_cut: false,
            is_reading: true,
            is_known_blocked: false,
            window_spent: WINDOW_BYTES,
        }
    }

    pub fn take(&mut self, output: Output) {
        match output {
            Output::Frame(ch, reply) => {
                if let Reply::BasicDeliver { delivery, .. } = &reply {
                    self.window_spent += window_cost(&delivery.message);
                }
                self.connection.send(ch, reply);
            }
            Output::End => self.connection.finish(),
            Output::Cut => self.cut(),
        }
    }

    pub fn cut(&mut self) {
        self.connection.finish();
        (self.is_cut, self.host) = (true, None);
    }

    pub fn keeps_reading(&mut self) -> bool {
        self.is_reading &= self.wants_bytes();
        self.is_reading
    }

    fn wants_bytes(&self) -> bool {
        self.connection.wants_bytes() && !self.has_requests
    }

    pub fn needs_another_turn(&self) -> bool {
        self.has_requests || (self.connection.has_output() && !self.is_full)
    }

    /// Writes what waits, and gives what the broker must be told in consequence.
    pub fn flush(
        &mut self,
        id: OutsideId,
        buffer: &mut Vec<u8>,
        sockets: &mut impl Sockets,
    ) -> [Option<OutsideStep>; 2] {
        if self.is_cut || (self.has_hung_up && !self.has_requests) {
            self.is_over = true;
            sockets.cut(id);
            return [Some(OutsideStep::Drop { cause: None }), None];
        }
        let was_held_back = !self.connection.wants_bytes();
        if !self.is_full && self.connection.has_output() {
            buffer.clear();
            self.connection.poll_transmit(WRITE_BYTES, buffer);
            self.is_full = !sockets.write(id, buffer);
            buffer.shrink_to(2 * WRITE_BYTES);
        }
        // Writing may have made room for the answers to requests that have been waiting.
        self.has_requests |= was_held_back && self.connection.wants_bytes();
        if self.connection.is_finished() && (self.is_full || !self.connection.has_output()) {
            self.is_over = true;
            if self.is_full {
                sockets.cut(id)
            } else {
                sockets.end(id)
            }
            return [None, None];
        }
        if self.is_reading != self.wants_bytes() {
            self.is_reading = !self.is_reading;
            sockets.set_reading(id, self.is_reading);
        }
        [self.open_window(), self.news_of_blocking()]
    }

    fn open_window(&mut self) -> Option<OutsideStep> {
        let is_due =
            self.window_spent >= WINDOW_BYTES / 2 && self.host.is_some() && !self.connection.has_output();
        is_due.then(|| {
            self.window_spent = 0;
            OutsideStep::Window { bytes: WINDOW_BYTES }
        })
    }

    fn news_of_blocking(&mut self) -> Option<OutsideStep> {
        let is_blocked = self.connection.is_blocked();
        (std::mem::replace(&mut self.is_known_blocked, is_blocked) != is_blocked)
            .then_some(OutsideStep::Blocked(is_blocked))
    }
}
