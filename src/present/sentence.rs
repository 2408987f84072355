//! Sentences in which names and keys stand out, and stay text whatever they contain.

use crate::broker::Name;

const MOST_NAMES: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    Plain,
    Name,
    Code,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Sentence(Vec<(Style, String)>);

/// Fills a template in order: `{}` is plain, `{name}` is a node and `{code}` is a key or value.
pub fn say(template: &str, values: &[&str]) -> Sentence {
    Sentence::default().and(template, values)
}

impl Sentence {
    /// Continues with another template.
    pub fn and(mut self, template: &str, values: &[&str]) -> Self {
        let mut values = values.iter();
        for (index, piece) in template.split('{').enumerate() {
            let (slot, rest) = piece.split_once('}').filter(|_| index > 0).unzip();
            if let Some(slot) = slot {
                let value = values.next().copied().unwrap_or_default();
                self.0.push(match slot {
                    "name" => (Style::Name, value.into()),
                    "code" => (Style::Code, if value.is_empty() { "\"\"" } else { value }.into()),
                    _ => (Style::Plain, value.into()),
                });
            }
            self.0.push((Style::Plain, rest.unwrap_or(piece).into()));
        }
        self.0.retain(|(_, text)| !text.is_empty());
        // Names keep their case; words such as "message 2" or "it" do not.
        if let Some((Style::Plain, text)) = self.0.first_mut()
            && let Some(initial) = text.get_mut(..1)
        {
            initial.make_ascii_uppercase();
        }
        self
    }

    /// Continues with a list of names. A long one ends in "and 17 more".
    pub fn and_names(self, names: &[&Name]) -> Self {
        let shown = if names.len() > MOST_NAMES { &names[..MOST_NAMES - 1] } else { names };
        let listed = self.and("{name}", &[&shown.iter().map(|name| &***name).collect::<Vec<_>>().join(", ")]);
        match names.len() - shown.len() {
            0 => listed,
            more => listed.and(" and {} more", &[&more.to_string()]),
        }
    }

    /// Continues with words that are already put together.
    pub fn then(mut self, more: Self) -> Self {
        self.0.extend(more.0);
        self
    }

    pub fn text(&self) -> String {
        self.0.iter().map(|(_, text)| text.as_str()).collect()
    }

    /// The pieces in order, each with how it is set.
    pub fn pieces(&self) -> &[(Style, String)] {
        &self.0
    }
}
