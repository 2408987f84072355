use std::collections::BTreeSet;

use warren::convert::review::{demonstrate, review};
use warren::present::board::layout::{Flow, Layout};
use warren::present::gallery::{Example, require};
use warren::present::picture::{Palette, sketch};
use warren::scenario::read_json;
use warren::state::opening::{Reading, is_meant_to_open};

use crate::{FOLDER, board};

fn examples() -> Vec<Example> {
    read_json(include_str!("../../www/examples/index.json")).unwrap()
}

#[test]
fn the_index_lists_every_board_once_under_its_own_title() {
    let stem = |file: std::fs::DirEntry| file.path().file_stem().unwrap().to_string_lossy().into_owned();
    let files: BTreeSet<_> = std::fs::read_dir(FOLDER).unwrap().flatten().map(stem).collect();
    let mut listed: Vec<_> = examples().into_iter().map(|it| it.id).chain(["index".into()]).collect();
    listed.sort();
    assert_eq!(listed, Vec::from_iter(files));
    for Example { id, title, .. } in examples() {
        let board = board(&id);
        assert_eq!((&board.title, board.rabbitmq.to_string()), (&title, "4.3".into()));
        assert!(!board.caption.is_empty(), "{id}");
        assert!(
            include_str!("../../docs/gallery.md").contains(&format!("`{id}`")),
            "{id} is not in the manual"
        );
    }
}

#[test]
fn a_body_tells_which_publisher_sent_it() {
    for Example { id, .. } in examples() {
        let publishers = board(&id).publishers;
        for (number, one) in publishers.iter().enumerate() {
            assert!(publishers[..number].iter().all(|other| other.body != one.body), "{id}: {}", one.name);
        }
    }
}

#[test]
fn every_finding_of_the_review_can_be_demonstrated() {
    for Example { id, .. } in examples() {
        let board = board(&id);
        for index in 0..review(&board).unwrap().findings.len() {
            demonstrate(&board, index).unwrap_or_else(|problem| panic!("{id}: {problem}"));
        }
    }
}

#[test]
fn no_card_covers_another() {
    for Example { id, .. } in examples() {
        let layout = Layout::new(&board(&id), Flow::AsDrawn);
        for (number, one) in layout.nodes.iter().enumerate() {
            for other in &layout.nodes[..number] {
                let (a, b) = (one.rect, other.rect);
                let overlap = a.left < b.left + b.width
                    && b.left < a.left + a.width
                    && a.top < b.bottom()
                    && b.top < a.bottom();
                assert!(!overlap, "{id}: {} and {}", one.id, other.id);
            }
        }
    }
}

#[test]
fn a_sketch_names_the_cards_in_the_palettes_ink() {
    let [light, dark] = [Palette::LIGHT, Palette::DARK].map(|palette| sketch(&board("rpc"), &palette));
    for name in ["client", "rpc_queue", "replies", "server"] {
        assert!(light.contains(&format!(">{name}</text>")), "{light}");
    }
    assert!(dark.contains(Palette::DARK.line) && !dark.contains(Palette::LIGHT.line));
}

#[test]
fn a_sketch_draws_a_fleet_as_a_stack() {
    let shapes = |id| sketch(&board(id), &Palette::LIGHT).matches("<rect").count();
    assert_eq!(shapes("fleet"), shapes("hello-world") + 3);
}

#[test]
fn a_link_names_an_example_whatever_is_appended_to_it() {
    for link in
        ["#example=rpc", "see https://example.org/?mode=watch#example=rpc.", "%23example%3Drpc#?secret=1"]
    {
        assert_eq!(Reading::of_file(link), Ok(Reading::Example("rpc".into())), "{link}");
        assert!(is_meant_to_open(link));
    }
}

#[test]
fn an_unknown_id_is_named_with_the_one_that_was_meant() {
    assert_eq!(require(&examples(), "rpc"), Ok(()));
    let cause = |id| require(&examples(), id).unwrap_err();
    assert_eq!(
        cause("work-queue"),
        r#"There is no example called "work-queue". Did you mean "work-queues"?"#
    );
    assert_eq!(cause("../lessons/ack"), r#"There is no example called "../lessons/ack"."#);
}
