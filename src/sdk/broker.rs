//! The headless broker, as `www/sdk/broker.js` drives it.
//!
//! Any operation or frame can cross as JSON text, but that costs several times the broker's own work. So
//! publishes, acks, deliveries and confirms cross as arguments, with their names by reference.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use wasm_bindgen::prelude::*;

use crate::broker::json::{Request, Session};
use crate::broker::{Frame, Label, Message, Method, Name, Operation, Payload, Properties, Reply, Version};
use crate::scenario::{Problem, read_json};

/// Routing keys may all differ, so only this many outgoing names are remembered.
const MAX_NAMES: usize = 4096;

#[wasm_bindgen]
extern "C" {
    /// Builds the frames of the operation in hand.
    pub type FrameSink;

    #[wasm_bindgen(method)]
    fn name(this: &FrameSink, id: u32, text: &str);

    #[wasm_bindgen(method)]
    #[allow(clippy::too_many_arguments, reason = "an object would cost a call for each field")]
    fn deliver(
        this: &FrameSink,
        conn: u32,
        ch: u16,
        consumer_tag: u32,
        delivery_tag: f64,
        redelivered: bool,
        exchange: u32,
        routing_key: u32,
        properties: Option<&str>,
        body: &str,
    );

    #[wasm_bindgen(method)]
    fn confirm(this: &FrameSink, conn: u32, ch: u16, delivery_tag: f64, multiple: bool);

    #[wasm_bindgen(method)]
    fn json(this: &FrameSink, frame: &str);

    /// The body of the frame that was built last is these bytes.
    #[wasm_bindgen(method)]
    fn bytes(this: &FrameSink, body: &[u8]);
}

#[derive(Default, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Options {
    rabbitmq: Version,
    plugins: Option<bool>,
}

#[wasm_bindgen]
pub struct Broker {
    session: Session,
    /// By the ids that JavaScript gave them.
    names: Vec<Name>,
    /// Publishers tend to repeat themselves.
    last_properties: (String, Properties),
    sender: Sender,
}

#[wasm_bindgen]
impl Broker {
    #[wasm_bindgen(constructor)]
    pub fn new(sink: FrameSink, options: &str) -> Result<Self, JsError> {
        let Options { rabbitmq, plugins } = read_json(options).map_err(Problem::unplaced)?;
        let sender = Sender { sink, names: FxHashMap::default(), last_properties: Default::default() };
        Ok(Self {
            session: Session::new(rabbitmq).with_plugins(plugins != Some(false)),
            names: Vec::new(),
            last_properties: Default::default(),
            sender,
        })
    }

    /// `bytes` are the body of a publish, which JSON cannot carry.
    pub fn apply(&mut self, operation: &str, bytes: Option<Vec<u8>>) -> Result<(), JsError> {
        let mut request = Request::from_json(operation).map_err(|cause| JsError::new(&cause))?;
        if let (Request::BasicPublish { body, .. }, Some(bytes)) = (&mut request, bytes) {
            *body = Payload::Bytes(bytes.into());
        }
        self.sender.send(self.session.apply(request)?);
        Ok(())
    }

    /// Ids count up from zero, and may start again.
    pub fn name(&mut self, id: usize, text: &str) {
        self.names.truncate(id);
        self.names.push(text.into());
    }

    /// False, here and from `ack`, means that nothing was done, and that `apply` will say why.
    #[allow(clippy::too_many_arguments, reason = "an object would cost a call for each field")]
    pub fn publish(
        &mut self,
        conn: usize,
        ch: u16,
        exchange: usize,
        routing_key: usize,
        mandatory: bool,
        properties: Option<String>,
        body: &str,
    ) -> bool {
        let Some(properties) =
            properties.map_or(Some(Properties::default()), |json| self.read_properties(json))
        else {
            return false;
        };
        let (exchange, routing_key) = (self.names[exchange].clone(), self.names[routing_key].clone());
        let message = Rc::new(Message {
            exchange,
            routing_key,
            properties,
            body: body.into(),
            label: Label::default(),
        });
        self.perform(conn, ch, Method::BasicPublish { message, mandatory })
    }

    pub fn ack(&mut self, conn: usize, ch: u16, delivery_tag: u32, multiple: bool) -> bool {
        self.perform(conn, ch, Method::BasicAck { delivery_tag: delivery_tag.into(), multiple })
    }

    fn read_properties(&mut self, json: String) -> Option<Properties> {
        if json != self.last_properties.0 {
            let properties = serde_json::from_str(&json).ok()?;
            self.last_properties = (json, properties);
        }
        Some(self.last_properties.1.clone())
    }

    fn perform(&mut self, conn: usize, ch: u16, method: Method) -> bool {
        let frames = self.session.perform(Operation::Channel { conn: self.names[conn].clone(), ch, method });
        frames.map(|frames| self.sender.send(frames)).is_ok()
    }
}

struct Sender {
    sink: FrameSink,
    /// By address, which is quicker to hash than text. Holding the name keeps its address its own.
    names: FxHashMap<usize, (u32, Name)>,
    last_properties: (Properties, Option<String>),
}

impl Sender {
    fn send(&mut self, frames: &[Frame]) {
        for frame in frames {
            if self.names.len() > MAX_NAMES {
                self.names.clear();
            }
            match &frame.reply {
                Reply::BasicDeliver { consumer_tag, delivery } => {
                    let Message { exchange, routing_key, properties, body, .. } = &*delivery.message;
                    let [conn, consumer_tag, exchange, routing_key] =
                        [&frame.conn, consumer_tag, exchange, routing_key].map(|name| self.id(name));
                    if *properties != self.last_properties.0 {
                        let json = (*properties != Properties::default()).then(|| to_json(properties));
                        self.last_properties = (properties.clone(), json);
                    }
                    let (tag, again) = (delivery.delivery_tag as f64, delivery.redelivered);
                    let properties = self.last_properties.1.as_deref();
                    self.sink.deliver(
                        conn,
                        frame.ch,
                        consumer_tag,
                        tag,
                        again,
                        exchange,
                        routing_key,
                        properties,
                        if let Payload::Text(text) = body { text } else { "" },
                    );
                }
                Reply::BasicAck { delivery_tag, multiple } => {
                    let conn = self.id(&frame.conn);
                    self.sink.confirm(conn, frame.ch, *delivery_tag as f64, *multiple);
                }
                _ => self.sink.json(&to_json(frame)),
            }
            if let Some(Payload::Bytes(bytes)) = frame.reply.message().map(|message| &message.body) {
                self.sink.bytes(bytes);
            }
        }
    }

    fn id(&mut self, name: &Name) -> u32 {
        let next = self.names.len() as u32;
        let (id, _) = self.names.entry(name.as_ptr().addr()).or_insert_with(|| {
            self.sink.name(next, name);
            (next, name.clone())
        });
        *id
    }
}

fn to_json(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).expect("every key in a frame is text")
}
