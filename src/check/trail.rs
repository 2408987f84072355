//! Picks out of a failing run the one job that shows the finding, and the events that bear on it.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::Finding;
use crate::broker::{self, CopyId, Name, Reader, StreamEvent};
use crate::scenario::FaultKind;
use crate::sim::{
    Count, Event, EventKind, JobNo, JobState, JobView, News, Overtaken, ProgramState, Timeline, is_poison,
};

pub struct Trail {
    pub job: JobNo,
    /// The publisher that made the job, or the job from which consumers forwarded it.
    pub publisher: Name,
    /// How the job ends, as far as the failing copy goes.
    pub state: JobState,
    pub is_confirmed: bool,
    /// The reader of a stream whose copy it is.
    pub reader: Option<Name>,
    /// Up to the loss or the second piece of work. Copies of the job in other queues are left out.
    pub events: Vec<Event>,
    /// For a job that is out of order: how the later one got ahead, up to its work.
    pub rival: Vec<Event>,
}

/// The job, and the queue that the failing copy was first routed to.
struct Culprit {
    job: JobNo,
    leg: Option<Name>,
    reader: Option<Rc<Reader>>,
}

impl Culprit {
    fn is(&self, queue: Option<&Name>, reader: &Option<Rc<Reader>>) -> bool {
        queue == self.leg.as_ref() && *reader == self.reader
    }

    /// A stream's own copy is every reader's.
    fn has(&self, copy: &CopyId) -> bool {
        Some(&copy.first_queue) == self.leg.as_ref() && (copy.reader.is_none() || copy.reader == self.reader)
    }
}

impl Trail {
    /// The timeline must have replayed the run to its end.
    pub fn of(timeline: &Timeline, finding: Finding) -> Option<Self> {
        let culprit = culprit(timeline, finding)?;
        let job = culprit.job;
        let log = timeline.events();
        let logged_from = log.front()?.step;
        let mut events = timeline.journey(job);
        events.retain(|event| event.step < logged_from);
        events.extend(log.iter().filter(|event| event.job.is_none_or(|other| other == job)).cloned());
        let outcome = events.iter().position(|event| match (&event.kind, finding) {
            (EventKind::Lost { queue, reader }, Finding::Loss) => culprit.is(queue.as_ref(), reader),
            (EventKind::Worked { times: 2.., .. }, Finding::Duplicate) => true,
            _ => false,
        });
        let last = outcome.or_else(|| events.iter().rposition(|event| event.job.is_some()))?;
        events.truncate(last + 1);
        let (fates, is_confirmed) =
            timeline.world().job(job).map(|it| (it.fates, it.confirmed)).unwrap_or_default();
        let state = fates
            .iter()
            .find(|fate| culprit.is(fate.queue.as_ref(), &fate.reader))
            .map_or(JobState::Done, |fate| fate.state);
        let publisher = publisher_behind(timeline, &events)?;
        let reader = culprit.reader.as_ref().map(|it| it.client.clone());
        let mut trail = Self {
            job,
            publisher,
            state,
            is_confirmed,
            reader,
            events: bearing_on(timeline, events, &culprit),
            rival: Vec::new(),
        };
        if finding == Finding::OutOfOrder {
            let rival = Culprit { job: timeline.world().overtaken().last()?.by, ..culprit };
            trail.rival = up_to_first_work(bearing_on(timeline, timeline.journey(rival.job), &rival));
            trail.events = up_to_first_work(trail.events);
        }
        Some(trail)
    }

    /// The publisher, or the consumer that forwarded the job or sent it as a reply.
    pub fn sender(&self) -> &Name {
        self.events.iter().find_map(committer).unwrap_or(&self.publisher)
    }

    /// The step at which the run goes wrong. A livelock has none.
    pub fn climax(&self, finding: Finding) -> Option<u64> {
        self.events.last().map(|event| event.step).filter(|_| finding != Finding::Livelock)
    }
}

fn culprit(timeline: &Timeline, finding: Finding) -> Option<Culprit> {
    let (log, world) = (timeline.events(), timeline.world());
    let culprit_of = |copy: &CopyId| Culprit {
        job: copy.label.into(),
        leg: Some(copy.first_queue.clone()),
        reader: copy.reader.clone(),
    };
    match finding {
        Finding::Loss => {
            let losses = log.iter().filter_map(|event| match &event.kind {
                EventKind::Lost { queue, reader } => {
                    Some(Culprit { job: event.job?, leg: queue.clone(), reader: reader.clone() })
                }
                _ => None,
            });
            // A program may have sent it again. The loss of a confirmed job is the more surprising one.
            let is_still_lost = |job: JobView| job.fates.iter().any(|fate| fate.state == JobState::Lost);
            losses
                .filter(|loss| world.job(loss.job).is_none_or(is_still_lost))
                .min_by_key(|loss| world.job(loss.job).is_none_or(|job| !job.confirmed))
        }
        Finding::Duplicate => {
            let again =
                log.iter().find(|event| matches!(event.kind, EventKind::Worked { times: 2.., .. }))?;
            let view = world.job(again.job?)?;
            let fate = view.fates.into_iter().find(|fate| fate.work_runs > 1)?;
            Some(Culprit { job: view.job, leg: fate.queue, reader: fate.reader })
        }
        Finding::OutOfOrder => {
            let Overtaken { job, by, queue } = world.overtaken().last()?;
            let done_at = |job: JobNo, reader: &Reader| {
                let is_its = |kind: &EventKind| matches!(kind, EventKind::Worked { client, .. } if *client == reader.client);
                log.iter().position(|event| event.job == Some(job) && is_its(&event.kind))
            };
            let is_late = |reader: &Rc<Reader>| {
                done_at(*by, reader).zip(done_at(*job, reader)).is_some_and(|(by, job)| by < job)
            };
            let mut fates =
                world.job(*job)?.fates.into_iter().filter(|fate| fate.queue.as_ref() == Some(queue));
            let reader = fates.find_map(|fate| fate.reader.filter(is_late));
            Some(Culprit { job: *job, leg: Some(queue.clone()), reader })
        }
        Finding::Livelock => {
            let mut laps = BTreeMap::new();
            for event in log {
                if let EventKind::Broker(
                    broker::Event::Enqueued { copy, .. }
                    | broker::Event::Requeued { copy, .. }
                    | broker::Event::Removed { copy, cause: broker::Removal::PassedOver(_), .. },
                ) = &event.kind
                {
                    laps.entry((JobNo::from(copy.label), &copy.first_queue, &copy.reader))
                        .or_insert((0, copy))
                        .0 += 1;
                }
            }
            laps.into_values().min_by_key(|(laps, _)| Reverse(*laps)).map(|(_, copy)| culprit_of(copy))
        }
        Finding::Unfinished => {
            let ends = [
                (Count::Discarded, JobState::Discarded),
                (Count::Refused, JobState::Refused),
                (Count::Lost, JobState::Lost),
                (Count::Waiting, JobState::Waiting),
            ];
            let consumers = &world.scenario().consumers;
            let undone = ends.into_iter().flat_map(|(count, state)| {
                world.jobs(count, usize::MAX).into_iter().rev().map(move |view| (view, state))
            });
            // A poison message counts only if it never meets the consumer that it poisons, so it comes last.
            let (view, state) =
                undone.min_by_key(|(view, _)| consumers.iter().any(|it| is_poison(it, &view.message)))?;
            let fate = view.fates.into_iter().find(|fate| fate.state == state)?;
            Some(Culprit { job: view.job, leg: fate.queue, reader: fate.reader })
        }
    }
}

fn up_to_first_work(mut events: Vec<Event>) -> Vec<Event> {
    let work = events.iter().position(|event| matches!(event.kind, EventKind::Worked { times: 1, .. }));
    events.truncate(work.map_or(events.len(), |at| at + 1));
    events
}

fn deleted_queue(event: &Event) -> Option<&Name> {
    if let EventKind::Broker(broker::Event::QueueDeleted { queue, .. }) = &event.kind {
        Some(queue)
    } else {
        None
    }
}

fn committer(event: &Event) -> Option<&Name> {
    if let EventKind::Committed { client, .. } = &event.kind { Some(client) } else { None }
}

/// A consumer commits a job in the step in which it works on the one before.
fn publisher_behind(timeline: &Timeline, events: &[Event]) -> Option<Name> {
    let mut commit = events.iter().find(|event| committer(event).is_some())?.clone();
    while timeline.base().publisher(committer(&commit)?).is_none() {
        let log = timeline.events();
        let of_its_step = log.range(log.partition_point(|event| event.step < commit.step)..);
        let mut of_its_step = of_its_step.take_while(|event| event.step == commit.step);
        let Some(work) = of_its_step.find(|event| matches!(event.kind, EventKind::Worked { .. })) else {
            break;
        };
        commit = timeline.journey(work.job?).into_iter().next()?;
    }
    committer(&commit).cloned()
}

/// The copy that a broker event is about, and the queue that holds it.
fn copy_in(event: &broker::Event) -> Option<(&CopyId, &Name)> {
    use broker::Event::*;
    match event {
        Refused { copy, queue, .. }
        | Enqueued { copy, queue, .. }
        | StoreWanted { copy, queue, .. }
        | Stored { copy, queue, .. }
        | Delivered { copy, queue, .. }
        | Requeued { copy, queue, .. }
        | Removed { copy, queue, .. } => Some((copy, queue)),
        _ => None,
    }
}

/// The queues and clients that one copy of a job passed through.
#[derive(Default)]
struct Places {
    queues: BTreeSet<Name>,
    clients: BTreeSet<Name>,
}

fn places(timeline: &Timeline, events: &[Event], culprit: &Culprit) -> Places {
    let mut places = Places::default();
    places.clients.extend(culprit.reader.as_ref().map(|it| it.client.clone()));
    for event in events {
        places.clients.extend(committer(event).cloned());
        match &event.kind {
            EventKind::Broker(event) => {
                if let Some((_, queue)) = copy_in(event).filter(|(copy, _)| culprit.has(copy)) {
                    places.queues.insert(queue.clone());
                    if let broker::Event::Delivered { conn, .. } = event {
                        places.clients.insert(conn.clone());
                    }
                }
            }
            // It may have missed a queue that had been deleted.
            EventKind::Committed { message, .. } if culprit.leg.is_none() => {
                let declared = timeline.base().declared();
                places
                    .queues
                    .extend(declared.into_iter().flat_map(|it| it.query_route(message, false).queues));
                // The scenario knows nothing of the queues that programs declare, so any of them may be the one.
                let is_of_a_program = |queue: &&Name| timeline.base().queue(queue).is_none();
                places
                    .queues
                    .extend(events.iter().filter_map(deleted_queue).filter(is_of_a_program).cloned());
            }
            _ => {}
        }
    }
    // So may its dead letter.
    let dead_letter_misses = |event: &Event| {
        use broker::{DeadLetter::NoRoute, Removal::Died};
        matches!(
            event.kind,
            EventKind::Broker(broker::Event::Removed { cause: Died { dead_letter: NoRoute, .. }, .. })
        )
    };
    if events.iter().any(dead_letter_misses) {
        let mut targets = BTreeSet::new();
        for queue in &places.queues {
            targets.extend(dead_letter_targets(timeline, events, queue));
        }
        places.queues.extend(targets);
    }
    places
}

/// Where a queue would dead-letter the job if every queue of the design existed.
fn dead_letter_targets(timeline: &Timeline, events: &[Event], queue: &Name) -> Vec<Name> {
    let route = || {
        let declared = timeline.base().declared().ok()?;
        let settings = declared.query_settings(queue)?;
        let mut letter = events.iter().find_map(|event| match &event.kind {
            EventKind::Committed { message, .. } => Some(broker::Message::clone(message)),
            _ => None,
        })?;
        letter.exchange = settings.dead_letter_exchange.clone()?;
        letter.routing_key = settings.dead_letter_routing_key.clone().unwrap_or(letter.routing_key);
        Some(declared.query_route(&letter, false).queues)
    };
    route().unwrap_or_default()
}

fn bearing_on(timeline: &Timeline, mut events: Vec<Event>, culprit: &Culprit) -> Vec<Event> {
    let Places { queues, clients } = places(timeline, &events, culprit);
    let deletes_its_queue = |event: &Event| deleted_queue(event).is_some_and(|queue| queues.contains(queue));
    let has_lost_a_queue = events.iter().any(deletes_its_queue);
    // A consumer that the job never met can still take one of its queues down.
    let is_involved = |client: &Name| {
        let takes_from_them =
            |consumer: &crate::scenario::Consumer| consumer.queues.iter().any(|it| queues.contains(it));
        clients.contains(client)
            || (has_lost_a_queue && timeline.world().program(client).is_some_and(|it| !it.sources.is_empty()))
            || (has_lost_a_queue && timeline.base().consumer_behind(client).is_some_and(takes_from_them))
    };
    events.retain(|event| match &event.kind {
        EventKind::Broker(broker::Event::QueueDeleted { .. }) => deletes_its_queue(event),
        EventKind::Broker(broker::Event::Stream { queue, what }) => {
            queues.contains(queue)
                && match what {
                    StreamEvent::Subscribed { reader, .. } => clients.contains(&reader.client),
                    StreamEvent::Appended { .. } | StreamEvent::Trimmed { .. } => true,
                    StreamEvent::Unsubscribed { .. } | StreamEvent::Gone { .. } => false,
                }
        }
        EventKind::Broker(event) => copy_in(event).is_none_or(|(copy, _)| culprit.has(copy)),
        EventKind::Received { queue, client, .. } => {
            queues.contains(queue) && (culprit.reader.is_none() || clients.contains(client))
        }
        EventKind::Lost { queue, reader } => culprit.is(queue.as_ref(), reader),
        EventKind::Overtaken { queue, reader } => culprit.is(Some(queue), reader),
        EventKind::Fault { kind: FaultKind::ReplicaDown, target: queue } | EventKind::ReplicaUp { queue } => {
            queues.contains(queue)
        }
        EventKind::Fault { target, .. } => target.is_empty() || is_involved(target),
        EventKind::Worked { client, .. }
        | EventKind::Skipped { client }
        | EventKind::WorkFailed { client, .. }
        | EventKind::Settling { client, .. }
        | EventKind::Retry { client, .. }
        | EventKind::LeftUnacked { client }
        | EventKind::KeptOffset { client, .. }
        | EventKind::Vanished { client, .. } => clients.contains(client),
        EventKind::Noticed { client, .. }
        | EventKind::ChannelClosed { client, .. }
        | EventKind::Cancelled { client, .. }
        | EventKind::Resumed { client } => is_involved(client),
        EventKind::Outside { client, news } => {
            matches!(news, News::Finished(ProgramState::Exited { error: Some(_), .. })) && is_involved(client)
        }
        _ => true,
    });
    events
}
