//! Tells what a file, a link or a pasted text holds. Whatever is refused here has changed nothing.

use std::rc::Rc;

use crate::broker::Name;
use crate::convert::definitions::{looks_like_definitions, mistaken_for_definitions};
use crate::lesson::{Lesson, is_lesson};
use crate::present::files::title_of_file;
use crate::scenario::{Link, LinkError, Scenario, without_bom};
use crate::state::keeping::Document;

/// Something that can be opened.
#[derive(Clone, Debug, PartialEq)]
pub enum Content {
    Document(Document),
    /// A board, and the JSON of a run to replay on it.
    Moment(Rc<Scenario>, String),
    /// A built-in lesson comes with its `prose`. `progress` is that of an earlier result.
    Lesson {
        text: String,
        prose: Option<String>,
        progress: Option<String>,
    },
    /// The import dialog takes it from here.
    Definitions(DefinitionsFile),
    /// Why a link did not open. It is said over a blank board, so that no other scene is taken for the link's.
    BrokenLink(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DefinitionsFile {
    pub text: Name,
    pub title: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Reading {
    Ready(Content),
    /// The id of a lesson that has yet to be fetched.
    BuiltIn(String),
    /// The id of a board of the gallery, which has yet to be fetched.
    Example(String),
}

impl Content {
    pub fn board(scenario: Scenario) -> Self {
        Self::Document(Document::Playground(Rc::new(scenario)))
    }

    pub fn scenario(text: &str, run: Option<String>) -> Result<Self, String> {
        let scenario = Scenario::read(text).map_err(|problem| problem.to_string())?;
        Ok(match run {
            Some(run) => Self::Moment(Rc::new(scenario), run),
            None => Self::board(scenario),
        })
    }

    /// What has no title of its own takes the name of its file.
    pub fn named_after(self, file_name: &str) -> Self {
        match (self, title_of_file(file_name)) {
            (Self::Document(document), Some(title)) if document.title().trim().is_empty() => {
                Self::Document(document.titled(&title))
            }
            (Self::Definitions(file), title) => Self::Definitions(DefinitionsFile { title, ..file }),
            (content, _) => content,
        }
    }

    pub fn lesson(text: String, progress: Option<String>) -> Result<Self, String> {
        Lesson::read(&text).map_err(|problem| problem.to_string())?;
        Ok(Self::Lesson { text, prose: None, progress })
    }
}

impl Reading {
    /// A fragment, or a URL or other text that has one.
    pub fn of_link(link: &str) -> Result<Self, String> {
        match (Link::decode(link), named_by(link)) {
            (Ok(Link::Scenario { scenario, run }), _) => Content::scenario(&scenario, run).map(Self::Ready),
            (Ok(Link::Lesson(text)), _) => Content::lesson(text, None).map(Self::Ready),
            (Err(LinkError::NotALink), Some(named)) => Ok(named),
            (Err(error), _) => Err(error.to_string()),
        }
    }

    /// A scenario, a lesson, RabbitMQ definitions or a link.
    pub fn of_file(text: &str) -> Result<Self, String> {
        let is_json = without_bom(text).trim_start().starts_with(['{', '[']);
        if !is_json && (named_by(text).is_some() || Link::decode(text) != Err(LinkError::NotALink)) {
            Self::of_link(text)
        } else if is_lesson(text) {
            Content::lesson(text.into(), None).map(Self::Ready)
        } else if let Some(cause) = mistaken_for_definitions(text) {
            Err(cause)
        } else if looks_like_definitions(text) {
            Ok(Self::Ready(Content::Definitions(DefinitionsFile { text: text.into(), title: None })))
        } else {
            Content::scenario(text, None).map(Self::Ready)
        }
    }
}

/// They tell a pasted manifest or listing of a broker from any other YAML or list.
const RABBITMQ_WORDS: [&str; 4] = ["rabbitmq", "vhost", "durable", "routing_key"];

/// Whether pasted text is something to open, even if damaged. Any other text is none of Warren's business.
pub fn is_meant_to_open(pasted: &str) -> bool {
    if mistaken_for_definitions(pasted).is_some() && RABBITMQ_WORDS.iter().any(|word| pasted.contains(word)) {
        return true;
    }
    if without_bom(pasted).trim_start().starts_with('{') {
        let fields = ["\"warren", "\"publishers\"", "\"consumers\""];
        return fields.iter().any(|field| pasted.contains(field)) || looks_like_definitions(pasted);
    }
    let begins_link =
        |rest: &str| rest.split_once('.').is_some_and(|(version, _)| version.parse::<u8>().is_ok());
    named_by(pasted).is_some() || pasted.split("#w").skip(1).any(begins_link) || Link::decode(pasted).is_ok()
}

/// What `#lesson=ID` or `#example=ID` names.
fn named_by(link: &str) -> Option<Reading> {
    id_of("lesson", link).map(Reading::BuiltIn).or_else(|| id_of("example", link).map(Reading::Example))
}

/// The id in `#KIND=ID`, whatever an app has encoded or appended.
fn id_of(kind: &str, link: &str) -> Option<String> {
    let start = format!("#{kind}=");
    let is_in_id = |letter: &char| letter.is_ascii_alphanumeric() || "-_".contains(*letter);
    let id_in =
        |word: &str| Some(Link::unescaped(word).split_once(&start)?.1.chars().take_while(is_in_id).collect());
    link.split_whitespace()
        .flat_map(|word| word.split("%20"))
        .filter(|word| word.contains(kind))
        .find_map(id_in)
}

pub fn fragment_of_example(id: &str) -> String {
    format!("#example={id}")
}

pub fn fragment_of_lesson(id: &str) -> String {
    format!("#lesson={id}")
}
