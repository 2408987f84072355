//! The settings of publishers, consumers and programs.

use std::rc::Rc;

use super::form::{Control, Form};
use super::topology::{Names, exchange_field};
use super::{labels, plugins, retries};
use crate::broker::{DELAY_HEADER, Properties};
use crate::present::programs::{join_arguments, split_arguments};
use crate::scenario::{
    Confirms, Consumer, KeepOffset, Language, OnFailure, Program, Publisher, StreamOffset,
};

pub fn publisher(form: &mut Form, publisher: &mut Publisher, names: &Names) {
    exchange_field(form, labels::PUBLISHER_EXCHANGE, &mut publisher.exchange, names);
    form.field(labels::PUBLISHER_ROUTING_KEY, &mut publisher.routing_key);
    form.field(labels::PUBLISHER_BODY, &mut publisher.body);
    let mut headers = publisher.properties.headers.as_deref().cloned().unwrap_or_default();
    let delays = names.delayed_exchanges.contains(&publisher.exchange);
    if delays {
        plugins::delay(form, &mut headers);
    }

    form.field(labels::PUBLISHER_CONFIRMS, &mut publisher.confirms);
    match publisher.confirms {
        Confirms::Batch => form.field(labels::PUBLISHER_BATCH_SIZE, &mut publisher.batch_size),
        Confirms::Async => form.field(labels::PUBLISHER_WINDOW, &mut publisher.window),
        Confirms::Off | Confirms::Each => false,
    };
    form.field(labels::PROPERTY_DELIVERY_MODE, &mut publisher.properties.delivery_mode);
    form.field(labels::PUBLISHER_MANDATORY, &mut publisher.mandatory);
    form.field(labels::PUBLISHER_RETRY, &mut publisher.retry);
    if publisher.retry {
        form.field(labels::PUBLISHER_MAX_ATTEMPTS, &mut publisher.max_attempts);
    }
    form.field(labels::PUBLISHER_OUTBOX, &mut publisher.outbox);

    form.section(labels::RATE, publisher.count.is_some());
    form.field(labels::PUBLISHER_COUNT, &mut publisher.count);
    form.field(labels::PUBLISHER_EVERY_MS, &mut publisher.every_ms);
    form.field(labels::PUBLISHER_BURST, &mut publisher.burst);
    form.field(labels::PUBLISHER_START_MS, &mut publisher.start_ms);

    let has_row = |name: &str| delays && name == DELAY_HEADER;
    form.section(labels::HEADERS, headers.keys().any(|name| !has_row(name)));
    form.entries(labels::ADD_HEADER, &mut headers, has_row);
    publisher.properties.headers = (!headers.is_empty()).then(|| Rc::new(headers));
    properties(form, &mut publisher.properties);
}

fn properties(form: &mut Form, properties: &mut Properties) {
    let others = Properties { headers: None, delivery_mode: None, ..properties.clone() };
    form.section(labels::PROPERTIES, others != Properties::default());
    form.field(labels::PROPERTY_CONTENT_TYPE, &mut properties.content_type);
    form.field(labels::PROPERTY_PRIORITY, &mut properties.priority);
    form.field(labels::PROPERTY_EXPIRATION, &mut properties.expiration);
    form.field(labels::PROPERTY_MESSAGE_ID, &mut properties.message_id);
    form.field(labels::PROPERTY_CORRELATION_ID, &mut properties.correlation_id);
    form.field(labels::PROPERTY_REPLY_TO, &mut properties.reply_to);
    form.field(labels::PROPERTY_CONTENT_ENCODING, &mut properties.content_encoding);
    form.field(labels::PROPERTY_TIMESTAMP, &mut properties.timestamp);
    form.field(labels::PROPERTY_TYPE, &mut properties.kind);
    form.field(labels::PROPERTY_USER_ID, &mut properties.user_id);
    form.field(labels::PROPERTY_APP_ID, &mut properties.app_id);
    form.field(labels::PROPERTY_CLUSTER_ID, &mut properties.cluster_id);
}

/// Gives the delays that were entered for new retry queues, which are a change to the whole board.
pub fn consumer<'a>(form: &mut Form<'a>, consumer: &mut Consumer, names: &Names) -> Option<&'a str> {
    form.field(labels::CONSUMER_ACK, &mut consumer.ack);
    form.field(labels::CONSUMER_PREFETCH_COUNT, &mut consumer.prefetch);
    form.field(labels::CONSUMER_INSTANCES, &mut consumer.instances);
    form.field(labels::CONSUMER_WORK_MS, &mut consumer.work_ms);
    form.field(labels::CONSUMER_IDEMPOTENT, &mut consumer.idempotent);
    let has_start =
        consumer.stream_offset != StreamOffset::default() || consumer.keep_offset != KeepOffset::Never;
    let reads_a_stream = |consumer: &Consumer| consumer.queues.iter().any(|it| names.streams.contains(it));
    let read_one = reads_a_stream(consumer);
    if read_one || has_start {
        form.field(labels::CONSUMER_STREAM_OFFSET, &mut consumer.stream_offset);
        form.field(labels::CONSUMER_KEEP_OFFSET, &mut consumer.keep_offset);
    }
    queues(form, consumer, names);
    if !read_one && reads_a_stream(consumer) {
        consumer.suit_to_streams();
    }
    let delays = failures(form, consumer, names);

    form.section(labels::WORK, consumer.work_max_ms.is_some() || consumer.work_per_dot_ms > 0);
    form.field(labels::CONSUMER_WORK_MAX_MS, &mut consumer.work_max_ms);
    form.field(labels::CONSUMER_WORK_PER_DOT_MS, &mut consumer.work_per_dot_ms);

    form.section(labels::ONWARD, consumer.forward.is_some() || consumer.reply.is_some());
    if let Some(forward) = form.optional(labels::CONSUMER_FORWARD, &mut consumer.forward) {
        exchange_field(form, labels::FORWARD_EXCHANGE, &mut forward.exchange, names);
        form.field(labels::FORWARD_ROUTING_KEY, &mut forward.routing_key);
        form.field(labels::FORWARD_BODY, &mut forward.body);
        form.field(labels::FORWARD_CONFIRMS, &mut forward.confirms);
    }
    if let Some(body) = form.optional(labels::CONSUMER_REPLY, &mut consumer.reply) {
        form.field(labels::REPLY_BODY, body);
    }

    form.section(labels::SUBSCRIPTION, consumer.priority != 0 || consumer.exclusive);
    form.field(labels::CONSUMER_X_PRIORITY, &mut consumer.priority);
    form.field(labels::CONSUMER_EXCLUSIVE, &mut consumer.exclusive);
    delays
}

fn queues(form: &mut Form, consumer: &mut Consumer, names: &Names) {
    let added = form.row(labels::ADD_QUEUE, Control::Choice, String::new());
    let others = names.queues.iter().filter(|queue| !consumer.queues.contains(queue));
    let mut choices = vec![(String::new(), "Choose a queue…".into())];
    choices.extend(others.map(|queue| (queue.to_string(), queue.to_string())));
    form.among(choices);
    consumer.queues.extend(added.map(Into::into));
    consumer.queues.retain(|queue| {
        form.scope = queue.to_string();
        !form.removed(labels::DROP_QUEUE, queue)
    });
    form.scope.clear();
}

fn failures<'a>(form: &mut Form<'a>, consumer: &mut Consumer, names: &Names) -> Option<&'a str> {
    let by_count = consumer.fail_percent > 0 || consumer.fail_first_attempts > 0;
    form.section(
        labels::FAILURES,
        by_count || consumer.fail_matching.is_some() || consumer.fail_during.is_some() || consumer.retries(),
    );
    form.field(labels::CONSUMER_FAIL_PERCENT, &mut consumer.fail_percent);
    form.field(labels::CONSUMER_FAIL_FIRST_ATTEMPTS, &mut consumer.fail_first_attempts);
    form.field(labels::CONSUMER_FAIL_MATCHING, &mut consumer.fail_matching);
    let is_new = consumer.fail_during.is_none();
    if let Some(outage) = form.optional(labels::CONSUMER_FAIL_DURING, &mut consumer.fail_during) {
        if is_new {
            outage.until_ms = 5000;
        }
        form.field(labels::OUTAGE_FROM_MS, &mut outage.from_ms);
        form.field(labels::OUTAGE_UNTIL_MS, &mut outage.until_ms);
    }
    form.field(labels::CONSUMER_ON_FAILURE, &mut consumer.on_failure);
    if consumer.on_failure == OnFailure::Retry {
        retries::routes(form, &mut consumer.retry_routes, names);
    }
    form.field(labels::CONSUMER_RESTART_AFTER_MS, &mut consumer.restart_after_ms);
    form.row(labels::BUILD_RETRY_QUEUES, Control::Button, String::new())
}

/// Its source has the editor to itself.
pub fn program(form: &mut Form, program: &mut Program) {
    if let Some(word) = form.row(labels::PROGRAM_LANGUAGE, Control::Choice, program.language.word().into()) {
        program.language = Language::ALL.into_iter().find(|it| it.word() == word).unwrap_or(program.language);
    }
    if let Some(line) = form.row(labels::PROGRAM_ARGS, Control::Text, join_arguments(&program.args)) {
        form.check(
            split_arguments(line).map(|args| program.args = args.into_iter().map(Into::into).collect()),
        );
    }
    form.field(labels::PROGRAM_WORK_MARKER, &mut program.work_marker);
}
