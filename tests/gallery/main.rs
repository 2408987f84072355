//! Plays each board of the gallery, and does on it what its caption says to try.

#[allow(dead_code, reason = "shared with the simulation's tests")]
#[path = "../sim/designs.rs"]
mod designs;
#[allow(dead_code, reason = "shared with the simulation's tests")]
#[path = "../sim/lab.rs"]
mod lab;

mod frameworks;
mod listing;
mod patterns;
mod server_named;
mod tutorials;

use std::rc::Rc;

use lab::Lab;
use warren::broker::Message;
use warren::scenario::Scenario;
use warren::sim::EventKind;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/www/examples");

fn board(id: &str) -> Scenario {
    let text = std::fs::read_to_string(format!("{FOLDER}/{id}.json")).unwrap();
    Scenario::read(&text).unwrap_or_else(|problem| panic!("{id}: {problem}"))
}

fn open(id: &str) -> Lab {
    Lab::of(board(id))
}

fn open_changed(id: &str, change: impl FnOnce(&mut Scenario)) -> Lab {
    let mut board = board(id);
    change(&mut board);
    Lab::of(board)
}

impl Lab {
    fn publish(&mut self, publisher: &str, times: usize) -> &mut Self {
        (0..times).for_each(|_| _ = self.press("publish", publisher));
        self
    }

    /// Presses Publish until a body has the word, with a second after each.
    fn publish_until(&mut self, publisher: &str, word: &str) -> &mut Self {
        for _ in 0..6 {
            self.press("publish", publisher);
            let has_word = |kind: &EventKind| matches!(kind, EventKind::Committed { message, .. } if message.body.text().contains(word));
            if self.0.timeline().events().iter().any(|event| has_word(&event.kind)) {
                return self;
            }
            self.run(1000);
        }
        panic!("a reader would give up before a body says {word}")
    }

    /// What a client received, and when in milliseconds.
    fn received(&self, name: &str) -> Vec<(u64, Rc<Message>)> {
        let events = self.0.timeline().events().iter();
        let received = events.filter_map(|event| match &event.kind {
            EventKind::Received { client, message, .. } if **client == *name => {
                Some((event.at.0, message.clone()))
            }
            _ => None,
        });
        received.collect()
    }

    /// The whole seconds from each delivery of a body with the word to the next.
    fn seconds_between(&self, name: &str, word: &str) -> Vec<u64> {
        let mut received = self.received(name);
        received.retain(|(_, message)| message.body.text().contains(word));
        received.windows(2).map(|pair| (pair[1].0 - pair[0].0) / 1000).collect()
    }

    fn bodies(&self, name: &str) -> Vec<String> {
        self.received(name).iter().map(|(_, message)| message.body.text().to_string()).collect()
    }

    fn keys(&self, name: &str) -> Vec<String> {
        self.received(name).iter().map(|(_, message)| message.routing_key.to_string()).collect()
    }

    fn worked(&self, consumer: &str) -> u64 {
        self.world().consumer(consumer, 0).unwrap().worked_total
    }

    fn server_name(&self, queue: &str) -> Option<String> {
        Some(self.world().queue(queue, 0)?.status.server_name?.to_string())
    }
}
