//! Sentences for what real programs do.

use super::errors::explain_error;
use super::{Line, Tone, describe};
use crate::broker::{Millis, TRANSIENT_SHARED_QUEUES};
use crate::present::programs::{at_line, code_at, why_stopped};
use crate::present::sentence::{Sentence, say};
use crate::scenario::FaultKind;
use crate::sim::{Casualty, Ending, Event, EventKind, News, ProgramState, Timeline};

/// Whether the client is a real program, in the page or on a socket, of which only the frames and output are known.
pub fn is_real(timeline: &Timeline, client: &str) -> bool {
    let scenario = timeline.world().scenario();
    let is_simulated = scenario.publisher(client).is_some() || scenario.consumer_behind(client).is_some();
    scenario.program(client).is_some()
        || (timeline.horizon().is_some() && !client.is_empty() && !is_simulated)
}

/// Whether a real program had a work marker at the time. Otherwise only its acks tell of its work.
pub fn has_marker(timeline: &Timeline, client: &str, at: Millis) -> bool {
    timeline.horizon().is_none()
        && code_at(timeline, client, at).is_some_and(|code| !code.work_marker.is_empty())
}

/// [`describe`], claiming nothing about the inside of a real program.
pub fn describe_in(timeline: &Timeline, event: &Event, it: &str) -> Line {
    let line = describe(event, it);
    Line { sentence: of_real_program(timeline, event, it).unwrap_or(line.sentence), ..line }
}

fn of_real_program(timeline: &Timeline, event: &Event, it: &str) -> Option<Sentence> {
    use EventKind::{Committed, Fault, Outside, Sent, Skipped, Vanished, Worked};
    let (Committed { client, .. }
    | Sent { client, .. }
    | Worked { client, .. }
    | Skipped { client }
    | Vanished { client, .. }
    | Outside { client, .. }
    | Fault { target: client, .. }) = &event.kind
    else {
        return None;
    };
    is_real(timeline, client).then_some(())?;
    let template = match (&event.kind, has_marker(timeline, client, event.at)) {
        (Committed { .. }, _) => "{name} began to publish {}.",
        (Sent { attempt: 2.., .. }, _) => "{name} published {} again, with the same message_id.",
        (Worked { times: ..=1, .. }, true) => "{name} printed its work marker, so {} is done.",
        (Worked { .. }, true) => "{name} printed its work marker for {} once more: a duplicate.",
        (Worked { times: ..=1, .. }, false) => {
            "{name} acked {}, or took it with automatic acks, so it counts as done."
        }
        (Worked { .. }, false) => {
            "{name} acked {} once more, or took it with automatic acks, so it counts as duplicated."
        }
        (Skipped { .. }, _) => {
            "{name} acked {} without printing its work marker again, so it skipped the repeat."
        }
        (Vanished { what: Casualty::Held { worked: false }, .. }, true) => {
            "{name} was holding {}, and had not printed its work marker."
        }
        (Vanished { what: Casualty::Held { .. }, .. }, false) => {
            "{name} was holding {}, and had not acked it."
        }
        (Outside { news: News::Subscribed { queue, no_ack: true }, .. }, true) => {
            let template = "{name} consumes from {name} with automatic acks, so the queue forgets each message as it sends it.";
            return Some(say(template, &[client, queue]));
        }
        (Fault { kind: FaultKind::ConsumerCrash | FaultKind::PublisherCrash, .. }, _) => {
            return Some(say(
                "{name} crashed{}.",
                &[client, &at_line(event.cause.as_ref().map(|cause| cause.line))],
            ));
        }
        _ => return None,
    };
    Some(say(template, &[client, it]))
}

fn finished(client: &str, state: &ProgramState) -> Sentence {
    let at = at_line(state.line());
    match state {
        ProgramState::Exited { error: Some(error), .. }
            if error.message.contains(TRANSIENT_SHARED_QUEUES) =>
        {
            say("{name} failed{}. {}", &[client, &at, explain_error(&error.message)])
        }
        ProgramState::Exited { error: Some(error), .. } => {
            let message = error.message.lines().next().unwrap_or_default();
            say("{name} failed{}: {code}", &[client, &at, &message[..message.floor_char_boundary(200)]])
        }
        ProgramState::Exited { code, .. } => say("{name} exited with code {}.", &[client, &code.to_string()]),
        ProgramState::Stopped { why, detail, .. } => {
            say("{name} was stopped{}. {}", &[client, &at, &why_stopped(*why, detail.as_deref(), None)])
        }
        _ => say("{name} ended{}.", &[client, &at]),
    }
}

pub fn classify(news: &News) -> (Tone, &'static str) {
    match news {
        News::Started => (Tone::Plain, "started"),
        News::Finished(ProgramState::Exited { code: 0, .. }) => (Tone::Plain, "exited"),
        News::Finished(ProgramState::Exited { .. }) => (Tone::Bad, "failed"),
        News::Finished(_) => (Tone::Bad, "stopped"),
        News::Connected => (Tone::Plain, "connected"),
        News::Declared(_) => (Tone::Plain, "declared"),
        News::Bound { .. } => (Tone::Plain, "bound"),
        News::Subscribed { .. } => (Tone::Plain, "consuming"),
        News::Blocked(true) => (Tone::Warn, "blocked"),
        News::Blocked(false) => (Tone::Good, "unblocked"),
        News::Ended(Ending::Closed) => (Tone::Detail, "closed"),
        News::Ended(Ending::Dropped(_) | Ending::BrokerStopped) => (Tone::Warn, "disconnected"),
        News::Ended(Ending::Cut) => (Tone::Bad, "fault"),
        News::Ended(Ending::Refused(_)) => (Tone::Bad, "connection error"),
    }
}

pub fn sentence(client: &str, news: &News) -> Sentence {
    let by = |template| say(template, &[client]);
    match news {
        News::Started => by("{name} started."),
        News::Finished(state) => finished(client, state),
        News::Connected => by("{name} connected."),
        News::Declared(node) => {
            say("{name} declared the {} {name}.", &[client, node.kind.word(), &node.name])
        }
        News::Bound { source, destination, routing_key } => {
            let bound = say("{name} bound {name} to {name}", &[client, &destination.name, source]);
            if routing_key.is_empty() {
                bound.and(".", &[])
            } else {
                bound.and(" with {code}.", &[routing_key])
            }
        }
        News::Subscribed { queue, no_ack: false } => say("{name} consumes from {name}.", &[client, queue]),
        News::Subscribed { queue, no_ack: true } => say(
            "{name} consumes from {name} with automatic acks, so a message counts as done once it is sent.",
            &[client, queue],
        ),
        News::Blocked(true) => {
            by("The broker is low on memory, so it has stopped reading what {name} publishes.")
        }
        News::Blocked(false) => by("{name} may publish again."),
        News::Ended(Ending::Closed) => by("{name} closed its connection."),
        News::Ended(Ending::Dropped(None)) => by("{name} went away without closing its connection."),
        News::Ended(Ending::Dropped(Some(cause))) => {
            say("The broker hung up on {name} because {}.", &[client, cause])
        }
        News::Ended(Ending::Cut) => by("{name}’s connection was cut."),
        News::Ended(Ending::Refused(close)) if close.reply_text.contains(TRANSIENT_SHARED_QUEUES) => {
            say("{name} got error 541. {}", &[client, explain_error(&close.reply_text)])
        }
        News::Ended(Ending::Refused(close)) => {
            say("The broker closed {name}’s connection: {code}.", &[client, &close.reply_text])
        }
        News::Ended(Ending::BrokerStopped) => by("{name} lost its connection as the broker stopped."),
    }
}
