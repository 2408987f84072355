//! A lesson that is being written: starting one, reading one that is not yet valid, and keeping edits of its board.

use serde_json::Value;

use super::controls::target_kinds;
use super::design::{as_field_changes, carry_over};
use super::setting::rename_in_path;
use super::{Exercise, LESSON_VERSION, Lesson, Move, Step, VERSION_FIELD, Variant};
use crate::broker::Name;
use crate::scenario::{NodeId, NodeKind, Problem, Program, Scenario, check_version, read_json};
use crate::sim::{dressed, same_design};

impl Lesson {
    /// A lesson of one empty step, named after its board.
    pub fn on_board(scenario: Scenario) -> Self {
        let title = if scenario.title.trim().is_empty() { "My lesson" } else { &scenario.title };
        let title = title[..title.floor_char_boundary(200)].to_string();
        let words =
            title.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        let id: String = words.collect::<Vec<_>>().join("-").to_lowercase().chars().take(40).collect();
        Self {
            warren_lesson: LESSON_VERSION,
            rules: Default::default(),
            id: if id.is_empty() { "lesson".into() } else { id },
            title,
            language: String::new(),
            summary: String::new(),
            scenario,
            steps: vec![Step::default()],
            code: Default::default(),
        }
    }

    /// Reads a lesson that need not be valid yet.
    pub fn read_draft(text: &str) -> Result<Self, Problem> {
        check_version(text, VERSION_FIELD, LESSON_VERSION)?;
        let mut lesson: Self = read_json(text).or_else(|problem: Problem| {
            let file = read_json(text).map(mend_released_draft)?;
            read_json(&file.to_string()).map_err(|_| problem)
        })?;
        if lesson.steps.is_empty() {
            lesson.steps.push(Step::default());
        }
        Ok(lesson.under_present_rules())
    }

    /// Keeps an edit of the board that a step starts from. `from` and `to` are that board before and after it.
    ///
    /// A new name or position applies to every step on that board. Anything else applies from this step on.
    pub fn keep_board_edit(&mut self, index: usize, from: &Scenario, to: &Scenario) {
        let steps = self.steps_on_board_of(index);
        let (own, setup_redesigns) =
            (index == steps.start, self.steps[index].setup.iter().any(Move::redesigns));
        let at = index - steps.start;
        let steps = &mut self.steps[steps];
        let mut own_board = steps[0].scenario.take();
        let board = own_board.as_mut().unwrap_or(&mut self.scenario);

        if let Some((node, name)) = renamed(from, to) {
            board.rename(&node, &name);
            steps.iter_mut().for_each(|step| step.rename(&node, &name));
        } else if !same_design(from, to) {
            if own && !setup_redesigns {
                board.clone_from(to);
            } else {
                steps[at].add_to_setup(from, to);
            }
            let (step, later) = steps[at..].split_first_mut().expect("the step is on its own board");
            let later = later.iter_mut().flat_map(|step| step.setup.iter_mut().chain(&mut step.solution));
            for design in designs(step.solution.iter_mut().chain(later)) {
                carry_over(from, to, design).into_iter().for_each(|carried| *design = carried);
            }
        }
        let moves = steps.iter_mut().flat_map(|step| step.setup.iter_mut().chain(&mut step.solution));
        for design in designs(moves).chain([board]) {
            *design = dressed(design, to);
        }
        steps[0].scenario = own_board;
    }

    /// Gives a step a program to fix: the first on its `board`, whose code becomes the starter, or else a new one.
    pub fn add_program(&mut self, index: usize, board: &Scenario) {
        let card = board.programs.first().cloned().unwrap_or_else(|| {
            let mut with_card = board.clone();
            with_card.add_program(Program { name: "app".into(), ..Program::default() });
            self.keep_board_edit(index, board, &with_card);
            with_card.programs.remove(0)
        });
        let languages = [(card.language, Variant { starter: card.source, ..Variant::default() })].into();
        self.steps[index].program = Some(Exercise { name: card.name, languages, ..Exercise::default() });
    }

    /// The board already has what the step's setup changed in the design, so only its presses and waits stay.
    pub fn start_step_from(&mut self, index: usize, board: Scenario) {
        let step = &mut self.steps[index];
        step.setup.retain(|next| !next.redesigns());
        match index {
            0 => (step.scenario, self.scenario) = (None, board),
            _ => step.scenario = Some(board),
        }
    }

    /// Removes a step. If it brought the board that the next step goes on with, that step takes the board over.
    pub fn remove_step(&mut self, index: usize) {
        let removed = self.steps.remove(index);
        if let Some(next) = self.steps.get_mut(index).filter(|next| next.scenario.is_none()) {
            next.scenario = removed.scenario;
        }
    }

    /// Takes back [`Lesson::remove_step`], and leaves alone whatever else has changed since.
    pub fn restore_step(&mut self, index: usize, step: Step) {
        if let Some(next) = self.steps.get_mut(index).filter(|next| next.scenario == step.scenario) {
            next.scenario = None;
        }
        self.steps.insert(index.min(self.steps.len()), step);
    }
}

pub(super) fn designs<'a>(
    moves: impl Iterator<Item = &'a mut Move>,
) -> impl Iterator<Item = &'a mut Scenario> {
    moves.filter_map(|next| match next {
        Move::Edit(design) => Some(&mut **design),
        _ => None,
    })
}

/// The card and its new name, if that is the whole of the change.
fn renamed(from: &Scenario, to: &Scenario) -> Option<(NodeId, Name)> {
    let (old, new) = from.nodes().into_iter().zip(to.nodes()).find(|(old, new)| old != new)?;
    let mut expected = from.clone();
    expected.rename(&old, &new.name);
    (expected == *to).then_some((old, new.name))
}

impl Step {
    fn add_to_setup(&mut self, from: &Scenario, to: &Scenario) {
        // In a step that restarts, a change of design would forget the presses before it.
        let end = match self.restart {
            true => self.setup.iter().rposition(Move::redesigns).map_or(0, |last| last + 1),
            false => self.setup.len(),
        };
        let rest = self.setup.split_off(end);
        let first = self.setup.iter().rposition(|next| !next.redesigns()).map_or(0, |last| last + 1);
        let mut changes = self.setup.split_off(first);
        match as_field_changes(from, to).filter(|_| !changes.iter().any(|next| matches!(next, Move::Edit(_))))
        {
            Some(fields) => {
                for field in fields {
                    changes.retain(|next| !matches!(next, Move::Set { path, .. } if *path == field.path));
                    changes.push(Move::Set { path: field.path, to: field.to });
                }
            }
            None => changes = vec![Move::Edit(Box::new(to.clone()))],
        }
        self.setup.extend(changes.into_iter().chain(rest));
    }

    fn rename(&mut self, node: &NodeId, to: &Name) {
        for next in self.setup.iter_mut().chain(&mut self.solution) {
            match next {
                Move::Do(action) => {
                    let renamed = |name: &str| node.renames(name, to);
                    if target_kinds(action.action).contains(&node.kind) {
                        action.target = renamed(&action.target).unwrap_or(action.target.clone());
                    }
                    // A job is named after its publisher, as in `shop-2`.
                    if let Some((source, serial)) = action.job.as_ref().and_then(|job| job.rsplit_once('-'))
                        && let Some(source) = renamed(source)
                        && matches!(node.kind, NodeKind::Publisher | NodeKind::Consumer)
                    {
                        action.job = Some(format!("{source}-{serial}").into());
                    }
                }
                Move::Set { path, .. } => rename_in_path(path, node, to),
                Move::Edit(design) => design.rename(node, to),
                Move::WaitMs(_) => {}
            }
        }
        if let Some(exercise) = self.program.as_mut().filter(|it| NodeKind::Program.named(&it.name) == *node)
        {
            exercise.name = to.clone();
        }
        self.settings.iter_mut().for_each(|setting| rename_in_path(&mut setting.path, node, to));
        let claims = self.question.iter_mut().flat_map(|it| &mut it.answers).flat_map(|it| &mut it.claim);
        let goal = self.goal.iter_mut().flat_map(|goal| &mut goal.when);
        goal.chain(claims).for_each(|condition| condition.rename(node, to));
    }
}

/// Version 0.1 stored a draft as loose JSON. It left out an emptied title or id, took any JSON for a setting's
/// choices, and any whole number for a bound.
fn mend_released_draft(mut file: Value) -> Value {
    for field in ["id", "title"] {
        if file[field].is_null() {
            file[field] = "".into();
        }
    }
    for step in file.get_mut("steps").and_then(Value::as_array_mut).into_iter().flatten() {
        for setting in step.get_mut("settings").and_then(Value::as_array_mut).into_iter().flatten() {
            if let Some(values) = setting.get_mut("values").filter(|values| !values.is_array()) {
                *values = vec![values.take()].into();
            }
        }
        if let Some(bounds) = step.pointer_mut("/goal/check").and_then(Value::as_object_mut) {
            bounds.retain(|_, bound| {
                !bound.is_number() || bound.as_u64().is_some_and(|it| it <= u32::MAX.into())
            });
        }
    }
    file
}
