//! A range that has been tried, as a table, a plot and a file.

use std::rc::Rc;

use super::results::delays_note;
use super::{Metric, csv, knob_label};
use crate::calls::Trial;
use crate::present::picture::{Plot, PlotSeries};
use crate::present::words::{counted, grouped};
use crate::scenario::{Axis, Knob, Scenario, combinations};

pub struct Range {
    pub scenario: Rc<Scenario>,
    pub axes: Vec<Axis>,
    /// A value for each axis.
    pub points: Vec<Vec<u64>>,
    /// For the points so far.
    pub trials: Vec<Trial>,
    /// Why the other points will not be tried.
    pub halted: Option<String>,
}

impl Range {
    pub fn new(scenario: Rc<Scenario>, axes: Vec<Axis>) -> Self {
        Self { scenario, points: combinations(&axes), axes, trials: Vec::new(), halted: None }
    }

    pub fn is_running(&self) -> bool {
        self.halted.is_none() && self.trials.len() < self.points.len()
    }

    pub fn status(&self) -> String {
        let tried = format!("{} of {}.", self.trials.len(), counted(self.points.len() as u64, "run"));
        let cut = self.trials.iter().filter(|trial| !trial.has_ended).count() as u64;
        let cut = (cut > 0).then(|| {
            format!("The plot leaves out {} cut short, as too long or never at rest.", counted(cut, "run"))
        });
        [Some(tried), self.halted.clone(), cut].into_iter().flatten().collect::<Vec<_>>().join(" ")
    }

    /// A setting that drops messages has the shortest waits of all, so the plot alone would recommend it.
    pub fn caution(&self) -> Option<String> {
        let ledgers = self.trials.iter().filter(|trial| trial.has_ended).map(|trial| trial.figures.ledger);
        let undone: Vec<_> = ledgers.map(|it| it.total - it.done).filter(|undone| *undone > 0).collect();
        let (least, most) = (*undone.iter().min()?, *undone.iter().max()?);
        Some(format!(
            "In {}, {}{} {} never done. The waits and the drain time leave those out.",
            counted(undone.len() as u64, "run"),
            if least < most { "up to " } else { "" },
            counted(most, "message"),
            if most == 1 { "was" } else { "were" },
        ))
    }

    pub fn note(&self) -> Option<String> {
        delays_note(&self.scenario)
    }

    /// Such as "Prefetch" or "Prefetch of billing".
    pub fn axis_names(&self) -> impl Iterator<Item = String> {
        self.axes.iter().map(|axis| match &axis.card {
            Some(card) => format!("{} of {card}", knob_label(axis.knob).text),
            None => knob_label(axis.knob).text.into(),
        })
    }

    /// The measured figures, and those of the ledger's that tell runs apart or tell of trouble.
    pub fn columns(&self) -> Vec<Metric> {
        let is_used = |metric: &Metric| self.trials.iter().any(|trial| metric.of(&trial.figures) > Some(0.0));
        Metric::all().filter(|metric| Metric::MEASURED.contains(metric) || is_used(metric)).collect()
    }

    pub fn plot(&self, metric: Metric) -> Plot {
        let (across, names) = (&self.axes[0].values, Vec::from_iter(self.axis_names()));
        let value = |trial: &Trial| metric.of(&trial.figures).filter(|_| trial.has_ended);
        let top = round_up(self.trials.iter().filter_map(value).fold(0.0, f64::max));
        let to_scale = places_to_scale(&self.axes[0]);
        let margin = 0.5 / across.len() as f64;
        let place = |index: usize| match &to_scale {
            Some(shares) => margin + shares[index] * (1.0 - 2.0 * margin),
            None => margin + index as f64 / across.len() as f64,
        };
        let series = |(line, trials): (usize, &[Trial])| PlotSeries {
            legend: self
                .axes
                .get(1)
                .map(|second| format!("{}: {}", names[1], value_words(second, second.values[line]))),
            points: (0..).zip(trials).map(|(at, trial)| Some([place(at), value(trial)? / top])).collect(),
        };
        Plot {
            title: format!("{}, by {}", metric.name(), names.join(" and ")),
            across: (0..)
                .zip(across)
                .map(|(at, value)| (place(at), value_words(&self.axes[0], *value)))
                .collect(),
            across_name: format!("{}{}", names[0], if to_scale.is_some() { "" } else { ", not to scale" }),
            up: [0.0, 0.5, 1.0].map(|share| (share, metric.words(Some(share * top)))).into(),
            series: self.trials.chunks(across.len()).enumerate().map(series).collect(),
            has_dots: true,
        }
    }

    pub fn csv(&self) -> String {
        let names = self.axis_names().chain(Metric::all().map(Metric::column)).chain(["cut short".into()]);
        let rows = self.points.iter().zip(&self.trials).map(|(values, trial)| {
            let figures = Metric::all().map(|metric| csv::number(metric.of(&trial.figures)));
            let is_cut = csv::text(if trial.has_ended { "no" } else { "yes" });
            csv::line(values.iter().map(u64::to_string).chain(figures).chain([is_cut]))
        });
        [csv::line(names.map(|name| csv::text(&name)))].into_iter().chain(rows).collect()
    }
}

fn is_unlimited(axis: &Axis, value: u64) -> bool {
    axis.knob == Knob::Prefetch && value == 0
}

fn value_words(axis: &Axis, value: u64) -> String {
    if is_unlimited(axis, value) { "no limit".into() } else { grouped(value) }
}

/// Each value's share of the way from the first to the last. `None` if some would crowd together, as 1, 2 and 100 do.
fn places_to_scale(axis: &Axis) -> Option<Vec<f64>> {
    let (first, last) = (*axis.values.first()?, *axis.values.last()?);
    let even_gap = (last - first) as f64 / axis.values.len() as f64;
    let has_room = axis.values.windows(2).all(|pair| (pair[1] - pair[0]) as f64 >= even_gap / 2.0);
    let share = |value: &u64| (value - first) as f64 / (last - first).max(1) as f64;
    (has_room && !is_unlimited(axis, first)).then(|| axis.values.iter().map(share).collect())
}

/// To a round number whose half is whole too.
fn round_up(value: f64) -> f64 {
    let unit = 10u64.pow((value as u64).max(1).ilog10()) as f64;
    [2.0, 4.0, 6.0, 8.0]
        .into_iter()
        .map(|step| step * unit)
        .chain([unit * 10.0])
        .find(|it| *it >= value)
        .unwrap_or(value)
}
