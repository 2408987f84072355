//! Saved playgrounds. Each is a scenario's JSON under the key `warren.playground.1.TIME.RANDOM`.
//!
//! A key is written once. Saving adds a new key and then removes the one it came from, so two tabs that edit one
//! playground end up with a copy each, and neither can overwrite the other.

use super::storage;

const PREFIX: &str = "warren.playground.1.";

/// Newest first.
pub fn keys() -> Vec<String> {
    let mut keys: Vec<String> = Vec::new();
    for key in storage::keys().into_iter().filter(|key| key.starts_with(PREFIX)) {
        keys.insert(keys.partition_point(|other| *other > key), key);
    }
    keys
}

pub fn now_ms() -> u64 {
    js_sys::Date::now() as u64
}

pub fn saved_at_ms(key: &str) -> u64 {
    key.rsplit('.').nth(1).and_then(|time| time.parse().ok()).unwrap_or_default()
}

/// The new key, or `None` if the storage is blocked or full, in which case nothing is removed.
pub fn save(json: &str, at_ms: u64, replacing: Option<&str>) -> Option<String> {
    let key = format!("{PREFIX}{at_ms:014}.{}", (js_sys::Math::random() * 1e15) as u64);
    storage::set(&key, json).then(|| {
        replacing.inspect(|old| storage::remove(old));
        key
    })
}

/// Why [`save`] failed.
pub fn obstacle() -> &'static str {
    if storage::is_blocked() { "This browser blocks storage" } else { "This browser's storage is full" }
}
