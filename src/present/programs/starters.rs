//! The programs that a new card begins with.

use crate::scenario::{Language, Program};

const OWN_QUEUE: &str = "'tasks'";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Sender,
    Worker,
}

impl Role {
    pub fn word(self) -> &'static str {
        match self {
            Self::Sender => "sender",
            Self::Worker => "worker",
        }
    }
}

/// It declares a queue of its own, unless it is given one of the board's. Declaring that could contradict it.
pub fn starter(language: Language, role: Role, queue: Option<&str>) -> Program {
    let source = source(language, role, queue).into();
    let work_marker = if role == Role::Worker { "Done" } else { "" }.into();
    Program { name: role.word().into(), language, source, work_marker, ..Program::default() }
}

fn source(language: Language, role: Role, queue: Option<&str>) -> String {
    let source = match (language, role) {
        (Language::Python, Role::Sender) => include_str!("templates/sender.py"),
        (Language::Python, Role::Worker) => include_str!("templates/worker.py"),
        (Language::Php, Role::Sender) => include_str!("templates/sender.php"),
        (Language::Php, Role::Worker) => include_str!("templates/worker.php"),
        (Language::Javascript, Role::Sender) => include_str!("templates/sender.js"),
        (Language::Javascript, Role::Worker) => include_str!("templates/worker.js"),
    };
    let Some(queue) = queue.filter(|queue| !queue.contains(char::is_control)) else { return source.into() };
    // All three languages read these two escapes between single quotes.
    let literal = format!("'{}'", queue.replace('\\', "\\\\").replace('\'', "\\'"));
    let lines = source
        .split_inclusive('\n')
        .filter(|line| !line.contains("queue_declare") && !line.contains("assertQueue"));
    lines.map(|line| line.replace(OWN_QUEUE, &literal)).collect()
}
