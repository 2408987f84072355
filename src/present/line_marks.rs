//! The lines that stand out in the code editor.

use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum MarkKind {
    Waiting,
    Error,
    /// It caused the event that was chosen.
    Cause,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct LineMark {
    /// Counted from 1.
    pub line: u32,
    pub kind: MarkKind,
    /// An error's stands under the line, and any other's beside it.
    pub note: String,
}

/// Where a line of the text that a process began with stands in the text as it is now, if it is still there.
pub fn line_after_edit(before: &str, after: &str, line: u32) -> Option<u32> {
    let (old, new): (Vec<_>, Vec<_>) = (before.lines().collect(), after.lines().collect());
    let index = (line as usize).checked_sub(1)?;
    // An error about the end of the file may name the line after the last.
    let Some(text) = old.get(index) else { return (old == new).then_some(old.len() as u32) };
    let head = old.iter().zip(&new).take_while(|(old, new)| old == new).count();
    let tail =
        old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(|(old, new)| old == new).count();
    if index < head {
        return Some(line);
    } else if index >= old.len() - tail {
        return Some((index + new.len() - old.len()) as u32 + 1);
    }
    let alike =
        |lines: &[&str]| -> Vec<_> { (head..lines.len() - tail).filter(|&at| lines[at] == *text).collect() };
    match (&alike(&old)[..], &alike(&new)[..]) {
        ([_], [only]) => Some(*only as u32 + 1),
        _ => None,
    }
}
