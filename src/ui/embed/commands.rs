//! What a host page can ask: `{warren: 1, id, command, ...}`, answered by `{warren: 1, id, result | error}`.

use serde_json::Value;
use wasm_bindgen::JsValue;

use super::events::{json, post, status};
use super::{VERSION, emit_error, options};
use crate::scenario::{Problem, excerpt, read_json};
use crate::ui::startup::{self, Done, Opened};
use crate::ui::{lessons, store};

pub fn obey(data: &JsValue) {
    // Host pages send their frames all sorts of messages.
    if js_sys::Reflect::get(data, &"warren".into()).ok().is_none_or(|version| version.is_undefined()) {
        return;
    }
    let text = js_sys::JSON::stringify(data).ok().and_then(|text| text.as_string()).unwrap_or_default();
    let id = js_sys::Reflect::get(data, &"id".into()).and_then(|id| js_sys::JSON::stringify(&id));
    let id = id.ok().and_then(|id| id.as_string()).unwrap_or_else(|| "null".into());
    let request: Value = match read_json(&text) {
        Ok(request) => request,
        Err(problem) => return answer(&id, Err(problem.unplaced().to_string())),
    };
    if request["warren"] != VERSION {
        return answer(&id, Err("This playground speaks version 1 of the API.".into()));
    }
    let command = request["command"].as_str().unwrap_or_default();
    if command == "getState" {
        return answer(&id, Ok(whole_state()));
    }
    let done: Done = Box::new(move |outcome| answer(&id, outcome.map(|()| format!("{{{}}}", status()))));
    match command {
        "load" | "setState" => load(request, done),
        _ => done(drive(command, &request)),
    }
}

fn answer(id: &str, outcome: Result<String, String>) {
    match outcome {
        Ok(result) => post(&format!(r#""id":{id},"result":{result}"#)),
        Err(cause) => {
            post(&format!(r#""id":{id},"error":{}"#, json(&cause)));
            emit_error(&cause);
        }
    }
}

fn drive(command: &str, request: &Value) -> Opened {
    match command {
        "play" => store::set_playing(true),
        "pause" => store::set_playing(false),
        "step" => store::step(),
        "reset" => store::reset(),
        "act" => {
            let refused = |problem: Problem| problem.unplaced().to_string();
            let action = read_json(&request["action"].to_string()).map_err(refused)?;
            store::with_playground(|playground| playground.act(action)).map_err(refused)?;
        }
        _ => return Err(format!("There is no command \"{}\".", excerpt(command))),
    }
    Ok(())
}

/// A string stands for itself, and any other value for its JSON.
fn text_of(value: &Value) -> Option<String> {
    match value {
        Value::Null => None,
        Value::String(text) => Some(text.clone()),
        _ => Some(value.to_string()),
    }
}

fn load(request: Value, done: Done) {
    let playing = request["playing"].as_bool();
    let done: Done = Box::new(move |opened: Opened| {
        match (&opened, playing) {
            (Err(cause), _) => store::fail(cause.clone()),
            (Ok(()), Some(playing)) => store::set_playing(playing),
            (Ok(()), None) => {}
        }
        done(opened);
    });
    // A lesson that ends puts back the mode it found, so it must end first.
    if !request["options"]["mode"].is_null() {
        lessons::close();
    }
    for (name, value) in request["options"].as_object().into_iter().flatten() {
        if let Err(cause) = options::apply(name, &text_of(value).unwrap_or_default()) {
            return done(Err(cause));
        }
    }
    let field = |name: &str| text_of(&request[name]);
    if let Some(scenario) = field("scenario") {
        done(startup::open_scenario(&scenario, field("run").as_deref()));
    } else if let Some(id) = request["lesson"].as_str() {
        startup::open_built_in(id.into(), field("progress"), done);
    } else if let Some(lesson) = field("lesson") {
        done(startup::open_lesson_text(&lesson, field("progress").as_deref()));
    } else if let Some(link) = field("link") {
        startup::open_link(&link, done);
    } else if let Some(text) = field("text") {
        startup::open_text(&text, done);
    } else if request["example"] == true {
        startup::open_fresh(store::first_visit());
        done(Ok(()));
    } else {
        // The element has no place of its own to show that it could not fetch its `src`.
        let nothing = "Say what to load: a scenario, a lesson, a link, the text of a file, or the example.";
        done(Err(field("failure").unwrap_or_else(|| nothing.into())));
    }
}

/// What `setState` takes to come back to this moment, and the board as it now stands.
fn whole_state() -> String {
    let ((start, run), board) = store::read(|state| (state.playground.moment(), state.scenario()));
    let (start, run, board) = (start.to_json(), json(&run), board.to_json());
    format!(r#"{{"scenario":{start},"run":{run},"board":{board},{}}}"#, status())
}
