//! What each card says.

pub mod client;
pub mod connection;
pub mod consumer;
pub mod exchange;
pub mod fleet;
pub mod group;
pub mod publisher;
pub mod queue;
pub mod stream;

use std::rc::Rc;

use super::viewport::Detail;
use crate::broker::{Millis, QueueStatus, Waiting};
use crate::present::programs::{self, Holdup};
use crate::present::words::grouped;
use crate::scenario::{NodeId, NodeKind};
use crate::sim::{
    ClientView, ConnectionView, ConsumerView, Health, Playground, ProgramView, PublisherView, QueueView,
    World,
};

/// All that a card shows of the run. While it stays the same, the card need not be drawn again.
#[derive(Debug, PartialEq)]
pub struct Live {
    /// `None` for an exchange that keeps nothing, and for a queue that the broker does not have.
    pub view: Option<NodeView>,
    /// The playhead is before the edit that added the card. It is drawn idle.
    pub comes_later: bool,
    /// The time, but only while something on the card counts down.
    pub now: Millis,
}

#[derive(Debug, PartialEq)]
pub enum NodeView {
    Publisher(PublisherView),
    Exchange(Waiting),
    Queue(QueueView),
    Consumer(ConsumerView),
    Connection(Rc<ConnectionView>),
    Program(Box<ProgramView>, Option<Holdup>),
}

impl Live {
    pub fn of(playground: &Playground, node: &NodeId, detail: Detail) -> Self {
        let world = playground.timeline().world();
        let limit = |most| if detail == Detail::Full { most } else { 0 };
        let view = match node.kind {
            _ if detail == Detail::Distant => None,
            NodeKind::Publisher => world.publisher(&node.name).map(NodeView::Publisher),
            NodeKind::Queue => world.queue(&node.name, limit(queue::MOST_CHIPS)).map(NodeView::Queue),
            NodeKind::Consumer => {
                world.consumer(&node.name, limit(consumer::MOST_DELIVERIES)).map(NodeView::Consumer)
            }
            NodeKind::Program => world.program(&node.name).map(|view| NodeView::Program(view.into(), None)),
            NodeKind::Exchange => Some(world.broker().query_kept(&node.name, limit(exchange::MOST_CHIPS)))
                .filter(|waiting| waiting.count > 0)
                .map(NodeView::Exchange),
        };
        let comes_later = view.is_none()
            && detail != Detail::Distant
            && playground.is_before_an_edit()
            && !world.scenario().contains(node);
        let view = view.or_else(|| NodeView::idle(node.kind).filter(|_| comes_later));
        let counts_down = view.as_ref().is_some_and(NodeView::counts_down);
        Self { view, comes_later, now: if counts_down { world.now() } else { Millis(0) } }
    }

    /// For a card on which nothing counts down.
    pub fn still(view: Option<NodeView>) -> Self {
        Self { view, comes_later: false, now: Millis(0) }
    }

    /// One or two words for a client that is not running.
    pub fn ailment(&self) -> Option<&'static str> {
        match self.view.as_ref()? {
            NodeView::Connection(view) => connection::ailment(view),
            NodeView::Program(view, _) => programs::ailment(view),
            view => client::ailment(view.client()?),
        }
    }

    /// The one line under the name of a card that is seen from afar.
    pub fn brief(&self) -> Option<String> {
        let count = || self.count().map(|(count, word)| format!("{} {word}", grouped(count)));
        match &self.view {
            Some(NodeView::Program(view, _)) if view.runs == 0 => Some("not started".into()),
            Some(NodeView::Consumer(view)) if self.ailment().is_none() && !view.instances.is_empty() => {
                let trouble = Some(fleet::census(view, fleet::State::is_trouble)).filter(|it| !it.is_empty());
                Some(format!("×{} · {}", grouped(view.instances.len() as u64), trouble.or_else(count)?))
            }
            _ => self.trouble().map(String::from).or_else(count),
        }
    }

    /// What it has beyond its [`count`](Self::count), where that is more than nothing.
    pub fn unsettled(&self) -> impl Iterator<Item = (u64, &'static str)> + use<> {
        let counts = match &self.view {
            Some(NodeView::Queue(view)) => {
                [(view.status.unacked, "unacked"), (view.status.delayed, "delayed")]
            }
            Some(NodeView::Consumer(view)) => [(view.held_count, "held"), (0, "")],
            _ => [(0, ""); 2],
        };
        counts.into_iter().filter(|(count, _)| *count > 0)
    }

    /// Its ailment, or what else keeps it from its work.
    pub fn trouble(&self) -> Option<&'static str> {
        self.ailment().or(match self.view.as_ref()? {
            NodeView::Queue(view) if view.status.replicas_up.is_some_and(|up| up <= queue::REPLICAS / 2) => {
                Some("stalled")
            }
            NodeView::Consumer(view) if view.instances.iter().any(|it| it.health != Health::Running) => {
                Some("partly down")
            }
            _ => None,
        })
    }

    /// The count that matters most, and its word.
    pub fn count(&self) -> Option<(u64, &'static str)> {
        Some(match self.view.as_ref()? {
            NodeView::Publisher(view) => (view.committed, "sent"),
            NodeView::Exchange(waiting) => (waiting.count, "waiting"),
            NodeView::Queue(view) => {
                (view.status.ready, if view.stream.is_some() { "in log" } else { "ready" })
            }
            NodeView::Consumer(view) => (view.worked_total, "done"),
            NodeView::Connection(view) if view.received > 0 => (view.acked, "done"),
            NodeView::Connection(view) => (view.published, "sent"),
            NodeView::Program(view, _) if !view.sources.is_empty() => (view.done, "done"),
            NodeView::Program(view, _) => (view.published, "sent"),
        })
    }
}

impl NodeView {
    fn idle(kind: NodeKind) -> Option<Self> {
        let client = ClientView { health: Health::Running, back_at: None, error: None, cancelled_by: None };
        Some(match kind {
            NodeKind::Exchange => return None,
            NodeKind::Program => Self::Program(Box::default(), None),
            NodeKind::Queue => Self::Queue(QueueView {
                status: QueueStatus::default(),
                next_retry_at: None,
                stream: None,
                ready: vec![],
                unacked: vec![],
            }),
            NodeKind::Publisher => Self::Publisher(PublisherView {
                client,
                committed: 0,
                unconfirmed: 0,
                outbox_rows: 0,
                replies: 0,
                recent: vec![],
            }),
            NodeKind::Consumer => Self::Consumer(ConsumerView {
                client,
                held: vec![],
                held_count: 0,
                worked_total: 0,
                has_settled: false,
                dropped: vec![],
                work_fails: false,
                received: vec![],
                instances: vec![],
            }),
        })
    }

    fn client(&self) -> Option<&ClientView> {
        match self {
            Self::Publisher(view) => Some(&view.client),
            Self::Consumer(view) => Some(&view.client),
            Self::Exchange(_) | Self::Queue(_) | Self::Connection(_) | Self::Program(..) => None,
        }
    }

    fn counts_down(&self) -> bool {
        self.client().is_some_and(|client| client.back_at.is_some())
            || match self {
                Self::Publisher(_) | Self::Connection(_) => false,
                Self::Exchange(waiting) => !waiting.next.is_empty(),
                Self::Program(view, _) => view.back_at.is_some(),
                Self::Queue(view) => {
                    view.next_retry_at.is_some()
                        || view.ready.iter().any(|message| message.expires_at.is_some())
                }
                Self::Consumer(view) => view.held.iter().any(|held| held.working.is_some()),
            }
    }
}

/// Whether the node is a client that is down, or cut off from the broker.
pub fn is_out_of_touch(world: &World, node: &NodeId) -> bool {
    let client = match node.kind {
        NodeKind::Publisher => world.publisher(&node.name).map(|view| view.client),
        NodeKind::Consumer => world.consumer(&node.name, 0).map(|view| view.client),
        NodeKind::Program => {
            return world.program(&node.name).is_some_and(|view| view.is_cut_off || !view.state.is_alive());
        }
        NodeKind::Exchange | NodeKind::Queue => None,
    };
    client.is_some_and(|client| !matches!(client.health, Health::Running | Health::Hung))
}
