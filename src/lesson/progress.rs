//! How far a learner has got. Its text form is stored, in browsers and in learning platforms.

use super::Lesson;

/// One mark for each finished step, in order: `1` if it earned its point, `0` if not.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Progress(String);

impl Progress {
    /// Marks that this lesson cannot have produced give a fresh start.
    pub fn resume(marks: &str, lesson: &Lesson) -> Self {
        let fits = marks.len() <= lesson.steps.len() && marks.bytes().all(|mark| matches!(mark, b'0' | b'1'));
        Self(if fits { marks.into() } else { String::new() })
    }

    pub fn marks(&self) -> &str {
        &self.0
    }

    pub fn finished_steps(&self) -> usize {
        self.0.len()
    }

    /// Only the first time through a step counts.
    pub fn finish(&mut self, step: usize, earned: bool) {
        if step == self.0.len() {
            self.0.push(if earned { '1' } else { '0' });
        }
    }

    pub fn is_complete(&self, lesson: &Lesson) -> bool {
        self.0.len() == lesson.steps.len()
    }

    /// From 0 to 100. A lesson with nothing to score gives 100 for reading it to the end.
    pub fn score(&self, lesson: &Lesson) -> usize {
        let marked = lesson.steps.iter().zip(self.0.bytes());
        let earned = marked.filter(|(step, mark)| step.is_scored() && *mark == b'1').count();
        let possible = lesson.steps.iter().filter(|step| step.is_scored()).count();
        (earned * 100).checked_div(possible).unwrap_or(if self.is_complete(lesson) { 100 } else { 0 })
    }
}
