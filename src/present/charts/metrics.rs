//! The figures by which runs are compared, with their words.

use crate::calls::Figures;
use crate::present::ledger::count_words;
use crate::present::words::{duration, grouped};
use crate::sim::Count;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Metric {
    P50,
    #[default]
    P95,
    P99,
    LongestWait,
    Drain,
    Throughput,
    Busy,
    OutOfOrder,
    Count(Count),
}

impl Metric {
    /// Those that the ledger does not give.
    pub const MEASURED: [Self; 8] = [
        Self::P50,
        Self::P95,
        Self::P99,
        Self::LongestWait,
        Self::Drain,
        Self::Throughput,
        Self::Busy,
        Self::OutOfOrder,
    ];

    pub fn all() -> impl Iterator<Item = Self> + Clone {
        use Count::{Discarded, Done, Duplicated, Lost, Refused, Waiting};
        Self::MEASURED
            .into_iter()
            .chain([Done, Waiting, Refused, Discarded, Duplicated, Lost].map(Self::Count))
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::P50 => "wait, p50",
            Self::P95 => "wait, p95",
            Self::P99 => "wait, p99",
            Self::LongestWait => "wait, max",
            Self::Drain => "drain time",
            Self::Throughput => "throughput",
            Self::Busy => "consumers busy",
            Self::OutOfOrder => "out of order",
            Self::Count(count) => count_words(count).0,
        }
    }

    pub fn meaning(self) -> &'static str {
        match self {
            Self::P50 => {
                "Half of the done messages took no longer than this, from commit until their work was done."
            }
            Self::P95 => {
                "95% of the done messages took no longer than this, from commit until their work was done."
            }
            Self::P99 => {
                "99% of the done messages took no longer than this, from commit until their work was done."
            }
            Self::LongestWait => "The longest that a done message took, from commit until its work was done.",
            Self::Drain => {
                "From the first commit until the last message was done. There is none while more are to come."
            }
            Self::Throughput => "Messages done each second, since the first commit.",
            Self::Busy => "The share of the time that the automatic consumers spent on work, on average.",
            Self::OutOfOrder => {
                "Done after a later message from the same publisher, with the same key, in the same queue."
            }
            Self::Count(count) => count_words(count).1,
        }
    }

    /// The name, with the unit that [`of`](Self::of) is in.
    pub fn column(self) -> String {
        match self {
            Self::P50 | Self::P95 | Self::P99 | Self::LongestWait | Self::Drain => {
                format!("{} (ms)", self.name())
            }
            Self::Throughput => format!("{} (per s)", self.name()),
            Self::Busy => format!("{} (%)", self.name()),
            Self::OutOfOrder | Self::Count(_) => self.name().into(),
        }
    }

    pub fn of(self, Figures { ledger, stats }: &Figures) -> Option<f64> {
        let whole = match self {
            Self::Throughput => return stats.throughput,
            Self::Busy => return stats.busy_percent,
            Self::P50 => stats.latency_ms.p50,
            Self::P95 => stats.latency_ms.p95,
            Self::P99 => stats.latency_ms.p99,
            Self::LongestWait => stats.latency_ms.max,
            Self::Drain => stats.drain_ms,
            Self::OutOfOrder => Some(stats.out_of_order),
            Self::Count(count) => Some(ledger.get(count)),
        };
        whole.map(|number| number as f64)
    }

    /// A dash stands for a figure that cannot be given.
    pub fn words(self, value: Option<f64>) -> String {
        let Some(value) = value else { return "–".into() };
        match self {
            Self::P50 | Self::P95 | Self::P99 | Self::LongestWait | Self::Drain => duration(value as u64),
            Self::Throughput if value < 1.0 => format!("{value:.2}/s"),
            Self::Throughput if value < 100.0 => format!("{value:.1}/s"),
            Self::Throughput => format!("{}/s", grouped(value.round() as u64)),
            Self::Busy => format!("{}%", value.round()),
            Self::OutOfOrder | Self::Count(_) => grouped(value as u64),
        }
    }
}
