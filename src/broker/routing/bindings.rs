//! One exchange's bindings, indexed by key: a trie of words for a topic exchange, one level for the rest.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::ExchangeId;
use crate::broker::pack::{Pack, Unpack};
use crate::broker::queue::QueueId;
use crate::broker::{Name, Table};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Pack, Unpack)]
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

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Pack, Unpack)]
pub struct Binding {
    pub destination: Destination,
    pub destination_name: Name,
    pub routing_key: Name,
    pub arguments: Rc<Table>,
}

/// The root is nobody's child.
const NO_CHILD: usize = 0;

#[derive(Clone, Debug, Default, Pack, Unpack)]
struct Node {
    children: FxHashMap<Name, usize>,
    star: usize,
    hash: usize,
    /// It was reached by `#`, which takes any number of words.
    repeats: bool,
    bindings: Vec<Binding>,
}

#[derive(Clone, Debug, Pack, Unpack)]
pub struct Bindings {
    topic: bool,
    nodes: Vec<Node>,
    /// Each binding's node, and its place among that node's bindings.
    places: FxHashMap<Binding, (usize, usize)>,
    removals: usize,
}

impl Bindings {
    pub fn new(topic: bool) -> Self {
        Self { topic, nodes: vec![Node::default()], places: FxHashMap::default(), removals: 0 }
    }

    pub fn len(&self) -> usize {
        self.places.len()
    }

    pub fn is_empty(&self) -> bool {
        self.places.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = &Binding> {
        self.nodes.iter().flat_map(|node| &node.bindings)
    }

    pub fn with_key(&self, key: &str) -> &[Binding] {
        self.find(key).map_or(&[], |node| &self.nodes[node].bindings)
    }

    pub fn contains(&self, binding: &Binding) -> bool {
        self.places.contains_key(binding)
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
        let bindings = &mut self.nodes[node].bindings;
        self.places.insert(binding.clone(), (node, bindings.len()));
        bindings.push(binding);
    }

    /// Says whether it was there.
    pub fn remove(&mut self, binding: &Binding) -> bool {
        let Some((node, at)) = self.places.remove(binding) else { return false };
        let bindings = &mut self.nodes[node].bindings;
        bindings.swap_remove(at);
        if let Some(moved) = bindings.get(at) {
            self.places.insert(moved.clone(), (node, at));
        }
        self.removals += 1;
        // Nodes outlive their bindings, so start afresh once most may be empty.
        if self.removals > self.len() {
            let old = std::mem::replace(self, Self::new(self.topic));
            old.nodes.into_iter().flat_map(|node| node.bindings).for_each(|binding| self.insert(binding));
        }
        true
    }

    fn find(&self, key: &str) -> Option<usize> {
        words(key, self.topic).try_fold(0, |node, word| self.nodes[node].children.get(word).copied())
    }

    /// Follows every pattern at once, so that each word costs at most one step per node. Gives the
    /// number of those steps.
    pub fn match_topic<'a>(
        &'a self,
        key: &str,
        frontier: &mut Vec<usize>,
        found: &mut impl FnMut(&'a Binding),
    ) -> usize {
        let mut visited = 0;
        self.enter(0, frontier);
        for word in words(key, true) {
            let reached = frontier.len();
            visited += reached;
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
        visited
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
