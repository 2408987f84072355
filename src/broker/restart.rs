//! Stopping and starting the broker.

use std::rc::Rc;

use super::refusal::Code;
use super::routing::Destination;
use super::{Broker, Frame, Removal, Reply, RequeueCause};

/// The effort that a restart may spend beyond an ordinary operation's. If it pauses all the same, the rest
/// of its dead letters are routed once every queue has started.
const RESTART_EFFORT: u64 = 100_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    Clean,
    Killed,
    PowerCut,
}

impl Broker {
    pub(super) fn restart(&mut self, stop: Stop) {
        let pause_at = self.context.pause_at;
        self.context.pause_at = pause_at.map(|pause_at| pause_at + RESTART_EFFORT);
        self.finish_work();
        match stop {
            Stop::Clean => self.shut_down(),
            Stop::Killed | Stop::PowerCut => self.crash(stop),
        }
        self.context.pause_at = pause_at;
    }

    fn shut_down(&mut self) {
        self.store_everything();
        let close =
            Code::ConnectionForced.close("broker forced connection closure with reason 'shutdown'", (0, 0));
        for (_, connection) in self.connections.iter() {
            let reply = Reply::ConnectionClose(close.clone());
            self.context.outbox.frames.push(Frame { conn: connection.name.clone(), ch: 0, reply });
        }
        let last_frames = self.context.outbox.frames.len();
        self.drop_transient_queues(Stop::Clean);
        // Connections close while queues still run, so what they held may be dead-lettered, and an
        // auto-delete queue goes.
        self.drop_clients();
        self.store_everything();
        for id in self.queues.ids() {
            self.queues[id].lose_memory(Stop::Clean, &mut self.context);
        }
        self.start_again(Stop::Clean, last_frames);
    }

    fn crash(&mut self, stop: Stop) {
        let last_frames = self.context.outbox.frames.len();
        self.drop_transient_queues(stop);
        for id in self.queues.ids() {
            let queue = &mut self.queues[id];
            queue.had_consumers = false;
            queue.regain_all_replicas();
            queue.lose_memory(stop, &mut self.context);
        }
        self.drop_clients();
        self.start_again(stop, last_frames);
    }

    fn store_everything(&mut self) {
        for id in self.queues.ids() {
            self.queues[id].regain_all_replicas();
        }
        loop {
            self.finish_work();
            let waiting: Vec<_> = self
                .queues
                .iter()
                .filter(|(_, queue)| !queue.unstored.is_empty())
                .map(|(id, _)| id)
                .collect();
            if waiting.is_empty() {
                return;
            }
            waiting.into_iter().for_each(|id| self.queues[id].store_all(&mut self.context));
        }
    }

    fn drop_transient_queues(&mut self, stop: Stop) {
        for id in self.queues.ids() {
            if !self.queues[id].declared.durable {
                // Only a closing connection tells a hash exchange that a queue is gone.
                let frees_buckets = stop == Stop::Clean && self.queues[id].declared.owner.is_some();
                Rc::make_mut(&mut self.exchanges).unbind_all(Destination::Queue(id), frees_buckets);
                self.delete_queue(id, Removal::QueueNotDurable);
            }
        }
    }

    fn drop_clients(&mut self) {
        self.lose_channels(&self.context.channels.ids(), RequeueCause::BrokerRestart);
        self.connections = Default::default();
    }

    fn start_again(&mut self, stop: Stop, last_frames: usize) {
        self.finish_work();
        self.context.outbox.frames.truncate(last_frames);
        self.lose_unwritten_delays(stop);
        self.exchanges.recover_rings();
        // Classic queues start first, and what they dead-letter to a quorum queue meanwhile is lost
        // (`restart-trims-towards-quorum`).
        for quorum in [false, true] {
            self.context.quorum_queues_stopped = !quorum;
            for id in self.queues.ids() {
                if self.queues[id].is_quorum() == quorum {
                    self.queues[id].start_again(stop, &mut self.context);
                }
            }
            self.finish_work();
        }
    }
}
