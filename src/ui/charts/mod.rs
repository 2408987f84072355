//! The Charts tab, with each queue over time and a pinned run to compare with; the results; and ranges.

mod compare;
mod range;
mod results;

use yew::prelude::*;

pub use range::RangeDialog;
pub use results::results;

use crate::present::charts::{self, Chart, HEIGHT, PlotLine, WIDTH};
use crate::present::picture::Picture;
use crate::state::AppState;
use crate::ui::browser::download;
use crate::ui::store::read;
use crate::ui::widgets::{El, Field, button, div, el, file_name, palette, save_png};

/// With more queues than this, one is chosen from a list.
const MOST_AT_ONCE: usize = 3;

pub fn charts(state: &AppState, chosen: &UseStateHandle<String>) -> El {
    let scenario = state.scenario();
    let mut names: Vec<&str> = scenario.queues.iter().map(|queue| &*queue.name).collect();
    let chooser = (names.len() > MOST_AT_ONCE).then(|| {
        let (choices, chosen): (Vec<_>, _) =
            (names.iter().map(|name| (*name, *name)).collect(), chosen.clone());
        names = vec![names.iter().find(|name| **name == *chosen).unwrap_or(&names[0])];
        Field::select("Queue", names[0], &choices, move |name| chosen.set(name))
    });
    div("stack")
        .child(compare::comparison(state))
        .maybe(chooser)
        .children(names.iter().map(|name| queue(state, name)))
        .maybe(names.is_empty().then(|| el("p", "dim").text("Each queue on the board gets its charts here.")))
}

/// With a byte order mark, without which Excel misreads names outside ASCII.
fn save_csv(ending: &str, text: &str) {
    download(&file_name(ending), "text/csv", format!("\u{feff}{text}").as_bytes());
}

fn charts_of(state: &AppState, name: &str) -> Vec<Vec<Chart>> {
    let samples = state.timeline().series(name);
    let pinned = state.comparison().map(|comparison| comparison.pinned_series(name));
    let runs = match &pinned {
        Some(pinned) => vec![(", pinned", &pinned[..]), (", now", &samples[..])],
        None => vec![("", &samples[..])],
    };
    charts::charts(&runs)
}

fn queue(state: &AppState, name: &str) -> El {
    let queue = name.to_owned();
    let picture = move |state: &AppState| {
        let plots: Vec<_> =
            charts_of(state, &queue).iter().flatten().map(|chart| chart.plot(&queue)).collect();
        Picture::of_plots(&plots, palette(state))
    };
    let save = button("Save the picture", move || save_png("-charts.png", read(&picture)))
        .class("link push")
        .label(&format!("Save the picture of {name}"));
    let side_by_side = |charts: &Vec<Chart>| div("plots").children(charts.iter().map(figure));
    div("stack")
        .child(div("row").child(el("h2", "clip").text(name)).child(save))
        .children(charts_of(state, name).iter().map(side_by_side))
}

/// Each line has its own dashes as well as its own colour.
fn figure(chart: &Chart) -> El {
    let lines = || chart.lines.iter().enumerate().map(|(index, line)| (format!("line-{index}"), line));
    let path = |(class, line): (String, &PlotLine)| {
        let points: String = line.points.iter().map(|(x, y)| format!("{x},{y} ")).collect();
        el("polyline", "").class(&class).attr("points", &points)
    };
    let picture = el("svg", "")
        .attr("role", "img")
        .label(&chart.summary)
        .attr("viewBox", &format!("0 -2 {WIDTH} {}", HEIGHT + 4))
        .attr("preserveAspectRatio", "none")
        .children(lines().map(path));
    el("figure", "plot")
        .child(el("figcaption", "").text(&chart.caption))
        .child(div("plot-area").attr("data-top", &chart.top).attr("data-end", &chart.end).child(picture))
        .child(
            el("ul", "legend")
                .children(lines().map(|(class, line)| el("li", "").class(&class).text(&line.legend))),
        )
}
