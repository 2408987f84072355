//! The words of every setting.

use crate::broker::Version;

#[derive(Debug, PartialEq, Eq)]
pub struct Label {
    /// Unique. What follows its dot is the setting's name in RabbitMQ or in a scenario file.
    pub id: &'static str,
    pub text: &'static str,
    pub help: &'static str,
    /// For a fixed list: each value and its words.
    pub choices: &'static [(&'static str, &'static str)],
}

impl Label {
    /// The setting's name in RabbitMQ or in a scenario file. A button or a section has none.
    pub fn name(&self) -> &'static str {
        self.id.split_once('.').map_or("", |(_, name)| name)
    }

    pub fn help_on(&self, version: Version) -> &'static str {
        let newer = HELP_ON_4_3.iter().find(|(label, _)| label.id == self.id);
        newer.filter(|_| version == Version::V4_3).map_or(self.help, |(_, help)| help)
    }
}

const HELP_ON_4_3: [(&Label, &str); 6] = [
    (
        QUEUE_DURABLE,
        "The queue survives a restart; in a classic one, messages must be persistent too. Only an exclusive queue may do without.",
    ),
    (
        CONSUMER_ON_FAILURE,
        "What it does with the message whose work failed. A delivery limit counts a reject, but never a nack.",
    ),
    (
        ARGUMENT_DELIVERY_LIMIT,
        "Rejects and lost consumers allowed before a message is dead-lettered: 20 unless set, -1 for no limit. A nack does not count. Quorum only.",
    ),
    (
        ARGUMENT_MAX_PRIORITY,
        "Makes a classic queue sort by priority, up to 255. Quorum queues always do, from 0 to 31, with 4 for a message that has none.",
    ),
    (
        ARGUMENT_CONSUMER_TIMEOUT,
        "A message held unacked for longer goes back, and its consumer is cancelled: 30 minutes unless set. Quorum only.",
    ),
    (
        ARGUMENT_DELAYED_RETRY_TYPE,
        "Which messages wait before they are delivered again. It needs a first delay. Quorum only.",
    ),
];

/// Each entry is `CONSTANT = id, text, help, [value => words, …];`. The help and the choices may be left out.
macro_rules! labels {
    ($($name:ident = $id:literal, $text:literal $(, $help:literal $(, [$($value:literal => $words:literal),*])?)?;)*) => {
        $(pub const $name: &Label =
            &Label { id: $id, text: $text, help: concat!($($help)?), choices: &[$($($(($value, $words)),*)?)?] };)*
    };
}

labels! {
    NAME = "name", "Name", "Renaming keeps its connections and its messages.";
    DUPLICATE = "duplicate", "Duplicate";
    DELETE = "delete", "Delete";
    REMOVE = "remove", "Remove";
    REMOVE_ENTRY = "remove_entry", "Remove";
    PLACE = "place", "Place on the board";
    LEFT = "left", "Left", "Board pixels from the left.";
    TOP = "top", "Top", "Board pixels from the top.";
    NODE_MISSING = "node.missing", "Not declared",
        "Others may refer to it, but the broker does not have it.";

    PUBLISHER_ROUTING_KEY = "publisher.routing_key", "Routing key",
        "Matching bindings light up as you type. {{n}} counts messages; {{a|b}} picks one at random.";
    PUBLISHER_BODY = "publisher.body", "Body", "The broker never reads it. {{n}} and {{a|b}} work here too.";
    PUBLISHER_EXCHANGE = "publisher.exchange", "Exchange",
        "The default exchange routes to the queue that the key names.";
    PUBLISHER_CONFIRMS = "publisher.confirms", "Confirms",
        "confirm.select: the broker answers each publish once it has taken responsibility.",
        ["off" => "Off", "each" => "Wait for each", "batch" => "Wait after a batch",
         "async" => "Asynchronous"];
    PUBLISHER_BATCH_SIZE = "publisher.batch_size", "Batch size",
        "Messages sent before waiting for all their confirms.";
    PUBLISHER_WINDOW = "publisher.window", "Window", "The most messages left unconfirmed at once.";
    PROPERTY_DELIVERY_MODE = "property.delivery_mode", "Delivery mode",
        "In a classic queue, only persistent messages survive a restart.",
        ["" => "Not set (transient)", "1" => "1 transient", "2" => "2 persistent"];
    PUBLISHER_MANDATORY = "publisher.mandatory", "Mandatory",
        "A message that reaches no queue comes back instead of being dropped.";
    PUBLISHER_RETRY = "publisher.retry", "Retry",
        "Resends what was refused, returned or left unconfirmed, with the same message_id.";
    PUBLISHER_MAX_ATTEMPTS = "publisher.max_attempts", "Attempts",
        "It gives up after this many refusals or returns.";
    PUBLISHER_OUTBOX = "publisher.outbox", "Outbox",
        "Keeps each message in its own database until confirmed, so a crash cannot lose it.";
    RATE = "rate", "Sending by itself";
    PUBLISHER_COUNT = "publisher.count", "Number of messages", "Left empty, it waits for a click.";
    PUBLISHER_EVERY_MS = "publisher.every_ms", "Gap (ms)",
        "The least time between bursts. Waiting for confirms can make it longer.";
    PUBLISHER_BURST = "publisher.burst", "Burst", "Messages sent together.";
    PUBLISHER_START_MS = "publisher.start_ms", "Start (ms)", "When the first is sent.";
    DELAY = "header.x-delay", "Delay (ms)", "How long the delayed exchange keeps each message. Empty means no delay.";
    HEADERS = "headers", "Headers";
    ADD_HEADER = "add_header", "New header",
        "A headers exchange routes on these. A list named CC or BCC adds routing keys.";
    PROPERTIES = "properties", "Other properties";
    PROPERTY_CONTENT_TYPE = "property.content_type", "Content type",
        "For consumers, such as application/json. The broker does not check it.";
    PROPERTY_CONTENT_ENCODING = "property.content_encoding", "Content encoding",
        "For consumers, such as gzip.";
    PROPERTY_PRIORITY = "property.priority", "Priority",
        "Higher goes first, in a quorum queue or a classic one with x-max-priority.";
    PROPERTY_EXPIRATION = "property.expiration", "Expiration (ms)",
        "This message’s own TTL. It expires only once it is at the head of a queue.";
    PROPERTY_MESSAGE_ID = "property.message_id", "Message id",
        "Left empty, each message gets its own. Idempotent consumers go by it.";
    PROPERTY_CORRELATION_ID = "property.correlation_id", "Correlation id", "Ties a reply to its request.";
    PROPERTY_REPLY_TO = "property.reply_to", "Reply to",
        "A queue for replies, or amq.rabbitmq.reply-to. It listens to the latter, and to a queue named by the server.";
    PROPERTY_TIMESTAMP = "property.timestamp", "Timestamp",
        "Seconds since 1970. The broker does not set or read it.";
    PROPERTY_TYPE = "property.type", "Type", "Your own name for this kind of message.";
    PROPERTY_USER_ID = "property.user_id", "User id",
        "Must be the connected user, guest, or the broker closes the channel.";
    PROPERTY_APP_ID = "property.app_id", "App id", "Your own name for the sending program.";
    PROPERTY_CLUSTER_ID = "property.cluster_id", "Cluster id", "No longer used by AMQP, but carried along.";

    CONSUMER_ACK = "consumer.ack", "Acknowledgement",
        "Until a message is acked, the queue keeps it and can give it to another consumer.",
        ["by-hand" => "By hand", "auto" => "Auto-ack (no_ack)", "before-work" => "Before the work",
         "after-work" => "After the work", "never" => "Never"];
    CONSUMER_INSTANCES = "consumer.instances", "Instances",
        "How many equal processes the card stands for, up to 1,000. Each has its own connection and prefetch.";
    CONSUMER_PREFETCH_COUNT = "consumer.prefetch_count", "Prefetch",
        "The most unacked messages it is sent from each queue. 0 is no limit.";
    CONSUMER_WORK_MS = "consumer.work_ms", "Work time (ms)",
        "It works on one message at a time; the rest wait in its buffer.";
    CONSUMER_IDEMPOTENT = "consumer.idempotent", "Idempotent",
        "Records each message_id with its work, and skips repeats.";
    CONSUMER_STREAM_OFFSET = "consumer.x-stream-offset", "Start in a stream",
        "first, last, next, an offset, or a time ago such as 30s. Changing it forgets the kept offset.";
    CONSUMER_KEEP_OFFSET = "consumer.keep_offset", "Keep the offset",
        "The broker does not remember how far it got. With an offset kept, it goes on after that.",
        ["never" => "Never", "before-work" => "Before the work", "after-work" => "After the work"];
    DROP_QUEUE = "drop_queue", "Stop consuming";
    ADD_QUEUE = "add_queue", "Consume from", "It can take messages from several queues.";
    WORK = "work", "Varying work time";
    CONSUMER_WORK_MAX_MS = "consumer.work_max_ms", "Longest work time (ms)",
        "The work for each message takes a random time from the work time up to this.";
    CONSUMER_WORK_PER_DOT_MS = "consumer.work_per_dot_ms", "Time per dot (ms)",
        "Added for each full stop in the body, as in RabbitMQ’s tutorial.";
    FAILURES = "failures", "When work fails";
    CONSUMER_FAIL_PERCENT = "consumer.fail_percent", "Share that fails (%)",
        "Each attempt fails with this chance.";
    CONSUMER_FAIL_FIRST_ATTEMPTS = "consumer.fail_first_attempts", "First attempts that fail",
        "Every message fails this many times before it succeeds.";
    CONSUMER_FAIL_MATCHING = "consumer.fail_matching", "Poison text",
        "Work always fails when the body contains this.";
    CONSUMER_FAIL_DURING = "consumer.fail_during", "Outage", "All work fails for a time.";
    OUTAGE_FROM_MS = "outage.from_ms", "From (ms)", "When the outage begins.";
    OUTAGE_UNTIL_MS = "outage.until_ms", "Until (ms)", "When work succeeds again.";
    CONSUMER_ON_FAILURE = "consumer.on_failure", "On failure",
        "What it does with the message whose work failed.",
        ["requeue" => "Nack and requeue", "reject-requeue" => "Reject and requeue",
         "reject" => "Reject without requeue", "crash" => "Crash",
         "forget" => "Forget to ack", "retry" => "Republish for a retry"];
    RETRY_EXCHANGE = "retry_route.exchange", "Retry exchange", "Where the failed message is republished.";
    RETRY_ROUTING_KEY = "retry_route.routing_key", "Retry routing key",
        "On the default exchange, the name of a queue.";
    ADD_RETRY_ROUTE = "add_retry_route", "Add a retry route",
        "Each failure of a message takes the next route. Past the last, it is rejected.";
    BUILD_RETRY_QUEUES = "build_retry_queues", "Build the retry queues";
    CONSUMER_RESTART_AFTER_MS = "consumer.restart_after_ms", "Restart after (ms)",
        "A supervisor restarts it after a crash. Left empty, it stays down.";
    ONWARD = "onward", "Forward and reply";
    CONSUMER_FORWARD = "consumer.forward", "Send onward",
        "Publishes a new message after each that it has done: one stage of a pipeline.";
    FORWARD_EXCHANGE = "forward.exchange", "Onward exchange", "Where the new message goes.";
    FORWARD_ROUTING_KEY = "forward.routing_key", "Onward routing key", "The new message’s key.";
    FORWARD_BODY = "forward.body", "Onward body", "Left empty, the body it received.";
    FORWARD_CONFIRMS = "forward.confirms", "Confirm before the ack",
        "Acks only once the broker has confirmed the new message, and sends it again for a repeat.";
    CONSUMER_REPLY = "consumer.reply", "Reply",
        "Answers to the message’s reply_to, with its correlation_id.";
    REPLY_BODY = "reply.body", "Reply body", "What the answer says.";
    SUBSCRIPTION = "subscription", "Sharing a queue";
    CONSUMER_X_PRIORITY = "consumer.x-priority", "Consumer priority",
        "Consumers with a higher priority are served first while they have room.";
    CONSUMER_EXCLUSIVE = "consumer.exclusive", "Exclusive consumer",
        "Asks to be the only consumer. The broker refuses if there is another.";

    EXCHANGE_TYPE = "exchange.type", "Type",
        "Direct matches the whole key, topic a pattern, and headers ignores the key. Fanout copies to all. \
         The two x- types come from plugins: one spreads keys over queues, and one delays messages.",
        ["direct" => "direct", "topic" => "topic", "fanout" => "fanout", "headers" => "headers",
         "x-consistent-hash" => "x-consistent-hash", "x-delayed-message" => "x-delayed-message"];
    DELAYED_TYPE = "exchange.x-delayed-type", "Routes as", "How it matches a message once the delay is over.",
        ["direct" => "direct", "topic" => "topic (matches nothing in 4.2)", "fanout" => "fanout",
         "headers" => "headers", "x-consistent-hash" => "x-consistent-hash"];
    HASH_BY = "hash_by", "Hash by", "Messages that agree in this go to the same queue.",
        ["routing_key" => "The routing key", "header" => "A header", "message_id" => "The message id",
         "correlation_id" => "The correlation id", "timestamp" => "The timestamp"];
    HASH_HEADER = "exchange.hash-header", "Header to hash", "All messages that lack it go to one queue.";
    ADD_BINDING = "add_binding", "Bind to", "Adds a binding, whose key you can then edit.";
    ARGUMENT_ALTERNATE_EXCHANGE = "argument.alternate-exchange", "Alternate exchange",
        "Takes the messages that match none of this exchange’s bindings.";
    LIFETIME = "lifetime", "Lifetime and access";
    EXCHANGE_DURABLE = "exchange.durable", "Durable",
        "Asks to survive a restart. RabbitMQ keeps the exchange either way.";
    EXCHANGE_AUTO_DELETE = "exchange.auto_delete", "Auto-delete",
        "Deleted when its last binding is removed.";
    EXCHANGE_INTERNAL = "exchange.internal", "Internal",
        "Only other exchanges may send to it, not publishers.";

    ARGUMENT_QUEUE_TYPE = "argument.queue-type", "Queue type",
        "A quorum queue keeps three replicas. A stream is a log, of which every consumer reads all.",
        ["" => "Default (classic)", "classic" => "classic", "quorum" => "quorum", "stream" => "stream"];
    QUEUE_DURABLE = "queue.durable", "Durable",
        "The queue survives a broker restart. In a classic one, messages must be persistent too.";
    QUEUE_AUTO_DELETE = "queue.auto_delete", "Auto-delete",
        "Deleted when its last consumer goes. Classic queues only.";
    QUEUE_EXCLUSIVE = "queue.exclusive", "Exclusive",
        "Belongs to its first consumer’s connection, and goes with it. Classic queues only.";
    QUEUE_SERVER_NAMED = "queue.server_named", "Named by the server",
        "One client’s own exclusive queue, with a new name on each connection. The name above only labels the card.";
    DEAD = "dead", "Dead letters";
    ARGUMENT_DEAD_LETTER_EXCHANGE = "argument.dead-letter-exchange", "Dead-letter exchange",
        "Takes what is rejected, expires, overflows or passes the delivery limit.";
    ARGUMENT_DEAD_LETTER_ROUTING_KEY = "argument.dead-letter-routing-key", "Dead-letter routing key",
        "Left empty, a dead letter keeps its own key.";
    ARGUMENT_DELIVERY_LIMIT = "argument.delivery-limit", "Delivery limit",
        "Returns allowed before a message is dead-lettered: 20 unless set, -1 for no limit. Quorum only.";
    ARGUMENT_DEAD_LETTER_STRATEGY = "argument.dead-letter-strategy", "Dead-letter strategy",
        "At least once keeps a dead letter until a queue takes it. Quorum only, with reject-publish.",
        ["" => "Default (at-most-once)", "at-most-once" => "at-most-once",
         "at-least-once" => "at-least-once"];
    RETRY = "retry", "Delayed retry";
    ARGUMENT_DELAYED_RETRY_TYPE = "argument.delayed-retry-type", "Delay after",
        "Delayed retry needs RabbitMQ 4.3. This board is on 4.2, which does nothing with it.",
        ["" => "Default (disabled)", "disabled" => "disabled", "all" => "all: every return",
         "failed" => "failed: a reject or a lost consumer", "returned" => "returned: a nack or a timeout"];
    ARGUMENT_DELAYED_RETRY_MIN = "argument.delayed-retry-min", "First delay (ms)",
        "The delay is this times the message’s failures so far. A nack is no failure, so it never makes it grow.";
    ARGUMENT_DELAYED_RETRY_MAX = "argument.delayed-retry-max", "Longest delay (ms)",
        "The delay grows no further. Left empty, it does not grow at all.";
    LIMITS = "limits", "Time and length limits";
    ARGUMENT_MESSAGE_TTL = "argument.message-ttl", "Message TTL (ms)",
        "A message expires after this long in the queue, unless a consumer holds it.";
    ARGUMENT_MAX_LENGTH = "argument.max-length", "Max length",
        "Counts ready messages only, not unacked ones.";
    ARGUMENT_MAX_LENGTH_BYTES = "argument.max-length-bytes", "Max length in bytes",
        "Counts the bodies of ready messages.";
    ARGUMENT_OVERFLOW = "argument.overflow", "Overflow",
        "When full, drop the oldest, or nack the newest; the dlx form also dead-letters it (classic only).",
        ["" => "Default (drop-head)", "drop-head" => "drop-head", "reject-publish" => "reject-publish",
         "reject-publish-dlx" => "reject-publish-dlx"];
    ARGUMENT_EXPIRES = "argument.expires", "Queue expiry (ms)",
        "The queue is deleted, with its messages, after this long unused.";
    RETENTION = "retention", "Retention";
    RETENTION_MAX_LENGTH_BYTES = "retention.max-length-bytes", "Keep bytes",
        "While the log is larger than this, its oldest segment is deleted, read or not.";
    RETENTION_MAX_AGE = "retention.max-age", "Keep for",
        "A stream’s segment goes once its last message is this old: 30s, 5m, 2h or 7D.";
    RETENTION_SEGMENT_SIZE = "retention.stream-max-segment-size-bytes", "Segment size in bytes",
        "A stream deletes only whole segments, and never the newest: 500 MB unless set.";
    DISPATCH = "dispatch", "Order and consumers";
    ARGUMENT_MAX_PRIORITY = "argument.max-priority", "Max priority",
        "Makes a classic queue sort by priority, up to 255. Quorum queues always have two levels.";
    ARGUMENT_SINGLE_ACTIVE_CONSUMER = "argument.single-active-consumer", "Single active consumer",
        "One consumer gets everything; the next takes over if it goes.";
    ARGUMENT_CONSUMER_TIMEOUT = "argument.consumer-timeout", "Consumer timeout (ms)",
        "Holding a message unacked for longer closes the channel: 30 minutes unless set.";
    ARGUMENTS = "arguments", "Other arguments";
    ADD_ARGUMENT = "add_argument", "New argument",
        "Kept and exported as it is. The simulated broker ignores what it does not know.";
    ENTRY_TYPE = "entry_type", "Type", "",
        ["text" => "Text", "number" => "Integer", "decimal" => "Decimal", "boolean" => "Boolean",
         "list" => "List", "table" => "Table", "void" => "Void"];

    BINDING_SOURCE = "binding.source", "From exchange", "The exchange whose messages are tested.";
    BINDING_DESTINATION = "binding.destination", "To",
        "A queue, or another exchange that routes the message again.";
    BINDING_ROUTING_KEY = "binding.routing_key", "Binding key",
        "Direct: the whole key. Topic: * is one word, # is any number. Fanout and headers ignore it.";
    BINDING_WEIGHT = "weight.routing_key", "Weight",
        "The binding key of a hash exchange. A weight of 2 takes twice as many keys as 1.";
    ARGUMENT_MATCH = "argument.match", "Headers to match",
        "Names starting with x- are compared only in the with-x modes.",
        ["" => "Default (all)", "all" => "all", "any" => "any", "all-with-x" => "all-with-x",
         "any-with-x" => "any-with-x"];
    ADD_MATCH = "add_match", "New header to match",
        "A headers exchange compares name, type and value: 1 is not \"1\".";

    SCENARIO_TITLE = "scenario.title", "Title", "Shown in the header, and in links and files.";
    SCENARIO_CAPTION = "scenario.caption", "Caption", "Stays in view above the board. Say what to try.";
    TIMING = "timing", "Time and chance";
    SCENARIO_SEED = "scenario.seed", "Seed",
        "Decides every random choice, so the same seed gives the same run.";
    SCENARIO_LATENCY_MS = "scenario.latency_ms", "Network latency (ms)",
        "How long a frame takes between a client and the broker.";
    SCENARIO_STORE_MS = "scenario.store_ms", "Store time (ms)",
        "How long the broker takes to write a message to disk.";
    SCENARIO_HEARTBEAT_MS = "scenario.heartbeat_ms", "Heartbeat interval (ms)",
        "The broker notices a connection that has gone silent after three of these.";
    POLICIES = "policies", "Policies";
    ADD_POLICY = "add_policy", "Add a policy",
        "A policy sets arguments on whatever its pattern matches, with no need to recreate anything.";
    POLICY_NAME = "policy.name", "Policy name", "Any name, unique among policies.";
    POLICY_PATTERN = "policy.pattern", "Pattern", "A regular expression, searched for in each name.";
    POLICY_APPLY_TO = "policy.apply-to", "Apply to",
        "A queue whose type lacks one of the keys, such as delivery-limit, ignores the whole policy.",
        ["all" => "all", "queues" => "queues", "classic_queues" => "classic_queues",
         "quorum_queues" => "quorum_queues", "streams" => "streams", "exchanges" => "exchanges"];
    POLICY_PRIORITY = "policy.priority", "Policy priority",
        "Only the highest that matches applies. Policies never merge.";
    POLICY_OPERATOR = "policy.operator", "Operator policy",
        "Sets limits on top of the ordinary policy: the lower number wins.";
    POLICY_SIMULATED = "policy.simulated", "Simulated", "Cleared, the policy is only kept for export.";
    ADD_KEY = "add_key", "New policy key", "Kept and exported, but not simulated.";
    SCHEDULE = "schedule", "Scheduled faults";
    ADD_FAULT = "add_fault", "Add a fault", "A scheduled fault strikes at the same moment of every run.";
    FAULT_KIND = "fault.kind", "Fault", "What goes wrong.";
    FAULT_TARGET = "fault.target", "Target", "What it happens to.";
    FAULT_INSTANCE = "fault.instance", "Instance", "The number of the one that it happens to. Left empty, all of them.";
    FAULT_AT_MS = "fault.at_ms", "At (ms)", "Simulated time from the start of the run.";
    FAULT_RECOVER_AFTER_MS = "fault.recover_after_ms", "Recover after (ms)",
        "Left empty, a crashed part stays down until you restart it.";
    RANDOM = "random", "Chaos";
    SCENARIO_CHAOS = "scenario.chaos", "Random faults", "Drawn from the seed, so a run still repeats.";
    CHAOS_EVERY_MS = "chaos.every_ms", "Mean gap (ms)", "The average time between faults.";
    CHAOS_RECOVER_AFTER_MS = "chaos.recover_after_ms", "Recovery (ms)", "How long each fault lasts.";
    CHAOS_COUNT = "chaos.count", "Number of faults", "Left empty, they never stop.";
    ALLOWED_FAULT = "fault_kind", "Fault";

    BOUNDS = "bounds", "Bounds";
    BOUNDS_ORDER = "order", "Also ask whether order can break";
    BOUNDS_JOBS = "bounds.jobs", "Messages per publisher",
        "Resends and copies are not counted. More messages find faults that need a backlog, and take much longer.";
    BOUNDS_MAX_FAULTS = "bounds.max_faults", "Faults per run", "The most that may strike in one run.";
    BOUNDS_MAX_STATES = "bounds.max_states", "Most states", "The search stops here and says how far it got.";

    ENTRY = "entry", "";
    ITEM = "item", "";

    PROGRAM_LANGUAGE = "program.language", "Language", "",
        ["python" => "Python, with pika", "php" => "PHP, with php-amqplib",
         "javascript" => "JavaScript, with amqplib"];
    PROGRAM_ARGS = "program.args", "Arguments", "As on a command line: quotes hold words together.";
    PROGRAM_WORK_MARKER = "program.work_marker", "Work marker",
        "A message is done when the program prints a line that contains this. Without one, a message counts as done when \
         it is acked, so an ack that comes before the work cannot be seen.";
}
