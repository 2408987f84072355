//! Picks out of a failing run the one job that shows the finding, and the events that bear on it.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::Finding;
use crate::broker::{self, CopyId, Name};
use crate::scenario::FaultKind;
use crate::sim::{Count, Event, EventKind, JobNo, JobState, Timeline, is_poison};

pub struct Trail {
    pub job: JobNo,
    /// The publisher that made the job, or the job from which consumers forwarded it.
    pub publisher: Name,
    /// How the job ends, as far as the failing copy goes.
    pub state: JobState,
    pub is_confirmed: bool,
    /// Up to the loss or the second piece of work. Copies of the job in other queues are left out.
    pub events: Vec<Event>,
}

/// The job, and the queue that the failing copy was first routed to.
struct Culprit {
    job: JobNo,
    leg: Option<Name>,
}

impl Trail {
    /// The timeline must have replayed the run to its end.
    pub fn of(timeline: &Timeline, finding: Finding) -> Option<Self> {
        let Culprit { job, leg } = culprit(timeline, finding)?;
        let log = timeline.events();
        let logged_from = log.front()?.step;
        let mut events = timeline.journey(job);
        events.retain(|event| event.step < logged_from);
        events.extend(log.iter().filter(|event| event.job.is_none_or(|other| other == job)).cloned());
        let outcome = events.iter().position(|event| match (&event.kind, finding) {
            (EventKind::Lost { queue }, Finding::Loss) => *queue == leg,
            (EventKind::Worked { times: 2.., .. }, Finding::Duplicate) => true,
            _ => false,
        });
        let last = outcome.or_else(|| events.iter().rposition(|event| event.job.is_some()))?;
        events.truncate(last + 1);
        let (fates, is_confirmed) =
            timeline.world().job(job).map(|it| (it.fates, it.confirmed)).unwrap_or_default();
        let state = fates.iter().find(|fate| fate.queue == leg).map_or(JobState::Done, |fate| fate.state);
        let publisher = publisher_behind(timeline, &events)?;
        Some(Self { job, publisher, state, is_confirmed, events: bearing_on(timeline, events, leg.as_ref()) })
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
    let culprit_of = |copy: &CopyId| Culprit { job: copy.label.into(), leg: Some(copy.first_queue.clone()) };
    match finding {
        Finding::Loss => {
            let losses = log.iter().filter_map(|event| match &event.kind {
                EventKind::Lost { queue } => Some(Culprit { job: event.job?, leg: queue.clone() }),
                _ => None,
            });
            // The loss of a confirmed job is the more surprising one.
            losses.min_by_key(|loss| world.job(loss.job).is_none_or(|job| !job.confirmed))
        }
        Finding::Duplicate => {
            let again =
                log.iter().find(|event| matches!(event.kind, EventKind::Worked { times: 2.., .. }))?;
            let view = world.job(again.job?)?;
            let fate = view.fates.into_iter().find(|fate| fate.work_runs > 1)?;
            Some(Culprit { job: view.job, leg: fate.queue })
        }
        Finding::Livelock => {
            let mut laps = BTreeMap::new();
            for event in log {
                if let EventKind::Broker(
                    broker::Event::Enqueued { copy, .. } | broker::Event::Requeued { copy, .. },
                ) = &event.kind
                {
                    laps.entry((JobNo::from(copy.label), &copy.first_queue)).or_insert((0, copy)).0 += 1;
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
            Some(Culprit { job: view.job, leg: fate.queue })
        }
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

fn places(timeline: &Timeline, events: &[Event], leg: Option<&Name>) -> Places {
    let mut places = Places::default();
    for event in events {
        places.clients.extend(committer(event).cloned());
        match &event.kind {
            EventKind::Broker(event) => {
                if let Some((_, queue)) = copy_in(event).filter(|(copy, _)| Some(&copy.first_queue) == leg) {
                    places.queues.insert(queue.clone());
                    if let broker::Event::Delivered { conn, .. } = event {
                        places.clients.insert(conn.clone());
                    }
                }
            }
            // It may have missed a queue that had been deleted.
            EventKind::Committed { message, .. } if leg.is_none() => {
                let declared = timeline.base().declared();
                places
                    .queues
                    .extend(declared.into_iter().flat_map(|it| it.query_route(message, false).queues));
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

fn bearing_on(timeline: &Timeline, mut events: Vec<Event>, leg: Option<&Name>) -> Vec<Event> {
    let Places { queues, clients } = places(timeline, &events, leg);
    let deletes_its_queue = |event: &Event| match &event.kind {
        EventKind::Broker(broker::Event::QueueDeleted { queue, .. }) => queues.contains(queue),
        _ => false,
    };
    let has_lost_a_queue = events.iter().any(deletes_its_queue);
    // A consumer that the job never met can still take one of its queues down.
    let is_involved = |client: &Name| {
        let takes_from_them =
            |consumer: &crate::scenario::Consumer| consumer.queues.iter().any(|it| queues.contains(it));
        clients.contains(client)
            || (has_lost_a_queue && timeline.base().consumer(client).is_some_and(takes_from_them))
    };
    events.retain(|event| match &event.kind {
        EventKind::Broker(broker::Event::QueueDeleted { .. }) => deletes_its_queue(event),
        EventKind::Broker(event) => copy_in(event).is_none_or(|(copy, _)| Some(&copy.first_queue) == leg),
        EventKind::Received { queue, .. } => queues.contains(queue),
        EventKind::Lost { queue } => queue.as_ref() == leg,
        EventKind::Fault { kind: FaultKind::ReplicaDown, target: queue } | EventKind::ReplicaUp { queue } => {
            queues.contains(queue)
        }
        EventKind::Fault { target, .. } => target.is_empty() || is_involved(target),
        EventKind::Worked { client, .. }
        | EventKind::Skipped { client }
        | EventKind::WorkFailed { client, .. }
        | EventKind::Settling { client, .. }
        | EventKind::LeftUnacked { client }
        | EventKind::Vanished { client, .. } => clients.contains(client),
        EventKind::Noticed { client, .. }
        | EventKind::ChannelClosed { client, .. }
        | EventKind::Cancelled { client, .. }
        | EventKind::Resumed { client } => is_involved(client),
        _ => true,
    });
    events
}
