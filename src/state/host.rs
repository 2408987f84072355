//! What a host page can ask and what it is answered: version 1 of the API that docs/embedding.md describes.

use serde::Serialize;
use serde_json::{Value, json};

use super::keeping::{Document, Kind, Origin};
use super::lesson::Place;
use super::opening::{Content, Reading};
use super::{AppState, LessonSource, Msg, Outcome, PageOption, PlaybackMsg, first_visit};
use crate::scenario::{Problem, excerpt, read_json, without_bom};
use crate::sim::{Action, Ledger, Run};

pub const VERSION: u64 = 1;

pub enum Command {
    Load(Box<Load>),
    GetState,
    SetOptions(Vec<PageOption>),
    Drive(Box<Msg>),
}

/// A `load` or a `setState`.
pub struct Load {
    /// The error is shown in the frame too, as that would otherwise stay blank.
    pub reading: Result<Reading, String>,
    pub origin: Origin,
    /// The address's fragment, if that names what is loaded.
    pub fragment: Option<String>,
    pub progress: Option<String>,
    pub answers: Option<String>,
    pub learner: Option<String>,
    pub place: Option<Box<Place>>,
    pub options: Vec<PageOption>,
    pub playing: Option<bool>,
    /// For a `setState`, which fails unless it comes to this `ledger` and `now_ms`.
    expected: Option<[Value; 2]>,
}

/// The fields that `ready`, `change` and every answer carry.
#[derive(Serialize)]
pub struct Status {
    pub ledger: Ledger,
    pub now_ms: u64,
    pub playing: bool,
}

pub enum HostMsg {
    /// Neither the mode nor a lesson limits it, and a refusal is for the host alone: [`Outcome::Invalid`].
    Act(Action),
    /// The frame's slide was hidden or shown again.
    ShowSlide(bool),
}

impl From<HostMsg> for Msg {
    fn from(msg: HostMsg) -> Self {
        Self::Host(msg)
    }
}

#[derive(Default)]
pub struct HostState {
    is_stopped_by_slide: bool,
}

fn unplaced(problem: Problem) -> String {
    problem.unplaced().to_string()
}

/// A string stands for itself, and any other value for its JSON.
fn text_of(value: &Value) -> Option<String> {
    match value {
        Value::Null => None,
        Value::String(text) => Some(text.clone()),
        _ => Some(value.to_string()),
    }
}

impl Command {
    /// Reads the JSON of a message: `{warren: 1, command, ...fields}`.
    pub fn read(text: &str) -> Result<Self, String> {
        let request: Value = read_json(text).map_err(unplaced)?;
        if request["warren"] != VERSION {
            return Err("This playground speaks version 1 of the API.".into());
        }
        let drive = |msg: PlaybackMsg| Self::Drive(Box::new(msg.into()));
        Ok(match request["command"].as_str().unwrap_or_default() {
            "load" => Self::Load(Box::new(Load::read(&request)?)),
            "setState" => Self::Load(Box::new(Load::read_state(&request)?)),
            "getState" => Self::GetState,
            "setOptions" => Self::SetOptions(options_in(&request)?),
            "play" => drive(PlaybackMsg::SetPlaying(true)),
            "pause" => drive(PlaybackMsg::SetPlaying(false)),
            "step" => drive(PlaybackMsg::Step),
            "reset" => drive(PlaybackMsg::Reset),
            "act" => {
                let action = read_json(&request["action"].to_string()).map_err(unplaced)?;
                Self::Drive(Box::new(HostMsg::Act(action).into()))
            }
            other => return Err(format!("There is no command \"{}\".", excerpt(other))),
        })
    }
}

fn options_in(request: &Value) -> Result<Vec<PageOption>, String> {
    let options = request["options"].as_object().into_iter().flatten();
    options.map(|(name, value)| PageOption::parse(name, &text_of(value).unwrap_or_default())).collect()
}

fn reading_of(request: &Value) -> Result<Reading, String> {
    let field = |name: &str| text_of(&request[name]);
    if let Some(draft) = field("draft") {
        Document::read(Kind::Draft, &draft).map(Content::Document).map(Reading::Ready).map_err(unplaced)
    } else if let Some(lesson) = field("lesson") {
        match without_bom(&lesson).trim_start().starts_with('{') {
            true => Content::lesson(lesson, field("progress")).map(Reading::Ready),
            false => Ok(Reading::BuiltIn(lesson)),
        }
    } else if let Some(scenario) = field("scenario") {
        Content::scenario(&scenario, field("run")).map(Reading::Ready)
    } else if let Some(link) = field("link") {
        Reading::of_link(&link)
    } else if let Some(text) = field("text") {
        Reading::of_file(&text)
    } else if let Some(id) = request["example"].as_str() {
        Ok(Reading::Example(id.into()))
    } else if request["example"] == true {
        Ok(Reading::Ready(Content::board(first_visit())))
    } else {
        // The element has no place of its own to show that it could not fetch its `src`.
        let nothing = "Say what to load: a scenario, a lesson, a link, the text of a file, or the example.";
        Err(field("failure").unwrap_or_else(|| nothing.into()))
    }
}

impl Load {
    pub(super) fn read(request: &Value) -> Result<Self, String> {
        let place = text_of(&request["place"]).map(|place| read_json(&place)).transpose();
        Ok(Self {
            reading: reading_of(request),
            origin: Origin::Fresh,
            fragment: None,
            progress: text_of(&request["progress"]),
            answers: text_of(&request["answers"]),
            learner: text_of(&request["learner"]),
            place: place.map_err(|problem| unplaced(problem.within("place")))?,
            options: options_in(request)?,
            playing: request["playing"].as_bool(),
            expected: None,
        })
    }

    /// A state whose run cannot be replayed is refused before it replaces anything.
    fn read_state(request: &Value) -> Result<Self, String> {
        let load = Self::read(request)?;
        if let Ok(Reading::Ready(Content::Moment(scenario, run))) = &load.reading {
            let vetted = read_json::<Run>(run).map_err(unplaced).and_then(|run| run.vet(scenario));
            vetted.map_err(|cause| {
                format!(
                    "The state was not restored, as {cause}. Load its board as a scenario to have that alone."
                )
            })?;
        }
        // A draft is opened to be written, at its first step.
        let expected = ["ledger", "now_ms"]
            .map(|name| if request["draft"].is_null() { request[name].clone() } else { Value::Null });
        Ok(Self { expected: Some(expected), ..load })
    }

    /// Whether a run that did not come back whole fails the command.
    pub fn is_exact(&self) -> bool {
        self.expected.is_some()
    }

    /// What did not come back, once all that can be restored has been.
    pub fn shortfall(&self, state: &AppState) -> Option<String> {
        state.run_shortfall().or_else(|| {
            let ([ledger, now_ms], status) = (self.expected.as_ref()?, json!(state.status()));
            // A later version may count more things, so only those in the state are compared.
            let counts_agree = ledger
                .as_object()
                .into_iter()
                .flatten()
                .all(|(name, count)| status["ledger"][name] == *count);
            let is_whole = counts_agree && (now_ms.is_null() || *now_ms == status["now_ms"]);
            let what = if state.lesson.is_some() {
                "The lesson is open with its progress"
            } else {
                "The board is open"
            };
            (!is_whole).then(|| format!("{what}, but its run could not be brought back to the same moment."))
        })
    }
}

impl AppState {
    pub(super) fn apply_host(&mut self, msg: HostMsg) -> Outcome {
        match msg {
            HostMsg::Act(action) => {
                return self.playground_mut().act(action).map_or_else(Outcome::Invalid, |()| Outcome::Done);
            }
            HostMsg::ShowSlide(false) => {
                self.host.is_stopped_by_slide |= self.playing;
                self.set_playing(false);
            }
            HostMsg::ShowSlide(true) => self.playing |= std::mem::take(&mut self.host.is_stopped_by_slide),
        }
        Outcome::Done
    }

    pub fn status(&self) -> Status {
        Status { ledger: self.world().ledger(), now_ms: self.timeline().now().0, playing: self.playing }
    }

    /// The answer to `getState`: what `setState` takes to come back to this moment, and the board.
    pub fn whole_state(&self) -> Value {
        let mut state = json!(self.status());
        let (start, run) = self.playground.moment();
        (state["scenario"], state["run"], state["board"]) =
            (json!(start), json!(run), json!(self.scenario()));
        match (self.lessons.draft(), &self.lesson, self.lesson_place()) {
            (Some(draft), ..) => state["draft"] = json!(draft.lesson),
            (_, Some(LessonSource::BuiltIn(lesson) | LessonSource::Text(lesson)), Some(place)) => {
                (state["lesson"], state["progress"]) = (json!(lesson), json!(place.progress));
                state["place"] = json!(place);
            }
            _ => {}
        }
        state
    }
}
