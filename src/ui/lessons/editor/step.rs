//! The fields of one step: its text, question, task and goal, and its board.

use super::moves::{self, OpenMove};
use super::part::{Part, section};
use super::{program, settings};
use crate::check::Bounds;
use crate::lesson::{Answer, Condition, Goal, MoveList, Question, Step};
use crate::present::lessons::{task_of_solution, verb_label};
use crate::scenario::FaultKind;
use crate::sim::Verb;
use crate::state::lesson::{Draft, DraftMsg};
use crate::ui::store::sends;
use crate::ui::widgets::{El, Menu, button, div, el, item};

/// A hint of several lines has all but its first indented by this.
const INDENT: &str = "  ";

pub fn view(draft: &Draft, part: &Part<Step>, open_move: &OpenMove) -> El {
    let step = draft.step();
    let text = part.prose("Text", &step.text, |step, text| step.text = text);
    // A program's solution is its code. Moves that the step had before stay in sight, to be removed.
    let has_moves = step.program.is_none() || !step.solution.is_empty();
    let solution = div("").maybe(has_moves.then(|| moves::view(draft, part, MoveList::Solution, open_move)));
    let setup = moves::view(draft, part, MoveList::Setup, open_move);
    div("fields")
        .child(text.help("Markdown, like all that a learner reads."))
        .child(section("Question", true).child(question(step, part)))
        .child(section("Program", true).child(program::view(draft, part)))
        .child(
            section("Task and goal", true).child(solution).child(goal(draft, part)).child(task(step, part)),
        )
        .child(
            section("Board and controls", false)
                .child(board(draft, part))
                .child(setup)
                .child(controls(step, part)),
        )
}

fn question(step: &Step, part: &Part<Step>) -> El {
    let Some(question) = &step.question else {
        return div("row").child(part.button("Add a question", |step| {
            let answers = vec![Answer { right: true, ..Answer::default() }, Answer::default()];
            step.question.get_or_insert(Question { text: String::new(), answers });
        }));
    };
    let asked = part.inner("question", |step| step.question.as_mut());
    let answers = asked.inner("answers", |question| Some(&mut question.answers));
    let group = |(index, given)| answers.group("answer", index, answer(given, &answers.item(index)));
    let text = asked.prose("Question", &question.text, |question, text| question.text = text);
    div("fields")
        .attr("data-subject", &question.answers.len().to_string())
        .child(text.help("With a goal it is a prediction, and without one a quiz."))
        .children(question.answers.iter().enumerate().map(group))
        .child(
            div("row wrap")
                .child(answers.button("Add an answer", |answers| answers.push(Answer::default())))
                .child(part.button("Remove the question", |step| step.question = None)),
        )
}

fn answer(answer: &Answer, part: &Part<Answer>) -> El {
    let claim = part.conditions("Claim", &answer.claim, |answer, claim| answer.claim = claim);
    div("fields")
        .child(part.line("Answer", &answer.text, |answer, text| answer.text = text))
        .child(part.flag("Right", answer.right, |answer, right| answer.right = right))
        .child(part.prose("Reason", &answer.why, |answer, why| answer.why = why))
        .child(claim.help("Optional: what it says of the board, such as lost = 1."))
}

fn task(step: &Step, part: &Part<Step>) -> El {
    let task = part.prose("Task", &step.task, |step, task| step.task = task).help("What to do.");
    let hints: Vec<_> = step.hints.iter().map(|hint| hint.replace('\n', &format!("\n{INDENT}"))).collect();
    let hints = part.prose("Hints", &hints.join("\n"), |step, text| step.hints = hints_in(&text));
    let outcome = part.prose("Outcome", &step.outcome, |step, outcome| step.outcome = outcome);
    div("fields")
        .child(task.placeholder(&step.goal.as_ref().map(|_| task_of_solution(step)).unwrap_or_default()))
        .child(hints.help("One to a line. A line that begins with two spaces goes on with the hint above."))
        .child(outcome.help("Shown when the step is finished."))
}

fn hints_in(text: &str) -> Vec<String> {
    let mut hints: Vec<String> = Vec::new();
    for line in text.lines() {
        match (line.strip_prefix(INDENT), hints.last_mut()) {
            (Some(more), Some(hint)) => *hint += &format!("\n{more}"),
            _ if line.trim().is_empty() => {}
            _ => hints.push(line.trim().into()),
        }
    }
    hints
}

/// A goal with nothing in it is no goal.
fn change_goal(step: &mut Step, change: impl FnOnce(&mut Goal)) {
    change(step.goal.get_or_insert_default());
    step.goal.take_if(|goal| goal.when.is_empty() && goal.check.is_none());
}

fn goal(draft: &Draft, part: &Part<Step>) -> El {
    let goal = draft.step().goal.clone().unwrap_or_default();
    let when =
        part.conditions("Conditions", &goal.when, |step, when| change_goal(step, |goal| goal.when = when));
    let unused: Vec<_> = draft.effects.iter().filter(|effect| !goal.when.contains(effect)).cloned().collect();
    let suggestions = (!unused.is_empty()).then(|| {
        let part = part.clone();
        let entry = move |effect: &Condition| {
            let add = part.picks(|step, effect| change_goal(step, |goal| goal.when.push(effect)));
            let added = effect.clone();
            item(&effect.to_string(), move || add(added.clone()))
        };
        Menu::new("Add what the solution changed", move || unused.iter().map(&entry).collect())
    });
    let is_fix = part.flag("Judged by the checker", goal.check.is_some(), |step, on| {
        let bounds =
            Bounds { faults: vec![FaultKind::ConsumerCrash], jobs: 2, max_faults: 1, ..Bounds::default() };
        change_goal(step, |goal| (goal.check, goal.once) = (on.then_some(bounds), false));
    });
    let examples = match draft.step().program {
        Some(_) => "One to a line, such as done = 3, unacked emails = 0 or printed worker \"Sent\" = 3.",
        None => "One to a line, such as done >= 3, ready emails = 0 or has queue audit.",
    };
    div("fields")
        .child(when.help(examples))
        .maybe(suggestions)
        .child(is_fix.help("Every job that can succeed must end done."))
        .maybe(
            goal.check
                .as_ref()
                .map(|it| bounds(it, goal.once, &part.inner("goal", |step| step.goal.as_mut()))),
        )
}

fn bounds(bounds: &Bounds, once: bool, goal: &Part<Goal>) -> El {
    let part = goal.inner("check", |goal| goal.check.as_mut());
    let faults = moves::verbs().filter_map(|verb| Some((verb.fault()?, verb_label(verb))));
    let number = |label, value: u32, field: fn(&mut Bounds) -> &mut u32| {
        part.number(label, Some(value), move |bounds, value| {
            *field(bounds) = value.unwrap_or(*field(&mut Bounds::default()));
        })
    };
    let fields = div("fields")
        .child(goal.flag("No job may be done twice", once, |goal, once| goal.once = once))
        .child(number("Jobs to search", bounds.jobs, |bounds| &mut bounds.jobs))
        .child(number("Faults in one run", bounds.max_faults, |bounds| &mut bounds.max_faults))
        .child(number("States to search, at most", bounds.max_states, |bounds| &mut bounds.max_states));
    div("slot")
        .child(part.inner("faults", |it| Some(&mut it.faults)).ticks(&bounds.faults, faults))
        .child(fields)
}

fn board(draft: &Draft, part: &Part<Step>) -> El {
    let step = draft.step();
    let (origin, change) = match (draft.index, &step.scenario) {
        (0, _) => ("Your edits of the board are kept as the lesson's start.", None),
        (_, Some(_)) => (
            "This step has a board of its own, which keeps your edits.",
            Some(part.button("Go on from the step before", |step| step.scenario = None)),
        ),
        (_, None) => (
            "This step goes on from the one before. Your edits of the board become its setup.",
            Some(button("Start this step from the board shown", sends(DraftMsg::StartFromBoard))),
        ),
    };
    let restart = part.flag("Go back to time 0", step.restart, |step, restart| step.restart = restart);
    div("fields")
        .child(el("p", "help").text(origin))
        .maybe(change.map(|change| div("row").child(change)))
        .child(restart.help("At the start, and when a setting changes."))
}

fn controls(step: &Step, part: &Part<Step>) -> El {
    let choose = part.flag("Choose the buttons", step.controls.is_some(), |step, on| {
        step.controls = on.then(|| step.controls());
    });
    let buttons = moves::verbs().filter(|verb| !matches!(verb, Verb::ConsumerCrash | Verb::PublisherCrash));
    let ticks = step.controls.is_some().then(|| {
        let list = part.inner("controls", |step| step.controls.as_mut());
        list.ticks(&step.controls(), buttons.map(|verb| (verb, verb_label(verb))))
    });
    div("fields")
        .child(part.flag("The learner may edit the board", step.edit, |step, edit| step.edit = edit))
        .child(choose.help("Otherwise, those that the solution presses."))
        .maybe(ticks)
        .child(settings::view(&step.settings, &part.inner("settings", |step| Some(&mut step.settings))))
}
