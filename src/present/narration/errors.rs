//! What RabbitMQ's error texts mean.

use crate::broker::TRANSIENT_SHARED_QUEUES;

/// A phrase from the broker's text, and its meaning. The first that occurs wins.
const MEANINGS: &[(&str, &str)] = &[
    (
        TRANSIENT_SHARED_QUEUES,
        "RabbitMQ 4.3 refuses a queue that is neither durable nor exclusive, and closes the connection. \
         Declare it durable or exclusive, or use RabbitMQ 4.2.",
    ),
    (
        "queue_master_locator",
        "RabbitMQ 4.3 refuses x-queue-master-locator, and closes the connection. Use x-queue-leader-locator.",
    ),
    ("'#' wildcards", "RabbitMQ 4.3 allows a topic binding at most two words that are #."),
    (
        "unknown delivery tag",
        "A delivery tag can be settled once, and only on the channel that delivered it. \
         The broker closed the channel, and everything unacked on it went back to its queue.",
    ),
    (
        "timed out",
        "It held a message past the consumer timeout without an ack. \
         The broker closed its channel, and took back all that it held.",
    ),
    (
        "inequivalent arg",
        "It already exists with other settings. RabbitMQ never changes those: delete it and declare it again.",
    ),
    (
        "no exchange",
        "That exchange does not exist. Using a missing exchange closes the channel, mandatory or not.",
    ),
    ("no queue", "That queue does not exist. It may have been auto-deleted, or not have survived a restart."),
    (
        "internal exchange",
        "An internal exchange takes messages only from other exchanges, never from a publisher.",
    ),
    ("exclusive use", "An exclusive consumer must be the only consumer of its queue."),
    (
        "cannot obtain exclusive access",
        "An exclusive queue belongs to one connection, and no other may use it.",
    ),
    ("basic.get operations", "A quorum queue with a single active consumer does not allow basic.get."),
    (
        "prefetch count is not set",
        "A stream holds a consumer back only by its prefetch, so that must be 1 or more.",
    ),
    (
        "automatic acknowledgement",
        "A stream sends more only when it gets an ack, so it does not allow auto-ack.",
    ),
    (
        "not supported by stream",
        "Nothing but retention takes a message out of a stream, and only a consumer can read one.",
    ),
    (
        "of queue type rabbit_stream_queue",
        "A stream does not take that argument. It has no TTL, length limit, dead letters or priorities.",
    ),
    (
        "x-stream-offset",
        "An offset is for a stream only. It is first, last, next, a number, a timestamp or an interval such as 5m.",
    ),
    ("user_id", "The broker checks user_id against the user who connected, which here is guest."),
    (
        "invalid expiration",
        "The expiration property must be a whole number of milliseconds, written as text.",
    ),
    ("message size", "The body is over the broker’s limit of 16 MiB."),
    (
        "fast reply consumer",
        "Direct reply-to needs a consumer on amq.rabbitmq.reply-to, on the same channel, before publishing.",
    ),
    ("routing_key_but_no_dlx", "A dead-letter routing key needs a dead-letter exchange."),
    (
        "The binding key must",
        "A binding key of a hash exchange is its weight: a whole number from 1, such as 1.",
    ),
    (
        "INTERNAL_ERROR",
        "RabbitMQ crashed on this request, and closed the connection. \
         One cause is an x-delay header that is text but no whole number.",
    ),
    ("CONNECTION_FORCED", "The broker is shutting down, and closes every connection."),
];

/// Explains a channel or connection error's `reply_text` in plain words.
pub fn explain_error(reply_text: &str) -> &'static str {
    let known = MEANINGS.iter().find(|(phrase, _)| reply_text.contains(phrase));
    known.map_or("The broker refused the request, and closed the channel it came on.", |(_, meaning)| meaning)
}
