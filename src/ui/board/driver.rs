//! The one frame loop: it plays the simulation within a time budget, then paints what moves.
//!
//! It asks for frames only while something moves. Through a wait it sleeps on a timer, and with nothing due it
//! stops. A hidden tab gets no frames, so time stands still there.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use gloo::events::EventListener;
use gloo::render::{AnimationFrame, request_animation_frame};
use gloo::timers::callback::Timeout;

use super::geometry::Point;
use super::pace::{self, Pace};
use super::traffic::{Moment, Traffic};
use super::{paint, view};
use crate::sim::JobNo;
use crate::ui::store::{self, State, Subscription, TOP_SPEED, Theme};

const STEP_BUDGET_MS: f64 = 5.0;
const TOP_SPEED_BUDGET_MS: f64 = 11.0;
/// How often cards and panels hear of time passing, or of heavy traffic.
const ANNOUNCE_EVERY_MS: f64 = 100.0;
/// A frame later than planned by more than this does not make up for it.
const MOST_LATE_MS: f64 = 100.0;
/// Through a wait longer than this, countdowns tick in whole seconds.
const LONG_WAIT_MS: f64 = 10_000.0;

#[derive(Default)]
struct Driver {
    pace: Pace,
    traffic: Traffic,
    /// When time last passed, and how long it meant to sleep then.
    played: Option<(f64, f64)>,
    announced_at: f64,
    announced_step: u64,
    /// The store's `opened` and `revision` at the last frame.
    seen: (u32, u32),
    alarm: Option<Timeout>,
}

thread_local! {
    static DRIVER: RefCell<Driver> = RefCell::default();
    static FRAME: RefCell<Option<AnimationFrame>> = const { RefCell::new(None) };
}

/// The changes in the store that call for a frame.
type Cue = (u32, bool, u32, Theme);

fn cue(state: &State) -> Cue {
    (state.revision, is_running(state), state.speed_percent, state.options.theme)
}

fn is_running(state: &State) -> bool {
    state.playing && !state.options.suspended
}

/// Runs until what it returns is dropped.
pub fn start() -> (Subscription, Option<EventListener>) {
    let last = Cell::new(None);
    request_frame();
    let changes = store::subscribe(Rc::new(move || {
        let cue = Some(store::read(cue));
        if last.replace(cue) != cue {
            request_frame();
        }
    }));
    let dark = gloo::utils::window().match_media("(prefers-color-scheme: dark)").ok().flatten();
    (changes, dark.map(|dark| EventListener::new(&dark, "change", |_| request_frame())))
}

pub fn request_frame() {
    FRAME.with_borrow_mut(|frame| {
        frame.get_or_insert_with(|| {
            request_animation_frame(|now| {
                FRAME.take();
                DRIVER.with_borrow_mut(|driver| store::update_quietly(|state| driver.frame(state, now)));
            })
        });
    });
}

/// The moving message that was last painted at this point of the board.
pub fn message_at(point: Point) -> Option<JobNo> {
    DRIVER.with_borrow(|driver| driver.traffic.sprites.iter().rev().find(|sprite| sprite.covers(point))?.job)
}

impl Driver {
    fn frame(&mut self, state: &mut State, now: f64) {
        self.alarm = None;
        let seen = std::mem::replace(&mut self.seen, (state.opened, state.revision));
        if seen != self.seen {
            self.pace.start_over(state.timeline());
            self.traffic.start_over(state.timeline(), seen.0 != state.opened);
            // Time slept through came before what was just done.
            self.played.take_if(|(_, slept)| *slept > 0.0);
        }
        let running = is_running(state);
        if running && !self.traffic.holds_playhead(now) {
            self.play(state, now);
        }
        let speed = f64::from(state.speed_percent) / 100.0;
        let moment = Moment { now, clock: self.pace.clock, running, heavy: self.pace.heavy, speed };
        view::with(|view| {
            view.follow(state);
            self.traffic.update(state, &view.layout, &moment);
            paint::paint(view, &self.traffic.sprites, &state.selection);
        });

        let wait = pace::wait_ms(state.timeline()).filter(|_| running).map(|wait| wait as f64 / speed);
        let moving = self.traffic.has_echoes() || (wait.is_some() && state.world().in_flight() > 0);
        let sleep = wait
            .filter(|&wait| !moving && wait > 34.0)
            .map(|wait| wait.min(if wait > LONG_WAIT_MS { 1000.0 } else { ANNOUNCE_EVERY_MS }));
        self.played = wait.map(|_| (now, sleep.unwrap_or(0.0)));
        match sleep {
            Some(sleep) => self.alarm = Some(Timeout::new(sleep as u32, request_frame)),
            None if (moving || wait.is_some()) && !state.options.suspended => request_frame(),
            None => {}
        }

        let step = state.timeline().step_count();
        let news = step != self.announced_step && !(self.pace.heavy && wait.is_some());
        if news || (wait.is_some() && now - self.announced_at >= ANNOUNCE_EVERY_MS) {
            (self.announced_at, self.announced_step) = (now, step);
            store::changed();
        }
    }

    fn play(&mut self, state: &mut State, now: f64) {
        let real_ms = self.played.map_or(1.0, |(then, slept)| (now - then).min(slept + MOST_LATE_MS));
        let Some(clock) = gloo::utils::window().performance() else { return };
        let deadline =
            clock.now() + if state.speed_percent == TOP_SPEED { TOP_SPEED_BUDGET_MS } else { STEP_BUDGET_MS };
        let (scenario, first) = (state.scenario(), Cell::new(true));
        let has_time = || first.take() || clock.now() < deadline;
        self.pace.play(state.playground.timeline_mut(), &scenario, real_ms, state.speed_percent, &has_time);
    }
}
