//! A map from numbers that mostly arrive in order and leave in order.

use std::collections::VecDeque;
use std::rc::Rc;

use crate::broker::pack::{Pack, Unpack};

const CHUNK: usize = 128;

type Chunk<T> = VecDeque<(u64, T)>;

/// Clones share all but the last chunk. A B-tree would leave its nodes half empty under ascending keys;
/// these chunks fill, and a short map is one plain deque.
#[derive(Clone, Debug, Pack, Unpack)]
pub struct Ordered<T> {
    /// None is empty, and their keys are below those of `tail`.
    #[borsh(bound(deserialize = "T: Clone + Unpack"))]
    shared: VecDeque<Rc<Chunk<T>>>,
    tail: Chunk<T>,
    len: u64,
}

impl<T> Default for Ordered<T> {
    fn default() -> Self {
        Self { shared: VecDeque::new(), tail: VecDeque::new(), len: 0 }
    }
}

impl<T: Clone> Ordered<T> {
    pub fn len(&self) -> u64 {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub fn first(&self) -> Option<&T> {
        self.chunk(0).front().map(|(_, value)| value)
    }

    pub fn first_key(&self) -> Option<u64> {
        self.chunk(0).front().map(|(key, _)| *key)
    }

    /// The first value whose key is `key` or more.
    pub fn first_from(&self, key: u64) -> Option<&T> {
        self.entry_from(key).map(|(_, value)| value)
    }

    /// The same, with its key.
    pub fn entry_from(&self, key: u64) -> Option<&(u64, T)> {
        let (chunk, at) = self.locate(key);
        self.chunk(chunk).get(at)
    }

    pub fn get(&self, key: u64) -> Option<&T> {
        if let Some(at) = guess(&self.tail, key) {
            return Some(&self.tail[at].1);
        }
        let (chunk, at) = self.find(key)?;
        Some(&self.chunk(chunk)[at].1)
    }

    pub fn get_mut(&mut self, key: u64) -> Option<&mut T> {
        if let Some(at) = guess(&self.tail, key) {
            return Some(&mut self.tail[at].1);
        }
        let (chunk, at) = self.find(key)?;
        Some(&mut self.chunk_mut(chunk)[at].1)
    }

    /// How many keys are below `key`.
    pub fn rank(&self, key: u64) -> u64 {
        let (chunk, at) = self.locate(key);
        (self.shared.iter().take(chunk).map(|chunk| chunk.len()).sum::<usize>() + at) as u64
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &(u64, T)> {
        (0..=self.shared.len()).flat_map(|chunk| self.chunk(chunk))
    }

    pub fn values(&self) -> impl DoubleEndedIterator<Item = &T> {
        self.iter().map(|(_, value)| value)
    }

    /// `key` must be new.
    pub fn insert(&mut self, key: u64, value: T) {
        self.len += 1;
        if self.tail.back().is_some_and(|(last, _)| *last < key) || self.len == 1 {
            self.tail.push_back((key, value));
        } else {
            let (index, at) = self.locate(key);
            let chunk = self.chunk_mut(index);
            chunk.insert(at, (key, value));
            if chunk.len() > CHUNK {
                let upper = chunk.split_off(CHUNK / 2);
                chunk.shrink_to_fit();
                self.shared.insert(index + 1, Rc::new(upper));
            }
        }
        if self.tail.len() == CHUNK {
            self.shared.push_back(Rc::new(std::mem::take(&mut self.tail)));
        }
    }

    pub fn remove(&mut self, key: u64) -> Option<T> {
        let (chunk, at) = self.find(key)?;
        self.remove_at(chunk, at)
    }

    pub fn pop_first(&mut self) -> Option<T> {
        self.remove_at(0, 0)
    }

    fn remove_at(&mut self, index: usize, at: usize) -> Option<T> {
        let is_shared = index < self.shared.len();
        let chunk = self.chunk_mut(index);
        let (_, value) = if at == 0 { chunk.pop_front() } else { chunk.remove(at) }?;
        if chunk.is_empty() {
            self.shared.remove(index);
        } else if is_shared && chunk.len() < chunk.capacity() / 8 {
            // A few that stay behind must not keep room for all.
            chunk.shrink_to_fit();
        }
        self.len -= 1;
        Some(value)
    }

    fn chunk(&self, index: usize) -> &Chunk<T> {
        self.shared.get(index).map_or(&self.tail, |chunk| chunk)
    }

    fn chunk_mut(&mut self, index: usize) -> &mut Chunk<T> {
        self.shared.get_mut(index).map_or(&mut self.tail, Rc::make_mut)
    }

    fn find(&self, key: u64) -> Option<(usize, usize)> {
        let (chunk, at) = self.locate(key);
        (self.chunk(chunk).get(at)?.0 == key).then_some((chunk, at))
    }

    /// The chunk and place of the first key that is `key` or more.
    fn locate(&self, key: u64) -> (usize, usize) {
        if self.first_key().is_none_or(|first| key <= first) {
            return (0, 0);
        }
        let chunk = self.shared.partition_point(|chunk| chunk.back().is_some_and(|(last, _)| *last < key));
        let items = self.chunk(chunk);
        (chunk, guess(items, key).unwrap_or_else(|| items.partition_point(|(other, _)| *other < key)))
    }
}

/// Where `key` is, if the keys before it run without gaps, as they mostly do.
#[inline]
fn guess<T>(chunk: &Chunk<T>, key: u64) -> Option<usize> {
    let at = key.wrapping_sub(chunk.front()?.0) as usize;
    (chunk.get(at)?.0 == key).then_some(at)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use rand_core::RngCore;

    use super::Ordered;

    #[test]
    fn behaves_as_a_sorted_map_and_leaves_its_clones_alone() {
        let mut random = rand_pcg::Pcg32::new(1, 1);
        let (mut map, mut model) = (Ordered::default(), BTreeMap::new());
        let mut snapshots = Vec::new();
        for step in 0..30_000 {
            let key = u64::from(random.next_u32() % 3000);
            match random.next_u32() % if step < 15_000 { 8 } else { 3 } {
                0 => assert_eq!(map.pop_first(), model.pop_first().map(|(_, value)| value)),
                1 => assert_eq!(map.remove(key), model.remove(&key)),
                choice => {
                    let key = if choice == 7 { 3000 + step } else { key };
                    model.entry(key).or_insert_with(|| {
                        map.insert(key, step);
                        step
                    });
                }
            }
            assert_eq!(map.first_from(key), model.range(key..).next().map(|(_, value)| value));
            if step % 1000 == 0 {
                assert_eq!(map.rank(key), model.range(..key).count() as u64);
                snapshots.push((map.clone(), model.clone()));
            }
        }
        for (map, model) in snapshots {
            assert_eq!(map.len(), model.len() as u64);
            assert!(map.iter().copied().eq(model));
        }
    }
}
