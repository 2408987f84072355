//! What streams change about the parts of a design, and about what lies beyond the bounds.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::{Flows, Part, are_equal};
use crate::broker::{Name, Retention, Start};
use crate::check::Doubt;
use crate::scenario::{Consumer, Scenario, StreamOffset};

/// More than a stream stores with a message, apart from its body and its properties.
const MOST_OVERHEAD_BYTES: u64 = 1024;

impl Flows<'_> {
    /// A reader that only reads one stream changes nothing for anyone else, so each part needs but one of a stream's.
    /// One that skips the start of the log is in every part, since alone it would leave jobs that others read.
    pub(super) fn one_reader_at_a_time(&self, part: Part) -> Vec<Part> {
        let only_reads = |it: &Consumer| {
            matches!(&it.queues[..], [queue] if self.retention(queue).is_some() && !self.board.is_contested(queue))
                && !matches!(it.stream_offset.start(), Start::Offset(1..))
                && it.forward.is_none()
                && it.reply.is_none()
        };
        let mut readers = BTreeMap::<_, Vec<&Consumer>>::new();
        for reader in part.scenario.consumers.iter().filter(|it| only_reads(it)) {
            let unlike = readers.entry(&reader.queues[0]).or_default();
            if !unlike.iter().any(|other| are_equal(other, reader)) {
                unlike.push(reader);
            }
        }
        let Some(most) = readers.values().map(Vec::len).max() else { return vec![part] };
        let with_nth = |nth: usize| {
            let is_nth =
                |it: &Consumer| readers.get(&it.queues[0]).is_some_and(|all| all[nth % all.len()] == it);
            let mut scenario = Scenario::clone(&part.scenario);
            scenario.consumers.retain(|it| !only_reads(it) || is_nth(it));
            Part { scenario: Rc::new(scenario), ..part.clone() }
        };
        (0..most).map(with_nth).collect()
    }

    /// `None` for another type of queue.
    pub(super) fn retention(&self, queue: &Name) -> Option<Retention> {
        self.board.settings(queue)?.retention
    }

    /// Whether a stream may delete a segment once it has had this many messages.
    pub(super) fn may_trim(&self, queue: &Name, messages: u64) -> bool {
        self.retention(queue).filter(Retention::has_limit).is_some_and(|retention| {
            let properties =
                self.publishers_reaching(queue).flat_map(|it| serde_json::to_vec(&it.properties));
            let properties = properties.map(|json| 4 * json.len() as u64).max().unwrap_or(0);
            let each = self.largest_body(queue, str::len) + properties + MOST_OVERHEAD_BYTES;
            let kept = retention.max_bytes.filter(|_| retention.max_age_ms.is_none()).unwrap_or(0);
            messages.saturating_mul(each) > kept.max(retention.segment_bytes)
        })
    }

    /// At worst, retention takes a job before anyone has read it. A search sees that only of a limit in bytes that
    /// its own few jobs reach.
    pub(super) fn with_overtaken_readers(&self) -> impl Iterator<Item = (Doubt, Scenario)> {
        self.visitors.keys().filter_map(|queue| {
            let ages = self.retention(queue)?.max_age_ms.map(|_| self.most_messages(queue));
            let queues = std::slice::from_ref(queue);
            let mut scenario =
                self.may_trim(queue, self.workload(queues).max(ages)?).then(|| self.around(queues))?;
            scenario.consumers.iter_mut().for_each(|it| it.queues.retain(|it| it != queue));
            Some((Doubt::Retention { queue: queue.clone() }, scenario))
        })
    }

    /// In a search no time passes, and the log stays short.
    pub(super) fn with_other_starts(&self) -> impl Iterator<Item = (Doubt, Scenario)> {
        let whole = self.board.scenario;
        whole.consumers.iter().enumerate().filter_map(move |(index, consumer)| {
            let start = match consumer.stream_offset.start() {
                Start::Ago { .. } => StreamOffset::default(),
                Start::Offset(1..) => StreamOffset::first(),
                _ => return None,
            };
            let mut scenario = whole.reads_a_stream(consumer).then(|| self.around(&consumer.queues))?;
            scenario.consumers[index].stream_offset = start;
            Some((Doubt::StreamStart { consumer: consumer.name.clone() }, scenario))
        })
    }
}
