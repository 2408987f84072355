//! What is on disk and what is not yet: stores, replicas, and what a restart keeps.

use super::quorum::REPLICAS;
use super::{Entry, Kind, Queue};
use crate::broker::context::{Context, Work};
use crate::broker::{Event, Removal, Storage};

impl Queue {
    pub fn replicas(&self) -> Option<u8> {
        self.quorum().map(|quorum| quorum.replicas_up)
    }

    pub fn is_stalled(&self) -> bool {
        self.replicas().is_some_and(|up| up <= REPLICAS / 2)
    }

    /// Whether it would refuse this message, or be unable to store it.
    pub fn cannot_take(&self, entry: &Entry) -> bool {
        match self.kind {
            Kind::Classic(_) => self.is_full_classic(entry),
            Kind::Quorum(_) => self.is_stalled() || self.is_full_quorum(),
        }
    }

    pub(super) fn await_store(&mut self, entry: Entry, context: &mut Context) {
        match context.storage {
            Storage::Immediate => context.work.push_back(Work::Store(self.id)),
            Storage::Deferred => {
                context.emit(Event::StoreWanted { copy: self.copy_id(&entry), queue: self.name.clone() });
            }
        }
        self.unstored.insert(entry.serial(), entry);
    }

    /// A message that leaves before it is stored needs no store, and is confirmed now.
    pub(super) fn spare_store(&mut self, entry: &Entry, context: &mut Context) {
        if let Some(unstored) = self.unstored.remove(entry.serial()) {
            context.answer(unstored.channel, unstored.serial(), true);
        }
    }

    pub fn store_oldest(&mut self, context: &mut Context) {
        if let Some(serial) = self.unstored.first_key() {
            self.store(serial, context);
        }
    }

    pub fn store_all(&mut self, context: &mut Context) {
        for _ in 0..self.unstored.len() {
            self.store_oldest(context);
        }
    }

    pub fn store(&mut self, serial: u64, context: &mut Context) {
        let Some(entry) = (!self.is_stalled()).then(|| self.unstored.remove(serial)).flatten() else {
            return;
        };
        context.emit(Event::Stored {
            copy: self.copy_id(&entry),
            queue: self.name.clone(),
            replicas: self.replicas(),
        });
        let publisher = entry.channel;
        if self.is_quorum() {
            self.admit(entry, context);
        }
        context.answer(publisher, serial, true);
    }

    pub fn lose_replica(&mut self, context: &mut Context) {
        if let Kind::Quorum(quorum) = &mut self.kind {
            quorum.replicas_up = quorum.replicas_up.saturating_sub(1);
            context.time_queue(self);
        }
    }

    pub fn regain_replica(&mut self, context: &mut Context) {
        if let Kind::Quorum(quorum) = &mut self.kind {
            quorum.replicas_up = REPLICAS.min(quorum.replicas_up + 1);
        }
        self.dispatch(context);
        context.work.push_back(Work::Forward(self.id));
        if context.storage == Storage::Immediate {
            self.store_all(context);
        }
    }

    pub fn regain_all_replicas(&mut self) {
        if let Kind::Quorum(quorum) = &mut self.kind {
            quorum.replicas_up = REPLICAS;
        }
    }

    /// Forgets what a stop takes from a durable queue: all that is transient or not yet stored.
    pub fn lose_memory(&mut self, context: &mut Context) {
        let unstored = std::mem::take(&mut self.unstored);
        if self.is_quorum() {
            return unstored.values().for_each(|entry| self.remove(entry, Removal::NotYetStored, context));
        }
        let loss = |entry: &Entry| match entry.message.is_persistent() {
            true => unstored.get(entry.serial()).map(|_| Removal::NotYetStored),
            false => Some(Removal::NotPersistent),
        };
        for (serial, entry) in self.held.clone().iter() {
            if let Some(cause) = loss(entry) {
                self.held.remove(*serial);
                self.remove(entry, cause, context);
            }
        }
        for entry in self.ready.take_all().values() {
            match loss(entry) {
                Some(cause) => self.remove(entry, cause, context),
                None => self.ready.push(entry.clone()),
            }
        }
    }

    pub fn start_again(&mut self, crashed: bool, context: &mut Context) {
        match &mut self.kind {
            Kind::Classic(classic) => {
                if crashed {
                    classic.crashed_at_serial = context.last_serial;
                }
                self.start_classic(context);
                self.forget_head_check();
            }
            Kind::Quorum(quorum) => {
                (quorum.started_at, quorum.outbound.tried) = (context.now, 0);
                context.work.push_back(Work::Forward(self.id));
            }
        }
        self.carry_on(context);
    }
}
