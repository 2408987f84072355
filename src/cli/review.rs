//! `warren review`: what the Review dialog says, for each virtual host.

use serde_json::{Value, json};

use super::{Design, Said, Status};
use crate::broker::Version;
use crate::convert::review::{self, Review, Severity, Shown, Upgrade, show};
use crate::present::review::{no_findings, severity_label, upgrade_summary};
use crate::present::words::counted;
use crate::scenario::{Link, Problem, Scenario};

/// Staging a finding surveys the whole topology again, so only the first few of each cause get a link.
const LINKS_PER_CAUSE: usize = 3;

pub(super) fn review(designs: &[Design], fail_on: Severity, site: &str) -> Result<Said, Problem> {
    let (mut status, mut lines, mut hosts, mut all) = (Status::Clean, Vec::new(), Vec::new(), Vec::new());
    for design in designs {
        let (scenario, import) = match design {
            Design::Board(scenario) => (&**scenario, None),
            Design::Host(import) => (&import.scenario, Some(import)),
        };
        let (vhost, warnings) = (import.map(|it| &it.vhost), import.map_or(&[][..], |it| &it.warnings));
        let review = review::review(scenario)?;
        lines.extend(vhost.map(|vhost| format!("Virtual host {vhost}")));
        lines.extend(warnings.iter().map(|warning| format!("Warning: {warning}")));
        let findings = tell(&mut lines, scenario, &review, site);
        all.extend(findings.into_iter().map(|mut finding| {
            finding["vhost"] = json!(vhost);
            finding
        }));
        let notes = import.map_or(&review.notes, |it| &it.notes);
        lines
            .extend(notes.iter().filter(|note| !warnings.contains(note)).map(|note| format!("Note: {note}")));
        if scenario.rabbitmq == Version::V4_2 && !review.upgrade.changes.is_empty() {
            tell_upgrade(&mut lines, scenario, &review.upgrade, site);
        }
        lines.push(String::new());
        hosts.push(json!({ "vhost": vhost, "warnings": warnings, "notes": notes, "rabbitmq": scenario.rabbitmq, "upgrade": review.upgrade }));
        // A file that is faulty or incomplete may hide a finding.
        status = status.max(match review.findings.iter().any(|finding| finding.severity <= fail_on) {
            true => Status::Findings,
            false if warnings.is_empty() => Status::Clean,
            false => Status::CouldNotTell,
        });
    }
    lines.push(match status {
        Status::CouldNotTell => "Could not tell whether all is well: see the warnings about the file.".into(),
        _ => format!("{}.", counted(all.len() as u64, "finding")),
    });
    Ok(Said { status, lines, json: json!({ "findings": all, "hosts": hosts }) })
}

/// Adds the lines for one topology's findings, and gives their JSON.
fn tell(lines: &mut Vec<String>, scenario: &Scenario, review: &Review, site: &str) -> Vec<Value> {
    lines.extend(review.findings.is_empty().then(|| no_findings(review)));
    let mut entries = Vec::new();
    for group in &review.groups {
        lines.push(format!("{}: {} ({})", severity_label(group.severity), group.title, group.count));
        lines.push(format!("  {}", group.advice));
        for (index, finding) in review.findings.iter().enumerate().skip(group.first).take(group.count) {
            lines.push(format!("  - {}: {}", finding.node, finding.text));
            let link = (index < group.first + LINKS_PER_CAUSE)
                .then(|| link(scenario, Shown::Finding(index), site))
                .flatten();
            lines.extend(link.iter().map(|link| format!("    Watch it: {link}")));
            let mut entry = json!(finding);
            (entry["advice"], entry["link"]) = (json!(group.advice), json!(link));
            entries.push(entry);
        }
    }
    entries
}

/// These are no findings, since the board is not on 4.3. What it would refuse is listed in full.
fn tell_upgrade(lines: &mut Vec<String>, scenario: &Scenario, upgrade: &Upgrade, site: &str) {
    lines.push(format!("What changes on 4.3? {}", upgrade_summary(upgrade, scenario.rabbitmq)));
    for change in &upgrade.changes {
        lines.push(format!("  {} ({}). {}", change.title, change.cases.len(), change.text));
        for case in change.cases.iter().filter(|_| change.kind.is_refusal()) {
            let node = case.node.as_ref().map(ToString::to_string).unwrap_or_default();
            lines.push(format!("    * {}", [&*node, &*case.detail].join(". ").trim_matches([' ', '.'])));
        }
        let shown = Shown::Change { kind: change.kind, case: 0, rabbitmq: Version::V4_3 };
        lines.extend(link(scenario, shown, site).map(|link| format!("    On 4.3: {link}")));
    }
    lines.extend(upgrade.remarks.iter().map(|remark| format!("  {remark}")));
}

fn link(scenario: &Scenario, shown: Shown, site: &str) -> Option<String> {
    let staged = show(scenario, shown).ok()?.scenario;
    Some(format!("{site}{}", Link::Scenario { scenario: staged.to_json(), run: None }.encode().ok()?))
}
