//! What the board alone needs to remember: its layout, the camera, and a gesture that is half done.
//!
//! The camera moves by setting one transform. Yew renders again only when `version` goes up.

use std::cell::RefCell;
use std::rc::Rc;

use web_sys::HtmlElement;
use yew::NodeRef;

use super::focus::gathered;
use super::geometry::{Point, Rect};
use super::layout::{Flow, Layout};
use crate::scenario::{Edge, NodeId, Scenario};
use crate::ui::store::{self, State};

/// With more cards than this, those far off screen are left out and the rest simplify sooner.
pub const MANY_CARDS: usize = 40;
const PHONE_WIDTH: f64 = 500.0;
/// At this scale a button is still 24 px high.
const READABLE_SCALE: f64 = 0.86;
const SCALES: (f64, f64) = (0.02, 2.5);

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Detail {
    #[default]
    Full,
    /// A name and one count.
    Brief,
    /// An outline. The names are painted over it, as many as fit.
    Distant,
}

/// A command that waits for a second click, or for typing.
#[derive(Clone, Default, PartialEq, Eq)]
pub enum Pending {
    #[default]
    None,
    /// With `true`, the wire leads to an alternate exchange.
    Connect(NodeId, bool),
    Move(NodeId),
    Rename(NodeId),
    Edge(Edge),
}

#[derive(Clone, Copy, Default)]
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
pub struct View {
    pub version: u32,
    pub layout: Rc<Layout>,
    pub camera: Camera,
    pub size: Point,
    pub detail: Detail,
    /// Cards outside it are not rendered.
    pub window: Option<Rect>,
    pub pending: Pending,
    /// Only this card and what is upstream or downstream of it are shown.
    pub focused: Option<NodeId>,
    /// The card being dragged, and how far it has come.
    pub dragged: Option<(usize, [i32; 2])>,
    /// The loose end of a wire being made, on the board.
    pub loose_end: Option<(usize, Point)>,
    /// A selector for the element that takes the keyboard focus after the next render.
    pub wants_focus: Option<String>,
    pub board: NodeRef,
    pub world: NodeRef,
    pub canvas: NodeRef,
    /// Nobody has moved the camera since the last fit, so it keeps fitting.
    pub fitted: bool,
    /// Screen pixels kept clear at the sides, the top and the bottom.
    margins: [f64; 3],
    source: Rc<Scenario>,
    opened: u32,
    laid_out_for: (Point, bool),
}

thread_local!(static VIEW: Rc<RefCell<View>> = Rc::default());

#[inline(never)]
fn shared() -> Rc<RefCell<View>> {
    VIEW.with(Rc::clone)
}

pub fn with<T>(change: impl FnOnce(&mut View) -> T) -> T {
    change(&mut shared().borrow_mut())
}

pub fn layout() -> Rc<Layout> {
    with(|view| view.layout.clone())
}

impl View {
    pub fn render_again(&mut self) {
        self.version += 1;
        store::changed();
    }

    /// Catches up with the store and the board's size.
    pub fn follow(&mut self, state: &State) {
        let (scenario, options) = (state.scenario(), &state.options);
        let opened = std::mem::replace(&mut self.opened, state.opened) != state.opened;
        let (toolbar, narration) = (f64::from(options.panels.toolbar), f64::from(options.panels.narration));
        let notice = if state.notices.iter().any(|(_, notice)| notice.sticky) { 64.0 } else { 0.0 };
        let margins = match options.compact {
            true => [
                6.0,
                8.0 + 32.0 * toolbar + notice,
                4.0 + narration * if self.size[0] < PHONE_WIDTH { 66.0 } else { 46.0 },
            ],
            false => [15.0, 16.0 + 40.0 * toolbar + notice, 16.0 + 56.0 * narration],
        };
        let same_screen = self.laid_out_for == (self.size, options.compact) && self.margins == margins;
        let same_board = std::mem::replace(&mut self.source, scenario.clone()) == scenario;
        if !opened && same_screen && same_board {
            return;
        }
        (self.laid_out_for, self.margins) = ((self.size, options.compact), margins);
        if opened {
            (self.pending, self.focused, self.fitted) = (Pending::None, None, true);
        }
        let flow = self.layout.flow;
        self.lay_out(options.compact, same_screen && !self.fitted);
        self.focused.take_if(|node| self.layout.number(node).is_none());
        (self.dragged, self.loose_end) = (None, None);
        self.version += 1;
        if self.fitted || flow != self.layout.flow {
            self.fit();
        }
    }

    /// The roomiest flow that lets the whole board be read. Under a camera that someone has moved, it stays the same.
    fn lay_out(&mut self, compact: bool, keep_flow: bool) {
        let source = self
            .focused
            .as_ref()
            .and_then(|node| gathered(&self.source, node))
            .map_or(self.source.clone(), Rc::new);
        let cards = source.cards().len();
        let phone = self.focused.is_none() && self.size[0] < PHONE_WIDTH && cards <= MANY_CARDS / 2;
        let flows: &[Flow] = match (keep_flow, phone, cards > MANY_CARDS, compact) {
            (true, ..) => &[self.layout.flow],
            (_, true, ..) => &[Flow::Column, Flow::ShortColumn, Flow::Narrow],
            (.., true, _) => &[Flow::AsDrawn],
            (.., true) => &[Flow::Narrow],
            _ => &[Flow::AsDrawn, Flow::Narrow],
        };
        let mut best = 0.0;
        for &flow in flows {
            let layout = Layout::new(&source, flow);
            let shown = self.focused.as_ref().and_then(|node| Some(layout.related(layout.number(node)?)));
            let scale = layout
                .bounds(&|number| shown.as_ref().is_none_or(|shown| shown[number]))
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
        (self.focused, self.fitted, self.laid_out_for) = (node, true, Default::default());
        self.render_again();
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
        let [side, top, bottom] = self.margins;
        let across = (self.size[0] - 2.0 * side) / f64::from(bounds.width);
        across.min((self.size[1] - top - bottom) / f64::from(bounds.height)).min(1.0).max(SCALES.0)
    }

    pub fn fit(&mut self) {
        let shown = self.in_focus();
        let bounds = self.layout.bounds(&|number| shown.as_ref().is_none_or(|shown| shown[number]));
        let bounds = bounds.unwrap_or(Rect { left: 0, top: 0, width: 1, height: 1 });
        self.centre_on(bounds, self.scale_for(bounds));
        self.fitted = true;
    }

    pub fn centre_on(&mut self, rect: Rect, scale: f64) {
        let ([x, y], [_, top, bottom]) = (rect.centre(), self.margins);
        let middle = [self.size[0] / 2.0, (self.size[1] + top - bottom) / 2.0];
        self.aim(Camera {
            offset: [middle[0] - f64::from(x) * scale, middle[1] - f64::from(y) * scale],
            scale,
        });
    }

    /// Brings a part of the board out from behind the edges, the toolbar or the narration.
    pub fn reveal(&mut self, rect: Rect) {
        let [_, top, bottom] = self.margins;
        if !self.on_board([0.0, top], [self.size[0], self.size[1] - bottom]).grown(8).contains(rect) {
            self.centre_on(rect, self.camera.scale);
        }
    }

    pub fn pan(&mut self, [x, y]: Point) {
        self.aim(Camera { offset: [self.camera.offset[0] + x, self.camera.offset[1] + y], ..self.camera });
    }

    /// The point `around`, on screen, stays where it is.
    pub fn zoom(&mut self, factor: f64, around: Point) {
        let [x, y] = self.camera.to_board(around);
        let scale = (self.camera.scale * factor).max(SCALES.0).min(SCALES.1);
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
        let many = self.layout.nodes.len() > MANY_CARDS;
        let detail = match camera.scale {
            scale if scale >= if many { 0.55 } else { 0.3 } => Detail::Full,
            0.25.. => Detail::Brief,
            _ => Detail::Distant,
        };
        let visible = self.on_board([0.0; 2], self.size);
        let serves = |window: &Rect| {
            window.contains(visible) && window.width / 3 < visible.width && detail == self.detail
        };
        let window = many.then(|| self.window.filter(serves).unwrap_or(visible.grown(visible.width / 4)));
        if (detail, window) != (self.detail, self.window) {
            (self.detail, self.window) = (detail, window);
            self.render_again();
        }
        self.show_camera();
    }

    pub fn show_camera(&self) {
        let Camera { offset: [x, y], scale } = self.camera;
        if let Some(world) = self.world.cast::<HtmlElement>() {
            let (x, y, scale) = (x as i32, y as i32, (scale * 1e5) as i32);
            _ = world.style().set_property("transform", &format!("translate({x}px,{y}px) scale({scale}e-5)"));
        }
        super::driver::request_frame();
    }
}
