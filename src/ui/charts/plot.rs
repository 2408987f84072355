//! Line charts of one queue, as SVG.

use crate::sim::Sample;
use crate::ui::narration::grouped;
use crate::ui::widgets::{El, div, duration, el};

const WIDTH: u64 = 280;
const HEIGHT: u64 = 80;
/// Rates are averaged over one of this many stretches of the run, so that single messages do not show as spikes.
const STRETCHES: usize = 20;

type Reading = fn(&Sample) -> u64;

/// What one chart draws. Each line has its own dashes as well as its own colour.
pub struct Measure {
    title: &'static str,
    per_second: bool,
    lines: &'static [(&'static str, Reading)],
}

pub const MEASURES: [Measure; 2] = [
    Measure {
        title: "Messages",
        per_second: false,
        lines: &[("ready", |sample| sample.ready), ("unacked", |sample| sample.unacked)],
    },
    Measure {
        title: "Per second",
        per_second: true,
        lines: &[
            ("publishes", |sample| sample.published_total),
            ("acks", |sample| sample.acked_total),
            ("redeliveries", |sample| sample.redelivered_total),
        ],
    },
];

/// A time in milliseconds and a value in tenths.
type Point = (u64, u64);

impl Measure {
    fn points(&self, samples: &[Sample], read: Reading) -> Vec<Point> {
        if !self.per_second {
            return samples.iter().map(|sample| (sample.at.0, read(sample) * 10)).collect();
        }
        let stride = samples.len().div_ceil(STRETCHES).max(1);
        let rate = |(from, to): (&Sample, &Sample)| {
            (to.at.0, read(to).saturating_sub(read(from)) * 10_000 / to.at.since(from.at).max(1))
        };
        samples.iter().zip(samples.iter().skip(stride)).map(rate).collect()
    }

    /// One chart for each run, all to the same scale.
    pub fn html(&self, runs: &[(&'static str, &[Sample])]) -> El {
        let lines_of = |samples| self.lines.iter().map(|(_, read)| self.points(samples, *read)).collect();
        let charts: Vec<Vec<Vec<Point>>> = runs.iter().map(|(_, samples)| lines_of(samples)).collect();
        let (end_ms, peak) = charts
            .iter()
            .flatten()
            .flatten()
            .fold((1, 0), |most, point| (point.0.max(most.0), point.1.max(most.1)));
        let scale = (end_ms, round_up(peak.max(10)));
        let chart =
            |((caption, _), lines): (&(&'static str, _), &Vec<Vec<Point>>)| self.chart(caption, lines, scale);
        div("plots").children(runs.iter().zip(&charts).map(chart))
    }

    fn chart(&self, caption: &str, lines: &[Vec<Point>], (end_ms, top): Point) -> El {
        let (mut paths, mut legend) = (Vec::new(), Vec::new());
        let mut summary = format!("{}{caption}.", self.title);
        for (index, (points, (name, _))) in lines.iter().zip(self.lines).enumerate() {
            let class = format!("line-{index}");
            let place =
                |(at, value): &Point| format!("{},{} ", at * WIDTH / end_ms, HEIGHT - value * HEIGHT / top);
            let latest = tenths(points.last().map_or(0, |point| point.1));
            let peak = tenths(points.iter().map(|point| point.1).max().unwrap_or(0));
            summary += &format!(" {name}: {latest} at the end, {peak} at most.");
            paths.push(
                el("polyline", "")
                    .class(&class)
                    .attr("points", &points.iter().map(place).collect::<String>()),
            );
            legend.push(el("li", "").class(&class).text(&format!("{name}: {latest}")));
        }
        let picture = el("svg", "")
            .attr("role", "img")
            .label(&summary)
            .attr("viewBox", "0 -2 280 84")
            .attr("preserveAspectRatio", "none")
            .children(paths);
        el("figure", "plot")
            .child(el("figcaption", "").text(self.title).text(caption))
            .child(
                div("plot-area")
                    .attr("data-top", &tenths(top))
                    .attr("data-end", &duration(end_ms))
                    .child(picture),
            )
            .child(el("ul", "legend").children(legend))
    }
}

/// The next of 1, 2, 5, 10, 20 and so on, so that the axis holds still.
fn round_up(value: u64) -> u64 {
    let unit = 10u64.pow(value.ilog10());
    [1, 2, 5].into_iter().map(|step| step * unit).find(|round| *round >= value).unwrap_or(10 * unit)
}

/// "2.5", "40" or "12,000".
fn tenths(value: u64) -> String {
    match value % 10 {
        tenth @ 1.. if value < 1000 => format!("{}.{tenth}", value / 10),
        _ => grouped(value / 10),
    }
}
