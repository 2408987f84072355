//! A first-in, first-out line that is cheap to clone, both when short and when long.
//!
//! A search clones millions of lines of one or two items, where `imbl::Vector` allocates a 64-item chunk
//! for each. A timeline clones lines of a million items, where a `VecDeque` copies them all.

use std::collections::VecDeque;
use std::rc::Rc;

use crate::broker::pack::{Pack, Unpack};

const CHUNK: usize = 128;

/// Only `head` is ever copied by a clone. It is empty only when the whole line is.
#[derive(Clone, Debug, Pack, Unpack)]
pub struct Fifo<T> {
    #[borsh(bound(deserialize = "T: Clone + Unpack"))]
    head: VecDeque<T>,
    chunks: VecDeque<Rc<Vec<T>>>,
    len: usize,
    removed: usize,
}

impl<T> Default for Fifo<T> {
    fn default() -> Self {
        Self { head: VecDeque::new(), chunks: VecDeque::new(), len: 0, removed: 0 }
    }
}

impl<T: Clone> Fifo<T> {
    pub fn len(&self) -> usize {
        self.len
    }

    /// How many items have ever left.
    pub fn removed(&self) -> usize {
        self.removed
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub fn front(&self) -> Option<&T> {
        self.head.front()
    }

    pub fn front_mut(&mut self) -> Option<&mut T> {
        self.head.front_mut()
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &T> {
        self.head.iter().chain(self.chunks.iter().flat_map(|chunk| chunk.iter()))
    }

    pub fn push(&mut self, item: T) {
        self.len += 1;
        match self.chunks.back_mut() {
            None if self.head.len() < CHUNK => self.head.push_back(item),
            Some(chunk) if chunk.len() < CHUNK => Rc::make_mut(chunk).push(item),
            _ => self.chunks.push_back(Rc::new(vec![item])),
        }
    }

    pub fn pop(&mut self) -> Option<T> {
        let item = self.head.pop_front()?;
        self.removed_one();
        Some(item)
    }

    pub fn find_mut(&mut self, wanted: impl Fn(&T) -> bool) -> Option<&mut T> {
        if let Some(item) = self.head.iter_mut().find(|item| wanted(item)) {
            return Some(item);
        }
        let chunk = self.chunks.iter_mut().find(|chunk| chunk.iter().any(&wanted))?;
        Rc::make_mut(chunk).iter_mut().find(|item| wanted(item))
    }

    /// Removes the first item that is `wanted`.
    pub fn remove(&mut self, wanted: impl Fn(&T) -> bool) -> Option<T> {
        let item = match self.head.iter().position(&wanted) {
            Some(index) => self.head.remove(index)?,
            None => self.chunks.iter_mut().find_map(|chunk| {
                let index = chunk.iter().position(&wanted)?;
                Some(Rc::make_mut(chunk).remove(index))
            })?,
        };
        self.removed_one();
        Some(item)
    }

    fn removed_one(&mut self) {
        self.len -= 1;
        self.removed = self.removed.wrapping_add(1);
        while self.head.is_empty()
            && let Some(chunk) = self.chunks.pop_front()
        {
            self.head = Rc::unwrap_or_clone(chunk).into();
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 16, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn behaves_as_a_deque_and_leaves_clones_alone(moves in prop::collection::vec((0..8u8, 0..1500usize), 1500)) {
            let (mut line, mut model) = (Fifo::default(), VecDeque::new());
            let mut clones = Vec::new();
            for (serial, (kind, wanted)) in moves.into_iter().enumerate() {
                match kind {
                    0 => prop_assert_eq!(line.pop(), model.pop_front()),
                    1 => {
                        let expected = model.iter().position(|item| *item == wanted).and_then(|at| model.remove(at));
                        prop_assert_eq!(line.remove(|item| *item == wanted), expected);
                    }
                    _ => {
                        line.push(serial);
                        model.push_back(serial);
                    }
                }
                if serial % 100 == 0 {
                    clones.push((line.clone(), model.clone()));
                }
            }
            for (line, model) in clones {
                prop_assert!(line.iter().eq(&model));
                prop_assert_eq!((line.len(), line.front()), (model.len(), model.front()));
            }
        }
    }
}
