#![no_main]

use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use serde_json::Value;
use warren::convert::review::{demonstrate, review};
use warren::scenario::{Scenario, read_json};
use warren_fuzz::{exercise, mutate_json};

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    mutate_json(data, size, max_size, seed)
});

fuzz_target!(|text: &str| {
    if let (Ok(read), Ok(parsed)) = (read_json::<Value>(text), text.parse::<Value>()) {
        assert_eq!(read, parsed);
    }
    let Ok(scenario) = Scenario::read(text) else { return };
    for index in 0..review(&scenario).unwrap().findings.len() {
        demonstrate(&scenario, index).unwrap().scenario.validate().unwrap();
    }
    exercise(scenario);
});
