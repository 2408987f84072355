//! What a learner sees of one step: its text, its question, its task, what came of it, and its buttons.

use super::prose;
use crate::lesson::{Grade, Question, Step};
use crate::present::lessons::task_of_solution;
use crate::state::PlaybackMsg;
use crate::state::lesson::{CodingMsg, LessonMsg, Pace, Phase, Session};
use crate::ui::store::{self, sends};
use crate::ui::widgets::{El, Field, Icon, bare_button, button, div, el, icon, span};

const COST: &str = "Show me gives up this step's point.";

/// A block of the body. Its key keeps a screen reader from hearing it twice.
pub fn part(key: &str) -> El {
    div("part").key(key)
}

pub fn parts(session: &Session, step: &Step) -> Vec<El> {
    let attempt = &session.attempt;
    let say = |markdown: &str| prose::view(session, markdown);
    let mut parts = vec![part(&format!("text {}", session.index)).child(say(&step.text))];
    if let Some(question) = &step.question {
        parts.push(asked(session, step, question));
    }
    if attempt.phase == Phase::Doing && step.goal.is_some() {
        let task = if step.task.trim().is_empty() {
            el("p", "").text(&task_of_solution(step))
        } else {
            say(&step.task)
        };
        parts.push(part("task").class("task").child(task));
    }
    if attempt.phase != Phase::Asking && !step.settings.is_empty() {
        let block = prose::authored(session, part("settings").class("settings"));
        parts.push(block.children(settings(session, step)));
    }
    if attempt.phase == Phase::Doing {
        for (index, hint) in session.hints().into_iter().take(attempt.hints_shown).enumerate() {
            parts.push(part(&format!("hint {index}")).class("hint").child(say(hint)));
        }
        if let Some(verdict) = &session.verdict {
            let is_unknown = verdict.grade == Grade::Unknown;
            let block = marked("failure", false, if is_unknown { "Could not tell" } else { "Not yet" });
            // A program's own run is watched with Run.
            let has_run = !is_unknown && (verdict.run.is_some() || step.program.is_none());
            let watch = has_run.then(|| button("Watch it", sends(LessonMsg::WatchFailure)));
            parts.push(block.child(el("p", "").text(&verdict.reason)).maybe(watch));
        } else if session.pace == Pace::Over
            && step.controls().is_empty()
            && !step.is_fix()
            && step.goal.is_some()
        {
            let advice = el("p", "").text("The run is over, and the goal is not met.");
            parts.push(marked("over", false, "Not yet").child(advice));
        }
    }
    if attempt.phase == Phase::Done {
        // With a program the prediction was about the starter, so its mark cannot stand for the verdict.
        parts.extend(step.program.as_ref().and_then(|_| marked_answer(session, step)));
        parts.push(result(session, step));
    }
    parts
}

fn asked(session: &Session, step: &Step, question: &Question) -> El {
    let kind = if step.goal.is_some() { "Predict" } else { "Quiz" };
    let block = part(&format!("question {}", session.index))
        .class("question")
        .attr("role", "group")
        .label(kind)
        .child(el("h3", "").text(kind))
        .child(prose::view(session, &question.text));
    if let Some(choice) = session.attempt.answer {
        let given = prose::inline(session, &question.answers[choice].text);
        return block.child(el("p", "given").child(span("dim", "You said: ")).child(given));
    }
    block.children(question.answers.iter().enumerate().map(|(choice, answer)| {
        let pick = sends(LessonMsg::Answer(choice));
        bare_button("answer").child(prose::inline(session, &answer.text)).on_click(pick)
    }))
}

fn settings(session: &Session, step: &Step) -> Vec<Field> {
    let mut fields = Vec::new();
    for (index, setting) in step.settings.iter().enumerate() {
        let choose = move |value: usize| _ = store::send(LessonMsg::Choose { setting: index, value });
        let chosen = session.chosen(index);
        if setting.is_switch() {
            fields.push(Field::checkbox(&setting.label, chosen == Some(1), move |on| choose(on.into())));
            continue;
        }
        let choices: Vec<_> =
            (0..setting.values.len()).map(|at| (at.to_string(), setting.label_of(at))).collect();
        let options: Vec<_> = choices.iter().map(|(value, label)| (value.as_str(), label.as_str())).collect();
        let on_change = move |value: String| value.parse().into_iter().for_each(choose);
        fields.push(Field::select(
            &setting.label,
            chosen.map_or("", |at| options[at].0),
            &options,
            on_change,
        ));
    }
    // A finished step's verdict is about the choices as they were.
    fields.into_iter().map(|field| field.disabled(session.attempt.phase == Phase::Done)).collect()
}

pub fn marked(key: &str, good: bool, title: &str) -> El {
    let title = el("h3", "").child(icon(if good { Icon::CHECK } else { Icon::CLOSE })).text(title);
    part(key).class(if good { "result good" } else { "result poor" }).child(title)
}

fn marked_answer(session: &Session, step: &Step) -> Option<El> {
    let say = |markdown: &str| prose::view(session, markdown);
    let answers = &step.question.as_ref()?.answers;
    Some(match &answers[session.attempt.answer?] {
        given if given.right => marked("answer", true, "Right").child(say(&given.why)),
        given => {
            let right = answers.iter().filter(|answer| answer.right).map(|answer| {
                let line = el("p", "given").child(span("dim", "The answer: "));
                div("").child(line.child(prose::inline(session, &answer.text))).child(say(&answer.why))
            });
            marked("answer", false, "Not quite").child(say(&given.why)).children(right)
        }
    })
}

fn result(session: &Session, step: &Step) -> El {
    let block = (marked_answer(session, step).filter(|_| step.program.is_none()))
        .unwrap_or_else(|| marked("result", true, if step.is_fix() { "Fixed" } else { "Done" }));
    let searched = session.verdict.as_ref().filter(|verdict| verdict.passed());
    block
        .child(prose::view(session, &step.outcome))
        .maybe(searched.map(|verdict| el("p", "help").text(&verdict.reason)))
}

pub fn actions(session: &Session, step: &Step) -> Vec<El> {
    let is_last = session.index + 1 == session.lesson.steps.len();
    let next = button(if is_last { "Finish" } else { "Next" }, sends(LessonMsg::Next)).key("next");
    let run = step.program.is_some().then(|| button("Run", sends(CodingMsg::Run)).key("run"));
    if session.attempt.phase != Phase::Doing || step.goal.is_none() {
        let run = run.filter(|_| session.attempt.phase == Phase::Done);
        return run.into_iter().chain(session.may_go_on().then(|| next.class("main push"))).collect();
    }
    let mut actions = help(session);
    actions.extend(run.map(|run| run.class("push")));
    actions.push(go(session, step));
    actions.extend(session.may_go_on().then_some(next));
    actions
}

/// Hint keeps its place after the last hint, so that a second click cannot land on Show me.
fn help(session: &Session) -> Vec<El> {
    let hints = session.hints().len();
    let has_hint = session.attempt.hints_shown < hints;
    let shows = !has_hint && session.has_solution();
    let cost = (shows && session.has_point_to_lose()).then_some(COST);
    let hint = button("Hint", sends(LessonMsg::Hint)).state("aria-disabled", !has_hint).key("hint");
    let show = button("Show me", sends(LessonMsg::ShowSolution)).attr("aria-description", cost.unwrap_or(""));
    let cost = cost.map(|cost| el("p", "help cost").text(cost).key("cost"));
    [cost, (hints > 0).then_some(hint), shows.then(|| show.key("show"))].into_iter().flatten().collect()
}

fn go(session: &Session, step: &Step) -> El {
    let main = |button: El| button.class("main push").key("go");
    let busy = |label| main(button(label, || ())).state("aria-disabled", true);
    let again = button("Start again", sends(LessonMsg::Retry));
    match session.pace {
        _ if session.testing.is_some() => busy("Testing…"),
        _ if step.program.is_some() => main(button("Test my code", sends(LessonMsg::TestFix))),
        _ if step.is_fix() => main(button("Test my fix", sends(LessonMsg::TestFix))),
        _ if !step.controls().is_empty() => again.class("quiet push").key("again"),
        Pace::Paused => main(button("Run", sends(PlaybackMsg::SetPlaying(true)))),
        Pace::Running => busy("Running…"),
        Pace::LongWait => main(button("Skip the wait", sends(LessonMsg::SkipWait))),
        Pace::Over => main(again),
    }
}
