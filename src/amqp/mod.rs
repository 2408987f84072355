//! AMQP 0-9-1 as bytes: the codec, and a server's end of one connection. It has no clock and does no I/O.

mod connection;
mod content;
mod field;
mod frame;
mod handshake;
mod heartbeat;
mod method;
mod outgoing;
mod translate;

pub use connection::{Connection, Request};
pub use content::write_content;
pub use field::LongBytes;
pub use frame::{FRAME_MAX, PROTOCOL_HEADER};
pub use handshake::Access;
pub use method::WireMethod;
