//! A queue's arguments and policy, resolved into what its rules read.

use super::Declared;
use crate::broker::policy::{InForce, settings_in_force};
use crate::broker::{FieldValue, Name};

pub const DEFAULT_DELIVERY_LIMIT: u32 = 20;
pub const DEFAULT_CONSUMER_TIMEOUT_MS: u64 = 30 * 60 * 1000;

/// Stands for a limit or duration that is not set.
pub const UNLIMITED: u64 = u64::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overflow {
    DropHead,
    RejectPublish,
    RejectPublishDlx,
}

#[derive(Clone, Debug)]
pub struct Settings {
    pub policy: InForce,
    pub max_length: u64,
    pub max_bytes: u64,
    pub overflow: Overflow,
    pub message_ttl_ms: u64,
    pub expires_ms: u64,
    pub consumer_timeout_ms: u64,
    pub dead_letter_exchange: Option<Name>,
    pub dead_letter_key: Option<Name>,
    pub at_least_once: bool,
    /// `None` is a negative limit, with which a requeue goes to the back.
    pub delivery_limit: Option<u64>,
}

impl Settings {
    pub fn new(declared: &Declared, policy: InForce) -> Self {
        let settings = settings_in_force(declared.subject(), &declared.arguments, &policy);
        let value =
            |key: &str| settings.iter().find(|setting| *setting.key == *key).map(|setting| &setting.value);
        let text = |key| value(key).and_then(FieldValue::as_text).cloned();
        let number = |key, default| match value(key) {
            Some(value) => value.as_int().map_or(UNLIMITED, |number| number.max(0).unsigned_abs()),
            None => default,
        };
        let overflow = match text("overflow").as_deref() {
            Some("reject-publish") => Overflow::RejectPublish,
            Some("reject-publish-dlx") if !declared.quorum => Overflow::RejectPublishDlx,
            _ => Overflow::DropHead,
        };
        let dead_letter_exchange = text("dead-letter-exchange");
        let unlimited_deliveries = matches!(value("delivery-limit"), Some(FieldValue::Int(..0)));
        Self {
            max_length: number("max-length", UNLIMITED),
            max_bytes: number("max-length-bytes", UNLIMITED),
            overflow,
            message_ttl_ms: number("message-ttl", UNLIMITED),
            expires_ms: number("expires", UNLIMITED),
            consumer_timeout_ms: number("consumer-timeout", DEFAULT_CONSUMER_TIMEOUT_MS),
            at_least_once: text("dead-letter-strategy").as_deref() == Some("at-least-once")
                && overflow == Overflow::RejectPublish
                && dead_letter_exchange.is_some(),
            dead_letter_exchange,
            dead_letter_key: text("dead-letter-routing-key"),
            delivery_limit: (!unlimited_deliveries)
                .then(|| number("delivery-limit", DEFAULT_DELIVERY_LIMIT.into())),
            policy,
        }
    }

    pub fn has_length_limit(&self) -> bool {
        self.max_length != UNLIMITED || self.max_bytes != UNLIMITED
    }

    pub fn is_exceeded_by(&self, (length, bytes): (u64, u64)) -> bool {
        length > self.max_length || bytes > self.max_bytes
    }
}
