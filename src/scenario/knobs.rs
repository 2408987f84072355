//! The settings that can be tried over a range of values.

use serde::{Deserialize, Serialize};

use super::{NodeKind, Scenario};
use crate::broker::{Argument, FieldValue, Name};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Knob {
    Prefetch,
    Instances,
    WorkTime,
    FailingShare,
    Gap,
    Burst,
    BatchSize,
    Window,
    MaxLength,
    MessageTtl,
    Latency,
    Seed,
}

/// A setting of one card, or without a name, of every card of its kind.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Axis {
    pub knob: Knob,
    pub card: Option<Name>,
    pub values: Vec<u64>,
}

impl Knob {
    pub const ALL: [Self; 12] = [
        Self::Prefetch,
        Self::Instances,
        Self::WorkTime,
        Self::FailingShare,
        Self::Gap,
        Self::Burst,
        Self::BatchSize,
        Self::Window,
        Self::MaxLength,
        Self::MessageTtl,
        Self::Latency,
        Self::Seed,
    ];

    /// `None` for a setting of the scenario as a whole.
    pub fn kind(self) -> Option<NodeKind> {
        match self {
            Self::Prefetch | Self::Instances | Self::WorkTime | Self::FailingShare => {
                Some(NodeKind::Consumer)
            }
            Self::Gap | Self::Burst | Self::BatchSize | Self::Window => Some(NodeKind::Publisher),
            Self::MaxLength | Self::MessageTtl => Some(NodeKind::Queue),
            Self::Latency | Self::Seed => None,
        }
    }

    /// `None` if the value is too large for the setting.
    pub fn turn(self, scenario: &mut Scenario, card: Option<&Name>, value: u64) -> Option<()> {
        let is_meant = |name: &Name| card.is_none_or(|card| card == name);
        let mut consumers = scenario.consumers.iter_mut().filter(|it| is_meant(&it.name));
        let mut publishers = scenario.publishers.iter_mut().filter(|it| is_meant(&it.name));
        let mut set_argument = |argument: Argument| {
            let value = FieldValue::Int(value.try_into().ok()?);
            for queue in scenario.queues.iter_mut().filter(|it| is_meant(&it.name)) {
                queue.arguments.insert(argument.name().into(), value.clone());
            }
            Some(())
        };
        match self {
            Self::Prefetch => consumers.try_for_each(|it| put(&mut it.prefetch, value)),
            Self::Instances => consumers.try_for_each(|it| put(&mut it.instances, value)),
            Self::WorkTime => consumers.try_for_each(|it| put(&mut it.work_ms, value)),
            Self::FailingShare => consumers.try_for_each(|it| put(&mut it.fail_percent, value)),
            Self::Gap => publishers.try_for_each(|it| put(&mut it.every_ms, value)),
            Self::Burst => publishers.try_for_each(|it| put(&mut it.burst, value)),
            Self::BatchSize => publishers.try_for_each(|it| put(&mut it.batch_size, value)),
            Self::Window => publishers.try_for_each(|it| put(&mut it.window, value)),
            Self::MaxLength => set_argument(Argument::MaxLength),
            Self::MessageTtl => set_argument(Argument::MessageTtl),
            Self::Latency => put(&mut scenario.latency_ms, value),
            Self::Seed => put(&mut scenario.seed, value),
        }
    }
}

fn put<T: TryFrom<u64>>(setting: &mut T, value: u64) -> Option<()> {
    *setting = value.try_into().ok()?;
    Some(())
}

/// Every combination of the axes' values. The first axis changes fastest.
pub fn combinations(axes: &[Axis]) -> Vec<Vec<u64>> {
    axes.iter().fold(vec![Vec::new()], |earlier, axis| {
        let with = |value: u64| earlier.iter().map(move |start| [start.as_slice(), &[value]].concat());
        axis.values.iter().copied().flat_map(with).collect()
    })
}

impl Scenario {
    /// The design with one value for each axis. `None` if one is too large for its setting.
    pub fn at_point(&self, axes: &[Axis], values: &[u64]) -> Option<Self> {
        let mut design = self.clone();
        let mut turns = axes.iter().zip(values);
        turns.try_for_each(|(axis, value)| axis.knob.turn(&mut design, axis.card.as_ref(), *value))?;
        Some(design)
    }
}
