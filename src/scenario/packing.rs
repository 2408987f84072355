//! Puts islands of connected cards side by side, in the shape of a frame.

use super::Position;

pub const ISLAND_GAP: i32 = 56;
const WIDEST_CARD: i32 = 300;

/// In thousandths, how far something of this size must shrink to fit the frame.
pub fn scale_in(frame: [i32; 2], size: [i32; 2]) -> i32 {
    (frame[0] * 1000 / size[0].max(1)).min(frame[1] * 1000 / size[1].max(1))
}

/// The corner of each island, and the size of the whole, which keeps as nearly to `limit` as it can.
pub fn pack(islands: &[[i32; 2]], limit: [i32; 2]) -> (Vec<Position>, [i32; 2]) {
    let tallest = islands.iter().map(|[_, height]| *height).fold(limit[1], i32::max);
    let (columns, rows) = (shelve(islands, 0, tallest), shelve(islands, limit[0], i32::MAX));
    // Flows that fit read best one below the other. Lone cards go whichever way suits the frame.
    let enough = if islands.iter().all(|[width, _]| *width <= WIDEST_CARD) { i32::MAX } else { 1000 };
    if scale_in(limit, columns.1) >= scale_in(limit, rows.1).min(enough) { columns } else { rows }
}

/// Fills columns from the top. Narrow islands share a shelf where their column is wide enough.
fn shelve(islands: &[[i32; 2]], least_width: i32, most_height: i32) -> (Vec<Position>, [i32; 2]) {
    let (mut corners, mut size) = (Vec::new(), [0, 0]);
    let (mut column, mut shelf, mut next) = (0, 0, [0, 0]);
    for &[width, height] in islands {
        if next[0] + width > size[0].max(least_width) || shelf + height > most_height {
            (shelf, next[0]) = (next[1], column);
        }
        if shelf + height > most_height {
            column = size[0] + ISLAND_GAP;
            (shelf, next) = (0, [column, 0]);
        }
        corners.push([next[0], shelf]);
        size = [size[0].max(next[0] + width), size[1].max(shelf + height)];
        next = [next[0] + width + ISLAND_GAP, next[1].max(shelf + height + ISLAND_GAP)];
    }
    (corners, size)
}
