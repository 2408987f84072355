use std::fs;

use serde_json::{Value, json};
use warren::lesson::{CLIENTS, FIRST_LESSON, Lesson, Move, Rehearsal, Step, judge, prove, with_value};
use warren::present::course::{Listing, Standing, next_lesson};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/www/lessons");

fn index() -> Vec<Value> {
    serde_json::from_str(&fs::read_to_string(format!("{FOLDER}/index.json")).unwrap()).unwrap()
}

fn built_in(id: &str) -> Lesson {
    let text = fs::read_to_string(format!("{FOLDER}/{id}.json")).unwrap();
    Lesson::read(&text).unwrap_or_else(|problem| panic!("{id}: {problem}"))
}

fn course() -> Vec<Lesson> {
    index().iter().map(|entry| built_in(entry["id"].as_str().unwrap())).collect()
}

#[test]
fn the_index_lists_every_file_with_its_own_id_title_and_languages() {
    for (entry, lesson) in index().iter().zip(course()) {
        assert_eq!([&entry["id"], &entry["title"]], [&lesson.id, &lesson.title]);
        assert_eq!(entry.get("languages").unwrap_or(&json!([])), &json!(lesson.languages()), "{}", lesson.id);
    }
    assert_eq!(fs::read_dir(FOLDER).unwrap().count(), index().len() + 1);
}

#[test]
fn no_goal_is_met_at_the_start_every_solution_meets_it_and_every_answer_is_marked_as_the_simulation_has_it() {
    let problems =
        |lesson: Lesson| prove(&lesson).into_iter().map(move |problem| format!("{}: {problem}", lesson.id));
    // tests/browser/code-lessons.spec.js runs the programs.
    let is_checked = |problem: &String| !problem.contains("it has not been checked");
    let problems: Vec<_> = course().into_iter().flat_map(problems).filter(is_checked).collect();
    assert!(problems.is_empty(), "\n{}", problems.join("\n"));
}

#[test]
fn every_answer_has_a_reason_and_a_claim_for_that_proof_to_test() {
    for lesson in course() {
        let questions: Vec<_> = lesson.steps.iter().filter_map(|step| step.question.as_ref()).collect();
        assert!(!questions.is_empty(), "{} asks nothing", lesson.id);
        for answer in questions.iter().flat_map(|question| &question.answers) {
            assert!(!answer.why.is_empty() && !answer.claim.is_empty(), "{}: {}", lesson.id, answer.text);
        }
    }
}

#[test]
fn every_lesson_has_a_summary_three_clients_and_a_task_and_hint_for_each_goal() {
    for lesson in course() {
        assert!(!lesson.summary.is_empty(), "{}", lesson.id);
        let is_in_all =
            |step: &Step| step.program.as_ref().is_some_and(|it| it.languages.len() == CLIENTS.len());
        let lists_all = CLIENTS.iter().all(|client| lesson.code.contains_key(*client));
        assert!(lists_all || lesson.steps.iter().all(is_in_all), "{}", lesson.id);
        for step in lesson.steps.iter().filter(|step| step.goal.is_some()) {
            assert!(!step.task.is_empty() && !step.hints.is_empty(), "{}: {}", lesson.id, step.text);
        }
    }
}

fn changes(step: &Step) -> Vec<(&String, &Value)> {
    let sets = step.solution.iter().filter_map(|made| match made {
        Move::Set { path, to } => Some((path, to)),
        _ => None,
    });
    sets.collect()
}

/// Otherwise a lesson would credit a safeguard that its faults never call on.
#[test]
fn each_change_in_a_fix_is_needed() {
    let mut needless = Vec::new();
    for lesson in course() {
        for (index, step) in lesson.steps.iter().enumerate().filter(|(_, step)| step.is_fix()) {
            let start = Rehearsal::at_start_of(&lesson, index).unwrap().board.document();
            for (left_out, _) in changes(step) {
                let others = changes(step).into_iter().filter(|(path, _)| *path != left_out);
                let design = others
                    .fold((*start).clone(), |design, (path, to)| with_value(&design, path, to).unwrap());
                if judge(&lesson, index, &design).unwrap().passed() {
                    needless.push(format!("{} step {index}: {left_out}", lesson.id));
                }
            }
        }
    }
    assert_eq!(needless, [""; 0]);
}

#[test]
fn the_tempting_wrong_fixes_fail() {
    let attempts: [(&str, usize, &str, Value); 8] = [
        ("auto-ack-loss", 1, "consumers/worker/ack", "before-work".into()),
        ("at-least-once", 2, "consumers/worker/ack", "before-work".into()),
        ("forgotten-ack", 2, "consumers/worker/ack", "auto".into()),
        ("forgotten-ack", 2, "consumers/worker/prefetch", 0.into()),
        ("requeue-loop", 1, "consumers/worker/on_failure", "forget".into()),
        ("mandatory-return", 2, "publishers/shop/retry", true.into()),
        ("dead-letter", 2, "queues/emails/arguments/x-dead-letter-routing-key", "parked".into()),
        ("retry-with-delay", 1, "queues/wait/arguments/x-message-ttl", 0.into()),
    ];
    for (id, index, path, value) in attempts {
        let lesson = built_in(id);
        let start = Rehearsal::at_start_of(&lesson, index).unwrap().board.document();
        let verdict = judge(&lesson, index, &with_value(&start, path, &value).unwrap()).unwrap();
        assert!(!verdict.passed(), "{id} passes with {path} = {value}");
    }
}

#[test]
fn the_course_starts_at_its_first_lesson_and_each_has_one_line_about_it() {
    let listings: Vec<Listing> = serde_json::from_value(index().into()).unwrap();
    assert_eq!(listings[0].id, FIRST_LESSON);
    assert!(listings.iter().all(|listing| (20..=60).contains(&listing.summary.chars().count())));
}

#[test]
fn no_lesson_says_job_before_the_one_that_introduces_it() {
    let says_job = |text: &&String| text.to_lowercase().contains("job");
    let first = course().iter().find_map(|lesson| lesson.texts().into_iter().find(says_job).cloned());
    assert!(first.as_ref().is_some_and(|text| text.contains("**job**")), "{first:?}");
}

#[test]
fn the_next_lesson_follows_the_furthest_begun_and_then_fills_the_gaps() {
    use Standing::{New, Started};
    let done = Standing::Finished(100);
    assert_eq!(next_lesson(&[New, New]), Some(0));
    assert_eq!(next_lesson(&[New, done, New]), Some(2));
    assert_eq!(next_lesson(&[done, New, Started, New]), Some(2));
    assert_eq!(next_lesson(&[done, New, done]), Some(1));
    assert_eq!(next_lesson(&[done, done]), None);
}
