use warren::present::screen::sizing;

fn sized(window: [i32; 2], presenter: bool) -> (u32, bool) {
    let sizing = sizing(window, presenter);
    (sizing.zoom_percent, sizing.compact)
}

#[test]
fn only_a_window_that_is_both_wide_and_tall_is_enlarged() {
    let windows = [[0, 0], [390, 844], [1366, 768], [3000, 500], [1920, 950], [2560, 1440]];
    let expected = [(100, true), (100, true), (100, false), (100, true), (125, false), (170, false)];
    assert_eq!(windows.map(|window| sized(window, false)), expected);
}

#[test]
fn a_presenter_gets_as_much_zoom_as_leaves_room_for_the_compact_layout() {
    let windows = [[800, 500], [1024, 768], [1366, 768], [1920, 1080]];
    assert_eq!(
        windows.map(|window| sized(window, true)),
        [(100, true), (125, true), (140, true), (200, true)]
    );
}
