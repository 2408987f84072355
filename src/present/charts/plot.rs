//! Line charts of one queue.

use crate::present::picture::{Plot, PlotSeries};
use crate::present::words::{duration, grouped};
use crate::sim::Sample;

pub const WIDTH: u64 = 280;
pub const HEIGHT: u64 = 80;
/// Rates are averaged over one of this many stretches of the run, so that single messages do not show as spikes.
const STRETCHES: u64 = 20;
/// Over any less, one ack in a few milliseconds would read as hundreds a second.
const LEAST_WINDOW_MS: u64 = 1000;

type Reading = fn(&Sample) -> u64;

/// What one chart draws.
struct Measure {
    title: &'static str,
    per_second: bool,
    lines: &'static [(&'static str, Reading)],
}

const MEASURES: [Measure; 2] = [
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

#[derive(Debug)]
pub struct Chart {
    pub caption: String,
    /// For those who cannot see it.
    pub summary: String,
    /// The value at the top of the chart and the time at its right edge.
    pub top: String,
    pub end: String,
    pub lines: Vec<PlotLine>,
}

#[derive(Debug)]
pub struct PlotLine {
    pub legend: String,
    /// From the top left, within [`WIDTH`] and [`HEIGHT`].
    pub points: Vec<(u64, u64)>,
}

impl Chart {
    /// For saving as a picture.
    pub fn plot(&self, queue: &str) -> Plot {
        let place = |(x, y): &(u64, u64)| Some([*x as f64 / WIDTH as f64, 1.0 - *y as f64 / HEIGHT as f64]);
        let series = |line: &PlotLine| PlotSeries {
            legend: Some(line.legend.clone()),
            points: line.points.iter().map(place).collect(),
        };
        Plot {
            title: format!("{queue}: {}", self.caption),
            across: vec![(0.0, "0".into()), (1.0, self.end.clone())],
            across_name: "Time".into(),
            up: vec![(0.0, "0".into()), (1.0, self.top.clone())],
            series: self.lines.iter().map(series).collect(),
            has_dots: false,
        }
    }
}

/// A time in milliseconds and a value in tenths.
type Point = (u64, u64);

/// For each measure, one chart of each run, all to the same scale. A run comes with what to add to its caption.
pub fn charts(runs: &[(&str, &[Sample])]) -> Vec<Vec<Chart>> {
    MEASURES.iter().map(|measure| measure.charts(runs)).collect()
}

impl Measure {
    fn points(&self, samples: &[Sample], read: Reading) -> Vec<Point> {
        if !self.per_second {
            return samples.iter().map(|sample| (sample.at.0, read(sample) * 10)).collect();
        }
        let end = samples.last().map_or(0, |sample| sample.at.0);
        let window = (end / STRETCHES).max(LEAST_WINDOW_MS);
        let total_at =
            |at: u64| samples[..samples.partition_point(|it| it.at.0 <= at)].last().map_or(0, read);
        let rate = |at: u64| {
            let earlier = at.checked_sub(window).map_or(0, total_at);
            (at, total_at(at).saturating_sub(earlier) * 10_000 / window)
        };
        (0..=WIDTH).filter(|_| !samples.is_empty()).map(|x| rate(x * end / WIDTH)).collect()
    }

    fn charts(&self, runs: &[(&str, &[Sample])]) -> Vec<Chart> {
        let lines_of = |samples| self.lines.iter().map(|(_, read)| self.points(samples, *read)).collect();
        let charts: Vec<Vec<Vec<Point>>> = runs.iter().map(|(_, samples)| lines_of(samples)).collect();
        let points = charts.iter().flatten().flatten();
        let (end_ms, peak) = points.fold((1, 10), |most, point| (point.0.max(most.0), point.1.max(most.1)));
        let scale = (end_ms, round_up(peak));
        runs.iter().zip(&charts).map(|((run, _), lines)| self.chart(run, lines, scale)).collect()
    }

    fn chart(&self, run: &str, lines: &[Vec<Point>], (end_ms, top): Point) -> Chart {
        let caption = format!("{}{run}", self.title);
        let unit = if self.per_second { "/s" } else { "" };
        let mut summary = format!("{caption}.");
        let line = |(points, (name, _)): (&Vec<Point>, &(&str, Reading))| {
            let latest = tenths(points.last().map_or(0, |point| point.1));
            let peak = tenths(points.iter().map(|point| point.1).max().unwrap_or(0));
            summary += &format!(" {name}: {latest} at the end, {peak} at most.");
            let place = |(at, value): &Point| (at * WIDTH / end_ms, HEIGHT - value * HEIGHT / top);
            PlotLine { legend: format!("{name}: {latest}{unit}"), points: points.iter().map(place).collect() }
        };
        let lines = lines.iter().zip(self.lines).map(line).collect();
        Chart { caption, summary, top: tenths(top), end: duration(end_ms), lines }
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
