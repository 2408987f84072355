//! What the fuzz targets share.

use libfuzzer_sys::fuzzer_mutate;
use serde_json::Value;
use warren::broker::Millis;
use warren::scenario::Scenario;
use warren::sim::Timeline;

/// Whatever a reader accepts can be drawn, saved, opened again and played.
pub fn exercise(mut scenario: Scenario) {
    scenario.place_missing();
    scenario.edges();
    assert_eq!(Scenario::read(&scenario.write()).as_ref(), Ok(&scenario));
    let mut timeline = Timeline::new(scenario.into()).expect("a valid scenario starts");
    timeline.advance(Millis(10_000), 200);
    let ledger = timeline.world().ledger();
    assert_eq!(ledger.done + ledger.waiting + ledger.refused + ledger.discarded + ledger.lost, ledger.total);
}

/// Changed bytes seldom leave valid JSON, so most changes are made to one value instead.
pub fn mutate_json(data: &mut [u8], size: usize, max_size: usize, seed: u32) -> usize {
    let changed = serde_json::from_slice(&data[..size]).ok().filter(|_| !seed.is_multiple_of(4));
    match changed.map(|document| with_one_change(document, seed / 4).to_string()) {
        Some(text) if text.len() <= max_size => {
            data[..text.len()].copy_from_slice(text.as_bytes());
            text.len()
        }
        _ => fuzzer_mutate(data, size, max_size),
    }
}

fn with_one_change(mut document: Value, seed: u32) -> Value {
    let mut state = u64::from(seed);
    let mut below = |bound: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 33) as usize % bound
    };
    let mut places = Vec::new();
    list_places(&document, String::new(), &mut places);
    let (place, value) = &places[below(places.len())];
    let alike: Vec<_> = places
        .iter()
        .filter(|(_, it)| std::mem::discriminant(*it) == std::mem::discriminant(value))
        .collect();
    let mut changed = alike[below(alike.len())].1.clone();
    let extremes = [0, 1, 2, 100, 255, 65_535, 1_000_000, 31_536_000_000, i64::MAX, -1, i64::MIN];
    match ((*value).clone(), below(3)) {
        (Value::Bool(flag), _) => changed = (!flag).into(),
        (Value::Number(_), 0 | 1) => changed = extremes[below(extremes.len())].into(),
        (Value::String(text), 0) => {
            let mut bytes = [text.as_bytes(), &[0; 300]].concat();
            let room = bytes.len();
            let size = fuzzer_mutate(&mut bytes, text.len(), room);
            changed = String::from_utf8_lossy(&bytes[..size]).into();
        }
        (Value::Array(mut items), choice) if !items.is_empty() => {
            let item = items.remove(below(items.len()));
            (0..choice).for_each(|_| items.insert(below(items.len() + 1), item.clone()));
            changed = items.into();
        }
        (Value::Object(mut fields), choice @ (0 | 1)) if !fields.is_empty() => {
            let key = fields.keys().nth(below(fields.len())).cloned().unwrap_or_default();
            fields.remove(&key);
            fields.extend(
                changed.as_object().cloned().unwrap_or_default().into_iter().skip(below(4)).take(choice),
            );
            changed = fields.into();
        }
        _ => {}
    }
    let place = place.clone();
    if let Some(slot) = document.pointer_mut(&place) {
        *slot = changed;
    }
    document
}

fn list_places<'a>(value: &'a Value, place: String, places: &mut Vec<(String, &'a Value)>) {
    for (index, item) in value.as_array().into_iter().flatten().enumerate() {
        list_places(item, format!("{place}/{index}"), places);
    }
    for (key, item) in value.as_object().into_iter().flatten() {
        list_places(item, format!("{place}/{key}"), places);
    }
    places.push((place, value));
}
