//! The prompts of a first visit. Each follows from the run as it stands, so no order of presses can strand them.

use super::board::pace::wait_ms;
use crate::broker::Name;
use crate::scenario::{AckMode, NodeId, NodeKind};
use crate::sim::{Action, Health, Timeline, Verb, World};

pub const WHAT_THIS_IS: &str =
    "Warren is a RabbitMQ playground: send messages, break things and see what happens.";
pub const MORAL: &str = "RabbitMQ keeps a message until it is acked, so a worker’s crash does not lose it.";
pub const OWN_CODE_CAPTION: &str = "Press Run, then Publish, and this Python worker gets the message. Change its code, \
                                    or paste your own Python, PHP or JavaScript on the board.";

/// Someone who acks this often without a crash would rather play than be prompted.
const MOST_PLAIN_ACKS: u32 = 3;

/// What the visitor has done so far. Rewinding does not take it back.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tour {
    pub has_acted: bool,
    has_crashed: bool,
    plain_acks: u32,
    is_finished: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stage {
    Prompt(Prompt),
    /// A message is on its way, and there is nothing to press.
    Watch,
    /// All that is left is to say where to go next.
    Onward,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Prompt {
    /// Of publish, crash and ack, counting from 1.
    pub number: u32,
    /// The card that has the button. `None` for the transport.
    pub card: Option<NodeId>,
    pub button: &'static str,
    pub text: String,
}

impl Tour {
    /// With no prompts left.
    pub const FINISHED: Self = Self { has_acted: true, has_crashed: false, plain_acks: 0, is_finished: true };

    /// `world` is as the action has left it.
    pub fn note(&mut self, action: &Action, world: &World) {
        self.has_acted = true;
        match action.action {
            Verb::Crash => {
                self.has_crashed |= world.consumer(&action.target, 0).is_some_and(|it| !it.dropped.is_empty())
            }
            Verb::Ack => {
                self.plain_acks += 1;
                self.is_finished |= self.has_crashed || self.plain_acks == MOST_PLAIN_ACKS;
            }
            _ => {}
        }
    }

    pub fn stage(&self, timeline: &Timeline, is_playing: bool) -> Stage {
        let (world, scenario) = (timeline.world(), timeline.world().scenario());
        let by_hand =
            scenario.consumers.iter().filter(|it| it.ack == AckMode::ByHand && !it.queues.is_empty());
        let workers: Vec<_> =
            by_hand.filter_map(|it| Some((&it.name, world.consumer(&it.name, 1)?))).collect();
        let (Some(publisher), Some((first, _)), false) =
            (scenario.publishers.first(), workers.first(), self.is_finished)
        else {
            return Stage::Onward;
        };
        let prompt = |number, card, button, text| Stage::Prompt(Prompt { number, card, button, text });
        let worker = |name: &Name| Some(NodeKind::Consumer.named(name));
        let mut running = workers.iter().filter(|(_, view)| view.client.health == Health::Running);
        let is_any_running = running.clone().next().is_some();
        let number = if self.has_crashed { 3 } else { 1 };
        if let Some((name, held)) = running.find_map(|(name, view)| Some((name, view.held.first()?))) {
            let job = held.job.0;
            return match self.has_crashed {
                false => prompt(
                    2,
                    worker(name),
                    "Crash",
                    format!("{name} holds message {job}. What if it dies before it is done? Press Crash."),
                ),
                true if held.redelivered => prompt(
                    3,
                    worker(name),
                    "Ack",
                    format!("Message {job} was not lost: {name} has it now. Press Ack to finish it."),
                ),
                true => prompt(
                    3,
                    worker(name),
                    "Ack",
                    format!("Press Ack to say that the work for message {job} is done."),
                ),
            };
        }
        if wait_ms(timeline).is_some() {
            return match is_playing {
                true => Stage::Watch,
                false => prompt(number, None, "Play", "Time stands still. Press Play to go on.".into()),
            };
        }
        if !is_any_running {
            return prompt(
                number,
                worker(first),
                "Restart",
                "No worker is running, so messages wait in their queue. Press Restart.".into(),
            );
        }
        let (name, card) = (&publisher.name, Some(NodeKind::Publisher.named(&publisher.name)));
        if world
            .publisher(name)
            .is_some_and(|it| matches!(it.client.health, Health::Crashed | Health::Closed))
        {
            return prompt(number, card, "Restart", format!("{name} is down. Press Restart."));
        }
        let text = match (world.ledger().published, world.ledger().done) {
            (0, _) => "Press Publish to send a message.".into(),
            (_, 1..) if !self.has_crashed => {
                "Publish another, and this time crash the worker that gets it.".into()
            }
            _ => "No worker holds a message now. Press Publish to send another.".into(),
        };
        prompt(number, card, "Publish", text)
    }
}
