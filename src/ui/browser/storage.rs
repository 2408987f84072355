//! The browser's storage, which may be blocked or full.

use crate::state::keeping::{Library, Obstacle, Storage, TabMemory};

/// `None` if the browser blocks it.
pub struct WebStorage(Option<web_sys::Storage>);

impl Storage for WebStorage {
    fn get(&self, key: &str) -> Option<String> {
        self.0.as_ref()?.get_item(key).ok().flatten()
    }

    fn set(&self, key: &str, value: &str) -> Result<(), Obstacle> {
        self.0.as_ref().ok_or(Obstacle::Blocked)?.set_item(key, value).map_err(|_| Obstacle::Full)
    }

    fn remove(&self, key: &str) {
        self.0.as_ref().inspect(|storage| _ = storage.remove_item(key));
    }

    fn keys(&self) -> Vec<String> {
        let Some(storage) = &self.0 else { return Vec::new() };
        (0..storage.length().unwrap_or(0)).filter_map(|index| storage.key(index).ok().flatten()).collect()
    }

    fn now_ms(&self) -> u64 {
        js_sys::Date::now() as u64
    }

    fn random(&self) -> u64 {
        (js_sys::Math::random() * 1e15) as u64
    }
}

fn local() -> WebStorage {
    WebStorage(gloo::utils::window().local_storage().ok().flatten())
}

/// What this tab alone remembers.
pub fn session() -> WebStorage {
    WebStorage(gloo::utils::window().session_storage().ok().flatten())
}

pub fn library() -> Library<WebStorage> {
    Library(local())
}

pub fn tab_memory() -> TabMemory<WebStorage> {
    TabMemory(session())
}

pub fn is_blocked() -> bool {
    local().0.is_none()
}

pub fn get(key: &str) -> Option<String> {
    local().get(key)
}

/// Says whether it was stored.
pub fn set(key: &str, value: &str) -> bool {
    local().set(key, value).is_ok()
}
