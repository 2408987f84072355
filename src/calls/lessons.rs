//! Rendering, judging, recording, proving and packing lessons.

use std::rc::Rc;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Outcome, Request};
use crate::convert::scorm::Package;
use crate::lesson::{Lesson, MoveList, Recording, Verdict, judge_with, prove_with, record, render_all};
use crate::scenario::{Problem, Scenario};
use crate::sim::{Processes, Run, block_on};

#[derive(Serialize, Deserialize)]
pub struct RenderProse(pub Rc<Lesson>);

impl Request for RenderProse {
    /// The nodes of each piece of Markdown, by that Markdown.
    type Answer = Value;
    type Progress = ();

    fn run(self, _: &mut dyn FnMut(())) -> Outcome<Value> {
        Ok(render_all(&self.0))
    }
}

#[derive(Serialize, Deserialize)]
pub struct ProveLesson(pub Rc<Lesson>);

impl Request for ProveLesson {
    type Answer = Vec<Problem>;
    type Progress = ();

    fn run(self, progress: &mut dyn FnMut(())) -> Outcome<Vec<Problem>> {
        block_on(self.run_with(progress, &mut Processes::none()))
    }

    async fn run_with(self, _: &mut dyn FnMut(()), processes: &mut Processes) -> Outcome<Vec<Problem>> {
        self.0.validate()?;
        Ok(prove_with(&self.0, processes).await)
    }
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct JudgeFix {
    pub lesson: Rc<Lesson>,
    pub step: usize,
    pub design: Rc<Scenario>,
}

impl Request for JudgeFix {
    type Answer = Verdict;
    type Progress = ();

    fn run(self, progress: &mut dyn FnMut(())) -> Outcome<Verdict> {
        block_on(self.run_with(progress, &mut Processes::none()))
    }

    async fn run_with(self, _: &mut dyn FnMut(()), processes: &mut Processes) -> Outcome<Verdict> {
        Ok(judge_with(&self.lesson, self.step, &self.design, processes).await?)
    }
}

#[derive(Serialize, Deserialize)]
pub struct RecordMoves {
    pub lesson: Rc<Lesson>,
    pub step: usize,
    pub list: MoveList,
    /// The design that the author's run began with.
    pub first: Box<Scenario>,
    pub run: Run,
}

impl Request for RecordMoves {
    type Answer = Recording;
    type Progress = ();

    fn run(self, _: &mut dyn FnMut(())) -> Outcome<Recording> {
        Ok(record(&self.lesson, self.step, self.list, &self.first, &self.run)
            .map_err(|problem| problem.cause)?)
    }
}

#[derive(Serialize, Deserialize)]
pub struct ExportScorm(pub Package);

impl Request for ExportScorm {
    /// The zip, in base64url.
    type Answer = String;
    type Progress = ();

    fn run(self, _: &mut dyn FnMut(())) -> Outcome<String> {
        Ok(URL_SAFE_NO_PAD.encode(self.0.zip()?))
    }
}
