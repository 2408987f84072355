//! Plays a run that the checker found on the board.

use std::cell::RefCell;
use std::rc::Rc;

use crate::check::Finding;
use crate::sim::{MarkKind, Run, Timeline};
use crate::ui::store::{self, Selection, Subscription};

thread_local!(static WATCHING: RefCell<Option<Subscription>> = const { RefCell::new(None) });

/// Plays from the start, and pauses where the job is lost or done again.
pub fn watch(run: &Run, finding: Finding) {
    let replayed = store::with_playground(|playground| {
        let replayed = playground.replay(run).map(|()| climax(playground.timeline(), finding));
        playground.timeline_mut().seek_step(0);
        replayed
    });
    let climax = match replayed {
        Ok(climax) => climax,
        Err(divergence) => return store::fail(format!("The run did not replay: {}", divergence.cause)),
    };
    store::update(|state| {
        (state.dialog, state.selection) = (None, Selection::None);
        (state.playing, state.speed_percent) = (true, 100);
        (state.table_view, state.drawer_open) = (false, false);
    });
    WATCHING.set(climax.map(pause_at));
}

fn climax(timeline: &Timeline, finding: Finding) -> Option<u64> {
    let shows_it = |kind| {
        matches!((finding, kind), (Finding::Loss, MarkKind::Loss) | (Finding::Duplicate, MarkKind::Duplicate))
    };
    timeline.marks().iter().find(|mark| shows_it(mark.kind)).map(|mark| mark.step)
}

/// Holds the board on the moment that matters, unless someone takes over before then.
fn pause_at(step: u64) -> Subscription {
    let revision = store::read(|state| state.revision);
    store::subscribe(Rc::new(move || {
        if store::read(|state| state.revision == revision && state.timeline().step_count() >= step) {
            store::seek_step(step);
        }
    }))
}
