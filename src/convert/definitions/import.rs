//! One virtual host of a definitions file, as a scenario.

use serde::{Deserialize, Serialize};

use super::file::{File, List};
use super::hosts::{Hosts, VirtualHost};
use super::importer::Importer;
use super::notes::{listed, notes};
use super::slips::slips;
use crate::broker::{Name, QueueType};
use crate::scenario::{Problem, Scenario, excerpt, top_level_fields};

const FROM_RABBITMQCTL: &str = "This file comes from rabbitmqctl, which leaves out internal exchanges and exclusive \
    queues but keeps their bindings. Whatever a binding names and the file lacks is taken for one of those. For a \
    full review, use Export definitions on the management page.";

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Import {
    pub scenario: Scenario,
    /// A sentence for everything that is not simulated, does not exist or was changed.
    pub notes: Vec<Name>,
    /// Those of the notes that say how the file is faulty or incomplete.
    pub warnings: Vec<Name>,
    /// The virtual host that was imported.
    pub vhost: Name,
    pub vhosts: Vec<VirtualHost>,
}

/// Without a `vhost` it takes `/`, or if that is empty, the largest.
pub fn import(text: &str, vhost: Option<&str>) -> Result<Import, Problem> {
    let file = File::read(text)?;
    let hosts = Hosts::of(&file, vhost)?;
    let mut importer = Importer::new(file.version());
    if let Some((major, minor)) = file.series().filter(|series| *series > (4, 3)) {
        importer
            .note(format!("The file is from RabbitMQ {major}.{minor}. It is simulated by the rules of 4.3."));
    }
    importer.scenario.incomplete = file.is_from_rabbitmqctl();
    let mut warnings = slips(&file, &top_level_fields(text), &hosts, &mut importer.secrets);
    warnings.iter().for_each(|warning| importer.note(warning.to_string()));
    if importer.scenario.incomplete {
        importer.note(FROM_RABBITMQCTL.into());
    }
    read(&mut importer, &file, &hosts).map_err(|problem| problem.located(text))?;
    warnings.extend(importer.has_stand_ins.then(|| FROM_RABBITMQCTL.into()));
    let names: Vec<_> = hosts.all.iter().map(|host| importer.secrets.clean(&host.name)).collect();
    let name = importer.secrets.clean(&hosts.chosen);
    importer.scenario.title = format!("Virtual host {}", excerpt(&name));
    importer.scenario.vhost = name.clone();
    let scenario = importer.finish()?;
    let mut notes = notes(&scenario);
    if scenario.queues.is_empty() && scenario.exchanges.is_empty() {
        notes.insert(0, "This virtual host has no queues or exchanges.".into());
    }
    if names.len() > 1 {
        let others = listed(names.iter().filter(|other| **other != name).map(|other| &**other));
        notes.push(format!("Virtual host {name} was imported. The file also has {others}.").into());
    }
    Ok(Import { scenario, notes, warnings, vhost: hosts.chosen, vhosts: hosts.all })
}

fn read(importer: &mut Importer, file: &File, hosts: &Hosts) -> Result<(), Problem> {
    let default_type = file.default_queue_type(&hosts.chosen).and_then(QueueType::parse).unwrap_or_default();
    for list in List::ALL {
        for (index, entry) in file.list(list).iter().enumerate().filter(|(_, entry)| hosts.holds(entry)) {
            let read = match list {
                List::Exchanges => importer.exchange(entry),
                List::Queues => importer.queue(entry, default_type),
                List::Bindings => importer.binding(entry),
                List::Policies if entry.pattern.is_none() => Ok(()),
                List::Policies => importer.policy(entry, false),
                List::Parameters => importer.parameter(entry),
            };
            read.map_err(|problem| problem.within(&format!("{}[{index}]", list.field())))?;
            // Refuses an oversized host before the time goes into reading the rest of it.
            importer.scenario.check_sizes()?;
        }
    }
    Ok(())
}
