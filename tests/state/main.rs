//! The page's state, driven by its messages alone.

mod editing;
