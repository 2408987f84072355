//! What is pending for each queue outside the broker's rules: its writes to disk and its stopped replicas.

use std::collections::BTreeMap;
use std::ops::Index;
use std::rc::Rc;

use super::Network;
use crate::broker::pack::{Pack, Unpack};
use crate::broker::{Name, Operation, QueueType, Timer};
use crate::scenario::Queue;
use crate::sim::fifo::Fifo;
use crate::sim::turn::Due;
use crate::sim::{Actor, EventKind, QueueId, QueueStep};

#[derive(Clone, Debug, Default, Pack, Unpack)]
pub struct Disk {
    pub queue: Name,
    pub is_replicated: bool,
    pub stores: Fifo<Due>,
    /// One for each stopped replica: when it returns by itself.
    pub replicas_down: Vec<Option<Due>>,
}

impl Disk {
    pub fn offer(&self, offer: &mut impl FnMut(Due, QueueStep)) {
        if let Some(due) = self.stores.front().filter(|_| self.replicas_down.len() < 2) {
            offer(*due, QueueStep::Store);
        }
        for (nth, back) in (0..).zip(&self.replicas_down) {
            back.inspect(|due| offer(*due, QueueStep::ReplicaUp { nth }));
        }
    }
}

/// One for every queue that a world has had. One that has left the board cannot be found by name.
#[derive(Clone, Debug, Default, Pack, Unpack)]
pub struct Disks {
    all: Vec<Rc<Disk>>,
    ids: Rc<BTreeMap<Name, QueueId>>,
}

impl Disks {
    pub fn ids(&self) -> impl ExactSizeIterator<Item = QueueId> + use<> {
        (0..self.all.len()).map(QueueId::at)
    }

    pub fn id(&self, queue: &str) -> Option<QueueId> {
        self.ids.get(queue).copied()
    }
}

impl Index<QueueId> for Disks {
    type Output = Disk;

    fn index(&self, id: QueueId) -> &Disk {
        &self.all[id.index()]
    }
}

impl Network<'_> {
    pub(super) fn open_disk(&mut self, id: QueueId) -> &mut Disk {
        self.turn.effects.touch(Actor::Queue(id));
        Rc::make_mut(&mut self.host.disks.all[id.index()])
    }

    /// Gives a queue a disk, unless it has one.
    pub fn set_disk(&mut self, queue: &Queue) {
        self.give_disk(&queue.name, queue.queue_type() == QueueType::Quorum);
    }

    pub fn give_disk(&mut self, queue: &Name, is_replicated: bool) {
        let disks = &mut self.host.disks;
        match disks.id(queue) {
            Some(id) => self.open_disk(id).is_replicated = is_replicated,
            None => {
                Rc::make_mut(&mut disks.ids).insert(queue.clone(), QueueId::at(disks.all.len()));
                disks.all.push(Rc::new(Disk { queue: queue.clone(), is_replicated, ..Disk::default() }));
            }
        }
    }

    pub fn remove_disk(&mut self, queue: &str) {
        Rc::make_mut(&mut self.host.disks.ids).remove(queue);
    }

    pub fn step_queue(&mut self, id: QueueId, step: QueueStep) {
        let disk = self.open_disk(id);
        let queue = disk.queue.clone();
        let operation = match step {
            QueueStep::Store => {
                disk.stores.pop();
                Operation::Store { queue }
            }
            QueueStep::ReplicaUp { nth } => {
                disk.replicas_down.remove(nth as usize);
                self.turn.effects.emit(None, || EventKind::ReplicaUp { queue: queue.clone() });
                Operation::ReplicaUp { queue }
            }
            QueueStep::MessageExpires => Operation::Fire(Timer::MessageTtl { queue }),
            QueueStep::UnackedExpire => Operation::Fire(Timer::UnackedTtl { queue }),
            QueueStep::RetryDeadLetters => Operation::Fire(Timer::DeadLetterRetry { queue }),
            QueueStep::RetryDelayEnds => Operation::Fire(Timer::RetryDelay { queue }),
            QueueStep::QueueExpires => Operation::Fire(Timer::QueueExpiry { queue }),
        };
        self.ask(operation);
    }

    pub fn stop_replica(&mut self, id: QueueId, recover_after_ms: Option<u64>) {
        let back = recover_after_ms.map(|delay_ms| self.turn.clock.after(delay_ms));
        let disk = self.open_disk(id);
        disk.replicas_down.push(back);
        let queue = disk.queue.clone();
        self.ask(Operation::ReplicaDown { queue });
    }

    /// A message that leaves before it is stored needs no store.
    pub(super) fn drop_needless_stores(&mut self, queue: &Name) {
        let disks = &self.host.disks;
        let Some(id) = disks.id(queue).filter(|id| !disks[*id].stores.is_empty()) else { return };
        let unstored = self.host.broker.query_queue(queue).map_or(0, |status| status.unstored);
        for _ in unstored..disks[id].stores.len() as u64 {
            self.open_disk(id).stores.pop();
        }
    }

    /// When the broker stops, no write is left pending, and every replica starts again with it.
    pub(super) fn reset_disks(&mut self) {
        for id in self.host.disks.ids() {
            let disk = &self.host.disks[id];
            if !disk.stores.is_empty() || !disk.replicas_down.is_empty() {
                let disk = self.open_disk(id);
                (disk.stores, disk.replicas_down) = Default::default();
            }
        }
    }
}
