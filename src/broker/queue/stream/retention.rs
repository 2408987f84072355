//! How messages leave a stream: by retention, by a power cut, or with the stream itself.

use std::rc::Rc;

use super::{Cursor, Segment, StreamEvent};
use crate::broker::context::Context;
use crate::broker::queue::Queue;
use crate::broker::queue::classic::WRITEBACK_MS;
use crate::broker::restart::Stop;
use crate::broker::{EffectiveSettings, Millis, Removal, Retention};

/// With a limit on age, a stream that gets no new segment looks at its old ones again after this long.
const AGE_CHECK_MS: u64 = 3_600_000;

impl Queue {
    pub fn age_check(&self) -> Millis {
        self.stream().and_then(|stream| stream.age_check).unwrap_or(Millis::NEVER)
    }

    /// RabbitMQ does this when a segment is begun and when a limit changes, and not for each message
    /// (`stream-retention-by-age`).
    pub fn enforce_retention(&mut self, context: &mut Context) {
        let (retention, now) = (self.retention(), context.now);
        while let Some((segment, limit)) = self.stream_mut().log_mut(now).pop_excess(&retention, now) {
            let (start, messages) = (segment.end, segment.entries.len());
            self.stream_mut().unlinked.push(segment);
            self.report(StreamEvent::Trimmed { start, messages, limit }, context);
            self.close_unlinked(context);
        }
        let stream = self.stream_mut();
        stream.age_check = stream.log.oldest_kept_until(&retention).map(|it| it.next_tick(now, AGE_CHECK_MS));
        context.time_queue(self);
    }

    /// The writer begins a due segment whenever it is woken, and a consumer that has caught up and has credit left
    /// wakes it by asking to hear of more (`stream-retention-301`). So does one that has just subscribed.
    pub(super) fn wake_writer(&mut self, is_new_consumer: bool, context: &mut Context) {
        let (retention, now) = (self.retention(), context.now);
        let Some(stream) = self.stream().filter(|it| it.log.has_full_segment(&retention)) else { return };
        let waits = |cursor: &Cursor| {
            self.consumers.get(cursor.consumer).is_some_and(|it| it.credit > 0)
                && stream.ahead_of(cursor).is_none()
        };
        let (is_woken, writers) = (is_new_consumer || stream.cursors.iter().any(waits), stream.writers);
        if is_woken && self.stream_mut().log_mut(now).roll_over(writers, &retention, now) {
            self.enforce_retention(context);
        }
    }

    pub(super) fn close_unlinked(&mut self, context: &mut Context) {
        let super::Stream { unlinked, cursors, .. } = self.stream_mut();
        let unused = unlinked.extract_if(.., |segment| !cursors.iter().any(|it| it.is_inside(segment)));
        for segment in Vec::from_iter(unused) {
            self.end_segment(Rc::unwrap_or_clone(segment), Removal::Retention, context);
        }
    }

    fn end_segment(
        &mut self,
        Segment { start, end, entries, .. }: Segment,
        cause: Removal,
        context: &mut Context,
    ) {
        self.report(StreamEvent::Gone { start, end, cause }, context);
        context.report_later(&self.name, entries, cause);
    }

    /// The sizes of segments and filters stay as they were when the stream was declared
    /// (`stream-segment-size-is-fixed`).
    pub(in crate::broker::queue) fn reconfigure_stream(
        &mut self,
        mut settings: EffectiveSettings,
        context: &mut Context,
    ) {
        let old = self.retention();
        let (segment_bytes, filter_bytes) = (old.segment_bytes, old.filter_bytes);
        settings.retention = settings.retention.map(|new| Retention { segment_bytes, filter_bytes, ..new });
        self.settings = Rc::new(settings);
        if self.retention() != old {
            self.enforce_retention(context);
        }
    }

    /// A stream confirms without an `fsync`, as a classic queue does. It forgets its check on age
    /// (`stream-restart-keeps-old-segments`).
    pub(in crate::broker::queue) fn stop_stream(&mut self, stop: Stop, context: &mut Context) {
        let (retention, now) = (self.retention(), context.now);
        let stream = self.stream_mut();
        let end = stream.log.end();
        let start = stream.log.offset_at(Millis(now.0 - now.0 % WRITEBACK_MS)).max(stream.synced_end);
        let cut =
            (stop == Stop::PowerCut && start < end).then(|| stream.log_mut(now).truncate(start, &retention));
        stream.age_check = None;
        if stop != Stop::Killed {
            stream.synced_end = stream.log.end();
        }
        if let Some(entries) = cut {
            self.report(StreamEvent::Gone { start, end, cause: Removal::NotSynced }, context);
            context.report_later(&self.name, entries, Removal::NotSynced);
        }
        context.time_queue(self);
    }

    pub(in crate::broker::queue) fn close_stream(&mut self, cause: Removal, context: &mut Context) {
        let stream = std::mem::take(self.stream_mut());
        for segment in stream.unlinked.iter().map(Rc::as_ref).chain(stream.log.segments()) {
            self.end_segment(segment.clone(), cause, context);
        }
        for entry in self.unstored.clone().values() {
            self.remove(entry, cause, context);
        }
    }
}
