//! Keeps the worker busy with whatever the inquiry needs next, for as long as the dialog is open.

use yew::prelude::*;

use crate::calls::{Check, Cures, Request};
use crate::present::findings::Task;
use crate::state::check::{CheckMsg, News};
use crate::ui::store;
use crate::ui::worker::{self, Call};

#[hook]
pub fn use_worker() {
    use_effect_with((), |()| _ = store::send(CheckMsg::Ask));
    let is_outdated = store::use_view(|state| state.inquiry().is_none());
    use_effect(move || {
        if *is_outdated {
            store::send(CheckMsg::Ask);
        }
    });
    let task = store::use_view(|state| Some((state.check.asked, state.inquiry()?.task()?)));
    use_effect_with(*task, |task| {
        let call = task.and_then(|(asked, task)| begin(asked, task));
        || drop(call)
    });
}

fn begin(asked: u32, task: Task) -> Option<Call> {
    let (scenario, bounds) =
        store::read(|state| state.inquiry().map(|it| (it.scenario.clone(), it.bounds.clone())))?;
    Some(match task {
        Task::Search => start(asked, Check { scenario, bounds }, News::Report),
        Task::Cure(finding) => {
            start(asked, Cures { scenario, bounds, finding }, move |cures| News::Cures(finding, cures))
        }
    })
}

fn start<R: Request<Progress = u64>>(
    asked: u32,
    request: R,
    news: impl Fn(R::Answer) -> News + 'static,
) -> Call {
    let tell = move |news| _ = store::send(CheckMsg::Hear { asked, news: Box::new(news) });
    worker::start(
        request,
        move |states| tell(News::Progress(states)),
        move |answer| tell(answer.map_or_else(News::Failure, &news)),
    )
}
