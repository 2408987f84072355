//! Turns the steps that a search found in a part into a run of the whole design.

use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::flows::Part;
use super::search::rules::{Rules, is_timer, may_be_futile};
use super::search::{Fingerprinter, Lead, Likeness, most_live_jobs};
use super::{Bounds, Finding};
use crate::broker::Name;
use crate::scenario::Scenario;
use crate::sim::{Choice, ClientId, ConnectionStep, Effects, QueueStep, Run, Timeline, World};

/// A run that never rests is cut off when it comes to one state this many times.
const LAPS_SHOWN: u32 = 3;
/// Any run is cut off this many steps after its finding.
const MOST_STEPS_TO_REST: usize = 5000;

struct Witness<'a> {
    part: &'a Part,
    bounds: &'a Bounds,
    world: World,
    run: Run,
    effects: Effects,
}

/// The most telling of the leads that play on the whole design and show their finding there.
pub fn best_run<'a>(
    design: &Rc<Scenario>,
    instances: Option<u32>,
    part: &Part,
    bounds: &Bounds,
    leads: impl Iterator<Item = &'a Lead>,
) -> Option<Run> {
    let empty = Run { jobs: Some(bounds.jobs), instances, after: Some(0), ..Run::default() };
    let start = World::for_run(design.clone(), &empty);
    let played = leads.filter_map(|lead| {
        let run = empty.clone();
        let witness = Witness { part, bounds, world: start.clone(), run, effects: Effects::default() };
        Some((lead, witness.play(lead)?))
    });
    // A loss that the publisher was told would not happen says more than a shorter one.
    let mut played: Vec<_> = played.collect();
    played.sort_by_key(|(lead, run)| (!lead.confirmed, run.moves.len(), lead.last_fault));
    played.into_iter().map(|(_, run)| run).find(|run| replays(design, run))
}

/// No run is reported until a fresh timeline has played it to the same ledger.
fn replays(design: &Rc<Scenario>, run: &Run) -> bool {
    Timeline::new(design.clone()).is_ok_and(|timeline| timeline.quiet().replay(run).is_ok())
}

impl Witness<'_> {
    fn play(mut self, lead: &Lead) -> Option<Run> {
        let simulated = self.part.scenario.queues.iter().filter(|queue| queue.is_simulated());
        let inside: BTreeSet<_> = simulated.map(|queue| &queue.name).collect();
        let is_outside: Vec<_> = self.world.queue_names().map(|queue| !inside.contains(queue)).collect();
        let mut choices = Vec::new();
        for step in &lead.steps {
            self.take(self.world.choice_named(step).ok()?);
            // The part counts on the queues outside it to confirm at once.
            choices.clear();
            self.world.enabled(&mut choices);
            for choice in &choices {
                if matches!(choice, Choice::Queue(id, QueueStep::Store) if is_outside[id.index()]) {
                    self.take(*choice);
                }
            }
        }
        let so_far = self.shows(lead.finding, false).then(|| self.run.clone());
        let is_endless = self.play_to_rest();
        // Where forwards go on for ever, the ledger would forget the job that the story is about.
        let was_cut_off = |so_far: &Run| self.run.moves.len() - so_far.moves.len() >= MOST_STEPS_TO_REST;
        let is_over_at_once = matches!(lead.finding, Finding::Duplicate | Finding::OutOfOrder);
        let so_far = so_far.filter(|so_far| is_over_at_once && was_cut_off(so_far));
        so_far.or(self.shows(lead.finding, is_endless).then_some(self.run))
    }

    fn shows(&self, finding: Finding, is_endless: bool) -> bool {
        let ledger = self.world.ledger();
        match finding {
            Finding::Loss => ledger.lost > 0,
            Finding::Duplicate => ledger.duplicated > 0,
            Finding::Livelock => is_endless,
            Finding::Unfinished => ledger.waiting + ledger.refused + ledger.discarded + ledger.lost > 0,
            Finding::OutOfOrder => self.world.overtaken().next().is_some(),
        }
    }

    fn take(&mut self, choice: Choice) {
        self.world.step_into(choice, &mut self.run, &mut self.effects);
    }

    /// Plays on with no more faults, and says whether the run would never end. Clients that have nothing to do
    /// with the part's jobs stay as they are, so that the run tells one story.
    fn play_to_rest(&mut self) -> bool {
        let rules = Rules::new(&self.world, self.part, self.bounds);
        let likeness = Likeness { bodies: &self.part.bodies, returns_are_few: false, senders_differ: false };
        let mut fingerprinter = Fingerprinter::new(&self.world, Some(likeness));
        let most_jobs = most_live_jobs(self.part, self.bounds) * self.part.surroundings.len().max(2);
        let (mut visits, mut choices) = (FxHashMap::default(), Vec::new());
        for _ in 0..MOST_STEPS_TO_REST {
            let here = fingerprinter.of(&self.world, &rules);
            let times = visits.entry(here).or_insert(0);
            *times += 1;
            if *times > LAPS_SHOWN || self.world.live_jobs().count() > most_jobs {
                return true;
            }
            rules.list(&self.world, &mut choices);
            choices.retain(|choice| match *choice {
                Choice::Fault(..) | Choice::Queue(_, QueueStep::UnackedExpire) => false,
                Choice::Publisher(id, _) | Choice::Connection(id, ConnectionStep::Recover) => {
                    self.is_involved(id)
                }
                _ => true,
            });
            choices.sort_by_cached_key(|choice| (is_timer(*choice), self.world.natural_time(*choice)));
            let leads_on = |choice: &Choice| {
                !may_be_futile(*choice) || {
                    let mut next = self.world.clone();
                    next.step(*choice, &mut Effects::default());
                    fingerprinter.of(&next, &rules) != here
                }
            };
            let Some(choice) = choices.iter().copied().find(leads_on) else { return false };
            self.take(choice);
        }
        false
    }

    fn is_involved(&self, id: ClientId) -> bool {
        let (client, is_reached) =
            (self.world.probe(id), |queue: &Name| self.part.surroundings.contains(queue));
        client.publisher().is_some_and(|it| self.part.variants.contains_key(&it.name))
            || client.consumer().is_some_and(|it| it.queues.iter().any(is_reached))
    }
}
