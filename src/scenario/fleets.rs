//! A consumer with several `instances` is a fleet. Its instances are named `worker#1`, `worker#2` and so on.

use std::borrow::Cow;

use super::{Consumer, NodeId, NodeKind, Problem, Scenario, excerpt, limits};
use crate::broker::Name;

pub fn instance_name(card: &str, number: u32) -> Name {
    format!("{card}#{number}").into()
}

/// The card and the number in a name such as `worker#3`, whether or not there is such a card.
pub fn split_instance(name: &str) -> Option<(&str, u32)> {
    let (card, digits) = name.rsplit_once('#')?;
    let is_plain = digits.starts_with(|first| matches!(first, '1'..='9'));
    Some((card, digits.parse().ok().filter(|_| is_plain)?))
}

impl NodeId {
    /// What a name becomes when this card is renamed, if it is that of the card or of one of its instances.
    pub fn renames(&self, name: &str, to: &Name) -> Option<Name> {
        match split_instance(name) {
            _ if *name == *self.name => Some(to.clone()),
            Some((card, number)) if self.kind == NodeKind::Consumer && *card == *self.name => {
                Some(instance_name(to, number))
            }
            _ => None,
        }
    }
}

impl Consumer {
    pub fn is_fleet(&self) -> bool {
        self.instances > 1
    }

    /// A lone instance goes by the name of its card.
    pub fn name_of_instance(&self, number: u32) -> Name {
        if self.is_fleet() { instance_name(&self.name, number) } else { self.name.clone() }
    }

    /// One of its instances, as a consumer of its own.
    pub fn instance(&self, number: u32) -> Self {
        Self { name: self.name_of_instance(number), instances: 1, ..self.clone() }
    }
}

impl Scenario {
    /// The consumer's card that has this name, or that has an instance of this name.
    pub fn consumer_behind(&self, name: &str) -> Option<&Consumer> {
        self.consumer(name).or_else(|| {
            let (card, number) = split_instance(name)?;
            let is_a_card = self.publisher(name).is_some() || self.program(name).is_some();
            self.consumer(card).filter(|it| number <= it.instances && !is_a_card)
        })
    }

    /// The name of the card that a client belongs to.
    pub fn card_of<'a>(&'a self, client: &'a str) -> &'a str {
        split_instance(client).and_then(|_| self.consumer_behind(client)).map_or(client, |it| &it.name)
    }

    /// The same design with no more than `most` instances behind any card.
    pub fn with_instances_up_to(&self, most: u32) -> Self {
        let mut design = self.clone();
        design.consumers.iter_mut().for_each(|it| it.instances = it.instances.min(most));
        design
    }

    /// The same design with a card for each instance, and with no scheduled faults, as those may name a fleet.
    pub fn with_a_card_for_each_instance(&self) -> Cow<'_, Self> {
        if !self.consumers.iter().any(Consumer::is_fleet) {
            return Cow::Borrowed(self);
        }
        let spread =
            self.consumers.iter().flat_map(|it| (1..=it.instances).map(|number| it.instance(number)));
        Cow::Owned(Self { consumers: spread.collect(), faults: Vec::new(), ..self.clone() })
    }

    pub(super) fn check_fleet_sizes(&self) -> Result<(), Problem> {
        for (index, Consumer { instances, .. }) in self.consumers.iter().enumerate() {
            let cause = match *instances {
                0 => "must be at least 1".into(),
                1..=limits::INSTANCES => continue,
                _ => format!("{instances} is past the limit of {}", limits::INSTANCES),
            };
            return Err(Problem::new(format!("consumers[{index}].instances"), cause));
        }
        match self.consumers.iter().map(|it| it.instances as usize).sum() {
            ..=limits::BOARD_INSTANCES => Ok(()),
            all => {
                let cause =
                    format!("{all} instances in all are past the limit of {}", limits::BOARD_INSTANCES);
                Err(Problem::new("consumers", cause))
            }
        }
    }

    /// No card may have the name of another card's instance.
    pub(super) fn check_instance_names(&self) -> Result<(), Problem> {
        let fleets: Vec<_> = self.consumers.iter().enumerate().filter(|(_, it)| it.is_fleet()).collect();
        let publishers = self.publishers.iter().map(|it| &it.name);
        let others = self.consumers.iter().map(|it| &it.name).chain(self.programs.iter().map(|it| &it.name));
        for name in publishers.chain(others) {
            let Some((card, number)) = split_instance(name) else { continue };
            if let Some((index, _)) =
                fleets.iter().find(|(_, it)| *it.name == *card && number <= it.instances)
            {
                let cause =
                    format!("instance {number} would be named \"{}\", as another card is", excerpt(name));
                return Err(Problem::new(format!("consumers[{index}].instances"), cause));
            }
        }
        Ok(())
    }
}
