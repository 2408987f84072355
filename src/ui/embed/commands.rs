//! Carries out `{warren: 1, id, command, ...}`, and answers `{warren: 1, id, result | error}`.

use js_sys::{JSON, Reflect};
use serde_json::{Value, json};
use wasm_bindgen::JsValue;

use super::VERSION;
use super::events::{emit_error, post};
use crate::state::host::{Command, Load};
use crate::state::lesson::LessonMsg;
use crate::state::opening::{Incoming, OpenMsg};
use crate::state::{AppState, Msg, Notice, Outcome, PlaybackMsg};
use crate::ui::files::fetching::content_of;
use crate::ui::store::{self, read, send};

fn json_of(value: &JsValue) -> Option<String> {
    JSON::stringify(value).ok()?.as_string()
}

pub async fn obey(request: &JsValue) {
    let id =
        Reflect::get(request, &"id".into()).ok().filter(|id| !id.is_undefined()).unwrap_or(JsValue::NULL);
    match carry_out(request).await {
        Ok(result) => post(&json!({ "warren": VERSION, "result": result }), Some(&id)),
        Err(cause) => {
            post(&json!({ "warren": VERSION, "error": cause }), Some(&id));
            emit_error(&cause);
        }
    }
}

async fn carry_out(request: &JsValue) -> Result<Value, String> {
    let command = Command::read(&json_of(request).ok_or("A command must be plain JSON.")?)?;
    // The reader may have begun a long seek or a rename, and the command is about where that ends.
    if !matches!(command, Command::Load(_)) {
        replayed().await;
    }
    match command {
        Command::GetState => return Ok(read(AppState::whole_state)),
        Command::Load(what) => load(*what).await?,
        Command::SetOptions(options) => {
            options.into_iter().for_each(|option| _ = send(Msg::SetOption(option)))
        }
        Command::Drive(msg) => accepted(send(*msg))?,
    }
    Ok(read(|state| json!(state.status())))
}

fn accepted(outcome: Outcome) -> Result<(), String> {
    match outcome {
        Outcome::Done => Ok(()),
        Outcome::Invalid(problem) => Err(problem.unplaced().to_string()),
        Outcome::Refused => Err("The playground did not do that, and says why in its frame.".into()),
    }
}

/// A replay that needs the reader to allow a program gets no further, and the host must not wait for that.
pub async fn replayed() {
    store::until(|state| !state.is_replaying() || state.unasked_program().is_some()).await;
}

/// It shows its own errors too.
pub async fn load(mut load: Load) -> Result<(), String> {
    open(&load).await.inspect_err(|cause| _ = send(Notice::error(cause)))?;
    if let Some(answers) = load.answers.take() {
        send(LessonMsg::Recall(answers));
    }
    if let Some(learner) = load.learner.take() {
        send(LessonMsg::Identify(learner));
    }
    if let Some(place) = load.place.take() {
        send(LessonMsg::Return(place));
    }
    replayed().await;
    match read(|state| load.shortfall(state)) {
        Some(cause) if load.is_exact() => return Err(cause),
        Some(cause) => emit_error(&cause),
        None => {}
    }
    load.playing.map(|playing| send(PlaybackMsg::SetPlaying(playing)));
    Ok(())
}

async fn open(load: &Load) -> Result<(), String> {
    send(OpenMsg::Begin);
    let content = content_of(load.reading.clone()?, load.progress.clone()).await?;
    let (origin, fragment, options) = (load.origin.clone(), load.fragment.clone(), load.options.clone());
    accepted(send(OpenMsg::Force(Box::new(Incoming { content, origin, fragment, options, notice: None }))))
}
