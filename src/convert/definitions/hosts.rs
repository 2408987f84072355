//! The virtual hosts of a definitions file.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::file::{Entry, File, List};
use super::notes::listed;
use crate::broker::Name;
use crate::scenario::{Problem, excerpt};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct VirtualHost {
    pub name: Name,
    pub exchanges: u32,
    pub queues: u32,
}

pub struct Hosts {
    /// Never empty.
    pub all: Vec<VirtualHost>,
    pub chosen: Name,
    /// It is one virtual host's export, which RabbitMQ puts into whichever host it is told.
    pub is_portable: bool,
}

impl Hosts {
    pub fn of(file: &File, wanted: Option<&str>) -> Result<Self, Problem> {
        let named_in = |lists: &[List]| -> BTreeSet<&str> {
            lists
                .iter()
                .flat_map(|list| file.list(*list))
                .filter_map(|entry| entry.vhost.as_deref())
                .collect()
        };
        let mut names = named_in(&List::ALL);
        // Older brokers name the host in the policies and parameters of such an export.
        let is_portable = file.vhosts().is_empty()
            && names.len() <= 1
            && named_in(&[List::Exchanges, List::Queues, List::Bindings]).is_empty();
        names.extend(file.vhosts().iter().filter_map(|entry| entry.name.as_deref()));
        if is_portable || names.is_empty() {
            let own = file
                .original_vhost_name
                .as_deref()
                .filter(|name| !name.is_empty())
                .or(names.first().copied());
            names = BTreeSet::from([wanted.or(own).unwrap_or("/")]);
        }
        let mut sizes: BTreeMap<&str, [u32; 2]> = names.iter().map(|name| (*name, [0, 0])).collect();
        let only = names.first().copied().filter(|_| names.len() == 1);
        for (place, list) in [List::Exchanges, List::Queues].into_iter().enumerate() {
            for host in file.list(list).iter().filter_map(|entry| only.or(entry.vhost.as_deref())) {
                sizes.entry(host).or_default()[place] += 1;
            }
        }
        let host = |(name, [exchanges, queues]): (&str, [u32; 2])| VirtualHost {
            name: name.into(),
            exchanges,
            queues,
        };
        let all: Vec<_> = sizes.into_iter().map(host).collect();
        Ok(Self { chosen: choose(&all, wanted)?, all, is_portable })
    }

    /// Whether the item belongs to the chosen host. One that names no host does if the file has no other.
    pub fn holds(&self, entry: &Entry) -> bool {
        self.all.len() == 1 || entry.vhost.as_deref() == Some(&self.chosen)
    }
}

fn choose(vhosts: &[VirtualHost], wanted: Option<&str>) -> Result<Name, Problem> {
    let size = |host: &VirtualHost| host.exchanges + host.queues;
    let found = match wanted {
        Some(wanted) => vhosts.iter().find(|host| *host.name == *wanted),
        None => vhosts.iter().rev().max_by_key(|host| (&*host.name == "/" && size(host) > 0, size(host))),
    };
    found.map(|host| host.name.clone()).ok_or_else(|| {
        let (wanted, known) = (excerpt(wanted.unwrap_or("")), listed(vhosts.iter().map(|it| &*it.name)));
        Problem::new("vhost", format!("the file has no virtual host \"{wanted}\"; it has {known}"))
    })
}
