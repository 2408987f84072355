//! Counters and choices in what a publisher sends: `{{n}}` and `{{a|b|c}}`.

use crate::broker::Name;
use crate::broker::pack::{Pack, Unpack};

#[derive(Clone, Debug, PartialEq, Eq, Pack, Unpack)]
pub enum Piece {
    Text(Name),
    Counter,
    OneOf(Vec<Name>),
}

#[derive(Clone, Debug, PartialEq, Eq, Pack, Unpack)]
pub struct Template(pub Vec<Piece>);

impl Template {
    /// Braces around anything else are text.
    pub fn parse(text: &Name) -> Self {
        let mut pieces = Vec::new();
        let (mut taken, mut scanned) = (0, 0);
        while let Some(length) = text[scanned..].find("}}") {
            let (from, close) = (scanned, scanned + length);
            scanned = close + 2;
            let Some(open) = text[from..close].rfind("{{").map(|open| from + open) else { continue };
            let piece = match &text[open + 2..close] {
                "n" => Piece::Counter,
                inner if inner.contains('|') => Piece::OneOf(inner.split('|').map(Name::from).collect()),
                _ => continue,
            };
            pieces.extend([Piece::Text(text[taken..open].into()), piece]);
            taken = scanned;
        }
        pieces.push(Piece::Text(if taken == 0 { text.clone() } else { text[taken..].into() }));
        Self(pieces)
    }

    /// How many different texts one counter value can give.
    pub fn variants(&self) -> u32 {
        self.0.iter().fold(1, |product, piece| match piece {
            Piece::OneOf(options) => product.saturating_mul(options.len() as u32),
            _ => product,
        })
    }

    /// `choose(n)` picks one of `n` options.
    pub fn render(&self, counter: u64, choose: impl FnMut(u32) -> u32) -> Name {
        self.render_in(&mut String::new(), counter, choose)
    }

    /// The same, with a buffer that the caller can use again.
    pub fn render_in(&self, buffer: &mut String, counter: u64, mut choose: impl FnMut(u32) -> u32) -> Name {
        if let [Piece::Text(text)] = &self.0[..] {
            return text.clone();
        }
        buffer.clear();
        for piece in &self.0 {
            match piece {
                Piece::Text(part) => buffer.push_str(part),
                Piece::Counter => buffer.push_str(itoa::Buffer::new().format(counter)),
                Piece::OneOf(options) => buffer.push_str(&options[choose(options.len() as u32) as usize]),
            }
        }
        buffer.as_str().into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn render(text: &str) -> Name {
        Template::parse(&text.into()).render(7, |options| options - 1)
    }

    #[test]
    fn fills_counters_and_choices_even_against_json_braces() {
        assert_eq!(&*render(r#"{"a":{"n":{{n}}},"r":"{{eu|us}}"}"#), r#"{"a":{"n":7},"r":"us"}"#);
    }

    #[test]
    fn leaves_other_braces_alone() {
        assert_eq!(&*render("{{name}} }} {{ é"), "{{name}} }} {{ é");
    }
}
