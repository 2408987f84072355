//! The last few deliveries that a consumer got. Only views read them.

use crate::broker::pack::{Pack, Unpack};
use crate::broker::{Delivery, Millis, Payload};
use crate::sim::JobNo;

pub const MOST_RECEIPTS: usize = 3;
/// A larger body is not kept, so that snapshots do not hold on to it.
const LARGEST_BODY: usize = 4096;

#[derive(Clone, Debug, PartialEq, Eq, Pack, Unpack)]
pub struct Receipt {
    pub at: Millis,
    pub job: JobNo,
    pub redelivered: bool,
    /// The body, or else its size.
    pub body: Result<Payload, u64>,
}

/// A ring, so that a delivery costs no allocation.
#[derive(Clone, Debug, Default, Pack, Unpack)]
pub struct Received {
    ring: [Option<Receipt>; MOST_RECEIPTS],
    newest: u8,
}

impl Received {
    pub fn note(&mut self, delivery: &Delivery, at: Millis) {
        let body = &delivery.message.body;
        let body = if body.len() <= LARGEST_BODY { Ok(body.clone()) } else { Err(body.len() as u64) };
        self.newest = self.newest.checked_sub(1).unwrap_or(MOST_RECEIPTS as u8 - 1);
        self.ring[usize::from(self.newest)] =
            Some(Receipt { at, job: delivery.copy.label.into(), redelivered: delivery.redelivered, body });
    }

    pub fn newest_first(&self) -> impl Iterator<Item = &Receipt> {
        let (wrapped, newest) = self.ring.split_at(self.newest.into());
        newest.iter().chain(wrapped).flatten()
    }
}

/// The latest that any of these consumers got, newest first.
pub fn latest<'a>(consumers: impl Iterator<Item = &'a Received>) -> Vec<Receipt> {
    let mut latest: Vec<&Receipt> = Vec::new();
    for receipt in consumers.flat_map(Received::newest_first) {
        latest.insert(latest.partition_point(|newer| newer.at >= receipt.at), receipt);
        latest.truncate(MOST_RECEIPTS);
    }
    latest.into_iter().cloned().collect()
}
