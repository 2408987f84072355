//! What is on disk and what is not yet: stores, replicas, and what a restart keeps.

use super::quorum::REPLICAS;
use super::{Entry, Kind, Queue};
use crate::broker::collections::Ordered;
use crate::broker::context::{Context, Work};
use crate::broker::restart::Stop;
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
            Kind::Stream(_) => false,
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
    pub(in crate::broker) fn spare_store(&mut self, entry: &Entry, context: &mut Context) {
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
        match &mut self.kind {
            Kind::Classic(classic) => classic.note_store(serial, context.now),
            Kind::Quorum(_) => self.admit(entry, context),
            Kind::Stream(_) => return self.append(entry, context),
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

    /// Forgets what a stop takes from a durable queue: all that is transient or not yet safe.
    pub fn lose_memory(&mut self, stop: Stop, context: &mut Context) {
        let unstored = std::mem::take(&mut self.unstored);
        if self.is_stream() {
            self.stop_stream(stop, context);
        }
        let Kind::Classic(classic) = &self.kind else {
            return self.remove_all(unstored, Removal::NotYetStored, context);
        };
        let safe_through =
            if stop == Stop::PowerCut { classic.synced_through(context.now) } else { u64::MAX };
        let loss = |entry: &Entry| match entry.serial() {
            _ if !entry.message.is_persistent() => Some(Removal::NotPersistent),
            serial if unstored.get(serial).is_some() => Some(Removal::NotYetStored),
            serial => (serial > safe_through).then_some(Removal::NotSynced),
        };
        for (serial, entry) in self.held.clone().iter() {
            if let Some(cause) = loss(entry) {
                self.held.remove(*serial);
                self.remove(entry, cause, context);
            }
        }
        // A long backlog mostly shares one fate, and then need not be taken apart.
        let first = self.ready.head().and_then(loss);
        if self.ready.by_place().values().all(|entry| loss(entry) == first) {
            if let Some(cause) = first {
                let all = self.ready.take_all();
                self.remove_all(all, cause, context);
            }
            return;
        }
        let causes = [Removal::NotSynced, Removal::NotYetStored, Removal::NotPersistent];
        let mut lost = causes.map(|cause| (cause, Ordered::default()));
        for entry in self.ready.take_all().values() {
            let cause = loss(entry);
            match lost.iter_mut().find(|(other, _)| Some(*other) == cause) {
                Some((_, entries)) => entries.insert(entry.place, entry.clone()),
                None => self.ready.push(entry.clone()),
            }
        }
        lost.into_iter().for_each(|(cause, entries)| self.remove_all(entries, cause, context));
    }

    pub fn start_again(&mut self, stop: Stop, context: &mut Context) {
        match &mut self.kind {
            Kind::Classic(classic) => {
                if stop != Stop::Clean {
                    classic.crashed_at_serial = context.last_serial;
                }
                // A killed process leaves its writes with the operating system, which is in no hurry.
                if stop != Stop::Killed {
                    classic.note_sync();
                }
                self.start_classic(context);
                self.forget_head_check();
            }
            Kind::Stream(_) => {}
            Kind::Quorum(quorum) => {
                (quorum.started_at, quorum.outbound.tried) = (context.now, 0);
                context.work.push_back(Work::Forward(self.id));
            }
        }
        self.carry_on(context);
    }
}
