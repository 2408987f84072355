//! The one frame loop: it plays the simulation within a time budget, then paints what moves.
//!
//! It asks for frames only while something moves. Through a wait it sleeps on a timer, and with nothing due it
//! stops. A hidden tab gets no frames, so time stands still there.

use std::cell::{Cell, RefCell};
use std::iter::successors;
use std::rc::Rc;

use gloo::events::EventListener;
use gloo::render::{AnimationFrame, request_animation_frame};
use gloo::timers::callback::Timeout;
use web_sys::{HtmlElement, MediaQueryList};
use yew::NodeRef;

use super::paint::paint;
use crate::present::board::pace;
use crate::present::board::traffic::{Moment, Traffic};
use crate::present::board::viewport::Camera;
use crate::present::geometry::Point;
use crate::sim::JobNo;
use crate::state::AppState;
use crate::state::board::BoardMsg;
use crate::ui::store::{self, Subscription};

const STEP_BUDGET_MS: f64 = 5.0;
const TOP_SPEED_BUDGET_MS: f64 = 11.0;
/// About a millisecond. A prime, so that a short loop is not always caught at the same point.
const MOST_WORK_BETWEEN_CLOCK_READS: u64 = 1009;
/// How often cards and panels hear of time passing, or of heavy traffic.
const ANNOUNCE_EVERY_MS: f64 = 100.0;
/// A frame later than planned by more than this does not make up for it.
const MOST_LATE_MS: f64 = 100.0;
/// Through a wait longer than this, countdowns tick in whole seconds.
const LONG_WAIT_MS: f64 = 10_000.0;
/// A wait of two frames or less is not worth a timer.
const SHORTEST_SLEEP_MS: f64 = 34.0;

/// What changes on the board without Yew: the camera's transform, and the canvas.
#[derive(Default)]
pub struct Driver {
    pub board: NodeRef,
    pub world: NodeRef,
    pub canvas: NodeRef,
    shown: Cell<Camera>,
    frame: RefCell<Option<AnimationFrame>>,
    alarm: Cell<Option<Timeout>>,
    frames: RefCell<Frames>,
}

/// What one frame leaves for the next.
#[derive(Default)]
struct Frames {
    traffic: Traffic,
    /// When time last passed, and how long the driver meant to sleep then.
    played: Option<(f64, f64)>,
    announced_at: f64,
    announced_step: u64,
    /// The state's `opened` and `revision`.
    seen: (u32, u32),
    reduced_motion: bool,
}

enum NextFrame {
    AtOnce,
    AfterMs(f64),
    WhenAsked,
}

fn is_running(state: &AppState) -> bool {
    state.playing && !state.options.suspended
}

fn media(query: &str) -> Option<MediaQueryList> {
    gloo::utils::window().match_media(query).ok().flatten()
}

impl Driver {
    /// Runs until what it returns is dropped.
    pub fn start(self: &Rc<Self>) -> (Subscription, Option<EventListener>) {
        let (driver, last) = (self.clone(), Cell::new(None));
        let changes = store::subscribe(Rc::new(move || {
            let cue = store::read(|state| {
                Some((
                    state.revision,
                    is_running(state),
                    state.is_held_up(),
                    state.speed_percent,
                    state.options.theme,
                    state.timeline().horizon().map(|it| it.step),
                ))
            });
            if last.replace(cue) != cue
                || driver.shown.get() != store::read(|state| state.board.viewport.camera)
            {
                driver.show_camera();
            }
        }));
        let driver = self.clone();
        let repaint = move |_: &_| driver.request_frame();
        (
            changes,
            media("(prefers-color-scheme: dark)").map(|dark| EventListener::new(&dark, "change", repaint)),
        )
    }

    /// Sends a message that moves the camera or a gesture. Yew hears of it only if other cards must be drawn.
    pub fn look(self: &Rc<Self>, msg: BoardMsg) {
        let drawn = |state: &AppState| {
            let viewport = &state.board.viewport;
            (
                viewport.detail,
                viewport.lettering,
                viewport.is_astray,
                viewport.window,
                viewport.dragged.map(|(card, _)| card),
            )
        };
        let before = store::read(drawn);
        store::send_quietly(msg);
        if store::read(drawn) != before {
            store::changed();
        }
        self.show_camera();
    }

    pub fn show_camera(self: &Rc<Self>) {
        self.shown.set(store::read(|state| state.board.viewport.camera));
        let Camera { offset: [x, y], scale } = self.shown.get();
        if let Some(world) = self.world.cast::<HtmlElement>() {
            let transform = format!("translate({}px,{}px) scale({scale:.5})", x.trunc(), y.trunc());
            _ = world.style().set_property("transform", &transform);
            // Buttons keep their size under a finger. On a large board, restyling every card would slow a zoom.
            if !store::read(|state| state.board.viewport.has_many_cards()) {
                _ = world.style().set_property("--scale", &format!("{scale:.5}"));
            }
        }
        self.request_frame();
    }

    /// The moving message that was last painted at this point of the board.
    pub fn message_at(&self, point: Point) -> Option<JobNo> {
        self.frames.borrow().traffic.sprites.iter().rev().find(|sprite| sprite.covers(point))?.job
    }

    fn request_frame(self: &Rc<Self>) {
        let driver = Rc::downgrade(self);
        let on_frame = move |now| _ = driver.upgrade().inspect(|driver| driver.on_frame(now));
        self.frame.borrow_mut().get_or_insert_with(|| request_animation_frame(on_frame));
    }

    fn on_frame(self: &Rc<Self>, now: f64) {
        self.frame.take();
        self.alarm.take();
        let mut frames = self.frames.borrow_mut();
        store::read(|state| frames.catch_up(state));
        if store::read(is_running) && !frames.traffic.holds_playhead(now) {
            play(frames.played.map_or(1.0, |(then, slept)| (now - then).min(slept + MOST_LATE_MS)));
        }
        let next = store::read(|state| {
            frames.draw(state, &self.canvas, now);
            frames.plan(state, now)
        });
        match next {
            NextFrame::AtOnce => self.request_frame(),
            NextFrame::AfterMs(sleep) => {
                let driver = Rc::downgrade(self);
                let wake = move || _ = driver.upgrade().inspect(Self::request_frame);
                self.alarm.set(Some(Timeout::new(sleep as u32, wake)));
            }
            NextFrame::WhenAsked => {}
        }
    }
}

/// Plays `real_ms` worth of the run, or as much of it as the frame has time for.
fn play(real_ms: f64) {
    store::send_quietly(BoardMsg::BeginFrame(real_ms));
    let at_top_speed = store::read(|state| state.speed_percent == pace::TOP_SPEED);
    play_for(if at_top_speed { TOP_SPEED_BUDGET_MS } else { STEP_BUDGET_MS });
}

/// Goes on with a frame that stopped to await a program's turn.
pub fn play_on() {
    if store::read(is_running) && !gloo::utils::document().hidden() {
        play_for(STEP_BUDGET_MS);
    }
}

fn play_for(budget_ms: f64) {
    let Some(clock) = gloo::utils::window().performance() else { return };
    let deadline = clock.now() + budget_ms;
    // Slices start at one step and double, so that steps that turn out to be slow overrun the frame by little.
    for work in successors(Some(1), |work| Some(MOST_WORK_BETWEEN_CLOCK_READS.min(2 * work))) {
        store::send_quietly(BoardMsg::Play(work));
        if store::read(|state| state.board.pace.has_played_frame() || state.awaits_program())
            || clock.now() >= deadline
        {
            break;
        }
    }
}

impl Frames {
    fn catch_up(&mut self, state: &AppState) {
        let seen = std::mem::replace(&mut self.seen, (state.opened, state.revision));
        if seen != self.seen {
            self.traffic.start_over(state.timeline(), seen.0 != state.opened);
            self.reduced_motion = media("(prefers-reduced-motion: reduce)").is_some_and(|it| it.matches());
            // A wait that was slept through came before what was just done, so it is not played after it.
            self.played.take_if(|(_, slept)| *slept > 0.0);
        }
    }

    fn draw(&mut self, state: &AppState, canvas: &NodeRef, now: f64) {
        let (pace, viewport) = (&state.board.pace, &state.board.viewport);
        let moment = Moment {
            now,
            clock: pace.clock,
            running: is_running(state),
            heavy: pace.heavy,
            speed: f64::from(state.speed_percent) / 100.0,
            reduced_motion: self.reduced_motion,
        };
        self.traffic.update(state.timeline(), &viewport.layout, &moment);
        if let Some(canvas) = canvas.cast() {
            paint(&canvas, state, &self.traffic.sprites);
        }
    }

    /// Programs take their turns between frames. Frames that are slow leave no such time, unless they pause for it.
    fn room_for_turns(&self, state: &AppState, now: f64) -> Option<f64> {
        let (then, slept) = self.played.filter(|_| state.board.pace.heavy && state.awaits_program())?;
        Some((now - then - slept).min(ANNOUNCE_EVERY_MS)).filter(|&frame_ms| frame_ms > SHORTEST_SLEEP_MS)
    }

    /// Tells cards and panels of what was played, if it is time to, and says when the next frame is needed.
    fn plan(&mut self, state: &AppState, now: f64) -> NextFrame {
        let speed = f64::from(state.speed_percent) / 100.0;
        let wait = pace::wait_ms(state.timeline())
            .filter(|_| is_running(state) && !state.is_held_up())
            .map(|wait| wait as f64 / speed);
        let step = state.timeline().step_count();
        let news = step != self.announced_step && !(state.board.pace.heavy && wait.is_some());
        if news || (wait.is_some() && now - self.announced_at >= ANNOUNCE_EVERY_MS) {
            (self.announced_at, self.announced_step) = (now, step);
            store::changed();
        }

        let moving = self.traffic.has_echoes() || (wait.is_some() && state.world().in_flight() > 0);
        let sleep = wait
            .filter(|&wait| !moving && wait > SHORTEST_SLEEP_MS)
            .map(|wait| wait.min(if wait > LONG_WAIT_MS { 1000.0 } else { ANNOUNCE_EVERY_MS }));
        let sleep = sleep.or(self.room_for_turns(state, now).filter(|_| wait.is_some()));
        self.played = wait.map(|_| (now, sleep.unwrap_or(0.0)));
        match sleep {
            Some(sleep) => NextFrame::AfterMs(sleep),
            None if (moving || wait.is_some()) && !state.options.suspended => NextFrame::AtOnce,
            None => NextFrame::WhenAsked,
        }
    }
}
