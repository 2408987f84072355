//! Tallies of the jobs that the broker dropped for want of a route, since their cause was last put right.

use std::collections::BTreeMap;
use std::rc::Rc;

use crate::broker::Message;
use crate::broker::pack::{Pack, Unpack};
use crate::sim::ClientId;

/// What a dropped job was meant to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Pack, Unpack)]
pub enum Purpose {
    /// A publish or a forward.
    Publish,
    Reply,
    DirectReply,
}

#[derive(Clone, Debug, Pack, Unpack)]
pub struct Tally {
    pub count: u64,
    /// How many of them the client has had a confirm for.
    pub confirmed: u64,
    pub latest: Rc<Message>,
}

#[derive(Clone, Debug, Default, Pack, Unpack)]
pub struct Dropped(Rc<BTreeMap<(ClientId, Purpose), Tally>>);

impl Dropped {
    pub(super) fn add(&mut self, client: ClientId, purpose: Purpose, message: &Rc<Message>) {
        let first = || Tally { count: 0, confirmed: 0, latest: message.clone() };
        let tally = Rc::make_mut(&mut self.0).entry((client, purpose)).or_insert_with(first);
        (tally.count, tally.latest) = (tally.count + 1, message.clone());
    }

    pub(super) fn confirm(&mut self, client: ClientId) {
        if let Some(tally) = Rc::make_mut(&mut self.0).get_mut(&(client, Purpose::Publish)) {
            tally.confirmed = tally.count.min(tally.confirmed + 1);
        }
    }

    /// Summed over these clients.
    pub fn of(&self, clients: &[ClientId]) -> BTreeMap<Purpose, Tally> {
        let mut sums = BTreeMap::<_, Tally>::new();
        for &client in clients {
            for ((_, purpose), tally) in
                self.0.range((client, Purpose::Publish)..=(client, Purpose::DirectReply))
            {
                let sum =
                    sums.entry(*purpose).or_insert_with(|| Tally { count: 0, confirmed: 0, ..tally.clone() });
                (sum.count, sum.confirmed) = (sum.count + tally.count, sum.confirmed + tally.confirmed);
            }
        }
        sums
    }

    pub fn forget(&mut self, is_fixed: impl Fn(ClientId, Purpose, &Message) -> bool) {
        Rc::make_mut(&mut self.0)
            .retain(|(client, purpose), tally| !is_fixed(*client, *purpose, &tally.latest));
    }
}
