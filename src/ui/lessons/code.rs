//! Code in a lesson: coloured, and wrapped only between its words.

use crate::convert::code::{Token, highlight};
use crate::ui::code::token_class;
use crate::ui::widgets::{El, el};

/// `language` is that of a Markdown fence, or the name of a client library.
pub fn block(language: &str, text: &str) -> El {
    let runs = match language {
        "python" | "py" | "pika" => highlight(".py", text),
        "" | "php" | "php-amqplib" | "javascript" | "js" | "amqplib" | "typescript" | "ts" | "json"
        | "java" | "go" | "csharp" => highlight("", text),
        _ => Vec::new(),
    };
    let rest = &text[runs.iter().map(|(_, run)| run.len()).sum()..];
    let runs = runs.into_iter().chain([(Token::Plain, rest)]);
    let mut lines = vec![Vec::new()];
    for (token, part) in runs.flat_map(|(token, run)| run.split_inclusive('\n').map(move |it| (token, it))) {
        lines.last_mut().into_iter().for_each(|line| line.push(run(token, part)));
        if part.ends_with('\n') {
            lines.push(Vec::new());
        }
    }
    let line = |(runs, text): (Vec<El>, &str)| {
        let indent = text.len() - text.trim_start().len();
        el("span", "line").attr("style", &format!("--indent:{indent}ch")).children(runs)
    };
    el("pre", "code")
        .attr("tabindex", "0")
        .attr("dir", "ltr")
        .attr("translate", "no")
        .children(lines.into_iter().zip(text.split('\n')).map(line))
}

/// A browser would break a line after the hyphen of `x-delay` or `->`, and not after a bracket.
fn run(token: Token, text: &str) -> El {
    text.split_inclusive([' ', '(']).fold(el("span", token_class(token)), |run, word| {
        let (whole, after) = word.split_at(word.trim_end().len());
        match whole.contains(['-', '/', '?']) {
            true => run.child(el("span", "whole").text(whole)).text(after),
            false => run.text(word),
        }
        .maybe(word.ends_with('(').then(|| el("wbr", "")))
    })
}
