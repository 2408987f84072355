//! Why a search could not tell, and what the user can do about it.

use serde::{Deserialize, Serialize};

use crate::broker::Name;
use crate::sim::ProgramState;
use crate::sim::process::Why;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Doubt {
    /// The search is still running, or it was told to stop at another finding.
    NotSearched,
    /// The bounds do not have `order`. A report leaves such an answer out.
    NotAsked,
    /// Order takes two jobs, and the bounds allow one.
    OneJob,
    /// Order holds within the bounds, and breaks in a copy of the design that more jobs crowd.
    MoreJobs,
    /// The search of a board with programs tries only the order of time.
    OrderOfPrograms,
    /// The search reached `max_states`.
    StateLimit,
    MemoryLimit,
    /// The publisher's templates give more kinds of message than the search tries.
    TooManyVariants {
        publisher: Name,
    },
    /// The bounds give too few jobs to fill this queue, and the finding appears once it is full.
    LengthLimit {
        queue: Name,
    },
    /// The bounds give too few jobs to keep one waiting at this consumer until the consumer timeout.
    Backlog {
        consumer: Name,
    },
    /// Other jobs can keep this consumer's equals busy, so that a failed job comes back to it again and again.
    Outage {
        consumer: Name,
    },
    /// This queue's consumer timeout can pass before the broker notices a consumer that is cut off.
    Silence {
        queue: Name,
    },
    /// This stream's retention can delete a job that a reader has not come to.
    Retention {
        queue: Name,
    },
    /// This consumer starts in a stream at a time or an offset that a search does not reach.
    StreamStart {
        consumer: Name,
    },
    /// This consumer has more instances than were searched, and each reads a stream and publishes.
    Fleet {
        consumer: Name,
    },
    /// This consumer has more instances than were searched, and returned messages go along them to a different one.
    MixedFleet {
        consumer: Name,
        searched: u32,
    },
    /// The finding needs this job, whose number is past the bounds.
    LaterJob {
        publisher: Name,
        job: u32,
    },
    /// This exchange hashes the id of a job that a consumer makes, or a header that the broker writes.
    Hashing {
        exchange: Name,
    },
    /// Jobs reach this queue or exchange, which is not simulated.
    NotSimulated {
        node: Name,
    },
    /// A run reached one of the simulation's own limits.
    Stopped {
        cause: String,
    },
    /// Consumers make new jobs without end.
    EndlessJobs,
    /// A simplified copy of the design shows the finding, but no run of the design itself was found.
    Unconfirmed,
    /// The board has programs, and this is not the page, where they can run.
    ProgramsNotRun,
    /// `cause` completes "It…".
    ProgramFailed {
        program: Name,
        cause: String,
    },
    /// With every program run, nothing was published.
    NoJobs,
    /// One run with programs does not come to an end that can be judged.
    RunTooLong,
    /// A job circles even with no fault, so no faults were tried.
    Circles,
    /// The search has run the programs as often as it will.
    ExecutionLimit,
}

impl Doubt {
    /// For a process that Warren stopped.
    pub(super) fn of_stopped(program: &Name, state: &ProgramState) -> Option<Self> {
        let ProgramState::Stopped { why, .. } = state else { return None };
        let cause = match why {
            Why::Busy => "ran for too long without waiting",
            Why::Output | Why::Transcript => "wrote or printed too much",
            Why::Memory => "used too much memory",
            Why::Unsupported => "uses something that cannot work in the page",
            Why::Unavailable => "could not be started here",
            Why::Diverged => "did something else when it was run again with the same input",
        };
        Some(Self::ProgramFailed { program: program.clone(), cause: cause.to_owned() + &at_line(state) })
    }

    /// For a process that exited with an error.
    pub(super) fn of_failed(program: &Name, state: &ProgramState) -> Option<Self> {
        let cause = match state {
            ProgramState::Exited { error: Some(error), .. } => {
                format!("failed{} ({})", at_line(state), error.message)
            }
            ProgramState::Exited { code, .. } if *code != 0 => format!("exited with code {code}"),
            _ => return None,
        };
        Some(Self::ProgramFailed { program: program.clone(), cause })
    }

    pub fn why(&self) -> String {
        match self {
            Self::Stopped { cause } => format!("The simulation cannot follow this design, because {cause}."),
            Self::Fleet { consumer } => format!(
                "Every instance of {consumer} reads each message and publishes another for it, and the search ran only a few of them."
            ),
            Self::MixedFleet { consumer, searched } => format!(
                "{consumer} shares a queue with a different consumer, so the number of its instances decides who gets a \
                 message that comes back. The search ran only {searched} of them."
            ),
            Self::Silence { queue } => format!(
                "The consumer timeout of {queue} can pass before the broker notices that a consumer is cut off. The \
                 search tries that only for a consumer that hangs, and then this can happen."
            ),
            Self::NotAsked => "The search was not asked about this.".into(),
            Self::OneJob => "It takes two messages to be out of order, and the search has one.".into(),
            Self::MoreJobs => {
                "Order holds for these few messages. It breaks once there are enough to fill a prefetch or a queue, or to \
                 come round to the same place.".into()
            }
            Self::OrderOfPrograms => "Programs are run in the order of time alone, so other orders are not tried.".into(),
            Self::NotSearched => "The search has not finished looking for this.".into(),
            Self::StateLimit => {
                "The search reached its limit of states before it had tried every run.".into()
            }
            Self::MemoryLimit => "The search reached its memory limit before it had tried every run.".into(),
            Self::TooManyVariants { publisher } => {
                format!("{publisher} can send more kinds of message than the search tries.")
            }
            Self::LengthLimit { queue } => format!(
                "The search has too few messages to reach the length limit of {queue}. Once the queue is full, \
                 its limit can discard or refuse messages, and with drop-head it discards confirmed messages."
            ),
            Self::Backlog { consumer } => format!(
                "The search has too few messages to build a backlog at {consumer}. With all its messages, one can wait \
                 there until the consumer timeout takes it back."
            ),
            Self::Outage { consumer } => format!(
                "This can happen if a failed message comes back to {consumer} each time while its work fails. Other \
                 messages can bring that about, by keeping the consumers beside it busy."
            ),
            Self::Retention { queue } => format!(
                "The search has too few messages and no clock to reach the retention limit of {queue}. A reader that \
                 falls behind that limit misses messages, and is not told."
            ),
            Self::StreamStart { consumer } => format!(
                "The search has too few messages and no clock to tell where {consumer} starts in its stream. With a \
                 longer log or a longer absence, this can happen."
            ),
            Self::LaterJob { publisher, job } => {
                format!(
                    "Message {job} of {publisher} fares differently from the first ones, and the search stops before it."
                )
            }
            Self::NotSimulated { node } => {
                format!("Messages reach {node}, which is not simulated, so what becomes of them is unknown.")
            }
            Self::Hashing { exchange } => format!(
                "{exchange} hashes something that no publisher sets, so later messages may go where the first ones do not."
            ),
            Self::ProgramsNotRun => "The board has programs, and only the page can run them.".into(),
            Self::ProgramFailed { program, cause } => format!("The program {program} {cause}."),
            Self::NoJobs => {
                "With every program running, nothing was published, so there is no message to follow.".into()
            }
            Self::RunTooLong => {
                "One run of the programs went on for longer than the search follows it.".into()
            }
            Self::Circles => "A message circles even when nothing goes wrong, so no faults were tried.".into(),
            Self::ExecutionLimit => {
                "The search ran the programs as often as it will, before it had tried every fault.".into()
            }
            Self::EndlessJobs => "Consumers keep making new messages, so the search cannot try every run.".into(),
            Self::Unconfirmed => {
                "A simplified copy of the design shows this, but the search found no run of the design \
                 itself that does."
                    .into()
            }
        }
    }

    pub fn what_to_try(&self) -> String {
        match self {
            Self::Fleet { consumer } => format!("Give {consumer} two instances, and search again."),
            Self::MixedFleet { consumer, searched } => {
                format!("Give {consumer} {searched} instances, or a queue of its own, and search again.")
            }
            Self::Silence { .. } => "Let consumers hang too, and search again.".into(),
            Self::NotAsked => "Ask about order too.".into(),
            Self::OneJob => "Search two messages or more.".into(),
            Self::MoreJobs => {
                "To see it happen, search two more messages and no faults, with prefetches of at most 2 and length limits of 1.".into()
            }
            Self::OrderOfPrograms => "Check a copy of the board with publishers and consumers in their place.".into(),
            Self::NotSearched => "Let the search run to its end.".into(),
            Self::StateLimit => "Allow more states, or search fewer messages or faults.".into(),
            Self::MemoryLimit | Self::Unconfirmed => {
                "Search fewer messages or faults, or check a copy of the board with fewer clients.".into()
            }
            Self::TooManyVariants { publisher } => {
                format!("Give {publisher} fewer choices in its routing key, message id and body.")
            }
            Self::LengthLimit { queue } => format!(
                "To see it happen, lower the limit of {queue} to 1 and search again. To keep the messages, \
                 dead-letter them to a queue that is read."
            ),
            Self::Backlog { consumer } => {
                format!(
                    "Give {consumer} a prefetch small enough to work through within the consumer timeout."
                )
            }
            Self::Outage { consumer } => {
                format!("To see it happen, have the work of {consumer} fail some of the time, and search again.")
            }
            Self::Retention { queue } => format!(
                "Make sure that {queue} keeps more than any reader can fall behind. To check the rest, remove its limits."
            ),
            Self::StreamStart { consumer } => format!("Have {consumer} start at first, and search again."),
            Self::LaterJob { job, .. } => {
                format!("Search {job} messages, or make the first message the one that fares differently.")
            }
            Self::NotSimulated { node } => {
                format!("Check a copy of the board with a simulated queue or exchange in place of {node}.")
            }
            Self::Hashing { exchange } => {
                format!(
                    "Check a copy of the board in which {exchange} hashes the routing key or the correlation id."
                )
            }
            Self::Stopped { .. } => "Check a copy of the board without that part.".into(),
            Self::ProgramsNotRun => {
                "Open the board in the playground, and ask \"Can it lose a message?\" there.".into()
            }
            Self::ProgramFailed { program, .. } => {
                format!("Run {program} on the board to see why, and search again.")
            }
            Self::NoJobs => "Add a publisher, or a program that publishes.".into(),
            Self::RunTooLong => "Have the programs send fewer messages, or poll less often.".into(),
            Self::Circles => "Deal with the livelock first.".into(),
            Self::ExecutionLimit => "Search fewer messages or faults.".into(),
            Self::EndlessJobs => "Break the loop of forwards and search again.".into(),
        }
    }
}

fn at_line(state: &ProgramState) -> String {
    state.line().map(|line| format!(" at line {line}")).unwrap_or_default()
}
