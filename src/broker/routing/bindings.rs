//! One exchange's bindings, indexed by key: a trie of words for a topic exchange, one level for the rest.

use rustc_hash::FxHashMap;

use super::ExchangeId;
use crate::broker::queue::QueueId;
use crate::broker::{Name, Table};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Destination {
    Queue(QueueId),
    Exchange(ExchangeId),
}

impl Destination {
    pub fn index(self) -> usize {
        match self {
            Self::Queue(id) => 2 * id.index(),
            Self::Exchange(id) => 2 * id.index() + 1,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Binding {
    pub destination: Destination,
    pub destination_name: Name,
    pub routing_key: Name,
    pub arguments: Table,
}

/// The root is nobody's child.
const NO_CHILD: usize = 0;

#[derive(Clone, Debug, Default)]
struct Node {
    children: FxHashMap<Name, usize>,
    star: usize,
    hash: usize,
    /// It was reached by `#`, which takes any number of words.
    repeats: bool,
    /// In order of destination.
    bindings: Vec<Binding>,
}

impl Node {
    fn bound_to(&self, destination: Destination) -> std::ops::Range<usize> {
        let below = |index| self.bindings.partition_point(|binding| binding.destination.index() < index);
        below(destination.index())..below(destination.index() + 1)
    }
}

#[derive(Clone, Debug)]
pub struct Bindings {
    topic: bool,
    nodes: Vec<Node>,
    len: usize,
    removals: usize,
}

impl Bindings {
    pub fn new(topic: bool) -> Self {
        Self { topic, nodes: vec![Node::default()], len: 0, removals: 0 }
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub fn iter(&self) -> impl Iterator<Item = &Binding> {
        self.nodes.iter().flat_map(|node| &node.bindings)
    }

    pub fn with_key(&self, key: &str) -> &[Binding] {
        self.find(key).map_or(&[], |node| &self.nodes[node].bindings)
    }

    pub fn contains(&self, binding: &Binding) -> bool {
        let node = self.find(&binding.routing_key).map(|node| &self.nodes[node]);
        node.is_some_and(|node| node.bindings[node.bound_to(binding.destination)].contains(binding))
    }

    pub fn insert(&mut self, binding: Binding) {
        let mut node = 0;
        for word in words(&binding.routing_key, self.topic) {
            let new = self.nodes.len();
            let parent = &mut self.nodes[node];
            node = *parent.children.entry(word.into()).or_insert(new);
            if node == new {
                match word {
                    "*" => parent.star = new,
                    "#" => parent.hash = new,
                    _ => {}
                }
                self.nodes.push(Node { repeats: word == "#", ..Node::default() });
            }
        }
        let node = &mut self.nodes[node];
        node.bindings.insert(node.bound_to(binding.destination).end, binding);
        self.len += 1;
    }

    /// Removes one binding to `destination` with this key: that with these arguments, if any are given.
    pub fn remove(
        &mut self,
        key: &str,
        destination: Destination,
        arguments: Option<&Table>,
    ) -> Option<Binding> {
        let node = self.find(key)?;
        let node = &mut self.nodes[node];
        let at = node
            .bound_to(destination)
            .rfind(|at| arguments.is_none_or(|a| *a == node.bindings[*at].arguments))?;
        let removed = node.bindings.remove(at);
        self.len -= 1;
        self.removals += 1;
        // Nodes outlive their bindings, so start afresh once most may be empty.
        if self.removals > self.len {
            let old = std::mem::replace(self, Self::new(self.topic));
            old.nodes.into_iter().flat_map(|node| node.bindings).for_each(|binding| self.insert(binding));
        }
        Some(removed)
    }

    fn find(&self, key: &str) -> Option<usize> {
        words(key, self.topic).try_fold(0, |node, word| self.nodes[node].children.get(word).copied())
    }

    /// Follows every pattern at once, so that each word costs at most one step per node.
    pub fn match_topic<'a>(
        &'a self,
        key: &str,
        frontier: &mut Vec<usize>,
        found: &mut impl FnMut(&'a Binding),
    ) {
        self.enter(0, frontier);
        for word in words(key, true) {
            let reached = frontier.len();
            for at in 0..reached {
                let node = &self.nodes[frontier[at]];
                if node.repeats {
                    frontier.push(frontier[at]);
                }
                for child in [node.children.get(word).copied().unwrap_or(NO_CHILD), node.star] {
                    if child != NO_CHILD {
                        self.enter(child, frontier);
                    }
                }
            }
            frontier.drain(..reached);
            frontier.sort_unstable();
            frontier.dedup();
        }
        frontier.drain(..).flat_map(|node| &self.nodes[node].bindings).for_each(found);
    }

    /// A `#` may match no word, so whoever reaches a node reaches those behind it.
    fn enter(&self, mut node: usize, frontier: &mut Vec<usize>) {
        loop {
            frontier.push(node);
            node = self.nodes[node].hash;
            if node == NO_CHILD {
                return;
            }
        }
    }
}

/// An empty key has no words; `a..z` has three.
fn words(key: &str, topic: bool) -> impl Iterator<Item = &str> {
    key.splitn(
        if key.is_empty() {
            0
        } else if topic {
            usize::MAX
        } else {
            1
        },
        '.',
    )
}
