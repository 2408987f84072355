//! The instances behind one card, at a glance and as a whole.

use crate::sim::clients::client::Client;
use crate::sim::clients::consumer::Stage;
use crate::sim::clients::received;
use crate::sim::{ConsumerView, Health, World};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct InstanceView {
    pub health: Health,
    pub is_working: bool,
    /// How many deliveries it holds.
    pub held: u32,
}

impl From<&Client> for InstanceView {
    fn from(client: &Client) -> Self {
        let (health, consumer) = (client.line.health, client.as_consumer());
        let task = consumer.and_then(|it| it.task).filter(|_| health != Health::Hung);
        Self {
            health,
            is_working: task.is_some_and(|task| task.stage == Stage::Work),
            held: consumer.map_or(0, |it| it.kept.len() + it.inbox.len()) as u32,
        }
    }
}

impl World {
    /// A card's instances taken together. It is as healthy as the healthiest of them.
    pub(super) fn fleet(&self, card: &str, limit: usize) -> Option<ConsumerView> {
        let clients = self.clients();
        let members = || clients.members(card).iter().map(|id| &clients[*id]);
        let speaker = members().min_by_key(|it| match it.line.health {
            Health::Running => 0,
            Health::Hung => 1,
            Health::CutOff => 2,
            Health::Reconnecting | Health::Closed | Health::Crashed => 3,
        })?;
        let mut view = ConsumerView { held_count: 0, ..self.lone_consumer(speaker, 0)? };
        for client in members() {
            let (consumer, instance) = (client.as_consumer()?, InstanceView::from(client));
            if instance.held > 0 && view.held.len() < limit {
                view.held.extend(self.lone_consumer(client, limit - view.held.len())?.held);
            }
            view.held_count += u64::from(instance.held);
            view.has_settled |= consumer.last_settled.is_some() && instance.health == Health::Running;
            view.work_fails |= consumer.failing.next || self.now() < consumer.failing.until;
            view.instances.push(instance);
        }
        if let [_] = view.instances[..] {
            view.instances.clear();
        }
        let ever = clients.members_ever(card).iter().filter_map(|id| clients[*id].as_consumer());
        view.received = received::latest(ever.clone().map(|it| &it.received));
        view.worked_total = ever.map(|it| it.worked_total).sum();
        Some(view)
    }
}
