//! The board at the playhead, as a picture for slides. Its wires, labels and moving messages are the board's own.

mod plot;
mod sketch;
mod svg;

use std::rc::Rc;

pub use plot::{Plot, PlotSeries};
pub use sketch::sketch;
pub use svg::Palette;

use self::svg::{Style, Svg};
use super::board::cards::queue::kind_of;
use super::board::cards::{Live, NodeView, is_out_of_touch};
use super::board::labels::label;
use super::board::layout::{Flow, Layout, Node};
use super::board::live::Drawing;
use super::board::sprite::{Ink, Look, Sprite};
use super::board::traffic::{Moment, Traffic};
use super::board::viewport::Detail;
use super::board::wires::LabelPose;
use super::geometry::Rect;
use super::programs::{Status, language_name};
use super::words::grouped;
use crate::scenario::{NodeKind, Position};
use crate::sim::{JobNo, Playground, QueueView, StreamView, Timeline};

const MARGIN: i32 = 32;
const PADDING: i32 = 12;
const CHIP_HEIGHT: i32 = 24;
const LABEL_PITCH: i32 = 22;
const LABEL_WIDTH: i32 = 260;
const MOST_LABELS: usize = 12;

pub struct Picture {
    pub svg: String,
    pub width: i32,
    pub height: i32,
}

impl Picture {
    pub fn of(playground: &Playground, drawing: &Drawing, palette: &Palette) -> Self {
        let (board, timeline) = (&drawing.scenario, playground.timeline());
        let layout = Layout::with_edges(board, &drawing.more_edges, Flow::Picture);
        let mut painter = Painter { svg: Svg::default(), palette, layout: &layout, playground };
        let is_dead = |(number, node): (usize, &Node)| {
            layout.absence(number).is_some() || is_out_of_touch(timeline.world(), &node.id)
        };
        let dead: Vec<_> = layout.nodes.iter().enumerate().map(is_dead).collect();
        for (number, wire) in layout.wires.iter().enumerate() {
            painter.wire(number, dead[wire.from] || dead[wire.to]);
        }
        (0..layout.nodes.len()).for_each(|number| painter.card(number));
        (0..layout.wires.len()).for_each(|number| painter.labels(number));
        in_flight(timeline, &layout).iter().for_each(|sprite| painter.sprite(sprite));
        let (svg, Rect { width, height, .. }) = painter.svg.finish(&board.title, palette.ground, MARGIN);
        Self { svg, width, height }
    }
}

/// What the board shows on its wires when it is paused here.
fn in_flight(timeline: &Timeline, layout: &Rc<Layout>) -> Vec<Sprite> {
    let clock = timeline.now().0 as f64;
    let moment = Moment { now: 0.0, clock, running: false, heavy: false, speed: 1.0, reduced_motion: false };
    let mut traffic = Traffic::default();
    traffic.start_over(timeline, true);
    traffic.update(timeline, layout, &moment);
    traffic.sprites
}

/// What a card says under its name.
#[derive(Default)]
struct Face {
    kind: String,
    status: String,
    /// Each message, and whether it is held but not settled.
    chips: Vec<(JobNo, bool)>,
    /// Why it does not work.
    trouble: Option<&'static str>,
}

struct Painter<'a> {
    svg: Svg,
    palette: &'a Palette,
    layout: &'a Layout,
    playground: &'a Playground,
}

impl Painter<'_> {
    fn style(&self, ink: Ink, size: i32) -> Style {
        Style { colour: self.palette.of(ink), size, is_bold: false, is_centred: true }
    }

    fn wire(&mut self, number: usize, is_dead: bool) {
        let (wire, line) = (&self.layout.wires[number], self.palette.line);
        let dashes = match (is_dead, wire.is_aside()) {
            (true, _) => "2 7",
            (false, true) => "5 6",
            (false, false) => "none",
        };
        self.svg.cover(wire.course.reach());
        self.svg.path(&wire.course.path(), line, dashes, is_dead);
        self.svg.path(&wire.course.arrowhead(), line, "none", is_dead);
        if self.layout.carries_confirms(number) {
            self.svg.path(&wire.course.answer_lane().path(), self.palette.of(Ink::Ok), "1 5", is_dead);
        }
    }

    /// One under the other, and above a level wire, so that they do not hide its messages.
    fn labels(&mut self, wire: usize) {
        let edges = self.layout.wires[wire].edges.iter();
        let mut labels: Vec<_> = edges.filter_map(|edge| label(edge, &self.layout.scenario)).collect();
        if labels.len() > MOST_LABELS {
            let more = labels.split_off(MOST_LABELS - 1).len();
            labels.push(format!("{more} more"));
        }
        let ([x, y], pose) = (self.layout.label_spot(wire).centre(), self.layout.labels[wire].pose);
        let (style, count) = (self.style(Ink::Text, 11), labels.len() as i32);
        for (row, text) in (0..).zip(labels) {
            let text = style.cut(&text, LABEL_WIDTH);
            let reach = style.width_of(&text) / 2 + PADDING;
            let level = y + row * LABEL_PITCH - (count - 1) * LABEL_PITCH / 2;
            let centre = match pose {
                LabelPose::Level { .. } => [x, y - 2 - (count - row) * LABEL_PITCH],
                LabelPose::Centred | LabelPose::Tucked => [x, level],
                LabelPose::LeansLeft => [x - reach, level],
                LabelPose::LeansRight => [x + reach, level],
            };
            self.pill(centre, &text, style, self.palette.line);
        }
    }

    fn pill(&mut self, [x, y]: Position, text: &str, style: Style, stroke: &str) {
        let width = style.width_of(text) + PADDING;
        let frame = Rect { left: x - width / 2, top: y - 10, width, height: 20 };
        self.svg.rect(frame, 10, self.palette.of(Ink::Paper), stroke, false);
        self.svg.text([x, y + 4], style, text);
    }

    fn chip_width(&self, text: &str) -> i32 {
        (self.style(Ink::Text, 13).width_of(text) + PADDING).max(30)
    }

    fn chip(&mut self, [x, y]: Position, text: &str, ink: Ink, is_held: bool) {
        let width = self.chip_width(text);
        let frame = Rect { left: x - width / 2, top: y - CHIP_HEIGHT / 2, width, height: CHIP_HEIGHT };
        let (fill, letters) = if is_held { (Ink::Paper, ink) } else { (ink, Ink::Paper) };
        self.svg.rect(frame, 6, self.palette.of(fill), self.palette.of(ink), is_held);
        self.svg.text([x, y + 4], Style { is_bold: true, ..self.style(letters, 12) }, text);
    }

    fn sprite(&mut self, sprite: &Sprite) {
        let ([x, y], ink) = (sprite.at.map(|along| along as i32), sprite.look.ink());
        let colour = self.palette.of(ink);
        match (sprite.look, sprite.text()) {
            (Look::Chip(..), Some(text)) => self.chip([x, y], &text, ink, false),
            (_, Some(text)) => self.pill([x, y], &text, self.style(ink, 11), colour),
            (_, None) => {
                self.svg.rect(Rect { left: x - 4, top: y - 4, width: 8, height: 8 }, 4, colour, colour, false)
            }
        }
    }

    fn card(&mut self, number: usize) {
        let (node, face) = (&self.layout.nodes[number], self.face(number));
        let Rect { left: x, top: y, width, height } = node.rect;
        let is_round = node.id.kind == NodeKind::Exchange;
        let stroke = if face.trouble.is_some() { self.palette.of(Ink::Warn) } else { self.palette.line };
        let radius = if is_round { height / 2 } else { 12 };
        self.svg.rect(node.rect, radius, self.palette.of(Ink::Paper), stroke, face.trouble.is_some());

        let (left, room) = (x + if is_round { width / 2 } else { PADDING }, width - 2 * PADDING);
        let (status, status_ink) =
            face.trouble.map_or((&*face.status, Ink::Text), |trouble| (trouble, Ink::Warn));
        // An exchange has room for two lines only.
        let (kind, kind_ink) =
            if is_round && face.trouble.is_some() { (status, status_ink) } else { (&*face.kind, Ink::Dim) };
        let lines =
            [(25, &*node.id.name, Ink::Text, 14), (42, kind, kind_ink, 12), (68, status, status_ink, 12)];
        for (row, (down, text, ink, size)) in lines.into_iter().take(if is_round { 2 } else { 3 }).enumerate()
        {
            let style = Style { is_bold: row == 0, is_centred: is_round, ..self.style(ink, size) }
                .shrunk_for(text, room);
            self.svg.text([left, y + down], style, &style.cut(text, room));
        }

        let (mut right, limit) = (x + width - PADDING, left + self.style(Ink::Text, 12).width_of(status) + 6);
        for (job, is_held) in face.chips {
            let text = job.0.to_string();
            let width = self.chip_width(&text);
            if right - width < limit {
                break;
            }
            self.chip([right - width / 2, y + 64], &text, Ink::Message, is_held);
            right -= width + 6;
        }
    }

    fn face(&self, number: usize) -> Face {
        let (board, node) = (&self.layout.scenario, &self.layout.nodes[number]);
        let live = Live::of(self.playground, &node.id, Detail::Full);
        let trouble = self.layout.absence(number).or(live.ailment());
        let mut face = Face { kind: node.id.kind.word().into(), trouble, ..Face::default() };
        match node.id.kind {
            NodeKind::Publisher => face.status = board.publishers[node.index].routing_key.to_string(),
            NodeKind::Exchange => face.kind = format!("{} exchange", board.exchanges[node.index].kind),
            NodeKind::Queue => face.kind = kind_of(&board.queues[node.index]),
            NodeKind::Program => {
                face.kind = format!("{} program", language_name(board.programs[node.index].language))
            }
            NodeKind::Consumer if board.consumers[node.index].is_fleet() => {
                face.kind =
                    format!("consumer · {} instances", grouped(board.consumers[node.index].instances.into()))
            }
            NodeKind::Consumer => {}
        }
        match live.view {
            Some(NodeView::Queue(QueueView { stream: Some(StreamView { status, .. }), .. })) => {
                face.status = format!("{} in log", grouped(status.messages));
                face.chips = status.latest.iter().rev().map(|&(_, label)| (label.into(), false)).collect();
            }
            Some(NodeView::Queue(view)) => {
                face.kind += &format!(" · {} unacked", grouped(view.status.unacked));
                face.status = format!("{} ready", grouped(view.status.ready));
                face.chips = view.ready.iter().map(|ready| (ready.job, false)).collect();
            }
            Some(NodeView::Exchange(waiting)) => face.kind = format!("{} waiting", grouped(waiting.count)),
            Some(NodeView::Consumer(view)) => {
                face.status = format!("{} held", view.held_count);
                face.chips = view.held.iter().map(|held| (held.job, held.needs_ack)).collect();
            }
            Some(NodeView::Program(view, _)) => {
                face.status = Status::of(&board.programs[node.index], &view, None, live.now).words;
                face.chips = view.held.iter().map(|job| (*job, true)).collect();
            }
            Some(NodeView::Publisher(_) | NodeView::Connection(_)) | None => {}
        }
        face
    }
}
