//! Binding keys by their words, to ask which of them can match any of a whole set of routing keys.
//!
//! The broker routes one key and lists every match. A review asks about patterns, and about thousands of queues
//! that may each match thousands of bindings.

use std::collections::{BTreeMap, BTreeSet};

use crate::broker::Name;

/// How many places in the tree one question may visit.
const MOST_STEPS: usize = 1000;

/// A set of routing keys.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Keys {
    Exactly(Name),
    /// Those that match a topic pattern.
    Matching(Name),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Word<'a> {
    Literal(&'a str),
    AnyOne,
    AnyNumber,
}

impl Keys {
    pub fn any() -> Self {
        Self::Matching("#".into())
    }

    /// What a topic binding with this key matches.
    pub fn of_topic(key: &Name) -> Self {
        let has_wildcard = key.split('.').any(|word| matches!(word, "*" | "#"));
        if has_wildcard { Self::Matching(key.clone()) } else { Self::Exactly(key.clone()) }
    }

    fn words(&self) -> Vec<Word<'_>> {
        let (Self::Exactly(key) | Self::Matching(key)) = self;
        let word = |word| match (self, word) {
            (Self::Matching(_), "*") => Word::AnyOne,
            (Self::Matching(_), "#") => Word::AnyNumber,
            _ => Word::Literal(word),
        };
        if key.is_empty() { Vec::new() } else { key.split('.').map(word).collect() }
    }
}

pub struct KeyTree<T> {
    /// The root is the first.
    branches: Vec<Branch<T>>,
}

struct Branch<T> {
    literals: BTreeMap<Name, usize>,
    any_one: Option<usize>,
    any_number: Option<usize>,
    /// It stands for `#`, and so takes further words.
    repeats: bool,
    value: Option<T>,
}

impl<T> Branch<T> {
    fn new(repeats: bool) -> Self {
        Self { literals: BTreeMap::new(), any_one: None, any_number: None, repeats, value: None }
    }
}

impl<T> Default for KeyTree<T> {
    fn default() -> Self {
        Self { branches: vec![Branch::new(false)] }
    }
}

impl<T: Default> KeyTree<T> {
    pub fn entry(&mut self, keys: &Keys) -> &mut T {
        let mut at = 0;
        for word in keys.words() {
            let (new, branch) = (self.branches.len(), &mut self.branches[at]);
            at = *match word {
                Word::Literal(word) => branch.literals.entry(word.into()).or_insert(new),
                Word::AnyOne => branch.any_one.get_or_insert(new),
                Word::AnyNumber => branch.any_number.get_or_insert(new),
            };
            if at == new {
                self.branches.push(Branch::new(word == Word::AnyNumber));
            }
        }
        self.branches[at].value.get_or_insert_default()
    }

    /// The entries that share a routing key with `keys`. `None` if finding them all would take too long.
    pub fn overlapping(&self, keys: &Keys) -> Option<Vec<&T>> {
        let words = keys.words();
        let mut found = Vec::new();
        // A branch, and how many of the words have been used to get there.
        let (mut pending, mut seen) = (vec![(0, 0)], BTreeSet::new());
        while let Some((at, used)) = pending.pop() {
            if !seen.insert((at, used)) {
                continue;
            }
            let branch: &Branch<T> = &self.branches[at];
            pending.extend(branch.any_number.map(|next| (next, used)));
            let Some(&word) = words.get(used) else {
                found.extend(&branch.value);
                continue;
            };
            if branch.repeats || word == Word::AnyNumber {
                pending.push((at, used + 1));
            }
            let after = used + usize::from(word != Word::AnyNumber);
            pending.extend(branch.any_one.map(|next| (next, after)));
            match word {
                Word::Literal(word) => pending.extend(branch.literals.get(word).map(|&next| (next, after))),
                _ if branch.literals.len() > MOST_STEPS => return None,
                _ => pending.extend(branch.literals.values().map(|&next| (next, after))),
            }
            if seen.len() + pending.len() > MOST_STEPS {
                return None;
            }
        }
        Some(found)
    }
}
