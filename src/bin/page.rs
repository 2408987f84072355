//! The page's entry point.

fn main() {
    warren::ui::start();
}
