//! Looks items up by name. Every use shares one type of map, which keeps the page's wasm small.

use std::collections::BTreeMap;

use crate::broker::Name;

pub struct ByName<'a, T> {
    items: &'a [T],
    places: BTreeMap<Name, usize>,
}

impl<'a, T> ByName<'a, T> {
    /// Leaves out the items that `name` gives no name.
    pub fn new(items: &'a [T], name: impl Fn(&T) -> Option<&Name>) -> Self {
        let mut places = BTreeMap::new();
        for (place, item) in items.iter().enumerate() {
            name(item).map(|name| places.insert(name.clone(), place));
        }
        Self { items, places }
    }

    pub fn get(&self, name: &Name) -> Option<&'a T> {
        self.places.get(name).map(|place| &self.items[*place])
    }

    pub fn has(&self, name: &Name) -> bool {
        self.places.contains_key(name)
    }

    /// In order of name.
    pub fn iter(&self) -> impl Iterator<Item = &'a T> {
        self.places.values().map(|place| &self.items[*place])
    }
}
