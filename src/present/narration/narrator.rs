//! Decides which sentence stands under the board, and for how long.
//!
//! What a person does is told at once. While the run plays on, each sentence stays long enough to be read, and the
//! next is the most important of what happened meanwhile. Too much for one sentence is summed up. When the run comes
//! to rest, so does the narration: on the latest message that went astray, if one did.

use std::rc::Rc;

use super::delays::hopeless_route;
use super::losses::losses;
use super::story::tell;
use super::wording::{Line, Tone, classify, drop_reason};
use crate::broker::{self, Removal};
use crate::present::board::pace::wait_ms;
use crate::present::ledger::summary;
use crate::present::sentence::{Sentence, say};
use crate::present::words::{counted, grouped};
use crate::scenario::Scenario;
use crate::sim::{self, Ending, Event, EventKind, Ledger, Symptom, Timeline, Verb};

const READING_MS_PER_CHARACTER: f64 = 30.0;
const SHORTEST_READING_MS: f64 = 1200.0;
/// The ordinary course of a message is told briskly, so that the words keep up with the board.
const LONGEST_ORDINARY_READING_MS: f64 = 1600.0;
const LONGEST_READING_MS: f64 = 4000.0;
const SHORTEST_SUMMARY_MS: f64 = 2000.0;
/// More steps than this during one sentence are summed up.
const BUSY_STEPS: u64 = 40;
/// Wording a mishap reads the whole log, which a stream of them must not do in every frame.
const MISHAP_EVERY_MS: f64 = 500.0;
/// After this many sentences in a row, a screen reader hears summaries instead.
const MOST_SPOKEN: u32 = 6;
const SPOKEN_SUMMARY_EVERY_MS: f64 = 10_000.0;

/// How much an event deserves the next sentence.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Weight {
    Routine,
    Success,
    Warning,
    /// A message was dropped, given up on, or went where the simulation does not follow.
    Setback,
    Fault,
    Requeue,
    Redelivery,
    Error,
    Loss,
}

fn weight(event: &Event) -> Option<Weight> {
    Some(match &event.kind {
        EventKind::Lost { .. } => Weight::Loss,
        EventKind::ChannelClosed { .. }
        | EventKind::Cancelled { .. }
        | EventKind::Worked { times: 2.., .. } => Weight::Error,
        EventKind::Outside { news: sim::News::Finished(_), .. } if classify(&event.kind).0 == Tone::Bad => {
            Weight::Error
        }
        EventKind::Broker(broker::Event::Delivered { redelivered: true, .. }) => Weight::Redelivery,
        EventKind::Broker(
            broker::Event::Requeued { .. } | broker::Event::Removed { cause: Removal::PassedOver(_), .. },
        ) => Weight::Requeue,
        EventKind::Fault { .. } => Weight::Fault,
        EventKind::Broker(broker::Event::Removed { cause: Removal::Died { .. }, copy, .. })
            if copy.reader.is_some() =>
        {
            Weight::Setback
        }
        EventKind::GaveUp { .. }
        | EventKind::Recreated { .. }
        | EventKind::Broker(broker::Event::NotSimulated { .. })
        | EventKind::Broker(broker::Event::Enqueued { dead_letter_from: Some(_), .. }) => Weight::Setback,
        kind if drop_reason(kind).is_some() => Weight::Setback,
        // Nothing on the board sets it off, so it must not give way to the ack that follows.
        EventKind::Broker(broker::Event::DelayEnded { .. }) => Weight::Warning,
        kind => match classify(kind).0 {
            Tone::Detail => return None,
            Tone::Plain => Weight::Routine,
            Tone::Good => Weight::Success,
            Tone::Warn | Tone::Bad => Weight::Warning,
        },
    })
}

/// An event that is worth a sentence.
#[derive(Clone, Copy)]
struct News {
    index: usize,
    step: u64,
    weight: Weight,
}

/// All the news after a step, latest first.
fn news(timeline: &Timeline, after_step: u64) -> impl Iterator<Item = News> {
    let events =
        timeline.events().iter().enumerate().rev().take_while(move |(_, event)| event.step > after_step);
    // The end of a program has been told already, and says more than its socket closing does.
    let events = events.filter(|(_, event)| {
        !matches!(&event.kind, EventKind::Outside { client, news: sim::News::Ended(Ending::Dropped(None)) }
            if timeline.world().program_state(client).is_some())
    });
    events.filter_map(|(index, event)| Some(News { index, step: event.step, weight: weight(event)? }))
}

/// Of equals, the latest.
fn weightiest(news: impl Iterator<Item = News>) -> Option<News> {
    news.min_by_key(|news| std::cmp::Reverse(news.weight))
}

fn latest_news(timeline: &Timeline) -> Option<News> {
    weightiest(news(timeline, news(timeline, 0).next()?.step - 1))
}

/// The sentence for the latest step that is worth one.
pub fn headline(timeline: &Timeline) -> Option<Line> {
    latest_news(timeline).map(|news| tell(timeline, news.index))
}

/// What stands under the board until something has happened.
pub fn invitation(scenario: &Scenario, allows: impl Fn(Verb) -> bool, can_edit: bool) -> Sentence {
    if let Some(program) = scenario.programs.first().filter(|_| allows(Verb::Run)) {
        return say("Once {name} runs, this line will say what happens and why.", &[&program.name]);
    }
    match scenario.publishers.first() {
        Some(publisher) if publisher.count.is_none() && allows(Verb::Publish) => say(
            "Send a message from {name}, and this line will say what happens to it and why.",
            &[&publisher.name],
        ),
        None if can_edit => say("Add a publisher to send messages from.", &[]),
        _ => say("Nothing has happened yet.", &[]),
    }
}

/// A loss, a refusal or a discard, kept in words because heavy traffic soon pushes it out of the log.
struct Mishap {
    line: Line,
    /// How many messages the line accounts for as lost.
    lost: u64,
    is_told: bool,
}

/// What the narration shows.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Narration {
    /// `None` until something has happened.
    pub line: Option<Line>,
    pub symptoms: Vec<Symptom>,
    /// What a screen reader hears in place of the line, once the run goes on by itself.
    pub spoken_summary: Option<String>,
}

#[derive(Default)]
pub struct Narrator {
    pub shown: Narration,
    revision: u32,
    /// The run's scenario, step and ledger at the last call.
    seen: (Rc<Scenario>, u64, Ledger),
    /// The step of the event that was told last.
    told_step: u64,
    /// The playhead when the line was chosen.
    chosen_at_step: u64,
    readable_until_ms: f64,
    is_busy: bool,
    /// The latest since a person last did something. A loss gives way only to another loss.
    mishap: Option<Mishap>,
    /// The step, ledger and time at which it last looked for a mishap.
    noted: (u64, Ledger, f64),
    /// Sentences since a person last did something.
    unprompted: u32,
    spoken_at_ms: f64,
}

impl Narrator {
    /// Catches up with the run. `revision` changes whenever a person has done something. Returns how soon it wants
    /// to be called again even if nothing changes.
    pub fn follow(&mut self, timeline: &Timeline, revision: u32, playing: bool, now_ms: f64) -> Option<f64> {
        let (world, step) = (timeline.world(), timeline.step_count());
        let (scenario, seen_step, ledger) =
            std::mem::replace(&mut self.seen, (world.scenario().clone(), step, world.ledger()));
        // Moving a card is a revision too, but leaves the run as it was.
        let same_run =
            Rc::ptr_eq(&scenario, world.scenario()) && (seen_step, ledger) == (step, world.ledger());
        if (std::mem::replace(&mut self.revision, revision) != revision && !same_run) || step < seen_step {
            self.start_over(timeline, now_ms);
        }
        let is_reading = playing && now_ms < self.readable_until_ms;
        let (noted_step, noted, noted_at_ms) = self.noted;
        let is_time = self.mishap.is_none() || !is_reading || now_ms - noted_at_ms > MISHAP_EVERY_MS;
        if is_time && astray(&noted) != astray(&world.ledger()) {
            self.note_mishap(timeline, noted_step, world.ledger().lost.saturating_sub(noted.lost));
            self.noted = (step, world.ledger(), now_ms);
        }
        if !(is_reading && self.is_busy) {
            self.shown.symptoms = world.symptoms();
        }
        if !playing && self.chosen_at_step < step {
            self.show(headline(timeline), now_ms);
            (self.told_step, self.chosen_at_step, self.is_busy) = (step, step, false);
        } else if playing && !is_reading {
            self.go_on(timeline, now_ms);
        }
        let at_rest = !playing || wait_ms(timeline).is_none();
        if self.unprompted >= MOST_SPOKEN && (at_rest || now_ms - self.spoken_at_ms > SPOKEN_SUMMARY_EVERY_MS)
        {
            (self.shown.spoken_summary, self.spoken_at_ms) = (Some(summary(&world.ledger())), now_ms);
        }
        let is_behind = astray(&self.noted.1) != astray(&world.ledger());
        let has_more = self.is_busy
            || is_behind
            || self.untold(timeline).is_some()
            || self.last_word(timeline).is_some();
        (playing && has_more).then(|| (self.readable_until_ms - now_ms).max(0.0))
    }

    fn start_over(&mut self, timeline: &Timeline, now_ms: f64) {
        let step = timeline.step_count();
        (self.mishap, self.is_busy, self.readable_until_ms) = (None, false, 0.0);
        self.note_mishap(timeline, step.saturating_sub(1), 0);
        self.noted = (step, timeline.world().ledger(), now_ms);
        self.show(headline(timeline), now_ms);
        if news(timeline, step.saturating_sub(1)).next().is_none() {
            // The sentence is about something earlier, and must not hold up what this step sets going.
            self.readable_until_ms = 0.0;
        }
        (self.told_step, self.chosen_at_step) = (step, step);
        (self.unprompted, self.shown.spoken_summary) = (0, None);
    }

    /// Keeps the words for the latest message that went astray after a step.
    fn note_mishap(&mut self, timeline: &Timeline, after_step: u64, lost_since: u64) {
        let is_mishap = |news: &News| matches!(news.weight, Weight::Setback | Weight::Loss);
        let worst = weightiest(news(timeline, after_step).filter(is_mishap));
        let (line, lost) = match worst {
            Some(worst) if worst.weight == Weight::Loss => {
                let Some((line, lost)) = losses(timeline.events(), worst.step) else { return };
                (Line { sentence: line.sentence.then(hopeless_route(timeline, worst.step)), ..line }, lost)
            }
            _ if self.mishap.as_ref().is_some_and(|kept| kept.lost > 0) => return,
            // The run went so fast that the loss has already left the log.
            _ if lost_since > 0 => {
                let template = "The run lost {}. The timeline marks when: go there to see why.";
                (
                    Line {
                        tone: Tone::Bad,
                        tag: "lost",
                        sentence: say(template, &[&counted(lost_since, "message")]),
                    },
                    lost_since,
                )
            }
            // A channel error makes its publisher give up, but has a story of its own that goes on.
            Some(worst)
                if !news(timeline, worst.step - 1)
                    .any(|it| (it.step, it.weight) == (worst.step, Weight::Error)) =>
            {
                (tell(timeline, worst.index), 0)
            }
            _ => return,
        };
        self.mishap = Some(Mishap { line, lost, is_told: false });
    }

    /// The best of what has not been told. Routine that was passed over once is not told late, and a run that has
    /// ended in a mishap tells only what outweighs it.
    fn untold(&self, timeline: &Timeline) -> Option<News> {
        let has_last_word = self.mishap.is_some() && wait_ms(timeline).is_none();
        weightiest(news(timeline, self.told_step).filter(|news| match news.weight {
            weight if has_last_word => weight > Weight::Setback && weight != Weight::Loss,
            Weight::Routine => news.step > self.chosen_at_step,
            _ => true,
        }))
    }

    /// The line to rest on, unless it is shown already.
    fn last_word(&self, timeline: &Timeline) -> Option<Line> {
        let mishap = self.mishap.as_ref().filter(|_| wait_ms(timeline).is_none())?;
        let (mut line, lost) = (mishap.line.clone(), timeline.world().ledger().lost);
        if (1..lost).contains(&mishap.lost) {
            line.sentence = line.sentence.and(" In all, {} are lost.", &[&grouped(lost)]);
        }
        Some(line).filter(|line| Some(line) != self.shown.line.as_ref())
    }

    fn go_on(&mut self, timeline: &Timeline, now_ms: f64) {
        let step = timeline.step_count();
        // A live run is always at rest between two feeds, and must not stay on one mishap for ever.
        if timeline.horizon().is_some() && step > self.chosen_at_step {
            self.mishap.take_if(|mishap| mishap.is_told);
        }
        let was_busy = std::mem::replace(&mut self.is_busy, step - self.chosen_at_step > BUSY_STEPS);
        let line = if self.is_busy {
            Some(self.sum_up(timeline))
        } else if was_busy && step == self.chosen_at_step {
            self.last_word(timeline).or_else(|| headline(timeline))
        } else if let Some(news) = self.untold(timeline) {
            self.told_step = news.step;
            Some(tell(timeline, news.index))
        } else {
            self.last_word(timeline)
        };
        self.chosen_at_step = step;
        if let Some((mishap, line)) = self.mishap.as_mut().zip(line.as_ref()) {
            mishap.is_told |= line.sentence.pieces().starts_with(mishap.line.sentence.pieces());
        }
        if line.is_some() {
            self.show(line, now_ms);
        }
    }

    /// The most important of many things. It gives no counts, which would be stale beside the ledger's at once.
    fn sum_up(&mut self, timeline: &Timeline) -> Line {
        let notable =
            weightiest(news(timeline, self.told_step)).filter(|news| news.weight >= Weight::Setback);
        let cause = match (self.mishap.as_mut(), notable) {
            (Some(mishap), _) if !mishap.is_told || notable.is_none() => {
                mishap.is_told = true;
                Some(mishap.line.clone())
            }
            (_, notable) => notable.map(|news| tell(timeline, news.index)),
        };
        (self.told_step, self.unprompted) = (timeline.step_count(), MOST_SPOKEN);
        let busy = say("Too much is happening to tell every step.", &[]);
        match cause {
            Some(cause) => Line { sentence: busy.and(" ", &[]).then(cause.sentence), ..cause },
            None => Line { tone: Tone::Plain, tag: "busy", sentence: busy },
        }
    }

    fn show(&mut self, line: Option<Line>, now_ms: f64) {
        if line == self.shown.line && !self.is_busy {
            return;
        }
        let shortest = if self.is_busy { SHORTEST_SUMMARY_MS } else { SHORTEST_READING_MS };
        self.readable_until_ms = now_ms + line.as_ref().map_or(0.0, |line| reading_ms(line).max(shortest));
        (self.shown.line, self.unprompted) = (line, self.unprompted.saturating_add(1));
    }
}

fn astray(ledger: &Ledger) -> [u64; 4] {
    [ledger.lost, ledger.refused, ledger.discarded, ledger.not_simulated]
}

fn reading_ms(line: &Line) -> f64 {
    let longest = if line.tone > Tone::Good { LONGEST_READING_MS } else { LONGEST_ORDINARY_READING_MS };
    (line.sentence.text().chars().count() as f64 * READING_MS_PER_CHARACTER).min(longest)
}
