//! What is said of programs, and how one comes to have a card.

mod arguments;
mod recognise;
mod starters;
mod status;

pub use arguments::{join_arguments, split_arguments};
pub use recognise::{program_in_file, program_in_paste};
pub use starters::{Role, starter};
pub use status::{Holdup, Status, ailment, at_line, counts, is_outdated, state_mark, why_stopped};

use std::rc::Rc;

use crate::broker::Millis;
use crate::scenario::{Code, Language};
use crate::sim::{Timeline, Verb};

/// What a program was running at a time, which may be neither its card's text nor what it runs now.
pub fn code_at(timeline: &Timeline, program: &str, at: Millis) -> Option<Rc<Code>> {
    let moves =
        timeline.moves_made().iter().chain(timeline.later_moves()).take_while(|made| made.at_ms <= at.0);
    let runs =
        moves.filter_map(|made| made.action()).filter(|it| it.action == Verb::Run && *it.target == *program);
    runs.last().and_then(|run| run.code.clone()).or_else(|| timeline.world().program(program)?.code)
}

pub fn language_name(language: Language) -> &'static str {
    match language {
        Language::Python => "Python",
        Language::Php => "PHP",
        Language::Javascript => "JavaScript",
    }
}

pub fn library_name(language: Language) -> &'static str {
    match language {
        Language::Python => "pika",
        Language::Php => "php-amqplib",
        Language::Javascript => "amqplib",
    }
}

pub const NO_MARKER: &str = "Warren sees that work is done when the code prints its work marker, such as “Done”. This program \
                             has none, so its ack counts instead, even one that comes too early. Settings can name one.";
