//! The headless broker.
