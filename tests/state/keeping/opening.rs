use warren::lesson::Lesson;
use warren::scenario::Link;
use warren::state::keeping::KeepingMsg;
use warren::state::opening::{Content, Incoming, OpenMsg, Reading, is_meant_to_open};
use warren::state::{Dialog, Effect, Mode, Msg, Outcome, PageOption, first_visit};

use super::browser::{Memory, Tab, board};

fn lesson() -> Content {
    Content::lesson(include_str!("../../../www/lessons/ack.json").into(), None).unwrap()
}

fn unsaved_tabs() -> [Tab; 2] {
    let full = Memory::default();
    full.is_full.set(true);
    let mut framed = Tab::new(&Memory::default());
    framed.send(Msg::SetFramed(true));
    framed.offer(board("Mine").into());
    framed.add_queue("first");
    assert_eq!(framed.library.keys(), []);
    [Tab::editing(&full, "Mine"), framed]
}

#[test]
fn unsaved_work_is_replaced_only_after_a_yes() {
    let draft = warren::state::keeping::Document::Draft(Lesson::on_board(first_visit()).into());
    for content in [board("Other"), lesson(), Content::Document(draft), Content::BrokenLink("Cut.".into())] {
        for mut tab in unsaved_tabs() {
            assert_eq!(tab.offer(content.clone().into()), Outcome::Refused);
            assert_eq!(tab.state.dialog, Some(Dialog::Unsaved));
            tab.send(KeepingMsg::DownloadUnsaved);
            assert!(
                matches!(tab.effects.last(), Some(Effect::Download { text, .. }) if text.contains("first"))
            );
            tab.send(Msg::CloseDialog);
            tab.send(OpenMsg::Discard);
            assert_eq!(tab.queues(), ["first"]);

            tab.offer(content.clone().into());
            tab.send(OpenMsg::Discard);
            assert_ne!(tab.queues(), ["first"]);
            assert!(!tab.notices().contains("not saved"));
        }
    }
}

#[test]
fn a_link_that_was_turned_down_leaves_the_address() {
    let [mut tab, _] = unsaved_tabs();
    tab.offer(Incoming { fragment: Some("#example".into()), ..board("Other").into() });
    tab.effects.clear();
    tab.send(Msg::CloseDialog);
    assert_eq!(
        tab.effects,
        [Effect::ShowAddress { fragment: String::new(), keeps_options: false, is_new_entry: false }]
    );
}

#[test]
fn a_link_s_options_end_with_the_link() {
    let mut tab = Tab::new(&Memory::default());
    let options = vec![PageOption::Mode(Mode::Watch), PageOption::Speed(400)];
    tab.offer(Incoming { fragment: Some("#example".into()), options, ..board("Theirs").into() });
    assert_eq!(tab.state.options.mode, Mode::Watch);
    tab.offer(lesson().into());
    tab.offer(board("Mine").into());
    assert_eq!((tab.state.options.mode, tab.state.speed_percent), (Mode::Edit, 100));
}

#[test]
fn a_lesson_from_a_file_gets_an_address_of_its_own_and_leaves_the_way_back() {
    let mut tab = Tab::editing(&Memory::default(), "Mine");
    let own = tab.key();
    tab.offer(lesson().into());
    let is_new = |effect: &&Effect| matches!(effect, Effect::ShowAddress { is_new_entry: true, .. });
    assert_eq!(tab.effects.iter().filter(is_new).count(), 1);
    assert_eq!(Reading::of_link(tab.state.opening.fragment()), Ok(Reading::Ready(lesson())));
    assert_eq!(tab.memory.open_at(""), Some(own));
}

#[test]
fn only_what_is_meant_for_warren_is_opened_by_pasting() {
    let link = Link::Scenario { scenario: first_visit().to_json(), run: None }.encode().unwrap();
    let meant = [
        &link,
        &link[..40],
        &link[1..],
        "see x.org/%23lesson%3Dack.",
        r#"{"warren": 1, oops"#,
        r#"{"vhosts": []}"#,
    ];
    for text in meant {
        assert!(is_meant_to_open(text), "{text}");
    }
    for text in
        ["", "w", "w2 form", "emails", "[1] a footnote", r#"{"order": 7}"#, "https://x.org/#welcome", "#w"]
    {
        assert!(!is_meant_to_open(text), "{text}");
    }
}

#[test]
fn a_lesson_s_id_ends_where_its_link_does() {
    for link in [
        "try x.org/#lesson=ack please",
        "#lesson=ack%20please",
        "x.org/%23lesson%3Dack).",
        "#lesson=ack#?secret=1",
    ] {
        assert_eq!(Reading::of_link(link), Ok(Reading::BuiltIn("ack".into())), "{link}");
    }
}

#[test]
fn an_option_that_is_refused_names_what_it_takes() {
    assert_eq!(PageOption::parse("speed", " 0.5"), Ok(PageOption::Speed(50)));
    for speed in ["0", "NaN", "1e9", "fast"] {
        assert!(PageOption::parse("speed", speed).unwrap_err().contains("0.01 to 1000"));
    }
}

#[test]
fn a_board_with_no_title_takes_the_name_of_its_file() {
    for (title, name, expected) in [
        ("", "orders.v2.warren.json", "orders.v2"),
        ("Mine", "orders.json", "Mine"),
        ("", "What you pasted", ""),
        ("", "playground.warren.json", ""),
    ] {
        let Content::Document(document) = board(title).named_after(name) else { panic!("{name}") };
        assert_eq!(document.title(), expected);
    }
}
