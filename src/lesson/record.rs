//! Turning what an author did on the board into a step's solution, with the settings and goal that go with it.

use serde_json::{Value, json};

use super::setting::path_part;
use super::{Lesson, Rehearsal, readings, with_value};
use crate::scenario::{Problem, Scenario, read_json};
use crate::sim::{MoveKind, Run};

/// What a learner is offered when the author changed one of these fields. Each list begins with the default.
const CHOICES: [(&str, &[&str]); 4] = [
    ("ack", &["by-hand", "auto", "before-work", "after-work", "never"]),
    ("confirms", &["off", "each", "batch", "async"]),
    ("on_failure", &["requeue", "reject", "crash", "forget"]),
    ("type", &["direct", "fanout", "topic", "headers"]),
];

/// Measures that make a goal by themselves, when the solution raised them.
const TELLING: [&str; 8] =
    ["confirmed", "done", "refused", "discarded", "lost", "duplicated", "ready", "acked"];

pub struct Recording {
    /// The lesson file, with the step's `solution` replaced, and a goal if it had none.
    pub lesson: Value,
    /// Everything that the solution changed, as conditions.
    pub conditions: Vec<String>,
}

struct Change {
    path: String,
    from: Value,
    to: Value,
}

/// `first` and `run` are the author's board at the end of the recording, which began at the start of the step.
pub fn record(text: &str, index: usize, first: &Scenario, run: &Run) -> Result<Recording, Problem> {
    let lesson: Lesson = read_json(text)?;
    if index >= lesson.steps.len() {
        return Err(Problem::new("step", "the lesson has no such step"));
    }
    let start = Rehearsal::at_start_of(&lesson, index)?.board;
    let mut file: Value = read_json(text)?;
    let step = &mut file["steps"][index];

    let earlier = start.timeline().run();
    let continues = run.moves.starts_with(&earlier.moves) && run.until_ms >= earlier.until_ms;
    if !continues {
        return Err(Problem::new("", "the recording went back to before the start of the step"));
    }
    let mut design = Scenario::clone(&start.document());
    let mut solution = Vec::new();
    if earlier.moves.is_empty() {
        redesign(step, &mut design, first, &mut solution);
    }
    let mut now_ms = earlier.until_ms;
    let mut wait_until = |at_ms: u64, solution: &mut Vec<Value>| {
        let wait_ms = at_ms.saturating_sub(std::mem::replace(&mut now_ms, at_ms));
        if wait_ms > 0 || solution.last().is_some_and(|last| last.get("do").is_some()) {
            solution.push(json!({ "wait_ms": wait_ms }));
        }
    };
    for made in &run.moves[earlier.moves.len()..] {
        wait_until(made.at_ms, &mut solution);
        match &made.kind {
            MoveKind::Act(action) => solution.push(json!({ "do": action })),
            MoveKind::Edit(edited) => redesign(step, &mut design, edited, &mut solution),
            MoveKind::Step(_) => return Err(Problem::new("", "a run of the checker cannot be a solution")),
        }
    }
    wait_until(run.until_ms, &mut solution);
    step["solution"] = solution.into();

    let conditions = effects(&read_json(&file.to_string())?, index)?;
    let is_telling =
        |condition: &&String| condition.split(' ').next().is_some_and(|word| TELLING.contains(&word));
    let goal: Vec<_> =
        conditions.iter().filter(is_telling).filter(|condition| condition.contains(">=")).take(6).collect();
    if lesson.steps[index].goal.is_none() && !goal.is_empty() {
        file["steps"][index]["goal"] = json!({ "when": goal });
    }
    Ok(Recording { lesson: file, conditions })
}

/// Each measure that differs once the solution has been played.
fn effects(lesson: &Lesson, index: usize) -> Result<Vec<String>, Problem> {
    let mut rehearsal = Rehearsal::at_start_of(lesson, index)?;
    let before = readings(&rehearsal.board.document(), rehearsal.board.timeline());
    rehearsal.solve(&lesson.steps[index])?;
    let after = readings(&rehearsal.board.document(), rehearsal.board.timeline());
    let changed = after.into_iter().filter_map(|(subject, now)| {
        let was = before.iter().find(|(known, _)| *known == subject).map_or(0, |(_, was)| *was);
        (now != was).then(|| format!("{subject} {} {now}", if now > was { ">=" } else { "<=" }))
    });
    Ok(changed.collect())
}

/// Changed fields become settings. Anything more, such as a new card, needs a board that the learner can edit.
fn redesign(step: &mut Value, design: &mut Scenario, edited: &Scenario, solution: &mut Vec<Value>) {
    let mut changes = Vec::new();
    let only_fields = compare(&json!(design), &json!(edited), "", &mut changes);
    // A step that restarts forgets what was done before the change.
    if step["restart"] == true && !(only_fields && changes.is_empty()) {
        solution.retain(|made| made.get("set").is_some() || made.get("edit").is_some());
    }
    let one_by_one = |board: Scenario, change: &Change| with_value(&board, &change.path, &change.to).ok();
    if only_fields && changes.iter().try_fold(design.clone(), one_by_one).is_some() {
        for change in changes {
            let to = offer(step, &change);
            solution.push(json!({ "set": { "path": change.path, "to": to } }));
        }
    } else {
        step["edit"] = true.into();
        solution.push(json!({ "edit": edited }));
    }
    design.clone_from(edited);
}

/// Collects the fields that differ, and says whether they are all that does.
fn compare(from: &Value, to: &Value, path: &str, changes: &mut Vec<Change>) -> bool {
    let depth = path.split('/').count();
    let below =
        |part: &str| if path.is_empty() { part.into() } else { format!("{path}/{}", path_part(part)) };
    match (from, to) {
        _ if from == to || path == "title" || (depth == 3 && path.ends_with("/position")) => true,
        (Value::Array(from), Value::Array(to)) if depth == 1 => {
            from.len() == to.len()
                && from.iter().zip(to).enumerate().all(|(index, (from, to))| {
                    let part = from["name"].as_str().map_or(index.to_string(), String::from);
                    from["name"] == to["name"] && compare(from, to, &below(&part), changes)
                })
        }
        (Value::Object(_) | Value::Null, Value::Object(_) | Value::Null) if !path.ends_with("/body") => {
            let keys =
                |value: &Value| value.as_object().into_iter().flatten().map(|(key, _)| key.clone()).collect();
            let mut keys: Vec<String> = [from, to].map::<_, Vec<_>>(keys).concat();
            keys.sort();
            keys.dedup();
            keys.iter().all(|key| compare(&from[key], &to[key], &below(key), changes))
        }
        _ if depth == 1 => false,
        _ => {
            changes.push(Change { path: path.into(), from: from.clone(), to: to.clone() });
            true
        }
    }
}

/// Makes sure that the step has a setting for the change, and gives the new value as that setting lists it.
fn offer(step: &mut Value, change: &Change) -> Value {
    let parts: Vec<_> = change.path.split('/').collect();
    let (card, field) = (parts[1], parts[parts.len() - 1]);
    // A file leaves defaults out.
    let (values, default) =
        match (CHOICES.iter().find(|(known, _)| *known == field), &change.from, &change.to) {
            (Some((_, choices)), ..) if parts.len() == 3 => (json!(choices), json!(choices[0])),
            (_, Value::Bool(set), _) | (_, _, Value::Bool(set)) => (json!([false, true]), json!(!set)),
            _ => (json!([change.from]), Value::Null),
        };
    let to = if change.to.is_null() { default } else { change.to.clone() };

    let mut settings = step["settings"].as_array().cloned().unwrap_or_default();
    let at = settings.iter().position(|setting| setting["path"] == *change.path).unwrap_or(settings.len());
    if at == settings.len() {
        let label =
            if parts[0] == "bindings" { format!("binding {field}") } else { format!("{card} {field}") };
        settings.push(json!({ "label": label, "path": change.path, "values": values }));
    }
    if let Some(values) = settings[at]["values"].as_array_mut().filter(|values| !values.contains(&to)) {
        values.push(to.clone());
    }
    step["settings"] = settings.into();
    to
}
