//! The lesson being played, and everything that a learner can do in it.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use serde_json::{Value, json};
use wasm_bindgen_futures::spawn_local;

use super::catalogue;
use crate::broker::Name;
use crate::lesson::{Condition, Lesson, Progress, Rehearsal, Step, Verdict, with_value};
use crate::scenario::{Problem, Scenario, checksum, read_json};
use crate::sim::Verb;
use crate::ui::files::storage;
use crate::ui::store::{self, LessonSource, Mode, State};
use crate::ui::{checker, embed, worker};

/// A longer gap than this is not worth sitting through.
const LONG_WAIT_MS: u64 = 10_000;

pub enum Purpose<'a> {
    Learn {
        prose: Option<&'a str>,
        resume: Option<&'a str>,
    },
    /// An author's look at a draft: nothing is saved or reported.
    Preview,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Phase {
    #[default]
    Asking,
    Doing,
    Done,
}

/// How the board stands, for a step that has no button but Run.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Pace {
    #[default]
    Paused,
    Running,
    LongWait,
    Over,
}

/// What has happened in the current step.
#[derive(Default)]
pub struct Attempt {
    pub phase: Phase,
    pub answer: Option<usize>,
    pub hints_shown: usize,
    pub solution_shown: bool,
    pub pace: Pace,
    /// For each setting, which of its values the board has.
    pub chosen: Vec<Option<usize>>,
    pub check: Option<worker::Call>,
    pub verdict: Option<Verdict>,
    /// The design for which `chosen` was found.
    design: Option<Rc<Scenario>>,
}

pub struct Session {
    pub lesson: Rc<Lesson>,
    pub text: Name,
    /// Nodes by their Markdown. `None` until the worker has rendered them.
    pub prose: Option<Value>,
    pub progress: Progress,
    /// One past the last step is the summary.
    pub index: usize,
    pub attempt: Attempt,
    pub client: usize,
    /// Where progress is saved. A preview has no such place.
    pub storage_key: Option<String>,
    /// The id of the lesson that follows in the course.
    pub next_lesson: Option<String>,
}

thread_local! {
    static SESSION: RefCell<Option<Session>> = const { RefCell::new(None) };
    static VERSION: Cell<u32> = const { Cell::new(0) };
    static MODE_BEFORE: Cell<Option<Mode>> = const { Cell::new(None) };
}

/// Goes up whenever the panel should be drawn again.
pub fn version() -> u32 {
    VERSION.get()
}

pub fn redraw() {
    VERSION.set(VERSION.get() + 1);
    store::changed();
}

pub fn read<T>(look: impl FnOnce(&Session) -> T) -> Option<T> {
    SESSION.with_borrow(|session| session.as_ref().map(look))
}

#[inline(never)]
pub fn update(change: &dyn Fn(&mut Session)) {
    SESSION.with_borrow_mut(|session| session.as_mut().map(change));
    redraw();
}

/// Where a built-in lesson's progress is. Other lessons add a checksum, as their ids are anyone's to choose.
pub fn progress_key(id: &str) -> String {
    format!("warren-lesson:{id}")
}

/// Where the best score of a finished lesson is.
pub fn score_key(progress_key: &str) -> String {
    format!("{progress_key}:score")
}

pub fn begin(lesson: Lesson, text: &str, source: LessonSource, purpose: Purpose) -> Result<(), Problem> {
    let key = match &source {
        LessonSource::BuiltIn(id) => progress_key(id),
        LessonSource::Text(_) => progress_key(&format!("{}:{}", lesson.id, checksum(text.as_bytes()))),
    };
    let (prose, marks, storage_key) = match purpose {
        Purpose::Learn { prose, resume } => {
            (prose, resume.map(String::from).or_else(|| storage::get(&key)), Some(key))
        }
        Purpose::Preview => (None, None, None),
    };
    let mut progress = Progress::resume(&marks.unwrap_or_default(), &lesson);
    if progress.is_complete(&lesson) {
        progress = Progress::default();
    }
    let index = progress.finished_steps();
    let board = Rehearsal::at_start_of(&lesson, index)?.board;
    let mut session = Session {
        lesson: Rc::new(lesson),
        text: text.into(),
        prose: prose.map(read_json).transpose()?,
        progress,
        index,
        attempt: Attempt::default(),
        client: 0,
        storage_key,
        next_lesson: None,
    };
    if matches!(source, LessonSource::BuiltIn(_)) && store::read(|state| !state.options.framed) {
        spawn_local(fetch_next_lesson(session.lesson.clone()));
    }
    if session.prose.is_none() {
        spawn_local(fetch_prose(session.text.clone()));
    }
    store::update(|state| state.lesson = Some(source));
    store::open_playground(board);
    session.begin_attempt();
    SESSION.set(Some(session));
    redraw();
    Ok(())
}

/// Without the worker the lesson is still readable, as plain text.
async fn fetch_prose(text: Name) {
    let prose = worker::ask("lesson_prose", &text).await.ok().and_then(|prose| read_json(&prose).ok());
    update(&|session| {
        if session.text == text {
            session.prose = Some(prose.clone().unwrap_or_default());
        }
    });
}

async fn fetch_next_lesson(lesson: Rc<Lesson>) {
    let next = catalogue::lesson_after(&lesson.id).await;
    update(&|session| {
        if Rc::ptr_eq(&session.lesson, &lesson) {
            session.next_lesson = next.clone();
        }
    });
}

pub fn end() {
    SESSION.take();
    store::update(|state| {
        let options = &mut state.options;
        if let Some(mode) = MODE_BEFORE.take() {
            (options.mode, options.verbs, options.locked, options.play_on_act) = (mode, None, false, false);
        }
    });
    redraw();
}

/// Narrows the page to what a step offers, and pauses it.
pub fn offer(mode: Mode, verbs: Option<Vec<Verb>>, locked: bool) {
    store::update(|state| {
        let options = &mut state.options;
        MODE_BEFORE.set(MODE_BEFORE.get().or(Some(options.mode)));
        (options.mode, options.verbs, options.locked, options.play_on_act) = (mode, verbs, locked, true);
        state.playing = false;
    });
}

pub fn report(outcome: Result<(), Problem>) {
    if let Err(problem) = outcome {
        store::fail(problem.to_string());
    }
}

/// Notices a goal being met. It runs after every change to the store.
pub fn watch_board() {
    SESSION.with_borrow_mut(|session| {
        let Some(session) = session.as_mut().filter(|session| session.step().is_some()) else { return };
        let (pace, design) = store::read(|state| (pace_of(state), state.playground.document()));
        if std::mem::replace(&mut session.attempt.pace, pace) != pace {
            redraw();
        }
        if !session.attempt.design.as_ref().is_some_and(|known| Rc::ptr_eq(known, &design)) {
            session.find_chosen(design);
            redraw();
        }
        let goal = session.step().and_then(|step| step.goal.as_ref()).filter(|goal| goal.check.is_none());
        if session.attempt.phase == Phase::Doing
            && goal.is_some_and(|goal| store::read(|state| Condition::all_hold(&goal.when, state.timeline())))
        {
            session.finish_step(!session.attempt.solution_shown);
            redraw();
        }
    });
}

fn pace_of(state: &State) -> Pace {
    match state.timeline().next_due().map(|due| due.since(state.timeline().now())) {
        None => Pace::Over,
        Some(LONG_WAIT_MS..) => Pace::LongWait,
        Some(_) if state.playing => Pace::Running,
        Some(_) => Pace::Paused,
    }
}

impl Session {
    pub fn step(&self) -> Option<&Step> {
        self.lesson.steps.get(self.index)
    }

    pub fn go_to(&mut self, index: usize) {
        if index < self.lesson.steps.len() {
            match Rehearsal::at_start_of(&self.lesson, index) {
                Ok(rehearsal) => store::open_playground(rehearsal.board),
                Err(problem) => return report(Err(problem)),
            }
        }
        self.index = index;
        self.begin_attempt();
    }

    pub fn next(&mut self) {
        if self.attempt.phase != Phase::Done {
            self.finish_step(true);
        }
        self.go_to(self.index + 1);
    }

    pub fn start_over(&mut self) {
        self.progress = Progress::default();
        self.save();
        self.go_to(0);
    }

    /// Puts the board back. The prediction stands, and so does having seen the solution.
    pub fn retry(&mut self) {
        let Attempt { phase, answer, hints_shown, solution_shown, .. } = std::mem::take(&mut self.attempt);
        self.go_to(self.index);
        if phase != Phase::Asking && self.step().is_some_and(|step| step.goal.is_some()) {
            self.attempt = Attempt { answer, hints_shown, solution_shown, ..Attempt::default() };
            self.enter(Phase::Doing);
        }
    }

    fn begin_attempt(&mut self) {
        self.attempt = Attempt::default();
        self.enter(match self.step() {
            Some(step) if step.question.is_some() => Phase::Asking,
            Some(_) => Phase::Doing,
            None => Phase::Done,
        });
    }

    fn enter(&mut self, phase: Phase) {
        self.attempt.phase = phase;
        match self.step() {
            Some(step) => {
                let mode = if step.edit && phase != Phase::Asking { Mode::Edit } else { Mode::Interact };
                offer(mode, Some(step.controls()), phase == Phase::Asking);
            }
            None => store::set_playing(false),
        }
    }

    pub fn answer(&mut self, choice: usize) {
        self.attempt.answer = Some(choice);
        self.enter(Phase::Doing);
        if let Some(Step { goal: None, question: Some(quiz), .. }) = self.step() {
            self.finish_step(quiz.answers[choice].right);
        }
    }

    pub fn choose(&mut self, setting: usize, value: usize) {
        let Some(step) = self.step() else { return };
        let setting = &step.settings[setting];
        report(store::with_playground(|board| {
            step.redesign(board, with_value(&board.document(), &setting.path, &setting.values[value])?)
        }));
        store::set_playing(false);
        (self.attempt.check, self.attempt.verdict) = (None, None);
    }

    fn find_chosen(&mut self, design: Rc<Scenario>) {
        let settings = self.step().map_or(&[][..], |step| &step.settings);
        self.attempt.chosen = settings.iter().map(|setting| setting.chosen(&design)).collect();
        self.attempt.design = Some(design);
    }

    /// Plays the solution on the board, from the start of the step.
    pub fn show_solution(&mut self) {
        self.attempt.solution_shown = true;
        let Some(step) = self.step() else { return };
        report(Rehearsal::at_start_of(&self.lesson, self.index).and_then(|mut rehearsal| {
            let start =
                if step.restart && step.redesigns() { 0 } else { rehearsal.board.timeline().step_count() };
            rehearsal.solve(step)?;
            rehearsal.board.timeline_mut().seek_step(start);
            store::open_playground(rehearsal.board);
            Ok(())
        }));
        store::set_playing(!step.is_fix());
        if step.is_fix() {
            self.test_fix();
        }
    }

    pub fn test_fix(&mut self) {
        let design = store::read(|state| state.playground.document());
        let request = json!({ "lesson": &*self.text, "step": self.index, "design": design.to_json() });
        let on_done = move |answer: Result<String, String>| {
            // Later, because the call that is reporting must not be dropped from inside its own callback.
            let design = design.clone();
            spawn_local(async move {
                let unchanged = store::read(|state| state.playground.document() == design);
                update(&|session| session.hear_verdict(&answer, unchanged));
            });
        };
        self.attempt.verdict = None;
        self.attempt.check =
            Some(worker::call("judge_lesson", &request.to_string(), yew::Callback::noop(), on_done.into()));
    }

    fn hear_verdict(&mut self, answer: &Result<String, String>, design_is_unchanged: bool) {
        if self.attempt.check.take().is_none() || !design_is_unchanged {
            return;
        }
        match answer.clone().and_then(|json| read_json::<Verdict>(&json).map_err(|problem| problem.cause)) {
            Ok(verdict) => {
                if verdict.passed {
                    self.finish_step(!self.attempt.solution_shown);
                    run_from_the_start();
                }
                self.attempt.verdict = Some(verdict);
            }
            Err(cause) => store::fail(format!("The checker could not run: {cause}")),
        }
    }

    /// Plays the run that the checker found.
    pub fn watch_failure(&mut self) {
        match &self.attempt.verdict {
            Some(Verdict { run: Some(run), finding: Some(finding), .. }) => checker::watch(run, *finding),
            _ => run_from_the_start(),
        }
    }

    fn finish_step(&mut self, earned: bool) {
        self.attempt.phase = Phase::Done;
        self.progress.finish(self.index, earned);
        self.save();
    }

    fn save(&self) {
        let Some(key) = &self.storage_key else { return };
        let (lesson, progress) = (&self.lesson, &self.progress);
        let (score, complete) = (progress.score(lesson), progress.is_complete(lesson));
        storage::set(key, progress.marks());
        let best = storage::get(&score_key(key)).and_then(|best| best.parse().ok());
        if complete && best < Some(score) {
            storage::set(&score_key(key), &score.to_string());
        }
        let result = json!({
            "lesson": lesson.id,
            "title": lesson.title,
            "step": progress.finished_steps(),
            "steps": lesson.steps.len(),
            "complete": complete,
            "score": score,
            "progress": progress.marks(),
        });
        embed::emit_result(&result.to_string());
    }
}

pub fn run_from_the_start() {
    store::reset();
    store::set_playing(true);
}
