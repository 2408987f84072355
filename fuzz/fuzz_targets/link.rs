#![no_main]

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use libfuzzer_sys::fuzz_target;
use warren::scenario::Link;

fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    _ = Link::decode(&text);
    // With a true checksum the bytes get as far as the inflater.
    let data = URL_SAFE_NO_PAD.encode(bytes);
    _ = Link::decode(&format!("#w1.{}.{data}.{:08x}", data.len(), crc32fast::hash(bytes)));
    let link = Link::Lesson(text.to_string());
    assert_eq!(Link::decode(&(link.encode().unwrap() + &text.replace('#', ""))), Ok(link));
});
