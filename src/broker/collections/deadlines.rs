//! The earliest of many deadlines.

use crate::broker::Millis;
use crate::broker::pack::{Pack, Unpack};

/// A tournament: the second half holds each owner's deadline, and node `n` the earlier of `2n` and `2n + 1`.
#[derive(Clone, Debug, Default, Pack, Unpack)]
pub struct Deadlines {
    nodes: Vec<Millis>,
}

impl Deadlines {
    pub fn earliest(&self) -> Option<Millis> {
        self.nodes.get(1).and_then(|deadline| deadline.finite())
    }

    /// Whose deadline is the earliest. There must be one.
    pub fn earliest_owner(&self) -> usize {
        let (mut node, owners) = (1, self.nodes.len() / 2);
        while node < owners {
            node = 2 * node + usize::from(self.nodes[2 * node] != self.nodes[node]);
        }
        node - owners
    }

    pub fn get(&self, owner: usize) -> Millis {
        self.nodes.get(self.nodes.len() / 2 + owner).copied().unwrap_or(Millis::NEVER)
    }

    pub fn set(&mut self, owner: usize, mut deadline: Millis) {
        if owner >= self.nodes.len() / 2 {
            if deadline == Millis::NEVER {
                return;
            }
            self.grow(owner + 1);
        }
        let mut node = self.nodes.len() / 2 + owner;
        while node > 0 && self.nodes[node] != deadline {
            self.nodes[node] = deadline;
            deadline = deadline.min(self.nodes[node ^ 1]);
            node /= 2;
        }
    }

    fn grow(&mut self, owners: usize) {
        let old = std::mem::replace(&mut self.nodes, vec![Millis::NEVER; 2 * owners.next_power_of_two()]);
        for (owner, deadline) in old[old.len() / 2..].iter().enumerate() {
            self.set(owner, *deadline);
        }
    }
}
