//! Proving a step with a program, by running its starter and its solution in every language.

use super::proof::{mismarked_answers, unknown_cards};
use super::trial::Trial;
use super::{Exercise, Goal, Grade, Step, Variant};
use crate::scenario::{Language, Problem, Scenario};
use crate::sim::Processes;

pub(super) async fn prove_program(
    step: &Step,
    board: &Scenario,
    processes: &mut Processes,
) -> Result<Vec<Problem>, Problem> {
    let (Some(exercise), Some(goal)) = (&step.program, &step.goal) else { return Ok(Vec::new()) };
    let mut proof = Proof { step, exercise, goal, board, processes, problems: unknown_cards(step, board) };
    for (language, variant) in &exercise.languages {
        proof.try_variant(*language, variant).await?;
    }
    Ok(proof.problems)
}

struct Proof<'a> {
    step: &'a Step,
    exercise: &'a Exercise,
    goal: &'a Goal,
    board: &'a Scenario,
    processes: &'a mut Processes,
    problems: Vec<Problem>,
}

impl<'a> Proof<'a> {
    async fn run(&mut self, language: Language, source: &str) -> Result<Trial<'a>, Problem> {
        let design = self.exercise.board_with(self.board, language, &source.into())?;
        Trial::run(self.exercise, &design, self.processes).await
    }

    fn note(&mut self, language: Language, field: &str, cause: String) {
        self.problems.push(Problem::new(format!("program.languages.{}{field}", language.word()), cause));
    }

    async fn try_variant(&mut self, language: Language, variant: &Variant) -> Result<(), Problem> {
        let idle = self.run(language, "").await?;
        if let Some(doubt) = idle.doubt() {
            self.note(language, "", format!("it has not been checked. {doubt}"));
            return Ok(());
        }
        let too_easy = Problem::new("goal", "it is met by a program that does nothing");
        if !self.problems.contains(&too_easy)
            && idle.verdict(self.goal, self.processes).await?.grade != Grade::Failed
        {
            self.problems.push(too_easy);
        }

        let starter = self.run(language, &variant.starter).await?;
        let verdict = starter.verdict(self.goal, self.processes).await?;
        match verdict.grade {
            Grade::Failed => {}
            Grade::Passed => self.note(language, ".starter", "it already meets the goal".into()),
            Grade::Unknown => {
                self.note(language, ".starter", format!("it may meet the goal. {}", verdict.reason))
            }
        }
        for Problem { path, cause, .. } in mismarked_answers(self.step, starter.timeline()) {
            self.problems.push(Problem::new(path, format!("with the {} starter, {cause}", language.word())));
        }

        let solution = self.run(language, &variant.solution).await?;
        let verdict = solution.verdict(self.goal, self.processes).await?;
        match verdict.grade {
            Grade::Passed => {}
            Grade::Failed => {
                self.note(language, ".solution", format!("it misses the goal. {}", verdict.reason))
            }
            Grade::Unknown => self.note(language, ".solution", format!("it cannot pass. {}", verdict.reason)),
        }
        Ok(())
    }
}
