//! What is wrong with the draft, and the ways to check, preview and export it.

use std::rc::Rc;

use crate::lesson::Lesson;
use crate::present::lessons::{problem_sentence, step_of};
use crate::scenario::Problem;
use crate::state::lesson::{Draft, DraftMsg, Findings};
use crate::state::{Dialog, Msg};
use crate::ui::browser::download;
use crate::ui::lessons::scorm;
use crate::ui::store::{self, sends};
use crate::ui::widgets::{El, Menu, MenuItem, button, div, el, item};

pub fn view(draft: &Draft) -> El {
    let line = |class, problem: &Problem| {
        let elsewhere = step_of(problem).filter(|step| *step != draft.index);
        let way =
            |step| button(&format!("Go to step {}", step + 1), sends(DraftMsg::ShowStep(step))).class("link");
        el("p", class).text(&problem_sentence(problem)).text(" ").maybe(elsewhere.map(way))
    };
    let lines = match (&draft.invalid, &draft.findings) {
        (Some(problem), _) => vec![line("warn", problem)],
        (_, Findings::NotAsked) => draft.misfit.iter().map(|problem| line("warn", problem)).collect(),
        (_, Findings::Checking) => vec![el("p", "dim").text("Checking…")],
        (_, Findings::Found(found)) if found.is_empty() => {
            vec![el("p", "ok").text("Every solution and claim holds.")]
        }
        (_, Findings::Found(found)) => found.iter().map(|problem| line("bad", problem)).collect(),
    };
    let (lesson, is_valid) = (draft.lesson.clone(), draft.invalid.is_none());
    div("lesson-actions row wrap")
        .child(
            div("findings")
                .attr("role", "status")
                .attr("tabindex", if lines.len() > 1 { "0" } else { "-1" })
                .children(lines),
        )
        .child(button("Check", sends(DraftMsg::Check)).flag("disabled", !is_valid))
        .child(Menu::new("Export", move || ways_out(&lesson, is_valid)))
        .child(button("Preview", sends(DraftMsg::Preview)).class("main push").flag("disabled", !is_valid))
}

fn ways_out(lesson: &Rc<Lesson>, is_valid: bool) -> Vec<MenuItem> {
    let name = format!("{}.lesson.json", if is_valid { &lesson.id } else { "draft" });
    let file = lesson.clone();
    let mut ways =
        vec![item("Save as a file", move || download(&name, "application/json", file.write().as_bytes()))];
    if is_valid {
        ways.push(item("Share or embed", || _ = store::send(Msg::ShowDialog(Dialog::Share))));
        ways.extend(scorm::menu_items(lesson));
    }
    ways
}
