//! A program: its output, and the buttons that run it. The panel that shows its code has the same parts.

use super::{Card, offer};
use crate::broker::{Millis, Name, Version};
use crate::present::forms::labels;
use crate::present::narration::Tone;
use crate::present::programs::{Holdup, Status, counts, join_arguments, language_name};
use crate::present::version::way_out_label;
use crate::scenario::{Program, WayOut};
use crate::sim::process::Stream;
use crate::sim::{Action, OutputLine, ProgramView, Verb};
use crate::state::programs::{ProgramMsg, setting_place};
use crate::state::{EditMsg, Options, PlaybackMsg};
use crate::ui::store::{self, send, sends};
use crate::ui::widgets::{El, Field, Icon, MenuItem, bare_button, button, div, el, icon, item, span};

const MOST_CHIPS: usize = 3;

pub fn body(card: &Card, view: &ProgramView, holdup: Option<Holdup>, now: Millis) -> El {
    let program = &card.scenario().programs[card.node().index];
    let status = Status::of(program, view, holdup, now);
    let kind = match holdup.is_some() || card.is_narrow() {
        true => status.words.clone(),
        false => format!("{} · {}", language_name(program.language), status.words),
    };
    let code = bare_button("code").label("Code").attr("title", "Show its code");
    let code = code
        .on_click(sends(ProgramMsg::Open(program.name.clone())))
        .child(icon(Icon::CODE))
        .child(span("", "Code"));
    let counts = counts(view);
    let foot = div("holding row")
        .children(view.held.iter().take(MOST_CHIPS).map(|job| card.chip(*job, None, true)))
        .child(el("span", "dim clip").label_words(&counts).attr("title", &counts));
    let is_spoken = store::read(|state| !state.board.pace.heavy);
    div("body")
        .child(card.head(&kind).child(code).child(card.menu()))
        .child(output(&program.name, view, &status, holdup, is_spoken))
        .maybe((!counts.is_empty()).then_some(foot))
        .child(controls(program, view, &card.options))
}

/// The latest lines, and under them whatever Warren has to add. It stays scrolled to its end.
pub fn output(
    name: &str,
    view: &ProgramView,
    status: &Status,
    holdup: Option<Holdup>,
    is_spoken: bool,
) -> El {
    let first = view.lines_printed.saturating_sub(view.output.len() as u64);
    // A screen reader hears each new element. In heavy traffic, a few blocks cost far less than one for each line.
    let blocks = view.output.chunk_by(|one, next| !is_spoken && one.stream == next.stream);
    let block = |(number, lines): (u64, &[OutputLine])| {
        let text: String = lines.iter().flat_map(|line| [&line.text, "\n"]).collect();
        let key = format!("{} {}", view.runs, if is_spoken { first + number } else { number });
        div(if lines[0].stream == Stream::Err { "bad" } else { "" }).key(&key).text(&text)
    };
    let log = div("mono")
        .attr("role", "log")
        .label("Output")
        .attr("aria-live", if is_spoken { "polite" } else { "off" })
        .children((0..).zip(blocks).map(block));
    let loading = match holdup {
        Some(Holdup::Loading { percent }) => Some(
            el("progress", "").label(&status.words).attr("max", "100").attr("value", &percent.to_string()),
        ),
        _ => None,
    };
    let is_mended = status.needs_4_2 && store::read(|state| state.version() == Version::V4_2);
    let explanation = status.explanation.as_ref().map(|text| match is_mended {
        true => el("p", "note").text("RabbitMQ 4.2 accepts that queue. Press Run to start it again."),
        false => el("p", "note").class_if(status.tone == Tone::Bad, "bad").text(text),
    });
    let can_go_back = || !is_mended && store::read(|state| state.can_change_version());
    let way_out = (status.needs_4_2 && can_go_back()).then(|| {
        button(way_out_label(WayOut::EarlierVersion, false), sends(EditMsg::SetVersion(Version::V4_2)))
    });
    let hint = (view.runs == 0).then(|| el("p", "note dim").text("What it prints appears here."));
    let inside = div("")
        .maybe((first > 0).then(|| el("p", "note dim").text("Earlier lines are not kept.")))
        .child(log)
        .child(div("").attr("aria-live", if is_spoken { "polite" } else { "off" }).maybe(explanation))
        .maybe(loading.or(hint).or(way_out));
    div("output").attr("tabindex", "0").attr("data-subject", name).child(inside)
}

/// Its arguments, Run and Crash.
pub fn controls(program: &Program, view: &ProgramView, options: &Options) -> El {
    let name = program.name.clone();
    let enter = move |text| _ = send(ProgramMsg::Set(name.clone(), labels::PROGRAM_ARGS, text));
    let arguments = Field::text("Arguments", &join_arguments(&program.args), enter)
        .at(Some(setting_place(&program.name, labels::PROGRAM_ARGS)))
        .placeholder("arguments")
        .class("unlabelled mono")
        .disabled(!options.can_edit_code());
    // Crash stays focusable when there is nothing to crash, so that the keyboard keeps its place.
    let act = |label, verb, is_useful: bool| {
        let press = sends(PlaybackMsg::Act(Action::new(verb, program.name.clone())));
        let button = button(label, move || _ = is_useful.then(&press));
        options
            .allows(verb)
            .then(|| button.state("aria-disabled", !is_useful).flag("disabled", options.locked))
    };
    let is_alive = view.state.is_alive();
    let run = act("Run", Verb::Run, true).map(|run| match is_alive {
        true => run.attr("title", "Crash it, and start it again"),
        false => run.class("main"),
    });
    div("row wrap controls")
        .maybe((options.can_edit_code() || !program.args.is_empty()).then_some(arguments))
        .maybe(run)
        .maybe(act("Crash", Verb::Crash, is_alive).map(|crash| crash.class("bad")))
}

pub fn offer_faults(items: &mut Vec<MenuItem>, name: &Name) {
    items.push(item("Show the code", sends(ProgramMsg::Open(name.clone()))));
    if store::read(|state| state.world().program(name))
        .is_some_and(|view| view.state.is_alive() && !view.is_cut_off)
    {
        let action = |verb| Action::new(verb, name.clone());
        offer(items, "Reset its connection", "It finds out at once.", action(Verb::PublisherDisconnect));
        offer(
            items,
            "Cut the network",
            "The broker notices at the heartbeat timeout.",
            action(Verb::ConsumerDisconnect),
        );
    }
}
