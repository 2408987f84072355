//! What is said of programs, and how one comes to have a card.

mod arguments;
mod recognise;
mod starters;

pub use arguments::{join_arguments, split_arguments};
pub use recognise::{program_in_file, program_in_paste};
pub use starters::{Role, starter};

use crate::scenario::Language;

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
