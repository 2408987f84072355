//! Every answer that a learner has given. Its text form is stored, in browsers and in learning platforms.

use serde::Serialize;

use super::Lesson;

/// Later attempts at a question are not kept.
pub const MOST_ATTEMPTS: usize = 99;

/// For each step, the answers chosen in order. As text they are letters, with a dot between steps: `ba..c`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Answers(Vec<Vec<u8>>);

/// A question that has been answered, as a host page hears of it. Steps and answers count from 1.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct AnsweredQuestion {
    pub step: usize,
    /// `quiz` or `prediction`.
    pub kind: &'static str,
    pub question: String,
    pub choices: Vec<String>,
    /// The text of the first answer given, as later ones may follow the explanation.
    pub answer: String,
    pub right: bool,
    pub attempts: usize,
    pub chosen: Vec<usize>,
    pub right_answers: Vec<usize>,
}

impl Answers {
    /// Text that this lesson cannot have produced gives no answers.
    pub fn resume(text: &str, lesson: &Lesson) -> Self {
        let of_step = |(index, letters): (usize, &str)| {
            let offered = lesson.steps.get(index)?.question.as_ref().map_or(0, |it| it.answers.len());
            let choice = |letter: u8| letter.checked_sub(b'a').filter(|it| usize::from(*it) < offered);
            letters.bytes().take(MOST_ATTEMPTS).map(choice).collect()
        };
        Self(text.split('.').enumerate().map(of_step).collect::<Option<_>>().unwrap_or_default())
    }

    pub fn text(&self) -> String {
        let letters = |chosen: &Vec<u8>| chosen.iter().map(|choice| char::from(b'a' + choice)).collect();
        self.0.iter().map(letters).collect::<Vec<String>>().join(".").trim_end_matches('.').into()
    }

    pub fn attempts(&self, step: usize) -> usize {
        self.0.get(step).map_or(0, Vec::len)
    }

    pub fn give(&mut self, step: usize, choice: usize) {
        if self.attempts(step) < MOST_ATTEMPTS {
            self.at(step).push(choice as u8);
        }
    }

    /// Takes from another record of the same learner whatever goes on from this one.
    pub fn catch_up(&mut self, other: Self) {
        for (step, chosen) in other.0.into_iter().enumerate() {
            if chosen.starts_with(self.at(step)) {
                *self.at(step) = chosen;
            }
        }
    }

    fn at(&mut self, step: usize) -> &mut Vec<u8> {
        self.0.resize(self.0.len().max(step + 1), Vec::new());
        &mut self.0[step]
    }

    pub fn questions(&self, lesson: &Lesson) -> Vec<AnsweredQuestion> {
        let answered = |(index, chosen): (usize, &Vec<u8>)| {
            let step = lesson.steps.get(index)?;
            let question = step.question.as_ref()?;
            let first = question.answers.get(usize::from(*chosen.first()?))?;
            let right_answers = (1..).zip(&question.answers).filter(|(_, answer)| answer.right);
            Some(AnsweredQuestion {
                step: index + 1,
                kind: if step.goal.is_some() { "prediction" } else { "quiz" },
                question: question.text.clone(),
                choices: question.answers.iter().map(|answer| answer.text.clone()).collect(),
                answer: first.text.clone(),
                right: first.right,
                attempts: chosen.len(),
                chosen: chosen.iter().map(|choice| usize::from(*choice) + 1).collect(),
                right_answers: right_answers.map(|(number, _)| number).collect(),
            })
        };
        self.0.iter().enumerate().filter_map(answered).collect()
    }
}
