//! Writes out all that decides a world's future, and nothing else, for a search to hash.
//!
//! It leaves out time, history and delivery tags. Each connection is first in, first out, so the order of
//! its frames stands for their tags. A field that changes what can happen must be written here.

use std::hash::{Hash, Hasher};

use super::ClientProbe;
use crate::scenario::Confirms;
use crate::sim::World;
use crate::sim::clients::client::Role;
use crate::sim::clients::consumer::Held;
use crate::sim::fifo::Fifo;
use crate::sim::ledger::job::Job;
use crate::sim::net::line::{Down, Line, Up};

fn each<T: Clone, H: Hasher>(items: &Fifo<T>, out: &mut H, write: impl Fn(&T, &mut H)) {
    out.write_usize(items.len());
    items.iter().for_each(|item| write(item, out));
}

impl World {
    /// All but the clients and the broker. Without `with_content`, jobs differ only by their numbers.
    pub fn write_shared_state(&self, with_content: bool, out: &mut impl Hasher) {
        let (host, jobs) = (self.host(), self.job_table());
        for disk in host.disks().ids().map(|id| &host.disks()[id]) {
            (disk.stores.len(), disk.replicas_down.len()).hash(out);
        }
        (host.is_down(), host.needs_declaring(), jobs.live.len()).hash(out);
        jobs.live.values().for_each(|job| write_job(job, with_content, out));
        jobs.recorded_ids.len().hash(out);
        if !jobs.recorded_ids.is_empty() {
            jobs.recorded_ids.iter().for_each(|key| key.hash(out));
        }
    }
}

fn write_job(job: &Job, with_content: bool, out: &mut impl Hasher) {
    (job.no(), job.refusals, job.given_up).hash(out);
    job.forwards.iter().for_each(|forward| forward.hash(out));
    if with_content {
        let message = &job.message;
        (&job.id, &message.exchange, &message.routing_key, &message.body, &message.properties.message_id)
            .hash(out);
    }
    // Nothing more can happen to the others.
    for leg in job.legs.iter().filter(|leg| leg.copies > 0 || job.upstream > 0) {
        (&leg.queue, leg.work_runs > 0, leg.attempts, leg.recorded, leg.discarded, leg.not_simulated)
            .hash(out);
    }
}

impl ClientProbe<'_> {
    /// Says nothing of who the client is, so that equal clients in equal states write the same.
    pub fn write_state<H: Hasher>(self, out: &mut H) {
        write_line(&self.0.line, out);
        match &self.0.role {
            Role::Publisher(publisher) => {
                let in_batch =
                    if publisher.settings().confirms == Confirms::Batch { publisher.in_batch } else { 0 };
                (publisher.unprompted, in_batch).hash(out);
                each(&publisher.unsent, out, |(job, _), out| job.hash(out));
                each(&publisher.retries, out, |(job, _), out| job.hash(out));
                each(&publisher.unconfirmed, out, |waiting, out| (waiting.job, waiting.returned).hash(out));
            }
            Role::Consumer(consumer) => {
                let write_held = |held: &Held, out: &mut H| {
                    (&held.delivery.copy, &held.delivery.queue, held.needs_ack, held.worked).hash(out);
                };
                (consumer.task.map(|task| task.stage), consumer.failing.next).hash(out);
                each(&consumer.kept, out, write_held);
                each(&consumer.inbox, out, write_held);
                if consumer.settings.confirms_forwards() {
                    each(&consumer.forwards.unanswered, out, |it, out| it.hash(out));
                    each(&consumer.forwards.withheld, out, |it, out| (it.job, &it.queue, it.how).hash(out));
                    each(&consumer.forwards.refused, out, |job, out| job.hash(out));
                }
            }
        }
    }
}

fn write_line(line: &Line, out: &mut impl Hasher) {
    (line.health, line.back.is_some(), line.dead.len()).hash(out);
    line.dead.iter().for_each(|dead| dead.silent.hash(out));
    line.connection.as_ref().map(|connection| connection.channel_open).hash(out);
    if let Some(connection) = &line.connection {
        each(&connection.unanswered, out, |(_, job), out| job.hash(out));
    }
    each(&line.up, out, |packet, out| match &packet.frame {
        Up::Publish { message, .. } => (0u8, message.label).hash(out),
        Up::Settle(settle) => (1u8, settle.job, &settle.queue, settle.how).hash(out),
    });
    each(&line.down, out, |packet, out| match &packet.frame {
        Down::Deliver { delivery, .. } => (0u8, &delivery.copy, &delivery.queue).hash(out),
        Down::Confirm { job, accepted } => (1u8, job, accepted).hash(out),
        Down::Return { job, .. } => (2u8, job).hash(out),
        Down::Close { offender, .. } => (3u8, offender).hash(out),
    });
}
