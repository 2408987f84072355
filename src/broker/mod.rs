//! The AMQP 0-9-1 state machine, as RabbitMQ 4.2.5 behaves. It has no clock and does no I/O.
//!
//! [`Broker::apply`] takes one [`Operation`] and appends to an [`Outbox`] every frame and event that
//! follows from it. Reads are named `query_*`. Cloning a broker is cheap, whatever it holds.

mod event;
mod frame;
mod message;
mod operation;
mod query;

pub use event::*;
pub use frame::*;
pub use message::*;
pub use operation::*;
pub use query::*;

/// What operations produce. The caller drains it and may reuse it.
#[derive(Debug, Default)]
pub struct Outbox {
    pub frames: Vec<Frame>,
    pub events: Vec<Event>,
}

/// When a message that needs storing is stored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Storage {
    /// Within the operation that brought it, as a recording of a quiet broker shows.
    #[default]
    Immediate,
    /// At a later [`Operation::Store`], announced by [`Event::StoreWanted`]. Its confirm waits, a quorum
    /// queue does not deliver it yet, and a crash in between loses it.
    Deferred,
}

#[derive(Clone, Debug, Default)]
pub struct Broker {}

impl Broker {
    pub fn new(_storage: Storage) -> Self {
        todo!()
    }

    /// A protocol mistake is answered with frames. `Err` is for what no client could have sent, such as
    /// a method on a connection that is not open, and changes nothing.
    pub fn apply(&mut self, _operation: Operation, _outbox: &mut Outbox) -> Result<(), Malformed> {
        todo!()
    }
}
