//! A program's arguments as one line, quoted as in a shell.

/// Quotes and backslashes group and escape as they do in a shell. Nothing is expanded, so `#` and `*.critical`
/// stand for themselves. The error is a sentence for the person who typed.
pub fn split_arguments(line: &str) -> Result<Vec<String>, String> {
    let (mut arguments, mut word) = (Vec::new(), None::<String>);
    let (mut closer, mut letters) = (None, line.chars().peekable());
    while let Some(letter) = letters.next() {
        match (closer, letter) {
            (Some(end), _) if letter == end => closer = None,
            (None, '"' | '\'' | '“') => {
                // Slides and phones turn straight quotes into curly ones.
                closer = Some(if letter == '“' { '”' } else { letter });
                word.get_or_insert_default();
            }
            (None, _) if letter.is_whitespace() => arguments.extend(word.take()),
            (None | Some('"'), '\\') => {
                let escaped = letters.next_if(|next| closer.is_none() || matches!(next, '"' | '\\'));
                word.get_or_insert_default().push(escaped.unwrap_or('\\'));
            }
            _ => word.get_or_insert_default().push(letter),
        }
    }
    match closer {
        Some(end) => Err(format!("A quote is not closed. Add {end} at its end, or put \\ before it.")),
        None => Ok(arguments.into_iter().chain(word).collect()),
    }
}

/// The line that [`split_arguments`] reads back as these.
pub fn join_arguments(arguments: &[impl AsRef<str>]) -> String {
    let is_special = |letter: char| letter.is_whitespace() || "\"'“\\".contains(letter);
    let quoted = |argument: &str| match argument.is_empty() || argument.contains(is_special) {
        true => format!("\"{}\"", argument.replace('\\', "\\\\").replace('"', "\\\"")),
        false => argument.into(),
    };
    arguments.iter().map(|argument| quoted(argument.as_ref())).collect::<Vec<_>>().join(" ")
}
