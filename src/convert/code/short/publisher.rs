//! A publisher in short form.

use super::super::Client;
use super::super::declarations::OwnQueue;
use super::super::publisher::{properties, summary};
use super::{Import, Script};
use crate::broker::{DIRECT_REPLY_TO, Name};
use crate::scenario::{Confirms, Piece, Publisher, Template};

pub fn publisher(mut script: Script, card: &Publisher, replies: Option<OwnQueue>) -> String {
    let reply_queue = replies.map(|OwnQueue { variable, statements }| {
        script.imports.extend(statements.has_tables.then_some(Import::Table));
        script.declarations.extend(statements.lines);
        variable
    });
    let settings = &simplified(&mut script, card);
    let mut writer = Writer { script, settings, reply_queue, numbers: false, draws: false };
    let jobs = writer.jobs();
    let paragraphs = [
        writer.prelude(),
        writer.script.connect(settings.confirms != Confirms::Off),
        writer.listeners(),
        jobs,
        writer.ending(),
    ];
    writer.script.finish(&summary(settings), &paragraphs)
}

/// The settings that the short form follows exactly. It says how they differ from the card's.
fn simplified(script: &mut Script, card: &Publisher) -> Publisher {
    let count = card.count.unwrap_or(1);
    let retry = card.retry && card.confirms != Confirms::Off;
    let (confirms, batch_size) = match card.confirms {
        Confirms::Off => (Confirms::Off, 1),
        _ if count == 1 || retry || script.client == Client::Pika => (Confirms::Each, 1),
        Confirms::Async if count > card.window.into() => (Confirms::Batch, card.window),
        confirms => (confirms, card.batch_size),
    };
    let differs = count > 1 && confirms != card.confirms;
    script.leave_out(differs && confirms == Confirms::Each, "publishing ahead of the confirms");
    script.leave_out(
        differs && confirms == Confirms::Batch,
        "a sliding window: it waits whenever the window is full",
    );
    script.leave_out(retry, "resending what was unconfirmed when the connection was lost");
    script.leave_out(card.retry && card.mandatory && !retry, "resending what is returned");
    script.leave_out(card.outbox, "the outbox: a crash loses what has not been published");
    script.leave_out(
        script.client == Client::Amqplib && card.properties.cluster_id.is_some(),
        "the cluster_id property, which amqplib cannot set",
    );
    Publisher { confirms, batch_size, retry, outbox: false, ..card.clone() }
}

struct Writer<'a> {
    script: Script,
    settings: &'a Publisher,
    /// The variable that holds the name of its server-named reply queue.
    reply_queue: Option<String>,
    /// One of its templates has the job's number.
    numbers: bool,
    /// One of its templates has a choice.
    draws: bool,
}

impl Writer<'_> {
    fn expression(&mut self, text: &Name) -> String {
        let template = Template::parse(text);
        self.numbers |= template.0.contains(&Piece::Counter);
        self.draws |= template.variants() > 1;
        self.script.client.expression(&template)
    }

    fn repeats(&self) -> Option<u64> {
        self.settings.count.filter(|count| *count != 1)
    }

    fn is_pipelined(&self) -> bool {
        matches!(self.settings.confirms, Confirms::Batch | Confirms::Async)
    }

    fn wants_replies(&self) -> bool {
        self.reply_queue.is_some() || self.settings.properties.reply_to.as_deref() == Some(DIRECT_REPLY_TO)
    }

    fn prelude(&mut self) -> Vec<String> {
        let mut lines = Vec::new();
        let script = &mut self.script;
        if self.draws {
            script.imports.insert(Import::Random);
            lines.extend(script.client.pick(
                None,
                Some("function pick(string ...$choices): string\n{\n    return $choices[array_rand($choices)];\n}".into()),
                Some("const pick = (...choices) => choices[Math.floor(Math.random() * choices.length)];".into()),
            ));
        }
        if self.numbers && self.settings.count.is_none() {
            script.imports.insert(Import::Arguments);
            let argument = script.pick(
                "sys.argv[1] if len(sys.argv) > 1 else 1",
                "$argv[1] ?? 1",
                "process.argv[2] ?? 1",
            );
            lines.push(script.remarked(&script.define("n", &argument), "The job's number."));
        } else if self.numbers && self.settings.count == Some(1) {
            lines.push(script.define("n", "1"));
        }
        if self.settings.start_ms > 0 && self.settings.count.is_some() {
            lines.push(script.sleep(&script.duration(self.settings.start_ms), false));
        }
        lines
    }

    /// A function that tells of a nack or a return, in PHP or Node.
    fn on_refusal(&self, words: &str) -> String {
        let script = &self.script;
        if !self.settings.retry {
            return format!("{}() => {}", script.client.pick("", "fn ", ""), script.print(words, None));
        }
        let body = [script.say(words, None), format!("{} = true;", script.variable("refused"))];
        script.block(script.client.pick("", "function () use (&$refused)", "() =>"), &body)
    }

    fn listeners(&self) -> Vec<String> {
        let (script, settings) = (&self.script, self.settings);
        let (nacked, returned) = (self.on_refusal("[!] Nacked"), self.on_refusal("[!] Returned"));
        let (confirming, mandatory) = (settings.confirms != Confirms::Off, settings.mandatory);
        let candidates = match script.client {
            Client::Pika => vec![(
                mandatory && !confirming,
                format!("channel.add_on_return_callback(lambda *_: {})", script.print("[!] Returned", None)),
            )],
            Client::PhpAmqplib => vec![
                (confirming, format!("$channel->set_nack_handler({nacked});")),
                (mandatory, format!("$channel->set_return_listener({returned});")),
            ],
            Client::Amqplib => vec![
                (settings.retry, "let refused;".to_owned()),
                (confirming, format!("const onNack = {nacked};")),
                (mandatory, format!("channel.on('return', {returned});")),
                (self.is_pipelined(), "const publish = promisify(channel.publish).bind(channel);".to_owned()),
                (self.is_pipelined(), "const answers = [];".to_owned()),
            ],
        };
        let mut lines: Vec<_> =
            candidates.into_iter().filter_map(|(needed, line)| needed.then_some(line)).collect();
        if self.wants_replies() {
            let client = script.client;
            let body = client.pick(
                "message[3].decode(errors=\"replace\")",
                "$reply->getBody()",
                "String(reply.content)",
            );
            let head = client.pick("lambda *message: ", "callback: fn ($reply) => ", "(reply) => ");
            let queue = self.reply_queue.clone().unwrap_or_else(|| client.string(DIRECT_REPLY_TO));
            let arguments = [queue, format!("{head}{}", script.print("[.] Reply", Some(body)))];
            let no_ack = client.named(client.pick("auto_ack", "no_ack", "no_ack"), &client.boolean(true));
            lines.push(client.call(
                client.pick("basic_consume", "basic_consume", "consume"),
                &arguments,
                &[no_ack],
            ));
        }
        lines
    }

    fn jobs(&mut self) -> Vec<String> {
        let settings = self.settings;
        let mut job = self.message();
        let mut key = self.expression(&settings.routing_key);
        // A resend keeps the key that was drawn.
        if settings.retry && Template::parse(&settings.routing_key).variants() > 1 {
            job.push(self.script.define("key", &key));
            key = self.script.variable("key");
        }
        job.extend(self.attempts(&key));
        let Some(count) = self.repeats() else { return job };
        let every = |jobs: u32| {
            format!(
                "{} % {jobs} {} 0",
                self.script.variable("n"),
                self.script.client.pick("==", "===", "===")
            )
        };
        let (batch_ends, burst_ends) = (every(settings.batch_size), every(settings.burst));
        if settings.confirms == Confirms::Batch {
            job.push(self.script.when(&batch_ends, &[self.wait_for_confirms()]));
        }
        if settings.every_ms > 0 && count > settings.burst.into() {
            let pause = self.script.sleep(&self.script.duration(settings.every_ms), true);
            job.push(if settings.burst > 1 { self.script.when(&burst_ends, &[pause]) } else { pause });
        }
        let mut lines = vec![self.script.count_to("n", count, &job)];
        if self.is_pipelined() {
            self.script.imports.insert(Import::Promisify);
            lines.push(self.wait_for_confirms());
        }
        lines
    }

    /// Sets the body and the properties.
    fn message(&mut self) -> Vec<String> {
        let (settings, client) = (self.settings, self.script.client);
        let body = self.expression(&settings.body.0);
        let message_id = match &settings.properties.message_id {
            Some(id) => self.expression(id),
            None => self.script.fresh_id(),
        };
        let correlation_id = settings.properties.correlation_id.as_ref().map(|id| self.expression(id));
        let mut entries = properties(
            client,
            settings,
            &message_id,
            &correlation_id.unwrap_or_default(),
            self.reply_queue.clone(),
        );
        if settings.mandatory && client == Client::Amqplib {
            entries.push("mandatory: true".to_owned());
        }
        if settings.properties.headers.is_some() {
            self.script.imports.insert(Import::Table);
        }
        vec![self.script.define("body", &body), self.script.compose(self.composed(), "$body", &entries)]
    }

    fn composed(&self) -> &'static str {
        self.script.client.pick("properties", "message", "options")
    }

    /// Publishes one job, as often as it takes.
    fn attempts(&mut self, key: &str) -> Vec<String> {
        let mut attempt = self.attempt(key);
        if !self.settings.retry {
            return attempt;
        }
        let script = &mut self.script;
        if script.client != Client::Pika {
            attempt.insert(0, format!("{} = false;", script.variable("refused")));
            attempt.push(script.when(&format!("!{}", script.variable("refused")), &["break;".to_owned()]));
        }
        let backoff = script.pick(
            "min(2**attempt, 100) / 20",
            "min(2 ** $attempt, 100) * 50_000",
            "Math.min(2 ** attempt, 100) * 50",
        );
        attempt.push(script.sleep(&backoff, true));
        vec![script.count_to("attempt", self.settings.max_attempts.into(), &attempt)]
    }

    fn attempt(&self, key: &str) -> Vec<String> {
        let (script, settings, client) = (&self.script, self.settings, self.script.client);
        let body = client.pick("body", "", "Buffer.from(body)");
        let mut arguments = script.publishing(&client.string(&settings.exchange), key, body, self.composed());
        if settings.mandatory {
            arguments += client.pick(", mandatory=True", ", mandatory: true", "");
        }
        let publish = match client {
            Client::Amqplib if self.is_pipelined() => {
                format!("answers.push(publish({arguments}).catch(onNack));")
            }
            _ => script.publish(&arguments),
        };
        let body = script.variable("body");
        match (settings.confirms, client) {
            (Confirms::Each, Client::Pika) => {
                let mut confirmed = vec![publish, script.say("[x] Confirmed", Some(&body))];
                confirmed.extend(settings.retry.then(|| "break".to_owned()));
                let block = script.block("try", &confirmed);
                let block = script.then(
                    &block,
                    "except pika.exceptions.NackError",
                    &[script.say("[!] Nacked", None)],
                );
                let returned = [script.say("[!] Returned", None)];
                vec![match settings.mandatory {
                    true => script.then(&block, "except pika.exceptions.UnroutableError", &returned),
                    false => block,
                }]
            }
            (Confirms::Each, _) => {
                vec![publish, script.say("[x] Sent", Some(&body)), self.wait_for_confirms()]
            }
            _ => vec![publish, script.say("[x] Sent", Some(&body))],
        }
    }

    fn wait_for_confirms(&self) -> String {
        match self.script.client {
            Client::Amqplib if self.is_pipelined() => "await Promise.all(answers.splice(0));",
            Client::Amqplib => "await channel.waitForConfirms().catch(onNack);",
            _ if self.settings.mandatory => "$channel->wait_for_pending_acks_returns();",
            _ => "$channel->wait_for_pending_acks();",
        }
        .to_owned()
    }

    fn ending(&mut self) -> Vec<String> {
        let client = self.script.client;
        if self.wants_replies() {
            return client.pick(
                vec!["channel.start_consuming()".into()],
                vec!["$channel->consume();".into()],
                vec![],
            );
        }
        let mut lines = Vec::new();
        if self.settings.mandatory && self.settings.confirms == Confirms::Off {
            self.script.imports.insert(Import::Timeout);
            let linger = self.script.sleep(&self.script.duration(1000), true);
            lines.push(client.comment("Without confirms, nothing says that the last return has come."));
            let php =
                "try {\n    while (true) $channel->wait(timeout: 1);\n} catch (AMQPTimeoutException) {\n}";
            lines.push(self.script.pick(&linger, php, &linger));
        }
        lines.push(self.script.pick(
            "connection.close()",
            "$channel->close();\n$connection->close();",
            "await channel.close();\nawait connection.close();",
        ));
        lines
    }
}
