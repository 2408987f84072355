//! One run of a board with programs, played in the order of time until nothing more can come of it.

use std::collections::BTreeMap;
use std::rc::Rc;

use crate::broker::{self, Millis, Name};
use crate::check::{Doubt, Finding};
use crate::sim::{Action, Branch, Event, EventKind, HEAD_START_MS, JobNo, News, Verb, World};

/// How long a run may go on with nothing happening: while a job waits, and while a program may yet publish.
const PATIENCE_FOR_A_JOB_MS: u64 = 35 * 60_000;
const PATIENCE_FOR_A_SENDER_MS: u64 = 2 * 60_000;
const MOST_STEPS: u64 = 60_000;
/// A run is cut off once the jobs within the bounds are over and this many others have been sent.
const MOST_OTHER_SENDS: u64 = 30;
/// A job that comes back this often is taken to circle for ever. The slow ways round count for more.
const ENDLESS_LAPS: u32 = 100;
const LAPS_OF_A_RESTART: u32 = 10;
const LAPS_OF_A_TIMEOUT: u32 = 34;
const SHORTEST_TIMEOUT_MS: u64 = 10 * 60_000;

#[derive(Clone, Copy, Default)]
struct Laps {
    count: u32,
    weight: u32,
    /// When the job was last delivered, and how many processes had been started by then.
    last: Option<(Millis, u32)>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum End {
    Rest,
    /// Publishers go on, with jobs that are past the bounds.
    CutOff,
    Endless,
    Unknown(Doubt),
}

#[derive(Clone)]
pub struct Trial {
    pub branch: Branch,
    jobs: u32,
    /// The programs that publish unprompted. They start after the others.
    senders: Rc<[Name]>,
    have_senders_started: bool,
    /// The jobs within the bounds, by the first queue of each copy.
    counted: BTreeMap<JobNo, BTreeMap<Name, Laps>>,
    begun: BTreeMap<Name, u32>,
    other_sends: u64,
    starts: u32,
    last_news: Millis,
    /// Goes up with each step after which a fault may do something new.
    pub gaps: u64,
    end: Option<End>,
}

impl Trial {
    /// Runs `first` at once, and `senders` when those have had their head start.
    pub fn new(mut branch: Branch, first: &[Name], senders: Rc<[Name]>, jobs: u32) -> Self {
        first.iter().for_each(|name| _ = branch.impose(Action::new(Verb::Run, name.clone())));
        Self {
            branch,
            jobs,
            have_senders_started: senders.is_empty(),
            senders,
            counted: BTreeMap::new(),
            begun: BTreeMap::new(),
            other_sends: 0,
            starts: 0,
            last_news: Millis(0),
            gaps: 0,
            end: None,
        }
    }

    /// A program by itself, to see whether it publishes unprompted.
    pub fn alone(branch: Branch, program: &Name) -> Self {
        let trial = Self::new(branch, std::slice::from_ref(program), Rc::new([program.clone()]), 1);
        Self { have_senders_started: true, ..trial }
    }

    pub fn world(&self) -> &World {
        self.branch.world()
    }

    pub fn has_published(&self, client: &str) -> bool {
        self.begun.contains_key(client)
    }

    pub fn impose(&mut self, action: Action) -> bool {
        let is_made = self.branch.impose(action);
        self.note_step();
        is_made
    }

    /// Takes the next step, whose turn must not be awaited, or else says how the run ends.
    pub fn step(&mut self) -> Option<End> {
        let due = self.branch.next_due();
        if !self.have_senders_started && due.is_none_or(|due| due.0 > HEAD_START_MS) {
            self.branch.wait_until(Millis(HEAD_START_MS));
            self.senders
                .clone()
                .iter()
                .for_each(|name| _ = self.impose(Action::new(Verb::Run, name.clone())));
            self.have_senders_started = true;
            return None;
        }
        let end = self.end.take().or_else(|| self.end_before(due));
        if end.is_none() {
            self.branch.step();
            self.note_step();
        }
        end
    }

    fn end_before(&self, due: Option<Millis>) -> Option<End> {
        let world = self.world();
        if let Some(stop) = world.stop() {
            return Some(End::Unknown(Doubt::Stopped { cause: stop.to_string() }));
        }
        if world.step_count() > MOST_STEPS {
            return Some(End::Unknown(Doubt::RunTooLong));
        }
        let Some(due) = due else { return Some(End::Rest) };
        if !self.have_senders_started || due <= world.now() {
            return None;
        }
        let is_recovering = world.has_a_program_coming_back();
        let is_over = |job: &JobNo| !world.is_live(*job);
        if self.other_sends > MOST_OTHER_SENDS && !is_recovering && self.counted.keys().all(is_over) {
            return Some(End::CutOff);
        }
        let (quiet_ms, has_jobs) = (due.since(self.last_news), world.live_jobs().next().is_some());
        let patience_ms = match world.ledger().waiting {
            _ if is_recovering || self.has_jobs_to_come() => u64::MAX,
            _ if has_jobs && world.broker().query_next_deadline().is_some() => u64::MAX,
            1.. => PATIENCE_FOR_A_JOB_MS,
            0 if has_jobs || self.senders.iter().any(|name| world.is_running(name)) => {
                PATIENCE_FOR_A_SENDER_MS
            }
            0 => HEAD_START_MS,
        };
        (quiet_ms > patience_ms).then_some(End::Rest)
    }

    fn has_jobs_to_come(&self) -> bool {
        self.world()
            .probes()
            .any(|client| client.publisher().is_some_and(|it| Some(client.jobs_begun()) < it.count))
    }

    fn note_step(&mut self) {
        let mut is_a_gap = self.branch.has_saved();
        for event in Vec::from(self.branch.events()) {
            is_a_gap |= self.note(&event);
            self.last_news = event.at;
        }
        self.gaps += u64::from(is_a_gap);
    }

    /// Says whether a fault may fare differently after it than before.
    fn note(&mut self, event: &Event) -> bool {
        match (&event.kind, event.job) {
            (EventKind::Committed { client, .. }, Some(job)) => {
                let begun = self.begun.entry(client.clone()).or_default();
                *begun += 1;
                if *begun <= self.jobs {
                    self.counted.insert(job, BTreeMap::new());
                }
            }
            (EventKind::Sent { .. }, Some(job)) => {
                self.other_sends += u64::from(!self.counted.contains_key(&job))
            }
            (EventKind::Broker(broker::Event::Delivered { copy, queue, .. }), Some(job)) => {
                self.note_lap(job, &copy.first_queue, queue, event.at);
            }
            (EventKind::Broker(broker::Event::NotSimulated { name, .. }), _) => {
                self.end = Some(End::Unknown(Doubt::NotSimulated { node: name.clone() }));
            }
            (EventKind::Outside { news: News::Started, .. }, _) => self.starts += 1,
            (EventKind::Outside { news: News::Finished(state), client }, _) => {
                self.end = Doubt::of_stopped(client, state).map(End::Unknown).or(self.end.take());
            }
            (EventKind::Outside { news: News::Bound { .. } | News::Subscribed { .. }, .. }, _) => {
                return self.other_sends == 0;
            }
            _ => {}
        }
        event.job.is_some_and(|job| self.counted.contains_key(&job))
    }

    fn note_lap(&mut self, job: JobNo, leg: &Name, queue: &Name, at: Millis) {
        let limit = self.world().broker().query_settings(queue).and_then(|it| it.delivery_limit);
        let Some(legs) = self.counted.get_mut(&job) else { return };
        let laps = legs.entry(leg.clone()).or_default();
        laps.count += 1;
        laps.weight += match laps.last.replace((at, self.starts)) {
            Some((then, _)) if at.since(then) >= SHORTEST_TIMEOUT_MS => LAPS_OF_A_TIMEOUT,
            Some((_, starts)) if starts < self.starts => LAPS_OF_A_RESTART,
            _ => 1,
        };
        if laps.weight > ENDLESS_LAPS && limit.is_none_or(|limit| u64::from(laps.count) > limit + 1) {
            self.end = Some(End::Endless);
        }
    }

    /// Whether a run that ended so shows the finding. An error if it cannot say.
    pub fn shows(&self, finding: Finding, end: &End) -> Result<bool, Doubt> {
        let ledger = self.world().ledger();
        let is_undone = ledger.lost + ledger.discarded > 0;
        match (finding, end) {
            (Finding::Duplicate, _) if ledger.duplicated > 0 => Ok(true),
            (_, End::Unknown(doubt)) => Err(doubt.clone()),
            (Finding::Duplicate, _) => Ok(false),
            (Finding::OutOfOrder, _) => Err(Doubt::OrderOfPrograms),
            (Finding::Loss, _) => Ok(ledger.lost > 0),
            (Finding::Livelock, _) => Ok(*end == End::Endless),
            // Its publisher may yet send a refused job again.
            (Finding::Unfinished, End::CutOff) if !is_undone && ledger.refused > 0 => Err(Doubt::RunTooLong),
            (Finding::Unfinished, End::CutOff) => Ok(is_undone),
            (Finding::Unfinished, _) => Ok(is_undone || ledger.waiting + ledger.refused > 0),
        }
    }
}
