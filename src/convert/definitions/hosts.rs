//! The virtual hosts of a definitions file.

use std::collections::BTreeMap;

use serde::Serialize;

use super::file::File;
use super::notes::listed;
use crate::broker::Name;
use crate::scenario::{Problem, excerpt};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct VirtualHost {
    pub name: Name,
    pub exchanges: u32,
    pub queues: u32,
}

/// Never empty. Items that name no virtual host belong to `home`.
pub fn virtual_hosts(file: &File, home: &str) -> Vec<VirtualHost> {
    let mut sizes: BTreeMap<&str, (u32, u32)> = BTreeMap::new();
    sizes.extend(file.list("vhosts").iter().filter_map(|entry| Some((entry.name.as_deref()?, (0, 0)))));
    for list in ["exchanges", "queues", "bindings", "policies"] {
        for entry in file.list(list) {
            let (exchanges, queues) = sizes.entry(entry.vhost.as_deref().unwrap_or(home)).or_default();
            *exchanges += u32::from(list == "exchanges");
            *queues += u32::from(list == "queues");
        }
    }
    if sizes.is_empty() {
        sizes.insert(home, (0, 0));
    }
    let host = |(name, (exchanges, queues)): (&str, _)| VirtualHost { name: name.into(), exchanges, queues };
    sizes.into_iter().map(host).collect()
}

pub fn choose(vhosts: &[VirtualHost], wanted: Option<&str>) -> Result<Name, Problem> {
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
