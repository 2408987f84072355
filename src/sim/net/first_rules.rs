//! What is not simulated, in runs recorded under [`Rules::First`](crate::sim::Rules::First).
//!
//! Such a run replays only on a broker that has no placeholders, which then returns or drops a message meant
//! for a stream. The frames stay as they were recorded, but the job is counted as not simulated.

use std::rc::Rc;

use super::Network;
use crate::broker::{CopyId, DeadLetter, Event, Message, Name, Outbox, Removal, Reply};
use crate::sim::JobNo;

impl Network<'_> {
    pub(super) fn keep_whole_topology(&mut self) {
        let scenario = self.turn.scenario;
        let is_whole = scenario.queues.iter().all(|it| it.missing || it.is_simulated())
            && scenario.exchanges.iter().all(|it| it.missing || it.is_simulated());
        self.host.whole_topology = (!is_whole).then(|| scenario.declared().ok()).flatten().map(Rc::new);
    }

    /// Marks the jobs that found no route only for want of a placeholder, and takes out the events that say
    /// they were dropped. Gives the events that say what is true instead.
    pub(super) fn reconsider(&mut self, outbox: &mut Outbox, published: Option<JobNo>) -> Vec<Event> {
        let mut truths = Vec::new();
        let has_failed = outbox.events.iter().any(|event| matches!(event, Event::Unroutable { .. }))
            || outbox.frames.iter().any(|frame| matches!(frame.reply, Reply::ChannelClose(_)));
        if let Some(job) = published.filter(|_| has_failed)
            && let Some(truth) = self.placeholder_for(&self.turn.jobs.get(job).message, None)
        {
            let leg = &mut self.turn.jobs.get_mut(job).legs[0];
            leg.not_simulated |= leg.queue.is_none();
            outbox.events.retain(|event| !matches!(event, Event::Unroutable { .. }));
            truths.push(truth);
        }
        for event in &mut outbox.events {
            if let Event::Removed { copy, queue, cause: Removal::Died { dead_letter, .. } } = event
                && matches!(dead_letter, DeadLetter::NoRoute | DeadLetter::ExchangeMissing)
                && let Some(letter) = self.dead_letter_of(copy, queue)
                && let Some(truth) = self.placeholder_for(&letter, Some(copy))
            {
                self.turn.jobs.change_leg(copy, 0, self.turn.effects).not_simulated = true;
                *dead_letter = DeadLetter::Routed;
                truths.push(truth);
            }
        }
        truths
    }

    fn dead_letter_of(&self, copy: &CopyId, queue: &Name) -> Option<Message> {
        let settings = self.host.broker.query_settings(queue)?;
        let message = Message::clone(&self.turn.jobs.get(copy.label.into()).message);
        Some(Message {
            exchange: settings.dead_letter_exchange.clone()?,
            routing_key: settings.dead_letter_routing_key.clone().unwrap_or(message.routing_key),
            ..message
        })
    }

    fn placeholder_for(&self, message: &Message, copy: Option<&CopyId>) -> Option<Event> {
        let (name, what) =
            self.host.whole_topology.as_ref()?.query_route(message, false).not_simulated.pop()?;
        let copy = copy.cloned().unwrap_or_else(|| CopyId {
            label: message.label,
            first_queue: name.clone(),
            reader: None,
        });
        Some(Event::NotSimulated { copy, name, what })
    }
}
