//! What a person does in the side panel and the transport.

use serde_json::{Value, json};
use warren::present::forms::labels::Label;
use warren::present::forms::{self, Names, Subject};
use warren::scenario::{NodeKind, Scenario};
use warren::sim::{Action, Playground, Verb};
use warren::state::panels::PanelsMsg;
use warren::state::{AppState, Msg, Place, PlaybackMsg, TypingMsg};

/// `shop` → `jobs` → `ann`, with more settings for the two clients. Without any for `ann`, she is left out.
pub fn line(shop: Value, ann: Value) -> AppState {
    let with = |mut base: Value, more: &Value| {
        base.as_object_mut().unwrap().extend(more.as_object()?.clone());
        Some(base)
    };
    let scenario = json!({
        "warren": 1,
        "queues": [{"name": "jobs"}],
        "publishers": [with(json!({"name": "shop", "routing_key": "jobs"}), &shop)],
        "consumers": Vec::from_iter(with(json!({"name": "ann", "queues": ["jobs"]}), &ann)),
    });
    let mut state = AppState::default();
    state
        .apply(Msg::Open(Box::new(Playground::new(Scenario::read(&scenario.to_string()).unwrap()).unwrap())));
    state
}

pub fn queue(name: &str) -> Subject {
    Subject::Node(NodeKind::Queue.named(&name.into()))
}

pub fn consumer(name: &str) -> Subject {
    Subject::Node(NodeKind::Consumer.named(&name.into()))
}

pub fn enter(state: &mut AppState, subject: &Subject, label: &Label, text: &str) -> Place {
    let rows = forms::rows(&mut state.draft(), subject, &Names::default());
    let row = rows.into_iter().find(|row| row.of == label).unwrap();
    let place = Place::Setting(subject.clone(), row.key.clone());
    state.apply(TypingMsg::Enter { subject: subject.clone(), row, text: text.into() });
    place
}

pub fn finish_work(state: &mut AppState) {
    while state.is_replaying() {
        state.apply(PanelsMsg::Work);
    }
}

pub fn go_to(state: &mut AppState, ms: u64) {
    state.apply(PlaybackMsg::Seek(warren::broker::Millis(ms)));
    finish_work(state);
}

pub fn press(state: &mut AppState, verb: Verb, target: &str) {
    assert!(state.apply(PlaybackMsg::Act(Action::new(verb, target))).is_done());
}

pub fn notices(state: &AppState) -> Vec<&str> {
    state.notices.iter().map(|(_, notice)| &*notice.text).collect()
}
