//! Which part of the board is on screen, in which layout, and in how much detail.

use std::rc::Rc;

use super::focus::gathered;
use super::layout::{Flow, Layout};
use crate::present::geometry::{Point, Rect};
use crate::scenario::{Edge, NodeId, Scenario};

/// With more cards than this, those far off screen are left out and the rest simplify sooner.
pub const MANY_CARDS: usize = 40;
pub const PHONE_WIDTH: f64 = 500.0;
/// At this scale a button is still 24 px high.
const READABLE_SCALE: f64 = 0.86;
const LEAST_SCALE: f64 = 0.02;
const MOST_SCALE: f64 = 2.5;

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

/// The screen that the board is drawn on, and what covers its edges.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Screen {
    pub size: Point,
    pub compact: bool,
    pub has_toolbar: bool,
    pub has_narration: bool,
    pub has_sticky_notice: bool,
}

impl Screen {
    /// Pixels kept clear at each side, at the top and at the bottom.
    pub(super) fn margins(self) -> [f64; 3] {
        let (toolbar, narration) = (f64::from(self.has_toolbar), f64::from(self.has_narration));
        let notice = 64.0 * f64::from(self.has_sticky_notice);
        // On a phone the narration has a row of its own.
        let compact_narration = if self.size[0] < PHONE_WIDTH { 0.0 } else { 46.0 };
        match self.compact {
            true => [6.0, 8.0 + 32.0 * toolbar + notice, 4.0 + narration * compact_narration],
            false => [15.0, 16.0 + 40.0 * toolbar + notice, 16.0 + 56.0 * narration],
        }
    }
}

#[derive(Default)]
pub struct Viewport {
    pub layout: Rc<Layout>,
    pub camera: Camera,
    pub screen: Screen,
    pub detail: Detail,
    /// Cards outside it are not rendered.
    pub window: Option<Rect>,
    /// Only this card and what is upstream or downstream of it are shown.
    pub focused: Option<NodeId>,
    /// The card being dragged, and how far it has come.
    pub dragged: Option<(usize, [i32; 2])>,
    /// The card that a wire is being drawn from, and where on the board its loose end is.
    pub loose_end: Option<(usize, Point)>,
    /// Nobody has moved the camera since the last fit, so it keeps fitting.
    pub fitted: bool,
    source: Rc<Scenario>,
    more_edges: Rc<[Edge]>,
}

impl Viewport {
    /// Shows the whole of a different document.
    pub fn open(&mut self, scenario: Rc<Scenario>, screen: Screen) {
        (self.source, self.screen) = (scenario, screen);
        self.focus_on(None);
    }

    /// Lays the board out again if the scenario or the screen has changed.
    pub fn follow(&mut self, scenario: Rc<Scenario>, screen: Screen) {
        let same_screen = std::mem::replace(&mut self.screen, screen) == screen;
        let same_board = std::mem::replace(&mut self.source, scenario) == self.source;
        if !(same_screen && same_board) {
            self.rearrange(same_screen && !self.fitted);
        }
    }

    pub fn resize(&mut self, screen: Screen) {
        self.follow(self.source.clone(), screen);
    }

    /// Draws these beside the scenario's own edges.
    pub fn add_edges(&mut self, edges: Rc<[Edge]>) {
        if std::mem::replace(&mut self.more_edges, edges) != self.more_edges {
            self.rearrange(!self.fitted);
        }
    }

    fn rearrange(&mut self, keep_flow: bool) {
        let flow = self.layout.flow;
        self.lay_out(keep_flow);
        self.focused.take_if(|node| self.layout.number(node).is_none());
        (self.dragged, self.loose_end) = (None, None);
        if self.fitted || flow != self.layout.flow {
            self.fit();
        }
    }

    pub fn has_many_cards(&self) -> bool {
        self.layout.nodes.len() > MANY_CARDS
    }

    /// The roomiest flow that lets the whole board be read. Under a camera that someone has moved, it stays the same.
    fn lay_out(&mut self, keep_flow: bool) {
        let source = self
            .focused
            .as_ref()
            .and_then(|node| gathered(&self.source, &self.more_edges, node))
            .map_or(self.source.clone(), Rc::new);
        let cards = source.cards().len();
        let phone = self.focused.is_none() && self.screen.size[0] < PHONE_WIDTH && cards <= MANY_CARDS / 2;
        let flows: &[Flow] = match (keep_flow, phone, cards > MANY_CARDS, self.screen.compact) {
            (true, ..) => &[self.layout.flow],
            (_, true, ..) => &[Flow::Column, Flow::ShortColumn, Flow::Narrow],
            (.., true, _) => &[Flow::AsDrawn],
            (.., true) => &[Flow::Narrow],
            _ => &[Flow::AsDrawn, Flow::Narrow],
        };
        let mut best = 0.0;
        for &flow in flows {
            let layout = Layout::with_edges(&source, &self.more_edges, flow);
            let shown = self.focused.as_ref().and_then(|node| Some(layout.related(layout.number(node)?)));
            let scale = layout
                .bounds(|number| shown.as_ref().is_none_or(|shown| shown[number]))
                .map_or(1.0, |bounds| self.scale_for(bounds));
            if scale > best {
                (self.layout, best) = (layout, scale);
            }
            if best >= READABLE_SCALE {
                break;
            }
        }
    }

    /// Shows only this card, what feeds it and what it feeds, or with `None` the whole board.
    pub fn focus_on(&mut self, node: Option<NodeId>) {
        (self.focused, self.fitted) = (node, true);
        self.rearrange(false);
    }

    /// Whether cards stand where the scenario puts them, and so can be moved.
    pub fn shows_positions(&self) -> bool {
        self.focused.is_none() && !self.layout.flow.is_column()
    }

    /// For each card, whether it is shown while one is focused on.
    pub fn in_focus(&self) -> Option<Vec<bool>> {
        Some(self.layout.related(self.layout.number(self.focused.as_ref()?)?))
    }

    fn scale_for(&self, bounds: Rect) -> f64 {
        let [side, top, bottom] = self.screen.margins();
        let across = (self.screen.size[0] - 2.0 * side) / f64::from(bounds.width);
        across.min((self.screen.size[1] - top - bottom) / f64::from(bounds.height)).clamp(LEAST_SCALE, 1.0)
    }

    /// Brings a card into view at a size that can be read.
    pub fn go_to(&mut self, node: &NodeId) {
        if self.in_focus().zip(self.layout.number(node)).is_some_and(|(shown, number)| !shown[number]) {
            self.focus_on(None);
        }
        if let Some(number) = self.layout.number(node).filter(|_| self.camera.scale < 0.6) {
            self.centre_on(self.layout.nodes[number].rect, 0.9);
        }
    }

    pub fn fit(&mut self) {
        let shown = self.in_focus();
        let bounds = self.layout.bounds(|number| shown.as_ref().is_none_or(|shown| shown[number]));
        let bounds = bounds.unwrap_or(Rect { left: 0, top: 0, width: 1, height: 1 });
        self.centre_on(bounds, self.scale_for(bounds));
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

    /// Brings a part of the board out from behind the edges, the toolbar or the narration.
    pub fn reveal(&mut self, rect: Rect) {
        let [_, top, bottom] = self.screen.margins();
        if !self
            .on_board([0.0, top], [self.screen.size[0], self.screen.size[1] - bottom])
            .grown(8)
            .contains(rect)
        {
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
        let many = self.has_many_cards();
        let detail = match camera.scale {
            scale if scale >= if many { 0.55 } else { 0.3 } => Detail::Full,
            0.25.. => Detail::Brief,
            _ => Detail::Distant,
        };
        let visible = self.on_board([0.0; 2], self.screen.size);
        let serves = |window: &Rect| {
            window.contains(visible) && window.width / 3 < visible.width && detail == self.detail
        };
        let window = many.then(|| self.window.filter(serves).unwrap_or(visible.grown(visible.width / 4)));
        (self.detail, self.window) = (detail, window);
    }
}
