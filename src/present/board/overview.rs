//! The overview: cards laid out for the screen and not by their positions, with repeated shapes folded.

use super::folds::{LEAST_GROUP, classes, gather};
use super::graph::Graph;
use super::layout::{Flow, Layout};
use super::screen::{FULL_SCALE, Screen};

/// The sizes from which sets of cards are folded, in the order that they are tried.
const LEAST_FOLDED: [usize; 3] = [usize::MAX, 6, LEAST_GROUP];
/// At this scale, nothing more is folded.
const FAIR_SCALE: f64 = 0.72;
const MOST_UNFOLDED: usize = 60;
const MOST_IN_A_COLUMN: usize = 20;

/// Folds no more than it must. The groups of the `open` cards stay unfolded, without changing which others are.
pub fn overview(graph: &Graph, shown: &[bool], open: &[usize], screen: Screen) -> Layout {
    let classes = classes(graph, shown);
    let mut best: Option<(Layout, usize)> = None;
    for least in LEAST_FOLDED {
        let groups = gather(&classes, shown, least, &[]);
        let (scale, count) = best.as_ref().map_or((0.0, 0), |(it, _)| (screen.scale_for(it), it.nodes.len()));
        if scale < FAIR_SCALE
            && groups.len() != count
            && (groups.len() <= MOST_UNFOLDED || least == LEAST_GROUP)
        {
            let layout = largest(graph, &groups, screen);
            if screen.scale_for(&layout) > scale * 1.04 {
                best = Some((layout, least));
            }
        }
    }
    match best {
        Some((layout, _)) if open.is_empty() => layout,
        Some((_, least)) => largest(graph, &gather(&classes, shown, least, open), screen),
        None => Layout::default(),
    }
}

/// Narrow cards while they can be read in full, and else wide ones, which have more room for a name.
fn largest(graph: &Graph, groups: &[Vec<usize>], screen: Screen) -> Layout {
    let [width, height] = screen.room();
    // Cards that grow and wires that swing out take room too, so a layout for a smaller frame may fit better.
    let frames = [[width, height * 85 / 100], [width * 85 / 100, height], [width, height]];
    let frames = &frames[if groups.len() <= MOST_UNFOLDED { 0 } else { 2 }..];
    let size = |layout: &Layout| (screen.scale_for(layout) * 25.0) as i32;
    let arranged = |flow| {
        let layouts = frames.iter().map(|&frame| Layout::draft(graph, groups, flow).arranged(frame));
        layouts.max_by_key(size).unwrap_or_default()
    };
    let mut flows = Vec::new();
    flows.extend((groups.len() <= MOST_UNFOLDED).then_some(Flow::Narrow));
    flows.extend((screen.is_phone() && groups.len() <= MOST_IN_A_COLUMN).then_some(Flow::Column));
    let best = flows.into_iter().map(arranged).max_by_key(size);
    best.filter(|layout| screen.scale_for(layout) >= FULL_SCALE).unwrap_or_else(|| arranged(Flow::Wide))
}
