//! Hostile text stays text. The real interpreters run the programs against libraries that print each call.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use warren::convert::code::{Client, Project, highlight};
use warren::scenario::{NodeKind, Scenario};

use crate::folder::{Folder, output_of};
use crate::scenario;

/// Each would leave a literal or a comment of some language, and end the program or change the text.
pub const TEXTS: [&str; 4] = [
    r#"'); exit(7); //"); exit(7) # """ ''' \"#,
    "`${process.exit(7)}` {$argv[0]} $n {n} {exit(7)} $(exit 7) %s \\u0041 \\x41 \\' */ ?> <?php",
    "line\nexit(7)\r\n\t\"$argv\" '\0' \u{1b}[2J \u{7f} \u{85} \u{2028} \u{202e} \u{feff} \u{e0041}",
    "../é 名 🐇 <script>alert(7)</script> | [a](javascript:7) \\",
];

/// Puts `text` everywhere, each time behind a word that says where.
pub fn hostile(text: &str) -> Scenario {
    let at = |place: &str| format!("{place} {text}");
    let (exchange, queue) = (at("exchange"), at("queue"));
    scenario(&json!({
        "warren": 1,
        "title": text,
        "exchanges": [{"name": exchange, "type": "fanout"}],
        "queues": [{"name": queue}],
        "bindings": [{
            "source": exchange, "destination": queue, "routing_key": at("binding"),
            "arguments": {at("argument"): [at("item")]},
        }],
        "policies": [{"name": text, "pattern": "^$", "definition": {"dead-letter-exchange": text}}],
        "publishers": [{
            "name": text, "exchange": exchange, "routing_key": at("key"), "count": 1,
            "body": format!("{text}{{{{n}}}}{{{{{0}|{0}}}}}", option(text)),
            "properties": {"type": at("type"), "correlation_id": at("{{n}}"), "headers": {at("header"): at("value")}},
        }],
        "consumers": [{
            "name": at("consumer"), "queues": [queue], "work_ms": 0, "fail_matching": text, "restart_after_ms": 1,
            "forward": {"exchange": exchange, "routing_key": at("onward"), "body": at("forwarded")},
            "reply": at("reply"),
        }],
    }))
}

/// The text without what would end a choice.
pub fn option(text: &str) -> String {
    text.replace(['|', '}'], "")
}

fn strings_in(value: &Value, found: &mut BTreeSet<String>) {
    match value {
        Value::String(text) => _ = found.insert(text.clone()),
        Value::Array(items) => items.iter().for_each(|item| strings_in(item, found)),
        Value::Object(entries) => {
            found.extend(entries.keys().cloned());
            entries.values().for_each(|item| strings_in(item, found));
        }
        _ => {}
    }
}

fn install_fake(folder: &Folder) {
    match folder.client {
        Client::Pika => {
            folder.write("pika/__init__.py", include_str!("fakes/fake_pika.py"));
            folder.write(
                "pika/adapters/utils/connection_workflow.py",
                "AMQPConnectorException = ConnectionError",
            );
        }
        Client::PhpAmqplib => folder.write("vendor/autoload.php", include_str!("fakes/php-amqplib.php")),
        Client::Amqplib => {
            folder.write("node_modules/amqplib/package.json", r#"{"type": "module", "main": "index.js"}"#);
            folder.write("node_modules/amqplib/index.js", include_str!("fakes/amqplib.js"));
        }
    }
}

#[test]
fn hostile_text_reaches_the_library_unchanged() {
    for (text, client) in TEXTS.into_iter().flat_map(|text| Client::ALL.map(|client| (text, client))) {
        let folder = Folder::new("hostile", &hostile(text), client);
        install_fake(&folder);
        // The fakes deliver one harmless message, and then this one.
        folder.write("poison.txt", text);
        let publisher = output_of(&mut folder.program(&NodeKind::Publisher.named(&text.into())));
        let consumer = NodeKind::Consumer.named(&folder.scenario.consumers[0].name);
        let printed =
            publisher + &output_of(&mut folder.program(&consumer)) + &output_of(&mut folder.topology());
        let mut found = BTreeSet::new();
        for call in printed.lines().filter_map(|line| line.strip_prefix("CALL ")) {
            strings_in(&serde_json::from_str(call).unwrap(), &mut found);
        }
        let places = "exchange queue binding argument item key type 1 header value onward forwarded reply";
        let placed = places.split(' ').map(|place| format!("{place} {text}"));
        for expected in placed.chain([format!("{text}-1"), format!("{text}1{}", option(text))]) {
            assert!(found.contains(&expected), "{client:?} lost {expected:?} among {found:#?}");
        }
        assert!(found.iter().any(|call| call.ends_with("nack")), "{client:?} missed the poison {text:?}");
    }
}

#[test]
fn hostile_text_stays_out_of_names_commands_and_markup() {
    for (text, client) in TEXTS.into_iter().flat_map(|text| Client::ALL.map(|client| (text, client))) {
        for file in Project::new(&hostile(text), client).files() {
            let plain = |it: char| it.is_ascii_alphanumeric() || " _-.".contains(it);
            assert!(file.name.chars().all(plain) && file.name.matches('.').count() == 1, "{}", file.name);
            assert_eq!(
                highlight(&file.name, &file.text).iter().map(|run| run.1).collect::<String>(),
                file.text
            );
            match &*file.name {
                "run.sh" => {
                    assert!(
                        file.text
                            .lines()
                            .filter(|line| line.starts_with("start "))
                            .all(|it| it.chars().all(plain))
                    );
                }
                "README.md" => {
                    let html = |event| {
                        matches!(event, pulldown_cmark::Event::Html(_) | pulldown_cmark::Event::InlineHtml(_))
                    };
                    assert!(!pulldown_cmark::Parser::new(&file.text).any(html));
                    let mut rows = file.text.lines().filter(|line| line.starts_with("| `"));
                    assert!(
                        rows.all(|row| row.matches('|').count() == 3 && row.matches('`').count() % 2 == 0)
                    );
                }
                "policies.json" => {
                    assert_eq!(
                        serde_json::from_str::<Value>(&file.text).unwrap()["policies"][0]["name"],
                        text
                    );
                }
                _ => assert!(!file.text.contains(['\0', '\r', '\u{1b}', '\u{2028}', '\u{202e}', '\u{feff}'])),
            }
        }
    }
}
