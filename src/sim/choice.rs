//! The things that can happen next. Each kind of actor has its own kinds of step.

use super::StepKind;
use super::clients::Clients;
use super::net::Host;
use crate::broker::Name;
use crate::broker::pack::{Pack, Unpack};
use crate::scenario::FaultKind;

/// A publisher or consumer. It keeps its id for the life of a world, and ids are never reused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Pack, Unpack)]
pub struct ClientId(u32);

/// A queue on the board. Unlike the broker's queue, it outlasts a deletion or a restart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Pack, Unpack)]
pub struct QueueId(u32);

/// A program's card, through all its processes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Pack, Unpack)]
pub struct ProgramId(u32);

impl ProgramId {
    pub(super) fn at(index: usize) -> Self {
        Self(index as u32)
    }

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl ClientId {
    pub(super) fn at(index: usize) -> Self {
        Self(index as u32)
    }

    /// Ids count up from 0, so they can index a list.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl QueueId {
    pub(super) fn at(index: usize) -> Self {
        Self(index as u32)
    }

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Pack, Unpack)]
pub enum Actor {
    Client(ClientId),
    Queue(QueueId),
    Program(ProgramId),
    /// The broker as a whole, and the fault schedule.
    World,
}

impl Actor {
    pub(super) fn all(host: &Host, clients: &Clients) -> impl Iterator<Item = Self> + use<> {
        let (queues, programs) =
            (host.disks().ids().map(Self::Queue), host.programs.ids().map(Self::Program));
        clients.ids().map(Self::Client).chain(queues).chain(programs).chain([Self::World])
    }

    pub(super) fn name(self, host: &Host, clients: &Clients) -> Name {
        match self {
            Self::Client(id) => clients[id].line.name.clone(),
            Self::Queue(id) => host.disks()[id].queue.clone(),
            Self::Program(id) => host.programs[id].name.clone(),
            Self::World => Name::default(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Pack, Unpack)]
pub enum Choice {
    Publisher(ClientId, PublisherStep),
    Consumer(ClientId, ConsumerStep),
    Connection(ClientId, ConnectionStep),
    Queue(QueueId, QueueStep),
    Program(ProgramId, ProgramStep),
    World(WorldStep),
    Fault(FaultKind, Actor),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Pack, Unpack)]
pub enum PublisherStep {
    /// Begins a job. In a search, `variant` settles the choices in the message's templates.
    Commit {
        variant: u32,
    },
    Send,
    Resend,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Pack, Unpack)]
pub enum ConsumerStep {
    /// The work in hand ends.
    Work,
    /// Sends an ack, nack or reject.
    Settle,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Pack, Unpack)]
pub enum ConnectionStep {
    /// A frame reaches the broker.
    Arrive,
    /// A frame reaches the client.
    Receive,
    /// The broker notices the `nth` of the client's dead connections.
    Notice { nth: u32 },
    /// The client restarts, wakes or reconnects.
    Recover,
    /// The client has held a delivery too long, and the broker closes its channel or cancels it.
    ConsumerTimeout,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Pack, Unpack)]
pub enum QueueStep {
    Store,
    /// The `nth` stopped replica starts again.
    ReplicaUp {
        nth: u32,
    },
    MessageExpires,
    /// The time of its unacked messages runs out, so that they expire if they are given back.
    UnackedExpire,
    RetryDeadLetters,
    /// The retry delay of one message ends.
    RetryDelayEnds,
    QueueExpires,
}

/// Each `nth` is one of the program's connections, oldest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pack, Unpack)]
pub enum ProgramStep {
    /// Its process is given what has reached it, and the time.
    Wake,
    /// The next thing that the process does in its turn.
    Act,
    /// A method reaches the broker.
    Arrive { nth: u32 },
    /// The broker notices that the connection is dead.
    Notice { nth: u32 },
    /// The broker sends a heartbeat, or looks for one.
    Tick { nth: u32 },
    /// It is run again after a fault.
    Recover,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Pack, Unpack)]
pub enum WorldStep {
    BrokerUp,
    /// The broker's clock reaches a deadline. A search fires the timers one by one instead.
    Deadline,
    /// A delayed exchange routes a message. A run stores it by the exchange and the job, and not by `nth`.
    DelayEnds {
        nth: u32,
    },
    ScheduledFault,
    Chaos,
}

impl Choice {
    pub fn actor(self) -> Actor {
        match self {
            Self::Publisher(id, _) | Self::Consumer(id, _) | Self::Connection(id, _) => Actor::Client(id),
            Self::Queue(id, _) => Actor::Queue(id),
            Self::Program(id, _) => Actor::Program(id),
            Self::World(_) => Actor::World,
            Self::Fault(_, actor) => actor,
        }
    }

    /// The same choice, but for the variant of a commit.
    pub fn with_variant(self, variant: u32) -> Self {
        match self {
            Self::Publisher(id, PublisherStep::Commit { .. }) => {
                Self::Publisher(id, PublisherStep::Commit { variant })
            }
            other => other,
        }
    }

    /// The `what` and the `pick` under which a run stores it.
    pub fn stored(self) -> (StepKind, u32) {
        match self {
            Self::Publisher(_, PublisherStep::Commit { variant }) => (StepKind::Commit, variant),
            Self::Publisher(_, PublisherStep::Send) => (StepKind::Send, 0),
            Self::Publisher(_, PublisherStep::Resend) => (StepKind::Resend, 0),
            Self::Consumer(_, ConsumerStep::Work) => (StepKind::Work, 0),
            Self::Consumer(_, ConsumerStep::Settle) => (StepKind::Settle, 0),
            Self::Connection(_, ConnectionStep::Arrive) => (StepKind::Arrive, 0),
            Self::Connection(_, ConnectionStep::Receive) => (StepKind::Receive, 0),
            Self::Connection(_, ConnectionStep::Notice { nth }) => (StepKind::Notice, nth),
            Self::Connection(_, ConnectionStep::Recover) => (StepKind::Recover, 0),
            Self::Connection(_, ConnectionStep::ConsumerTimeout) => (StepKind::ConsumerTimeout, 0),
            Self::Queue(_, QueueStep::Store) => (StepKind::Store, 0),
            Self::Queue(_, QueueStep::ReplicaUp { nth }) => (StepKind::ReplicaUp, nth),
            Self::Queue(_, QueueStep::MessageExpires) => (StepKind::MessageExpires, 0),
            Self::Queue(_, QueueStep::UnackedExpire) => (StepKind::UnackedExpire, 0),
            Self::Queue(_, QueueStep::RetryDeadLetters) => (StepKind::RetryDeadLetters, 0),
            Self::Queue(_, QueueStep::RetryDelayEnds) => (StepKind::RetryDelayEnds, 0),
            Self::Queue(_, QueueStep::QueueExpires) => (StepKind::QueueExpires, 0),
            Self::Program(..) => (StepKind::Program, 0),
            Self::World(WorldStep::BrokerUp) => (StepKind::BrokerUp, 0),
            Self::World(WorldStep::Deadline) => (StepKind::Deadline, 0),
            Self::World(WorldStep::DelayEnds { .. }) => (StepKind::DelayEnds, 0),
            Self::World(WorldStep::ScheduledFault) => (StepKind::ScheduledFault, 0),
            Self::World(WorldStep::Chaos) => (StepKind::Chaos, 0),
            Self::Fault(kind, _) => (StepKind::Fault(kind), 0),
        }
    }

    /// For trace digests: tells apart the things that one client can do in one millisecond.
    pub(super) fn digest_code(self) -> u8 {
        match self.stored().0 {
            StepKind::Commit => 0,
            StepKind::Send => 1,
            StepKind::Resend => 2,
            StepKind::Arrive => 3,
            StepKind::Receive => 4,
            StepKind::Work => 5,
            StepKind::Settle => 6,
            _ => 7,
        }
    }
}
