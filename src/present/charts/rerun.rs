//! Plans the second run of a comparison: the pinned run, but for what has been changed on the board since.
//!
//! If the board was edited during the pinned run, the second run makes the same edits at the same moments. Each
//! design along the way gets the later changes, so a setting that was changed since has its new value throughout.

use std::rc::Rc;

use serde_json::{Map, Value};

use super::Pinned;
use crate::scenario::{Code, Program, Scenario};
use crate::sim::{Action, MoveKind, Run};

pub struct Rerun {
    pub start: Rc<Scenario>,
    pub run: Run,
    /// The changes do not fit an earlier design, so the board is used as it is, from the start.
    pub skips_edits: bool,
}

impl Rerun {
    /// The pin's cards must have the names that they have on the board.
    pub(super) fn of(pinned: &Pinned, board: &Rc<Scenario>) -> Self {
        let mut rerun = Self::with_edits(pinned, board).unwrap_or_else(|| {
            let mut run = pinned.run.clone();
            run.moves.retain(|made| !matches!(made.kind, MoveKind::Edit(_)));
            Self { start: board.clone(), run, skips_edits: true }
        });
        for made in &mut rerun.run.moves {
            if let MoveKind::Act(Action { target, code: Some(code), .. }) = &mut made.kind
                && let Some((was, is)) = pinned.design().program(target).zip(board.program(target))
            {
                take_changes(Rc::make_mut(code), was, is);
            }
        }
        rerun
    }

    fn with_edits(pinned: &Pinned, board: &Rc<Scenario>) -> Option<Self> {
        let (was, is) = (serde_json::to_value(pinned.design()).ok()?, serde_json::to_value(board).ok()?);
        let changed = |design: &Rc<Scenario>| {
            if Rc::ptr_eq(design, pinned.design()) {
                return Some(board.clone());
            }
            let merged = merge(Some(&serde_json::to_value(design).ok()?), Some(&was), Some(&is), true)?;
            Scenario::read(&merged.to_string()).ok().map(Rc::new)
        };
        let mut run = pinned.run.clone();
        for made in &mut run.moves {
            if let MoveKind::Edit(design) = &mut made.kind {
                *design = changed(design)?;
            }
        }
        Some(Self { start: changed(&pinned.start)?, run, skips_edits: false })
    }
}

/// Each Run keeps what it was started with, such as its own arguments, unless that has been changed since.
fn take_changes(code: &mut Code, was: &Program, is: &Program) {
    if (was.language, &was.source) != (is.language, &is.source) {
        (code.language, code.source) = (is.language, is.source.clone());
    }
    if was.args != is.args {
        code.args.clone_from(&is.args);
    }
    if was.work_marker != is.work_marker {
        code.work_marker = is.work_marker.clone();
    }
}

/// `earlier`, with whatever differs between `was` and `is`. `None` stands for a value left at its default.
fn merge(earlier: Option<&Value>, was: Option<&Value>, is: Option<&Value>, is_root: bool) -> Option<Value> {
    if was == is {
        return earlier.cloned();
    }
    if earlier == was || [earlier, was, is].into_iter().flatten().any(|value| !value.is_object()) {
        return is.cloned();
    }
    let [earlier, was, is] = [earlier, was, is].map(|value| value.and_then(Value::as_object));
    let mut merged = Map::new();
    for key in [earlier, is].into_iter().flatten().flat_map(Map::keys) {
        let values = [earlier, was, is].map(|object| object?.get(key));
        let value = if is_root && values.into_iter().flatten().all(Value::is_array) {
            Some(merge_lists(values))
        } else {
            merge(values[0], values[1], values[2], false)
        };
        merged.extend(value.map(|value| (key.clone(), value)));
    }
    (is.is_some() || !merged.is_empty()).then_some(merged.into())
}

/// Cards and policies are matched by name, and bindings and faults by their whole value.
fn merge_lists(lists: [Option<&Value>; 3]) -> Value {
    let [earlier, was, is] = lists.map(|list| {
        let items = list.and_then(Value::as_array).into_iter().flatten();
        let mut keyed = Map::new();
        for item in items {
            let mut key = item.get("name").unwrap_or(item).to_string();
            while keyed.contains_key(&key) {
                key.push('+');
            }
            keyed.insert(key, item.clone());
        }
        keyed
    });
    let kept = earlier.iter().filter(|(key, _)| is.contains_key(*key) || !was.contains_key(*key));
    let kept = kept.filter_map(|(key, item)| merge(Some(item), was.get(key), is.get(key), false));
    let added = is.iter().filter(|(key, _)| !was.contains_key(*key) && !earlier.contains_key(*key));
    kept.chain(added.map(|(_, item)| item.clone())).collect()
}
