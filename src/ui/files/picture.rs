//! The board as a picture for slides: plain SVG shapes and text, which any editor can open.

use std::fmt::Write;

use super::{download, file_stem};
use crate::present::board::labels;
use crate::present::board::layout::{Flow, Layout};
use crate::present::geometry::{Curve, Rect};
use crate::scenario::{EdgeKind, NodeId, NodeKind, Position, Scenario};
use crate::sim::{Health, JobNo, World};
use crate::ui::browser::{download_as_png, promised_text};
use crate::ui::store::{self, Theme};

const MARGIN: i32 = 32;
const CARD_HEIGHT: i32 = 84;
const CHIP_PITCH: i32 = 36;
/// Browsers refuse a canvas much larger than this on a side.
const PNG_SIDE: i32 = 8192;

/// Editors and slide programs do not know CSS variables, so these repeat base.css's.
struct Palette {
    card: &'static str,
    line: &'static str,
    ink: &'static str,
    dim: &'static str,
    message: &'static str,
    ground: &'static str,
}

const LIGHT: Palette = Palette {
    card: "#fff",
    line: "#858b97",
    ink: "#1d2129",
    dim: "#5a616e",
    message: "#1d55c9",
    ground: "#fff",
};
const DARK: Palette = Palette {
    card: "#1f222a",
    line: "#79808f",
    ink: "#e9ebf0",
    dim: "#a0a7b5",
    message: "#86b0ff",
    ground: "#15171c",
};

/// Text as it may stand in XML or HTML, inside an attribute too.
pub fn escaped(text: &str) -> String {
    let mut safe = String::new();
    for letter in text.chars() {
        match letter {
            '&' | '<' | '>' | '"' | '\'' => _ = write!(safe, "&#{};", u32::from(letter)),
            '\0'..' ' | '\u{fffe}' | '\u{ffff}' => safe.push(' '),
            _ => safe.push(letter),
        }
    }
    safe
}

/// A card is lower here than on the board, having no buttons.
fn frame_of(room: Rect) -> Rect {
    let height = room.height.min(CARD_HEIGHT);
    Rect { top: room.top + (room.height - height) / 2, height, ..room }
}

fn shortened(text: &str, letters: i32) -> String {
    match text.char_indices().nth(letters.max(2) as usize) {
        Some((end, _)) => [&text[..end], "…"].concat(),
        None => text.into(),
    }
}

struct Picture<'a> {
    svg: String,
    palette: &'a Palette,
    board: &'a Scenario,
    world: &'a World,
}

impl Picture<'_> {
    fn rect(&mut self, rect: Rect, radius: i32, fill: &str, stroke: &str, dashed: bool) {
        let Rect { left: x, top: y, width, height } = rect;
        let dashes = if dashed { "5 3" } else { "none" };
        _ = writeln!(
            self.svg,
            r#"<rect x="{x}" y="{y}" width="{width}" height="{height}" rx="{radius}" fill="{fill}" stroke="{stroke}" stroke-dasharray="{dashes}"/>"#
        );
    }

    fn text(&mut self, [x, y]: Position, fill: &str, attributes: &str, text: &str) {
        _ = writeln!(
            self.svg,
            r#"<text x="{x}" y="{y}" fill="{fill}" {attributes}>{}</text>"#,
            escaped(text)
        );
    }

    fn wire(&mut self, curve: Curve, kind: &EdgeKind) {
        let is_aside =
            matches!(kind, EdgeKind::DeadLetter { .. } | EdgeKind::Alternate { .. } | EdgeKind::Reply);
        let line = self.palette.line;
        for (path, dashes) in
            [(curve.path(), if is_aside { "4 5" } else { "none" }), (curve.arrowhead(), "none")]
        {
            _ = writeln!(
                self.svg,
                r#"<path d="{path}" fill="none" stroke="{line}" stroke-width="1.6" stroke-dasharray="{dashes}"/>"#
            );
        }
    }

    fn wire_label(&mut self, [x, y]: Position, label: &str) {
        let label = shortened(label, 28);
        let width = 7 * label.chars().count() as i32 + 12;
        let pill = Rect { left: x - width / 2, top: y - 10, width, height: 20 };
        self.rect(pill, 10, self.palette.card, self.palette.line, false);
        let centred = r#"text-anchor="middle" font-size="11" font-family="monospace""#;
        self.text([x, y + 4], self.palette.ink, centred, &label);
    }

    fn card(&mut self, node: &NodeId, frame: Rect) {
        let Rect { left: x, top: y, width, height } = frame;
        let Palette { card, line, ink, dim, message, .. } = *self.palette;
        let Contents { kind, status, chips, is_down } = contents(node, self.board, self.world);
        let round = node.kind == NodeKind::Exchange;
        self.rect(frame, if round { height / 2 } else { 12 }, card, line, is_down);
        let (left, anchor) = if round { (x + width / 2, r#"text-anchor="middle""#) } else { (x + 12, "") };
        let bold = [anchor, r#" font-size="14" font-weight="bold""#].concat();
        self.text([left, y + 25], ink, &bold, &shortened(&node.name, (width - 24) / 8));
        self.text([left, y + 42], dim, anchor, &shortened(&kind, (width - 24) / 6));
        let room = (width - 24 - 6 * status.len() as i32) / CHIP_PITCH;
        self.text([left, y + 68], ink, anchor, &shortened(&status, (width - 24) / 7));
        for (place, (job, held)) in (1..=room).zip(chips) {
            let left = x + width - 6 - place * CHIP_PITCH;
            self.rect(
                Rect { left, top: y + 52, width: 30, height: 24 },
                6,
                if held { card } else { message },
                message,
                held,
            );
            let centred = r#"text-anchor="middle" font-weight="bold""#;
            self.text([left + 15, y + 68], if held { message } else { card }, centred, &job.0.to_string());
        }
    }
}

#[derive(Default)]
struct Contents {
    kind: String,
    status: String,
    /// Each message, and whether it is held but not settled.
    chips: Vec<(JobNo, bool)>,
    is_down: bool,
}

fn contents(node: &NodeId, board: &Scenario, world: &World) -> Contents {
    const CHIPS: usize = 5;
    let mut card = Contents { kind: node.kind.word().into(), ..Contents::default() };
    let name = &node.name;
    let mut health = Health::Running;
    match node.kind {
        NodeKind::Publisher => {
            card.status = board.publisher(name).map(|it| it.routing_key.to_string()).unwrap_or_default();
            health = world.publisher(name).map_or(health, |view| view.client.health);
        }
        NodeKind::Exchange => {
            card.kind = [board.exchange(name).map_or("", |it| &it.kind), " exchange"].concat()
        }
        NodeKind::Queue => {
            card.kind = [board.queue(name).map_or("", |it| it.kind()), " queue"].concat();
            if let Some(view) = world.queue(name, CHIPS) {
                card.kind += &format!(" · {} unacked", view.status.unacked);
                card.status = format!("{} ready", view.status.ready);
                card.chips = view.ready.iter().map(|ready| (ready.job, false)).collect();
            }
        }
        NodeKind::Consumer => {
            if let Some(view) = world.consumer(name, CHIPS) {
                card.status = format!("{} held", view.held_count);
                card.chips = view.held.iter().map(|held| (held.job, held.needs_ack)).collect();
                health = view.client.health;
            }
        }
    }
    if health != Health::Running {
        card.is_down = true;
        card.status = if health == Health::Crashed { "crashed" } else { "down" }.into();
    }
    card
}

/// The picture, its width and its height.
fn draw(board: &Scenario, world: &World, palette: &Palette) -> (String, i32, i32) {
    let mut picture = Picture { svg: String::new(), palette, board, world };
    let layout = Layout::new(board, Flow::AsDrawn);
    let frame = |number: usize| frame_of(layout.nodes[number].rect);
    let mut bounds = (0..layout.nodes.len()).map(frame).reduce(Rect::union).unwrap_or_default();
    let mut labels = Vec::new();
    for wire in &layout.wires {
        let curve = Curve::between(frame(wire.from), frame(wire.to), false);
        picture.wire(curve, &wire.edges[0].kind);
        bounds = bounds.union(curve.middle());
        let words: Vec<_> = wire.edges.iter().filter_map(|edge| labels::label(edge, board)).collect();
        labels.push((curve.middle().centre(), words.join(", ")));
    }
    for (number, node) in layout.nodes.iter().enumerate() {
        picture.card(&node.id, frame(number));
    }
    for (middle, label) in labels.iter().filter(|(_, label)| !label.is_empty()) {
        picture.wire_label(*middle, label);
    }
    let Rect { left: x, top: y, width, height } = bounds.grown(MARGIN);
    let (shapes, title, ground) = (picture.svg, escaped(&board.title), palette.ground);
    let svg = format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="{x} {y} {width} {height}" width="{width}" height="{height}" font-family="Inter, Helvetica, Arial, sans-serif" font-size="12">
<title>{title}</title>
<rect x="{x}" y="{y}" width="{width}" height="{height}" fill="{ground}"/>
{shapes}</svg>
"#
    );
    (svg, width, height)
}

/// The file's name without its ending, and the picture in the theme on the screen.
fn current() -> (String, (String, i32, i32)) {
    let system = gloo::utils::window().match_media("(prefers-color-scheme: dark)").ok().flatten();
    store::read(|state| {
        let is_dark = match state.options.theme {
            Theme::Auto => system.is_some_and(|dark| dark.matches()),
            theme => theme == Theme::Dark,
        };
        let board = state.scenario();
        (file_stem(&board.title), draw(&board, state.world(), if is_dark { &DARK } else { &LIGHT }))
    })
}

pub fn save_svg() {
    let (name, (svg, ..)) = current();
    download(&(name + ".svg"), "image/svg+xml", svg.as_bytes());
}

/// At twice the size, so that it stays sharp on a projector.
pub fn save_png() {
    let (name, (svg, width, height)) = current();
    let scale = (f64::from(PNG_SIDE) / f64::from(width.max(height))).min(2.0);
    let [width, height] = [width, height].map(|side| ((f64::from(side) * scale) as i32).max(1));
    let drawing = promised_text(download_as_png(&(name + ".png"), &svg, width, height));
    wasm_bindgen_futures::spawn_local(async {
        if let Err(cause) = drawing.await {
            store::fail(format!("The browser could not draw the PNG ({cause}). Try the SVG."));
        }
    });
}
