//! The card that stands for a folded group.

use std::collections::BTreeMap;

use super::Live;
use crate::present::board::layout::Layout;
use crate::present::board::names::shared_ends;
use crate::present::words::{counted, grouped};
use crate::scenario::{NodeId, NodeKind};

const MOST_ROWS: usize = 3;

#[derive(Debug, PartialEq, Eq)]
pub struct GroupView {
    /// Such as "20 consumers".
    pub count: String,
    /// What their names share, such as `billing-*`, or else the first of them.
    pub title: String,
    /// The sum that matters most, such as "12 ready".
    pub total: Option<String>,
    /// What is held and not settled, if anything is.
    pub held: Option<String>,
    /// Such as "1 crashed, 2 hung".
    pub trouble: Option<String>,
    /// A few members, each with its own count or trouble. Those in trouble come first, then queues with messages.
    pub rows: Vec<(String, String)>,
}

impl GroupView {
    pub fn of(layout: &Layout, number: usize, live: impl Fn(&NodeId) -> Live) -> Self {
        let node = &layout.nodes[number];
        let (first, [start, end]) = (&node.id.name, shared_ends(node.members.iter().map(|it| &*it.name)));
        let [mut total, mut held, mut troubles]: [BTreeMap<_, u64>; 3] = Default::default();
        let mut rows: [Vec<_>; 3] = Default::default();
        for member in &node.members {
            let live = live(member);
            let (count, trouble) = (live.count(), layout.absence(number).or_else(|| live.trouble()));
            count.inspect(|&(count, word)| *total.entry(word).or_default() += count);
            trouble.inspect(|&trouble| *troubles.entry(trouble).or_default() += 1);
            live.unsettled().for_each(|(count, word)| *held.entry(word).or_default() += count);
            let holds_some = member.kind == NodeKind::Queue && count.is_some_and(|(count, _)| count > 0);
            let rows = &mut rows[if trouble.is_some() { 0 } else { 2 - usize::from(holds_some) }];
            if rows.len() < MOST_ROWS {
                let said = trouble.map(String::from).or(count.map(|(count, _)| grouped(count)));
                rows.push((member.name.to_string(), said.unwrap_or_default()));
            }
        }
        let is_fleet = node.id.kind == NodeKind::Consumer && layout.scenario.consumers[node.index].is_fleet();
        Self {
            count: counted(node.members.len() as u64, if is_fleet { "fleet" } else { node.id.kind.word() }),
            title: match start + end {
                0 => format!("{first}, …"),
                _ => format!("{}*{}", &first[..start], &first[first.len() - end..]),
            },
            total: sums(total),
            held: sums(held),
            trouble: sums(troubles),
            rows: rows.into_iter().flatten().take(MOST_ROWS).collect(),
        }
    }
}

/// Unlike things are never added up: "3 done, 12 sent".
fn sums(sums: BTreeMap<&str, u64>) -> Option<String> {
    let parts: Vec<_> = sums.into_iter().map(|(word, count)| format!("{} {word}", grouped(count))).collect();
    (!parts.is_empty()).then(|| parts.join(", "))
}
