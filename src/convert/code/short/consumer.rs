//! A consumer in short form.

use super::super::consumer::{LONG_WORK_MS, consume, response, summary};
use super::super::streams::Reading;
use super::super::syntax::seconds;
use super::super::{Client, retry};
use super::{Import, Script};
use crate::scenario::{AckMode, Body, Consumer, Forward, OnFailure};

/// What it prints when its work is done.
pub const WORK_MARKER: &str = "[x] Done";

pub fn consumer(mut script: Script, settings: &Consumer, reading: Reading) -> String {
    let instances = format!("its other instances: start it {} times", settings.instances);
    script.leave_out(settings.is_fleet(), &instances);
    script.leave_out(settings.restart_after_ms.is_some(), "the supervisor that restarts it after a crash");
    script.leave_out(
        settings.idempotent,
        "a database for the ids it has seen: a crash forgets them, and they are not shared",
    );
    script.leave_out(
        settings.fail_first_attempts > 0,
        "a database for its count of attempts, which is its own",
    );
    script.leave_out(settings.queues.is_empty(), "consuming: it has no queue yet");
    script.imports.extend(reading.keeps_offsets().then_some(Import::Files));
    let gap = script.client.pick("\n", "", "");
    let offsets = Vec::from_iter(reading.keeps_offsets().then(|| format!("{gap}{reading}")));
    let retrying = Vec::from_iter(retry::function(script.client, settings));
    script.imports.extend([Import::Patterns, Import::Table].into_iter().filter(|_| settings.retries()));
    let mut writer = Writer { script, settings, reading, remembered: Vec::new() };
    let handler = writer.handler();
    let paragraphs = [
        writer.script.connect(settings.confirms_publishes()),
        std::mem::take(&mut writer.remembered),
        offsets,
        retrying,
        vec![handler],
        writer.subscriptions(),
    ];
    if paragraphs[5].iter().any(|line| line.contains("new AMQPTable(")) {
        writer.script.imports.insert(Import::Table);
    }
    writer.script.finish(summary(settings), &paragraphs)
}

struct Writer<'a> {
    script: Script,
    settings: &'a Consumer,
    reading: Reading<'a>,
    /// Statements that set up what outlives a delivery.
    remembered: Vec<String>,
}

impl Writer<'_> {
    /// A property of the delivery, which may be absent. `name` is in snake case.
    fn received(&self, name: &str) -> String {
        let camel = Client::Amqplib.named(name, "");
        let node = format!("properties.{}", camel.trim_end_matches(": "));
        self.script.pick(format!("properties.{name}"), format!("$properties['{name}'] ?? null"), node)
    }

    fn reads_properties(&self) -> bool {
        self.tells_messages_apart() || self.publishes() || self.settings.fail_first_attempts > 0
    }

    fn tells_messages_apart(&self) -> bool {
        self.settings.idempotent || self.settings.confirms_forwards()
    }

    fn publishes(&self) -> bool {
        self.settings.forward.is_some() || self.settings.reply.is_some()
    }

    fn acks_after_work(&self) -> bool {
        matches!(self.settings.ack, AckMode::ByHand | AckMode::AfterWork)
    }

    fn ack(&self, remark: &'static str) -> String {
        let ack = self.script.pick(
            "channel.basic_ack(method.delivery_tag)",
            "$message->ack();",
            "channel.ack(message);",
        );
        self.script.remarked(&ack, self.reading.remark(remark))
    }

    fn requeue(&self) -> String {
        self.script.pick(
            "channel.basic_nack(method.delivery_tag, requeue=True)",
            "$message->nack(requeue: true);",
            "channel.nack(message, /* allUpTo */ false, /* requeue */ true);",
        )
    }

    fn handler(&mut self) -> String {
        let mut body = self.receive();
        body.extend(self.reading.keep_before().map(String::from));
        if self.settings.ack == AckMode::BeforeWork {
            body.push(self.ack("From here, a crash loses the message."));
        }
        body.extend(self.work_once());
        if let Some(forward) = self.settings.forward.as_ref().filter(|it| it.confirms) {
            body.extend(self.confirmed_forward(forward));
        }
        body.extend(self.reading.keep_after().map(String::from));
        if self.acks_after_work() {
            body.push(self.ack("Until here, a crash means a redelivery."));
        } else if self.settings.ack == AckMode::Never {
            body.push(
                self.script.client.comment("No ack: the broker holds the message until the channel closes."),
            );
        }
        let script = &mut self.script;
        script.imports.insert(Import::Message);
        match script.client {
            Client::Pika => {
                format!("\n{}\n", script.block("def on_message(channel, method, properties, body)", &body))
            }
            Client::Amqplib => script.block("async function onMessage(message)", &body),
            Client::PhpAmqplib => {
                let settings = self.settings;
                let shared = [
                    (settings.forward.is_some() || settings.reply.is_some(), "$channel"),
                    (settings.idempotent, "&$seen"),
                    (settings.fail_first_attempts > 0, "&$attempts"),
                    (settings.fail_during.is_some(), "$started"),
                ];
                let shared: Vec<_> =
                    shared.into_iter().filter_map(|(needed, name)| needed.then_some(name)).collect();
                let uses =
                    if shared.is_empty() { String::new() } else { format!(" use ({})", shared.join(", ")) };
                script.block(&format!("$onMessage = function (AMQPMessage $message){uses}"), &body) + ";"
            }
        }
    }

    fn receive(&mut self) -> Vec<String> {
        let (script, client) = (&self.script, self.script.client);
        let mut lines = Vec::new();
        if client == Client::Amqplib {
            lines.push("if (!message) return; // The broker cancelled the consumer.".to_owned());
        }
        let text = client.pick(
            "body.decode(errors=\"replace\")",
            "$message->getBody()",
            "message.content.toString()",
        );
        lines.extend([
            script.define("text", text),
            script.say("[x] Received", Some(&script.variable("text"))),
        ]);
        if self.reads_properties() && client != Client::Pika {
            lines.push(script.pick(
                "",
                "$properties = $message->get_properties();",
                "const { properties } = message;",
            ));
        }
        if self.tells_messages_apart() {
            // A message with no id is never a repeat.
            let fresh = self.script.fresh_id();
            let id = self.script.pick(
                format!("properties.message_id or {fresh}"),
                format!("$properties['message_id'] ?? {fresh}"),
                format!("properties.messageId ?? {fresh}"),
            );
            // Each queue's copy of a message is work of its own.
            let key = match self.settings.queues.len() {
                0 | 1 => id,
                _ => self.script.pick(
                    format!("method.consumer_tag + ({id})"),
                    format!("$message->getConsumerTag() . ({id})"),
                    format!("message.fields.consumerTag + ({id})"),
                ),
            };
            lines.push(self.script.define("key", &key));
        }
        lines
    }

    fn work_once(&mut self) -> Vec<String> {
        let work = self.work();
        if !self.settings.idempotent {
            return work;
        }
        let script = &self.script;
        self.remembered.push(script.define("seen", script.client.pick("set()", "[]", "new Set()")));
        let is_repeat = script.client.pick("key in seen", "isset($seen[$key])", "seen.has(key)");
        vec![script.then(&script.when(is_repeat, &[script.say("[x] Skipped a repeat", None)]), "else", &work)]
    }

    fn work(&mut self) -> Vec<String> {
        let settings = self.settings;
        let mut lines = vec![self.pause()];
        let failures = self.failures(&mut lines);
        let script = &self.script;
        if !failures.is_empty() {
            lines.push(
                script.when(&failures.join(script.client.pick(" or ", " || ", " || ")), &self.on_failure()),
            );
        }
        if settings.idempotent {
            lines.push(script.pick("seen.add(key)", "$seen[$key] = true;", "seen.add(key);"));
        }
        lines.push(script.say(WORK_MARKER, None));
        if let Some(forward) = settings.forward.as_ref().filter(|it| !it.confirms) {
            let id = self.script.fresh_id();
            lines.extend(self.forward(forward, &id));
        }
        lines.extend(settings.reply.as_ref().map(|body| self.reply(body)));
        lines
    }

    fn pause(&mut self) -> String {
        let (settings, script) = (self.settings, &mut self.script);
        let least = script.duration(settings.work_ms);
        let mut duration = match settings.work_max_ms.filter(|max_ms| *max_ms > settings.work_ms) {
            None => least,
            Some(max_ms) => {
                script.imports.insert(Import::Random);
                let most = script.duration(max_ms);
                script.pick(
                    format!("random.uniform({least}, {most})"),
                    format!("random_int({least}, {most})"),
                    format!("{least} + Math.random() * {}", max_ms - settings.work_ms),
                )
            }
        };
        if settings.work_per_dot_ms > 0 {
            let dots = script.client.pick(
                "text.count(\".\")",
                "substr_count($text, '.')",
                "(text.split('.').length - 1)",
            );
            duration += &format!(" + {} * {dots}", script.duration(settings.work_per_dot_ms));
        }
        let is_long = settings.work_max_ms.unwrap_or(0).max(settings.work_ms) >= LONG_WORK_MS;
        let sleep = script.sleep(&duration, is_long || settings.work_per_dot_ms > 0);
        script.remarked(&sleep, "Stands in for your work.")
    }

    /// The conditions under which its work fails. What they need first goes into `lines`.
    fn failures(&mut self, lines: &mut Vec<String>) -> Vec<String> {
        let (settings, script) = (self.settings, &mut self.script);
        let mut conditions = Vec::new();
        if let failing @ 1.. = settings.fail_first_attempts {
            self.remembered.push(script.define("attempts", script.client.pick("{}", "[]", "new Map()")));
            let job = script.client.pick(
                "properties.message_id or text",
                "$properties['message_id'] ?? $text",
                "properties.messageId ?? text",
            );
            lines.push(script.define("job", job));
            lines.push(script.pick(
                "attempts[job] = attempts.get(job, 0) + 1",
                "$attempts[$job] = ($attempts[$job] ?? 0) + 1;",
                "attempts.set(job, (attempts.get(job) ?? 0) + 1);",
            ));
            let attempt = script.client.pick("attempts[job]", "$attempts[$job]", "attempts.get(job)");
            conditions.push(format!("{attempt} <= {failing}"));
        }
        if let Some(poison) = settings.fail_matching.as_deref().filter(|it| !it.is_empty()) {
            let poison = script.client.string(poison);
            conditions.push(script.pick(
                format!("{poison} in text"),
                format!("str_contains($text, {poison})"),
                format!("text.includes({poison})"),
            ));
        }
        if let Some(outage) = &settings.fail_during {
            script.imports.insert(Import::Time);
            let now = script.client.pick("time.time()", "microtime(true)", "Date.now() / 1000");
            self.remembered.push(script.define("started", now));
            lines.push(script.define("age", &format!("{now} - {}", script.variable("started"))));
            let (age, from, until) =
                (script.variable("age"), seconds(outage.from_ms), seconds(outage.until_ms));
            let between = format!("({age} >= {from} && {age} < {until})");
            conditions.push(script.pick(format!("{from} <= age < {until}"), &between, &between));
        }
        if let percent @ 1.. = settings.fail_percent {
            script.imports.insert(Import::Random);
            let draw =
                script.client.pick("random.randrange(100)", "random_int(0, 99)", "Math.random() * 100");
            conditions.push(format!("{draw} < {percent}"));
        }
        conditions
    }

    fn on_failure(&self) -> Vec<String> {
        let script = &self.script;
        let (mut failed, leave) = (script.say("[!] Failed", None), script.statement("return"));
        let keep = self.reading.keep_after().filter(|_| self.settings.on_failure == OnFailure::Reject);
        failed.extend(keep.map(|keep| format!("\n{keep}")));
        match response(self.settings) {
            Some(OnFailure::Requeue) => vec![failed, self.requeue(), leave],
            Some(OnFailure::RejectRequeue) => {
                let reject = script.pick(
                    "channel.basic_reject(method.delivery_tag, requeue=True)",
                    "$message->reject(requeue: true);",
                    "channel.reject(message, /* requeue */ true);",
                );
                vec![failed, reject, leave]
            }
            Some(OnFailure::Reject) => {
                let reject = script.pick(
                    "channel.basic_reject(method.delivery_tag, requeue=False)",
                    "$message->reject(requeue: false);",
                    "channel.reject(message, /* requeue */ false);",
                );
                vec![failed, reject, leave]
            }
            Some(OnFailure::Retry) => vec![failed, retry::call(script.client).into(), leave],
            Some(OnFailure::Crash) => {
                vec![failed, script.pick("raise SystemExit(1)", "exit(1);", "process.exit(1);")]
            }
            Some(OnFailure::Forget) => {
                vec![failed, script.remarked(&leave, "It stays unacked until the channel closes.")]
            }
            None => vec![failed, script.remarked(&leave, "The broker has already forgotten it.")],
        }
    }

    fn literal_body(&self, body: &Body) -> String {
        let text = self.script.client.string(&body.0);
        self.script.pick(&text, &text, format!("Buffer.from({text})"))
    }

    /// Composes the forward, and then publishes it.
    fn forward(&mut self, forward: &Forward, message_id: &str) -> [String; 2] {
        let client = self.script.client;
        let taken = || client.pick("body", "$text", "message.content").to_owned();
        let body = forward.body.as_ref().map_or_else(taken, |body| self.literal_body(body));
        let mut entries = vec![client.property("message_id", message_id)];
        let kept = ["content_type", "delivery_mode", "priority", "correlation_id", "reply_to"];
        entries.extend(kept.map(|name| client.property(name, &self.received(name))));
        let composed = self.script.compose("onward", &body, &entries);
        let (exchange, key) = (client.string(&forward.exchange), client.string(&forward.routing_key));
        [composed, self.script.publish(&self.script.publishing(&exchange, &key, &body, "onward"))]
    }

    /// A repeat is forwarded again under the same id, so that the next consumer can skip it.
    fn confirmed_forward(&mut self, forward: &Forward) -> Vec<String> {
        let suffix = self.script.client.string(&format!("@{}", self.settings.queues.join(" ")));
        self.script.imports.insert(Import::Hash);
        let id = self.script.pick(
            format!("hashlib.sha256((key + {suffix}).encode()).hexdigest()"),
            format!("hash('sha256', $key . {suffix})"),
            format!("createHash('sha256').update(key + {suffix}).digest('hex')"),
        );
        let [composed, publish] = self.forward(forward, &id);
        let script = &self.script;
        let mut nacked = vec![script.say("[!] The forward was nacked", None)];
        nacked.extend(self.acks_after_work().then(|| self.requeue()));
        nacked.push(script.statement("return"));
        let mut attempt = Vec::new();
        if script.client == Client::PhpAmqplib {
            // A retry sets a handler of its own.
            let place = if self.settings.retries() { &mut attempt } else { &mut self.remembered };
            place.push("$channel->set_nack_handler(fn () => throw new DomainException('nacked'));".into());
        }
        attempt.push(publish);
        attempt.extend(script.client.pick(
            None,
            Some("$channel->wait_for_pending_acks();".into()),
            Some("await channel.waitForConfirms();".into()),
        ));
        let catch =
            script.client.pick("except pika.exceptions.NackError", "catch (DomainException)", "catch");
        vec![composed, script.then(&script.block("try", &attempt), catch, &nacked)]
    }

    fn reply(&mut self, body: &Body) -> String {
        let (client, body, id) = (self.script.client, self.literal_body(body), self.script.fresh_id());
        let entries = [
            client.property("message_id", &id),
            client.property("correlation_id", &self.received("correlation_id")),
        ];
        let composed = self.script.compose("reply", &body, &entries);
        let (script, asked) = (&self.script, self.received("reply_to"));
        let address = asked.trim_end_matches(" ?? null");
        script.when(
            &asked,
            &[composed, script.publish(&script.publishing(&client.string(""), address, &body, "reply"))],
        )
    }

    fn subscriptions(&self) -> Vec<String> {
        let (settings, script, client) = (self.settings, &self.script, self.script.client);
        let mut lines = Vec::new();
        let mut handler = client.pick("on_message", "callback: $onMessage", "onMessage");
        let holds_one = settings.prefetch == 1 && settings.queues.len() == 1 && self.acks_after_work();
        if client == Client::Amqplib && !holds_one {
            lines.push(client.comment(
                "amqplib does not await a handler, so chain them to work on one delivery at a time.",
            ));
            lines.push("let working = Promise.resolve();".to_owned());
            lines.push(
                "const enqueue = (message) => (working = working.then(() => onMessage(message)));".to_owned(),
            );
            handler = "enqueue";
        }
        if let count @ 1.. = settings.prefetch {
            lines.push(script.pick(
                format!("channel.basic_qos(prefetch_count={count})"),
                format!("$channel->basic_qos(0, {count}, false);"),
                format!("await channel.prefetch({count});"),
            ));
        }
        lines.extend(
            settings.queues.iter().map(|queue| consume(client, settings, &self.reading, queue, handler)),
        );
        lines.push(script.say("[*] Waiting for messages", None));
        lines.extend(client.pick(
            Some("channel.start_consuming()".into()),
            Some("$channel->consume();".into()),
            None,
        ));
        lines
    }
}
