//! Lessons as data: steps, questions and goals, how they are played, written and proved.

mod answers;
mod condition;
mod controls;
mod design;
mod document;
mod exercise;
mod goal;
mod judge;
mod measure;
mod play;
mod program_proof;
mod progress;
mod proof;
mod prose;
mod record;
mod revise;
mod rules;
mod setting;
mod trial;
mod validate;

pub use answers::{AnsweredQuestion, Answers, MOST_ATTEMPTS};
pub use condition::{Comparison, Condition};
pub use controls::{is_in_settling_menu, target_kinds, verb_named, verb_word};
pub use document::{
    Answer, CLIENTS, Goal, LESSON_VERSION, Lesson, Move, MoveList, Question, Setting, Step, VERSION_FIELD,
    is_lesson,
};
pub use exercise::{Exercise, Given, Variant};
pub use judge::{Grade, Verdict, judge, judge_with};
pub use measure::Measure;
pub use play::{MAX_SIMULATION_STEPS, Rehearsal};
pub use progress::Progress;
pub use proof::{prove, prove_with};
pub use prose::{TAGS, is_safe_address, render, render_all};
pub use record::{Recording, record};
pub use setting::{parse_value, value_text, with_value};
pub use trial::start_programs;
pub use validate::{MAX_CHOICES, MAX_STEPS};

/// The id of the built-in lesson that starts the course.
pub const FIRST_LESSON: &str = "why-a-queue";
