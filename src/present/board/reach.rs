//! Where messages can go from a card, and where they can come from, heeding routing keys.
//!
//! A walk carries a topic pattern for the keys that its messages can have, and each binding narrows it. Where that
//! cannot be said exactly, as for headers and hashes, it errs towards showing a card.

use std::collections::BTreeSet;

use super::graph::{Graph, Link};
use crate::broker::{ExchangeKind, Name};
use crate::scenario::{EdgeKind, NodeKind};

const ANY: &str = "#";
/// A card that is reached with more patterns than this is taken to get any key.
const MOST_PATTERNS: usize = 64;

/// Whether some key matches both patterns.
fn overlap(one: &str, other: &str) -> bool {
    let other: Vec<&str> = other.split('.').collect();
    // For each count of the other's words, whether they can match the same words as those of `one` so far.
    let mut row = vec![false; other.len() + 1];
    row[0] = true;
    for word in one.split('.').map(Some).chain([None]) {
        let mut below = vec![false; row.len()];
        for at in 0..row.len() {
            let theirs = other.get(at).copied();
            if row[at] && (word == Some(ANY) || theirs == Some(ANY)) {
                below[at] = true;
                row[(at + 1).min(other.len())] = true;
            } else if let (true, Some(word), Some(theirs)) = (row[at], word, theirs) {
                below[at + 1] |= word == theirs || word == "*" || theirs == "*";
            }
        }
        if word.is_some() {
            row = below;
        }
    }
    row[other.len()]
}

fn is_exact(pattern: &str) -> bool {
    !pattern.split('.').any(|word| word == "*" || word == ANY)
}

/// A key with placeholders, such as `order.{{eu|us}}.new`, as `order.#.new`.
fn pattern_of(key: &str) -> Name {
    let (Some(open), Some(close)) = (key.find("{{"), key.rfind("}}")) else { return key.into() };
    let start = key[..open].rfind('.').map_or(0, |dot| dot + 1);
    let end = key[close..].find('.').map_or(key.len(), |dot| close + dot);
    [&key[..start], ANY, &key[end..]].concat().into()
}

/// What a wire does with keys.
enum Gate {
    Passes,
    Matches(Name),
    Gives(Name),
}

impl Graph {
    /// For each card, whether it is this one, or messages can pass between the two.
    pub fn around(&self, card: usize) -> Vec<bool> {
        let arrivals = self.cards[card].links_in.iter().map(|&link| match self.gate(&self.links[link]) {
            Gate::Matches(keys) | Gate::Gives(keys) if self.cards[card].id.kind == NodeKind::Queue => keys,
            _ => ANY.into(),
        });
        let mut keys: Vec<Name> = arrivals.collect();
        if keys.is_empty() {
            keys.push(self.own_keys(card));
        }
        let (after, before) = (self.walk(card, keys, true), self.walk(card, vec![ANY.into()], false));
        after.into_iter().zip(before).map(|(after, before)| after || before).collect()
    }

    /// For each card, whether it can touch a message that is published to this exchange with this key.
    pub fn on_the_way(&self, exchange: usize, key: &Name) -> Vec<bool> {
        let mut touched = self.walk(exchange, vec![key.clone()], true);
        for link in self.cards[exchange].links_in.iter().map(|&link| &self.links[link]) {
            touched[link.from] |= link.edge.kind == EdgeKind::Publish && self.back(link, key).is_some();
        }
        touched
    }

    /// The exchanges that have a binding for this key, with those that publishers use first.
    pub fn takers(&self, key: &str) -> Vec<usize> {
        let takes = |&card: &usize| self.filters(card).any(|keys| overlap(&keys, key));
        let is_entrance = |&card: &usize| {
            let mut links = self.cards[card].links_in.iter().peekable();
            links.peek().is_none() || links.any(|&link| self.links[link].edge.kind == EdgeKind::Publish)
        };
        let (mut first, rest): (Vec<_>, Vec<_>) = (0..self.cards.len()).filter(takes).partition(is_entrance);
        first.extend(rest);
        first
    }

    fn filters(&self, card: usize) -> impl Iterator<Item = Name> {
        self.cards[card].links_out.iter().filter_map(|&link| match self.gate(&self.links[link]) {
            Gate::Matches(keys) => Some(keys),
            _ => None,
        })
    }

    /// A queue that nothing is wired to is reached through the default exchange, by its name.
    fn own_keys(&self, card: usize) -> Name {
        let id = &self.cards[card].id;
        if id.kind == NodeKind::Queue { id.name.clone() } else { ANY.into() }
    }

    fn gate(&self, Link { from, edge, .. }: &Link) -> Gate {
        match edge.kind {
            EdgeKind::Binding(_) => match self.scenario.exchanges[self.cards[*from].index].matches_as() {
                Some(ExchangeKind::Direct | ExchangeKind::Topic) => Gate::Matches(edge.key.clone()),
                _ => Gate::Passes,
            },
            EdgeKind::Consume | EdgeKind::Alternate { .. } => Gate::Passes,
            EdgeKind::DeadLetter { .. } if edge.key.is_empty() => Gate::Passes,
            EdgeKind::DeadLetter { .. } => Gate::Gives(edge.key.clone()),
            // A program's wire shows only one of the keys that it has used.
            _ if edge.from.kind == NodeKind::Program => Gate::Gives(ANY.into()),
            EdgeKind::Publish => Gate::Gives(pattern_of(&edge.key)),
            _ if edge.key.is_empty() => Gate::Gives(ANY.into()),
            _ => Gate::Gives(pattern_of(&edge.key)),
        }
    }

    /// The keys that messages can have after this wire, if they had these before it.
    fn forth(&self, link: &Link, keys: &Name) -> Option<Name> {
        let all_routed = || {
            self.filters(link.from).any(|bound| bound == *keys || (is_exact(keys) && overlap(&bound, keys)))
        };
        match self.gate(link) {
            Gate::Passes if matches!(link.edge.kind, EdgeKind::Alternate { .. }) && all_routed() => None,
            Gate::Passes => Some(keys.clone()),
            Gate::Gives(given) => Some(given),
            Gate::Matches(bound) if !overlap(&bound, keys) => None,
            Gate::Matches(bound) if is_exact(&bound) || **keys == *ANY => Some(bound),
            Gate::Matches(_) => Some(keys.clone()),
        }
    }

    /// The keys that messages must have before this wire, to have these after it.
    fn back(&self, link: &Link, keys: &Name) -> Option<Name> {
        match self.gate(link) {
            Gate::Gives(given) => overlap(&given, keys).then(|| ANY.into()),
            _ => self.forth(link, keys),
        }
    }

    /// Whether a queue can hold messages with these keys, and so pass them on as dead letters.
    fn can_hold(&self, card: usize, keys: &Name) -> bool {
        let links = &self.cards[card].links_in;
        self.cards[card].id.kind != NodeKind::Queue
            || links.iter().any(|&link| self.back(&self.links[link], keys).is_some())
            || (links.is_empty() && overlap(&self.own_keys(card), keys))
    }

    fn walk(&self, start: usize, keys: Vec<Name>, downstream: bool) -> Vec<bool> {
        let mut seen = vec![BTreeSet::new(); self.cards.len()];
        let mut open: Vec<_> = keys.into_iter().map(|keys| (start, keys)).collect();
        while let Some((number, keys)) = open.pop() {
            let card = &self.cards[number];
            let keys = if seen[number].len() < MOST_PATTERNS { keys } else { ANY.into() };
            if seen[number].contains(ANY) || !seen[number].insert(keys.clone()) {
                continue;
            }
            for &link in if downstream { &card.links_out } else { &card.links_in } {
                let link = &self.links[link];
                open.extend(match downstream {
                    true => self.forth(link, &keys).map(|keys| (link.to, keys)),
                    false => self
                        .back(link, &keys)
                        .filter(|it| self.can_hold(link.from, it))
                        .map(|it| (link.from, it)),
                });
            }
        }
        seen.into_iter().map(|patterns| !patterns.is_empty()).collect()
    }
}
