//! One sentence for each of RabbitMQ's words, and where those words are in a text.

use super::ledger::COUNTS;
use super::sentence::{Sentence, Style};

/// Its spellings, separated by `|` with the heading first, and its meaning.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Term(&'static str, pub &'static str);

impl Term {
    pub fn word(self) -> &'static str {
        self.spellings().next().unwrap_or_default()
    }

    pub fn spellings(self) -> impl Iterator<Item = &'static str> {
        self.0.split('|')
    }
}

#[rustfmt::skip]
pub const TERMS: &[Term] = &[
    Term("broker|rabbitmq", "RabbitMQ is a broker: a server that takes messages from publishers and holds them for consumers."),
    Term("publisher|publishers", "A program that sends messages to the broker."),
    Term("consumer|consumers", "A program that takes messages from a queue and does the work that they ask for."),
    Term("queue|queues", "A line of messages that the broker keeps, oldest first, until a consumer has dealt with each."),
    Term("classic queue", "A queue keeps messages in line for consumers, and this kind lives on one server, with no copy elsewhere."),
    Term("quorum queue|quorum queues", "A queue keeps messages in line for consumers, and this kind is copied to several servers, so that it outlives the loss of one."),
    Term("stream|streams", "A log of messages that stay after they are read, so that any number of readers can go through it."),
    Term("exchange|exchanges", "Where a publisher sends a message: it stores nothing, and copies the message to each queue whose binding matches."),
    Term("direct exchange", "An exchange sorts messages into queues, and this kind copies each to the queues that asked for exactly its label, the routing key."),
    Term("topic exchange", "An exchange sorts messages into queues, and this kind copies each to the queues whose pattern, such as order.#, matches its label, the routing key."),
    Term("fanout exchange", "An exchange sorts messages into queues, and this kind copies every message to all of its queues."),
    Term("headers exchange", "An exchange sorts messages into queues, and this kind goes by their headers, the named values beside the body."),
    Term("hash exchange", "An exchange sorts messages into queues, and this kind picks one queue for each label, or routing key, so that messages with the same key stay together."),
    Term("delay exchange|delayed exchange", "An exchange sorts messages into queues, and this kind first keeps each for the time in its x-delay header."),
    Term("default exchange", "An exchange sorts messages into queues, and this built-in one puts each in the queue that its label, the routing key, names."),
    Term("binding|bindings", "A rule that tells an exchange which messages to copy to a queue."),
    Term("routing key|key", "A short label on a message, such as order.placed, by which an exchange chooses its queues."),
    Term("body", "The content of a message, which the broker passes on without reading."),
    Term("routed|routes", "An exchange chose the queues for the message and put a copy in each."),
    Term("unroutable|no route", "No binding matched the message, so it reached no queue."),
    Term("mandatory", "A flag that asks the broker to hand a message back to its publisher if no queue takes it."),
    Term("returned", "The broker handed a mandatory message back to its publisher, because no queue took it."),
    Term("confirm|confirms|confirmed", "The broker’s answer to a publisher that it has dealt with a message."),
    Term("committed", "The publisher has recorded in its own database that this message has to be sent."),
    Term("outbox", "A table in the publisher’s database that keeps each message until it is confirmed, so that a crash cannot lose it."),
    Term("ready", "In the queue, and waiting to be given to a consumer."),
    Term("delivery|deliveries|delivered", "One handing of a message from a queue to a consumer."),
    Term("delivery tag|tag", "The number by which a consumer tells the broker which delivery it is answering."),
    Term("ack|acks|acked|acking", "A consumer’s word that it has finished with a message, after which the queue forgets it."),
    Term("unacked|unsettled", "Given to a consumer that has not acked it yet, so the queue keeps a copy in case that consumer dies."),
    Term("auto-ack|auto-acked|automatic acks", "The queue forgets each message as it sends it, so a consumer that crashes loses what it held."),
    Term("nack|nacked|nacks", "A no: from a consumer it hands a message back, and from the broker it says that a publish was not taken."),
    Term("reject|rejected|rejects|rejection", "A consumer refuses a message, which is then requeued, dead-lettered or dropped."),
    Term("settle|settled|settling", "To answer for a delivery with an ack, a nack or a reject."),
    Term("requeue|requeued|requeues", "To put a message back in its queue, so that it is delivered again."),
    Term("redelivered|redelivery", "This message has been given out before, so its work may already have been done."),
    Term("prefetch", "The most unacked messages that the broker lets one consumer hold at a time."),
    Term("by hand", "You play this consumer: it holds each message until you press one of its buttons."),
    Term("held", "Received by this consumer, which has not finished with it yet."),
    Term("done|worked", "The work that the message asks for has been carried out, whether or not the broker has been told."),
    Term("duplicate|duplicated", "The work for one message was done more than once."),
    Term("idempotent", "Safe to repeat: the consumer remembers which messages it has done, and skips them."),
    Term("poison message", "A message whose work fails every time that it is tried."),
    Term("dead letter|dead letters|dead-letter|dead-lettered", "A message that a queue gives up on, which it can pass to another exchange in place of dropping it."),
    Term("dead-letter exchange", "An exchange sorts messages into queues, and this one gets those that a queue gives up on, such as the rejected and the expired."),
    Term("TTL|expiration", "Time to live: how long a message may wait in a queue before it expires."),
    Term("length limit|max-length|max", "The most that a queue holds, beyond which it drops its oldest message or refuses the newest."),
    Term("delivery limit", "How often a quorum queue lets a message come back before it gives up on it."),
    Term("delayed retry|retry delay", "A quorum queue holds back a message that was returned to it for a while before it delivers it again."),
    Term("consumer timeout", "How long the broker waits for an ack, 30 minutes unless changed, before it takes the message back."),
    Term("single active consumer|active", "The one consumer that this queue delivers to, while any others stand by to take over."),
    Term("durable", "The queue or exchange is still there after the broker restarts."),
    Term("persistent", "The message asks to be written to disk, so that a durable queue still has it after a restart."),
    Term("exclusive", "Only one connection may use it."),
    Term("replica|replicas", "One of the three copies of a quorum queue, each on a server of its own."),
    Term("majority", "Two of the three replicas, which is as many as a quorum queue needs to go on working."),
    Term("purge|purged", "To drop every ready message of a queue."),
    Term("connection", "The network link between one program and the broker."),
    Term("channel", "A conversation inside a connection, which the broker closes if the program breaks a rule."),
    Term("heartbeat|heartbeats", "A regular sign of life, by whose absence the broker notices that a connection has died."),
    Term("hung", "Still connected, but doing nothing, so the broker leaves its messages with it."),
    Term("cut off", "Its network has failed, and neither it nor the broker has noticed yet."),
    Term("offset|offsets", "The place of a message in a stream, counted from 0."),
    Term("retention", "How much a stream keeps, by size or by age, before it deletes its oldest messages."),
    Term("segment|segments", "One file of a stream, which retention deletes as a whole."),
    Term("direct reply|direct reply-to", "An answer that the broker passes straight to the program that asked, with no queue between."),
    Term("message_id", "An id that the publisher puts on a message, by which a consumer can know a repeat."),
    Term("work marker", "The text that a program prints when it has done the work for a message."),
    Term("correlation_id", "An id that a request and its reply share, by which the asker matches them up."),
    Term("reply_to", "The queue in which the publisher of a request wants the answer."),
    Term("declare|declared|declares|declaring", "To ask the broker to create a queue or an exchange, unless it exists already."),
    Term("server-named queue|temporary queue", "A queue keeps messages in line for consumers, and this kind is one program’s own: the broker names it, and deletes it when that program goes."),
    Term("auto-deleted", "The broker deleted the queue when its last consumer left."),
    Term("alternate exchange", "An exchange sorts messages into queues, and this one gets those for which another exchange found no queue."),
    Term("binding key", "What a binding asks of a routing key: the same text, or for a topic exchange a pattern."),
    Term("instance|instances", "One of several equal processes that a consumer’s card stands for."),
    Term("reader|readers", "A consumer of a stream, which has a place of its own in the log."),
    Term("priority|priorities", "A number on a message, by which a queue gives out higher ones first."),
    Term("backlog", "The messages that have piled up because they come faster than they are done."),
    Term("retry route", "Where a consumer publishes a message that failed, so that it comes back after a delay."),
    Term("ledger", "The counts at the foot of the page, which say what became of every message."),
];

/// Words that are terms on a card or in a tag, and ordinary English in a sentence.
#[rustfmt::skip]
pub const LABELS: &[Term] = &[
    Term("acks before work", "It acks each message first, so a crash during the work loses that message."),
    Term("acks after work", "It acks each message last, so a crash can repeat the work but cannot lose it."),
    Term("never acks", "It forgets to ack, so the queue keeps every message that it has given to it."),
    Term("limit|no limit", "The delivery limit: how often a message may come back before the queue gives up on it."),
    Term("retry", "How long the queue holds back a message that was returned to it before it delivers it again."),
    Term("delayed", "Held back by the broker until its time is due."),
    Term("stalled", "With two of its three replicas down, a quorum queue takes and delivers nothing."),
    Term("keeps", "The stream’s retention: how much it keeps before it deletes its oldest messages."),
    Term("in log", "The messages that the stream still has, whether or not anyone has read them."),
    Term("sent", "The message has left its publisher, which has not asked to be told what becomes of it."),
    Term("not sent yet", "The publisher has the message, and has not put it on the wire."),
    Term("no answer", "The connection ended before a confirm came, so the publisher cannot know whether the broker has the message."),
    Term("crashed", "Its process has died, and the broker takes back whatever it had not acked."),
    Term("reconnecting", "It has lost its connection, and is about to open a new one."),
    Term("closed", "Its channel or its connection has ended, so it sends and receives nothing."),
    Term("blocked", "The broker is low on memory, and has stopped reading what this program publishes."),
    Term("stuck", "Hung or cut off, so it keeps its messages and does nothing."),
    Term("missing", "Something on the board refers to it, but nothing declares it."),
    Term("added later", "The timeline is at a moment before the edit that added this card."),
    Term("work fails", "Its work for a message is set to fail, as if something that it needs were down."),
    Term("fault", "Something that goes wrong from outside, such as a crash or a broken network."),
    Term("channel error|connection error", "The program broke a rule of the broker’s, which hung up on it with a code and a reason."),
    Term("cancelled", "The queue has stopped delivering to this consumer."),
    Term("resent|will retry", "A publisher sends a message again if it got no confirm for it."),
    Term("republished", "The consumer published a copy of the message that failed, to try it again later."),
    Term("bound", "A binding was made, which tells an exchange which messages to copy to a queue."),
    Term("appended", "A stream added the message to the end of its log."),
    Term("dropped", "The broker threw the message away, as its settings tell it to."),
];

/// A stretch of text, and the term that it is, if any.
pub type Piece<'a> = (&'a str, Option<Term>);

/// The term that is spelt just so. The ledger's words count only here, as they are too common elsewhere.
pub fn term(word: &str) -> Option<Term> {
    let counts = COUNTS.iter().map(|&(_, word, meaning)| Term(word, meaning));
    let mut terms = TERMS.iter().chain(LABELS).copied().chain(counts);
    terms.find(|term| term.spellings().any(|it| it.eq_ignore_ascii_case(word)))
}

/// Splits Warren's own words at each term, where it first occurs. Never pass it a name that a user chose.
pub fn marked(text: &str) -> Vec<Piece<'_>> {
    mark(text, &[], &mut Vec::new())
}

/// The same for the few words of a line on a card, in which [`LABELS`] count too.
pub fn marked_label(text: &str) -> Vec<Piece<'_>> {
    mark(text, LABELS, &mut Vec::new())
}

/// The same for a sentence, whose names and keys are never terms.
pub fn marked_sentence(sentence: &Sentence) -> Vec<(Style, Piece<'_>)> {
    let (mut pieces, mut seen) = (Vec::new(), Vec::new());
    for (style, text) in sentence.pieces() {
        match style {
            Style::Plain => {
                pieces.extend(mark(text, &[], &mut seen).into_iter().map(|piece| (*style, piece)))
            }
            Style::Name | Style::Code => pieces.push((*style, (&**text, None))),
        }
    }
    pieces
}

fn mark<'a>(text: &'a str, extra: &[Term], seen: &mut Vec<Term>) -> Vec<Piece<'a>> {
    let (mut pieces, mut plain_from, mut free_from, mut is_inside_word) = (Vec::new(), 0, 0, false);
    for (at, character) in text.char_indices() {
        let follows_word = std::mem::replace(&mut is_inside_word, joins_word(character) || character == '.');
        if follows_word || at < free_from || !character.is_ascii_alphabetic() {
            continue;
        }
        let Some((length, term)) = longest_term_at(&text[at..], extra) else { continue };
        free_from = at + length;
        if !seen.contains(&term) {
            seen.push(term);
            pieces.extend([(&text[plain_from..at], None), (&text[at..free_from], Some(term))]);
            plain_from = free_from;
        }
    }
    pieces.push((&text[plain_from..], None));
    pieces.retain(|(text, _)| !text.is_empty());
    pieces
}

fn joins_word(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '-' | '_')
}

fn longest_term_at(text: &str, extra: &[Term]) -> Option<(usize, Term)> {
    let begins = |spelling: &&str| {
        text.split_at_checked(spelling.len())
            .is_some_and(|(word, rest)| word.eq_ignore_ascii_case(spelling) && !rest.starts_with(joins_word))
    };
    // Cards are drawn in every frame of heavy traffic, so most terms are ruled out by one quick search.
    let opening = text.get(..3)?.to_ascii_lowercase();
    let likely = TERMS.iter().chain(extra).filter(|term| term.0.contains(&opening) || opening == "ttl");
    let found = likely.flat_map(|&term| term.spellings().filter(begins).map(move |it| (it.len(), term)));
    found.max_by_key(|(length, _)| *length)
}
