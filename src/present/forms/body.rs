//! The line under a body editor. It only advises: a body is bytes, and any body publishes.

use serde_json::Value;

use crate::present::words::counted;

/// Above this, checking at each keystroke would be felt.
const LARGEST_CHECKED: usize = 200_000;

#[derive(Debug, PartialEq, Eq)]
pub struct BodyAdvice {
    pub text: String,
    pub is_warning: bool,
    /// It can be indented without harm. A placeholder outside quotes would be taken apart.
    pub can_format: bool,
}

impl BodyAdvice {
    pub fn on(body: &str) -> Self {
        let size = counted(body.len() as u64, "byte");
        let is_checked = body.len() <= LARGEST_CHECKED && body.trim_start().starts_with(['{', '[']);
        let outcome = is_checked.then(|| serde_json::from_str::<Value>(&with_placeholders_filled(body)));
        let text = match &outcome {
            None => format!("Text, {size}"),
            Some(Ok(_)) => format!("Valid JSON, {size}"),
            Some(Err(error)) => format!("Not valid JSON: {error}. It will be sent as it is."),
        };
        let can_format = is_checked && serde_json::from_str::<Value>(body).is_ok();
        Self { text, is_warning: matches!(outcome, Some(Err(_))), can_format }
    }
}

/// Puts digits in place of each `{{…}}`, so that it passes as a number or as text and columns stay true.
fn with_placeholders_filled(text: &str) -> String {
    let mut filled = String::new();
    let mut rest = text;
    while let Some((before, from)) = rest.find("{{").map(|at| rest.split_at(at)) {
        let Some(length) = from.find("}}").map(|end| end + 2) else { break };
        filled += before;
        filled += &"1".repeat(length);
        rest = &from[length..];
    }
    filled + rest
}
