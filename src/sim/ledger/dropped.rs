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

    pub fn of(&self, client: ClientId) -> impl Iterator<Item = (Purpose, &Tally)> {
        let tallies = self.0.range((client, Purpose::Publish)..=(client, Purpose::DirectReply));
        tallies.map(|((_, purpose), tally)| (*purpose, tally))
    }

    pub fn forget(&mut self, is_fixed: impl Fn(ClientId, Purpose, &Message) -> bool) {
        Rc::make_mut(&mut self.0)
            .retain(|(client, purpose), tally| !is_fixed(*client, *purpose, &tally.latest));
    }
}
