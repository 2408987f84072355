//! Lessons beside the board.

use yew::prelude::*;

#[component]
pub fn LessonPanel() -> Html {
    Html::default()
}

#[component]
pub fn LessonsDialog() -> Html {
    Html::default()
}
