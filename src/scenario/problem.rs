//! What is wrong with a document, and where.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Problem {
    /// The field, such as `consumers[0].ack`. Empty for the document as a whole.
    pub path: String,
    /// Line and column, from 1, when the document came as text.
    pub place: Option<(usize, usize)>,
    pub cause: String,
}

impl Problem {
    pub fn new(path: impl Into<String>, cause: impl Into<String>) -> Self {
        Self { path: path.into(), place: None, cause: cause.into() }
    }

    /// The same problem, for a document that stands in a field of a larger one.
    pub fn within(mut self, field: &str) -> Self {
        let dot = if self.path.is_empty() || self.path.starts_with('[') { "" } else { "." };
        self.path = format!("{field}{dot}{}", self.path);
        self
    }

    /// Without line and column, for a value that nobody saw as text.
    pub fn unplaced(self) -> Self {
        Self { place: None, ..self }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.path.is_empty() {
            write!(out, "{}: ", self.path)?;
        }
        out.write_str(&self.cause)?;
        match self.place {
            Some((line, column)) => write!(out, " (line {line}, column {column})"),
            None => Ok(()),
        }
    }
}

impl std::error::Error for Problem {}
