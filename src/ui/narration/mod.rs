//! Says under the board what just happened and why.

mod markup;
mod symptoms;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use gloo::timers::callback::Timeout;
use yew::prelude::*;

pub use crate::present::words::grouped;

use super::store;
use super::widgets::{div, el};
use crate::present::narration::{Narrator, invitation};

const COUNTS_ONLY: &str = "The broker is too busy or too full to follow message by message, so the board shows counts \
                           only. It follows again when the traffic calms and the queues are short.";

/// The narrator, with the timer that wakes it when a sentence has been read.
#[derive(Default)]
struct Voice {
    narrator: RefCell<Narrator>,
    alarm: Cell<Option<Timeout>>,
}

impl Voice {
    fn follow(self: &Rc<Self>, redraw: &UseForceUpdateHandle) {
        let Some(clock) = gloo::utils::window().performance() else { return };
        let mut narrator = self.narrator.borrow_mut();
        let before = narrator.shown.clone();
        let wait_ms = store::read(|state| {
            narrator.follow(state.timeline(), state.revision, state.playing, clock.now())
        });
        let (voice, woken) = (Rc::downgrade(self), redraw.clone());
        let wake = move || _ = voice.upgrade().inspect(|voice| voice.follow(&woken));
        self.alarm.set(wait_ms.map(|wait_ms| Timeout::new(wait_ms.ceil() as u32, wake)));
        let is_stale = narrator.shown != before;
        drop(narrator);
        if is_stale {
            redraw.force_update();
        }
    }
}

#[component]
pub fn Narration() -> Html {
    let (voice, redraw) = (use_memo((), |()| Voice::default()), use_force_update());
    let follower = voice.clone();
    let follow = Rc::new(move || follower.follow(&redraw));
    store::use_changes(follow.clone());
    use_effect_with((), move |()| follow());
    // Decided as a warning appears, so that it does not fold and unfold while the board is moved.
    let has_room =
        use_memo(voice.narrator.borrow().shown.symptoms.is_empty(), |_| store::read(symptoms::has_room));
    let view = store::use_view(|state| {
        let options = &state.options;
        (
            invitation(&state.scenario(), |verb| options.allows(verb) && !options.locked, options.can_edit()),
            options.clone(),
            state.picture().is_some(),
        )
    });
    let (invitation, options, has_picture) = &*view;
    if *has_picture {
        let told = div("told").attr("role", "status").text(COUNTS_ONLY);
        return div("narration").child(div("narration-stack").child(told)).into();
    }

    let shown = &voice.narrator.borrow().shown;
    let told = div("told")
        .attr("role", "status")
        .attr("tabindex", if shown.line.is_some() { "0" } else { "-1" })
        .attr("aria-live", if shown.spoken_summary.is_some() { "off" } else { "polite" })
        .maybe(shown.line.as_ref().map(|line| line.tag().defined_as(line.tag)))
        .text(" ")
        .child(shown.line.as_ref().map_or(invitation, |line| &line.sentence).defined_html());
    let summary = shown.spoken_summary.as_deref().unwrap_or_default();
    div("narration")
        .child(
            div("narration-stack").child(symptoms::symptoms(&shown.symptoms, options, *has_room)).child(told),
        )
        .child(el("p", "sr-only").attr("aria-live", "polite").text(summary))
        .into()
}
