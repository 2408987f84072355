//! The form in which a lesson is written, beside its board.

use serde_json::{Value, json};
use yew::prelude::*;

use super::draft::{self, Draft, texts};
use super::form::Kind::{Code, Flag, Line, Lines, Number, Prose, Values};
use super::form::{Row, fields, set, ticks};
use super::scorm;
use crate::lesson::Lesson;
use crate::ui::files::download;
use crate::ui::store::{self, Dialog};
use crate::ui::widgets::{El, Field, Icon, Menu, MenuItem, button, div, el, icon_button, item};

const LESSON: &[Row] = &[
    (Line, "/title", "Title", ""),
    (Line, "/id", "Id", "Names the lesson in results."),
    (Prose, "/summary", "Summary", "The one idea, shown at the end."),
];
const CODE: &[Row] = &[
    (Code, "/code/pika", "pika", ""),
    (Code, "/code/php-amqplib", "php-amqplib", ""),
    (Code, "/code/amqplib", "amqplib", ""),
];
const TEXT: &[Row] = &[(Prose, "/text", "Text", "Markdown, like all that a learner reads.")];
const TASK: &[Row] = &[
    (Prose, "/task", "Task", "What to do."),
    (Lines, "/hints", "Hints", "One to a line."),
    (Prose, "/outcome", "Outcome", "Shown when the step is finished."),
];
const QUESTION: &[Row] =
    &[(Line, "/question/text", "Question", "With a goal it is a prediction, and without one a quiz.")];
const ANSWER: &[Row] = &[
    (Line, "/text", "Answer", ""),
    (Flag, "/right", "Right", ""),
    (Prose, "/why", "Reason", ""),
    (Lines, "/claim", "Claim", "Optional: what it says of the board, such as lost = 1."),
];
const GOAL: &[Row] =
    &[(Lines, "/goal/when", "Conditions", "One to a line, such as done >= 3 or ready emails = 0.")];
const BOUNDS: &[Row] = &[
    (Flag, "/goal/once", "No job may be done twice", ""),
    (Number, "/goal/check/jobs", "Jobs to search", ""),
    (Number, "/goal/check/max_faults", "Faults in one run", ""),
];
const BOARD: &[Row] = &[
    (Flag, "/restart", "Go back to time 0", "At the start, and when a setting changes."),
    (Flag, "/edit", "The learner may edit the board", ""),
];
const SETTING: &[Row] = &[(Line, "/label", "Setting", ""), (Values, "/values", "Choices", "")];

/// Each is a button; those from [`FIRST_FAULT`] on are kinds of fault too.
const CONTROLS: [(&str, &str); 21] = [
    ("publish", "Publish"),
    ("work", "Work"),
    ("ack", "Ack"),
    ("nack", "Nack"),
    ("reject", "Reject"),
    ("crash", "Crash"),
    ("restart", "Restart"),
    ("ack-twice", "Ack twice"),
    ("ack-on-another-channel", "Ack on another channel"),
    ("purge", "Purge"),
    ("get", "Get"),
    ("replica-up", "Replica up"),
    ("consumer-crash", "Consumer crash"),
    ("publisher-crash", "Publisher crash"),
    ("consumer-hang", "Consumer hang"),
    ("consumer-disconnect", "Consumer disconnect"),
    ("publisher-disconnect", "Publisher disconnect"),
    ("work-fails", "Work fails"),
    ("broker-restart", "Broker restart"),
    ("broker-crash", "Broker crash"),
    ("replica-down", "Replica down"),
];
const FIRST_FAULT: usize = 12;

fn command(label: &str, action: fn(&mut Draft)) -> El {
    button(label, move || draft::update(&action))
}

fn setter(label: &str, pointer: String, value: Value) -> El {
    button(label, move || set(&pointer, &value))
}

fn section(title: &str, open: bool) -> El {
    el("details", "").flag("open", open).child(el("summary", "").text(title))
}

fn count(list: &Value) -> usize {
    list.as_array().map_or(0, Vec::len)
}

pub fn view(draft: &Draft) -> Html {
    let head = div("lesson-head")
        .child(el("h2", "").text("Write a lesson"))
        .child(icon_button(Icon::CLOSE, "Stop writing", super::close).class("quiet"));
    let panel = el("section", "lesson author").label("Lesson editor").child(head);
    if draft.recording {
        let advice =
            "Play the solution on the board. A setting that you change becomes a choice for the learner.";
        let actions = div("lesson-actions row")
            .child(command("Cancel", Draft::show_step))
            .child(button("Stop recording", draft::stop_recording).class("main push"));
        return panel
            .child(div("lesson-body").child(el("p", "part task").text(advice)))
            .child(actions)
            .into();
    }
    let step = draft.in_step("");
    let body = div("lesson-body")
        .child(section("Lesson", true).child(fields(draft, "", LESSON)))
        .child(step_picker(draft))
        .child(fields(draft, &step, TEXT))
        .child(section("Question", true).child(question(draft, &step)))
        .child(section("Task and goal", true).child(goal(draft, &step)).child(fields(draft, &step, TASK)))
        .child(section("Board and controls", false).child(controls(draft, &step)))
        .child(section("Client code", false).child(fields(draft, "", CODE)));
    panel.child(body).child(actions(draft)).into()
}

fn step_picker(draft: &Draft) -> El {
    let pick = |index: usize| {
        let show = move || {
            draft::update(&|draft| {
                draft.index = index;
                draft.show_step();
            });
        };
        let number = (index + 1).to_string();
        button(&number, show)
            .class("square")
            .label(&format!("Step {number}"))
            .state("aria-pressed", index == draft.index)
    };
    div("row wrap author-steps")
        .children((0..draft.step_count()).map(pick))
        .child(command("Add step", Draft::add_step))
        .maybe(
            (draft.step_count() > 1).then(|| command("Delete step", Draft::delete_step).class("quiet push")),
        )
}

/// The fields of each item in a list, with a button that removes the item.
fn items(draft: &Draft, list: &str, noun: &str, rows: &[Row]) -> Vec<El> {
    let one = |index: usize| {
        let (pointer, name) = (format!("{list}/{index}"), format!("{noun} {}", index + 1));
        let group = div("slot").attr("role", "group").label(&name).child(fields(draft, &pointer, rows));
        group.child(setter(&format!("Remove {name}"), pointer, Value::Null).class("link"))
    };
    (0..count(draft.get(list))).map(one).collect()
}

fn question(draft: &Draft, step: &str) -> El {
    let (question, answers) = (format!("{step}/question"), format!("{step}/question/answers"));
    if draft.get(&question).is_null() {
        return div("row").child(setter(
            "Add a question",
            question,
            json!({ "answers": [{ "right": true }, {}] }),
        ));
    }
    let add = setter("Add an answer", format!("{answers}/{}", count(draft.get(&answers))), json!({}));
    div("fields")
        .child(fields(draft, step, QUESTION))
        .children(items(draft, &answers, "answer", ANSWER))
        .child(div("row wrap").child(add).child(setter("Remove the question", question, Value::Null)))
}

fn goal(draft: &Draft, step: &str) -> El {
    let moves = count(draft.get(&format!("{step}/solution")));
    let recorded = if moves == 0 { "Not recorded".into() } else { format!("Moves recorded: {moves}") };
    let (check, when) = (format!("{step}/goal/check"), format!("{step}/goal/when"));
    let (conditions, chosen) = (draft.conditions.clone(), texts(draft.get(&when)));
    let suggestions = move || {
        let add = |condition: &String| {
            let (when, longer) = (when.clone(), chosen.iter().chain([condition]).cloned().collect());
            item(condition, move || set(&when, &longer))
        };
        conditions.iter().map(add).collect()
    };
    let (is_fix, faults, goal) =
        (draft.get(&check).is_object(), format!("{check}/faults"), format!("{step}/goal"));
    let on_fix = move |on: bool| {
        set(&format!("{goal}/once"), &Value::Null);
        set(&check, &on.then(|| json!({ "faults": ["consumer-crash"], "jobs": 2, "max_faults": 1 })).into());
    };
    let record = command("Record the solution", Draft::start_recording);
    div("fields")
        .child(div("row").child(record).child(el("p", "help").text(&recorded)))
        .child(fields(draft, step, GOAL))
        .maybe(
            (!draft.conditions.is_empty()).then(|| Menu::new("Add what the solution changed", suggestions)),
        )
        .child(
            Field::checkbox("Judged by the checker", is_fix, on_fix)
                .help("Every job that can succeed must end done."),
        )
        .maybe(is_fix.then(|| {
            div("slot")
                .child(ticks(draft, &faults, &CONTROLS[FIRST_FAULT..]))
                .child(fields(draft, step, BOUNDS))
        }))
}

fn controls(draft: &Draft, step: &str) -> El {
    let list = format!("{step}/controls");
    let is_chosen = draft.get(&list).is_array();
    let buttons = is_chosen.then(|| ticks(draft, &list, &CONTROLS));
    let choose = move |on: bool| set(&list, &on.then(|| json!(["publish"])).into());
    div("fields")
        .child(div("row").child(command("Start this step from the board shown", Draft::start_from_board)))
        .child(fields(draft, step, BOARD))
        .child(
            Field::checkbox("Choose the buttons", is_chosen, choose)
                .help("Otherwise, those that the solution presses."),
        )
        .maybe(buttons)
        .children(items(draft, &format!("{step}/settings"), "setting", SETTING))
}

fn actions(draft: &Draft) -> El {
    let problem = Lesson::read(&draft.text()).err().map(|problem| problem.unplaced().to_string());
    let lines = match (&problem, &draft.findings) {
        (Some(problem), _) => vec![el("p", "warn").text(problem)],
        (_, Some(findings)) if findings.is_empty() => {
            vec![el("p", "ok").text("Every solution and claim holds.")]
        }
        (_, findings) => findings.iter().flatten().map(|finding| el("p", "bad").text(finding)).collect(),
    };
    let unsaved =
        draft.unsaved.then(|| el("p", "warn").text("This browser cannot keep the draft. Save it as a file."));
    let is_invalid = problem.is_some();
    div("lesson-actions row wrap")
        .child(div("findings").attr("role", "status").children(lines).maybe(unsaved))
        .child(button("Check", draft::check).flag("disabled", is_invalid))
        .child(Menu::new("Export", || draft::read(ways_out).unwrap_or_default()))
        .child(button("Preview", draft::preview).class("main push").flag("disabled", is_invalid))
}

fn ways_out(draft: &Draft) -> Vec<MenuItem> {
    let text = draft.text();
    let lesson = Lesson::read(&text);
    let name = format!("{}.lesson.json", lesson.as_ref().map_or("draft", |lesson| &lesson.id));
    let file = text.clone();
    let mut ways = vec![item("Save as a file", move || download(&name, "application/json", file.as_bytes()))];
    if let Ok(Lesson { title, .. }) = lesson {
        ways.push(item("Share or embed", || store::show_dialog(Dialog::Share)));
        ways.push(item("Export for SCORM", move || scorm::export_lesson(&title, &text)));
    }
    ways
}
