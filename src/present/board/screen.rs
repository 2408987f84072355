//! The screen that the board is drawn on, and how large the board can be there.

use super::layout::Layout;
use crate::present::geometry::{Point, Rect};

/// At this scale a button is still 24 px high.
pub const READABLE_SCALE: f64 = 0.86;
/// Down to this scale, cards have room for the buttons that the stylesheet enlarges to stay 24 px high.
pub const TOUCHABLE_SCALE: f64 = 0.75;
/// Below this scale a card's own text is too small to read, and it shows a name and a count in larger letters.
pub const FULL_SCALE: f64 = 0.62;
pub const LEAST_SCALE: f64 = 0.02;
const PHONE_WIDTH: f64 = 500.0;
const BESIDE_CODE_WIDTH: f64 = 640.0;
/// On a board that is higher than a laptop's, Fit enlarges cards.
const LAPTOP_HEIGHT: f64 = 700.0;

/// Its size, and what covers its edges.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Screen {
    pub size: Point,
    pub compact: bool,
    pub has_toolbar: bool,
    pub has_narration: bool,
    pub has_sticky_notice: bool,
    /// A line over the board says which part of it is shown.
    pub has_prompt: bool,
    /// How high the narration and its warnings stood when Fit was last pressed.
    pub narration_height: f64,
    /// A lesson asks for buttons to be pressed, so its cards keep them at any size that fits.
    pub in_lesson: bool,
}

impl Screen {
    pub fn is_phone(self) -> bool {
        self.size[0] < PHONE_WIDTH
    }

    /// An editor has left the board too narrow for a row of even a few cards, and high enough for several.
    pub fn is_beside_code(self) -> bool {
        !self.compact && (PHONE_WIDTH..BESIDE_CODE_WIDTH).contains(&self.size[0])
    }

    /// Pixels kept clear at each side, at the top and at the bottom.
    pub fn margins(self) -> [f64; 3] {
        let (toolbar, narration) = (f64::from(self.has_toolbar), f64::from(self.has_narration));
        let notice = (64.0 * f64::from(self.has_sticky_notice)).max(44.0 * f64::from(self.has_prompt));
        // A sentence takes more lines on a narrow board, such as the one beside a program's code.
        let usual = match (self.compact, self.is_phone()) {
            // On a phone the narration has a row of its own.
            (true, true) => 0.0,
            (true, false) => 46.0,
            (false, true) => 112.0,
            (false, false) => 62.0,
        };
        let narration = if usual == 0.0 { 0.0 } else { narration * (self.narration_height + 8.0).max(usual) };
        match self.compact {
            true => [6.0, 8.0 + 32.0 * toolbar + notice, 4.0 + narration],
            false => [15.0, 16.0 + 40.0 * toolbar + notice, 16.0 + narration],
        }
    }

    /// The width and height within the margins.
    pub fn room(self) -> [i32; 2] {
        let [side, top, bottom] = self.margins();
        [self.size[0] - 2.0 * side, self.size[1] - top - bottom].map(|length| (length as i32).max(40))
    }

    pub fn scale_for(self, layout: &Layout) -> f64 {
        layout.bounds().map_or(1.0, |bounds| self.scale_around(bounds))
    }

    pub fn scale_around(self, bounds: Rect) -> f64 {
        let [width, height] = self.room().map(f64::from);
        let most =
            if self.compact { 1.0 } else { (1.0 + (self.size[1] - LAPTOP_HEIGHT) / 400.0).clamp(1.0, 2.0) };
        (width / f64::from(bounds.width)).min(height / f64::from(bounds.height)).clamp(LEAST_SCALE, most)
    }
}
