//! What the person at a live board does to the real broker.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::Live;
use crate::broker::{MAX_NAME_BYTES, Message, Method, Name, Properties, Reply};
use crate::scenario::Problem;
use crate::sim::{Action, Output, OutsideId, OutsideStep, Settlement};

/// A mistaken publish closes its channel, which must not give back the messages that are held.
const PUBLISHING: u16 = 1;
const TAKING: u16 = 2;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub enum Command {
    Act(Action),
    /// With confirms.
    Publish {
        exchange: Name,
        routing_key: Name,
        body: String,
        #[serde(default)]
        properties: Box<Properties>,
    },
    /// `basic.get`, which holds the message until it is settled.
    Take {
        queue: Name,
    },
    Settle {
        delivery_tag: u64,
        how: Settlement,
    },
}

impl Live {
    /// All but an action goes through the connection [`OutsideId::BY_HAND`]. The error is the broker's refusal.
    pub fn command(&mut self, command: Command) -> Result<(), Problem> {
        let refused = |cause: String| Err(Problem::new("", cause));
        match command {
            Command::Act(action) => self.act(&action),
            _ if self.is_down() => refused("the broker is down".into()),
            Command::Publish { exchange, routing_key, .. }
                if exchange.len().max(routing_key.len()) > MAX_NAME_BYTES =>
            {
                refused(format!(
                    "an exchange's name and a routing key can have at most {MAX_NAME_BYTES} bytes"
                ))
            }
            Command::Publish { exchange, routing_key, body, properties } => {
                let (body, properties) = (body.into(), *properties);
                let message =
                    Rc::new(Message { exchange, routing_key, body, properties, ..Message::default() });
                self.by_hand(PUBLISHING, Method::BasicPublish { message, mandatory: false }).map(drop)
            }
            Command::Take { queue } => {
                match self.by_hand(TAKING, Method::BasicGet { queue: queue.clone(), no_ack: false })? {
                    Some(Reply::BasicGetEmpty) => refused(format!("{queue} has no ready message")),
                    _ => Ok(()),
                }
            }
            // An unknown tag would close the channel, and a second click must not give back the other messages.
            Command::Settle { delivery_tag, .. } if !self.holds_by_hand(delivery_tag) => {
                refused("that message is no longer held".into())
            }
            Command::Settle { delivery_tag, how } => {
                let method = match how {
                    Settlement::Ack => Method::BasicAck { delivery_tag, multiple: false },
                    Settlement::Nack { requeue } => {
                        Method::BasicNack { delivery_tag, multiple: false, requeue }
                    }
                    Settlement::Reject { requeue } => Method::BasicReject { delivery_tag, requeue },
                };
                self.by_hand(TAKING, method).map(drop)
            }
        }
    }

    fn holds_by_hand(&self, delivery_tag: u64) -> bool {
        let status = self.world().broker().query_connection(OutsideId::BY_HAND_NAME, usize::MAX);
        status.is_some_and(|status| status.held.iter().any(|held| held.delivery_tag == delivery_tag))
    }

    /// Opens the connection and the channel if need be, sends the method, and gives the last answer to it.
    fn by_hand(&mut self, ch: u16, method: Method) -> Result<Option<Reply>, Problem> {
        let id = OutsideId::BY_HAND;
        if !self.world().host().outside.is_open(id) {
            self.take(id, OutsideStep::Connect { name: None, product: None });
        }
        if !self.world().broker().query_has_channel(OutsideId::BY_HAND_NAME, ch) {
            self.take(id, OutsideStep::Method { ch, method: Method::ChannelOpen });
            if ch == PUBLISHING {
                self.take(id, OutsideStep::Method { ch, method: Method::ConfirmSelect });
            }
        }
        let earlier = self.output.len();
        self.take(id, OutsideStep::Method { ch, method });
        let answer = self.output[earlier..].iter().rev().find_map(|output| match output {
            (to, Output::Frame(_, reply)) if *to == id => Some(reply.clone()),
            _ => None,
        });
        match answer {
            Some(Reply::ChannelClose(close) | Reply::ConnectionClose(close)) => {
                Err(Problem::new("", &*close.reply_text))
            }
            answer => Ok(answer),
        }
    }
}
