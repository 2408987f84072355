use warren::lesson::Lesson;
use warren::scenario::{Link, LinkError, NodeKind, Scenario, limits, read_json};
use warren::sim::Run;

use crate::{EVERY_FIELD, WELCOME};

fn link_of(scenario: &str) -> Link {
    Link::Scenario { scenario: scenario.into(), run: None }
}

/// These links were given out. They must open for good, so never write them again.
#[test]
fn frozen_links_still_open() {
    for (link, file) in [
        (include_str!("fixtures/welcome.link"), WELCOME),
        (include_str!("fixtures/every-field.link"), EVERY_FIELD),
    ] {
        let Ok(Link::Scenario { scenario, run: None }) = Link::decode(link) else { panic!("{link}") };
        assert_eq!(Scenario::read(&scenario).unwrap(), Scenario::read(file).unwrap());
    }
}

#[test]
fn a_frozen_moment_and_a_frozen_lesson_still_open() {
    let Ok(Link::Scenario { scenario, run: Some(run) }) = Link::decode(include_str!("fixtures/moment.link"))
    else {
        panic!("the link has a run")
    };
    let run: Run = read_json(&run).unwrap();
    assert_eq!(
        (&*Scenario::read(&scenario).unwrap().title, run.moves.len(), run.until_ms),
        ("Welcome emails", 2, 1500)
    );

    let Ok(Link::Lesson(lesson)) = Link::decode(include_str!("fixtures/lesson.link")) else {
        panic!("the link has a lesson")
    };
    assert!(!Lesson::read(&lesson).unwrap().steps.is_empty());
}

#[test]
fn a_link_gives_back_its_parts() {
    let with_run = Link::Scenario { scenario: EVERY_FIELD.into(), run: Some(r#"{"until_ms":5}"#.into()) };
    for link in [link_of(WELCOME), with_run, Link::Lesson("{}".into())] {
        let text = link.encode().unwrap();
        assert!(text.starts_with("#w1.") && text.ends_with(|it: char| it.is_ascii_alphanumeric()));
        assert_eq!(Link::decode(&text), Ok(link));
    }
}

#[test]
fn ten_nodes_take_under_a_thousand_characters() {
    let mut board = Scenario::read(WELCOME).unwrap();
    let mut selected = None;
    for kind in [
        NodeKind::Publisher,
        NodeKind::Exchange,
        NodeKind::Queue,
        NodeKind::Consumer,
        NodeKind::Consumer,
        NodeKind::Queue,
    ] {
        selected = Some(board.add_node(kind, selected.as_ref()));
    }
    let length = link_of(&board.to_json()).encode().unwrap().len();
    assert!(board.nodes().len() == 10 && length < 500, "{length}");
}

#[test]
fn what_chat_and_mail_do_to_a_link_is_tolerated() {
    let link = link_of(WELCOME).encode().unwrap();
    let escaped: String = link.bytes().map(|byte| format!("%{byte:02X}")).collect();
    for text in [
        format!("https://example.org/wiki/warren/?x=1{link}"),
        format!("{link}#?secret=Zx81"),
        format!("see <{link}>, thanks."),
        format!("{link} and then 100% more"),
        format!("{link}abc"),
        format!("{}\r\n  {}", &link[..70], &link[70..]),
        link[1..].to_owned(),
        format!("#{}", &escaped[3..]),
        escaped.replace('%', "%25"),
        escaped,
    ] {
        assert_eq!(Link::decode(&text), Ok(link_of(WELCOME)), "{text}");
    }
}

#[test]
fn a_link_cut_anywhere_says_so() {
    let link = link_of(WELCOME).encode().unwrap();
    for end in 2..link.len() {
        assert_eq!(Link::decode(&link[..end]), Err(LinkError::Cut), "{}", &link[..end]);
    }
    assert_eq!(Link::decode(&format!("{}… sent from my phone", &link[..90])), Err(LinkError::Cut));
}

#[test]
fn a_changed_or_dropped_character_never_gives_another_scene() {
    let link = link_of(WELCOME).encode().unwrap();
    for at in 4..link.len() {
        for other in ["0", "z", "*", ""].into_iter().filter(|other| **other != link[at..=at]) {
            let text = [&link[..at], other, &link[at + 1..]].concat();
            let error = Link::decode(&text).unwrap_err();
            assert!(
                error == LinkError::Damaged || (error == LinkError::Cut && at >= link.len() - 9),
                "{text}: {error}"
            );
        }
    }
}

#[test]
fn newer_links_and_other_fragments_are_told_apart() {
    assert_eq!(Link::decode("#w2.anything at all"), Err(LinkError::Newer));
    for text in ["", "#", "#lesson=work-queue", "#welcome", "https://example.org/"] {
        assert_eq!(Link::decode(text), Err(LinkError::NotALink), "{text}");
    }
}

#[test]
fn inflation_is_capped() {
    use base64::Engine;
    let packed = miniz_oxide::deflate::compress_to_vec(&vec![b's'; limits::DOCUMENT_BYTES + 1], 1);
    let data = base64::engine::general_purpose::URL_SAFE_NO_PAD.encode(&packed);
    let link = format!("#w1.{}.{data}.{:08x}", data.len(), crc32fast::hash(&packed));
    assert_eq!(Link::decode(&link), Err(LinkError::TooLarge));
    assert_eq!(link_of(&" ".repeat(limits::DOCUMENT_BYTES)).encode(), Err(LinkError::TooLarge));
}
