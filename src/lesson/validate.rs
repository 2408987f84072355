//! What a lesson must be before it is played, and the limits on it.

use super::{CLIENTS, Condition, Exercise, Lesson, Move, Step};
use crate::scenario::Problem;

const MAX_ID_BYTES: usize = 64;
const MAX_TITLE_BYTES: usize = 200;
const MAX_LANGUAGE_BYTES: usize = 35;
const MAX_TEXT_BYTES: usize = 10_000;
pub const MAX_STEPS: usize = 50;
/// For each list in a step: answers, hints, conditions, settings and their values.
pub const MAX_CHOICES: usize = 20;
/// For a starter or a solution.
const MAX_SOURCE_BYTES: usize = 50_000;
const MAX_RUN_MS: u64 = 3_600_000;
const MAX_MOVES: usize = 1000;
/// Each `set` or `edit` move, and each value of a setting, rebuilds the board.
const MAX_REDESIGNS: usize = 100;

fn require(holds: bool, path: &str, cause: &str) -> Result<(), Problem> {
    holds.then_some(()).ok_or_else(|| Problem::new(path, cause))
}

fn at_most(count: usize, limit: usize, path: &str, things: &str) -> Result<(), Problem> {
    require(count <= limit, path, &format!("there are {count} {things}, and the limit is {limit}"))
}

fn readable(conditions: &[Condition], path: &str) -> Result<(), Problem> {
    for (index, condition) in conditions.iter().enumerate() {
        if let Condition::Unreadable { cause, .. } = condition {
            return Err(Problem::new(format!("{path}[{index}]"), cause));
        }
    }
    Ok(())
}

/// Whether it has the shape of a BCP 47 tag. No list of languages is consulted.
fn is_language_tag(tag: &str) -> bool {
    let (language, subtags) = tag.split_once('-').map_or((tag, None), |(first, rest)| (first, Some(rest)));
    let is_subtag = |it: &str| (1..=8).contains(&it.len()) && it.bytes().all(|it| it.is_ascii_alphanumeric());
    tag.len() <= MAX_LANGUAGE_BYTES
        && (2..=3).contains(&language.len())
        && language.bytes().all(|letter| letter.is_ascii_alphabetic())
        && subtags.is_none_or(|subtags| subtags.split('-').all(is_subtag))
}

impl Lesson {
    pub fn validate(&self) -> Result<(), Problem> {
        let is_plain = self.id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte));
        require(is_plain && !self.id.is_empty(), "id", "use letters, digits, \"-\", \"_\" and \".\"")?;
        at_most(self.id.len(), MAX_ID_BYTES, "id", "letters")?;
        require(!self.title.trim().is_empty(), "title", "a lesson needs a title")?;
        at_most(self.title.len(), MAX_TITLE_BYTES, "title", "bytes")?;
        let cause = "use a language tag, such as \"de\" or \"pt-BR\"";
        require(self.language.is_empty() || is_language_tag(&self.language), "language", cause)?;
        at_most(self.summary.len(), MAX_TEXT_BYTES, "summary", "bytes")?;
        for (client, code) in &self.code {
            let path = format!("code.{client}");
            require(CLIENTS.contains(&client.as_str()), &path, "use pika, php-amqplib or amqplib")?;
            at_most(code.len(), MAX_TEXT_BYTES, &path, "bytes")?;
        }
        require(!self.steps.is_empty(), "steps", "a lesson needs a step")?;
        at_most(self.steps.len(), MAX_STEPS, "steps", "steps")?;
        let moves = || self.steps.iter().flat_map(|step| step.setup.iter().chain(&step.solution));
        at_most(moves().count(), MAX_MOVES, "steps", "moves")?;
        let redesigns = moves().filter(|next| next.redesigns()).count();
        at_most(redesigns, MAX_REDESIGNS, "steps", "set and edit moves")?;
        self.scenario.validate().map_err(|problem| problem.within("scenario"))?;
        for (index, step) in self.steps.iter().enumerate() {
            step.validate().map_err(|problem| problem.within(&format!("steps[{index}]")))?;
        }
        Ok(())
    }
}

impl Step {
    fn validate(&self) -> Result<(), Problem> {
        at_most(self.texts().iter().map(|text| text.len()).sum(), MAX_TEXT_BYTES, "", "bytes of text")?;
        at_most(self.hints.len(), MAX_CHOICES, "hints", "hints")?;
        at_most(self.settings.len(), MAX_CHOICES, "settings", "settings")?;
        let values = self.settings.iter().map(|setting| setting.values.len()).sum();
        at_most(values, MAX_REDESIGNS, "settings", "values in all")?;
        if let Some(scenario) = &self.scenario {
            scenario.validate().map_err(|problem| problem.within("scenario"))?;
        }
        if let Some(question) = &self.question {
            let (answers, path) = (&question.answers, "question.answers");
            require(answers.len() >= 2, path, "a question needs two answers or more")?;
            require(answers.iter().any(|answer| answer.right), path, "no answer is marked right")?;
            require(answers.iter().all(|answer| !answer.text.trim().is_empty()), path, "an answer is empty")?;
            at_most(answers.len(), MAX_CHOICES, path, "answers")?;
            for (index, answer) in answers.iter().enumerate() {
                readable(&answer.claim, &format!("{path}[{index}].claim"))?;
                at_most(answer.claim.len(), MAX_CHOICES, path, "conditions in a claim")?;
            }
        }
        if let Some(exercise) = &self.program {
            self.validate_program(exercise)?;
        }
        if let Some(goal) = &self.goal {
            require(goal.check.is_some() || !goal.when.is_empty(), "goal", "it needs \"when\" or \"check\"")?;
            require(goal.check.is_some() || !goal.once, "goal.once", "it needs \"check\"")?;
            readable(&goal.when, "goal.when")?;
            at_most(goal.when.len(), MAX_CHOICES, "goal.when", "conditions")?;
        }
        for (index, setting) in self.settings.iter().enumerate() {
            let path = format!("settings[{index}]");
            require(!setting.label.trim().is_empty(), &path, "a setting needs a label")?;
            require(setting.values.len() >= 2, &path, "a setting needs two values or more")?;
            at_most(setting.values.len(), MAX_CHOICES, &path, "values")?;
            let labelled = setting.labels.is_empty() || setting.labels.len() == setting.values.len();
            require(labelled, &path, "give one label for each value, or none")?;
        }
        Ok(())
    }

    fn validate_program(&self, exercise: &Exercise) -> Result<(), Problem> {
        require(!exercise.name.is_empty(), "program.name", "name a program on the board")?;
        require(!exercise.languages.is_empty(), "program.languages", "offer it in at least one language")?;
        let cause = format!("must be from 1 to {MAX_RUN_MS}");
        require((1..=MAX_RUN_MS).contains(&exercise.run_ms), "program.run_ms", &cause)?;
        for (language, variant) in &exercise.languages {
            let path = |field| format!("program.languages.{}.{field}", language.word());
            at_most(variant.starter.len(), MAX_SOURCE_BYTES, &path("starter"), "bytes")?;
            at_most(variant.solution.len(), MAX_SOURCE_BYTES, &path("solution"), "bytes")?;
        }
        // The checker alone would pass a publisher that publishes nothing.
        let has_conditions = self.goal.as_ref().is_some_and(|goal| !goal.when.is_empty());
        require(has_conditions, "goal", "a program needs a condition to meet, such as done = 3")?;
        let code_alone = "in a step with a program, the learner changes the code and nothing else";
        require(self.solution.is_empty(), "solution", code_alone)?;
        require(self.settings.is_empty(), "settings", code_alone)?;
        require(!self.edit, "edit", code_alone)?;
        let cause = "a program runs from time 0, so its step's setup can change only the design";
        require(self.setup.iter().all(Move::redesigns), "setup", cause)
    }
}
