//! Line plots as a picture.

use super::svg::{Style, Svg};
use super::{Palette, Picture};
use crate::present::board::sprite::Ink;
use crate::present::geometry::Rect;

const WIDTH: i32 = 600;
const HEIGHT: i32 = 200;
const LEFT: i32 = 76;
const LINE_HEIGHT: i32 = 20;
/// Each line has its own dashes as well as its own colour.
const LOOKS: [(Ink, &str); 6] = [
    (Ink::Message, "none"),
    (Ink::Ok, "7 4"),
    (Ink::Bad, "2 3"),
    (Ink::Text, "10 3 2 3"),
    (Ink::Warn, "4 6"),
    (Ink::Dim, "14 4"),
];

/// Places run from 0 to 1, from the bottom left.
pub struct Plot {
    pub title: String,
    pub across: Vec<(f64, String)>,
    pub across_name: String,
    pub up: Vec<(f64, String)>,
    pub series: Vec<PlotSeries>,
    pub has_dots: bool,
}

pub struct PlotSeries {
    pub legend: Option<String>,
    /// `None` leaves a gap.
    pub points: Vec<Option<[f64; 2]>>,
}

impl Picture {
    /// One below the other.
    pub fn of_plots(plots: &[Plot], palette: &Palette) -> Self {
        let mut svg = Svg::default();
        plots.iter().fold(0, |top, plot| plot.paint(&mut svg, palette, top));
        let title = plots.first().map_or("", |plot| &plot.title);
        let (svg, Rect { width, height, .. }) = svg.finish(title, palette.ground, 12);
        Self { svg, width, height }
    }
}

impl Plot {
    /// Gives where the next plot begins.
    fn paint(&self, svg: &mut Svg, palette: &Palette, top: i32) -> i32 {
        let small = Style { colour: palette.of(Ink::Dim), size: 12, is_bold: false, is_centred: true };
        let heading = Style { colour: palette.of(Ink::Text), size: 14, is_bold: true, is_centred: false };
        svg.text([0, top + 12], heading, &heading.cut(&self.title, LEFT + WIDTH));
        let floor = top + 34 + HEIGHT;
        let place =
            |[x, y]: [f64; 2]| [LEFT + (x * f64::from(WIDTH)) as i32, floor - (y * f64::from(HEIGHT)) as i32];
        for (share, words) in &self.up {
            let [_, y] = place([0.0, *share]);
            svg.path(
                &format!("M{LEFT} {y}h{WIDTH}"),
                palette.line,
                if y == floor { "none" } else { "1 5" },
                true,
            );
            svg.text([LEFT / 2 - 4, y + 4], small, words);
        }
        let widest = self.across.iter().map(|(_, words)| small.width_of(words) + 10).max().unwrap_or(1);
        for (share, words) in
            self.across.iter().step_by(self.across.len().div_ceil((WIDTH / widest).max(1) as usize))
        {
            svg.text([place([*share, 0.0])[0], floor + 18], small, words);
        }
        let mut bottom = floor + 18 + LINE_HEIGHT;
        svg.text([LEFT + WIDTH / 2, bottom], small, &small.cut(&self.across_name, WIDTH));
        let mut legend_left = LEFT + WIDTH;
        for (series, (ink, dashes)) in self.series.iter().zip(LOOKS) {
            let colour = palette.of(ink);
            for stretch in series.points.split(Option::is_none).filter(|stretch| !stretch.is_empty()) {
                let corners: Vec<_> = stretch.iter().flatten().copied().map(place).collect();
                let steps: Vec<_> = corners.iter().map(|[x, y]| format!("{x} {y}")).collect();
                svg.path(&format!("M{}", steps.join("L")), colour, dashes, false);
                for [x, y] in corners.into_iter().filter(|_| self.has_dots) {
                    svg.rect(Rect { left: x - 3, top: y - 3, width: 6, height: 6 }, 3, colour, colour, false);
                }
            }
            let Some(legend) = &series.legend else { continue };
            let legend = small.cut(legend, WIDTH - 40);
            if legend_left + 34 + small.width_of(&legend) > LEFT + WIDTH {
                (legend_left, bottom) = (LEFT, bottom + LINE_HEIGHT);
            }
            svg.path(&format!("M{legend_left} {}h28", bottom - 4), colour, dashes, false);
            svg.text([legend_left + 34, bottom], Style { is_centred: false, ..small }, &legend);
            legend_left += 46 + small.width_of(&legend);
        }
        svg.cover(Rect { left: 0, top, width: LEFT + WIDTH + 24, height: bottom + 4 - top });
        bottom + 2 * LINE_HEIGHT
    }
}
