//! The settings of publishers and consumers.

use std::rc::Rc;

use super::form::{Control, Form};
use super::topology::{Names, exchange_field};
use crate::broker::Properties;
use crate::scenario::{Confirms, Consumer, Publisher};

pub fn publisher(form: &mut Form, publisher: &mut Publisher, names: &Names) {
    exchange_field(form, "publisher.exchange", &mut publisher.exchange, names);
    form.field("publisher.routing_key", &mut publisher.routing_key);
    form.field("publisher.body", &mut publisher.body);

    form.field("publisher.confirms", &mut publisher.confirms);
    match publisher.confirms {
        Confirms::Batch => form.field("publisher.batch_size", &mut publisher.batch_size),
        Confirms::Async => form.field("publisher.window", &mut publisher.window),
        Confirms::Off | Confirms::Each => false,
    };
    form.field("property.delivery_mode", &mut publisher.properties.delivery_mode);
    form.field("publisher.mandatory", &mut publisher.mandatory);
    form.field("publisher.retry", &mut publisher.retry);
    if publisher.retry {
        form.field("publisher.max_attempts", &mut publisher.max_attempts);
    }
    form.field("publisher.outbox", &mut publisher.outbox);

    form.section("rate", publisher.count.is_some());
    form.field("publisher.count", &mut publisher.count);
    form.field("publisher.every_ms", &mut publisher.every_ms);
    form.field("publisher.burst", &mut publisher.burst);
    form.field("publisher.start_ms", &mut publisher.start_ms);

    properties(form, &mut publisher.properties);
}

fn properties(form: &mut Form, properties: &mut Properties) {
    let mut headers = properties.headers.as_deref().cloned().unwrap_or_default();
    form.section("headers", !headers.is_empty());
    form.entries("add_header", &mut headers, &|_| false);
    properties.headers = (!headers.is_empty()).then(|| Rc::new(headers));

    let others = Properties { headers: None, delivery_mode: None, ..properties.clone() };
    form.section("properties", others != Properties::default());
    form.field("property.content_type", &mut properties.content_type);
    form.field("property.priority", &mut properties.priority);
    form.field("property.expiration", &mut properties.expiration);
    form.field("property.message_id", &mut properties.message_id);
    form.field("property.correlation_id", &mut properties.correlation_id);
    form.field("property.reply_to", &mut properties.reply_to);
    form.field("property.content_encoding", &mut properties.content_encoding);
    form.field("property.timestamp", &mut properties.timestamp);
    form.field("property.type", &mut properties.kind);
    form.field("property.user_id", &mut properties.user_id);
    form.field("property.app_id", &mut properties.app_id);
    form.field("property.cluster_id", &mut properties.cluster_id);
}

pub fn consumer(form: &mut Form, consumer: &mut Consumer, names: &Names) {
    form.field("consumer.ack", &mut consumer.ack);
    form.field("consumer.prefetch_count", &mut consumer.prefetch);
    form.field("consumer.work_ms", &mut consumer.work_ms);
    form.field("consumer.idempotent", &mut consumer.idempotent);
    queues(form, consumer, names);
    failures(form, consumer);

    form.section("work", consumer.work_max_ms.is_some() || consumer.work_per_dot_ms > 0);
    form.field("consumer.work_max_ms", &mut consumer.work_max_ms);
    form.field("consumer.work_per_dot_ms", &mut consumer.work_per_dot_ms);

    form.section("onward", consumer.forward.is_some() || consumer.reply.is_some());
    if let Some(forward) = form.optional("consumer.forward", &mut consumer.forward) {
        exchange_field(form, "forward.exchange", &mut forward.exchange, names);
        form.field("forward.routing_key", &mut forward.routing_key);
        form.field("forward.body", &mut forward.body);
    }
    if let Some(body) = form.optional("consumer.reply", &mut consumer.reply) {
        form.field("reply.body", body);
    }

    form.section("subscription", consumer.priority != 0 || consumer.exclusive);
    form.field("consumer.x-priority", &mut consumer.priority);
    form.field("consumer.exclusive", &mut consumer.exclusive);
}

fn queues(form: &mut Form, consumer: &mut Consumer, names: &Names) {
    let added = form.row("add_queue", Control::Choice, String::new());
    let others = names.queues.iter().filter(|queue| !consumer.queues.contains(queue));
    let mut choices = vec![(String::new(), "Choose a queue…".into())];
    choices.extend(others.map(|queue| (queue.to_string(), queue.to_string())));
    form.among(choices);
    consumer.queues.extend(added.map(Into::into));
    consumer.queues.retain(|queue| {
        form.scope = queue.to_string();
        !form.removed("drop_queue", queue)
    });
    form.scope.clear();
}

fn failures(form: &mut Form, consumer: &mut Consumer) {
    let by_count = consumer.fail_percent > 0 || consumer.fail_first_attempts > 0;
    form.section("failures", by_count || consumer.fail_matching.is_some() || consumer.fail_during.is_some());
    form.field("consumer.fail_percent", &mut consumer.fail_percent);
    form.field("consumer.fail_first_attempts", &mut consumer.fail_first_attempts);
    form.field("consumer.fail_matching", &mut consumer.fail_matching);
    let is_new = consumer.fail_during.is_none();
    if let Some(outage) = form.optional("consumer.fail_during", &mut consumer.fail_during) {
        if is_new {
            outage.until_ms = 5000;
        }
        form.field("outage.from_ms", &mut outage.from_ms);
        form.field("outage.until_ms", &mut outage.until_ms);
    }
    form.field("consumer.on_failure", &mut consumer.on_failure);
    form.field("consumer.restart_after_ms", &mut consumer.restart_after_ms);
}
