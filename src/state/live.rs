//! The board of `warren serve`. The playground mirrors the server's run, and buttons act on the server.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use super::{AppState, Effect, Mode, Msg, Notice, Selection, TOP_SPEED};
use crate::broker::Name;
use crate::present::board::cards::connection::MOST_HELD;
use crate::present::board::cards::{Live, NodeView};
use crate::present::board::live::{Drawing, as_playground};
use crate::present::board::viewport::Detail;
use crate::scenario::{NodeId, NodeKind, Scenario};
use crate::serve::{CommandRequest, Mirror};
use crate::sim::{Command, ConnectionView, Ledger, Picture, Playground, QueueView};

const RETRY_MS: u32 = 2000;
/// How much of a feed is played as it arrives. The frame driver plays the rest.
const STEPS_AT_ONCE: u64 = 500;

/// The stamp and the count of pictures at which the connections were listed.
type Listed = ((u32, u64), u32);
type Connections = BTreeMap<Name, Rc<ConnectionView>>;

pub struct LiveState {
    pub mirror: Mirror,
    /// Why the last request for a feed failed.
    pub trouble: Option<String>,
    /// The playhead keeps up with the server.
    pub is_following: bool,
    pub drawing: Drawing,
    /// Goes up with each picture, since the playground's stamp then stands still.
    pub pictures: u32,
    token: String,
    /// The state's `opened`. Answers that were asked for under another are ignored.
    session: u32,
    /// The state's revision, the world's board version and the count of pictures that were drawn.
    drawn: Option<(u32, u64, u32)>,
    connections: RefCell<(Listed, Connections)>,
}

#[derive(Clone, Debug)]
pub enum LiveMsg {
    /// With the token from the board's address.
    Start(String),
    ChooseHost(Name),
    /// The answer to a [`Request`] of this session.
    Fed(u32, Result<Vec<u8>, String>),
    Send(Command),
    GoLive,
    SaveAsPlayground,
}

/// A request for the page to make of its server.
#[derive(Clone, Debug, PartialEq)]
pub struct Request {
    pub token: String,
    pub body: String,
    /// For a feed: its session, and how long to wait first. `None` for a command.
    pub feed: Option<(u32, u32)>,
}

impl From<LiveMsg> for Msg {
    fn from(msg: LiveMsg) -> Self {
        Self::Live(msg)
    }
}

impl AppState {
    pub(super) fn apply_live(&mut self, msg: LiveMsg) {
        match (msg, &self.live) {
            (LiveMsg::Start(token), _) => self.start_live(token, None),
            (_, None) => {}
            (LiveMsg::ChooseHost(vhost), Some(live)) => self.start_live(live.token.clone(), Some(vhost)),
            (LiveMsg::Fed(session, feed), Some(live)) if session == live.session => self.take_feed(feed),
            (LiveMsg::Fed(..), _) => {}
            (LiveMsg::Send(command), Some(live)) => {
                let body = CommandRequest { vhost: live.mirror.vhost.clone(), command }.to_json();
                self.perform(Effect::AskServer(Request { token: live.token.clone(), body, feed: None }));
                self.notices.drop_passing();
                // A button acts on the broker as it is now, so that is where its effect shows.
                self.go_live();
            }
            (LiveMsg::GoLive, _) => self.go_live(),
            (LiveMsg::SaveAsPlayground, _) => {
                let (board, connections) = self.served();
                match as_playground(board, &connections) {
                    Ok(scenario) => {
                        self.perform(Effect::Download { name: "broker.json".into(), text: scenario.write() });
                        let text = "Open broker.json in the playground. It has the topology and the clients, but no messages. \
                             Warren cannot see whether your programs retry or ack early, so check those settings.";
                        self.notices.show(Notice::plain(text));
                    }
                    Err(problem) => {
                        _ = self.refuse(format!("This broker cannot be saved as a playground: {problem}"))
                    }
                }
            }
        }
    }

    fn start_live(&mut self, token: String, vhost: Option<Name>) {
        self.close_lesson();
        self.open(Playground::new(super::blank()).expect("a blank board is valid"));
        (self.options.mode, self.table_view, self.code_open, self.dialog) =
            (Mode::Interact, false, false, None);
        self.playing = true;
        self.live = Some(LiveState {
            mirror: Mirror::new(vhost),
            trouble: None,
            is_following: true,
            drawing: Drawing::default(),
            pictures: 0,
            token,
            session: self.opened,
            drawn: None,
            connections: RefCell::default(),
        });
        self.ask_for_feed(0);
    }

    fn ask_for_feed(&mut self, after_ms: u32) {
        let Some(live) = &self.live else { return };
        let (token, body) = (live.token.clone(), live.mirror.request(&self.playground));
        self.perform(Effect::AskServer(Request { token, body, feed: Some((live.session, after_ms)) }));
    }

    fn take_feed(&mut self, feed: Result<Vec<u8>, String>) {
        let Some(live) = &mut self.live else { return };
        let taken = feed.and_then(|feed| live.mirror.take(&feed, &mut self.playground));
        live.trouble = taken.as_ref().err().cloned();
        live.pictures += u32::from(live.mirror.picture.is_some());
        let (is_fresh, has_picture) = (matches!(taken, Ok(Some(_))), live.mirror.picture.is_some());
        let after_ms = if taken.is_ok() { live.mirror.poll_after_ms() } else { RETRY_MS };
        if let Ok(Some(fresh)) = taken {
            *self.playground_mut() = fresh;
        }
        // The past that the reader may have been looking at is gone.
        if is_fresh || has_picture {
            self.follow_server();
            self.selection = match std::mem::take(&mut self.selection) {
                Selection::Message(..) | Selection::Count(_) => Selection::None,
                kept => kept,
            };
        }
        let is_following = self.live.as_ref().is_some_and(|live| live.is_following);
        if let Some(horizon) = self.timeline().horizon().filter(|_| is_following && !self.is_replaying()) {
            self.playground.timeline_mut().advance(horizon.at, STEPS_AT_ONCE);
        }
        self.board.pace.end_frame();
        self.ask_for_feed(after_ms);
    }

    fn follow_server(&mut self) {
        self.live.iter_mut().for_each(|live| live.is_following = true);
        self.set_playing(true);
    }

    fn go_live(&mut self) {
        if self.live.as_ref().is_some_and(|live| !live.is_following) {
            self.playground_mut().go_live();
            self.follow_server();
        }
    }

    /// Runs after every message. Opening anything else ends the live board.
    pub(super) fn follow_live(&mut self) {
        if self.live.take_if(|live| live.session != self.opened).is_some() {
            (self.options.mode, self.speed_percent) = (Mode::Edit, 100);
        }
        let (plays, is_live) = (self.playing || self.panels.will_play, self.timeline().is_live());
        let version = self.world().board_version();
        // A program that declares its queue before each publish must not have the board redrawn in every slice.
        let is_mid_frame = !self.board.pace.has_played_frame() && !is_live && self.playing;
        let Some(live) = &mut self.live else { return };
        live.is_following = plays && (live.is_following || is_live);
        self.speed_percent = if live.is_following { TOP_SPEED } else { 100 };
        let now = Some((self.revision, version, live.pictures));
        if live.drawn != now
            && (!is_mid_frame || live.drawn.is_none_or(|(revision, ..)| revision != self.revision))
        {
            live.drawn = now;
            let (board, connections) = self.served();
            if let Some(live) = &mut self.live {
                live.drawing.redraw(board, &connections);
            }
        }
    }

    /// While there is one, the server is too busy to follow, and the playground is out of date.
    pub fn picture(&self) -> Option<&Picture> {
        self.live.as_ref()?.mirror.picture.as_ref()
    }

    fn served(&self) -> (Scenario, Vec<ConnectionView>) {
        match self.picture() {
            Some(picture) => (picture.board.clone(), picture.connections.clone()),
            None => (self.world().board(), self.world().connections(0).collect()),
        }
    }

    pub fn ledger(&self) -> Ledger {
        self.picture().map_or_else(|| self.world().ledger(), |picture| picture.ledger)
    }

    pub fn is_broker_down(&self) -> bool {
        self.picture().map_or(self.world().broker_back_at().is_some(), |picture| picture.is_down)
    }

    /// The real connection that a card stands for, if it stands for one.
    pub fn connection(&self, node: &NodeId) -> Option<Rc<ConnectionView>> {
        let live =
            self.live.as_ref().filter(|_| matches!(node.kind, NodeKind::Publisher | NodeKind::Consumer))?;
        let (mut kept, now) = (live.connections.borrow_mut(), (self.stamp(), live.pictures));
        if kept.0 != now {
            let named = |view: ConnectionView| (view.name.clone(), Rc::new(view));
            let listed = match self.picture() {
                Some(picture) => picture.connections.iter().cloned().map(named).collect(),
                None => self.world().connections(MOST_HELD).map(named).collect(),
            };
            *kept = (now, listed);
        }
        kept.1.get(&node.name).cloned()
    }

    /// What a card shows of the run.
    pub fn card(&self, node: &NodeId, detail: Detail) -> Live {
        if let Some(connection) = self.connection(node) {
            return Live::still(Some(NodeView::Connection(connection)));
        }
        let Some(picture) = self.picture() else {
            let mut live = Live::of(&self.playground, node, detail);
            if let Some(NodeView::Program(_, holdup)) = &mut live.view {
                *holdup = self.holdup(&node.name);
            }
            return live;
        };
        let queue =
            picture.queues.iter().find(|(name, _)| node.kind == NodeKind::Queue && *name == node.name);
        Live::still(queue.map(|(_, status)| {
            NodeView::Queue(QueueView {
                status: status.clone(),
                next_retry_at: None,
                stream: picture.streams.iter().find(|(name, _)| *name == node.name).map(|(_, it)| it.clone()),
                ready: vec![],
                unacked: vec![],
            })
        }))
    }
}
