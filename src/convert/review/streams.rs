//! Streams that keep more than their settings seem to say.

use super::demonstration::Recipe;
use super::finding::{Flaw, Found, Severity};
use super::settings::origin;
use super::survey::Survey;
use crate::broker::{Argument, DEFAULT_SEGMENT_BYTES, EffectiveSettings, Retention};
use crate::scenario::NodeId;

impl Survey<'_> {
    pub fn stream_findings(&self) -> impl Iterator<Item = Found> {
        self.simulated_queues().filter_map(|(stream, settings)| finding(&stream, settings))
    }
}

fn finding(stream: &NodeId, settings: &EffectiveSettings) -> Option<Found> {
    let Retention { max_bytes, max_age_ms, segment_bytes, .. } = settings.retention?;
    let segments = format!(
        "but a stream deletes only whole segments, and never the newest. Its segments hold {segment_bytes} bytes{}",
        origin(settings, Argument::MaxSegmentSizeBytes)
    );
    let (flaw, severity, text) = match (max_bytes, max_age_ms) {
        (Some(limit), _) if limit < segment_bytes => {
            let origin = origin(settings, Argument::MaxLengthBytes);
            let text =
                format!("It is limited to {limit} bytes{origin}, {segments}, so it grows past its limit.");
            (Flaw::SegmentOutgrowsLimit, Severity::Risk, text)
        }
        (_, Some(_)) if segment_bytes >= DEFAULT_SEGMENT_BYTES => {
            let origin = origin(settings, Argument::MaxAge);
            let text =
                format!("It has a limit on age{origin}, {segments}, so no message goes until one is full.");
            (Flaw::SegmentOutgrowsLimit, Severity::Notice, text)
        }
        (None, None) => {
            let text =
                "This stream has no limit on size or age. Reading takes nothing out of it, so it only grows.";
            (Flaw::NoRetention, Severity::Notice, text.into())
        }
        _ => return None,
    };
    Some(Found::new(
        flaw,
        severity,
        stream,
        text,
        Recipe::Accumulate { has_limit: flaw != Flaw::NoRetention },
    ))
}
