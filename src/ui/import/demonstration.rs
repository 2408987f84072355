//! Plays a finding on a board of its own, and keeps the user's, with its run, to come back to.

use std::cell::Cell;
use std::rc::Rc;

use super::{Answer, scenario_in, text};
use crate::sim::Playground;
use crate::state::import::ImportEffect;
use crate::state::{Effect, Msg};
use crate::ui::store::{self, Dialog, Notice, State, Subscription, Tone};

const BACK: &str = "Back to my board";

thread_local!(static SET_ASIDE: Cell<Option<(Playground, Subscription)>> = const { Cell::new(None) });

pub fn demonstrate(answer: Answer) {
    let staged = answer.and_then(|answer| {
        let playground = Playground::new(scenario_in(&answer)?).map_err(|problem| problem.to_string())?;
        Ok((playground, text(&answer["caption"]).to_owned()))
    });
    let (playground, caption) = match staged {
        Ok(staged) => staged,
        Err(error) => return store::fail(error),
    };
    // A demonstration may be reviewed in its turn; the way back still leads to the user's board.
    let own = end().unwrap_or_else(|| {
        store::update(|state| std::mem::replace(&mut state.playground, State::default().playground))
    });
    store::open_playground(playground);
    store::close_dialog();
    store::set_playing(true);
    let opened = store::read(|state| state.opened);
    let until_another_opens = store::subscribe(Rc::new(move || {
        if store::read(|state| state.opened) != opened {
            end();
        }
    }));
    SET_ASIDE.set(Some((own, until_another_opens)));
    store::send(
        Notice::new(Tone::Warn, caption)
            .button(BACK, Effect::Import(ImportEffect::LeaveDemonstration))
            .sticky(),
    );
}

fn end() -> Option<Playground> {
    let is_caption = |notice: &Notice| notice.button.as_ref().is_some_and(|(label, _)| *label == BACK);
    let caption =
        store::read(|state| state.notices.iter().find(|(_, notice)| is_caption(notice)).map(|(id, _)| id));
    caption.map(Msg::Dismiss).map(store::send);
    SET_ASIDE.take().map(|(own, _)| own)
}

pub fn come_back() {
    if let Some(own) = end() {
        store::open_playground(own);
        store::show_dialog(Dialog::Review);
    }
}
