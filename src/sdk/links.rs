//! Scenarios as links.
