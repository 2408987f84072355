//! The form in which a lesson is written, beside its board.

mod footer;
mod moves;
mod part;
mod program;
mod settings;
mod step;

use yew::prelude::*;

use crate::lesson::{CLIENTS, Lesson, MoveList};
use crate::state::Effect;
use crate::state::lesson::{Activity, Draft, DraftMsg};
use crate::state::opening::Wanted;
use crate::ui::store::{self, sends};
use crate::ui::widgets::{El, Icon, button, div, el, icon_button};
use moves::OpenMove;
use part::{Part, section};

#[component]
pub fn Editor() -> Html {
    store::use_view(|state| (state.lessons.revision, state.recorded_so_far()));
    let open_move = use_state(|| None);
    store::read(|state| {
        state.lessons.draft().map(|draft| view(draft, &state.recorded_so_far(), &open_move).into())
    })
    .unwrap_or_default()
}

fn view(draft: &Draft, recorded: &[String], open_move: &OpenMove) -> El {
    // Left on the screen, the draft's board would become a second copy of the playground that it came from.
    let close =
        || icon_button(Icon::CLOSE, "Stop writing", sends(Effect::Open(Wanted::Latest))).class("quiet");
    let head = div("lesson-head")
        .child(el("h2", "").text("Write a lesson"))
        .maybe((draft.activity == Activity::Writing).then(close));
    let (form, actions) = (draft.activity == Activity::Writing, board_actions(draft));
    // The form stays in the page while the board is in use, so that it keeps its scroll and open sections.
    let body = div("lesson-body").class_if(!form, "aside").child(lesson_form(draft, open_move));
    el("section", "lesson author")
        .label("Lesson editor")
        .attr("data-subject", &format!("step {} of {}", draft.index, draft.lesson.steps.len()))
        .child(head)
        .child(body)
        .maybe((!form).then(|| guide(draft, recorded)))
        .child(actions.unwrap_or_else(|| footer::view(draft)))
}

/// Stands in for the form while the board is in use.
fn guide(draft: &Draft, recorded: &[String]) -> El {
    let step = draft.step();
    let words = [&step.text, &step.task].into_iter().filter(|text| !text.trim().is_empty());
    let moves = recorded.iter().map(|sentence| el("li", "").text(sentence));
    div("lesson-body")
        .attr("tabindex", "0")
        .child(el("p", "part task").text(advice(draft.activity)))
        .maybe((!recorded.is_empty()).then(|| el("ol", "moves").label("Moves so far").children(moves)))
        .child(el("h3", "").text(&format!("Step {}", draft.index + 1)))
        .children(words.map(|text| el("p", "dim").text(text)))
}

fn advice(activity: Activity) -> &'static str {
    match activity {
        Activity::Recording(MoveList::Setup) | Activity::FinishingRecording(MoveList::Setup) => {
            "Play what should have happened before the learner takes over."
        }
        Activity::Designing(..) => "Edit the board as this move should leave it.",
        _ => "Play the solution on the board. A setting that you change becomes a choice for the learner.",
    }
}

fn board_actions(draft: &Draft) -> Option<El> {
    let (row, back) = (div("lesson-actions row"), sends(DraftMsg::ShowStep(draft.index)));
    Some(match draft.activity {
        Activity::Writing => return None,
        Activity::Designing(..) => row.child(button("Done", back).class("main push")),
        Activity::Recording(_) | Activity::FinishingRecording(_) => row.child(button("Cancel", back)).child(
            button("Stop recording", sends(DraftMsg::StopRecording))
                .class("main push")
                .state("aria-disabled", !matches!(draft.activity, Activity::Recording(_))),
        ),
    })
}

fn lesson_form(draft: &Draft, open_move: &OpenMove) -> El {
    let (lesson, whole) = (&draft.lesson, Part::whole());
    let about = div("fields")
        .child(whole.line("Title", &lesson.title, |lesson, title| lesson.title = title))
        .child(whole.line("Id", &lesson.id, |lesson, id| lesson.id = id).help("Names the lesson in results."))
        .child(
            whole
                .line("Language of the text", &lesson.language, |lesson, tag| {
                    lesson.language = tag.trim().into()
                })
                .placeholder("en")
                .help("A tag such as de or pt-BR, so that screen readers say it properly."),
        )
        .child(
            whole
                .prose("Summary", &lesson.summary, |lesson, summary| lesson.summary = summary)
                .help("The one idea, shown at the end."),
        );
    let code = CLIENTS.map(|client| {
        whole.area(
            client,
            lesson.code.get(client).map_or("", String::as_str),
            move |lesson: &mut Lesson, code| {
                _ = match code.is_empty() {
                    true => lesson.code.remove(client),
                    false => lesson.code.insert(client.into(), code),
                }
            },
        )
    });
    div("fields")
        .child(section("Lesson", true).child(about))
        .child(step_picker(draft))
        .child(step::view(
            draft,
            &whole.inner("steps", |lesson| Some(&mut lesson.steps)).item(draft.index),
            open_move,
        ))
        .child(section("Client code", false).child(div("fields").children(code)))
}

fn step_picker(draft: &Draft) -> El {
    let (index, count) = (draft.index, draft.lesson.steps.len());
    let pick = |at: usize| {
        button(&(at + 1).to_string(), sends(DraftMsg::ShowStep(at)))
            .class("square")
            .label(&format!("Step {}", at + 1))
            .state("aria-pressed", at == index)
    };
    let mover = |label, to: Option<usize>| {
        let swap = sends(DraftMsg::MoveStep(to.unwrap_or(index)));
        button(label, swap).class("quiet").state("aria-disabled", to.is_none())
    };
    let order = div("row step-order")
        .child(mover("Move earlier", index.checked_sub(1)))
        .child(mover("Move later", Some(index + 1).filter(|to| *to < count)))
        .child(button("Delete step", sends(DraftMsg::DeleteStep)).class("quiet push"));
    div("row wrap author-steps")
        .children((0..count).map(pick))
        .child(button("Add step", sends(DraftMsg::AddStep)))
        .maybe((count > 1).then_some(order))
}
