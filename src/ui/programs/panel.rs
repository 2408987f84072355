//! A program's code, docked beside the board, with its buttons and its output.

use yew::prelude::*;

use crate::present::programs::{NO_MARKER, Status, is_outdated, language_name, library_name};
use crate::scenario::{NodeKind, Program};
use crate::sim::{Action, ProgramView, Verb};
use crate::state::programs::ProgramMsg;
use crate::state::{AppState, Msg, PlaybackMsg, Selection};
use crate::ui::cards::program::{controls, output};
use crate::ui::store::{self, send, sends};
use crate::ui::widgets::{
    CodeEditor, El, Icon, On, button, closest, div, el, icon_button, span, use_focus_while_open,
};

const PACE_MS: u32 = 100;

#[component]
pub fn ProgramPanel() -> Html {
    store::use_redraws(Some(PACE_MS));
    store::use_view(|state| {
        let name = state.programs.open.clone()?;
        Some((state.holdup(&name), state.unapplied_source(&name).cloned(), state.sought_line(&name), name))
    });
    let root = use_node_ref();
    use_focus_while_open(root.clone());
    let escape = |event: KeyboardEvent| {
        if event.key() == "Escape" && closest(&event, "input, textarea, .code-editor").is_none() {
            send(ProgramMsg::Close);
        }
    };
    let panel = el("section", "code-panel program-panel")
        .attr("tabindex", "-1")
        .node_ref(&root)
        .on(On::onkeydown, escape);
    store::read(|state| {
        let board = state.scenario();
        let shown = state.programs.open.as_ref().and_then(|name| board.program(name));
        shown.map(|program| fill(panel, state, program).into()).unwrap_or_default()
    })
}

fn fill(panel: El, state: &AppState, program: &Program) -> El {
    let name = &program.name;
    let (view, holdup) = (state.world().program(name).unwrap_or_default(), state.holdup(name));
    let status = Status::of(program, &view, holdup, state.timeline().now());
    let console = div("console")
        .maybe(remark(state, program, &view))
        .child(
            div("row wrap")
                .child(span("status", &status.words).class(status.tone.class_or_dim()))
                .child(controls(program, &view, &state.options)),
        )
        // The card's log is the one that is read out, unless the panel stands in for the board.
        .child(output(name, &view, &status, holdup, state.options.compact && !state.board.pace.heavy));
    panel
        .label(&format!("Code of {name}"))
        .child(head(state, program))
        .child(editor(state, program))
        .child(console)
}

fn head(state: &AppState, program: &Program) -> El {
    let selection = Selection::Node(NodeKind::Program.named(&program.name));
    let settings = button("Settings", move || _ = send(Msg::Inspect(selection.clone())));
    div("row")
        .child(el("h2", "clip").text(&program.name))
        .child(span(
            "dim clip about",
            &format!("{} with {}", language_name(program.language), library_name(program.language)),
        ))
        .maybe(state.options.panels.inspector.then_some(settings))
        .child(icon_button(Icon::CLOSE, "Close code", sends(ProgramMsg::Close)).class("quiet"))
}

fn editor(state: &AppState, program: &Program) -> Html {
    let (name, typed) = (program.name.clone(), state.unapplied_source(&program.name));
    let run = sends(PlaybackMsg::Act(Action::new(Verb::Run, name.clone())));
    let may_run = state.options.allows(Verb::Run) && !state.options.locked;
    let editor = CodeEditor {
        label: format!("Source of {name}").into(),
        language: program.language.word(),
        text: typed.map_or_else(|| program.source.clone(), |typed| typed.text.as_str().into()),
        marks: if typed.is_some() { Vec::new() } else { state.program_marks(&name) },
        sought: state.sought_line(&name),
        read_only: !state.options.can_edit_code(),
        on_change: Callback::from(move |text| _ = send(ProgramMsg::Type(name.clone(), text))),
        on_run: Callback::from(move |()| _ = may_run.then(&run)),
    };
    div("program-source").children([editor.keyed(&format!("{} {}", state.opened, program.name))]).into()
}

/// Says when what runs is not what the editor shows, or when the ledger cannot see its work.
fn remark(state: &AppState, program: &Program, view: &ProgramView) -> Option<El> {
    let marker = &program.work_marker;
    let (tone, text) = match state.unapplied_source(&program.name).and_then(|typed| typed.refusal.as_ref()) {
        Some(refusal) => ("bad", format!("This text is not applied. {}", refusal.reason)),
        None if is_outdated(program, view) => (
            "warn",
            "The process still runs the earlier version. Run starts it again with your changes.".into(),
        ),
        None if !program.source.contains(&**marker) && view.done == 0 => (
            "warn",
            format!(
                "Its work marker, “{marker}”, is not in this code. No message is done until that is printed."
            ),
        ),
        None if marker.is_empty() && view.received > 0 => ("dim", NO_MARKER.into()),
        None => return None,
    };
    Some(el("p", "remark").class(tone).attr("role", "status").text(&text))
}
