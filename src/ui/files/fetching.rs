//! Fetches whatever is wanted, from the site or the browser's storage, and offers it to the state.

use serde::Deserialize;
use wasm_bindgen_futures::spawn_local;

use super::save;
use crate::lesson::is_lesson;
use crate::present::gallery::{self, Example};
use crate::scenario::{excerpt, read_json};
use crate::state::keeping::{Document, Key, Kind, Origin};
use crate::state::opening::{Content, Incoming, OpenMsg, Reading, Wanted, fragment_of_example};
use crate::state::programs::ProgramMsg;
use crate::state::welcome::own_code;
use crate::state::{Dialog, Effect, Notice, Outcome, blank, first_visit, ways_to_open};
use crate::ui::browser::site_file;
use crate::ui::browser::storage::library;
use crate::ui::store::{read, send};

/// It shows its own errors.
pub fn open(wanted: Wanted) {
    spawn_local(async move {
        let source = match &wanted {
            Wanted::Text { name, .. } => format!("{name} cannot be opened: "),
            _ => String::new(),
        };
        // A draft that was saved as a file need not be a valid lesson.
        let draft = match &wanted {
            Wanted::Text { text, .. } if !is_framed() && is_lesson(text) => Some(text.clone()),
            _ => None,
        };
        let file = match &wanted {
            Wanted::Text { name, text } => Some((name.clone(), text.clone())),
            _ => None,
        };
        let shows_code = matches!(wanted, Wanted::OwnCode) && read(|state| !state.options.compact);
        if let Err(cause) = offer(fetch(wanted)).await {
            let notice = Notice::error(source + &cause);
            send(match draft.filter(|text| Document::read(Kind::Draft, text).is_ok()) {
                Some(text) => notice.button("Open it in the editor", Effect::Open(Wanted::Draft(text))),
                None => file.and_then(|(name, text)| ways_to_open(&name, &text)).unwrap_or(notice),
            });
        } else if shows_code
            && let Some(name) = read(|state| Some(state.scenario().programs.first()?.name.clone()))
        {
            send(ProgramMsg::Open(name));
        }
    });
}

/// Opens what the future gives, unless something else was chosen while it loaded.
pub async fn offer(fetching: impl Future<Output = Result<Incoming, String>>) -> Result<(), String> {
    let choice = || read(|state| (state.opening.begun, state.keeping.serial()));
    send(OpenMsg::Begin);
    save();
    let chosen = choice();
    let incoming = fetching.await;
    if choice() != chosen {
        return Ok(());
    }
    save();
    match send(OpenMsg::Offer(Box::new(incoming?))) {
        Outcome::Invalid(problem) => Err(problem.to_string()),
        Outcome::Done | Outcome::Refused => Ok(()),
    }
}

async fn fetch(wanted: Wanted) -> Result<Incoming, String> {
    Ok(match wanted {
        Wanted::Blank => Content::board(blank()).into(),
        Wanted::Example => Content::board(first_visit()).into(),
        Wanted::OwnCode => Content::board(own_code()).into(),
        Wanted::Latest => latest(),
        Wanted::Saved(key) => saved(&library().find(&key).unwrap_or(key))?,
        Wanted::Lesson(id) => content_of(Reading::BuiltIn(id), None).await?.into(),
        Wanted::Gallery(id) => Incoming {
            fragment: (!is_framed()).then(|| fragment_of_example(&id)),
            ..content_of(Reading::Example(id), None).await?.into()
        },
        Wanted::Draft(text) => {
            brought(Document::read(Kind::Draft, &text).map_err(|problem| problem.to_string())?)
        }
        Wanted::Text { name, text } => {
            match content_of(Reading::of_file(&text)?, None).await?.named_after(&name) {
                Content::Document(document) => brought(document),
                content => content.into(),
            }
        }
        Wanted::Imported(scenario, tone, summary) => Incoming {
            notice: Some(Notice::new(tone, summary).button("Review", Dialog::Review)),
            ..brought(Document::Playground(scenario))
        },
    })
}

fn is_framed() -> bool {
    read(|state| state.options.framed)
}

/// It is saved at once, unless the very same has been saved before. A frame saves nothing, and the file remains.
fn brought(document: Document) -> Incoming {
    let origin = match is_framed() {
        true => Origin::Fresh,
        false => library().find_same(&document).map_or(Origin::Brought, origin_of),
    };
    Incoming { origin, ..Content::Document(document).into() }
}

fn origin_of(key: Key) -> Origin {
    let attachments = library().attachments(&key);
    Origin::Saved(key, attachments)
}

pub fn saved(key: &Key) -> Result<Incoming, String> {
    let document = library().read(key).map_err(|problem| {
        format!("A saved {} cannot be opened, and is left as it is: {problem}", key.kind.noun())
    })?;
    Ok(Incoming { origin: origin_of(key.clone()), ..Content::Document(document).into() })
}

/// The playground that was opened last, or else the example.
pub fn latest() -> Incoming {
    let example = || Incoming::from(Content::board(first_visit()));
    let last = if is_framed() { None } else { library().last_opened() };
    match last.as_ref().map(saved) {
        Some(Ok(incoming)) => incoming,
        Some(Err(cause)) => Incoming { notice: Some(Notice::error(cause).sticky()), ..example() },
        None => example(),
    }
}

#[derive(Deserialize)]
struct Listed {
    id: String,
}

pub async fn examples() -> Result<Vec<Example>, String> {
    read_json(&site_file("examples/index.json").await?).map_err(|_| "The list of examples is damaged.".into())
}

/// The download starts at once.
pub fn example_text(id: &str) -> impl Future<Output = Result<String, String>> + use<> {
    site_file(&format!("examples/{id}.json"))
}

/// Fetches an example, or a built-in lesson that starts from `progress` if there is any. Anything else is at hand.
pub async fn content_of(reading: Reading, progress: Option<String>) -> Result<Content, String> {
    let id = match reading {
        Reading::Ready(content) => return Ok(content),
        Reading::BuiltIn(id) => id,
        Reading::Example(id) => {
            gallery::require(&examples().await?, &id)?;
            return Content::scenario(&example_text(&id).await?, None);
        }
    };
    let index: Vec<Listed> =
        read_json(&site_file("lessons/index.json").await?).map_err(|problem| problem.to_string())?;
    if !index.iter().any(|lesson| lesson.id == id) {
        return Err(format!("There is no built-in lesson called \"{}\".", excerpt(&id)));
    }
    let text = site_file(&format!("lessons/{id}.json"));
    let prose = site_file(&format!("lessons/{id}.prose.json"));
    Ok(Content::Lesson { text: text.await?, prose: Some(prose.await?), progress })
}
