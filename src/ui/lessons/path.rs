//! The course as a path: its sections, the learner's progress and what comes next.

use super::progress;
use crate::present::course::{Listing, Standing, next_lesson};
use crate::scenario::read_json;
use crate::state::lesson::progress_key;
use crate::state::opening::Wanted;
use crate::state::{Effect, LessonSource, Msg, Tone};
use crate::ui::browser::site_file;
use crate::ui::store;
use crate::ui::widgets::{El, bare_button, button, div, el, span, tag};

pub async fn listings() -> Result<Vec<Listing>, String> {
    read_json(&site_file("lessons/index.json").await?).map_err(|_| "The list of lessons is damaged.".into())
}

pub fn whereabouts(listings: &[Listing], index: usize) -> String {
    format!("Lesson {} of {} · {}", index + 1, listings.len(), listings[index].chapter)
}

pub fn coming_up(block: El, next: &Listing) -> El {
    block.class("coming-up").child(el("h3", "").text("Up next")).child(described(next))
}

fn described(listing: &Listing) -> El {
    div("")
        .child(el("p", "").child(el("b", "").text(&listing.title)))
        .child(el("p", "dim").text(&listing.summary))
}

fn standing(listing: &Listing) -> Standing {
    let key = progress_key(&listing.id, &LessonSource::BuiltIn(listing.id.as_str().into()));
    match progress::best_score(&key) {
        Some(score) => Standing::Finished(score),
        None if progress::is_started(&key) => Standing::Started,
        None => Standing::New,
    }
}

fn opens(listing: &Listing) -> impl Fn() + use<> {
    let id = listing.id.clone();
    move || {
        store::send(Msg::CloseDialog);
        store::send(Effect::Open(Wanted::Lesson(id.clone())));
    }
}

fn finished(standings: &[Standing]) -> usize {
    standings.iter().filter(|standing| standing.is_finished()).count()
}

pub fn view(listings: &[Listing]) -> El {
    let standings: Vec<_> = listings.iter().map(standing).collect();
    let (next, mut end) = (next_lesson(&standings), 0);
    let sections = listings.chunk_by(|one, other| one.chapter == other.chapter).map(|chapter| {
        let indices = end..end + chapter.len();
        end = indices.end;
        let count = format!("{} of {}", finished(&standings[indices.clone()]), chapter.len());
        let head = div("row").child(el("h3", "").text(&chapter[0].chapter)).child(span("help push", &count));
        let rows = indices.map(|at| row(&listings[at], at + 1, standings[at], next == Some(at)));
        el("section", "").child(head).child(el("ol", "").children(rows))
    });
    div("course").child(way_in(next.map(|next| &listings[next]), &standings)).children(sections)
}

fn way_in(next: Option<&Listing>, standings: &[Standing]) -> El {
    let is_new = standings.iter().all(|standing| *standing == Standing::New);
    let (done, all) = (finished(standings).to_string(), standings.len().to_string());
    let words = match is_new {
        true => format!(
            "{all} short lessons in RabbitMQ, from the very beginning. Predict, try it, break it, fix it."
        ),
        false => format!("You have finished {done} of {all}."),
    };
    let bar = el("progress", "").label("Lessons finished").attr("max", &all).attr("value", &done);
    let onward = next.map(|next| {
        let go = button(if is_new { "Start the course" } else { "Continue the course" }, opens(next));
        div("row wrap").child(described(next)).child(go.class("main"))
    });
    div("way-in").child(el("p", "dim").text(&words)).maybe((!is_new).then_some(bar)).maybe(onward)
}

fn row(listing: &Listing, number: usize, standing: Standing, is_next: bool) -> El {
    let mark = match standing {
        Standing::Finished(score) => Some(tag(Tone::Ok, &format!("✓ {score}%"))),
        Standing::Started => Some(tag(Tone::Warn, "started")),
        Standing::New => None,
    };
    let open = bare_button("quiet")
        .attr("aria-current", if is_next { "step" } else { "false" })
        .attr("aria-description", &listing.summary)
        .child(span("number", &number.to_string()).state("aria-hidden", true))
        .child(el("b", "").text(&listing.title))
        .maybe(mark)
        .child(span("summary", &listing.summary).state("aria-hidden", true));
    el("li", "").class_if(standing.is_finished(), "finished").child(open.on_click(opens(listing)))
}
