//! Shapes and text in SVG, in the few forms that every slide program can edit.

use std::fmt::Write;

use crate::present::board::sprite::Ink;
use crate::present::files::escaped;
use crate::present::geometry::Rect;
use crate::scenario::Position;

/// Below this, text is cut rather than made smaller.
const SMALLEST_SIZE: i32 = 10;

/// Editors and slide programs do not know CSS variables, so these repeat base.css's.
pub struct Palette {
    pub ground: &'static str,
    pub line: &'static str,
    paper: &'static str,
    text: &'static str,
    dim: &'static str,
    message: &'static str,
    ok: &'static str,
    warn: &'static str,
    bad: &'static str,
    accent: &'static str,
}

impl Palette {
    pub const LIGHT: Self = Self {
        ground: "#fff",
        line: "#858b97",
        paper: "#fff",
        text: "#1d2129",
        dim: "#5a616e",
        message: "#1d55c9",
        ok: "#15703a",
        warn: "#8a5000",
        bad: "#b91c1c",
        accent: "#c2410c",
    };
    pub const DARK: Self = Self {
        ground: "#15171c",
        line: "#79808f",
        paper: "#1f222a",
        text: "#e9ebf0",
        dim: "#a0a7b5",
        message: "#86b0ff",
        ok: "#5fd68b",
        warn: "#f3bd57",
        bad: "#fb8585",
        accent: "#fb923c",
    };

    pub fn of(&self, ink: Ink) -> &'static str {
        match ink {
            Ink::Message => self.message,
            Ink::Ok => self.ok,
            Ink::Warn => self.warn,
            Ink::Bad => self.bad,
            Ink::Paper => self.paper,
            Ink::Accent => self.accent,
            Ink::Text => self.text,
            Ink::Dim => self.dim,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Style {
    pub colour: &'static str,
    pub size: i32,
    pub is_bold: bool,
    pub is_centred: bool,
}

/// In hundredths of the font's size. The reader's font is unknown, so this errs on the wide side.
fn advance(letter: char) -> i32 {
    match letter {
        'i' | 'j' | 'l' | 'I' | ' ' | '.' | ',' | ':' | '\'' | '·' => 38,
        'f' | 'r' | 't' | '-' => 50,
        'm' | 'w' | 'M' | 'W' | '@' | '%' => 110,
        'A'..='Z' | '#' | '&' | '+' | '<' | '=' | '>' => 84,
        '\0'..='\u{7f}' => 70,
        '\u{80}'..'\u{1100}' => 84,
        // Japanese, Chinese and Korean letters are square, and emoji are wider still.
        '\u{1100}'..='\u{ffff}' => 105,
        _ => 135,
    }
}

impl Style {
    pub fn width_of(self, text: &str) -> i32 {
        let hundredths: i32 = text.chars().map(advance).sum();
        hundredths * self.size / if self.is_bold { 100 } else { 110 }
    }

    /// The text, or as much of it as fits with an ellipsis.
    pub fn cut(self, text: &str, width: i32) -> String {
        if self.width_of(text) <= width {
            return text.into();
        }
        let starts = text.char_indices().map(|(end, _)| format!("{}…", &text[..end]));
        starts.take_while(|start| self.width_of(start) <= width).last().unwrap_or_default()
    }

    /// This style, made smaller if that is what the text needs to fit.
    pub fn shrunk_for(self, text: &str, width: i32) -> Self {
        let mut sizes = (SMALLEST_SIZE..=self.size).rev().map(|size| Self { size, ..self });
        sizes.find(|style| style.width_of(text) <= width).unwrap_or(Self { size: SMALLEST_SIZE, ..self })
    }
}

#[derive(Default)]
pub struct Svg {
    shapes: String,
    bounds: Option<Rect>,
    /// In place of the usual widths of outlines and wires.
    line_width: Option<&'static str>,
}

impl Svg {
    pub fn with_line_width(width: &'static str) -> Self {
        Self { line_width: Some(width), ..Self::default() }
    }

    /// Makes sure that the picture takes in this area.
    pub fn cover(&mut self, area: Rect) {
        self.bounds = Some(self.bounds.map_or(area, |bounds| bounds.union(area)));
    }

    pub fn rect(&mut self, rect: Rect, radius: i32, fill: &str, stroke: &str, is_dashed: bool) {
        let Rect { left: x, top: y, width, height } = rect;
        let dashes = if is_dashed { "5 3" } else { "none" };
        let line = self.line_width.map(|width| format!(r#" stroke-width="{width}""#)).unwrap_or_default();
        self.cover(rect);
        _ = writeln!(
            self.shapes,
            r#"<rect x="{x}" y="{y}" width="{width}" height="{height}" rx="{radius}" fill="{fill}" stroke="{stroke}"{line} stroke-dasharray="{dashes}"/>"#
        );
    }

    pub fn path(&mut self, data: &str, stroke: &str, dashes: &str, is_faint: bool) {
        let opacity = if is_faint { r#" opacity="0.6""# } else { "" };
        let width = self.line_width.unwrap_or("1.6");
        _ = writeln!(
            self.shapes,
            r#"<path d="{data}" fill="none" stroke="{stroke}" stroke-width="{width}" stroke-dasharray="{dashes}"{opacity}/>"#
        );
    }

    pub fn text(&mut self, [x, y]: Position, style: Style, text: &str) {
        let Style { colour, size, is_bold, is_centred } = style;
        let weight = if is_bold { r#" font-weight="bold""# } else { "" };
        let anchor = if is_centred { r#" text-anchor="middle""# } else { "" };
        if !text.is_empty() {
            _ = writeln!(
                self.shapes,
                r#"<text x="{x}" y="{y}" fill="{colour}" font-size="{size}"{weight}{anchor}>{}</text>"#,
                escaped(text)
            );
        }
    }

    /// The whole file, and the area that it shows.
    pub fn finish(self, title: &str, ground: &str, margin: i32) -> (String, Rect) {
        let area = self.bounds.unwrap_or_default().grown(margin);
        let (Rect { left: x, top: y, width, height }, shapes, title) = (area, self.shapes, escaped(title));
        let file = format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="{x} {y} {width} {height}" width="{width}" height="{height}" font-family="Inter, Helvetica, Arial, sans-serif">
<title>{title}</title>
<rect x="{x}" y="{y}" width="{width}" height="{height}" fill="{ground}"/>
{shapes}</svg>
"#
        );
        (file, area)
    }
}
