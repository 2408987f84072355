//! How much a document may hold. Anything past a limit is refused with a message that names it.

/// The text of a scenario, lesson or run, and what a link may inflate to.
pub const DOCUMENT_BYTES: usize = 16_000_000;
/// Objects and lists inside one another.
pub const NESTING: usize = 64;
/// Tables and lists inside one another in arguments, headers or a policy.
pub const TABLE_NESTING: usize = 16;
/// Publishers, exchanges, queues and consumers together.
pub const NODES: usize = 10_000;
/// The processes behind one consumer's card.
pub const INSTANCES: u32 = 1000;
/// The instances of all consumers together.
pub const BOARD_INSTANCES: usize = 10_000;
pub const BINDINGS: usize = 50_000;
/// Pairs of a consumer's instance and one of its queues.
pub const SUBSCRIPTIONS: usize = 50_000;
/// Of one consumer.
pub const RETRY_ROUTES: usize = 20;
pub const POLICIES: usize = 1000;
/// Policies times queues and exchanges: each pair is a pattern to match.
pub const POLICY_MATCHES: usize = 1_000_000;
/// The instructions of all policies' patterns, times queues and exchanges. `^orders\.` has eight.
pub const PATTERN_WORK: usize = 50_000_000;
pub const PROGRAMS: usize = 100;
/// The source of one program, and its arguments together.
pub const SOURCE_BYTES: usize = 500_000;
pub const ARGS: usize = 1000;
pub const NOTES: usize = 10_000;
pub const FAULTS: usize = 10_000;
/// A name, a routing key or a text property: AMQP's short string.
pub const NAME_BYTES: usize = 255;
/// A title or a caption.
pub const TITLE_BYTES: usize = 1000;
pub const BODY_BYTES: usize = 1_000_000;
/// A body with `{{n}}` or `{{a|b}}` in it, of which each job has its own copy.
pub const TEMPLATE_BYTES: usize = 64_000;
/// Jobs of one publisher, and faults of a chaos setting.
pub const COUNT: u64 = 1_000_000_000;
/// Jobs in one burst, batch or window, and attempts at one job.
pub const BURST: u64 = 1_000_000;
/// Any moment or duration: a year.
pub const TIME_MS: u64 = 365 * 24 * 60 * 60 * 1000;
/// A card's distance from the origin.
pub const COORDINATE: i32 = 10_000_000;
/// The largest whole number that JavaScript holds exactly.
pub const SEED: u64 = (1 << 53) - 1;
