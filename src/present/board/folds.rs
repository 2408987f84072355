//! Finds the cards that repeat one shape, so that each such set can be drawn as one group.

use std::collections::BTreeMap;

use super::graph::{Graph, absence};
use crate::scenario::{EdgeKind, NodeKind};

/// Fewer cards than this are never a group.
pub const LEAST_GROUP: usize = 3;
const LEAST_STAGES: usize = 5;
/// Cards count as alike if they are so for this many wires around.
const MOST_ROUNDS: usize = 10;

/// Numbers things, so that equal ones get the same number.
fn numbered(signatures: impl Iterator<Item = Vec<usize>>) -> Vec<usize> {
    let mut numbers = BTreeMap::new();
    let number = |signature| {
        let next = numbers.len();
        *numbers.entry(signature).or_insert(next)
    };
    signatures.map(number).collect()
}

fn sizes(classes: &[usize]) -> Vec<usize> {
    let mut sizes = vec![0; classes.len()];
    classes.iter().for_each(|&class| sizes[class] += 1);
    sizes
}

/// For each card, a number that it shares with the shown cards of its kind that are wired in the same way to cards
/// that are alike in their turn. Keys and names play no part, except to find the stages of a chain.
pub fn classes(graph: &Graph, shown: &[bool]) -> Vec<usize> {
    let (cards, stages) = (&graph.cards, stages(graph, shown));
    let mut classes = numbered(cards.iter().enumerate().map(|(number, card)| {
        let (scenario, kind) = (&graph.scenario, card.id.kind);
        let variety = match kind {
            _ if !shown[number] || kind == NodeKind::Program => return vec![number],
            NodeKind::Exchange => scenario.exchanges[card.index].known_kind().map_or(0, |it| it as usize + 1),
            NodeKind::Queue => usize::from(scenario.queues[card.index].is_stream()),
            NodeKind::Consumer => usize::from(scenario.consumers[card.index].is_fleet()),
            _ => 0,
        };
        let is_absent = absence(scenario, kind, card.index).is_some();
        vec![kind as usize, variety, usize::from(is_absent), stages[number].map_or(0, |it| it + 1)]
    }));
    for _ in 0..MOST_ROUNDS {
        let sizes = sizes(&classes);
        let refined = numbered(cards.iter().enumerate().map(|(number, card)| {
            if sizes[classes[number]] < LEAST_GROUP {
                return vec![number];
            }
            let mut wires = Vec::new();
            for &link in card.links_in.iter().chain(&card.links_out).filter(|_| stages[number].is_none()) {
                let link = &graph.links[link];
                let is_aside =
                    matches!(link.edge.kind, EdgeKind::DeadLetter { .. } | EdgeKind::Alternate { .. });
                let (other, way) = if link.to == number { (link.from, 0) } else { (link.to, 2) };
                wires.extend(
                    shown[other]
                        .then_some(((4 * classes[other] + way + usize::from(is_aside)) as i64, other)),
                );
            }
            wires.sort_unstable();
            wires.dedup();
            [classes[number], 0].into_iter().chain(wires.into_iter().map(|(wire, _)| wire as usize)).collect()
        }));
        if std::mem::replace(&mut classes, refined) == classes {
            break;
        }
    }
    classes
}

/// For each card that is a stage of a long chain, such as a ladder of delays, the number of its series: the cards
/// whose names differ only in their digits. Each stage is one or two wires from the next, through no busy card.
fn stages(graph: &Graph, shown: &[bool]) -> Vec<Option<usize>> {
    let series = numbered(graph.cards.iter().map(|card| {
        let letters = card.id.name.bytes().filter(|byte| !byte.is_ascii_digit()).map(usize::from);
        letters.chain([card.id.kind as usize]).collect()
    }));
    let next = |card: usize| {
        let links = &graph.cards[card].links_out;
        links
            .iter()
            .filter(move |_| links.len() <= 3)
            .map(|&link| graph.links[link].to)
            .filter(|&to| shown[to])
    };
    let (mut leads, mut follows) = (vec![false; shown.len()], vec![false; shown.len()]);
    for card in (0..shown.len()).filter(|&card| shown[card]) {
        let near = next(card).flat_map(|step| [step].into_iter().chain(next(step)));
        for other in near.filter(|&other| other != card && series[other] == series[card]) {
            (leads[card], follows[other]) = (true, true);
        }
    }
    let mut inner = vec![0; shown.len()];
    (0..shown.len()).filter(|&card| leads[card] && follows[card]).for_each(|card| inner[series[card]] += 1);
    let stage = |card: usize| (leads[card] || follows[card]) && inner[series[card]] + 2 >= LEAST_STAGES;
    (0..shown.len()).map(|card| stage(card).then_some(series[card])).collect()
}

/// The shown cards, each alone or with the rest of its class if that has `least` cards and none of them is open.
pub fn gather(classes: &[usize], shown: &[bool], least: usize, open: &[usize]) -> Vec<Vec<usize>> {
    let mut sizes = sizes(classes);
    open.iter().for_each(|&card| sizes[classes[card]] = 0);
    let (mut groups, mut places) = (Vec::<Vec<usize>>::new(), vec![None; classes.len()]);
    for card in (0..classes.len()).filter(|&card| shown[card]) {
        match places[classes[card]].filter(|_| sizes[classes[card]] >= least) {
            Some(place) => Vec::push(&mut groups[place], card),
            None => {
                places[classes[card]] = Some(groups.len());
                groups.push(vec![card]);
            }
        }
    }
    groups
}
