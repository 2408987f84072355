//! A step's setup or solution: recording it, and editing its moves one by one.

use yew::UseStateHandle;

use super::part::Part;
use super::settings::PATH_HELP;
use crate::broker::Name;
use crate::lesson::{Move, MoveList, Step, parse_value, target_kinds, value_text};
use crate::present::lessons::{move_sentence, verb_label};
use crate::scenario::{FaultKind, Scenario};
use crate::sim::{Action, Verb};
use crate::state::lesson::{Draft, DraftMsg};
use crate::ui::store::{self, sends};
use crate::ui::widgets::{El, Menu, MenuItem, button, div, el, item};

/// The one move whose fields are shown: its step, its list and its place there.
pub type OpenMove = UseStateHandle<Option<(usize, MoveList, usize)>>;

pub fn verbs() -> impl Iterator<Item = Verb> {
    use Verb::{
        Ack, AckOnAnotherChannel, AckTwice, Crash, Get, Nack, Publish, Purge, Reject, ReplicaUp, Restart,
        Work,
    };
    let buttons = [
        Publish,
        Work,
        Ack,
        Nack,
        Reject,
        Crash,
        Restart,
        AckTwice,
        AckOnAnotherChannel,
        Purge,
        Get,
        ReplicaUp,
    ];
    buttons.into_iter().chain(FaultKind::ALL.map(Verb::from))
}

pub fn view(draft: &Draft, step: &Part<Step>, list: MoveList, open_move: &OpenMove) -> El {
    let moves = draft.step().moves(list);
    let part = step.inner(list.word(), move |step| Some(step.moves_mut(list)));
    let (record, add) = match list {
        MoveList::Setup => ("Record setup moves", "Add a setup move"),
        MoveList::Solution => ("Record the solution", "Add a solution move"),
    };
    let count =
        if moves.is_empty() { "Not recorded".into() } else { format!("Moves recorded: {}", moves.len()) };
    let row = |(index, next): (usize, &Move)| {
        let place = (draft.index, list, index);
        let (is_open, open_move) = (**open_move == Some(place), open_move.clone());
        let opener = open_move.clone();
        let title =
            button(&move_sentence(draft.step(), next), move || opener.set((!is_open).then_some(place)));
        el("li", "").child(title.class("quiet").state("aria-expanded", is_open)).maybe(is_open.then(|| {
            let fields = fields(next, &part.item(index), list, index).child(order(
                &part,
                moves.len(),
                place,
                &open_move,
            ));
            part.group(&format!("{} move", list.word()), index, fields)
        }))
    };
    let (adder, opener, end) = (part.clone(), open_move.clone(), (draft.index, list, moves.len()));
    div("fields")
        .attr("data-subject", &count)
        .child(
            div("row")
                .child(button(record, sends(DraftMsg::StartRecording(list))))
                .child(el("p", "help").text(&count)),
        )
        .maybe(
            (!moves.is_empty())
                .then(|| el("ol", "moves").label(list.word()).children(moves.iter().enumerate().map(row))),
        )
        .child(Menu::new(add, move || new_moves(&adder, &opener, end)).class("quiet"))
}

fn new_moves(list: &Part<Vec<Move>>, open_move: &OpenMove, end: (usize, MoveList, usize)) -> Vec<MenuItem> {
    let board = store::read(|state| state.playground.document());
    let publisher = targets(&board, Verb::Publish).into_iter().next().unwrap_or_default();
    let moves = [
        ("Press a button", Move::Do(Action::new(Verb::Publish, publisher))),
        ("Set a field", Move::Set { path: String::new(), to: true.into() }),
        ("Edit the board", Move::Edit(Box::new(Scenario::clone(&board)))),
        ("Wait", Move::WaitMs(1000)),
    ];
    let entry = |(label, new): (&str, Move)| {
        let (add, open_move) = (list.picks(Vec::push), open_move.clone());
        item(label, move || {
            add(new.clone());
            open_move.set(Some(end));
        })
    };
    moves.into_iter().map(entry).collect()
}

fn order(
    list: &Part<Vec<Move>>,
    count: usize,
    (step, kind, index): (usize, MoveList, usize),
    open_move: &OpenMove,
) -> El {
    let mover = |label, to: Option<usize>| {
        let open_move = open_move.clone();
        let swap = list.picks(move |moves, to: usize| {
            if index.max(to) < moves.len() {
                moves.swap(index, to);
                open_move.set(Some((step, kind, to)));
            }
        });
        button(label, move || to.into_iter().for_each(&swap)).flag("disabled", to.is_none())
    };
    div("row")
        .child(mover("Earlier", index.checked_sub(1)))
        .child(mover("Later", Some(index + 1).filter(|to| *to < count)))
}

fn fields(next: &Move, part: &Part<Move>, list: MoveList, index: usize) -> El {
    match next {
        Move::Do(action) => {
            press(action, &part.inner("do", |next| if let Move::Do(it) = next { Some(it) } else { None }))
        }
        Move::Set { path, to } => {
            let field =
                part.inner("path", |next| if let Move::Set { path, .. } = next { Some(path) } else { None });
            let value =
                part.inner("to", |next| if let Move::Set { to, .. } = next { Some(to) } else { None });
            let value = value.line("Value", &value_text(to), |to, text| *to = parse_value(&text));
            div("fields")
                .child(
                    field
                        .line("Field", path, |path, text| *path = text.trim().into())
                        .class("mono")
                        .help(PATH_HELP),
                )
                .child(value.class("mono").help("Text, or any JSON. null leaves the field out."))
        }
        Move::Edit(_) => div("fields")
            .child(div("row").child(button("Edit its board", sends(DraftMsg::Design(list, index))))),
        Move::WaitMs(wait_ms) => {
            div("fields").child(part.number("Milliseconds", Some(*wait_ms), |next, wait_ms| {
                *next = Move::WaitMs(wait_ms.unwrap_or(0));
            }))
        }
    }
}

fn targets(board: &Scenario, verb: Verb) -> Vec<Name> {
    let kinds = target_kinds(verb);
    board.nodes().into_iter().filter(|node| kinds.contains(&node.kind)).map(|node| node.name).collect()
}

/// Shows the fields that mean something for the verb, and any other that the move has.
fn press(action: &Action, part: &Part<Action>) -> El {
    let (verb, board) = (action.action, store::read(|state| state.playground.document()));
    let cards = targets(&board, verb).into_iter().map(|name| (name.clone(), name.to_string())).collect();
    let labelled = |verb| (verb, verb_label(verb));
    let button =
        part.select("Button", labelled(verb), verbs().map(labelled).collect(), move |action, verb| {
            let cards = targets(&board, verb);
            let target = cards.iter().find(|name| **name == action.target).or(cards.first());
            *action = Action::new(verb, target.cloned().unwrap_or_default());
        });
    let target = (action.target.clone(), action.target.to_string());
    let requeues =
        vec![(None, "as the button does".into()), (Some(true), "yes".into()), (Some(false), "no".into())];
    let settles = matches!(verb, Verb::Ack | Verb::Nack | Verb::Reject);
    let names_delivery = settles || action.job.is_some() || action.attempt.is_some() || verb == Verb::Work;
    div("fields")
        .child(button)
        .maybe(
            (!target_kinds(verb).is_empty())
                .then(|| part.select("Card", target, cards, |it, name| it.target = name)),
        )
        .maybe(names_delivery.then(|| {
            let set = |it: &mut Action, job: String| {
                it.job = Some(job.trim().into()).filter(|job: &Name| !job.is_empty())
            };
            part.line("Job", action.job.as_deref().unwrap_or(""), set)
                .help("Such as shop-2. Left empty, the oldest held.")
        }))
        .maybe(
            names_delivery
                .then(|| part.number("Attempt", action.attempt, |it, attempt| it.attempt = attempt)),
        )
        .maybe((matches!(verb, Verb::Nack | Verb::Reject | Verb::Get) || action.requeue.is_some()).then(
            || {
                part.select("Requeue", (action.requeue, String::new()), requeues, |it, requeue| {
                    it.requeue = requeue
                })
            },
        ))
        .maybe((matches!(verb, Verb::Ack | Verb::Nack) || action.multiple).then(|| {
            part.flag("Every earlier delivery too", action.multiple, |it, multiple| it.multiple = multiple)
        }))
        .maybe((verb == Verb::Crash || verb.fault().is_some() || action.recover_after_ms.is_some()).then(
            || {
                part.number("Recovers after, in ms", action.recover_after_ms, |it, after| {
                    it.recover_after_ms = after
                })
            },
        ))
}
