//! A queue's card: ready and unacked messages apart, its limits and its replicas.

use crate::broker::{Argument, Counts, EffectiveSettings, Millis, QueueStatus, Setting};
use crate::present::narration::Tone;
use crate::present::words::{duration, grouped};
use crate::scenario::Queue;
use crate::sim::{JobNo, QueueView, QueuedView};

pub const MOST_CHIPS: usize = 3;
pub const REPLICAS: u8 = 3;
const MOST_NOTES: usize = 2;

/// A row of messages: its count, and as many of them as fit.
#[derive(Debug, PartialEq)]
pub struct Shelf {
    pub count: String,
    pub is_empty: bool,
    pub chips: Vec<Chip>,
    /// Stands for those that do not fit.
    pub rest: Option<String>,
}

#[derive(Debug, PartialEq)]
pub struct Chip {
    pub job: JobNo,
    pub held: bool,
    /// A few characters each, with their meanings.
    pub notes: Vec<(String, &'static str)>,
}

impl Shelf {
    pub fn new(count: u64, word: &str, messages: &[QueuedView], card_width: i32, now: Millis) -> Self {
        let chip = |it: &QueuedView| Chip { job: it.job, held: it.held_by.is_some(), notes: notes(it, now) };
        Self::of(count, word, messages.iter().map(chip), card_width)
    }

    pub fn of(count: u64, word: &str, all: impl Iterator<Item = Chip>, card_width: i32) -> Self {
        let mut room = card_width - 78 - 8 * grouped(count).len() as i32;
        let mut chips = Vec::new();
        for chip in all {
            let width = |note: &str| match note.chars().count() as i32 {
                ..=4 => 22,
                longer => 4 + 6 * longer,
            };
            let notes = chip.notes.iter().map(|(note, _)| width(note)).max();
            room -= 34.max(14 + 9 * chip.job.0.to_string().len() as i32) + notes.unwrap_or(0);
            if room < 0 && !chips.is_empty() {
                break;
            }
            chips.push(chip);
        }
        let rest = match count.saturating_sub(chips.len() as u64) {
            0 => None,
            rest @ 1..10 => Some(format!("+{rest}")),
            _ => Some("…".into()),
        };
        Self { count: format!("{} {word}", grouped(count)), is_empty: count == 0, chips, rest }
    }
}

/// The time left, in at most four characters.
pub fn countdown(at: Millis, now: Millis) -> String {
    match at.since(now).div_ceil(100) {
        left @ 0..100 => format!("{}.{}s", left / 10, left % 10),
        left @ 100..1200 => format!("{}s", left / 10),
        left @ 1200..60_000 => format!("{}m", left / 600),
        left @ 60_000..3_600_000 => format!("{}h", left / 36_000),
        left => format!("{}d", left / 864_000),
    }
}

fn notes(message: &QueuedView, now: Millis) -> Vec<(String, &'static str)> {
    let mut notes = Vec::new();
    if let Some(at) = message.expires_at.filter(|_| message.held_by.is_none()) {
        notes.push((
            countdown(at, now),
            "Time to live: how long this message may still wait before it expires.",
        ));
    }
    notes.extend(
        message
            .priority
            .map(|priority| (format!("p{priority}"), "Its priority: the queue gives out higher ones first.")),
    );
    match message.counts.unwrap_or_default() {
        Counts { deliveries, acquired: acquired @ 1.. } => {
            notes.push((
                format!("↻{acquired}"),
                "How often it has come back to the queue, as x-acquired-count says.",
            ));
            let failures = "Its failures, which count toward the delivery limit, as x-delivery-count says.";
            notes.extend((deliveries > 0).then(|| (format!("✕{deliveries}"), failures)));
        }
        Counts { deliveries: count @ 1.., .. } => {
            notes.push((format!("↻{count}"), "How often it has been delivered before."))
        }
        _ if message.redelivered => notes.push(("↻".into(), "It has been delivered before.")),
        _ => {}
    }
    if message.dead_lettered {
        notes.push(("†".into(), "It is a dead letter from another queue, as its x-death header says."));
    }
    notes.truncate(MOST_NOTES);
    notes
}

/// The line under its name.
pub fn kind_of(queue: &Queue) -> String {
    match queue.is_stream() {
        true => "stream".into(),
        false if queue.server_named => "server-named queue".into(),
        false => format!("{} queue", queue.kind()),
    }
}

/// Without the zeros that a clock needs: `5 s`, `10 min`.
fn brief_duration(ms: u64) -> String {
    duration(ms).replace(".0 ", " ").replace(" 0 s", "").replace(" 0 min", "")
}

/// The limits that someone has set. Defaults are left out.
fn features(settings: &EffectiveSettings) -> String {
    if let Some(retention) = &settings.retention {
        return super::stream::retention(retention);
    }
    let feature = |setting: &Setting| match setting.argument {
        Argument::MessageTtl => Some(format!("TTL {}", brief_duration(settings.message_ttl_ms?))),
        Argument::MaxLength => Some(format!("max {}", settings.max_length?)),
        Argument::MaxLengthBytes => Some(format!("max {} B", settings.max_length_bytes?)),
        Argument::DeliveryLimit => {
            Some(settings.delivery_limit.map_or("no limit".into(), |it| format!("limit {it}")))
        }
        Argument::DelayedRetryType => {
            let retry = settings.delayed_retry?;
            Some(format!("retry {}", brief_duration(retry.min_ms.min(retry.max_ms))))
        }
        _ => None,
    };
    settings.written.iter().filter_map(feature).collect::<Vec<_>>().join(" · ")
}

/// The line at the foot of the card: a stall, the active consumer, or else the limits in force and the server's name.
pub fn foot(status: &QueueStatus, settings: Option<&EffectiveSettings>) -> (Tone, String) {
    match &status.active_consumer {
        _ if status.replicas_up.is_some_and(|up| up <= REPLICAS / 2) => {
            (Tone::Bad, "stalled: no majority".into())
        }
        Some(consumer) => (Tone::Plain, format!("active: {consumer}")),
        None => {
            let limits = settings.map(features).filter(|limits| !limits.is_empty());
            let parts = limits.into_iter().chain(status.server_name.as_deref().map(String::from));
            (Tone::Plain, parts.collect::<Vec<_>>().join(" · "))
        }
    }
}

/// What the foot says in place of that while messages wait out a retry delay.
pub fn retries(view: &QueueView, now: Millis) -> Option<(Tone, String)> {
    let next = view.next_retry_at.filter(|_| view.status.replicas_up > Some(REPLICAS / 2))?;
    Some((Tone::Warn, format!("{} delayed · {}", grouped(view.status.delayed), countdown(next, now))))
}

/// The dots that stand for a quorum queue's replicas.
#[derive(Debug, PartialEq)]
pub struct Replicas {
    pub dots: String,
    pub label: String,
    pub tone: Tone,
}

impl Replicas {
    pub fn new(up: u8) -> Self {
        Self {
            dots: (0..REPLICAS).map(|replica| if replica < up { '●' } else { '○' }).collect(),
            label: format!("{up} of {REPLICAS} replicas up"),
            tone: match up {
                REPLICAS.. => Tone::Good,
                _ if up > REPLICAS / 2 => Tone::Warn,
                _ => Tone::Bad,
            },
        }
    }
}
