//! Tells a program from any other file or pasted text.

use crate::scenario::{Language, Program, without_bom};

/// By its extension or, if that says nothing (`worker.txt`, `worker`), as if it were pasted.
pub fn program_in_file(name: &str, text: &str) -> Option<Program> {
    let plain = name.strip_suffix(".txt").unwrap_or(name);
    let (stem, extension) = plain.rsplit_once('.').unwrap_or((plain, ""));
    let language = match &*extension.to_ascii_lowercase() {
        "py" => Language::Python,
        "php" => Language::Php,
        "js" | "mjs" | "cjs" => Language::Javascript,
        "" => return program_in_paste(text).map(|pasted| Program { name: stem.into(), ..pasted }),
        _ => return None,
    };
    Some(Program { name: stem.into(), language, source: with_line_feeds(text).into(), ..Program::default() })
}

/// It must begin as code does and name its client library, or else begin with `<?php` or `#!`.
pub fn program_in_paste(text: &str) -> Option<Program> {
    let source = dedented(unfenced(&with_line_feeds(text)));
    let publishes = source.contains("publish") || source.contains("sendToQueue");
    let program = Program { language: language_of(&source)?, source: source.into(), ..Program::default() };
    let name = match (program.seems_to_consume(), publishes) {
        (true, _) => "worker",
        (false, true) => "sender",
        (false, false) => "program",
    };
    Some(Program { name: name.into(), ..program })
}

/// A byte order mark before `<?php` would be printed, and one before `#!` is a syntax error.
fn with_line_feeds(text: &str) -> String {
    without_bom(text).replace("\r\n", "\n").replace('\r', "\n")
}

/// Code that is copied from Markdown or a chat often comes in its fence.
fn unfenced(text: &str) -> &str {
    let inside = text.trim().strip_prefix("```").and_then(|rest| rest.strip_suffix("```")?.split_once('\n'));
    inside.map_or(text, |(_, code)| code)
}

/// Web pages and slides indent a whole listing, often with no-break spaces, and Python refuses both.
fn dedented(text: &str) -> String {
    let indent = |line: &str| line.chars().take_while(|letter| matches!(letter, ' ' | '\u{a0}')).count();
    let lines = || text.lines().skip_while(|line| line.trim().is_empty());
    let common = lines().filter(|line| !line.trim().is_empty()).map(indent).min().unwrap_or(0);
    let moved = |line: &str| {
        [&" ".repeat(indent(line).saturating_sub(common)), line.trim_start_matches([' ', '\u{a0}']), "\n"]
            .concat()
    };
    lines().map(moved).collect()
}

fn language_of(source: &str) -> Option<Language> {
    let first = source.lines().next()?;
    if first.starts_with("<?php") {
        return Some(Language::Php);
    } else if first.starts_with("#!") {
        let named = [("python", Language::Python), ("php", Language::Php), ("node", Language::Javascript)];
        return named.into_iter().find(|(word, _)| first.contains(word)).map(|(_, language)| language);
    }
    let begins_with = |comment: &str, openers: &[&str]| {
        let opening = source.lines().find(|line| !line.trim().is_empty() && !line.starts_with(comment));
        opening.is_some_and(|line| openers.iter().any(|opener| line.starts_with(opener)))
    };
    let imports_pika = |line: &str| {
        let mut words = line.split([' ', ',', '.']);
        matches!(words.next(), Some("import" | "from")) && words.any(|word| word == "pika")
    };
    let loads_amqplib = |line: &str| {
        (line.contains("'amqplib") || line.contains("\"amqplib"))
            && (line.contains("require(") || line.contains("from "))
    };
    let javascript = ["const ", "let ", "var ", "import ", "require(", "'use ", "\"use ", "/*"];
    if begins_with("#", &["import ", "from ", "\"\"\"", "'''"]) && source.lines().any(imports_pika) {
        Some(Language::Python)
    } else if begins_with("//", &javascript) && source.lines().any(loads_amqplib) {
        Some(Language::Javascript)
    } else {
        None
    }
}
