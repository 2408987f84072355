//! `warren check`: what the dialog "Can it lose a message?" says.

use std::rc::Rc;

use serde::Deserialize;
use serde_json::json;

use super::{Design, Said, Status};
use crate::check::{self, Bounds, Finding, try_cures};
use crate::present::findings::{CureView, Found, Inquiry, Verdict, finding_words};
use crate::scenario::Problem;

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CheckOptions {
    pub cures: bool,
    /// Findings that are printed, but do not count towards the exit code.
    pub allow: Vec<Finding>,
}

pub(super) fn check(
    design: &Design,
    bounds: Bounds,
    options: &CheckOptions,
    site: &str,
) -> Result<Said, Problem> {
    bounds.validate().map_err(|problem| problem.within("command.check.bounds"))?;
    let mut inquiry = Inquiry::new(Rc::new(design.scenario().clone()), bounds);
    if !inquiry.has_jobs() {
        let why = "Could not tell: the file has no publisher, so there are no jobs to follow. Add publishers and \
                   consumers in the playground, or use \"warren review\" for a topology alone.";
        return Ok(Said {
            status: Status::CouldNotTell,
            lines: vec![why.into()],
            json: json!({ "summary": why }),
        });
    }
    inquiry.take_report(check::check(&inquiry.scenario, &inquiry.bounds, &mut drop)?, true);
    while let Some((finding, run)) =
        inquiry.curing().filter(|_| options.cures).map(|it| (it.finding, it.run.clone()))
    {
        let attempts = try_cures(&inquiry.scenario, &inquiry.bounds, finding, Some(run), &mut |_, _| {})?;
        inquiry.found_mut(finding).expect("it is being cured").take_attempts(attempts);
    }
    let summary = inquiry.halted.clone().unwrap_or_else(|| inquiry.extent());
    let mut said = Said { status: Status::Clean, lines: Vec::new(), json: json!(inquiry.report) };
    (said.json["summary"], said.json["bounds"]) = (json!(summary), json!(inquiry.bounds));
    said.json["findings"] = json!([]);
    for finding in inquiry.bounds.findings() {
        let status = tell(&mut said, &inquiry, finding, options, site);
        if !options.allow.contains(&finding) {
            said.status = said.status.max(status);
        }
    }
    said.lines.extend([String::new(), summary]);
    if !options.cures && inquiry.curing().is_some() {
        said.lines.push("Add --cures to look for settings that remove what was found.".into());
    }
    Ok(said)
}

fn tell(said: &mut Said, inquiry: &Inquiry, finding: Finding, options: &CheckOptions, site: &str) -> Status {
    let (verdict, (title, meaning)) = (inquiry.verdict(finding), finding_words(finding));
    let allowed = if options.allow.contains(&finding) { " (allowed)" } else { "" };
    said.lines.push(format!("{title}: {}{allowed}", verdict.words()));
    match verdict {
        Verdict::None => Status::Clean,
        Verdict::Searching => Status::CouldNotTell,
        Verdict::CouldNotTell { why, what_to_try } => {
            said.lines.push(format!("  {why} {what_to_try}"));
            Status::CouldNotTell
        }
        Verdict::Found(found) => {
            let story: Vec<_> = found.story.iter().map(|line| line.sentence.text()).collect();
            let link = found.link(&inquiry.scenario).map(|fragment| format!("{site}{fragment}"));
            if let Some(elsewhere) = found.see_instead() {
                said.lines.push(format!("  {elsewhere}"));
            } else {
                said.lines.push(format!("  {meaning}"));
                said.lines.extend(story.iter().map(|sentence| format!("  - {sentence}")));
                said.lines.push(match &link {
                    Ok(link) => format!("  Watch it: {link}"),
                    Err(error) => format!("  There is no link to this run. {error}"),
                });
                if options.cures {
                    tell_cures(&mut said.lines, inquiry, found);
                }
            }
            let cures = options.cures.then_some(&found.cures);
            let entry = json!({ "finding": finding, "story": story, "link": link.ok(), "cures": cures });
            said.json["findings"].as_array_mut().expect("it is a list").push(entry);
            Status::Findings
        }
    }
}

fn tell_cures(lines: &mut Vec<String>, inquiry: &Inquiry, found: &Found) {
    for view in found.cures.iter().map(|cure| CureView::new(inquiry, found.finding, cure)) {
        let heading = if view.is_proven { "What removes it" } else { "What might remove it" };
        lines.push(format!("  {heading}: {}", view.words.text()));
        for difference in &view.differences {
            let replaced = if difference.replaces { " (replaced)" } else { "" };
            lines.push(format!("    * {}{replaced}", difference.sentence.text()));
        }
        lines.extend(view.cautions.iter().chain([&view.proof]).map(|it| format!("    {}", it.text())));
    }
    lines.extend(found.cures_note(false).map(|note| format!("  {note}")));
}
