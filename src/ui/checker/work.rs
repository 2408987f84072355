//! Keeps workers busy with what the inquiry needs, for as long as the dialog is open: one searches, and another
//! tries cures for what has been found.

use yew::prelude::*;

use crate::calls::{Check, Cures, Request};
use crate::present::findings::Inquiry;
use crate::state::check::{CheckMsg, News};
use crate::ui::store;
use crate::ui::worker::{self, Call};

#[hook]
pub fn use_workers() {
    use_effect_with((), |()| _ = store::send(CheckMsg::Begin));
    let is_outdated = store::use_view(|state| state.inquiry().is_none());
    use_effect(move || {
        if *is_outdated {
            store::send(CheckMsg::Ask);
        }
    });
    use_call(|inquiry| inquiry.is_searching().then_some(()), search);
    use_call(|inquiry| inquiry.curing().map(|found| found.finding), cure);
}

/// Keeps a call going for as long as `task` gives the same thing to do for the same inquiry.
#[hook]
fn use_call<T: Copy + PartialEq + 'static>(
    task: fn(&Inquiry) -> Option<T>,
    begin: fn(u32, &Inquiry) -> Option<Call>,
) {
    let task = store::use_view(move |state| Some((state.check.asked, task(state.inquiry()?)?)));
    use_effect_with(*task, move |task| {
        let call = task.and_then(|_| store::read(|state| begin(state.check.asked, state.inquiry()?)));
        || drop(call)
    });
}

fn search(asked: u32, inquiry: &Inquiry) -> Option<Call> {
    let request = Check { scenario: inquiry.scenario.clone(), bounds: inquiry.bounds.clone() };
    Some(start(asked, request, News::Searching, News::Searched))
}

fn cure(asked: u32, inquiry: &Inquiry) -> Option<Call> {
    let (finding, run) = inquiry.curing().map(|found| (found.finding, found.run.clone()))?;
    let request = Cures { scenario: inquiry.scenario.clone(), bounds: inquiry.bounds.clone(), finding, run };
    Some(start(
        asked,
        request,
        move |so_far| News::Curing(finding, so_far),
        move |all| News::Cured(finding, all),
    ))
}

fn start<R: Request>(
    asked: u32,
    request: R,
    progress: impl Fn(R::Progress) -> News + 'static,
    answer: impl Fn(R::Answer) -> News + 'static,
) -> Call {
    let tell = move |news| _ = store::send(CheckMsg::Hear { asked, news: Box::new(news) });
    worker::start(
        request,
        move |it| tell(progress(it)),
        move |it| tell(it.map_or_else(News::Failure, &answer)),
    )
}
