use std::collections::BTreeSet;

use proptest::prelude::*;
use warren::lesson::Lesson;
use warren::state::keeping::{Kind, LibraryAction, SaveStatus, Storage};
use warren::state::lesson::DraftMsg;
use warren::state::{Effect, first_visit};

use super::browser::{Memory, Tab, board};

fn two_tabs(storage: &Memory) -> (Tab, Tab) {
    let (one, mut other) = (Tab::editing(storage, "Orders"), Tab::new(storage));
    other.open_saved(&one.key());
    (one, other)
}

#[test]
fn a_board_is_saved_only_once_it_is_edited() {
    let mut tab = Tab::new(&Memory::default());
    tab.offer(board("Orders").into());
    assert_eq!((tab.state.keeping.status(), tab.saved_titles().len()), (SaveStatus::Untouched, 0));
    tab.add_queue("one");
    tab.add_queue("two");
    assert_eq!((tab.state.keeping.status(), tab.saved_titles()), (SaveStatus::Saved, vec!["Orders".into()]));
}

#[test]
fn the_first_release_s_keys_open_and_move_on_whole() {
    let storage = Memory::default();
    storage.set("warren.playground.1.01798761600000.42", r#"{"warren":1,"title":"Old"}"#).unwrap();
    storage.set("warren-lesson-draft", &Lesson::on_board(first_visit()).to_json()).unwrap();
    let mut tab = Tab::new(&storage);
    let [playground, draft] = &tab.library.keys()[..] else { panic!("both are listed") };

    tab.open_saved(playground);
    tab.add_queue("new");
    tab.open_saved(draft);
    tab.send(DraftMsg::AddStep);
    tab.reload();
    assert_eq!(tab.state.lessons.draft().unwrap().lesson.steps.len(), 2);
    assert_eq!(tab.saved_titles(), ["Welcome emails", "Old"]);
    assert_eq!(storage.get("warren-lesson-draft"), None);
}

#[test]
fn a_second_draft_leaves_the_first_alone() {
    let mut tab = Tab::new(&Memory::default());
    tab.offer(board("").into());
    for _ in 0..2 {
        tab.send(DraftMsg::Open(Lesson::on_board(first_visit()).to_json()));
        tab.send(DraftMsg::AddStep);
    }
    assert_eq!(tab.library.keys().iter().map(|key| key.kind).collect::<Vec<_>>(), [Kind::Draft; 2]);
}

#[test]
fn a_tab_that_another_has_overtaken_says_so_and_saves_a_copy() {
    let (mut one, mut other) = two_tabs(&Memory::default());
    one.add_queue("mine");
    other.save();
    assert_eq!(other.state.keeping.status(), SaveStatus::Superseded);
    other.add_queue("theirs");
    assert!(other.notices().contains("separate copy"));
    one.reload();
    other.reload();
    assert_eq!([one.queues(), other.queues()], [["first", "mine"], ["first", "theirs"]]);
}

#[test]
fn a_rename_in_another_tab_is_followed_without_a_copy() {
    let (mut one, mut other) = two_tabs(&Memory::default());
    other.send(Effect::Library(LibraryAction::Rename(one.key(), "Invoices".into())));
    one.add_queue("mine");
    assert_eq!(one.saved_titles(), ["Invoices"]);
    other.reload();
    assert_eq!(other.queues(), ["first", "mine"]);
}

#[test]
fn a_return_visit_opens_the_last_opened_rather_than_the_last_saved() {
    let storage = Memory::default();
    let earlier = Tab::editing(&storage, "Earlier").key();
    let mut tab = Tab::editing(&storage, "Later");
    tab.open_saved(&earlier);
    assert_eq!(tab.library.last_opened(), Some(earlier));
}

#[test]
fn each_copy_gets_a_name_of_its_own() {
    let mut tab = Tab::editing(&Memory::default(), "Orders");
    let key = tab.key();
    (0..2).for_each(|_| _ = tab.send(Effect::Library(LibraryAction::Duplicate(key.clone()))));
    let mut titles = tab.saved_titles();
    titles.sort();
    assert_eq!(titles, ["Orders", "Orders (copy 2)", "Orders (copy)"]);
}

#[test]
fn the_bin_gives_back_everything_until_it_is_emptied_on_purpose() {
    let storage = Memory::default();
    let keys = ["One", "Two"].map(|title| Tab::editing(&storage, title).key());
    let mut tab = Tab::new(&storage);
    keys.iter().for_each(|key| _ = tab.send(Effect::Library(LibraryAction::Delete(key.clone()))));
    assert_eq!((tab.saved_titles().len(), tab.library.last_opened()), (0, None));

    storage.is_full.set(true);
    tab.send(Effect::Library(LibraryAction::Restore(keys[0].clone())));
    tab.send(Effect::Library(LibraryAction::AskToErase(keys.to_vec())));
    assert_eq!(tab.library.bin(), keys[1..]);
    tab.press_last_notice();
    assert_eq!((tab.saved_titles(), tab.library.bin()), (vec!["One".into()], vec![]));
}

#[test]
fn deleting_asks_first_when_the_bin_has_no_room() {
    let storage = Memory::default();
    let mut tab = Tab::editing(&storage, "Orders");
    storage.is_full.set(true);
    tab.send(Effect::Library(LibraryAction::Delete(tab.key())));
    assert_eq!(tab.saved_titles(), ["Orders"]);
    tab.press_last_notice();
    assert_eq!((tab.saved_titles().len(), tab.state.keeping.status()), (0, SaveStatus::Deleted));
}

#[test]
fn work_that_full_storage_refuses_outlives_a_reload_and_is_saved_when_there_is_room() {
    let storage = Memory::default();
    let mut tab = Tab::editing(&storage, "Orders");
    storage.is_full.set(true);
    tab.add_queue("second");
    tab.reload();
    assert_eq!((tab.queues().len(), tab.state.keeping.status()), (2, SaveStatus::Failed));
    assert!(tab.notices().contains("storage is full"));

    storage.is_full.set(false);
    tab.save();
    assert_eq!((tab.state.keeping.status(), tab.notices()), (SaveStatus::Saved, String::new()));
    assert_eq!(tab.saved_titles(), ["Orders"]);
}

proptest! {
    #[test]
    fn no_edit_is_lost_whatever_two_tabs_do(moves in prop::collection::vec((0..2usize, 0..6u8), 1..30)) {
        let storage = Memory::default();
        let mut tabs: [Tab; 2] = two_tabs(&storage).into();
        let mut added = BTreeSet::from(["first".to_owned()]);
        for (number, (tab, what)) in moves.into_iter().enumerate() {
            let (tab, name) = (&mut tabs[tab], format!("q{number}"));
            let is_listed = tab.library.find(&tab.key()).is_some();
            match what {
                0 if is_listed => tab.reload(),
                1 => storage.is_full.set(!storage.is_full.get()),
                2 => _ = tab.send(Effect::Library(LibraryAction::Rename(tab.key(), name))),
                3 => _ = tab.send(Effect::Library(LibraryAction::Delete(tab.key()))),
                _ => {
                    tab.add_queue(&name);
                    added.insert(name);
                }
            }
        }
        storage.is_full.set(false);
        tabs.iter_mut().for_each(Tab::save);
        let library = &tabs[0].library;
        let stored: String = [library.keys(), library.bin()].concat().iter().map(|key| library.read(key).unwrap().to_json()).collect();
        for name in added {
            prop_assert!(stored.contains(&format!("\"name\":\"{name}\"")), "{name} is lost");
        }
    }
}
