//! What to try over a range, as a person chooses and types it.

use crate::broker::Name;
use crate::present::forms::labels::{self, Label};
use crate::present::words::grouped;
use crate::scenario::{AckMode, Axis, Confirms, Knob, Problem, Scenario, combinations, excerpt};

const MOST_RUNS: usize = 200;
/// Each value of the second setting is a line of the plot.
const MOST_LINES: usize = 6;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AxisForm {
    pub knob: Knob,
    pub card: Option<Name>,
    pub values: String,
}

pub fn knob_label(knob: Knob) -> &'static Label {
    words_of(knob).0
}

/// With the values that it starts with.
fn words_of(knob: Knob) -> (&'static Label, &'static str) {
    match knob {
        Knob::Prefetch => (labels::CONSUMER_PREFETCH_COUNT, "1, 2, 5, 10, 50, 250"),
        Knob::Instances => (labels::CONSUMER_INSTANCES, "1, 2, 5, 10, 20, 50"),
        Knob::WorkTime => (labels::CONSUMER_WORK_MS, "10, 50, 100, 500"),
        Knob::FailingShare => (labels::CONSUMER_FAIL_PERCENT, "0, 1, 5, 10, 25"),
        Knob::Gap => (labels::PUBLISHER_EVERY_MS, "1, 5, 10, 50, 100"),
        Knob::Burst => (labels::PUBLISHER_BURST, "1, 10, 100"),
        Knob::BatchSize => (labels::PUBLISHER_BATCH_SIZE, "1, 10, 100"),
        Knob::Window => (labels::PUBLISHER_WINDOW, "1, 10, 100"),
        Knob::MaxLength => (labels::ARGUMENT_MAX_LENGTH, "10, 100, 1000"),
        Knob::MessageTtl => (labels::ARGUMENT_MESSAGE_TTL, "100, 1000, 10000"),
        Knob::Latency => (labels::SCENARIO_LATENCY_MS, "0, 1, 5, 25"),
        Knob::Seed => (labels::SCENARIO_SEED, "1-5"),
    }
}

/// Those that can make a difference on this board.
pub fn knobs_for(board: &Scenario) -> impl Iterator<Item = Knob> {
    let confirms = |mode| board.publishers.iter().any(|it| it.confirms == mode);
    Knob::ALL.into_iter().filter(move |knob| match knob {
        Knob::BatchSize => confirms(Confirms::Batch),
        Knob::Window => confirms(Confirms::Async),
        _ => true,
    })
}

/// What must change before the board runs by itself.
pub fn range_obstacle(board: &Scenario) -> Option<&'static str> {
    if !board.programs.is_empty() {
        Some(
            "A range runs without anyone there to press Run, so it cannot be tried on a board with programs.",
        )
    } else if board.publishers.iter().all(|it| it.count.is_none_or(|count| count == 0)) {
        Some("A range runs without clicks. Give a publisher a number of messages first, in its settings.")
    } else if board.consumers.iter().all(|it| it.ack == AckMode::ByHand) {
        Some("A range runs without clicks. Give a consumer an acknowledgement other than “by hand” first.")
    } else {
        None
    }
}

impl AxisForm {
    pub fn new(knob: Knob) -> Self {
        Self { knob, card: None, values: words_of(knob).1.into() }
    }

    fn read(&self, board: &Scenario) -> Result<Axis, String> {
        let setting = knob_label(self.knob).text;
        if let Some((kind, name)) = self.knob.kind().zip(self.card.as_ref())
            && !board.contains(&kind.named(name))
        {
            return Err(format!("{setting}: the board has no {} any more.", kind.named(name)));
        }
        let values = read_values(&self.values).map_err(|cause| format!("{setting}: {cause}"))?;
        let axis = Axis { knob: self.knob, card: self.card.clone(), values };
        // A setting's limits are a least and a most, so the two ends stand for all.
        for value in [axis.values[0], axis.values[axis.values.len() - 1]] {
            let design = board.at_point(std::slice::from_ref(&axis), &[value]);
            let checked =
                design.ok_or("it is too large".into()).and_then(|it| it.validate().map_err(as_clause));
            checked.map_err(|cause| format!("{setting} cannot be {}: {cause}.", grouped(value)))?;
        }
        Ok(axis)
    }
}

/// Some causes follow the name of their field, and have no subject.
fn as_clause(Problem { cause, .. }: Problem) -> String {
    if cause.starts_with("must ") { format!("it {cause}") } else { cause }
}

/// The error is a sentence for the person who typed.
pub fn read_axes(forms: &[AxisForm], board: &Scenario) -> Result<Vec<Axis>, String> {
    let axes: Vec<_> = forms.iter().map(|form| form.read(board)).collect::<Result<_, _>>()?;
    if let [first, second] = &axes[..] {
        if first.knob == second.knob
            && (first.card == second.card || first.card.is_none() || second.card.is_none())
        {
            return Err("Choose two different settings.".into());
        }
        if second.values.len() > MOST_LINES {
            return Err(format!(
                "Each value of the second setting is a line, so it can have {MOST_LINES} at most."
            ));
        }
    }
    match combinations(&axes).len() {
        ..=MOST_RUNS => Ok(axes),
        runs => Err(format!("That would be {runs} runs, and {MOST_RUNS} is the most.")),
    }
}

/// Such as `1, 2, 5-10`. They come out in rising order, each once.
fn read_values(text: &str) -> Result<Vec<u64>, String> {
    let number = |digits: &str| match digits.trim() {
        digits if digits.len() > 1 && digits.starts_with('0') => Err(format!(
            "“{}” begins with a zero. Write a large number without commas or spaces.",
            excerpt(digits)
        )),
        digits => digits.parse::<u64>().or(Err(format!("“{}” is not a whole number.", excerpt(digits)))),
    };
    let mut values = Vec::new();
    for item in text.split([',', ';']).filter(|item| !item.trim().is_empty()) {
        match item.split_once(['-', '–']).filter(|(from, _)| !from.trim().is_empty()) {
            Some((from, to)) => {
                let (from, to) = (number(from)?, number(to)?);
                values.extend((from.min(to)..=from.max(to)).take(MOST_RUNS + 1));
            }
            None => values.extend(item.split_whitespace().map(number).collect::<Result<Vec<_>, _>>()?),
        }
    }
    values.sort_unstable();
    values.dedup();
    match values.len() {
        0 => Err("give some values, such as 1, 2, 5-10.".into()),
        1..=MOST_RUNS => Ok(values),
        _ => Err(format!("that is more than {MOST_RUNS} values.")),
    }
}
