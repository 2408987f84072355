//! What waits to be sent on a connection. A message is shared with the broker until the socket has room for it.

use std::collections::{BTreeMap, VecDeque};
use std::rc::Rc;

use super::content::write_content;
use super::frame::{HEARTBEAT, write_frame};
use super::method::WireMethod;
use crate::broker::{Message, window_cost};

#[derive(Clone, Debug)]
enum Item {
    Method { ch: u16, method: WireMethod, content: Option<Rc<Message>> },
    Heartbeat,
    ProtocolHeader(&'static [u8; 8]),
}

impl Item {
    /// What it adds to [`Outgoing::answer_bytes`]. The broker's window bounds deliveries instead.
    fn answer_bytes(&self) -> u64 {
        match self {
            Self::Method { method: WireMethod::BasicDeliver { .. }, .. } => 0,
            Self::Method { content: Some(message), .. } => window_cost(message),
            _ => size_of::<Self>() as u64,
        }
    }
}

/// The publishes of one channel that have been confirmed or nacked. They may be answered out of order.
#[derive(Clone, Debug, Default)]
struct Answered {
    count: u64,
    highest_tag: u64,
}

#[derive(Clone, Debug, Default)]
pub struct Outgoing {
    items: VecDeque<Item>,
    answered: BTreeMap<u16, Answered>,
    /// About how much memory the answers to the client's own requests take.
    pub answer_bytes: u64,
}

impl Outgoing {
    pub fn is_empty(&self) -> bool {
        self.items.is_empty()
    }

    pub fn method(&mut self, ch: u16, method: WireMethod, content: Option<Rc<Message>>) {
        match method {
            WireMethod::ChannelOpenOk { .. } => _ = self.answered.remove(&ch),
            WireMethod::BasicNack { delivery_tag, .. } => _ = self.note_answer(ch, delivery_tag),
            WireMethod::BasicAck { delivery_tag, .. } => {
                // RabbitMQ too sends confirms that are ready together as one, and clients' tests count on it.
                if self.note_answer(ch, delivery_tag)
                    && let Some(Item::Method {
                        ch: last_ch, method: last @ WireMethod::BasicAck { .. }, ..
                    }) = self.items.back_mut()
                    && *last_ch == ch
                {
                    *last = WireMethod::BasicAck { delivery_tag, multiple: true };
                    return;
                }
            }
            _ => {}
        }
        self.push(Item::Method { ch, method, content });
    }

    /// Says whether the publishes that are now answered are exactly those up to this one.
    fn note_answer(&mut self, ch: u16, delivery_tag: u64) -> bool {
        let answered = self.answered.entry(ch).or_default();
        answered.count += 1;
        answered.highest_tag = answered.highest_tag.max(delivery_tag);
        answered.count == delivery_tag && answered.highest_tag == delivery_tag
    }

    pub fn heartbeat(&mut self) {
        self.push(Item::Heartbeat);
    }

    pub fn protocol_header(&mut self, header: &'static [u8; 8]) {
        self.push(Item::ProtocolHeader(header));
    }

    fn push(&mut self, item: Item) {
        self.answer_bytes += item.answer_bytes();
        self.items.push_back(item);
    }

    /// Appends whole messages until `out` has at least `enough` bytes.
    pub fn write(&mut self, frame_max: u32, enough: usize, out: &mut Vec<u8>) {
        while out.len() < enough
            && let Some(item) = self.items.pop_front()
        {
            self.answer_bytes -= item.answer_bytes();
            match item {
                Item::Method { ch, method, content } => {
                    method.write(ch, out);
                    content.inspect(|message| write_content(message, ch, frame_max, out));
                }
                Item::Heartbeat => write_frame(HEARTBEAT, 0, out, |_| {}),
                Item::ProtocolHeader(header) => out.extend(header),
            }
        }
    }
}
