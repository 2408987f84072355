//! How the board is looked at, the command that is half done on it, and how fast its time passes.

mod editing;
mod following;
mod several;

pub use editing::CardMsg;
pub use several::SeveralMsg;

use super::{AppState, Msg, Outcome, Selection};
use crate::present::board::layout::Layout;
use crate::present::board::pace::Pace;
use crate::present::board::part::Part;
use crate::present::board::viewport::{Detail, Screen, Viewport};
use crate::present::geometry::{Point, Rect};
use crate::scenario::{Edge, EdgeKind, NodeId, Scenario};
use crate::sim::JobNo;

/// A command that waits for a second click, or for typing.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Pending {
    #[default]
    None,
    Connect(NodeId, WireKind),
    Move(NodeId),
    Rename(NodeId),
    Edge(Edge),
}

impl Pending {
    /// An undo can take away the card or the wire that a command is about.
    fn fits(&self, layout: &Layout) -> bool {
        match self {
            Self::None => true,
            Self::Connect(node, _) | Self::Move(node) | Self::Rename(node) => layout.number(node).is_some(),
            Self::Edge(edge) => layout.wires.iter().any(|wire| wire.edges.contains(edge)),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WireKind {
    /// Whatever joins those two kinds of card.
    Usual,
    /// To an alternate exchange.
    Alternate,
}

/// Where the keyboard's focus should go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Focus {
    Board,
    Card(usize),
    /// The field of a name or a key that is being edited.
    Editor,
    /// The first card that a wire could end at.
    Target,
}

#[derive(Default)]
pub struct BoardState {
    pub viewport: Viewport,
    /// Until then the layout is for a screen of the wrong size.
    pub is_measured: bool,
    pub pace: Pace,
    pub pending: Pending,
    /// The latest request for the focus, numbered so that a repeated one counts again.
    pub focus: Option<(u32, Focus)>,
    /// Speech input types letters by accident, so WCAG asks for a way to turn these shortcuts off.
    pub ignores_character_keys: bool,
    /// How high the narration and its warnings stand over the board.
    narration_height: f64,
    /// The edition of the run, and its step, up to which a followed message has been read.
    read_to: ((u32, u32), u64),
    /// The state's `opened` and `revision` when the board last followed it.
    followed: (u32, u32),
}

#[derive(Clone, Debug)]
pub enum BoardMsg {
    Resize(Point),
    /// In screen pixels.
    Pan(Point),
    /// By a factor, around a point on the screen or else around its middle.
    Zoom(f64, Option<Point>),
    Fit,
    /// Brings a part of the board into view.
    Reveal(Rect),
    /// Selects a card and brings it into view at a readable size.
    GoTo(NodeId),
    /// Shows only a part of the board, or with `None` all of it.
    Show(Option<Part>),
    /// Shows only the cards that a message has touched, and each further one as it gets there.
    FollowMessage(JobNo),
    /// Shows the overview, or else the board as it is drawn.
    ShowOverview(bool),
    /// Opens the group that this card is folded into.
    Unfold(NodeId),
    /// Folds every group that was opened.
    Fold,
    /// Someone tried to drag a card that does not stand at its position.
    ExplainFixedCards,
    MeasureNarration(f64),
    /// A card is being dragged, and has come this far.
    Drag(Option<(usize, [i32; 2])>),
    /// A wire is being drawn from a card to this point of the board.
    TrailWire(Option<(usize, Point)>),
    SetPending(Pending),
    /// Selects an edge, and opens its editor on the wire.
    OpenEdge(Edge),
    /// Ends a command that was waiting, and gives the keyboard back to its card.
    Cancel,
    UseCharacterKeys(bool),
    /// Begins a frame that stands for this many real milliseconds.
    BeginFrame(f64),
    /// Plays about this much of the frame, in the timeline's units of work.
    Play(u64),
    Card(CardMsg),
    Several(SeveralMsg),
}

impl From<BoardMsg> for Msg {
    fn from(msg: BoardMsg) -> Self {
        Self::Board(msg)
    }
}

impl BoardState {
    fn ask_for_focus(&mut self, focus: Focus) {
        self.focus = Some((self.focus.map_or(0, |(serial, _)| serial + 1), focus));
    }

    fn set_pending(&mut self, pending: Pending) {
        match pending {
            Pending::Rename(_) | Pending::Edge(_) => self.ask_for_focus(Focus::Editor),
            Pending::Connect(..) => self.ask_for_focus(Focus::Target),
            Pending::Move(_) | Pending::None => {}
        }
        (self.pending, self.viewport.loose_end) = (pending, None);
    }
}

impl AppState {
    pub(super) fn apply_board(&mut self, msg: BoardMsg) -> Outcome {
        let viewport = &mut self.board.viewport;
        match msg {
            BoardMsg::Resize(size) => {
                let screen = Screen { size, ..viewport.screen };
                viewport.resize(screen);
                self.board.is_measured = true;
            }
            BoardMsg::Pan(by) => viewport.pan(by),
            BoardMsg::Zoom(factor, around) => {
                viewport.zoom(factor, around.unwrap_or(viewport.screen.size.map(|length| length / 2.0)))
            }
            BoardMsg::Fit => viewport.refit(self.board.narration_height),
            BoardMsg::Reveal(rect) => viewport.reveal(rect),
            BoardMsg::GoTo(node) => self.go_to_card(&node),
            BoardMsg::Show(part) => self.show_part(part),
            BoardMsg::FollowMessage(job) => self.follow_message(job),
            BoardMsg::ShowOverview(wanted) => self.show_overview(wanted),
            BoardMsg::Unfold(card) => {
                viewport.unfold(&card);
                self.focus_card(&card);
            }
            BoardMsg::Fold => self.fold(),
            BoardMsg::ExplainFixedCards => self.explain_fixed_cards(),
            BoardMsg::MeasureNarration(height) => self.board.narration_height = height,
            BoardMsg::Drag(dragged) => viewport.dragged = dragged,
            BoardMsg::TrailWire(loose_end) => viewport.loose_end = loose_end,
            BoardMsg::SetPending(pending) => {
                // A brief card has no field for its name.
                if let (Pending::Rename(card), false) = (&pending, viewport.detail == Detail::Full) {
                    viewport.go_to(card);
                }
                self.board.set_pending(pending);
            }
            BoardMsg::OpenEdge(edge) => {
                self.select_edge(&edge);
                if !self.is_programs_wire(&edge) {
                    self.board.set_pending(Pending::Edge(edge));
                }
            }
            BoardMsg::Cancel => self.cancel_pending(),
            BoardMsg::UseCharacterKeys(used) => self.board.ignores_character_keys = !used,
            BoardMsg::BeginFrame(real_ms) => {
                self.draw_programs(true);
                self.board.pace.begin_frame(self.playground.timeline(), real_ms, self.speed_percent)
            }
            BoardMsg::Play(most_work) => self.board.pace.play(self.playground.timeline_mut(), most_work),
            BoardMsg::Card(msg) => return self.apply_card(msg),
            BoardMsg::Several(msg) => return self.apply_several(msg),
        }
        Outcome::Done
    }

    /// Brings the board up to date with the rest of the state. It runs after every message, and mostly does nothing.
    pub(super) fn follow_board(&mut self) {
        self.draw_programs(!self.playing || self.board.pace.has_played_frame());
        let screen = Screen {
            compact: self.options.compact,
            has_toolbar: self.options.panels.toolbar,
            has_narration: self.options.panels.narration,
            has_sticky_notice: self.notices.iter().any(|(_, notice)| notice.sticky),
            in_lesson: self.lesson.is_some(),
            ..self.board.viewport.screen
        };
        let drawing = self.live.as_ref().map_or(&self.programs.drawing, |live| &live.drawing);
        let declared = |board: &Scenario| board.exchanges.len() + board.queues.len();
        let is_generated =
            self.live.is_some() || declared(&drawing.scenario) > 2 * declared(&self.scenario());
        let (scenario, board) = (drawing.scenario.clone(), &mut self.board);
        board.viewport.is_generated = is_generated;
        board.viewport.add_edges(drawing.more_edges.clone());
        let (opened, revision) = std::mem::replace(&mut board.followed, (self.opened, self.revision));
        if revision != self.revision {
            board.pace.start_over(self.playground.timeline());
        }
        if opened == self.opened {
            board.viewport.follow(scenario, screen);
            if revision != self.revision && !board.pending.fits(&board.viewport.layout) {
                board.pending = Pending::None;
            }
        } else {
            board.pending = Pending::None;
            board.viewport.open(scenario, screen);
        }
        self.keep_following();
    }

    /// Whether the card is being dragged, by itself or with the selection that it is in.
    pub fn is_carried(&self, number: usize) -> bool {
        let view = &self.board.viewport;
        let is_selected =
            |at: usize| view.layout.nodes.get(at).is_some_and(|node| self.is_selected(&node.id));
        view.dragged.is_some_and(|(card, _)| card == number || (is_selected(card) && is_selected(number)))
    }

    fn cancel_pending(&mut self) {
        let card = match self.board.pending.clone() {
            Pending::None => return,
            Pending::Connect(node, _) | Pending::Move(node) | Pending::Rename(node) => node,
            Pending::Edge(edge) => edge.from,
        };
        self.board.set_pending(Pending::None);
        self.focus_card(&card);
    }

    fn focus_card(&mut self, node: &NodeId) {
        self.follow_board();
        let viewport = &mut self.board.viewport;
        if let Some(number) = viewport.layout.number(node) {
            viewport.reveal(viewport.layout.nodes[number].rect);
            self.board.ask_for_focus(Focus::Card(number));
        }
    }

    fn go_to_card(&mut self, node: &NodeId) {
        self.select(Selection::Node(node.clone()));
        self.table_view = false;
        self.follow_board();
        self.board.viewport.go_to(node);
        self.focus_card(node);
    }

    /// A binding has a form of its own in the side panel. Other edges are settings of a card.
    fn select_edge(&mut self, edge: &Edge) {
        self.select(match edge.kind {
            EdgeKind::Binding(index) => self
                .board
                .viewport
                .layout
                .scenario
                .bindings
                .get(index)
                .cloned()
                .map(Selection::Binding)
                .unwrap_or_default(),
            EdgeKind::Consume => Selection::Node(edge.to.clone()),
            _ => Selection::Node(edge.from.clone()),
        });
    }
}
