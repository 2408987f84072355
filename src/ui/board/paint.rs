//! Paints on the canvas: sprites, the wires that follow a pointer, and the names of distant cards.

use wasm_bindgen::JsCast;
use web_sys::{CanvasRenderingContext2d, HtmlCanvasElement};

use crate::present::board::signs::{Sign, signs};
use crate::present::board::sprite::{Ink, Look, Sprite};
use crate::present::board::viewport::{Detail, Viewport};
use crate::present::geometry::{Curve, Point, Rect};
use crate::state::{AppState, Selection};

/// A canvas cannot use CSS variables, so the stylesheet parks each ink in a property that resolves it.
const INK_PROPERTIES: [&str; 8] = [
    "color",
    "border-top-color",
    "border-right-color",
    "border-bottom-color",
    "border-left-color",
    "outline-color",
    "caret-color",
    "column-rule-color",
];

struct Brush {
    context: CanvasRenderingContext2d,
    inks: Vec<String>,
}

pub fn paint(canvas: &HtmlCanvasElement, state: &AppState, sprites: &[Sprite]) -> Option<()> {
    let (view, selection) = (&state.board.viewport, &state.selection);
    let blank = view.detail != Detail::Distant
        && sprites.is_empty()
        && view.dragged.is_none()
        && view.loose_end.is_none();
    if canvas.hidden() != blank {
        canvas.set_hidden(blank);
    }
    if blank {
        return None;
    }
    let window = gloo::utils::window();
    let density = window.device_pixel_ratio() * state.options.zoom();
    let [width, height] = view.screen.size.map(|length| (length * density) as u32);
    if [canvas.width(), canvas.height()] != [width, height] {
        canvas.set_width(width);
        canvas.set_height(height);
    }
    let style = window.get_computed_style(canvas).ok()??;
    let inks = INK_PROPERTIES
        .iter()
        .map(|property| style.get_property_value(property).unwrap_or_default())
        .collect();
    let brush = Brush { context: canvas.get_context("2d").ok()??.unchecked_into(), inks };
    let (context, camera) = (&brush.context, view.camera);
    _ = context.reset_transform();
    context.clear_rect(0.0, 0.0, width.into(), height.into());
    let scale = camera.scale * density;
    _ = context.set_transform(
        scale,
        0.0,
        0.0,
        scale,
        camera.offset[0].trunc() * density,
        camera.offset[1].trunc() * density,
    );
    context.set_global_alpha(1.0);

    let ([left, top], [right, bottom]) =
        (camera.to_board([-40.0; 2]), camera.to_board(view.screen.size.map(|length| length + 40.0)));
    let visible =
        || sprites.iter().filter(|it| (left..right).contains(&it.at[0]) && (top..bottom).contains(&it.at[1]));
    // A drop says why in letters that can be read, for as long as cards have their names.
    let is_dot = |sprite: &&Sprite| match sprite.look {
        Look::Dropped(_) => view.detail == Detail::Distant,
        look => look.is_dot() || view.detail != Detail::Full,
    };
    for ink in [Ink::Message, Ink::Ok, Ink::Warn, Ink::Bad] {
        context.set_fill_style_str(&brush.inks[ink as usize]);
        visible()
            .filter(is_dot)
            .filter(|it| it.look.ink() == ink)
            .for_each(|it| brush.dot(it.at, camera.scale));
    }
    // Dots pass under labels, which a stream of them would hide.
    for Rect { left, top, width, height } in
        view.layout.worded.iter().copied().filter(|_| view.detail == Detail::Full)
    {
        context.clear_rect(left.into(), top.into(), width.into(), height.into());
    }
    brush.loose_wires(view, |card| state.is_carried(card));
    context.set_text_baseline("middle");
    context.set_text_align("center");
    for sprite in visible().filter(|sprite| !is_dot(sprite)) {
        let ([x, y], growth) =
            (sprite.at, if view.detail == Detail::Full { 1.0 } else { 1.0 / camera.scale });
        context.save();
        _ = context.transform(growth, 0.0, 0.0, growth, x - x * growth, y - y * growth);
        brush.labelled(sprite, matches!(selection, Selection::Message(job, _) if sprite.job == Some(*job)));
        context.restore();
    }
    if view.detail == Detail::Distant {
        _ = context.set_transform(density, 0.0, 0.0, density, 0.0, 0.0);
        brush.signs(&signs(view), |card| state.is_selected(&view.layout.nodes[card].id));
    }
    Some(())
}

impl Brush {
    fn loose_wires(&self, view: &Viewport, is_carried: impl Fn(usize) -> bool) {
        let layout = &view.layout;
        if let Some((_, by)) = view.dragged {
            let rect =
                |number: usize| layout.nodes[number].rect.moved(if is_carried(number) { by } else { [0, 0] });
            for wire in layout.wires.iter().filter(|wire| is_carried(wire.from) || is_carried(wire.to)) {
                self.wire(layout.curve(rect(wire.from), rect(wire.to)));
            }
        }
        if let Some((node, [x, y])) =
            view.loose_end.and_then(|(card, at)| Some((layout.nodes.get(card)?, at)))
        {
            self.wire(layout.curve(node.rect, Rect { left: x as i32, top: y as i32, width: 0, height: 0 }));
        }
    }

    fn signs(&self, signs: &[Sign], is_selected: impl Fn(usize) -> bool) {
        let context = &self.context;
        context.set_font("10.5px Inter,system-ui,sans-serif");
        let fill = |rect: Rect| {
            context.fill_rect(rect.left.into(), rect.top.into(), rect.width.into(), rect.height.into())
        };
        context.set_fill_style_str(&self.inks[Ink::Accent as usize]);
        signs.iter().filter(|sign| is_selected(sign.card)).for_each(|sign| fill(sign.rect.grown(3)));
        for ink in [Ink::Dim, Ink::Message, Ink::Warn] {
            let signs = || signs.iter().filter(|sign| sign.ink == ink);
            context.set_fill_style_str(&self.inks[ink as usize]);
            signs().for_each(|sign| fill(sign.rect));
            context.set_fill_style_str(&self.inks[Ink::Paper as usize]);
            signs().for_each(|sign| fill(sign.rect.grown(-1)));
            context.set_fill_style_str(&self.inks[Ink::Text as usize]);
            for sign in signs() {
                let [x, y] = sign.rect.centre().map(f64::from);
                _ = context.fill_text(&sign.text, x, y + 1.0);
            }
        }
    }

    fn wire(&self, curve: Curve) {
        let (context, [start, first, second, end]) =
            (&self.context, curve.0.map(|point| point.map(f64::from)));
        context.set_stroke_style_str(&self.inks[Ink::Accent as usize]);
        context.set_line_width(2.0);
        context.begin_path();
        context.move_to(start[0], start[1]);
        context.bezier_curve_to(first[0], first[1], second[0], second[1], end[0], end[1]);
        context.stroke();
    }

    /// From afar a square is as good as a circle, and much cheaper.
    fn dot(&self, [x, y]: Point, scale: f64) {
        if scale < 0.5 {
            let radius = 2.0 / scale;
            return self.context.fill_rect(x - radius, y - radius, 2.0 * radius, 2.0 * radius);
        }
        self.context.begin_path();
        _ = self.context.arc(x, y, 4.0, 0.0, std::f64::consts::TAU);
        self.context.fill();
    }

    fn labelled(&self, sprite: &Sprite, selected: bool) {
        let (context, [x, y]) = (&self.context, sprite.at);
        let Some(text) = sprite.text() else { return };
        let solid = matches!(sprite.look, Look::Chip(..));
        context.set_font(if solid {
            "700 12px ui-monospace,Menlo,Consolas,'DejaVu Sans Mono',monospace"
        } else {
            "600 11.5px Inter,system-ui,sans-serif"
        });
        let width = (text.chars().count() as f64 * if solid { 7.3 } else { 6.2 } + 14.0).max(30.0);
        let x = if matches!(sprite.look, Look::Dropped(_)) { x + width / 2.0 - 15.0 } else { x };
        let (ink, paper) = (&self.inks[sprite.look.ink() as usize], &self.inks[Ink::Paper as usize]);
        let (height, corner) = if solid { (24.0, 6.0) } else { (20.0, 10.0) };
        context.set_global_alpha(sprite.presence);
        context.begin_path();
        _ = context.round_rect_with_f64(x - width / 2.0, y - height / 2.0, width, height, corner);
        context.set_stroke_style_str(if selected {
            &self.inks[Ink::Accent as usize]
        } else if solid {
            paper
        } else {
            ink
        });
        context.set_line_width(if selected { 6.0 } else { 2.5 });
        context.stroke();
        context.set_fill_style_str(if solid { ink } else { paper });
        context.fill();
        context.set_fill_style_str(if solid { paper } else { ink });
        _ = context.fill_text(&text, x, y + 0.5);
    }
}
