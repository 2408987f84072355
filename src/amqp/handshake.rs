//! What a client and the server settle before a connection opens: the version, the login and the limits.

use super::field::{LongBytes, Reader, Writer};
use super::frame::{FRAME_MAX, FRAME_MIN, PROTOCOL_HEADER};
use super::method::WireMethod;
use crate::broker::{CHANNEL_MAX, Close, Code, FieldValue, Name, Table, Version, text_of_bytes};

const HEARTBEAT_S: u16 = 60;

const CAPABILITIES: [&str; 9] = [
    "publisher_confirms",
    "exchange_exchange_bindings",
    "basic.nack",
    "consumer_cancel_notify",
    "connection.blocked",
    "consumer_priorities",
    "authentication_failure_close",
    "per_consumer_qos",
    "direct_reply_to",
];

/// Who may connect, and to what.
#[derive(Clone, Debug)]
pub struct Access {
    pub user: Name,
    pub password: Name,
    pub vhosts: Vec<Name>,
    /// What the server says that it is.
    pub version: Version,
}

impl Access {
    /// Any user, with any password, to any virtual host.
    pub fn anyone(version: Version) -> Self {
        Self { user: Name::default(), password: Name::default(), vhosts: Vec::new(), version }
    }

    pub(super) fn is_open_to_all(&self) -> bool {
        self.vhosts.is_empty()
    }
}

/// What a client says about itself.
#[derive(Clone, Debug, Default)]
pub struct Peer {
    pub connection_name: Option<Name>,
    /// The client library.
    pub product: Option<Name>,
    capabilities: Table,
}

impl Peer {
    pub fn new(properties: &Table) -> Self {
        let text = |key| properties.get(key).and_then(FieldValue::as_text).cloned();
        let capabilities = match properties.get("capabilities").map(|value| value.plain().into_owned()) {
            Some(FieldValue::Table(capabilities)) => capabilities,
            _ => Table::new(),
        };
        Self { connection_name: text("connection_name"), product: text("product"), capabilities }
    }

    pub fn understands(&self, capability: &str) -> bool {
        self.capabilities.get(capability) == Some(&FieldValue::Bool(true))
    }
}

/// The answer to a client's first eight bytes, or else the header to send before hanging up.
pub fn start(header: &[u8; 8], version: Version) -> Result<WireMethod, &'static [u8; 8]> {
    match header {
        PROTOCOL_HEADER | b"AMQP\x01\x01\0\x09" => {}
        [b'A', b'M', b'Q', b'P', 0, 0, 9..=255, _] | [b'A', b'M', b'Q', b'P', _, 1, 0, 0] => {
            return Err(PROTOCOL_HEADER);
        }
        // RabbitMQ offers AMQP 1.0 to all the rest (`version-0-8`).
        _ => return Err(b"AMQP\x03\x01\0\0"),
    }
    let capabilities = CAPABILITIES.map(|name| (name.into(), FieldValue::Bool(true)));
    // Frameworks choose their features by the product and its version.
    let properties = Table::from([
        ("capabilities".into(), FieldValue::Table(capabilities.into())),
        ("cluster_name".into(), "warren".into()),
        ("information".into(), "Warren answers as RabbitMQ does, and keeps nothing on disk.".into()),
        ("platform".into(), concat!("Warren ", env!("CARGO_PKG_VERSION")).into()),
        ("product".into(), "RabbitMQ".into()),
        ("version".into(), version.release().into()),
    ]);
    let long = |text: &str| LongBytes(text.into());
    let (mechanisms, locales) = (long("PLAIN AMQPLAIN"), long("en_US"));
    Ok(WireMethod::ConnectionStart { major: 0, minor: 9, properties, mechanisms, locales })
}

/// The limits to offer. `Err(None)` is a response that makes no sense, which RabbitMQ does not answer.
pub fn log_in(access: &Access, mechanism: &str, response: &[u8]) -> Result<WireMethod, Option<Close>> {
    let (user, password) = match mechanism {
        "PLAIN" => plain(response),
        "AMQPLAIN" => amqplain(response),
        _ => None,
    }
    .ok_or(None)?;
    if !access.is_open_to_all() && (user != access.user || password != access.password) {
        let explanation = format!(
            "Login was refused using authentication mechanism {mechanism}. For details see the broker logfile."
        );
        return Err(Some(Code::AccessRefused.close(&explanation, (0, 0))));
    }
    Ok(WireMethod::ConnectionTune { channel_max: CHANNEL_MAX, frame_max: FRAME_MAX, heartbeat: HEARTBEAT_S })
}

fn plain(response: &[u8]) -> Option<(Name, Name)> {
    match response.split(|byte| *byte == 0).collect::<Vec<_>>()[..] {
        [b"", user, password] => Some((text_of_bytes(user), text_of_bytes(password))),
        _ => None,
    }
}

/// The response is a table without its length.
fn amqplain(response: &[u8]) -> Option<(Name, Name)> {
    let mut sized = Vec::new();
    Writer::new(&mut sized).sized(|writer| writer.bytes(response));
    let table: Table = Reader::new(&sized).read().ok()?;
    let text = |key| table.get(key).and_then(FieldValue::as_text).cloned();
    text("LOGIN").zip(text("PASSWORD"))
}

/// Why a client's choice of limits is refused, if it is.
pub fn check_tuning(channel_max: u16, frame_max: u32) -> Result<(), String> {
    if !(FRAME_MIN..=FRAME_MAX).contains(&frame_max) {
        return Err(format!(
            "it chose a frame_max of {frame_max}, and RabbitMQ takes {FRAME_MIN} to {FRAME_MAX}"
        ));
    }
    if !(1..=CHANNEL_MAX).contains(&channel_max) {
        return Err(format!(
            "it chose a channel_max of {channel_max}, and RabbitMQ takes 1 to {CHANNEL_MAX}"
        ));
    }
    Ok(())
}

/// What a client that began with these bytes was trying to do.
pub fn explain_header(header: &[u8; 8]) -> &'static str {
    match header {
        [b'A', b'M', b'Q', b'P', _, 1, 0, 0] => "it speaks AMQP 1.0, and Warren speaks AMQP 0-9-1",
        [b'G', b'E', b'T', b' ', ..] => "it sent an HTTP request to the AMQP port",
        [0x16, 0x03, ..] => "it began TLS, which Warren does not speak: use amqp:// and not amqps://",
        _ => "it did not begin with the header of AMQP 0-9-1",
    }
}
