//! What is said about an import, a review and an export, besides the sentences that they hold themselves.

use super::words::counted;
use crate::broker::{FieldValue, Version};
use crate::convert::definitions::{EXPORT_EFFECTS, Import, VirtualHost};
use crate::convert::review::{FindingGroup, Review, ReviewFinding, Severity, Upgrade};
use crate::scenario::{Scenario, excerpt};

/// What a review with no findings comes to.
pub fn no_findings(review: &Review) -> String {
    let notes = if review.notes.is_empty() {
        ""
    } else {
        " The notes say what it could not judge, or was amiss in the file."
    };
    format!(
        "Nothing looks wrong on the board. The review checks bindings, dead-letter and alternate exchanges, cycles, \
         retry routes, length and delivery limits, expiring queues, retention, settings that RabbitMQ ignores, and hidden policies.{notes}"
    )
}

pub fn upgrade_summary(upgrade: &Upgrade, version: Version) -> String {
    let refusals = upgrade.changes.iter().filter(|change| change.kind.is_refusal());
    let verdict = match (refusals.map(|change| change.cases.len() as u64).sum(), upgrade.changes.is_empty()) {
        (_, true) => "Nothing on it behaves differently between 4.2 and 4.3.".into(),
        _ if version == Version::V4_3 => "This is where it would behave differently on 4.2.".into(),
        (0, _) => "Version 4.3 accepts it as it is, and behaves differently in these ways.".into(),
        (refused, _) => format!("Version 4.3 refuses {} of it.", counted(refused, "part")),
    };
    format!("This board is on RabbitMQ {version}. {verdict}")
}

pub fn host_size(host: &VirtualHost) -> String {
    format!("{}, {}", counted(host.queues.into(), "queue"), counted(host.exchanges.into(), "exchange"))
}

/// What an import brought, and the first thing that is wrong with its file.
pub fn import_summary(import: &Import) -> String {
    let Scenario { queues, exchanges, .. } = &import.scenario;
    let queues = counted(queues.iter().filter(|it| !it.missing).count() as u64, "queue");
    let exchanges = counted(exchanges.iter().filter(|it| !it.missing).count() as u64, "exchange");
    // The note that names the other virtual hosts is no news to someone who has just chosen among them.
    let notes = match import.notes.len() - usize::from(import.vhosts.len() > 1) {
        0 => String::new(),
        count => format!(", with {}", counted(count as u64, "note")),
    };
    let warning = match &import.warnings[..] {
        [] => String::new(),
        [only] => format!(" {only}"),
        [first, rest @ ..] => {
            format!(" {first} The notes have {}.", counted(rest.len() as u64, "more warning"))
        }
    };
    format!("Imported {queues} and {exchanges}{notes}.{warning}")
}

pub fn severity_label(severity: Severity) -> &'static str {
    match severity {
        Severity::Refusal => "RabbitMQ refuses it",
        Severity::Loss => "Loses messages",
        Severity::Risk => "Risk",
        Severity::Notice => "May be meant",
    }
}

/// Each group that has findings with the text in them, with the indices of those findings.
pub fn groups_matching<'a>(review: &'a Review, text: &str) -> Vec<(&'a FindingGroup, Vec<usize>)> {
    let wanted = text.trim().to_lowercase();
    let has = |text: &str| wanted.is_empty() || text.to_lowercase().contains(&wanted);
    let members = |group: &'a FindingGroup| {
        let indices = group.first..group.first + group.count;
        let is_wanted = |finding: &ReviewFinding| {
            has(&group.title)
                || has(&finding.text)
                || has(&finding.node.name)
                || finding.others.iter().any(|it| has(&it.name))
        };
        (group, indices.filter(|&index| is_wanted(&review.findings[index])).collect::<Vec<_>>())
    };
    review.groups.iter().map(members).filter(|(_, findings)| !findings.is_empty()).collect()
}

/// What importing the board's export does to a broker.
pub fn export_effects(scenario: &Scenario) -> Vec<&'static str> {
    let has_number = |value: &FieldValue| matches!(value, FieldValue::Int(_) | FieldValue::Float(_));
    let may_repeat = scenario.bindings.iter().any(|binding| binding.arguments.values().any(has_number));
    let repeat = "A file cannot say how wide a number is, so a binding with a number in its arguments may be added \
                  a second time. That routes no message twice.";
    EXPORT_EFFECTS.into_iter().chain(may_repeat.then_some(repeat)).collect()
}

/// The file's title, and the virtual host if the file has several.
pub fn import_title(file_title: &str, import: &Import) -> String {
    match import.vhosts.len() {
        ..=1 => file_title.into(),
        _ => format!("{file_title}: {}", excerpt(&import.scenario.vhost)),
    }
}
