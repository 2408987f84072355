//! Runtime parameters. Their values hold URIs, so only operator policies and the ends of shovels are read.

use serde_json::Value;

use super::file::Entry;
use super::importer::{Importer, Read};
use crate::scenario::{NodeKind, excerpt};

impl Importer {
    pub fn parameter(&mut self, entry: &Entry) -> Read {
        let name = self.shown(entry.name.as_deref().unwrap_or(""));
        match entry.component.as_deref().unwrap_or("") {
            "operator_policy" => self.operator_policy(&name, entry),
            "shovel" => return self.shovel(&name, &entry.value),
            component => {
                let component = self.shown(component);
                self.note(format!(
                    "The {component} parameter {name} is not simulated or exported. Its value was left out."
                ));
            }
        }
        Ok(())
    }

    fn shown(&mut self, text: &str) -> String {
        excerpt(&self.secrets.clean(text))
    }

    fn operator_policy(&mut self, name: &str, entry: &Entry) {
        let value = &entry.value;
        let owned = |field: &str| value[field].as_str().map(String::from);
        let policy = Entry {
            name: entry.name.clone(),
            pattern: owned("pattern"),
            apply_to: owned("apply-to"),
            priority: value["priority"].clone(),
            definition: value["definition"].clone(),
            ..Entry::default()
        };
        if let Err(problem) = self.policy(&policy, true) {
            self.note(format!("The operator policy {name} is left out: {problem}."));
        }
    }

    fn shovel(&mut self, name: &str, value: &Value) -> Read {
        let [from, to] = ["src", "dest"].map(|side| {
            let named = |kind: &str| Some(format!("{kind} {}", value[format!("{side}-{kind}")].as_str()?));
            self.shown(&named("queue").or_else(|| named("exchange")).unwrap_or("elsewhere".into()))
        });
        self.note(format!(
            "The shovel {name}, from {from} to {to}, is not simulated or exported. Its URIs were left out."
        ));
        // A shovel reads an exchange through an exclusive queue, without which the exchange would seem a dead end.
        let Some(source) = value["src-exchange"].as_str() else { return Ok(()) };
        let queue = NodeKind::Queue.named(&format!("shovel {name}").into());
        if !self.has(&NodeKind::Exchange.named(&source.into())) || self.has(&queue) {
            return Ok(());
        }
        self.stand_in(&queue);
        self.binding(&Entry {
            source: Some(source.into()),
            destination: Some(queue.name.to_string()),
            routing_key: value["src-exchange-key"].as_str().map(String::from),
            ..Entry::default()
        })
    }
}
