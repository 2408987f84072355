//! Tables for a spreadsheet.

/// One line, with its line break.
pub fn line(cells: impl IntoIterator<Item = String>) -> String {
    cells.into_iter().collect::<Vec<_>>().join(",") + "\r\n"
}

/// A spreadsheet would take a name that begins like a formula for one.
pub fn text(words: &str) -> String {
    let guard = if words.trim_start().starts_with(['=', '+', '-', '@']) { "'" } else { "" };
    format!("\"{guard}{}\"", words.replace('"', "\"\""))
}

/// To two decimals at most. A figure that cannot be given is left empty.
pub fn number(value: Option<f64>) -> String {
    value.map(|value| ((value * 100.0).round() / 100.0).to_string()).unwrap_or_default()
}
