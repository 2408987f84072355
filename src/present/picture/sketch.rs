//! A board at a glance: its shapes, wires and names, drawn boldly enough to be read at a quarter of their size.

use super::svg::{Palette, Style, Svg};
use crate::present::board::layout::{Flow, Layout};
use crate::present::board::sprite::Ink;
use crate::present::geometry::Rect;
use crate::scenario::{NodeKind, Scenario};

const NAME_SIZE: i32 = 34;
const LINE_WIDTH: &str = "4";
const MARGIN: i32 = 24;
/// A fleet is a stack of cards.
const FLEET_SHIFTS: [i32; 3] = [42, 28, 14];

/// The text of an SVG file with no background.
pub fn sketch(board: &Scenario, palette: &Palette) -> String {
    let (layout, mut svg) = (Layout::new(board, Flow::Picture), Svg::with_line_width(LINE_WIDTH));
    for wire in &layout.wires {
        svg.cover(wire.course.middle());
        svg.path(&wire.course.path(), palette.line, if wire.is_aside() { "10 10" } else { "none" }, false);
        svg.path(&wire.course.arrowhead(), palette.line, "none", false);
    }
    for node in &layout.nodes {
        let (rect, name) = (node.rect, &*node.id.name);
        let (ink, radius) = match node.id.kind {
            NodeKind::Exchange => (Ink::Accent, rect.height / 2),
            NodeKind::Queue => (Ink::Message, 4),
            NodeKind::Publisher | NodeKind::Consumer | NodeKind::Program => (Ink::Dim, 18),
        };
        let is_fleet = node.id.kind == NodeKind::Consumer
            && board.consumers.iter().any(|consumer| *consumer.name == *name && consumer.instances > 1);
        for shift in FLEET_SHIFTS.into_iter().filter(|_| is_fleet) {
            let behind = Rect { left: rect.left + shift, top: rect.top - shift, ..rect };
            svg.rect(behind, radius, palette.of(Ink::Paper), palette.of(ink), false);
        }
        svg.rect(rect, radius, palette.of(Ink::Paper), palette.of(ink), false);
        let style =
            Style { colour: palette.of(Ink::Text), size: NAME_SIZE, is_bold: false, is_centred: true };
        let ([x, y], style) = (rect.centre(), style.shrunk_for(name, rect.width));
        svg.text([x, y + style.size / 3], style, &style.cut(name, rect.width));
    }
    svg.finish(&board.title, "none", MARGIN).0
}
