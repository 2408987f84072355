//! Binding and unbinding queues and exchanges.

use std::rc::Rc;

use super::ChannelId;
use super::declare::{check_not_default, without_line_breaks};
use crate::broker::refusal::{Outcome, Resource};
use crate::broker::routing::{Binding, Destination, ExchangeId};
use crate::broker::{Bind, Broker, ExchangeKind, Name, Reply};

impl Broker {
    pub(super) fn bind_queue(&mut self, channel: ChannelId, bind: Bind) -> Outcome<Reply> {
        self.bind(channel, self.fill_in_queue(channel, bind)?, true).map(|()| Reply::QueueBindOk)
    }

    pub(super) fn unbind_queue(&mut self, channel: ChannelId, bind: Bind) -> Outcome<Reply> {
        self.unbind(channel, self.fill_in_queue(channel, bind)?, true).map(|()| Reply::QueueUnbindOk)
    }

    pub(super) fn bind_exchange(&mut self, channel: ChannelId, bind: Bind) -> Outcome<Reply> {
        self.bind(channel, bind, false).map(|()| Reply::ExchangeBindOk)
    }

    pub(super) fn unbind_exchange(&mut self, channel: ChannelId, bind: Bind) -> Outcome<Reply> {
        self.unbind(channel, bind, false).map(|()| Reply::ExchangeUnbindOk)
    }

    /// With neither queue nor key, both are the name of the queue last declared.
    fn fill_in_queue(&self, channel: ChannelId, mut bind: Bind) -> Outcome<Bind> {
        let blank = bind.destination.is_empty() && bind.routing_key.is_empty();
        bind.destination = self.context.channels[channel].queue_meant(bind.destination)?;
        if blank {
            bind.routing_key = bind.destination.clone();
        }
        self.context.version.check_bound_queue(&bind.destination)?;
        Ok(bind)
    }

    fn bind(&mut self, channel: ChannelId, bind: Bind, to_queue: bool) -> Outcome {
        let (source, binding) = self.resolve(&ends(&bind, to_queue)?, bind, to_queue)?;
        self.exchanges[source].check_binding(&binding, self.context.version)?;
        if self.exchanges[source].kind == ExchangeKind::Topic {
            self.context.version.check_topic_key(&binding.routing_key)?;
        }
        self.check_access(channel, &binding)?;
        if !self.exchanges[source].bindings.contains(&binding) {
            Rc::make_mut(&mut self.exchanges).bind(source, binding);
        }
        Ok(())
    }

    /// Removing what is not there succeeds, whoever owns the queue (`declare-17`).
    fn unbind(&mut self, channel: ChannelId, bind: Bind, to_queue: bool) -> Outcome {
        if let Ok((source, binding)) = self.resolve(&ends(&bind, to_queue)?, bind, to_queue)
            && self.exchanges[source].bindings.contains(&binding)
        {
            self.check_access(channel, &binding)?;
            Rc::make_mut(&mut self.exchanges).unbind(source, &binding);
        }
        Ok(())
    }

    fn resolve(
        &self,
        [source, name]: &[Name; 2],
        bind: Bind,
        to_queue: bool,
    ) -> Outcome<(ExchangeId, Binding)> {
        let exchange =
            |name: &str| self.exchanges.id(name).ok_or_else(|| Resource::Exchange(name).not_found());
        let source = exchange(source)?;
        let destination = match to_queue {
            true => {
                Destination::Queue(self.queues.id(name).ok_or_else(|| Resource::Queue(name).not_found())?)
            }
            false => Destination::Exchange(exchange(name)?),
        };
        let Bind { routing_key, arguments, .. } = bind;
        Ok((
            source,
            Binding { destination, destination_name: name.clone(), routing_key, arguments: arguments.into() },
        ))
    }

    fn check_access(&self, channel: ChannelId, binding: &Binding) -> Outcome {
        match binding.destination {
            Destination::Queue(_) => self.accessible_queue(channel, &binding.destination_name).map(drop),
            Destination::Exchange(_) => Ok(()),
        }
    }
}

/// The names of source and destination.
fn ends(bind: &Bind, to_queue: bool) -> Outcome<[Name; 2]> {
    let [source, destination] =
        [&bind.source, &bind.destination].map(|name| without_line_breaks(name.clone()));
    if !to_queue {
        check_not_default(&destination)?;
    }
    check_not_default(&source)?;
    Ok([source, destination])
}
