//! `basic.publish`.

use std::rc::Rc;

use super::ChannelId;
use super::transaction::Uncommitted;
use crate::broker::queue::stream::has_odd_filter_value;
use crate::broker::queue::{Entry, Trail};
use crate::broker::refusal::{Code, Outcome, Quoted, Refusal, Resource, precondition_failed};
use crate::broker::routing::Routed;
use crate::broker::settings::check_duration;
use crate::broker::{Broker, Event, FieldValue, MAX_BODY_BYTES, Message, Name, Reply, Unsimulated};

impl Broker {
    pub(super) fn publish(
        &mut self,
        id: ChannelId,
        mut message: Rc<Message>,
        mandatory: bool,
        first_queue: Option<Name>,
    ) -> Outcome {
        if message.body.len() > MAX_BODY_BYTES {
            return Err(oversized(message.body.len() as u64));
        }
        let resource = Resource::Exchange(&message.exchange);
        let exchange = self.exchanges.origin(&message.exchange).ok_or_else(|| resource.not_found())?;
        if self.exchanges.is_internal(exchange) {
            return Err(Code::AccessRefused.because(format!("cannot publish to internal {resource}")));
        }
        self.fill_in_reply_address(id, &mut message)?;
        check_expiration(&mut message)?;
        check_copy_headers(&message)?;
        let user = &self.context.site.user;
        if let Some(claimed) = message.properties.user_id.as_ref().filter(|claimed| *claimed != user) {
            let explanation =
                format!("user_id property set to '{claimed}' but authenticated user was '{user}'");
            return Err(precondition_failed(explanation));
        }
        let trail = Trail::of_publish(&mut message);
        let mut entry = Entry::new(message, trail);
        if first_queue.is_some() {
            entry.trail_mut().first_queue = first_queue;
        }
        let mut routed = self.route(exchange, &entry);
        self.keep_delayed(&entry, &routed, mandatory && routed.is_empty() && !routed.crashed);
        if routed.crashed {
            return Err(Refusal::Crash);
        }
        if routed.queues.iter().any(|id| self.queues[*id].is_stream()) && has_odd_filter_value(&entry.message)
        {
            return Err(Refusal::Crash);
        }
        self.note_spread_of_publish(&mut entry, &routed);
        let last_serial = self.context.last_serial;
        if self.context.channels[id].transaction.is_none() {
            self.begin_publish(id, &mut entry, mandatory, &routed);
            self.distribute(entry, &routed);
            routed.queues.clear();
            self.context.scratch.spare_queues = routed.queues;
        } else if let Some(transaction) = &mut self.context.channels[id].transaction {
            transaction.publishes.push(Uncommitted { entry, mandatory, routed, last_serial });
        }
        Ok(())
    }

    /// Numbers a publish, and answers it if it goes nowhere. A return precedes its confirm.
    pub(super) fn begin_publish(
        &mut self,
        id: ChannelId,
        entry: &mut Entry,
        mandatory: bool,
        routed: &Routed,
    ) {
        let serial = self.context.serial();
        (entry.place, entry.channel) = (serial, Some(id));
        let channel = &self.context.channels[id];
        if channel.confirms || channel.transaction.is_some() {
            self.context.channels[id].expect_answers(serial, routed.len().max(1));
        }
        if routed.is_empty() {
            let message = entry.message.clone();
            let (label, exchange) = (message.label, message.exchange.clone());
            if routed.delays.is_empty() {
                self.context.emit(Event::Unroutable { label, exchange, returned: mandatory });
            }
            if mandatory {
                self.context
                    .send(id, Reply::BasicReturn { reply_code: 312, reply_text: "NO_ROUTE".into(), message });
            }
            self.context.answer(Some(id), serial, true);
        }
    }

    /// Gives each destination its copy.
    pub(in crate::broker) fn distribute(&mut self, entry: Entry, routed: &Routed) {
        for address in &routed.reply_addresses {
            self.deliver_reply(address, &entry);
        }
        for exchange in &routed.placeholder_exchanges {
            self.context.let_go(&entry, exchange, Unsimulated::Exchange);
        }
        if let Some((last, others)) = routed.queues.split_last() {
            for queue in others {
                self.queues[*queue].offer(entry.clone(), &mut self.context);
            }
            self.queues[*last].offer(entry, &mut self.context);
        }
    }
}

pub(super) fn oversized(size: u64) -> Refusal {
    precondition_failed(format!("message size {size} is larger than configured max size {MAX_BODY_BYTES}"))
}

/// Consumers see the number that was read, so `+05` becomes `5`.
fn check_expiration(message: &mut Rc<Message>) -> Outcome {
    let Some(text) = message.properties.expiration.as_deref() else { return Ok(()) };
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let leftover = unsigned.trim_start_matches(|c: char| c.is_ascii_digit());
    let digits = unsigned.trim_start_matches('0');
    let number = match digits {
        "" => "0".to_owned(),
        _ => [if text.starts_with('-') { "-" } else { "" }, digits].concat(),
    };
    let checked = if leftover == unsigned {
        Err("no_integer".to_owned())
    } else if !leftover.is_empty() {
        Err(format!("{{leftover_string,{}}}", Quoted(leftover)))
    } else {
        check_duration(&number)
    };
    checked.map_err(|cause| {
        precondition_failed(pretty_print(&format!("invalid expiration '{text}': "), &cause))
    })?;
    if number != text {
        Rc::make_mut(message).properties.expiration = Some(number.into());
    }
    Ok(())
}

/// Erlang breaks a pair that would reach column 79 (`long-expiration-wraps`).
fn pretty_print(opening: &str, term: &str) -> String {
    let column = opening.chars().count();
    match term.split_once(',') {
        Some((tag, value)) if column + term.chars().count() >= 79 => {
            format!("{opening}{tag},\n{}{value}", " ".repeat(column + 1))
        }
        _ => [opening, term].concat(),
    }
}

fn check_copy_headers(message: &Message) -> Outcome {
    for key in ["CC", "BCC"] {
        if let Some(value) = message.header(key).filter(|value| !matches!(value, FieldValue::Array(_))) {
            let kind = value.type_name();
            return Err(precondition_failed(format!(
                "invalid message: {{unacceptable_type_in_header,\"{key}\",{kind}}}"
            )));
        }
    }
    Ok(())
}
