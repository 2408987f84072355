//! A consumer's retry routes, and the words for the queues that can be built for them.

use super::form::Form;
use super::labels;
use super::scenario::{end_item, item};
use super::topology::{Names, exchange_field};
use super::value::Value;
use crate::broker::Name;
use crate::present::sentence::{Sentence, say};
use crate::scenario::queue_settings::settings_of;
use crate::scenario::{Consumer, Ladder, LastStop, OnFailure, RetryRoute, Rung, Scenario, excerpt, limits};

pub const USUAL_DELAYS: &str = "1 s, 10 s, 1 min";

/// The milliseconds in each, its word in a queue's name, and its other spellings.
const UNITS: [(u64, &str, &[&str]); 5] = [
    (86_400_000, "d", &["day", "days"]),
    (3_600_000, "h", &["hr", "hour", "hours"]),
    (60_000, "min", &["m", "mins", "minute", "minutes"]),
    (1000, "s", &["sec", "secs", "second", "seconds"]),
    (1, "ms", &[]),
];

pub fn routes(form: &mut Form, routes: &mut Vec<RetryRoute>, names: &Names) {
    let mut failure = 0;
    routes.retain_mut(|route| {
        failure += 1;
        let stop = route.first_stop().name;
        let stop = if stop.is_empty() { "nowhere yet" } else { &stop };
        item(form, format!("failure {failure}"), format!("Failure {failure}: {stop}"));
        exchange_field(form, labels::RETRY_EXCHANGE, &mut route.exchange, names);
        form.field(labels::RETRY_ROUTING_KEY, &mut route.routing_key);
        end_item(form, "retry route")
    });
    if form.pressed(labels::ADD_RETRY_ROUTE) {
        routes.push(routes.last().cloned().unwrap_or_default());
    }
}

fn read_delay(text: &str) -> Result<Rung, String> {
    let unclear = || {
        format!(
            "“{}” is not a delay. Write each like 500 ms, 10 s, 5 min or 2 h, with commas between them.",
            excerpt(text)
        )
    };
    let (number, unit) =
        text.split_at(text.find(|it: char| !it.is_ascii_digit() && it != '.').ok_or_else(unclear)?);
    let unit = unit.trim().to_lowercase();
    let (unit_ms, ..) = UNITS
        .into_iter()
        .find(|(_, word, others)| *word == unit || others.contains(&&*unit))
        .ok_or_else(unclear)?;
    let delay_ms = (number.parse::<f64>().map_err(|_| unclear())? * unit_ms as f64).round() as u64;
    if !(1..=limits::TIME_MS).contains(&delay_ms) {
        return Err(format!("A delay must be from 1 ms to a year, and {} is not.", excerpt(text)));
    }
    let (unit_ms, word, _) =
        UNITS.into_iter().find(|(ms, ..)| delay_ms.is_multiple_of(*ms)).ok_or_else(unclear)?;
    Ok(Rung { delay_ms, word: format!("{}{word}", delay_ms / unit_ms) })
}

/// The error is a sentence for the person who typed.
pub fn build(scenario: &mut Scenario, consumer: &str, delays: &str) -> Result<Ladder, String> {
    // The parking queue takes a route too.
    let most = limits::RETRY_ROUTES - 1;
    let delays: Vec<_> =
        delays.split([',', ';']).map(str::trim).filter(|it| !it.is_empty()).take(most + 1).collect();
    match delays.len() {
        0 => Err(format!("Enter the delays, such as {USUAL_DELAYS}.")),
        count if count > most => Err(format!("Enter at most {most} delays.")),
        _ => scenario
            .build_ladder(consumer, &delays.into_iter().map(read_delay).collect::<Result<Vec<_>, _>>()?),
    }
}

/// All that building the queues would do to the board. Empty if it has them already.
pub fn preview_retry_queues(
    before: &Scenario,
    consumer: &str,
    delays: &str,
) -> Result<Vec<Sentence>, String> {
    let mut after = before.clone();
    let ladder = build(&mut after, consumer, delays)?;
    let Some((old, new)) =
        before.consumer(consumer).zip(after.consumer(consumer)).filter(|_| after != *before)
    else {
        return Ok(Vec::new());
    };
    let mut lines = course(before, &ladder);
    lines.extend(replacements(before, &ladder, old, new));
    lines.extend(after.policies[before.policies.len()..].iter().map(|policy| {
        say("The new policy {name} keeps a shared policy from changing that queue.", &[&policy.name])
    }));
    lines.extend(ladder.limited.iter().map(|(queue, limit)| {
        say(
            "{name} is under a {code} limit, which can drop or refuse what it should hold.",
            &[queue, limit.policy_key()],
        )
    }));
    Ok(lines)
}

fn listed<'a>(names: impl IntoIterator<Item = &'a Name>) -> String {
    names.into_iter().map(|name| &**name).collect::<Vec<_>>().join(", ")
}

/// The way of a message that keeps failing.
fn course(before: &Scenario, ladder: &Ladder) -> Vec<Sentence> {
    let Ladder { source, delay_queues, .. } = ladder;
    let new = |queues: &[Name]| match queues.iter().filter(|it| before.queue(it).is_none()).count() {
        0 => "",
        count if count < queues.len() => " (some new)",
        _ => " (new)",
    };
    let waits = say("A failed message waits in {name}{}", &[&listed(delay_queues), new(delay_queues)]);
    let back = if delay_queues.len() > 1 { ", one per failure, and" } else { ", and" };
    let last = match &ladder.last_stop {
        LastStop::Parked(queue) => {
            say("If it fails again, it is parked in {name}{}.", &[queue, new(std::slice::from_ref(queue))])
        }
        LastStop::DeadLettered(queue) => {
            say("If it fails again, it is rejected, and {name} dead-letters it to {name}.", &[source, queue])
        }
    };
    vec![waits.and("{} returns to {name} alone.", &[back, source]), last]
}

/// The settings that give way.
fn replacements(before: &Scenario, ladder: &Ladder, old: &Consumer, new: &Consumer) -> Vec<Sentence> {
    let who = || Sentence::default().and_names(&Vec::from_iter(&ladder.consumers));
    let change = |label: &labels::Label, was: String, is: String| {
        let words = |value: &str| label.choices.iter().find(|it| it.0 == value).map_or("", |it| it.1);
        (was != is)
            .then(|| who().and(": {} changes from “{}” to “{}”.", &[label.text, words(&was), words(&is)]))
    };
    let mut lines =
        Vec::from_iter(change(labels::CONSUMER_ON_FAILURE, old.on_failure.show(), new.on_failure.show()));
    lines.extend(change(labels::CONSUMER_ACK, old.ack.show(), new.ack.show()));
    let dropped = old.retry_routes.iter().filter(|route| !new.retry_routes.contains(route));
    let dropped: Vec<_> = dropped.map(|route| route.first_stop().name).filter(|it| !it.is_empty()).collect();
    if !dropped.is_empty() {
        lines.push(say(
            "The retry routes to {name} are replaced. Their queues stay on the board.",
            &[&listed(&dropped)],
        ));
    }
    let dead_letters =
        settings_of(before, &ladder.source).is_some_and(|it| it.dead_letter_exchange.is_some());
    if dead_letters && old.on_failure == OnFailure::Reject && matches!(ladder.last_stop, LastStop::Parked(_))
    {
        lines.push(say(
            "Failed messages no longer go to the dead-letter exchange of {name}.",
            &[&ladder.source],
        ));
    }
    let others = before
        .consumers
        .iter()
        .filter(|it| it.queues.contains(&ladder.source) && !ladder.consumers.contains(&it.name));
    let others: Vec<_> =
        others.filter(|it| it.routes_in_use() != new.retry_routes).map(|it| &it.name).collect();
    if !others.is_empty() {
        lines.push(
            say("Not changed, though also reading {name}: ", &[&ladder.source])
                .and_names(&others)
                .and(".", &[]),
        );
    }
    lines
}
