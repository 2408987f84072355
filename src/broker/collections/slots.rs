//! Things found by id and copied only when written to.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::num::NonZeroU32;
use std::ops::{Index, IndexMut};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::broker::Name;
use crate::broker::pack::{Pack, Unpack};

/// Ids are reused, so one that is kept past its owner's end may name something else.
#[derive(Debug)]
pub struct Id<T>(NonZeroU32, PhantomData<fn() -> T>);

impl<T> Id<T> {
    pub fn at(index: usize) -> Self {
        Self(NonZeroU32::MIN.saturating_add(index as u32), PhantomData)
    }

    pub fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}

impl<T> Clone for Id<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Id<T> {}

impl<T> PartialEq for Id<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T> Eq for Id<T> {}

impl<T> PartialOrd for Id<T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<T> Ord for Id<T> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.cmp(&other.0)
    }
}

impl<T> Hash for Id<T> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.0.hash(hasher);
    }
}

#[derive(Clone, Debug, Pack, Unpack)]
pub struct Slots<T> {
    #[borsh(bound(deserialize = "T: Clone + Unpack"))]
    slots: Vec<Option<Rc<T>>>,
    /// No slot below this one is free.
    first_free: usize,
}

impl<T> Default for Slots<T> {
    fn default() -> Self {
        Self { slots: Vec::new(), first_free: 0 }
    }
}

impl<T: Clone> Slots<T> {
    /// The id that the next insert gives.
    pub fn next_id(&self) -> Id<T> {
        Id::at(self.first_free)
    }

    pub fn insert(&mut self, value: T) -> Id<T> {
        let id = self.next_id();
        if id.index() == self.slots.len() {
            self.slots.push(None);
        }
        self.slots[id.index()] = Some(Rc::new(value));
        while let Some(Some(_)) = self.slots.get(self.first_free) {
            self.first_free += 1;
        }
        id
    }

    pub fn remove(&mut self, id: Id<T>) -> Rc<T> {
        self.first_free = self.first_free.min(id.index());
        self.slots[id.index()].take().expect("a live id")
    }

    pub fn get(&self, id: Id<T>) -> Option<&T> {
        self.slots.get(id.index())?.as_deref()
    }

    pub fn get_mut(&mut self, id: Id<T>) -> Option<&mut T> {
        self.slots.get_mut(id.index())?.as_mut().map(Rc::make_mut)
    }

    pub fn iter(&self) -> impl Iterator<Item = (Id<T>, &T)> {
        self.slots.iter().enumerate().filter_map(|(index, slot)| Some((Id::at(index), slot.as_deref()?)))
    }

    pub fn ids(&self) -> Vec<Id<T>> {
        self.iter().map(|(id, _)| id).collect()
    }
}

impl<T: Clone> Index<Id<T>> for Slots<T> {
    type Output = T;

    fn index(&self, id: Id<T>) -> &T {
        self.get(id).expect("a live id")
    }
}

impl<T: Clone> IndexMut<Id<T>> for Slots<T> {
    fn index_mut(&mut self, id: Id<T>) -> &mut T {
        self.get_mut(id).expect("a live id")
    }
}

/// Slots that are also found by name.
#[derive(Clone, Debug, Pack, Unpack)]
pub struct Named<T> {
    #[borsh(bound(deserialize = "T: Clone + Unpack"))]
    slots: Slots<T>,
    names: Rc<FxHashMap<Name, usize>>,
}

impl<T> Default for Named<T> {
    fn default() -> Self {
        Self { slots: Slots::default(), names: Rc::default() }
    }
}

impl<T: Clone> Named<T> {
    pub fn id(&self, name: &str) -> Option<Id<T>> {
        self.names.get(name).map(|index| Id::at(*index))
    }

    pub fn named(&self, name: &str) -> Option<&T> {
        self.slots.get(self.id(name)?)
    }

    pub fn add(&mut self, name: Name, value: T) -> Id<T> {
        let id = self.slots.insert(value);
        Rc::make_mut(&mut self.names).insert(name, id.index());
        id
    }

    pub fn take(&mut self, name: &str) -> Option<Rc<T>> {
        let index = Rc::make_mut(&mut self.names).remove(name)?;
        Some(self.slots.remove(Id::at(index)))
    }
}

impl<T> std::ops::Deref for Named<T> {
    type Target = Slots<T>;

    fn deref(&self) -> &Slots<T> {
        &self.slots
    }
}

impl<T> std::ops::DerefMut for Named<T> {
    fn deref_mut(&mut self) -> &mut Slots<T> {
        &mut self.slots
    }
}

impl<T> Pack for Id<T> {
    fn serialize<W: std::io::Write>(&self, writer: &mut W) -> std::io::Result<()> {
        self.0.serialize(writer)
    }
}

impl<T> Unpack for Id<T> {
    fn deserialize_reader<R: std::io::Read>(reader: &mut R) -> std::io::Result<Self> {
        Ok(Self(NonZeroU32::deserialize_reader(reader)?, PhantomData))
    }
}
