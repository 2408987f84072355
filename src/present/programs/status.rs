//! How a program stands, in a few words and, when something is wrong, in a sentence.

use super::{language_name, library_name};
use crate::broker::{Close, Millis, TRANSIENT_SHARED_QUEUES};
use crate::present::line_marks::{LineMark, MarkKind, line_after_edit};
use crate::present::narration::{Tone, explain_error};
use crate::present::words::{duration, grouped};
use crate::scenario::{Language, Program};
use crate::sim::process::Why;
use crate::sim::{ProgramState, ProgramView};

/// Why the run stands still at this program's turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holdup {
    /// Its code came from elsewhere, and the reader has not run it.
    Unasked,
    /// Its runtime is being downloaded, and then started.
    Loading { percent: u8 },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Status {
    /// Such as "waiting at line 12".
    pub words: String,
    pub tone: Tone,
    pub explanation: Option<String>,
    /// It declared a queue that RabbitMQ 4.2 would have accepted.
    pub needs_4_2: bool,
}

/// Whether its process was started with other code, arguments or marker than its card has now.
pub fn is_outdated(program: &Program, view: &ProgramView) -> bool {
    view.state.is_alive() && view.code.as_ref().is_some_and(|code| **code != program.code())
}

/// One or two words for a program that has not ended well, or has lost touch.
pub fn ailment(view: &ProgramView) -> Option<&'static str> {
    match view.state {
        ProgramState::Crashed { .. } => Some("crashed"),
        ProgramState::Stopped { .. } => Some("stopped"),
        ProgramState::Exited { code, .. } => (code != 0).then_some("failed"),
        _ => view.is_cut_off.then_some("cut off"),
    }
}

pub fn at_line(line: Option<u32>) -> String {
    line.map_or_else(String::new, |line| format!(" at line {line}"))
}

/// The line of its card's text at which it stands or ended. That text may have been edited since it started.
pub fn line_now(program: &Program, view: &ProgramView) -> Option<u32> {
    line_after_edit(&view.code.as_ref()?.source, &program.source, view.state.line()?)
}

impl Status {
    pub fn of(program: &Program, view: &ProgramView, holdup: Option<Holdup>, now: Millis) -> Self {
        let language = view.code.as_ref().map_or(program.language, |code| code.language);
        let (name, at) = (language_name(language), at_line(line_now(program, view)));
        let (tone, words) = match (holdup, &view.state) {
            (Some(Holdup::Unasked), _) => (Tone::Warn, "needs your go-ahead".into()),
            (Some(Holdup::Loading { percent: 100.. }), _) => (Tone::Plain, format!("starting {name}…")),
            (Some(Holdup::Loading { percent }), _) => (Tone::Plain, format!("loading {name}, {percent}%")),
            (_, ProgramState::Idle) => (Tone::Plain, "not started".into()),
            (_, ProgramState::Running { .. } | ProgramState::Waiting { .. }) if view.is_cut_off => {
                (Tone::Bad, format!("cut off{at}"))
            }
            (_, ProgramState::Running { .. }) => (Tone::Plain, "running".into()),
            (_, ProgramState::Waiting { .. }) => (Tone::Plain, format!("waiting{at}")),
            (_, ProgramState::Exited { code, .. }) => {
                (if *code == 0 { Tone::Good } else { Tone::Bad }, format!("exited with code {code}"))
            }
            (_, ProgramState::Crashed { .. }) => (Tone::Bad, format!("crashed{at}")),
            (_, ProgramState::Stopped { .. }) => (Tone::Bad, format!("stopped{at}")),
        };
        let ending = match &view.state {
            ProgramState::Stopped { why, detail, .. } => {
                Some(why_stopped(*why, detail.as_deref(), Some(language)))
            }
            ProgramState::Exited { error: Some(_), .. } if view.error.is_none() && !at.is_empty() => {
                Some(format!("It failed{at}."))
            }
            _ => None,
        };
        let needs_4_2 = view.error.as_ref().is_some_and(|it| it.reply_text.contains(TRANSIENT_SHARED_QUEUES));
        let refusal = view.error.as_ref().map(|Close { reply_code, reply_text, .. }| match needs_4_2 {
            // Its text is long, and does not say what is wrong with the queue.
            true => explain_error(reply_text).into(),
            false => format!("The broker answered {reply_code} {reply_text}. {}", explain_error(reply_text)),
        });
        let returns = view.back_at.map(|at| format!("It returns in {}.", duration(at.since(now))));
        let sentences: Vec<_> = ending.or(refusal).into_iter().chain(returns).collect();
        Self { words, tone, explanation: (!sentences.is_empty()).then(|| sentences.join(" ")), needs_4_2 }
    }
}

/// One sentence.
pub fn why_stopped(why: Why, detail: Option<&str>, language: Option<Language>) -> String {
    let detail = detail.unwrap_or_default();
    let sentence = match (why, detail) {
        (Why::Busy, _) => {
            "It ran for too long without sleeping or waiting for the broker, as an endless loop does."
        }
        (Why::Output, _) => "It printed or sent too much output without a pause, as an endless loop does.",
        (Why::Memory, _) => "It ran out of the memory that programs may use here.",
        (Why::Diverged, _) => {
            "It behaved differently when started again with the same input, so press Run to begin afresh."
        }
        (Why::Transcript, _) => {
            "This run has recorded as much of its programs as it can, so press Reset to make room."
        }
        (Why::Unsupported, "threads") => {
            "Threads do not work here, so give each thread’s work to a program of its own."
        }
        (Why::Unsupported, "input") => "There is no keyboard input here, so pass what it needs as arguments.",
        (Why::Unsupported, "processes") => {
            "A program cannot start other processes here, so give each one a card."
        }
        (Why::Unsupported, "tls") => {
            "TLS does not work here, so connect to localhost on port 5672 without it."
        }
        (Why::Unsupported, "listening") => {
            "A program cannot listen on a port here: its only network is the broker."
        }
        (Why::Unsupported, "network") => {
            "A program cannot reach other servers here: its only network is the broker."
        }
        (Why::Unsupported, _) => {
            let library = language.map_or("the RabbitMQ client", library_name);
            return match detail.strip_prefix("package ") {
                Some(package) => format!(
                    "The package {package} is not here: only {library} and the language’s own basics are."
                ),
                None => format!("It uses something that does not work here ({detail})."),
            };
        }
        (Why::Unavailable, "jspi") => {
            "This browser lacks WebAssembly’s JSPI, which this language needs: use Chrome 137, Firefox 153, Safari 27 or later."
        }
        (Why::Unavailable, "one-file") => {
            "The one-file build of Warren cannot run programs, so open this board on Warren’s site."
        }
        (Why::Unavailable, "") => "Its runtime could not be loaded, so press Run to try again.",
        (Why::Unavailable, _) => {
            return format!("Its runtime could not be loaded ({detail}), so press Run to try again.");
        }
    };
    sentence.into()
}

/// "3 published · 2 done", without the counts that are 0.
pub fn counts(view: &ProgramView) -> String {
    let counts = [
        (view.published, "published"),
        (view.unconfirmed, "unconfirmed"),
        (view.held_count, "held"),
        (view.done, "done"),
    ];
    let parts = counts
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, word)| format!("{} {word}", grouped(*count)));
    parts.collect::<Vec<_>>().join(" · ")
}

/// Marks the line at which it stands or ended.
pub fn state_mark(program: &Program, view: &ProgramView) -> Option<LineMark> {
    let (kind, note) = match &view.state {
        ProgramState::Idle => return None,
        ProgramState::Running { .. } => (MarkKind::Waiting, "is here".into()),
        ProgramState::Waiting { .. } => (MarkKind::Waiting, "waits here".into()),
        ProgramState::Crashed { .. } => (MarkKind::Cause, "crashed here".into()),
        ProgramState::Exited { error, .. } => (MarkKind::Error, error.as_ref()?.message.to_string()),
        ProgramState::Stopped { why, detail, .. } => {
            (MarkKind::Error, why_stopped(*why, detail.as_deref(), Some(program.language)))
        }
    };
    Some(LineMark { line: line_now(program, view)?, kind, note })
}
