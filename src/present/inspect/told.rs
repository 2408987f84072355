//! Events with the page's sentences, as data for a program.

use serde::Serialize;

use crate::broker::Name;
use crate::present::narration::{Line, describe_in, describe_with_fault, subject, without_implied};
use crate::sim::{Event, EventKind, JobNo, Timeline};

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ToldEvent {
    pub at_ms: u64,
    /// Events of one step share a cause.
    pub step: u64,
    /// The number of the message that it is about.
    pub job: Option<u64>,
    pub queue: Option<Name>,
    /// A word or two for what happened, such as `lost`.
    pub tag: &'static str,
    pub sentence: String,
}

impl ToldEvent {
    fn new(event: &Event, line: Line) -> Self {
        Self {
            at_ms: event.at.0,
            step: event.step,
            job: event.job.map(|job| job.0),
            queue: event.queue().cloned(),
            tag: line.tag,
            sentence: line.sentence.text(),
        }
    }
}

/// The log, oldest first.
pub fn told_events(timeline: &Timeline) -> Vec<ToldEvent> {
    let tell = |event| ToldEvent::new(event, describe_in(timeline, event, &subject(event)));
    timeline.events().iter().map(tell).collect()
}

/// All that has happened to one job, however long ago.
pub fn told_journey(timeline: &Timeline, job: JobNo) -> Vec<ToldEvent> {
    let events = timeline.lookback().unhurried().trace(job).events;
    let tell = |event| ToldEvent::new(event, describe_with_fault(timeline, event, "it"));
    without_implied(events.iter().collect()).into_iter().map(tell).collect()
}

/// The job with this number, or with a name such as `shop-2` if the world or the log still has that.
pub fn job_called(timeline: &Timeline, name: &str) -> Option<JobNo> {
    let is_its_commit = |event: &&Event| matches!(&event.kind, EventKind::Committed { message, .. } if message.properties.message_id.as_deref() == Some(name));
    match name.parse() {
        Ok(number) => (1..=timeline.world().ledger().published).contains(&number).then_some(JobNo(number)),
        Err(_) => {
            timeline.world().job_named(name).or_else(|| timeline.events().iter().find(is_its_commit)?.job)
        }
    }
}
