//! Keeps broker addresses and credentials out of everything that an import produces.
//!
//! A secret is replaced by a mark, together with the rest of its text. Equal secrets get equal marks and others
//! get different ones, so the board routes as the broker does.

use std::collections::BTreeMap;

use crate::broker::{FieldValue, Name};

/// Endings of a key whose value is a secret, once its case and punctuation are dropped.
const SECRET_KEYS: &[&str] = &[
    "accesskey",
    "accountkey",
    "apikey",
    "authorization",
    "connectionstring",
    "credential",
    "credentials",
    "encryptionkey",
    "passphrase",
    "passwd",
    "password",
    "passwordhash",
    "privatekey",
    "pwd",
    "secret",
    "secretkey",
    "secrets",
    "signature",
    "signingkey",
    "token",
];
/// These count only as whole words: `db.pass`, but not `bypass`.
const SECRET_WORDS: &[&str] = &["auth", "cookie", "dsn", "pass"];
/// These count only in a URL's query.
const SECRET_PARAMETERS: &[&str] = &["code", "key", "sig"];
/// How bearer tokens, PEM keys and JSON web tokens begin.
const SECRET_OPENINGS: &[&str] = &["Bearer ", "-----BEGIN ", "eyJhbGci", "eyJ0eXAi"];

/// What RabbitMQ does with a text decides how readily it is taken for a secret.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// Messages are routed by it, so only plain evidence removes it.
    Routing,
    /// RabbitMQ only stores it.
    Remark,
}

#[derive(Default)]
pub struct Secrets {
    numbers: BTreeMap<String, usize>,
}

impl Secrets {
    /// A name, key or pattern without any secret that it holds.
    pub fn clean(&mut self, text: &str) -> Name {
        find_uri(text, |uri| uri.is_secret(Role::Routing))
            .map_or_else(|| text.into(), |start| self.cut(text, start))
    }

    /// An argument's value with its secret removed. `None` if it has none. Lists and tables are not searched.
    pub fn remove_from_value(&mut self, key: &str, value: &FieldValue, role: Role) -> Option<Name> {
        let is_blank = matches!(value, FieldValue::Void | FieldValue::Bool(_)) || *value == "".into();
        if is_secret_key(key) && !is_blank && !value.as_text().is_some_and(|text| is_marked(text)) {
            return Some(self.cut(&serde_json::to_string(value).unwrap_or_default(), 0));
        }
        let text = value.as_text()?;
        let is_hook = ["hook", "callback"].iter().any(|word| key.to_ascii_lowercase().contains(word));
        let is_credential = SECRET_OPENINGS.iter().any(|opening| text.contains(opening))
            || (role == Role::Remark && assigned_keys(text).any(is_secret_key));
        let start = if is_credential { 0 } else { find_uri(text, |uri| is_hook || uri.is_secret(role))? };
        Some(self.cut(text, start))
    }

    fn cut(&mut self, text: &str, start: usize) -> Name {
        let (kept, secret) = text.split_at(start);
        let next = self.numbers.len() + 1;
        match *self.numbers.entry(secret.into()).or_insert(next) {
            1 => format!("{kept}(removed)").into(),
            number => format!("{kept}(removed {number})").into(),
        }
    }
}

/// Whether a secret was removed from the text.
pub fn is_marked(text: &str) -> bool {
    text.split("(removed").skip(1).any(|rest| {
        rest.strip_prefix(' ')
            .unwrap_or(rest)
            .trim_start_matches(|it: char| it.is_ascii_digit())
            .starts_with(')')
    })
}

fn is_secret_key(key: &str) -> bool {
    let key = key.to_ascii_lowercase();
    let words = || key.split(|it: char| !it.is_ascii_alphabetic()).filter(|word| !word.is_empty());
    let letters: String = words().collect();
    SECRET_KEYS.iter().any(|ending| letters.ends_with(ending))
        || words().next_back().is_some_and(|word| SECRET_WORDS.contains(&word))
}

/// The `a` and `b` of `a=1&b=2`, as in a query or a connection string.
fn assigned_keys(text: &str) -> impl Iterator<Item = &str> {
    text.split(['?', '#', '&', ';', ',', ' ']).filter_map(|pair| Some(pair.split_once('=')?.0))
}

/// Where the first URI starts for which `wanted` holds.
fn find_uri(text: &str, wanted: impl Fn(&Uri) -> bool) -> Option<usize> {
    let mut parts = text.split("://");
    let (mut before, mut offset) = (parts.next()?, 0);
    for rest in parts {
        let start = before.trim_end_matches(|it: char| it.is_ascii_alphanumeric() || it == '+').len();
        if wanted(&Uri { scheme: &before[start..], rest }) {
            return Some(offset + start);
        }
        offset += before.len() + "://".len();
        before = rest;
    }
    None
}

struct Uri<'a> {
    scheme: &'a str,
    /// All the text up to the next URI, since a password may hold a space.
    rest: &'a str,
}

impl Uri<'_> {
    fn is_secret(&self, role: Role) -> bool {
        let address = self.rest.split(char::is_whitespace).next().unwrap_or_default();
        let (authority, path) = address.split_at(address.find(['/', '?', '#']).unwrap_or(address.len()));
        // A password with a slash or a space in it looks like a port that is no number.
        let has_odd_port = !authority.starts_with('[')
            && authority.split_once(':').is_some_and(|(_, port)| port.parse::<u16>().is_err());
        let has_user = authority.contains('@') || (has_odd_port && self.rest.contains('@'));
        let is_signed = assigned_keys(path)
            .any(|key| is_secret_key(key) || SECRET_PARAMETERS.contains(&&*key.to_ascii_lowercase()));
        let names_hook = address.to_ascii_lowercase().contains("hook");
        let has_token = path.split(['/', '?', '&', '=', '.', ':']).any(looks_random);
        let is_webhook = match role {
            Role::Routing => (authority.starts_with("hooks.") && path.len() > 1) || (names_hook && has_token),
            Role::Remark => names_hook || has_token,
        };
        self.scheme.to_ascii_lowercase().contains("amqp") || has_user || is_signed || is_webhook
    }
}

/// Words are short, and do not keep changing between letters and digits.
fn looks_random(segment: &str) -> bool {
    let changes = segment.as_bytes().windows(2).filter(|it| it[0].is_ascii_digit() != it[1].is_ascii_digit());
    (segment.len() >= 16 && changes.count() >= 4) || segment.split(['-', '_']).any(|run| run.len() >= 24)
}
