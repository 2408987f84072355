//! The scheduler for playing: of all enabled choices, the one due first.

use crate::broker::Millis;
use crate::broker::pack::{Pack, Unpack};
use crate::sim::turn::Due;
use crate::sim::{Actor, Choice, World};

const NEVER: Due = Due { at: Millis(u64::MAX), sequence: u64::MAX };

/// A tournament tree over the actors, so that a step costs the logarithm of the board's size.
#[derive(Clone, Debug, Pack, Unpack)]
pub struct Agenda {
    clients: usize,
    queues: usize,
    /// Each actor's earliest choice. It is out of date if that actor is never due.
    choices: Vec<Option<Choice>>,
    /// Node `n` holds the earlier of nodes `2n` and `2n + 1`, with its actor. The leaves come last.
    tree: Vec<(Due, usize)>,
}

impl Agenda {
    pub fn new(world: &World) -> Self {
        let actors = world.actors().count();
        let mut agenda = Self {
            clients: world.clients().ids().len(),
            queues: world.host().disks().ids().len(),
            choices: vec![None; actors],
            tree: vec![(NEVER, 0); 2 * actors],
        };
        world.actors().for_each(|actor| agenda.refresh(world, actor));
        agenda
    }

    /// False once a program has declared a new queue.
    pub fn fits(&self, world: &World) -> bool {
        self.queues == world.host().disks().ids().len()
    }

    pub fn first(&self) -> Option<(Due, Choice)> {
        let (due, actor) = self.tree[1];
        Some((due, self.choices[actor].filter(|_| due != NEVER)?))
    }

    /// Looks again at the actors that a step has changed.
    pub fn refresh_after(&mut self, world: &World, stepped: Actor, touched: &[Actor]) {
        // Each broker operation touches the world, and a step makes several.
        let mut has_touched_world = false;
        for &actor in touched.iter().filter(|actor| **actor != stepped) {
            match actor {
                Actor::World => has_touched_world = true,
                _ => self.refresh(world, actor),
            }
        }
        if has_touched_world {
            self.refresh(world, Actor::World);
        }
        self.refresh(world, stepped);
    }

    fn refresh(&mut self, world: &World, actor: Actor) {
        let index = match actor {
            Actor::Client(id) => id.index(),
            Actor::Queue(id) => self.clients + id.index(),
            Actor::Program(id) => self.clients + self.queues + id.index(),
            Actor::World => self.choices.len() - 1,
        };
        let mut node = self.choices.len() + index;
        let (mut earliest, chosen) = ((NEVER, index), &mut self.choices[index]);
        world.offer(actor, &mut |due, choice| {
            if due < earliest.0 {
                (earliest.0, *chosen) = (due, Some(choice));
            }
        });
        while node > 0 && self.tree[node] != earliest {
            self.tree[node] = earliest;
            earliest = earliest.min(self.tree[node ^ 1]);
            node /= 2;
        }
    }
}
