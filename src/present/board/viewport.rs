//! Which part of the board is on screen, in which layout, and in how much detail.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::graph::Graph;
use super::layout::{Flow, Layout};
use super::overview::overview;
use super::part::Part;
use super::phone::least_height;
pub use super::screen::Screen;
use super::screen::{FULL_SCALE, LEAST_SCALE, READABLE_SCALE, TOUCHABLE_SCALE};
use crate::present::geometry::{Point, Rect};
use crate::scenario::{Edge, NodeId, Scenario};

/// With more cards than this, those far off screen are left out.
pub const MANY_CARDS: usize = 40;
/// A board of up to this many cards is shown with its buttons and, except beside code, as it is drawn.
const HANDFUL: usize = 6;
/// Below this scale, the overview is tried.
const CROWDED_SCALE: f64 = 0.7;
const MOST_SCALE: f64 = 2.5;
/// The least scale at which a card holds its name.
const BRIEF_SCALE: f64 = 0.28;
/// From each of these scales up, brief cards have letters of this height, in board pixels.
const LETTERINGS: [(f64, i32); 6] = [(0.54, 22), (0.48, 24), (0.42, 26), (0.37, 29), (0.32, 33), (0.0, 37)];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Detail {
    #[default]
    Full,
    /// A name and one count.
    Brief,
    /// An outline. The names are painted over it, as many as fit.
    Distant,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Camera {
    /// Where the board's origin is on screen.
    pub offset: Point,
    pub scale: f64,
}

impl Camera {
    pub fn to_board(self, [x, y]: Point) -> Point {
        [(x - self.offset[0]) / self.scale, (y - self.offset[1]) / self.scale]
    }
}

#[derive(Default)]
pub struct Viewport {
    pub layout: Rc<Layout>,
    pub camera: Camera,
    pub screen: Screen,
    pub detail: Detail,
    /// The height of the letters on brief cards, in board pixels. It changes in steps, so that zooming redraws little.
    pub lettering: i32,
    /// Cards outside it are not rendered.
    pub window: Option<Rect>,
    /// Only this part of the board is shown.
    pub part: Option<Part>,
    /// The card being dragged, and how far it has come.
    pub dragged: Option<(usize, [i32; 2])>,
    /// The card that a wire is being drawn from, and where on the board its loose end is.
    pub loose_end: Option<(usize, Point)>,
    /// Nobody has moved the camera since the last fit, so it keeps fitting.
    pub fitted: bool,
    /// The board has cards, and none of them is in view.
    pub is_astray: bool,
    /// The cards come from a server or from programs, so nobody chose their positions.
    pub is_generated: bool,
    /// Whether someone has asked for the overview, or for the board as it is drawn.
    wants_overview: Option<bool>,
    /// The cards of the groups that have been opened.
    opened: BTreeSet<NodeId>,
    /// The size of the screen when it was last decided how to lay the board out.
    decided_for: Point,
    /// The scale at which the whole layout fits.
    whole_scale: f64,
    source: Rc<Scenario>,
    more_edges: Rc<[Edge]>,
}

/// What a new layout keeps of the one before.
#[derive(Clone, Copy, PartialEq)]
enum Keep {
    Nothing,
    /// Whether it is an overview.
    Kind,
    /// That, and the size of its cards.
    Flow,
}

impl Viewport {
    /// Shows the whole of a different document.
    pub fn open(&mut self, scenario: Rc<Scenario>, screen: Screen) {
        (self.source, self.screen) = (scenario, Screen { narration_height: 0.0, ..screen });
        self.show_overview(None);
    }

    /// Lays the board out again if the scenario or the screen has changed.
    pub fn follow(&mut self, scenario: Rc<Scenario>, screen: Screen) {
        let same_screen = std::mem::replace(&mut self.screen, screen) == screen;
        let same_board = std::mem::replace(&mut self.source, scenario) == self.source;
        // Selecting a card opens the side panel, which must not shuffle the cards under the pointer.
        let is_similar =
            [0, 1].iter().all(|&it| (0.7..1.43).contains(&(screen.size[it] / self.decided_for[it])));
        match (same_board, same_screen) {
            (true, true) => {}
            (true, false) if is_similar && self.layout.is_arranged => self.look_again(),
            (true, false) => self.rearrange(if is_similar { Keep::Kind } else { Keep::Nothing }),
            (false, _) if same_screen && !self.fitted => self.rearrange(Keep::Flow),
            // One edit does not make a big board tidy, and finding that out would mean laying it out twice.
            (false, _) if same_screen && self.has_many_cards() && !self.layout.is_arranged => {
                self.rearrange(Keep::Kind)
            }
            (false, _) => self.rearrange(Keep::Nothing),
        }
    }

    pub fn resize(&mut self, screen: Screen) {
        self.follow(self.source.clone(), screen);
    }

    /// Draws these beside the scenario's own edges.
    pub fn add_edges(&mut self, edges: Rc<[Edge]>) {
        if std::mem::replace(&mut self.more_edges, edges) != self.more_edges {
            self.rearrange(if self.fitted { Keep::Nothing } else { Keep::Flow });
        }
    }

    pub fn graph(&self) -> Graph {
        Graph::new(&self.source, &self.more_edges)
    }

    fn rearrange(&mut self, keep: Keep) {
        let (before, anchor) = (self.layout.clone(), self.central_card());
        self.layout = self.lay_out(keep).finished();
        (self.dragged, self.loose_end) = (None, None);
        self.fitted |= (before.flow, before.is_arranged) != (self.layout.flow, self.layout.is_arranged);
        // An edit can move every card of an overview, so the camera stays with the card that it was on.
        if let Some(old) =
            anchor.map(|card| &before.nodes[card]).filter(|_| before.is_arranged && !self.fitted)
            && let Some(new) = self.layout.number(&old.id).map(|number| self.layout.nodes[number].rect)
        {
            self.pan(
                [old.rect.left - new.left, old.rect.top - new.top]
                    .map(|by| f64::from(by) * self.camera.scale),
            );
        }
        self.look_again();
    }

    /// Keeps the camera that someone chose, unless it now shows no card.
    fn look_again(&mut self) {
        self.whole_scale = self.screen.scale_for(&self.layout);
        if !self.fitted {
            self.aim(self.camera);
        }
        if self.fitted || self.is_astray {
            self.fit();
        }
    }

    fn central_card(&self) -> Option<usize> {
        let [x, y] = self.in_view().centre();
        (0..self.layout.nodes.len()).min_by_key(|&number| {
            let [left, top] = self.layout.nodes[number].rect.centre();
            (left - x).abs() + (top - y).abs()
        })
    }

    pub fn has_many_cards(&self) -> bool {
        self.layout.nodes.len() > MANY_CARDS
    }

    /// The board as it is drawn if that can be read, or if someone has put its cards where they are. Else the overview.
    fn lay_out(&mut self, keep: Keep) -> Layout {
        let (graph, was_overview) = (self.graph(), self.is_overview());
        let shown = self.part.as_ref().and_then(|part| part.cards(&graph));
        self.part.take_if(|_| shown.is_none());
        self.opened.retain(|card| graph.number(card).is_some());
        self.screen.has_prompt = self.part.is_some() || !self.opened.is_empty();
        if keep == Keep::Nothing {
            self.decided_for = self.screen.size;
        }
        let (screen, cards) = (self.screen, graph.cards.len());
        let open: Vec<_> = self.opened.iter().filter_map(|card| graph.number(card)).collect();
        if let Some(shown) = shown {
            return overview(&graph, &shown, &open, screen);
        }
        let overview = || overview(&graph, &vec![true; cards], &open, screen);
        let must = self.wants_overview == Some(true)
            || (was_overview && (keep != Keep::Nothing || !open.is_empty()));
        let has_overview = cards > HANDFUL || screen.is_beside_code();
        if must && has_overview {
            return overview();
        }
        let drawn = self.as_drawn(&graph, keep);
        let scale = screen.scale_for(&drawn);
        let may = self.wants_overview.is_none()
            && keep == Keep::Nothing
            && !screen.in_lesson
            && has_overview
            && scale < CROWDED_SCALE
            && least_height(&drawn, screen).is_none();
        let is_cramped = screen.is_phone() || cards <= HANDFUL;
        let tries = may && (was_overview || self.is_generated || is_cramped || self.source.is_tidy());
        let gains = |it: &Layout| screen.scale_for(it) > scale * if was_overview { 1.0 } else { 1.15 };
        tries.then(overview).filter(gains).unwrap_or(drawn)
    }

    /// The roomiest flow that lets the whole board be read.
    fn as_drawn(&self, graph: &Graph, keep: Keep) -> Layout {
        let (cards, screen) = (graph.cards.len(), self.screen);
        let flows: &[Flow] =
            match (screen.is_phone() && cards <= MANY_CARDS / 2, cards > MANY_CARDS, screen.compact) {
                _ if keep == Keep::Flow && !self.layout.is_arranged => &[self.layout.flow],
                (true, ..) => &[Flow::Column, Flow::ShortColumn, Flow::Narrow],
                (_, true, _) => &[Flow::AsDrawn],
                (.., true) => &[Flow::Narrow],
                _ => &[Flow::AsDrawn, Flow::Narrow],
            };
        let mut best = (0.0, Layout::default());
        for &flow in flows {
            let layout = Layout::as_drawn(graph, flow);
            let scale = screen.scale_for(&layout);
            if scale > best.0 {
                best = (scale, layout);
            }
            if best.0 >= READABLE_SCALE {
                break;
            }
        }
        best.1
    }

    /// Shows only a part of the board, or with `None` all of it.
    pub fn show(&mut self, part: Option<Part>) {
        // Whether the whole board needs the overview has nothing to do with how a part was laid out.
        if self.part.is_some() {
            self.layout = Rc::default();
        }
        (self.part, self.fitted) = (part, true);
        self.opened.clear();
        self.rearrange(Keep::Nothing);
    }

    /// Shows the whole board, as an overview or as it is drawn, or with `None` in the way that suits it.
    pub fn show_overview(&mut self, wanted: Option<bool>) {
        (self.wants_overview, self.layout) = (wanted, Rc::default());
        self.show(None);
    }

    /// After Tidy. Someone who has chosen to see the board as it is drawn goes on seeing that.
    pub fn retidy(&mut self) {
        self.show_overview(self.wants_overview);
    }

    /// How many cards are outside the part that is shown.
    pub fn hidden_cards(&self) -> usize {
        self.layout.scenario.cards().len()
            - self.layout.nodes.iter().map(|node| node.members.len().max(1)).sum::<usize>()
    }

    pub fn is_overview(&self) -> bool {
        self.layout.is_arranged && self.part.is_none()
    }

    /// Whether there is a choice between the overview and the board as it is drawn.
    pub fn offers_overview(&self) -> bool {
        let has_overview = self.layout.nodes.len() > HANDFUL || self.screen.is_beside_code();
        let is_crowded = has_overview && self.whole_scale < CROWDED_SCALE;
        self.is_overview() || (self.part.is_none() && is_crowded)
    }

    /// Opens the group that a card is folded into, if it is in one.
    pub fn unfold(&mut self, card: &NodeId) {
        let Some(number) = self.layout.number(card).filter(|&number| self.layout.is_group(number)) else {
            return;
        };
        // Groups that are wired card to card, such as exchanges and their queues, are one shape.
        let (layout, mut groups, mut done) = (self.layout.clone(), vec![number], 0);
        while let Some(node) = groups.get(done).map(|&group| &layout.nodes[group]) {
            for wire in node.wires_in.iter().chain(&node.wires_out).map(|&wire| &layout.wires[wire]) {
                for end in [wire.from, wire.to] {
                    if layout.nodes[end].members.len() == node.members.len() && !groups.contains(&end) {
                        groups.push(end);
                    }
                }
            }
            self.opened.extend(node.members.iter().cloned());
            done += 1;
        }
        self.fitted = true;
        self.rearrange(Keep::Kind);
        let members = layout.nodes[number].members.iter().filter_map(|card| self.layout.number(card));
        let bounds = members.map(|number| self.layout.nodes[number].rect).reduce(Rect::union);
        if let Some(bounds) = bounds.filter(|_| self.detail == Detail::Distant) {
            self.centre_on(bounds, self.screen.scale_around(bounds));
        }
    }

    /// How many cards have been let out of their groups.
    pub fn unfolded(&self) -> usize {
        self.opened.len()
    }

    pub fn fold(&mut self) {
        self.opened.clear();
        self.fitted = true;
        self.rearrange(Keep::Kind);
    }

    /// Whether cards stand where the scenario puts them, and so can be moved.
    pub fn shows_positions(&self) -> bool {
        !self.layout.is_arranged && !self.layout.flow.is_column()
    }

    /// Brings a card into view at a size that can be read.
    pub fn go_to(&mut self, node: &NodeId) {
        if self.part.is_some() && self.layout.number(node).is_none() {
            self.show(None);
        }
        self.unfold(node);
        if let Some(number) = self.layout.number(node).filter(|_| self.camera.scale < TOUCHABLE_SCALE) {
            self.centre_on(self.layout.nodes[number].rect, 0.9);
        }
    }

    /// Shows these cards in full: on the whole board if it is small enough, and else by themselves.
    pub fn show_replay(&mut self, cards: BTreeSet<NodeId>) {
        self.show(None);
        let is_folded = |card: &NodeId| self.layout.number(card).is_some_and(|it| self.layout.is_group(it));
        if self.detail != Detail::Full || cards.iter().any(is_folded) {
            self.show(Some(Part::Replay(cards)));
        }
    }

    /// Lays the board out afresh for the screen as it now is, and shows all of it.
    pub fn refit(&mut self, narration_height: f64) {
        (self.screen.narration_height, self.fitted) = (narration_height, true);
        match self.layout.is_arranged {
            true => self.rearrange(Keep::Nothing),
            false => self.look_again(),
        }
    }

    pub fn fit(&mut self) {
        let bounds = self.layout.bounds().unwrap_or(Rect { left: 0, top: 0, width: 1, height: 1 });
        self.centre_on(bounds, self.screen.scale_for(&self.layout));
        self.fitted = true;
    }

    fn centre_on(&mut self, rect: Rect, scale: f64) {
        let ([x, y], [_, top, bottom]) = (rect.centre(), self.screen.margins());
        let middle = [self.screen.size[0] / 2.0, (self.screen.size[1] + top - bottom) / 2.0];
        self.aim(Camera {
            offset: [middle[0] - f64::from(x) * scale, middle[1] - f64::from(y) * scale],
            scale,
        });
    }

    /// The part of the board that neither the toolbar nor the narration covers.
    fn in_view(&self) -> Rect {
        let [_, top, bottom] = self.screen.margins();
        self.on_board([0.0, top], [self.screen.size[0], self.screen.size[1] - bottom])
    }

    /// Brings a part of the board out from behind the edges, the toolbar or the narration.
    pub fn reveal(&mut self, rect: Rect) {
        if !self.in_view().grown(8).contains(rect) {
            self.centre_on(rect, self.camera.scale);
        }
    }

    pub fn pan(&mut self, [x, y]: Point) {
        self.aim(Camera { offset: [self.camera.offset[0] + x, self.camera.offset[1] + y], ..self.camera });
    }

    /// The point `around`, on screen, stays where it is.
    pub fn zoom(&mut self, factor: f64, around: Point) {
        let [x, y] = self.camera.to_board(around);
        let scale = (self.camera.scale * factor).clamp(LEAST_SCALE, MOST_SCALE);
        self.aim(Camera { offset: [around[0] - x * scale, around[1] - y * scale], scale });
    }

    fn on_board(&self, corner: Point, opposite: Point) -> Rect {
        // However far someone pans, sums of these stay within an i32.
        let far = |value: f64| (value as i32).clamp(-100_000_000, 100_000_000);
        let ([left, top], [right, bottom]) =
            (self.camera.to_board(corner).map(far), self.camera.to_board(opposite).map(far));
        Rect { left, top, width: right - left, height: bottom - top }
    }

    fn aim(&mut self, camera: Camera) {
        (self.camera, self.fitted) = (camera, false);
        let (many, cards) = (self.has_many_cards(), self.layout.nodes.len());
        let keeps_buttons = cards <= HANDFUL || (self.screen.in_lesson && !many);
        // Buttons that are too small to press easily stay only on a board that cannot fit any larger.
        let least_full = match self.whole_scale {
            TOUCHABLE_SCALE.. => TOUCHABLE_SCALE,
            whole if keeps_buttons => whole.clamp(0.3, FULL_SCALE),
            _ => FULL_SCALE,
        };
        let detail = match camera.scale {
            scale if scale >= least_full => Detail::Full,
            BRIEF_SCALE.. => Detail::Brief,
            _ => Detail::Distant,
        };
        let lettering = LETTERINGS.iter().find(|(least, _)| camera.scale >= *least).map_or(0, |(_, it)| *it);
        self.lettering = match detail {
            Detail::Brief if cards > 3 * MANY_CARDS => LETTERINGS[3].1,
            Detail::Brief => lettering,
            Detail::Full | Detail::Distant => 0,
        };
        let in_view = self.in_view();
        self.is_astray =
            cards > 0 && !self.layout.nodes.iter().any(|node| node.rect.grown(-20).touches(in_view));
        let visible = self.on_board([0.0; 2], self.screen.size);
        let serves = |window: &Rect| {
            window.contains(visible) && window.width / 3 < visible.width && detail == self.detail
        };
        let window = many.then(|| self.window.filter(serves).unwrap_or(visible.grown(visible.width / 4)));
        (self.detail, self.window) = (detail, window);
    }
}
