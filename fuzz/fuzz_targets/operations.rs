#![no_main]

use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use serde_json::Value;
use warren::broker::json::{Request, Session};
use warren_fuzz::mutate_json;

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    mutate_json(data, size, max_size, seed)
});

// A list of the operations that the SDK's `apply` takes.
fuzz_target!(|text: &str| {
    _ = Request::from_json(text);
    let mut session = Session::default();
    for operation in serde_json::from_str::<Vec<Value>>(text).unwrap_or_default() {
        if let Ok(request) = Request::from_json(&operation.to_string()) {
            _ = session.apply(request);
        }
    }
});
