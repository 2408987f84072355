//! A heapsort. Each use of the standard sort adds some 4 kB to the page's wasm; this adds a few dozen bytes.

use std::cmp::Ordering;

/// Not stable. Items already in order cost one pass.
pub fn sort_by<T>(items: &mut [T], order: &dyn Fn(&T, &T) -> Ordering) {
    if items.is_sorted_by(|a, b| order(a, b).is_le()) {
        return;
    }
    let len = items.len();
    // First each parent sinks, which makes a heap; then its top goes to the end, over and over.
    for turn in (1..len + len / 2).rev() {
        let (mut node, end) = if turn >= len { (turn - len, len) } else { (0, turn) };
        if turn < len {
            items.swap(0, end);
        }
        while 2 * node + 1 < end {
            let left = 2 * node + 1;
            let child = left + usize::from(left + 1 < end && order(&items[left], &items[left + 1]).is_lt());
            if order(&items[node], &items[child]).is_ge() {
                break;
            }
            items.swap(node, child);
            node = child;
        }
    }
}

pub fn sort_distinct(numbers: &mut Vec<usize>) {
    if numbers.len() > 1 {
        sort_by(numbers, &usize::cmp);
        numbers.dedup();
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn sorts_as_the_standard_library_does() {
        for len in 0..70_u32 {
            let mut ours: Vec<_> = (0..len).map(|n| (n + len).wrapping_mul(2_654_435_761) % 41).collect();
            let mut expected = ours.clone();
            super::sort_by(&mut ours, &u32::cmp);
            expected.sort_unstable();
            assert_eq!(ours, expected);
        }
    }
}
