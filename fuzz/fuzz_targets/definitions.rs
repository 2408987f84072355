#![no_main]

use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use warren::convert::definitions::{ExportOptions, export, import, looks_like_definitions};
use warren::convert::review::{demonstrate, review};
use warren::scenario::without_trailing_commas;
use warren_fuzz::{exercise, mutate_json};

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    mutate_json(data, size, max_size, seed)
});

fuzz_target!(|text: &str| {
    looks_like_definitions(text);
    let scenario = match import(&without_trailing_commas(text), None) {
        Ok(import) => import.scenario,
        Err(problem) => return assert!(problem.place.is_some() || problem.path.is_empty(), "{problem}"),
    };
    assert!(!scenario.to_json().contains("amqp://"));
    let stock = export(&scenario, &ExportOptions { vhost: None, stock: true });
    let again = import(&stock.text, None).unwrap().scenario;
    assert_eq!(export(&again, &ExportOptions::default()).refused, []);
    for index in 0..review(&scenario).unwrap().findings.len() {
        demonstrate(&scenario, index).unwrap().scenario.validate().unwrap();
    }
    exercise(scenario);
});
