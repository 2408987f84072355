use warren::present::callout::{GAP, Surroundings, place, tip};
use warren::present::geometry::Rect;

const WINDOW: Rect = Rect { left: 0, top: 0, width: 390, height: 600 };

fn button(left: i32, top: i32) -> Rect {
    Rect { left, top, width: 50, height: 28 }
}

#[test]
fn a_bubble_stays_in_the_window_and_off_its_target_wherever_that_is() {
    let around = Surroundings { window: WINDOW, ..Surroundings::default() };
    for target in
        (0..=340).step_by(34).flat_map(|left| (0..=572).step_by(52).map(move |top| button(left, top)))
    {
        let bubble = place(target, [220, 70], &around);
        assert!(WINDOW.contains(bubble) && !bubble.touches(target), "{target:?}");
        let [left, top] = tip(bubble, target);
        assert!(target.grown(GAP).contains(Rect { left, top, width: 0, height: 0 }), "{target:?}");
    }
}

#[test]
fn a_bubble_goes_further_off_rather_than_hide_the_next_card() {
    let (target, card) = (button(60, 300), Rect { left: 10, top: 200, width: 110, height: 190 });
    let next = Rect { left: 150, top: 240, width: 120, height: 72 };
    let around = Surroundings { window: WINDOW, controls: vec![target], cards: vec![card, next] };
    assert!(!place(target, [220, 30], &around).touches(next));
}

#[test]
fn a_bubble_steps_outside_a_card_rather_than_hide_its_other_buttons() {
    let (target, card) = (button(170, 300), Rect { left: 60, top: 250, width: 270, height: 130 });
    let controls = vec![
        target,
        button(110, 300),
        button(230, 300),
        button(170, 260),
        button(110, 340),
        button(230, 340),
    ];
    let bubble = place(target, [220, 70], &Surroundings { window: WINDOW, controls, cards: vec![card] });
    assert_eq!(bubble.top, card.bottom() + GAP, "above, it would seem to point at another button");
}
