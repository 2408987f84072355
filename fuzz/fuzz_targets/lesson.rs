#![no_main]

use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use warren::lesson::{Lesson, is_lesson, render_all};
use warren_fuzz::{exercise, mutate_json};

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    mutate_json(data, size, max_size, seed)
});

fuzz_target!(|text: &str| {
    is_lesson(text);
    let Ok(lesson) = Lesson::read(text) else { return };
    render_all(&lesson);
    exercise(lesson.scenario);
});
