//! The buckets of an `x-consistent-hash` exchange. Each destination has as many as its weight, side by side and in
//! the order of binding.

use std::ops::Range;

use super::{Binding, Destination};
use crate::broker::fingerprint::digest;
use crate::broker::pack::{Pack, Unpack};
use crate::broker::refusal::{Outcome, precondition_failed};
use crate::broker::{Name, Version};

/// A whole number in Erlang's syntax. One that is too large for the result is given as the largest.
pub(in crate::broker) fn whole_number(text: &str) -> Option<i64> {
    let digits = text.strip_prefix(['+', '-']).unwrap_or(text);
    let is_number = !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
    is_number.then(|| text.parse().unwrap_or(if text.starts_with('-') { i64::MIN } else { i64::MAX }))
}

pub(super) fn check_weight(key: &Name, version: Version) -> Outcome {
    Err(precondition_failed(match whole_number(key) {
        None => format!("The binding key must be an integer: {}", unicode_term(key)),
        Some(..1) => "The binding key must be greater than 0".into(),
        Some(weight) if let Some(most) = version.most_weight().filter(|most| weight > *most) => {
            format!("The binding key must not exceed {most}")
        }
        Some(_) => return Ok(()),
    }))
}

/// Text as Erlang's `~tp` prints it.
fn unicode_term(text: &str) -> String {
    match text {
        "" => "<<>>".into(),
        _ => format!("<<{text:?}{}>>", if text.is_ascii() { "" } else { "/utf8" }),
    }
}

/// Whether RabbitMQ takes this binding key as a weight.
pub fn is_weight(key: &Name, version: Version) -> bool {
    check_weight(key, version).is_ok()
}

/// One destination's buckets. A queue that a restart takes keeps them, and whichever queue next has its name
/// inherits them (`restart-mends-the-ring-x-consistent-hash-true`).
#[derive(Clone, Debug, Pack, Unpack)]
pub struct Share {
    pub(super) binding: Binding,
    pub buckets: Range<u64>,
}

impl Share {
    pub fn destination(&self) -> &Name {
        &self.binding.destination_name
    }

    pub fn weight(&self) -> u64 {
        self.buckets.end - self.buckets.start
    }

    pub fn is_of_a_queue(&self) -> bool {
        matches!(self.binding.destination, Destination::Queue(_))
    }

    pub(super) fn is_for(&self, binding: &Binding) -> bool {
        *self.destination() == binding.destination_name
            && self.is_of_a_queue() == matches!(binding.destination, Destination::Queue(_))
    }

    fn digest(&self) -> u64 {
        digest(&(self.destination(), self.is_of_a_queue(), &self.buckets))
    }
}

#[derive(Clone, Debug, Default, Pack, Unpack)]
pub struct Ring {
    shares: Vec<Share>,
    /// The sum of the digests of the shares.
    pub(super) digest: u64,
}

impl Ring {
    pub fn shares(&self) -> &[Share] {
        &self.shares
    }

    pub fn buckets(&self) -> u64 {
        self.shares.last().map_or(0, |share| share.buckets.end)
    }

    pub fn owner(&self, bucket: u64) -> Option<&Share> {
        self.shares.get(self.shares.partition_point(|share| share.buckets.end <= bucket))
    }

    /// The first of the buckets that a binding has made.
    pub(in crate::broker) fn place(&self, binding: &Binding) -> Option<u64> {
        self.shares
            .iter()
            .find(|share| share.is_for(binding) && share.binding.routing_key == binding.routing_key)
            .map(|share| share.buckets.start)
    }

    /// A second binding to one destination adds nothing, whatever its weight.
    pub(super) fn add(&mut self, binding: &Binding) {
        if !self.shares.iter().any(|share| share.is_for(binding)) {
            let weight = whole_number(&binding.routing_key).unwrap_or(1).min(u32::MAX.into());
            self.push(binding.clone(), weight.unsigned_abs());
        }
    }

    /// Removing either of two bindings takes all of a destination's buckets. Those behind them move up.
    pub(super) fn remove(&mut self, binding: &Binding) {
        let Some(at) = self.shares.iter().position(|share| share.is_for(binding)) else {
            return;
        };
        let moved = self.shares.split_off(at);
        self.digest = moved.iter().map(Share::digest).fold(self.digest, u64::wrapping_sub);
        for share in moved.into_iter().skip(1) {
            let weight = share.weight();
            self.push(share.binding, weight);
        }
    }

    fn push(&mut self, binding: Binding, weight: u64) {
        let share = Share { binding, buckets: self.buckets()..self.buckets() + weight };
        self.digest = self.digest.wrapping_add(share.digest());
        self.shares.push(share);
    }
}
