#![no_main]

use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use warren::scenario::{Scenario, read_json};
use warren::sim::{Playground, Run};
use warren_fuzz::mutate_json;

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    mutate_json(data, size, max_size, seed)
});

// A recorded run, as a link or the SDK's `replay` brings it.
fuzz_target!(|text: &str| {
    let Ok(run) = read_json::<Run>(text) else { return };
    let mut scenario =
        Scenario::read(include_str!("../../tests/scenario/fixtures/every-field.json")).unwrap();
    scenario.consumers[0].ack = Default::default();
    scenario.publishers[0].count = Some(3);
    _ = Playground::new(scenario).unwrap().replay(&run);
});
