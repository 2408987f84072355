//! Keeps broker addresses and credentials out of everything that an import produces.

use crate::broker::Name;

pub const REMOVED: &str = "(removed)";

/// The text with each AMQP URI, and each other URI that has a user in it, taken out.
pub fn without_uris(text: &str) -> Name {
    let mut clean = String::new();
    let mut rest = text;
    while let Some((before, after)) = rest.split_once("://") {
        let start = before.trim_end_matches(|it: char| it.is_ascii_alphanumeric() || it == '+');
        let (address, tail) = after.split_at(after.find(char::is_whitespace).unwrap_or(after.len()));
        let scheme = before[start.len()..].to_ascii_lowercase();
        if scheme.contains("amqp") || address.contains('@') || address.contains("://") {
            clean.extend([start, REMOVED]);
        } else {
            clean.extend([before, "://", address]);
        }
        rest = tail;
    }
    (clean + rest).into()
}
