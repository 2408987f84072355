//! The words for a lesson's moves, tasks and problems.

use super::programs::language_name;
use crate::lesson::{Move, Step, is_in_settling_menu, value_text, verb_word};
use crate::scenario::{Language, Problem};
use crate::sim::{Action, Verb};

/// A task that lists more moves than this is no longer read.
const MOST_MOVES_IN_TASK: usize = 8;

/// A verb as the editor lists it, such as `Ack twice`.
pub fn verb_label(verb: Verb) -> String {
    capitalised(&verb_word(verb).replace('-', " "))
}

fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// The button or menu item, as the board words it.
fn button_label(action: &Action) -> String {
    let label = match action.action {
        Verb::ConsumerCrash | Verb::PublisherCrash => "Crash".into(),
        Verb::ConsumerHang => "Hang".into(),
        Verb::ConsumerDisconnect => "Cut the network".into(),
        Verb::PublisherDisconnect => "Drop the connection".into(),
        Verb::WorkFails => "Fail the next work".into(),
        Verb::BrokerRestart => "Restart broker".into(),
        Verb::BrokerCrash => "Kill broker".into(),
        Verb::PowerCut => "Cut power".into(),
        Verb::ReplicaDown => "Stop a replica".into(),
        Verb::ReplicaUp => "Start a replica".into(),
        Verb::Run => "Run".into(),
        Verb::Get if action.requeue == Some(true) => "Get and requeue".into(),
        verb => verb_label(verb),
    };
    let requeue = if action.requeue == Some(false) { "without requeue" } else { "with requeue" };
    match action.action {
        _ if !is_in_settling_menu(action) => label,
        Verb::Ack => "Ack multiple".into(),
        Verb::Nack if action.multiple => format!("Nack multiple, {requeue}"),
        _ => format!("{label} {requeue}"),
    }
}

/// One move of a step, such as `Press Crash on worker`.
pub fn move_sentence(step: &Step, next: &Move) -> String {
    match next {
        Move::Do(action) if action.target.is_empty() => format!("Press {}", button_label(action)),
        Move::Do(action) => format!("Press {} on {}", button_label(action), action.target),
        Move::Set { path, to } => {
            let offered = step.settings.iter().filter(|setting| setting.path == *path).find_map(|setting| {
                Some((
                    setting.label.clone(),
                    setting.label_of(setting.values.iter().position(|it| it == to)?),
                ))
            });
            let (field, value) = offered.unwrap_or_else(|| (path.clone(), value_text(to)));
            format!("Set {field} to {value}")
        }
        Move::Edit(_) => "Edit the board".into(),
        Move::WaitMs(wait_ms) => format!("Wait {wait_ms} ms"),
    }
}

/// What a learner is asked to do where the author has written no task. It is plain text.
pub fn task_of_solution(step: &Step) -> String {
    if let Some((_, goal)) = step.program.as_ref().zip(step.goal.as_ref()) {
        let wanted: Vec<_> = goal.when.iter().map(ToString::to_string).collect();
        return format!("Change the code until {}, then press Test my code.", wanted.join(" and "));
    } else if step.is_fix() {
        return "Change the design so that every message gets done, then press Test my fix.".into();
    }
    let wanted = step.goal.iter().flat_map(|goal| &goal.when).filter(|it| it.is_about_the_design());
    let wanted: Vec<_> = wanted.map(ToString::to_string).collect();
    let sentence = |next: &Move| match next {
        Move::Edit(_) if !wanted.is_empty() => {
            format!("Edit the board until it {}", wanted.join(" and ").replace("field ", "has "))
        }
        _ => move_sentence(step, next),
    };
    let sentences: Vec<_> = step.solution.iter().filter(|next| !next.is_wait()).map(sentence).collect();
    let counted = |same: &[String]| match same {
        [press, _, ..] if press.starts_with("Press") => format!("{press} {} times.", same.len()),
        _ => format!("{}.", same[0]),
    };
    let mut task: Vec<_> = sentences.chunk_by(|one, other| one == other).map(counted).collect();
    if task.len() > MOST_MOVES_IN_TASK {
        task.truncate(MOST_MOVES_IN_TASK);
        task.push("Go on until the step is done.".into());
    }
    if task.is_empty() { "Run the board, and watch.".into() } else { task.join(" ") }
}

/// The step that a problem is in, from 0.
pub fn step_of(problem: &Problem) -> Option<usize> {
    problem.path.strip_prefix("steps[")?.split_once(']')?.0.parse().ok()
}

/// Names the place as the editor does, counting from one: `Step 2, answer 1: it is marked right, but …`.
pub fn problem_sentence(problem: &Problem) -> String {
    let part = |part: &str| {
        let numbered = part.strip_suffix(']').and_then(|part| part.split_once('['));
        let Some((list, Ok(index))) = numbered.map(|(list, index)| (list, index.parse::<usize>())) else {
            let language = Language::ALL.into_iter().find(|language| language.word() == part);
            return language.map_or_else(|| part.replace("scenario", "board"), |it| language_name(it).into());
        };
        let item = match list {
            "when" => "condition",
            "setup" => "setup move",
            "solution" => "solution move",
            "policies" => "policy",
            _ => list.trim_end_matches('s'),
        };
        format!("{item} {}", index + 1)
    };
    let place: Vec<_> = problem
        .path
        .split('.')
        .filter(|it| !matches!(*it, "" | "question" | "languages"))
        .map(part)
        .collect();
    let cause = problem.cause.trim_end_matches('.');
    let stop = if cause.ends_with('?') { "" } else { "." };
    match place.is_empty() {
        true => capitalised(&format!("{cause}{stop}")),
        false => capitalised(&format!("{}: {cause}{stop}", place.join(", "))),
    }
}
