//! What a key or name that RabbitMQ does not know was probably meant to be.

use super::stock::policy_keys;
use crate::broker::Argument;
use crate::scenario::NodeKind;

/// What people write for a key when they go by memory, in the form that [`plain`] gives.
const NICKNAMES: &[(&str, &str)] = &[
    ("ae", "alternateexchange"),
    ("alternativeexchange", "alternateexchange"),
    ("args", "arguments"),
    ("bindingkey", "routingkey"),
    ("deadletterkey", "deadletterroutingkey"),
    ("dlx", "deadletterexchange"),
    ("exchange", "source"),
    ("exchangetype", "type"),
    ("key", "routingkey"),
    ("maxbytes", "maxlengthbytes"),
    ("maxdeliveries", "deliverylimit"),
    ("maxlen", "maxlength"),
    ("policy", "policies"),
    ("queue", "destination"),
    ("ttl", "messagettl"),
    ("virtualhost", "vhost"),
];

/// Without case, punctuation or the `x-` prefix, which are what is most often wrong.
fn plain(word: &str) -> String {
    let word = word.chars().take(256).collect::<String>().to_lowercase();
    let word = word.strip_prefix("x-").or(word.strip_prefix("x_")).unwrap_or(&word);
    word.chars().filter(|it| it.is_alphanumeric()).collect()
}

/// The known word that `word` is a slip for. `None` if it is known itself, or close to none.
///
/// Unlike [`suggestion`](crate::scenario::suggestion), which helps with a word that is certainly wrong, this
/// judges words that may well be right, so it allows less.
pub fn slip_for<T: AsRef<str>>(word: &str, known: impl IntoIterator<Item = T>) -> Option<T> {
    let written = plain(word);
    let nickname = NICKNAMES.iter().find(|(nickname, _)| *nickname == written).map(|(_, full)| *full);
    let allowed = usize::from(written.len() >= 4) + usize::from(written.len() >= 14);
    let digits = |text: &str| text.matches(char::is_numeric).collect::<String>();
    let mut best = None;
    for candidate in known {
        if candidate.as_ref() == word {
            return None;
        }
        let other = plain(candidate.as_ref());
        if nickname != Some(&other) && other.len().abs_diff(written.len()) > allowed {
            continue;
        }
        let distance = if nickname == Some(&other) { 0 } else { strsim::osa_distance(&written, &other) };
        let is_best = best.as_ref().map_or(distance <= allowed, |(least, _)| distance < *least);
        // Numbered names are siblings, not slips.
        if is_best && digits(&other) == digits(&written) {
            best = Some((distance, candidate));
        }
    }
    best.map(|(_, candidate)| candidate)
}

/// The argument that a queue's or exchange's `key` is a slip for.
pub fn meant_argument(kind: NodeKind, key: &str) -> Option<Argument> {
    let fits =
        |argument: &&Argument| (**argument == Argument::AlternateExchange) == (kind == NodeKind::Exchange);
    Argument::parse(slip_for(key, Argument::ALL.iter().filter(fits).map(|argument| argument.name()))?)
}

pub fn meant_policy_key(key: &str) -> Option<&'static str> {
    slip_for(key, policy_keys())
}

/// ` Did you mean "a"?`, to follow a sentence, or nothing.
pub fn did_you_mean(meant: Option<impl AsRef<str>>) -> String {
    meant.map_or_else(String::new, |meant| format!(" Did you mean \"{}\"?", meant.as_ref()))
}
