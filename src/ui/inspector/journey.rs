//! What happened to one message, step by step.

use std::cell::RefCell;
use std::rc::Rc;

use yew::prelude::*;

use super::is_moving;
use super::routing::routing;
use crate::sim::{Event, EventKind, JobNo};
use crate::ui::narration::{describe_with_fault, instant, without_implied};
use crate::ui::store::{self, State};
use crate::ui::widgets::{El, bare_button, el, span};

/// A message in a loop has thousands of steps: this many are shown from each end.
const STEPS_AT_EACH_END: usize = 20;

/// Reading a journey or a route may replay history, so the last one read is kept.
pub struct Journey {
    job: JobNo,
    read_to_step: u64,
    /// Heavy traffic outran the log. The missing steps are fetched at the next pause, when no frame can suffer.
    has_gap: bool,
    pub events: Vec<Event>,
    /// By the step of each arrival.
    routes: RefCell<Vec<(u64, Html)>>,
}

thread_local! {
    /// With the revision in which it holds.
    static KEPT: RefCell<Option<(u32, Rc<Journey>)>> = const { RefCell::new(None) };
}

impl Journey {
    /// After a jump back from the journey itself, it still has the steps that lie ahead.
    pub fn of(state: &State, job: JobNo) -> Rc<Self> {
        let timeline = state.timeline();
        let holds = |kept: &Self| kept.job == job && (is_moving(state) || !kept.has_gap);
        let kept = KEPT.take().filter(|(revision, kept)| *revision == state.revision && holds(kept));
        let mut journey = kept.and_then(|(_, kept)| Rc::into_inner(kept)).unwrap_or_else(|| Self {
            job,
            read_to_step: timeline.step_count(),
            has_gap: false,
            events: timeline.journey(job),
            routes: RefCell::default(),
        });
        let log = timeline.events();
        let unread = log.partition_point(|event| event.step <= journey.read_to_step);
        journey.has_gap |= unread == 0 && !log.is_empty();
        journey.events.extend(log.range(unread..).filter(|event| event.job == Some(job)).cloned());
        if journey.events.len() > 4 * STEPS_AT_EACH_END {
            journey.events.drain(2 * STEPS_AT_EACH_END..journey.events.len() - 2 * STEPS_AT_EACH_END);
        }
        journey.read_to_step = journey.read_to_step.max(timeline.step_count());
        let journey = Rc::new(journey);
        KEPT.set(Some((state.revision, journey.clone())));
        journey
    }

    pub fn html(&self, state: &State) -> El {
        let steps = without_implied(self.events.iter().collect());
        let skipped = steps.len().saturating_sub(2 * STEPS_AT_EACH_END);
        let (first, rest) = steps.split_at(steps.len().min(STEPS_AT_EACH_END));
        let step = |event: &&Event| self.step(state, event);
        el("ol", "journey")
            .children(first.iter().map(step))
            .maybe((skipped > 0).then(|| el("li", "dim").text("… and more steps, until:")))
            .children(rest[skipped..].iter().map(step))
    }

    fn step(&self, state: &State, event: &Event) -> El {
        let line = describe_with_fault(state.timeline().events(), event, "it");
        let (step, now) = (event.step, state.timeline().step_count());
        let jump = bare_button("step")
            .attr("title", "Go to this moment")
            .flag("disabled", !state.options.panels.timeline)
            .child(span("", "").child(line.sentence.html()))
            .child(el("time", "").text(&instant(event.at)))
            .on_click(move || jump_to(step));
        el("li", line.tone.class()).class_if(step > now, "ahead").child(jump).maybe(self.route(state, event))
    }

    fn route(&self, state: &State, event: &Event) -> Option<Html> {
        let EventKind::Arrived { message, .. } = &event.kind else { return None };
        let mut routes = self.routes.borrow_mut();
        if let Some((_, known)) = routes.iter().find(|(step, _)| *step == event.step) {
            return Some(known.clone());
        }
        // A publish that the broker refuses, as it does one to a missing exchange, is never routed.
        self.events.iter().find(|it| it.step == event.step && matches!(it.kind, EventKind::Broker(_)))?;
        let route = state.timeline().route_at(event);
        let html =
            route.map_or_else(Html::default, |route| routing(&route, message, &state.scenario()).into());
        routes.push((event.step, html.clone()));
        Some(html)
    }
}

fn jump_to(step: u64) {
    store::seek_step(step);
    let now = store::read(|state| state.revision);
    KEPT.with_borrow_mut(|kept| kept.iter_mut().for_each(|(revision, _)| *revision = now));
}
