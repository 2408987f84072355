//! Turns what is on the wires, and what just happened, into sprites to paint.
//!
//! A flight is a frame on a wire: its place follows from the playhead. An echo replays, in real time, something too
//! quick to see: a dead letter moving, a drop, or any hop while traffic is heavy.

use std::rc::Rc;

use super::course::Course;
use super::layout::Layout;
use super::pace::HOP_MS;
use super::sprite::{Ink, Look, Sprite};
use crate::broker::{self, Name};
use crate::present::geometry::{Curve, Point};
use crate::present::narration::drop_reason;
use crate::scenario::{NodeKind, split_instance};
use crate::sim::{Cargo, Event, EventKind, Flight, JobNo, Settlement, Timeline};

const FLIGHTS_PER_WIRE: usize = 16;
/// A hop that takes less real time than this cannot be followed.
const SHORTEST_VISIBLE_HOP_MS: f64 = 120.0;
const DROP_MS: f64 = 1800.0;
const MOST_ECHO_DELAY_MS: f64 = 2.0 * HOP_MS;
const MOST_ECHOES: usize = 500;
const MOST_EVENTS_PER_FRAME: usize = 300;
/// Echoes into one card are at least this far apart, and are dots when closer than a hop.
const ECHO_GAP_MS: f64 = 60.0;

pub struct Moment {
    /// Real time.
    pub now: f64,
    /// Simulated time.
    pub clock: f64,
    pub running: bool,
    pub heavy: bool,
    pub speed: f64,
    pub reduced_motion: bool,
}

/// Something on its way. Its times are simulated for a flight, and real for an echo.
struct Mover {
    trail: Vec<Course>,
    start: f64,
    duration: f64,
    job: Option<JobNo>,
    look: Look,
}

/// Each has its own limit on echoes at a card.
#[derive(Clone, Copy)]
enum Lane {
    In,
    Back,
    /// Also for a message whose delay is over, which likewise moves within the broker.
    DeadLetter,
    Drop,
}

#[derive(Default)]
pub struct Traffic {
    pub sprites: Vec<Sprite>,
    flights: Vec<Mover>,
    /// The step and the real time at which `flights` was read.
    flights_taken: Option<(u64, f64)>,
    echoes: Vec<Mover>,
    /// For each card and lane, when its latest echo began.
    latest: Vec<[f64; 4]>,
    echoed_step: u64,
    hold_until: f64,
    layout: Rc<Layout>,
}

fn look_of(cargo: Cargo) -> Look {
    match cargo {
        Cargo::Publish | Cargo::Delivery { redelivered: false } => Look::Chip(Ink::Message, ""),
        Cargo::Delivery { redelivered: true } => Look::Chip(Ink::Message, "↻"),
        Cargo::Requeue => Look::Chip(Ink::Warn, "↻"),
        Cargo::Settlement(Settlement::Ack) => Look::Pill(Ink::Ok, "ack "),
        Cargo::Settlement(Settlement::Nack { .. }) | Cargo::Nack => Look::Pill(Ink::Warn, "nack "),
        Cargo::Settlement(Settlement::Reject { .. }) => Look::Pill(Ink::Warn, "reject "),
        Cargo::Confirm => Look::Pill(Ink::Ok, "✓ "),
        Cargo::Return => Look::Chip(Ink::Warn, "↩"),
        Cargo::ChannelClose => Look::Pill(Ink::Bad, "channel closed"),
    }
}

impl Traffic {
    /// After a seek only the step now at the playhead is echoed.
    pub fn start_over(&mut self, timeline: &Timeline, new_document: bool) {
        let step = timeline.step_count();
        if new_document || step < self.echoed_step {
            (self.echoed_step, self.hold_until) = (step, 0.0);
            self.echoes.clear();
        }
        self.echoed_step = self.echoed_step.max(step.saturating_sub(1));
        self.flights_taken = None;
    }

    pub fn has_echoes(&self) -> bool {
        !self.echoes.is_empty()
    }

    /// In light traffic time waits for a dead letter to arrive, so that it is not seen in two places.
    pub fn holds_playhead(&self, now: f64) -> bool {
        now < self.hold_until
    }

    pub fn update(&mut self, timeline: &Timeline, layout: &Rc<Layout>, moment: &Moment) {
        if !Rc::ptr_eq(&self.layout, layout) {
            (self.layout, self.flights_taken) = (layout.clone(), None);
            self.latest = vec![[f64::MIN; 4]; layout.nodes.len()];
            self.echoes.clear();
        }
        let hop_ms = layout.scenario.latency_ms as f64 / moment.speed;
        // What a real client sends takes no time, so a live board can only echo it.
        let is_instant = timeline.horizon().is_some()
            || ((moment.heavy || hop_ms == 0.0) && hop_ms < SHORTEST_VISIBLE_HOP_MS);
        let too_quick = moment.running && is_instant;
        self.echo_events(timeline, moment, too_quick && !moment.reduced_motion);
        self.echoes.retain(|echo| moment.now < echo.start + echo.duration);
        self.sprites.clear();
        if !too_quick {
            self.take_flights(timeline, moment);
            for index in 0..self.flights.len() {
                let mut sprite =
                    self.flights[index].sprite(moment.clock, !moment.running, moment.reduced_motion);
                sprite.make_way(&self.sprites);
                self.sprites.push(sprite);
            }
        }
        for echo in self.echoes.iter().filter(|echo| echo.start <= moment.now) {
            self.sprites.push(echo.sprite(moment.now, false, moment.reduced_motion));
        }
    }

    fn take_flights(&mut self, timeline: &Timeline, moment: &Moment) {
        let recent = |at: f64| moment.heavy && moment.running && moment.now - at < 100.0;
        if self.flights_taken.is_some_and(|(step, at)| step == timeline.step_count() || recent(at)) {
            return;
        }
        self.flights_taken = Some((timeline.step_count(), moment.now));
        let flights = timeline.world().flights(if self.latest.len() > 100 { 4 } else { FLIGHTS_PER_WIRE });
        self.flights.clear();
        // Before an edit, the run has cards that the design no longer has.
        let is_gone = |node| self.layout.number(node).is_none() && timeline.world().scenario().contains(node);
        let drawn: Vec<_> = flights.iter().filter(|flight| !flight.path.iter().any(is_gone)).collect();
        for flight in drawn {
            self.flights.extend(self.mover(flight, flight.weight > 1 || flights.len() > 60));
        }
    }

    fn mover(&self, flight: &Flight, dense: bool) -> Option<Mover> {
        let cards: Vec<usize> = flight.path.iter().filter_map(|node| self.layout.number(node)).collect();
        let answer = matches!(flight.cargo, Cargo::Confirm | Cargo::Nack | Cargo::Return);
        let mut trail: Vec<Course> = cards.windows(2).map(|pair| self.layout.hop(pair[0], pair[1])).collect();
        if trail.is_empty() {
            // It goes to or from a part of the broker that has no card.
            let rect = self.layout.nodes[*cards.first()?].rect;
            let stub = Course::Curve(self.layout.curve(rect, rect.moved([rect.width + 70, 0])));
            trail.push(if matches!(flight.cargo, Cargo::Publish | Cargo::Settlement(_)) {
                stub
            } else {
                stub.reversed()
            });
        }
        if let Some(last) = trail.last_mut().filter(|_| answer) {
            *last = last.answer_lane();
        }
        let duration = flight.arrives.since(flight.sent).max(1) as f64;
        let look = look_of(flight.cargo);
        // Samples of a dense wire change with every step. Lining them up on a grid makes a steady flow of them.
        let grid = duration / FLIGHTS_PER_WIRE as f64;
        let start = if dense { (flight.sent.0 as f64 / grid).floor() * grid } else { flight.sent.0 as f64 };
        Some(Mover { trail, start, duration, job: flight.job, look: if dense { look.dot() } else { look } })
    }

    fn echo_events(&mut self, timeline: &Timeline, moment: &Moment, every_hop: bool) {
        let (events, since) =
            (timeline.events(), std::mem::replace(&mut self.echoed_step, timeline.step_count()));
        let fresh =
            events.iter().rev().take(MOST_EVENTS_PER_FRAME).take_while(|event| event.step > since).count();
        // The client whose publish is being routed, or the exchange whose delay is over.
        let mut sender = None;
        for event in events.range(events.len() - fresh..) {
            match &event.kind {
                EventKind::Arrived { client, .. } => sender = self.client(client),
                EventKind::Broker(broker::Event::DelayEnded { exchange, .. }) => {
                    sender = self.card(NodeKind::Exchange, exchange)
                }
                _ => {}
            }
            self.echo_drop(event, sender, moment);
            self.echo_hop(event, sender, moment, every_hop);
        }
    }

    fn card(&self, kind: NodeKind, name: &Name) -> Option<usize> {
        self.layout.number(&kind.named(name))
    }

    fn client(&self, name: &Name) -> Option<usize> {
        [NodeKind::Consumer, NodeKind::Publisher, NodeKind::Program]
            .into_iter()
            .find_map(|kind| self.card(kind, name))
            .or_else(|| self.card(NodeKind::Consumer, &split_instance(name)?.0.into()))
    }

    /// How long ago the last echo in this lane began, if there is room for another.
    fn claim(&mut self, card: usize, lane: Lane, now: f64, gap_ms: f64) -> Option<f64> {
        let latest = &mut self.latest[card][lane as usize];
        (now - *latest >= gap_ms && self.echoes.len() < MOST_ECHOES)
            .then(|| now - std::mem::replace(latest, now))
    }

    fn echo_drop(&mut self, event: &Event, sender: Option<usize>, moment: &Moment) -> Option<()> {
        let reason = drop_reason(&event.kind)?;
        let card = match &event.kind {
            EventKind::Broker(
                broker::Event::Unroutable { exchange, .. } | broker::Event::DelayEnded { exchange, .. },
            ) => self.card(NodeKind::Exchange, exchange).or(sender),
            EventKind::Broker(
                broker::Event::Removed { queue, .. } | broker::Event::Refused { queue, .. },
            )
            | EventKind::Overtaken { queue, .. } => self.card(NodeKind::Queue, queue),
            EventKind::Vanished { client, .. } | EventKind::GaveUp { client, .. } => self.client(client),
            _ => None,
        }?;
        self.claim(card, Lane::Drop, moment.now, DROP_MS / 2.0)?;
        let rect = self.layout.nodes[card].rect;
        let (x, y): (i32, i32) = (rect.left + 26, rect.bottom());
        let trail = vec![Course::Curve(Curve([[x, y - 6], [x, y + 34], [x, y + 40], [x, y + 46]]))];
        self.echoes.push(Mover {
            trail,
            start: moment.now,
            duration: DROP_MS,
            job: event.job,
            look: Look::Dropped(reason),
        });
        Some(())
    }

    fn echo_hop(
        &mut self,
        event: &Event,
        sender: Option<usize>,
        moment: &Moment,
        every_hop: bool,
    ) -> Option<()> {
        use broker::Event::{Delayed, Delivered, Enqueued, Requeued, Unroutable};
        let queue = |name| self.card(NodeKind::Queue, name);
        let (from, to, lane, look) = match &event.kind {
            EventKind::Broker(Enqueued { queue: to, dead_letter_from: Some(from), .. }) => {
                (queue(from)?, queue(to)?, Lane::DeadLetter, Look::Chip(Ink::Warn, ""))
            }
            EventKind::Broker(Enqueued { queue: to, .. })
                if sender.is_some_and(|card| self.layout.nodes[card].id.kind == NodeKind::Exchange) =>
            {
                (sender?, queue(to)?, Lane::DeadLetter, look_of(Cargo::Publish))
            }
            _ if !every_hop => return None,
            EventKind::Broker(Enqueued { queue: to, .. }) => {
                (sender?, queue(to)?, Lane::In, look_of(Cargo::Publish))
            }
            EventKind::Broker(Unroutable { exchange, .. } | Delayed { exchange, first_queue: None, .. }) => {
                (sender?, self.card(NodeKind::Exchange, exchange)?, Lane::In, look_of(Cargo::Publish))
            }
            EventKind::Broker(Delivered { queue: from, conn, .. }) => {
                (queue(from)?, self.client(conn)?, Lane::In, look_of(Cargo::Publish))
            }
            EventKind::Broker(Requeued { queue: to, conn, .. }) => {
                (self.client(conn)?, queue(to)?, Lane::Back, look_of(Cargo::Requeue))
            }
            EventKind::Confirmed { client } => {
                let publisher = self.client(client)?;
                (
                    self.layout.wires[*self.layout.nodes[publisher].wires_out.first()?].to,
                    publisher,
                    Lane::Back,
                    look_of(Cargo::Confirm),
                )
            }
            _ => return None,
        };
        let gap = self.claim(to, lane, moment.now, ECHO_GAP_MS)?;
        let trail = match (lane, &event.kind) {
            (_, EventKind::Confirmed { .. }) => vec![self.layout.hop(from, to).answer_lane()],
            (Lane::Back, _) => vec![self.layout.hop(from, to)],
            _ => self.layout.trail(from, to),
        };
        let duration = HOP_MS * trail.len() as f64 / if moment.heavy { 1.0 } else { moment.speed };
        if !moment.heavy && matches!(lane, Lane::DeadLetter) {
            self.hold_until = moment.now + duration;
        }
        let look = if moment.heavy && gap < HOP_MS { look.dot() } else { look };
        // A message that passes straight through a queue is seen to arrive there before it leaves.
        let earlier = self.echoes.last().filter(|echo| echo.job == event.job && !look.is_dot());
        let is_onward = !matches!(event.kind, EventKind::Broker(Enqueued { dead_letter_from: None, .. }));
        let start = earlier.filter(|_| is_onward).map_or(moment.now, |echo| echo.start + echo.duration);
        let start = start.clamp(moment.now, moment.now + MOST_ECHO_DELAY_MS);
        self.echoes.push(Mover { trail, start, duration, job: event.job, look });
        Some(())
    }
}

impl Mover {
    /// Paused, it stands clear of the cards at either end. With reduced motion it stands in the middle of its hop.
    fn sprite(&self, time: f64, paused: bool, reduced_motion: bool) -> Sprite {
        let progress = ((time - self.start) / self.duration).clamp(0.0, 0.9999);
        let hops = progress * self.trail.len() as f64;
        let along = match hops.fract() {
            _ if reduced_motion || (paused && progress == 0.0) => 0.5,
            along if paused && !self.look.is_dot() => along.clamp(0.15, 0.85),
            along => along,
        };
        let at: Point = self.trail[hops as usize].at(along);
        let presence = match self.look {
            Look::Dropped(_) => (1.0 - along) * 4.0,
            _ => along.min(1.0 - along) * 8.0,
        };
        Sprite { at, job: self.job, look: self.look, presence: presence.min(1.0) }
    }
}
