//! What the simulation says that a scenario's programs will print, and leave in the queues.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::rc::Rc;

use warren::broker::Name;
use warren::scenario::Scenario;
use warren::sim::{Action, Casualty, Event, EventKind, JobNo, Timeline, Verb};

/// How often each word was printed: by each publisher, and by all consumers together.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Tally(pub BTreeMap<String, u32>);

impl Tally {
    pub fn add(&mut self, client: &str, word: &str) {
        let key = match word {
            "confirmed" | "nacked" | "returned" | "gave" | "reply" => format!("{client} {word}"),
            "received" | "redelivered" | "done" | "skipped" | "failed" | "reconnecting" => word.to_owned(),
            _ => return,
        };
        *self.0.entry(key).or_default() += 1;
    }
}

/// A consumer to kill while it works on the delivery with this number, from 1.
pub type Kill<'a> = Option<(&'a str, u32)>;

#[derive(Default)]
pub struct Expected {
    pub tally: Tally,
    /// Ready and unacked together, as they are once the consumers have stopped.
    pub depths: BTreeMap<Name, u64>,
    /// Whether each delivery in a consumer's buffer is a redelivery. A program prints one as it starts on it.
    buffers: BTreeMap<Name, VecDeque<bool>>,
    returned: BTreeSet<JobNo>,
}

impl Expected {
    pub fn new(scenario: &Scenario, mut kill: Kill) -> Self {
        let mut timeline = Timeline::new(Rc::new(scenario.clone())).unwrap();
        let mut expected = Self::default();
        let (mut seen_step, mut finished) = (0, 0);
        // A minute is past every scenario's traffic, and short of the consumer timeout.
        while timeline.next_due().is_some_and(|due| due.0 < 60_000) && timeline.step() {
            for event in timeline.events().iter().filter(|event| event.step > seen_step) {
                let worker = expected.note(scenario, event);
                finished += u32::from(worker.is_some() && worker == kill.map(|(victim, _)| victim));
            }
            seen_step = timeline.step_count();
            if let Some((victim, _)) = kill.filter(|(_, number)| finished + 1 == *number)
                && timeline
                    .world()
                    .consumer(victim, 1)
                    .unwrap()
                    .held
                    .iter()
                    .any(|it| it.working.is_some() && !it.worked)
            {
                // Half-way through, so that the ack before it has arrived.
                let half = timeline.now().after(scenario.consumer(victim).unwrap().work_ms / 2);
                timeline.advance(half, u64::MAX);
                for event in timeline.events().iter().filter(|event| event.step > seen_step) {
                    expected.note(scenario, event);
                }
                seen_step = timeline.step_count();
                expected.begin(victim);
                timeline.act(Action::new(Verb::Crash, victim)).unwrap();
                kill = None;
            }
        }
        assert_eq!(kill, None, "the simulation never got there");
        for queue in scenario.queues.iter().filter(|queue| !queue.exclusive) {
            let status = timeline.world().queue(&queue.name, 0).unwrap().status;
            expected.depths.insert(queue.name.clone(), status.ready + status.unacked);
        }
        expected
    }

    fn begin(&mut self, consumer: &str) {
        let redelivered = self.buffers.get_mut(consumer).and_then(VecDeque::pop_front).unwrap();
        self.tally.add(consumer, if redelivered { "redelivered" } else { "received" });
    }

    /// Gives the consumer, if the event ends a piece of its work.
    fn note<'a>(&mut self, scenario: &Scenario, event: &'a Event) -> Option<&'a str> {
        let (client, word) = match &event.kind {
            EventKind::Received { client, .. } if scenario.publisher(client).is_some() => (client, "reply"),
            EventKind::Received { client, redelivered, .. } => {
                self.buffers.entry(client.clone()).or_default().push_back(*redelivered);
                return None;
            }
            EventKind::Vanished { client, what: Casualty::Held { .. } } => {
                self.buffers.remove(client);
                return None;
            }
            // A program prints one outcome for a return and the confirm that follows it.
            EventKind::Confirmed { .. } if self.returned.remove(&event.job?) => return None,
            EventKind::Returned { client, .. } => {
                self.returned.extend(event.job);
                (client, "returned")
            }
            EventKind::Confirmed { client } => (client, "confirmed"),
            EventKind::Nacked { client } => (client, "nacked"),
            EventKind::GaveUp { client, .. } => (client, "gave"),
            EventKind::Worked { client, .. } if scenario.consumer(client).is_some() => (client, "done"),
            EventKind::Skipped { client } => (client, "skipped"),
            EventKind::WorkFailed { client, .. } => (client, "failed"),
            _ => return None,
        };
        self.tally.add(client, word);
        matches!(word, "done" | "skipped" | "failed").then(|| {
            self.begin(client);
            &**client
        })
    }
}
