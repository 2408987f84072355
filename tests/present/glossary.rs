use std::collections::BTreeSet;

use serde_json::json;
use warren::present::board::meanings::{example_of, meaning};
use warren::present::glossary::{LABELS, Piece, TERMS, marked, marked_label, marked_sentence, term};
use warren::present::ledger::COUNTS;
use warren::present::sentence::say;
use warren::present::words::glimpse;

use crate::lab::Lab;

fn bracketed<'a>(pieces: impl IntoIterator<Item = Piece<'a>>) -> String {
    pieces
        .into_iter()
        .map(|(text, term)| if term.is_some() { format!("[{text}]") } else { text.into() })
        .collect()
}

#[test]
fn every_spelling_finds_its_own_term_which_is_one_sentence() {
    let mut seen = BTreeSet::new();
    for &defined in TERMS.iter().chain(LABELS) {
        for spelling in defined.spellings() {
            assert!(seen.insert(spelling), "{spelling} is defined twice");
            assert_eq!(marked_label(spelling), [(spelling, Some(defined))]);
        }
    }
    for meaning in TERMS.iter().chain(LABELS).map(|term| term.1).chain(COUNTS.map(|(.., meaning)| meaning)) {
        assert!(meaning.ends_with('.') && !meaning.contains(". "), "{meaning}");
    }
    assert!(COUNTS.iter().all(|(_, word, _)| term(word).is_some()));
}

#[test]
fn a_kind_of_exchange_or_queue_first_says_what_one_is() {
    for (noun, opening) in [(" exchange", "An exchange sorts messages"), (" queue", "A queue keeps messages")]
    {
        for kind in TERMS.iter().filter(|term| term.word().ends_with(noun)) {
            assert!(kind.1.starts_with(opening), "{}", kind.word());
        }
    }
}

#[test]
fn terms_are_whole_words_the_longest_wins_and_each_is_marked_once() {
    for expected in [
        "[quorum queue]",
        "[consumer] · [by hand]",
        "1 of [prefetch] 1 · 0 [done]",
        "The [broker]’s [ack], a second ack and the stack, x-[]",
        "order.queue, my-queue, queue_1, queueé and é[]",
        "[Dead-letter exchange] — [TTL]",
    ] {
        let expected = expected.replace("[]", "");
        assert_eq!(bracketed(marked(&expected.replace(['[', ']'], ""))), expected);
    }
}

#[test]
fn a_word_that_is_a_term_only_on_a_card_is_plain_in_a_sentence() {
    assert_eq!(
        bracketed(marked_label("TTL 5 s · limit 3 · retry 1 s")),
        "[TTL] 5 s · [limit] 3 · [retry] 1 s"
    );
    assert_eq!(bracketed(marked_label("consumer · acks after work")), "[consumer] · [acks after work]");
    assert_eq!(bracketed(marked("It keeps the limit on the body.")), "It keeps the limit on the [body].");
}

#[test]
fn names_and_keys_are_never_terms() {
    let sentence = say("{name} acked it with key {code}.", &["prefetch", "broker"]);
    let pieces = marked_sentence(&sentence).into_iter().map(|(_, piece)| piece);
    assert_eq!(bracketed(pieces), "prefetch [acked] it with [key] broker.");
}

#[test]
fn the_key_that_explains_a_pattern_is_one_that_the_broker_routes() {
    for pattern in ["order.#", "*.eu.*", "#", "a.*.#.z", "exact", "or#der.*"] {
        let mut lab = Lab::new(json!({
            "exchanges": [{"name": "orders", "type": "topic"}],
            "bindings": [{"source": "orders", "destination": "emails", "routing_key": pattern}],
            "publishers": [{"name": "app", "exchange": "orders", "routing_key": example_of(pattern), "count": 1}],
            "consumers": [],
        }));
        assert_eq!(lab.run(1000).fates(), "1 waiting", "{pattern}");
        let scenario = lab.world().scenario();
        let said: Vec<_> = scenario.edges().iter().filter_map(|edge| meaning(edge, scenario)).collect();
        let expected = if pattern == "exact" { "is exactly this".into() } else { example_of(pattern) };
        assert!(matches!(&said[..], [only] if only.contains(&expected)), "{said:?}");
    }
}

#[test]
fn a_glimpse_of_a_body_is_one_short_line() {
    assert_eq!(glimpse(b"{\n  \"a\": 1\n}"), "{ \"a\": 1 }");
    assert_eq!(glimpse(b""), "(empty)");
    assert_eq!(glimpse(format!("x{}", "é".repeat(500)).as_bytes()), format!("x{}…", "é".repeat(59)));
}
