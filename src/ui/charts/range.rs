//! "Try a range": the settings to vary, and the plot and table of what came of each.

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use yew::prelude::*;

use super::save_csv;
use crate::calls::TryRange;
use crate::present::charts::{AxisForm, Metric, Range, knob_label, knobs_for, range_obstacle};
use crate::present::picture::Picture;
use crate::present::words::grouped;
use crate::scenario::{Knob, Scenario};
use crate::state::range::RangeMsg;
use crate::state::{AppState, Mode};
use crate::ui::store::{self, read, send, sends};
use crate::ui::widgets::{El, Field, button, dialog, div, el, palette, save_png, span};
use crate::ui::worker;

const INTRO: &str = "Warren runs the board to its end once for each value, with its scheduled faults and without \
                     your clicks.";

#[component]
pub fn RangeDialog() -> Html {
    store::use_redraws(None);
    store::use_view(|state| state.range.changes);
    use_worker();
    let body = read(|state| {
        let (board, range) = (state.scenario(), &state.range);
        if let Some(obstacle) = range_obstacle(&board) {
            return div("stack").child(el("p", "").text(INTRO)).child(el("p", "warn").text(obstacle));
        }
        let unused = knobs_for(&board).find(|knob| *knob != range.axes[0].knob).map(AxisForm::new);
        let second = match range.axes.len() {
            1 => button("Add a second setting", sends(RangeMsg::SetAxis(1, unused))),
            _ => button("Remove the second setting", sends(RangeMsg::SetAxis(1, None))),
        };
        let start = match range.tried.as_ref().is_some_and(Range::is_running) {
            true => button("Cancel", sends(RangeMsg::Cancel)),
            false => button("Run the range", sends(RangeMsg::Run)).class("main"),
        };
        div("stack range")
            .child(el("p", "").text(INTRO))
            .children(range.axes.iter().enumerate().map(|(index, form)| axis(&board, index, form)))
            .child(div("row wrap").child(start).child(second))
            .maybe(range.refusal.as_ref().map(|refusal| el("p", "bad").attr("role", "alert").text(refusal)))
            .maybe(range.tried.as_ref().map(|tried| outcome(state, tried)))
    });
    dialog("Try a range", "wide steady", body)
}

/// Closing the dialog cancels what is left, and keeps what has been found.
#[hook]
fn use_worker() {
    let begun = store::use_view(|state| {
        state.range.tried.as_ref().is_some_and(Range::is_running).then_some(state.range.begun)
    });
    use_effect_with(*begun, |begun| {
        let call = begun.and_then(|begun| {
            let request = read(|state| {
                let Range { scenario, axes, .. } = state.range.tried.as_ref()?;
                Some(TryRange { scenario: scenario.clone(), axes: axes.clone() })
            });
            let hear = move |news| _ = send(RangeMsg::Hear { begun, news });
            let end = move |end: Result<(), String>| _ = end.map_err(|cause| hear(Err(cause)));
            Some(worker::start(request?, move |trial| hear(Ok(Box::new(trial))), end))
        });
        || drop(call)
    });
    use_effect_with((), |()| sends(RangeMsg::Cancel));
}

fn axis(board: &Scenario, index: usize, form: &AxisForm) -> El {
    let change = move |changed: &dyn Fn(AxisForm) -> Option<AxisForm>| {
        let form = read(|state| state.range.axes.get(index).cloned());
        _ = form.and_then(changed).map(|form| send(RangeMsg::SetAxis(index, Some(form))));
    };
    let knobs: Vec<_> = knobs_for(board).map(knob_label).map(|label| (label.id, label.text)).collect();
    let setting = Field::select("Setting", knob_label(form.knob).id, &knobs, move |id| {
        change(&|_| Knob::ALL.into_iter().find(|knob| knob_label(*knob).id == id).map(AxisForm::new))
    });
    let card = form.knob.kind().map(|kind| {
        let (every, nodes) = (format!("Every {}", kind.word()), board.nodes());
        let names = nodes.iter().filter(|node| node.kind == kind).map(|node| (&*node.name, &*node.name));
        let cards: Vec<_> = [("", &*every)].into_iter().chain(names).collect();
        Field::select("Of", form.card.as_deref().unwrap_or(""), &cards, move |name| {
            change(&|form| Some(AxisForm { card: (!name.is_empty()).then(|| name.as_str().into()), ..form }))
        })
    });
    let values = Field::text("Values", &form.values, move |values| {
        change(&|form| Some(AxisForm { values: values.clone(), ..form }))
    });
    div("axis")
        .attr("role", "group")
        .label(if index == 0 { "First setting" } else { "Second setting" })
        .child(setting)
        .maybe(card)
        .child(values.help("Such as 1, 2, 5-10.").live())
}

fn picture(state: &AppState) -> Option<Picture> {
    let plot = state.range.tried.as_ref()?.plot(state.range.plotted);
    Some(Picture::of_plots(&[plot], palette(state)))
}

fn outcome(state: &AppState, range: &Range) -> El {
    let plotted = state.range.plotted;
    let metrics: Vec<_> = Metric::all().map(|metric| (metric.name(), metric.name())).collect();
    let chooser = Field::select("Plot", plotted.name(), &metrics, |name| {
        _ = Metric::all().find(|metric| metric.name() == name).map(|metric| send(RangeMsg::Plot(metric)));
    });
    let image = picture(state).map(|Picture { svg, .. }| {
        let address = format!("data:image/svg+xml,{}", utf8_percent_encode(&svg, NON_ALPHANUMERIC));
        let title = range.plot(plotted).title;
        el("img", "")
            .attr("src", &address)
            .attr("alt", &format!("A plot of {title}. The table has its values."))
    });
    let save_table =
        || _ = read(|state| state.range.tried.as_ref().map(Range::csv)).map(|it| save_csv("-range.csv", &it));
    let save_plot = || _ = read(picture).map(|picture| save_png("-range.png", picture));
    let outdated = "The board has changed since. These figures are for the board as it was.";
    div("stack")
        .child(span("", &range.status()).attr("role", "status"))
        .maybe((!state.range_fits_board()).then(|| el("p", "warn").text(outdated)))
        .child(
            div("row wrap plot-tools")
                .child(chooser)
                .child(button("Save as CSV", save_table).class("push"))
                .child(button("Save the picture", save_plot)),
        )
        .maybe(image)
        .child(el("p", "help").text(plotted.meaning()))
        .maybe(range.caution().map(|caution| el("p", "warn").text(&caution)))
        .maybe(range.note().map(|note| el("p", "help").text(&note)))
        .child(table(range, state.range_fits_board() && state.options.mode == Mode::Edit))
}

fn table(range: &Range, can_adopt: bool) -> El {
    let columns = range.columns();
    let heading = |scope, text: &str| el("th", "").attr("scope", scope).text(text);
    let names = range.axis_names().chain(columns.iter().map(|metric| metric.name().into()));
    let rows = range.points.iter().zip(&range.trials).enumerate().map(|(point, (values, trial))| {
        let values: Vec<_> = values.iter().copied().map(grouped).collect();
        let adopt =
            || button("Use", sends(RangeMsg::Adopt(point))).label(&format!("Use {}", values.join(" and ")));
        el("tr", "")
            .children(values.iter().map(|value| heading("row", value)))
            .children(
                columns.iter().map(|metric| el("td", "").text(&metric.words(metric.of(&trial.figures)))),
            )
            .child(
                el("td", "")
                    .maybe((!trial.has_ended).then(|| span("warn", "cut short ")))
                    .maybe(can_adopt.then(adopt)),
            )
    });
    let head = el("tr", "").children(names.map(|name| heading("col", &name))).child(el("td", ""));
    let table =
        el("table", "comparison").child(el("thead", "").child(head)).child(el("tbody", "").children(rows));
    div("scrolls").attr("role", "region").label("Runs").attr("tabindex", "0").child(table)
}
