//! The results of the run so far, each with the messages behind it.

use std::collections::BTreeMap;

use super::{Metric, csv};
use crate::broker::Name;
use crate::calls::Figures;
use crate::present::sentence::{Sentence, say};
use crate::present::words::{counted, duration, grouped};
use crate::scenario::{Consumer, Scenario, instance_name};
use crate::sim::{ConsumerStats, Count, EventKind, JobNo, MoveKind, Stats, Timeline, World};

const MOST_BEHIND: usize = 10;
const MOST_CARDS: usize = 40;
/// How many of the latest events are read for each consumer's latest jobs.
const EVENTS_READ: usize = 4000;

pub struct Results {
    pub overall: Vec<ResultLine>,
    pub consumers: Vec<ResultLine>,
    /// Only where there are several to tell apart.
    pub queues: Vec<ResultLine>,
    /// Why the figures are not those of the board as it is.
    pub stale: Option<String>,
    pub notes: Vec<String>,
}

pub struct ResultLine {
    pub name: Name,
    pub value: String,
    /// How much of a bar to fill.
    pub percent: Option<f64>,
    pub meaning: String,
    pub behind: Vec<Behind>,
}

pub struct Behind {
    pub job: JobNo,
    pub queue: Option<Name>,
    pub words: Sentence,
}

impl Results {
    pub fn of(timeline: &Timeline) -> Self {
        let world = timeline.world();
        let figures = Figures { ledger: world.ledger(), stats: world.stats() };
        let line = |metric: Metric| ResultLine {
            name: metric.name().into(),
            value: metric.words(metric.of(&figures)),
            percent: None,
            meaning: metric.meaning().into(),
            behind: behind(world, metric, metric.of(&figures)),
        };
        Self {
            overall: Metric::MEASURED.into_iter().filter(|it| *it != Metric::Busy).map(line).collect(),
            consumers: consumers(timeline, &figures.stats),
            queues: queues(world, &figures.stats),
            stale: found_run_note(world).or_else(|| edited_run_note(timeline)),
            notes: notes(&figures).into_iter().chain(delays_note(world.scenario())).collect(),
        }
    }
}

fn behind(world: &World, metric: Metric, value: Option<f64>) -> Vec<Behind> {
    let Some(value) = value else { return Vec::new() };
    match metric {
        Metric::OutOfOrder => overtaken(world, None),
        Metric::P50 | Metric::P95 | Metric::P99 | Metric::LongestWait => {
            let waited = |(job, ms)| Behind { job, queue: None, words: say("took {}", &[&duration(ms)]) };
            world.jobs_that_waited(value as u64).take(MOST_BEHIND).map(waited).collect()
        }
        _ => {
            let latest = world.jobs(Count::Done, MOST_BEHIND).into_iter();
            latest
                .map(|it| Behind { job: it.job, queue: None, words: say("{name}", &[&it.job_id]) })
                .collect()
        }
    }
}

fn overtaken(world: &World, queue: Option<&Name>) -> Vec<Behind> {
    let late = world.overtaken().filter(|it| queue.is_none_or(|queue| it.queue == *queue)).take(MOST_BEHIND);
    let lines = late.map(|it| Behind {
        job: it.job,
        queue: Some(it.queue.clone()),
        words: say("done after message {} in {name}", &[&it.by.0.to_string(), &it.queue]),
    });
    lines.collect()
}

fn consumers(timeline: &Timeline, stats: &Stats) -> Vec<ResultLine> {
    let mut latest: BTreeMap<&str, Vec<Behind>> = BTreeMap::new();
    let board = timeline.world().scenario();
    for event in timeline.events().iter().rev().take(EVENTS_READ) {
        if let (EventKind::Worked { client, .. }, Some(job)) = (&event.kind, event.job) {
            let card = board.card_of(client);
            let its = latest.entry(card).or_default();
            if its.len() < MOST_BEHIND {
                let by = if *card == **client { "" } else { " by {name}" };
                let words = say("done at {}", &[&duration(event.at.0)]).and(by, &[client]);
                its.push(Behind { job, queue: None, words });
            }
        }
    }
    let on_the_board = board.consumers.iter().take(MOST_CARDS);
    let lines = on_the_board.filter_map(|consumer| {
        let (name, its) = stats.consumers.get_key_value(&consumer.name)?;
        Some(ResultLine {
            name: name.clone(),
            value: Metric::Busy.words(its.busy_percent),
            percent: its.busy_percent,
            meaning: format!(
                "{} done, in {} of work.{}",
                counted(its.done, "message"),
                duration(its.busy_ms),
                spread(its)
            ),
            behind: latest.remove(&**name).unwrap_or_default(),
        })
    });
    lines.collect()
}

/// How evenly a fleet shared its work.
fn spread(fleet: &ConsumerStats) -> String {
    let done = || fleet.instances.iter().map(|it| it.done);
    let each = match done().min().zip(done().max()) {
        None => return String::new(),
        Some((least, most)) if least == most => grouped(most),
        Some((least, most)) => format!("from {} to {}", grouped(least), grouped(most)),
    };
    format!(
        " The share is the mean of its {} instances, which did {each} each.",
        grouped(done().len() as u64)
    )
}

fn queues(world: &World, stats: &Stats) -> Vec<ResultLine> {
    let used = stats.queues.iter().filter(|(_, its)| its.done > 0).take(MOST_CARDS);
    let lines = used.map(|(name, its)| ResultLine {
        name: name.clone(),
        value: duration(its.mean_latency_ms.unwrap_or(0)),
        percent: None,
        meaning: format!(
            "{} done, {} out of order. The longest took {}.",
            counted(its.done, "message"),
            grouped(its.out_of_order),
            duration(its.max_latency_ms.unwrap_or(0))
        ),
        behind: overtaken(world, Some(name)),
    });
    Some(lines.collect::<Vec<_>>()).filter(|lines| lines.len() > 1).unwrap_or_default()
}

/// A run that the checker found is far smaller than the board says, and its times mean nothing.
pub(super) fn found_run_note(world: &World) -> Option<String> {
    let jobs = counted(world.job_bound()?.into(), "message");
    let fleets = world.instance_bound().map(|most| format!(" and {most} instances of each card"));
    Some(format!(
        "The checker chose this run and its timing, with at most {jobs} from each publisher{}. Reset, to measure the \
         board itself.",
        fleets.unwrap_or_default()
    ))
}

fn edited_run_note(timeline: &Timeline) -> Option<String> {
    let since_floor = &timeline.moves_made()[timeline.moves_below_floor()..];
    let edit = since_floor.iter().rfind(|made| matches!(made.kind, MoveKind::Edit(_)) && made.at_ms > 0)?;
    Some(format!(
        "The board was changed at {}, and these figures include the time before. Reset, to measure it as it is now.",
        duration(edit.at_ms)
    ))
}

/// Consumers that cannot keep up look half idle once a long delay is averaged in.
pub(super) fn delays_note(board: &Scenario) -> Option<String> {
    board.consumers.iter().any(Consumer::retries).then(|| {
        "Throughput and the busy share also count the time in which only retries were waiting. To see whether there \
         are enough consumers, go by the p50 wait."
            .into()
    })
}

fn notes(Figures { ledger, stats }: &Figures) -> Vec<String> {
    let undone = ledger.total - ledger.done;
    let notes = [
        (ledger.done == 0).then(|| "No message has been done yet.".into()),
        (ledger.done > 0 && undone > 0)
            .then(|| format!("The waits leave out {} not done.", counted(undone, "message"))),
        (stats.drain_ms.is_some() && ledger.waiting > 0).then(|| {
            format!(
                "The drain time leaves out {} in queues that nothing reads.",
                counted(ledger.waiting, "message")
            )
        }),
        (ledger.total > ledger.published).then(|| {
            "A message counts once for each queue that it reached, and for each reader of a stream.".into()
        }),
        stats
            .latency_ms
            .rounded
            .then(|| "In a run this long, the percentiles may be up to 0.2% too low.".into()),
        (stats.consumers.len().max(stats.queues.len()) > MOST_CARDS)
            .then(|| format!("Each list stops at {MOST_CARDS} cards. The CSV file has them all.")),
    ];
    notes.into_iter().flatten().collect()
}

/// One figure to a line, with the card that it is about.
pub fn results_csv(world: &World) -> String {
    let figures = Figures { ledger: world.ledger(), stats: world.stats() };
    let mut file = csv::line(["kind", "name", "figure", "value"].map(csv::text));
    let mut add = |kind: &str, name: &str, figure: &str, value: Option<f64>| {
        file += &csv::line([csv::text(kind), csv::text(name), csv::text(figure), csv::number(value)]);
    };
    Metric::all().for_each(|metric| add("run", "", &metric.column(), metric.of(&figures)));
    for (name, its) in &figures.stats.queues {
        add("queue", name, "done", Some(its.done as f64));
        add("queue", name, "out of order", Some(its.out_of_order as f64));
        add("queue", name, "wait, mean (ms)", its.mean_latency_ms.map(|ms| ms as f64));
        add("queue", name, "wait, max (ms)", its.max_latency_ms.map(|ms| ms as f64));
    }
    for (name, its) in &figures.stats.consumers {
        add("consumer", name, "done", Some(its.done as f64));
        add("consumer", name, "busy (ms)", Some(its.busy_ms as f64));
        add("consumer", name, "busy (%)", its.busy_percent);
        for (number, its) in (1..).zip(&its.instances) {
            let name = instance_name(name, number);
            add("instance", &name, "done", Some(its.done as f64));
            add("instance", &name, "busy (ms)", Some(its.busy_ms as f64));
            add("instance", &name, "busy (%)", its.busy_percent);
        }
    }
    file
}
