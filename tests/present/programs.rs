//! Reading programs and their arguments as people bring them, and finding a line again after an edit.

use proptest::prelude::*;
use warren::present::line_marks::line_after_edit;
use warren::present::programs::{
    Role, join_arguments, program_in_file, program_in_paste, split_arguments, starter,
};
use warren::scenario::Language;

#[test]
fn arguments_are_split_as_a_shell_splits_them_but_never_expanded() {
    let split = |line| split_arguments(line).unwrap();
    assert_eq!(
        split(r#" "kern.*"  # 'a "b"' c\ d "" “A critical error” "C:\x""#),
        ["kern.*", "#", "a \"b\"", "c d", "", "A critical error", "C:\\x"]
    );
    assert_eq!(split(""), [""; 0]);
    assert_eq!(
        split_arguments("it's").unwrap_err(),
        "A quote is not closed. Add ' at its end, or put \\ before it."
    );
}

proptest! {
    #[test]
    fn joined_arguments_read_back_the_same(arguments in prop::collection::vec("[a \"'\\\\“”#]{0,5}", 0..4)) {
        prop_assert_eq!(split_arguments(&join_arguments(&arguments)).unwrap(), arguments);
    }
}

#[test]
fn each_starter_is_recognised_however_it_was_copied() {
    for (language, role) in Language::ALL.into_iter().flat_map(|it| [(it, Role::Sender), (it, Role::Worker)])
    {
        let clean = starter(language, role, None).source;
        let indented: String = clean.lines().map(|line| format!("\u{a0} {line}\n")).collect();
        let copies = [
            clean.to_string(),
            format!("\u{feff}{}", clean.replace('\n', "\r\n")),
            format!("```text\n{clean}```\n"),
            format!("\n\n{indented}"),
        ];
        for copy in copies {
            let program = program_in_paste(&copy).unwrap_or_else(|| panic!("not recognised: {copy}"));
            assert_eq!(
                (&*program.name, program.language, program.source),
                (role.word(), language, clean.clone())
            );
        }
    }
}

#[test]
fn text_about_code_is_not_a_program() {
    for text in [
        "",
        "import duties rose",
        "First, install it.\nimport pika",
        "pip install pika",
        "Use require('amqplib') here",
        "{\"source\": \"import pika\"}",
        "#!/bin/sh\nls",
        "# Notes\nThen:\nimport pika",
    ] {
        assert_eq!(program_in_paste(text), None, "{text}");
    }
}

#[test]
fn a_file_is_known_by_its_extension_or_else_by_its_text() {
    let read = |name, text| {
        program_in_file(name, text).map(|it| (it.name.to_string(), it.language, it.source.to_string()))
    };
    assert_eq!(
        read("new.task.PY", "\u{feff}x\r\ny\r"),
        Some(("new.task".into(), Language::Python, "x\ny\n".into()))
    );
    assert_eq!(read("send.php.txt", "x"), Some(("send".into(), Language::Php, "x".into())));
    assert_eq!(
        read("receive", "import pika\n"),
        Some(("receive".into(), Language::Python, "import pika\n".into()))
    );
    assert_eq!(read("notes.txt", "hello"), None);
    assert_eq!(read("board.json", "import pika"), None);
}

#[test]
fn a_starter_uses_a_queue_of_the_board_without_declaring_it() {
    let source = starter(Language::Php, Role::Worker, Some("it's \\ $x")).source;
    assert!(
        source.contains(r"basic_consume('it\'s \\ $x', ") && !source.contains("queue_declare"),
        "{source}"
    );
}

#[test]
fn a_line_is_followed_through_an_edit_unless_it_was_changed() {
    let lines = |after| [1, 2, 3, 4].map(|line| line_after_edit("a\nb\nc\nd\n", after, line));
    assert_eq!(lines("a\r\nb\r\nc\r\nd"), [Some(1), Some(2), Some(3), Some(4)]);
    assert_eq!(lines("new\na\nB\nc\nd\n"), [Some(2), None, Some(4), Some(5)]);
    assert_eq!(lines("a\nc\nb\nd\n"), [Some(1), Some(3), Some(2), Some(4)]);
    assert_eq!(lines("d\n"), [None, None, None, Some(1)]);
    assert_eq!(lines(""), [None; 4]);
}

#[test]
fn a_starter_says_that_its_work_marker_is_special() {
    for language in [Language::Python, Language::Php, Language::Javascript] {
        let worker = starter(language, Role::Worker, None);
        assert_eq!(worker.suggested_marker().as_ref(), Some(&worker.work_marker));
        let line = worker.source.lines().find(|line| line.contains(&*worker.work_marker)).unwrap();
        assert!(line.contains("tells Warren"), "{line}");
    }
}
